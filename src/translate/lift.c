// A function's blocks, branches and computed jumps.
#include "ir/cfg.h"
#include "translate/lifter.h"

#include <string.h>

IrBlockId lifter_fork(Lifter *l) {
    IrBlockId block = ir_block_new(l->b.fn);
    ir_inherit(&l->vars, block, l->b.block);
    return block;
}

void lift_fault(Lifter *l, Fault fault, IrValue detail) {
    lift_invoke(l, &runtime.trap, (IrValue[]){ir_i32(&l->b, fault), detail});
    ir_unreachable(&l->b);
}

void lift_fault_if(Lifter *l, IrValue test, Fault fault, uint32_t detail) {
    IrBlockId faults = lifter_fork(l);
    IrBlockId next = lifter_fork(l);
    ir_branch(&l->b, test, faults, next);
    l->b.block = faults;
    lift_fault(l, fault, ir_i32(&l->b, detail));
    l->b.block = next;
}

static IrValue branch_test(Lifter *l, const Step *step) {
    static const uint8_t conditions[MIPS_OP_COUNT] = {
        [MIPS_BEQ] = IR_EQ,    [MIPS_BEQL] = IR_EQ,    [MIPS_BNE] = IR_NE,    [MIPS_BNEL] = IR_NE,
        [MIPS_BLEZ] = IR_LE,   [MIPS_BLEZL] = IR_LE,   [MIPS_BGTZ] = IR_GT,   [MIPS_BGTZL] = IR_GT,
        [MIPS_BLTZ] = IR_LT,   [MIPS_BLTZL] = IR_LT,   [MIPS_BGEZ] = IR_GE,   [MIPS_BGEZL] = IR_GE,
        [MIPS_BLTZAL] = IR_LT, [MIPS_BLTZALL] = IR_LT, [MIPS_BGEZAL] = IR_GE, [MIPS_BGEZALL] = IR_GE,
        [MIPS_BC1F] = IR_EQ,   [MIPS_BC1FL] = IR_EQ,   [MIPS_BC1T] = IR_NE,   [MIPS_BC1TL] = IR_NE,
    };
    MipsFlags flags = mips_flags(step->op);
    IrValue x = read_reg(l, flags & MIPS_READS_CC ? REG_CC0 + mips_tested_cc(step->word) : mips_rs(step->word));
    return ir_compare(&l->b, conditions[step->op], x, read_reg(l, flags & MIPS_READS_RT ? mips_rt(step->word) : 0));
}

static void latch_transfer(Lifter *l, const Step *step) {
    const Block *block = l->block;
    if (block->end == END_BRANCH) {
        l->latched = branch_test(l, step);
    } else if (block->table.load_pc) {
        l->latched = read_reg(l, l->first_index_variable + ir_edge_index(&l->table_loads, block->table.load_pc));
    } else if (block->end != END_RETURN && block->end != END_JUMP && !block->callee) {
        l->latched =
            mips_flags(step->op) & MIPS_READS_RS ? read_reg(l, mips_rs(step->word)) : ir_i32(&l->b, step_target(step));
    }
    if (mips_flags(step->op) & MIPS_IS_LINK) {
        write_reg(l, step->op == MIPS_JALR ? mips_rd(step->word) : MIPS_REG_RA, ir_i32(&l->b, step->pc + 8));
    }
}

// No guard page catches a frame that is past the limit, so each function that uses memory for one looks.
static void check_stack(Lifter *l, const Step *step) {
    bool lowers = step->op == MIPS_SUBU || step->op == MIPS_SUB || step->op == MIPS_ADDU
                      ? mips_rd(step->word) == MIPS_REG_SP && mips_rs(step->word) == MIPS_REG_SP
                      : (step->op == MIPS_ADDIU || step->op == MIPS_ADDI) && mips_rt(step->word) == MIPS_REG_SP &&
                            mips_simm(step->word) < 0;
    if (lowers && l->function->needs_stack) {
        IrValue limit = ir_get(&l->b, &runtime.stack_limit);
        IrValue room = ir_binary(&l->b, IR_SUB, read_reg(l, MIPS_REG_SP), limit);
        lift_fault_if(l, ir_compare(&l->b, IR_LT, room, ir_i32(&l->b, 0)), FAULT_STACK_OVERFLOW, 0);
    }
}

static void lift_fatal(Lifter *l, const Step *step) {
    IrValue always = ir_i32(&l->b, 1);
    // Linux takes a break's code from its upper half, when that isn't zero.
    unsigned code = mips_break_code(step->word);
    if (step->op == MIPS_BREAK) {
        lift_fault_if(l, always, FAULT_TRAP, code >> 10 ? code >> 10 | (code & 0x3ff) << 10 : code);
    } else if (guest_is_code(l->guest, step->pc)) {
        lift_fault_if(l, always, FAULT_INSTRUCTION, step->word);
    } else {
        lift_fault_if(l, always, FAULT_NO_CODE, step->pc);
    }
}

static void lift_step(Lifter *l, const Step *step) {
    const ElfLine *line = l->lines->rows.count ? elf_lines_find(l->lines, step->pc) : NULL;
    if (guest_is_code(l->guest, step->pc)) { // otherwise the jump that led here is to blame
        l->b.position = line ? (uint32_t)(line - l->lines->rows.items) + 1 : 0;
    }
    bool has_no_effect = step->op == MIPS_SYNCI || step->op == MIPS_PREF || step->op == MIPS_PREFX;
    if (step->role == ROLE_SKIPPED || has_no_effect || (step->word == 0 && step->op == MIPS_SLL)) {
        return;
    }
    if (step->role == ROLE_CONSTANT) {
        write_reg(l, MIPS_REG_GP, ir_i32(&l->b, step->number));
    } else if (mips_flags(step->op) & MIPS_HAS_DELAY_SLOT) {
        latch_transfer(l, step);
    } else if (step->op == MIPS_SYNC) {
        ir_call(&l->b, &runtime.fence, NULL);
        l->after_sync = true;
    } else if (step->op == MIPS_SYSCALL) {
        lift_syscall(l, step);
    } else if (!lift_access(l, step) && !lift_integer(l, step) && !lift_float(l, step)) {
        lift_fatal(l, step);
    }
    check_stack(l, step);
}

static void leave_by_address(Lifter *l, IrValue target) {
    if (l->block->end == END_TAIL_CALL) {
        lift_tail_call(l, target);
    } else if (l->block->end == END_LONG_JUMP) {
        lift_long_jump(l, target);
    } else {
        lift_fault(l, FAULT_NO_CODE, l->block->table.load_pc ? ir_i32(&l->b, 0) : target);
    }
}

static void add_cases(Lifter *l, IrBlockId from) {
    const Block *block = l->block;
    IntMap index_at = {0};
    VEC_EACH(succ, &block->succs) {
        uint32_t address = l->function->blocks.items[*succ].address;
        int_map_put(l->b.fn->arena, &index_at, address, *succ);
        if (!block->table.load_pc) {
            ir_add_case(l->b.fn, from, (int32_t)address, lifted_block(*succ));
        }
    }
    for (uint32_t i = 0, entry = 0; i < block->table.count && block->table.load_pc; i++) {
        elf_image_word(&l->guest->image, block->table.address + 4 * i, &entry);
        uint32_t index = int_map_get(&index_at, entry + block->table.addend);
        if (index != MAP_ABSENT) {
            ir_add_case(l->b.fn, from, (int32_t)i, lifted_block(index));
        }
    }
}

static bool jump_alike(const Block *a, const Block *b) {
    return a->end == b->end && a->sp == b->sp && a->table.address == b->table.address &&
           !a->table.load_pc == !b->table.load_pc && a->succs.count == b->succs.count &&
           memcmp(a->succs.items, b->succs.items, a->succs.count * sizeof(uint32_t)) == 0;
}

static void lift_dispatch(Lifter *l) {
    write_reg(l, VAR_JUMP_KEY, l->latched);
    VEC_EACH(dispatch, &l->dispatches) {
        if (jump_alike(dispatch->first, l->block)) {
            ir_jump(&l->b, dispatch->block);
            return;
        }
    }
    IrBlockId shared = ir_block_new(l->b.fn);
    VEC_PUSH(l->b.fn->arena, &l->dispatches, (Dispatch){l->block, shared});
    ir_jump(&l->b, shared);
    l->b.block = shared;
    IrValue key = read_reg(l, VAR_JUMP_KEY);
    IrBlockId elsewhere = lifter_fork(l);
    ir_switch(&l->b, key, elsewhere);
    add_cases(l, shared);
    l->b.block = elsewhere;
    leave_by_address(l, key);
}

// In the general form, a jump returns if it goes where the function was called from, with the stack as it was.
static void return_if_done(Lifter *l) {
    IrValue other_place = ir_binary(&l->b, IR_XOR, l->latched, l->entry_ra);
    IrValue other_frame = ir_binary(&l->b, IR_XOR, read_reg(l, MIPS_REG_SP), l->entry_sp);
    IrBlockId goes_on = lifter_fork(l);
    IrBlockId returns = lifter_fork(l);
    ir_branch(&l->b, ir_binary(&l->b, IR_OR, other_place, other_frame), goes_on, returns);
    l->b.block = returns;
    lift_return(l);
    l->b.block = goes_on;
}

static void lift_end(Lifter *l) {
    const U32Vec *succs = &l->block->succs;
    if (l->function->is_general && l->block->may_return) {
        return_if_done(l);
    }
    switch (l->block->end) {
    case END_JUMP: ir_jump(&l->b, lifted_block(succs->items[0])); break;
    case END_BRANCH: ir_branch(&l->b, l->latched, lifted_block(succs->items[0]), lifted_block(succs->items[1])); break;
    case END_CALL: lift_call(l); break;
    case END_RETURN: lift_return(l); break;
    case END_STOP: lift_fault(l, FAULT_RETURNED, ir_i32(&l->b, l->block->end_pc)); break;
    default: succs->count ? lift_dispatch(l) : leave_by_address(l, l->latched);
    }
}

static void lift_block(Lifter *l, uint32_t index) {
    const Block *block = &l->function->blocks.items[index];
    l->block = block;
    l->b.block = lifted_block(index);
    l->latched = IR_NONE;
    l->after_sync = false;
    if (block->polls) {
        lift_invoke(l, &runtime.poll, NULL);
    }
    for (uint32_t i = 0; i < block->step_count; i++) {
        lift_step(l, &block->steps[i]);
    }
    // A leaf fills the cells of its results just once, when it returns.
    RegSet cells = l->function->is_leaf ? REGS_NONE : block->live_at_end;
    fill_cells(l, regs_and(block->writes, cells));
    lift_end(l);
}

// Lifts each block after the one that leads to it, where there is just one, so that it starts with known values.
static void lift_blocks(Lifter *l) {
    const Function *function = l->function;
    uint32_t count = function->blocks.count;
    uint32_t *preds = ARENA_ARRAY(l->b.fn->arena, uint32_t, count);
    preds[0] = 1;
    VEC_EACH(block, &function->blocks) {
        ir_block_new(l->b.fn);
        preds[block - function->blocks.items] += 2 * block->resumes;
        preds[block->landing] += 2;
        VEC_EACH(succ, &block->succs) {
            preds[*succ]++;
        }
    }
    l->handler = function->catches ? ir_block_new(l->b.fn) : 0;
    ir_jump(&l->b, lifted_block(0));
    for (uint32_t index = 0; index < count; index++) {
        const U32Vec *known = &ir_block(l->b.fn, lifted_block(index))->preds;
        if (preds[index] == 1 && known->count == 1) {
            ir_inherit(&l->vars, lifted_block(index), known->items[0]);
        }
        lift_block(l, index);
    }
}

IrFunction *lift_function(Arena *arena, const Guest *guest, const ElfLines *lines, const Function *function) {
    Lifter l = {.guest = guest, .lines = lines, .function = function};
    bool uses_fp = function->params.fp || function->results.fp;
    VEC_EACH(block, &function->blocks) {
        uses_fp |= block->reads.fp || block->writes.fp || block->live_at_end.fp;
        if (block->table.load_pc && ir_edge_index(&l.table_loads, block->table.load_pc) == IR_NOT_FOUND) {
            VEC_PUSH(arena, &l.table_loads, block->table.load_pc);
        }
    }
    lifter_start(&l, arena, function->symbol, uses_fp);
    lift_entry(&l);
    lift_blocks(&l);
    if (l.handler) {
        lift_handler(&l);
    }
    ir_close_phis(&l.vars);
    return l.b.fn;
}
