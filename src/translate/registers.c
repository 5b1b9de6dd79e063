#include "translate/registers.h"

#define FP_READS (MIPS_WRITES_FS_WORD - MIPS_READS_FS_WORD)
#define FP_WRITES (MIPS_READS_CC - MIPS_WRITES_FS_WORD)

unsigned regs_next(RegSet set, unsigned from) {
    if (from < REG_FP_WORDS && set.low >> from) {
        return from + (unsigned)__builtin_ctzll(set.low >> from);
    }
    from = from < REG_FP_WORDS ? REG_FP_WORDS : from;
    uint64_t rest = from < REG_COUNT ? set.fp >> (from - REG_FP_WORDS) : 0;
    return rest ? from + (unsigned)__builtin_ctzll(rest) : REG_COUNT;
}

static uint64_t bit_if(MipsFlags flags, MipsFlags flag, unsigned reg) { return (uint64_t) !!(flags & flag) << reg; }

RegSet regs_cells(RegSet set) {
    return (RegSet){bit_if(set.fp, REG_BITS(2 * 12, 2), REG_F12_CELL) |
                        bit_if(set.fp, REG_BITS(2 * 14, 2), REG_F14_CELL) |
                        bit_if(set.low, REG_BITS(MIPS_REG_V1, 1), REG_V1_CELL) |
                        bit_if(set.fp, REG_BITS(0, 2), REG_F0_CELL) | bit_if(set.fp, REG_BITS(2 * 2, 2), REG_F2_CELL),
                    0};
}

// The flag for a double is the one after `word_flag`.
static uint64_t fp_words(MipsFlags flags, MipsFlags word_flag, unsigned n, bool fr1) {
    unsigned word = reg_fp_word(n, fr1) - REG_FP_WORDS;
    return flags & word_flag << 1 ? REG_BITS(word & ~1U, 2) : bit_if(flags, word_flag, word);
}

RegSet instruction_reads(MipsOp op, uint32_t word, bool fr1) {
    MipsFlags flags = mips_flags(op);
    uint64_t low = bit_if(flags, MIPS_READS_RS, mips_rs(word)) | bit_if(flags, MIPS_READS_RT, mips_rt(word)) |
                   bit_if(flags, MIPS_READS_RD, mips_rd(word)) | bit_if(flags, MIPS_READS_HI, REG_HI) |
                   bit_if(flags, MIPS_READS_LO, REG_LO) | bit_if(flags, MIPS_READS_CC, REG_CC0 + mips_tested_cc(word));
    RegSet set = {low & ~(uint64_t)1, 0};
    if (op == MIPS_MFHC1) {
        set = regs_or(set, regs_of(reg_fp_word(mips_fs(word), fr1) | 1));
    } else if ((flags & FP_READS) && op != MIPS_MTHC1) {
        set.fp = fp_words(flags, MIPS_READS_FS_WORD, mips_fs(word), fr1) |
                 fp_words(flags, MIPS_READS_FT_WORD, mips_ft(word), fr1) |
                 fp_words(flags, MIPS_READS_FD_WORD, mips_fd(word), fr1) |
                 fp_words(flags, MIPS_READS_FR_WORD, mips_fr(word), fr1);
    }
    return set;
}

RegSet instruction_writes(MipsOp op, uint32_t word, bool fr1) {
    MipsFlags flags = mips_flags(op);
    uint64_t low = bit_if(flags, MIPS_WRITES_RT, mips_rt(word)) | bit_if(flags, MIPS_WRITES_RD, mips_rd(word)) |
                   bit_if(flags, MIPS_WRITES_RA, MIPS_REG_RA) | bit_if(flags, MIPS_WRITES_HI, REG_HI) |
                   bit_if(flags, MIPS_WRITES_LO, REG_LO) |
                   bit_if(flags, MIPS_WRITES_CC, REG_CC0 + mips_compare_cc(word));
    RegSet set = {low & ~(uint64_t)1, 0};
    if (op == MIPS_MTHC1) {
        set = regs_of(reg_fp_word(mips_fs(word), fr1) | 1);
    } else if (flags & FP_WRITES) {
        set.fp = fp_words(flags, MIPS_WRITES_FS_WORD, mips_fs(word), fr1) |
                 fp_words(flags, MIPS_WRITES_FT_WORD, mips_ft(word), fr1) |
                 fp_words(flags, MIPS_WRITES_FD_WORD, mips_fd(word), fr1);
    }
    return regs_or(set, regs_cells(set));
}
