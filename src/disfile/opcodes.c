#include "disfile/opcodes.h"

const DisOpcodeInfo dis_opcodes[DIS_OPCODE_COUNT] = {
#define DESCRIBE(NAME, name, roles) {#name, roles},
    DIS_OPCODES(DESCRIBE)
#undef DESCRIBE
};
