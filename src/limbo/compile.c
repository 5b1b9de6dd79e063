#include "limbo/check.h"
#include "limbo/generate.h"

#include <errno.h>
#include <string.h>

bool limbo_compile(Arena *arena, const char *path, const Folders *folders, DisModule *module, Symbols *symbols) {
    unit_start(arena, folders);
    int file = source_add(path);
    if (file < 0) {
        Error error = {.file = path};
        error_set(&error, "cannot read: %s", strerror(errno));
        error_print(&error, stderr);
        return false;
    }
    parse_program(file);
    if (unit.error_count || !check_program() || !generate_module(module)) {
        return false;
    }
    if (symbols) {
        generate_symbols(symbols);
    }
    return true;
}
