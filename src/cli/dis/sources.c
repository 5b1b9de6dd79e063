#include "cli/dis/sources.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *installed_folder(Arena *arena, const char *name) {
    char program[PATH_MAX] = "";
    (void)!readlink("/proc/self/exe", program, sizeof program - 1);
    return arena_printf(arena, "%.*sinferno/%s", (int)(basename(program) - program), program, name);
}

bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(basename(path), '.');
    return dot && strcasecmp(dot, extension) == 0;
}

bool complain(const char *file, const char *format, ...) {
    Error error = {.file = file};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    error_print(&error, stderr);
    return false;
}

bool take_option(char ***arguments, const char *name, const char **value) {
    const char *rest = **arguments + strlen(name);
    bool is_long = name[1] == '-';
    if (strncmp(**arguments, name, strlen(name)) != 0 || (is_long && *rest && *rest != '=')) {
        return false;
    }
    *value = *rest ? rest + is_long : *++*arguments;
    if (!*value) {
        complain(NULL, "%s needs a value", name);
        exit(EXIT_USAGE_ERROR);
    }
    return true;
}

bool build_module(Arena *arena, const char *path, const Folders *folders, DisModule *module, Symbols *symbols) {
    if (!has_extension(path, ".s")) {
        return limbo_compile(arena, path, folders, module, symbols);
    }
    Error error = {.file = path};
    Bytes text;
    if (!read_whole_file(arena, path, &text)) {
        return complain(path, "cannot read: %s", strerror(errno));
    }
    if (!dis_assemble(module, arena, text, &error) || !dis_verify(module, arena, &error)) {
        error_print(&error, stderr);
    }
    return !error.failed;
}
