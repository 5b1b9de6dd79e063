// The MIPS instruction table: each instruction's encoding, what it reads and writes, and a decoder.
#pragma once

#include <stdint.h>

typedef enum {
    MIPS_INVALID,
#define INSN(name, mnemonic, match, mask, syntax, flags) MIPS_##name,
#include "mips/instructions.def"
#undef INSN
    MIPS_OP_COUNT
} MipsOp;

// An instruction that may leave its destination, or part of it, unchanged also reads it.
typedef uint64_t MipsFlags;

#define MIPS_FLAG(bit) ((MipsFlags)1 << (bit))

// The low four bits are the width of a load or store, in bytes.
#define MIPS_WIDTH_MASK ((MipsFlags)15)
#define MIPS_IS_LOAD MIPS_FLAG(4)
#define MIPS_IS_STORE MIPS_FLAG(5)

// Branches are conditional and relative; jumps are neither. Both have a delay slot, which a likely branch runs only
// when it is taken. A link writes its register whether or not the branch is taken.
#define MIPS_IS_BRANCH MIPS_FLAG(6)
#define MIPS_IS_JUMP MIPS_FLAG(7)
#define MIPS_IS_LIKELY MIPS_FLAG(8)
#define MIPS_IS_LINK MIPS_FLAG(9)
// May enter the kernel by design: traps, break, overflow checks, and syscall, whose registers are the ABI's business.
#define MIPS_MAY_TRAP MIPS_FLAG(10)

#define MIPS_READS_RS MIPS_FLAG(11)
#define MIPS_READS_RT MIPS_FLAG(12)
#define MIPS_READS_RD MIPS_FLAG(13)
#define MIPS_READS_HI MIPS_FLAG(14)
#define MIPS_READS_LO MIPS_FLAG(15)
#define MIPS_WRITES_RT MIPS_FLAG(16)
#define MIPS_WRITES_RD MIPS_FLAG(17)
#define MIPS_WRITES_RA MIPS_FLAG(18)
// `mul` leaves hi and lo unpredictable, which no program can rely on, so it has neither flag.
#define MIPS_WRITES_HI MIPS_FLAG(19)
#define MIPS_WRITES_LO MIPS_FLAG(20)

// A word is a single or a 32-bit integer; a double is a double or a 64-bit integer.
#define MIPS_READS_FS_WORD MIPS_FLAG(21)
#define MIPS_READS_FS_DOUBLE MIPS_FLAG(22)
#define MIPS_READS_FT_WORD MIPS_FLAG(23)
#define MIPS_READS_FT_DOUBLE MIPS_FLAG(24)
#define MIPS_READS_FD_WORD MIPS_FLAG(25)
#define MIPS_READS_FD_DOUBLE MIPS_FLAG(26)
#define MIPS_READS_FR_WORD MIPS_FLAG(27)
#define MIPS_READS_FR_DOUBLE MIPS_FLAG(28)
#define MIPS_WRITES_FS_WORD MIPS_FLAG(29)
#define MIPS_WRITES_FS_DOUBLE MIPS_FLAG(30)
#define MIPS_WRITES_FT_WORD MIPS_FLAG(31)
#define MIPS_WRITES_FT_DOUBLE MIPS_FLAG(32)
#define MIPS_WRITES_FD_WORD MIPS_FLAG(33)
#define MIPS_WRITES_FD_DOUBLE MIPS_FLAG(34)

// One condition code: mips_tested_cc or mips_compare_cc.
#define MIPS_READS_CC MIPS_FLAG(35)
#define MIPS_WRITES_CC MIPS_FLAG(36)
// A control register by name, which may hold all eight condition codes. Arithmetic's use of the rounding mode and
// the exception flags is not marked.
#define MIPS_READS_FCSR MIPS_FLAG(37)
#define MIPS_WRITES_FCSR MIPS_FLAG(38)

#define MIPS_HAS_DELAY_SLOT (MIPS_IS_BRANCH | MIPS_IS_JUMP)

typedef struct {
    uint32_t match;
    uint32_t mask;
    MipsFlags flags;
    const char *mnemonic;
    const char *syntax;
} MipsInfo;

extern const MipsInfo mips_table[MIPS_OP_COUNT];

static inline MipsFlags mips_flags(MipsOp op) { return mips_table[op].flags; }
static inline unsigned mips_access_width(MipsOp op) { return (unsigned)(mips_flags(op) & MIPS_WIDTH_MASK); }

// For each pair of opcode and funct fields, the rows of the table that a word with them may match.
typedef struct {
    struct {
        uint16_t first;
        uint16_t end;
    } rows[64][64];
} MipsDecoder;

void mips_decoder_init(MipsDecoder *decoder);
MipsOp mips_decode(const MipsDecoder *decoder, uint32_t word);
