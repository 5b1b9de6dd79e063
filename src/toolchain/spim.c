#include "toolchain/spim.h"

#include "toolchain/process.h"
#include "toolchain/spim_rewrite.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LAST_SERVICE = 59 };

static const char *const flags[] = {
    "-nostdlib",
    "-fno-pic",
    "-mno-abicalls",
    "-mno-plt",
    "-G0",
    "-mfp32",
    "-modd-spreg",
    "-Wa,-O0", // only nops in delay slots
    // Data lies where the simulators put it. Code lies just below, since the gap takes memory.
    "-Wl,-Ttext-segment=0x0ff00000,-Tdata=0x10010000",
};

static bool has_label(const SpimStatements *source, const char *name) {
    VEC_EACH(statement, source) {
        if (statement->label && strcmp(statement->label, name) == 0) {
            return true;
        }
    }
    return false;
}

// No program for Linux has a `main` that it doesn't export, or a system call with a small number.
static bool is_for_simulator(const SpimStatements *source) {
    bool exports_main = false;
    long service = 0;
    VEC_EACH(statement, source) {
        const SpimTokens *tokens = &statement->tokens;
        const char *name = tokens->count ? tokens->items[0].text : "";
        if (strcasecmp(name, "syscall") == 0 && service > 0 && service <= LAST_SERVICE) {
            return true;
        }
        if (tokens->count > 2 && word_is_listed(tokens->items[1].text, "$v0 $2")) {
            service = strtol(VEC_LAST(tokens).text, NULL, 0);
        }
        for (uint32_t i = 1; i < tokens->count && word_is_listed(name, ".globl .global .weak"); i++) {
            exports_main |= strcmp(tokens->items[i].text, "main") == 0;
        }
    }
    return has_label(source, "main") && !exports_main;
}

// Returns the index of the source that holds it.
static uint32_t find_entry(const SpimStatements *sources, uint32_t count, const char **entry) {
    for (const char *const *name = (const char *const[]){"__start", "main", NULL}; *name; name++) {
        for (uint32_t i = 0; i < count; i++) {
            if (has_label(&sources[i], *name)) {
                *entry = *name;
                return i;
            }
        }
    }
    *entry = SPIM_TEXT_START;
    return 0;
}

static bool rewrite_job(Arena *arena, Job *job, const SpimStatements *sources, const char *folder, Error *error) {
    const char *entry = NULL;
    uint32_t first = find_entry(sources, job->inputs.count, &entry);
    for (uint32_t i = 0; i < job->inputs.count; i++) {
        const char *path = arena_printf(arena, "%s/source-%u.s", folder, i);
        if (!scratch_write(path, spim_rewrite(arena, &sources[i], i == first ? entry : NULL), error)) {
            return false;
        }
        job->arguments.items[job->inputs.items[i]] = path;
    }
    arguments_append(arena, &job->arguments, flags, COUNT_OF(flags));
    job->toolchain = TOOLCHAIN_GCC;
    return true;
}

bool spim_prepare(Arena *arena, Job *job, const char *folder, Error *error) {
    bool is_sure = job_has(job, LANGUAGE_SPIM);
    if (job->stops_early || job->languages & ~(LANGUAGE_BIT(LANGUAGE_SPIM) | LANGUAGE_BIT(LANGUAGE_ASSEMBLY))) {
        return !is_sure || FAIL(error, "a SPIM or MARS program is built in one step, from assembly files alone");
    }
    SpimStatements *sources = ARENA_ARRAY(arena, SpimStatements, job->inputs.count);
    Error unreadable = {0};
    for (uint32_t i = 0; i < job->inputs.count && !unreadable.failed; i++) {
        spim_read(arena, job->arguments.items[job->inputs.items[i]], &sources[i], &unreadable);
        is_sure |= is_for_simulator(&sources[i]);
    }
    if (is_sure && unreadable.failed) {
        *error = unreadable;
        return false;
    }
    return !is_sure || rewrite_job(arena, job, sources, folder, error);
}
