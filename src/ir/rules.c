// Constants go on the right, and a constant added to a value moves outward until it meets another or an access.
#include "ir/rules.h"

#include "ir/fold.h"

enum { KNOWN_BITS_DEPTH = 4 };

// An argument, with the first two arguments of its own definition at hand.
typedef struct {
    IrValue value;
    IrOp op;
    uint8_t variant;
    int64_t number;
    IrValue x;
    IrValue y;
} Operand;

static Operand operand(const IrFunction *fn, IrValue value) {
    const IrInst *inst = ir_inst(fn, value);
    Operand result = {.value = value, .op = inst->op, .variant = inst->variant, .number = inst->number};
    if (inst->op != IR_PHI) {
        result.x = inst->arg_count > 0 ? ir_resolve(fn, inst->args[0]) : IR_NONE;
        result.y = inst->arg_count > 1 ? ir_resolve(fn, inst->args[1]) : IR_NONE;
    }
    return result;
}

static bool is_constant(Operand a, int64_t number) { return a.op == IR_CONST && a.number == number; }

// Whether `a` is `op` with a constant on the right, which goes to `constant`.
static bool with_constant(const IrFunction *fn, Operand a, IrOp op, int64_t *constant) {
    if (a.op != op || ir_inst(fn, a.y)->op != IR_CONST) {
        return false;
    }
    *constant = ir_inst(fn, a.y)->number;
    return true;
}

// The bits of an i32 that may be set.
static uint32_t possible_bits(const IrFunction *fn, IrValue value, unsigned depth) {
    Operand a = operand(fn, value);
    int64_t count = 0;
    switch (depth ? a.op : IR_UNDEF) {
    case IR_CONST: return (uint32_t)a.number;
    case IR_CMP: return 1;
    case IR_CLZ: return 63;
    case IR_READ:
    case IR_LOAD: return a.variant == IR_U8 ? UINT8_MAX : a.variant == IR_U16 ? UINT16_MAX : UINT32_MAX;
    case IR_AND: return possible_bits(fn, a.x, depth - 1) & possible_bits(fn, a.y, depth - 1);
    case IR_OR:
    case IR_XOR: return possible_bits(fn, a.x, depth - 1) | possible_bits(fn, a.y, depth - 1);
    case IR_SHL: return with_constant(fn, a, a.op, &count) ? possible_bits(fn, a.x, depth - 1) << (count & 31) : ~0U;
    case IR_SHR: return with_constant(fn, a, a.op, &count) ? possible_bits(fn, a.x, depth - 1) >> (count & 31) : ~0U;
    default: return UINT32_MAX;
    }
}

static bool within(const IrFunction *fn, IrValue value, uint32_t mask) {
    return ir_type(fn, value) == IR_I32 && !(possible_bits(fn, value, KNOWN_BITS_DEPTH) & ~mask);
}

// (x op c1) op c2 => x op (c1 op c2)
static IrValue reassociate(IrBuilder *b, IrOp op, Operand x, Operand y) {
    int64_t inner = 0;
    if (y.op != IR_CONST || !with_constant(b->fn, x, op, &inner)) {
        return IR_NONE;
    }
    return ir_binary(b, op, x.x, ir_binary(b, op, x.y, y.value));
}

static IrValue simplify_sub(IrBuilder *b, Operand x, Operand y) {
    IrType type = ir_type(b->fn, x.value);
    if (y.op == IR_CONST) {
        return ir_immediate(b, IR_ADD, x.value, (int64_t) - (uint64_t)y.number);
    }
    if (x.value == y.value) {
        return ir_const(b->fn, type, 0);
    }
    return is_constant(x, 0) ? ir_unary(b, IR_NEG, type, y.value) : IR_NONE;
}

static IrValue simplify_and(IrBuilder *b, Operand x, Operand y) {
    if (y.op == IR_CONST && (y.number == 0 || within(b->fn, x.value, ~(uint32_t)y.number))) {
        return ir_const(b->fn, ir_type(b->fn, x.value), 0);
    }
    if (x.value == y.value || (y.op == IR_CONST && (y.number == -1 || within(b->fn, x.value, (uint32_t)y.number)))) {
        return x.value;
    }
    return reassociate(b, IR_AND, x, y);
}

static bool can_negate(const IrFunction *fn, Operand compare) {
    return compare.variant <= IR_NE || !ir_is_float(ir_type(fn, compare.x));
}

static IrValue simplify_xor(IrBuilder *b, Operand x, Operand y) {
    if (x.value == y.value) {
        return ir_const(b->fn, ir_type(b->fn, x.value), 0);
    }
    if (x.op == IR_CMP && is_constant(y, 1) && can_negate(b->fn, x)) {
        return ir_compare(b, x.variant ^ 1, x.x, x.y);
    }
    return is_constant(y, 0) ? x.value : reassociate(b, IR_XOR, x, y);
}

static IrValue simplify_shift(IrBuilder *b, const IrInst *inst, Operand x, Operand y) {
    int64_t inner = 0;
    if (is_constant(x, 0) || is_constant(y, 0)) {
        return x.value;
    }
    if (inst->op == IR_SHR && inst->type == IR_I32 && with_constant(b->fn, x, IR_SHL, &inner) && x.y == y.value) {
        return ir_immediate(b, IR_AND, x.x, UINT32_MAX >> (inner & 31));
    }
    if (inst->op == IR_SAR && inst->type == IR_I32 && with_constant(b->fn, x, IR_SHL, &inner) && x.y == y.value &&
        (inner == 16 || inner == 24)) {
        return ir_unary(b, inner == 16 ? IR_SEXT16 : IR_SEXT8, IR_I32, x.x);
    }
    return IR_NONE;
}

static IrValue simplify_pair(IrBuilder *b, Operand low, Operand high) {
    int64_t count = 0;
    if (low.op == IR_LOW && high.op == IR_HIGH && low.x == high.x) {
        return low.x;
    }
    if (is_constant(high, 0) || high.op == IR_UNDEF) {
        return ir_unary(b, IR_ZEXT, IR_I64, low.value);
    }
    if (with_constant(b->fn, high, IR_SAR, &count) && count == 31 && high.x == low.value) {
        return ir_unary(b, IR_SEXT, IR_I64, low.value);
    }
    return IR_NONE;
}

static IrValue simplify_low(IrBuilder *b, Operand x) {
    if (x.op == IR_PAIR || x.op == IR_SEXT || x.op == IR_ZEXT) {
        return x.x;
    }
    return x.op == IR_UNDEF ? ir_undef(b->fn, IR_I32) : IR_NONE;
}

static IrValue simplify_high(IrBuilder *b, Operand x) {
    switch (x.op) {
    case IR_PAIR: return x.y;
    case IR_ZEXT: return ir_i32(b, 0);
    case IR_SEXT: return ir_immediate(b, IR_SAR, x.x, 31);
    case IR_UNDEF: return ir_undef(b->fn, IR_I32);
    default: return IR_NONE;
    }
}

static IrValue simplify_integer(IrBuilder *b, const IrInst *inst, Operand x, Operand y) {
    switch (inst->op) {
    case IR_ADD: return is_constant(y, 0) ? x.value : reassociate(b, IR_ADD, x, y);
    case IR_SUB: return simplify_sub(b, x, y);
    case IR_MUL: return is_constant(y, 0) ? y.value : is_constant(y, 1) ? x.value : IR_NONE;
    case IR_AND: return simplify_and(b, x, y);
    case IR_OR: return is_constant(y, 0) || x.value == y.value ? x.value : reassociate(b, IR_OR, x, y);
    case IR_XOR: return simplify_xor(b, x, y);
    case IR_SHL:
    case IR_SHR:
    case IR_SAR:
    case IR_ROTR: return simplify_shift(b, inst, x, y);
    case IR_SEXT8:
    case IR_SEXT16: return within(b->fn, x.value, inst->op == IR_SEXT8 ? INT8_MAX : INT16_MAX) ? x.value : IR_NONE;
    case IR_ZEXT: return x.op == IR_UNDEF ? ir_undef(b->fn, IR_I64) : IR_NONE;
    case IR_PAIR: return simplify_pair(b, x, y);
    case IR_LOW: return simplify_low(b, x);
    case IR_HIGH: return simplify_high(b, x);
    default: return IR_NONE;
    }
}

// Arithmetic and comparisons don't care which NaN they are given.
static void ignore_nan_bits(const IrFunction *fn, IrInst *inst) {
    for (uint32_t i = 0; i < inst->arg_count && i < 2; i++) {
        Operand arg = operand(fn, inst->args[i]);
        if (arg.op == IR_QUIET) {
            inst->args[i] = arg.x;
        }
    }
}

static void set_test(IrInst *inst, IrCondition condition, IrValue x, IrValue y) {
    inst->variant = condition;
    inst->args[0] = x;
    inst->args[1] = y;
}

// Rewrites `x != 0` or `x == 0` as the test that made x.
static bool look_through_flag(IrBuilder *b, IrInst *inst, Operand x) {
    bool negate = inst->variant == IR_EQ;
    int64_t bit = 0;
    if (x.op == IR_CMP && (!negate || can_negate(b->fn, x))) {
        set_test(inst, x.variant ^ negate, x.x, x.y);
    } else if (with_constant(b->fn, x, IR_XOR, &bit) && bit == 1 && ir_inst(b->fn, x.x)->op == IR_CMP) {
        set_test(inst, inst->variant ^ 1, x.x, inst->args[1]);
    } else if (x.op == IR_XOR) {
        set_test(inst, inst->variant, x.x, x.y);
    } else {
        return false;
    }
    return true;
}

// One step toward the plainest form of the test in a comparison, selection or branch.
static bool simplify_test_once(IrBuilder *b, IrInst *inst) {
    Operand x = operand(b->fn, inst->args[0]);
    Operand y = operand(b->fn, inst->args[1]);
    IrCondition condition = inst->variant;
    if (x.op == IR_CONST && y.op != IR_CONST) {
        set_test(inst, ir_condition_swapped(condition), y.value, x.value);
    } else if (is_constant(y, 1) && (condition == IR_ULT || condition == IR_UGE)) {
        set_test(inst, condition == IR_ULT ? IR_EQ : IR_NE, x.value, ir_const(b->fn, ir_type(b->fn, x.value), 0));
    } else if (is_constant(y, 0) && (condition == IR_UGT || condition == IR_ULE)) {
        inst->variant = condition == IR_UGT ? IR_NE : IR_EQ;
    } else {
        return condition <= IR_NE && is_constant(y, 0) && look_through_flag(b, inst, x);
    }
    return true;
}

static IrValue simplify_test(IrBuilder *b, IrInst *inst) {
    while (!ir_is_float(ir_type(b->fn, inst->args[0])) && simplify_test_once(b, inst)) {
    }
    if (ir_is_float(ir_type(b->fn, inst->args[0]))) {
        ignore_nan_bits(b->fn, inst);
        return IR_NONE;
    }
    Operand x = operand(b->fn, inst->args[0]);
    Operand y = operand(b->fn, inst->args[1]);
    if (inst->op != IR_BRANCH && (x.value == y.value || (x.op == IR_CONST && y.op == IR_CONST))) {
        bool holds = x.value == y.value ? ir_condition_holds(inst->variant, 0, 0)
                                        : ir_condition_holds(inst->variant, x.number, y.number);
        if (inst->op == IR_GUARD) {
            return holds ? inst->args[3] : IR_NONE;
        }
        return inst->op == IR_CMP ? ir_i32(b, holds) : inst->args[holds ? 2 : 3];
    }
    return IR_NONE;
}

static IrValue simplify_select(IrBuilder *b, IrInst *inst) {
    IrValue chosen = inst->args[2];
    IrValue otherwise = inst->args[3];
    if (chosen == otherwise || ir_inst(b->fn, otherwise)->op == IR_UNDEF) {
        return chosen;
    }
    return ir_inst(b->fn, chosen)->op == IR_UNDEF ? otherwise : simplify_test(b, inst);
}

static void simplify_address(IrBuilder *b, IrInst *inst) {
    Operand address = operand(b->fn, inst->args[0]);
    int64_t offset = 0;
    if (address.op == IR_CONST) {
        inst->args[0] = ir_i32(b, 0);
        offset = address.number;
    } else if (with_constant(b->fn, address, IR_ADD, &offset)) {
        inst->args[0] = address.x;
    }
    inst->number = (int32_t)(inst->number + offset);
}

static IrValue simplify_load(IrBuilder *b, IrInst *inst) {
    simplify_address(b, inst);
    IrConstantMemory memory = b->fn->constant_memory;
    uint64_t bits = 0;
    if (!memory.read || ir_inst(b->fn, inst->args[0])->op != IR_CONST ||
        !memory.read(memory.context, (uint32_t)inst->number, ir_access_size(b->fn, inst), &bits)) {
        return IR_NONE;
    }
    int64_t value = inst->variant == IR_S8 ? (int8_t)bits : inst->variant == IR_S16 ? (int16_t)bits : (int64_t)bits;
    return ir_const(b->fn, inst->type, value);
}

// A narrow store ignores what was done to the bits that it drops.
static void simplify_store(IrBuilder *b, IrInst *inst) {
    simplify_address(b, inst);
    uint32_t size = ir_access_size(b->fn, inst);
    int64_t stored = size == 1 ? UINT8_MAX : UINT16_MAX;
    int64_t mask = 0;
    Operand value = operand(b->fn, inst->args[1]);
    if (size <= 2 && (value.op == IR_SEXT16 || (value.op == IR_SEXT8 && size == 1) ||
                      (with_constant(b->fn, value, IR_AND, &mask) && (mask & stored) == stored))) {
        inst->args[1] = value.x;
    }
}

static IrValue simplify_arithmetic(IrBuilder *b, IrInst *inst) {
    if ((ir_ops[inst->op].flags & IR_COMMUTES) && ir_inst(b->fn, inst->args[0])->op == IR_CONST) {
        IrValue constant = inst->args[0];
        inst->args[0] = inst->args[1];
        inst->args[1] = constant;
    }
    Operand x = operand(b->fn, inst->args[0]);
    Operand y = operand(b->fn, inst->args[inst->arg_count - 1]);
    int64_t folded = 0;
    if (x.op == IR_CONST && y.op == IR_CONST && ir_fold(inst->op, inst->type, x.number, y.number, &folded)) {
        return ir_const(b->fn, inst->type, folded);
    }
    if (inst->op == IR_BITCAST) {
        return x.op == IR_BITCAST ? x.x : x.op == IR_UNDEF ? ir_undef(b->fn, inst->type) : IR_NONE;
    }
    if (ir_is_float(ir_type(b->fn, x.value)) && inst->op != IR_NEG && inst->op != IR_ABS) {
        ignore_nan_bits(b->fn, inst);
    }
    return ir_is_float(inst->type) ? IR_NONE : simplify_integer(b, inst, x, y);
}

IrValue ir_apply_rules(IrBuilder *b, IrInst *inst) {
    switch (inst->op) {
    case IR_CMP:
    case IR_GUARD:
    case IR_BRANCH: return simplify_test(b, inst);
    case IR_SELECT: return simplify_select(b, inst);
    case IR_LOAD: return simplify_load(b, inst);
    case IR_STORE: simplify_store(b, inst); return IR_NONE;
    default: return inst->op >= IR_ADD && inst->op <= IR_QUIET ? simplify_arithmetic(b, inst) : IR_NONE;
    }
}
