#include "toolchain/job.h"

#include <string.h>

static const struct {
    const char *title;
    const char *names; // for -x
    const char *extensions;
} languages[LANGUAGE_OTHER] = {
    [LANGUAGE_C] = {"C", "c", ".c"},
    [LANGUAGE_CXX] = {"C++", "c++ c++-cpp-output", ".cc .cp .cxx .cpp .CPP .c++ .C .ii"},
    [LANGUAGE_FORTRAN] = {"Fortran", "f77 f77-cpp-input f95 f95-cpp-input",
                          ".f .for .ftn .fpp .f90 .f95 .f03 .f08 .F .FOR .FTN .FPP .F90 .F95 .F03 .F08"},
    [LANGUAGE_OBJC] = {"Objective-C", "objective-c objective-c-cpp-output", ".m .mi"},
    [LANGUAGE_OBJCXX] = {"Objective-C++", "objective-c++ objective-c++-cpp-output", ".mm .M .mii"},
    [LANGUAGE_PASCAL] = {"Pascal", "pascal", ".pas .pp .lpr .dpr .PAS"},
    [LANGUAGE_ASSEMBLY] = {"assembly", "assembler", ".s"},
    [LANGUAGE_SPIM] = {"SPIM assembly", "spim", ".asm .ASM"},
    [LANGUAGE_OBJECT] = {"object code", "", ".o .obj .a"},
};

const char *language_title(Language language) { return languages[language].title; }

static Language language_of(const Job *job, const char *path) {
    const char *extension = strrchr(path, '.');
    bool forced = job->forced_language && strcmp(job->forced_language, "none") != 0;
    for (Language language = 0; language < LANGUAGE_OTHER; language++) {
        if (forced ? word_is_listed(job->forced_language, languages[language].names)
                   : extension && word_is_listed(extension, languages[language].extensions)) {
            return language;
        }
    }
    return LANGUAGE_OTHER;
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

void job_add(Arena *arena, Job *job, const char *argument, const char *value) {
    const char *output = value_of(argument, value, "-o", "--output");
    const char *language = value_of(argument, value, "-x", "--language");
    if (output) {
        job->output = output;
        return;
    }
    if (language) {
        job->forced_language = language;
        // GCC knows neither of these.
        if (word_is_listed(language, "spim pascal")) {
            return;
        }
    } else if (argument[0] != '-' || !argument[1]) {
        job->languages |= LANGUAGE_BIT(language_of(job, argument));
        VEC_PUSH(arena, &job->input_languages, language_of(job, argument));
        VEC_PUSH(arena, &job->inputs, job->arguments.count);
    } else if (word_is_listed(argument, "-c -S -E -M -MM -r -fsyntax-only -###")) {
        job->stops_early = argument;
    } else if (word_is_listed(argument, "-EB -EL")) {
        job->big_endian = argument[2] == 'B';
        return;
    } else if (word_is_listed(argument, "-msoft-float -mhard-float")) {
        job->soft_float = argument[2] == 's';
    }
    job->shared |= word_is_listed(argument, "-shared --shared");
    job->no_libraries |= word_is_listed(argument, "-nostdlib -nodefaultlibs");
    VEC_PUSH(arena, &job->arguments, argument);
    if (value) {
        VEC_PUSH(arena, &job->arguments, value);
    }
}
