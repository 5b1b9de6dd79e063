// The ways out of straight code: guards, calls to C, forks within an instruction, and the end of a turn.
#include "dis/jit/unit.h"

IrValue host_address(Unit *u, const void *pointer) { return ir_const(u->b.fn, IR_I64, (intptr_t)pointer); }

IrValue host_get(Unit *u, IrType type, IrValue base, size_t offset, Alias alias) {
    return ir_read_memory(&u->b, type, IR_FULL, base, ir_i32(&u->b, 0), (IrAccess){(int32_t)offset, 0, alias, 0});
}

void host_put(Unit *u, IrValue base, size_t offset, Alias alias, IrValue value) {
    ir_write_memory(&u->b, IR_FULL, base, ir_i32(&u->b, 0), (IrAccess){(int32_t)offset, 0, alias, 0}, value);
}

IrValue running_thread(Unit *u) { return host_get(u, IR_I64, host_address(u, &running), 0, ALIAS_MACHINE); }

// In a shortcut, a branch takes the fault, and the guard only keeps the value's uses behind that.
IrValue require(Unit *u, IrCondition condition, IrValue x, IrValue y, Fault fault, IrValue value) {
    if (u->shortcut) {
        IrBlockId failed = fork_if(u, condition, x, y, 1 - RARELY);
        VEC_PUSH(u->arena, &u->shortcut->abandoned, failed);
    }
    IrFunction *fn = u->b.fn;
    IrValue outer = ir_undef(fn, IR_FRAME);
    VEC_PUSH(u->arena, &fn->frames, (IrFrame){fault, number_of(u, u->pc), NULL});
    IrInst state = {.op = IR_STATE, .type = IR_FRAME, .arg_count = 1, .args = &outer, .number = fn->frames.count - 1};
    return ir_guard(&u->b, condition, x, y, ir_append(fn, u->b.block, state), value);
}

IrValue call_c(Unit *u, IrType result, uint32_t effects, void (*function)(void), const IrValue *args) {
    enum { ARGUMENT_LIMIT = 8 };
    IrValue all[ARGUMENT_LIMIT] = {ir_const(u->b.fn, IR_I64, (intptr_t)function)};
    uint8_t *types = ARENA_ARRAY(u->arena, uint8_t, ARGUMENT_LIMIT + 1);
    uint32_t count = 1;
    for (types[0] = IR_I64; *args; count++, args++) {
        all[count] = *args;
        types[count] = ir_type(u->b.fn, *args);
    }
    types[count] = result;
    IrSymbol symbol = {"dis", "helper", IR_LINK_HELPER, effects, {types, count}, {types + count, result != IR_VOID}};
    return ir_call(&u->b, arena_copy(u->arena, &symbol, sizeof symbol), all);
}

static IrBlockId block_with(Unit *u, float frequency) {
    IrBlockId block = ir_block_new(u->b.fn);
    ir_block(u->b.fn, block)->frequency = frequency;
    return block;
}

static float frequency_of(const Unit *u, IrBlockId block) { return ir_block(u->b.fn, block)->frequency; }

IrBlockId fork_if(Unit *u, IrCondition condition, IrValue x, IrValue y, float chance) {
    float frequency = frequency_of(u, u->b.block);
    IrBlockId taken = block_with(u, frequency * chance), otherwise = block_with(u, frequency * (1 - chance));
    ir_branch(&u->b, ir_compare(&u->b, condition, x, y), taken, otherwise);
    ir_inherit(&u->vars, taken, u->b.block);
    ir_inherit(&u->vars, otherwise, u->b.block);
    u->b.block = taken;
    return otherwise;
}

IrBlockId switch_to(Unit *u, IrBlockId other) {
    IrBlockId left = u->b.block;
    u->b.block = other;
    return left;
}

void join_all(Unit *u, const U32Vec *blocks) {
    IrBlockId after = blocks->count == 1 ? blocks->items[0] : block_with(u, 0);
    for (uint32_t i = 0; blocks->count > 1 && i < blocks->count; i++) {
        u->b.block = blocks->items[i];
        ir_block(u->b.fn, after)->frequency += frequency_of(u, u->b.block);
        ir_jump(&u->b, after);
    }
    u->b.block = after;
}

void join(Unit *u, IrBlockId other) { join_all(u, &(U32Vec){.items = (uint32_t[]){u->b.block, other}, .count = 2}); }

IrValue join_values(Unit *u, IrValue value, IrBlockId other, IrValue other_value) {
    join(u, other);
    IrValue phi = ir_phi_new(u->b.fn, u->b.block, ir_type(u->b.fn, value));
    ir_inst(u->b.fn, phi)->args[0] = value;
    ir_inst(u->b.fn, phi)->args[1] = other_value;
    return phi;
}

void stop(Unit *u) { ir_return(&u->b, &(IrValue){ir_i32(&u->b, STOPPED)}); }

void stop_if(Unit *u, IrCondition condition, IrValue x, IrValue y) {
    IrBlockId otherwise = fork_if(u, condition, x, y, RARELY);
    stop(u);
    u->b.block = otherwise;
}

// Refuelling changes nothing that this code can see.
IrBlockId burn_fuel(Unit *u, bool is_start) {
    IrValue zero = ir_i32(&u->b, 0);
    IrValue fuel =
        ir_immediate(&u->b, IR_SUB, ir_read(&u->vars, u->b.block, FUEL_VARIABLE), is_start ? u->entry_fuel : 1);
    IrBlockId enough = fork_if(u, IR_LT, fuel, zero, RARELY);
    IrValue more = CALL_C(u, IR_I32, IR_READS, jit_refuel, host_address(u, u->pc));
    IrBlockId goes_on = fork_if(u, IR_LT, more, zero, RARELY);
    if (!is_start) {
        save_slots(u);
    }
    ir_return(&u->b, &more);
    u->b.block = goes_on;
    ir_write(&u->vars, u->b.block, FUEL_VARIABLE, more);
    ir_write(&u->vars, enough, FUEL_VARIABLE, fuel);
    return enough;
}
