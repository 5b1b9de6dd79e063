// `ferry java`: starts the JDK's launcher, which reads java's arguments, on Ferry's libjvm.so.
#include "cli/commands.h"
#include "jvm/jdk.h"
#include "toolchain/arguments.h"
#include "toolchain/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int run_java(Arena *arena, const char *const *arguments, Error *error) {
    const char *home = jdk_find(arena, error);
    const char *folder = home && jdk_check(arena, home, error) ? process_installed_file(arena, "", error) : NULL;
    if (!folder) {
        return EXIT_FAILURE;
    }
    Arguments command = {0};
    VEC_PUSH(arena, &command, arena_printf(arena, "%s/bin/java", home));
    VEC_PUSH(arena, &command, arena_printf(arena, "-XXaltjvm=%s", folder));
    do {
        VEC_PUSH(arena, &command, *arguments);
    } while (*arguments++);
    fflush(stdout);
    execv(command.items[0], (char *const *)command.items);
    error_set(error, "cannot run %s: %s", command.items[0], strerror(errno));
    return EXIT_FAILURE;
}

const Command java_command = {
    .name = "java",
    .summary = "Run a Java program on Ferry's own JVM",
    .help = "Usage: ferry java [OPTIONS] -jar FILE [ARGUMENTS]\n"
            "       ferry java [OPTIONS] CLASS [ARGUMENTS]\n\n"
            "Runs a Java program on Ferry's JVM, with the class library of the JDK 17 in JAVA_HOME or on PATH.\n"
            "It takes java's arguments, which `ferry java -help` lists. These matter most to the machine:\n\n"
            "  -XmxSIZE             The most heap to use; by default a quarter of the memory\n"
            "  -XssSIZE             Each thread's stack; by default 1m\n"
            "  -verbose:class       Print each class that is loaded or unloaded\n"
            "  -verbose:gc          Print each collection\n"
            "  -XX:+CollectAlways   Collect garbage at every allocation, to find faults in native code\n",
    .run = run_java,
    .forwards_version = true,
};
