// Gives a slot to each value that outlives its block. A block reads slots first and writes them last, so a slot is
// free for whatever it defines unless its value is live at the end. The phis of one variable have a home slot, which
// the values that they join share where they can.
#include "bytecode/flatten.h"
#include "ir/cfg.h"

typedef struct {
    const IrFunction *fn;
    Arena *arena;
    SlotPlan plan;
    U32Vec *live_in;  // by block that has phis, without those
    U32Vec *live_out; // by block
    U32Vec *needed;   // by value: the blocks at whose ends it is live, yet to be noted
    IrValue *feeds;   // by value: a phi that it goes to
    uint32_t *wish;   // by phi: its slot, or until then its home or the slot of an argument
    uint32_t *taken;  // by slot: the latest turn in which it was
    uint32_t turn;
    uint32_t homes; // how many of the first slots are
} Assigner;

static void note_uses(Assigner *a, IrBlockId id, U32Vec *users) {
    const IrBlock *block = ir_block(a->fn, id);
    VEC_EACH(phi, &block->phis) {
        for (uint32_t i = 0; i < block->preds.count; i++) {
            IrValue arg = ir_inst(a->fn, *phi)->args[i];
            if (!ir_is_literal(ir_inst(a->fn, arg))) {
                VEC_PUSH(a->arena, &a->needed[arg], block->preds.items[i]);
                a->feeds[arg] = *phi;
            }
        }
    }
    VEC_EACH(value, &block->insts) {
        IR_EACH_ARG(arg, ir_inst(a->fn, *value)) {
            if (!ir_is_literal(ir_inst(a->fn, *arg)) && ir_inst(a->fn, *arg)->block != id) {
                VEC_PUSH(a->arena, &users[*arg], id);
            }
        }
    }
}

static void note_live_in(Assigner *a, IrValue value, IrBlockId id, IrValue *latest, U32Vec *work) {
    if (latest[id] != value && ir_inst(a->fn, value)->block != id) {
        latest[id] = value;
        if (ir_block(a->fn, id)->phis.count) {
            VEC_PUSH(a->arena, &a->live_in[id], value);
        }
        VEC_EACH(pred, &ir_block(a->fn, id)->preds) {
            VEC_PUSH(a->arena, work, *pred);
        }
    }
}

// Walks back from each value's uses to its definition.
static void find_live_values(Assigner *a, const U32Vec *order) {
    U32Vec *users = ARENA_ARRAY(a->arena, U32Vec, a->fn->insts.count);
    IrValue *latest = ARENA_ARRAY(a->arena, IrValue, a->fn->blocks.count);
    U32Vec work = {0};
    VEC_EACH(id, order) {
        note_uses(a, *id, users);
    }
    for (IrValue value = 1; value < a->fn->insts.count; value++) {
        VEC_EACH(id, &a->needed[value]) {
            VEC_PUSH(a->arena, &work, *id);
        }
        VEC_EACH(id, &users[value]) {
            note_live_in(a, value, *id, latest, &work);
        }
        while (work.count) {
            IrBlockId id = VEC_POP(&work);
            if (!a->live_out[id].count || VEC_LAST(&a->live_out[id]) != value) {
                VEC_PUSH(a->arena, &a->live_out[id], value);
                note_live_in(a, value, id, latest, &work);
            }
        }
    }
}

static void find_homes(Assigner *a, const U32Vec *order) {
    IntMap home_of = {0};
    VEC_EACH(id, order) {
        VEC_EACH(phi, &ir_block(a->fn, *id)->phis) {
            uint32_t variable = ir_inst(a->fn, *phi)->position;
            if (variable && int_map_get(&home_of, variable) == MAP_ABSENT) {
                int_map_put(a->arena, &home_of, variable, a->homes++);
            }
            a->wish[*phi] = variable ? int_map_get(&home_of, variable) : NO_SLOT;
        }
    }
}

static bool try_slot(Assigner *a, IrValue value, uint32_t slot) {
    if (a->plan.slot_of[value] == NO_SLOT && slot != NO_SLOT && a->taken[slot] != a->turn) {
        a->plan.slot_of[value] = a->wish[value] = slot;
        a->plan.count = slot < a->plan.count ? a->plan.count : slot + 1;
        a->taken[slot] = a->turn;
        if (a->feeds[value] && a->wish[a->feeds[value]] == NO_SLOT) {
            a->wish[a->feeds[value]] = slot;
        }
    }
    return a->plan.slot_of[value] != NO_SLOT;
}

// Finds slots for those of `values` that have none, apart from the slots of `live`.
static void assign(Assigner *a, const U32Vec *values, const U32Vec *live) {
    const uint32_t *slot_of = a->plan.slot_of;
    a->turn++;
    VEC_EACH(value, live) {
        if (slot_of[*value] != NO_SLOT) {
            a->taken[slot_of[*value]] = a->turn;
        }
    }
    VEC_EACH(value, values) {
        if (!try_slot(a, *value, a->wish[*value])) {
            try_slot(a, *value, a->wish[a->feeds[*value]]);
        }
    }
    uint32_t lowest = a->homes;
    VEC_EACH(value, values) {
        while (!try_slot(a, *value, lowest)) {
            lowest++;
        }
    }
}

SlotPlan assign_slots(const IrFunction *fn, Arena *arena) {
    Arena scratch = {0};
    uint32_t count = fn->insts.count;
    Assigner a = {
        .fn = fn,
        .arena = &scratch,
        .plan = {ARENA_ARRAY(arena, uint32_t, count), 1},
        .live_in = ARENA_ARRAY(&scratch, U32Vec, fn->blocks.count),
        .live_out = ARENA_ARRAY(&scratch, U32Vec, fn->blocks.count),
        .needed = ARENA_ARRAY(&scratch, U32Vec, count),
        .feeds = ARENA_ARRAY(&scratch, IrValue, count),
        .wish = ARENA_ARRAY(&scratch, uint32_t, count),
        .taken = ARENA_ARRAY(&scratch, uint32_t, 2 * count),
    };
    for (IrValue value = 0; value < count; value++) {
        a.plan.slot_of[value] = a.wish[value] = NO_SLOT;
    }
    U32Vec order = ir_reverse_postorder(fn, &scratch);
    find_live_values(&a, &order);
    find_homes(&a, &order);
    VEC_EACH(id, &order) {
        assign(&a, &ir_block(fn, *id)->phis, &a.live_in[*id]);
        assign(&a, &a.live_out[*id], &a.live_out[*id]);
    }
    arena_free(&scratch);
    return a.plan;
}
