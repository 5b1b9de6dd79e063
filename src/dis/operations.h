// The instructions that do more than a few machine instructions' work, on operands that are already found.
#pragma once

#include "dis/module.h"

// The running thread's pc is saved. An operation may change it, or the thread's state.
typedef void Operation(const Instruction *instruction, void *source, void *middle, void *destination);

// Null for those that the interpreter and compiled code always do themselves.
extern Operation *const operations[DIS_OPCODE_COUNT];

// The fixed-point multiplications, divisions and conversions.
Operation fixed_point_operation;

_Noreturn void function_missing(Ref module, const Instance *instance);

// A negative index counts among the module's own exports, which is how a reference to a local function is made.
INLINE const Function *instance_function(const Instance *instance, int32_t index) {
    if (UNLIKELY(!instance)) {
        return NULL;
    }
    if (LIKELY((uint32_t)index < instance->function_count)) {
        return &instance->functions[index];
    }
    return index < 0 && (uint32_t)~index < instance->module->file.exports.count ? &instance->module->exports[~index]
                                                                                : NULL;
}
