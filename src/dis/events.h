// Waiting for the world outside: for a time, or for one of the host's files.
#pragma once

#include "dis/scheduler.h"

#define NEVER INT64_MAX

int64_t clock_ns(void);
// The running thread stops when its built-in function returns.
void sleep_start(int32_t milliseconds);
// Makes a sleeping thread ready.
void sleep_end(Thread *thread);

// These wait within a built-in function, as wait_for does. This one also fails when the deadline has passed.
bool wait_until(Condition *condition, int64_t deadline);
// For any descriptor. It may end early, and its cost grows with the number of waiters.
bool wait_for_host(int descriptor, short events);

// A socket that is watched until it is closed, at no cost while it is quiet. Its user clears a flag when the socket has
// no more to give or take.
typedef enum { READING, WRITING } Direction;

typedef struct {
    int descriptor;
    bool is_ready[2];
    bool is_ending;  // the other end will send no more, and that brings no further event
    bool is_hung_up; // nothing need wait again
    Condition changed[2];
} Watch;

// Sets `errno` if it fails.
bool watch_start(Watch *watch, int descriptor);
bool watch_wait(Watch *watch, Direction direction, int64_t deadline);

// For the scheduler.
bool events_are_awaited(void);
// Wakes the threads whose time or file has come. It may wait for one.
void events_look(bool may_wait);
