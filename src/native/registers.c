// Gives registers and slots to values within a block.
#include "native/emitter.h"

enum { LOOK_AHEAD = 48 };

Location location_of(const Emitter *e, IrValue value) {
    const ValueInfo *info = &e->values[value];
    if (info->reg != NO_REGISTER) {
        return in_register(info->reg);
    }
    switch (inst_of(e, value)->op) {
    case IR_CONST: return (Location){IN_LITERAL, (int32_t)value};
    case IR_UNDEF: return (Location){ir_type(e->fn, value) == IR_REF ? IN_LITERAL : IN_NOTHING, (int32_t)value};
    case IR_THREAD: return in_register(cpu_registers.context);
    default: return in_slot(info->slot);
    }
}

int32_t slot_of(Emitter *e, IrValue value) {
    ValueInfo *info = &e->values[value];
    if (info->slot == NO_SLOT) {
        uint32_t at = 0;
        while (at < e->slot_ends.count && e->slot_ends.items[at] >= info->first_rank) {
            at++;
        }
        if (at == e->slot_ends.count) {
            VEC_PUSH(e->arena, &e->slot_ends, 0);
        }
        e->slot_ends.items[at] = info->last_rank;
        info->slot = (int32_t)(e->argument_words + at);
    }
    return info->slot;
}

RegisterSet registers_for(const Emitter *e, IrType type) {
    RegisterSet integers = REGISTER(FIRST_FLOAT) - 1;
    return e->allowed & (ir_is_float(type) ? ~integers : integers);
}

bool is_last_use(const Emitter *e, IrValue value) { return e->values[value].last_use <= e->position; }

void forget_registers(Emitter *e, RegisterSet set) {
    EACH_REGISTER(reg, set & e->occupied) { e->values[e->holders[reg]].reg = NO_REGISTER; }
    e->occupied &= ~set;
}

void hold(Emitter *e, IrValue value, int reg) {
    forget_registers(e, REGISTER(reg));
    e->holders[reg] = value;
    e->values[value].reg = (int8_t)reg;
    e->occupied |= REGISTER(reg);
}

static void save(Emitter *e, int reg) {
    IrValue value = e->holders[reg];
    if (!e->values[value].is_saved) {
        cpu_move(e, in_slot(slot_of(e, value)), in_register(reg));
        e->values[value].is_saved = true;
        VEC_PUSH(e->arena, &e->saved, value);
    }
}

void save_registers(Emitter *e, RegisterSet set) {
    EACH_REGISTER(reg, set & e->occupied) {
        if (!is_last_use(e, e->holders[reg])) {
            save(e, (int)reg);
        }
    }
}

// The one whose value is needed last, or of those that this block won't soon need, least often.
static int choose_victim(const Emitter *e, RegisterSet set) {
    const U32Vec *insts = &ir_block(e->fn, e->block)->insts;
    for (uint32_t i = e->index; i < insts->count && i < e->index + LOOK_AHEAD; i++) {
        const IrInst *inst = inst_of(e, insts->items[i]);
        for (uint32_t k = 0; inst->op != IR_STATE && k < inst->arg_count; k++) {
            int reg = e->values[inst->args[k]].reg;
            set &= reg != NO_REGISTER && set != REGISTER(reg) ? ~REGISTER(reg) : set;
        }
    }
    int best = NO_REGISTER;
    float least = 0;
    EACH_REGISTER(reg, set) {
        const ValueInfo *info = &e->values[e->holders[reg]];
        float cost = info->weight * (info->is_saved ? 1.0F : 2.0F);
        if (best == NO_REGISTER || cost < least) {
            best = (int)reg;
            least = cost;
        }
    }
    return best;
}

static int free_register(Emitter *e, IrType type, int hint) {
    RegisterSet usable = registers_for(e, type) & ~e->locked;
    RegisterSet empty = usable & ~e->occupied;
    int reg = hint != NO_REGISTER && empty & REGISTER(hint) ? hint
              : empty                                       ? __builtin_ctz(empty)
                                                            : choose_victim(e, usable);
    if (!empty) {
        save(e, reg);
        forget_registers(e, REGISTER(reg));
    }
    e->locked |= REGISTER(reg);
    return reg;
}

// Where the value will be wanted: in its phi's register, once that is known, or an argument's.
static int hint_for(const Emitter *e, IrValue value) {
    const ValueInfo *info = &e->values[value];
    return info->phi && e->values[info->phi].hint != NO_REGISTER ? e->values[info->phi].hint : info->hint;
}

int temporary_register(Emitter *e, IrType type) { return free_register(e, type, NO_REGISTER); }

int use_register(Emitter *e, IrValue value) {
    Location from = location_of(e, value);
    if (from.storage == IN_REGISTER) {
        e->locked |= REGISTER(from.index);
        return from.index;
    }
    int reg = free_register(e, ir_type(e->fn, value), e->values[value].hint);
    cpu_move(e, in_register(reg), from);
    if (from.storage == IN_SLOT) {
        hold(e, value, reg);
    }
    return reg;
}

int result_register(Emitter *e, IrValue result, bool is_early) {
    IrType type = ir_type(e->fn, result);
    int hint = hint_for(e, result);
    RegisterSet dying = 0;
    EACH_REGISTER(reg, is_early ? 0 : e->locked & e->occupied & registers_for(e, type)) {
        dying |= is_last_use(e, e->holders[reg]) ? REGISTER(reg) : 0;
    }
    RegisterSet hinted = hint == NO_REGISTER ? 0 : REGISTER(hint) & registers_for(e, type);
    int reg = dying & hinted                                   ? hint
              : dying && !(hinted & ~e->occupied & ~e->locked) ? __builtin_ctz(dying)
                                                               : free_register(e, type, hint);
    hold(e, result, reg);
    return reg;
}

int overwritten_register(Emitter *e, IrValue result, IrValue first) {
    int reg = e->values[first].reg;
    if (reg == NO_REGISTER || !is_last_use(e, first)) {
        e->locked |= reg == NO_REGISTER ? 0 : REGISTER(reg);
        reg = free_register(e, ir_type(e->fn, result), hint_for(e, result));
        cpu_move(e, in_register(reg), location_of(e, first));
    }
    e->locked |= REGISTER(reg);
    hold(e, result, reg);
    return reg;
}

void claim_registers(Emitter *e, RegisterSet set) {
    e->locked |= set;
    EACH_REGISTER(reg, set & e->occupied) {
        IrValue value = e->holders[reg];
        RegisterSet empty = registers_for(e, ir_type(e->fn, value)) & ~e->locked & ~e->occupied;
        if (empty) {
            cpu_move(e, in_register(__builtin_ctz(empty)), in_register((int)reg));
        } else {
            save(e, (int)reg);
        }
        forget_registers(e, REGISTER(reg));
        if (empty) {
            hold(e, value, __builtin_ctz(empty));
        }
    }
}

void end_instruction(Emitter *e) {
    e->locked = 0;
    e->position += 2;
    EACH_REGISTER(reg, e->occupied) {
        if (e->values[e->holders[reg]].last_use < e->position) {
            forget_registers(e, REGISTER(reg));
        }
    }
}
