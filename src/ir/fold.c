#include "ir/fold.h"

static bool fold_division(IrOp op, int64_t x, int64_t y, uint64_t mask, uint64_t *result) {
    if (y == 0) {
        return false;
    }
    if (op == IR_UDIV || op == IR_UREM) {
        uint64_t a = (uint64_t)x & mask;
        uint64_t b = (uint64_t)y & mask;
        *result = op == IR_UDIV ? a / b : a % b;
    } else if (y == -1) {
        *result = op == IR_DIV ? -(uint64_t)x : 0;
    } else {
        *result = (uint64_t)(op == IR_DIV ? x / y : x % y);
    }
    return true;
}

static bool fold_bits(IrOp op, unsigned width, int64_t x, int64_t y, uint64_t *result) {
    uint64_t mask = UINT64_MAX >> (64 - width);
    uint64_t a = (uint64_t)x;
    uint64_t b = (uint64_t)y;
    unsigned count = b & (width - 1);
    switch (op) {
    case IR_ADD: *result = a + b; break;
    case IR_SUB: *result = a - b; break;
    case IR_MUL: *result = a * b; break;
    case IR_AND: *result = a & b; break;
    case IR_OR: *result = a | b; break;
    case IR_XOR: *result = a ^ b; break;
    case IR_SHL: *result = a << count; break;
    case IR_SHR: *result = (a & mask) >> count; break;
    case IR_SAR: *result = (uint64_t)(x >> count); break;
    case IR_ROTR: *result = (a & mask) >> count | a << (-count & (width - 1)); break;
    case IR_NEG: *result = -a; break;
    case IR_CLZ: *result = a ? (uint64_t)__builtin_clz((uint32_t)a) : 32; break;
    case IR_BSWAP: *result = __builtin_bswap64(a) >> (64 - width); break;
    case IR_SEXT8: *result = (uint64_t)(int8_t)a; break;
    case IR_SEXT16: *result = (uint64_t)(int16_t)a; break;
    case IR_SEXT:
    case IR_LOW: *result = a; break;
    case IR_ZEXT: *result = (uint32_t)a; break;
    case IR_HIGH: *result = a >> 32; break;
    case IR_PAIR: *result = (uint32_t)a | b << 32; break;
    case IR_DIV:
    case IR_REM:
    case IR_UDIV:
    case IR_UREM: return fold_division(op, x, y, mask, result);
    default: return false;
    }
    return true;
}

bool ir_fold(IrOp op, IrType type, int64_t x, int64_t y, int64_t *result) {
    uint64_t bits = (uint64_t)x;
    if (op != IR_BITCAST && (ir_is_float(type) || !fold_bits(op, ir_is_wide(type) ? 64 : 32, x, y, &bits))) {
        return false;
    }
    *result = ir_is_wide(type) ? (int64_t)bits : (int32_t)bits;
    return true;
}

bool ir_condition_holds(IrCondition condition, int64_t x, int64_t y) {
    // Sign extension keeps the unsigned order of 32-bit values.
    const bool holds[] = {x == y, (x < y), (x > y), ((uint64_t)x < (uint64_t)y), ((uint64_t)x > (uint64_t)y)};
    return holds[condition / 2] != (condition & 1);
}
