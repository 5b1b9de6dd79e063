// The subcommands of `ferry`.
#pragma once

#include "base/arena.h"
#include "base/error.h"

// The status for a wrong command line. Other failures give EXIT_FAILURE, or the compiler's status.
enum { EXIT_USAGE = 2 };

typedef struct {
    const char *name;
    const char *summary;
    const char *help;
    // Gets the arguments after its name, with a null at their end. Returns a status, and may leave an error to print.
    int (*run)(Arena *arena, const char *const *arguments, Error *error);
    bool forwards_version; // --version goes on to the command, after Ferry's own line
} Command;

extern const Command cc_command;
extern const Command translate_command;
extern const Command java_command;
extern const Command inspect_command;
extern const Command limbo_command;
extern const Command dis_command;
extern const Command keys_command;
