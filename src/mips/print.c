// Prints an instruction by following its syntax string.
#include "mips/print.h"

#include "mips/fields.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

const char *mips_register_name(unsigned reg) {
    static const char *const names[MIPS_REG_COUNT] = {
        "zero", "at", "v0", "v1", "a0", "a1", "a2", "a3", "t0", "t1", "t2", "t3", "t4", "t5", "t6", "t7",
        "s0",   "s1", "s2", "s3", "s4", "s5", "s6", "s7", "t8", "t9", "k0", "k1", "gp", "sp", "s8", "ra",
    };
    return names[reg];
}

__attribute__((format(printf, 2, 3))) static void append(MipsText *out, const char *format, ...) {
    size_t length = strlen(out->text);
    va_list args;
    va_start(args, format);
    (void)vsnprintf(out->text + length, sizeof out->text - length, format, args);
    va_end(args);
}

static void append_mnemonic(MipsText *out, MipsOp op, uint32_t word) {
    static const char *const conditions[16] = {"f",  "un",   "eq",  "ueq", "olt", "ult", "ole", "ule",
                                               "sf", "ngle", "seq", "ngl", "lt",  "nge", "le",  "ngt"};
    if (op == MIPS_C_S || op == MIPS_C_D) {
        append(out, "c.%s.%c", conditions[mips_condition(word)], op == MIPS_C_S ? 's' : 'd');
        return;
    }
    bool hazard_barrier = (op == MIPS_JR || op == MIPS_JALR) && mips_sa(word) != 0;
    append(out, "%s%s", mips_table[op].mnemonic, hazard_barrier ? ".hb" : "");
}

static void append_operand(MipsText *out, char letter, uint32_t word, uint32_t pc) {
    // clang-format off
    switch (letter) {
    case 'd': append(out, "%s", mips_register_name(mips_rd(word))); break;
    case 's': append(out, "%s", mips_register_name(mips_rs(word))); break;
    case 't': append(out, "%s", mips_register_name(mips_rt(word))); break;
    case 'D': append(out, "$f%u", mips_fd(word)); break;
    case 'S': append(out, "$f%u", mips_fs(word)); break;
    case 'T': append(out, "$f%u", mips_ft(word)); break;
    case 'R': append(out, "$f%u", mips_fr(word)); break;
    case 'j': append(out, "%d", mips_simm(word)); break;
    case 'i': append(out, "0x%x", mips_uimm(word)); break;
    case 'p': append(out, "0x%x", mips_branch_target(word, pc)); break;
    case 'a': append(out, "0x%x", mips_jump_target(word, pc)); break;
    case '<': append(out, "%u", mips_sa(word)); break;
    case 'E': append(out, "%d", mips_ext_size(word)); break;
    case 'I': append(out, "%u", (unsigned)mips_ins_size(word)); break;
    case 'N': append(out, "$fcc%u", mips_tested_cc(word)); break;
    case 'M': append(out, "$fcc%u", mips_compare_cc(word)); break;
    case 'K': append(out, "$%u", mips_rd(word)); break;
    case 'B': append(out, "0x%x", mips_break_code(word)); break;
    case 'q': append(out, "0x%x", mips_trap_code(word)); break;
    case 'k': append(out, "%u", mips_rt(word)); break;
    case 'h': append(out, "%u", mips_rd(word)); break;
    default: append(out, "%c", letter); break;
    }
    // clang-format on
}

MipsText mips_print(MipsOp op, uint32_t word, uint32_t pc) {
    MipsText out = {""};
    if (op == MIPS_INVALID) {
        append(&out, ".word 0x%x", word);
        return out;
    }
    append_mnemonic(&out, op, word);
    append(&out, " ");
    for (const char *letter = mips_table[op].syntax; *letter; letter++) {
        append_operand(&out, *letter, word, pc);
    }
    return out;
}
