// What tests of IR share.
#pragma once

#include "ir/check.h"
#include "ir/text.h"
#include "support/unit.h"

static inline char *printed(Arena *arena, const IrFunction *fn) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    ir_print(fn, out);
    fclose(out);
    char *copy = arena_string(arena, text, size);
    free(text);
    return copy;
}

static inline IrFunction *parsed(Arena *arena, const char *text) {
    Error error = {0};
    IrFunction *fn = ir_parse(arena, text, &error);
    if (!fn) {
        fail_msg("%.3000s\nline %u: %s", text, error.line, error.message);
    }
    return fn;
}

static inline void assert_sound(const IrFunction *fn, const char *when) {
    Error error = {0};
    if (!ir_check(fn, &error)) {
        fail_msg("%s: %s", when, error.message);
    }
}
