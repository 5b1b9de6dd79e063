// Threads, their stacks and handles, and stopping them all.
//
// A thread is either running, and may touch the heap, or safe: in native code or waiting. The world stops when all
// threads but one are safe. Running code polls at each call and each backward jump.
//
// Java frames have a stack of their own. Slots grow up from its start, and Frame records down from its end:
//
//   | caller's locals, operands | arguments = callee's locals, operands | ... gap ... | callee | caller | ...
//
// One test, that the gap is at least `stack_gap`, finds both an overflow and a request to stop.
#pragma once

#include "jvm/class/class.h"
#include "jvm/vm.h"

typedef struct {
    Method *method; // null in the record that a call from C leaves below its callee, and for compiled code
    const Insn *pc; // up to date only while the frame calls out
    Slot *slots;
} Frame;

// The values of Thread.threadStatus.
typedef enum {
    STATUS_NEW = 0,
    STATUS_TERMINATED = 0x2,
    STATUS_RUNNABLE = 0x5,
    STATUS_SLEEPING = 0xe1,
    STATUS_WAITING = 0x191,
    STATUS_TIMED_WAITING = 0x1a1,
    STATUS_PARKED = 0x291,
    STATUS_TIMED_PARKED = 0x2a1,
    STATUS_BLOCKED = 0x401,
} ThreadStatus;

// The gap has room for the biggest frame, so a call needn't know its callee's size.
enum { FRAME_SLOT_LIMIT = 65535, STACK_GAP = (FRAME_SLOT_LIMIT + 1024) * sizeof(Slot) };

#define NO_DEADLINE INT64_MAX

// These are never freed, only used again, so a stale pointer can cause no more than a spurious wake-up.
struct Thread {
    JNIEnv env; // first, so that a JNIEnv * is a Thread *
    intptr_t stack_gap;
    uintptr_t native_limit; // compiled code polls if its stack pointer is below this
    uint8_t *cards;
    char *allocation_next;
    char *allocation_end;
    Frame *frame;
    Object *exception;
    Cell *handles_next;
    uint32_t thin_lock; // the lock word of an object that it holds once
    uint32_t is_running;

    Cell *handles_floor; // where the current native method's handles start
    Cell *handles;
    Cell *handles_end;
    Cell *freed_handles[16]; // holes that DeleteLocalRef left; some may have been filled or dropped since
    uint32_t freed_count;
    VEC(Cell *) local_frames; // the floors that PushLocalFrame replaced
    Slot *stack;
    Frame *stack_end;
    char *c_stack_limit;
    char *c_stack_middle; // past it the interpreter enters no compiled code, as each way in and out takes much room
    VEC(struct Diversion) diversions; // of compiled frames that may not go on, oldest first
    uint32_t critical_count;          // of JNI's critical regions, inside which it stays running
    uint32_t hash_state;
    Cell object;
    Cell async_exception;
    Cell blocker; // the object whose monitor it waits for or on
    const struct PendingClass *defining;
    bool is_daemon;
    bool is_suspended;
    bool is_making_error;
    pthread_t pthread;
    uint64_t allocated_bytes;
    int64_t blocked_count;
    int64_t waited_count;
    Thread *next;
    Thread *next_waiter;
    bool is_notified;

    // From here on, fields last from one use of the struct to the next.
    uint32_t id;
    pthread_mutex_t mutex;
    pthread_cond_t wake;
    bool has_event;
    bool has_permit;
};

// thread.c

// Changed with both the world's lock and vm_lock, so either is enough to read it.
extern Thread *all_threads;
extern _Thread_local Thread *current_thread;

typedef struct {
    int64_t started;
    int32_t live;
    int32_t peak;
    int32_t daemons;
} ThreadCounts;

extern ThreadCounts thread_counts;

// Makes the calling C thread known, and running, still with no Thread object. Null if memory is short.
Thread *thread_attach(void);
// Makes its Thread object. A null name gets the next "Thread-N".
bool thread_create_object(Thread *t, jobject group, const char *name, bool is_daemon);
// Ends the Java thread, and frees the calling C thread of it.
void thread_detach(Thread *t);
void thread_start(Thread *t, jobject object);
// Null if it has not started, or has ended.
Thread *thread_from(const Object *object);
Thread *thread_with_id(uint32_t id);
void threads_await_last(Thread *t);
void thread_set_status(Thread *t, ThreadStatus status);

// safepoint.c

extern uint32_t world_is_stopping;
void safepoint_block(Thread *t);
// Answers a request. Afterwards the thread may have an exception, from Thread.stop.
void safepoint_poll(Thread *t);
void thread_request_poll(Thread *target);
void world_stop(Thread *t);
void world_resume(void);
// For a thread that is not running: keeps the world from stopping.
void world_lock(void);
void world_unlock(void);

static inline void become_safe(Thread *t) {
    if (LIKELY(!t->critical_count)) {
        STORE_RELEASE(t->is_running, 0);
    }
}

static inline void become_running(Thread *t) {
    STORE_ORDERED(t->is_running, 1);
    if (UNLIKELY(LOAD_ORDERED(world_is_stopping)) && !t->critical_count) {
        safepoint_block(t);
    }
}

// park.c

// Waits, safe, for thread_wake or the deadline, which is by vm_nanos. Returns false at the deadline.
bool thread_await_event(Thread *t, int64_t deadline);
void thread_wake(Thread *target);
void thread_park(Thread *t, int64_t deadline);
void thread_unpark(Thread *target);
void thread_sleep(Thread *t, int64_t millis);
int64_t deadline_after(int64_t count, int64_t nanos_each);
bool thread_is_interrupted(const Thread *t);
// If the thread is interrupted, clears that and throws InterruptedException.
bool thread_check_interrupt(Thread *t, const char *message);

// Local handles last until the native method returns, or to the end of a HANDLE_SCOPE.

static inline jobject handle(Thread *t, Object *object) {
    if (!object) {
        return NULL;
    }
    if (UNLIKELY(t->handles_next == t->handles_end)) {
        vm_fatal("a native method holds too many local references");
    }
    t->handles_next->object = object;
    return t->handles_next++;
}

static inline jobject get_ref(Thread *t, jobject object, size_t offset) {
    return handle(t, ref_at(object->object, offset));
}

// A slot of a frame is a root already.
static inline jobject slot_handle(Slot *slot) { return slot->a ? (jobject)&slot->a : NULL; }

typedef struct {
    Thread *thread;
    Cell *mark;
} HandleScope;

static inline void handle_scope_end(HandleScope *scope) { scope->thread->handles_next = scope->mark; }

#define HANDLE_SCOPE(t)                                                                                                \
    HandleScope handle_scope __attribute__((cleanup(handle_scope_end), unused)) = {(t), (t)->handles_next}

// Drops the handles made since `mark`, and returns a new one for `result`.
static inline jobject handles_keep(Thread *t, Cell *mark, jobject result) {
    Object *object = deref(result);
    t->handles_next = mark;
    return handle(t, object);
}

static inline Thread *vm_enter(JNIEnv *env) {
    become_running((Thread *)env);
    return (Thread *)env;
}

static inline void vm_leave(Thread **t) { become_safe(*t); }

// Opens a function that native code calls: declares `t`, which runs until the function returns.
#define ENTER(env) Thread *t __attribute__((cleanup(vm_leave), unused)) = vm_enter(env)
