#include "toolchain/pascal.h"

#include "toolchain/process.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LINKED "linked.elf"

// No configuration file, no banner, and only errors and warnings, on standard error in GCC's form.
// Symbols stay, for stack traces.
static const char *const default_flags[] = {"-n",    "-l-", "-v0ewzr", "-Tlinux",
                                            "-Sgic", "-XX", "-Xs-",    "-XPmipsel-linux-gnu-"};

// GCC's flags that Free Pascal spells otherwise. Any other is taken to be its own.
static const struct {
    const char *gcc;
    const char *own;
} spellings[] = {{"-O0", "-O-"}, {"-O", "-O1"}, {"-g", "-gw2"}, {"-s", "-Xs"}, {"-w", "-vw-"}, {"-static", "-Xt"}};

static const char *respell(const char *flag) {
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        if (strcmp(flag, spellings[i].gcc) == 0) {
            return spellings[i].own;
        }
    }
    return flag;
}

static void add_arguments(Arena *arena, const Arguments *arguments, Arguments *command) {
    for (uint32_t i = 0; i < arguments->count; i++) {
        const char *argument = arguments->items[i];
        const char *flag =
            gcc_option_takes_value(argument) ? arena_printf(arena, "%s%s", argument, arguments->items[++i]) : argument;
        if (strncmp(flag, "-I", 2) == 0) {
            VEC_PUSH(arena, command, arena_printf(arena, "-Fu%s", flag + 2));
        }
        VEC_PUSH(arena, command, strncmp(flag, "-D", 2) == 0 ? arena_printf(arena, "-d%s", flag + 2) : respell(flag));
    }
}

static bool check_job(const Job *job, Error *error) {
    if (job->inputs.count > 1 || job->stops_early) {
        return FAIL(error,
                    "a Pascal program is built in one step: name its main file alone, and -I for units elsewhere");
    }
    return (!job->big_endian && !job->soft_float && job->toolchain == TOOLCHAIN_ANY && job->libc == LIBC_ANY) ||
           FAIL(error, "-EB, -msoft-float, --toolchain and --libc don't apply to Pascal");
}

static bool make_command(Arena *arena, const Job *job, const char *folder, Arguments *command, Error *error) {
    const char *home = check_job(job, error) ? process_installed_file(arena, "pascal", error) : NULL;
    if (!home) {
        return false;
    }
    const char *compiler = arena_printf(arena, "%s/ppcmipsel", home);
    if (access(compiler, X_OK) != 0) {
        return FAIL(error,
                    "the Pascal cross compiler is missing; run `make languages` in Ferry's source before you install");
    }
    VEC_PUSH(arena, command, compiler);
    arguments_append(arena, command, default_flags, COUNT_OF(default_flags));
    VEC_PUSH(arena, command, arena_printf(arena, "-Fu%s/units", home));
    VEC_PUSH(arena, command, arena_printf(arena, "-FU%s", folder));
    VEC_PUSH(arena, command, arena_printf(arena, "-o%s/" LINKED, folder));
    add_arguments(arena, &job->arguments, command);
    VEC_PUSH(arena, command, NULL);
    return true;
}

// Free Pascal garbles an output name with quotes in it, so it never sees the user's.
int pascal_build(Arena *arena, const Job *job, const char *folder, Error *error) {
    Arguments command = {0};
    int status =
        make_command(arena, job, folder, &command, error) ? process_run(command.items, NULL, error) : EXIT_FAILURE;
    const char *linked = arena_printf(arena, "%s/" LINKED, folder);
    const char *copy[] = {"cp", "-T", "--", linked, job->output ? job->output : "a.out", NULL};
    return status == EXIT_SUCCESS && strcmp(linked, copy[4]) != 0 ? process_run(copy, NULL, error) : status;
}
