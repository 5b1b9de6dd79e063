#include "toolchain/gcc.h"

#include "toolchain/libc.h"
#include "toolchain/process.h"

// These come before the user's flags. None changes what a program means.
static const char *const default_flags[] = {
    // Code at fixed addresses translates best.
    "-fno-pie",
    "-mno-shared",
    "-mplt",
    // Ordering instructions for a MIPS pipeline only keeps more values alive.
    "-fno-delayed-branch",
    "-fno-schedule-insns",
    "-fno-schedule-insns2",
    // Paths that share no code can move into methods of their own, as an interpreter's cases must.
    "-fno-crossjumping",
    "-fno-tree-tail-merge",
    "-fno-code-hoisting",
    "-fno-gcse",
};

// GCC has @try only on request, and warns of the request in files of any other language.
static const char objc_specs[] = "*cc1_options:\n+ %{,objective-c|,objective-c++:-fobjc-exceptions}\n";

// The C driver compiles them all, each by its extension: g++ would take a .c file for C++.
static const struct {
    const char *package; // Debian's, less the target
    const char *program; // the package's own, if it has no driver of its name
    const char *libraries[2];
} front_ends[LANGUAGE_COUNT] = {
    [LANGUAGE_C] = {"gcc", NULL, {NULL}},
    [LANGUAGE_CXX] = {"g++", NULL, {"-lstdc++"}},
    [LANGUAGE_FORTRAN] = {"gfortran", NULL, {"-lgfortran"}},
    [LANGUAGE_OBJC] = {"gobjc", "cc1obj", {"-lobjc"}},
    [LANGUAGE_OBJCXX] = {"gobjc++", "cc1objplus", {"-lobjc", "-lstdc++"}},
};

static const char *target_of(const Job *job) { return job->big_endian ? "mips-linux-gnu" : "mipsel-linux-gnu"; }

static const char *tool(Arena *arena, const Job *job, const char *name) {
    return arena_printf(arena, "%s-%s", target_of(job), name);
}

bool gcc_is_installed(Arena *arena, const Job *job, Language language) {
    const char *program = front_ends[language].program;
    if (!program) {
        return process_is_on_path(arena, tool(arena, job, front_ends[language].package));
    }
    const char *query[] = {tool(arena, job, "gcc"), arena_printf(arena, "-print-prog-name=%s", program), NULL};
    return process_output(arena, query)[0] == '/';
}

static bool check_installed(Arena *arena, const Job *job, Error *error) {
    for (Language language = 0; language < LANGUAGE_COUNT; language++) {
        const char *package = front_ends[language].package;
        if (package && (language == LANGUAGE_C || job_has(job, language)) && !gcc_is_installed(arena, job, language)) {
            const char *lack = front_ends[language].program
                                   ? "is missing"
                                   : arena_printf(arena, "%s is not on PATH", tool(arena, job, package));
            return FAIL(error, "the %s cross compiler %s; install it with `apt install %s-%s`",
                        language_title(language), lack, package, target_of(job));
        }
    }
    return true;
}

// An object file may be of any language. The linker takes nothing from a library that the program doesn't use.
static void add_libraries(Arena *arena, const Job *job, Arguments *command) {
    for (Language language = 0; language < LANGUAGE_COUNT; language++) {
        const char *const *libraries = front_ends[language].libraries;
        if (libraries[0] &&
            (job_has(job, language) || (job_has(job, LANGUAGE_OBJECT) && gcc_is_installed(arena, job, language)))) {
            arguments_append(arena, command, libraries, libraries[1] ? 2 : 1);
            VEC_PUSH(arena, command, "-lm");
        }
    }
}

bool gcc_command(Arena *arena, const Job *job, const char *folder, Arguments *command, Error *error) {
    if (!check_installed(arena, job, error)) {
        return false;
    }
    // The linker would only warn, and doubles would then be passed in the wrong registers.
    if (job->soft_float && !job->stops_early && !job->no_libraries) {
        return FAIL(error, "Debian's C library is not built for -msoft-float; drop the flag, or use --toolchain zig");
    }
    VEC_PUSH(arena, command, tool(arena, job, "gcc"));
    arguments_append(arena, command, default_flags, COUNT_OF(default_flags));
    if (job_has(job, LANGUAGE_OBJC) || job_has(job, LANGUAGE_OBJCXX)) {
        const char *specs = arena_printf(arena, "%s/objc.specs", folder);
        if (!scratch_write(specs, objc_specs, error)) {
            return false;
        }
        VEC_PUSH(arena, command, arena_printf(arena, "-specs=%s", specs));
    }
    arguments_append(arena, command, job->arguments.items, job->arguments.count);
    if (job->libc == LIBC_MUSL) {
        libc_add_musl_flags(arena, command);
    } else if (!job->stops_early && !job->no_libraries) {
        add_libraries(arena, job, command);
    }
    VEC_PUSH(arena, command, "-static");
    VEC_PUSH(arena, command, "-no-pie"); // overrules a -pie, which no static link can honour
    return true;
}
