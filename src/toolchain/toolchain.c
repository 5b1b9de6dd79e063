#include "toolchain/toolchain.h"

#include "toolchain/gcc.h"
#include "toolchain/libc.h"
#include "toolchain/pascal.h"
#include "toolchain/process.h"
#include "toolchain/spim.h"
#include "toolchain/zig.h"

#include <stdlib.h>

static bool make_command(Arena *arena, const Job *job, const char *folder, Arguments *command, Error *error) {
    if (job->shared && !job->stops_early) {
        return FAIL(error, "programs are linked statically, so -shared is not available; build a static library");
    }
    Job prepared = *job;
    if (!libc_choose(arena, &prepared, error) || !spim_prepare(arena, &prepared, folder, error)) {
        return false;
    }
    if (!(prepared.toolchain == TOOLCHAIN_ZIG ? zig_command(arena, &prepared, command, error)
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

int toolchain_run(Arena *arena, const Job *job, const char *folder, Error *error) {
    if (job_has(job, LANGUAGE_PASCAL)) {
        return pascal_build(arena, job, folder, error);
    }
    Arguments command = {0};
    if (!make_command(arena, job, folder, &command, error)) {
        return EXIT_FAILURE;
    }
    if (job->is_last) {
        process_replace(command.items, error);
        return EXIT_FAILURE;
    }
    return process_run(command.items, job->log, error);
}
