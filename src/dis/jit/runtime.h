// What compiled code calls, and how it is called.
//
// Its arguments are the frame, the module's data and the fuel. It gives back the fuel that is left when its frame has
// returned, or STOPPED, with the thread's pc saved, when the turn is over.
#pragma once

#include "dis/module.h"
#include "native/native.h"

enum { FRAME_WORD, DATA_WORD, FUEL_WORD, WORD_COUNT };

// A call burns fuel for the words that it may take of the host's stack, which bounds that between two looks at it.
enum { STOPPED = -1, CALL_FUEL = 8, WORDS_PER_FUEL = 8 };

// A place where compiled code may start.
typedef struct Start {
    const void *code; // which may be the stub that forwards to the interpreter; null until compiled code calls it
    Instruction *pc;
    Handler *interpreted;
    int32_t runs_left; // until it is looked at
    bool is_measured;
} Start;

// Why a guard failed. It is the owner in the guard's state, whose position is the instruction.
typedef enum { FAULT_NIL = 1, FAULT_BOUNDS, FAULT_DIVIDE, FAULT_INSTRUCTION } Fault;

// Lets compiled code call it.
Start *start_linked(Start *start);
// The number of instructions that would be compiled.
uint32_t jit_measure(uint32_t entry);
// Of the running thread's module and frame. Returns null if it is too big.
IrFunction *jit_translate(Arena *arena, uint32_t entry, uint32_t *entry_fuel);

// Those that take an instruction save it first, and may raise an exception.

int32_t jit_refuel(const Instruction *resume);
// Returns STOPPED if the thread must wait or has ended, or else the number of the next instruction.
int32_t jit_operate(const Instruction *pc, void *source, void *middle, void *destination);
Ref jit_take_cell(const Instruction *pc, uint32_t size);
void jit_set_character(const Instruction *pc, Ref *string, uint32_t index, uint32_t character);
// With a caller, it is made as called.
Ref jit_push_frame(const Instruction *pc, uint32_t type, Ref caller);
Ref jit_push_module_frame(const Instruction *pc, Ref module, int32_t index);
// Gives the start of a function in Limbo, whose frame it has entered, or calls one that is built in.
enum { BUILTIN_RETURNED, BUILTIN_STOPPED };
uintptr_t jit_call_module(const Instruction *pc, Ref module, int32_t index, Ref frame, Ref caller);
int32_t jit_return(const Instruction *pc, int32_t fuel);
int32_t jit_strings_differ(Ref a, Ref b);
// After a count went down to zero, or went down while the collector marks.
void jit_release(Ref ref);
