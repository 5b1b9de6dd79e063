// Threads: locks, atomics, thread-local storage, cancellation, signals, and memory that grows under them.
#include "show.h"

#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>

enum { THREADS = 4, ROUNDS = 200000 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_spinlock_t spinlock;
static pthread_barrier_t barrier;
static long locked_count, spun_count;
static atomic_int atomic_count;
static _Atomic unsigned char neighbours[THREADS];
static _Thread_local int own = 10;

static void *count(void *argument) {
    pthread_barrier_wait(&barrier);
    for (int i = 0; i < ROUNDS; i++) {
        pthread_mutex_lock(&mutex);
        locked_count++;
        pthread_mutex_unlock(&mutex);
        if (i % 64 == 0) {
            pthread_spin_lock(&spinlock);
            spun_count++;
            pthread_spin_unlock(&spinlock);
        }
        atomic_count += 257;
        neighbours[(long)argument]++;
        own++;
    }
    return (void *)(long)own;
}

static void count_together(void) {
    pthread_t threads[THREADS];
    pthread_spin_init(&spinlock, 0);
    pthread_barrier_init(&barrier, NULL, THREADS);
    for (long i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, count, (void *)i);
    for (int i = 0; i < THREADS; i++) {
        void *result;
        pthread_join(threads[i], &result);
        printf("%ld %d\n", (long)result, neighbours[i]);
    }
    printf("%ld %ld %d %d\n", locked_count, spun_count, atomic_count, own);
}

static volatile int keeps_going = 1;
static volatile unsigned written;

static void *write_on(void *result) {
    unsigned turns = 0;
    for (; keeps_going; turns++)
        written++;
    *(int *)result = written == turns;
    return NULL;
}

static void grow_under_a_thread(void) {
    int none_lost = 0;
    pthread_t thread;
    pthread_create(&thread, NULL, write_on, &none_lost);
    for (int size = 1; size <= 64; size *= 2)
        ((volatile char *)malloc(size << 20))[0] = 1;
    keeps_going = 0;
    pthread_join(thread, NULL);
    SHOW(none_lost);
}

static void *set_later(void *flag) {
    usleep(100000);
    *(volatile int *)flag = 1;
    return NULL;
}

static void spin_on_the_stack(void) {
    volatile int flag = 0;
    pthread_t thread;
    pthread_create(&thread, NULL, set_later, (void *)&flag);
    while (!flag) {
    }
    SHOW(pthread_join(thread, NULL));
}

static sem_t started;

static void say(void *text) { puts(text); }

// What lies below the stack pointer must not pass for return addresses when the thread is unwound.
__attribute__((noinline)) static void litter(void) {
    volatile int words[1024];
    for (int i = 0; i < 1024; i++)
        words[i] = 8;
}

static void *block(void *how) {
    pthread_cond_t never = PTHREAD_COND_INITIALIZER;
    int ends[2];
    pipe(ends);
    pthread_cleanup_push(say, how);
    sem_post(&started);
    litter();
    switch (*(char *)how) {
    case 'r': read(ends[0], ends, 1); break;
    case 's': sleep(100); break;
    case 'e': pthread_exit(PTHREAD_CANCELED);
    case 'c':
        pthread_mutex_lock(&mutex);
        pthread_cond_wait(&never, &mutex);
        break;
    default:
        pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
        for (;;)
            written++;
    }
    pthread_cleanup_pop(0);
    return NULL;
}

static void cancel(char *how) {
    pthread_t thread;
    void *result;
    pthread_create(&thread, NULL, block, how);
    sem_wait(&started);
    usleep(20000);
    pthread_cancel(thread);
    pthread_join(thread, &result);
    SHOW(result == PTHREAD_CANCELED);
}

static void *await_signal(void *set) {
    int signal;
    sigwait(set, &signal);
    return (void *)(long)signal;
}

static void signal_a_thread(void) {
    sigset_t set;
    pthread_t thread;
    void *result;
    sigemptyset(&set);
    sigaddset(&set, SIGUSR1);
    pthread_sigmask(SIG_BLOCK, &set, NULL);
    pthread_create(&thread, NULL, await_signal, &set);
    kill(getpid(), SIGUSR1);
    pthread_join(thread, &result);
    SHOW((long)result == SIGUSR1);
}

static void *fork_here(void *unused) {
    int status;
    if (fork() == 0)
        _exit(own);
    wait(&status);
    SHOW(WEXITSTATUS(status));
    return unused;
}

static void *outlive_main(void *main_thread) {
    pthread_join(*(pthread_t *)main_thread, NULL);
    puts("main has gone");
    exit(9);
}

int main(void) {
    static pthread_t thread, self;
    setvbuf(stdout, NULL, _IONBF, 0);
    sem_init(&started, 0, 0);
    count_together();
    grow_under_a_thread();
    spin_on_the_stack();
    cancel("read");
    cancel("sleep");
    cancel("exit");
    cancel("loop");
    cancel("condition");
    signal_a_thread();
    pthread_create(&thread, NULL, fork_here, NULL);
    pthread_join(thread, NULL);
    self = pthread_self();
    pthread_create(&thread, NULL, outlive_main, &self);
    pthread_exit(NULL);
}
