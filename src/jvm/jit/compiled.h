// Compiled code, and what the JIT's own files share about it.
//
// Code does only what is usual. For all else it leaves: its frame becomes interpreted
// frames, one for each inlined method. The interpreter adds what it sees to the profiles, and code that keeps leaving
// is compiled again.
#pragma once

#include "jvm/interpreter/code.h"
#include "jvm/jit/jit.h"

#define CALL_ENTRY UINT32_MAX

typedef struct Compiled {
    Method *method;
    uint32_t entry; // the index of the backward jump where it starts, or CALL_ENTRY
    uint32_t misses;
    NativeCode *code;
    U32Vec roots;
    VEC(Method *) methods; // by a state's owner, less one
    VEC(Method *) assumed; // never to be overridden
    bool is_current;
    bool is_wrong; // so its frames may not go on
    bool is_in_use;
    struct Compiled *next;
    struct Compiled *next_in_body;
} Compiled;

// A state's position is the index of an instruction, and one of these.
typedef enum {
    AT_CHECK, // before it; leaving is no fault of the code
    AT_GUESS, // before it; the profile was wrong
    AT_LOOP,  // before it; a guard that was moved out of the loop failed
    AT_ENTRY, // before the method has begun, so none of its handlers applies
    AT_CALL,  // it is under way
    AT_CATCH, // the same, and the code looks for an exception afterwards
    MOMENT_COUNT = 8,
} Moment;

static inline bool is_under_way(Moment moment) { return moment == AT_CALL || moment == AT_CATCH; }

static inline uint32_t position_at(uint32_t index, Moment moment) { return index * MOMENT_COUNT + moment; }

static inline uint32_t state_index(const NativeState *state) { return state->position / MOMENT_COUNT; }

static inline Moment state_moment(const NativeState *state) { return state->position % MOMENT_COUNT; }

static inline Method *state_method(const Compiled *compiled, const NativeState *state) {
    return compiled->methods.items[state->owner - 1];
}

extern NativeCache code_cache;

// policy.c

// The code left at a guess, in `method`, which may be an inlined one.
void note_miss(Compiled *compiled, Method *method, Moment moment);
// The code left for a handler that it lacks.
void note_missing_handler(Compiled *compiled);
void mark_queued_methods(void (*mark)(Object **));

// registry.c. Callers are running threads.

bool roots_start(void);
// What is being compiled keeps its roots alive until it is installed or discarded.
Compiled *compiled_new(Method *method, uint32_t entry);
// The number of a root that holds the object, or 0 if there is no room.
uint32_t compiled_root(Compiled *compiled, Object *object);
// Takes the place of any code for the same entry. Returns false if an assumption has failed meanwhile.
bool compiled_install(Compiled *compiled);
void compiled_discard(Compiled *compiled);
// No more calls or loops enter it. The caller holds vm_lock, or has stopped the world.
void compiled_withdraw(Compiled *compiled);
Compiled *compiled_for(const Body *body, uint32_t entry);

// frames.c

// A compiled frame. Past the oldest of a run, `code` is null.
typedef struct {
    NativeFrame frame;
    const void *address;
    const NativeCode *code;
} Activation;

Activation activation_at(const Thread *thread, NativeFrame frame);

static inline Activation activation_caller(const Thread *thread, Activation callee) {
    return activation_at(thread, native_caller(callee.code, callee.frame));
}

// The innermost state of a method, past those of virtual objects.
NativeState activation_state(Activation activation);
bool is_diverted(NativeFrame frame);
// Makes the frame leave when it is next returned to.
void divert(Thread *thread, Activation activation);
// Forgets the diversions of this frame and of newer ones.
void drop_diversions(Thread *thread, NativeFrame frame);
// With the world stopped.
void each_activation(void (*visit)(Thread *, Activation));

// leave.c

NativeReturn leave_code(void *context, NativeFrame frame);

// transitions.c

bool transitions_start(Error *error);

// methods.c, in the front end

// Null, with the reason, if the method is past a limit.
IrFunction *build_function(Thread *t, Compiled *compiled, Arena *arena, const char **reason);
