// Loads and stores, to memory or to the frame slots that are variables.
#include "ir/cfg.h"
#include "translate/lifter.h"

typedef struct {
    IrValue base;
    int32_t offset;
    IrWidth width;
    IrType type;
    unsigned reg; // the one loaded or stored
} Access;

static Access describe(Lifter *l, const Step *step) {
    static const uint8_t widths[MIPS_OP_COUNT] = {[MIPS_LB] = IR_S8,   [MIPS_LBU] = IR_U8, [MIPS_LH] = IR_S16,
                                                  [MIPS_LHU] = IR_U16, [MIPS_SB] = IR_S8,  [MIPS_SH] = IR_S16};
    uint32_t word = step->word;
    Access access = {read_reg(l, mips_rs(word)), step->role == ROLE_WHOLE ? step->number : mips_simm(word),
                     widths[step->op], mips_access_width(step->op) == 8 ? IR_I64 : IR_I32, mips_rt(word)};
    if (step->op >= MIPS_LWXC1) {
        access.base = ir_binary(&l->b, IR_ADD, access.base, read_reg(l, mips_rt(word)));
        access.base =
            ir_immediate(&l->b, IR_AND, access.base, step->op == MIPS_LUXC1 || step->op == MIPS_SUXC1 ? -8 : -1);
        access.offset = 0;
        access.reg = mips_flags(step->op) & MIPS_IS_LOAD ? mips_fd(word) : mips_fs(word);
    }
    access.reg = step->op >= MIPS_LWC1 ? reg_fp_word(access.reg, l->guest->image.fr1) : access.reg;
    return access;
}

static uint32_t slot_variable(const Lifter *l, int32_t offset) {
    return VAR_SLOTS + function_slot(l->function, offset);
}

// Where in its slot a byte or halfword lies.
static int shift_in_slot(const Lifter *l, const Step *step) {
    int byte = step->number & 3;
    return 8 * (l->guest->image.big_endian ? 4 - (int)mips_access_width(step->op) - byte : byte);
}

static IrValue read_slot(Lifter *l, const Step *step, Access access) {
    IrBuilder *b = &l->b;
    IrValue first = read_reg(l, slot_variable(l, step->number));
    if (access.type == IR_I64) {
        IrValue second = read_reg(l, slot_variable(l, step->number + 4));
        return l->guest->image.big_endian ? ir_pair(b, second, first) : ir_pair(b, first, second);
    }
    IrValue shifted = ir_immediate(b, IR_SHR, first, shift_in_slot(l, step));
    switch (access.width) {
    case IR_S8: return ir_unary(b, IR_SEXT8, IR_I32, shifted);
    case IR_S16: return ir_unary(b, IR_SEXT16, IR_I32, shifted);
    case IR_U8: return ir_immediate(b, IR_AND, shifted, UINT8_MAX);
    case IR_U16: return ir_immediate(b, IR_AND, shifted, UINT16_MAX);
    default: return first;
    }
}

// `old` with the bits of `mask` taken from `bits`.
static IrValue merge(IrBuilder *b, IrValue old, IrValue bits, IrValue mask) {
    IrValue kept = ir_binary(b, IR_AND, old, ir_immediate(b, IR_XOR, mask, -1));
    return ir_binary(b, IR_OR, kept, ir_binary(b, IR_AND, bits, mask));
}

static void write_slot(Lifter *l, const Step *step, Access access, IrValue value) {
    IrBuilder *b = &l->b;
    uint32_t variable = slot_variable(l, step->number);
    if (access.type == IR_I64) {
        bool big = l->guest->image.big_endian;
        write_reg(l, slot_variable(l, step->number + 4), ir_unary(b, big ? IR_LOW : IR_HIGH, IR_I32, value));
        value = ir_unary(b, big ? IR_HIGH : IR_LOW, IR_I32, value);
    } else if (access.width != IR_FULL) {
        int shift = shift_in_slot(l, step);
        IrValue mask = ir_i32(b, (int64_t)(access.width == IR_S8 ? UINT8_MAX : UINT16_MAX) << shift);
        IrValue old = read_reg(l, variable);
        value = merge(b, old, ir_immediate(b, IR_SHL, value, shift), mask);
    }
    write_reg(l, variable, value);
}

// lwl, lwr, swl or swr alone: part of an aligned word moves to or from one end of the register.
static void lift_partial(Lifter *l, const Step *step, Access access) {
    IrBuilder *b = &l->b;
    bool is_left = step->op == MIPS_LWL || step->op == MIPS_SWL;
    bool loads = mips_flags(step->op) & MIPS_IS_LOAD;
    IrValue address = ir_immediate(b, IR_ADD, access.base, access.offset);
    IrValue aligned = ir_immediate(b, IR_AND, address, -4);
    IrValue byte = ir_immediate(b, IR_XOR, address, is_left != l->guest->image.big_endian ? 3 : 0);
    IrValue count = ir_immediate(b, IR_SHL, byte, 3);
    IrOp shift = is_left == loads ? IR_SHL : IR_SHR;
    IrValue mask = ir_binary(b, shift, ir_i32(b, -1), count);
    IrValue memory = ir_load(b, IR_I32, IR_FULL, aligned, 0);
    IrValue reg = read_reg(l, access.reg);
    IrValue merged = merge(b, loads ? reg : memory, ir_binary(b, shift, loads ? memory : reg, count), mask);
    if (loads) {
        write_reg(l, access.reg, merged);
    } else {
        ir_store(b, IR_FULL, aligned, 0, merged);
    }
}

// Keeps the index of a jump table's entry, which is all that the jump will need.
static bool note_table_index(Lifter *l, const Step *step, Access access) {
    uint32_t which = ir_edge_index(&l->table_loads, step->pc);
    for (const Block *block = l->function->blocks.items; which != IR_NOT_FOUND; block++) {
        if (block->table.load_pc == step->pc) {
            IrValue offset = ir_immediate(&l->b, IR_ADD, access.base, (int64_t)access.offset - block->table.address);
            write_reg(l, l->first_index_variable + which, ir_immediate(&l->b, IR_SHR, offset, 2));
            return true;
        }
    }
    return false;
}

static IrValue load(Lifter *l, const Step *step, Access access) {
    if (step_slot(l->function, step)) {
        return read_slot(l, step, access);
    }
    bool is_valid = (step->role >= ROLE_FRAME && step->role <= ROLE_RESTORE) || note_table_index(l, step, access);
    return ir_emit(&l->b, (IrInst){.op = IR_LOAD,
                                   .type = access.type,
                                   .variant = access.width,
                                   .place = is_valid ? IR_VALID : IR_ANYWHERE,
                                   .arg_count = 1,
                                   .args = &access.base,
                                   .number = access.offset});
}

static void store(Lifter *l, const Step *step, Access access) {
    IrValue value = access.reg >= REG_FP_WORDS && access.type == IR_I32
                        ? ir_unary(&l->b, IR_BITCAST, IR_I32, read_as(l, access.reg, IR_F32))
                        : read_as(l, access.reg, access.type);
    const Slot *slot = step_slot(l->function, step);
    if (slot) {
        write_slot(l, step, access, value);
    }
    if (!slot || slot->stored_too) {
        ir_store(&l->b, access.width, access.base, access.offset, value);
    }
}

// A store after a barrier releases a lock or the like, and may race with another thread's sc.
static bool lift_atomic(Lifter *l, const Step *step, Access access) {
    bool is_ordered = l->after_sync && step->op == MIPS_SW && step->role == ROLE_PLAIN;
    if (!is_ordered && step->op != MIPS_LL && step->op != MIPS_SC) {
        return false;
    }
    IrValue args[] = {ir_immediate(&l->b, IR_ADD, access.base, access.offset), read_reg(l, access.reg)};
    if (is_ordered) {
        ir_call(&l->b, &runtime.store_ordered, args);
    } else {
        write_reg(l, access.reg,
                  ir_call(&l->b, step->op == MIPS_LL ? &runtime.load_linked : &runtime.store_conditional, args));
    }
    l->after_sync = false;
    return true;
}

bool lift_access(Lifter *l, const Step *step) {
    MipsFlags flags = mips_flags(step->op);
    if (!(flags & (MIPS_IS_LOAD | MIPS_IS_STORE))) {
        return false;
    }
    Access access = describe(l, step);
    if (lift_atomic(l, step, access)) {
        return true;
    }
    bool is_half = step->op == MIPS_LWL || step->op == MIPS_LWR || step->op == MIPS_SWL || step->op == MIPS_SWR;
    if (is_half && step->role != ROLE_WHOLE) {
        lift_partial(l, step, access);
    } else if (flags & MIPS_IS_LOAD) {
        write_as(l, access.reg, load(l, step, access));
    } else {
        store(l, step, access);
    }
    return true;
}
