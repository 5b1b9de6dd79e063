// Numbers. A byte is an i32 whose upper bits are zero.
#include "dis/jit/unit.h"

static IrValue real_constant(Unit *u, double value) {
    int64_t bits;
    memcpy(&bits, &value, sizeof bits);
    return ir_const(u->b.fn, IR_F64, bits);
}

static IrType result_type(const Unit *u) {
    char role = role_of(u->pc, DIS_DESTINATION);
    return role == 'l' ? IR_I64 : role == 'f' ? IR_F64 : IR_I32;
}

void translate_move(Unit *u, int detail) {
    (void)detail;
    operand_put(u, DIS_DESTINATION, operand_get(u, DIS_SOURCE));
}

void translate_binary(Unit *u, int detail) {
    IrValue right = operand_get(u, DIS_SOURCE), left = operand_get(u, DIS_MIDDLE);
    operand_put(u, DIS_DESTINATION, ir_binary(&u->b, detail, left, right));
}

void translate_division(Unit *u, int detail) {
    IrValue right = operand_get(u, DIS_SOURCE), left = operand_get(u, DIS_MIDDLE);
    right = require(u, IR_NE, right, ir_const(u->b.fn, result_type(u), 0), FAULT_DIVIDE, right);
    operand_put(u, DIS_DESTINATION, ir_binary(&u->b, detail, left, right));
}

void translate_unary(Unit *u, int detail) {
    operand_put(u, DIS_DESTINATION, ir_unary(&u->b, detail, result_type(u), operand_get(u, DIS_SOURCE)));
}

// As real_to_int and real_to_big.
void translate_rounding(Unit *u, int detail) {
    (void)detail;
    IrBuilder *b = &u->b;
    IrType type = result_type(u);
    IrValue value = operand_get(u, DIS_SOURCE), is_negative = ir_compare(b, IR_LT, value, real_constant(u, 0));
    value = ir_binary(b, IR_ADD, value, ir_select(b, is_negative, real_constant(u, -0.5), real_constant(u, 0.5)));
    IrValue fits = ir_compare(b, IR_LT, value, real_constant(u, type == IR_I64 ? 0x1p63 : 0x1p31));
    IrValue least = ir_const(b->fn, type, type == IR_I64 ? INT64_MIN : INT32_MIN);
    operand_put(u, DIS_DESTINATION, ir_select(b, fits, ir_unary(b, IR_CONVERT, type, value), least));
}

void translate_address(Unit *u, int detail) {
    (void)detail;
    Place place = place_of(u, DIS_SOURCE);
    operand_put(u, DIS_DESTINATION,
                ir_immediate(&u->b, IR_ADD, ir_unary(&u->b, IR_LOW, IR_I32, place.base), place.offset));
}
