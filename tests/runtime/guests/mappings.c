// brk, mmap and their kin.
#include "show.h"

#include <sys/mman.h>

enum { PAGE = 4096, RW = PROT_READ | PROT_WRITE, ANONYMOUS = MAP_PRIVATE | MAP_ANONYMOUS };

static long sum(const char *bytes, size_t size) {
    long total = 0;
    for (size_t i = 0; i < size; i++)
        total += bytes[i];
    return total;
}

static void anonymous(void) {
    char *p = mmap(NULL, 8 * PAGE, RW, ANONYMOUS, -1, 0);
    SHOW(sum(p, 8 * PAGE));
    memset(p, 1, 8 * PAGE);
    SHOW(mmap(p + PAGE, PAGE, RW, ANONYMOUS | MAP_FIXED, -1, 0) == p + PAGE);
    SHOW(madvise(p + 2 * PAGE, PAGE, MADV_DONTNEED));
    SHOW(sum(p, 8 * PAGE));
    SHOW(mprotect(p, PAGE, RW));
    SHOW(munmap(p + 1, PAGE));
    SHOW(munmap(p + 6 * PAGE, PAGE));
    SHOW(mremap(p, 6 * PAGE, 9 * PAGE, 0) == MAP_FAILED);
    p = mremap(p, 6 * PAGE, 5000 * PAGE, MREMAP_MAYMOVE);
    SHOW(sum(p, 5000 * PAGE));
    SHOW(munmap(p, 5000 * PAGE));
    SHOW(sum(mmap(NULL, 5000 * PAGE, RW, ANONYMOUS, -1, 0), 5000 * PAGE));
    SHOW((long)mmap(NULL, 0, RW, ANONYMOUS, -1, 0));
}

static void files(void) {
    int fd = open("file", O_WRONLY | O_CREAT, 0600);
    pwrite(fd, "second page", 11, PAGE);
    SHOW((long)mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, fd, 0));
    SHOW((long)mmap(NULL, PAGE, PROT_READ, MAP_PRIVATE, 99, 0));
    fd = open("file", O_RDONLY);
    SHOW((long)mmap(NULL, PAGE, RW, MAP_SHARED, fd, 0));
    char *private = mmap(NULL, 11, RW, MAP_PRIVATE, fd, PAGE);
    private[0] = 'S';
    char *shared = mmap(NULL, PAGE + 11, PROT_READ, MAP_SHARED, fd, 0);
    close(fd);
    printf("%s, %s\n", private, shared + PAGE);
}

static void heap(void) {
    char *start = sbrk(3 * PAGE);
    memset(start, 1, 3 * PAGE);
    SHOW((char *)sbrk(0) - start);
    long total = 0;
    char *grown = NULL;
    for (size_t size = 1000; size < 40000000; size *= 3) {
        grown = realloc(grown, size);
        grown[size - 1] = 1;
        total += grown[size / 3 - 1] == 1 && size > 1000;
        for (int i = 0; i < 50; i++)
            total += sum(calloc(1, 9000), 9000);
    }
    SHOW(total);
}

int main(void) {
    anonymous();
    files();
    heap();
}
