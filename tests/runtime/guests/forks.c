// Processes: fork under every kind of frame, vfork, spawn, exec, wait, groups and stops.
#include "show.h"

#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>

#define SEPARATE __attribute__((noipa))

static int global = 1;

static int status_of(pid_t child) {
    int status = 0;
    return waitpid(child, &status, 0) == child ? status : -2;
}

// Each frame holds values of every type across the fork.
SEPARATE static double descend(int depth, long long wide, float single, pid_t *child) {
    double own = depth * 1.5 + single;
    if (depth == 0) {
        *child = fork();
        return own;
    }
    double sum = 0;
    for (int i = 0; i < 3; i++)
        sum += i == 1 ? descend(depth - 1, wide * 3 + i, single / 2, child) : (double)(wide >> 33);
    return sum + own;
}

static void keep_frames(void) {
    pid_t child;
    double result = descend(20, 0x123456789LL, 3.0f, &child);
    if (child == 0) {
        global = 2;
        printf("child has %.3f\n", result);
        exit(7);
    }
    SHOW(status_of(child));
    printf("parent has %.3f and %d\n", result, global);
}

static pid_t sorter = -1;

static int compare(const void *a, const void *b) {
    if (sorter < 0 && (sorter = fork()) > 0)
        SHOW(status_of(sorter));
    return *(const int *)a - *(const int *)b;
}

static void fork_in_callback(void) {
    int numbers[] = {5, 3, 9, 1, 7};
    qsort(numbers, 5, sizeof *numbers, compare);
    printf("%s sorted %d %d %d\n", sorter ? "parent" : "child", numbers[0], numbers[2], numbers[4]);
    if (!sorter)
        exit(0);
}

static jmp_buf back;

SEPARATE static void fork_and_jump(void) {
    pid_t child = fork();
    if (child)
        SHOW(status_of(child));
    longjmp(back, child ? 1 : 2);
}

static void jump_across_fork(void) {
    int how = setjmp(back);
    if (!how)
        fork_and_jump();
    printf("jumped with %d\n", how);
    if (how == 2)
        _exit(3);
}

static int hop(int n);
static int (*volatile next_hop)(int) = hop;

SEPARATE static int hop(int n) {
    if (n == 3 && fork() != 0)
        return wait(NULL) > 0 ? 100 : -1;
    return n ? next_hop(n - 1) : 200;
}

static void fork_among_tail_calls(void) {
    int result = next_hop(8);
    printf("tail calls gave %d\n", result);
    if (result == 200)
        exit(0);
}

static void many_generations(void) {
    for (int i = 0; i < 40; i++) {
        pid_t child = fork();
        if (child == 0)
            _exit(fork() ? wait(NULL) > 0 ? i : 99 : 0);
        global += WEXITSTATUS(status_of(child));
    }
    SHOW(global);
}

static void exec_script(void) {
    write_file("script", "#!/bin/sh\necho script got \"$1\" $WORD; exit 4\n");
    write_file("text", "no program\n");
    char *arguments[] = {"script", "one two", NULL};
    char *environment[] = {"WORD=yes", NULL};
    SHOW(execve("script", arguments, environment));
    SHOW(execve("missing", arguments, environment));
    chmod("script", 0755);
    chmod("text", 0755);
    SHOW(execve("text", arguments, environment));
    pid_t child = vfork();
    if (child == 0) {
        execve("script", arguments, environment);
        _exit(127);
    }
    SHOW(status_of(child));
    SHOW(posix_spawn(&child, "script", NULL, NULL, arguments, environment) ? -2 : status_of(child));
    SHOW(system("echo from a shell; exit 5"));
    char line[32];
    FILE *pipe = popen("echo b a | tr ab AB", "r");
    printf("popen read %s", fgets(line, sizeof line, pipe));
    SHOW(pclose(pipe));
    pipe = popen("cat > copied", "w");
    fputs("through a pipe", pipe);
    SHOW(pclose(pipe));
    show_file("copied");
}

static void signal_children(void) {
    int ready[2];
    pipe(ready);
    pid_t child = fork();
    if (child == 0) {
        setpgid(0, 0);
        write(ready[1], "", 1);
        for (volatile int spin = 0;; spin++) {
        }
    }
    char byte;
    read(ready[0], &byte, 1);
    int status = 0;
    siginfo_t info = {0};
    SHOW(getpgid(child) == child);
    SHOW(waitpid(child, &status, WNOHANG));
    SHOW(kill(child, SIGSTOP));
    SHOW(waitpid(child, &status, WUNTRACED) == child && WIFSTOPPED(status) && WSTOPSIG(status) == SIGSTOP);
    SHOW(kill(child, SIGCONT));
    SHOW(waitpid(child, &status, WCONTINUED) == child && WIFCONTINUED(status));
    SHOW(kill(-child, SIGTERM));
    SHOW(waitid(P_PID, child, &info, WEXITED | WNOWAIT));
    SHOW(info.si_code == CLD_KILLED && info.si_status == SIGTERM && info.si_pid == child);
    SHOW(status_of(child));
    SHOW(wait(NULL));
    SHOW(kill(child, 0));
}

static volatile sig_atomic_t ended;

static void note_child(int signal, siginfo_t *info, void *context) { ended = info->si_status; }

static void hear_of_children(void) {
    sigaction(SIGCHLD, &(struct sigaction){.sa_sigaction = note_child, .sa_flags = SA_SIGINFO | SA_RESTART}, NULL);
    if (fork() == 0)
        _exit(42);
    while (!ended) {
    }
    SHOW(ended);
    SHOW(wait(NULL) > 0);
    signal(SIGCHLD, SIG_IGN);
    if (fork() == 0)
        _exit(0);
    SHOW(wait(NULL));
}

int main(void) {
    setvbuf(stdout, NULL, _IONBF, 0);
    keep_frames();
    fork_in_callback();
    jump_across_fork();
    fork_among_tail_calls();
    many_generations();
    exec_script();
    signal_children();
    hear_of_children();
    return 0;
}
