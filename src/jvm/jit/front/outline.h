// The blocks, loops and live slots of a method's instructions.
#pragma once

#include "base/bitset.h"
#include "classfile/instruction.h"
#include "jvm/interpreter/code.h"

#define NO_LOOP UINT32_MAX

typedef struct {
    uint32_t start;
    uint32_t end;
    U32Vec succs;
    U32Vec catchers; // its handlers that have been used, which are among its successors
    U32Vec preds;    // those that are reached
    uint32_t rank;   // in the order
    uint32_t loop;   // the header of the innermost loop that it is in, or NO_LOOP
    bool is_header;
    bool is_catcher;
    BitSet written; // slots; for a header, by its whole loop
} Stretch;

typedef struct {
    const Method *method;
    const Body *body;
    VEC(Stretch) stretches;
    uint32_t *stretch_at; // by the index of an instruction that starts one
    U32Vec order;         // reverse postorder, without the handlers that were never used
    uint64_t *live;       // the sets of all instructions
    uint32_t word_count;
} Outline;

Outline *outline_method(Arena *arena, const Method *method, uint32_t entry);

// Before the instruction, and for its handlers.
static inline BitSet live_slots(const Outline *outline, uint32_t index) {
    return (BitSet){outline->live + (size_t)index * outline->word_count, outline->word_count};
}

static inline uint32_t jump_target(uint32_t index, int32_t distance) {
    return index + distance / (int32_t)sizeof(Insn);
}

static inline bool op_branches(Op op) { return op >= OP_IF_EQ || (op >= OP_IF_SAME && op <= OP_IF_NOT_NULL); }

static inline JvmInstruction bytecode_of(const Body *body, uint32_t index) {
    JvmInstruction bytecode;
    jvm_decode((Bytes){body->bytecode, CLASS_LIMIT}, body->bcis[index], &bytecode);
    return bytecode;
}

// Case `count` is the default.
int32_t switch_distance(const Insn *insn, uint32_t at);
