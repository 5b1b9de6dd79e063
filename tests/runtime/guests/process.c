// Arguments, environment, identity, clocks and random bytes.
#include "show.h"

#include <sys/auxv.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>

static double seconds(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void clocks(void) {
    struct timeval day;
    struct timespec resolution;
    struct stat s;
    gettimeofday(&day, NULL);
    write_file("now", "");
    stat("now", &s);
    SHOW(labs(day.tv_sec - s.st_mtime) < 100 && labs(time(NULL) - s.st_mtime) < 100);
    double start = seconds(CLOCK_MONOTONIC);
    SHOW(usleep(20000));
    SHOW(seconds(CLOCK_MONOTONIC) - start >= 0.02);
    SHOW(nanosleep(&(struct timespec){0, 2000000000}, NULL));
    SHOW(clock_getres(CLOCK_REALTIME, &resolution));
    SHOW(clock_gettime(99, &resolution));
    for (clock_t before = clock(); clock() == before;)
        continue;
    struct rusage usage;
    SHOW(getrusage(RUSAGE_SELF, &usage));
}

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++)
        printf("[%s]\n", argv[i]);
    printf("[%s]\n", getenv("GREETING"));
    SHOW(getauxval(AT_PAGESZ));
    SHOW(getuid());
    SHOW(getegid());
    SHOW(getgroups(0, NULL));
    SHOW(getppid());
    SHOW(getpid() == gettid());
    SHOW(wait(NULL));
    SHOW(syscall(4999));
    struct utsname names;
    uname(&names);
    printf("%s %s %s\n", names.sysname, names.nodename, names.machine);
    char first[16] = "", second[16] = "";
    SHOW(getrandom(first, sizeof first, 0) + getrandom(second, sizeof second, 0));
    SHOW(memcmp(first, second, sizeof first) != 0);
    clocks();
    return 256 + 42;
}
