// Tells whether a program makes code at run time. It must then flush the instruction cache, which nothing else needs.
#include "translate/guest.h"

enum { LINUX_CACHEFLUSH = 4147 };
// The upper halves of instructions in GCC's two kinds of trampoline, which the runtime knows.
enum { LW_AT_FROM_T9 = 0x8f21, LW_T9_FROM_AT = 0x8c39 };

static bool is_synci(const Step *step) { return step->op == MIPS_SYNCI; }

static bool asks_for_flush(const Step *step) {
    return step->op == MIPS_ADDIU && mips_rs(step->word) == MIPS_REG_ZERO && mips_rt(step->word) == MIPS_REG_V0 &&
           mips_uimm(step->word) == LINUX_CACHEFLUSH;
}

static bool makes_trampoline(const Step *step) {
    return step->op == MIPS_LUI && (mips_uimm(step->word) == LW_AT_FROM_T9 || mips_uimm(step->word) == LW_T9_FROM_AT);
}

static bool has_step(const Function *function, bool (*test)(const Step *)) {
    VEC_EACH(block, &function->blocks) {
        for (uint32_t i = 0; i < block->step_count; i++) {
            if (test(&block->steps[i])) {
                return true;
            }
        }
    }
    return false;
}

bool guest_makes_code(const Guest *guest) {
    bool is_flushed = false;
    VEC_EACH(function, &guest->functions) {
        is_flushed |=
            has_step(*function, is_synci) || ((*function)->makes_syscall && has_step(*function, asks_for_flush));
    }
    VEC_EACH(function, &guest->functions) {
        is_flushed = is_flushed && !has_step(*function, makes_trampoline);
    }
    return is_flushed;
}
