// Decodes a method's instructions.
#pragma once

#include "base/bytes.h"
#include "classfile/opcodes.h"

typedef struct {
    JvmOp op; // never JOP_WIDE, which only adds to the size
    uint32_t offset;
    uint32_t size;
    int32_t operand; // a slot, pool index or number; or the offset that a jump, or a switch by default, goes to
    int32_t second;  // an increment, the dimensions, the last two bytes of a JFORM_INVOKE, or a table's first key
    uint32_t case_count;
    const uint8_t *cases;
} JvmInstruction;

typedef struct {
    int32_t key;
    uint32_t target;
} JvmCase;

// `offset` is inside the code. Returns false if no whole, known instruction starts there.
bool jvm_decode(Bytes code, uint32_t offset, JvmInstruction *instruction);
JvmCase jvm_case(const JvmInstruction *instruction, uint32_t position);
