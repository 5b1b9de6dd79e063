// `ferry cc`: the cross compiler, followed by the translator when the output is a JAR or Java source.
#include "cli/commands.h"
#include "cli/translation.h"
#include "toolchain/library.h"
#include "toolchain/process.h"
#include "toolchain/toolchain.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define JAR_EXTENSION ".jar"

typedef struct {
    Arena *arena;
    Job job;
    Translation translation;
} Build;

// Returns the number of arguments used.
static size_t take_compiler_argument(Build *build, const char *const *arguments, Error *error) {
    bool takes_value = gcc_option_takes_value(arguments[0]);
    const char *value = takes_value ? arguments[1] : NULL;
    if (takes_value && !value) {
        error_set(error, "%s needs a value", arguments[0]);
    }
    job_add(build->arena, &build->job, arguments[0], value);
    return value ? 2 : 1;
}

static size_t take_toolchain(Job *job, const char *const *arguments, Error *error) {
    const char *name = NULL;
    size_t used = option_match(arguments, "--toolchain", &name, error);
    if (used && !word_is_listed(name, "gcc zig")) {
        error_set(error, "--toolchain takes gcc or zig, not '%s'", name);
    } else if (used) {
        job->toolchain = strcmp(name, "zig") == 0 ? TOOLCHAIN_ZIG : TOOLCHAIN_GCC;
    }
    return used;
}

static size_t take_libc(Job *job, const char *const *arguments, Error *error) {
    const char *name = NULL;
    size_t used = option_match(arguments, "--libc", &name, error);
    if (used && !word_is_listed(name, "glibc musl")) {
        error_set(error, "--libc takes glibc or musl, not '%s'", name);
    } else if (used) {
        job->libc = strcmp(name, "musl") == 0 ? LIBC_MUSL : LIBC_GLIBC;
    }
    return used;
}

static bool parse(Build *build, const char *const *arguments, Error *error) {
    Arguments expanded = {0};
    for (; *arguments; arguments++) {
        if (!gcc_arguments_expand(build->arena, &expanded, *arguments, error)) {
            return false;
        }
    }
    VEC_PUSH(build->arena, &expanded, NULL);
    for (const char *const *next = expanded.items; *next;) {
        size_t used = translation_take_option(build->arena, &build->translation, next, error);
        used = used ? used : take_toolchain(&build->job, next, error);
        used = used ? used : take_libc(&build->job, next, error);
        next += used ? used : take_compiler_argument(build, next, error);
    }
    build->job.is_library = build->translation.is_library;
    return !error->failed;
}

static bool is_jar(const char *path) {
    const char *extension = path ? strrchr(path, '.') : NULL;
    return extension && strcasecmp(extension, JAR_EXTENSION) == 0;
}

// The executable takes the JAR's name, so that no temporary name can reach the output.
static const char *executable_path(Arena *arena, const char *folder, const char *jar) {
    const char *name = basename(jar);
    int length = (int)(strlen(name) - strlen(JAR_EXTENSION));
    return name[0] == '.' ? arena_printf(arena, "%s/%s", folder, name)
                          : arena_printf(arena, "%s/%.*s", folder, length, name);
}

// The translator would name these too, but Debian's library is not built for them, and the link fails first.
static bool check_instruction_set(const Job *job, Error *error) {
    static const struct {
        const char *name;
        const char *flags;
        const char *undoing_flags;
    } sets[] = {{"microMIPS", "-mmicromips", "-mno-micromips"},
                {"MIPS release 6", "-mips32r6 -march=mips32r6", "-mips32r2 -march=mips32r2"}};
    for (size_t i = 0; i < COUNT_OF(sets); i++) {
        const char *flag = NULL;
        VEC_EACH(argument, &job->arguments) {
            flag = word_is_listed(*argument, sets[i].flags)           ? *argument
                   : word_is_listed(*argument, sets[i].undoing_flags) ? NULL
                                                                      : flag;
        }
        if (flag) {
            return FAIL(error, "%s code can't be translated; drop %s", sets[i].name, flag);
        }
    }
    return true;
}

static int run_toolchain(const Build *build, const char *folder, Error *error) {
    const Names *names = &build->translation.bind.headers;
    Arguments headers = {0};
    arguments_append(build->arena, &headers, names->items, names->count);
    return build->job.is_library && !build->job.stops_early
               ? library_link(build->arena, &build->job, &headers, folder, error)
               : toolchain_run(build->arena, &build->job, folder, error);
}

static int build_jar(void *context, const char *folder) {
    Build *build = context;
    TranslateOptions *options = &build->translation.options;
    options->output = build->job.output;
    options->input = build->job.output =
        executable_path(build->arena, folder, options->emits_source ? "program" JAR_EXTENSION : options->output);
    Error error = {0};
    int status = run_toolchain(build, folder, &error);
    if (status == EXIT_SUCCESS && !translation_run(build->arena, &build->translation, folder, &error)) {
        status = EXIT_FAILURE;
    }
    if (error.failed) {
        error.file = error.file == options->input ? options->output : error.file;
        error_print(&error, stderr);
    }
    return status;
}

static int compile(void *context, const char *folder) {
    Build *build = context;
    Error error = {0};
    build->job.is_last = true;
    int status = run_toolchain(build, folder, &error);
    if (error.failed) {
        error_print(&error, stderr);
    }
    return status;
}

static int run_cc(Arena *arena, const char *const *arguments, Error *error) {
    Build build = {.arena = arena};
    if (!parse(&build, arguments, error)) {
        return EXIT_USAGE;
    }
    bool emits_source = build.translation.options.emits_source;
    if (emits_source && (!build.job.output || build.job.stops_early)) {
        error_set(error, "--emit java needs a whole program and a folder, as in `ferry cc main.c --emit java -o app`");
        return EXIT_USAGE;
    }
    if (!emits_source && !is_jar(build.job.output)) {
        return process_with_scratch_folder(arena, compile, &build, error);
    }
    if (build.job.stops_early) {
        error_set(error, "%s links no program, so it can't make a JAR; drop it, or give -o another name",
                  build.job.stops_early);
        return EXIT_USAGE;
    }
    if (!translation_check(&build.translation, error)) {
        return EXIT_USAGE;
    }
    if (!check_instruction_set(&build.job, error)) {
        return EXIT_FAILURE;
    }
    return process_with_scratch_folder(arena, build_jar, &build, error);
}

const Command cc_command = {
    .name = "cc",
    .summary = "Compile, link and translate source files to a JAR",
    .help = "Usage: ferry cc [GCC FLAGS] [OPTIONS] SOURCES -o app.jar\n"
            "       ferry cc [GCC FLAGS] [OPTIONS] SOURCES --emit java -o FOLDER\n\n"
            "Compiles for MIPS Linux, links statically, and translates the program to a JAR that `java -jar` runs.\n"
            "With any other output it is a plain cross compiler, so CC=\"ferry cc\" works in a build.\n\n"
            "Options:\n"
            "  --toolchain gcc|zig   Build with Debian's cross GCC and glibc, or with `zig cc` and musl\n"
            "  --libc glibc|musl     Link this C library; a library of C alone gets musl unless you say\n"
            "  -EB                   Build a big-endian program\n\n"
            "Options, for a JAR or Java sources:\n" TRANSLATION_HELP,
    .run = run_cc,
    .forwards_version = true,
};
