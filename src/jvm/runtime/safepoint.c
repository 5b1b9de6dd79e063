// Stopping the world. Whoever stops it holds the world's lock until it resumes, and stopped threads wait for that lock.
#include "jvm/runtime/thread.h"

#include <sched.h>
#include <time.h>

uint32_t world_is_stopping;
static pthread_mutex_t world_mutex = PTHREAD_MUTEX_INITIALIZER;

void world_lock(void) { pthread_mutex_lock(&world_mutex); }

void world_unlock(void) { pthread_mutex_unlock(&world_mutex); }

// Becomes running while it holds the lock, so that a thread that keeps stopping the world can't starve it.
static void lock_world_safely(Thread *t) {
    STORE_ORDERED(t->is_running, 0);
    world_lock();
    STORE_ORDERED(t->is_running, 1);
}

void safepoint_block(Thread *t) {
    lock_world_safely(t);
    world_unlock();
}

void thread_request_poll(Thread *target) {
    STORE_ORDERED(target->stack_gap, INTPTR_MAX);
    STORE_ORDERED(target->native_limit, UINTPTR_MAX);
}

void safepoint_poll(Thread *t) {
    STORE_ORDERED(t->stack_gap, STACK_GAP);
    STORE_ORDERED(t->native_limit, (uintptr_t)t->c_stack_limit);
    if (LOAD_ORDERED(world_is_stopping) && !t->critical_count) {
        safepoint_block(t);
    }
    while (LOAD_ORDERED(t->is_suspended)) {
        thread_await_event(t, NO_DEADLINE);
    }
    Object *exception = __atomic_exchange_n(&t->async_exception.object, NULL, __ATOMIC_SEQ_CST);
    if (exception) {
        t->exception = exception;
    }
}

static void await_safety(Thread *thread) {
    enum { SPINS = 200, YIELDS = 20 };
    for (int tries = 0; LOAD_ORDERED(thread->is_running); tries++) {
        if (tries == 0 || tries > SPINS) {
            thread_request_poll(thread);
        }
        if (tries > SPINS + YIELDS) {
            nanosleep(&(struct timespec){.tv_nsec = 50000}, NULL);
        } else if (tries > SPINS) {
            sched_yield();
        }
    }
}

void world_stop(Thread *t) {
    lock_world_safely(t);
    STORE_ORDERED(world_is_stopping, 1);
    for (Thread *each = all_threads; each; each = each->next) {
        if (each != t && LOAD_ORDERED(each->is_running)) {
            thread_request_poll(each);
        }
    }
    for (Thread *each = all_threads; each; each = each->next) {
        if (each != t) {
            await_safety(each);
        }
    }
}

void world_resume(void) {
    STORE_ORDERED(world_is_stopping, 0);
    world_unlock();
}
