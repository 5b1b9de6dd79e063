#include "jvm/vm.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

pthread_mutex_t vm_mutex = PTHREAD_MUTEX_INITIALIZER;

void vm_fatal(const char *format, ...) {
    va_list args;
    va_start(args, format);
    fputs("ferry: error: ", stderr);
    vfprintf(stderr, format, args);
    fputc('\n', stderr);
    va_end(args);
    _exit(EXIT_FAILURE);
}

static void *checked(void *memory) {
    if (!memory) {
        vm_fatal("out of memory outside the Java heap");
    }
    return memory;
}

void *vm_alloc(size_t count, size_t size) { return checked(calloc(count ? count : 1, size ? size : 1)); }

char *vm_string(const char *text, size_t length) { return memcpy(vm_alloc(length + 1, 1), text, length); }

void *list_grow(void *items, uint32_t *capacity, size_t item_size) {
    *capacity = *capacity ? *capacity * 2 : 8;
    return checked(reallocarray(items, *capacity, item_size));
}

static void *reserve_at(uintptr_t address, size_t size) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    void *memory = mmap((void *)address, size, PROT_READ | PROT_WRITE, flags, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void *vm_reserve(size_t size) { return reserve_at(0, size); }

void *vm_reserve_below(size_t size, uint64_t limit) {
    const uint64_t step = 256 << 20;
    if (sizeof(void *) == 4) {
        return vm_reserve(size);
    }
    for (uint64_t end = limit; end >= size + step; end -= step) {
        void *memory = reserve_at((uintptr_t)((end - size) / step * step), size);
        if (!memory || (uintptr_t)memory + size <= limit) {
            return memory;
        }
        munmap(memory, size);
    }
    return NULL;
}

void vm_release(void *start, size_t size) {
    size_t page = (size_t)getpagesize();
    char *first = (char *)align_up((uintptr_t)start, page);
    char *end = (char *)start + size;
    char *last = end - (uintptr_t)end % page;
    if (first >= last) {
        memset(start, 0, size);
        return;
    }
    memset(start, 0, (size_t)(first - (char *)start));
    madvise(first, (size_t)(last - first), MADV_DONTNEED);
    memset(last, 0, (size_t)(end - last));
}

int64_t vm_nanos(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

int vm_processors(void) {
    cpu_set_t set;
    if (options.processors > 0) {
        return options.processors;
    }
    return sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : (int)sysconf(_SC_NPROCESSORS_ONLN);
}

enum { TEXT_COUNT = 64 };
static _Thread_local char *texts[TEXT_COUNT];
static _Thread_local unsigned next_text;

char *format_text(const char *format, ...) {
    va_list args;
    va_start(args, format);
    char *text = NULL;
    checked(vasprintf(&text, format, args) < 0 ? NULL : text);
    va_end(args);
    char **place = &texts[next_text++ % TEXT_COUNT];
    free(*place);
    return *place = text;
}

void format_text_free(void) {
    for (size_t i = 0; i < TEXT_COUNT; i++) {
        free(texts[i]);
        texts[i] = NULL;
    }
}
