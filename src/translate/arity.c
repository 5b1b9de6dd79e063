// An indirect call may take any of a0 to a3, so a function that makes one seems to pass on all that it was given.
// Its callers know better: a register that has no value at one of their calls is no argument of it,
// unless another call sets it, as happens where the last arguments are optional.
#include "translate/guest.h"

static RegSet valued_after(const Block *block, RegSet on_entry) {
    RegSet valued = regs_or(on_entry, block->writes);
    if (block->end != END_CALL || block->may_be_direct) {
        return valued;
    }
    return block->callee ? regs_without(valued, block->callee->loose ? REGS_NONE : block->callee->clobbers) : REGS_NONE;
}

static void notice_set_arguments(const Guest *guest, const Block *block) {
    RegSet unread = REGS_NONE;
    for (uint32_t i = 0; i < block->step_count; i++) {
        const Step *step = &block->steps[i];
        unread = regs_or(regs_without(unread, instruction_reads(step->op, step->word, guest->image.fr1)),
                         instruction_writes(step->op, step->word, guest->image.fr1));
    }
    regs_add(&block->callee->set_by_callers, unread);
}

static void rule_out_at_calls(const Function *function, RegSet *valued) {
    for (uint32_t index = 0; index < function->blocks.count; index++) {
        valued[index] = function->blocks.items[index].resumes ? REGS_ARGUMENTS : REGS_NONE;
    }
    VEC_EACH(block, &function->blocks) {
        valued[block->landing] = REGS_ARGUMENTS;
    }
    valued[0] = regs_without(REGS_ARGUMENTS, function->not_arguments);
    for (bool changed = true; changed;) {
        changed = false;
        VEC_EACH(block, &function->blocks) {
            RegSet after = regs_and(valued_after(block, valued[block - function->blocks.items]), REGS_ARGUMENTS);
            VEC_EACH(succ, &block->succs) {
                changed |= regs_add(&valued[*succ], after);
            }
        }
    }
    VEC_EACH(block, &function->blocks) {
        if (block->callee) {
            RegSet at_call = regs_or(valued[block - function->blocks.items], block->writes);
            regs_add(&at_call, block->callee->set_by_callers);
            block->callee->stale |= regs_add(&block->callee->not_arguments, regs_without(REGS_ARGUMENTS, at_call));
        }
    }
}

// What is no argument of a function has no value in it either, which may tell about its callees in turn.
void guest_rule_out_arguments(Guest *guest) {
    Arena arena = {0};
    VEC(RegSet) valued = {0};
    VEC_EACH(function, &guest->functions) {
        (*function)->stale = true;
        VEC_RESERVE(&arena, &valued, (*function)->blocks.count);
        VEC_EACH(block, &(*function)->blocks) {
            if (block->callee) {
                notice_set_arguments(guest, block);
            }
        }
    }
    for (bool again = true; again;) {
        again = false;
        VEC_EACH(entry, &guest->functions) {
            Function *function = *entry;
            if (function->stale && function->blocks.count && !function->loose) {
                function->stale = false;
                rule_out_at_calls(function, valued.items);
                again = true;
            }
        }
    }
    arena_free(&arena);
}
