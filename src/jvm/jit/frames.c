// Walking compiled frames, and diverting them.
#include "jvm/jit/compiled.h"

// The index of the first diversion that is not older than the frame.
static uint32_t diversion_index(const Thread *thread, NativeFrame frame) {
    uint32_t low = 0;
    for (uint32_t high = thread->diversions.count; low < high;) {
        uint32_t middle = (low + high) / 2;
        bool is_older = thread->diversions.items[middle].frame > frame;
        low = is_older ? middle + 1 : low;
        high = is_older ? high : middle;
    }
    return low;
}

bool is_diverted(NativeFrame frame) { return *frame == code_cache.stubs.divert || *frame == code_cache.stubs.diverted; }

Activation activation_at(const Thread *thread, NativeFrame frame) {
    const void *address =
        is_diverted(frame) ? thread->diversions.items[diversion_index(thread, frame)].address : *frame;
    return (Activation){frame, address,
                        address == code_cache.stubs.entered ? NULL : native_code_at(&code_cache, address)};
}

NativeState activation_state(Activation activation) {
    NativeState state = native_state(activation.code, activation.address);
    while (state.owner == IR_OBJECT_OWNER) {
        native_state_outer(&state);
    }
    return state;
}

void divert(Thread *thread, Activation activation) {
    if (!is_diverted(activation.frame)) {
        uint32_t at = diversion_index(thread, activation.frame);
        LIST_PUSH(&thread->diversions, (Diversion){0});
        Diversion *place = &thread->diversions.items[at];
        memmove(place + 1, place, (thread->diversions.count - 1 - at) * sizeof *place);
        *place = (Diversion){activation.frame, activation.address};
    }
    *activation.frame = (void *)code_cache.stubs.divert;
}

void drop_diversions(Thread *thread, NativeFrame frame) { thread->diversions.count = diversion_index(thread, frame); }

static Activation newest_of(const Thread *thread, const Frame *record) {
    return activation_at(thread, (NativeFrame)record->pc);
}

void each_activation(void (*visit)(Thread *, Activation)) {
    for (Thread *thread = all_threads; thread; thread = thread->next) {
        for (const Frame *record = thread->frame; record < thread->stack_end; record++) {
            Activation each = frame_is_compiled(record) ? newest_of(thread, record) : (Activation){0};
            for (; each.code; each = activation_caller(thread, each)) {
                visit(thread, each);
            }
        }
    }
}

void jit_leave_newest_frames(void) {
    for (Thread *thread = all_threads; thread; thread = thread->next) {
        const Frame *record = thread->frame;
        while (record < thread->stack_end && !frame_is_compiled(record)) {
            record++;
        }
        if (record < thread->stack_end && newest_of(thread, record).code) {
            divert(thread, newest_of(thread, record));
        }
    }
}

void jit_visit_frames(const Thread *thread, const Frame *record, void (*visit)(Object **)) {
    for (Activation each = newest_of(thread, record); each.code; each = activation_caller(thread, each)) {
        native_visit_refs(each.code, each.frame, each.address, (void (*)(void **))visit);
    }
}

bool jit_walk_next(CompiledWalk *walk, const Thread *thread, Method **method, uint32_t *bci) {
    if (!native_state_outer(&walk->state)) {
        Activation activation = walk->next ? activation_at(thread, walk->next) : (Activation){0};
        if (!activation.code) {
            walk->next = NULL;
            return false;
        }
        *walk = (CompiledWalk){native_caller(activation.code, activation.frame), activation.code->owner,
                               activation_state(activation)};
    }
    *method = state_method(walk->compiled, &walk->state);
    *bci = state_moment(&walk->state) == AT_ENTRY ? 0 : (*method)->body->bcis[state_index(&walk->state)];
    return true;
}
