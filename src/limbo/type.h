// Types: making, comparing, laying out and spelling them.
#pragma once

#include "limbo/unit.h"

#define BASIC(KIND) (&unit.basics[TY_##KIND])

static inline bool is_pointer(const Type *type) { return type->kind >= TY_NIL; }
static inline bool is_integral(const Type *type) { return type->kind >= TY_BYTE && type->kind <= TY_BIG; }
static inline bool is_number(const Type *type) { return type->kind >= TY_BYTE && type->kind <= TY_FIXED; }
static inline bool is_record(const Type *type) { return type->kind >= TY_TUPLE && type->kind <= TY_VARIANT; }
static inline bool is_pick(const Type *type) {
    return type->kind == TY_VARIANT || (type->kind == TY_ADT && type->tags);
}
static inline Type *without_ref(Type *type) { return type->kind == TY_REF ? type->element : type; }
static inline Type *adt_of(Type *type) { return type->kind == TY_VARIANT ? type->element : type; }

Type *type_new(TypeKind kind, Type *element);
// Adds a field to the end of a tuple, and returns the new end.
Decl **tuple_add(Decl **end, Type *type, int index);
// Resolves it, if that is still to do.
Type *decl_type(Decl *decl);
// The data fields of a record, in order. A variant's follow those of its adt.
Decls record_fields(Type *type);

// Types are equal if their structure is. An error equals anything, so that it is reported once.
bool type_equal(Type *a, Type *b);
bool type_accepts(Type *to, Type *from);
// One that accepts both, or null.
Type *type_join(Type *a, Type *b);
// Whether it has no part that is only known to be nil.
bool type_is_specific(Type *type);

// Polymorphism. A binding's type is null until it is known.
typedef struct {
    Type *parameter, *type;
} Binding;
typedef VEC(Binding) Bindings;

Type *type_instance(Type *generic, Types arguments);
Type *type_substitute(Type *type, const Bindings *bindings);
Bindings instance_bindings(Type *instance);
// Binds parameters so that `pattern` may come to accept `type`.
void type_infer(Type *pattern, Type *type, Bindings *bindings);

// Lays it out, and gives its fields their offsets.
uint32_t type_size(Type *type);
uint32_t type_alignment(Type *type);
static inline uint32_t align_up(uint32_t offset, uint32_t alignment) { return (offset + alignment - 1) & -alignment; }
bool type_has_pointers(Type *type);
// Whether dropping a value may be seen, as when it closes a file.
bool type_has_resources(Type *type);

// As a message shows it.
const char *type_text(Type *type);
uint32_t function_signature(Type *type);
uint32_t data_signature(Type *module);

// A module's functions and those of its adts, sorted by name. Each gets its place as its offset.
const Decls *module_exports(Type *module);
// By name, which is also the order in which they lie at the start of an instance's data.
Decls module_data(Type *module);
Interface *interface_of(Type *module);
// Notes that values of the type pass between modules.
void type_share(Type *type);
void sort_by_name(Decls *decls);
