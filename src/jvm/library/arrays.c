// The functions behind java.lang.reflect.Array.
#include "jvm/class/loader.h"
#include "jvm/heap/heap.h"
#include "jvm/runtime/runtime.h"

// These functions name a primitive type as the newarray instruction does.
static char type_from_code(int code) { return "ZCFDBSIJ"[code - 4]; }

static bool check_array(Thread *t, jobject array) {
    return array ? class_is_array(class_of(array->object)) ||
                       THROW(t, "IllegalArgumentException", "Argument is not an array")
                 : THROW(t, "NullPointerException", NULL);
}

static void *element_place(Thread *t, jobject array, jint index) {
    if (!check_array(t, array)) {
        return NULL;
    }
    if ((uint32_t)index >= (uint32_t)array_length(array->object)) {
        return THROW_NULL(t, "ArrayIndexOutOfBoundsException", NULL);
    }
    return ELEMENTS(char, array->object) + ((size_t)index << class_of(array->object)->element_shift);
}

static char element_type(jobject array) { return class_type(class_of(array->object)->component); }

static bool convert(Thread *t, Slot *value, char from, char to) {
    return (from != 'L' && to != 'L' && widen(value, from, to)) ||
           THROW(t, "IllegalArgumentException", "argument type mismatch");
}

JNIEXPORT jint JVM_GetArrayLength(JNIEnv *env, jobject array) {
    ENTER(env);
    return check_array(t, array) ? array_length(array->object) : 0;
}

JNIEXPORT jobject JVM_GetArrayElement(JNIEnv *env, jobject array, jint index) {
    ENTER(env);
    const void *place = element_place(t, array, index);
    return place ? box(t, value_load(place, element_type(array)), element_type(array)) : NULL;
}

JNIEXPORT jvalue JVM_GetPrimitiveArrayElement(JNIEnv *env, jobject array, jint index, jint code) {
    ENTER(env);
    const void *place = element_place(t, array, index);
    Slot value = place ? value_load(place, element_type(array)) : (Slot){0};
    bool is_valid = place && convert(t, &value, element_type(array), type_from_code(code));
    return jvalue_from_slot(t, value, is_valid ? type_from_code(code) : 'V');
}

JNIEXPORT void JVM_SetArrayElement(JNIEnv *env, jobject array, jint index, jobject object) {
    ENTER(env);
    void *place = element_place(t, array, index);
    Slot value = {.a = deref(object)};
    if (!place) {
        return;
    }
    if (element_type(array) != 'L' ? convert(t, &value, unbox(value.a, &value), element_type(array))
                                   : !object || is_instance(value.a, class_of(array->object)->component) ||
                                         THROW(t, "IllegalArgumentException", "array element type mismatch")) {
        value_store(place, element_type(array), value);
    }
}

JNIEXPORT void JVM_SetPrimitiveArrayElement(JNIEnv *env, jobject array, jint index, jvalue given, unsigned char code) {
    ENTER(env);
    void *place = element_place(t, array, index);
    Slot value = slot_from_jvalue(given, type_from_code(code));
    if (place && convert(t, &value, type_from_code(code), element_type(array))) {
        value_store(place, element_type(array), value);
    }
}

JNIEXPORT jobject JVM_NewArray(JNIEnv *env, jclass element, jint length) {
    ENTER(env);
    return element ? object_array_new(t, class_from(element), length) : THROW_NULL(t, "NullPointerException", NULL);
}

JNIEXPORT jobject JVM_NewMultiArray(JNIEnv *env, jclass element, jintArray dimensions) {
    ENTER(env);
    if (!element || !dimensions) {
        return THROW_NULL(t, "NullPointerException", NULL);
    }
    int32_t lengths[DIMENSION_LIMIT];
    int32_t count = array_length(dimensions->object);
    if (count == 0 || count > DIMENSION_LIMIT) {
        return THROW_NULL(t, "IllegalArgumentException", "Wrong number of dimensions");
    }
    memcpy(lengths, ELEMENTS(int32_t, dimensions->object), (size_t)count * sizeof *lengths);
    Class *class = class_from(element);
    for (int32_t i = 0; class && i < count; i++) {
        class = class_array_of(t, class);
    }
    return class ? multi_array_new(t, class, lengths, (uint32_t)count) : NULL;
}
