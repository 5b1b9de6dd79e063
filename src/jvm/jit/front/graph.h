// The JIT's front end. It turns the interpreter's instructions into IR, inlining as it goes.
//
// It builds only what the profiles have seen and the interpreter has resolved. All else is a guard. An object that a
// guard has checked is used through that guard's value from then on, so that no read can move above its check.
#pragma once

#include "ir/builder.h"
#include "jvm/jit/compiled.h"
#include "jvm/jit/front/outline.h"

// What is known of a reference.
typedef struct {
    Class *class;           // never an interface, which the verifier doesn't check
    const char *descriptor; // with `loader`, stands for a class that has not been looked up yet
    Loader *loader;
    bool is_exact;
    bool is_not_null;
    bool is_stable; // an array whose elements never change once they are not zero
} Fact;

// A block that has yet to be continued. It is dead if control can't reach it.
typedef struct {
    IrBlockId block;
    float frequency;
    bool is_dead;
} Path;

typedef struct {
    Path path;
    IrValue *values;
} Arrival;

typedef VEC(Arrival) Join;

typedef struct {
    IrCondition condition;
    IrValue x;
    IrValue y;
    bool is_negated;
} Test;

typedef struct {
    Join arrivals;
    Join later;    // at a header that was not started in this pass
    IrValue *phis; // of a loop's header that has been started, by slot
    IrBlockId header;
    float entry_frequency;
} Landing;

// A method that is being built: the outermost one, or one that is inlined.
typedef struct Scope {
    Method *method;
    const Outline *outline;
    struct Scope *caller;
    IrValue caller_state;
    uint32_t owner;
    uint32_t depth;
    uint32_t slots_below; // of its callers
    IrValue *slots;       // IR_NONE where there is no value
    Landing *landings;    // by stretch
    uint32_t stretch;
    uint32_t index; // of the current instruction
    Join returns;
} Scope;

typedef struct {
    IrBuilder b;
    IrFunction *fn;
    Arena *arena;
    Thread *thread;
    Compiled *compiled;
    const char *problem;
    Scope *scope;
    float frequency;
    bool is_dead; // code may still be emitted, and is dropped
    bool makes_calls;
    bool trusts_profiles;
    VEC(Fact) facts;               // by value
    VEC(const Outline *) outlines; // by a state's owner, less one
    IrValue thread_pointer;
    IrValue last_state;
    IrValue *state_values;
} Graph;

#define RARELY 0.001F

static inline const Insn *current_insn(const Graph *g) { return &g->scope->outline->body->insns[g->scope->index]; }

static inline IrValue int_value(const Graph *g, int64_t bits) { return ir_const(g->fn, IR_I32, bits); }

static inline IrValue long_value(const Graph *g, int64_t bits) { return ir_const(g->fn, IR_I64, bits); }

static inline IrValue null_value(const Graph *g) { return ir_const(g->fn, IR_REF, 0); }

static inline Test test_of(IrCondition condition, IrValue x, IrValue y) { return (Test){condition, x, y, false}; }

static inline Test negated(Test test) { return (Test){test.condition, test.x, test.y, !test.is_negated}; }

static inline bool is_number(const Graph *g, IrValue value, int64_t *number) {
    *number = ir_inst(g->fn, value)->number;
    return ir_inst(g->fn, value)->op == IR_CONST;
}

// facts.c

IrType ir_type_for(char type);
// Valid until the next fact is asked for.
Fact *fact_of(Graph *g, IrValue value);
// Null if nothing is known.
Class *known_class_of(Graph *g, IrValue value);
Class *exact_class_of(Graph *g, IrValue value);
IrValue declared_as(Graph *g, IrValue value, const char *descriptor, const Class *declarer);
IrValue object_value(Graph *g, Object *object);
// Null if it is null or no constant. Valid until the next block is started.
Object *constant_object(const Graph *g, IrValue value);
IrValue slot_value(Graph *g, Slot slot, char type);
// Makes the code depend on the class's staying loaded.
void keep_class(Graph *g, const Class *class);
// What the interpreter's instruction resolved.
void *resolved_member(const Graph *g);

// paths.c

IrValue state_at(Graph *g, Moment moment);
// Leaves unless the test holds. Gives `value`, with a copy of its facts; that may be IR_NONE.
IrValue guard(Graph *g, Test test, Moment moment, IrValue value);
void leave(Graph *g, Moment moment);
// Puts a checked value in the slots that hold the unchecked one. Not for use on one side of a fork.
IrValue replace_in_slots(Graph *g, IrValue old, IrValue checked);
IrValue require_object(Graph *g, IrValue object, Moment moment);
// 1 or 0, or -1 if it can't be told.
int decide(Graph *g, Test test);
Path new_path(Graph *g, float probability);
void resume(Graph *g, Path path);
// Goes on where the test holds, and returns the path where it doesn't.
Path fork_unless(Graph *g, Test test, float probability);
// Ends the current path at a join, with a copy of these values.
void arrive(Graph *g, Join *join, const IrValue *values, uint32_t count);
// Goes on from a join, and merges the values that `wanted` has, or all if it is null.
void merge(Graph *g, const Join *join, IrValue *values, uint32_t count, const BitSet *wanted);
// The same, for one value, with the current path as a last arrival.
IrValue merge_value(Graph *g, Join *join, IrValue last);

// methods.c

void go_to(Graph *g, uint32_t index);
// Gives the result, or IR_NONE. There is an argument for each slot.
IrValue inline_method(Graph *g, Method *method, const IrValue *args);

// branches.c

void build_branch(Graph *g, const Insn *insn);
// For a comparison of floats that only a branch uses. Returns false if it is not one.
bool build_float_branch(Graph *g, const Insn *insn);
void build_switch(Graph *g, const Insn *insn);

// arithmetic.c

// These give the value of slot a.
IrValue build_integer_op(Graph *g, const Insn *insn);
IrValue build_other_arithmetic(Graph *g, const Insn *insn);

// memory.c

IrWidth width_for(char type);
// Of a value of a Java type. A place in an array has no offset of its own.
IrAccess field_access(uint32_t offset, char type);
IrAccess element_access(char type);
IrValue read_value(Graph *g, char type, IrValue base, IrValue index, IrAccess access);
void write_value(Graph *g, char type, IrValue base, IrValue index, IrAccess access, IrValue value);
IrValue exchange(Graph *g, IrValue base, IrValue index, IrAccess access, IrValue expected, IrValue value);
void fence(Graph *g, bool is_full);
// Of memory that never changes, or with `read_fresh` of memory that may change at any time.
IrValue read_fixed(Graph *g, IrType type, IrValue base, size_t offset);
IrValue read_fresh(Graph *g, IrType type, IrValue base, size_t offset);
IrValue class_word_of(Graph *g, IrValue object);
IrValue class_pointer_of(Graph *g, IrValue object);
IrValue length_of(Graph *g, IrValue array);
IrValue get_field(Graph *g, IrValue object, const Field *field);
void build_field(Graph *g, const Insn *insn);
void build_element(Graph *g, const Insn *insn);

// objects.c

IrValue new_object(Graph *g, Class *class);
IrValue new_array(Graph *g, Class *class, IrValue length);
IrValue new_multi_array(Graph *g, const Insn *insn);
void check_no_finalizer(Graph *g, IrValue object);
void lock_object(Graph *g, IrValue object);
void unlock_object(Graph *g, IrValue object);

// exceptions.c

// Of an object that is not null.
void throw_value(Graph *g, IrValue exception, Moment moment);
// Whether a handler that is built covers the current instruction, in this method or in one that it is inlined in.
bool may_catch_here(const Graph *g);
// Follows a call whose moment is AT_CATCH.
void catch_from_call(Graph *g);

// types.c

// `sees_null` says whether the profile has.
IrValue test_instance(Graph *g, IrValue object, Class *class, bool sees_null);
// Returns the checked object.
IrValue cast(Graph *g, IrValue object, Class *class, bool sees_null);
void check_store(Graph *g, IrValue array, IrValue element);

// calls.c

// A C function, which can't collect or throw.
IrValue call_helper(Graph *g, const char *name, void *function, uint32_t effects, IrType result, const IrValue *args,
                    uint32_t count);
// One that may, and that gets its arguments as words.
IrValue call_routine(Graph *g, const char *name, NativeRoutine *routine, Moment moment, IrType result,
                     const IrValue *args, uint32_t count);
#define VALUES(...) (const IrValue[]){__VA_ARGS__}, sizeof((const IrValue[]){__VA_ARGS__}) / sizeof(IrValue)
#define CALL_HELPER(g, function, effects, result, ...)                                                                 \
    call_helper((g), #function, (void *)(function), (effects), (result), VALUES(__VA_ARGS__))
// Never inlined. `callee` is the address of a Method that is like `method`.
IrValue call_method(Graph *g, IrValue callee, const Method *method, const IrValue *args);
void build_call(Graph *g, const Insn *insn);

// intrinsics.c

// Returns false if the method is no intrinsic, or these arguments don't suit it.
bool build_intrinsic(Graph *g, Method *method, const IrValue *args, IrValue *result);

// unsafe.c

bool build_unsafe(Graph *g, Method *method, const IrValue *args, IrValue *result);
