// The program behind `ferry limbo`.
#include "cli/dis/sources.h"

#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    Folders folders;
    const char *output;
    bool writes_symbols, writes_assembly;
} Options;

static const char *with_extension(Arena *arena, const char *path, const char *extension) {
    const char *dot = strrchr(basename(path), '.');
    return arena_printf(arena, "%.*s%s", (int)(dot ? (size_t)(dot - path) : strlen(path)), path, extension);
}

// An ordinary file appears whole, or not at all. Anything else, such as /dev/stdout, is written in place.
typedef struct {
    const char *path, *draft;
    FILE *file;
} Output;

static bool output_open(Output *output, Arena *arena, const char *path, const char *source) {
    struct stat status, source_status;
    if (stat(path, &status) == 0 && stat(source, &source_status) == 0 && status.st_ino == source_status.st_ino &&
        status.st_dev == source_status.st_dev) {
        return complain(path, "the output would replace its own source");
    }
    bool is_special = lstat(path, &status) == 0 && !S_ISREG(status.st_mode);
    *output = (Output){path, is_special ? NULL : arena_printf(arena, "%s.%d", path, getpid()), NULL};
    output->file = is_special ? fopen(path, "wb") : fopen(output->draft, "wbx");
    return output->file || complain(path, "cannot write: %s", strerror(errno));
}

static bool output_close(Output *output) {
    bool is_whole = !ferror(output->file);
    if (fclose(output->file) == 0 && is_whole && (!output->draft || rename(output->draft, output->path) == 0)) {
        return true;
    }
    complain(output->path, "cannot write: %s", strerror(errno));
    if (output->draft) {
        unlink(output->draft);
    }
    return false;
}

static bool compile(Arena *arena, const char *source, const Options *options) {
    DisModule module;
    Symbols symbols = {0};
    Output output;
    const char *path = options->output
                           ? options->output
                           : with_extension(arena, basename(source), options->writes_assembly ? ".s" : ".dis");
    if (!build_module(arena, source, &options->folders, &module, options->writes_symbols ? &symbols : NULL) ||
        !output_open(&output, arena, path, source)) {
        return false;
    }
    if (options->writes_assembly) {
        dis_print(&module, output.file);
    } else {
        Bytes bytes = dis_write(&module, arena);
        fwrite(bytes.data, 1, bytes.size, output.file);
    }
    if (!output_close(&output) ||
        (symbols.module && !output_open(&output, arena, with_extension(arena, path, ".sbl"), source))) {
        return false;
    }
    if (symbols.module) {
        sbl_write(&symbols, output.file);
    }
    return !symbols.module || output_close(&output);
}

static bool take_flags(const char *argument, Options *options) {
    options->writes_symbols |= strchr(argument, 'g') != NULL;
    options->writes_assembly |= strchr(argument, 'S') != NULL;
    return (argument[1] && !argument[1 + strspn(argument + 1, "gS")]) ||
           complain(NULL, "unknown option '%s'; see `ferry limbo --help`", argument);
}

static int run(Arena *arena, char **arguments) {
    Options options = {0};
    VEC(const char *) sources = {0};
    for (const char *folder; *arguments; arguments++) {
        if (take_option(&arguments, "-I", &folder)) {
            VEC_PUSH(arena, &options.folders, folder);
        } else if (**arguments != '-') {
            VEC_PUSH(arena, &sources, *arguments);
        } else if (!take_option(&arguments, "-o", &options.output) && !take_flags(*arguments, &options)) {
            return EXIT_USAGE_ERROR;
        }
    }
    if (!sources.count || (sources.count > 1 && options.output)) {
        complain(NULL, sources.count ? "-o takes a single source" : "name a source, as in `ferry limbo hello.b`");
        return EXIT_USAGE_ERROR;
    }
    VEC_PUSH(arena, &options.folders, installed_folder(arena, "module"));
    int status = EXIT_SUCCESS;
    VEC_EACH(source, &sources) {
        Arena own = {0};
        status = compile(&own, *source, &options) ? status : EXIT_FAILURE;
        arena_free(&own);
    }
    return status;
}

int main(int argc, char **argv) {
    enum { KEPT_MEMORY = 256 << 20 };
    mallopt(M_TRIM_THRESHOLD, KEPT_MEMORY); // for the next source
    Arena arena = {0};
    int status = run(&arena, argv + (argc > 0));
    arena_free(&arena);
    return status;
}
