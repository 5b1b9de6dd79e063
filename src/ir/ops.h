// The IR's operations. Each has one meaning on every target, and none traps unless it says so.
#pragma once

#include <stdint.h>

enum {
    IR_COMMUTES = 1 << 0,
    IR_READS = 1 << 1,  // its value depends on memory or cells
    IR_WRITES = 1 << 2, // it changes them, or has another effect
    IR_ENDS_BLOCK = 1 << 3,
    IR_HAS_CONDITION = 1 << 4, // `variant` is an IrCondition on the first two arguments
    IR_HAS_WIDTH = 1 << 5,     // `variant` is an IrWidth
    IR_HAS_NUMBER = 1 << 6,
    IR_HAS_SYMBOL = 1 << 7,
};

// X(name, text, flags, typing). Typing is the result, a colon, then the arguments, or empty when the checker has a
// rule of its own. The letters are:
//   i  i32      l  i64      r  ref      s  a state      -  no value
//   T  any type, I an integer type, F a float type: all three stand for the result's type
//   A  any type, the same wherever it appears
#define IR_OPS(X)                                                                                                      \
    X(CONST, "const", 0, "T:") /* bits in `number`; belongs to no block */                                             \
    X(UNDEF, "undef", 0, "T:") /* any value; belongs to no block */                                                    \
    X(ALIAS, "alias", 0, "")   /* replaced by the value in `number`; gone when a pass ends */                          \
    X(PARAM, "param", IR_HAS_NUMBER, "T:")                                                                             \
    X(PHI, "phi", 0, "") /* an argument for each predecessor */                                                        \
    X(ADD, "add", IR_COMMUTES, "T:TT")                                                                                 \
    X(SUB, "sub", 0, "T:TT")                                                                                           \
    X(MUL, "mul", IR_COMMUTES, "T:TT")                                                                                 \
    X(DIV, "div", 0, "T:TT") /* an integer divisor must not be zero; overflow wraps */                                 \
    X(REM, "rem", 0, "I:II")                                                                                           \
    X(UDIV, "udiv", 0, "I:II")                                                                                         \
    X(UREM, "urem", 0, "I:II")                                                                                         \
    X(AND, "and", IR_COMMUTES, "I:II")                                                                                 \
    X(OR, "or", IR_COMMUTES, "I:II")                                                                                   \
    X(XOR, "xor", IR_COMMUTES, "I:II")                                                                                 \
    X(SHL, "shl", 0, "I:Ii") /* counts are taken modulo the width */                                                   \
    X(SHR, "shr", 0, "I:Ii")                                                                                           \
    X(SAR, "sar", 0, "I:Ii")                                                                                           \
    X(ROTR, "rotr", 0, "I:Ii")                                                                                         \
    X(NEG, "neg", 0, "T:T")                                                                                            \
    X(CLZ, "clz", 0, "i:i") /* 32 for zero */                                                                          \
    X(BSWAP, "bswap", 0, "I:I")                                                                                        \
    X(ABS, "abs", 0, "F:F")                                                                                            \
    X(SQRT, "sqrt", 0, "F:F")                                                                                          \
    X(SEXT8, "sext8", 0, "i:i")                                                                                        \
    X(SEXT16, "sext16", 0, "i:i")                                                                                      \
    X(SEXT, "sext", 0, "l:i")                                                                                          \
    X(ZEXT, "zext", 0, "l:i")                                                                                          \
    X(LOW, "low", 0, "i:l")                                                                                            \
    X(HIGH, "high", 0, "i:l")                                                                                          \
    X(PAIR, "pair", 0, "l:ii")      /* low word, high word */                                                          \
    X(CONVERT, "convert", 0, "T:A") /* to or from a float: to nearest, or toward zero and saturating, with NaN as 0 */ \
    X(BITCAST, "bitcast", 0, "T:A")                                                                                    \
    X(QUIET, "quiet", IR_HAS_NUMBER, "F:F") /* the argument, or for any NaN the one whose bits are `number` */         \
    X(CMP, "cmp", IR_HAS_CONDITION, "i:AA") /* 1 or 0 */                                                               \
    X(SELECT, "select", IR_HAS_CONDITION, "T:AATT")                                                                    \
    X(LOAD, "load", IR_READS | IR_HAS_WIDTH | IR_HAS_NUMBER, "T:i") /* at the address plus `number`; may fault */      \
    X(STORE, "store", IR_WRITES | IR_HAS_WIDTH | IR_HAS_NUMBER, "-:iA")                                                \
    X(GET, "get", IR_READS | IR_HAS_SYMBOL, "T:") /* a cell: a named variable of the running thread */                 \
    X(SET, "set", IR_WRITES | IR_HAS_SYMBOL, "-:A")                                                                    \
    X(CALL, "call", IR_HAS_SYMBOL, "")                           /* its value is the first result */                   \
    X(RESULT, "result", IR_HAS_NUMBER, "")                       /* a later result of the call that is its argument */ \
    X(THREAD, "thread", 0, "l:")                                 /* the address of the running thread's context */     \
    X(READ, "read", IR_READS | IR_HAS_WIDTH | IR_HAS_NUMBER, "") /* the host's memory: base, index; see IrAccess */    \
    X(WRITE, "write", IR_WRITES | IR_HAS_WIDTH | IR_HAS_NUMBER, "") /* base, index, value */                           \
    X(EXCHANGE, "exchange", IR_WRITES | IR_HAS_NUMBER, "") /* base, index, expected, new: gives what was there */      \
    X(FENCE, "fence", IR_WRITES | IR_HAS_NUMBER, "-:")     /* `number` is 1 if it also keeps reads after writes */     \
    X(STATE, "state", IR_HAS_NUMBER, "") /* the state of the caller or undef, then values; see IrFrame */              \
    X(GUARD, "guard", IR_WRITES | IR_HAS_CONDITION, "T:AAsT") /* its last argument; if not, leaves by the state */     \
    X(POLL, "poll", IR_WRITES, "-:s")            /* checks the stack's limit, and lets the runtime in if it asks */    \
    X(ALLOCATE, "allocate", IR_WRITES, "r:liis") /* zeroed bytes; the two words are for the runtime's slow path */     \
    X(VIRTUAL, "virtual", 0, "r:")               /* an object that is made only if the code leaves by a state */       \
    X(JUMP, "jump", IR_ENDS_BLOCK, "-:")                                                                               \
    X(BRANCH, "branch", IR_ENDS_BLOCK | IR_HAS_CONDITION, "-:AA") /* successors: true, false */                        \
    X(SWITCH, "switch", IR_ENDS_BLOCK, "-:i")                     /* successor 0 is the default */                     \
    X(TRY, "try", IR_ENDS_BLOCK, "-:") /* follows a call; successors: it returned, it threw */                         \
    X(RETURN, "return", IR_ENDS_BLOCK, "")                                                                             \
    X(UNREACHABLE, "unreachable", IR_ENDS_BLOCK, "-:")

typedef enum {
#define X(name, text, flags, typing) IR_##name,
    IR_OPS(X)
#undef X
        IR_OP_COUNT
} IrOp;

typedef struct {
    const char *text;
    uint32_t flags;
    const char *typing;
} IrOpInfo;

extern const IrOpInfo ir_ops[IR_OP_COUNT];

typedef enum { IR_VOID, IR_I32, IR_I64, IR_F32, IR_F64, IR_REF, IR_FRAME, IR_TYPE_COUNT } IrType;

// Opposites differ in the low bit. On floats, only IR_NE holds for a NaN, so the ordered ones have no opposites.
typedef enum {
    IR_EQ,
    IR_NE,
    IR_LT,
    IR_GE,
    IR_GT,
    IR_LE,
    IR_ULT,
    IR_UGE,
    IR_UGT,
    IR_ULE,
    IR_CONDITION_COUNT
} IrCondition;

// How much of an i32 an access moves. IR_FULL is the whole of any type.
typedef enum { IR_FULL, IR_S8, IR_U8, IR_S16, IR_U16, IR_WIDTH_COUNT } IrWidth;
