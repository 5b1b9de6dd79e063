// Grows the plan from carries, products, shifts, stores and tests back through their operands.
#include "ir/fusion.h"

enum { MAX_DEPTH = 200 };

typedef struct {
    IrFusion plan;
    IrPairFinder finder;
    IntMap node_of; // by pair
    U32Vec phis;    // whose operands are yet to be found
} Planner;

uint32_t ir_fused_group(IrFusion *plan, uint32_t node) {
    IrFused *nodes = plan->nodes.items;
    while (nodes[node].group != node) {
        node = nodes[node].group = nodes[nodes[node].group].group;
    }
    return node;
}

IrPoint ir_edge_point(const IrFunction *fn, IrBlockId block, uint32_t index) {
    IrBlockId pred = ir_block(fn, block)->preds.items[index];
    return (IrPoint){pred, ir_block(fn, pred)->insts.count - 1};
}

static IrPoint point_of(const IrFusion *plan, IrValue value, bool after) {
    const IrInst *inst = ir_inst(plan->fn, value);
    if (ir_is_literal(inst)) {
        return (IrPoint){0, 0};
    }
    return (IrPoint){inst->block, inst->op == IR_PHI ? 0 : plan->index[value] + after};
}

// One of the two dominates the other.
static IrPoint later(const IrFusion *plan, IrPoint a, IrPoint b) {
    bool a_is_later = a.block == b.block ? a.index > b.index : plan->tree.rank[a.block] > plan->tree.rank[b.block];
    return a_is_later ? a : b;
}

// As early as either half, so that it can serve all their uses, but on no path that didn't compute both.
static IrPoint choose_point(const IrFusion *plan, const IrFused *node) {
    IrPoint low = point_of(plan, node->pair.low, false);
    IrPoint high = point_of(plan, node->pair.high, false);
    IrPoint point = later(plan, low, high);
    if (node->shape.place) {
        point = point_of(plan, node->shape.place, false);
    } else if (node->pair.low && low.block == high.block) {
        point = low.index < high.index ? low : high;
    }
    for (uint32_t i = 0; i < 2; i++) {
        point = later(plan, point, point_of(plan, node->shape.words[i], true));
    }
    VEC_EACH(operand, &node->operands) {
        point = later(plan, point, plan->nodes.items[*operand].point);
    }
    const IrValue *insts = ir_block(plan->fn, point.block)->insts.items;
    while (node->shape.op != IR_PHI && (ir_inst(plan->fn, insts[point.index])->op == IR_PARAM ||
                                        ir_inst(plan->fn, insts[point.index])->op == IR_RESULT)) {
        point.index++;
    }
    return point;
}

static void link_operands(IrFusion *plan, uint32_t id) {
    VEC_EACH(operand, &plan->nodes.items[id].operands) {
        IrPair pair = plan->nodes.items[*operand].pair;
        if (!ir_is_literal(ir_inst(plan->fn, pair.low)) || !ir_is_literal(ir_inst(plan->fn, pair.high))) {
            plan->nodes.items[ir_fused_group(plan, *operand)].group = ir_fused_group(plan, id);
        }
    }
}

static void claim(IrFusion *plan, IrValue half, uint32_t id) {
    const IrShape *shape = &plan->nodes.items[id].shape;
    bool is_operand = half == shape->pairs[0].low || half == shape->pairs[0].high;
    if (half && !is_operand && !plan->half_of[half]) {
        plan->half_of[half] = id;
    }
}

static uint32_t add_node(IrFusion *plan, IrFused node) {
    uint32_t id = node.group = plan->nodes.count;
    node.point = choose_point(plan, &node);
    VEC_PUSH(plan->fn->arena, &plan->nodes, node);
    link_operands(plan, id);
    if (node.shape.op != IR_PAIR && node.shape.op != IR_ALIAS) {
        claim(plan, node.pair.low, id);
        claim(plan, node.pair.high, id);
    }
    return id;
}

static uint32_t node_for(Planner *p, IrPair pair, uint32_t depth) {
    Arena *arena = p->plan.fn->arena;
    uint64_t key = (uint64_t)pair.low << 32 | pair.high;
    uint32_t id = int_map_get(&p->node_of, key);
    if (id != MAP_ABSENT) {
        return id;
    }
    IrFused node = {.pair = pair, .shape = {.op = IR_PAIR, .words = {pair.low, pair.high}}};
    if (depth < MAX_DEPTH) {
        node.shape = ir_pair_shape(&p->finder, pair);
    }
    for (uint32_t i = 0; i < 2 && node.shape.pairs[i].high; i++) {
        uint32_t operand = node_for(p, node.shape.pairs[i], depth + 1);
        VEC_PUSH(arena, &node.operands, operand);
    }
    id = add_node(&p->plan, node);
    int_map_put(arena, &p->node_of, key, id);
    if (node.shape.op == IR_PHI) {
        VEC_PUSH(arena, &p->phis, id);
    }
    return id;
}

static void complete_phi(Planner *p, uint32_t id) {
    IrFunction *fn = p->plan.fn;
    IrPair pair = p->plan.nodes.items[id].pair;
    for (uint32_t i = 0; i < ir_inst(fn, pair.low)->arg_count; i++) {
        uint32_t operand = node_for(p, (IrPair){ir_inst(fn, pair.low)->args[i], ir_inst(fn, pair.high)->args[i]}, 0);
        VEC_PUSH(fn->arena, &p->plan.nodes.items[id].operands, operand);
    }
    link_operands(&p->plan, id);
}

static bool join_stores(Planner *p, IrPair stores, IrValue last) {
    IrFunction *fn = p->plan.fn;
    if (!ir_accesses_adjoin(fn, ir_inst(fn, stores.low), ir_inst(fn, stores.high))) {
        return false;
    }
    IrPair words = {ir_inst(fn, stores.low)->args[1], ir_inst(fn, stores.high)->args[1]};
    if (words.high != ir_const(fn, IR_I32, 0) && ir_pair_affinity(&p->finder, words) < IR_PAIR_PLAUSIBLE) {
        return false;
    }
    IrFused node = {.pair = stores, .shape = {.op = IR_STORE, .words = {ir_inst(fn, last)->args[0]}, .place = last}};
    uint32_t operand = node_for(p, words, 0);
    VEC_PUSH(fn->arena, &node.operands, operand);
    add_node(&p->plan, node);
    return true;
}

// A store sinks to the one for its other half.
static void seed_store(Planner *p, const IrBlock *block, IrValue store) {
    IrFunction *fn = p->plan.fn;
    uint32_t start = p->plan.index[store] + 1;
    for (uint32_t i = start; i < block->insts.count && i < start + IR_PAIR_WINDOW; i++) {
        IrValue other = block->insts.items[i];
        if (ir_access_conflicts(fn, ir_inst(fn, store), ir_inst(fn, other), 0)) {
            return;
        }
        if (ir_inst(fn, other)->op == IR_STORE && !p->plan.half_of[other] &&
            (join_stores(p, (IrPair){store, other}, other) || join_stores(p, (IrPair){other, store}, other))) {
            return;
        }
    }
}

// The two words that an instruction takes only as a whole.
static IrPair joined_words(Planner *p, const IrInst *inst) {
    IrFunction *fn = p->plan.fn;
    if (inst->op == IR_PAIR) {
        IrPair pair = {inst->args[0], inst->args[1]};
        return ir_pair_affinity(&p->finder, pair) >= IR_PAIR_PLAUSIBLE ? pair : (IrPair){0};
    }
    if (!(ir_ops[inst->op].flags & IR_HAS_CONDITION) || inst->variant > IR_NE) {
        return (IrPair){0};
    }
    const IrInst *x = ir_inst(fn, inst->args[0]);
    const IrInst *y = ir_inst(fn, inst->args[1]);
    bool tests_both = x->op == IR_OR && x->type == IR_I32 && y->op == IR_CONST && y->number == 0;
    return tests_both ? ir_pair_ordered(&p->finder, x->args[0], x->args[1]) : (IrPair){0};
}

static void seed_block(Planner *p, const IrBlock *block, const IrValue *low_of) {
    VEC_EACH(value, &block->insts) {
        IrInst inst = *ir_inst(p->plan.fn, *value);
        IrPair pair = joined_words(p, &inst);
        if (pair.high) {
            p->plan.joined[*value] = node_for(p, pair, 0);
        } else if (inst.op == IR_STORE && !p->plan.half_of[*value]) {
            seed_store(p, block, *value);
        } else if (inst.type == IR_I32) {
            pair = ir_pair_suggested(&p->finder, *value, low_of);
            if (pair.high) {
                node_for(p, pair, 0);
            }
        }
    }
}

IrFusion ir_plan_fusion(IrFunction *fn) {
    Planner p = {.plan = {.fn = fn, .tree = ir_dominators(fn, fn->arena)}};
    IrValue *low_of = ARENA_ARRAY(fn->arena, IrValue, fn->insts.count);
    p.plan.index = ARENA_ARRAY(fn->arena, uint32_t, fn->insts.count);
    p.plan.half_of = ARENA_ARRAY(fn->arena, uint32_t, fn->insts.count);
    p.plan.joined = ARENA_ARRAY(fn->arena, uint32_t, fn->insts.count);
    p.finder = (IrPairFinder){.fn = fn, .index = p.plan.index};
    VEC_PUSH(fn->arena, &p.plan.nodes, (IrFused){0});
    VEC_EACH(block, &fn->blocks) {
        for (uint32_t i = 0; i < block->insts.count; i++) {
            IrValue value = block->insts.items[i];
            p.plan.index[value] = i;
            if (ir_inst(fn, value)->op == IR_LOW) {
                low_of[ir_inst(fn, value)->args[0]] = value;
            }
        }
    }
    VEC_EACH(id, &p.plan.tree.order) {
        seed_block(&p, ir_block(fn, *id), low_of);
    }
    while (p.phis.count) {
        complete_phi(&p, VEC_POP(&p.phis));
    }
    return p.plan;
}
