// The interpreter's loop. Calls between Java methods don't recurse in C.
#include "jvm/class/resolve.h"
#include "jvm/heap/heap.h"
#include "jvm/interpreter/code.h"
#include "jvm/jit/jit.h"
#include "jvm/jni/native.h"
#include "jvm/runtime/monitor.h"
#include "jvm/runtime/runtime.h"

#include <math.h>

const Insn prepare_stub = {.op = OP_PREPARE};
const Insn counting_stub = {.op = OP_COUNT_CALL};
const Insn compiled_stub = {.op = OP_COMPILED};
const Insn native_stub = {.op = OP_NATIVE};
const Insn intrinsic_stub = {.op = OP_INTRINSIC};
const Insn invoke_basic_stub = {.op = OP_INVOKE_BASIC};
const Insn link_to_direct_stub = {.op = OP_LINK_TO_DIRECT};
const Insn link_to_virtual_stub = {.op = OP_LINK_TO_VIRTUAL};
// A call with its result in slot 0, and then the way out.
const Insn call_from_c[] = {{.op = OP_CALL_STATIC}, {.op = OP_EXIT}};

static inline int32_t to_int(double x) {
    return isnan(x) ? 0 : x >= 0x1p31 ? INT32_MAX : x <= -0x1p31 ? INT32_MIN : (int32_t)x;
}

static inline int64_t to_long(double x) {
    return isnan(x) ? 0 : x >= 0x1p63 ? INT64_MAX : x <= -0x1p63 ? INT64_MIN : (int64_t)x;
}

static inline int32_t lookup_distance(const SwitchTable *table, int32_t key) {
    for (uint32_t low = 0, high = table->count; low < high;) {
        uint32_t middle = (low + high) / 2;
        int32_t found = table->entries[2 * middle];
        if (found == key) {
            table->hits[middle]++;
            return table->entries[2 * middle + 1];
        }
        low = found < key ? middle + 1 : low;
        high = found < key ? high : middle;
    }
    table->hits[table->count]++;
    return table->otherwise;
}

// Threads may race, which only blurs the counts.
static inline void note_receiver(VirtualCall *call, uint32_t class_word) {
    uint32_t at = 0;
    while (at < RECEIVER_LIMIT && call->classes[at] != class_word) {
        if (!call->classes[at]) {
            call->classes[at] = class_word;
            break;
        }
        at++;
    }
    call->counts[at]++;
}

static Object *new_multi_array(Thread *t, Class *class, const Slot *slots, uint32_t count) {
    HANDLE_SCOPE(t);
    int32_t lengths[DIMENSION_LIMIT];
    for (uint32_t i = 0; i < count; i++) {
        lengths[i] = slots[i].i;
    }
    return deref(multi_array_new(t, class, lengths, count));
}

static Method *select_checked(Thread *t, const CheckedCall *call, Class *receiver) {
    if (class_is_subtype(receiver, call->required)) {
        return call->method;
    }
    if (call->is_special) {
        return THROW_NULL(t, "IllegalAccessError",
                          "Receiver class %s must be the current class or a subtype of interface %s",
                          class_text_name(receiver), class_text_name(call->required));
    }
    return THROW_NULL(t, "IncompatibleClassChangeError", "Class %s does not implement the requested interface %s",
                      class_text_name(receiver), class_text_name(call->required));
}

static inline Method *member_target(const Object *member_name) {
    return AT(Method *const, member_name, offsets.MemberName_vm_target);
}

#define A (slots[pc->a])
#define B (slots[pc->b])
#define C (slots[pc->c])
#define K (pc->value)
#define DISPATCH() goto *labels[LOAD_ACQUIRE(pc->op)]
#define NEXT()                                                                                                         \
    do {                                                                                                               \
        pc++;                                                                                                          \
        DISPATCH();                                                                                                    \
    } while (0)
#define JUMP(distance)                                                                                                 \
    do {                                                                                                               \
        pc = (const Insn *)((const char *)pc + (distance));                                                            \
        DISPATCH();                                                                                                    \
    } while (0)
// Comes before anything that may throw, collect or look at the stack.
#define SAVE() (frame->pc = pc, t->frame = frame)
// Runs a statement that may do those.
#define CALL_OUT(...)                                                                                                  \
    do {                                                                                                               \
        SAVE();                                                                                                        \
        __VA_ARGS__;                                                                                                   \
        if (UNLIKELY(t->exception)) {                                                                                  \
            goto unwind;                                                                                               \
        }                                                                                                              \
    } while (0)
#define NEEDS_ATTENTION() UNLIKELY((char *)frame - (char *)slots < __atomic_load_n(&t->stack_gap, __ATOMIC_RELAXED))
#define REQUIRE(object)                                                                                                \
    do {                                                                                                               \
        if (UNLIKELY(!(object))) {                                                                                     \
            goto null_pointer;                                                                                         \
        }                                                                                                              \
    } while (0)

#define SIMPLE(name, ...)                                                                                              \
    name : {                                                                                                           \
        __VA_ARGS__;                                                                                                   \
        NEXT();                                                                                                        \
    }
#define INTEGER(name, field, right, expression)                                                                        \
    name : {                                                                                                           \
        __auto_type x = B.field;                                                                                       \
        __auto_type y = C.right;                                                                                       \
        A.field = (expression);                                                                                        \
        NEXT();                                                                                                        \
    }                                                                                                                  \
    name##_K : {                                                                                                       \
        __auto_type x = B.field;                                                                                       \
        __auto_type y = K.right;                                                                                       \
        A.field = (expression);                                                                                        \
        NEXT();                                                                                                        \
    }
// A constant divisor is neither 0 nor -1.
#define DIVISION(name, field, operator, by_minus_one)                                                                  \
    name:                                                                                                              \
    if (UNLIKELY(C.field == 0)) {                                                                                      \
        goto division_by_zero;                                                                                         \
    }                                                                                                                  \
    A.field = UNLIKELY(C.field == -1) ? (by_minus_one) : B.field operator C.field;                                     \
    NEXT();                                                                                                            \
    SIMPLE(name##_K, A.field = B.field operator K.field)
#define PROFILE ((Insn *)pc)
#define BRANCH(name, others, condition)                                                                                \
    name:                                                                                                              \
    if (condition) {                                                                                                   \
        PROFILE->a++;                                                                                                  \
        JUMP(pc->x);                                                                                                   \
    }                                                                                                                  \
    PROFILE->others++;                                                                                                 \
    NEXT();
#define END_TURN()                                                                                                     \
    do {                                                                                                               \
        if (NEEDS_ATTENTION()) {                                                                                       \
            CALL_OUT(safepoint_poll(t));                                                                               \
        }                                                                                                              \
        if (UNLIKELY(!--PROFILE->a)) {                                                                                 \
            SAVE();                                                                                                    \
            if (jit_report_loop(t)) {                                                                                  \
                goto left_compiled_code;                                                                               \
            }                                                                                                          \
        }                                                                                                              \
    } while (0)
#define ELEMENT(name, ...)                                                                                             \
    name : {                                                                                                           \
        Object *array = B.a;                                                                                           \
        uint32_t index = C.i;                                                                                          \
        REQUIRE(array);                                                                                                \
        if (UNLIKELY(index >= (uint32_t)array_length(array))) {                                                        \
            goto bad_index;                                                                                            \
        }                                                                                                              \
        __VA_ARGS__;                                                                                                   \
        NEXT();                                                                                                        \
    }
#define FIELD(name, ...)                                                                                               \
    name : {                                                                                                           \
        Object *object = B.a;                                                                                          \
        REQUIRE(object);                                                                                               \
        __VA_ARGS__;                                                                                                   \
        NEXT();                                                                                                        \
    }
#define STATIC(type) AT(type, class_decode(pc->y)->mirror.object, pc->x)
#define ENTER_METHOD()                                                                                                 \
    do {                                                                                                               \
        frame->pc = pc;                                                                                                \
        slots += pc->a;                                                                                                \
        frame--;                                                                                                       \
        frame->method = method;                                                                                        \
        frame->slots = slots;                                                                                          \
        pc = LOAD_ACQUIRE(method->entry);                                                                              \
        if (NEEDS_ATTENTION()) {                                                                                       \
            goto attend_on_entry;                                                                                      \
        }                                                                                                              \
        DISPATCH();                                                                                                    \
    } while (0)
#define LEAVE_METHOD() (frame++, pc = frame->pc, slots = frame->slots)
// Turns the top frame into one for another method, with the same arguments.
#define BECOME(target)                                                                                                 \
    do {                                                                                                               \
        frame->method = (target);                                                                                      \
        pc = LOAD_ACQUIRE(frame->method->entry);                                                                       \
        DISPATCH();                                                                                                    \
    } while (0)

// NOLINTNEXTLINE(readability-function-size): the handlers jump to each other, so they share a function.
Slot interpret(Thread *t, Method *method, Slot *args) {
    static const void *const labels[OP_COUNT] = {
#define X(name) [OP_##name] = &&name,
        PLAIN_OPS(X) OTHER_OPS(X) STUB_OPS(X)
#undef X
#define X(name) [OP_##name] = &&name, [OP_##name##_K] = &&name##_K,
            INTEGER_OPS(X)
#undef X
#define X(name, operator)                                                                                              \
    [OP_IF_##name] = &&IF_##name, [OP_IF_##name##_K] = &&IF_##name##_K, [OP_IF_LONG_##name] = &&IF_LONG_##name,
                CONDITIONS(X)
#undef X
    };
    const Insn *pc = call_from_c;
    Slot *slots = args;
    Frame *frame = t->frame - 1;
    if (!method) {
        goto left_compiled_code;
    }
    *frame = (Frame){.slots = slots};
    ENTER_METHOD();

    // clang-format off
    SIMPLE(MOVE, A = B)
    SIMPLE(MOVE2, A = B; slots[pc->moves[0]] = slots[pc->moves[1]])
    SIMPLE(MOVE3, A = B; slots[pc->moves[0]] = slots[pc->moves[1]]; slots[pc->moves[2]] = slots[pc->moves[3]])
    SIMPLE(CONSTANT, A = K)
    SIMPLE(LOAD_CELL, A.a = ((Cell *)pc->pointer)->object)

    INTEGER(IADD, i, i, x + y)
    INTEGER(LADD, j, j, x + y)
    INTEGER(ISUB, i, i, x - y)
    INTEGER(LSUB, j, j, x - y)
    INTEGER(IMUL, i, i, x * y)
    INTEGER(LMUL, j, j, x * y)
    INTEGER(IAND, i, i, x & y)
    INTEGER(LAND, j, j, x & y)
    INTEGER(IOR, i, i, x | y)
    INTEGER(LOR, j, j, x | y)
    INTEGER(IXOR, i, i, x ^ y)
    INTEGER(LXOR, j, j, x ^ y)
    INTEGER(ISHL, i, i, (uint32_t)x << (y & 31))
    INTEGER(LSHL, j, i, (uint64_t)x << (y & 63))
    INTEGER(ISHR, i, i, x >> (y & 31))
    INTEGER(LSHR, j, i, x >> (y & 63))
    INTEGER(IUSHR, i, i, (uint32_t)x >> (y & 31))
    INTEGER(LUSHR, j, i, (uint64_t)x >> (y & 63))
    DIVISION(IDIV, i, /, -B.i)
    DIVISION(LDIV, j, /, -B.j)
    DIVISION(IREM, i, %, 0)
    DIVISION(LREM, j, %, 0)
    SIMPLE(FADD, A.f = B.f + C.f)
    SIMPLE(DADD, A.d = B.d + C.d)
    SIMPLE(FSUB, A.f = B.f - C.f)
    SIMPLE(DSUB, A.d = B.d - C.d)
    SIMPLE(FMUL, A.f = B.f * C.f)
    SIMPLE(DMUL, A.d = B.d * C.d)
    SIMPLE(FDIV, A.f = B.f / C.f)
    SIMPLE(DDIV, A.d = B.d / C.d)
    SIMPLE(FREM, A.f = fmodf(B.f, C.f))
    SIMPLE(DREM, A.d = fmod(B.d, C.d))
    SIMPLE(INEG, A.i = -B.i)
    SIMPLE(LNEG, A.j = -B.j)
    SIMPLE(FNEG, A.f = -B.f)
    SIMPLE(DNEG, A.d = -B.d)
    SIMPLE(I2L, A.j = B.i)
    SIMPLE(I2F, A.f = (float)B.i)
    SIMPLE(I2D, A.d = B.i)
    SIMPLE(L2I, A.i = (int32_t)B.j)
    SIMPLE(L2F, A.f = (float)B.j)
    SIMPLE(L2D, A.d = (double)B.j)
    SIMPLE(F2I, A.i = to_int(B.f))
    SIMPLE(F2L, A.j = to_long(B.f))
    SIMPLE(F2D, A.d = B.f)
    SIMPLE(D2I, A.i = to_int(B.d))
    SIMPLE(D2L, A.j = to_long(B.d))
    SIMPLE(D2F, A.f = (float)B.d)
    SIMPLE(I2B, A.i = (int8_t)B.i)
    SIMPLE(I2C, A.i = (uint16_t)B.i)
    SIMPLE(I2S, A.i = (int16_t)B.i)
    SIMPLE(LCMP, A.i = (B.j > C.j) - (B.j < C.j))
    SIMPLE(FCMPL, A.i = (B.f > C.f) - !(B.f >= C.f))
    SIMPLE(FCMPG, A.i = !(B.f <= C.f) - (B.f < C.f))
    SIMPLE(DCMPL, A.i = (B.d > C.d) - !(B.d >= C.d))
    SIMPLE(DCMPG, A.i = !(B.d <= C.d) - (B.d < C.d))

#define X(name, operator) \
    BRANCH(IF_##name, y, B.i operator C.i) \
    BRANCH(IF_##name##_K, c, B.i operator pc->y) \
    BRANCH(IF_LONG_##name, y, B.j operator C.j)
    CONDITIONS(X)
#undef X
    BRANCH(IF_SAME, y, B.a == C.a)
    BRANCH(IF_NOT_SAME, y, B.a != C.a)
    BRANCH(IF_NULL, y, !B.a)
    BRANCH(IF_NOT_NULL, y, B.a)

    ELEMENT(IALOAD, A.i = ELEMENTS(int32_t, array)[index])
    ELEMENT(LALOAD, A.j = ELEMENTS(int64_t, array)[index])
    ELEMENT(AALOAD, A.a = ref_decode(ELEMENTS(Ref, array)[index]))
    ELEMENT(BALOAD, A.i = ELEMENTS(int8_t, array)[index])
    ELEMENT(CALOAD, A.i = ELEMENTS(uint16_t, array)[index])
    ELEMENT(SALOAD, A.i = ELEMENTS(int16_t, array)[index])
    ELEMENT(IASTORE, ELEMENTS(int32_t, array)[index] = A.i)
    ELEMENT(LASTORE, ELEMENTS(int64_t, array)[index] = A.j)
    ELEMENT(BASTORE, ELEMENTS(int8_t, array)[index] = class_of(array)->name[1] == 'Z' ? A.i & 1 : A.i)
    ELEMENT(CASTORE, ELEMENTS(int16_t, array)[index] = A.i)
    ELEMENT(AASTORE, if (A.a && UNLIKELY(!class_is_subtype(class_of(A.a), class_of(array)->component))) {
                         goto bad_element;
                     }
                     ref_store(&ELEMENTS(Ref, array)[index], A.a))

    FIELD(ARRAYLENGTH, A.i = array_length(object))
    FIELD(GET_BYTE, A.i = AT(int8_t, object, pc->x))
    FIELD(GET_CHAR, A.i = AT(uint16_t, object, pc->x))
    FIELD(GET_SHORT, A.i = AT(int16_t, object, pc->x))
    FIELD(GET_32, A.i = AT(int32_t, object, pc->x))
    FIELD(GET_64, A.j = AT(int64_t, object, pc->x))
    FIELD(GET_REF, A.a = ref_at(object, pc->x))
    FIELD(GET_VOLATILE, A = value_load_volatile(&AT(char, object, pc->x), pc->y))
    FIELD(PUT_BOOLEAN, AT(int8_t, object, pc->x) = A.i & 1)
    FIELD(PUT_8, AT(int8_t, object, pc->x) = A.i)
    FIELD(PUT_16, AT(int16_t, object, pc->x) = A.i)
    FIELD(PUT_32, AT(int32_t, object, pc->x) = A.i)
    FIELD(PUT_64, AT(int64_t, object, pc->x) = A.j)
    FIELD(PUT_REF, ref_store(&AT(Ref, object, pc->x), A.a))
    FIELD(PUT_VOLATILE, value_store_volatile(&AT(char, object, pc->x), pc->y, A))
    SIMPLE(GET_STATIC_32, A.i = STATIC(int32_t))
    SIMPLE(GET_STATIC_REF, A.a = ref_decode(STATIC(Ref)))
    SIMPLE(GET_STATIC, Field *field = pc->pointer;
           A = value_load_volatile(&AT(char, field->owner->mirror.object, field->offset), field->type))
    SIMPLE(PUT_STATIC, Field *field = pc->pointer;
           value_store(&AT(char, field->owner->mirror.object, field->offset), field->type, A))
    SIMPLE(PUT_STATIC_VOLATILE, Field *field = pc->pointer;
           value_store_volatile(&AT(char, field->owner->mirror.object, field->offset), field->type, A))

    SIMPLE(INSTANCEOF, if (!B.a) { PROFILE->c = 1; } A.i = B.a && class_is_subtype(class_of(B.a), pc->pointer))
    SIMPLE(CHECKCAST, if (!B.a) { PROFILE->c = 1; }
           else if (UNLIKELY(!class_is_subtype(class_of(B.a), pc->pointer))) { goto bad_cast; })
    FIELD(MONITORENTER, if (!monitor_try_enter(t, object)) { SAVE(); monitor_enter_slowly(t, object); })
    FIELD(MONITOREXIT, if (UNLIKELY(!monitor_exit(t, object))) { goto not_owner; })
    SIMPLE(UNLOCK, if (UNLIKELY(!monitor_exit(t, A.a))) { goto not_owner; })
    SIMPLE(POLL, END_TURN())
    // clang-format on

LOOP:
    END_TURN();
    JUMP(pc->x);
GOTO:
    JUMP(pc->x);
TABLESWITCH : {
    const SwitchTable *table = pc->pointer;
    uint32_t index = B.i - table->first;
    table->hits[index < table->count ? index : table->count]++;
    JUMP(index < table->count ? table->entries[index] : table->otherwise);
}
LOOKUPSWITCH:
    JUMP(lookup_distance(pc->pointer, B.i));
LOCK:
    A.a = pc->b ? frame->method->owner->mirror.object : slots[0].a;
    if (!monitor_try_enter(t, A.a)) {
        SAVE();
        monitor_enter_slowly(t, A.a);
    }
    NEXT();

NEW : {
    Class *class = pc->pointer;
    Object *object = heap_try_allocate(t, class, class->instance_size);
    if (UNLIKELY(!object)) {
        CALL_OUT(object = heap_allocate_slowly(t, class, class->instance_size));
    }
    A.a = object;
    NEXT();
}
NEW_ARRAY : {
    enum { SHORT_LENGTH = 1 << 16 };
    int32_t length = B.i;
    Object *array =
        (uint32_t)length < SHORT_LENGTH ? heap_try_allocate(t, pc->pointer, array_size(pc->pointer, length)) : NULL;
    if (LIKELY(array)) {
        AT(int32_t, array, ARRAY_LENGTH_OFFSET) = length;
    } else {
        CALL_OUT(array = array_allocate(t, pc->pointer, length));
    }
    A.a = array;
    NEXT();
}
NEW_MULTI_ARRAY : {
    Object *array = NULL;
    CALL_OUT(array = new_multi_array(t, pc->pointer, &B, pc->c));
    A.a = array;
    NEXT();
}

CALL_STATIC:
    A = C;
    method = pc->pointer;
    ENTER_METHOD();
CALL_DIRECT:
    REQUIRE(C.a);
    A = C;
    method = pc->pointer;
    ENTER_METHOD();
CALL_VIRTUAL:
    REQUIRE(C.a);
    note_receiver(pc->pointer, C.a->class_word);
    method = class_of(C.a)->vtable[((const VirtualCall *)pc->pointer)->vtable_index];
    A = C;
    ENTER_METHOD();
CALL_INTERFACE:
    REQUIRE(C.a);
    note_receiver(pc->pointer, C.a->class_word);
    method = select_cached(class_of(C.a), ((const VirtualCall *)pc->pointer)->method);
    if (UNLIKELY(!method)) {
        CALL_OUT(method = select_slowly(t, class_of(C.a), ((const VirtualCall *)pc->pointer)->method));
    }
    A = C;
    ENTER_METHOD();
CALL_CHECKED:
    REQUIRE(C.a);
    CALL_OUT(method = select_checked(t, pc->pointer, class_of(C.a)));
    A = C;
    ENTER_METHOD();
CALL_DYNAMIC : {
    const DynamicCall *call = pc->pointer;
    method = call->adapter;
    A = C;
    if (call->appendix) {
        slots[pc->a + method->argument_slots - 1].a = call->appendix->object;
    }
    ENTER_METHOD();
}
CALL_GET_32:
    REQUIRE(C.a);
    B.i = AT(int32_t, C.a, pc->x);
    NEXT();
CALL_GET_REF:
    REQUIRE(C.a);
    B.a = ref_at(C.a, pc->x);
    NEXT();
CALL_OBJECT_INIT:
    if (UNLIKELY(class_of(C.a)->has_finalizer)) {
        CALL_OUT(object_register_finalizer(t, C.a));
    }
    NEXT();
RETURN : {
    Slot result = B;
    LEAVE_METHOD();
    B = result;
    NEXT();
}
RETURN_VOID:
    LEAVE_METHOD();
    NEXT();

RESOLVE : {
    Op op = OP_NONE;
    CALL_OUT(op = quicken(t, (Insn *)pc));
    goto *labels[op];
}
PREPARE:
    CALL_OUT(method_prepare(t, frame->method));
    BECOME(frame->method);
COUNT_CALL : {
    Body *body = frame->method->body;
    if (UNLIKELY(!--body->calls_left)) {
        CALL_OUT(jit_report_calls(t, frame->method));
        BECOME(frame->method);
    }
    pc = body->insns;
    DISPATCH();
}
COMPILED:
    t->frame = frame;
    jit_run(t, frame->method->code, slots, frame->method->argument_slots);
left_compiled_code:
    if (t->exception) {
        goto unwind;
    }
    frame = t->frame;
    pc = frame->pc;
    slots = frame->slots;
    DISPATCH();
NATIVE : {
    Slot result;
    CALL_OUT(result = native_call(t, frame->method, slots));
    LEAVE_METHOD();
    B = result;
    NEXT();
}
INTRINSIC : {
    Cell *mark = t->handles_next;
    CALL_OUT(frame->method->intrinsic(t, slots); t->handles_next = mark);
    Slot result = slots[0];
    LEAVE_METHOD();
    B = result;
    NEXT();
}
INVOKE_BASIC:
    BECOME(member_target(ref_at(ref_at(slots[0].a, offsets.MethodHandle_form), offsets.LambdaForm_vmentry)));
LINK_TO_DIRECT:
    method = member_target(slots[frame->method->argument_slots - 1].a);
    REQUIRE(method_is_static(method) || slots[0].a);
    BECOME(method);
LINK_TO_VIRTUAL:
    REQUIRE(slots[0].a);
    CALL_OUT(method =
                 select_method(t, class_of(slots[0].a), member_target(slots[frame->method->argument_slots - 1].a)));
    BECOME(method);

attend_on_entry:
    frame->pc = &prepare_stub; // not in the body yet, so it has only arguments, and no lock or handlers
    t->frame = frame;
    safepoint_poll(t);
    if (!t->exception && (char *)frame - (char *)slots < STACK_GAP) {
        throw_stack_overflow(t);
    }
    if (t->exception) {
        goto unwind;
    }
    DISPATCH();
RETHROW:
    SAVE();
    t->exception = ((Cell *)pc->pointer)->object;
    goto unwind;
ATHROW:
    REQUIRE(B.a);
    SAVE();
    t->exception = B.a;
    goto unwind;
null_pointer:
    SAVE();
    throw_null_pointer(t);
    goto unwind;
bad_index:
    SAVE();
    throw_index(t, C.i, array_length(B.a));
    goto unwind;
bad_element:
    SAVE();
    throw_new(t, "ArrayStoreException", "%s", class_text_name(class_of(A.a)));
    goto unwind;
bad_cast:
    SAVE();
    throw_class_cast(t, class_of(B.a), pc->pointer);
    goto unwind;
not_owner:
    SAVE();
    throw_not_owner(t);
    goto unwind;
division_by_zero:
    SAVE();
    throw_new(t, "ArithmeticException", "/ by zero");
unwind:
    frames_unwind(t);
    frame = t->frame;
    slots = frame->slots;
    if (frame->method) {
        pc = frame->pc;
        DISPATCH();
    }
    slots[0].j = 0;
EXIT:
    t->frame = frame + 1;
    return slots[0];
}
