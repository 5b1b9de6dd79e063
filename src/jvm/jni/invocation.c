// JNI's invocation interface: creating the machine, and attaching threads.
#include "jvm/boot.h"
#include "jvm/class/archive.h"
#include "jvm/class/loader.h"
#include "jvm/jni/native.h"
#include "jvm/runtime/runtime.h"

static JniTable functions;
static enum { UNBORN, STARTING, RUNNING, HALTED, ENDED } stage;

JNIEnv jni_functions(void) { return &functions; }

bool jni_version_is_supported(jint version) {
    return version == JNI_VERSION_1_1 || version == JNI_VERSION_1_2 || version == JNI_VERSION_1_4 ||
           version == JNI_VERSION_1_6 || version == JNI_VERSION_1_8 || version == JNI_VERSION_9 ||
           version == JNI_VERSION_10;
}

static jint attach(void **env, const JavaVMAttachArgs *args, bool is_daemon) {
    if (current_thread) {
        *env = &current_thread->env;
        return JNI_OK;
    }
    Thread *t = stage >= HALTED ? NULL : thread_attach();
    if (!t) {
        return JNI_ERR;
    }
    args = args && jni_version_is_supported(args->version) ? args : &(JavaVMAttachArgs){0};
    if (!thread_create_object(t, args->group ? args->group : main_thread_group, args->name, is_daemon)) {
        t->exception = NULL;
        thread_detach(t);
        return JNI_ERR;
    }
    become_safe(t);
    *env = &t->env;
    return JNI_OK;
}

static jint AttachCurrentThread(UNUSED JavaVM *vm, void **env, void *args) { return attach(env, args, false); }

static jint AttachCurrentThreadAsDaemon(UNUSED JavaVM *vm, void **env, void *args) { return attach(env, args, true); }

static jint DetachCurrentThread(UNUSED JavaVM *vm) {
    Thread *t = current_thread;
    if (stage >= HALTED || (t && t->frame != t->stack_end)) {
        return JNI_ERR;
    }
    if (t) {
        become_running(t);
        thread_detach(t);
    }
    return JNI_OK;
}

static jint GetEnv(UNUSED JavaVM *vm, void **env, jint version) {
    *env = current_thread && jni_version_is_supported(version) ? &current_thread->env : NULL;
    return *env ? JNI_OK : current_thread ? JNI_EVERSION : JNI_EDETACHED;
}

void java_vm_halt(Thread *t) {
    archive_update();
    world_stop(t); // for good: daemon threads must not outlive the machine
    stage = HALTED;
    current_thread = NULL;
}

static jint DestroyJavaVM(UNUSED JavaVM *vm) {
    void *env = NULL;
    if (stage != RUNNING || attach(&env, &(JavaVMAttachArgs){JNI_VERSION_10, "DestroyJavaVM", NULL}, false) != JNI_OK) {
        return JNI_ERR;
    }
    Thread *t = vm_enter(env);
    t->exception = NULL;
    threads_await_last(t);
    call_static(t, boot_class(t, "java/lang/Shutdown"), "shutdown", "()V");
    java_vm_halt(t);
    stage = ENDED;
    return JNI_OK;
}

JavaVM *java_vm(void) {
    static const struct JNIInvokeInterface_ table = {.DestroyJavaVM = DestroyJavaVM,
                                                     .AttachCurrentThread = AttachCurrentThread,
                                                     .DetachCurrentThread = DetachCurrentThread,
                                                     .GetEnv = GetEnv,
                                                     .AttachCurrentThreadAsDaemon = AttachCurrentThreadAsDaemon};
    static JavaVM vm = &table;
    return &vm;
}

JNIEXPORT jint JNI_GetDefaultJavaVMInitArgs(void *args) {
    // The launcher asks in JNI 1.1's form, for the size of the main thread's stack.
    struct {
        jint version;
        char **properties;
        jint check_source;
        jint native_stack_size;
        jint java_stack_size;
    } *old = args;
    if (old->version == JNI_VERSION_1_1) {
        old->version = JNI_VERSION_1_2;
        old->java_stack_size = DEFAULT_STACK_SIZE;
        return JNI_ERR;
    }
    return jni_version_is_supported(old->version) ? JNI_OK : JNI_ERR;
}

JNIEXPORT jint JNI_GetCreatedJavaVMs(JavaVM **vms, jsize capacity, jsize *count) {
    bool exists = stage != UNBORN && stage != ENDED;
    if (count) {
        *count = exists;
    }
    if (exists && capacity > 0) {
        *vms = java_vm();
    }
    return JNI_OK;
}

JNIEXPORT jint JNI_CreateJavaVM(JavaVM **vm, void **env, void *args) {
    __typeof__(stage) unborn = UNBORN;
    if (!jni_version_is_supported(((JavaVMInitArgs *)args)->version)) {
        return JNI_EVERSION;
    }
    if (!COMPARE_AND_SET(stage, unborn, STARTING)) {
        return stage == ENDED ? JNI_ERR : JNI_EEXIST;
    }
    if (!options_parse(args)) {
        stage = UNBORN;
        return JNI_EINVAL;
    }
    jni_add_classes(&functions);
    jni_add_members(&functions);
    jni_add_arrays(&functions);
    jni_add_references(&functions);
    Thread *t = vm_boot();
    stage = t ? RUNNING : ENDED;
    if (!t) {
        return JNI_ERR;
    }
    become_safe(t);
    *vm = java_vm();
    *env = &t->env;
    return JNI_OK;
}
