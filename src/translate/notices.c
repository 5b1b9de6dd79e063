#include "translate/notices.h"

#include "base/file.h"
#include "translate/names.h"

#include <string.h>

#define GCC_TERMS "GNU GPL version 3 with the GCC Runtime Library Exception"

static const struct {
    const char *symbol; // the start of one that only this library has
    const char *line;
    const char *text; // a file of the licences' folder, if the terms ask for a copy
} libraries[] = {
    {"__libc_setup_tls", "The GNU C Library: GNU LGPL version 2.1 or later", "LGPL-2.1"},
    {"__init_libc",
     "musl: MIT licence. If zig linked it, also zig's own routines: MIT licence, Copyright (c) Zig contributors",
     "musl"},
    {"_ZN9__gnu_cxx", "libstdc++: " GCC_TERMS, NULL},
    {"_gfortran", "libgfortran: " GCC_TERMS, NULL},
    {"__objc_exec_class", "libobjc: " GCC_TERMS, NULL},
    {"__unw_", "LLVM's libc++, libc++abi and libunwind: Apache License 2.0 with LLVM Exceptions", NULL},
    {"FPC_INITIALIZEUNITS", "Free Pascal's library: GNU LGPL, with an exception for static linking", "LGPL-2.1"},
};

static bool has_symbol(const ElfImage *image, const char *start) {
    size_t length = strlen(start);
    VEC_EACH(symbol, &image->symbols) {
        if (symbol->name[0] == start[0] && strncmp(symbol->name, start, length) == 0) {
            return true;
        }
    }
    return false;
}

static void add_text(Output *output, Arena *arena, const char *name) {
    const char *path =
        arena_printf(arena, "%s/%s", output->options->licences ? output->options->licences : "licenses", name);
    Bytes text;
    if (string_map_get(&output->licences, name, strlen(name)) != MAP_ABSENT) {
        return;
    }
    string_map_put(output->needs.arena, &output->licences, name, strlen(name), 0);
    if (file_load(arena, path, &text)) {
        output_add(output, arena_printf(arena, NOTICES_FOLDER "%s", name), text);
    } else {
        fprintf(stderr, "%s: warning: this licence is missing, so the output lacks its text\n", path);
    }
}

void notices_add(Output *output, const ElfImage *image, const char *class_name, Arena *arena) {
    const char *lines = "";
    for (size_t i = 0; i < COUNT_OF(libraries); i++) {
        if (has_symbol(image, libraries[i].symbol)) {
            lines = arena_printf(arena, "%s%s\n", lines, libraries[i].line);
            if (libraries[i].text) {
                add_text(output, arena, libraries[i].text);
            }
        }
    }
    const char *notice =
        arena_printf(arena, "These classes hold parts of the following, translated by Ferry.\n\n%s", lines);
    if (*lines) {
        output_add(output, resource_name(arena, class_name, "NOTICE"),
                   (Bytes){(const uint8_t *)notice, strlen(notice)});
    }
}
