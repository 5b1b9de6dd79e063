// jdk.internal.misc.Unsafe. Slot 0 is the receiver. Most methods then have an object and a long, which make an address.
#include "jvm/class/loader.h"
#include "jvm/heap/heap.h"
#include "jvm/library/intrinsics.h"
#include "jvm/library/reflection.h"
#include "jvm/runtime/runtime.h"

#include <time.h>

static inline void *address(const Slot *base) { return (void *)((uintptr_t)base[0].a + (uintptr_t)base[1].j); }

// clang-format off
#define ACCESS_TYPES(X) \
    X(Boolean, 'Z') X(Byte, 'B') X(Char, 'C') X(Short, 'S') X(Int, 'I') X(Long, 'J') X(Float, 'F') X(Double, 'D') \
    X(Reference, 'L')
// clang-format on

#define X(Name, type)                                                                                                  \
    static void get##Name(UNUSED Thread *t, Slot *args) { args[0] = value_load(address(args + 1), type); }             \
    static void put##Name(UNUSED Thread *t, Slot *args) { value_store(address(args + 1), type, args[4]); }             \
    static void get##Name##Volatile(UNUSED Thread *t, Slot *args) {                                                    \
        args[0] = value_load_volatile(address(args + 1), type);                                                        \
    }                                                                                                                  \
    static void put##Name##Volatile(UNUSED Thread *t, Slot *args) {                                                    \
        value_store_volatile(address(args + 1), type, args[4]);                                                        \
    }
ACCESS_TYPES(X)
#undef X

// Each of these leaves what it found in place of the expected value.
static bool swap_Int(Slot *args) { return COMPARE_AND_SET(*(int32_t *)address(args + 1), args[4].i, args[5].i); }

static bool swap_Long(Slot *args) { return COMPARE_AND_SET(*(int64_t *)address(args + 1), args[4].j, args[6].j); }

static bool swap_Reference(Slot *args) {
    Ref expected = ref_encode(args[4].a);
    bool swapped = COMPARE_AND_SET(*(Ref *)address(args + 1), expected, ref_encode(args[5].a));
    card_mark(address(args + 1));
    args[4].a = ref_decode(expected);
    return swapped;
}

#define X(Name)                                                                                                        \
    static void compareAndSet##Name(UNUSED Thread *t, Slot *args) { args[0].i = swap_##Name(args); }                   \
    static void compareAndExchange##Name(UNUSED Thread *t, Slot *args) {                                               \
        swap_##Name(args);                                                                                             \
        args[0] = args[4];                                                                                             \
    }
X(Int)
X(Long)
X(Reference)
#undef X

static void fence(UNUSED Thread *t, UNUSED Slot *args) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }

static void light_fence(UNUSED Thread *t, UNUSED Slot *args) { __atomic_thread_fence(__ATOMIC_ACQ_REL); }

static void allocate_memory(UNUSED Thread *t, Slot *args) { args[0].j = (int64_t)(uintptr_t)malloc((size_t)args[1].j); }

static void reallocate_memory(UNUSED Thread *t, Slot *args) {
    args[0].j = (int64_t)(uintptr_t)realloc((void *)(uintptr_t)args[1].j, (size_t)args[3].j);
}

static void free_memory(UNUSED Thread *t, Slot *args) { free((void *)(uintptr_t)args[1].j); }

static void set_memory(UNUSED Thread *t, Slot *args) { memset(address(args + 1), args[6].i, (size_t)args[4].j); }

static void copy_memory(UNUSED Thread *t, Slot *args) {
    memmove(address(args + 4), address(args + 1), (size_t)args[7].j);
}

static void copy_swap_memory(Thread *t, Slot *args) {
    size_t size = (size_t)args[9].j;
    copy_memory(t, args);
    for (uint8_t *element = address(args + 4), *end = element + args[7].j; element < end; element += size) {
        for (size_t low = 0, high = size - 1; low < high; low++, high--) {
            uint8_t byte = element[low];
            element[low] = element[high];
            element[high] = byte;
        }
    }
}

static void offset_of(Thread *t, Slot *args, uint16_t wanted) {
    if ((field_from_reflection(args[1].a)->access & ACC_STATIC) != wanted) {
        throw_new(t, "IllegalArgumentException", NULL);
        return;
    }
    args[0].j = field_from_reflection(args[1].a)->offset;
}

static void object_field_offset(Thread *t, Slot *args) { offset_of(t, args, 0); }

static void static_field_offset(Thread *t, Slot *args) { offset_of(t, args, ACC_STATIC); }

static void static_field_base(Thread *t, Slot *args) {
    offset_of(t, args, ACC_STATIC);
    args[0].a = field_from_reflection(args[1].a)->owner->mirror.object;
}

static void named_field_offset(Thread *t, Slot *args) {
    AUTO_FREE char *name = string_to_utf8(args[2].a);
    const Field *field = field_named(mirror_class(args[1].a), utf8_of(name));
    if (!field) {
        throw_new(t, "InternalError", "%s", name);
        return;
    }
    args[0].j = field->offset;
}

static void should_be_initialized(UNUSED Thread *t, Slot *args) {
    args[0].i = !class_is_initialized(mirror_class(args[1].a));
}

static void ensure_initialized(Thread *t, Slot *args) { class_initialize(t, mirror_class(args[1].a)); }

static bool check_array_class(Thread *t, const Slot *args) {
    return class_is_array(mirror_class(args[1].a)) || THROW(t, "java/io/InvalidClassException", "not an array class");
}

static void array_base_offset(Thread *t, Slot *args) {
    if (check_array_class(t, args)) {
        args[0].i = ARRAY_HEADER_SIZE;
    }
}

static void array_index_scale(Thread *t, Slot *args) {
    if (check_array_class(t, args)) {
        args[0].i = 1 << mirror_class(args[1].a)->element_shift;
    }
}

static void allocate_instance(Thread *t, Slot *args) {
    args[0].a =
        deref(args[1].a ? instantiate(t, mirror_class(args[1].a)) : THROW_NULL(t, "NullPointerException", NULL));
}

static void throw_exception(Thread *t, Slot *args) {
    args[1].a ? throw_object(t, slot_handle(args + 1)) : throw_null_pointer(t);
}

// (String name, byte[] bytes, int start, int size, ClassLoader, ProtectionDomain)
static void define_class(Thread *t, Slot *args) {
    if (args[3].i < 0 || args[3].i > array_length(args[2].a) - args[4].i) {
        throw_new(t, "ArrayIndexOutOfBoundsException", NULL);
        return;
    }
    AUTO_FREE char *name = string_to_internal_name(args[1].a);
    // The bytes are copied before anything can move them.
    Definition definition = {.loader = loader_of(slot_handle(args + 5)),
                             .name = name,
                             .bytes = {ELEMENTS(uint8_t, args[2].a) + args[3].i, (size_t)args[4].i},
                             .domain = slot_handle(args + 6)};
    args[0].a = deref(mirror_of(t, class_define(t, &definition)));
}

static void park(Thread *t, Slot *args) {
    struct timespec now;
    int64_t time = args[2].j;
    if (args[1].i) {
        clock_gettime(CLOCK_REALTIME, &now);
        int64_t millis = (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
        thread_park(t, time <= millis ? 0 : deadline_after(time - millis, 1000000));
    } else {
        thread_park(t, time > 0 ? deadline_after(time, 1) : time ? 0 : NO_DEADLINE);
    }
}

static void unpark(UNUSED Thread *t, Slot *args) {
    Thread *target = args[1].a ? thread_from(args[1].a) : NULL;
    if (target) {
        thread_unpark(target);
    }
}

static void load_average(UNUSED Thread *t, Slot *args) {
    args[0].i = getloadavg(ELEMENTS(double, args[1].a), args[2].i);
}

#define PLACE "(Ljava/lang/Object;J"

// The plain accessors are named with their descriptors, since each also has a form in Java that takes only an address.
const IntrinsicEntry unsafe_intrinsics[] = {
#define ACCESSORS(Name, descriptor)                                                                                    \
    {"get" #Name PLACE ")" descriptor, get##Name}, {"put" #Name PLACE descriptor ")V", put##Name},                     \
        {"get" #Name "Volatile", get##Name##Volatile}, {"put" #Name "Volatile", put##Name##Volatile},                  \
        {"get" #Name "Acquire", get##Name##Volatile}, {                                                                \
        "put" #Name "Release", put##Name                                                                               \
    }
    ACCESSORS(Boolean, "Z"),
    ACCESSORS(Byte, "B"),
    ACCESSORS(Char, "C"),
    ACCESSORS(Short, "S"),
    ACCESSORS(Int, "I"),
    ACCESSORS(Long, "J"),
    ACCESSORS(Float, "F"),
    ACCESSORS(Double, "D"),
    ACCESSORS(Reference, "Ljava/lang/Object;"),
#define SWAPS(Name)                                                                                                    \
    {"compareAndSet" #Name, compareAndSet##Name}, {"weakCompareAndSet" #Name, compareAndSet##Name}, {                  \
        "compareAndExchange" #Name, compareAndExchange##Name                                                           \
    }
    SWAPS(Int),
    SWAPS(Long),
    SWAPS(Reference),
    {"registerNatives", intrinsic_nothing},
    {"loadFence", light_fence},
    {"storeFence", light_fence},
    {"fullFence", fence},
    {"allocateMemory0", allocate_memory},
    {"reallocateMemory0", reallocate_memory},
    {"freeMemory0", free_memory},
    {"setMemory0", set_memory},
    {"copyMemory0", copy_memory},
    {"copySwapMemory0", copy_swap_memory},
    {"objectFieldOffset0", object_field_offset},
    {"objectFieldOffset1", named_field_offset},
    {"staticFieldOffset0", static_field_offset},
    {"staticFieldBase0", static_field_base},
    {"shouldBeInitialized0", should_be_initialized},
    {"ensureClassInitialized0", ensure_initialized},
    {"arrayBaseOffset0", array_base_offset},
    {"arrayIndexScale0", array_index_scale},
    {"allocateInstance", allocate_instance},
    {"throwException", throw_exception},
    {"defineClass0", define_class},
    {"park", park},
    {"unpark", unpark},
    {"getLoadAverage0", load_average},
    {0},
};
