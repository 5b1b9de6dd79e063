// The functions behind java.lang.Thread.
#include "jvm/class/loader.h"
#include "jvm/heap/heap.h"
#include "jvm/runtime/monitor.h"
#include "jvm/runtime/runtime.h"

#include <sched.h>

JNIEXPORT void JVM_StartThread(JNIEnv *env, jobject thread) {
    ENTER(env);
    thread_start(t, thread);
}

JNIEXPORT jobject JVM_CurrentThread(JNIEnv *env, UNUSED jclass unused) {
    ENTER(env);
    return handle(t, t->object.object);
}

JNIEXPORT void JVM_Yield(UNUSED JNIEnv *env, UNUSED jclass unused) { sched_yield(); }

// Linux's ordinary scheduling gives an unprivileged process no priorities to choose from.
JNIEXPORT void JVM_SetThreadPriority(JNIEnv *env, jobject thread, jint priority) {
    ENTER(env);
    AT(jint, thread->object, offsets.Thread_priority) = priority;
}

JNIEXPORT void JVM_Sleep(JNIEnv *env, UNUSED jclass unused, jlong millis) {
    ENTER(env);
    thread_sleep(t, millis);
}

static void rouse(Thread *target) {
    thread_wake(target);
    thread_unpark(target);
}

JNIEXPORT void JVM_Interrupt(JNIEnv *env, jobject thread) {
    ENTER(env);
    Thread *target = thread_from(thread->object);
    if (target) {
        rouse(target);
    }
}

JNIEXPORT void JVM_StopThread(JNIEnv *env, jobject thread, jobject exception) {
    ENTER(env);
    world_stop(t);
    Thread *target = thread_from(thread->object);
    if (target == t) {
        throw_object(t, exception);
    } else if (target) {
        target->async_exception.object = deref(exception);
        thread_request_poll(target);
        rouse(target);
    } else {
        AT(bool, thread->object, offsets.Thread_stillborn) = true;
    }
    world_resume();
}

static void set_suspended(JNIEnv *env, jobject thread, bool is_suspended) {
    ENTER(env);
    world_stop(t);
    Thread *target = thread_from(thread->object);
    if (target) {
        STORE_ORDERED(target->is_suspended, is_suspended);
        thread_request_poll(target);
        thread_wake(target);
    }
    world_resume();
    safepoint_poll(t);
}

JNIEXPORT void JVM_SuspendThread(JNIEnv *env, jobject thread) { set_suspended(env, thread, true); }

JNIEXPORT void JVM_ResumeThread(JNIEnv *env, jobject thread) { set_suspended(env, thread, false); }

JNIEXPORT jboolean JVM_HoldsLock(JNIEnv *env, UNUSED jclass unused, jobject object) {
    ENTER(env);
    return object ? monitor_owner(object->object) == t : THROW(t, "NullPointerException", NULL);
}

JNIEXPORT void JVM_SetNativeThreadName(JNIEnv *env, jobject thread, jstring java_name) {
    ENTER(env);
    AUTO_FREE char *name = string_to_utf8(java_name->object);
    // The first thread's name is the process's.
    if (thread_from(thread->object) == t && t->id != 1) {
        pthread_setname_np(t->pthread, format_text("%.15s", name));
    }
}

jobjectArray live_threads(Thread *t) {
    Cell *first = t->handles_next;
    vm_lock();
    for (const Thread *each = all_threads; each; each = each->next) {
        handle(t, each->object.object && thread_from(each->object.object) ? each->object.object : NULL);
    }
    vm_unlock();
    for (Cell *low = first, *high = t->handles_next - 1; low < high; low++, high--) { // oldest first
        Cell swapped = *low;
        *low = *high;
        *high = swapped;
    }
    return array_of_handles(t, LOADED(Thread), first, t->handles_next);
}

JNIEXPORT jobjectArray JVM_GetAllThreads(JNIEnv *env, UNUSED jclass unused) {
    ENTER(env);
    return live_threads(t);
}

JNIEXPORT jobjectArray JVM_DumpThreads(JNIEnv *env, UNUSED jclass unused, jobjectArray threads) {
    ENTER(env);
    jarray traces = object_array_new(t, boot_class(t, "[Ljava/lang/StackTraceElement;"), array_length(threads->object));
    for (int32_t i = 0; !t->exception && i < array_length(threads->object); i++) {
        HANDLE_SCOPE(t);
        set_element(traces, i, thread_stack_trace(t, handle(t, element_at(threads->object, i)), -1));
    }
    return traces;
}
