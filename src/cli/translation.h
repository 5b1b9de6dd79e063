// What `ferry cc` and `ferry translate` share: the translator's options, and running it.
#pragma once

#include "base/error.h"
#include "base/vec.h"
#include "translate/translate.h"

#define TRANSLATION_HELP                                                                                               \
    "  --class NAME          Name the main class, as in com.example.App\n"                                             \
    "  --emit class|java     Write a JAR (the default), or a folder of Java sources\n"                                 \
    "  --entry ADDRESS       Treat this hexadecimal address as a target of indirect jumps; may be repeated\n"          \
    "  --with PATH=PROGRAM   Add another executable, for an exec of PATH to run; may be repeated\n"                    \
    "  --runtime WHICH       Include the needed parts of Ferry's runtime (the default), all, or none\n"                \
    "\n"                                                                                                               \
    "For work on Ferry itself:\n"                                                                                      \
    "  --method-limit BYTES  Split methods at this size\n"                                                             \
    "  --no-optimize         Leave out the optimisation passes\n"                                                      \
    "  --check               Check the IR after each pass, and verify the classes\n"                                   \
    "  --dump PASS           Print the IR after this pass\n"

typedef struct {
    TranslateOptions options;
    U32Vec entries;
    VEC(Companion) companions;
} Translation;

// Matches `--name VALUE` or `--name=VALUE`. Returns the number of arguments that it takes, or 0.
size_t option_match(const char *const *arguments, const char *name, const char **value, Error *error);
// If the first argument is one of the translator's options, takes it. Returns the number of arguments used, or 0.
// A bad value sets `error`.
size_t translation_take_option(Arena *arena, Translation *translation, const char *const *arguments, Error *error);
// Translates options.input to options.output, with progress on a terminal.
bool translation_run(Arena *arena, const Translation *translation, Error *error);
