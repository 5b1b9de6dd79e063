// Named constants, and the arithmetic of C's constant expressions on a 32-bit target.
#pragma once

#include "base/bytes.h"
#include "base/map.h"
#include "base/vec.h"

// The numbers are in the order of C's usual conversions.
typedef enum {
    VALUE_NONE,
    VALUE_INT,
    VALUE_UNSIGNED,
    VALUE_LONG,
    VALUE_UNSIGNED_LONG,
    VALUE_FLOAT,
    VALUE_DOUBLE,
    VALUE_STRING,
} ValueKind;

typedef struct {
    ValueKind kind;
    int64_t integer;
    double real;
    Bytes text;
} ConstantValue;

typedef struct {
    const char *name;
    const char *file;
    ConstantValue value;
    bool is_enumerator;
} Constant;

typedef struct {
    VEC(Constant) list;
    StringMap by_name;
} Constants;

// The first of a name stays.
void constants_add(Arena *arena, Constants *constants, Constant constant);
const Constant *constants_find(const Constants *constants, const char *name, size_t length);
// The value of an expression with no macros left in it, or VALUE_NONE.
ConstantValue constant_evaluate(Arena *arena, const Constants *known, const char *text);
// The length of the C token that text starts with: a name, a number, a literal, or else one character.
size_t c_token_length(const char *text);
