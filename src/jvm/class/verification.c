// Verification: by type checking, or for classes without stack maps by the JDK's libverify.
#include "classfile/verify.h"
#include "jvm/class/loader.h"
#include "jvm/jni/native.h"
#include "jvm/runtime/runtime.h"

#include <dlfcn.h>

typedef struct {
    Thread *thread;
    Loader *loader;
} Search;

static const ClassFile *find_class(void *context, Utf8 name) {
    const Search *search = context;
    const Class *class = search->thread->exception ? NULL : class_load(search->thread, search->loader, name);
    return class && class_has_file(class) ? &class->file : NULL;
}

static bool verify_by_inference(Thread *t, Class *class) {
    enum { REFUSED, ACCEPTED, OUT_OF_MEMORY, BAD_FORMAT };
    char message[512] = "";
    jclass mirror = mirror_of(t, class);
    Cell *floor = t->handles_floor;
    t->handles_floor = t->handles_next;
    become_safe(t);
    jboolean (*verify)(JNIEnv *, jclass, char *, jint, jint) =
        dlsym(jdk_library("verify"), "VerifyClassForMajorVersion");
    int verdict = verify(&t->env, mirror, message, sizeof message, class->file.major_version);
    become_running(t);
    t->handles_floor = floor;
    if (verdict == ACCEPTED) {
        return !t->exception;
    }
    return THROW(t,
                 verdict == REFUSED      ? "VerifyError"
                 : verdict == BAD_FORMAT ? "ClassFormatError"
                                         : "OutOfMemoryError",
                 "%s", message);
}

bool class_run_verifier(Thread *t, Class *class) {
    if (!options.verify_application) {
        return true;
    }
    if (class->file.major_version < JAVA_6) {
        return verify_by_inference(t, class);
    }
    Error error = {0};
    Verification verdict =
        class_verify_kind(&class->file, &(ClassFinder){find_class, &(Search){t, class->loader}}, &error);
    if (t->exception || verdict == VERIFIED) {
        return !t->exception;
    }
    return class->file.major_version == JAVA_6
               ? verify_by_inference(t, class)
               : THROW(t, verdict == MALFORMED ? "ClassFormatError" : "VerifyError", "%s", error.message);
}
