// The JVM's instruction set (JVMS chapter 6), for the assembler, the printer and the verifier.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// X(name, operand form, slots popped, slots pushed), in the order of their encodings. One character is one stack slot:
//
//   I F J- D-    int, float, long, double        A, N    a reference, null
//   b c s i j f d a    an array of that type     ?       the operand decides
//   1 2 3 4      any slot, moved as it is
//
// Field accesses, calls and multianewarray also pop and push what their operand describes.
#define JVM_OPCODES(X)                                                                                                 \
    X(NOP, NONE, "", "")                                                                                               \
    X(ACONST_NULL, NONE, "", "N")                                                                                      \
    X(ICONST_M1, NONE, "", "I")                                                                                        \
    X(ICONST_0, NONE, "", "I")                                                                                         \
    X(ICONST_1, NONE, "", "I")                                                                                         \
    X(ICONST_2, NONE, "", "I")                                                                                         \
    X(ICONST_3, NONE, "", "I")                                                                                         \
    X(ICONST_4, NONE, "", "I")                                                                                         \
    X(ICONST_5, NONE, "", "I")                                                                                         \
    X(LCONST_0, NONE, "", "J-")                                                                                        \
    X(LCONST_1, NONE, "", "J-")                                                                                        \
    X(FCONST_0, NONE, "", "F")                                                                                         \
    X(FCONST_1, NONE, "", "F")                                                                                         \
    X(FCONST_2, NONE, "", "F")                                                                                         \
    X(DCONST_0, NONE, "", "D-")                                                                                        \
    X(DCONST_1, NONE, "", "D-")                                                                                        \
    X(BIPUSH, BYTE, "", "I")                                                                                           \
    X(SIPUSH, SHORT, "", "I")                                                                                          \
    X(LDC, CONSTANT8, "", "?")                                                                                         \
    X(LDC_W, CONSTANT, "", "?")                                                                                        \
    X(LDC2_W, CONSTANT, "", "??")                                                                                      \
    X(ILOAD, LOCAL, "", "I")                                                                                           \
    X(LLOAD, LOCAL, "", "J-")                                                                                          \
    X(FLOAD, LOCAL, "", "F")                                                                                           \
    X(DLOAD, LOCAL, "", "D-")                                                                                          \
    X(ALOAD, LOCAL, "", "A")                                                                                           \
    X(ILOAD_0, OWN_LOCAL, "", "I")                                                                                     \
    X(ILOAD_1, OWN_LOCAL, "", "I")                                                                                     \
    X(ILOAD_2, OWN_LOCAL, "", "I")                                                                                     \
    X(ILOAD_3, OWN_LOCAL, "", "I")                                                                                     \
    X(LLOAD_0, OWN_LOCAL, "", "J-")                                                                                    \
    X(LLOAD_1, OWN_LOCAL, "", "J-")                                                                                    \
    X(LLOAD_2, OWN_LOCAL, "", "J-")                                                                                    \
    X(LLOAD_3, OWN_LOCAL, "", "J-")                                                                                    \
    X(FLOAD_0, OWN_LOCAL, "", "F")                                                                                     \
    X(FLOAD_1, OWN_LOCAL, "", "F")                                                                                     \
    X(FLOAD_2, OWN_LOCAL, "", "F")                                                                                     \
    X(FLOAD_3, OWN_LOCAL, "", "F")                                                                                     \
    X(DLOAD_0, OWN_LOCAL, "", "D-")                                                                                    \
    X(DLOAD_1, OWN_LOCAL, "", "D-")                                                                                    \
    X(DLOAD_2, OWN_LOCAL, "", "D-")                                                                                    \
    X(DLOAD_3, OWN_LOCAL, "", "D-")                                                                                    \
    X(ALOAD_0, OWN_LOCAL, "", "A")                                                                                     \
    X(ALOAD_1, OWN_LOCAL, "", "A")                                                                                     \
    X(ALOAD_2, OWN_LOCAL, "", "A")                                                                                     \
    X(ALOAD_3, OWN_LOCAL, "", "A")                                                                                     \
    X(IALOAD, NONE, "iI", "I")                                                                                         \
    X(LALOAD, NONE, "jI", "J-")                                                                                        \
    X(FALOAD, NONE, "fI", "F")                                                                                         \
    X(DALOAD, NONE, "dI", "D-")                                                                                        \
    X(AALOAD, NONE, "aI", "A")                                                                                         \
    X(BALOAD, NONE, "bI", "I")                                                                                         \
    X(CALOAD, NONE, "cI", "I")                                                                                         \
    X(SALOAD, NONE, "sI", "I")                                                                                         \
    X(ISTORE, LOCAL, "I", "")                                                                                          \
    X(LSTORE, LOCAL, "J-", "")                                                                                         \
    X(FSTORE, LOCAL, "F", "")                                                                                          \
    X(DSTORE, LOCAL, "D-", "")                                                                                         \
    X(ASTORE, LOCAL, "A", "")                                                                                          \
    X(ISTORE_0, OWN_LOCAL, "I", "")                                                                                    \
    X(ISTORE_1, OWN_LOCAL, "I", "")                                                                                    \
    X(ISTORE_2, OWN_LOCAL, "I", "")                                                                                    \
    X(ISTORE_3, OWN_LOCAL, "I", "")                                                                                    \
    X(LSTORE_0, OWN_LOCAL, "J-", "")                                                                                   \
    X(LSTORE_1, OWN_LOCAL, "J-", "")                                                                                   \
    X(LSTORE_2, OWN_LOCAL, "J-", "")                                                                                   \
    X(LSTORE_3, OWN_LOCAL, "J-", "")                                                                                   \
    X(FSTORE_0, OWN_LOCAL, "F", "")                                                                                    \
    X(FSTORE_1, OWN_LOCAL, "F", "")                                                                                    \
    X(FSTORE_2, OWN_LOCAL, "F", "")                                                                                    \
    X(FSTORE_3, OWN_LOCAL, "F", "")                                                                                    \
    X(DSTORE_0, OWN_LOCAL, "D-", "")                                                                                   \
    X(DSTORE_1, OWN_LOCAL, "D-", "")                                                                                   \
    X(DSTORE_2, OWN_LOCAL, "D-", "")                                                                                   \
    X(DSTORE_3, OWN_LOCAL, "D-", "")                                                                                   \
    X(ASTORE_0, OWN_LOCAL, "A", "")                                                                                    \
    X(ASTORE_1, OWN_LOCAL, "A", "")                                                                                    \
    X(ASTORE_2, OWN_LOCAL, "A", "")                                                                                    \
    X(ASTORE_3, OWN_LOCAL, "A", "")                                                                                    \
    X(IASTORE, NONE, "iII", "")                                                                                        \
    X(LASTORE, NONE, "jIJ-", "")                                                                                       \
    X(FASTORE, NONE, "fIF", "")                                                                                        \
    X(DASTORE, NONE, "dID-", "")                                                                                       \
    X(AASTORE, NONE, "aIA", "")                                                                                        \
    X(BASTORE, NONE, "bII", "")                                                                                        \
    X(CASTORE, NONE, "cII", "")                                                                                        \
    X(SASTORE, NONE, "sII", "")                                                                                        \
    X(POP, NONE, "1", "")                                                                                              \
    X(POP2, NONE, "12", "")                                                                                            \
    X(DUP, NONE, "1", "11")                                                                                            \
    X(DUP_X1, NONE, "12", "212")                                                                                       \
    X(DUP_X2, NONE, "123", "3123")                                                                                     \
    X(DUP2, NONE, "12", "1212")                                                                                        \
    X(DUP2_X1, NONE, "123", "23123")                                                                                   \
    X(DUP2_X2, NONE, "1234", "341234")                                                                                 \
    X(SWAP, NONE, "12", "21")                                                                                          \
    X(IADD, NONE, "II", "I")                                                                                           \
    X(LADD, NONE, "J-J-", "J-")                                                                                        \
    X(FADD, NONE, "FF", "F")                                                                                           \
    X(DADD, NONE, "D-D-", "D-")                                                                                        \
    X(ISUB, NONE, "II", "I")                                                                                           \
    X(LSUB, NONE, "J-J-", "J-")                                                                                        \
    X(FSUB, NONE, "FF", "F")                                                                                           \
    X(DSUB, NONE, "D-D-", "D-")                                                                                        \
    X(IMUL, NONE, "II", "I")                                                                                           \
    X(LMUL, NONE, "J-J-", "J-")                                                                                        \
    X(FMUL, NONE, "FF", "F")                                                                                           \
    X(DMUL, NONE, "D-D-", "D-")                                                                                        \
    X(IDIV, NONE, "II", "I")                                                                                           \
    X(LDIV, NONE, "J-J-", "J-")                                                                                        \
    X(FDIV, NONE, "FF", "F")                                                                                           \
    X(DDIV, NONE, "D-D-", "D-")                                                                                        \
    X(IREM, NONE, "II", "I")                                                                                           \
    X(LREM, NONE, "J-J-", "J-")                                                                                        \
    X(FREM, NONE, "FF", "F")                                                                                           \
    X(DREM, NONE, "D-D-", "D-")                                                                                        \
    X(INEG, NONE, "I", "I")                                                                                            \
    X(LNEG, NONE, "J-", "J-")                                                                                          \
    X(FNEG, NONE, "F", "F")                                                                                            \
    X(DNEG, NONE, "D-", "D-")                                                                                          \
    X(ISHL, NONE, "II", "I")                                                                                           \
    X(LSHL, NONE, "J-I", "J-")                                                                                         \
    X(ISHR, NONE, "II", "I")                                                                                           \
    X(LSHR, NONE, "J-I", "J-")                                                                                         \
    X(IUSHR, NONE, "II", "I")                                                                                          \
    X(LUSHR, NONE, "J-I", "J-")                                                                                        \
    X(IAND, NONE, "II", "I")                                                                                           \
    X(LAND, NONE, "J-J-", "J-")                                                                                        \
    X(IOR, NONE, "II", "I")                                                                                            \
    X(LOR, NONE, "J-J-", "J-")                                                                                         \
    X(IXOR, NONE, "II", "I")                                                                                           \
    X(LXOR, NONE, "J-J-", "J-")                                                                                        \
    X(IINC, IINC, "", "")                                                                                              \
    X(I2L, NONE, "I", "J-")                                                                                            \
    X(I2F, NONE, "I", "F")                                                                                             \
    X(I2D, NONE, "I", "D-")                                                                                            \
    X(L2I, NONE, "J-", "I")                                                                                            \
    X(L2F, NONE, "J-", "F")                                                                                            \
    X(L2D, NONE, "J-", "D-")                                                                                           \
    X(F2I, NONE, "F", "I")                                                                                             \
    X(F2L, NONE, "F", "J-")                                                                                            \
    X(F2D, NONE, "F", "D-")                                                                                            \
    X(D2I, NONE, "D-", "I")                                                                                            \
    X(D2L, NONE, "D-", "J-")                                                                                           \
    X(D2F, NONE, "D-", "F")                                                                                            \
    X(I2B, NONE, "I", "I")                                                                                             \
    X(I2C, NONE, "I", "I")                                                                                             \
    X(I2S, NONE, "I", "I")                                                                                             \
    X(LCMP, NONE, "J-J-", "I")                                                                                         \
    X(FCMPL, NONE, "FF", "I")                                                                                          \
    X(FCMPG, NONE, "FF", "I")                                                                                          \
    X(DCMPL, NONE, "D-D-", "I")                                                                                        \
    X(DCMPG, NONE, "D-D-", "I")                                                                                        \
    X(IFEQ, JUMP, "I", "")                                                                                             \
    X(IFNE, JUMP, "I", "")                                                                                             \
    X(IFLT, JUMP, "I", "")                                                                                             \
    X(IFGE, JUMP, "I", "")                                                                                             \
    X(IFGT, JUMP, "I", "")                                                                                             \
    X(IFLE, JUMP, "I", "")                                                                                             \
    X(IF_ICMPEQ, JUMP, "II", "")                                                                                       \
    X(IF_ICMPNE, JUMP, "II", "")                                                                                       \
    X(IF_ICMPLT, JUMP, "II", "")                                                                                       \
    X(IF_ICMPGE, JUMP, "II", "")                                                                                       \
    X(IF_ICMPGT, JUMP, "II", "")                                                                                       \
    X(IF_ICMPLE, JUMP, "II", "")                                                                                       \
    X(IF_ACMPEQ, JUMP, "AA", "")                                                                                       \
    X(IF_ACMPNE, JUMP, "AA", "")                                                                                       \
    X(GOTO, JUMP, "", "")                                                                                              \
    X(JSR, JUMP, "", "?")                                                                                              \
    X(RET, LOCAL, "", "")                                                                                              \
    X(TABLESWITCH, TABLE, "I", "")                                                                                     \
    X(LOOKUPSWITCH, LOOKUP, "I", "")                                                                                   \
    X(IRETURN, NONE, "I", "")                                                                                          \
    X(LRETURN, NONE, "J-", "")                                                                                         \
    X(FRETURN, NONE, "F", "")                                                                                          \
    X(DRETURN, NONE, "D-", "")                                                                                         \
    X(ARETURN, NONE, "A", "")                                                                                          \
    X(RETURN, NONE, "", "")                                                                                            \
    X(GETSTATIC, CONSTANT, "", "")                                                                                     \
    X(PUTSTATIC, CONSTANT, "", "")                                                                                     \
    X(GETFIELD, CONSTANT, "A", "")                                                                                     \
    X(PUTFIELD, CONSTANT, "A", "")                                                                                     \
    X(INVOKEVIRTUAL, CONSTANT, "A", "")                                                                                \
    X(INVOKESPECIAL, CONSTANT, "A", "")                                                                                \
    X(INVOKESTATIC, CONSTANT, "", "")                                                                                  \
    X(INVOKEINTERFACE, INVOKE, "A", "")                                                                                \
    X(INVOKEDYNAMIC, INVOKE, "", "")                                                                                   \
    X(NEW, CONSTANT, "", "A")                                                                                          \
    X(NEWARRAY, BYTE, "I", "A")                                                                                        \
    X(ANEWARRAY, CONSTANT, "I", "A")                                                                                   \
    X(ARRAYLENGTH, NONE, "A", "I")                                                                                     \
    X(ATHROW, NONE, "A", "")                                                                                           \
    X(CHECKCAST, CONSTANT, "A", "A")                                                                                   \
    X(INSTANCEOF, CONSTANT, "A", "I")                                                                                  \
    X(MONITORENTER, NONE, "A", "")                                                                                     \
    X(MONITOREXIT, NONE, "A", "")                                                                                      \
    X(WIDE, WIDE, "", "")                                                                                              \
    X(MULTIANEWARRAY, DIMENSIONS, "", "A")                                                                             \
    X(IFNULL, JUMP, "A", "")                                                                                           \
    X(IFNONNULL, JUMP, "A", "")                                                                                        \
    X(GOTO_W, FAR_JUMP, "", "")                                                                                        \
    X(JSR_W, FAR_JUMP, "", "?")

typedef enum {
#define X(name, form, pops, pushes) JOP_##name,
    JVM_OPCODES(X)
#undef X
} JvmOp;

enum { JVM_OP_COUNT = JOP_JSR_W + 1 };

// What follows the opcode.
typedef enum {
    JFORM_NONE,
    JFORM_BYTE,       // s1
    JFORM_SHORT,      // s2
    JFORM_LOCAL,      // u1 slot
    JFORM_OWN_LOCAL,  // nothing: the opcode holds the slot
    JFORM_IINC,       // u1 slot, s1 increment
    JFORM_CONSTANT8,  // u1 pool index
    JFORM_CONSTANT,   // u2 pool index
    JFORM_INVOKE,     // u2 pool index, u1 argument slots, 0
    JFORM_DIMENSIONS, // u2 pool index, u1 dimensions
    JFORM_JUMP,       // s2 distance
    JFORM_FAR_JUMP,   // s4 distance
    JFORM_TABLE,      // padding, s4 default, s4 low, s4 high, s4 distances
    JFORM_LOOKUP,     // padding, s4 default, s4 count, pairs of s4 key and s4 distance
    JFORM_WIDE,       // a LOCAL or IINC instruction with operands of twice the width
} JvmForm;

// In the order of the typed opcodes, so that JOP_IADD + JTYPE_LONG is JOP_LADD.
typedef enum { JTYPE_INT, JTYPE_LONG, JTYPE_FLOAT, JTYPE_DOUBLE, JTYPE_REFERENCE } JvmType;

// The operand of newarray.
typedef enum {
    JARRAY_BOOLEAN = 4,
    JARRAY_CHAR,
    JARRAY_FLOAT,
    JARRAY_DOUBLE,
    JARRAY_BYTE,
    JARRAY_SHORT,
    JARRAY_INT,
    JARRAY_LONG,
} JvmArrayType;

// Their descriptors, from JARRAY_BOOLEAN on.
#define JARRAY_LETTERS "ZCFDBSIJ"

typedef struct {
    const char *name; // in capitals
    const char *pops;
    const char *pushes;
    int8_t stack_change;
    uint8_t form; // a JvmForm
} JvmOpInfo;

extern const JvmOpInfo jvm_ops[JVM_OP_COUNT];

static inline uint32_t jvm_type_slots(JvmType type) { return type == JTYPE_LONG || type == JTYPE_DOUBLE ? 2 : 1; }

// Whether the next instruction can run after this one.
static inline bool jvm_op_falls_through(JvmOp op) {
    return op != JOP_GOTO && op != JOP_GOTO_W && op != JOP_ATHROW && (op < JOP_RET || op > JOP_RETURN);
}
