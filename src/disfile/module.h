// A Dis module as its file holds it, with the binary form (.dis) and the text form (.s).
#pragma once

#include "base/bytes.h"
#include "base/error.h"
#include "base/vec.h"
#include "disfile/opcodes.h"

enum {
    DIS_MAGIC = 819248,
    DIS_SIGNED_MAGIC = 923426,
    DIS_FILE_LIMIT = 1 << 28,
    DIS_TYPE_SIZE_LIMIT = 1 << 24,
    DIS_ARRAY_DEPTH_LIMIT = 4, // of arrays within arrays in a module's data
    DIS_SHORT_LIMIT = 1 << 16, // of both offsets of a double indirection, and of a middle operand's
};

// A frame opens with 32 bytes for the machine:
//
//   0        16        20          24      28          32
//   | unused | &result | fixed: a  | spare | fixed: p  | arguments, then locals
enum { DIS_FRAME_RESULT = 16, DIS_FRAME_FACTOR = 20, DIS_FRAME_SHIFT = 28, DIS_FRAME_HEADER = 32 };

enum {
    DIS_SHARED_DATA = 1 << 2,
    DIS_NATIVE = 1 << 3,
    DIS_OLD_IMPORTS = 1 << 4,
    DIS_HAS_HANDLERS = 1 << 5,
    DIS_HAS_IMPORTS = 1 << 6
};

typedef enum { DIS_NONE, DIS_IMMEDIATE, DIS_FP, DIS_MP, DIS_VIA_FP, DIS_VIA_MP } DisMode;

typedef struct {
    int32_t value;  // the immediate, or the offset from the register
    uint16_t field; // the second offset of a double indirection
    uint8_t mode;
} DisOperand;

enum { DIS_SOURCE, DIS_MIDDLE, DIS_DESTINATION, DIS_OPERAND_COUNT };

typedef struct {
    uint8_t opcode;
    DisOperand operands[DIS_OPERAND_COUNT];
} DisInstruction;

typedef struct {
    int32_t size;
    Bytes map; // a bit for each word, from the top bit down: set for a pointer
} DisType;

typedef enum { DIS_BYTES = 1, DIS_WORDS, DIS_STRING, DIS_REALS, DIS_ARRAY, DIS_ENTER, DIS_LEAVE, DIS_BIGS } DisDataKind;

// An array's content is two words, its element type and length. Entering one takes a word, the index, and makes that
// element the base of later offsets.
typedef struct {
    DisDataKind kind;
    int32_t offset;
    Bytes content; // big-endian
} DisDatum;

// The module's own data is exported as ".mp", with a pc and type of -1.
typedef struct {
    const char *name;
    uint32_t signature;
    int32_t pc;
    int32_t frame_type;
} DisExport;

typedef struct {
    const char *name;
    uint32_t signature;
} DisImport;

typedef VEC(DisImport) DisImports;

typedef struct {
    const char *pattern;
    int32_t pc;
} DisGuard;

typedef struct {
    int32_t start, end;      // covers start <= pc < end
    int32_t offset;          // of the frame slot that gets the exception
    int32_t clear_type;      // the frame's pointers to clear first, or -1
    uint32_t declared_count; // this many guards name declared exceptions; those after them match strings
    VEC(DisGuard) guards;
    int32_t default_pc; // or -1
} DisHandler;

typedef struct {
    const char *name;
    const char *source; // or null
    int32_t flags;
    int32_t stack_extent;
    int32_t data_size;
    int32_t entry_pc, entry_type; // or -1
    VEC(DisInstruction) code;
    VEC(DisType) types;
    VEC(DisDatum) data;
    VEC(DisExport) exports;
    VEC(DisImports) imports;
    VEC(DisHandler) handlers; // inner ones first
} DisModule;

bool dis_has_magic(Bytes bytes);
// The module points into `bytes`. It is well formed, but not yet verified.
bool dis_read(DisModule *module, Arena *arena, Bytes bytes, Error *error);
// Checks that every operand suits its instruction, and that every number and offset names something that exists.
bool dis_verify(const DisModule *module, Arena *arena, Error *error);
Bytes dis_write(const DisModule *module, Arena *arena);

void dis_print(const DisModule *module, FILE *out);
void dis_print_instruction(const DisInstruction *instruction, FILE *out);
// Reads what dis_print writes.
bool dis_assemble(DisModule *module, Arena *arena, Bytes text, Error *error);

// Sets the flags and the stack hint, which follow from the rest.
void dis_finish(DisModule *module);
// The bytes that each value of a datum takes.
uint32_t dis_datum_unit(DisDataKind kind);
// The number that stands for a type when modules link, from the type's spelling.
uint32_t dis_signature(const char *spelling, size_t length);

static inline bool dis_type_has_pointer(const DisType *type, uint32_t offset) {
    return offset / 32 < type->map.size && (type->map.data[offset / 32] << (offset / 4 % 8) & 0x80);
}

static inline int32_t dis_datum_word(const DisDatum *datum, size_t index) {
    return (int32_t)read_be(&(ByteReader){.bytes = datum->content, .position = 4 * index}, 4);
}
