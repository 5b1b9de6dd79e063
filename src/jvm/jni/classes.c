// JNI: classes, exceptions, monitors and the machine itself.
#include "jvm/class/loader.h"
#include "jvm/heap/heap.h"
#include "jvm/jni/native.h"
#include "jvm/library/intrinsics.h"
#include "jvm/runtime/monitor.h"
#include "jvm/runtime/runtime.h"

static jint GetVersion(UNUSED JNIEnv *env) { return JNI_VERSION_10; }

static jint GetJavaVM(UNUSED JNIEnv *env, JavaVM **vm) {
    *vm = java_vm();
    return JNI_OK;
}

static jclass DefineClass(JNIEnv *env, const char *name, jobject loader, const jbyte *bytes, jsize size) {
    ENTER(env);
    Definition definition = {
        .loader = loader_of(live(loader)), .name = name, .bytes = {(const uint8_t *)bytes, (size_t)size}};
    Cell *mark = t->handles_next;
    return handles_keep(t, mark, mirror_of(t, class_define(t, &definition)));
}

// That of the native method that is running, or of the class that is loading or unloading a library.
static Loader *context_loader(Thread *t) {
    StackWalk walk = stack_walk(t);
    if (!stack_walk_next(&walk)) {
        return loader_of(call_static(t, LOADED(ClassLoader), "getSystemClassLoader", "()Ljava/lang/ClassLoader;").l);
    }
    Class *class = walk.method->owner;
    if (class->loader == &boot_loader && strcmp(class->name, "jdk/internal/loader/NativeLibraries") == 0) {
        jclass from = call_static(t, class, "getFromClass", "()Ljava/lang/Class;").l;
        class = from ? class_from(from) : class;
    }
    return class->loader;
}

static jclass FindClass(JNIEnv *env, const char *name) {
    ENTER(env);
    Cell *mark = t->handles_next;
    Utf8 text = utf8_of(name ? name : "");
    if (text.length > 2 && name[0] == 'L' && name[text.length - 1] == ';') { // HotSpot allows this, and some rely on it
        text = (Utf8){name + 1, text.length - 2};
    }
    jobject pending = take_exception(t);
    Class *class = class_load(t, context_loader(t), text);
    jclass mirror = class_initialize(t, class) ? mirror_of(t, class) : NULL;
    throw_object(t, pending);
    return handles_keep(t, mark, mirror);
}

static jclass GetSuperclass(JNIEnv *env, jclass mirror) {
    ENTER(env);
    const Class *class = class_from(mirror);
    return class_is_interface(class) ? NULL : mirror_of(t, class->super);
}

static jboolean IsAssignableFrom(JNIEnv *env, jclass sub, jclass super) {
    ENTER(env);
    return class_is_subtype(class_from(sub), class_from(super));
}

static jclass GetObjectClass(JNIEnv *env, jobject object) {
    ENTER(env);
    return mirror_of(t, class_of(object->object));
}

static jboolean IsInstanceOf(JNIEnv *env, jobject object, jclass class) {
    ENTER(env);
    return !live(object) || is_instance(object->object, class_from(class));
}

static jobject GetModule(JNIEnv *env, jclass class) {
    ENTER(env);
    if (!is_instance(deref(class), LOADED(Class))) {
        return THROW_NULL(t, class ? "IllegalArgumentException" : "NullPointerException",
                          class ? "Invalid class" : "class is null");
    }
    return get_ref(t, class, offsets.Class_module);
}

static jint Throw(JNIEnv *env, jthrowable exception) {
    ENTER(env);
    t->exception = deref(exception);
    return JNI_OK;
}

static jint ThrowNew(JNIEnv *env, jclass mirror, const char *message) {
    ENTER(env);
    HANDLE_SCOPE(t);
    t->exception = NULL;
    const char *descriptor = message ? "(Ljava/lang/String;)V" : "()V";
    if (!method_declared(class_from(mirror), utf8_of("<init>"), utf8_of(descriptor))) {
        throw_new(t, "NoSuchMethodError", "%s: method '%s' not found", class_text_name(class_from(mirror)),
                  signature_text(NULL, utf8_of("<init>"), utf8_of(descriptor)));
        return JNI_ERR;
    }
    jstring text = string_new(t, message);
    jobject exception = construct(t, class_from(mirror), descriptor, text);
    throw_object(t, exception);
    return exception ? JNI_OK : JNI_ERR;
}

static jthrowable ExceptionOccurred(JNIEnv *env) {
    ENTER(env);
    return handle(t, t->exception);
}

static jboolean ExceptionCheck(JNIEnv *env) { return LOAD_ACQUIRE(((Thread *)env)->exception) != NULL; }

static void ExceptionClear(JNIEnv *env) {
    ENTER(env);
    t->exception = NULL;
}

static void ExceptionDescribe(JNIEnv *env) {
    ENTER(env);
    HANDLE_SCOPE(t);
    jobject exception = take_exception(t);
    if (exception) {
        AUTO_FREE char *name = string_to_utf8(t->object.object ? ref_at(t->object.object, offsets.Thread_name) : NULL);
        fprintf(stderr, "Exception in thread \"%s\" ", name ? name : "");
        call_virtual(t, exception, "printStackTrace", "()V");
        t->exception = NULL;
    }
}

static void FatalError(UNUSED JNIEnv *env, const char *message) {
    printf("FATAL ERROR in native method: %s\n", message);
    fflush(stdout);
    abort();
}

static jint MonitorEnter(JNIEnv *env, jobject object) {
    ENTER(env);
    if (!live(object)) {
        throw_null_pointer(t);
        return JNI_ERR;
    }
    monitor_enter(t, object->object);
    return JNI_OK;
}

static jint MonitorExit(JNIEnv *env, jobject object) {
    ENTER(env);
    if (live(object) && monitor_exit(t, object->object)) {
        return JNI_OK;
    }
    live(object) ? throw_not_owner(t) : throw_null_pointer(t);
    return JNI_ERR;
}

static jint RegisterNatives(JNIEnv *env, jclass mirror, const JNINativeMethod *methods, jint count) {
    ENTER(env);
    const Class *class = class_from(mirror);
    for (const JNINativeMethod *each = methods; each < methods + count; each++) {
        Method *method = method_lookup(class, utf8_of(each->name), utf8_of(each->signature));
        if (!method || !(method->access & ACC_NATIVE)) {
            throw_new(t, "NoSuchMethodError", "Method %s.%s%s %s", class_text_name(class), each->name, each->signature,
                      method ? "is not declared as native" : "not found");
            return JNI_ERR;
        }
        if (!intrinsic_for(method)) {
            native_bind(method, each->fnPtr);
        }
    }
    return JNI_OK;
}

static jint UnregisterNatives(JNIEnv *env, jclass mirror) {
    ENTER(env);
    const Class *class = class_from(mirror);
    for (uint32_t i = 0; i < class->file.methods.count; i++) {
        if (class->methods[i].access & ACC_NATIVE) {
            native_bind(&class->methods[i], NULL);
        }
    }
    return JNI_OK;
}

void jni_add_classes(JniTable *table) {
    table->GetVersion = GetVersion;
    table->GetJavaVM = GetJavaVM;
    table->DefineClass = DefineClass;
    table->FindClass = FindClass;
    table->GetSuperclass = GetSuperclass;
    table->IsAssignableFrom = IsAssignableFrom;
    table->GetObjectClass = GetObjectClass;
    table->IsInstanceOf = IsInstanceOf;
    table->GetModule = GetModule;
    table->Throw = Throw;
    table->ThrowNew = ThrowNew;
    table->ExceptionOccurred = ExceptionOccurred;
    table->ExceptionCheck = ExceptionCheck;
    table->ExceptionClear = ExceptionClear;
    table->ExceptionDescribe = ExceptionDescribe;
    table->FatalError = FatalError;
    table->MonitorEnter = MonitorEnter;
    table->MonitorExit = MonitorExit;
    table->RegisterNatives = RegisterNatives;
    table->UnregisterNatives = UnregisterNatives;
}
