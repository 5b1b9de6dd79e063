// Colours the values that need a local. A local keeps one type throughout, so that every frame is the same.
#include "base/bitset.h"
#include "bytecode/plan.h"
#include "ir/cfg.h"

typedef struct {
    IrValue value;
    uint32_t leader; // of the nodes that share its local
    uint32_t local;
    bool crosses_blocks;
    BitSet conflicts;
} Node;

typedef struct {
    Plan *plan;
    const IrFunction *fn;
    VEC(Node) nodes;
    uint32_t *node_of; // by value, or NO_LOCAL
    BitSet *live_in;   // by block, without its phis
    BitSet live;
    bool recording; // conflicts, once liveness has settled
} Colouring;

static void add_nodes(Colouring *c, const U32Vec *values) {
    VEC_EACH(value, values) {
        const IrInst *inst = ir_inst(c->fn, *value);
        if (inst->type != IR_VOID && c->plan->uses[*value] && !c->plan->is_nested[*value]) {
            c->node_of[*value] = c->nodes.count;
            Node node = {*value,
                         c->nodes.count,
                         inst->op == IR_PARAM ? (uint32_t)inst->number : NO_LOCAL,
                         inst->op == IR_PHI,
                         {0}};
            VEC_PUSH(c->plan->arena, &c->nodes, node);
        }
    }
}

static void use(Colouring *c, IrValue value) {
    if (c->plan->is_nested[value]) {
        IR_EACH_ARG(arg, ir_inst(c->fn, value)) {
            use(c, *arg);
        }
    } else if (c->node_of[value] != NO_LOCAL) {
        bitset_add(c->live, c->node_of[value]);
    }
}

static void conflict_with_live(Colouring *c, uint32_t node) {
    BITSET_EACH(other, c->live) {
        bitset_add(c->nodes.items[node].conflicts, other);
        bitset_add(c->nodes.items[other].conflicts, node);
    }
}

static void define(Colouring *c, IrValue value) {
    uint32_t node = c->node_of[value];
    if (node != NO_LOCAL) {
        bitset_remove(c->live, node);
        if (c->recording) {
            conflict_with_live(c, node);
        }
    }
}

static void find_live_out(Colouring *c, IrBlockId id) {
    bitset_clear(c->live);
    VEC_EACH(succ, &ir_block(c->fn, id)->succs) {
        const IrBlock *next = ir_block(c->fn, *succ);
        uint32_t edge = next->phis.count ? ir_edge_index(&next->preds, id) : 0;
        bitset_union(c->live, c->live_in[*succ]);
        VEC_EACH(phi, &next->phis) {
            use(c, ir_inst(c->fn, *phi)->args[edge]);
        }
    }
    for (uint32_t node = bitset_next(c->live, 0); c->recording && node != BITSET_END;
         node = bitset_next(c->live, node + 1)) {
        c->nodes.items[node].crosses_blocks = true;
    }
}

// Parameters are defined before all else, wherever their instructions stand.
static bool walk_block(Colouring *c, IrBlockId id) {
    const IrBlock *block = ir_block(c->fn, id);
    find_live_out(c, id);
    for (uint32_t i = block->insts.count; i-- > 0;) {
        IrValue value = block->insts.items[i];
        if (!c->plan->is_nested[value] && ir_inst(c->fn, value)->op != IR_PARAM) {
            define(c, value);
            IR_EACH_ARG(arg, ir_inst(c->fn, value)) {
                use(c, *arg);
            }
        }
    }
    VEC_EACH(phi, &block->phis) {
        define(c, *phi);
    }
    return bitset_union(c->live_in[id], c->live);
}

static void find_conflicts(Colouring *c) {
    const U32Vec *order = &c->plan->order;
    Arena *arena = c->plan->arena;
    c->live = bitset_new(arena, c->nodes.count);
    VEC_EACH(node, &c->nodes) {
        node->conflicts = bitset_new(arena, c->nodes.count);
    }
    VEC_EACH(id, order) {
        c->live_in[*id] = bitset_new(arena, c->nodes.count);
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t i = order->count; i-- > 0;) {
            changed |= walk_block(c, order->items[i]);
        }
    }
    c->recording = true;
    VEC_EACH(id, order) {
        walk_block(c, *id);
    }
}

static Node *leader_of(const Colouring *c, uint32_t node) {
    while (c->nodes.items[node].leader != node) {
        node = c->nodes.items[node].leader = c->nodes.items[c->nodes.items[node].leader].leader;
    }
    return &c->nodes.items[node];
}

static void try_to_join(Colouring *c, Node *a, Node *b) {
    if (a == b || bitset_has(a->conflicts, b->leader) || (a->local != NO_LOCAL && b->local != NO_LOCAL)) {
        return;
    }
    BITSET_EACH(other, b->conflicts) {
        bitset_add(leader_of(c, other)->conflicts, a->leader);
    }
    BITSET_EACH(other, b->conflicts) {
        bitset_add(a->conflicts, leader_of(c, other)->leader);
    }
    a->local = a->local == NO_LOCAL ? b->local : a->local;
    a->crosses_blocks |= b->crosses_blocks;
    b->leader = a->leader;
}

static void join_phis(Colouring *c) {
    for (uint32_t node = c->nodes.count; node-- > 0;) {
        const IrInst *inst = ir_inst(c->fn, c->nodes.items[node].value);
        for (uint32_t i = 0; inst->op == IR_PHI && i < inst->arg_count; i++) {
            if (c->node_of[inst->args[i]] != NO_LOCAL) {
                try_to_join(c, leader_of(c, node), leader_of(c, c->node_of[inst->args[i]]));
            }
        }
    }
}

static void colour(Colouring *c, Node *node, BitSet taken) {
    Plan *plan = c->plan;
    bitset_clear(taken);
    BITSET_EACH(other, node->conflicts) {
        uint32_t local = leader_of(c, other)->local;
        if (local != NO_LOCAL) {
            bitset_add(taken, local);
        }
    }
    IrType type = ir_type(c->fn, node->value);
    uint32_t local = 0;
    while (local < plan->locals.count && (plan->locals.items[local].type != type || bitset_has(taken, local))) {
        local++;
    }
    if (local == plan->locals.count) {
        VEC_PUSH(plan->arena, &plan->locals, (Local){type, node->crosses_blocks});
    }
    node->local = local;
}

static void colour_all(Colouring *c) {
    IrTypes params = c->fn->symbol.params;
    for (uint32_t i = 0; i < params.count; i++) {
        VEC_PUSH(c->plan->arena, &c->plan->locals, (Local){params.items[i], true});
    }
    BitSet taken = bitset_new(c->plan->arena, params.count + c->nodes.count);
    for (int crossing = 1; crossing >= 0; crossing--) {
        VEC_EACH(node, &c->nodes) {
            if (node == leader_of(c, node->leader) && node->local == NO_LOCAL && node->crosses_blocks == crossing) {
                colour(c, node, taken);
            }
        }
    }
}

void plan_locals(Plan *plan) {
    const IrFunction *fn = plan->fn;
    Colouring c = {.plan = plan,
                   .fn = fn,
                   .node_of = plan->local_of,
                   .live_in = ARENA_ARRAY(plan->arena, BitSet, fn->blocks.count)};
    for (IrValue value = 0; value < fn->insts.count; value++) {
        c.node_of[value] = NO_LOCAL;
    }
    VEC_EACH(id, &plan->order) {
        add_nodes(&c, &ir_block(fn, *id)->phis);
        add_nodes(&c, &ir_block(fn, *id)->insts);
    }
    find_conflicts(&c);
    join_phis(&c);
    colour_all(&c);
    VEC_EACH(node, &c.nodes) {
        plan->local_of[node->value] = leader_of(&c, node->leader)->local;
    }
}
