// The encoding of x86-64's instructions, and what the files that choose them share.
#pragma once

#include "native/emitter.h"

enum { RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, R8, R9, R10, R11, R12, R13, R14, R15, XMM0, XMM15 = XMM0 + 15 };

enum { CONTEXT = R15, SCRATCH = R11, FLOAT_SCRATCH = XMM15 };

// An opcode:   | wide (1) | has a byte register (1) | prefix (8) | 0x0f, or 0 (8) | the last byte (8) |
enum { PREFIX_66 = 0x660000, PREFIX_F2 = 0xf20000, PREFIX_F3 = 0xf30000, BYTE = 1 << 24, WIDE = 1 << 25 };

typedef enum {
    X_ADD = 0x03,
    X_OR = 0x0b,
    X_AND = 0x23,
    X_SUB = 0x2b,
    X_XOR = 0x33,
    X_CMP = 0x3b, // also name the immediate forms
    X_MOVSXD = WIDE | 0x63,
    X_IMUL_IMMEDIATE = 0x69,
    X_TEST = 0x85,
    X_STORE_8 = BYTE | 0x88,
    X_STORE = 0x89,
    X_LOAD = 0x8b,
    X_LEA = 0x8d,
    X_SHIFT = 0xc1,
    X_STORE_IMMEDIATE_8 = 0xc6,
    X_STORE_IMMEDIATE = 0xc7,
    X_SHIFT_BY_CL = 0xd3,
    X_UNARY = 0xf7,
    X_INDIRECT = 0xff,
    X_FLOAT_LOAD = 0x0f10,
    X_FLOAT_STORE = 0x0f11,
    X_MOVAPS = 0x0f28,
    X_INT_TO_FLOAT = 0x0f2a,
    X_FLOAT_TO_INT = 0x0f2c,
    X_UCOMIS = 0x0f2e,
    X_CMOV = 0x0f40,
    X_SQRT = 0x0f51,
    X_ANDPS = 0x0f54,
    X_XORPS = 0x0f57,
    X_FLOAT_ADD = 0x0f58,
    X_FLOAT_MUL = 0x0f59,
    X_FLOAT_TO_FLOAT = 0x0f5a,
    X_FLOAT_SUB = 0x0f5c,
    X_FLOAT_DIV = 0x0f5e,
    X_TO_XMM = PREFIX_66 | 0x0f6e,
    X_FROM_XMM = PREFIX_66 | 0x0f7e,
    X_SET = BYTE | 0x0f90,
    X_IMUL = 0x0faf,
    X_CMPXCHG = 0x0fb1,
    X_MOVZX_8 = BYTE | 0x0fb6,
    X_MOVZX_16 = 0x0fb7,
    X_BSR = 0x0fbd,
    X_MOVSX_8 = BYTE | 0x0fbe,
    X_MOVSX_16 = 0x0fbf,
} Opcode;

// These stand in the place of a register, to choose among the operations of one opcode.
enum { SHIFT_ROR = 1, SHIFT_SHL = 4, SHIFT_SHR = 5, SHIFT_SAR = 7 };
enum { UNARY_NEG = 3, UNARY_IMUL = 5, UNARY_DIV = 6, UNARY_IDIV = 7, INDIRECT_CALL = 2, INDIRECT_JUMP = 4 };

// Opposites differ in the low bit.
typedef enum {
    CC_O,
    CC_NO,
    CC_B,
    CC_AE,
    CC_E,
    CC_NE,
    CC_BE,
    CC_A,
    CC_S,
    CC_NS,
    CC_P,
    CC_NP,
    CC_L,
    CC_GE,
    CC_LE,
    CC_G,
    CC_ALWAYS
} Flags;

enum { X_RET = 0xc3, X_TRAP = 0xcc, X_LOCK = 0xf0 };

typedef struct {
    enum { OPERAND_REGISTER, OPERAND_MEMORY, OPERAND_LABEL } kind;
    int base; // or the register, or the label
    int index;
    uint8_t shift;
    int32_t offset;
} Operand;

static inline Operand direct(int reg) { return (Operand){OPERAND_REGISTER, reg, NO_REGISTER, 0, 0}; }

static inline Operand at(int base, int32_t offset) { return (Operand){OPERAND_MEMORY, base, NO_REGISTER, 0, offset}; }

static inline Operand indexed(int base, int index, uint8_t shift) {
    return (Operand){OPERAND_MEMORY, base, index, shift, 0};
}

static inline Operand at_label(Label label) { return (Operand){OPERAND_LABEL, (int)label, NO_REGISTER, 0, 0}; }

static inline bool fits_32(int64_t number) { return number == (int32_t)number; }

static inline uint32_t width_of(IrType type) { return type == IR_I32 || type == IR_F32 ? 0 : WIDE; }

static inline uint32_t float_prefix(IrType type) { return type == IR_F32 ? PREFIX_F3 : PREFIX_F2; }

// encode.c

void put(Emitter *e, uint64_t bytes, size_t count);
void encode(Emitter *e, uint32_t opcode, int reg, Operand operand);
// For X_ADD and its like.
void encode_immediate(Emitter *e, uint32_t opcode, Operand operand, int32_t immediate);
void encode_shift(Emitter *e, uint32_t width, int kind, int reg, uint32_t count);
void load_number(Emitter *e, int reg, int64_t number);
void jump_if(Emitter *e, Flags flags, Label target);
// To an address in the cache. The opcode is a call's or a jump's.
enum { X_CALL = 0xe8, X_JUMP = 0xe9 };
void transfer(Emitter *e, uint8_t opcode, const char *target);
// A short jump forward, whose result is for `land`.
uint32_t skip_if(Emitter *e, Flags flags);
void land(Emitter *e, uint32_t skip);
// May use the scratch register.
Operand absolute(Emitter *e, int64_t address);
// In 16 bytes of the data section.
Operand pooled(Emitter *e, uint64_t bits);
// A register, a slot or a constant in memory.
Operand use_operand(Emitter *e, IrValue value);
// Whether it is an integer constant, or null, that an instruction can hold.
bool is_immediate(const Emitter *e, IrValue value, int32_t *immediate);

// arithmetic.c
void select_arithmetic(Emitter *e, IrValue value);
// control.c
void select_comparison(Emitter *e, IrValue value);
void select_guard(Emitter *e, const IrInst *inst);
void select_branch(Emitter *e, const IrInst *inst);
void select_switch(Emitter *e, const IrInst *inst);
// calls.c
void select_call(Emitter *e, IrValue value);
void select_poll(Emitter *e, const IrInst *inst);
void select_allocation(Emitter *e, IrValue value);
void select_parameter(Emitter *e, IrValue value);
void select_return(Emitter *e, const IrInst *inst);
