// Verification: by type checking, or for classes without stack maps by the JDK's libverify.
#include "classfile/verify.h"
#include "jvm/class/loader.h"
#include "jvm/jni/native.h"
#include "jvm/runtime/runtime.h"

#include <dlfcn.h>

typedef struct {
    Thread *thread;
    const Class *class;
    const ClassFile *file;
} Search;

static const ClassFile *find_class(void *context, Utf8 name) {
    const Search *search = context;
    if (utf8_is(name, search->class->name)) {
        return search->file;
    }
    const Class *class = search->thread->exception ? NULL : class_load(search->thread, search->class->loader, name);
    return class && class_has_file(class) ? &class->file : NULL;
}

// A hidden class is not the one that its file names, so a descriptor with that name must not stand for it.
static ClassFile file_with_own_name(Arena *arena, const Class *class) {
    ClassFile file = class->file;
    if (!class->is_hidden || file.pool_count > UINT16_MAX || strlen(class->name) > UINT16_MAX) {
        return file;
    }
    ByteWriter name = {.arena = arena};
    write_be(&name, CONSTANT_UTF8, 1);
    write_be(&name, strlen(class->name), 2);
    write_bytes(&name, class->name, strlen(class->name));
    file.pool = memcpy(ARENA_ARRAY(arena, const uint8_t *, file.pool_count + 1), file.pool,
                       file.pool_count * sizeof *file.pool);
    file.pool[file.this_class] =
        arena_copy(arena, (uint8_t[]){CONSTANT_CLASS, file.pool_count >> 8, file.pool_count & 0xff}, 3);
    file.pool[file.pool_count++] = name.data;
    return file;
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
    Arena arena = {0};
    ClassFile file = file_with_own_name(&arena, class);
    Verification verdict = class_verify_kind(&file, &(ClassFinder){find_class, &(Search){t, class, &file}}, &error);
    arena_free(&arena);
    if (t->exception || verdict == VERIFIED) {
        return !t->exception;
    }
    return class->file.major_version == JAVA_6
               ? verify_by_inference(t, class)
               : THROW(t, verdict == MALFORMED ? "ClassFormatError" : "VerifyError", "%s", error.message);
}
