// JNI: arrays, strings and direct buffers.
#include "jvm/class/loader.h"
#include "jvm/heap/heap.h"
#include "jvm/jni/native.h"
#include "jvm/runtime/runtime.h"

// X(name, C type, descriptor)
// clang-format off
#define ELEMENT_TYPES(X) \
    X(Boolean, jboolean, 'Z') X(Byte, jbyte, 'B') X(Char, jchar, 'C') X(Short, jshort, 'S') X(Int, jint, 'I') \
    X(Long, jlong, 'J') X(Float, jfloat, 'F') X(Double, jdouble, 'D')
// clang-format on

static void set_is_copy(jboolean *is_copy, bool value) {
    if (is_copy) {
        *is_copy = value;
    }
}

static jsize GetArrayLength(JNIEnv *env, jarray array) {
    ENTER(env);
    return array_length(array->object);
}

static jobjectArray NewObjectArray(JNIEnv *env, jsize length, jclass element, jobject initial) {
    ENTER(env);
    jarray array = object_array_new(t, class_from(element), length);
    for (jsize i = 0; array && initial && i < length; i++) {
        set_element(array, i, initial);
    }
    return array;
}

static bool check_index(Thread *t, jarray array, jsize index) {
    if ((uint32_t)index >= (uint32_t)array_length(array->object)) {
        throw_index(t, index, array_length(array->object));
        return false;
    }
    return true;
}

static jobject GetObjectArrayElement(JNIEnv *env, jobjectArray array, jsize index) {
    ENTER(env);
    return check_index(t, array, index) ? local_result(t, handle(t, element_at(array->object, index))) : NULL;
}

static void SetObjectArrayElement(JNIEnv *env, jobjectArray array, jsize index, jobject value) {
    ENTER(env);
    const Class *component = class_of(array->object)->component;
    if (!check_index(t, array, index)) {
        return;
    }
    if (live(value) && !is_instance(value->object, component)) {
        throw_new(t, "ArrayStoreException", "type mismatch: can not store %s to %s[%d]",
                  class_text_name(class_of(value->object)), class_text_name(component), index);
        return;
    }
    set_element(array, index, value);
}

static size_t bytes_in(jarray array, jsize count) { return (size_t)count << class_of(array->object)->element_shift; }

static void *get_elements(JNIEnv *env, jarray array, jboolean *is_copy) {
    ENTER(env);
    size_t size = bytes_in(array, array_length(array->object));
    void *copy = malloc(size + 1);
    set_is_copy(is_copy, true);
    if (!copy) {
        throw_out_of_memory(t, NULL);
    }
    return copy ? memcpy(copy, ELEMENTS(char, array->object), size) : NULL;
}

static void release_elements(JNIEnv *env, jarray array, void *copy, jint mode) {
    ENTER(env);
    if (mode != JNI_ABORT) {
        memcpy(ELEMENTS(char, array->object), copy, bytes_in(array, array_length(array->object)));
    }
    if (mode != JNI_COMMIT) {
        free(copy);
    }
}

// Exactly one of `out` and `in` is set.
static void copy_region(JNIEnv *env, jarray array, jsize start, jsize count, void *out, const void *in) {
    ENTER(env);
    jsize length = array_length(array->object);
    if (count < 0) {
        throw_new(t, "ArrayIndexOutOfBoundsException", "Length %d is negative", count);
    } else if (start < 0 || start > length - count) {
        throw_new(t, "ArrayIndexOutOfBoundsException", "Array region %d..%lld out of bounds for length %d", start,
                  (long long)start + count, length);
    } else if (count) {
        char *region = ELEMENTS(char, array->object) + bytes_in(array, start);
        memcpy(out ? out : region, out ? region : in, bytes_in(array, count));
    }
}

#define X(Name, type, descriptor)                                                                                      \
    static jarray New##Name##Array(JNIEnv *env, jsize length) {                                                        \
        ENTER(env);                                                                                                    \
        return value_array_new(t, descriptor, length);                                                                 \
    }                                                                                                                  \
    static type *Get##Name##ArrayElements(JNIEnv *env, jarray array, jboolean *is_copy) {                              \
        return get_elements(env, array, is_copy);                                                                      \
    }                                                                                                                  \
    static void Release##Name##ArrayElements(JNIEnv *env, jarray array, type *copy, jint mode) {                       \
        release_elements(env, array, copy, mode);                                                                      \
    }                                                                                                                  \
    static void Get##Name##ArrayRegion(JNIEnv *env, jarray array, jsize start, jsize count, type *out) {               \
        copy_region(env, array, start, count, out, NULL);                                                              \
    }                                                                                                                  \
    static void Set##Name##ArrayRegion(JNIEnv *env, jarray array, jsize start, jsize count, const type *in) {          \
        copy_region(env, array, start, count, NULL, in);                                                               \
    }
ELEMENT_TYPES(X)
#undef X

// The thread stays running until the release, so nothing moves.
static void *GetPrimitiveArrayCritical(JNIEnv *env, jarray array, jboolean *is_copy) {
    ENTER(env);
    t->critical_count++;
    set_is_copy(is_copy, false);
    return ELEMENTS(char, array->object);
}

static void ReleasePrimitiveArrayCritical(JNIEnv *env, UNUSED jarray array, UNUSED void *elements, UNUSED jint mode) {
    ENTER(env);
    t->critical_count -= t->critical_count > 0;
}

static jstring NewString(JNIEnv *env, const jchar *chars, jsize length) {
    ENTER(env);
    return string_from_chars(t, chars, length);
}

static jstring NewStringUTF(JNIEnv *env, const char *text) {
    ENTER(env);
    return local_result(t, string_new(t, text));
}

// AllocObject can make a string that no constructor has filled.
static bool has_text(JNIEnv *env, jstring string) {
    ENTER(env);
    return string && ref_at(string->object, offsets.String_value);
}

static jsize GetStringLength(JNIEnv *env, jstring string) {
    ENTER(env);
    return string_length(string->object);
}

static jsize GetStringUTFLength(JNIEnv *env, jstring string) {
    ENTER(env);
    return (jsize)string_encode(string->object, 0, string_length(string->object), NULL);
}

static bool check_string_region(Thread *t, jstring string, jsize start, jsize count) {
    return (start >= 0 && count >= 0 && start <= string_length(string->object) - count) ||
           THROW(t, "StringIndexOutOfBoundsException", NULL);
}

static void GetStringRegion(JNIEnv *env, jstring string, jsize start, jsize count, jchar *out) {
    ENTER(env);
    count = check_string_region(t, string, start, count) ? count : 0;
    for (jsize i = 0; i < count; i++) {
        out[i] = string_char(string->object, start + i);
    }
}

static void GetStringUTFRegion(JNIEnv *env, jstring string, jsize start, jsize count, char *out) {
    ENTER(env);
    if (check_string_region(t, string, start, count)) {
        string_encode(string->object, start, count, out);
    }
}

static const jchar *GetStringChars(JNIEnv *env, jstring string, jboolean *is_copy) {
    if (!has_text(env, string)) {
        return NULL;
    }
    jsize length = GetStringLength(env, string);
    jchar *chars = vm_alloc((size_t)length + 1, sizeof *chars);
    GetStringRegion(env, string, 0, length, chars);
    set_is_copy(is_copy, true);
    return chars;
}

static void ReleaseStringChars(UNUSED JNIEnv *env, UNUSED jstring string, const jchar *chars) { free((void *)chars); }

static const char *GetStringUTFChars(JNIEnv *env, jstring string, jboolean *is_copy) {
    if (!has_text(env, string)) {
        return NULL;
    }
    ENTER(env);
    set_is_copy(is_copy, true);
    return string_to_utf8(deref(string));
}

static void ReleaseStringUTFChars(UNUSED JNIEnv *env, UNUSED jstring string, const char *text) { free((void *)text); }

static jobject NewDirectByteBuffer(JNIEnv *env, void *address, jlong capacity) {
    ENTER(env);
    return construct(t, boot_class(t, "java/nio/DirectByteBuffer"), "(JI)V", (jlong)(uintptr_t)address, (jint)capacity);
}

// Null if it is no direct buffer.
static void *buffer_field(Thread *t, jobject buffer, const char *name) {
    const Class *direct = boot_class(t, "sun/nio/ch/DirectBuffer");
    const Class *class = boot_class(t, "java/nio/Buffer");
    return is_instance(deref(buffer), direct) && is_instance(buffer->object, class)
               ? &AT(char, buffer->object, field_offset(class, name))
               : NULL;
}

static void *GetDirectBufferAddress(JNIEnv *env, jobject buffer) {
    ENTER(env);
    const jlong *address = buffer_field(t, buffer, "address");
    return address ? (void *)(uintptr_t)*address : NULL;
}

static jlong GetDirectBufferCapacity(JNIEnv *env, jobject buffer) {
    ENTER(env);
    const jint *capacity = buffer_field(t, buffer, "capacity");
    return capacity ? *capacity : -1;
}

void jni_add_arrays(JniTable *table) {
#define ADD(name) table->name = name
    ADD(GetArrayLength);
    ADD(NewObjectArray);
    ADD(GetObjectArrayElement);
    ADD(SetObjectArrayElement);
    ADD(GetPrimitiveArrayCritical);
    ADD(ReleasePrimitiveArrayCritical);
    ADD(NewString);
    ADD(NewStringUTF);
    ADD(GetStringLength);
    ADD(GetStringUTFLength);
    ADD(GetStringRegion);
    ADD(GetStringUTFRegion);
    ADD(GetStringChars);
    ADD(ReleaseStringChars);
    ADD(GetStringUTFChars);
    ADD(ReleaseStringUTFChars);
    ADD(NewDirectByteBuffer);
    ADD(GetDirectBufferAddress);
    ADD(GetDirectBufferCapacity);
#define X(Name, type, descriptor)                                                                                      \
    ADD(New##Name##Array);                                                                                             \
    ADD(Get##Name##ArrayElements);                                                                                     \
    ADD(Release##Name##ArrayElements);                                                                                 \
    ADD(Get##Name##ArrayRegion);                                                                                       \
    ADD(Set##Name##ArrayRegion);
    ELEMENT_TYPES(X)
#undef X
    table->GetStringCritical = GetStringChars;
    table->ReleaseStringCritical = ReleaseStringChars;
}
