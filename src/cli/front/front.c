// bin/ferry. Loading the libraries of libexec/ferry takes longer than a small Limbo program does, so this static
// program starts the Dis machine and its compiler itself, and hands all else to that one.
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_direct(int argc, char **argv) {
    return argc > 2 && (strcmp(argv[1], "dis") == 0 || strcmp(argv[1], "limbo") == 0) &&
           strcmp(argv[2], "--help") != 0 && strcmp(argv[2], "-h") != 0 && strcmp(argv[2], "--version") != 0;
}

int main(int argc, char **argv) {
    char self[PATH_MAX] = "", path[2 * PATH_MAX];
    (void)!readlink("/proc/self/exe", self, sizeof self - 1);
    bool direct = is_direct(argc, argv);
    snprintf(path, sizeof path, "%s/%s/%s", dirname(dirname(self)), direct ? "lib/ferry" : "libexec",
             direct ? argv[1] : "ferry");
    execv(path, argv + direct);
    fprintf(stderr, "ferry: error: cannot run %s: %s\n", path, strerror(errno));
    return EXIT_FAILURE;
}
