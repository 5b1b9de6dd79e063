#include "classfile/opcodes.h"

const JvmOpInfo jvm_ops[JVM_OP_COUNT] = {
#define X(name, form, pops, pushes) {#name, pops, pushes, (int)sizeof(pushes) - (int)sizeof(pops), JFORM_##form},
    JVM_OPCODES(X)
#undef X
};
