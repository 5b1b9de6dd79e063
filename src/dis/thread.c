#include "dis/thread.h"

#include "dis/channel.h"
#include "dis/exception.h"
#include "dis/scheduler.h"
#include "dis/sys/process.h"

#include <stdlib.h>

enum { FIRST_FRAMES = 3, DEPTH_LIMIT = 1 << 22, LARGEST_SEGMENT = 1 << 18, SEGMENT_PER_FRAME = 256, ERROR_LIMIT = 512 };

// The start of a segment.
typedef struct {
    uint32_t size, unused;
} Segment;

Thread *running;
Thread *threads;

static Thread *newest;
static int32_t last_id;
static Thread *shading; // the collector's place
static ptrdiff_t shading_frame;

Thread *thread_new(void) {
    Thread *thread = host_new(sizeof *thread);
    thread->frames = thread->top = host_new(FIRST_FRAMES * sizeof(Frame));
    thread->frames_end = thread->frames + FIRST_FRAMES;
    last_id = last_id == INT32_MAX ? 2 : last_id + 1;
    thread->id = last_id;
    thread->process = running ? process_share(running->process) : NULL;
    thread->previous = newest;
    *(newest ? &newest->next : &threads) = thread;
    newest = thread;
    return thread;
}

Thread *thread_find(int32_t id) {
    Thread *thread = newest;
    while (thread && thread->id != id) {
        thread = thread->previous;
    }
    return thread;
}

static Ref segment_new(uint32_t size) {
    Ref segment = heap_new(sizeof(Segment) + (uint64_t)size, KIND_STACK, SHAPE_EMPTY);
    ((Segment *)at(segment))->size = size;
    return segment;
}

// A thread's first segment holds just its first frame, since most threads make few calls. Later ones grow with depth.
static void open_segment(Thread *thread, uint16_t type) {
    uint32_t needed = frame_size(&shapes[type]), depth = (uint32_t)(thread->top - thread->frames);
    if (!thread->spare || ((Segment *)at(thread->spare))->size < needed) {
        uint32_t wanted = depth < LARGEST_SEGMENT / SEGMENT_PER_FRAME ? depth * SEGMENT_PER_FRAME : LARGEST_SEGMENT;
        give(&thread->spare, segment_new(needed + wanted));
    }
    Ref base = thread->spare + sizeof(Segment);
    frame_fill(++thread->top, base, base + ((Segment *)at(thread->spare))->size, type);
    thread->top->flags |= FRAME_OPENS_SEGMENT;
    thread->spare = 0;
}

Ref frame_push(Thread *thread, uint16_t type) {
    size_t count = thread->top + 1 - thread->frames;
    if (thread->top + 1 == thread->frames_end) {
        if (count >= DEPTH_LIMIT) {
            raise_error("out of memory: stack");
        }
        thread->frames = host_resize(thread->frames, 2 * count * sizeof(Frame));
        thread->frames_end = thread->frames + 2 * count;
        thread->top = thread->frames + count - 1;
    }
    if (frame_fits(thread, type)) {
        return frame_push_within(thread, type);
    }
    open_segment(thread, type);
    return thread->top->base;
}

void frame_pop(Thread *thread) {
    const Frame *frame = thread->top--;
    const Shape shape = shapes[frame->type];
    const uint8_t *variables = at(frame->base);
    for (uint32_t i = 0; i < shape.pointer_count; i++) {
        release(*(const Ref *)(variables + shape.pointers[i]));
    }
    if (frame->flags & FRAME_OPENS_SEGMENT) {
        give(&thread->spare, frame->base - sizeof(Segment));
    }
    if (frame->flags & FRAME_CROSSES) {
        Instance *left = thread->instance;
        thread->instance = frame->caller;
        instance_leave(left);
    }
}

void thread_enter(Thread *thread, Instance *instance, const Instruction *entry) {
    instance_enter(instance);
    thread->instance = instance;
    thread->pc = entry;
    thread->top->flags ^= FRAME_UNCALLED | FRAME_CROSSES | FRAME_FIRST;
    thread->top->caller = NULL;
    thread->top->resume = NULL;
}

void thread_spawn(Instance *instance, const Instruction *entry) {
    uint16_t type = running->top->type;
    Ref segment = segment_new(frame_size(&shapes[type]));
    Thread *thread = thread_new();
    thread->spare = segment;
    open_segment(thread, type);
    value_copy(at(thread->top->base), at(running->top->base), &shapes[type]);
    frame_pop(running);
    thread_enter(thread, instance, entry);
    process_adopt(thread);
    make_ready(thread);
}

void thread_end(Thread *thread, const char *cause) {
    channel_stop_waiting(thread);
    process_report_end(thread, cause);
    while (thread->top != thread->frames) {
        frame_pop(thread);
    }
    if (shading == thread) {
        shading = thread->next;
        shading_frame = 0;
    }
    *(thread->previous ? &thread->previous->next : &threads) = thread->next;
    *(thread->next ? &thread->next->previous : &newest) = thread->previous;
    release(thread->spare);
    release(thread->held);
    process_drop(thread->process);
    running = running == thread ? NULL : running;
    free(thread->frames);
    free(thread->error);
    free(thread);
}

const char *thread_error(void) { return running->error ? running->error : ""; }

bool thread_fail(const char *format, ...) {
    char text[ERROR_LIMIT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    free(running->error);
    running->error = host_string(text);
    return false;
}

Ref *thread_hold(Ref ref) {
    give(&running->held, ref);
    return &running->held;
}

void threads_start_shading(void) {
    shading = threads;
    shading_frame = 0;
}

static void shade_instance(const Instance *instance) {
    if (instance) {
        collect_shade(instance->object);
    }
}

int64_t threads_shade_some(void) {
    if (!shading) {
        return 0;
    }
    if (++shading_frame > shading->top - shading->frames) {
        shade_instance(shading->instance);
        collect_shade(shading->held);
        shading = shading->next;
        shading_frame = 0;
        return 4;
    }
    const Frame *frame = &shading->frames[shading_frame];
    const Shape *shape = &shapes[frame->type];
    for (uint32_t i = 0; i < shape->pointer_count; i++) {
        collect_shade(*word_at(frame->base + shape->pointers[i]));
    }
    shade_instance(frame->flags & FRAME_CROSSES ? frame->caller : NULL);
    return 4 + shape->pointer_count;
}
