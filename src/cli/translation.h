// What `ferry cc` and `ferry translate` share: the translator's options, and running it.
#pragma once

#include "base/error.h"
#include "base/vec.h"
#include "translate/bind/bindings.h"
#include "translate/translate.h"

#define TRANSLATION_HELP                                                                                               \
    "  --class NAME          Name the main class, as in com.example.App\n"                                             \
    "  --emit class|java     Write a JAR (the default), or a folder of Java sources\n"                                 \
    "  --entry ADDRESS       Treat this hexadecimal address as a target of indirect jumps; may be repeated\n"          \
    "  --with PATH=PROGRAM   Add another executable, for an exec of PATH to run; may be repeated\n"                    \
    "  --runtime WHICH       Include the needed parts of Ferry's runtime (the default), all, or none\n"                \
    "  --notice FILE         Add this licence notice; may be repeated\n"                                               \
    "\n"                                                                                                               \
    "For a library:\n"                                                                                                 \
    "  --library             Make a class with a typed method for each function, in place of a program\n"              \
    "  --header FILE         Export only what this header declares; may be repeated\n"                                 \
    "  --export PATTERN      Export only, or also, the names that match; may be repeated\n"                            \
    "  --annotations FILE    Read here what the types don't tell, such as a buffer's length; may be repeated\n"        \
    "  --bindings FOLDER     Leave the typed class here as source, for you to compile\n"                               \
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
    VEC(Resource) resources;
    bool is_library;
    BindOptions bind;
    const char *bindings_folder;
} Translation;

// Matches `--name VALUE` or `--name=VALUE`. Returns the number of arguments that it takes, or 0.
size_t option_match(const char *const *arguments, const char *name, const char **value, Error *error);
// If the first argument is one of the translator's options, takes it. Returns the number of arguments used, or 0.
// A bad value sets `error`.
size_t translation_take_option(Arena *arena, Translation *translation, const char *const *arguments, Error *error);
// Whether the options agree with each other.
bool translation_check(const Translation *translation, Error *error);
// A JAR that has the runtime's classes, or its sources. Null on failure.
const char *translation_runtime(Arena *arena, bool as_source, Error *error);
// Translates options.input to options.output, with progress on a terminal. A library that is compiled here needs a
// `folder` for files made on the way.
bool translation_run(Arena *arena, const Translation *translation, const char *folder, Error *error);
