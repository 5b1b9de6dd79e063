// The life of a thread.
#include "jvm/boot.h"
#include "jvm/class/loader.h"
#include "jvm/heap/heap.h"
#include "jvm/jni/native.h"
#include "jvm/runtime/monitor.h"
#include "jvm/runtime/runtime.h"

#include <sys/mman.h>

enum {
    HANDLE_LIMIT = sizeof(void *) == 8 ? 1 << 20 : 1 << 16,
    C_STACK_MARGIN = 96 * 1024, // for native code, and for making the error
    SMALLEST_STACK = 128 * 1024,
    LARGEST_STACK = sizeof(void *) == 8 ? 1 << 30 : 1 << 26,
    NORMAL_PRIORITY = 5,
};

Thread *all_threads;
_Thread_local Thread *current_thread;
ThreadCounts thread_counts;

static VEC(Thread *) threads_by_id; // from id 1
static Thread *unused_threads;
static pthread_cond_t thread_ended = PTHREAD_COND_INITIALIZER;

static Thread *take_struct(void) {
    vm_lock();
    Thread *thread = unused_threads;
    if (thread) {
        unused_threads = thread->next;
        memset(thread, 0, offsetof(Thread, id));
        thread->has_permit = false;
    } else {
        thread = vm_alloc(1, sizeof *thread);
        LIST_PUSH(&threads_by_id, thread);
        thread->id = threads_by_id.count;
        pthread_condattr_t attributes;
        pthread_condattr_init(&attributes);
        pthread_condattr_setclock(&attributes, CLOCK_MONOTONIC);
        pthread_cond_init(&thread->wake, &attributes);
        pthread_mutex_init(&thread->mutex, NULL);
    }
    static uint32_t seed;
    thread->hash_state = (seed += 0x9e3779b9U) | 1;
    vm_unlock();
    return thread;
}

// The thread is safe, and has no C stack yet.
static Thread *thread_new(size_t stack_size) {
    // Slots are twice the size of most values, so this gives about the depth that HotSpot does.
    size_t frames_size = align_up(2 * stack_size + STACK_GAP, sizeof(Slot));
    char *memory = vm_reserve(frames_size + HANDLE_LIMIT * sizeof(Cell));
    if (!memory) {
        return NULL;
    }
    Thread *thread = take_struct();
    thread->env = jni_functions();
    thread->stack_gap = STACK_GAP;
    thread->thin_lock = thread->id << LOCK_OWNER_SHIFT | LOCK_THIN;
    thread->stack = (Slot *)memory;
    thread->frame = thread->stack_end = (Frame *)(memory + frames_size);
    thread->handles = thread->handles_floor = thread->handles_next = (Cell *)thread->stack_end;
    thread->handles_end = thread->handles + HANDLE_LIMIT;
    world_lock();
    vm_lock();
    thread->next = all_threads;
    all_threads = thread;
    vm_unlock();
    world_unlock();
    return thread;
}

// The caller is not running.
static void thread_free(Thread *thread) {
    world_lock();
    vm_lock();
    Thread **link = &all_threads;
    while (*link != thread) {
        link = &(*link)->next;
    }
    *link = thread->next;
    munmap(thread->stack, (size_t)((char *)thread->handles_end - (char *)thread->stack));
    free(thread->local_frames.items);
    free(thread->diversions.items);
    thread->next = unused_threads;
    unused_threads = thread;
    vm_unlock();
    world_unlock();
}

static void bind_to_c_thread(Thread *t) {
    pthread_attr_t attributes;
    void *low = NULL;
    size_t size = 0;
    t->pthread = pthread_self();
    if (pthread_getattr_np(t->pthread, &attributes) == 0) {
        pthread_attr_getstack(&attributes, &low, &size);
        pthread_attr_destroy(&attributes);
    }
    t->c_stack_limit = (char *)low + (size > 2 * C_STACK_MARGIN ? C_STACK_MARGIN : size / 2);
    t->c_stack_middle = t->c_stack_limit + size / 2;
    t->native_limit = (uintptr_t)t->c_stack_limit;
    t->cards = heap_cards;
    current_thread = t;
    become_running(t);
}

Thread *thread_attach(void) {
    Thread *t = thread_new(options.stack_size);
    if (t) {
        bind_to_c_thread(t);
    }
    return t;
}

Thread *thread_from(const Object *object) {
    return (Thread *)(intptr_t)LOAD_ORDERED(AT(const int64_t, object, offsets.Thread_eetop));
}

Thread *thread_with_id(uint32_t id) {
    vm_lock();
    Thread *thread = id ? threads_by_id.items[id - 1] : NULL;
    vm_unlock();
    return thread;
}

void thread_set_status(Thread *t, ThreadStatus status) {
    if (t->object.object) {
        STORE_RELEASE(AT(int32_t, t->object.object, offsets.Thread_threadStatus), status);
    }
}

static void count_thread(const Thread *thread, int change) {
    vm_lock();
    thread_counts.started += change > 0;
    thread_counts.live += change;
    thread_counts.daemons += thread->is_daemon ? change : 0;
    thread_counts.peak = thread_counts.live > thread_counts.peak ? thread_counts.live : thread_counts.peak;
    pthread_cond_broadcast(&thread_ended);
    vm_unlock();
}

static void adopt_object(Thread *thread, Object *object, bool is_daemon) {
    thread->object.object = object;
    thread->is_daemon = is_daemon;
    STORE_ORDERED(AT(int64_t, object, offsets.Thread_eetop), (intptr_t)thread);
    count_thread(thread, 1);
}

static void abandon_object(Thread *thread, ThreadStatus status) {
    thread_set_status(thread, status);
    STORE_ORDERED(AT(int64_t, thread->object.object, offsets.Thread_eetop), 0);
    count_thread(thread, -1);
}

bool thread_create_object(Thread *t, jobject group, const char *name, bool is_daemon) {
    HANDLE_SCOPE(t);
    jobject object = instantiate(t, KNOWN(t, Thread));
    if (!object) {
        return false;
    }
    // The constructor copies these from the current thread, which is the object itself.
    AT(int32_t, object->object, offsets.Thread_priority) = NORMAL_PRIORITY;
    AT(bool, object->object, offsets.Thread_daemon) = is_daemon;
    adopt_object(t, object->object, is_daemon);
    if (name) {
        call_constructor(t, object, "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V", group, string_new(t, name));
    } else {
        call_constructor(t, object, "(Ljava/lang/ThreadGroup;Ljava/lang/Runnable;)V", group, NULL);
    }
    if (main_thread_group) { // the library adds the main thread itself
        call_virtual(t, group, "add", "(Ljava/lang/Thread;)V", object);
    }
    thread_set_status(t, STATUS_RUNNABLE);
    return !t->exception;
}

static void call_thread_method(Thread *t, const char *name, const char *descriptor, jobject argument) {
    call_array(t, method_require(LOADED(Thread), name, descriptor), &t->object, &(jvalue){.l = argument});
}

static void end_java_thread(Thread *t) {
    HANDLE_SCOPE(t);
    if (t->exception) {
        call_thread_method(t, "dispatchUncaughtException", "(Ljava/lang/Throwable;)V", take_exception(t));
    }
    if (t->exception) {
        AUTO_FREE char *name = string_to_utf8(ref_at(t->object.object, offsets.Thread_name));
        fprintf(stderr, "\nException: %s thrown from the UncaughtExceptionHandler in thread \"%s\"\n",
                class_text_name(class_of(deref(take_exception(t)))), name ? name : "");
    }
    call_thread_method(t, "exit", "()V", NULL);
    t->exception = NULL;
    monitor_enter(t, t->object.object);
    abandon_object(t, STATUS_TERMINATED);
    monitor_notify(t, t->object.object, true);
    monitor_exit(t, t->object.object);
}

void thread_detach(Thread *t) {
    if (t->object.object) {
        end_java_thread(t);
    }
    t->critical_count = 0;
    become_safe(t);
    current_thread = NULL;
    format_text_free();
    thread_free(t);
}

static void *run_thread(void *argument) {
    Thread *t = argument;
    bind_to_c_thread(t);
    AUTO_FREE char *name = string_to_utf8(ref_at(t->object.object, offsets.Thread_name));
    pthread_setname_np(t->pthread, format_text("%.15s", name));
    if (!AT(bool, t->object.object, offsets.Thread_stillborn)) {
        call_virtual(t, &t->object, "run", "()V");
    }
    thread_detach(t);
    return NULL;
}

static bool start_c_thread(Thread *thread, size_t stack_size) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    pthread_attr_setstacksize(&attributes, stack_size + C_STACK_MARGIN);
    bool started = pthread_create(&thread->pthread, &attributes, run_thread, thread) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

void thread_start(Thread *t, jobject object) {
    if (thread_from(object->object)) {
        throw_new(t, "IllegalThreadStateException", NULL);
        return;
    }
    int64_t wanted = AT(int64_t, object->object, offsets.Thread_stackSize);
    wanted = wanted > 0 ? wanted : (int64_t)options.stack_size;
    size_t size = wanted < SMALLEST_STACK ? SMALLEST_STACK : wanted > LARGEST_STACK ? LARGEST_STACK : (size_t)wanted;
    become_safe(t);
    Thread *thread = thread_new(size);
    become_running(t);
    if (thread) {
        adopt_object(thread, object->object, AT(bool, object->object, offsets.Thread_daemon));
        thread_set_status(thread, STATUS_RUNNABLE);
        if (start_c_thread(thread, size)) {
            return;
        }
        abandon_object(thread, STATUS_NEW);
        become_safe(t);
        thread_free(thread);
        become_running(t);
    }
    throw_out_of_memory(t, "unable to create native thread: possibly out of memory or process/resource limits reached");
}

void threads_await_last(Thread *t) {
    become_safe(t);
    vm_lock();
    while (thread_counts.live - thread_counts.daemons > !t->is_daemon) {
        pthread_cond_wait(&thread_ended, &vm_mutex);
    }
    vm_unlock();
    become_running(t);
}
