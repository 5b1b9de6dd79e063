// Monitors and identity hashes, which share an object's lock word:
//
//   | identity hash, or 0 (30)            | 00 |   not locked
//   | owner's id (22) | extra entries (8) | 01 |   locked, with no hash and no contention
//   | index of a Monitor (30)             | 10 |   all else; a collection undoes this once the monitor is idle
#pragma once

#include "jvm/runtime/thread.h"

enum { LOCK_TAG_BITS = 2, LOCK_TAG_MASK = 3, LOCK_FREE = 0, LOCK_THIN = 1, LOCK_FAT = 2, LOCK_OWNER_SHIFT = 10 };

// Returns false if it would have to wait.
bool monitor_enter_at_once(Thread *t, Object *object);
// May wait, and so let objects move.
void monitor_enter_slowly(Thread *t, Object *object);
// Returns false if the thread is not the owner.
bool monitor_exit_slowly(Thread *t, Object *object);

static inline bool monitor_try_enter(const Thread *t, Object *object) {
    uint32_t expected = 0;
    return object->lock == 0 && COMPARE_AND_SET(object->lock, expected, t->thin_lock);
}

static inline void monitor_enter(Thread *t, Object *object) {
    if (!monitor_try_enter(t, object)) {
        monitor_enter_slowly(t, object);
    }
}

static inline bool monitor_exit(Thread *t, Object *object) {
    uint32_t expected = t->thin_lock;
    return (object->lock == expected && COMPARE_AND_SET(object->lock, expected, 0)) || monitor_exit_slowly(t, object);
}

// Null if it is not locked.
Thread *monitor_owner(const Object *object);
void monitor_wait(Thread *t, jobject object, int64_t millis);
void monitor_notify(Thread *t, Object *object, bool all);
void throw_not_owner(Thread *t);
// Doesn't move objects.
int32_t identity_hash(Thread *t, Object *object);

// For the collector.
void monitors_deflate(void);
void monitors_visit(void (*visit)(Object **));
