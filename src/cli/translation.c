#include "cli/translation.h"

#include "base/file.h"
#include "cli/library.h"
#include "cli/progress.h"
#include "toolchain/process.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CLASS_NAME_LIMIT = 1000, METHOD_LIMIT_MAX = 32767 };

size_t option_match(const char *const *arguments, const char *name, const char **value, Error *error) {
    size_t length = strlen(name);
    const char *argument = arguments[0];
    if (strncmp(argument, name, length) != 0 || (argument[length] && argument[length] != '=')) {
        return 0;
    }
    bool separate = !argument[length] && arguments[1];
    *value = separate ? arguments[1] : argument[length] ? argument + length + 1 : "";
    if (!**value) {
        error_set(error, "%s needs a value", name);
    }
    return separate ? 2 : 1;
}

static bool parse_number(const char *text, int base, uint32_t *number) {
    char *end = NULL;
    unsigned long long value = strtoull(text, &end, base);
    *number = (uint32_t)value;
    return isxdigit((unsigned char)*text) && !*end && value <= UINT32_MAX;
}

static bool is_dotted_name(const char *name) {
    bool at_start = true;
    for (const unsigned char *c = (const unsigned char *)name; *c; c++) {
        bool is_letter = isalpha(*c) || *c == '_' || *c == '$' || *c >= 0x80;
        if (!is_letter && (at_start || !(isdigit(*c) || *c == '.'))) {
            return false;
        }
        at_start = *c == '.';
    }
    return !at_start;
}

static void check_class_name(const char *name, Error *error) {
    if (strlen(name) > CLASS_NAME_LIMIT) {
        error_set(error, "--class takes a name of at most %d bytes", CLASS_NAME_LIMIT);
    } else if (!is_dotted_name(name)) {
        error_set(error, "--class takes a Java class name, such as com.example.App");
    } else if (strncmp(name, "java.", strlen("java.")) == 0) {
        error_set(error, "--class can't name a class under java., which the JVM keeps for itself");
    } else if (strncmp(name, "ferry.runtime.", strlen("ferry.runtime.")) == 0) {
        error_set(error, "--class can't name a class under ferry.runtime., which is in every JAR");
    }
}

static bool is_plain_path(const char *path) {
    for (const char *part = path; *part == '/'; part += 1 + strcspn(part + 1, "/")) {
        size_t length = strcspn(part + 1, "/");
        if (length <= 2 && strspn(part + 1, ".") == length) {
            return false;
        }
    }
    return path[0] == '/';
}

static void take_companion(Arena *arena, Translation *translation, const char *value, Error *error) {
    size_t length = strcspn(value, "=");
    Companion companion = {arena_string(arena, value, length), value[length] ? value + length + 1 : ""};
    if (!is_plain_path(companion.path) || !*companion.input) {
        error_set(error, "--with takes a plain absolute path and a program, as in /bin/sh=busybox, not '%s'", value);
    }
    VEC_PUSH(arena, &translation->companions, companion);
}

static RuntimeChoice runtime_choice(const char *value, Error *error) {
    RuntimeChoice choice = strcmp(value, "all") == 0    ? RUNTIME_ALL
                           : strcmp(value, "none") == 0 ? RUNTIME_NONE
                                                        : RUNTIME_NEEDED;
    if (choice == RUNTIME_NEEDED && strcmp(value, "needed") != 0) {
        error_set(error, "--runtime takes needed, all or none, not '%s'", value);
    }
    return choice;
}

// Each gets a folder named by its place on the command line, since many are called LICENSE.
static void take_notice(Arena *arena, Translation *translation, const char *path, Error *error) {
    Resource notice = {
        .name = arena_printf(arena, NOTICES_FOLDER "%u/%s", translation->resources.count + 1, basename(path))};
    if (!file_load(arena, path, &notice.content)) {
        error_set(error, "cannot read the notice %s: %s", path, strerror(errno));
    }
    VEC_PUSH(arena, &translation->resources, notice);
}

static size_t take_library_option(Arena *arena, Translation *translation, const char *const *arguments, Error *error) {
    const char *value = NULL;
    size_t used = 0;
    if ((used = strcmp(arguments[0], "--library") == 0)) {
        translation->is_library = true;
    } else if ((used = option_match(arguments, "--header", &value, error))) {
        VEC_PUSH(arena, &translation->bind.headers, value);
    } else if ((used = option_match(arguments, "--export", &value, error))) {
        VEC_PUSH(arena, &translation->bind.patterns, value);
    } else if ((used = option_match(arguments, "--annotations", &value, error))) {
        VEC_PUSH(arena, &translation->bind.annotations, value);
    } else {
        used = option_match(arguments, "--bindings", &translation->bindings_folder, error);
    }
    return used;
}

size_t translation_take_option(Arena *arena, Translation *translation, const char *const *arguments, Error *error) {
    TranslateOptions *options = &translation->options;
    const char *value = NULL;
    size_t used = 0;
    if ((used = option_match(arguments, "--class", &options->class_name, error))) {
        check_class_name(options->class_name, error);
    } else if ((used = option_match(arguments, "--emit", &value, error))) {
        options->emits_source = strcmp(value, "java") == 0;
        if (!options->emits_source && strcmp(value, "class") != 0) {
            error_set(error, "--emit takes class or java, not '%s'", value);
        }
    } else if ((used = option_match(arguments, "--with", &value, error))) {
        take_companion(arena, translation, value, error);
    } else if ((used = option_match(arguments, "--runtime", &value, error))) {
        options->runtime = runtime_choice(value, error);
    } else if ((used = option_match(arguments, "--notice", &value, error))) {
        take_notice(arena, translation, value, error);
    } else if ((used = option_match(arguments, "--entry", &value, error))) {
        uint32_t address = 0;
        if (!parse_number(value, 16, &address) || address % 4 != 0) {
            error_set(error, "--entry takes the hexadecimal address of an instruction, such as 0x400710, not '%s'",
                      value);
        }
        VEC_PUSH(arena, &translation->entries, address);
    } else if ((used = option_match(arguments, "--method-limit", &value, error))) {
        if (!parse_number(value, 10, &options->method_limit) || options->method_limit - 1 >= METHOD_LIMIT_MAX) {
            error_set(error, "--method-limit takes a number of bytes up to %d, not '%s'", METHOD_LIMIT_MAX, value);
        }
    } else if ((used = strcmp(arguments[0], "--no-optimize") == 0)) {
        options->no_optimize = true;
    } else if ((used = strcmp(arguments[0], "--check") == 0)) {
        options->check = true;
    } else if (!(used = option_match(arguments, "--dump", &options->dump, error))) {
        used = take_library_option(arena, translation, arguments, error);
    }
    return used;
}

bool translation_check(const Translation *translation, Error *error) {
    const BindOptions *bind = &translation->bind;
    if (translation->is_library) {
        return translation->options.class_name || FAIL(error, "--library needs a name, as in --class com.example.Text");
    }
    return !(bind->headers.count || bind->patterns.count || bind->annotations.count || translation->bindings_folder) ||
           FAIL(error, "--header, --export, --annotations and --bindings need --library");
}

const char *translation_runtime(Arena *arena, bool as_source, Error *error) {
    const char *jar = as_source ? NULL : process_own_jar(arena);
    jar =
        jar ? jar : process_installed_file(arena, as_source ? "ferry-runtime-sources.jar" : "ferry-runtime.jar", error);
    if (jar && access(jar, R_OK) != 0) {
        error_set(error, "cannot read %s: %s; install Ferry again", jar, strerror(errno));
        return NULL;
    }
    return jar;
}

static bool is_same_file(const char *first, const char *second) {
    struct stat a;
    struct stat b;
    return stat(first, &a) == 0 && stat(second, &b) == 0 && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

static bool spares_inputs(const Translation *translation, Error *error) {
    const char *output = translation->options.output;
    VEC_EACH(companion, &translation->companions) {
        if (is_same_file(companion->input, output)) {
            return FAIL(error, "the output would replace %s; give -o another name", companion->input);
        }
    }
    return !is_same_file(translation->options.input, output) ||
           FAIL(error, "the output would replace this file; give -o another name");
}

static bool translate_with_progress(const Translation *translation, Error *error) {
    TranslateOptions options = translation->options;
    options.companions = translation->companions.items;
    options.companion_count = translation->companions.count;
    options.entries = translation->entries.items;
    options.entry_count = translation->entries.count;
    options.resources = translation->resources.items;
    options.resource_count = translation->resources.count;
    Progress progress = progress_start("Translating");
    if (isatty(STDERR_FILENO) && !options.dump) {
        options.progress = progress_show;
        options.progress_context = &progress;
    }
    bool done = translate(&options, error);
    progress_clear(&progress);
    return done;
}

bool translation_run(Arena *arena, const Translation *translation, const char *folder, Error *error) {
    Translation whole = *translation;
    TranslateOptions *options = &whole.options;
    options->licences = process_installed_file(arena, "licenses", &(Error){0});
    if (options->runtime != RUNTIME_NONE &&
        !(options->runtime_jar = translation_runtime(arena, options->emits_source, error))) {
        return false;
    }
    error->file = options->input;
    Bytes source = {0};
    return spares_inputs(translation, error) &&
           (!whole.is_library || library_prepare(arena, &whole, folder, &source, error)) &&
           translate_with_progress(&whole, error) &&
           (!whole.is_library || library_write_source(arena, translation, source, error));
}
