// Signals that come by themselves: in a busy loop, and in calls that end or start again.
#include "show.h"

#include <poll.h>
#include <setjmp.h>
#include <signal.h>
#include <sys/time.h>
#include <time.h>

static volatile sig_atomic_t ticks;
static sigjmp_buf out;
static int ends[2];

static void tick(int signal) { ticks += printf("%.0f", 0.0) > 0; }
static void feed(int signal) { write(ends[1], "x", 1); }
static void leave(int signal) { siglongjmp(out, 1); }

static void arm(void (*handler)(int), int flags, int micros, int interval) {
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = handler, .sa_flags = flags}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, interval}, {0, micros}}, NULL);
}

static void count(int signal) { ticks++; }

// Long enough for the JIT to have compiled the loop before the first signal comes.
static void interrupt_a_loop(void) {
    double sum = 0;
    unsigned turns = 0;
    arm(count, 0, 400000, 1000);
    for (; ticks < 20; turns++)
        sum += 0.5;
    arm(count, 0, 0, 0);
    SHOW(sum == turns * 0.5);
    if (!sigsetjmp(out, 1)) {
        arm(leave, 0, 10000, 0);
        for (;;) {
        }
    }
    puts("left an endless loop");
}

static void interrupt_calls(void) {
    char byte;
    struct timespec rest = {0};
    pipe(ends);
    arm(tick, 0, 50000, 0);
    SHOW(read(ends[0], &byte, 1));
    arm(feed, SA_RESTART, 50000, 0);
    SHOW(read(ends[0], &byte, 1));
    arm(tick, SA_RESTART, 50000, 0);
    SHOW(poll(&(struct pollfd){ends[0], POLLIN}, 1, -1));
    arm(tick, SA_RESTART, 50000, 0);
    SHOW(nanosleep(&(struct timespec){100}, &rest));
    SHOW(rest.tv_sec > 50 && rest.tv_sec < 100);
    arm(tick, 0, 50000, 0);
    SHOW(pause());
    SHOW(alarm(100));
    SHOW(alarm(0));
}

static void use_posix_timer(void) {
    sigset_t set;
    siginfo_t info;
    timer_t timer;
    struct itimerspec left;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    sigprocmask(SIG_BLOCK, &set, NULL);
    SHOW(
        timer_create(CLOCK_MONOTONIC, &(struct sigevent){.sigev_signo = SIGUSR1, .sigev_value.sival_int = 77}, &timer));
    SHOW(timer_settime(timer, 0, &(struct itimerspec){{0, 1000000}, {0, 1000000}}, NULL));
    usleep(50000);
    SHOW(sigwaitinfo(&set, &info) == SIGUSR1);
    SHOW(info.si_value.sival_int);
    SHOW(timer_gettime(timer, &left) == 0 && left.it_interval.tv_nsec == 1000000);
    SHOW(timer_delete(timer));
    SHOW(timer_delete(timer));
}

int main(void) {
    setvbuf(stdout, NULL, _IONBF, 0);
    interrupt_a_loop();
    interrupt_calls();
    use_posix_timer();
    alarm(1);
    signal(SIGALRM, SIG_DFL);
    for (;;) {
    }
}
