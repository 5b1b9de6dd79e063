// The `ferry` command: picks a subcommand, and answers --help and --version.
#include "base/vec.h"
#include "cli/commands.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#ifdef FERRY_PORTABLE // ferry.jar
static const Command *const commands[] = {&cc_command, &translate_command};
#else
static const Command *const commands[] = {&cc_command,  &translate_command, &java_command,   &limbo_command,
                                          &dis_command, &keys_command,      &inspect_command};
#endif

static bool is_help(const char *argument) { return strcmp(argument, "--help") == 0 || strcmp(argument, "-h") == 0; }

static bool is_version(const char *argument) { return strcmp(argument, "--version") == 0; }

static void print_version(void) { puts("ferry " FERRY_VERSION); }

static void print_help(FILE *out) {
    fputs("Usage: ferry COMMAND [ARGUMENTS]\n\nTurns native programs into JARs of pure JVM bytecode.\n\nCommands:\n",
          out);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        fprintf(out, "  %-11s %s\n", commands[i]->name, commands[i]->summary);
    }
    fputs("\nOptions:\n  --help      Show this help; after a command, show that command's\n"
          "  --version   Show the version\n",
          out);
}

static int run_command(const Command *command, Arena *arena, const char *const *arguments, Error *error) {
    if (arguments[0] && is_help(arguments[0])) {
        fputs(command->help, stdout);
        return EXIT_SUCCESS;
    }
    if (arguments[0] && is_version(arguments[0])) {
        print_version();
        if (!command->forwards_version) {
            return EXIT_SUCCESS;
        }
    }
    return command->run(arena, arguments, error);
}

static int run(Arena *arena, const char *const *arguments, Error *error) {
    if (!arguments[0] || is_help(arguments[0])) {
        print_help(arguments[0] ? stdout : stderr);
        return arguments[0] ? EXIT_SUCCESS : EXIT_USAGE;
    }
    if (is_version(arguments[0])) {
        print_version();
        return EXIT_SUCCESS;
    }
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(arguments[0], commands[i]->name) == 0) {
            return run_command(commands[i], arena, arguments + 1, error);
        }
    }
    error_set(error, "unknown command '%s'; see `ferry --help`", arguments[0]);
    return EXIT_USAGE;
}

int main(int argc, char **argv) {
    Arena arena = {0};
    Error error = {0};
    int status = run(&arena, (const char *const *)argv + (argc > 0), &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && !error.failed) {
        error.file = NULL;
        error_set(&error, "cannot write to standard output: %s", strerror(errno));
        status = EXIT_FAILURE;
    }
    if (error.failed) {
        error_print(&error, stderr);
    }
    arena_free(&arena);
    return status;
}
