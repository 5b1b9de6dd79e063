// Expands the instruction list into the table, and decodes with it.
#include "mips/table.h"

#include "mips/fields.h"

#include <string.h>

#define R_RS MIPS_READS_RS
#define R_RT MIPS_READS_RT
#define R_RD MIPS_READS_RD
#define R_HI MIPS_READS_HI
#define R_LO MIPS_READS_LO
#define R_CC MIPS_READS_CC
#define R_FCSR MIPS_READS_FCSR
#define W_RT MIPS_WRITES_RT
#define W_RD MIPS_WRITES_RD
#define W_RA MIPS_WRITES_RA
#define W_HI MIPS_WRITES_HI
#define W_LO MIPS_WRITES_LO
#define W_CC MIPS_WRITES_CC
#define W_FCSR MIPS_WRITES_FCSR
#define R_FS_W MIPS_READS_FS_WORD
#define R_FS_D MIPS_READS_FS_DOUBLE
#define R_FT_W MIPS_READS_FT_WORD
#define R_FT_D MIPS_READS_FT_DOUBLE
#define R_FD_W MIPS_READS_FD_WORD
#define R_FD_D MIPS_READS_FD_DOUBLE
#define R_FR_W MIPS_READS_FR_WORD
#define R_FR_D MIPS_READS_FR_DOUBLE
#define W_FS_W MIPS_WRITES_FS_WORD
#define W_FS_D MIPS_WRITES_FS_DOUBLE
#define W_FT_W MIPS_WRITES_FT_WORD
#define W_FT_D MIPS_WRITES_FT_DOUBLE
#define W_FD_W MIPS_WRITES_FD_WORD
#define W_FD_D MIPS_WRITES_FD_DOUBLE
#define LOAD MIPS_IS_LOAD
#define STORE MIPS_IS_STORE
#define BRANCH MIPS_IS_BRANCH
#define JUMP MIPS_IS_JUMP
#define LIKELY MIPS_IS_LIKELY
#define LINK MIPS_IS_LINK
#define TRAP MIPS_MAY_TRAP
#define BYTES_1 1U
#define BYTES_2 2U
#define BYTES_4 4U
#define BYTES_8 8U

const MipsInfo mips_table[MIPS_OP_COUNT] = {
    {0, 0, 0, "invalid", ""},
#define INSN(name, mnemonic, match, mask, syntax, flags) {match, mask, flags, mnemonic, syntax},
#include "mips/instructions.def"
#undef INSN
};

void mips_decoder_init(MipsDecoder *decoder) {
    memset(decoder, 0, sizeof *decoder);
    for (unsigned op = MIPS_INVALID + 1; op < MIPS_OP_COUNT; op++) {
        const MipsInfo *info = &mips_table[op];
        unsigned opcode = mips_opcode(info->match);
        for (unsigned funct = 0; funct < 64; funct++) {
            if ((funct & info->mask) != mips_funct(info->match)) {
                continue;
            }
            if (decoder->rows[opcode][funct].first == MIPS_INVALID) {
                decoder->rows[opcode][funct].first = (uint16_t)op;
            }
            decoder->rows[opcode][funct].end = (uint16_t)(op + 1);
        }
    }
}

MipsOp mips_decode(const MipsDecoder *decoder, uint32_t word) {
    unsigned end = decoder->rows[mips_opcode(word)][mips_funct(word)].end;
    for (unsigned op = decoder->rows[mips_opcode(word)][mips_funct(word)].first; op < end; op++) {
        if ((word & mips_table[op].mask) == mips_table[op].match) {
            return (MipsOp)op;
        }
    }
    return MIPS_INVALID;
}
