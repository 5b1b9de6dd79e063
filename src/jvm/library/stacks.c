// The functions that look at the calling stack: for exceptions, StackWalker, callers and access control.
#include "jvm/class/loader.h"
#include "jvm/heap/heap.h"
#include "jvm/library/reflection.h"
#include "jvm/runtime/runtime.h"

JNIEXPORT void JVM_FillInStackTrace(JNIEnv *env, jobject throwable) {
    ENTER(env);
    throwable_fill_in(t, throwable);
}

JNIEXPORT void JVM_InitStackTraceElementArray(JNIEnv *env, jobjectArray elements, jobject throwable) {
    ENTER(env);
    throwable_get_elements(t, throwable, elements);
}

JNIEXPORT void JVM_InitStackTraceElement(JNIEnv *env, jobject element, jobject info) {
    ENTER(env);
    Method *method = member_name_method(ref_at(info->object, offsets.StackFrameInfo_memberName));
    stack_element_fill(t, element, method, AT(uint32_t, info->object, offsets.StackFrameInfo_bci));
}

JNIEXPORT jstring JVM_GetExtendedNPEMessage(JNIEnv *env, jthrowable throwable) {
    ENTER(env);
    uint32_t bci = 0;
    const Method *method = options.helpful_null_messages ? throwable_origin(throwable->object, &bci) : NULL;
    AUTO_FREE char *message = method && method->body ? null_pointer_message(method, bci) : NULL;
    return string_new(t, message);
}

static bool next_caller(StackWalk *walk) {
    bool has_more = stack_walk_next(walk);
    while (has_more && method_is_plumbing(walk->method)) {
        has_more = stack_walk_next(walk);
    }
    return has_more;
}

JNIEXPORT jclass JVM_GetCallerClass(JNIEnv *env) {
    ENTER(env);
    StackWalk walk = stack_walk(t);
    stack_walk_next(&walk);
    if (stack_walk_next(&walk) && !method_has_mark(walk.method, MARK_CALLER_SENSITIVE)) {
        return THROW_NULL(t, "InternalError", "CallerSensitive annotation expected at frame 1");
    }
    return next_caller(&walk) ? mirror_of(t, walk.method->owner) : NULL;
}

JNIEXPORT jobjectArray JVM_GetClassContext(JNIEnv *env) {
    ENTER(env);
    Cell *first = t->handles_next;
    for (StackWalk walk = stack_walk(t); next_caller(&walk);) {
        mirror_of(t, walk.method->access & ACC_NATIVE ? NULL : walk.method->owner);
    }
    return array_of_handles(t, LOADED(Class), first, t->handles_next);
}

JNIEXPORT jobject JVM_LatestUserDefinedLoader(JNIEnv *env) {
    ENTER(env);
    for (StackWalk walk = stack_walk(t); stack_walk_next(&walk);) {
        Object *loader = walk.method->owner->loader->object.object;
        if (loader && class_of(loader) != LOADED(DelegatingClassLoader) &&
            strcmp(class_of(loader)->name, "jdk/internal/loader/ClassLoaders$PlatformClassLoader") != 0) {
            return handle(t, loader);
        }
    }
    return NULL;
}

bool method_is_privileged_call(const Method *method) {
    return utf8_is(method_name(method), "executePrivileged") &&
           strcmp(method->owner->name, "java/security/AccessController") == 0;
}

// The protection domains on the stack, down to the first privileged call.
JNIEXPORT jobject JVM_GetStackAccessControlContext(JNIEnv *env, UNUSED jclass unused) {
    ENTER(env);
    Cell *first = t->handles_next;
    const Slot *privileged = NULL; // executePrivileged's action, context and caller
    for (StackWalk walk = stack_walk(t); !privileged && stack_walk_next(&walk);) {
        privileged = method_is_privileged_call(walk.method) ? walk.locals : NULL;
        const Object *mirror = privileged ? privileged[2].a : walk.method->owner->mirror.object;
        Object *domain = mirror ? ref_at(mirror, offsets.Class_vm_domain) : NULL;
        handle(t, t->handles_next > first && t->handles_next[-1].object == domain ? NULL : domain);
    }
    Cell *end = t->handles_next;
    jobject given = privileged ? handle(t, privileged[1].a) : NULL;
    if (end == first && privileged && !given) {
        return NULL;
    }
    Class *class = boot_class(t, "java/security/AccessControlContext");
    jobject context = instantiate(t, class);
    set_named_ref(context, "context",
                  end > first ? array_of_handles(t, boot_class(t, "java/security/ProtectionDomain"), first, end)
                              : NULL);
    set_named_ref(context, "privilegedContext", given);
    if (context) {
        AT(bool, context->object, field_offset(class, "isPrivileged")) = privileged;
        AT(bool, context->object, field_offset(class, "isAuthorized")) = true;
    }
    return context;
}

JNIEXPORT jobject JVM_GetInheritedAccessControlContext(JNIEnv *env, UNUSED jclass unused) {
    ENTER(env);
    return get_ref(t, &t->object, field_offset(LOADED(Thread), "inheritedAccessControlContext"));
}

// StackWalker's modes.
enum { CLASSES_ONLY = 0x2, FINDS_CALLER = 0x4, SHOWS_HIDDEN = 0x20, LIVE_FRAMES = 0x100 };

// Lives on the C stack while Java code takes batches of frames, which names it by its address.
typedef struct {
    StackWalk walk;
    bool has_frame; // that has not been given out
} Walker;

// Returns the index after the last that it filled.
static jint fill_frames(Thread *t, Walker *walker, jlong mode, jint count, jint start, jobjectArray frames) {
    jint index = start;
    for (; walker->has_frame && index < start + count; walker->has_frame = stack_walk_next(&walker->walk)) {
        HANDLE_SCOPE(t);
        Method *method = walker->walk.method;
        if ((!(mode & SHOWS_HIDDEN) || mode & FINDS_CALLER) && method_is_hidden(method)) {
            continue;
        }
        if (mode & FINDS_CALLER && index == start && method_has_mark(method, MARK_CALLER_SENSITIVE)) {
            return THROW(t, "UnsupportedOperationException",
                         "StackWalker::getCallerClass called from @CallerSensitive '%s' method", method_text(method));
        }
        if (mode & CLASSES_ONLY) {
            set_element(frames, index++, &method->owner->mirror);
            continue;
        }
        jobject info = handle(t, element_at(frames->object, index++));
        member_name_set_method(get_ref(t, info, offsets.StackFrameInfo_memberName), method);
        AT(uint32_t, info->object, offsets.StackFrameInfo_bci) = walker->walk.bci;
    }
    return index;
}

static bool is_walking_machinery(const Class *class) {
    static const char walker[] = "java/lang/StackStreamFactory$AbstractStackWalker";
    return class->loader == &boot_loader &&
           (strcmp(class->name, "java/lang/StackWalker") == 0 || strcmp(class->name, walker) == 0 ||
            (class->super && strcmp(class->super->name, walker) == 0));
}

JNIEXPORT jobject JVM_CallStackWalk(JNIEnv *env, jobject stream, jlong mode, jint skipped, jint count, jint start,
                                    jobjectArray frames) {
    ENTER(env);
    if (mode & LIVE_FRAMES) {
        return THROW_NULL(t, "UnsupportedOperationException", "Ferry's JVM can't show a frame's locals and operands");
    }
    Walker walker = {.walk = stack_walk(t)};
    do {
        walker.has_frame = stack_walk_next(&walker.walk);
    } while (walker.has_frame && is_walking_machinery(walker.walk.method->owner));
    for (jint i = 0; i < skipped && walker.has_frame; i++) {
        walker.has_frame = stack_walk_next(&walker.walk);
    }
    jint end = fill_frames(t, &walker, mode, count, start, frames);
    return call_virtual(t, stream, "doStackWalk", "(JIIII)Ljava/lang/Object;", (jlong)(uintptr_t)&walker, skipped,
                        count, start, end)
        .l;
}

JNIEXPORT jint JVM_MoreStackWalk(JNIEnv *env, UNUSED jobject stream, jlong mode, jlong anchor, jint count, jint start,
                                 jobjectArray frames) {
    ENTER(env);
    return fill_frames(t, (Walker *)(uintptr_t)anchor, mode, count, start, frames);
}
