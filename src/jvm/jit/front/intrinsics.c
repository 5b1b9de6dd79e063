// The library's methods that become instructions, or calls straight to C.
#include "jvm/library/intrinsics.h"
#include "jvm/class/loader.h"
#include "jvm/heap/heap.h"
#include "jvm/jit/front/graph.h"
#include "jvm/jni/native.h"
#include "jvm/runtime/monitor.h"
#include "jvm/runtime/runtime.h"

// Gives IR_NONE if the arguments don't suit it.
typedef IrValue Expansion(Graph *g, Method *method, const IrValue *args);

static Class *constant_class(const Graph *g, IrValue mirror) {
    const Object *object = constant_object(g, mirror);
    return object ? mirror_class(object) : NULL;
}

static IrValue get_class(Graph *g, UNUSED Method *method, const IrValue *args) {
    const Class *class = exact_class_of(g, args[0]);
    if (class) {
        return object_value(g, class->mirror.object);
    }
    IrValue mirror = read_fixed(g, IR_REF, class_pointer_of(g, args[0]), offsetof(Class, mirror));
    *fact_of(g, mirror) = (Fact){.class = LOADED(Class), .is_not_null = true};
    return mirror;
}

static IrValue current_thread_object(Graph *g, UNUSED Method *method, UNUSED const IrValue *args) {
    IrValue thread = read_fixed(g, IR_REF, g->thread_pointer, offsetof(Thread, object));
    fact_of(g, thread)->class = LOADED(Thread);
    return thread;
}

static IrValue hash_code(Graph *g, UNUSED Method *method, const IrValue *args) {
    IrValue word = read_fresh(g, IR_I32, args[0], offsetof(Object, lock));
    IrValue hash = ir_immediate(&g->b, IR_ROTR, word, LOCK_TAG_BITS); // with the tag on top
    Join done = {0};
    Test is_there = test_of(IR_ULT, ir_immediate(&g->b, IR_ADD, hash, -1), int_value(g, (UINT32_MAX >> LOCK_TAG_BITS)));
    Path slow = fork_unless(g, is_there, 0.98F);
    arrive(g, &done, &hash, 1);
    resume(g, slow);
    return merge_value(g, &done, CALL_HELPER(g, identity_hash, IR_READS, IR_I32, g->thread_pointer, args[0]));
}

// For an intrinsic of the interpreter's that neither throws nor allocates.
static int64_t run_intrinsic(Thread *t, Intrinsic *intrinsic, int64_t first, int64_t second, int64_t third) {
    Slot slots[] = {{.j = first}, {.j = second}, {.j = third}};
    intrinsic(t, slots);
    return slots[0].j;
}

static IrValue call_leaf(Graph *g, Method *method, const IrValue *args) {
    IrValue words[5] = {g->thread_pointer, long_value(g, (intptr_t)intrinsic_for(method))};
    memcpy(words + 2, args, method->argument_slots * sizeof *args);
    // One without arguments reads a clock.
    return call_helper(g, "run_intrinsic", (void *)run_intrinsic, method->argument_slots ? IR_READS : IR_ANY_EFFECT,
                       ir_type_for(method->result_type), words, 2 + method->argument_slots);
}

static IrValue is_instance_of(Graph *g, Method *method, const IrValue *args) {
    Class *class = constant_class(g, args[0]);
    return class ? test_instance(g, args[1], class, true) : call_leaf(g, method, args);
}

static IrValue cast_to(Graph *g, UNUSED Method *method, const IrValue *args) {
    Class *class = constant_class(g, args[0]);
    IrValue object = args[1];
    if (!class) {
        return IR_NONE;
    }
    // The call may be on one side of a fork, so the slots must stay as they are.
    size_t size = g->scope->outline->body->slot_count * sizeof(IrValue);
    const IrValue *slots = arena_copy(g->arena, g->scope->slots, size);
    object = cast(g, object, class, true);
    memcpy(g->scope->slots, slots, size);
    return object;
}

static IrValue ask_class(Graph *g, Method *method, const IrValue *args) {
    Slot slot = {.a = constant_object(g, args[0])};
    if (!slot.a) {
        return call_leaf(g, method, args);
    }
    intrinsic_for(method)(g->thread, &slot);
    return int_value(g, slot.i);
}

static IrValue make_array(Graph *g, UNUSED Method *method, const IrValue *args) {
    const Class *component = constant_class(g, args[0]);
    Class *class = component ? LOAD_ACQUIRE(component->array_class) : NULL;
    return class ? new_array(g, class, args[1]) : IR_NONE;
}

static IrValue same_bits(Graph *g, Method *method, const IrValue *args) {
    return ir_unary(&g->b, IR_BITCAST, ir_type_for(method->result_type), args[0]);
}

#define UNARY(name, op)                                                                                                \
    static IrValue name(Graph *g, UNUSED Method *method, const IrValue *args) {                                        \
        return ir_unary(&g->b, op, ir_type(g->fn, args[0]), args[0]);                                                  \
    }
UNARY(square_root, IR_SQRT)
UNARY(absolute, IR_ABS)
UNARY(leading_zeros, IR_CLZ)
UNARY(reverse_bytes, IR_BSWAP)

static IrValue extreme(Graph *g, Method *method, const IrValue *args) {
    IrValue other = args[method->argument_slots / 2];
    return ir_select(&g->b, ir_compare(&g->b, utf8_is(method_name(method), "min") ? IR_LT : IR_GT, args[0], other),
                     args[0], other);
}

// Its callers have checked the index, where nothing ties this read to that check.
static IrValue utf16_char(Graph *g, UNUSED Method *method, const IrValue *args) {
    IrAccess access = element_access('C');
    access.flags |= IR_UNSTABLE;
    return read_value(g, 'C', args[0], args[1], access);
}

static IrValue string_equals(Graph *g, Method *method, const IrValue *args) {
    Join done = {0};
    Path differ = fork_unless(g, test_of(IR_EQ, args[0], args[1]), 0.5F);
    arrive(g, &done, &(IrValue){int_value(g, 1)}, 1);
    resume(g, differ);
    return merge_value(g, &done, call_leaf(g, method, args));
}

static IrValue copy_array(Graph *g, Method *method, const IrValue *args) {
    Join done = {0};
    IrValue copied = CALL_HELPER(g, array_try_copy, IR_ANY_EFFECT, IR_I32, args[0], args[1], args[2], args[3], args[4]);
    Path slow = fork_unless(g, test_of(IR_NE, copied, int_value(g, 0)), 1 - RARELY);
    arrive(g, &done, &copied, 1);
    resume(g, slow);
    call_method(g, long_value(g, (intptr_t)method), method, args);
    return merge_value(g, &done, copied);
}

// StrictMath's natives use neither of JNI's two first arguments.
static IrValue call_math(Graph *g, Method *method, const IrValue *args) {
    void *function = native_function(method);
    IrValue words[] = {long_value(g, 0), long_value(g, 0), args[0], method->argument_slots > 2 ? args[2] : IR_NONE};
    return function ? call_helper(g, "math", function, 0, IR_F64, words, 2 + method->argument_slots / 2) : IR_NONE;
}

// It is known where the method that asks is inlined.
static IrValue caller_class(Graph *g, UNUSED Method *method, UNUSED const IrValue *args) {
    const Scope *caller = method_has_mark(g->scope->method, MARK_CALLER_SENSITIVE) ? g->scope->caller : NULL;
    while (caller && method_is_plumbing(caller->method)) {
        caller = caller->caller;
    }
    return caller ? object_value(g, caller->method->owner->mirror.object) : IR_NONE;
}

#define LIST(...)                                                                                                      \
    (const Entry[]) {                                                                                                  \
        __VA_ARGS__, { 0 }                                                                                             \
    }

typedef struct {
    const char *signature;
    Expansion *expansion;
} Entry;

static const struct {
    const char *name;
    const Entry *entries;
} classes[] = {
    {"java/lang/Object", LIST({"getClass", get_class}, {"hashCode", hash_code})},
    {"java/lang/System", LIST({"arraycopy", copy_array}, {"identityHashCode", call_leaf}, {"nanoTime", call_leaf},
                              {"currentTimeMillis", call_leaf})},
    {"java/lang/Thread", LIST({"currentThread", current_thread_object})},
    {"java/lang/Class", LIST({"isInstance", is_instance_of}, {"cast", cast_to}, {"isArray", ask_class},
                             {"isPrimitive", ask_class}, {"isInterface", ask_class})},
    {"java/lang/Float", LIST({"floatToRawIntBits", same_bits}, {"intBitsToFloat", same_bits})},
    {"java/lang/Double", LIST({"doubleToRawLongBits", same_bits}, {"longBitsToDouble", same_bits})},
    {"java/lang/Integer", LIST({"numberOfLeadingZeros", leading_zeros}, {"reverseBytes", reverse_bytes})},
    {"java/lang/Long", LIST({"reverseBytes", reverse_bytes})},
    {"java/lang/Math", LIST({"sqrt", square_root}, {"abs(F)F", absolute}, {"abs(D)D", absolute}, {"min(II)I", extreme},
                            {"max(II)I", extreme}, {"min(JJ)J", extreme}, {"max(JJ)J", extreme})},
    {"java/lang/StrictMath",
     LIST({"sqrt", square_root}, {"sin", call_math}, {"cos", call_math}, {"tan", call_math}, {"asin", call_math},
          {"acos", call_math}, {"atan", call_math}, {"atan2", call_math}, {"log", call_math}, {"log10", call_math},
          {"log1p", call_math}, {"expm1", call_math}, {"sinh", call_math}, {"cosh", call_math}, {"tanh", call_math})},
    {"java/lang/String", LIST({"equals", string_equals})},
    {"java/lang/StringLatin1",
     LIST({"hashCode", call_leaf}, {"indexOf([BII)I", call_leaf}, {"lastIndexOf([BII)I", call_leaf})},
    {"java/lang/StringUTF16", LIST({"getChar", utf16_char})},
    {"java/lang/reflect/Array", LIST({"newArray", make_array})},
    {"jdk/internal/reflect/Reflection", LIST({"getCallerClass", caller_class})},
};

static Expansion *expansion_for(const Method *method) {
    for (size_t i = 0; i < COUNT_OF(classes); i++) {
        const Entry *entry = strcmp(classes[i].name, method->owner->name) == 0 ? classes[i].entries : NULL;
        for (; entry && entry->signature; entry++) {
            if (method_matches(method, entry->signature)) {
                return entry->expansion;
            }
        }
    }
    return NULL;
}

bool build_intrinsic(Graph *g, Method *method, const IrValue *args, IrValue *result) {
    if (method->owner->loader != &boot_loader) {
        return false;
    }
    if (strcmp(method->owner->name, "jdk/internal/misc/Unsafe") == 0) {
        return build_unsafe(g, method, args, result);
    }
    Expansion *expansion = expansion_for(method);
    IrValue value = expansion ? expansion(g, method, args) : IR_NONE;
    *result = method->result_type == 'V' ? IR_NONE : value;
    return value;
}
