#include "toolchain/zig.h"

#include "toolchain/process.h"

// These come before the user's flags.
static const char *const default_flags[] = {
    "-fno-pic",
    // Unlike other compilers, zig adds checks and debugging information unasked.
    "-fno-sanitize=undefined",
    "-g0",
};

bool zig_is_installed(Arena *arena) { return process_is_on_path(arena, "zig"); }

bool zig_command(Arena *arena, const Job *job, Arguments *command, Error *error) {
    static const Language lacking[] = {LANGUAGE_FORTRAN, LANGUAGE_OBJC, LANGUAGE_OBJCXX};
    for (size_t i = 0; i < COUNT_OF(lacking); i++) {
        if (job_has(job, lacking[i])) {
            return FAIL(error, "zig can't build %s; use --toolchain gcc", language_title(lacking[i]));
        }
    }
    if (!zig_is_installed(arena)) {
        return FAIL(error, "zig is not on PATH; install it with `micromamba install -c conda-forge zig`");
    }
    const char *start[] = {
        "zig", job_has(job, LANGUAGE_CXX) ? "c++" : "cc", "-target",
        arena_printf(arena, "mips%s-linux-musleabi%s", job->big_endian ? "" : "el", job->soft_float ? "" : "hf")};
    arguments_append(arena, command, start, COUNT_OF(start));
    arguments_append(arena, command, default_flags, COUNT_OF(default_flags));
    arguments_append(arena, command, job->arguments.items, job->arguments.count);
    if (!job->stops_early) {
        VEC_PUSH(arena, command, "-static");
    }
    return true;
}
