// Runs threads by turns, on one host thread.
//
// A built-in function is called straight from the interpreter. If it must wait, its C stack, a fiber, is set aside
// with it, and another fiber takes up the scheduling. So a call that doesn't wait costs nothing, and neither does a
// thread that waits on a channel or sleeps.
#pragma once

#include "dis/thread.h"

typedef struct {
    Thread *first, **end;
} ReadyQueue;

extern ReadyQueue ready;

INLINE void make_ready(Thread *thread) {
    thread->state = THREAD_READY;
    thread->next_ready = NULL;
    *ready.end = thread;
    ready.end = &thread->next_ready;
}

// Calls `start` as the running thread, and then runs threads until none can run, or that first one fails. Returns the
// exit status.
int scheduler_run(void (*start)(void));
// At the end of a turn in compiled code: whether the next may follow at once, on the same stack. It leaves the heap
// alone.
bool scheduler_may_go_on(void);
// Goes back to the scheduler, which delivers the running thread's exception.
_Noreturn void scheduler_unwind(void);
// Calls a function, and turns any exception that it raises into a failure.
bool scheduler_try(void (*run)(void *), void *argument);
// The thread ends when it would next run. A wait within a built-in function fails first.
void scheduler_kill(Thread *thread);
// Ends any wait but a sleep, with nothing done.
void scheduler_wake(Thread *thread);

// A task is a thread that runs one C function, which must not raise an exception. Programs don't see it. If it is
// killed, it still runs, and its waits fail. With no process, it gets one that has nothing.
Thread *task_start(void (*run)(void *), void *argument, struct Process *process);
// Once the last of the program's threads has ended, the machine waits for tasks only while this count is above zero.
extern uint32_t scheduler_services;

// These wait within a built-in function, while other threads run. They fail if the thread is killed.

// For the send or receive that the running thread has just begun.
bool wait_for_channel(void);

// Those that wait for some change. Each looks again when it wakes.
typedef struct {
    struct Fiber *first;
} Condition;
bool wait_for(Condition *condition);
void wake_all(Condition *condition);

// Host memory that lasts until the instruction or built-in function ends, however it ends.
void *scratch(size_t size) __attribute__((returns_nonnull));
void scratch_reset(void);
