// Shared mappings: with the file, with each other, and with children.
#include "show.h"

#include <pthread.h>
#include <semaphore.h>
#include <sys/mman.h>
#include <sys/wait.h>

static void share_a_file(void) {
    write_file("file", "0123456789");
    int fd = open("file", O_RDWR);
    char *first = mmap(NULL, 8192, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    char *second = mmap(NULL, 8192, PROT_READ, MAP_SHARED, open("file", O_RDONLY), 0);
    memcpy(first + 7, "abc", 3);
    __sync_synchronize();
    printf("%s\n", second);
    show_file("file");
    SHOW(pwrite(fd, "XY", 2, 1));
    SHOW(pwrite(fd, "far", 3, 5000));
    printf("%s %s\n", first, first + 5000);
    close(fd);
    first[0] = '!';
    SHOW(msync(first, 4096, MS_SYNC));
    SHOW(munmap(first, 4096));
    first[5001] = 'o';
    SHOW(munmap(first + 4096, 4096));
    SHOW(sched_yield());
    printf("%s %s\n", second, second + 5000);
}

static void share_with_children(void) {
    struct {
        pthread_mutex_t mutex;
        sem_t done;
        int locked, atomic;
        volatile int flag;
    } *shared = mmap(NULL, 4096, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutex_init(&shared->mutex, &attributes);
    sem_init(&shared->done, 1, 0);
    for (int child = 0; child < 3; child++) {
        if (fork() == 0) {
            while (!shared->flag) {
            }
            for (int i = 0; i < 5000; i++) {
                pthread_mutex_lock(&shared->mutex);
                shared->locked++;
                pthread_mutex_unlock(&shared->mutex);
                __sync_fetch_and_add(&shared->atomic, 1);
            }
            _exit(sem_post(&shared->done));
        }
    }
    usleep(50000);
    shared->flag = 1;
    for (int child = 0; child < 3; child++)
        sem_wait(&shared->done);
    printf("%d %d\n", shared->locked, shared->atomic);
    while (wait(NULL) > 0) {
    }
}

int main(void) {
    setvbuf(stdout, NULL, _IONBF, 0);
    share_a_file();
    share_with_children();
    return 0;
}
