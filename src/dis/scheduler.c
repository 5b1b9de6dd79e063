#include "dis/scheduler.h"

#include "dis/channel.h"
#include "dis/events.h"
#include "dis/exception.h"
#include "dis/interpret.h"
#include "dis/sys/process.h"
#include "dis/trace.h"

#include <setjmp.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <ucontext.h>

// Built-in functions need a quarter of a fiber's stack. Compiled code may go on while it has used less than another,
// and a tank of fuel takes it less than half.
enum {
    FIBER_STACK = sizeof(void *) == 8 ? 1 << 20 : 1 << 18,
    STACK_GUARD = 64 << 10,
    TURNS_PER_LOOK = 32,
    MAIN_THREAD = 1
};

typedef struct Scratch {
    struct Scratch *next;
    _Alignas(8) uint8_t bytes[];
} Scratch;

typedef struct Fiber {
    ucontext_t start;
    jmp_buf resume, unwind; // swapcontext would make a system call
    bool has_started;
    Scratch *scratch;
    Thread *thread;
    struct Fiber *next;   // among the idle, or on its condition
    Condition *condition; // that it waits for, or null if it waits on a channel
} Fiber;

typedef struct {
    Thread thread;
    void (*run)(void *);
    void *argument;
} Task;

ReadyQueue ready = {NULL, &ready.first};
uint32_t scheduler_services;

static Fiber first_fiber, *fiber = &first_fiber, *idle_fibers;
static ucontext_t caller_context;
static int status;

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

static bool is_time_to_look(void) {
    static unsigned turns;
    return ++turns % TURNS_PER_LOOK == 0;
}

bool scheduler_may_go_on(void) {
    if (is_time_to_look()) {
        events_look(false);
    }
    const stack_t *stack = &fiber->start.uc_stack;
    return !ready.first &&
           (uint8_t *)stack->ss_sp + stack->ss_size - (uint8_t *)__builtin_frame_address(0) < FIBER_STACK / 4;
}

static Thread *next_thread(void) {
    if (ready.first && is_time_to_look()) {
        collect_step();
        events_look(false);
    }
    while (!ready.first) {
        if (!events_are_awaited() || (!threads && !scheduler_services)) {
            finish_idle();
        }
        events_look(true);
    }
    Thread *thread = ready.first;
    ready.first = thread->next_ready;
    ready.end = ready.first ? ready.end : &ready.first;
    return thread;
}

static void switch_to(Fiber *next) {
    if (_setjmp(fiber->resume)) {
        return;
    }
    fiber = next;
    if (next->has_started) {
        _longjmp(next->resume, 1);
    }
    next->has_started = true;
    setcontext(&next->start);
}

Thread *task_start(void (*run)(void *), void *argument, Process *process) {
    Task *task = host_resize(NULL, sizeof *task);
    *task = (Task){{.process = process_share(process ? process : bare_process), .is_task = true}, run, argument};
    make_ready(&task->thread);
    return &task->thread;
}

static void run_task(Task *task) {
    task->run(task->argument);
    scratch_reset();
    process_drop(task->thread.process);
    running = NULL;
    free(task->thread.error);
    free(task);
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
        } else if (UNLIKELY(running->is_task)) {
            run_task((Task *)running);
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
    getcontext(&fresh->start);
    fresh->start.uc_stack = (stack_t){.ss_sp = stack + STACK_GUARD, .ss_size = FIBER_STACK};
    makecontext(&fresh->start, schedule, 0);
    return true;
}

int scheduler_run(void (*start)(void)) {
    pending_start = start;
    if (!fiber_start(fiber)) {
        return EXIT_FAILURE;
    }
    fiber->has_started = true;
    swapcontext(&caller_context, &fiber->start);
    return status;
}

_Noreturn void scheduler_unwind(void) { _longjmp(fiber->unwind, 1); }

bool scheduler_try(void (*run)(void *), void *argument) {
    jmp_buf outer;
    memcpy(outer, fiber->unwind, sizeof outer);
    if (_setjmp(fiber->unwind)) {
        memcpy(fiber->unwind, outer, sizeof outer);
        thread_fail("%s", exception_name(running->held));
        give(&running->held, 0);
        return false;
    }
    run(argument);
    memcpy(fiber->unwind, outer, sizeof outer);
    return true;
}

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
    switch_to(next);
    running->fiber = NULL;
    return !running->is_killed || thread_fail("interrupted");
}

bool wait_for_channel(void) {
    if (running->state == THREAD_READY) {
        return true;
    }
    if (can_wait()) {
        return park(NULL);
    }
    channel_stop_waiting(running);
    running->state = THREAD_READY;
    return false;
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
    running->state = THREAD_IN_CALL;
    return park(condition);
}

void wake_all(Condition *condition) {
    for (; condition->first; condition->first = condition->first->next) {
        make_ready(condition->first->thread);
    }
}

void scheduler_wake(Thread *thread) {
    if (thread->state == THREAD_IN_CALL) {
        wake_all(thread->fiber->condition);
    } else if (thread->state != THREAD_READY) {
        channel_stop_waiting(thread);
        make_ready(thread);
    }
}

void scheduler_kill(Thread *thread) {
    thread->is_killed = true;
    (thread->state == THREAD_SLEEPING ? sleep_end : scheduler_wake)(thread);
}
