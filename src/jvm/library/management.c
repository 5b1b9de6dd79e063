// The table of functions behind java.lang.management, in the order of the JDK's jmm.h.
//
// It has counts, the heap, threads, their CPU times and deadlocks. There are no memory pools or collectors' beans,
// flags, diagnostic commands or heap dumps.
#include "jvm/boot.h"
#include "jvm/class/loader.h"
#include "jvm/heap/heap.h"
#include "jvm/library/reflection.h"
#include "jvm/runtime/monitor.h"
#include "jvm/runtime/runtime.h"

#include <time.h>
#include <unistd.h>

enum { JMM_VERSION = 0x20030000 };

static bool measures_cpu_time = true;

static jint get_version(void) { return JMM_VERSION; }

static jint get_optional_support(UNUSED JNIEnv *env, void *out) {
    struct {
        unsigned low_memory : 1, compilation_time : 1, contention : 1, own_cpu_time : 1, other_cpu_time : 1, rest : 27;
    } support = {.own_cpu_time = 1, .other_cpu_time = 1};
    memcpy(out, &support, sizeof support);
    return 0;
}

static jobject thread_by_id(Thread *t, jlong id) {
    Object *found = id ? NULL : t->object.object;
    vm_lock();
    for (const Thread *each = all_threads; each; each = each->next) {
        Object *object = each->object.object;
        found = object && thread_from(object) && AT(jlong, object, offsets.Thread_tid) == id ? object : found;
    }
    vm_unlock();
    return handle(t, found);
}

// What a thread waits for, and the Thread that holds it. The world is stopped.
static Object *awaited(const Thread *thread, const Class *synchronizer, Object **owner) {
    Object *lock = thread->blocker.object;
    const Thread *holder = lock ? monitor_owner(lock) : NULL;
    *owner = holder && holder != thread ? holder->object.object : NULL;
    jint status = AT(jint, thread->object.object, offsets.Thread_threadStatus);
    if (status == STATUS_PARKED || status == STATUS_TIMED_PARKED) {
        lock = ref_at(thread->object.object, offsets.Thread_parkBlocker);
        *owner =
            is_instance(lock, synchronizer) ? ref_at(lock, field_offset(synchronizer, "exclusiveOwnerThread")) : NULL;
    }
    return lock;
}

static Class *synchronizer_class(Thread *t) {
    return boot_class(t, "java/util/concurrent/locks/AbstractOwnableSynchronizer");
}

static jobject thread_info(Thread *t, jobject object, jint depth) {
    const Class *synchronizer = synchronizer_class(t);
    world_stop(t);
    const Thread *thread = object ? thread_from(object->object) : NULL;
    Thread seen = thread ? *thread : (Thread){0};
    Object *owner = NULL;
    jobject lock = thread ? handle(t, awaited(thread, synchronizer, &owner)) : NULL;
    jobject holder = handle(t, owner);
    jint status = thread ? AT(jint, object->object, offsets.Thread_threadStatus) : 0;
    world_resume();
    jarray trace = thread ? thread_stack_trace(t, object, depth) : NULL;
    return trace ? construct(
                       t, boot_class(t, "java/lang/management/ThreadInfo"),
                       "(Ljava/lang/Thread;ILjava/lang/Object;Ljava/lang/Thread;JJJJ[Ljava/lang/StackTraceElement;)V",
                       object, status, lock, holder, (jlong)seen.blocked_count, (jlong)-1, (jlong)seen.waited_count,
                       (jlong)-1, trace)
                 : NULL;
}

static void fill_thread_infos(Thread *t, jlongArray ids, jint depth, jobjectArray infos) {
    for (int32_t i = 0; !t->exception && i < array_length(ids->object); i++) {
        HANDLE_SCOPE(t);
        set_element(infos, i, thread_info(t, thread_by_id(t, ELEMENTS(jlong, ids->object)[i]), depth));
    }
}

static jint get_thread_info(JNIEnv *env, jlongArray ids, jint depth, jobjectArray infos) {
    ENTER(env);
    fill_thread_infos(t, ids, depth, infos);
    return 0;
}

static jobjectArray dump_threads(JNIEnv *env, jlongArray ids, UNUSED jboolean monitors, UNUSED jboolean synchronizers,
                                 jint depth) {
    ENTER(env);
    jarray threads = ids ? ids : live_threads(t);
    Cell *first = t->handles_next;
    for (int32_t i = 0; !ids && !t->exception && i < array_length(threads->object); i++) {
        Cell *mark = t->handles_next;
        handles_keep(t, mark, thread_info(t, handle(t, element_at(threads->object, i)), depth));
    }
    Cell *end = t->handles_next;
    Class *class = boot_class(t, "java/lang/management/ThreadInfo");
    if (!ids) {
        return array_of_handles(t, class, first, end);
    }
    jarray infos = object_array_new(t, class, array_length(ids->object));
    fill_thread_infos(t, ids, depth, infos);
    return infos;
}

static bool is_deadlocked(const Thread *start, const Class *synchronizer, bool monitors_only) {
    const Thread *thread = start;
    for (int32_t steps = 0; thread && steps <= thread_counts.live; steps++) {
        Object *owner = NULL;
        awaited(thread, monitors_only ? NULL : synchronizer, &owner);
        thread = owner ? thread_from(owner) : NULL;
        if (thread == start) {
            return true;
        }
    }
    return false;
}

static jobjectArray find_deadlocks(JNIEnv *env, jboolean monitors_only) {
    ENTER(env);
    const Class *synchronizer = synchronizer_class(t);
    Cell *first = t->handles_next;
    world_stop(t);
    for (const Thread *each = all_threads; each; each = each->next) {
        handle(t, each->object.object && is_deadlocked(each, synchronizer, monitors_only) ? each->object.object : NULL);
    }
    world_resume();
    return t->handles_next > first ? array_of_handles(t, LOADED(Thread), first, t->handles_next) : NULL;
}

static jobjectArray find_monitor_deadlocks(JNIEnv *env) { return find_deadlocks(env, true); }

static jlong get_cpu_time(JNIEnv *env, jlong id) {
    ENTER(env);
    jobject object = thread_by_id(t, id);
    clockid_t clock;
    struct timespec time;
    vm_lock(); // keeps the thread from ending
    const Thread *thread = object ? thread_from(object->object) : NULL;
    bool is_known = thread && thread->pthread && pthread_getcpuclockid(thread->pthread, &clock) == 0 &&
                    clock_gettime(clock, &time) == 0;
    vm_unlock();
    return is_known ? (jlong)time.tv_sec * 1000000000 + time.tv_nsec : -1;
}

static void get_cpu_times(JNIEnv *env, jlongArray ids, jlongArray times) {
    for (jsize i = 0; i < (*env)->GetArrayLength(env, ids); i++) {
        jlong number = 0;
        (*env)->GetLongArrayRegion(env, ids, i, 1, &number);
        number = get_cpu_time(env, number);
        (*env)->SetLongArrayRegion(env, times, i, 1, &number);
    }
}

static jobjectArray no_beans(JNIEnv *env, const char *class_name) {
    ENTER(env);
    return object_array_new(t, boot_class(t, class_name), 0);
}

static jobjectArray get_pools(JNIEnv *env) { return no_beans(env, "java/lang/management/MemoryPoolMXBean"); }

static jobjectArray get_managers(JNIEnv *env) { return no_beans(env, "java/lang/management/MemoryManagerMXBean"); }

static jobjectArray get_flag_names(JNIEnv *env) { return no_beans(env, "java/lang/String"); }

static jobject get_memory_usage(JNIEnv *env, jboolean of_heap) {
    ENTER(env);
    HeapUsage usage = of_heap ? heap_usage() : (HeapUsage){0};
    return construct(t, boot_class(t, "java/lang/management/MemoryUsage"), "(JJJJ)V", (jlong)-1, (jlong)usage.used,
                     (jlong)usage.committed, of_heap ? (jlong)options.max_heap : (jlong)-1);
}

static jlong get_long(UNUSED JNIEnv *env, UNUSED jobject object, int attribute) {
    enum { CLASSES = 1, UNLOADED, STARTED, LIVE, PEAK, DAEMONS, START_TIME, UPTIME = 11, PROCESS = 201, MEMORY };
    switch (attribute) {
    case CLASSES: return (jlong)class_counts.loaded;
    case UNLOADED: return (jlong)class_counts.unloaded;
    case STARTED: return thread_counts.started;
    case LIVE: return thread_counts.live;
    case PEAK: return thread_counts.peak;
    case DAEMONS: return thread_counts.daemons;
    case START_TIME: return boot_millis;
    case UPTIME: return (vm_nanos() - boot_nanos) / 1000000;
    case PROCESS: return getpid();
    case MEMORY: return (jlong)sysconf(_SC_PHYS_PAGES) * getpagesize();
    default: return -1;
    }
}

static bool *flag_of(int attribute) {
    enum { VERBOSE_GC = 21, VERBOSE_CLASS, CPU_TIME = 24 };
    return attribute == VERBOSE_GC      ? &options.verbose_gc
           : attribute == VERBOSE_CLASS ? &options.verbose_class
           : attribute == CPU_TIME      ? &measures_cpu_time
                                        : NULL;
}

static jboolean get_flag(UNUSED JNIEnv *env, int attribute) { return flag_of(attribute) && *flag_of(attribute); }

static jboolean set_flag(JNIEnv *env, int attribute, jboolean value) {
    jboolean before = get_flag(env, attribute);
    if (flag_of(attribute)) {
        *flag_of(attribute) = value;
    }
    return before;
}

static jboolean reset_statistic(UNUSED JNIEnv *env, UNUSED jvalue object, int statistic) {
    enum { PEAK_THREADS = 801 };
    thread_counts.peak = statistic == PEAK_THREADS ? thread_counts.live : thread_counts.peak;
    return statistic == PEAK_THREADS;
}

static jlong none(void) { return 0; }

static jlong unsupported(JNIEnv *env) {
    ENTER(env);
    return THROW(t, "UnsupportedOperationException", "Ferry's JVM doesn't have this kind of management");
}

JNIEXPORT void *JVM_GetManagement(jint version) {
    enum { FUNCTION_COUNT = 39 };
    // Some ignore their last parameters.
    static void *functions[FUNCTION_COUNT] = {
        [2] = get_version,     [3] = get_optional_support,    [4] = get_thread_info, [5] = get_pools,
        [6] = get_managers,    [11] = get_memory_usage,       [12] = get_long,       [13] = get_flag,
        [14] = set_flag,       [16] = find_monitor_deadlocks, [17] = get_cpu_time,   [18] = get_flag_names,
        [19] = none,           [21] = reset_statistic,        [27] = get_cpu_time,   [28] = get_cpu_times,
        [30] = find_deadlocks, [33] = dump_threads,
    };
    for (size_t i = 0; i < FUNCTION_COUNT; i++) {
        functions[i] = functions[i] ? functions[i] : (void *)unsupported;
    }
    return version >> 16 >= JMM_VERSION >> 16 ? functions : NULL;
}
