// Writes one planned function as a JVM method: what method.c, expression.c and memory.c share.
#pragma once

#include "bytecode/plan.h"
#include "bytecode/target.h"
#include "classfile/code.h"

// A class's line numbers are indexes into this, from 1.
typedef struct {
    Arena *arena;
    U32Vec positions;
    IntMap line_of; // by position
} LineTable;

// How a method reaches memory.
typedef struct {
    const IrFunction *fn;
    bool is_used;
    bool uses_helpers;
    bool *is_needed; // by block: on entry
} MemoryPlan;

typedef struct {
    const char *view;
    const char *getter;
    const char *setter;
    const char *get_descriptor;
    const char *set_descriptor;
} WideAccess;

// The ways to order two ints without an int comparison.
typedef enum { ORDER_BY_SIGN, ORDER_LESS_ONE, ORDER_BY_DIFFERENCE, ORDER_ZERO_EXTENDED } IntOrdering;

typedef struct {
    const BytecodeTarget *target;
    const IrFunction *fn;
    Plan plan;
    Code *code;
    LineTable *lines;
    uint32_t line;
    uint32_t cpu_slot;
    uint32_t *slots; // by local
    IrBlockId block;

    // For memory.c.
    MemoryPlan memory;
    uint32_t memory_slot;
} Method;

// A virtual method has an unused `this` before the context. Returns its size, or 0 if it is huge and left out.
uint32_t method_write(const BytecodeTarget *target, ClassWriter *writer, LineTable *lines, const IrFunction *fn,
                      bool is_virtual);
// Makes the instructions that follow belong to a position.
void method_locate(Method *m, uint32_t position);

static inline JvmType jvm_type(IrType type) { return (JvmType)(type - IR_I32); }

// expression.c
const char *method_descriptor(Arena *arena, const IrSymbol *symbol);
const char *type_descriptor(IrType type);
IrCondition signed_form(IrCondition condition);
IntOrdering int_ordering(const IrFunction *fn, const IrInst *test);
// Puts a value on the stack, from its local or by computing it.
void push_value(Method *m, IrValue value);
// Runs an instruction, leaving its value on the stack.
void push_inst(Method *m, const IrInst *inst);
// Jumps if the instruction's condition is as `sense` says.
void jump_if(Method *m, const IrInst *test, bool sense, CodeLabel target);

// memory.c
MemoryPlan memory_plan(const Plan *plan);
// Whether the array may be used, before it next moves, from the instruction at `index` of a block on.
bool memory_is_needed(const MemoryPlan *memory, IrBlockId id, uint32_t index);
const WideAccess *memory_wide_access(uint32_t size);
const char *memory_views_class(const BytecodeTarget *target);
// Declares the local that holds memory, if there is any need for one.
void memory_prepare(Method *m);
// After memory may have moved, before the instruction at `index` of a block.
void memory_refresh(Method *m, IrBlockId id, uint32_t index);
void memory_access(Method *m, const IrInst *access);
// Roughly how many bytes memory_access adds to those of the operands.
uint32_t memory_access_size(const IrFunction *fn, const IrInst *access);
