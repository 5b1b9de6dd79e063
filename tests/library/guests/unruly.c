/* Ways for a library to misbehave. */
#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static jmp_buf escape;

int answer(void) { return 42; }
__attribute__((noinline)) static void poke(volatile int *place) { *place = 1; }
int write_wild(unsigned address) {
    poke((int *)address);
    return answer() + address;
}
void scribble(void) {
    for (volatile char *p = (char *)&escape;; p++)
        *p = -1;
}
int divide(int a, int b) { return a / b; }
void spin(void) {
    for (;;)
        __asm__ volatile("");
}
void doze(void) {
    for (;;)
        sleep(100);
}
int recurse(int depth) {
    volatile char frame[64] = {depth};
    return recurse(depth + 1) + frame[0];
}
void leave(int status) { exit(status); }
void give_up(void) { abort(); }

int hoard_megabytes(void) {
    int count = 0;
    for (char *volatile block; (block = malloc(1 << 20)); count++)
        memset(block, 1, 1 << 20);
    return count;
}

int first_byte(const char *path) {
    unsigned char byte;
    int file = open(path, O_RDONLY);
    return file >= 0 && read(file, &byte, 1) == 1 && close(file) == 0 ? byte : -errno;
}

int create(const char *path) { return creat(path, 0600) >= 0 ? 0 : -errno; }

int dial_loopback(int port) {
    struct sockaddr_in address = {AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    int end = socket(AF_INET, SOCK_STREAM, 0);
    return end >= 0 && connect(end, (struct sockaddr *)&address, sizeof address) == 0 ? 0 : -errno;
}

const char *variable(const char *name) { return getenv(name); }
void say(const char *text) { printf("%s", text); }
int try_fork(void) {
    int pid = fork();
    if (pid == 0)
        _exit(0);
    return pid < 0 ? -errno : 0;
}

static void *square(void *number) { return (void *)((long)number * (long)number); }

int square_in_thread(int number) {
    pthread_t thread;
    void *result;
    int failure = pthread_create(&thread, NULL, square, (void *)number);
    return failure ? -failure : (pthread_join(thread, &result), (int)result);
}

int guard(void (*body)(void)) {
    if (setjmp(escape))
        return 1;
    body();
    return 0;
}
void jump_out(void) { longjmp(escape, 1); }
