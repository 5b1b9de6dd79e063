// The routines and cells of the Java runtime that translated code uses.
#pragma once

#include "ir/ir.h"

// The kinds that Cpu.trap takes.
typedef enum { FAULT_STACK_OVERFLOW, FAULT_INSTRUCTION, FAULT_TRAP, FAULT_NO_CODE, FAULT_RETURNED } Fault;

// The operations of the class Fenv.
enum {
    FENV_ADD,
    FENV_SUBTRACT,
    FENV_MULTIPLY,
    FENV_DIVIDE,
    FENV_ROOT,
    FENV_COPY,
    FENV_TO_INT,
    FENV_TO_LONG,
    FENV_COMPARE,
    FENV_SINGLE = 16
};

typedef struct {
    IrSymbol stack_limit, thread_pointer, fcsr, static_chain;
    // What an unwinder needs to find the caller's frame.
    IrSymbol return_address, frame_pointer;
    // An indirect call passes these through the context.
    IrSymbol v0, v1, f0, f2, f12, f14;
    IrSymbol indirect_call;
    IrSymbol tail_sp, defer_tail_call, finish_tail_calls;
    IrSymbol long_jump, jump_target, jump_sp, keep, kept, jump_further;
    IrSymbol syscall, trap, poll, child_entry;
    IrSymbol ready; // stands in for a library's main
    IrSymbol fence, load_linked, store_conditional, store_ordered;
    // In place of indirect_call, finish_tail_calls and syscall, where they can lead to a fork.
    IrSymbol forking_call, forking_tail_calls, forking_syscall;
    IrSymbol save, save_ints, save_frame, resume, saved;
    IrSymbol operate_exactly, operate_in_mode;
    IrSymbol round, truncate, floor, ceil, rint, to_int, to_long;
} Runtime;

extern const Runtime runtime;

// What the target of an indirect call is compiled as.
IrSymbol runtime_target_symbol(void);
// The routine that stands in for a function of the C library, or null.
const IrSymbol *runtime_intrinsic(const char *name);
// How many registers an intrinsic's arguments or results take. An i64 takes two, and none is ever skipped.
uint32_t runtime_words(IrTypes types);
