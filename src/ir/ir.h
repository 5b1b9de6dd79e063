// Typed SSA. A function's values and blocks are dense ids, and all of it lives in one arena.
// Block 0 is the entry and has no predecessors. No two edges join the same two blocks.
#pragma once

#include "base/map.h"
#include "base/vec.h"
#include "ir/ops.h"

#include <stdbool.h>

typedef uint32_t IrValue;
typedef uint32_t IrBlockId;

#define IR_NONE 0U // no value has this id
#define IR_NO_BLOCK UINT32_MAX

typedef struct {
    const uint8_t *items; // IrType
    uint32_t count;
} IrTypes;

typedef enum {
    IR_LINK_FUNCTION, // compiled code, which gets the thread's context
    IR_LINK_HELPER,   // a routine of the runtime that needs no context
    IR_LINK_CONTEXT,  // a routine or cell of the context itself
    IR_LINK_INDIRECT, // the first argument is the address of the function
    IR_LINK_COUNT
} IrLinkage;

// What a call may do, beyond IR_READS and IR_WRITES.
enum {
    IR_MOVES_MEMORY = 1 << 8,
    IR_SUSPENDS = 1 << 9, // it may ask the frames that are under way to save themselves
    IR_POLLS = 1 << 10,   // it only lets other code run, which leaves alone what this code keeps changing
    IR_ANY_EFFECT = IR_READS | IR_WRITES | IR_MOVES_MEMORY,
};

// Something to call, or a cell, whose type is its one result.
typedef struct {
    const char *owner; // the class or module that holds it; null for the context's and for indirect calls
    const char *name;
    IrLinkage linkage;
    uint32_t effects;
    IrTypes params;
    IrTypes results;
} IrSymbol;

typedef struct {
    int32_t key;
    uint32_t successor; // an index into the block's successors
} IrCase;

typedef VEC(IrCase) IrCases; // in order of key

// Alias classes of loads and stores.
typedef enum {
    IR_ANYWHERE,
    IR_VALID, // in the function's frame or one of its tables, so it can't fault
} IrPlace;

enum {
    IR_NARROW = 1 << 0,     // a reference that is held in 32 bits
    IR_UNSTABLE = 1 << 1,   // a read that must be made anew each time
    IR_MARKS_CARD = 1 << 2, // a write that the collector must hear of
};

// Accesses of different alias classes never overlap. Memory of the first class is written once, before it is shared.
enum { IR_ALIAS_FIXED = 0, IR_ALIAS_COUNT = 64, IR_ALIAS_ALL = IR_ALIAS_COUNT };

// The address is base + (index << shift) + offset, where an i32 index is not negative. It never faults. What makes it
// safe must be among the definitions of its base and index, as a guard that gives them or a phi: see hoist.c.
typedef struct {
    int32_t offset;
    uint8_t shift;
    uint8_t alias;
    uint16_t flags;
} IrAccess;

// What a state's values mean to the front end. A state says how to go on without the compiled code.
typedef struct {
    uint32_t owner; // IR_OBJECT_OWNER, or the front end's name for a function
    uint32_t position;
    const uint16_t *slots; // one for each value
} IrFrame;

// Such a frame gives the fields of the virtual object whose value is `position`. A slot is an offset times four, plus
// the logarithm of a size.
enum { IR_OBJECT_OWNER = 0 };

// The variant of a state that goes on at the start of the loop that follows it.
enum { IR_BEFORE_LOOP = 1 };

typedef struct {
    uint8_t op;      // IrOp
    uint8_t type;    // IrType
    uint8_t variant; // IrCondition or IrWidth
    uint8_t place;   // IrPlace
    IrBlockId block;
    uint32_t position; // the front end's name for a place in the source, or for a phi's variable; 0 for none
    uint32_t arg_count;
    IrValue *args;
    union {
        int64_t number; // a 32-bit constant's bits are sign-extended
        const IrSymbol *symbol;
        IrCases *cases;
        IrAccess access;
    };
} IrInst;

typedef struct {
    U32Vec phis;
    U32Vec insts; // the last one ends the block; empty in a deleted block
    U32Vec preds;
    U32Vec succs;
    float frequency; // runs for each call of the function, where the front end has counted them
} IrBlock;

// Memory whose contents are known when compiling and never change.
typedef struct {
    bool (*read)(const void *context, uint32_t address, uint32_t size, uint64_t *value);
    const void *context;
} IrConstantMemory;

typedef struct {
    Arena *arena;
    IrSymbol symbol;
    VEC(IrInst) insts;
    VEC(IrBlock) blocks;
    IntMap constants[IR_TYPE_COUNT];
    IrValue undefs[IR_TYPE_COUNT];
    VEC(IrFrame) frames; // by a state's number
    IrConstantMemory constant_memory;
    bool big_endian; // the byte order of loads and stores
} IrFunction;

// These pointers last until the next value or block is made.
static inline IrInst *ir_inst(const IrFunction *fn, IrValue value) { return &fn->insts.items[value]; }

static inline IrBlock *ir_block(const IrFunction *fn, IrBlockId id) { return &fn->blocks.items[id]; }

static inline IrInst *ir_terminator(const IrFunction *fn, IrBlockId id) {
    return ir_inst(fn, VEC_LAST(&ir_block(fn, id)->insts));
}

static inline IrType ir_type(const IrFunction *fn, IrValue value) { return ir_inst(fn, value)->type; }

static inline bool ir_is_float(IrType type) { return type == IR_F32 || type == IR_F64; }

static inline bool ir_is_wide(IrType type) { return type == IR_I64 || type == IR_F64; }

// Constants and undefined values belong to no block, and can be used anywhere.
static inline bool ir_is_literal(const IrInst *inst) { return inst->op == IR_CONST || inst->op == IR_UNDEF; }

static inline uint32_t ir_effects(const IrInst *inst) {
    return inst->op == IR_CALL ? inst->symbol->effects : ir_ops[inst->op].flags & (IR_READS | IR_WRITES);
}

// Whether an instruction stays even if nothing uses its value.
static inline bool ir_must_run(const IrInst *inst) {
    bool may_fault = inst->op == IR_LOAD && inst->place != IR_VALID;
    return may_fault || (ir_effects(inst) & IR_WRITES) || (ir_ops[inst->op].flags & IR_ENDS_BLOCK);
}

static inline IrValue ir_resolve(const IrFunction *fn, IrValue value) {
    while (ir_inst(fn, value)->op == IR_ALIAS) {
        value = (IrValue)ir_inst(fn, value)->number;
    }
    return value;
}

// The state that an instruction may leave by, or null.
static inline IrValue *ir_state_of(const IrFunction *fn, const IrInst *inst) {
    if (inst->op == IR_STATE || !inst->arg_count) {
        return NULL;
    }
    IrValue *place = &inst->args[inst->op == IR_GUARD ? 2 : inst->arg_count - 1];
    return ir_type(fn, *place) == IR_FRAME ? place : NULL;
}

// A bit for each alias class that an instruction may write.
static inline uint64_t ir_written_aliases(const IrInst *inst) {
    const uint64_t all = ~((uint64_t)1 << IR_ALIAS_FIXED);
    if (inst->op == IR_WRITE && inst->access.alias != IR_ALIAS_ALL) {
        return (uint64_t)1 << inst->access.alias & all;
    }
    bool only_leaves = inst->op == IR_GUARD || inst->op == IR_POLL || inst->op == IR_ALLOCATE;
    return ir_effects(inst) & IR_WRITES && !only_leaves ? all : 0;
}

// Whether its value follows from its arguments alone.
static inline bool ir_is_arithmetic(const IrInst *inst) { return inst->op >= IR_ADD && inst->op <= IR_SELECT; }

#define IR_EACH_ARG(arg, inst)                                                                                         \
    for (IrValue *arg = (inst)->args, *arg##_end = arg ? arg + (inst)->arg_count : arg; arg != arg##_end; arg++)

// The function starts with an empty entry block.
IrFunction *ir_function_new(Arena *arena, IrSymbol symbol);
// Keeps all ids, and shares only the symbols.
IrFunction *ir_function_copy(Arena *arena, const IrFunction *fn);
IrBlockId ir_block_new(IrFunction *fn);
// Makes a value that is in no block yet. Copies the arguments.
IrValue ir_value_new(IrFunction *fn, IrInst inst);
IrValue ir_append(IrFunction *fn, IrBlockId block, IrInst inst);
// A phi whose arguments, one for each present predecessor, are yet to be set.
IrValue ir_phi_new(IrFunction *fn, IrBlockId block, IrType type);
// A ref constant is null, or the number of a root that holds an object. No two roots of a function hold the same one.
IrValue ir_const(IrFunction *fn, IrType type, int64_t bits);
IrValue ir_undef(IrFunction *fn, IrType type);

// Turns `old` into an alias. ir_drop_aliases rewrites the uses of all aliases and takes them out of their blocks.
void ir_replace(IrFunction *fn, IrValue old, IrValue replacement);
void ir_drop_aliases(IrFunction *fn);

// How many instructions and phis use each value.
uint32_t *ir_count_uses(const IrFunction *fn, Arena *arena);
// The number of bytes that a load or store moves.
uint32_t ir_access_size(const IrFunction *fn, const IrInst *access);
// The condition that holds when the arguments are exchanged.
IrCondition ir_condition_swapped(IrCondition condition);
