// Uses the standard streams in the way that its argument names.
#include "show.h"

#include <poll.h>

static void describe(void) {
    for (int fd = 0; fd < 2; fd++) {
        struct stat s;
        fstat(fd, &s);
        fprintf(stderr, "%d: type %o terminal %d position %ld\n", fd, s.st_mode & S_IFMT, isatty(fd),
                (long)lseek(fd, 0, SEEK_CUR));
    }
}

static void copy(void) {
    char buffer[5000];
    struct pollfd input = {0, POLLIN, 0};
    for (ssize_t count; poll(&input, 1, -1) == 1 && (count = read(0, buffer, sizeof buffer)) > 0;)
        fwrite(buffer, 1, (size_t)count, stdout);
}

static void seek(void) {
    char line[100];
    fseek(stdin, -6, SEEK_END);
    printf("....%s", fgets(line, sizeof line, stdin));
    fseek(stdout, 1, SEEK_SET);
    fputs("ok", stdout);
    fseek(stdin, 2, SEEK_SET);
}

// On a terminal each line comes out at once; otherwise _exit loses it.
static void prompt(void) {
    char line[100];
    printf("got %s", fgets(line, sizeof line, stdin));
    _exit(0);
}

int main(int argc, char **argv) {
    const char *mode = argv[argc - 1];
    describe();
    if (strcmp(mode, "copy") == 0)
        copy();
    if (strcmp(mode, "seek") == 0)
        seek();
    if (strcmp(mode, "prompt") == 0)
        prompt();
    while (strcmp(mode, "flood") == 0)
        puts("yes");
}
