// The program behind `ferry dis`.
#include "cli/dis/sources.h"
#include "dis/machine.h"
#include "tls/session.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static Arena arena;

static bool parse_size(const char *text, size_t *size) {
    static const char units[] = "KMG";
    char *end;
    double value = strtod(text, &end);
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    value *= unit ? 1 << 10 * (unit - units + 1) : 1;
    if (end[unit != NULL] || !(value >= 0x1p18 && value <= 0x1p32)) {
        return complain(NULL, "--heap takes a size from 256K to 4G, not '%s'", text);
    }
    *size = value < (double)SIZE_MAX ? (size_t)value : SIZE_MAX;
    return true;
}

static bool parse_option(char ***arguments, MachineOptions *options, Folders *folders) {
    const char *argument = **arguments, *value;
    if (take_option(arguments, "--heap", &value)) {
        return parse_size(value, &options->heap_limit);
    }
    if (take_option(arguments, "-I", &value)) {
        VEC_PUSH(&arena, folders, value);
    } else if (strcmp(argument, "--debug") == 0) {
        options->debugs = true;
    } else if (strcmp(argument, "--statistics") == 0) {
        options->shows_statistics = true;
    } else if (strcmp(argument, "--collect-always") == 0) {
        options->stresses_collector = true;
    } else if (strcmp(argument, "--no-jit") == 0) {
        options->jit.mode = JIT_OFF;
    } else if (strcmp(argument, "--compile-always") == 0) {
        options->jit.mode = JIT_WHEN_TOLD;
    } else if (take_option(arguments, "--compile-after", &value)) {
        options->jit.mode = JIT_WHEN_TOLD;
        options->jit.runs = (int32_t)strtol(value, NULL, 10);
    } else if (strcmp(argument, "--few-registers") == 0) {
        options->jit.few_registers = true;
    } else if (!take_option(arguments, "--dump", &options->jit.dump) &&
               !take_option(arguments, "--root", &options->root) && !take_option(arguments, "--keys", &options->keys)) {
        return complain(NULL, "unknown option '%s'; see `ferry dis --help`", argument);
    }
    return true;
}

// A name with no extension is a command: the root's, or else Ferry's.
static const char *find_program(const char *name, const MachineOptions *options) {
    if (strchr(basename(name), '.')) {
        return name;
    }
    const char *own = arena_printf(&arena, "%s/dis/%s.dis", options->root, name),
               *installed = arena_printf(&arena, "%s/%s.dis", options->library, name);
    return access(own, F_OK) == 0 ? own : access(installed, F_OK) == 0 ? installed : name;
}

static bool get_module(MachineOptions *options, Folders *folders) {
    if (!has_extension(options->path, ".b") && !has_extension(options->path, ".s")) {
        return read_whole_file(&arena, options->path, &options->module) ||
               complain(options->path, "cannot read: %s%s", strerror(errno),
                        strchr(basename(options->path), '.') ? "" : "; nor is it a command in /dis");
    }
    DisModule module;
    VEC_PUSH(&arena, folders, installed_folder(&arena, "module"));
    options->symbols = has_extension(options->path, ".b") ? ARENA_NEW(&arena, Symbols) : NULL;
    if (!build_module(&arena, options->path, folders, &module, options->symbols)) {
        return false;
    }
    options->module = dis_write(&module, &arena);
    return true;
}

int main(int argc, char **argv) {
    MachineOptions options = {
        .root = ".", .library = installed_folder(&arena, "dis"), .heap_limit = 1U << 31, .jit.mode = JIT_WHEN_HOT};
    Folders folders = {0};
    char **arguments = argv + (argc > 0);
    for (; *arguments && **arguments == '-'; arguments++) {
        if (!parse_option(&arguments, &options, &folders)) {
            return EXIT_USAGE_ERROR;
        }
    }
    if (!*arguments) {
        complain(NULL, "name a program, as in `ferry dis hello.dis`");
        return EXIT_USAGE_ERROR;
    }
    if (options.keys && !has_extension(options.keys, TLS_KEY_EXTENSION)) {
        complain(options.keys, "a key file's name must end in " TLS_KEY_EXTENSION ", which hides it from programs");
        return EXIT_USAGE_ERROR;
    }
    options.tls_library = installed_folder(&arena, "../tls.so");
    options.path = find_program(*arguments, &options);
    options.arguments = (const char *const *)arguments;
    return get_module(&options, &folders) ? machine_run(&options) : EXIT_FAILURE;
}
