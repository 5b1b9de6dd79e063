#include "classfile/instruction.h"

#include "classfile/reader.h"

static int32_t read_signed(ByteReader *reader, size_t size) {
    uint32_t sign = 1U << (8 * size - 1);
    return (int32_t)(((uint32_t)read_be(reader, size) ^ sign) - sign);
}

static int32_t read_target(ByteReader *reader, const JvmInstruction *instruction, size_t size) {
    return (int32_t)(instruction->offset + (uint32_t)read_signed(reader, size));
}

static bool decode_switch(ByteReader *reader, JvmInstruction *instruction) {
    bool is_table = instruction->op == JOP_TABLESWITCH;
    read_bytes(reader, 3 - instruction->offset % 4);
    instruction->operand = read_target(reader, instruction, 4);
    instruction->second = is_table ? read_signed(reader, 4) : 0;
    int64_t count = (int64_t)read_signed(reader, 4) - instruction->second + is_table;
    if (count < is_table || count > CLASS_LIMIT) {
        return false;
    }
    instruction->case_count = (uint32_t)count;
    instruction->cases = read_bytes(reader, instruction->case_count * (is_table ? 4 : 8)).data;
    return true;
}

// `width` is that of a slot or an increment.
static bool decode_operands(ByteReader *reader, JvmInstruction *instruction, size_t width) {
    JvmForm form = jvm_ops[instruction->op].form;
    switch (form) {
    case JFORM_NONE: return true;
    case JFORM_BYTE:
    case JFORM_SHORT: instruction->operand = read_signed(reader, form == JFORM_BYTE ? 1 : 2); return true;
    case JFORM_OWN_LOCAL:
        instruction->operand =
            (int32_t)(instruction->op - (instruction->op < JOP_ISTORE ? JOP_ILOAD_0 : JOP_ISTORE_0)) % 4;
        return true;
    case JFORM_LOCAL:
    case JFORM_IINC:
    case JFORM_CONSTANT8:
        instruction->operand = (int32_t)read_be(reader, width);
        instruction->second = form == JFORM_IINC ? read_signed(reader, width) : 0;
        return true;
    case JFORM_CONSTANT:
    case JFORM_INVOKE:
    case JFORM_DIMENSIONS:
        instruction->operand = (int32_t)read_be(reader, 2);
        instruction->second = form == JFORM_CONSTANT ? 0 : (int32_t)read_be(reader, form == JFORM_INVOKE ? 2 : 1);
        return true;
    case JFORM_JUMP:
    case JFORM_FAR_JUMP:
        instruction->operand = read_target(reader, instruction, form == JFORM_JUMP ? 2 : 4);
        return true;
    case JFORM_TABLE:
    case JFORM_LOOKUP: return decode_switch(reader, instruction);
    default: return false;
    }
}

bool jvm_decode(Bytes code, uint32_t offset, JvmInstruction *instruction) {
    ByteReader reader = {.bytes = code, .position = offset + 1};
    bool is_wide = code.data[offset] == JOP_WIDE;
    uint32_t op = is_wide ? (uint32_t)read_be(&reader, 1) : code.data[offset];
    if (op >= JVM_OP_COUNT || (is_wide && jvm_ops[op].form != JFORM_LOCAL && op != JOP_IINC)) {
        return false;
    }
    *instruction = (JvmInstruction){.op = (JvmOp)op, .offset = offset};
    bool known = decode_operands(&reader, instruction, is_wide ? 2 : 1);
    instruction->size = (uint32_t)reader.position - offset;
    return known && !reader.overrun;
}

JvmCase jvm_case(const JvmInstruction *instruction, uint32_t position) {
    if (instruction->op == JOP_TABLESWITCH) {
        return (JvmCase){instruction->second + (int32_t)position,
                         instruction->offset + load_be32(instruction->cases + 4 * position)};
    }
    const uint8_t *pair = instruction->cases + 8 * position;
    return (JvmCase){(int32_t)load_be32(pair), instruction->offset + load_be32(pair + 4)};
}
