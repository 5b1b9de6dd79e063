// Threads and their stacks. A frame's variables are in the region, in segments; its return address is on the host.
#pragma once

#include "dis/module.h"

enum {
    FRAME_UNCALLED = 1,
    FRAME_OPENS_SEGMENT = 2,
    FRAME_CROSSES = 4,
    FRAME_FIRST = 8,
    FRAME_HAS_POINTERS = 16,
    FRAME_NESTED = 32, // it is interpreted for a caller that is compiled
};

typedef struct {
    Ref base, end;
    Ref limit; // of its segment
    Ref caller_base;
    uint16_t type;
    uint16_t flags;
    const Instruction *resume;
    Instance *caller; // if it crosses from another instance
} Frame;

typedef struct Ring {
    struct Ring *next, *previous;
} Ring;

// A place in a channel's queue.
typedef struct {
    Ring ring;
    struct Thread *thread;
    Ref value;        // what to send, or where to receive
    int32_t choice;   // in an alt
    int32_t position; // in an array of channels, or -1
} Waiter;

typedef enum {
    THREAD_READY,
    THREAD_SENDING,
    THREAD_RECEIVING,
    THREAD_ALTING,
    THREAD_SLEEPING,
    THREAD_IN_CALL,
    THREAD_DONE
} ThreadState;

typedef struct Thread {
    const Instruction *pc; // the next to run; it is saved before anything that may stop the thread
    Frame *top;            // frames[0] is a base with no variables
    Frame *frames, *frames_end;
    Instance *instance;
    struct Thread *next_ready;
    struct Thread *next, *previous;
    struct Fiber *fiber; // while it waits within a built-in function
    struct Process *process;
    char *error;
    Waiter waiter;
    Waiter *waiters; // &waiter, or more for an alt
    uint32_t waiter_count;
    Ref choice;     // where an alt's result goes
    Ref held;       // an exception in flight, or an object being made
    Ref spare;      // the last segment that it left
    uint32_t timer; // its place among the sleepers
    int32_t id;
    uint8_t state;
    bool is_killed, is_task;
} Thread;

extern Thread *running;
extern Thread *threads; // the oldest first

// With no frames. It shares the running thread's process, and is not yet ready.
Thread *thread_new(void);
Thread *thread_find(int32_t id);
// Starts a thread with the running thread's top frame, which is not yet called.
void thread_spawn(Instance *instance, const Instruction *entry);
void thread_enter(Thread *thread, Instance *instance, const Instruction *entry);
// Drops its frames and frees it. The cause is "" if it ended well.
void thread_end(Thread *thread, const char *cause);

// The running thread's error string, for %r.
const char *thread_error(void);
bool thread_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));
// Takes over a reference, and keeps it reachable until the slot is cleared or an exception is raised.
Ref *thread_hold(Ref ref);

// Returns its address.
Ref frame_push(Thread *thread, uint16_t type);
// Undoes a frame, called or not, and the crossing into it.
void frame_pop(Thread *thread);
// The frame of the running function.
INLINE Frame *frame_current(const Thread *thread) {
    Frame *frame = thread->top;
    while (frame->flags & FRAME_UNCALLED) {
        frame--;
    }
    return frame;
}

INLINE uint32_t frame_size(const Shape *shape) { return (shape->size + 7) & ~7U; }

INLINE void frame_fill(Frame *frame, Ref base, Ref limit, uint16_t type) {
    const Shape *shape = &shapes[type];
    uint32_t count = shape->pointer_count;
    const uint32_t *pointers = shape->pointers;
    uint8_t *variables = at(base);
    frame->base = base;
    frame->end = base + frame_size(shape);
    frame->limit = limit;
    frame->type = type;
    frame->flags = FRAME_UNCALLED | (count ? FRAME_HAS_POINTERS : 0);
    for (uint32_t i = 0; i < count; i++) {
        *(Ref *)(variables + pointers[i]) = 0;
    }
}

INLINE bool frame_fits(const Thread *thread, uint16_t type) {
    return thread->top + 1 != thread->frames_end && frame_size(&shapes[type]) < thread->top->limit - thread->top->end;
}

// The frame must fit.
INLINE Ref frame_push_within(Thread *thread, uint16_t type) {
    Frame *below = thread->top++;
    Ref base = below->end;
    frame_fill(below + 1, base, below->limit, type);
    return base;
}

// The collector's roots, a few at a time. Returns the work done, or 0 when there are no more.
void threads_start_shading(void);
int64_t threads_shade_some(void);
