// Exceptions use the guest's own unwinder, which walks the stack in memory and ends with a long jump to a landing
// pad. The pad's function catches that jump at the call, where its registers are still in variables. So all that the
// unwinder needs in memory is what it finds frames by: return addresses and frame pointers. Only functions that an
// exception can pass through store them, and only in programs that catch any.
#include "translate/guest.h"

#include <string.h>

static bool update_unwinding(Guest *guest, Function *function) {
    bool before = function->unwinds;
    VEC_EACH(block, &function->blocks) {
        bool calls_unwinding = block_calls(block) && (!block->callee || block->callee->unwinds);
        function->unwinds |= guest->unwind.has_catch && (block->end == END_LONG_JUMP || calls_unwinding);
    }
    return before != function->unwinds;
}

// A backtrace walks the stack in the same way, but jumps nowhere.
static void notice_backtrace(Guest *guest) {
    VEC_EACH(function, &guest->functions) {
        if ((*function)->c_name && strcmp((*function)->c_name, "_Unwind_Backtrace") == 0) {
            guest->unwind.has_catch = true;
            (*function)->unwinds = true;
        }
    }
}

// glibc ends a thread by unwinding it. Without symbols, any program that makes threads may.
static void notice_thread_exit(Guest *guest) {
    VEC_EACH(function, &guest->functions) {
        const char *name = (*function)->c_name;
        bool ends_thread = name && (strstr(name, "pthread_exit") || strstr(name, "pthread_cancel"));
        bool may_end_thread = guest->image.symbols.count ? ends_thread : (*function)->starts_thread;
        guest->unwind.has_catch |= may_end_thread && guest->unwind.personalities.count;
    }
}

void guest_find_unwinding(Guest *guest) {
    notice_backtrace(guest);
    notice_thread_exit(guest);
    guest_propagate(guest, update_unwinding);
}

uint32_t guest_landing_pad(const Guest *guest, uint32_t call_pc) {
    uint32_t pad = guest->unwind.has_catch ? elf_unwind_pad(&guest->unwind, call_pc + 8) : 0;
    return guest_is_code(guest, pad) ? pad : 0;
}

void store_for_unwinder(Function *function) {
    VEC_EACH(block, &function->blocks) {
        for (uint32_t i = 0; i < block->step_count && function->unwinds; i++) {
            const Step *step = &block->steps[i];
            bool is_needed =
                step->op == MIPS_SW && (mips_rt(step->word) == MIPS_REG_RA || mips_rt(step->word) == MIPS_REG_FP);
            if (step->role == ROLE_SAVE && is_needed) {
                function->slots.items[function_slot(function, step->number)].stored_too = true;
                function->needs_stack = true;
            }
        }
    }
}
