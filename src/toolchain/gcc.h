// Calling Debian's MIPS cross GCC.
#pragma once

#include "toolchain/arguments.h"

// What a user asks of the compiler. A zeroed job is empty.
typedef struct {
    Arguments arguments;         // all but the output
    const char *output;          // or null
    const char *stops_early;     // the option that keeps it from linking a program, or null
    const char *forced_language; // by the last -x, or null
    uint32_t languages;          // a bit for each one among the inputs
    bool shared;
    bool no_libraries;
} GccJob;

// Adds an option or an input file. `value` is null unless gcc_option_takes_value.
void gcc_job_add(Arena *arena, GccJob *job, const char *argument, const char *value);
// Makes the command line, with a null at its end. Fails if no compiler is installed for one of the job's languages.
bool gcc_job_command(Arena *arena, const GccJob *job, Arguments *command, Error *error);
