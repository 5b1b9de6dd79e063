// One numbering for all that a guest instruction can read or write, and sets of it.
//
//   0-31 general   32 lo   33 hi   34-41 condition codes   42-46 see below   64-127 floating-point words
//
// Floating-point register n holds a double in words 2n and 2n + 1. Where doubles take an even-odd pair of registers,
// the odd register is the second of those words.
#pragma once

#include "mips/fields.h"
#include "mips/table.h"

#include <stdbool.h>

enum {
    REG_LO = 32,
    REG_HI,
    REG_CC0,
    // An indirect call passes some registers through cells of the context. Each of these is live where its register
    // may yet be passed so. Whoever writes the register last fills the cell, and the functions between do nothing.
    REG_F12_CELL = REG_CC0 + 8,
    REG_F14_CELL,
    REG_V1_CELL,
    REG_F0_CELL,
    REG_F2_CELL,
    REG_CELLS_END,
    REG_FP_WORDS = 64,
    REG_COUNT = 128,
};

#define REG_DOUBLE(n) (REG_FP_WORDS + 2 * (n))

enum { REG_STATIC_CHAIN = MIPS_REG_T7 };

typedef struct {
    uint64_t low;
    uint64_t fp;
} RegSet;

#define REG_BITS(first, count) ((((uint64_t)1 << (count)) - 1) << (first))
#define REGS_NONE ((RegSet){0, 0})
#define REGS_DOUBLE(n) ((RegSet){0, REG_BITS(2 * (n), 2)})
#define REGS_ARGUMENTS ((RegSet){REG_BITS(MIPS_REG_A0, 4), 0})
#define REGS_TEMPORARIES ((RegSet){REG_BITS(MIPS_REG_T0, 7) | REG_BITS(MIPS_REG_T8, 1), 0}) // but for t7 and t9
#define REGS_RESULTS ((RegSet){REG_BITS(MIPS_REG_V0, 2), 0x33})
#define REGS_CALLEE_SAVED ((RegSet){REG_BITS(MIPS_REG_S0, 8) | REG_BITS(MIPS_REG_FP, 1), 0x3333330000000000})
#define REGS_ARGUMENT_CELLS ((RegSet){REG_BITS(REG_F12_CELL, 2), 0})
#define REGS_RESULT_CELLS ((RegSet){REG_BITS(REG_V1_CELL, 3), 0})
#define REGS_CELLS ((RegSet){REG_BITS(REG_F12_CELL, 5), 0})
// Calls never hand these back, whatever the callee does with them.
#define REGS_FIXED ((RegSet){REG_BITS(MIPS_REG_ZERO, 1) | REG_BITS(MIPS_REG_SP, 1) | REG_BITS(MIPS_REG_RA, 1), 0})

static inline RegSet regs_or(RegSet a, RegSet b) { return (RegSet){a.low | b.low, a.fp | b.fp}; }
static inline RegSet regs_and(RegSet a, RegSet b) { return (RegSet){a.low & b.low, a.fp & b.fp}; }
static inline RegSet regs_without(RegSet a, RegSet b) { return (RegSet){a.low & ~b.low, a.fp & ~b.fp}; }
static inline bool regs_any(RegSet a) { return a.low || a.fp; }
static inline bool regs_overlap(RegSet a, RegSet b) { return regs_any(regs_and(a, b)); }

static inline RegSet regs_of(unsigned reg) {
    uint64_t bit = (uint64_t)1 << (reg % 64);
    return reg < REG_FP_WORDS ? (RegSet){bit, 0} : (RegSet){0, bit};
}

static inline bool regs_has(RegSet set, unsigned reg) { return regs_overlap(set, regs_of(reg)); }

static inline RegSet regs_caller_saved(void) {
    return regs_without((RegSet){REG_BITS(0, REG_CELLS_END), UINT64_MAX}, regs_or(REGS_CALLEE_SAVED, REGS_FIXED));
}

// Returns whether `into` grew.
static inline bool regs_add(RegSet *into, RegSet more) {
    bool grows = regs_any(regs_without(more, *into));
    *into = regs_or(*into, more);
    return grows;
}

// The first member that is at least `from`, or REG_COUNT.
unsigned regs_next(RegSet set, unsigned from);

#define REGS_EACH(reg, set) for (unsigned reg = regs_next((set), 0); reg < REG_COUNT; reg = regs_next((set), reg + 1))

// The word that holds floating-point register `n` as a single. A double is this word and the next.
static inline unsigned reg_fp_word(unsigned n, bool fr1) { return fr1 ? REG_DOUBLE(n) : REG_DOUBLE(n & ~1U) + (n & 1); }

// The cells that belong to these registers.
RegSet regs_cells(RegSet set);

// Neither set has register zero. Both leave out what system calls and the control register's instructions touch.
RegSet instruction_reads(MipsOp op, uint32_t word, bool fr1);
RegSet instruction_writes(MipsOp op, uint32_t word, bool fr1);
