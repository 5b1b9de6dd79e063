// A 32-bit MIPS ELF file in memory: its segments, sections, symbols and ABI.
#pragma once

#include "base/bytes.h"
#include "base/error.h"
#include "base/vec.h"

// The same bits as a program header's flags.
enum { ELF_EXECUTABLE = 1, ELF_WRITABLE = 2, ELF_READABLE = 4 };

typedef struct {
    uint32_t address;
    uint32_t memory_size; // what lies past `bytes` is zero
    uint32_t flags;
    Bytes bytes;
} ElfSegment;

typedef struct {
    const char *name;
    uint32_t index; // in the file's section header table
    uint32_t address;
    uint32_t size;
    uint32_t flags;
    bool thread_local; // a template for each thread; .tbss overlaps whatever follows it
    Bytes bytes;       // empty for .bss
} ElfSection;

// A label is an untyped symbol in code. At one address, symbols sort by kind and then by binding, in these orders.
typedef enum { ELF_SYMBOL_FUNCTION, ELF_SYMBOL_OBJECT, ELF_SYMBOL_LABEL } ElfSymbolKind;
typedef enum { ELF_BINDING_GLOBAL, ELF_BINDING_WEAK, ELF_BINDING_LOCAL } ElfBinding;

typedef struct {
    const char *name;
    uint32_t address;
    uint32_t size; // 0 when unknown
    uint32_t section_index;
    ElfSymbolKind kind;
    ElfBinding binding;
} ElfSymbol;

// The values of .MIPS.abiflags. A file without that section is ELF_FP_DOUBLE, or ELF_FP_OLD_64 if its header says so.
typedef enum {
    ELF_FP_ANY,
    ELF_FP_DOUBLE,
    ELF_FP_SINGLE,
    ELF_FP_SOFT,
    ELF_FP_OLD_64,
    ELF_FP_XX,
    ELF_FP_64,
    ELF_FP_64A,
} ElfFpAbi;

typedef enum { ELF_STATIC_EXECUTABLE, ELF_DYNAMIC_EXECUTABLE, ELF_POSITION_INDEPENDENT, ELF_OBJECT } ElfFileKind;

// Bytes and names point into the mapped file, and live until elf_image_close.
typedef struct {
    ElfFileKind kind;
    bool big_endian;
    uint32_t header_flags;
    uint32_t entry;
    uint32_t program_header_address; // 0 when no segment loads the headers
    uint32_t program_header_count;
    uint32_t gp; // 0 when the file doesn't say
    ElfFpAbi fp_abi;
    bool fr1; // needs 32 FP registers of 64 bits, rather than doubles in even-odd pairs
    bool nan2008;
    bool from_free_pascal;
    VEC(ElfSegment) segments; // not empty, not overlapping, by address
    VEC(ElfSection) sections; // the allocated ones, in file order; may be none
    VEC(ElfSymbol) symbols;   // by address; none when stripped
    U32Vec procedures;        // where the assembler says that functions start, in order; stripping leaves this
    struct Elf *handle;
} ElfImage;

// Opens any 32-bit MIPS ELF file. After a failure there is nothing to close.
bool elf_image_open(ElfImage *image, Arena *arena, const char *path, Error *error);
// The same, but refuses all except static o32 executables in an instruction set that the MIPS table covers.
bool elf_image_open_executable(ElfImage *image, Arena *arena, const char *path, Error *error);
void elf_image_close(ElfImage *image);

// Each of these returns null when there is none.
const ElfSegment *elf_image_segment_at(const ElfImage *image, uint32_t address);
const ElfSection *elf_image_section_named(const ElfImage *image, const char *name);
// The first symbol at the greatest address that is not above `address`.
const ElfSymbol *elf_image_symbol_before(const ElfImage *image, uint32_t address);

// The word at an address as the program starts. False when the file holds no bytes for it, as in .bss.
bool elf_image_word(const ElfImage *image, uint32_t address, uint32_t *word);

// Four bytes, in the image's byte order.
static inline uint32_t elf_image_load(const ElfImage *image, const uint8_t *bytes) {
    uint32_t little = bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
    return image->big_endian ? __builtin_bswap32(little) : little;
}
