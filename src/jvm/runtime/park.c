// Waiting for a time, a permit or an event.
#include "jvm/runtime/runtime.h"

#include <errno.h>

enum { NANOS_PER_SECOND = 1000000000 };

int64_t deadline_after(int64_t count, int64_t nanos_each) {
    int64_t deadline = 0;
    bool overflows =
        __builtin_mul_overflow(count, nanos_each, &deadline) || __builtin_add_overflow(deadline, vm_nanos(), &deadline);
    return overflows ? NO_DEADLINE : deadline;
}

// Waits until the flag is set, and clears it.
static bool await_flag(Thread *t, bool *flag, int64_t deadline) {
    struct timespec until = {(time_t)(deadline / NANOS_PER_SECOND), deadline % NANOS_PER_SECOND};
    bool has_deadline = deadline != NO_DEADLINE && until.tv_sec == deadline / NANOS_PER_SECOND;
    become_safe(t);
    pthread_mutex_lock(&t->mutex);
    for (int status = 0; !LOAD_ORDERED(*flag) && status != ETIMEDOUT;) {
        status =
            has_deadline ? pthread_cond_timedwait(&t->wake, &t->mutex, &until) : pthread_cond_wait(&t->wake, &t->mutex);
    }
    bool was_set = __atomic_exchange_n(flag, false, __ATOMIC_SEQ_CST);
    pthread_mutex_unlock(&t->mutex);
    become_running(t);
    return was_set;
}

static void set_flag(Thread *target, bool *flag) {
    if (!__atomic_exchange_n(flag, true, __ATOMIC_SEQ_CST)) {
        // Once the lock has been free, the target either has seen the flag or is waiting.
        pthread_mutex_lock(&target->mutex);
        pthread_mutex_unlock(&target->mutex);
        pthread_cond_signal(&target->wake);
    }
}

bool thread_await_event(Thread *t, int64_t deadline) { return await_flag(t, &t->has_event, deadline); }

void thread_wake(Thread *target) { set_flag(target, &target->has_event); }

void thread_unpark(Thread *target) { set_flag(target, &target->has_permit); }

bool thread_is_interrupted(const Thread *t) {
    return t->object.object && LOAD_ORDERED(AT(bool, t->object.object, offsets.Thread_interrupted));
}

bool thread_check_interrupt(Thread *t, const char *message) {
    if (LOAD_ORDERED(t->async_exception.object)) {
        safepoint_poll(t);
        return true;
    }
    if (!thread_is_interrupted(t)) {
        return false;
    }
    STORE_ORDERED(AT(bool, t->object.object, offsets.Thread_interrupted), false);
    throw_new(t, "InterruptedException", message ? "%s" : NULL, message);
    return true;
}

void thread_park(Thread *t, int64_t deadline) {
    if (__atomic_exchange_n(&t->has_permit, false, __ATOMIC_SEQ_CST) || thread_is_interrupted(t) ||
        (deadline != NO_DEADLINE && deadline <= vm_nanos())) {
        return;
    }
    t->waited_count++;
    thread_set_status(t, deadline == NO_DEADLINE ? STATUS_PARKED : STATUS_TIMED_PARKED);
    await_flag(t, &t->has_permit, deadline);
    thread_set_status(t, STATUS_RUNNABLE);
}

void thread_sleep(Thread *t, int64_t millis) {
    if (millis < 0) {
        throw_new(t, "IllegalArgumentException", "timeout value is negative");
        return;
    }
    int64_t deadline = deadline_after(millis, 1000000);
    t->waited_count++;
    thread_set_status(t, STATUS_SLEEPING);
    while (!thread_check_interrupt(t, "sleep interrupted") && thread_await_event(t, deadline)) {
    }
    thread_set_status(t, STATUS_RUNNABLE);
}
