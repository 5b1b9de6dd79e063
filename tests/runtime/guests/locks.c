// Takes record locks as its input says: "set|wait|get r|w|u START LENGTH", or "reopen".
#include "show.h"

static void lock(int fd, const char *verb) {
    char kind;
    struct flock range = {0};
    scanf(" %c %ld %ld", &kind, &range.l_start, &range.l_len);
    range.l_type = kind == 'r' ? F_RDLCK : kind == 'w' ? F_WRLCK : F_UNLCK;
    int command = verb[0] == 's' ? F_SETLK : verb[0] == 'w' ? F_SETLKW : F_GETLK;
    if (fcntl(fd, command, &range) != 0)
        puts(strerrorname_np(errno));
    else
        puts(command == F_GETLK && range.l_type != F_UNLCK ? "held" : "ok");
}

int main(void) {
    setvbuf(stdout, NULL, _IOLBF, 0);
    int fd = open("file", O_RDWR | O_CREAT, 0600);
    for (char verb[8]; scanf("%7s", verb) == 1;) {
        if (strcmp(verb, "reopen") == 0)
            puts(close(open("file", O_RDONLY)) == 0 ? "ok" : "failed");
        else
            lock(fd, verb);
    }
}
