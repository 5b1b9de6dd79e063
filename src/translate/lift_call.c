// Entries, calls, returns and system calls.
#include "translate/lifter.h"

enum { LINUX_PIPE = 4042, MAX_ERRNO = 4095 };

// In the order of REG_F12_CELL and those after it.
static const struct {
    unsigned reg;
    const IrSymbol *symbol;
} cells[] = {{REG_DOUBLE(12), &runtime.f12},
             {REG_DOUBLE(14), &runtime.f14},
             {MIPS_REG_V1, &runtime.v1},
             {REG_DOUBLE(0), &runtime.f0},
             {REG_DOUBLE(2), &runtime.f2}};

void fill_cells(Lifter *l, RegSet which) {
    REGS_EACH(cell, regs_and(which, REGS_CELLS)) {
        const IrSymbol *symbol = cells[cell - REG_F12_CELL].symbol;
        IrValue value = read_as(l, cells[cell - REG_F12_CELL].reg, symbol->results.items[0]);
        if (ir_inst(l->b.fn, value)->op != IR_UNDEF) {
            ir_set(&l->b, symbol, value);
        }
    }
}

static void read_cells(Lifter *l, RegSet which) {
    REGS_EACH(cell, which) {
        write_as(l, cells[cell - REG_F12_CELL].reg, ir_get(&l->b, cells[cell - REG_F12_CELL].symbol));
    }
}

static IrValue load_argument(Lifter *l, int32_t offset) {
    IrValue sp = read_reg(l, MIPS_REG_SP);
    return ir_emit(
        &l->b,
        (IrInst){.op = IR_LOAD, .type = IR_I32, .place = IR_VALID, .arg_count = 1, .args = &sp, .number = offset});
}

static void set_known_registers(Lifter *l) {
    if (l->guest->unwind.has_catch) {
        l->outer_frame_pointer = ir_get(&l->b, &runtime.frame_pointer);
        write_reg(l, MIPS_REG_FP, l->outer_frame_pointer);
    }
    write_reg(l, MIPS_REG_T9, ir_i32(&l->b, l->function->address));
    if (l->guest->image.gp) {
        write_reg(l, MIPS_REG_GP, ir_i32(&l->b, l->guest->image.gp));
    }
}

void lift_entry(Lifter *l) {
    const Function *function = l->function;
    uint32_t index = 0;
    set_known_registers(l);
    SIGNATURE_EACH(reg, function->params) {
        write_as(l, reg, ir_param(&l->b, index++));
    }
    l->entry_sp = read_reg(l, MIPS_REG_SP);
    l->entry_ra = read_reg(l, MIPS_REG_RA);
    for (uint32_t i = 0; i < function->slots.count && !function->frame_escapes; i++) {
        int32_t offset = function->slots.items[i].offset;
        if (offset >= ARGUMENT_HOME_SIZE) {
            uint32_t word = (uint32_t)(offset - ARGUMENT_HOME_SIZE) / 4;
            write_reg(l, VAR_SLOTS + i,
                      function->reads_stack ? load_argument(l, offset) : ir_param(&l->b, index + word));
        }
    }
    fill_cells(l, regs_and(regs_cells(function->params), function->params));
}

IrValue lift_invoke(Lifter *l, const IrSymbol *callee, const IrValue *args) {
    IrValue call = ir_call(&l->b, callee, args);
    bool lands = l->block && l->block->landing && callee->linkage != IR_LINK_CONTEXT;
    if (l->handler || lands) {
        IrBlockId next = lifter_fork(l);
        ir_try(&l->b, next, lands ? lift_landing(l) : l->handler);
        l->b.block = next;
    }
    return call;
}

static IrValue stack_argument(Lifter *l, uint32_t word) {
    int32_t offset = ARGUMENT_HOME_SIZE + 4 * (int32_t)word;
    if (!l->block || l->function->frame_escapes) {
        return load_argument(l, offset);
    }
    uint32_t slot = function_slot(l->function, l->block->sp + offset);
    if (slot != UINT32_MAX) {
        return read_reg(l, VAR_SLOTS + slot);
    }
    return l->block->sp == 0 ? load_argument(l, offset) : ir_undef(l->b.fn, IR_I32);
}

// What a callee may have changed without giving it back has no value, and mustn't keep an old one alive.
static void forget(Lifter *l, RegSet regs) {
    SIGNATURE_EACH(reg, regs) {
        write_as(l, reg, ir_undef(l->b.fn, signature_type(regs, reg)));
    }
}

// An i64 lies in two registers as it does in memory.
static void call_intrinsic(Lifter *l, const IrSymbol *symbol) {
    unsigned low = l->guest->image.big_endian;
    IrValue args[4] = {0};
    for (unsigned i = 0, reg = MIPS_REG_A0; i < symbol->params.count; i++, reg++) {
        if (symbol->params.items[i] == IR_I64) {
            IrValue low_word = read_reg(l, reg + low);
            args[i] = ir_pair(&l->b, low_word, read_reg(l, reg++ + !low));
        } else {
            args[i] = read_reg(l, reg);
        }
    }
    IrValue result = ir_call(&l->b, symbol, args);
    if (symbol->results.items[0] == IR_I64) {
        write_reg(l, MIPS_REG_V0 + low, ir_unary(&l->b, IR_LOW, IR_I32, result));
        write_reg(l, MIPS_REG_V0 + !low, ir_unary(&l->b, IR_HIGH, IR_I32, result));
    } else {
        write_reg(l, MIPS_REG_V0, result);
    }
}

static void call_directly(Lifter *l, const Function *callee, RegSet live) {
    if (callee->intrinsic) {
        call_intrinsic(l, callee->intrinsic);
        fill_cells(l, regs_and(callee->results, live));
        return;
    }
    const IrSymbol *symbol = &callee->symbol;
    IrValue *args = ARENA_ARRAY(l->b.fn->arena, IrValue, symbol->params.count);
    uint32_t count = 0;
    SIGNATURE_EACH(reg, callee->params) {
        args[count++] = read_as(l, reg, signature_type(callee->params, reg));
    }
    for (uint32_t word = 0; word < callee->stack_words; word++) {
        args[count++] = stack_argument(l, word);
    }
    IrValue call = lift_invoke(l, symbol, args);
    forget(l, regs_and(regs_without(callee->clobbers, callee->results), live));
    IrValue *results = ARENA_ARRAY(l->b.fn->arena, IrValue, symbol->results.count);
    for (count = 0; count < symbol->results.count; count++) {
        results[count] = ir_result(&l->b, call, count);
    }
    SIGNATURE_EACH(reg, callee->results) {
        write_as(l, reg, *results++);
    }
}

static void take_indirect_results(Lifter *l, IrValue v0, RegSet live) {
    forget(l, regs_and(regs_without(regs_caller_saved(), regs_of(MIPS_REG_GP)), live));
    read_kept(l, l->guest->global_registers);
    write_reg(l, MIPS_REG_V0, v0);
    read_cells(l, regs_and(regs_cells(live), REGS_RESULT_CELLS));
}

static void read_arguments(Lifter *l, IrValue *args) {
    for (unsigned i = 0; i < 4; i++) {
        args[i] = read_reg(l, MIPS_REG_A0 + i);
    }
}

static IrValue call_indirectly(Lifter *l, IrValue target) {
    IrValue args[6] = {target, read_reg(l, MIPS_REG_SP)};
    read_arguments(l, args + 2);
    keep_registers(l, l->guest->global_registers); // they cross the call, both ways, through the context
    return lift_invoke(l, l->guest->forks_indirectly ? &runtime.forking_call : &runtime.indirect_call, args);
}

static void pass_return_address(Lifter *l) {
    if (!l->block->callee && l->function->unwinds) {
        ir_set(&l->b, &runtime.return_address, read_reg(l, MIPS_REG_RA));
    }
}

static void leave_frame(Lifter *l) {
    if (l->function->has_frame_pointer) {
        publish_frame_pointer(l, l->outer_frame_pointer);
    }
}

void lift_call(Lifter *l) {
    const Block *block = l->block;
    Liveness after = block->succs.count ? l->function->blocks.items[block->succs.items[0]].live_in : (Liveness){0};
    RegSet live = liveness_all(after);
    if (l->function->has_frame_pointer) {
        publish_frame_pointer(l, read_reg(l, MIPS_REG_FP));
    }
    pass_return_address(l);
    if (block->callee) {
        call_directly(l, block->callee, live);
    } else {
        RegSet spared = regs_and(block_spares(block, after), live);
        // A callee that spares a result's register leaves its cell alone.
        fill_cells(l, regs_and(regs_cells(spared), REGS_RESULT_CELLS));
        if (regs_has(spared, MIPS_REG_V0)) {
            ir_set(&l->b, &runtime.v0, read_reg(l, MIPS_REG_V0));
        }
        take_indirect_results(l, call_indirectly(l, l->latched),
                              regs_without(live, regs_without(spared, REGS_RESULTS)));
    }
    if (block->succs.count) {
        ir_jump(&l->b, lifted_block(block->succs.items[0]));
    } else if (block->callee && !block->callee->may_return) {
        ir_unreachable(&l->b);
    } else {
        lift_fault(l, FAULT_RETURNED, ir_i32(&l->b, block->end_pc));
    }
}

void lift_return(Lifter *l) {
    RegSet results = l->function->results;
    leave_frame(l);
    fill_cells(l, l->function->is_leaf ? results : REGS_NONE);
    IrValue *values = ARENA_ARRAY(l->b.fn->arena, IrValue, l->b.fn->symbol.results.count);
    uint32_t count = 0;
    SIGNATURE_EACH(reg, results) {
        values[count++] = read_as(l, reg, signature_type(results, reg));
    }
    ir_return(&l->b, values);
}

// A chain of indirect tail calls must not grow the JVM's stack. The first notes the stack pointer. Any that finds
// the same one has only tail callers above it, so it leaves its call for the first to make, and returns.
static void tail_call_indirectly(Lifter *l, IrValue target) {
    IrBuilder *b = &l->b;
    IrValue sp = read_reg(l, MIPS_REG_SP);
    IrValue outer = ir_get(b, &runtime.tail_sp);
    IrBlockId deferred = lifter_fork(l);
    IrBlockId first = lifter_fork(l);
    ir_branch(b, ir_compare(b, IR_EQ, outer, sp), deferred, first);
    b->block = deferred;
    IrValue args[5] = {target};
    read_arguments(l, args + 1);
    ir_call(b, &runtime.defer_tail_call, args);
    forget(l, regs_and(l->function->results, regs_caller_saved()));
    lift_return(l);
    b->block = first;
    ir_set(b, &runtime.tail_sp, sp);
    IrValue v0 = call_indirectly(l, target);
    ir_set(b, &runtime.tail_sp, sp); // a long jump within the callee clears it
    const IrSymbol *finish = l->guest->forks_indirectly ? &runtime.forking_tail_calls : &runtime.finish_tail_calls;
    take_indirect_results(l, ir_call(b, finish, (IrValue[]){v0, outer}), l->function->results);
}

void lift_tail_call(Lifter *l, IrValue target) {
    const Function *callee = l->block->callee;
    leave_frame(l);
    pass_return_address(l);
    if (callee) {
        call_directly(l, callee, l->function->results);
    } else {
        tail_call_indirectly(l, target);
    }
    if (callee && !callee->may_return) {
        ir_unreachable(&l->b);
    } else {
        lift_return(l);
    }
}

// What a new thread takes from its parent, beyond what every indirect call passes.
static RegSet inherited_registers(const Function *child) {
    RegSet passed = regs_or(REGS_ARGUMENTS, regs_or(regs_of(MIPS_REG_SP), regs_of(MIPS_REG_V0)));
    return regs_without(child->params, regs_or(passed, REGS_CELLS));
}

static void prepare_child(Lifter *l, uint32_t entry) {
    const Guest *guest = l->guest;
    keep_registers(l, inherited_registers(guest->functions.items[int_map_get(&guest->function_at, entry)]));
    ir_set(&l->b, &runtime.child_entry, ir_i32(&l->b, entry));
}

// The runtime gives a result or a negative errno. Linux gives the errno itself, with a flag in a3.
void lift_syscall(Lifter *l, const Step *step) {
    IrBuilder *b = &l->b;
    IrValue args[6] = {read_reg(l, MIPS_REG_V0), [5] = read_reg(l, MIPS_REG_SP)};
    read_arguments(l, args + 1);
    RegSet f0 = step->role == ROLE_FLOAT_SERVICE ? regs_of(REG_F0_CELL) : REGS_NONE;
    fill_cells(l, regs_any(f0) ? regs_or(f0, regs_of(REG_F12_CELL)) : REGS_NONE);
    if (step->role == ROLE_CLONE) {
        prepare_child(l, step->pc + 4);
    }
    IrValue result = lift_invoke(l, step->role == ROLE_FORK ? &runtime.forking_syscall : &runtime.syscall, args);
    read_cells(l, f0);
    IrValue is_pipe = ir_compare(b, IR_EQ, args[0], ir_i32(b, LINUX_PIPE));
    IrValue second = ir_get(b, &runtime.v1);
    write_reg(l, MIPS_REG_V1, ir_select(b, is_pipe, second, read_reg(l, MIPS_REG_V1)));
    IrValue is_linux = ir_compare(b, IR_UGE, args[0], ir_i32(b, LINUX_FIRST));
    IrValue failed = ir_binary(b, IR_AND, is_linux, ir_compare(b, IR_UGE, result, ir_i32(b, -MAX_ERRNO)));
    write_reg(l, MIPS_REG_V0, ir_select(b, failed, ir_unary(b, IR_NEG, IR_I32, result), result));
    write_reg(l, MIPS_REG_A3, ir_select(b, is_linux, failed, args[4]));
}

IrFunction *lift_adapter(Arena *arena, const Guest *guest, const Function *function) {
    Lifter l = {.guest = guest, .function = function};
    lifter_start(&l, arena, runtime_target_symbol(), function->params.fp || function->results.fp);
    set_known_registers(&l);
    write_reg(&l, MIPS_REG_SP, ir_param(&l.b, 0));
    for (unsigned i = 0; i < 4; i++) {
        write_reg(&l, MIPS_REG_A0 + i, ir_param(&l.b, i + 1));
    }
    read_cells(&l, regs_and(regs_cells(function->params), REGS_ARGUMENT_CELLS));
    write_reg(&l, MIPS_REG_RA, ir_get(&l.b, &runtime.return_address));
    write_reg(&l, MIPS_REG_V0, ir_get(&l.b, &runtime.v0));
    read_kept(&l, function->ends_context ? regs_and(function->params, REGS_CALLEE_SAVED) : REGS_NONE);
    write_reg(&l, REG_STATIC_CHAIN, ir_get(&l.b, &runtime.static_chain));
    read_kept(&l, function->starts_thread ? inherited_registers(function) : REGS_NONE);
    read_kept(&l, guest->global_registers);
    call_directly(&l, function, guest->indirect_results);
    keep_registers(&l, guest->global_registers);
    ir_return(&l.b, (IrValue[]){read_reg(&l, MIPS_REG_V0)});
    return l.b.fn;
}
