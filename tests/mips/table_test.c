// The table agrees with itself: rows don't overlap, all decode, and flags match the operands that the syntax shows.
#include "mips/table.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

static void no_word_matches_two_rows(void **state) {
    (void)state;
    for (const MipsInfo *a = mips_table + 1; a < mips_table + MIPS_OP_COUNT; a++) {
        for (const MipsInfo *b = mips_table + 1; b < a; b++) {
            if (((a->match ^ b->match) & a->mask & b->mask) == 0) {
                fail_msg("%s overlaps %s", a->mnemonic, b->mnemonic);
            }
        }
    }
}

static void every_row_decodes(void **state) {
    (void)state;
    MipsDecoder decoder;
    mips_decoder_init(&decoder);
    for (unsigned op = MIPS_INVALID + 1; op < MIPS_OP_COUNT; op++) {
        assert_int_equal(mips_decode(&decoder, mips_table[op].match), op);
        assert_int_equal(mips_decode(&decoder, mips_table[op].match | ~mips_table[op].mask), op);
    }
    assert_int_equal(mips_decode(&decoder, 0xffffffff), MIPS_INVALID);
}

static void expect_together(const MipsInfo *info, char letter, MipsFlags flags) {
    if ((strchr(info->syntax, letter) != NULL) != ((info->flags & flags) != 0)) {
        fail_msg("%s: operand '%c' and its flags disagree", info->mnemonic, letter);
    }
}

static void flags_match_operands(void **state) {
    (void)state;
    for (const MipsInfo *info = mips_table; info < mips_table + MIPS_OP_COUNT; info++) {
        expect_together(info, 's', MIPS_READS_RS);
        expect_together(info, 't', MIPS_READS_RT | MIPS_WRITES_RT);
        expect_together(info, 'd', MIPS_WRITES_RD);
        expect_together(info, 'S', MIPS_READS_FS_WORD | MIPS_READS_FS_DOUBLE | MIPS_WRITES_FS_WORD);
        expect_together(info, 'T',
                        MIPS_READS_FT_WORD | MIPS_READS_FT_DOUBLE | MIPS_WRITES_FT_WORD | MIPS_WRITES_FT_DOUBLE);
        expect_together(info, 'D', MIPS_WRITES_FD_WORD | MIPS_WRITES_FD_DOUBLE);
        expect_together(info, 'R', MIPS_READS_FR_WORD | MIPS_READS_FR_DOUBLE);
        expect_together(info, 'N', MIPS_READS_CC);
        expect_together(info, 'M', MIPS_WRITES_CC);
        expect_together(info, 'p', MIPS_IS_BRANCH);
        assert_int_equal((info->flags & MIPS_WIDTH_MASK) != 0, (info->flags & (MIPS_IS_LOAD | MIPS_IS_STORE)) != 0);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_word_matches_two_rows),
        cmocka_unit_test(every_row_decodes),
        cmocka_unit_test(flags_match_operands),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
