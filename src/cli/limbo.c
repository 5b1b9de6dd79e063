// `ferry limbo`, `ferry dis` and `ferry keys`. Each is a program of its own, built from src/cli/dis.
#include "cli/commands.h"
#include "toolchain/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int become(const char *program, Arena *arena, const char *const *arguments, Error *error) {
    const char *path = process_installed_file(arena, program, error);
    size_t count = 0;
    while (arguments[count]) {
        count++;
    }
    const char **command = ARENA_ARRAY(arena, const char *, count + 2);
    command[0] = path;
    memcpy(command + 1, arguments, count * sizeof *command);
    if (path) {
        execv(path, (char *const *)command);
        error_set(error, "cannot run %s: %s", path, strerror(errno));
    }
    return EXIT_FAILURE;
}

static int run_limbo(Arena *arena, const char *const *arguments, Error *error) {
    return become("limbo", arena, arguments, error);
}

static int run_dis(Arena *arena, const char *const *arguments, Error *error) {
    return become("dis", arena, arguments, error);
}

static int run_keys(Arena *arena, const char *const *arguments, Error *error) {
    return become("keys", arena, arguments, error);
}

const Command limbo_command = {
    .name = "limbo",
    .summary = "Compile Limbo, or Dis assembly, to a .dis module",
    .help = "Usage: ferry limbo [-I DIR] [-g] [-S] [-o x.dis] FILE...\n\n"
            "Compiles each Limbo source (.b), or assembles each .s file, into the current folder.\n\n"
            "  -I DIR    Look for included files here, after the source's folder and before Ferry's own\n"
            "  -g        Also write a symbol table (.sbl), for stack traces and the debugger\n"
            "  -S        Write assembly (.s) in place of a module\n"
            "  -o FILE   Name the output of a single source\n",
    .run = run_limbo,
};

const Command dis_command = {
    .name = "dis",
    .summary = "Run a Limbo program on the Dis machine",
    .help = "Usage: ferry dis [OPTIONS] PROGRAM [ARGUMENTS]\n\n"
            "Runs a module (.dis), a source (.b or .s), or a command from /dis by its name.\n\n"
            "  --root DIR     The folder that the program sees as /; by default the current one\n"
            "  --heap SIZE    The most memory for objects and stacks, such as 16M; by default 2G\n"
            "  --keys FILE    This peer's file from `ferry keys`, for tls! addresses\n"
            "  --debug        Start in the debugger; `help` lists its commands\n"
            "  --statistics   At the end, print the heap's peak, the longest pause, and how much was compiled\n"
            "  --no-jit       Only interpret; by default hot code is compiled\n"
            "  -I DIR         Look for a source's included files here\n",
    .run = run_dis,
};

const Command keys_command = {
    .name = "keys",
    .summary = "Make the keys with which Dis machines know each other",
    .help =
        "Usage: ferry keys NAME...\n\n"
        "Writes NAME.ferrykey for each peer into the current folder, for `ferry dis --keys`. Peers trust those whose\n"
        "keys come from the same authority.ferrykey, which is made too if it is not there.\n",
    .run = run_keys,
};
