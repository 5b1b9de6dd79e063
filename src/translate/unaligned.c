// Finds the two halves of an unaligned load or store, so that they become one access.
#include "translate/guest.h"

enum { WINDOW = 24 };

static MipsOp partner_of(MipsOp op) {
    switch (op) {
    case MIPS_LWL: return MIPS_LWR;
    case MIPS_LWR: return MIPS_LWL;
    case MIPS_SWL: return MIPS_SWR;
    case MIPS_SWR: return MIPS_SWL;
    default: return MIPS_INVALID;
    }
}

// The offset of the word's first byte.
static int32_t word_offset(const Guest *guest, const Step *step) {
    bool is_left = step->op == MIPS_LWL || step->op == MIPS_SWL;
    return mips_simm(step->word) - (is_left != guest->image.big_endian ? 3 : 0);
}

static bool are_halves(const Guest *guest, const Step *first, const Step *second) {
    return second->op == partner_of(first->op) && second->role == ROLE_PLAIN &&
           mips_rs(first->word) == mips_rs(second->word) && mips_rt(first->word) == mips_rt(second->word) &&
           word_offset(guest, first) == word_offset(guest, second);
}

// Whether the first half may be put off until after `other`.
static bool can_pass(const Guest *guest, const Step *first, const Step *other) {
    RegSet rt = regs_of(mips_rt(first->word));
    MipsFlags flags = mips_flags(other->op);
    if (regs_overlap(instruction_writes(other->op, other->word, false), regs_or(rt, regs_of(mips_rs(first->word)))) ||
        other->op == MIPS_SYSCALL) {
        return false;
    }
    if (mips_flags(first->op) & MIPS_IS_LOAD) {
        return !(flags & MIPS_IS_STORE) && !regs_overlap(instruction_reads(other->op, other->word, false), rt);
    }
    bool is_apart = partner_of(other->op) && mips_rs(other->word) == mips_rs(first->word) &&
                    (uint32_t)(word_offset(guest, other) - word_offset(guest, first) + 3) > 6;
    return is_apart || !(flags & (MIPS_IS_LOAD | MIPS_IS_STORE));
}

static void pair_from(const Guest *guest, Step *first, const Step *end) {
    for (Step *other = first + 1; other < end && other < first + WINDOW; other++) {
        if (are_halves(guest, first, other)) {
            first->role = ROLE_SKIPPED;
            other->role = ROLE_WHOLE;
            other->number = word_offset(guest, first);
        }
        if (first->role == ROLE_SKIPPED || !can_pass(guest, first, other)) {
            return;
        }
    }
}

void pair_unaligned_accesses(const Guest *guest, Block *block) {
    for (uint32_t i = 0; i < block->step_count; i++) {
        Step *step = &block->steps[i];
        bool loads_own_base = (mips_flags(step->op) & MIPS_IS_LOAD) && mips_rs(step->word) == mips_rt(step->word);
        if (partner_of(step->op) && step->role == ROLE_PLAIN && !loads_own_base) {
            pair_from(guest, step, block->steps + block->step_count);
        }
    }
}
