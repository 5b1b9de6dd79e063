#include "toolchain/toolchain.h"

#include "toolchain/gcc.h"
#include "toolchain/spim.h"
#include "toolchain/zig.h"

static bool uses_zig(Arena *arena, const Job *job) {
    return job->toolchain == TOOLCHAIN_ANY ? !gcc_is_installed(arena, job, LANGUAGE_C) && zig_is_installed(arena)
                                           : job->toolchain == TOOLCHAIN_ZIG;
}

bool toolchain_command(Arena *arena, const Job *job, const char *folder, Arguments *command, Error *error) {
    if (job->shared && !job->stops_early) {
        return FAIL(error, "programs are linked statically, so -shared is not available; build a static library");
    }
    Job prepared = *job;
    if (!spim_prepare(arena, &prepared, folder, error)) {
        return false;
    }
    if (!(uses_zig(arena, &prepared) ? zig_command(arena, &prepared, command, error)
                                     : gcc_command(arena, &prepared, folder, command, error))) {
        return false;
    }
    if (job->output) {
        VEC_PUSH(arena, command, "-o");
        VEC_PUSH(arena, command, job->output);
    }
    VEC_PUSH(arena, command, NULL);
    return true;
}
