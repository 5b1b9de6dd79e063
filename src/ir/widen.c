// Rebuilds 64-bit operations from pairs of 32-bit ones, in each connected group where that leaves less work.
// Needs no aliases, dead values or unreachable blocks, and leaves none. Keeps the control flow graph.
#include "ir/builder.h"
#include "ir/cfg.h"
#include "ir/frequency.h"
#include "ir/fusion.h"
#include "ir/passes.h"

#define AFTER_NODES UINT32_MAX

typedef struct {
    IrFusion plan;
    IrFunction *fn;
    uint32_t old_count; // of values
    const uint64_t *frequency;
    bool *ends_in_try; // by block: nothing may come between the call and that
    bool *dropped;     // by group
    int64_t *gain;     // by group
    bool *node_lives;  // by node
    bool *value_lives; // by value
    U32Vec pending_nodes;
    U32Vec pending_values;
    IrValue *wide;  // by node, once it is made
    IrValue *taken; // by word: the latest instruction that takes it out of its node
} Widener;

// In rough machine instructions.
static int64_t cost_of(IrOp op) {
    switch (op) {
    case IR_CONST:
    case IR_UNDEF:
    case IR_ALIAS:
    case IR_LOW: return 0;
    case IR_CMP:
    case IR_MUL:
    case IR_SELECT:
    case IR_PAIR: return 3;
    case IR_LOAD:
    case IR_STORE: return 4;
    default: return 1;
    }
}

static IrFused *node_at(const Widener *w, uint32_t id) { return &w->plan.nodes.items[id]; }

static int64_t node_cost(const Widener *w, const IrFused *node) {
    int64_t literals = ir_is_literal(ir_inst(w->fn, node->pair.low)) + ir_is_literal(ir_inst(w->fn, node->pair.high));
    return node->shape.op == IR_PAIR && literals ? 2 - literals : cost_of(node->shape.op);
}

static void add_gain(Widener *w, uint32_t id, IrBlockId block, int64_t cost) {
    // Loops count for more, but no nest of them can overflow the sum.
    uint64_t weight = w->frequency[block] < UINT32_MAX ? w->frequency[block] + 1 : UINT32_MAX;
    w->gain[ir_fused_group(&w->plan, id)] += cost * (int64_t)weight;
}

static uint32_t adopted(Widener *w, uint32_t id) { return w->dropped[ir_fused_group(&w->plan, id)] ? 0 : id; }

static bool is_sealed(const Widener *w, IrPoint point) {
    return w->ends_in_try[point.block] && point.index == ir_block(w->fn, point.block)->insts.count - 1;
}

// The node that can give a word to something at `point`, which comes before the node `order` there.
static uint32_t provider(Widener *w, IrValue word, IrPoint point, uint32_t order) {
    uint32_t id = word < w->old_count ? adopted(w, w->plan.half_of[word]) : 0;
    if (!id) {
        return 0;
    }
    IrPoint made = node_at(w, id)->point;
    bool is_ready = made.block != point.block ? ir_dominates(&w->plan.tree, made.block, point.block)
                                              : made.index < point.index || (made.index == point.index && id < order);
    return is_ready ? id : 0;
}

static uint32_t edge_provider(Widener *w, IrValue word, IrPoint end) {
    return w->ends_in_try[end.block] ? 0 : provider(w, word, end, AFTER_NODES);
}

static void need_node(Widener *w, uint32_t id) {
    if (!w->node_lives[id]) {
        w->node_lives[id] = true;
        VEC_PUSH(w->fn->arena, &w->pending_nodes, id);
    }
}

static void need_word(Widener *w, IrValue word, uint32_t id, IrBlockId block) {
    if (id) {
        need_node(w, id);
        add_gain(w, id, block, -cost_of(word == node_at(w, id)->pair.low ? IR_LOW : IR_HIGH));
    } else if (word < w->old_count && !w->value_lives[word] && !ir_is_literal(ir_inst(w->fn, word))) {
        w->value_lives[word] = true;
        VEC_PUSH(w->fn->arena, &w->pending_values, word);
    }
}

static void follow_value(Widener *w, IrValue value) {
    const IrInst *inst = ir_inst(w->fn, value);
    uint32_t joined = adopted(w, w->plan.joined[value]);
    if (joined) {
        need_node(w, joined);
        add_gain(w, joined, inst->block, cost_of(inst->op == IR_PAIR ? IR_PAIR : IR_OR));
    }
    for (uint32_t i = joined ? 2 : 0; i < inst->arg_count; i++) {
        IrValue word = inst->args[i];
        if (inst->op == IR_PHI) {
            IrPoint end = ir_edge_point(w->fn, inst->block, i);
            need_word(w, word, edge_provider(w, word, end), end.block);
        } else {
            need_word(w, word, provider(w, word, (IrPoint){inst->block, w->plan.index[value]}, AFTER_NODES),
                      inst->block);
        }
    }
}

static void follow_node(Widener *w, uint32_t id) {
    const IrFused *node = node_at(w, id);
    add_gain(w, id, node->point.block, -node_cost(w, node));
    for (uint32_t i = 0; i < 2; i++) {
        need_word(w, node->shape.words[i], provider(w, node->shape.words[i], node->point, id), node->point.block);
    }
    VEC_EACH(operand, &node->operands) {
        need_node(w, *operand);
    }
}

// The node that does the work of a load or store.
static uint32_t fused_access(Widener *w, IrValue value) {
    uint32_t id = adopted(w, w->plan.half_of[value]);
    return id && node_at(w, id)->shape.place ? id : 0;
}

// Finds what would live if all groups but the dropped ones were adopted, and charges each for its new instructions.
static void find_live(Widener *w) {
    w->node_lives = ARENA_ARRAY(w->fn->arena, bool, w->plan.nodes.count);
    w->value_lives = ARENA_ARRAY(w->fn->arena, bool, w->old_count);
    VEC_EACH(block, &w->fn->blocks) {
        VEC_EACH(value, &block->insts) {
            if (!ir_must_run(ir_inst(w->fn, *value))) {
                continue;
            }
            uint32_t id = fused_access(w, *value);
            id ? need_node(w, id) : need_word(w, *value, 0, 0);
        }
    }
    while (w->pending_nodes.count || w->pending_values.count) {
        w->pending_nodes.count ? follow_node(w, VEC_POP(&w->pending_nodes))
                               : follow_value(w, VEC_POP(&w->pending_values));
    }
}

// Credits a node with the old instructions that die behind it, and marks them so that each counts once.
static void credit_dead(Widener *w, uint32_t id) {
    need_word(w, node_at(w, id)->pair.low, 0, 0);
    need_word(w, node_at(w, id)->pair.high, 0, 0);
    while (w->pending_values.count) {
        const IrInst *inst = ir_inst(w->fn, VEC_POP(&w->pending_values));
        add_gain(w, id, inst->block, cost_of(inst->op));
        IR_EACH_ARG(arg, inst) {
            if (!w->plan.half_of[*arg] || !w->node_lives[w->plan.half_of[*arg]]) {
                need_word(w, *arg, 0, 0);
            }
        }
    }
}

// Returns whether any group is worth adopting.
static bool choose_groups(Widener *w) {
    uint32_t count = w->plan.nodes.count;
    for (uint32_t id = 1; id < count; id++) {
        w->dropped[ir_fused_group(&w->plan, id)] |= is_sealed(w, node_at(w, id)->point);
    }
    find_live(w);
    for (uint32_t id = 1; id < count; id++) {
        if (w->node_lives[id]) {
            credit_dead(w, id);
        }
    }
    bool any = false;
    for (uint32_t id = 1; id < count; id++) {
        w->dropped[id] |= w->gain[id] <= 0;
        any |= !w->dropped[id];
    }
    return any;
}

static IrValue take_word(Widener *w, IrBuilder *b, IrValue word, uint32_t id) {
    if (!id) {
        return word;
    }
    if (!w->taken[word] || ir_inst(w->fn, w->taken[word])->block != b->block) {
        w->taken[word] = ir_unary(b, word == node_at(w, id)->pair.low ? IR_LOW : IR_HIGH, IR_I32, w->wide[id]);
    }
    return w->taken[word];
}

static void make_node(Widener *w, IrBuilder *b, uint32_t id) {
    const IrFused *node = node_at(w, id);
    IrInst low = *ir_inst(w->fn, node->pair.low);
    IrInst high = *ir_inst(w->fn, node->pair.high);
    IrValue args[4] = {0};
    IrInst inst = {.op = node->shape.op, .type = node->shape.op == IR_STORE ? IR_VOID : IR_I64, .args = args};
    bool shifts = inst.op >= IR_SHL && inst.op <= IR_ROTR;
    b->position = high.position;
    for (uint32_t i = 0; i < 2 && node->shape.words[i]; i++) {
        IrValue word = node->shape.words[i];
        args[shifts + inst.arg_count++] = take_word(w, b, word, provider(w, word, node->point, id));
    }
    VEC_EACH(operand, &node->operands) {
        args[inst.arg_count++ - shifts] = w->wide[*operand];
    }
    if (node->shape.place) {
        inst.number = low.number < high.number ? low.number : high.number;
        inst.place = low.place == high.place ? low.place : IR_ANYWHERE;
    }
    inst.variant = inst.op == IR_SELECT ? low.variant : 0;
    w->wide[id] = inst.op == IR_ALIAS ? args[0] : ir_emit(b, inst);
}

// Takes, at the end of a block, the words that its successors' old phis need.
static void feed_phis(Widener *w, IrBuilder *b, IrPoint end) {
    VEC_EACH(succ, &ir_block(w->fn, b->block)->succs) {
        const IrBlock *block = ir_block(w->fn, *succ);
        uint32_t edge = block->phis.count ? ir_edge_index(&block->preds, b->block) : 0;
        VEC_EACH(phi, &block->phis) {
            if (*phi < w->old_count && w->value_lives[*phi]) {
                IrValue *word = &ir_inst(w->fn, *phi)->args[edge];
                *word = take_word(w, b, *word, edge_provider(w, *word, end));
            }
        }
    }
}

static void rewrite_value(Widener *w, IrBuilder *b, IrValue value, IrPoint point) {
    IrInst inst = *ir_inst(w->fn, value);
    uint32_t joined = adopted(w, w->plan.joined[value]);
    b->position = inst.position;
    if (joined && inst.op == IR_PAIR) {
        ir_replace(w->fn, value, w->wide[joined]);
        return;
    }
    if (joined) {
        inst.args[0] = w->wide[joined];
        inst.args[1] = ir_const(w->fn, IR_I64, 0);
    }
    for (uint32_t i = joined ? 2 : 0; i < inst.arg_count; i++) {
        inst.args[i] = take_word(w, b, inst.args[i], provider(w, inst.args[i], point, AFTER_NODES));
    }
    if (ir_ops[inst.op].flags & IR_ENDS_BLOCK) {
        feed_phis(w, b, point);
    }
    VEC_PUSH(w->fn->arena, &ir_block(w->fn, b->block)->insts, value);
}

// `due` has, by instruction, the nodes that come before it.
static void rewrite_block(Widener *w, IrBlockId id, const U32Vec *due) {
    IrBuilder b = {.fn = w->fn, .block = id};
    U32Vec old = ir_block(w->fn, id)->insts;
    ir_block(w->fn, id)->insts = (U32Vec){0};
    VEC_RESERVE(w->fn->arena, &ir_block(w->fn, id)->insts, old.count);
    for (uint32_t i = 0; i < old.count; i++) {
        VEC_EACH(node, &due[old.items[i]]) {
            make_node(w, &b, *node);
        }
        if (w->value_lives[old.items[i]]) {
            rewrite_value(w, &b, old.items[i], (IrPoint){id, i});
        }
    }
}

static void rewrite(Widener *w) {
    IrFunction *fn = w->fn;
    U32Vec *due = ARENA_ARRAY(fn->arena, U32Vec, w->old_count);
    U32Vec phis = {0};
    w->wide = ARENA_ARRAY(fn->arena, IrValue, w->plan.nodes.count);
    w->taken = ARENA_ARRAY(fn->arena, IrValue, w->old_count);
    for (uint32_t id = 1; id < w->plan.nodes.count; id++) {
        IrPoint point = node_at(w, id)->point;
        if (w->node_lives[id] && node_at(w, id)->shape.op == IR_PHI) {
            w->wide[id] = ir_phi_new(fn, point.block, IR_I64);
            VEC_PUSH(fn->arena, &phis, id);
        } else if (w->node_lives[id]) {
            VEC_PUSH(fn->arena, &due[ir_block(fn, point.block)->insts.items[point.index]], id);
        }
    }
    VEC_EACH(id, &w->plan.tree.order) {
        rewrite_block(w, *id, due);
    }
    VEC_EACH(id, &phis) {
        const U32Vec *operands = &node_at(w, *id)->operands;
        for (uint32_t i = 0; i < operands->count; i++) {
            ir_inst(fn, w->wide[*id])->args[i] = w->wide[operands->items[i]];
        }
    }
}

void ir_widen_pairs(IrFunction *fn) {
    Widener w = {.fn = fn, .old_count = fn->insts.count};
    w.plan = ir_plan_fusion(fn);
    if (w.plan.nodes.count == 1) {
        return;
    }
    w.frequency = ir_estimate_profile(fn, &w.plan.tree, fn->arena).frequency;
    w.dropped = ARENA_ARRAY(fn->arena, bool, w.plan.nodes.count);
    w.gain = ARENA_ARRAY(fn->arena, int64_t, w.plan.nodes.count);
    w.ends_in_try = ARENA_ARRAY(fn->arena, bool, fn->blocks.count);
    VEC_EACH(id, &w.plan.tree.order) {
        w.ends_in_try[*id] = ir_terminator(fn, *id)->op == IR_TRY;
    }
    if (choose_groups(&w)) {
        find_live(&w);
        rewrite(&w);
        ir_drop_aliases(fn);
        ir_remove_dead(fn);
    }
}
