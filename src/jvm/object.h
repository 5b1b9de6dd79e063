// How Java values are held.
//
//   object   | class (32) | lock word (32) | fields ...
//   array    | class (32) | lock word (32) | length (32) | unused (32) | elements ...
//
// Classes live below 4 GiB, so a class word is an address. The heap lies below 32 GiB, so a reference in the heap is
// an address over 8; on a 32-bit host it is the address itself.
//
// Any function that takes a Thread may collect garbage, which moves objects. C code holds an `Object *` only between
// such calls, and a handle across them. A handle is JNI's jobject, and Java's null is the null handle.
#pragma once

#include <jni.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct Class Class;
typedef struct Thread Thread;
typedef uint32_t Ref;

typedef struct {
    uint32_t class_word;
    uint32_t lock; // see monitor.h
} Object;

// A place outside the heap that holds a reference, and that the collector updates. A handle points to one.
typedef struct _jobject {
    Object *object;
} Cell;

// A local variable or an operand. A long or a double takes two, and sits in the first.
typedef union {
    int32_t i;
    int64_t j;
    float f;
    double d;
    Object *a;
} Slot;

enum {
    OBJECT_ALIGNMENT = 8,
    ARRAY_LENGTH_OFFSET = 8,
    ARRAY_HEADER_SIZE = 16,
    REF_SHIFT = sizeof(void *) == 8 ? 3 : 0,
    CARD_SHIFT = 9,
};

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define UNUSED __attribute__((unused))
#define LOAD_ACQUIRE(place) __atomic_load_n(&(place), __ATOMIC_ACQUIRE)
#define STORE_RELEASE(place, value) __atomic_store_n(&(place), (value), __ATOMIC_RELEASE)
#define LOAD_ORDERED(place) __atomic_load_n(&(place), __ATOMIC_SEQ_CST)
#define STORE_ORDERED(place, value) __atomic_store_n(&(place), (value), __ATOMIC_SEQ_CST)
// On failure, `expected` gets the value that was found.
#define COMPARE_AND_SET(place, expected, value)                                                                        \
    __atomic_compare_exchange_n(&(place), &(expected), (value), false, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)

#define AT(type, object, offset) (*(type *)((char *)(object) + (offset)))
#define ELEMENTS(type, array) ((type *)((char *)(array) + ARRAY_HEADER_SIZE))

// One byte for each 512 of the heap, indexed by address, and set where a reference was stored.
extern uint8_t *heap_cards;

static inline size_t align_up(size_t size, size_t alignment) { return (size + alignment - 1) & ~(alignment - 1); }

static inline Object *ref_decode(Ref ref) { return (Object *)((uintptr_t)ref << REF_SHIFT); }

static inline Ref ref_encode(const Object *object) { return (Ref)((uintptr_t)object >> REF_SHIFT); }

static inline Class *class_decode(uint32_t word) { return (Class *)(uintptr_t)word; }

static inline uint32_t class_encode(const Class *class) { return (uint32_t)(uintptr_t) class; }

static inline Class *class_of(const Object *object) { return class_decode(object->class_word); }

static inline int32_t array_length(const Object *array) { return AT(const int32_t, array, ARRAY_LENGTH_OFFSET); }

static inline void card_mark(const void *place) { heap_cards[(uintptr_t)place >> CARD_SHIFT] = 1; }

static inline void ref_store(Ref *place, const Object *value) {
    // A release, so that another thread that finds the object also finds its class word.
    STORE_RELEASE(*place, ref_encode(value));
    card_mark(place);
}

static inline Object *ref_at(const Object *object, size_t offset) { return ref_decode(AT(const Ref, object, offset)); }

static inline Object *element_at(const Object *array, int32_t index) { return ref_decode(ELEMENTS(Ref, array)[index]); }

static inline Object *deref(jobject handle) { return handle ? handle->object : NULL; }

// These two do nothing to a null target, so that a run of allocations and stores needs one check, at its end.
static inline void set_ref(jobject target, size_t offset, jobject value) {
    if (target) {
        ref_store(&AT(Ref, target->object, offset), deref(value));
    }
}

static inline void set_element(jobject array, uint32_t index, jobject value) {
    set_ref(array, ARRAY_HEADER_SIZE + index * sizeof(Ref), value);
}

// A type is the first character of its descriptor, with 'L' for arrays too.
static inline char type_of(const char *descriptor) { return *descriptor == '[' ? 'L' : *descriptor; }

static inline uint32_t type_size(char type) {
    switch (type) {
    case 'Z':
    case 'B': return 1;
    case 'C':
    case 'S': return 2;
    case 'J':
    case 'D': return 8;
    default: return 4;
    }
}

#define DEFINE_ACCESSORS(load, store, load_order, store_order)                                                         \
    static inline Slot load(const void *place, char type) {                                                            \
        switch (type) {                                                                                                \
        case 'Z': return (Slot){.i = __atomic_load_n((const uint8_t *)place, load_order) != 0};                        \
        case 'B': return (Slot){.i = __atomic_load_n((const int8_t *)place, load_order)};                              \
        case 'C': return (Slot){.i = __atomic_load_n((const uint16_t *)place, load_order)};                            \
        case 'S': return (Slot){.i = __atomic_load_n((const int16_t *)place, load_order)};                             \
        case 'J':                                                                                                      \
        case 'D': return (Slot){.j = __atomic_load_n((const int64_t *)place, load_order)};                             \
        case 'L': return (Slot){.a = ref_decode(__atomic_load_n((const Ref *)place, load_order))};                     \
        default: return (Slot){.i = __atomic_load_n((const int32_t *)place, load_order)};                              \
        }                                                                                                              \
    }                                                                                                                  \
    static inline void store(void *place, char type, Slot value) {                                                     \
        switch (type) {                                                                                                \
        case 'Z': __atomic_store_n((int8_t *)place, value.i & 1, store_order); break;                                  \
        case 'B': __atomic_store_n((int8_t *)place, value.i, store_order); break;                                      \
        case 'C':                                                                                                      \
        case 'S': __atomic_store_n((int16_t *)place, value.i, store_order); break;                                     \
        case 'J':                                                                                                      \
        case 'D': __atomic_store_n((int64_t *)place, value.j, store_order); break;                                     \
        case 'L':                                                                                                      \
            __atomic_store_n((Ref *)place, ref_encode(value.a), store_order);                                          \
            card_mark(place);                                                                                          \
            break;                                                                                                     \
        default: __atomic_store_n((int32_t *)place, value.i, store_order); break;                                      \
        }                                                                                                              \
    }

DEFINE_ACCESSORS(value_load, value_store, __ATOMIC_RELAXED, __ATOMIC_RELEASE)
DEFINE_ACCESSORS(value_load_volatile, value_store_volatile, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST)
