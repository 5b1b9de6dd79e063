// Finds the depth of the operand stack, and which slots hold references, throughout a verified method.
//
// A subroutine's slots may differ from one jsr to the next, so its code is followed once for each chain of calls to
// it. Such a chain is a context; most methods have only the first.
#pragma once

#include "base/bitset.h"
#include "base/vec.h"
#include "classfile/instruction.h"
#include "jvm/class/class.h"

// KIND_RETURN plus a context's number is the address that returns from it.
enum { KIND_UNUSABLE, KIND_INT, KIND_LONG, KIND_FLOAT, KIND_DOUBLE, KIND_REF, KIND_RETURN };

// By the first character of a descriptor.
static inline uint16_t kind_of_type(char type) {
    switch (type) {
    case 'J': return KIND_LONG;
    case 'F': return KIND_FLOAT;
    case 'D': return KIND_DOUBLE;
    case 'L':
    case '[': return KIND_REF;
    default: return KIND_INT;
    }
}

typedef struct {
    uint32_t top;    // the first free slot
    uint16_t *kinds; // by slot
} FlowState;

typedef struct {
    FlowState state; // on entry
    uint32_t context;
    uint32_t bci;
    bool is_queued;
    uint32_t label; // for the client
} FlowBlock;

typedef struct {
    uint32_t parent;
    uint32_t return_bci;
    FlowBlock **blocks; // by bci; null where none starts, or it is never reached
} FlowContext;

typedef struct {
    Arena *arena;
    const Method *method;
    ClassCode code;
    uint32_t stack_start;
    uint32_t slot_count;
    BitSet block_starts;
    VEC(FlowContext) contexts;
    VEC(FlowBlock *) queue;
} Flow;

// Returns false if subroutines nest in too many ways.
bool flow_analyze(Flow *flow, Arena *arena, const Method *method);
void flow_copy(const Flow *flow, FlowState *to, const FlowState *from);
void flow_step(Flow *flow, uint32_t context, FlowState *state, const JvmInstruction *instruction);
// Where a jump, jsr or ret goes, given the state before it.
FlowBlock *flow_target(Flow *flow, uint32_t context, const FlowState *state, const JvmInstruction *instruction);

typedef struct {
    uint32_t pops; // in slots
    uint32_t pushes;
    uint16_t kind; // of what it pushes
} StackEffect;

StackEffect stack_effect(const ClassFile *file, const JvmInstruction *instruction);

static inline bool op_is_load(JvmOp op) { return op >= JOP_ILOAD && op <= JOP_ALOAD_3; }

static inline bool op_is_store(JvmOp op) { return op >= JOP_ISTORE && op <= JOP_ASTORE_3; }

static inline bool op_is_shuffle(JvmOp op) { return op >= JOP_DUP && op <= JOP_SWAP; }

static inline bool op_is_jsr(JvmOp op) { return op == JOP_JSR || op == JOP_JSR_W; }

static inline bool op_is_switch(JvmOp op) { return op == JOP_TABLESWITCH || op == JOP_LOOKUPSWITCH; }

static inline bool op_is_jump(JvmOp op) { return jvm_ops[op].form == JFORM_JUMP || jvm_ops[op].form == JFORM_FAR_JUMP; }

static inline bool op_is_call(JvmOp op) { return op >= JOP_INVOKEVIRTUAL && op <= JOP_INVOKEDYNAMIC; }
