// The functions behind jdk.internal.reflect.ConstantPool, which annotations are read with.
#include "jvm/class/loader.h"
#include "jvm/class/resolve.h"
#include "jvm/heap/heap.h"
#include "jvm/library/reflection.h"
#include "jvm/runtime/runtime.h"

#define TAG(name) (1U << CONSTANT_##name)
#define METHODS (TAG(METHOD) | TAG(INTERFACE_METHOD))
#define MEMBERS (METHODS | TAG(FIELD))

static bool check_tag(Thread *t, const Class *class, jint index, uint32_t tags) {
    if (index <= 0 || (uint32_t)index >= class->file.pool_count) {
        return THROW(t, "IllegalArgumentException", "Constant pool index out of bounds");
    }
    return tags >> class_tag(&class->file, index) & 1 ||
           THROW(t, "IllegalArgumentException", "Wrong type at constant pool index");
}

#define POOL_QUERY(type, name, tags, expression)                                                                       \
    JNIEXPORT type JVM_ConstantPoolGet##name(JNIEnv *env, UNUSED jobject pool, jclass mirror, jint index) {            \
        ENTER(env);                                                                                                    \
        Class *class = class_from(mirror);                                                                             \
        UNUSED const ClassFile *file = &class->file;                                                                   \
        return check_tag(t, class, index, tags) ? (expression) : 0;                                                    \
    }

static Class *loaded_class(Class *class, uint32_t index) {
    return loader_find(class->loader, class_text(&class->file, index));
}

static jobject member_at(Thread *t, Class *class, uint32_t index, bool loads) {
    ClassReference reference = class_reference(&class->file, index);
    Class *named = loads ? resolve_class(t, class, reference.owner) : loaded_class(class, reference.owner);
    if (!named) {
        return NULL;
    }
    if (class_tag(&class->file, index) == CONSTANT_FIELD) {
        Field *field = field_lookup(named, reference.name, reference.descriptor);
        return field ? reflect_field(t, field)
                     : THROW_NULL(t, "RuntimeException", "Unable to look up field in target class");
    }
    Method *method = method_lookup(named, reference.name, reference.descriptor);
    return method ? reflect_method(t, method)
                  : THROW_NULL(t, "RuntimeException", "Unable to look up method in target class");
}

static jobjectArray strings_of(Thread *t, const Utf8 *texts, int32_t count) {
    jarray strings = object_array_new(t, LOADED(String), count);
    for (int32_t i = 0; i < count; i++) {
        set_element(strings, i, string_from_utf8(t, texts[i]));
    }
    return strings;
}

static jobjectArray member_info(Thread *t, const ClassFile *file, uint32_t index) {
    ClassReference reference = class_reference(file, index);
    return strings_of(t, (Utf8[]){class_text(file, reference.owner), reference.name, reference.descriptor}, 3);
}

static jobjectArray name_and_type(Thread *t, const ClassFile *file, uint32_t index) {
    return strings_of(
        t, (Utf8[]){class_utf8(file, class_link(file, index, 0)), class_utf8(file, class_link(file, index, 1))}, 2);
}

JNIEXPORT jint JVM_ConstantPoolGetSize(JNIEnv *env, UNUSED jobject pool, jclass mirror) {
    ENTER(env);
    return (jint)class_from(mirror)->file.pool_count;
}

POOL_QUERY(jclass, ClassAt, TAG(CLASS), mirror_of(t, resolve_class(t, class, index)))
POOL_QUERY(jclass, ClassAtIfLoaded, TAG(CLASS), mirror_of(t, loaded_class(class, index)))
POOL_QUERY(jobject, MethodAt, METHODS, member_at(t, class, index, true))
POOL_QUERY(jobject, MethodAtIfLoaded, METHODS, member_at(t, class, index, false))
POOL_QUERY(jobject, FieldAt, TAG(FIELD), member_at(t, class, index, true))
POOL_QUERY(jobject, FieldAtIfLoaded, TAG(FIELD), member_at(t, class, index, false))
POOL_QUERY(jobjectArray, MemberRefInfoAt, MEMBERS, member_info(t, file, index))
POOL_QUERY(jint, ClassRefIndexAt, MEMBERS, class_link(file, index, 0))
POOL_QUERY(jint, NameAndTypeRefIndexAt, MEMBERS | TAG(INVOKE_DYNAMIC), class_link(file, index, 1))
POOL_QUERY(jobjectArray, NameAndTypeRefInfoAt, TAG(NAME_AND_TYPE), name_and_type(t, file, index))
POOL_QUERY(jint, IntAt, TAG(INTEGER), (jint)class_number(file, index))
POOL_QUERY(jlong, LongAt, TAG(LONG), (jlong)class_number(file, index))
POOL_QUERY(jfloat, FloatAt, TAG(FLOAT), (Slot){.i = (jint)class_number(file, index)}.f)
POOL_QUERY(jdouble, DoubleAt, TAG(DOUBLE), (Slot){.j = (jlong)class_number(file, index)}.d)
POOL_QUERY(jstring, StringAt, TAG(STRING), string_interned(t, class_text(file, index)))
POOL_QUERY(jstring, UTF8At, TAG(UTF8), string_from_utf8(t, class_utf8(file, index)))
POOL_QUERY(jbyte, TagAt, UINT32_MAX, (jbyte)class_tag(file, index))
