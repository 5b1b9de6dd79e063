#include "ir/builder.h"

#include "ir/cfg.h"
#include "ir/rules.h"

IrValue ir_emit(IrBuilder *b, IrInst inst) {
    inst.position = b->position;
    IrValue equal = ir_apply_rules(b, &inst);
    return equal ? equal : ir_append(b->fn, b->block, inst);
}

IrValue ir_unary(IrBuilder *b, IrOp op, IrType type, IrValue x) {
    return ir_emit(b, (IrInst){.op = op, .type = type, .arg_count = 1, .args = &x});
}

IrValue ir_binary(IrBuilder *b, IrOp op, IrValue x, IrValue y) {
    return ir_emit(b, (IrInst){.op = op, .type = ir_type(b->fn, x), .arg_count = 2, .args = (IrValue[]){x, y}});
}

IrValue ir_immediate(IrBuilder *b, IrOp op, IrValue x, int64_t y) {
    bool shifts = op == IR_SHL || op == IR_SHR || op == IR_SAR || op == IR_ROTR;
    return ir_binary(b, op, x, ir_const(b->fn, shifts ? IR_I32 : ir_type(b->fn, x), y));
}

IrValue ir_pair(IrBuilder *b, IrValue low, IrValue high) {
    return ir_emit(b, (IrInst){.op = IR_PAIR, .type = IR_I64, .arg_count = 2, .args = (IrValue[]){low, high}});
}

IrValue ir_compare(IrBuilder *b, IrCondition condition, IrValue x, IrValue y) {
    IrValue args[] = {x, y};
    return ir_emit(b, (IrInst){.op = IR_CMP, .type = IR_I32, .variant = condition, .arg_count = 2, .args = args});
}

IrValue ir_select(IrBuilder *b, IrValue test, IrValue chosen, IrValue otherwise) {
    IrValue args[] = {test, ir_i32(b, 0), chosen, otherwise};
    IrType type = ir_type(b->fn, chosen);
    return ir_emit(b, (IrInst){.op = IR_SELECT, .type = type, .variant = IR_NE, .arg_count = 4, .args = args});
}

IrValue ir_param(IrBuilder *b, uint32_t index) {
    return ir_emit(b, (IrInst){.op = IR_PARAM, .type = b->fn->symbol.params.items[index], .number = index});
}

IrValue ir_load(IrBuilder *b, IrType type, IrWidth width, IrValue address, int32_t offset) {
    IrInst load = {.op = IR_LOAD, .type = type, .variant = width, .arg_count = 1, .args = &address, .number = offset};
    return ir_emit(b, load);
}

void ir_store(IrBuilder *b, IrWidth width, IrValue address, int32_t offset, IrValue value) {
    IrValue args[] = {address, value};
    ir_emit(b, (IrInst){.op = IR_STORE, .variant = width, .arg_count = 2, .args = args, .number = offset});
}

// A constant index becomes part of the offset, if that fits.
static IrValue emit_access(IrBuilder *b, IrInst inst) {
    const IrInst *index = ir_inst(b->fn, inst.args[1]);
    if (index->op == IR_CONST && index->number >= 0 && index->number < 1 << 24) {
        inst.access.offset += (int32_t)(index->number << inst.access.shift);
        inst.access.shift = 0;
        inst.args[1] = ir_i32(b, 0);
    }
    return ir_emit(b, inst);
}

IrValue ir_read_memory(IrBuilder *b, IrType type, IrWidth width, IrValue base, IrValue index, IrAccess access) {
    IrValue args[] = {base, index};
    return emit_access(
        b, (IrInst){.op = IR_READ, .type = type, .variant = width, .arg_count = 2, .args = args, .access = access});
}

void ir_write_memory(IrBuilder *b, IrWidth width, IrValue base, IrValue index, IrAccess access, IrValue value) {
    IrValue args[] = {base, index, value};
    emit_access(b, (IrInst){.op = IR_WRITE, .variant = width, .arg_count = 3, .args = args, .access = access});
}

IrValue ir_guard(IrBuilder *b, IrCondition condition, IrValue x, IrValue y, IrValue state, IrValue value) {
    IrValue args[] = {x, y, state, value};
    IrType type = ir_type(b->fn, value);
    return ir_emit(b, (IrInst){.op = IR_GUARD, .type = type, .variant = condition, .arg_count = 4, .args = args});
}

IrValue ir_get(IrBuilder *b, const IrSymbol *cell) {
    return ir_emit(b, (IrInst){.op = IR_GET, .type = cell->results.items[0], .symbol = cell});
}

void ir_set(IrBuilder *b, const IrSymbol *cell, IrValue value) {
    ir_emit(b, (IrInst){.op = IR_SET, .arg_count = 1, .args = &value, .symbol = cell});
}

// For instructions that no rule changes, whose arguments the caller may hold as constants.
static IrValue append(IrBuilder *b, IrInst inst, const IrValue *args, uint32_t count) {
    inst.position = b->position;
    inst.args = (IrValue *)args;
    inst.arg_count = count;
    return ir_append(b->fn, b->block, inst);
}

IrValue ir_call(IrBuilder *b, const IrSymbol *callee, const IrValue *args) {
    IrType type = callee->results.count ? callee->results.items[0] : IR_VOID;
    return append(b, (IrInst){.op = IR_CALL, .type = type, .symbol = callee}, args, callee->params.count);
}

IrValue ir_result(IrBuilder *b, IrValue call, uint32_t index) {
    IrType type = ir_inst(b->fn, call)->symbol->results.items[index];
    return index ? append(b, (IrInst){.op = IR_RESULT, .type = type, .number = index}, &call, 1) : call;
}

void ir_jump(IrBuilder *b, IrBlockId target) { ir_append_jump(b->fn, b->block, target); }

void ir_branch(IrBuilder *b, IrValue test, IrBlockId taken, IrBlockId otherwise) {
    if (taken == otherwise) {
        ir_jump(b, taken);
        return;
    }
    IrValue args[] = {test, ir_i32(b, 0)};
    ir_emit(b, (IrInst){.op = IR_BRANCH, .variant = IR_NE, .arg_count = 2, .args = args});
    ir_add_edge(b->fn, b->block, taken);
    ir_add_edge(b->fn, b->block, otherwise);
}

void ir_switch(IrBuilder *b, IrValue key, IrBlockId otherwise) {
    append(b, (IrInst){.op = IR_SWITCH, .cases = ARENA_NEW(b->fn->arena, IrCases)}, &key, 1);
    ir_add_edge(b->fn, b->block, otherwise);
}

void ir_try(IrBuilder *b, IrBlockId returned, IrBlockId threw) {
    append(b, (IrInst){.op = IR_TRY}, NULL, 0);
    ir_add_edge(b->fn, b->block, returned);
    ir_add_edge(b->fn, b->block, threw);
}

void ir_return(IrBuilder *b, const IrValue *values) {
    append(b, (IrInst){.op = IR_RETURN}, values, b->fn->symbol.results.count);
}

void ir_unreachable(IrBuilder *b) { append(b, (IrInst){.op = IR_UNREACHABLE}, NULL, 0); }
