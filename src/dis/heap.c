// Hands out the region's pages, and the cells in them.
#include "dis/heap.h"

#include "dis/collect.h"
#include "dis/exception.h"
#include "disfile/module.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

//   | zeros | zeros, no access | pages in use | no access ...            | no access: any offset in a type |
//           0                  FIRST_PAGE                                REGION_MASK
//
// The zeros let nil be read as an empty string or array.
enum {
    ZEROS = 1 << 16,
    FIRST_PAGE = 2 * ZEROS / PAGE_BYTES,

    PAGE_LIMIT = (REGION_MASK >> PAGE_BITS) + 1,
    GROWTH_PAGES = 64,
    SMALL_LIMIT = PAGE_BYTES / 2,
    LARGE_CLASS = 0,
    RETURN_TO_HOST_BYTES = 32 << 20,
};

// All that an offset in a type can reach, and on 64 bits, an index in compiled code.
#define REACH ((size_t)REGION_MASK + 1 + 4 * DIS_TYPE_SIZE_LIMIT + (sizeof(void *) == 8 ? UINT32_MAX : 0))

Heap heap;

static Page no_room;
static Page *waiting[SIZE_CLASS_COUNT]; // pages with free cells
static uint64_t taken[PAGE_LIMIT / 64];
static uint32_t lowest_free = FIRST_PAGE;

_Noreturn void heap_corrupt(void) {
    static const char message[] = "ferry: error: a module used a forged or stale reference; the machine is stopped\n";
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    _exit(EXIT_FAILURE);
}

static void on_fault(int number, siginfo_t *info, void *context) {
    (void)context;
    if ((uintptr_t)info->si_addr - (uintptr_t)(heap.region - ZEROS) < ZEROS + REACH) {
        heap_corrupt();
    }
    signal(number, SIG_DFL);
}

bool heap_start(size_t limit) {
    int flags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;
    uint8_t *start = mmap(NULL, HOST_WORD_BELOW + REACH, PROT_NONE, flags, -1, 0);
    Page *pages = calloc(PAGE_LIMIT, sizeof(Page));
    heap =
        (Heap){.region = start + HOST_WORD_BELOW, .pages = pages, .black = 1, .page_count = FIRST_PAGE, .limit = limit};
    for (int i = 0; i < SIZE_CLASS_COUNT; i++) {
        heap.filling[i] = &no_room;
    }
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
    sigaction(SIGSEGV, &action, NULL);
    sigaction(SIGBUS, &action, NULL);
    return start != MAP_FAILED && pages && mprotect(heap.region - ZEROS, 2 * (size_t)ZEROS, PROT_READ) == 0 &&
           mprotect(start, 1, PROT_READ | PROT_WRITE) == 0;
}

static void mark_pages(uint32_t first, uint32_t count, bool is_taken) {
    for (uint32_t page = first; page < first + count; page++) {
        taken[page / 64] = (taken[page / 64] & ~(1ULL << page % 64)) | (uint64_t)is_taken << page % 64;
    }
}

// The first run that is long enough, or 0.
static uint32_t find_pages(uint32_t count) {
    uint32_t start = lowest_free;
    for (uint32_t page = start; page < PAGE_LIMIT; page++) {
        if (taken[page / 64] >> page % 64 & 1) {
            page |= taken[page / 64] == UINT64_MAX ? 63 : 0;
            lowest_free = start == lowest_free && (taken[start / 64] >> start % 64 & 1) ? page + 1 : lowest_free;
            start = page + 1;
        } else if (page - start + 1 == count) {
            return start;
        }
    }
    return 0;
}

static bool open_pages(uint32_t end) {
    if (end <= heap.page_count) {
        return true;
    }
    end += GROWTH_PAGES + heap.page_count / 8;
    end = end < PAGE_LIMIT ? end : PAGE_LIMIT;
    if (mprotect(at(heap.page_count << PAGE_BITS), (size_t)(end - heap.page_count) << PAGE_BITS,
                 PROT_READ | PROT_WRITE)) {
        return false;
    }
    heap.page_count = end;
    return true;
}

static Page *take_pages(uint64_t size) {
    uint64_t count = (size + PAGE_BYTES - 1) >> PAGE_BITS;
    uint32_t first = heap.used + (count << PAGE_BITS) <= heap.limit ? find_pages((uint32_t)count) : 0;
    if (!first || !open_pages(first + count)) {
        return NULL;
    }
    mark_pages(first, (uint32_t)count, true);
    heap.used += count << PAGE_BITS;
    return &heap.pages[first];
}

static Ref first_cell(const Page *page) { return ((Ref)(page - heap.pages) << PAGE_BITS) + sizeof(Header); }

static void return_pages(Page *page) {
    uint32_t first = (uint32_t)(page - heap.pages), count = (page->cell_size + PAGE_BYTES - 1) >> PAGE_BITS;
    if (page->cell_size >= RETURN_TO_HOST_BYTES) {
        madvise(at(first << PAGE_BITS), (size_t)count << PAGE_BITS, MADV_DONTNEED);
    }
    mark_pages(first, count, false);
    heap.used -= (size_t)count << PAGE_BITS;
    lowest_free = first < lowest_free ? first : lowest_free;
    *page = (Page){0};
}

static void unlist(Page *page) {
    *(page->previous ? &page->previous->next : &waiting[page->size_class]) = page->next;
    if (page->next) {
        page->next->previous = page->previous;
    }
}

void heap_page_changed(Page *page) {
    if (!page->cell_size || page == heap.filling[page->size_class]) {
        heap_corrupt();
    }
    if (page->used == 0) {
        if (page->has_room) {
            unlist(page);
        }
        return_pages(page);
        return;
    }
    page->has_room = true;
    page->previous = NULL;
    page->next = waiting[page->size_class];
    if (page->next) {
        page->next->previous = page;
    }
    waiting[page->size_class] = page;
}

// Tiny sizes step by 8 bytes. Above them, each doubling has three classes.
static uint32_t size_class_of(uint32_t size, uint32_t *cell_size) {
    static const uint16_t sizes[] = {160,  200,  256,  320,  408,  512,  648,  816,        1024,
                                     1256, 1632, 2048, 2728, 3272, 4096, 5456, SMALL_LIMIT};
    if (size <= TINY_LIMIT) {
        *cell_size = size <= 16 ? 16 : (size + 7) & ~7U;
        return (size + 7) / 8;
    }
    uint32_t index = 0;
    while (sizes[index] < size) {
        index++;
    }
    *cell_size = sizes[index];
    return TINY_LIMIT / 8 + 1 + index;
}

static Page *new_page(uint32_t size_class, uint32_t cell_size) {
    Page *page = take_pages(PAGE_BYTES);
    if (!page) {
        return NULL;
    }
    *page = (Page){.cell_size = cell_size, .size_class = size_class, .has_room = true};
    Ref next = 0;
    for (Ref ref = first_cell(page) + PAGE_BYTES / cell_size * cell_size; ref != first_cell(page); next = ref) {
        ref -= cell_size;
        *header_of(ref) = (Header){0};
        *word_at(ref) = next;
    }
    page->free = next;
    return page;
}

// Makes sure that the page being filled has a free cell.
static bool refill(uint32_t size_class, uint32_t cell_size) {
    Page *full = heap.filling[size_class];
    if (full->free) {
        return true;
    }
    Page *page = waiting[size_class];
    if (page) {
        unlist(page);
    } else if (!(page = new_page(size_class, cell_size))) {
        return false;
    }
    full->used--;
    full->has_room = false;
    page->used++;
    heap.filling[size_class] = page;
    collect_charge((PAGE_BYTES / cell_size + 1 - page->used) * cell_size);
    return true;
}

static Ref take_cell(uint64_t size) {
    if (size > SMALL_LIMIT) {
        Page *page = size < REGION_MASK - PAGE_BYTES ? take_pages(size) : NULL;
        if (!page) {
            return 0;
        }
        *page = (Page){.used = 1, .cell_size = (uint32_t)size, .size_class = LARGE_CLASS};
        collect_charge(size);
        return first_cell(page);
    }
    uint32_t cell_size, size_class = size_class_of((uint32_t)size, &cell_size);
    if (!refill(size_class, cell_size)) {
        return 0;
    }
    Page *page = heap.filling[size_class];
    Ref ref = page->free;
    page->free = *word_at(ref);
    page->used++;
    return ref;
}

Ref heap_take_slowly(uint64_t size) {
    collect_step();
    Ref ref = take_cell(size);
    if (!ref && size <= heap.limit) {
        collect_all();
        ref = take_cell(size);
    }
    if (!ref) {
        raise_error(OUT_OF_MEMORY);
    }
    return ref;
}
