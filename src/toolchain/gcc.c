#include "toolchain/gcc.h"

#include "toolchain/process.h"

#include <string.h>

#define TARGET "mipsel-linux-gnu"

// These come before the user's flags. None changes what a program means.
static const char *const default_flags[] = {
    // Code at fixed addresses translates best.
    "-fno-pie",
    "-mno-shared",
    "-mplt",
    // Ordering instructions for a MIPS pipeline only keeps more values alive.
    "-fno-delayed-branch",
    "-fno-schedule-insns",
    "-fno-schedule-insns2",
    // Paths that share no code can move into methods of their own, as an interpreter's cases must.
    "-fno-crossjumping",
    "-fno-tree-tail-merge",
    "-fno-code-hoisting",
    "-fno-gcse",
};

typedef struct {
    const char *title;
    const char *names; // for -x
    const char *extensions;
    const char *driver;  // shows that it is installed
    const char *package; // Debian's, less the target
    const char *library; // of its run time
} Language;

// The C driver compiles them all, each by its extension: g++ would take a .c file for C++.
static const Language languages[] = {
    {"C", "c", ".c", TARGET "-gcc", "gcc", NULL},
    {"C++", "c++ c++-cpp-output", ".cc .cp .cxx .cpp .CPP .c++ .C .ii", TARGET "-g++", "g++", "-lstdc++"},
    {"Fortran", "f77 f77-cpp-input f95 f95-cpp-input",
     ".f .for .ftn .fpp .f90 .f95 .f03 .f08 .F .FOR .FTN .FPP .F90 .F95 .F03 .F08", TARGET "-gfortran", "gfortran",
     "-lgfortran"},
};

static void note_input(GccJob *job, const char *path) {
    const char *extension = strrchr(path, '.');
    bool forced = job->forced_language && strcmp(job->forced_language, "none") != 0;
    for (size_t i = 0; i < COUNT_OF(languages); i++) {
        if (forced ? word_is_listed(job->forced_language, languages[i].names)
                   : extension && word_is_listed(extension, languages[i].extensions)) {
            job->languages |= 1U << i;
        }
    }
}

// The value of an option in any of its spellings (-o X, -oX, --output X, --output=X), or null for another option.
static const char *value_of(const char *argument, const char *value, const char *letter, const char *word) {
    size_t length = strlen(word);
    if (strncmp(argument, letter, 2) == 0) {
        return argument[2] ? argument + 2 : value;
    }
    if (strncmp(argument, word, length) != 0) {
        return NULL;
    }
    return argument[length] == '=' ? argument + length + 1 : argument[length] ? NULL : value;
}

void gcc_job_add(Arena *arena, GccJob *job, const char *argument, const char *value) {
    const char *output = value_of(argument, value, "-o", "--output");
    const char *language = value_of(argument, value, "-x", "--language");
    if (output) {
        job->output = output;
        return;
    }
    if (language) {
        job->forced_language = language;
    } else if (argument[0] != '-' || !argument[1]) {
        note_input(job, argument);
    } else if (word_is_listed(argument, "-c -S -E -M -MM -r -fsyntax-only -###")) {
        job->stops_early = argument;
    }
    job->shared |= word_is_listed(argument, "-shared --shared");
    job->no_libraries |= word_is_listed(argument, "-nostdlib -nodefaultlibs");
    VEC_PUSH(arena, &job->arguments, argument);
    if (value) {
        VEC_PUSH(arena, &job->arguments, value);
    }
}

static bool check_installed(Arena *arena, uint32_t needed, Error *error) {
    for (size_t i = 0; i < COUNT_OF(languages); i++) {
        const Language *language = &languages[i];
        if (needed >> i & 1 && !process_is_on_path(arena, language->driver)) {
            return FAIL(error, "the %s cross compiler %s is not on PATH; install it with `apt install %s-" TARGET "`",
                        language->title, language->driver, language->package);
        }
    }
    return true;
}

static void add_libraries(Arena *arena, const GccJob *job, Arguments *command) {
    for (size_t i = 0; i < COUNT_OF(languages); i++) {
        if (job->languages >> i & 1 && languages[i].library) {
            VEC_PUSH(arena, command, languages[i].library);
            VEC_PUSH(arena, command, "-lm");
        }
    }
}

bool gcc_job_command(Arena *arena, const GccJob *job, Arguments *command, Error *error) {
    if (job->shared && !job->stops_early) {
        return FAIL(error, "programs are linked statically, so -shared is not available; build a static library");
    }
    if (!check_installed(arena, job->languages | 1, error)) {
        return false;
    }
    VEC_PUSH(arena, command, languages[0].driver);
    for (size_t i = 0; i < COUNT_OF(default_flags); i++) {
        VEC_PUSH(arena, command, default_flags[i]);
    }
    VEC_EACH(argument, &job->arguments) {
        VEC_PUSH(arena, command, *argument);
    }
    if (!job->stops_early && !job->no_libraries) {
        add_libraries(arena, job, command);
    }
    VEC_PUSH(arena, command, "-static");
    VEC_PUSH(arena, command, "-no-pie"); // overrules a -pie, which no static link can honour
    if (job->output) {
        VEC_PUSH(arena, command, "-o");
        VEC_PUSH(arena, command, job->output);
    }
    VEC_PUSH(arena, command, NULL);
    return true;
}
