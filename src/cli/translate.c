// `ferry translate`: a MIPS executable to a JAR.
#include "cli/commands.h"
#include "cli/translation.h"
#include "toolchain/process.h"

#include <stdlib.h>
#include <string.h>

// Takes the output or the program. Returns the number of arguments used.
static size_t take_file(TranslateOptions *options, const char *const *arguments, Error *error) {
    const char *argument = arguments[0];
    if (strncmp(argument, "-o", 2) == 0) {
        options->output = argument[2] ? argument + 2 : arguments[1];
        return argument[2] || !arguments[1] ? 1 : 2;
    }
    if (argument[0] == '-') {
        error_set(error, "unknown option '%s'; see `ferry translate --help`", argument);
    } else if (options->input) {
        error_set(error, "name one program, not both '%s' and '%s'", options->input, argument);
    }
    options->input = argument;
    return 1;
}

static int translate_in(void *translation, const char *folder) {
    Arena arena = {0};
    Error error = {0};
    if (!translation_run(&arena, translation, folder, &error)) {
        error_print(&error, stderr);
    }
    arena_free(&arena);
    return error.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int run_translate(Arena *arena, const char *const *arguments, Error *error) {
    Translation translation = {0};
    while (*arguments) {
        size_t used = translation_take_option(arena, &translation, arguments, error);
        arguments += used ? used : take_file(&translation.options, arguments, error);
    }
    if (!translation.options.input || !translation.options.output) {
        error_set(error, "name a program and a JAR, as in `ferry translate PROGRAM -o app.jar`");
    }
    if (error->failed || !translation_check(&translation, error)) {
        return EXIT_USAGE;
    }
    bool needs_folder = translation.is_library && !translation.bindings_folder;
    return needs_folder ? process_with_scratch_folder(arena, translate_in, &translation, error)
                        : translate_in(&translation, NULL);
}

const Command translate_command = {
    .name = "translate",
    .summary = "Translate a MIPS executable to a JAR",
    .help = "Usage: ferry translate [OPTIONS] PROGRAM -o app.jar\n"
            "       ferry translate [OPTIONS] PROGRAM --emit java -o FOLDER\n\n"
            "Translates a static MIPS Linux executable to a JAR that `java -jar` runs.\n\n"
            "Options:\n"
            "  -o FILE               Write the JAR or the folder here\n" TRANSLATION_HELP,
    .run = run_translate,
};
