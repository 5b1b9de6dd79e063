// Incremental mark and sweep. What is reachable when a collection starts is kept: every reference that is dropped or
// moved while it marks is shaded. The sweep frees nothing itself. It clears the references in unmarked objects, and
// their counts do the rest.
#include "dis/collect.h"

#include "dis/module.h"
#include "dis/object.h"
#include "dis/thread.h"

#include <time.h>

enum {
    GREY = 3, // black and white are 1 and 2, by turns
    LEAST_THRESHOLD = 4 << 20,
    STEP_WORK = 4096,   // references followed or cells looked at
    BYTES_PER_WORK = 4, // so a collection ends before the heap has grown by half
    ARRAY_CHUNK = 256,
    STRESS_WORK = 8,
};

typedef struct {
    Ref ref;
    uint32_t next_element;
} Grey;

typedef enum { IDLE, MARKING, SWEEPING } Phase;

CollectStatistics collector;

static struct {
    Phase phase;
    size_t threshold;
    int64_t debt; // in units of work
    Grey *greys;
    size_t grey_count, grey_capacity;
    uint32_t page, cell; // the sweep's place
} state;

static bool is_white(Ref ref) { return header_of(ref)->colour == (heap.black ^ GREY); }

static void push_grey(Grey grey) {
    if (state.grey_count == state.grey_capacity) {
        state.grey_capacity = 2 * state.grey_capacity + 256;
        state.greys = host_resize(state.greys, state.grey_capacity * sizeof(Grey));
    }
    state.greys[state.grey_count++] = grey;
}

void collect_shade(Ref ref) {
    if (!ref || !is_white(ref)) {
        return;
    }
    bool is_leaf = header_of(ref)->kind == KIND_STRING;
    header_of(ref)->colour = is_leaf ? heap.black : GREY;
    if (!is_leaf) {
        push_grey((Grey){ref, 0});
    }
}

// A grey object may have been freed since, and its page given to cells of another size.
static bool is_still_grey(Ref ref) {
    uint32_t cell_size = page_of(ref)->cell_size, offset = ref % PAGE_BYTES - sizeof(Header);
    return cell_size && offset % cell_size == 0 && (offset == 0 || offset + cell_size <= PAGE_BYTES) &&
           header_of(ref)->colour == GREY;
}

static int64_t scan(Grey grey) {
    if (!is_still_grey(grey.ref)) {
        return 1;
    }
    Contents contents = object_contents(grey.ref);
    uint32_t end = contents.count;
    if (end > grey.next_element && end - grey.next_element > ARRAY_CHUNK) {
        end = grey.next_element + ARRAY_CHUNK;
        push_grey((Grey){grey.ref, end});
    } else {
        header_of(grey.ref)->colour = heap.black;
    }
    if (contents.link) {
        collect_shade(*contents.link);
    }
    int64_t work = 1;
    for (uint32_t n = grey.next_element; n < end; n++, work += contents.shape->pointer_count) {
        for (uint32_t i = 0; i < contents.shape->pointer_count; i++) {
            collect_shade(*word_at(contents.elements + n * contents.shape->size + contents.shape->pointers[i]));
        }
    }
    return work;
}

static int64_t mark_some(void) {
    if (state.grey_count) {
        return scan(state.greys[--state.grey_count]);
    }
    int64_t work = threads_shade_some();
    if (!work) {
        heap.is_marking = false;
        state.phase = SWEEPING;
        state.page = state.cell = 0;
    }
    return work;
}

static int64_t break_up(Ref ref) {
    header_of(ref)->colour = heap.black;
    Contents contents = object_contents(ref);
    retain(ref);
    if (contents.link) {
        give(contents.link, 0);
    }
    for (uint32_t n = 0; n < contents.count; n++) {
        clear_fields(at(contents.elements + n * contents.shape->size), contents.shape);
    }
    release(ref);
    return 2 + contents.count;
}

// Lets the heap double, but starts early enough to end below the limit.
static void finish(void) {
    size_t room = (heap.limit - heap.used) / 3;
    state.threshold = heap.used + (heap.used < room ? heap.used : room);
    state.phase = IDLE;
    state.debt = 0;
    collector.cycles++;
}

static int64_t sweep_some(void) {
    if (state.page == heap.page_count) {
        finish();
        return 0;
    }
    uint32_t cell_size = heap.pages[state.page].cell_size;
    int64_t work = 1;
    for (; cell_size && (state.cell == 0 || ((uint64_t)state.cell + 1) * cell_size <= PAGE_BYTES); work++) {
        Ref ref = (state.page << PAGE_BITS) + state.cell++ * cell_size + sizeof(Header);
        if (is_white(ref)) {
            return work + break_up(ref);
        }
    }
    state.page++;
    state.cell = 0;
    return work;
}

static Pin pins = {&pins, &pins, 0};

void collect_pin(Pin *pin) {
    *pin = (Pin){pins.next, &pins, 0};
    pin->next->previous = pin;
    pins.next = pin;
}

void collect_unpin(Pin *pin) {
    pin->previous->next = pin->next;
    pin->next->previous = pin->previous;
}

static void start(void) {
    heap.black ^= GREY;
    heap.is_marking = true;
    state.phase = MARKING;
    threads_start_shading();
    modules_shade();
    for (const Pin *pin = pins.next; pin != &pins; pin = pin->next) {
        collect_shade(pin->ref);
    }
}

static void work_for(int64_t budget) {
    while (budget > 0 && state.phase != IDLE) {
        budget -= state.phase == MARKING ? mark_some() : sweep_some();
    }
}

static uint64_t processor_time(void) {
    struct timespec now = {0};
    if (collector.is_timed) {
        clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    }
    return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

static void note_pause(uint64_t began) {
    uint64_t taken = processor_time() - began;
    collector.longest_step_ns = taken > collector.longest_step_ns ? taken : collector.longest_step_ns;
    collector.steps++;
}

void collect_charge(uint64_t size) {
    state.debt += state.phase == IDLE ? 0 : (int64_t)(size / BYTES_PER_WORK);
    collector.peak_bytes = heap.used > collector.peak_bytes ? heap.used : collector.peak_bytes;
}

void collect_step(void) {
    size_t least = heap.limit / 2 < LEAST_THRESHOLD ? heap.limit / 2 : LEAST_THRESHOLD;
    bool is_due = state.phase == IDLE ? heap.used > state.threshold && heap.used > least : state.debt > 0;
    if (!is_due && !collector.is_stressed) {
        return;
    }
    uint64_t began = processor_time();
    if (state.phase == IDLE) {
        start();
    }
    state.debt -= STEP_WORK;
    work_for(collector.is_stressed ? STRESS_WORK : STEP_WORK);
    note_pause(began);
}

void collect_all(void) {
    uint64_t began = processor_time();
    work_for(INT64_MAX);
    start();
    work_for(INT64_MAX);
    note_pause(began);
}
