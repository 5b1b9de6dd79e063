// Calls from the interpreter to compiled code, and back. A word of compiled code's arguments is a slot.
#include "jvm/heap/heap.h"
#include "jvm/jit/compiled.h"
#include "jvm/jni/native.h"
#include "jvm/runtime/runtime.h"

NativeCache code_cache;

const void *jit_interpreter_entry(void) { return code_cache.stubs.forward; }

void jit_run(Thread *t, const void *code, const void *words, size_t count) {
    Frame *record = t->frame;
    bool is_withdrawn = code == code_cache.stubs.forward;
    if (UNLIKELY(is_withdrawn || (char *)__builtin_frame_address(0) < t->c_stack_middle)) {
        record->pc = record->method->body->insns;
        return;
    }
    record->method = NULL;
    NativeWord result = code_cache.stubs.enter(t, code, words, count);
    if (UNLIKELY(record->method)) { // it left
        return;
    }
    Frame *caller = t->frame = record + 1;
    if (LIKELY(!t->exception)) {
        caller->slots[caller->pc++->b].j = (int64_t)result;
    }
}

// The machine's own methods and JNI's need no interpreter.
static Slot call_c(Thread *t, Method *method, const Insn *stub, Slot *slots) {
    HANDLE_SCOPE(t);
    *--t->frame = (Frame){method, stub, slots};
    if (stub == &intrinsic_stub) {
        method->intrinsic(t, slots);
    } else {
        slots[0] = native_call(t, method, slots);
    }
    t->frame++;
    return slots[0];
}

static NativeWord forward(void *context, void *callee, const NativeWord *args) {
    Thread *t = context;
    Method *method = callee;
    Slot *slots = t->frame->slots;
    if (UNLIKELY((char *)__builtin_frame_address(0) < t->c_stack_limit)) {
        throw_stack_overflow(t);
        return 0;
    }
    native_copy_arguments((NativeWord *)slots, args, method->argument_slots);
    const Insn *entry = LOAD_ACQUIRE(method->entry);
    bool is_c = entry == &intrinsic_stub || entry == &native_stub;
    return (NativeWord)(is_c ? call_c(t, method, entry, slots) : interpret(t, method, slots)).j;
}

// Only a method's entry may overflow: a loop must be able to go on in the frame that it has.
static NativeWord poll(void *context, UNUSED const NativeWord *args) {
    Thread *t = context;
    safepoint_poll(t);
    if ((char *)__builtin_frame_address(0) < t->c_stack_limit) {
        NativeState state = activation_state(activation_at(t, (NativeFrame)t->frame->pc));
        if (state_moment(&state) == AT_ENTRY) {
            throw_stack_overflow(t);
        }
    }
    return 0;
}

// (size, class word, length)
static NativeWord allocate(void *context, const NativeWord *args) {
    Class *class = class_decode((uint32_t)args[1]);
    return (uintptr_t)(class_is_array(class) ? array_allocate(context, class, (int32_t)args[2])
                                             : heap_allocate_slowly(context, class, class->instance_size));
}

bool transitions_start(Error *error) {
    NativeClient client = {.stack_limit = offsetof(Thread, native_limit),
                           .allocation_next = offsetof(Thread, allocation_next),
                           .allocation_end = offsetof(Thread, allocation_end),
                           .cards = offsetof(Thread, cards),
                           .exception = offsetof(Thread, exception),
                           .record = offsetof(Thread, frame),
                           .frame_offset = offsetof(Frame, pc),
                           .code_offset = offsetof(Method, code),
                           .card_shift = CARD_SHIFT,
                           .narrow_shift = REF_SHIFT,
                           .poll = poll,
                           .allocate = allocate,
                           .leave = leave_code,
                           .forward = forward};
    return native_cache_open(&code_cache, &client, options.code_cache_size, error) &&
           (roots_start() || FAIL(error, "cannot reserve memory for the constants of code"));
}
