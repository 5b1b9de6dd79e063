// Leaving a function sideways, as longjmp does. The jumper puts its registers in the context and throws. A function
// with places to resume catches at each call, and takes the jump if the new stack pointer lies in its own frame.
#include "ir/cfg.h"
#include "translate/lifter.h"

static RegSet carried_registers(void) {
    return regs_or(regs_or(REGS_CALLEE_SAVED, REGS_ARGUMENTS), (RegSet){REGS_RESULTS.low, 0});
}

void publish_frame_pointer(Lifter *l, IrValue value) {
    if (l->guest->unwind.has_catch) {
        ir_set(&l->b, &runtime.frame_pointer, value);
    }
}

static void jump_further(Lifter *l) {
    ir_call(&l->b, &runtime.jump_further, NULL);
    ir_unreachable(&l->b);
}

// The unwinder says what was thrown in a0 and a1.
IrBlockId lift_landing(Lifter *l) {
    IrBuilder *b = &l->b;
    IrBlockId caller = b->block;
    IrBlockId handler = b->block = lifter_fork(l);
    IrValue pad = ir_i32(b, l->function->blocks.items[l->block->landing].address);
    IrValue other_place = ir_binary(b, IR_XOR, ir_get(b, &runtime.jump_target), pad);
    IrValue sp = read_reg(l, MIPS_REG_SP);
    IrValue other_frame = ir_binary(b, IR_XOR, ir_get(b, &runtime.jump_sp), sp);
    IrBlockId lands = lifter_fork(l);
    IrBlockId passes = l->handler ? l->handler : ir_block_new(b->fn);
    ir_branch(b, ir_binary(b, IR_OR, other_place, other_frame), passes, lands);
    if (!l->handler) {
        b->block = passes;
        jump_further(l);
    }
    b->block = lands;
    read_kept(l, (RegSet){REG_BITS(MIPS_REG_A0, 2), 0});
    publish_frame_pointer(l, l->outer_frame_pointer);
    ir_jump(b, lifted_block(l->block->landing));
    b->block = caller;
    return handler;
}

void lift_long_jump(Lifter *l, IrValue target) {
    IrBuilder *b = &l->b;
    if (l->block->may_return) {
        IrBlockId returns = lifter_fork(l);
        IrBlockId jumps = lifter_fork(l);
        // A landing pad in the caller itself leaves sp as a return does, so the address tells more, where it is kept.
        IrValue is_return = l->function->unwinds ? ir_compare(b, IR_EQ, target, l->entry_ra)
                                                 : ir_compare(b, IR_EQ, read_reg(l, MIPS_REG_SP), l->entry_sp);
        ir_branch(b, is_return, returns, jumps);
        b->block = returns;
        lift_return(l);
        b->block = jumps;
    }
    RegSet written = REGS_NONE;
    VEC_EACH(block, &l->function->blocks) {
        regs_add(&written, block->writes);
    }
    keep_registers(l, regs_and(written, carried_registers()));
    IrValue link = regs_has(l->block->writes, MIPS_REG_RA) ? read_reg(l, MIPS_REG_RA) : ir_i32(b, 0);
    // A coroutine that is started by a return has nowhere to return to, but the runtime tells a start by its link.
    if (l->function->keeps_return_address && mips_rs(l->block->steps[l->block->step_count - 2].word) == MIPS_REG_RA) {
        link = ir_i32(b, l->guest->image.entry);
    }
    lift_invoke(l, &runtime.long_jump, (IrValue[]){target, read_reg(l, MIPS_REG_SP), l->entry_sp, link});
    ir_unreachable(b);
}

void keep_registers(Lifter *l, RegSet regs) {
    IrBuilder *b = &l->b;
    SIGNATURE_EACH(reg, regs) {
        IrValue value = reg < REG_FP_WORDS ? ir_unary(b, IR_ZEXT, IR_I64, read_reg(l, reg)) : read_as(l, reg, IR_I64);
        ir_call(b, &runtime.keep, (IrValue[]){ir_i32(b, reg), value});
    }
}

void read_kept(Lifter *l, RegSet regs) {
    SIGNATURE_EACH(reg, regs) {
        IrValue value = ir_call(&l->b, &runtime.kept, (IrValue[]){ir_i32(&l->b, reg)});
        write_as(l, reg, reg < REG_FP_WORDS ? ir_unary(&l->b, IR_LOW, IR_I32, value) : value);
    }
}

static void resume_at(Lifter *l, uint32_t index, IrValue sp) {
    IrBuilder *b = &l->b;
    RegSet live = regs_and(liveness_all(l->function->blocks.items[index].live_in), carried_registers());
    read_kept(l, live);
    publish_frame_pointer(l, l->outer_frame_pointer);
    write_reg(l, MIPS_REG_SP, sp);
    write_reg(l, MIPS_REG_GP, ir_i32(b, l->guest->image.gp));
    ir_jump(b, lifted_block(index));
}

void lift_handler(Lifter *l) {
    IrBuilder *b = &l->b;
    b->block = l->handler;
    IrValue sp = ir_get(b, &runtime.jump_sp);
    IrBlockId own = lifter_fork(l);
    IrBlockId further = ir_block_new(b->fn);
    ir_branch(b, ir_compare(b, IR_ULT, sp, l->entry_sp), own, further);
    b->block = further;
    jump_further(l);
    b->block = own;
    ir_switch(b, ir_get(b, &runtime.jump_target), further);
    U32Vec places = {0};
    IntMap index_at = {0};
    VEC_EACH(block, &l->function->blocks) {
        if (block->resumes) {
            VEC_PUSH(b->fn->arena, &places, block->address);
            int_map_put(b->fn->arena, &index_at, block->address, (uint32_t)(block - l->function->blocks.items));
        }
    }
    u32vec_sort_unique(&places);
    VEC_EACH(address, &places) {
        b->block = own;
        b->block = lifter_fork(l);
        ir_add_case(b->fn, own, (int32_t)*address, b->block);
        resume_at(l, int_map_get(&index_at, *address), sp);
    }
}
