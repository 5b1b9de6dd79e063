// JNI: fields, methods and constructors. A jfieldID is a Field *, and a jmethodID a Method *.
#include "jvm/class/loader.h"
#include "jvm/class/resolve.h"
#include "jvm/jni/native.h"
#include "jvm/library/reflection.h"
#include "jvm/runtime/runtime.h"

// X(name, C type, member of jvalue)
// clang-format off
#define FIELD_TYPES(X) \
    X(Object, jobject, l) X(Boolean, jboolean, z) X(Byte, jbyte, b) X(Char, jchar, c) X(Short, jshort, s) \
    X(Int, jint, i) X(Long, jlong, j) X(Float, jfloat, f) X(Double, jdouble, d)
// clang-format on
#define RESULT_TYPES(X) FIELD_TYPES(X) X(Void, void, j)

static jmethodID find_method(JNIEnv *env, jclass mirror, const char *name, const char *descriptor, bool is_static) {
    ENTER(env);
    Class *class = class_from(mirror);
    name = name ? name : "<init>";
    Method *method = class_initialize(t, class) ? method_lookup(class, utf8_of(name), utf8_of(descriptor)) : NULL;
    if (!method || method_is_static(method) != is_static || (*name == '<' && method->owner != class)) {
        return THROW_NULL(t, "NoSuchMethodError", "%s", name);
    }
    return (jmethodID)method;
}

static jmethodID GetMethodID(JNIEnv *env, jclass class, const char *name, const char *descriptor) {
    return find_method(env, class, name, descriptor, false);
}

static jmethodID GetStaticMethodID(JNIEnv *env, jclass class, const char *name, const char *descriptor) {
    return find_method(env, class, name, descriptor, true);
}

static jfieldID find_field(JNIEnv *env, jclass mirror, const char *name, const char *descriptor, uint16_t wanted) {
    ENTER(env);
    Class *class = class_from(mirror);
    Field *field = class_initialize(t, class) ? field_lookup(class, utf8_of(name), utf8_of(descriptor)) : NULL;
    return field && (field->access & ACC_STATIC) == wanted ? (jfieldID)field
                                                           : THROW_NULL(t, "NoSuchFieldError", "%s", name);
}

static jfieldID GetFieldID(JNIEnv *env, jclass class, const char *name, const char *descriptor) {
    return find_field(env, class, name, descriptor, 0);
}

static jfieldID GetStaticFieldID(JNIEnv *env, jclass class, const char *name, const char *descriptor) {
    return find_field(env, class, name, descriptor, ACC_STATIC);
}

static jmethodID FromReflectedMethod(JNIEnv *env, jobject executable) {
    ENTER(env);
    Method *method = method_from_reflection(executable->object);
    return class_initialize(t, method->owner) ? (jmethodID)method : NULL;
}

static jfieldID FromReflectedField(JNIEnv *env, jobject object) {
    ENTER(env);
    Field *field = field_from_reflection(object->object);
    return class_initialize(t, field->owner) ? (jfieldID)field : NULL;
}

static jobject ToReflectedMethod(JNIEnv *env, UNUSED jclass class, jmethodID id, UNUSED jboolean is_static) {
    ENTER(env);
    return reflect_method(t, (Method *)id);
}

static jobject ToReflectedField(JNIEnv *env, UNUSED jclass class, jfieldID id, UNUSED jboolean is_static) {
    ENTER(env);
    return reflect_field(t, (Field *)id);
}

static void *field_place(jobject object, const Field *field) {
    return &AT(char, field->access &ACC_STATIC ? field->owner->mirror.object : object->object, field->offset);
}

static jvalue get_field(JNIEnv *env, jobject object, const Field *field) {
    ENTER(env);
    jvalue value = jvalue_from_slot(t, value_load_volatile(field_place(object, field), field->type), field->type);
    return field->type == 'L' ? (jvalue){.l = local_result(t, value.l)} : value;
}

static void set_field(JNIEnv *env, jobject object, const Field *field, jvalue value) {
    ENTER(env);
    Slot slot = field->type == 'Z' ? (Slot){.i = value.z} : slot_from_jvalue(value, field->type);
    (field->access & ACC_VOLATILE ? value_store_volatile : value_store)(field_place(object, field), field->type, slot);
}

#define X(Name, type, member)                                                                                          \
    static type Get##Name##Field(JNIEnv *env, jobject object, jfieldID id) {                                           \
        return get_field(env, object, (Field *)id).member;                                                             \
    }                                                                                                                  \
    static void Set##Name##Field(JNIEnv *env, jobject object, jfieldID id, type value) {                               \
        set_field(env, object, (Field *)id, (jvalue){.member = value});                                                \
    }
FIELD_TYPES(X)
#undef X

typedef enum { CALL_VIRTUAL, CALL_EXACT, CALL_NEW } CallKind;

// The target is the receiver, or else a class. An exception that was pending stays so, unless the call throws another.
static jvalue call(JNIEnv *env, CallKind kind, jobject target, jmethodID id, const jvalue *args) {
    ENTER(env);
    Cell *mark = t->handles_next;
    Method *method = (Method *)id;
    jobject pending = take_exception(t);
    if (kind == CALL_NEW) {
        target = instantiate(t, class_from(target));
    } else if (method_is_static(method)) {
        class_initialize(t, method->owner);
    } else if (!live(target)) {
        throw_null_pointer(t);
    } else if (kind == CALL_VIRTUAL) {
        method = select_method(t, class_of(target->object), method);
    }
    jvalue result = call_array(t, method, target, args);
    jobject object = t->exception ? NULL : kind == CALL_NEW ? target : method->result_type == 'L' ? result.l : NULL;
    throw_object(t, pending);
    object = local_result(t, handles_keep(t, mark, object));
    return object ? (jvalue){.l = object} : result;
}

static jvalue call_with_list(JNIEnv *env, CallKind kind, jobject target, jmethodID id, va_list list) {
    jvalue args[((Method *)id)->argument_slots + 1];
    arguments_from_list((Method *)id, list, args);
    return call(env, kind, target, id, args);
}

// Defines the three forms of a function. Its parameters between the target and the method's id come last.
#define DEFINE_CALLS(name, type, member, kind, ...)                                                                    \
    static type name##A(JNIEnv *env, jobject target, __VA_ARGS__ jmethodID id, const jvalue *args) {                   \
        return (type)call(env, kind, target, id, args).member;                                                         \
    }                                                                                                                  \
    static type name##V(JNIEnv *env, jobject target, __VA_ARGS__ jmethodID id, va_list list) {                         \
        return (type)call_with_list(env, kind, target, id, list).member;                                               \
    }                                                                                                                  \
    static type name(JNIEnv *env, jobject target, __VA_ARGS__ jmethodID id, ...) {                                     \
        va_list list;                                                                                                  \
        va_start(list, id);                                                                                            \
        jvalue result = call_with_list(env, kind, target, id, list);                                                   \
        va_end(list);                                                                                                  \
        return (type)result.member;                                                                                    \
    }

#define X(Name, type, member)                                                                                          \
    DEFINE_CALLS(Call##Name##Method, type, member, CALL_VIRTUAL, )                                                     \
    DEFINE_CALLS(CallNonvirtual##Name##Method, type, member, CALL_EXACT, UNUSED jclass class, )
RESULT_TYPES(X)
#undef X
DEFINE_CALLS(NewObject, jobject, l, CALL_NEW, )

static jobject AllocObject(JNIEnv *env, jclass class) {
    ENTER(env);
    return instantiate(t, class_from(class));
}

void jni_add_members(JniTable *table) {
    table->GetMethodID = GetMethodID;
    table->GetStaticMethodID = GetStaticMethodID;
    table->GetFieldID = GetFieldID;
    table->GetStaticFieldID = GetStaticFieldID;
    table->FromReflectedMethod = FromReflectedMethod;
    table->FromReflectedField = FromReflectedField;
    table->ToReflectedMethod = ToReflectedMethod;
    table->ToReflectedField = ToReflectedField;
    table->AllocObject = AllocObject;
    table->NewObject = NewObject;
    table->NewObjectA = NewObjectA;
    table->NewObjectV = NewObjectV;
#define X(Name, type, member)                                                                                          \
    table->Get##Name##Field = table->GetStatic##Name##Field = Get##Name##Field;                                        \
    table->Set##Name##Field = table->SetStatic##Name##Field = Set##Name##Field;
    FIELD_TYPES(X)
#undef X
#define ADD_FORM(Name, form)                                                                                           \
    table->Call##Name##form = table->CallStatic##Name##form = Call##Name##form;                                        \
    table->CallNonvirtual##Name##form = CallNonvirtual##Name##form;
#define X(Name, type, member) ADD_FORM(Name, Method) ADD_FORM(Name, MethodA) ADD_FORM(Name, MethodV)
    RESULT_TYPES(X)
#undef X
}
