#include "dis/events.h"

#include <poll.h>
#include <sys/epoll.h>
#include <time.h>

enum { EVENTS_PER_LOOK = 256, MILLISECOND = 1000000, SECOND = 1000000000, NO_TIMER = -1 };

typedef struct {
    int64_t time;
    Thread *thread;
} Timer;

static Arena arena;
static VEC(Timer) timers; // a binary heap
static VEC(struct pollfd) polls;
static VEC(Condition *) pollers;
static int watcher = -1;
static uint32_t watch_waiters;

int64_t clock_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * SECOND + now.tv_nsec;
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

static void add_timer(int64_t time) {
    VEC_PUSH(&arena, &timers, (Timer){0});
    settle_timer(timers.count - 1, (Timer){time, running});
}

static void remove_timer(Thread *thread) {
    Timer last = VEC_POP(&timers);
    if (last.thread != thread) {
        settle_timer(thread->timer, last);
    }
    thread->timer = NO_TIMER;
}

void sleep_start(int32_t milliseconds) {
    add_timer(clock_ns() + (milliseconds > 0 ? (int64_t)milliseconds * MILLISECOND : 0));
    running->state = THREAD_SLEEPING;
}

void sleep_end(Thread *thread) {
    remove_timer(thread);
    scheduler_wake(thread);
}

bool wait_until(Condition *condition, int64_t deadline) {
    if (deadline == NEVER) {
        return wait_for(condition);
    }
    add_timer(deadline);
    bool is_woken = wait_for(condition);
    if (running->timer == (uint32_t)NO_TIMER) {
        return thread_fail("timed out");
    }
    remove_timer(running);
    return is_woken;
}

bool wait_for_host(int descriptor, short events) {
    Condition condition = {0};
    VEC_PUSH(&arena, &polls, (struct pollfd){.fd = descriptor, .events = events});
    VEC_PUSH(&arena, &pollers, &condition);
    bool is_woken = wait_for(&condition);
    uint32_t index = 0;
    while (pollers.items[index] != &condition) {
        index++;
    }
    polls.items[index] = VEC_POP(&polls);
    pollers.items[index] = VEC_POP(&pollers);
    return is_woken;
}

bool watch_start(Watch *watch, int descriptor) {
    watcher = watcher < 0 ? epoll_create1(EPOLL_CLOEXEC) : watcher;
    struct epoll_event event = {EPOLLIN | EPOLLOUT | EPOLLRDHUP | EPOLLET, {.ptr = watch}};
    *watch = (Watch){.descriptor = descriptor, .is_ready = {true, true}};
    return epoll_ctl(watcher, EPOLL_CTL_ADD, descriptor, &event) == 0;
}

bool watch_wait(Watch *watch, Direction direction, int64_t deadline) {
    bool is_well = true;
    watch_waiters++;
    while (is_well && !watch->is_ready[direction] && !watch->is_hung_up) {
        is_well = wait_until(&watch->changed[direction], deadline);
    }
    watch_waiters--;
    return is_well;
}

bool events_are_awaited(void) { return timers.count || polls.count || watch_waiters; }

static void look_at_watches(int milliseconds) {
    struct epoll_event events[EVENTS_PER_LOOK];
    int count = epoll_wait(watcher, events, EVENTS_PER_LOOK, milliseconds);
    for (const struct epoll_event *event = events; event < events + count; event++) {
        Watch *watch = event->data.ptr;
        watch->is_hung_up |= (event->events & EPOLLHUP) != 0;
        watch->is_ending |= (event->events & EPOLLRDHUP) != 0;
        for (Direction direction = READING; direction <= WRITING; direction++) {
            if (event->events & (EPOLLHUP | EPOLLERR | (direction == READING ? EPOLLIN : EPOLLOUT))) {
                watch->is_ready[direction] = true;
                wake_all(&watch->changed[direction]);
            }
        }
    }
}

static void look_at_polls(int64_t wait) {
    struct timespec limit = {wait / SECOND, wait % SECOND};
    VEC_PUSH(&arena, &polls, (struct pollfd){.fd = watch_waiters ? watcher : -1, .events = POLLIN});
    int count = ppoll(polls.items, polls.count, wait == NEVER ? NULL : &limit, NULL);
    if (VEC_POP(&polls).revents) {
        look_at_watches(0);
    }
    for (uint32_t i = 0; count > 0 && i < polls.count; i++) {
        if (polls.items[i].revents) {
            wake_all(pollers.items[i]);
        }
    }
}

void events_look(bool may_wait) {
    int64_t wait = !may_wait ? 0 : timers.count ? timers.items[0].time - clock_ns() : NEVER;
    if (polls.count || (wait > 0 && wait != NEVER)) {
        look_at_polls(wait > 0 ? wait : 0);
    } else if (watch_waiters) {
        look_at_watches(wait > 0 ? -1 : 0);
    }
    for (int64_t now = timers.count ? clock_ns() : 0; timers.count && timers.items[0].time <= now;) {
        sleep_end(timers.items[0].thread);
    }
}
