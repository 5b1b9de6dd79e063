// Memory for code. It is only ever added to.
#include "native/emitter.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { CODE_ALIGNMENT = 32 };

const char *cache_next(const NativeCache *cache) { return cache->start + cache->used; }

bool cache_write(NativeCache *cache, Bytes code) {
    if (code.size > cache->size - cache->used ||
        pwrite(cache->file, code.data, code.size, (off_t)cache->used) != (ssize_t)code.size) {
        return false;
    }
    __builtin___clear_cache(cache->start + cache->used, cache->start + cache->used + code.size);
    cache->used += (code.size + CODE_ALIGNMENT - 1) / CODE_ALIGNMENT * CODE_ALIGNMENT;
    return true;
}

// If a standard stream is closed, what is written to it must not land in the code.
static int open_code_file(void) {
    int first = memfd_create("ferry-code", MFD_CLOEXEC);
    int file = first < 0 ? -1 : fcntl(first, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (first >= 0) {
        close(first);
    }
    return file;
}

// perf reads a map of symbols only for anonymous memory. It doesn't hear of a mapping that is moved over some.
static char *map_code(int file, size_t size) {
    void *code = mmap(NULL, size, PROT_READ | PROT_EXEC, MAP_SHARED, file, 0);
    void *place = mmap(NULL, size, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return code == MAP_FAILED || place == MAP_FAILED ? MAP_FAILED
                                                     : mremap(code, size, size, MREMAP_MAYMOVE | MREMAP_FIXED, place);
}

bool native_cache_open(NativeCache *cache, const NativeClient *client, size_t size, Error *error) {
    size = size / CODE_ALIGNMENT * CODE_ALIGNMENT;
    *cache = (NativeCache){.client = *client, .file = open_code_file(), .size = size};
    cache->start = cache->file < 0 ? MAP_FAILED : map_code(cache->file, size);
    cache->codes = mmap(NULL, size / CODE_ALIGNMENT * sizeof(NativeCode), PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (cache->start == MAP_FAILED || cache->codes == MAP_FAILED) {
        return FAIL(error, "cannot map memory for code: %s", strerror(errno));
    }
    Arena arena = {0};
    Emitter e = {.arena = &arena, .cache = cache, .sections = {{.arena = &arena}}};
    cpu_stubs(&e, &cache->stubs);
    bool is_written = cache_write(cache, writer_bytes(&e.sections[MAIN_SECTION]));
    arena_free(&arena);
    return is_written || FAIL(error, "there is no room for code");
}

const NativeCode *native_code_at(const NativeCache *cache, const void *address) {
    const NativeCode *code = cache->codes;
    uint32_t count = __atomic_load_n(&cache->count, __ATOMIC_ACQUIRE);
    if (!count) {
        return NULL;
    }
    // A return address may be the end of its function, but never the start.
    for (; count > 1; count -= count / 2) {
        code += code[count / 2].start < (const char *)address ? count / 2 : 0;
    }
    return (uintptr_t)address - (uintptr_t)code->start - 1 < code->size ? code : NULL;
}

void native_code_retire(NativeCode *code) {
    free((void *)code->sites);
    *code = (NativeCode){.start = code->start};
}
