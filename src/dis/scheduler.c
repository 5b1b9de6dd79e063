#include "dis/scheduler.h"

#include "dis/channel.h"
#include "dis/exception.h"
#include "dis/interpret.h"
#include "dis/trace.h"

#include <poll.h>
#include <setjmp.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <time.h>
#include <ucontext.h>

enum { FIBER_STACK = 256 << 10, STACK_GUARD = 64 << 10, TURNS_PER_LOOK = 32, MAIN_THREAD = 1 };

typedef struct Scratch {
    struct Scratch *next;
    _Alignas(8) uint8_t bytes[];
} Scratch;

typedef struct Fiber {
    ucontext_t context;
    jmp_buf unwind;
    Scratch *scratch;
    Thread *thread;
    struct Fiber *next;   // among the idle, or on its condition
    Condition *condition; // that it waits for, or null if it waits for the host
} Fiber;

typedef struct {
    int64_t time;
    Thread *thread;
} Timer;

ReadyQueue ready = {NULL, &ready.first};

static Fiber first_fiber, *fiber = &first_fiber, *idle_fibers;
static ucontext_t caller_context;
static int status;
static Arena arena;
static VEC(Timer) timers; // a binary heap
static VEC(struct pollfd) polls;
static VEC(Thread *) pollers;

void *scratch(size_t size) {
    Scratch *block = host_resize(NULL, sizeof *block + size);
    block->next = fiber->scratch;
    fiber->scratch = block;
    return block->bytes;
}

void scratch_reset(void) {
    while (fiber->scratch) {
        Scratch *next = fiber->scratch->next;
        free(fiber->scratch);
        fiber->scratch = next;
    }
}

int64_t scheduler_clock_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static void put_timer(uint32_t index, Timer timer) {
    timers.items[index] = timer;
    timer.thread->timer = index;
}

// Moves a timer up or down from a hole to its place.
static void settle_timer(uint32_t hole, Timer timer) {
    for (; hole > 0 && timers.items[(hole - 1) / 2].time > timer.time; hole = (hole - 1) / 2) {
        put_timer(hole, timers.items[(hole - 1) / 2]);
    }
    for (uint32_t child; (child = 2 * hole + 1) < timers.count; hole = child) {
        child += child + 1 < timers.count && timers.items[child + 1].time < timers.items[child].time;
        if (timers.items[child].time >= timer.time) {
            break;
        }
        put_timer(hole, timers.items[child]);
    }
    put_timer(hole, timer);
}

static void end_sleep(Thread *thread) {
    Timer last = VEC_POP(&timers);
    if (last.thread != thread) {
        settle_timer(thread->timer, last);
    }
    make_ready(thread);
}

void scheduler_sleep(int32_t milliseconds) {
    VEC_PUSH(&arena, &timers, (Timer){0});
    settle_timer(timers.count - 1,
                 (Timer){scheduler_clock_ns() + (milliseconds > 0 ? milliseconds * 1000000LL : 0), running});
    running->state = THREAD_SLEEPING;
}

static void end_poll(uint32_t index) {
    make_ready(pollers.items[index]);
    polls.items[index] = VEC_POP(&polls);
    pollers.items[index] = VEC_POP(&pollers);
}

// Wakes the threads whose time or file has come. If none is ready, waits for one.
static void look_outside(void) {
    int64_t wait = ready.first ? 0 : timers.count ? timers.items[0].time - scheduler_clock_ns() : INT64_MAX;
    if (polls.count || wait > 0) {
        struct timespec limit = {wait > 0 ? wait / 1000000000 : 0, wait > 0 ? wait % 1000000000 : 0};
        int count = ppoll(polls.items, polls.count, wait == INT64_MAX ? NULL : &limit, NULL);
        for (uint32_t i = polls.count; count > 0 && i-- > 0;) {
            if (polls.items[i].revents) {
                end_poll(i);
            }
        }
    }
    for (int64_t now = timers.count ? scheduler_clock_ns() : 0; timers.count && timers.items[0].time <= now;) {
        end_sleep(timers.items[0].thread);
    }
}

static _Noreturn void finish(int result) {
    status = result;
    setcontext(&caller_context);
    abort();
}

static _Noreturn void finish_idle(void) {
    if (threads && threads->id == MAIN_THREAD) {
        fputs("ferry: error: deadlock: every thread is waiting for another\n", stderr);
        trace_all_threads(stderr);
        finish(EXIT_FAILURE);
    }
    finish(status);
}

static Thread *next_thread(void) {
    static unsigned turns;
    if (++turns % TURNS_PER_LOOK == 0 && ready.first) {
        collect_step();
        look_outside();
    }
    while (!ready.first) {
        if (!timers.count && !polls.count) {
            finish_idle();
        }
        look_outside();
    }
    Thread *thread = ready.first;
    ready.first = thread->next_ready;
    ready.end = ready.first ? ready.end : &ready.first;
    return thread;
}

static void switch_to(Fiber *next) {
    Fiber *previous = fiber;
    fiber = next;
    swapcontext(&previous->context, &next->context);
}

static void end_turn(void) {
    if (running->state == THREAD_READY) {
        make_ready(running);
    } else if (running->state == THREAD_DONE) {
        thread_end(running, running->is_killed ? "killed" : "");
    }
}

// By convention, an exception that starts with "fail:" has been reported already.
static void end_by_exception(void) {
    const char *cause = exception_name(running->held);
    bool is_quiet = strncmp(cause, "fail:", strlen("fail:")) == 0;
    if (!is_quiet) {
        trace_uncaught(cause);
        status = EXIT_FAILURE;
    }
    if (running->id == MAIN_THREAD) {
        finish(EXIT_FAILURE);
    }
    thread_end(running, cause);
}

static void (*pending_start)(void);

static void schedule(void) {
    if (_setjmp(fiber->unwind)) {
        if (exception_deliver()) {
            make_ready(running);
        } else {
            end_by_exception();
        }
        scratch_reset();
    } else if (pending_start) {
        void (*start)(void) = pending_start;
        pending_start = NULL;
        start();
    }
    for (;;) {
        running = next_thread();
        if (running->fiber) {
            fiber->next = idle_fibers;
            idle_fibers = fiber;
            switch_to(running->fiber);
        } else if (UNLIKELY(running->is_killed)) {
            thread_end(running, "killed");
        } else {
            interpret();
            end_turn();
        }
    }
}

static bool fiber_start(Fiber *fresh) {
    uint8_t *stack = mmap(NULL, STACK_GUARD + FIBER_STACK, PROT_READ | PROT_WRITE,
                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED || mprotect(stack, STACK_GUARD, PROT_NONE) != 0) {
        return false;
    }
    getcontext(&fresh->context);
    fresh->context.uc_stack = (stack_t){.ss_sp = stack + STACK_GUARD, .ss_size = FIBER_STACK};
    makecontext(&fresh->context, schedule, 0);
    return true;
}

int scheduler_run(void (*start)(void)) {
    pending_start = start;
    if (!fiber_start(fiber)) {
        return EXIT_FAILURE;
    }
    swapcontext(&caller_context, &fiber->context);
    return status;
}

_Noreturn void scheduler_unwind(void) { _longjmp(fiber->unwind, 1); }

// Makes sure that there is a fiber to take over.
static bool can_wait(void) {
    if (running->is_killed) {
        return thread_fail("interrupted");
    }
    if (idle_fibers) {
        return true;
    }
    Fiber *fresh = host_new(sizeof *fresh);
    if (!fiber_start(fresh)) {
        free(fresh);
        return thread_fail("too many calls are waiting");
    }
    idle_fibers = fresh;
    return true;
}

static bool park(Condition *condition) {
    Fiber *next = idle_fibers;
    idle_fibers = next->next;
    fiber->thread = running;
    fiber->condition = condition;
    running->fiber = fiber;
    running->state = THREAD_IN_CALL;
    switch_to(next);
    running->fiber = NULL;
    return !running->is_killed || thread_fail("interrupted");
}

bool wait_for_host(int descriptor, short events) {
    if (!can_wait()) {
        return false;
    }
    VEC_PUSH(&arena, &polls, (struct pollfd){.fd = descriptor, .events = events});
    VEC_PUSH(&arena, &pollers, running);
    return park(NULL);
}

bool wait_for(Condition *condition) {
    if (!can_wait()) {
        return false;
    }
    Fiber **link = &condition->first;
    while (*link) {
        link = &(*link)->next;
    }
    *link = fiber;
    fiber->next = NULL;
    return park(condition);
}

void wake_all(Condition *condition) {
    for (; condition->first; condition->first = condition->first->next) {
        make_ready(condition->first->thread);
    }
}

static void interrupt(Thread *thread) {
    if (thread->fiber->condition) {
        wake_all(thread->fiber->condition);
    }
    for (uint32_t i = pollers.count; i-- > 0;) {
        if (pollers.items[i] == thread) {
            end_poll(i);
        }
    }
}

void scheduler_kill(Thread *thread) {
    thread->is_killed = true;
    if (thread->state == THREAD_SLEEPING) {
        end_sleep(thread);
    } else if (thread->state == THREAD_IN_CALL) {
        interrupt(thread);
    } else if (thread->state != THREAD_READY) {
        channel_stop_waiting(thread);
        make_ready(thread);
    }
}
