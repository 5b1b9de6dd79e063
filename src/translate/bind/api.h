// A library's exports. select.c chooses them, annotations.c adds what their types don't tell, and java_*.c write them.
#pragma once

#include "elf/interface.h"
#include "translate/bind/bindings.h"

typedef enum { FORM_USUAL, FORM_POINTER, FORM_STRING, FORM_BYTES, FORM_IN } Form;

// Of one parameter, or of the result.
typedef struct {
    Form form;
    const CMember *length_of;
    bool is_fixed;
    int64_t fixed;
    bool is_freed;     // by the call
    uint32_t freed_by; // a function's address, or 0
} Note;

typedef struct {
    Declaration declared;
    Note *notes; // one for each parameter
    Note result;
} Export;

typedef struct {
    Arena *arena;
    const BindOptions *options;
    Error *error;
    ElfImage image;
    ElfInterface interface;
    VEC(Export) exports;
    VEC(Declaration) imports; // in the order of their addresses
    Bindings *bindings;
    ByteWriter symbols;
} Api;

bool api_select(Api *api);
// Lets Java call a function by its symbol. Returns its address, or 0 if there is none.
uint32_t api_publish(Api *api, const char *name);
// Whether constants from a file are exported, and whether the fields of its records are.
bool api_shows_constants(const Api *api, const char *file);
bool api_shows_fields(const Api *api, const CType *record);
bool api_annotate(Api *api, const char *path);

static inline bool ctype_is_integer(const CType *type) {
    return type->kind == CTYPE_SIGNED || type->kind == CTYPE_UNSIGNED;
}

static inline bool ctype_is_number(const CType *type) {
    return ctype_is_integer(type) || type->kind == CTYPE_FLOAT || type->kind == CTYPE_BOOL;
}

static inline bool ctype_points_to(const CType *type, CKind kind) {
    return type->kind == CTYPE_POINTER && type->target->kind == kind;
}

// What a pointer's array is made of, however many dimensions it has; a complex number is two floats.
static inline const CType *ctype_element(const CType *pointer) {
    const CType *type = pointer->target;
    while (type->kind == CTYPE_ARRAY || type->kind == CTYPE_COMPLEX) {
        type = type->target;
    }
    return type;
}
