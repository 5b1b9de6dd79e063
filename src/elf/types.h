// The types of C, C++ and Fortran, read from DWARF, with as much as a caller needs to know of each.
#pragma once

#include "base/map.h"
#include "base/vec.h"

#include <elfutils/libdw.h>

typedef enum {
    CTYPE_OTHER,
    CTYPE_VOID,
    CTYPE_BOOL,
    CTYPE_SIGNED, // enums too
    CTYPE_UNSIGNED,
    CTYPE_FLOAT,
    CTYPE_COMPLEX,
    CTYPE_POINTER,
    CTYPE_ARRAY,
    CTYPE_RECORD,
    CTYPE_FUNCTION,
} CKind;

typedef struct CType CType;

// A field or a parameter.
typedef struct {
    const char *name; // may be null
    CType *type;
    uint32_t bit_offset;
    uint32_t bit_count; // 0 unless it is a bit field
    bool is_const;
    bool is_at_odd_word; // of the arguments, which shows that a struct of doubles is packed
    bool is_artificial;  // as is the length that Fortran passes for a string
} CMember;

struct CType {
    CKind kind;
    uint32_t size; // 0 if unknown
    uint32_t alignment;
    uint32_t extent;  // how many bytes it must point to, if that is known
    const char *name; // of a record, or of the typedef that this was reached through; may be null
    CType *target;    // what it points to, holds or returns
    VEC(CMember) members;
    const char *file; // where a record is defined; null if only declared
    uint32_t line;
    uint8_t name_rank; // how good a record's name is
    bool is_char;      // plain char, which strings are made of
    bool points_to_const;
    bool is_variadic;
    bool lacks_prototype;
    bool has_class; // it is or holds a C++ class, which has rules of its own for copying
};

// Start one as `CTypes types = {.arena = arena, .big_endian = ...}`. Records of one tag are one type in all units.
typedef struct {
    Arena *arena;
    bool big_endian;
    VEC(CType *) all;
    IntMap by_offset;
    StringMap records;
    VEC(Dwarf_Die) unread; // records whose fields are yet to be read
    unsigned depth;
} CTypes;

// The type of a variable, or that of a subprogram itself.
CType *ctype_of(CTypes *types, Dwarf_Die *die);
bool ctype_die_is_const(Dwarf_Die *die);
// Reads the fields of all records met so far.
void ctypes_finish(CTypes *types);
CType *ctype_pointer_to(CTypes *types, CType *target);

// An attribute of an entry, or of the one that it completes. Text is copied, and null if there is none.
const char *die_text(Arena *arena, Dwarf_Die *die, unsigned name);
uint64_t die_number(Dwarf_Die *die, unsigned name);
bool die_flag(Dwarf_Die *die, unsigned name);
const char *die_file(Arena *arena, Dwarf_Die *die);

#define DIE_EACH_CHILD(child, parent)                                                                                  \
    for (Dwarf_Die child, *more_##child = dwarf_child((parent), &(child)) == 0 ? &(child) : NULL; more_##child;        \
         more_##child = dwarf_siblingof(&(child), &(child)) == 0 ? &(child) : NULL)
