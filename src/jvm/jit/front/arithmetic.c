#include "jvm/jit/front/graph.h"

#include <math.h>

// The ops come in fours: for ints and longs, each without and with a constant.
IrValue build_integer_op(Graph *g, const Insn *insn) {
    static const IrOp ops[] = {IR_ADD, IR_SUB, IR_MUL, IR_DIV, IR_REM, IR_SHL, IR_SAR, IR_SHR, IR_AND, IR_OR, IR_XOR};
    uint32_t number = insn->op - OP_IADD;
    IrOp op = ops[number / 4];
    bool takes_long = number & 2 && op != IR_SHL && op != IR_SAR && op != IR_SHR;
    IrValue right = number & 1 ? slot_value(g, insn->value, takes_long ? 'J' : 'I') : g->scope->slots[insn->c];
    if (op == IR_DIV || op == IR_REM) {
        right = guard(g, test_of(IR_NE, right, takes_long ? long_value(g, 0) : int_value(g, 0)), AT_CHECK, right);
    }
    return ir_binary(&g->b, op, g->scope->slots[insn->b], right);
}

// With a NaN, neither `x > y` nor `x >= y` holds.
static IrValue three_way(Graph *g, IrValue x, IrValue y) {
    IrValue sum = ir_binary(&g->b, IR_ADD, ir_compare(&g->b, IR_GT, x, y), ir_compare(&g->b, IR_GE, x, y));
    return ir_immediate(&g->b, IR_ADD, sum, -1);
}

IrValue build_other_arithmetic(Graph *g, const Insn *insn) {
    static const IrType converted[] = {IR_I64, IR_F32, IR_F64, IR_I32, IR_F32, IR_F64,
                                       IR_I32, IR_I64, IR_F64, IR_I32, IR_I64, IR_F32};
    IrBuilder *b = &g->b;
    IrValue x = g->scope->slots[insn->b];
    IrValue y = g->scope->slots[insn->c];
    switch (insn->op) {
    case OP_FADD ... OP_DDIV: return ir_binary(b, IR_ADD + (insn->op - OP_FADD) / 2, x, y);
    case OP_FREM: return CALL_HELPER(g, fmodf, 0, IR_F32, x, y);
    case OP_DREM: return CALL_HELPER(g, fmod, 0, IR_F64, x, y);
    case OP_INEG ... OP_DNEG: return ir_unary(b, IR_NEG, ir_type(g->fn, x), x);
    case OP_I2L: return ir_unary(b, IR_SEXT, IR_I64, x);
    case OP_L2I: return ir_unary(b, IR_LOW, IR_I32, x);
    case OP_I2B: return ir_unary(b, IR_SEXT8, IR_I32, x);
    case OP_I2S: return ir_unary(b, IR_SEXT16, IR_I32, x);
    case OP_I2C: return ir_immediate(b, IR_AND, x, UINT16_MAX);
    case OP_LCMP:
    case OP_FCMPL:
    case OP_DCMPL: return three_way(g, x, y);
    case OP_FCMPG:
    case OP_DCMPG: return ir_unary(b, IR_NEG, IR_I32, three_way(g, y, x));
    default: return ir_unary(b, IR_CONVERT, converted[insn->op - OP_I2L], x);
    }
}
