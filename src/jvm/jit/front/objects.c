// Making and locking objects.
#include "jvm/heap/heap.h"
#include "jvm/jit/front/graph.h"
#include "jvm/runtime/monitor.h"

static void write_fixed(Graph *g, IrValue object, int32_t offset, IrValue value) {
    ir_write_memory(&g->b, IR_FULL, object, int_value(g, 0), (IrAccess){.offset = offset}, value);
}

static IrValue allocate(Graph *g, Class *class, IrValue size, IrValue length) {
    IrValue args[] = {size, int_value(g, class_encode(class)), length, state_at(g, AT_CHECK)};
    IrValue object =
        ir_emit(&g->b, (IrInst){.op = IR_ALLOCATE, .type = IR_REF, .arg_count = COUNT_OF(args), .args = args});
    write_fixed(g, object, offsetof(Object, class_word), args[1]);
    *fact_of(g, object) = (Fact){.class = class, .is_exact = true, .is_not_null = true};
    return object;
}

IrValue new_object(Graph *g, Class *class) {
    return allocate(g, class, long_value(g, class->instance_size), int_value(g, 0));
}

IrValue new_array(Graph *g, Class *class, IrValue length) {
    IrBuilder *b = &g->b;
    guard(g, test_of(IR_GE, length, int_value(g, 0)), AT_CHECK, IR_NONE);
    IrValue bytes = ir_immediate(b, IR_SHL, ir_unary(b, IR_ZEXT, IR_I64, length), class->element_shift);
    IrValue size = ir_immediate(b, IR_AND, ir_immediate(b, IR_ADD, bytes, ARRAY_HEADER_SIZE + OBJECT_ALIGNMENT - 1),
                                -OBJECT_ALIGNMENT);
    IrValue array = allocate(g, class, size, length);
    write_fixed(g, array, ARRAY_LENGTH_OFFSET, length);
    return array;
}

// (class, count, lengths ...)
static NativeWord make_multi_array(void *context, const NativeWord *args) {
    Thread *t = context;
    HANDLE_SCOPE(t);
    int32_t lengths[DIMENSION_LIMIT];
    for (uint32_t i = 0; i < args[1]; i++) {
        lengths[i] = (int32_t)args[2 + i];
    }
    return (uintptr_t)deref(multi_array_new(t, (Class *)(uintptr_t)args[0], lengths, (uint32_t)args[1]));
}

IrValue new_multi_array(Graph *g, const Insn *insn) {
    IrValue args[2 + DIMENSION_LIMIT] = {long_value(g, (intptr_t)insn->pointer), long_value(g, insn->c)};
    memcpy(args + 2, g->scope->slots + insn->b, insn->c * sizeof *args);
    IrValue array = call_routine(g, "make_multi_array", make_multi_array, AT_CHECK, IR_REF, args, 2 + insn->c);
    *fact_of(g, array) = (Fact){.class = insn->pointer, .is_exact = true, .is_not_null = true};
    return array;
}

void check_no_finalizer(Graph *g, IrValue object) {
    const Class *class = exact_class_of(g, object);
    IrValue flag = class ? int_value(g, class->has_finalizer)
                         : read_value(g, 'Z', class_pointer_of(g, object), int_value(g, 0),
                                      (IrAccess){.offset = offsetof(Class, has_finalizer)});
    guard(g, test_of(IR_EQ, flag, int_value(g, 0)), AT_CHECK, IR_NONE);
}

static NativeWord enter_slowly(void *context, const NativeWord *args) {
    monitor_enter_slowly(context, (Object *)(uintptr_t)args[0]);
    return 0;
}

static int32_t enter_at_once(Thread *t, Object *object) { return monitor_enter_at_once(t, object); }

static int32_t exit_slowly(Thread *t, Object *object) { return monitor_exit_slowly(t, object); }

// Goes on where the lock word was not `from`, and so has not become `to`.
static void swap_lock(Graph *g, Join *done, IrValue object, IrValue from, IrValue to) {
    IrValue found = exchange(g, object, int_value(g, 0),
                             (IrAccess){.offset = offsetof(Object, lock), .alias = IR_ALIAS_ALL}, from, to);
    Path slow = fork_unless(g, test_of(IR_EQ, found, from), 1 - RARELY);
    arrive(g, done, &found, 0);
    resume(g, slow);
}

static IrValue thin_lock(Graph *g) { return read_fresh(g, IR_I32, g->thread_pointer, offsetof(Thread, thin_lock)); }

static void rejoin(Graph *g, Join *done) {
    IrValue nothing = IR_NONE;
    arrive(g, done, &nothing, 0);
    merge(g, done, &nothing, 0, NULL);
}

void lock_object(Graph *g, IrValue object) {
    Join done = {0};
    swap_lock(g, &done, object, int_value(g, 0), thin_lock(g));
    IrValue entered = CALL_HELPER(g, enter_at_once, IR_ANY_EFFECT, IR_I32, g->thread_pointer, object);
    Path contended = fork_unless(g, test_of(IR_NE, entered, int_value(g, 0)), 0.9F);
    arrive(g, &done, &entered, 0);
    resume(g, contended);
    call_routine(g, "enter_slowly", enter_slowly, AT_CALL, IR_VOID, &object, 1);
    rejoin(g, &done);
}

void unlock_object(Graph *g, IrValue object) {
    Join done = {0};
    swap_lock(g, &done, object, thin_lock(g), int_value(g, 0));
    IrValue was_owner = CALL_HELPER(g, exit_slowly, IR_ANY_EFFECT, IR_I32, g->thread_pointer, object);
    guard(g, test_of(IR_NE, was_owner, int_value(g, 0)), AT_CHECK, IR_NONE);
    rejoin(g, &done);
}
