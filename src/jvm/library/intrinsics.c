#include "jvm/library/intrinsics.h"

#include "jvm/class/loader.h"
#include "jvm/heap/heap.h"
#include "jvm/runtime/monitor.h"
#include "jvm/runtime/runtime.h"

#include <math.h>
#include <time.h>

// Also for the methods that give a value's bits as another type.
void intrinsic_nothing(UNUSED Thread *t, UNUSED Slot *args) {}

static void get_class(UNUSED Thread *t, Slot *args) { args[0].a = class_of(args[0].a)->mirror.object; }

static void hash_code(Thread *t, Slot *args) { args[0].i = args[0].a ? identity_hash(t, args[0].a) : 0; }

static void clone_object(Thread *t, Slot *args) { args[0].a = object_clone(t, slot_handle(args)); }

static void wait_on(Thread *t, Slot *args) { monitor_wait(t, slot_handle(args), args[1].j); }

static void notify(Thread *t, Slot *args) { monitor_notify(t, args[0].a, false); }

static void notify_all(Thread *t, Slot *args) { monitor_notify(t, args[0].a, true); }

static void copy_array(Thread *t, Slot *args) { array_copy(t, args[0].a, args[1].i, args[2].a, args[3].i, args[4].i); }

static void nano_time(UNUSED Thread *t, Slot *args) { args[0].j = vm_nanos(); }

static void clock_millis(UNUSED Thread *t, Slot *args) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    args[0].j = (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void this_thread(Thread *t, Slot *args) { args[0].a = t->object.object; }

static void class_is_instance(UNUSED Thread *t, Slot *args) {
    args[0].i = is_instance(args[1].a, mirror_class(args[0].a));
}

static void is_assignable_from(Thread *t, Slot *args) {
    if (!args[1].a) {
        throw_null_pointer(t);
        return;
    }
    args[0].i = class_is_subtype(mirror_class(args[1].a), mirror_class(args[0].a));
}

static void is_array(UNUSED Thread *t, Slot *args) { args[0].i = class_is_array(mirror_class(args[0].a)); }

static void is_primitive(UNUSED Thread *t, Slot *args) { args[0].i = mirror_class(args[0].a)->primitive != 0; }

static void is_interface(UNUSED Thread *t, Slot *args) { args[0].i = class_is_interface(mirror_class(args[0].a)); }

static void new_array(Thread *t, Slot *args) {
    Class *class = args[0].a ? class_array_of(t, mirror_class(args[0].a)) : THROW_NULL(t, "NullPointerException", NULL);
    args[0].a = class ? array_allocate(t, class, args[1].i) : NULL;
}

// (Object a, long offset, Object b, long offset, int length, int shift): the first element that differs, or ~0.
static void find_mismatch(UNUSED Thread *t, Slot *args) {
    enum { BLOCK = 256 };
    const char *a = (const char *)((uintptr_t)args[0].a + (uintptr_t)args[1].j);
    const char *b = (const char *)((uintptr_t)args[3].a + (uintptr_t)args[4].j);
    size_t size = (size_t)args[6].i << args[7].i;
    size_t at = 0;
    for (size_t step = BLOCK; step; step /= 16) {
        while (size - at >= step && (step == 1 ? a[at] == b[at] : memcmp(a + at, b + at, step) == 0)) {
            at += step;
        }
    }
    args[0].i = at == size ? ~0 : (int32_t)(at >> args[7].i);
}

static void square_root(UNUSED Thread *t, Slot *args) { args[0].d = sqrt(args[0].d); }

static void refers_to(UNUSED Thread *t, Slot *args) {
    args[0].i = ref_at(args[0].a, offsets.Reference_referent) == args[1].a;
}

// A shared scope of foreign memory may close only while no thread is in the middle of an access.
static void close_scope(Thread *t, Slot *args) {
    const Class *accessor = t->frame->method->owner;
    bool is_in_use = false;
    world_stop(t);
    for (const Thread *each = all_threads; each; each = each->next) {
        for (StackWalk walk = stack_walk(each); each != t && stack_walk_next(&walk);) {
            is_in_use |= walk.method->owner == accessor && !walk.locals;
            for (uint32_t i = 0; walk.method->owner == accessor && walk.locals && i < walk.method->argument_slots;
                 i++) {
                is_in_use |= walk.locals[i].a == args[1].a &&
                             !memmem(walk.method->name_text, walk.method->name_length, "closeScope", 10);
            }
        }
    }
    jit_leave_newest_frames(); // a loop may have checked the scope only once
    world_resume();
    args[0].i = !is_in_use;
}

// Counters are for tools that attach to HotSpot, so these buffers are only memory.
static void create_counter(Thread *t, Slot *args) {
    jobject buffer = call_static(t, boot_class(t, "java/nio/ByteBuffer"), "allocate", "(I)Ljava/nio/ByteBuffer;",
                                 (jint)sizeof(jlong))
                         .l;
    args[0].a = deref(buffer);
}

static void counter_frequency(UNUSED Thread *t, Slot *args) { args[0].j = 1000000000; }

#define LIST(...)                                                                                                      \
    (const IntrinsicEntry[]) {                                                                                         \
        __VA_ARGS__, { 0 }                                                                                             \
    }

static const struct {
    const char *name;
    const IntrinsicEntry *entries;
} classes[] = {
    {"java/lang/Object", LIST({"getClass", get_class}, {"hashCode", hash_code}, {"clone", clone_object},
                              {"wait(J)V", wait_on}, {"notify", notify}, {"notifyAll", notify_all})},
    {"java/lang/System", LIST({"arraycopy", copy_array}, {"identityHashCode", hash_code}, {"nanoTime", nano_time},
                              {"currentTimeMillis", clock_millis})},
    {"java/lang/Thread", LIST({"currentThread", this_thread})},
    {"java/lang/Class", LIST({"isInstance", class_is_instance}, {"isAssignableFrom", is_assignable_from},
                             {"isArray", is_array}, {"isPrimitive", is_primitive}, {"isInterface", is_interface})},
    {"java/lang/Float", LIST({"floatToRawIntBits", intrinsic_nothing}, {"intBitsToFloat", intrinsic_nothing})},
    {"java/lang/Double", LIST({"doubleToRawLongBits", intrinsic_nothing}, {"longBitsToDouble", intrinsic_nothing})},
    {"java/lang/Math", LIST({"sqrt", square_root})},
    {"java/lang/StrictMath", LIST({"sqrt", square_root})},
    {"java/lang/String", string_intrinsics},
    {"java/lang/StringLatin1", latin1_intrinsics},
    {"java/lang/StringUTF16", utf16_intrinsics},
    {"java/lang/StringCoding", string_coding_intrinsics},
    {"jdk/internal/util/ArraysSupport", LIST({"vectorizedMismatch", find_mismatch})},
    {"java/lang/ref/Reference", LIST({"refersTo0", refers_to})},
    {"java/lang/reflect/Array", LIST({"newArray", new_array})},
    {"java/lang/invoke/MethodHandleNatives", method_handle_intrinsics},
    {"jdk/internal/misc/Unsafe", unsafe_intrinsics},
    {"jdk/internal/misc/ScopedMemoryAccess",
     LIST({"registerNatives", intrinsic_nothing}, {"closeScope0", close_scope})},
    {"jdk/internal/perf/Perf", LIST({"registerNatives", intrinsic_nothing}, {"createLong", create_counter},
                                    {"highResCounter", nano_time}, {"highResFrequency", counter_frequency})},
};

bool method_matches(const Method *method, const char *signature) {
    if (strncmp(signature, method->name_text, method->name_length) != 0) {
        return false;
    }
    const char *rest = signature + method->name_length;
    return !*rest || utf8_is(method_descriptor(method), rest);
}

static Intrinsic *find_entry(const IntrinsicEntry *entry, const Method *method) {
    while (entry->signature && !method_matches(method, entry->signature)) {
        entry++;
    }
    return entry->function;
}

Intrinsic *intrinsic_for(const Method *method) {
    for (size_t i = 0; method->owner->loader == &boot_loader && i < COUNT_OF(classes); i++) {
        if (strcmp(classes[i].name, method->owner->name) == 0) {
            return find_entry(classes[i].entries, method);
        }
    }
    return NULL;
}
