// What the JVM back end is told about its output, and the names of the runtime that it relies on.
#pragma once

#include "ir/passes.h"

#define CPU_CLASS "ferry/runtime/Cpu"
#define FUNCTION_CLASS "ferry/runtime/Function"
#define JUMP_CLASS "ferry/runtime/Jump"

enum {
    // HotSpot never compiles a method of this many bytes.
    HUGE_METHOD = 8000,
    // About a hundred accesses to memory, which is as many as C2 will inline into one method.
    DEFAULT_METHOD_LIMIT = 1500,
};

typedef struct {
    const char *main_class; // an internal name
    uint32_t memory_base;   // the lowest address
    bool big_endian;
    uint32_t method_limit; // the size in bytes that splitting aims at
    bool emits_source;     // Java source in place of class files
    IrPassOptions passes;
} BytecodeTarget;
