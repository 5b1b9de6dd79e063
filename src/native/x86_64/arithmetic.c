#include "native/x86_64/encode.h"

#include <assert.h>

static void select_binary(Emitter *e, IrValue value, uint32_t opcode) {
    const IrInst *inst = inst_of(e, value);
    IrValue x = inst->args[0];
    IrValue y = inst->args[1];
    uint32_t width = opcode & WIDE;
    int32_t immediate = 0;
    bool has_immediate = is_immediate(e, y, &immediate);
    if (ir_ops[inst->op].flags & IR_COMMUTES && !has_immediate && e->values[y].reg != NO_REGISTER &&
        is_last_use(e, y) && !(e->values[x].reg != NO_REGISTER && is_last_use(e, x))) {
        x = y;
        y = inst->args[0];
    }
    if (opcode == (width | X_ADD) && e->values[x].reg != NO_REGISTER && !is_last_use(e, x) &&
        (has_immediate || e->values[y].reg != NO_REGISTER)) {
        Operand sum = at(use_register(e, x), has_immediate ? immediate : 0);
        sum.index = has_immediate ? NO_REGISTER : use_register(e, y);
        encode(e, width | X_LEA, result_register(e, value, false), sum);
    } else if (!has_immediate) {
        Operand right = use_operand(e, y);
        encode(e, opcode, overwritten_register(e, value, x), right);
    } else if (inst->op != IR_MUL) {
        encode_immediate(e, opcode, direct(overwritten_register(e, value, x)), immediate);
    } else if (immediate > 0 && !(immediate & (immediate - 1))) {
        encode_shift(e, width, SHIFT_SHL, overwritten_register(e, value, x),
                     (uint32_t)__builtin_ctz((uint32_t)immediate));
    } else {
        Operand left = use_operand(e, x);
        encode(e, width | X_IMUL_IMMEDIATE, result_register(e, value, false), left);
        put(e, (uint32_t)immediate, 4);
    }
}

static void select_shift(Emitter *e, IrValue value, int kind) {
    const IrInst *inst = inst_of(e, value);
    uint32_t width = width_of(inst->type);
    int32_t count = 0;
    if (is_immediate(e, inst->args[1], &count)) {
        encode_shift(e, width, kind, overwritten_register(e, value, inst->args[0]), count & (width ? 63 : 31));
        return;
    }
    claim_registers(e, REGISTER(RCX));
    cpu_move(e, in_register(RCX), location_of(e, inst->args[1]));
    encode(e, width | X_SHIFT_BY_CL, kind, direct(overwritten_register(e, value, inst->args[0])));
}

// The low 64 bits of 2 to the power over the divisor, plus one.
static uint64_t reciprocal(uint32_t power, uint64_t divisor) {
    uint64_t quotient = 0;
    uint64_t rest = 1;
    for (uint32_t i = 0; i < power; i++) {
        rest *= 2;
        quotient = quotient * 2 + (rest >= divisor);
        rest -= rest >= divisor ? divisor : 0;
    }
    return quotient + 1;
}

// Leaves the quotient of the scratch register in RDX, by Granlund and Montgomery's method.
static void divide_by_constant(Emitter *e, uint32_t width, int32_t divisor) {
    uint32_t bits = 32 - (uint32_t)__builtin_clz((uint32_t)divisor - 1);
    if (width) {
        load_number(e, RAX, (int64_t)reciprocal(63 + bits, (uint64_t)divisor));
        encode(e, WIDE | X_UNARY, UNARY_IMUL, direct(SCRATCH));
        encode(e, WIDE | X_ADD, RDX, direct(SCRATCH));
        encode_shift(e, WIDE, SHIFT_SAR, RDX, bits - 1);
    } else {
        load_number(e, RAX, (int64_t)reciprocal(31 + bits, (uint64_t)divisor));
        encode(e, X_MOVSXD, RDX, direct(SCRATCH));
        encode(e, WIDE | X_IMUL, RDX, direct(RAX));
        encode_shift(e, WIDE, SHIFT_SAR, RDX, 31 + bits);
    }
    encode(e, width | X_LOAD, RAX, direct(SCRATCH));
    encode_shift(e, width, SHIFT_SAR, RAX, width ? 63 : 31);
    encode(e, width | X_SUB, RDX, direct(RAX));
}

static void select_division(Emitter *e, IrValue value) {
    const IrInst *inst = inst_of(e, value);
    uint32_t width = width_of(inst->type);
    bool is_signed = inst->op == IR_DIV || inst->op == IR_REM;
    bool wants_rest = inst->op == IR_REM || inst->op == IR_UREM;
    int32_t divisor = 0;
    claim_registers(e, REGISTER(RAX) | REGISTER(RDX));
    if (is_signed && is_immediate(e, inst->args[1], &divisor) && divisor > 1) {
        cpu_move(e, in_register(SCRATCH), location_of(e, inst->args[0]));
        divide_by_constant(e, width, divisor);
        if (wants_rest) {
            encode(e, width | X_IMUL_IMMEDIATE, RDX, direct(RDX));
            put(e, (uint32_t)-divisor, 4);
            encode(e, width | X_ADD, RDX, direct(SCRATCH));
        }
        hold(e, value, RDX);
        return;
    }
    cpu_move(e, in_register(RAX), location_of(e, inst->args[0]));
    cpu_move(e, in_register(SCRATCH), location_of(e, inst->args[1]));
    load_number(e, RDX, 0);
    if (is_signed) { // dividing the least number by -1 would trap
        encode_immediate(e, width | X_CMP, direct(SCRATCH), -1);
        uint32_t ordinary = skip_if(e, CC_NE);
        encode(e, width | X_UNARY, UNARY_NEG, direct(RAX));
        uint32_t done = skip_if(e, CC_ALWAYS);
        land(e, ordinary);
        put(e, width ? 0x9948 : 0x99, width ? 2 : 1); // the sign of RAX fills RDX
        encode(e, width | X_UNARY, UNARY_IDIV, direct(SCRATCH));
        land(e, done);
    } else {
        encode(e, width | X_UNARY, UNARY_DIV, direct(SCRATCH));
    }
    hold(e, value, wants_rest ? RDX : RAX);
}

static int select_unary(Emitter *e, IrValue value, uint32_t opcode) {
    Operand operand = use_operand(e, inst_of(e, value)->args[0]);
    int result = result_register(e, value, false);
    encode(e, opcode, result, operand);
    return result;
}

// The CPU gives the least integer for all that don't fit.
static void select_float_to_integer(Emitter *e, IrValue value, IrType from) {
    uint32_t width = width_of(ir_type(e->fn, value));
    uint32_t compare = (from == IR_F64 ? PREFIX_66 : 0) | X_UCOMIS;
    int number = use_register(e, inst_of(e, value)->args[0]);
    int result = result_register(e, value, false);
    Label odd = new_label(e);
    Label done = new_label(e);
    encode(e, width | float_prefix(from) | X_FLOAT_TO_INT, result, direct(number));
    encode_immediate(e, width | X_CMP, direct(result), 1);
    jump_if(e, CC_O, odd);
    place_label(e, done);
    e->section = SIDE_SECTION;
    place_label(e, odd);
    encode(e, compare, number, pooled(e, 0));
    uint32_t is_nan = skip_if(e, CC_P);
    jump_if(e, CC_B, done);
    encode_immediate(e, width | X_SUB, direct(result), 1);
    cpu_jump(e, done);
    land(e, is_nan);
    load_number(e, result, 0);
    cpu_jump(e, done);
    e->section = MAIN_SECTION;
}

static void select_conversion(Emitter *e, IrValue value, IrType from, IrType to) {
    if (!ir_is_float(to)) {
        select_float_to_integer(e, value, from);
        return;
    }
    Operand operand = use_operand(e, inst_of(e, value)->args[0]);
    int result = result_register(e, value, true);
    encode(e, X_XORPS, result, direct(result)); // so that it doesn't wait for what the register held
    encode(e,
           ir_is_float(from) ? float_prefix(from) | X_FLOAT_TO_FLOAT
                             : width_of(from) | float_prefix(to) | X_INT_TO_FLOAT,
           result, operand);
}

static void select_bitcast(Emitter *e, IrValue value, IrType to) {
    int from = use_register(e, inst_of(e, value)->args[0]);
    int result = result_register(e, value, false);
    if (ir_is_float(to)) {
        encode(e, width_of(to) | X_TO_XMM, result, direct(from));
    } else {
        encode(e, width_of(to) | X_FROM_XMM, from, direct(result));
    }
}

static void select_float(Emitter *e, IrValue value, const IrInst *inst) {
    uint32_t prefix = float_prefix(inst->type);
    uint64_t sign = inst->type == IR_F32 ? 1U << 31 : (uint64_t)1 << 63;
    switch (inst->op) {
    case IR_ADD: select_binary(e, value, prefix | X_FLOAT_ADD); break;
    case IR_SUB: select_binary(e, value, prefix | X_FLOAT_SUB); break;
    case IR_MUL: select_binary(e, value, prefix | X_FLOAT_MUL); break;
    case IR_DIV: select_binary(e, value, prefix | X_FLOAT_DIV); break;
    case IR_NEG: encode(e, X_XORPS, overwritten_register(e, value, inst->args[0]), pooled(e, sign)); break;
    case IR_ABS: encode(e, X_ANDPS, overwritten_register(e, value, inst->args[0]), pooled(e, sign - 1)); break;
    default: {
        assert(inst->op == IR_SQRT);
        int reg = overwritten_register(e, value, inst->args[0]);
        encode(e, prefix | X_SQRT, reg, direct(reg));
    }
    }
}

static void select_leading_zeros(Emitter *e, IrValue value) {
    int result = select_unary(e, value, X_BSR);
    load_number(e, SCRATCH, 63);
    encode(e, X_CMOV | CC_E, result, direct(SCRATCH));
    encode_immediate(e, X_XOR, direct(result), 31);
}

static void select_integer(Emitter *e, IrValue value, const IrInst *inst) {
    uint32_t width = width_of(inst->type);
    switch (inst->op) {
    case IR_ADD: select_binary(e, value, width | X_ADD); break;
    case IR_SUB: select_binary(e, value, width | X_SUB); break;
    case IR_MUL: select_binary(e, value, width | X_IMUL); break;
    case IR_AND: select_binary(e, value, width | X_AND); break;
    case IR_OR: select_binary(e, value, width | X_OR); break;
    case IR_XOR: select_binary(e, value, width | X_XOR); break;
    case IR_SHL: select_shift(e, value, SHIFT_SHL); break;
    case IR_SHR: select_shift(e, value, SHIFT_SHR); break;
    case IR_SAR: select_shift(e, value, SHIFT_SAR); break;
    case IR_ROTR: select_shift(e, value, SHIFT_ROR); break;
    case IR_NEG: encode(e, width | X_UNARY, UNARY_NEG, direct(overwritten_register(e, value, inst->args[0]))); break;
    case IR_CLZ: select_leading_zeros(e, value); break;
    case IR_BSWAP: {
        int reg = overwritten_register(e, value, inst->args[0]);
        put(e, (width ? 0x48 : 0x40) | reg >> 3 | 0x0f00 | (0xc8 | (reg & 7)) << 16, 3);
        break;
    }
    case IR_SEXT8: select_unary(e, value, X_MOVSX_8); break;
    case IR_SEXT16: select_unary(e, value, X_MOVSX_16); break;
    case IR_SEXT: select_unary(e, value, X_MOVSXD); break;
    case IR_ZEXT: overwritten_register(e, value, inst->args[0]); break;
    case IR_LOW: select_unary(e, value, X_LOAD); break;
    case IR_HIGH: encode_shift(e, WIDE, SHIFT_SHR, overwritten_register(e, value, inst->args[0]), 32); break;
    default: assert(inst->op >= IR_DIV && inst->op <= IR_UREM); select_division(e, value);
    }
}

void select_arithmetic(Emitter *e, IrValue value) {
    const IrInst *inst = inst_of(e, value);
    if (inst->op == IR_CONVERT) {
        select_conversion(e, value, ir_type(e->fn, inst->args[0]), inst->type);
    } else if (inst->op == IR_BITCAST) {
        select_bitcast(e, value, inst->type);
    } else if (ir_is_float(inst->type)) {
        select_float(e, value, inst);
    } else {
        select_integer(e, value, inst);
    }
}
