// Leaving compiled code: finding the frame that cares about an exception, and turning a frame into interpreted ones.
#include "jvm/heap/heap.h"
#include "jvm/jit/compiled.h"
#include "jvm/runtime/runtime.h"

// A handler whose class is not resolved yet may be the one.
static bool may_catch(const Method *method, uint32_t index, const Object *exception) {
    const Body *body = method->body;
    for (uint32_t i = 0; i < body->handler_count; i++) {
        const Handler *handler = &body->handlers[i];
        const Class *class = handler_class(method, handler);
        if (index >= handler->start && index < handler->end && (!class || is_instance(exception, class))) {
            return true;
        }
    }
    return method->access & ACC_SYNCHRONIZED;
}

static bool cares_about(Activation activation, const Object *exception) {
    NativeState state = activation_state(activation);
    do {
        if (state_moment(&state) != AT_ENTRY &&
            may_catch(state_method(activation.code->owner, &state), state_index(&state), exception)) {
            return true;
        }
    } while (native_state_outer(&state));
    return false;
}

// An object that the code never made.
typedef struct {
    uint32_t name;
    Class *class;
    int32_t length;
    jobject object;
} Virtual;

// A value that must wait for the virtual objects: for a field of `holder`, or if that is null for a slot.
typedef struct {
    const Virtual *holder;
    Slot *slot;
    NativeValue value;
    jobject ref;
} Pending;

typedef struct {
    Thread *thread;
    Activation activation;
    VEC(Virtual) virtuals;
    VEC(Pending) pending;
} Rebuilder;

static NativeValue next_value(const Rebuilder *r, NativeState *state) {
    return native_state_value(state, &code_cache.client, r->activation.frame);
}

static void read_virtuals(Rebuilder *r) {
    const NativeState first = native_state(r->activation.code, r->activation.address);
    for (NativeState state = first; state.owner == IR_OBJECT_OWNER; native_state_outer(&state)) {
        LIST_PUSH(&r->virtuals, (Virtual){.name = state.position});
    }
    NativeState state = first;
    VEC_EACH(virtual, &r->virtuals) {
        while (state.count) {
            NativeValue value = next_value(r, &state);
            bool is_object = value.is_ref && !value.is_virtual;
            virtual->class = value.slot / 4 == 0 ? class_decode((uint32_t)value.word) : virtual->class;
            virtual->length = value.slot / 4 == ARRAY_LENGTH_OFFSET ? (int32_t)value.word : virtual->length;
            LIST_PUSH(&r->pending, (Pending){virtual, NULL, value,
                                             is_object ? handle(r->thread, (Object *)(uintptr_t)value.word) : NULL});
        }
        handle(r->thread, virtual->class->mirror.object); // the code no longer keeps it loaded
        native_state_outer(&state);
    }
}

// Pushes the outermost first, with its slots at `slots`.
static void push_frames(Rebuilder *r, NativeState state, Slot *slots) {
    Thread *t = r->thread;
    NativeState outer = state;
    if (native_state_outer(&outer)) {
        push_frames(r, outer, slots);
        slots = t->frame->slots + t->frame->pc->a;
    }
    Method *method = state_method(r->activation.code->owner, &state);
    *--t->frame = (Frame){method, method->body->insns + state_index(&state), slots};
    memset(slots, 0, method->body->slot_count * sizeof *slots);
    while (state.count) {
        NativeValue value = next_value(r, &state);
        if (value.is_virtual) {
            LIST_PUSH(&r->pending, (Pending){.slot = &slots[value.slot], .value = value});
        } else {
            slots[value.slot].j = (int64_t)value.word;
        }
    }
}

static Object *pending_object(const Rebuilder *r, const Pending *pending) {
    VEC_EACH(virtual, &r->virtuals) {
        if (pending->value.is_virtual && virtual->name == pending->value.word) {
            return deref(virtual->object);
        }
    }
    return deref(pending->ref);
}

// If there is no room for one, it stays null, and OutOfMemoryError is thrown from here.
static void make_virtuals(Rebuilder *r) {
    Thread *t = r->thread;
    VEC_EACH(virtual, &r->virtuals) {
        Class *class = virtual->class;
        virtual->object = handle(t, class_is_array(class) ? array_allocate(t, class, virtual->length)
                                                          : heap_allocate(t, class, class->instance_size));
    }
    VEC_EACH(pending, &r->pending) {
        if (pending->slot) {
            pending->slot->a = pending_object(r, pending);
        } else if (pending->holder->object) {
            char *field = &AT(char, pending->holder->object->object, pending->value.slot / 4);
            Slot value = pending->value.is_ref ? (Slot){.a = pending_object(r, pending)}
                                               : (Slot){.j = (int64_t)pending->value.word};
            value_store(field, pending->value.is_ref ? 'L' : "BSIJ"[pending->value.slot % 4], value);
        }
    }
    free(r->virtuals.items);
    free(r->pending.items);
}

static void finish_instruction(Thread *t, Moment moment, NativeWord result) {
    Frame *top = t->frame;
    if (is_under_way(moment) && !t->exception) {
        if (op_calls(top->pc->op)) {
            top->slots[top->pc->b].j = (int64_t)result;
        }
        top->pc++;
    } else if (moment == AT_ENTRY && t->exception) {
        top->pc = &prepare_stub;
    }
}

static void rebuild_frames(Thread *t, Activation activation, Slot *slots) {
    HANDLE_SCOPE(t);
    Rebuilder r = {.thread = t, .activation = activation};
    NativeState state = activation_state(activation);
    read_virtuals(&r);
    push_frames(&r, state, slots);
    finish_instruction(t, state_moment(&state), native_saved_result(activation.frame));
    make_virtuals(&r);
}

// The first frame that cares about the exception, or the end of the run.
static Activation find_catcher(const Thread *t, Activation activation) {
    while (activation.code && !cares_about(activation, t->exception)) {
        activation = activation_caller(t, activation);
    }
    return activation;
}

static bool catches_itself(Activation activation) {
    NativeState state = activation_state(activation);
    return state_moment(&state) == AT_CATCH && !is_diverted(activation.frame);
}

// Cuts the stack back, since it may be full. A frame that can't deal with the exception then leaves.
static NativeReturn return_to(Thread *t, Activation catcher) {
    drop_diversions(t, catcher.frame - 1);
    if (catcher.code && !catches_itself(catcher)) {
        divert(t, catcher);
    }
    return (NativeReturn){0, catcher.frame};
}

// If the interpreter called the code, it goes on with the new frames. Otherwise another one does, here.
static NativeReturn interpret_the_rest(Thread *t, Activation activation) {
    NativeFrame caller = native_caller(activation.code, activation.frame);
    Slot *slots = t->frame->slots;
    drop_diversions(t, activation.frame);
    if (*caller == code_cache.stubs.entered) {
        t->frame++;
        rebuild_frames(t, activation, slots);
        return (NativeReturn){0, caller};
    }
    t->frame->pc = (const Insn *)caller;
    *--t->frame = (Frame){NULL, call_from_c, slots};
    rebuild_frames(t, activation, slots);
    Slot result = interpret(t, NULL, NULL);
    return t->exception ? return_to(t, find_catcher(t, activation_at(t, caller)))
                        : (NativeReturn){(NativeWord)result.j, caller};
}

NativeReturn leave_code(void *context, NativeFrame frame) {
    Thread *t = context;
    Activation activation = activation_at(t, frame);
    Activation catcher = t->exception ? find_catcher(t, activation) : activation;
    if (catcher.frame != frame || (t->exception && catches_itself(catcher))) {
        return return_to(t, catcher);
    }
    NativeState state = activation_state(activation);
    if (t->exception) {
        note_missing_handler(activation.code->owner);
    } else if (state_moment(&state) == AT_GUESS || state_moment(&state) == AT_LOOP) {
        note_miss(activation.code->owner, state_method(activation.code->owner, &state), state_moment(&state));
    }
    return interpret_the_rest(t, activation);
}
