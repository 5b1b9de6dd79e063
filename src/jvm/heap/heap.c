// Hands out memory, and decides when to collect and how big the spaces are.
#include "jvm/class/archive.h"
#include "jvm/heap/spaces.h"
#include "jvm/runtime/monitor.h"
#include "jvm/runtime/runtime.h"

enum {
    MEBIBYTE = 1 << 20,
    BUFFER_SIZE = 32 * 1024,
    FIRST_EDEN_SIZE = MEBIBYTE,
    SMALL_EDEN_SIZE = 8 * MEBIBYTE,
    EDEN_LIMIT = 64 * MEBIBYTE,
    FIRST_OLD_LIMIT = 8 * MEBIBYTE,
    STRESS_FULL_INTERVAL = 2048, // allocations
    POISON = 0xdb,
};

Heap heap;
uint8_t *heap_cards;

static struct {
    size_t eden_size; // what it may use, if the heap's limit leaves room
    size_t eden_limit;
    size_t old_limit; // more than this in the old space calls for a full collection
    size_t greatest_size;
    uint64_t count;   // of collections
    int64_t last_end; // by vm_nanos
    int64_t last_full;
    int64_t total_nanos;
} policy;

static size_t min_size(size_t a, size_t b) { return a < b ? a : b; }

static size_t max_size(size_t a, size_t b) { return a > b ? a : b; }

static size_t kept_bytes(void) {
    return space_used(&heap.old) + space_used(&heap.survivors[0]) + space_used(&heap.survivors[1]);
}

static size_t free_bytes(void) { return options.max_heap - min_size(kept_bytes(), options.max_heap); }

static void fit_eden(void) {
    heap.eden.end = heap.eden.start + (min_size(policy.eden_size, free_bytes()) & ~(size_t)(OBJECT_ALIGNMENT - 1));
    heap.eden.end = heap.eden.end < heap.eden.top ? heap.eden.top : heap.eden.end;
}

static char *carve(Space *space, char *start, size_t size) {
    *space = (Space){start, start, start + size};
    return space->end;
}

bool heap_start(Error *error) {
    size_t eden_limit = options.young_size ? options.young_size : EDEN_LIMIT;
    policy.eden_limit = align_up(min_size(eden_limit, options.max_heap / 4), 4 * BUFFER_SIZE);
    policy.eden_size = min_size(options.young_size ? eden_limit : max_size(FIRST_EDEN_SIZE, options.initial_heap / 4),
                                policy.eden_limit);
    policy.old_limit = max_size(FIRST_OLD_LIMIT, options.initial_heap);
    policy.last_end = policy.last_full = vm_nanos();
    size_t survivor_size = policy.eden_limit / 4;
    size_t old_size = align_up(options.max_heap + policy.eden_limit, MEBIBYTE);
    size_t size = old_size + 2 * survivor_size + policy.eden_limit;
    size_t cards = size / CARD_SIZE + 1;
    char *start = vm_reserve_below(size, (uint64_t)1 << (32 + REF_SHIFT));
    uint8_t *card_table = vm_reserve(cards);
    heap.card_objects = vm_reserve(cards * sizeof(Ref));
    heap.destinations = vm_reserve(cards * sizeof(Ref));
    heap.marks = vm_reserve(cards * sizeof(uint64_t));
    if (!start || !card_table || !heap.card_objects || !heap.destinations || !heap.marks) {
        return FAIL(error, "Could not reserve enough space for %zuKB object heap", options.max_heap / 1024);
    }
    heap_cards = (uint8_t *)((uintptr_t)card_table - ((uintptr_t)start >> CARD_SHIFT));
    heap.young_start = carve(&heap.old, start, old_size);
    char *next = carve(&heap.survivors[1], carve(&heap.survivors[0], heap.young_start, survivor_size), survivor_size);
    heap.end = carve(&heap.eden, next, policy.eden_limit);
    fit_eden();
    return true;
}

// In the stress mode, a stale pointer should find poison, not a newer object, so eden isn't used again at once.
static void empty_eden(void) {
    static char *poisoned_to;
    if (options.collect_always) {
        char *from = poisoned_to ? poisoned_to : heap.eden.start;
        memset(from, POISON, (size_t)(heap.eden.top - from));
        poisoned_to = space_used(&heap.eden) < min_size(policy.eden_size, free_bytes()) / 2 ? heap.eden.top : NULL;
    }
    heap.eden.top = poisoned_to ? poisoned_to : heap.eden.start;
}

static void collect(bool is_full, bool clears_soft) {
    int64_t start = vm_nanos();
    size_t before = kept_bytes() + space_used(&heap.eden);
    for (Thread *each = all_threads; each; each = each->next) {
        each->allocated_bytes -= (uint64_t)(each->allocation_end - each->allocation_next);
        each->allocation_next = each->allocation_end = NULL;
    }
    monitors_deflate();
    if (is_full) {
        collect_full(clears_soft);
        policy.old_limit = max_size(max_size(FIRST_OLD_LIMIT, options.initial_heap), kept_bytes() * 2);
    } else {
        collect_young();
    }
    empty_eden();
    int64_t end = vm_nanos();
    // Eden grows while young collections take more than about 3% of the time, but a small heap stays small.
    if (!is_full && policy.count >= 2 && (end - start) * 32 > end - policy.last_end && !options.collect_always) {
        size_t most = min_size(max_size(SMALL_EDEN_SIZE, kept_bytes() / 2), policy.eden_limit);
        policy.eden_size = max_size(policy.eden_size, min_size(policy.eden_size * 2, most));
    }
    if (kept_bytes() + policy.eden_size > policy.greatest_size + MEBIBYTE) {
        policy.greatest_size = kept_bytes() + policy.eden_size;
        archive_release_pages();
    }
    fit_eden();
    policy.count++;
    policy.total_nanos += end - start;
    policy.last_end = end;
    policy.last_full = is_full ? end : policy.last_full;
    if (options.verbose_gc) {
        printf("[gc] %s %zuK->%zuK, eden %zuK, %.3f ms\n", is_full ? "full" : "young", before / 1024,
               kept_bytes() / 1024, policy.eden_size / 1024, (double)(end - start) / 1e6);
        fflush(stdout);
    }
}

static bool is_large(size_t size) { return size > policy.eden_size / 4; }

// Makes room for `size` bytes. Returns false if so little is free that the program would do nothing but collect.
static bool make_room(size_t size) {
    size_t reserve = options.max_heap / 32;
    size_t large = is_large(size) ? size : 0;
    bool is_stressed = options.collect_always && policy.count % STRESS_FULL_INTERVAL == 0;
    collect(false, false);
    if (is_stressed || space_used(&heap.old) + large > policy.old_limit || free_bytes() < size + reserve) {
        collect(true, false);
    }
    if (free_bytes() < size + reserve) {
        collect(true, true);
    }
    if (free_bytes() < size + reserve) {
        return false;
    }
    policy.old_limit = max_size(policy.old_limit, space_used(&heap.old) + large + large / 2);
    return true;
}

static char *take_large(size_t size) {
    vm_lock();
    bool fits = space_used(&heap.old) + size <= policy.old_limit && size + space_used(&heap.eden) <= free_bytes();
    char *memory = fits ? (char *)old_allocate(size) : NULL;
    if (fits) {
        fit_eden();
    }
    vm_unlock();
    return memory;
}

// Takes `size` bytes, and for a small object a new buffer with them.
static char *take(Thread *t, size_t size) {
    if (is_large(size)) {
        char *memory = take_large(size);
        t->allocated_bytes += memory ? size : 0;
        return memory;
    }
    bool wants_buffer = size < BUFFER_SIZE / 8 && !options.collect_always;
    vm_lock();
    char *memory = heap.eden.top;
    size_t taken = min_size(wants_buffer ? BUFFER_SIZE : size, (size_t)(heap.eden.end - memory));
    heap.eden.top += taken >= size ? taken : 0;
    vm_unlock();
    if (taken < size) {
        return NULL;
    }
    t->allocated_bytes += taken;
    if (wants_buffer) {
        t->allocated_bytes -= (uint64_t)(t->allocation_end - t->allocation_next);
        t->allocation_next = memory + size;
        t->allocation_end = memory + taken;
    }
    return memset(memory, 0, taken);
}

Object *heap_allocate_slowly(Thread *t, Class *class, size_t size) {
    bool is_stressed = options.collect_always && LOADED(Thread);
    char *memory = is_stressed ? NULL : take(t, size);
    if (!memory) {
        world_stop(t);
        memory = is_stressed ? NULL : take(t, size); // another thread may have collected meanwhile
        if (!memory && make_room(size)) {
            memory = take(t, size);
        }
        world_resume();
        pending_references_announce();
    }
    if (!memory) {
        throw_out_of_memory(t, "Java heap space");
        return NULL;
    }
    ((Object *)memory)->class_word = class_encode(class);
    return (Object *)memory;
}

void heap_collect(Thread *t) {
    world_stop(t);
    collect(true, false);
    world_resume();
    pending_references_announce();
}

HeapUsage heap_usage(void) {
    size_t used = kept_bytes() + space_used(&heap.eden);
    size_t committed = min_size(policy.old_limit + policy.eden_size, options.max_heap);
    return (HeapUsage){min_size(used, options.max_heap), min_size(max_size(used, committed), options.max_heap),
                       (int64_t)policy.count, policy.total_nanos, policy.last_full};
}
