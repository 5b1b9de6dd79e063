// What the lift*.c files share.
#pragma once

#include "ir/variables.h"
#include "translate/lift.h"
#include "translate/runtime.h"

// The first variables are the registers below REG_F12_CELL. A 64-bit register has a variable for each way to view
// it; all are written each time, and those that nothing reads die.
enum { VAR_ACCUMULATOR = REG_F12_CELL, VAR_JUMP_KEY, VAR_SLOTS };
enum { VIEW_LOW, VIEW_HIGH, VIEW_SINGLE, VIEW_DOUBLE, VIEW_COUNT };

// Computed jumps with the same targets share one switch.
typedef struct {
    const Block *first;
    IrBlockId block;
} Dispatch;

typedef struct {
    const Guest *guest;
    const ElfLines *lines;
    const Function *function;
    IrBuilder b;
    IrVariables vars;
    U32Vec table_loads; // the addresses of loads from jump tables; each has a variable for its index
    uint32_t first_index_variable;
    uint32_t first_fp_variable; // 0 in a function with no floating point
    IrValue entry_sp;
    IrValue entry_ra;
    IrValue outer_frame_pointer; // in a program with exceptions
    IrBlockId handler;           // of long jumps, or 0
    VEC(Dispatch) dispatches;
    const Block *block;
    bool after_sync; // and before the block's next atomic access
    IrValue latched; // the test or target of the block's branch, read before its delay slot
} Lifter;

// lift_registers.c
void lifter_start(Lifter *l, Arena *arena, IrSymbol symbol, bool uses_fp);
IrValue read_reg(Lifter *l, unsigned reg);
void write_reg(Lifter *l, unsigned reg, IrValue value);
// A floating-point word as an i32 or f32, or it and its neighbour as an i64 or f64. Also any other register.
IrValue read_as(Lifter *l, unsigned reg, IrType type);
void write_as(Lifter *l, unsigned reg, IrValue value);
IrValue read_accumulator(Lifter *l);
void write_accumulator(Lifter *l, IrValue value);

// lift.c
// Makes a block whose one predecessor is the current one.
IrBlockId lifter_fork(Lifter *l);
void lift_fault(Lifter *l, Fault fault, IrValue detail);
void lift_fault_if(Lifter *l, IrValue test, Fault fault, uint32_t detail);
static inline IrBlockId lifted_block(uint32_t index) { return index + 1; }

// Each returns false for an instruction that isn't of its kind.
bool lift_integer(Lifter *l, const Step *step);
bool lift_access(Lifter *l, const Step *step);
bool lift_float(Lifter *l, const Step *step);

// lift_call.c
void lift_entry(Lifter *l);
void lift_syscall(Lifter *l, const Step *step);
void lift_call(Lifter *l);
void lift_tail_call(Lifter *l, IrValue target);
void lift_return(Lifter *l);
// Copies registers to those of their cells that are in the set.
void fill_cells(Lifter *l, RegSet which);
// Calls a routine that a long jump may come out of.
IrValue lift_invoke(Lifter *l, const IrSymbol *callee, const IrValue *args);

// lift_long_jump.c
void lift_long_jump(Lifter *l, IrValue target);
void lift_handler(Lifter *l);
// Puts registers in the context, and takes them from it.
void keep_registers(Lifter *l, RegSet regs);
void read_kept(Lifter *l, RegSet regs);
// Returns the block that takes exceptions from the call that ends the current one.
IrBlockId lift_landing(Lifter *l);
// Puts a frame pointer where the functions that save it for an unwinder will find it.
void publish_frame_pointer(Lifter *l, IrValue value);
