// Compiles hot Dis code to machine code, through the shared IR.
//
// Compiled code keeps the interpreter's frames. A variable is read from a register, and is written to the frame as
// well if anything else may look at it: a callee, a handler, the collector, or the interpreter. So the host's stack
// holds nothing of value. An exception or the end of a turn just drops it, and the interpreter can go on from there.
#pragma once

#include "dis/module.h"

// The translation takes the host's pointers to be i64s, and no other CPU has run it.
#ifdef __x86_64__
#define JIT_IS_AVAILABLE true
#else
#define JIT_IS_AVAILABLE false
#endif

typedef enum { JIT_OFF, JIT_WHEN_HOT, JIT_WHEN_TOLD } JitMode;

typedef struct {
    JitMode mode;
    int32_t runs;       // that each function or loop is interpreted for, in the last mode
    bool few_registers; // a stress mode, which also checks the IR after each pass
    const char *dump;   // the name of a pass, "all", or null
    uint32_t compiled, declined;
} JitSettings;

extern JitSettings jit;

// Makes the starts of the module's functions and loops count their runs.
void jit_prepare(Module *module);
