#include "toolchain/library.h"

#include "base/file.h"
#include "elf/library.h"
#include "toolchain/libc.h"
#include "toolchain/process.h"
#include "toolchain/toolchain.h"

#include <stdlib.h>
#include <string.h>

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"

typedef struct {
    Arena *arena;
    Job job;
    const Arguments *headers;
    const char *folder;
    Error *error;
    Arguments objects; // for each input, and then for the last unit
    Arguments imports;
} Link;

static const char *input_path(const Job *job, uint32_t input) { return job->arguments.items[job->inputs.items[input]]; }

static bool is_source(const Job *job, uint32_t input) {
    const char *extension = strrchr(input_path(job, input), '.');
    return job->input_languages.items[input] < LANGUAGE_OBJECT || (extension && word_is_listed(extension, ".S .sx .i"));
}

static Job start_job(const Link *link, const char *output) {
    const Job *whole = &link->job;
    return (Job){.output = output, .toolchain = whole->toolchain, .libc = whole->libc, .big_endian = whole->big_endian};
}

static void add_words(const Link *link, Job *job, const char *const *words, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const char *word = words[i];
        job_add(link->arena, job, word, gcc_option_takes_value(word) ? words[++i] : NULL);
    }
}

// Adds the user's options between two inputs. Input 0 has none before it.
static void add_options_before(const Link *link, Job *job, uint32_t input, bool keeps_language) {
    const Job *whole = &link->job;
    uint32_t end = input < whole->inputs.count ? whole->inputs.items[input] : whole->arguments.count;
    for (uint32_t i = input ? whole->inputs.items[input - 1] + 1 : 0; i < end;) {
        const char *const *option = &whole->arguments.items[i];
        size_t count = gcc_option_takes_value(*option) ? 2 : 1;
        bool names_language =
            strncmp(*option, "-x", 2) == 0 || strncmp(*option, "--language", strlen("--language")) == 0;
        if ((keeps_language || !names_language) && strcmp(*option, "-s") != 0) {
            add_words(link, job, option, count);
        }
        i += count;
    }
}

// The flags come after the user's, since a -g of theirs would lose the macros. Clang needs more to keep those, and
// GCC would drop the parameters of a function that it finds to be the same as another.
static void add_debug_flags(const Link *link, Job *job) {
    const char *flags[] = {"-c",
                           "-g3",
                           "-gno-split-dwarf",
                           "-fno-eliminate-unused-debug-types",
                           "-fno-lto",
                           arena_printf(link->arena, "-ffile-prefix-map=%s=.", link->folder),
                           job->toolchain == TOOLCHAIN_ZIG ? "-fdebug-macro" : "-fno-ipa-icf"};
    add_words(link, job, flags, COUNT_OF(flags));
}

static int compile_source(const Link *link, uint32_t input, const char *object) {
    Job job = start_job(link, object);
    job_add(link->arena, &job, "-O2", NULL);
    bool places_modules = false;
    for (uint32_t i = 0; i <= link->job.inputs.count; i++) {
        add_options_before(link, &job, i, i <= input);
        if (i == input) {
            job_add(link->arena, &job, input_path(&link->job, i), NULL);
        }
    }
    VEC_EACH(argument, &job.arguments) {
        places_modules |= strncmp(*argument, "-J", 2) == 0;
    }
    if (job_has(&job, LANGUAGE_FORTRAN) && !places_modules) {
        job_add(link->arena, &job, "-J", link->folder);
    }
    add_debug_flags(link, &job);
    return toolchain_run(link->arena, &job, link->folder, link->error);
}

static bool holds(Bytes bytes, const char *text) { return memmem(bytes.data, bytes.size, text, strlen(text)); }

static void warn_if_untyped(const char *path) {
    Arena arena = {0};
    Bytes bytes;
    if (file_load(&arena, path, &bytes) && !holds(bytes, "!<thin>") &&
        (!holds(bytes, ".debug_info") || holds(bytes, " -g1") || holds(bytes, ".gnu.lto_") || holds(bytes, ".dwo"))) {
        fprintf(stderr,
                "%s: warning: its functions get no typed methods; build it with -g, and without -g1, -flto or "
                "-gsplit-dwarf\n",
                path);
    }
    arena_free(&arena);
}

static int compile_sources(Link *link) {
    int status = EXIT_SUCCESS;
    for (uint32_t i = 0; i < link->job.inputs.count && status == EXIT_SUCCESS; i++) {
        const char *object = input_path(&link->job, i);
        if (is_source(&link->job, i)) {
            object = arena_printf(link->arena, "%s/%u.o", link->folder, i);
            status = compile_source(link, i, object);
        } else {
            warn_if_untyped(object);
        }
        VEC_PUSH(link->arena, &link->objects, object);
    }
    return status;
}

// It names what it needs only in assembly, so that no header or language can disagree with it.
static const char *last_unit(const Link *link) {
    static const char *const support[] = {LIBRARY_SUPPORT};
    const char *text =
        "__attribute__((weak)) int main(void) { return 0; }\n__asm__(\".pushsection .data; .align 2\\n\"\n";
    for (size_t i = 0; i < COUNT_OF(support); i++) {
        text = arena_printf(link->arena, "%s\".word %s\\n\"\n", text, support[i]);
    }
    for (uint32_t i = 0; i < link->imports.count; i++) {
        text = arena_printf(
            link->arena,
            "%1$s\"" LIBRARY_IMPORT_PREFIX "%2$s: .word %3$#x; .type " LIBRARY_IMPORT_PREFIX "%2$s, @object\\n"
            ".pushsection .text; .set push; .set reorder; .globl %2$s; .type %2$s, @function\\n"
            "%2$s: lui $25, %%hi(" LIBRARY_IMPORT_PREFIX "%2$s); lw $25, %%lo(" LIBRARY_IMPORT_PREFIX "%2$s)($25)\\n"
            "jr $25; .size %2$s, . - %2$s; .set pop; .popsection\\n\"\n",
            text, link->imports.items[i], LIBRARY_FIRST_CALLBACK + 4 * i);
    }
    return arena_printf(link->arena, "%s\".popsection\");\n", text);
}

// It brings the headers' macros and types, which objects from another build or an amalgamation would lack.
static int compile_last_unit(const Link *link) {
    const char *source = arena_printf(link->arena, "%s/" LIBRARY_LAST_UNIT, link->folder);
    Job job = start_job(link, VEC_LAST(&link->objects));
    for (uint32_t i = 0; i <= link->job.inputs.count; i++) {
        add_options_before(link, &job, i, false);
    }
    if (link->headers->count) {
        add_words(link, &job, (const char *[]){"-include", "stdint.h", "-include", "stdio.h"}, 4);
        VEC_EACH(header, link->headers) {
            job_add(link->arena, &job, "-include", *header);
        }
    }
    add_words(link, &job, (const char *[]){"-w", "-x", job_has(&link->job, LANGUAGE_CXX) ? "c++" : "c", source}, 4);
    add_debug_flags(link, &job);
    return scratch_write(source, last_unit(link), link->error)
               ? toolchain_run(link->arena, &job, link->folder, link->error)
               : EXIT_FAILURE;
}

static int link_objects(const Link *link, const char *log) {
    Job job = start_job(link, link->job.output);
    for (uint32_t i = 0; i < link->job.inputs.count; i++) {
        const char *words[] = {"-Wl,--whole-archive", link->objects.items[i], "-Wl,--no-whole-archive"};
        add_options_before(link, &job, i, false);
        add_words(link, &job, words, COUNT_OF(words));
    }
    job_add(link->arena, &job, VEC_LAST(&link->objects), NULL);
    add_options_before(link, &job, link->job.inputs.count, false);
    add_words(link, &job, (const char *[]){"-Wl,--no-gc-sections", "-g", "-lm"}, 3);
    job.languages = link->job.languages;
    job.log = log;
    return toolchain_run(link->arena, &job, link->folder, link->error);
}

static void add_import(Link *link, const char *name, size_t length) {
    VEC_EACH(known, &link->imports) {
        if (strlen(*known) == length && memcmp(*known, name, length) == 0) {
            return;
        }
    }
    VEC_PUSH(link->arena, &link->imports, arena_string(link->arena, name, length));
}

// Neither GNU's linker nor LLVM's can leave a name undefined in a static program, so their complaints must tell.
static void find_imports(Link *link, const char *complaints) {
    static const char *const starts[] = {"undefined reference to `", "undefined symbol: "};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        for (const char *name = strstr(complaints, starts[i]); name; name = strstr(name, starts[i])) {
            name += strlen(starts[i]);
            size_t length = strspn(name, NAME_CHARACTERS);
            if (length && strchr("'\r\n", name[length])) {
                add_import(link, name, length);
            }
        }
    }
}

int library_link(Arena *arena, const Job *job, const Arguments *headers, const char *folder, Error *error) {
    Link link = {arena, *job, headers, folder, error, {0}, {0}};
    if (job_has(job, LANGUAGE_PASCAL) || job_has(job, LANGUAGE_SPIM) || !job->inputs.count) {
        error_set(error, "--library takes sources or objects of C, C++, Fortran or Objective-C");
        return EXIT_FAILURE;
    }
    int status = libc_choose(arena, &link.job, error) ? compile_sources(&link) : EXIT_FAILURE;
    VEC_PUSH(arena, &link.objects, arena_printf(arena, "%s/last.o", folder));
    const char *log = arena_printf(arena, "%s/link.log", folder);
    const Arguments no_headers = {0};
    setenv("LC_ALL", "C", true);
    while (status == EXIT_SUCCESS && (status = compile_last_unit(&link)) == EXIT_SUCCESS) {
        uint32_t known = link.imports.count;
        Bytes complaints = {(const uint8_t *)"", 0};
        status = link_objects(&link, log);
        if (file_load(arena, log, &complaints) && status != EXIT_SUCCESS) {
            find_imports(&link, (const char *)complaints.data);
        }
        // A header that holds its library's code must not be compiled twice.
        bool repeats_code = status != EXIT_SUCCESS && link.headers->count &&
                            holds(complaints, VEC_LAST(&link.objects)) &&
                            (holds(complaints, "multiple definition") || holds(complaints, "duplicate symbol"));
        link.headers = repeats_code ? &no_headers : link.headers;
        if (link.imports.count == known && !repeats_code) {
            fputs((const char *)complaints.data, stderr);
            break;
        }
        status = EXIT_SUCCESS;
    }
    return status;
}
