// The functions behind System, Runtime and Reference, and the odds and ends that the JDK's C code uses.
#include "jvm/class/loader.h"
#include "jvm/heap/heap.h"
#include "jvm/jni/native.h"
#include "jvm/runtime/monitor.h"
#include "jvm/runtime/runtime.h"

#include <dlfcn.h>
#include <time.h>

static struct timespec calendar_time(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now;
}

JNIEXPORT jlong JVM_CurrentTimeMillis(UNUSED JNIEnv *env, UNUSED jclass unused) {
    struct timespec now = calendar_time();
    return (jlong)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

JNIEXPORT jlong JVM_NanoTime(UNUSED JNIEnv *env, UNUSED jclass unused) { return vm_nanos(); }

// The nanoseconds since a given second, or -1 if that is 2^32 seconds away or more.
JNIEXPORT jlong JVM_GetNanoTimeAdjustment(UNUSED JNIEnv *env, UNUSED jclass unused, jlong since) {
    struct timespec now = calendar_time();
    jlong seconds = now.tv_sec - since;
    return seconds > UINT32_MAX || seconds < -(jlong)UINT32_MAX ? -1 : seconds * 1000000000 + now.tv_nsec;
}

JNIEXPORT void JVM_ArrayCopy(JNIEnv *env, UNUSED jclass unused, jobject from, jint from_index, jobject to,
                             jint to_index, jint count) {
    ENTER(env);
    array_copy(t, deref(from), from_index, deref(to), to_index, count);
}

JNIEXPORT jint JVM_IHashCode(JNIEnv *env, jobject object) {
    ENTER(env);
    return object ? identity_hash(t, object->object) : 0;
}

JNIEXPORT jstring JVM_InternString(JNIEnv *env, jstring string) {
    ENTER(env);
    return string_intern(t, string);
}

// Names and values, in turn. Those from the command line are in the platform's encoding, which the library knows.
JNIEXPORT jobjectArray JVM_GetProperties(JNIEnv *env) {
    jstring (*decode)(JNIEnv *, const char *) = dlsym(jdk_library("java"), "JNU_NewStringPlatform");
    jclass string = (*env)->FindClass(env, "java/lang/String");
    jarray strings = (*env)->NewObjectArray(env, (jsize)(2 * options.properties.count), string, NULL);
    for (uint32_t i = 0; strings && i < options.properties.count; i++) {
        (*env)->SetObjectArrayElement(env, strings, (jsize)(2 * i), decode(env, options.properties.items[i].name));
        (*env)->SetObjectArrayElement(env, strings, (jsize)(2 * i + 1), decode(env, options.properties.items[i].value));
    }
    return strings;
}

JNIEXPORT jobjectArray JVM_GetVmArguments(JNIEnv *env) {
    ENTER(env);
    return string_array_new(t, options.arguments.items, options.arguments.count);
}

JNIEXPORT jobject JVM_InitAgentProperties(UNUSED JNIEnv *env, jobject properties) { return properties; }

JNIEXPORT jstring JVM_GetTemporaryDirectory(JNIEnv *env) { return (*env)->NewStringUTF(env, "/tmp"); }

JNIEXPORT void JVM_BeforeHalt(void) {}

JNIEXPORT void JVM_Halt(jint status) {
    java_vm_halt(vm_enter(&current_thread->env));
    if (options.exit_hook) {
        options.exit_hook(status);
    }
    exit(status);
}

JNIEXPORT void JVM_GC(void) {
    ENTER(&current_thread->env);
    if (!options.ignore_explicit_gc) {
        heap_collect(t);
    }
}

JNIEXPORT jlong JVM_MaxObjectInspectionAge(void) { return (vm_nanos() - heap_usage().last_full_time) / 1000000; }

JNIEXPORT jlong JVM_TotalMemory(void) { return (jlong)heap_usage().committed; }

JNIEXPORT jlong JVM_FreeMemory(void) {
    HeapUsage usage = heap_usage();
    return (jlong)(usage.committed - usage.used);
}

JNIEXPORT jlong JVM_MaxMemory(void) { return (jlong)options.max_heap; }

JNIEXPORT jint JVM_ActiveProcessorCount(void) { return vm_processors(); }

JNIEXPORT jboolean JVM_IsUseContainerSupport(void) { return false; }

JNIEXPORT jboolean JVM_SupportsCX8(void) { return true; }

JNIEXPORT jobject JVM_GetAndClearReferencePendingList(JNIEnv *env) {
    ENTER(env);
    return handle(t, pending_references_take());
}

JNIEXPORT jboolean JVM_HasReferencePendingList(UNUSED JNIEnv *env) { return pending_references_exist(); }

JNIEXPORT void JVM_WaitForReferencePendingList(JNIEnv *env) {
    ENTER(env);
    pending_references_await(t);
}

JNIEXPORT jboolean JVM_ReferenceRefersTo(JNIEnv *env, jobject reference, jobject object) {
    ENTER(env);
    return ref_at(reference->object, offsets.Reference_referent) == deref(object);
}

JNIEXPORT jboolean JVM_PhantomReferenceRefersTo(JNIEnv *env, jobject reference, jobject object) {
    return JVM_ReferenceRefersTo(env, reference, object);
}

JNIEXPORT void JVM_ReferenceClear(JNIEnv *env, jobject reference) {
    ENTER(env);
    set_ref(reference, offsets.Reference_referent, NULL);
}

JNIEXPORT char *JVM_NativePath(char *path) { return path; }

JNIEXPORT void *JVM_RawMonitorCreate(void) {
    pthread_mutex_t *mutex = vm_alloc(1, sizeof *mutex);
    pthread_mutex_init(mutex, NULL);
    return mutex;
}

JNIEXPORT void JVM_RawMonitorDestroy(void *mutex) { free(mutex); }

JNIEXPORT jint JVM_RawMonitorEnter(void *mutex) { return pthread_mutex_lock(mutex); }

JNIEXPORT void JVM_RawMonitorExit(void *mutex) { pthread_mutex_unlock(mutex); }

// Unlike C's, these return -1 for text that doesn't fit.
JNIEXPORT int jio_vsnprintf(char *buffer, size_t size, const char *format, va_list args) {
    int length = (intptr_t)size > 0 ? vsnprintf(buffer, size, format, args) : -1;
    return (size_t)length < size ? length : -1;
}

JNIEXPORT int jio_snprintf(char *buffer, size_t size, const char *format, ...) {
    va_list args;
    va_start(args, format);
    int length = jio_vsnprintf(buffer, size, format, args);
    va_end(args);
    return length;
}

JNIEXPORT int jio_vfprintf(FILE *file, const char *format, va_list args) { return vfprintf(file, format, args); }

JNIEXPORT int jio_fprintf(FILE *file, const char *format, ...) {
    va_list args;
    va_start(args, format);
    int length = vfprintf(file, format, args);
    va_end(args);
    return length;
}
