// Decides where values are on entry to each block, and moves them there.
#include "ir/cfg.h"
#include "native/emitter.h"

// Registers that a loop's header leaves for the values that are made in the loop.
enum { SPARE_REGISTERS = 3 };

static bool same_place(Location a, Location b) { return a.storage == b.storage && a.index == b.index; }

void add_move(Emitter *e, Location to, Location from) {
    if (from.storage != IN_NOTHING && !same_place(to, from)) {
        VEC_PUSH(e->arena, &e->moves, (Move){to, from});
    }
}

static bool is_source(const Emitter *e, Location place) {
    VEC_EACH(move, &e->moves) {
        if (same_place(move->from, place)) {
            return true;
        }
    }
    return false;
}

void flush_moves(Emitter *e) {
    while (e->moves.count) {
        uint32_t before = e->moves.count;
        for (uint32_t i = before; i-- > 0;) {
            Move move = e->moves.items[i];
            if (!is_source(e, move.to)) {
                cpu_move(e, move.to, move.from);
                e->moves.items[i] = VEC_LAST(&e->moves);
                e->moves.count--;
            }
        }
        if (e->moves.count == before) { // only cycles are left
            Location blocked = e->moves.items[0].to;
            cpu_move(e, in_register(cpu_registers.scratch), blocked);
            VEC_EACH(move, &e->moves) {
                move->from = same_place(move->from, blocked) ? in_register(cpu_registers.scratch) : move->from;
            }
        }
    }
}

// What a value on entry to a block is, at the end of the current one.
static IrValue source_of(const Emitter *e, IrValue value, IrBlockId to) {
    const IrInst *inst = inst_of(e, value);
    return inst->op == IR_PHI && inst->block == to ? inst->args[ir_edge_index(&ir_block(e->fn, to)->preds, e->block)]
                                                   : value;
}

// Sets `loop_weight`, and returns how often the loop makes calls that take all registers.
static float weigh_loop(Emitter *e, IrBlockId header) {
    float calls = 0;
    VEC_EACH(holding, &e->blocks[header].entry) {
        bool is_phi = inst_of(e, holding->value)->block == header;
        e->values[holding->value].loop_weight = is_phi ? frequency_of(e, header) : 0;
    }
    for (uint32_t i = e->tree.rank[header]; i < e->tree.order.count; i++) {
        IrBlockId id = e->tree.order.items[i];
        const U32Vec *insts = &ir_block(e->fn, id)->insts;
        for (uint32_t k = ir_in_loop(&e->loops, id, header) ? 0 : insts->count; k < insts->count; k++) {
            const IrInst *inst = inst_of(e, insts->items[k]);
            calls += inst->op == IR_CALL && inst->symbol->linkage != IR_LINK_CONTEXT ? frequency_of(e, id) : 0;
            for (uint32_t a = 0; inst->op != IR_STATE && a < inst->arg_count; a++) {
                e->values[inst->args[a]].loop_weight += frequency_of(e, id);
            }
        }
    }
    return calls;
}

enum { WANTS_REGISTER = -2 };

// The values that the loop uses most get registers. The others wait in their slots.
static void choose_for_loop(Emitter *e, IrBlockId header) {
    float calls = weigh_loop(e, header);
    float turns = frequency_of(e, header);
    int room[2] = {__builtin_popcount(registers_for(e, IR_I32)) - SPARE_REGISTERS,
                   __builtin_popcount(registers_for(e, IR_F64)) - SPARE_REGISTERS};
    for (Holding *best = NULL;; best = NULL) {
        float most = turns / 16;
        VEC_EACH(holding, &e->blocks[header].entry) {
            float weight = e->values[holding->value].loop_weight;
            bool is_worth_it = inst_of(e, holding->value)->block == header || calls < turns / 2;
            if (holding->reg == NO_REGISTER && weight > most && is_worth_it &&
                room[ir_is_float(ir_type(e->fn, holding->value))] > 0) {
                best = holding;
                most = weight;
            }
        }
        if (!best) {
            return;
        }
        room[ir_is_float(ir_type(e->fn, best->value))]--;
        best->reg = WANTS_REGISTER;
        // Stored once before the loop, not at each call in it.
        best->is_saved |= calls > 0 && inst_of(e, best->value)->block != header;
    }
}

static void plan_entry(Emitter *e, IrBlockId to) {
    BlockInfo *info = &e->blocks[to];
    bool is_loop = e->loops.loop[to] == to;
    BITSET_EACH(index, info->live_in) {
        const ValueInfo *value = &e->values[e->globals.items[index]];
        int8_t reg = is_loop || value->reg == NO_REGISTER ? NO_REGISTER : WANTS_REGISTER;
        VEC_PUSH(e->arena, &info->entry, (Holding){e->globals.items[index], reg, value->is_saved});
    }
    VEC_EACH(phi, &ir_block(e->fn, to)->phis) {
        VEC_PUSH(e->arena, &info->entry, (Holding){*phi, is_loop ? NO_REGISTER : WANTS_REGISTER, false});
    }
    if (is_loop) {
        choose_for_loop(e, to);
    }
    RegisterSet taken = 0;
    VEC_EACH(holding, &info->entry) {
        int reg = holding->reg == WANTS_REGISTER ? e->values[source_of(e, holding->value, to)].reg : NO_REGISTER;
        if (reg != NO_REGISTER && !(taken & REGISTER(reg))) {
            holding->reg = (int8_t)reg;
            taken |= REGISTER(reg);
        }
    }
    VEC_EACH(holding, &info->entry) {
        if (holding->reg == WANTS_REGISTER) {
            RegisterSet empty = registers_for(e, ir_type(e->fn, holding->value)) & ~taken;
            holding->reg = (int8_t)(empty ? __builtin_ctz(empty) : NO_REGISTER);
            taken |= empty & -empty;
        }
        holding->is_saved |= holding->reg == NO_REGISTER;
        if (holding->reg != NO_REGISTER && (is_loop || inst_of(e, holding->value)->block == to)) {
            e->values[holding->value].hint = holding->reg;
        }
    }
    info->has_entry = true;
}

static void add_edge_moves(Emitter *e, IrBlockId to) {
    if (!e->blocks[to].has_entry) {
        plan_entry(e, to);
    }
    VEC_EACH(holding, &e->blocks[to].entry) {
        IrValue source = source_of(e, holding->value, to);
        if (holding->reg != NO_REGISTER) {
            add_move(e, in_register(holding->reg), location_of(e, source));
        }
        if (holding->is_saved && (source != holding->value || !e->values[source].is_saved)) {
            add_move(e, in_slot(slot_of(e, holding->value)), location_of(e, source));
        }
    }
}

IrBlockId next_block(const Emitter *e) {
    uint32_t rank = e->blocks[e->block].rank + 1;
    return rank < e->layout.count ? e->layout.items[rank] : IR_NO_BLOCK;
}

void follow_edge(Emitter *e, IrBlockId to) {
    add_edge_moves(e, to);
    flush_moves(e);
    if (to != next_block(e)) {
        cpu_jump(e, e->blocks[to].label);
    }
}

Label edge_label(Emitter *e, IrBlockId to) {
    add_edge_moves(e, to);
    if (!e->moves.count) {
        return e->blocks[to].label;
    }
    Label label = new_label(e);
    e->section = SIDE_SECTION;
    place_label(e, label);
    flush_moves(e);
    cpu_jump(e, e->blocks[to].label);
    e->section = MAIN_SECTION;
    return label;
}

void enter_block(Emitter *e) {
    forget_registers(e, e->occupied);
    while (e->saved.count) {
        e->values[VEC_POP(&e->saved)].is_saved = false;
    }
    e->fresh = IR_NONE;
    e->position += 2;
    VEC_EACH(holding, &e->blocks[e->block].entry) {
        if (holding->reg != NO_REGISTER) {
            hold(e, holding->value, holding->reg);
        }
        if (holding->is_saved) {
            e->values[holding->value].is_saved = true;
            VEC_PUSH(e->arena, &e->saved, holding->value);
        }
    }
    find_last_uses(e);
}
