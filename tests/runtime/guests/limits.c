// Uses up processes, threads and descriptors, and then goes on.
#include "show.h"

#include <pthread.h>
#include <sys/wait.h>

static void *idle(void *unused) { return pause() ? unused : NULL; }

int main(int argc, char **argv) {
    int count = 0, status;
    pid_t child;
    setvbuf(stdout, NULL, _IONBF, 0);
    for (; count < 600 && (child = fork()) > 0; count++) {
    }
    if (child == 0) {
        while (getppid() != 1 && access("done", F_OK) != 0)
            usleep(300000);
        _exit(0);
    }
    printf("%d children, then %s\n", count, strerrorname_np(errno));
    write_file("done", "");
    while (wait(&status) > 0)
        count--;
    pthread_attr_t small;
    pthread_t thread;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, 128 << 10);
    while (count < 600 && (status = pthread_create(&thread, &small, idle, NULL)) == 0)
        count++;
    printf("%d threads, then %s\n", count, strerrorname_np(status));
    for (count = 0; dup(1) >= 0; count++) {
    }
    printf("%d descriptors, then %s\n", count, strerrorname_np(errno));
}
