// Copies of descriptors, pipes, and waiting on them.
#include "show.h"

#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/select.h>

static char buffer[100000];

static void copies(void) {
    write_file("a", "abcdef");
    int fd = open("a", O_RDONLY | O_CLOEXEC), copy = dup(fd);
    SHOW(copy - fd);
    SHOW(read(fd, buffer, 2));
    SHOW(lseek(copy, 0, SEEK_CUR));
    SHOW(fcntl(fd, F_GETFD));
    SHOW(fcntl(copy, F_GETFD));
    SHOW(fcntl(fd, F_GETFL) & O_ACCMODE);
    SHOW(fcntl(fd, F_DUPFD_CLOEXEC, 20));
    SHOW(dup2(fd, 40));
    SHOW(dup2(fd, fd) == fd);
    SHOW(dup2(77, 77));
    SHOW(dup2(fd, -1));
    SHOW(dup3(fd, fd, 0));
    SHOW(close(fd));
    SHOW(read(40, buffer, 10));
    fflush(stdout);
    int saved = dup(1);
    dup2(creat("out", 0600), 1);
    dprintf(open("/dev/stdout", O_WRONLY), "redirected");
    dup2(saved, 1);
    show_file("out");
}

static int events(int fd, int milliseconds) {
    struct pollfd wait = {fd, POLLIN | POLLOUT, 0};
    poll(&wait, 1, milliseconds);
    return wait.revents;
}

static int selected(int fd) {
    fd_set set;
    FD_ZERO(&set);
    FD_SET(fd, &set);
    return select(fd + 1, &set, NULL, NULL, &(struct timeval){0, 2000}) * 10 + FD_ISSET(fd, &set);
}

static void pipes(void) {
    int ends[2], count;
    SHOW(pipe(ends));
    SHOW(events(ends[0], 5));
    SHOW(selected(ends[0]));
    SHOW(write(ends[1], "abc", 3));
    SHOW(events(ends[0], -1));
    SHOW(selected(ends[0]));
    SHOW((ioctl(ends[0], FIONREAD, &count), count));
    SHOW(lseek(ends[0], 0, SEEK_SET));
    SHOW(close(ends[1]));
    SHOW(read(ends[0], buffer, 10));
    SHOW(events(ends[0], -1));
    SHOW(read(ends[0], buffer, 10));
    SHOW(events(500, 0));

    SHOW(pipe2(ends, O_NONBLOCK));
    SHOW(read(ends[0], buffer, 1));
    SHOW(write(ends[1], buffer, sizeof buffer));
    SHOW(write(ends[1], buffer, 1));
    SHOW(events(ends[1], 0));
    signal(SIGPIPE, SIG_IGN);
    close(ends[0]);
    SHOW(write(ends[1], buffer, 1));
}

static void limit(void) {
    SHOW(setrlimit(RLIMIT_NOFILE, &(struct rlimit){64, 64}));
    int last = 0;
    for (int fd; (fd = dup(0)) >= 0;)
        last = fd;
    SHOW(last);
    SHOW(open("a", O_RDONLY));
}

int main(void) {
    copies();
    pipes();
    limit();
}
