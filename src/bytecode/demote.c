// Rewrites a function so that values pass between blocks only through an array of slots.
#include "bytecode/flatten.h"
#include "ir/cfg.h"

#include <assert.h>

enum { MOVES_PER_BLOCK = 16 };

// A setter's parameters, of which a getter has the first two and gives the third.
static const uint8_t access_types[][3] = {
    [IR_I32] = {IR_REF, IR_I32, IR_I32},
    [IR_I64] = {IR_REF, IR_I32, IR_I64},
    [IR_F32] = {IR_REF, IR_I32, IR_F32},
    [IR_F64] = {IR_REF, IR_I32, IR_F64},
};

#define ACCESSORS(type, name)                                                                                          \
    [type] = {                                                                                                         \
        {SLOTS_CLASS, "get" name, IR_LINK_HELPER, IR_READS, {access_types[type], 2}, {access_types[type] + 2, 1}},     \
        {SLOTS_CLASS, "set" name, IR_LINK_HELPER, IR_WRITES, {access_types[type], 3}, {NULL, 0}}}

static const struct {
    IrSymbol get;
    IrSymbol set;
} accessors[] = {ACCESSORS(IR_I32, "Int"), ACCESSORS(IR_I64, "Long"), ACCESSORS(IR_F32, "Float"),
                 ACCESSORS(IR_F64, "Double")};

static const IrSymbol make_slots = {
    SLOTS_CLASS, "make", IR_LINK_HELPER, IR_WRITES, {access_types[IR_I32] + 1, 1}, {access_types[IR_I32], 1}};

IrValue slot_read(IrBuilder *b, IrValue slots, IrType type, uint32_t slot) {
    assert(type != IR_REF && slot != NO_SLOT);
    return ir_call(b, &accessors[type].get, (IrValue[]){slots, ir_i32(b, slot)});
}

void slot_write(IrBuilder *b, IrValue slots, uint32_t slot, IrValue value) {
    assert(ir_type(b->fn, value) != IR_REF);
    ir_call(b, &accessors[ir_type(b->fn, value)].set, (IrValue[]){slots, ir_i32(b, slot), value});
}

typedef struct {
    uint32_t to;
    uint32_t from; // NO_SLOT for a constant
    IrValue value;
} Move;

typedef struct {
    IrFunction *fn;
    Arena *arena;
    SlotPlan plan;
    IrValue slots;
    IrValue *copies; // by value: the latest read of its slot
    uint32_t spares; // slots after the plan's, for moves
    VEC(Move) moves;
    uint32_t *written; // by slot: the latest edge whose moves write it
    uint32_t edge;
} Demoter;

// Puts a block on an edge, and takes its jump off until close_edge.
static IrBuilder open_edge(IrFunction *fn, IrBlockId from, IrBlockId to) {
    IrBuilder b = {.fn = fn, .block = ir_split_edge(fn, from, to)};
    ir_block(fn, b.block)->insts.count = 0;
    return b;
}

static void close_edge(const IrBuilder *b) { ir_append(b->fn, b->block, (IrInst){.op = IR_JUMP}); }

static void read_arguments(Demoter *d, IrBuilder *b, IrValue user) {
    IR_EACH_ARG(arg, ir_inst(d->fn, user)) {
        IrInst def = *ir_inst(d->fn, *arg);
        if (!ir_is_literal(&def) && (def.block != b->block || def.op == IR_PHI)) {
            if (!d->copies[*arg] || ir_inst(d->fn, d->copies[*arg])->block != b->block) {
                d->copies[*arg] = slot_read(b, d->slots, def.type, d->plan.slot_of[*arg]);
            }
            *arg = d->copies[*arg];
        }
    }
}

static void write_if_live(Demoter *d, IrBuilder *b, IrValue value) {
    if (d->plan.slot_of[value] != NO_SLOT) {
        slot_write(b, d->slots, d->plan.slot_of[value], value);
    }
}

// The writes go before the block's end, and before the call of a `try`, whose own value is written on the way out.
static void demote_block(Demoter *d, IrBlockId id) {
    IrFunction *fn = d->fn;
    IrBuilder b = {.fn = fn, .block = id};
    U32Vec old = ir_block(fn, id)->insts;
    bool is_try = ir_terminator(fn, id)->op == IR_TRY;
    uint32_t tail = old.count - 1 - is_try;
    ir_block(fn, id)->insts = (U32Vec){0};
    if (id == 0) {
        d->slots = ir_call(&b, &make_slots, (IrValue[]){ir_i32(&b, 0)});
    }
    for (uint32_t i = 0; i < old.count; i++) {
        read_arguments(d, &b, old.items[i]);
        for (uint32_t defined = 0; i == tail && defined < tail; defined++) {
            write_if_live(d, &b, old.items[defined]);
        }
        VEC_PUSH(fn->arena, &ir_block(fn, id)->insts, old.items[i]);
    }
    if (is_try) {
        b = open_edge(fn, id, ir_block(fn, id)->succs.items[0]);
        write_if_live(d, &b, old.items[tail]);
        close_edge(&b);
    }
}

static bool find_move(const Demoter *d, IrValue phi, uint32_t edge, Move *move) {
    IrValue value = ir_inst(d->fn, phi)->args[edge];
    *move = (Move){d->plan.slot_of[phi], d->plan.slot_of[value], value};
    return move->from != move->to && ir_inst(d->fn, value)->op != IR_UNDEF;
}

// The moves are meant to happen at once, so a source that one of them overwrites is first copied to a spare slot.
static void order_moves(Demoter *d, const U32Vec *phis, uint32_t edge) {
    d->moves.count = 0;
    d->edge++;
    VEC_EACH(phi, phis) {
        Move move;
        if (find_move(d, *phi, edge, &move)) {
            VEC_PUSH(d->arena, &d->moves, move);
            d->written[move.to] = d->edge;
        }
    }
    uint32_t count = d->moves.count;
    uint32_t spares = 0;
    for (uint32_t i = 0; i < count; i++) {
        Move move = d->moves.items[i];
        if (move.from != NO_SLOT && d->written[move.from] == d->edge) {
            move.to = d->moves.items[i].from = d->plan.count + spares++;
            VEC_PUSH(d->arena, &d->moves, move);
        }
    }
    d->spares = spares > d->spares ? spares : d->spares;
}

// Makes the moves, from the last to the first.
static void move_on_edge(Demoter *d, IrBlockId from, IrBlockId to) {
    while (d->moves.count) {
        IrBuilder b = open_edge(d->fn, from, to);
        for (uint32_t i = 0; i < MOVES_PER_BLOCK && d->moves.count; i++) {
            Move move = VEC_POP(&d->moves);
            IrType type = ir_type(d->fn, move.value);
            IrValue value = move.from == NO_SLOT ? move.value : slot_read(&b, d->slots, type, move.from);
            slot_write(&b, d->slots, move.to, value);
        }
        close_edge(&b);
        from = b.block;
    }
}

static void demote_phis(Demoter *d, IrBlockId id) {
    U32Vec phis = ir_block(d->fn, id)->phis;
    ir_block(d->fn, id)->phis = (U32Vec){0};
    for (uint32_t edge = 0; edge < ir_block(d->fn, id)->preds.count; edge++) {
        order_moves(d, &phis, edge);
        move_on_edge(d, ir_block(d->fn, id)->preds.items[edge], id);
    }
}

IrValue demote_to_slots(IrFunction *fn) {
    Arena arena = {0};
    Demoter d = {.fn = fn, .arena = &arena, .plan = assign_slots(fn, &arena)};
    d.copies = ARENA_ARRAY(&arena, IrValue, fn->insts.count);
    d.written = ARENA_ARRAY(&arena, uint32_t, d.plan.count);
    U32Vec order = ir_reverse_postorder(fn, &arena);
    VEC_EACH(id, &order) {
        demote_block(&d, *id);
    }
    VEC_EACH(id, &order) {
        demote_phis(&d, *id);
    }
    IrValue count = ir_const(fn, IR_I32, d.plan.count + d.spares);
    ir_inst(fn, d.slots)->args[0] = count;
    arena_free(&arena);
    return d.slots;
}
