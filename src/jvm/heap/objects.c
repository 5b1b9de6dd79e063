// Making and copying objects and arrays.
#include "jvm/class/loader.h"
#include "jvm/cpu.h"
#include "jvm/heap/heap.h"
#include "jvm/runtime/runtime.h"

enum { ARRAY_LENGTH_LIMIT = INT32_MAX - 2 };

Object *array_allocate(Thread *t, Class *class, int32_t length) {
    if (length < 0) {
        return THROW_NULL(t, "NegativeArraySizeException", "%d", length);
    }
    uint64_t size = array_size(class, (uint32_t)length);
    if (length > ARRAY_LENGTH_LIMIT || size > SIZE_MAX / 2) {
        throw_out_of_memory(t, "Requested array size exceeds VM limit");
        return NULL;
    }
    Object *array = heap_allocate(t, class, (size_t)size);
    if (array) {
        AT(int32_t, array, ARRAY_LENGTH_OFFSET) = length;
    }
    return array;
}

static jarray array_new(Thread *t, Class *class, int32_t length) {
    return class && !t->exception ? handle(t, array_allocate(t, class, length)) : NULL;
}

jobject object_new(Thread *t, Class *class) {
    return class && !t->exception ? handle(t, heap_allocate(t, class, class->instance_size)) : NULL;
}

jarray value_array_new(Thread *t, char type, int32_t length) {
    return array_new(t, primitive_array_class(type), length);
}

jarray object_array_new(Thread *t, Class *element, int32_t length) {
    return array_new(t, element ? class_array_of(t, element) : NULL, length);
}

jarray byte_array_of(Thread *t, Bytes bytes) {
    jarray array = bytes.data ? value_array_new(t, 'B', (int32_t)bytes.size) : NULL;
    if (array) {
        memcpy(ELEMENTS(char, array->object), bytes.data, bytes.size);
    }
    return array;
}

jarray multi_array_new(Thread *t, Class *class, const int32_t *lengths, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (lengths[i] < 0) {
            return THROW_NULL(t, "NegativeArraySizeException", "%d", lengths[i]);
        }
    }
    jarray array = array_new(t, class, lengths[0]);
    for (int32_t i = 0; count > 1 && i < lengths[0] && !t->exception; i++) {
        HANDLE_SCOPE(t);
        set_element(array, i, multi_array_new(t, class->component, lengths + 1, count - 1));
    }
    return t->exception ? NULL : array;
}

static void mark_cards(const void *start, size_t size) {
    uintptr_t first = (uintptr_t)start >> CARD_SHIFT;
    for (uintptr_t card = first; size && card <= ((uintptr_t)start + size - 1) >> CARD_SHIFT; card++) {
        __atomic_store_n(&heap_cards[card], 1, __ATOMIC_RELAXED);
    }
}

#define COPY_UNITS(type)                                                                                               \
    do {                                                                                                               \
        type *out = to;                                                                                                \
        const type *in = from;                                                                                         \
        size_t count = size / sizeof(type);                                                                            \
        for (size_t i = 0; i < count; i++) {                                                                           \
            size_t at = is_forward ? i : count - 1 - i;                                                                \
            __atomic_store_n(&out[at], __atomic_load_n(&in[at], __ATOMIC_RELAXED), __ATOMIC_RELAXED);                  \
        }                                                                                                              \
    } while (0)

// Both ends are read first, so the ranges may overlap. A vector is only ever split between elements.
static void copy_in_vectors(char *to, const char *from, size_t size, bool is_forward) {
    typedef char Vector __attribute__((vector_size(16), aligned(1)));
    size_t last = size - sizeof(Vector);
    Vector head = AT(const Vector, from, 0);
    Vector tail = AT(const Vector, from, last);
    for (size_t done = sizeof(Vector); done < last; done += sizeof(Vector)) {
        size_t at = is_forward ? done : last - done;
        AT(volatile Vector, to, at) = AT(const Vector, from, at);
    }
    AT(Vector, to, 0) = head;
    AT(Vector, to, last) = tail;
}

void copy_elements(void *to, const void *from, size_t size) {
    uintptr_t bits = (uintptr_t)to | (uintptr_t)from | size;
    bool is_forward = (uintptr_t)to - (uintptr_t)from >= size;
    if (CPU_ALLOWS_UNALIGNED && size >= 16) {
        copy_in_vectors(to, from, size, is_forward);
    } else if (bits % sizeof(uintptr_t) == 0) {
        COPY_UNITS(uintptr_t);
    } else if (bits % 4 == 0) {
        COPY_UNITS(uint32_t);
    } else if (bits % 2 == 0) {
        COPY_UNITS(uint16_t);
    } else {
        memmove(to, from, size);
    }
}

void object_register_finalizer(Thread *t, Object *object) {
    HANDLE_SCOPE(t);
    jobject kept = handle(t, object);
    call_static(t, KNOWN(t, Finalizer), "register", "(Ljava/lang/Object;)V", kept);
}

Object *object_clone(Thread *t, jobject object) {
    Class *class = class_of(object->object);
    if (!class_is_subtype(class, LOADED(Cloneable)) || class->shape >= SHAPE_SOFT) {
        return THROW_NULL(t, "CloneNotSupportedException", "%s", class_text_name(class));
    }
    size_t size = object_size(object->object);
    jobject copy = handle(t, heap_allocate(t, class, size));
    if (copy) {
        copy_elements(copy->object + 1, object->object + 1, size - sizeof(Object));
        mark_cards(copy->object, class->shape == SHAPE_VALUE_ARRAY ? 0 : size);
    }
    if (copy && class->has_finalizer) {
        object_register_finalizer(t, copy->object);
    }
    return deref(copy);
}

static const char *element_kind(const Class *array) {
    return array->shape == SHAPE_REF_ARRAY ? "object array" : array->component->name;
}

static bool check_copy_types(Thread *t, const Class *from, const Class *to) {
    if (!class_is_array(from) || !class_is_array(to)) {
        return THROW(t, "ArrayStoreException", "arraycopy: %s type %s is not an array",
                     class_is_array(from) ? "destination" : "source",
                     class_text_name(class_is_array(from) ? to : from));
    }
    return from == to || (from->shape == SHAPE_REF_ARRAY && to->shape == SHAPE_REF_ARRAY) ||
           THROW(t, "ArrayStoreException", "arraycopy: type mismatch: can not copy %s[] into %s[]", element_kind(from),
                 element_kind(to));
}

static bool throw_copy_index(Thread *t, const char *which, int64_t index, const Object *array) {
    return THROW(t, "ArrayIndexOutOfBoundsException", "arraycopy: %s index %lld out of bounds for %s[%d]", which,
                 (long long)index, element_kind(class_of(array)), array_length(array));
}

static bool check_copy_range(Thread *t, Object *from, int64_t from_index, Object *to, int64_t to_index, int32_t count) {
    if (from_index < 0 || to_index < 0) {
        return from_index < 0 ? throw_copy_index(t, "source", from_index, from)
                              : throw_copy_index(t, "destination", to_index, to);
    }
    if (count < 0) {
        return THROW(t, "ArrayIndexOutOfBoundsException", "arraycopy: length %d is negative", count);
    }
    if (from_index + count > array_length(from)) {
        return throw_copy_index(t, "last source", from_index + count, from);
    }
    return to_index + count <= array_length(to) || throw_copy_index(t, "last destination", to_index + count, to);
}

static void copy_checking_each(Thread *t, Object *from, int32_t from_index, Object *to, int32_t to_index,
                               int32_t count) {
    Class *source = class_of(from)->component;
    Class *bound = class_of(to)->component;
    for (int32_t i = 0; i < count; i++) {
        Object *element = element_at(from, from_index + i);
        if (element && !is_instance(element, bound)) {
            throw_new(t, "ArrayStoreException",
                      class_is_subtype(bound, source) ? "arraycopy: element type mismatch: can not cast one of the "
                                                        "elements of %s[] to the type of the destination array, %s"
                                                      : "arraycopy: type mismatch: can not copy %s[] into %s[]",
                      class_text_name(source), class_text_name(bound));
            return;
        }
        ref_store(&ELEMENTS(Ref, to)[to_index + i], element);
    }
}

static inline void copy_range(Object *from, int32_t from_index, Object *to, int32_t to_index, int32_t count) {
    const Class *class = class_of(from);
    char *target = ELEMENTS(char, to) + ((size_t)to_index << class->element_shift);
    const char *source = ELEMENTS(char, from) + ((size_t)from_index << class->element_shift);
    size_t size = (size_t)count << class->element_shift;
    if (class->shape == SHAPE_REF_ARRAY) {
        copy_elements(target, source, size);
        mark_cards(target, size);
    } else if (class->element_shift) {
        copy_elements(target, source, size);
    } else {
        memmove(target, source, size);
    }
}

int32_t array_try_copy(Object *from, int32_t from_index, Object *to, int32_t to_index, int32_t count) {
    if (!from || !to || from->class_word != to->class_word || !class_is_array(class_of(from)) ||
        (from_index | to_index | count) < 0 || from_index > array_length(from) - count ||
        to_index > array_length(to) - count) {
        return 0;
    }
    copy_range(from, from_index, to, to_index, count);
    return 1;
}

void array_copy(Thread *t, Object *from, int32_t from_index, Object *to, int32_t to_index, int32_t count) {
    if (!from || !to) {
        throw_null_pointer(t);
        return;
    }
    Class *class = class_of(from);
    if (!check_copy_types(t, class, class_of(to)) || !check_copy_range(t, from, from_index, to, to_index, count)) {
        return;
    }
    if (class != class_of(to) && !class_is_subtype(class->component, class_of(to)->component)) {
        copy_checking_each(t, from, from_index, to, to_index, count);
        return;
    }
    copy_range(from, from_index, to, to_index, count);
}

jobjectArray array_of_handles(Thread *t, Class *element, Cell *first, const Cell *end) {
    jarray array = object_array_new(t, element, (int32_t)(end - first));
    for (Cell *each = first; each < end; each++) {
        set_element(array, (uint32_t)(each - first), each);
    }
    return array;
}
