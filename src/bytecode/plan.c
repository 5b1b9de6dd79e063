// Builds expressions: a value with one use in its own block moves down into that use, if nothing between can change it.
#include "bytecode/plan.h"

#include "ir/cfg.h"

enum { MAX_DEPTH = 24 };

typedef struct {
    uint32_t writes_before; // in its block
    uint32_t runs_after;    // how many writes come before the statement that it is part of
    uint32_t depth;
} Place;

static bool can_nest(const Plan *plan, const Place *places, IrValue value, IrValue user) {
    const IrInst *inst = ir_inst(plan->fn, value);
    uint32_t effects = ir_effects(inst);
    bool is_movable = inst->op != IR_PHI && inst->op != IR_PARAM && !(effects & IR_WRITES);
    const IrInst *statement = ir_inst(plan->fn, user);
    return is_movable && plan->uses[value] == 1 && inst->block == statement->block && places[user].depth < MAX_DEPTH &&
           (!(effects & IR_READS) || places[value].writes_before == places[user].runs_after);
}

static void nest_in_block(Plan *plan, Place *places, const IrBlock *block) {
    uint32_t writes = 0;
    VEC_EACH(value, &block->insts) {
        places[*value] = (Place){writes, writes, 0};
        writes += (ir_effects(ir_inst(plan->fn, *value)) & IR_WRITES) != 0;
    }
    for (uint32_t i = block->insts.count; i-- > 0;) {
        IrValue user = block->insts.items[i];
        IR_EACH_ARG(arg, ir_inst(plan->fn, user)) {
            if (can_nest(plan, places, *arg, user)) {
                plan->is_nested[*arg] = true;
                places[*arg].runs_after = places[user].runs_after;
                places[*arg].depth = places[user].depth + 1;
            }
        }
    }
}

Plan plan_method(const IrFunction *fn, Arena *arena) {
    Plan plan = {
        .fn = fn,
        .arena = arena,
        .order = ir_reverse_postorder(fn, arena),
        .uses = ir_count_uses(fn, arena),
        .is_nested = ARENA_ARRAY(arena, bool, fn->insts.count),
        .local_of = ARENA_ARRAY(arena, uint32_t, fn->insts.count),
    };
    Place *places = ARENA_ARRAY(arena, Place, fn->insts.count);
    VEC_EACH(id, &plan.order) {
        nest_in_block(&plan, places, ir_block(fn, *id));
    }
    plan_locals(&plan);
    return plan;
}

bool plan_needs_move(const Plan *plan, IrValue phi, uint32_t edge) {
    IrValue source = ir_inst(plan->fn, phi)->args[edge];
    return plan->local_of[phi] != NO_LOCAL && ir_inst(plan->fn, source)->op != IR_UNDEF &&
           plan->local_of[source] != plan->local_of[phi];
}
