#include "toolchain/libc.h"

#include "base/file.h"
#include "toolchain/gcc.h"
#include "toolchain/process.h"
#include "toolchain/zig.h"

#include <string.h>
#include <unistd.h>

enum {
    PLAIN_LANGUAGES = LANGUAGE_BIT(LANGUAGE_C) | LANGUAGE_BIT(LANGUAGE_ASSEMBLY) | LANGUAGE_BIT(LANGUAGE_OBJECT) |
                      LANGUAGE_BIT(LANGUAGE_OTHER),
};

// A symbol in each object that GCC builds for musl, whose structs are not glibc's. Our own object must not hold it.
static const char *marker(Arena *arena) { return arena_printf(arena, "__ferry_%s", "musl"); }

static const char *musl_file(Arena *arena, const char *name) {
    const char *folder = process_installed_file(arena, "musl", &(Error){0});
    return arena_printf(arena, "%s/%s", folder ? folder : "", name);
}

void libc_add_musl_flags(Arena *arena, Arguments *command) {
    const char *flags[] = {
        "-nostdinc", "-isystem", musl_file(arena, "include"), "-iwithprefix",
        "include",   "-B",       musl_file(arena, "lib"),     arena_printf(arena, "-Wa,--defsym,%s=1", marker(arena))};
    arguments_append(arena, command, flags, COUNT_OF(flags));
}

static bool has_musl_object(const Job *job) {
    bool found = false;
    for (uint32_t i = 0; i < job->inputs.count && !found; i++) {
        Arena arena = {0};
        Bytes bytes;
        found = job->input_languages.items[i] == LANGUAGE_OBJECT &&
                file_load(&arena, job->arguments.items[job->inputs.items[i]], &bytes) &&
                memmem(bytes.data, bytes.size, marker(&arena), strlen(marker(&arena)));
        arena_free(&arena);
    }
    return found;
}

static bool suits_gcc_with_musl(const Job *job) {
    return !(job->languages & ~PLAIN_LANGUAGES) && !job->big_endian && !job->soft_float;
}

static Libc usual_libc(const Job *job) {
    bool is_musl = job_has(job, LANGUAGE_OBJECT) ? has_musl_object(job) : job->is_library && suits_gcc_with_musl(job);
    return is_musl ? LIBC_MUSL : LIBC_GLIBC;
}

bool libc_choose(Arena *arena, Job *job, Error *error) {
    Libc libc = job->libc == LIBC_ANY ? usual_libc(job) : job->libc;
    bool gcc_has_libc =
        libc == LIBC_GLIBC || (suits_gcc_with_musl(job) && access(musl_file(arena, "lib/libc.a"), R_OK) == 0);
    if (job->toolchain == TOOLCHAIN_ANY) {
        bool gcc_serves = gcc_has_libc && gcc_is_installed(arena, job, LANGUAGE_C);
        job->toolchain =
            gcc_serves || job->libc == LIBC_GLIBC || !zig_is_installed(arena) ? TOOLCHAIN_GCC : TOOLCHAIN_ZIG;
    }
    if (job->toolchain == TOOLCHAIN_ZIG) {
        return job->libc != LIBC_GLIBC || FAIL(error, "zig links only musl; drop --libc, or use --toolchain gcc");
    }
    job->libc = libc;
    return gcc_has_libc ||
           FAIL(error, "%s; use --toolchain zig or --libc glibc",
                suits_gcc_with_musl(job) ? "musl is not installed with Ferry"
                                         : "with GCC, musl serves only little-endian C with hard float");
}
