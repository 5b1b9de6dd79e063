// JNI: local, global and weak references.
#include "jvm/heap/heap.h"
#include "jvm/jni/native.h"
#include "jvm/runtime/runtime.h"

static jobject new_global(JNIEnv *env, jobject object, bool is_weak) {
    ENTER(env);
    jobject global = global_new(deref(object), is_weak);
    if (!global && live(object)) {
        throw_out_of_memory(t, "too many JNI global references");
    }
    return global;
}

static jobject NewGlobalRef(JNIEnv *env, jobject object) { return new_global(env, object, false); }

static jweak NewWeakGlobalRef(JNIEnv *env, jobject object) { return new_global(env, object, true); }

static void DeleteGlobalRef(JNIEnv *env, jobject global) {
    ENTER(env);
    global_free(global);
}

jobject local_result(Thread *t, jobject result) {
    while (result && result == t->handles_next - 1 && t->freed_count) {
        Cell *hole = t->freed_handles[--t->freed_count];
        if (hole >= t->handles_floor && hole < result && !hole->object) {
            *hole = *--t->handles_next;
            return hole;
        }
    }
    return result;
}

static jobject NewLocalRef(JNIEnv *env, jobject object) {
    ENTER(env);
    return local_result(t, handle(t, deref(object)));
}

static bool is_local(const Thread *t, jobject reference) {
    return reference >= t->handles && reference < t->handles_next;
}

static void DeleteLocalRef(JNIEnv *env, jobject local) {
    ENTER(env);
    if (is_local(t, local)) {
        local->object = NULL;
    }
    while (t->handles_next > t->handles_floor && !t->handles_next[-1].object) {
        t->handles_next--;
    }
    if (local >= t->handles_floor && local < t->handles_next && t->freed_count < COUNT_OF(t->freed_handles)) {
        t->freed_handles[t->freed_count++] = local;
    }
}

static jboolean IsSameObject(JNIEnv *env, jobject a, jobject b) {
    ENTER(env);
    return deref(a) == deref(b);
}

static jobjectRefType GetObjectRefType(JNIEnv *env, jobject reference) {
    ENTER(env);
    return is_local(t, reference) ? JNILocalRefType : global_type(reference);
}

static jint EnsureLocalCapacity(JNIEnv *env, jint capacity) {
    enum { CAPACITY_LIMIT = 1 << 16 };
    const Thread *t = (Thread *)env;
    return capacity >= 0 && capacity <= CAPACITY_LIMIT && capacity < t->handles_end - t->handles_next ? JNI_OK
                                                                                                      : JNI_ERR;
}

static jint PushLocalFrame(JNIEnv *env, jint capacity) {
    Thread *t = (Thread *)env;
    if (EnsureLocalCapacity(env, capacity) != JNI_OK) {
        return JNI_ERR;
    }
    LIST_PUSH(&t->local_frames, t->handles_floor);
    t->handles_floor = t->handles_next;
    return JNI_OK;
}

static jobject PopLocalFrame(JNIEnv *env, jobject result) {
    ENTER(env);
    if (!t->local_frames.count) {
        return result;
    }
    Cell *mark = t->handles_floor;
    t->handles_floor = VEC_POP(&t->local_frames);
    return handles_keep(t, mark, result);
}

void jni_add_references(JniTable *table) {
    table->NewGlobalRef = NewGlobalRef;
    table->NewWeakGlobalRef = NewWeakGlobalRef;
    table->DeleteGlobalRef = DeleteGlobalRef;
    table->NewLocalRef = NewLocalRef;
    table->DeleteLocalRef = DeleteLocalRef;
    table->IsSameObject = IsSameObject;
    table->GetObjectRefType = GetObjectRefType;
    table->EnsureLocalCapacity = EnsureLocalCapacity;
    table->PushLocalFrame = PushLocalFrame;
    table->PopLocalFrame = PopLocalFrame;
    table->DeleteWeakGlobalRef = DeleteGlobalRef;
}
