#include "jvm/runtime/monitor.h"

#include "jvm/runtime/runtime.h"

enum {
    ENTRY_UNIT = 1 << LOCK_TAG_BITS,
    ENTRY_MASK = (1 << LOCK_OWNER_SHIFT) - ENTRY_UNIT,
    MONITOR_LIMIT = sizeof(void *) == 8 ? 1 << 26 : 1 << 18,
    SPINS = 100,
};

typedef struct {
    uint32_t owner;   // an id, or 0
    uint32_t entries; // beyond the first
    uint32_t hash;
    uint32_t contenders;   // threads that wait to own it
    uint32_t waiter_count; // threads in Object.wait, notified or not
    Object *object;        // null while it is unused
    Thread *waiters;       // not yet notified, oldest first; guarded by owning the monitor
    Thread *last_waiter;
    pthread_mutex_t mutex;
    pthread_cond_t released;
} Monitor;

static Monitor *monitors;
static uint32_t monitor_count;
static U32Vec unused_monitors;

static uint32_t tag_of(uint32_t word) { return word & LOCK_TAG_MASK; }

static Monitor *monitor_at(uint32_t word) { return &monitors[word >> LOCK_TAG_BITS]; }

static uint32_t new_monitor_index(void) {
    if (unused_monitors.count) {
        return VEC_POP(&unused_monitors);
    }
    monitors = monitors ? monitors : vm_reserve(MONITOR_LIMIT * sizeof(Monitor));
    if (!monitors || monitor_count == MONITOR_LIMIT) {
        vm_fatal("too many monitors are in use");
    }
    pthread_mutex_init(&monitors[monitor_count].mutex, NULL);
    pthread_cond_init(&monitors[monitor_count].released, NULL);
    return monitor_count++;
}

// Any thread may do this, even to another's thin lock, since the owner changes the word only by compare-and-set.
static Monitor *inflate(Object *object) {
    uint32_t word = LOAD_ACQUIRE(object->lock);
    if (tag_of(word) == LOCK_FAT) {
        return monitor_at(word);
    }
    vm_lock();
    word = LOAD_ACQUIRE(object->lock);
    if (tag_of(word) != LOCK_FAT) {
        uint32_t fat = new_monitor_index() << LOCK_TAG_BITS | LOCK_FAT;
        Monitor *monitor = monitor_at(fat);
        monitor->object = object;
        do {
            bool is_thin = tag_of(word) == LOCK_THIN;
            monitor->owner = is_thin ? word >> LOCK_OWNER_SHIFT : 0;
            monitor->entries = is_thin ? (word & ENTRY_MASK) / ENTRY_UNIT : 0;
            monitor->hash = is_thin ? 0 : word >> LOCK_TAG_BITS;
        } while (!COMPARE_AND_SET(object->lock, word, fat));
        word = fat;
    }
    vm_unlock();
    return monitor_at(word);
}

static bool try_own(const Thread *t, Monitor *monitor) {
    uint32_t nobody = 0;
    return !LOAD_ORDERED(monitor->owner) && COMPARE_AND_SET(monitor->owner, nobody, t->id);
}

static void own(Thread *t, Monitor *monitor) {
    for (int i = 0; i < SPINS; i++) {
        if (try_own(t, monitor)) {
            return;
        }
    }
    __atomic_add_fetch(&monitor->contenders, 1, __ATOMIC_SEQ_CST);
    t->blocked_count++;
    t->blocker.object = monitor->object;
    thread_set_status(t, STATUS_BLOCKED);
    become_safe(t);
    pthread_mutex_lock(&monitor->mutex);
    while (!try_own(t, monitor)) {
        pthread_cond_wait(&monitor->released, &monitor->mutex);
    }
    pthread_mutex_unlock(&monitor->mutex);
    become_running(t);
    thread_set_status(t, STATUS_RUNNABLE);
    t->blocker.object = NULL;
    __atomic_sub_fetch(&monitor->contenders, 1, __ATOMIC_SEQ_CST);
}

static void disown(Monitor *monitor) {
    STORE_ORDERED(monitor->owner, 0);
    if (LOAD_ORDERED(monitor->contenders)) {
        pthread_mutex_lock(&monitor->mutex);
        pthread_mutex_unlock(&monitor->mutex);
        pthread_cond_signal(&monitor->released);
    }
}

static bool is_thin_owner(const Thread *t, uint32_t word) { return (word & ~(uint32_t)ENTRY_MASK) == t->thin_lock; }

bool monitor_enter_at_once(Thread *t, Object *object) {
    uint32_t word = LOAD_ACQUIRE(object->lock);
    if (is_thin_owner(t, word) && (word & ENTRY_MASK) != ENTRY_MASK &&
        COMPARE_AND_SET(object->lock, word, word + ENTRY_UNIT)) {
        return true;
    }
    Monitor *monitor = inflate(object);
    bool is_owner = LOAD_ACQUIRE(monitor->owner) == t->id;
    if (is_owner) {
        monitor->entries++;
    }
    return is_owner || try_own(t, monitor);
}

void monitor_enter_slowly(Thread *t, Object *object) {
    if (!monitor_enter_at_once(t, object)) {
        own(t, inflate(object));
    }
}

bool monitor_exit_slowly(Thread *t, Object *object) {
    uint32_t word = LOAD_ACQUIRE(object->lock);
    while (is_thin_owner(t, word)) {
        if (COMPARE_AND_SET(object->lock, word, word & ENTRY_MASK ? word - ENTRY_UNIT : 0)) {
            return true;
        }
    }
    if (tag_of(word) != LOCK_FAT || LOAD_ACQUIRE(monitor_at(word)->owner) != t->id) {
        return false;
    }
    if (monitor_at(word)->entries) {
        monitor_at(word)->entries--;
    } else {
        disown(monitor_at(word));
    }
    return true;
}

static uint32_t owner_id(const Object *object) {
    uint32_t word = LOAD_ACQUIRE(object->lock);
    return tag_of(word) == LOCK_FAT    ? LOAD_ACQUIRE(monitor_at(word)->owner)
           : tag_of(word) == LOCK_THIN ? word >> LOCK_OWNER_SHIFT
                                       : 0;
}

Thread *monitor_owner(const Object *object) { return thread_with_id(owner_id(object)); }

void throw_not_owner(Thread *t) { throw_new(t, "IllegalMonitorStateException", "current thread is not owner"); }

static void remove_waiter(Monitor *monitor, const Thread *waiter) {
    Thread *previous = NULL;
    Thread **link = &monitor->waiters;
    for (; *link != waiter; link = &previous->next_waiter) {
        previous = *link;
    }
    *link = waiter->next_waiter;
    monitor->last_waiter = *link ? monitor->last_waiter : previous;
}

void monitor_wait(Thread *t, jobject object, int64_t millis) {
    if (millis < 0) {
        throw_new(t, "IllegalArgumentException", "timeout value is negative");
        return;
    }
    if (owner_id(object->object) != t->id) {
        throw_not_owner(t);
        return;
    }
    if (thread_check_interrupt(t, NULL)) {
        return;
    }
    int64_t deadline = millis ? deadline_after(millis, 1000000) : NO_DEADLINE;
    Monitor *monitor = inflate(object->object);
    uint32_t entries = monitor->entries;
    t->is_notified = false;
    t->next_waiter = NULL;
    *(monitor->waiters ? &monitor->last_waiter->next_waiter : &monitor->waiters) = t;
    monitor->last_waiter = t;
    monitor->waiter_count++;
    monitor->entries = 0;
    t->waited_count++;
    t->blocker.object = object->object;
    thread_set_status(t, millis ? STATUS_TIMED_WAITING : STATUS_WAITING);
    disown(monitor);
    while (!LOAD_ORDERED(t->is_notified) && !thread_is_interrupted(t) && !LOAD_ORDERED(t->async_exception.object) &&
           thread_await_event(t, deadline)) {
    }
    own(t, monitor);
    thread_set_status(t, STATUS_RUNNABLE);
    t->blocker.object = NULL;
    monitor->entries = entries;
    monitor->waiter_count--;
    if (!t->is_notified) {
        remove_waiter(monitor, t);
        thread_check_interrupt(t, NULL);
    }
}

void monitor_notify(Thread *t, Object *object, bool all) {
    if (owner_id(object) != t->id) {
        throw_not_owner(t);
        return;
    }
    uint32_t word = LOAD_ACQUIRE(object->lock);
    Monitor *monitor = tag_of(word) == LOCK_FAT ? monitor_at(word) : NULL;
    for (bool more = monitor != NULL; more && monitor->waiters; more = all) {
        Thread *waiter = monitor->waiters;
        remove_waiter(monitor, waiter);
        thread_set_status(waiter, STATUS_BLOCKED);
        STORE_ORDERED(waiter->is_notified, true);
        thread_wake(waiter);
    }
}

static uint32_t new_hash(Thread *t) {
    uint32_t hash = 0;
    while (!hash) {
        t->hash_state ^= t->hash_state << 13;
        t->hash_state ^= t->hash_state >> 17;
        t->hash_state ^= t->hash_state << 5;
        hash = t->hash_state >> LOCK_TAG_BITS;
    }
    return hash;
}

int32_t identity_hash(Thread *t, Object *object) {
    uint32_t word = LOAD_ACQUIRE(object->lock);
    if (!word) {
        uint32_t hashed = new_hash(t) << LOCK_TAG_BITS;
        word = COMPARE_AND_SET(object->lock, word, hashed) ? hashed : word;
    }
    if (tag_of(word) == LOCK_FREE) {
        return (int32_t)(word >> LOCK_TAG_BITS);
    }
    Monitor *monitor = inflate(object);
    uint32_t none = 0;
    if (!LOAD_ACQUIRE(monitor->hash)) {
        COMPARE_AND_SET(monitor->hash, none, new_hash(t));
    }
    return (int32_t)monitor->hash;
}

void monitors_deflate(void) {
    unused_monitors.count = 0;
    for (uint32_t i = monitor_count; i-- > 0;) {
        Monitor *monitor = &monitors[i];
        if (monitor->object && !monitor->contenders && !monitor->waiter_count && !monitor->owner) {
            monitor->object->lock = monitor->hash << LOCK_TAG_BITS;
            monitor->object = NULL;
        }
        if (!monitor->object && i + 1 == monitor_count) {
            monitor_count--;
        } else if (!monitor->object) {
            LIST_PUSH(&unused_monitors, i);
        }
    }
}

void monitors_visit(void (*visit)(Object **)) {
    for (uint32_t i = 0; i < monitor_count; i++) {
        visit(&monitors[i].object);
    }
}
