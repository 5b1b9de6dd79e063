// Register numbers, and the fields of an instruction word.
//
//   31    26 25   21 20   16 15   11 10    6 5     0
//   | opcode |  rs   |  rt   |  rd   |  sa   | funct |
//   | opcode |  fr   |  ft   |  fs   |  fd   | funct |
//   | opcode |  rs   |  rt   |       immediate       |
//   | opcode |              jump index               |
#pragma once

#include <stdint.h>

// clang-format off
enum {
    MIPS_REG_ZERO, MIPS_REG_AT, MIPS_REG_V0, MIPS_REG_V1, MIPS_REG_A0, MIPS_REG_A1, MIPS_REG_A2, MIPS_REG_A3,
    MIPS_REG_T0,   MIPS_REG_T1, MIPS_REG_T2, MIPS_REG_T3, MIPS_REG_T4, MIPS_REG_T5, MIPS_REG_T6, MIPS_REG_T7,
    MIPS_REG_S0,   MIPS_REG_S1, MIPS_REG_S2, MIPS_REG_S3, MIPS_REG_S4, MIPS_REG_S5, MIPS_REG_S6, MIPS_REG_S7,
    MIPS_REG_T8,   MIPS_REG_T9, MIPS_REG_K0, MIPS_REG_K1, MIPS_REG_GP, MIPS_REG_SP, MIPS_REG_FP, MIPS_REG_RA,
    MIPS_REG_COUNT
};
// clang-format on

// The hardware register that Linux keeps the thread pointer in.
enum { MIPS_HWR_USER_LOCAL = 29 };

// The control registers of cfc1 and ctc1. The middle three are views of parts of FCSR.
enum { MIPS_FIR = 0, MIPS_FCCR = 25, MIPS_FEXR = 26, MIPS_FENR = 28, MIPS_FCSR = 31 };

// The bits of a c.cond.fmt condition, which holds when any relation that it names does.
enum { MIPS_COND_UNORDERED = 1, MIPS_COND_EQUAL = 2, MIPS_COND_LESS = 4, MIPS_COND_SIGNALING = 8 };

static inline unsigned mips_opcode(uint32_t word) { return word >> 26; }
static inline unsigned mips_funct(uint32_t word) { return word & 63; }

static inline unsigned mips_rs(uint32_t word) { return (word >> 21) & 31; }
static inline unsigned mips_rt(uint32_t word) { return (word >> 16) & 31; }
static inline unsigned mips_rd(uint32_t word) { return (word >> 11) & 31; }
static inline unsigned mips_sa(uint32_t word) { return (word >> 6) & 31; }

static inline unsigned mips_fr(uint32_t word) { return mips_rs(word); }
static inline unsigned mips_ft(uint32_t word) { return mips_rt(word); }
static inline unsigned mips_fs(uint32_t word) { return mips_rd(word); }
static inline unsigned mips_fd(uint32_t word) { return mips_sa(word); }

static inline int32_t mips_simm(uint32_t word) { return (int16_t)word; }
static inline uint32_t mips_uimm(uint32_t word) { return word & 0xffff; }

// `pc` is the address of the branch or jump itself.
static inline uint32_t mips_branch_target(uint32_t word, uint32_t pc) { return pc + 4 + (uint32_t)mips_simm(word) * 4; }

static inline uint32_t mips_jump_target(uint32_t word, uint32_t pc) {
    return ((pc + 4) & 0xf0000000) | (word & 0x03ffffff) << 2;
}

// The bit field of ext and ins starts at mips_sa. One that is empty or runs past bit 31 is unpredictable.
static inline int mips_ext_size(uint32_t word) { return (int)mips_rd(word) + 1; }
static inline int mips_ins_size(uint32_t word) { return (int)mips_rd(word) + 1 - (int)mips_sa(word); }

// The condition code that bc1, movf and movt test, and the one that c.cond.fmt sets.
static inline unsigned mips_tested_cc(uint32_t word) { return (word >> 18) & 7; }
static inline unsigned mips_compare_cc(uint32_t word) { return (word >> 8) & 7; }
static inline unsigned mips_condition(uint32_t word) { return word & 15; }

// The 20-bit code of break and syscall (assemblers put `break 7` in its upper half), and the 10-bit code of a trap.
static inline unsigned mips_break_code(uint32_t word) { return (word >> 6) & 0xfffff; }
static inline unsigned mips_trap_code(uint32_t word) { return (word >> 6) & 0x3ff; }
