// What a user asks of the compiler, read from GCC's command line.
#pragma once

#include "toolchain/arguments.h"

typedef enum {
    LANGUAGE_C,
    LANGUAGE_CXX,
    LANGUAGE_FORTRAN,
    LANGUAGE_OBJC,
    LANGUAGE_OBJCXX,
    LANGUAGE_PASCAL,
    LANGUAGE_ASSEMBLY,
    LANGUAGE_SPIM,
    LANGUAGE_OBJECT, // compiled already, from any of the others
    LANGUAGE_OTHER,
    LANGUAGE_COUNT,
} Language;

#define LANGUAGE_BIT(language) (1U << (language))

typedef enum { TOOLCHAIN_ANY, TOOLCHAIN_GCC, TOOLCHAIN_ZIG } Toolchain;

typedef enum { LIBC_ANY, LIBC_GLIBC, LIBC_MUSL } Libc;

// A zeroed job is empty.
typedef struct {
    Arguments arguments; // all but the output
    U32Vec inputs;       // which of the arguments are files
    U32Vec input_languages;
    const char *log;             // a file for the messages, or null
    const char *output;          // or null
    const char *stops_early;     // the option that keeps it from linking a program, or null
    const char *forced_language; // by the last -x, or null
    uint32_t languages;          // a LANGUAGE_BIT for each one among the inputs
    Toolchain toolchain;
    Libc libc;
    bool is_library;
    bool is_last; // nothing is left to do afterwards, so this process may become the compiler
    bool big_endian;
    bool soft_float;
    bool shared;
    bool no_libraries;
} Job;

// Adds an option or an input file. `value` is null unless gcc_option_takes_value.
void job_add(Arena *arena, Job *job, const char *argument, const char *value);
const char *language_title(Language language);

static inline bool job_has(const Job *job, Language language) { return job->languages & LANGUAGE_BIT(language); }
