// Signals that a process sends to itself.
#include "show.h"

#include <setjmp.h>
#include <signal.h>

static sigjmp_buf escape;
static char alternate[1 << 16];

static int is_blocked(int signal) {
    sigset_t set;
    sigprocmask(SIG_BLOCK, NULL, &set);
    return sigismember(&set, signal);
}

static void report(int signal, siginfo_t *info, void *context) {
    char *frame = __builtin_frame_address(0);
    printf("signal %d code %d from self %d blocked %d/%d alternate %d\n", signal, info->si_code,
           info->si_pid == getpid() && context, is_blocked(signal), is_blocked(SIGHUP),
           frame > alternate && frame < alternate + sizeof alternate);
}

static void jump_out(int signal) { siglongjmp(escape, signal); }

static void install(int signal, int flags) {
    struct sigaction action = {.sa_sigaction = report, .sa_flags = SA_SIGINFO | flags};
    sigaddset(&action.sa_mask, SIGHUP);
    sigaction(signal, &action, NULL);
}

static void actions(void) {
    install(SIGUSR1, 0);
    SHOW(raise(SIGUSR1));
    SHOW(kill(getpid(), SIGUSR1));
    SHOW(sigqueue(getpid(), SIGUSR1, (union sigval){7}));
    SHOW(is_blocked(SIGUSR1));
    install(SIGUSR2, SA_NODEFER | (int)SA_RESETHAND);
    SHOW(raise(SIGUSR2));
    SHOW(signal(SIGUSR2, SIG_IGN) == SIG_DFL);
    SHOW(raise(SIGUSR2));
    SHOW(raise(SIGWINCH));
    SHOW(kill(getpid(), 0));
    SHOW(signal(SIGKILL, SIG_IGN) == SIG_ERR);
    SHOW(sigaltstack(&(stack_t){.ss_sp = alternate, .ss_size = sizeof alternate}, NULL));
    install(SIGTERM, SA_ONSTACK);
    SHOW(raise(SIGTERM));
}

static void masks(void) {
    sigset_t set, pending, none;
    sigemptyset(&none);
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    sigprocmask(SIG_BLOCK, &set, NULL);
    raise(SIGUSR1);
    raise(SIGUSR1);
    SHOW((sigpending(&pending), sigismember(&pending, SIGUSR1)));
    SHOW(sigsuspend(&none));
    SHOW(is_blocked(SIGUSR1));
    raise(SIGUSR1);
    SHOW(sigtimedwait(&set, NULL, &(struct timespec){0, 1000}));
    SHOW(sigtimedwait(&set, NULL, &(struct timespec){0, 1000}));
    raise(SIGUSR1);
    SHOW(sigprocmask(SIG_UNBLOCK, &set, NULL));
}

__attribute__((noipa)) static void overflow(void) { __asm__ volatile("add $t0, %0, %0" : : "r"(0x7fffffff) : "t0"); }

static void jumps(void) {
    signal(SIGINT, jump_out);
    signal(SIGFPE, jump_out);
    if (sigsetjmp(escape, 1) == 0)
        SHOW(raise(SIGINT));
    SHOW(is_blocked(SIGINT));
    if (sigsetjmp(escape, 1) == 0)
        overflow();
    puts("survived");
}

int main(void) {
    actions();
    masks();
    jumps();
    install(SIGABRT, 0);
    setvbuf(stdout, NULL, _IONBF, 0);
    abort();
}
