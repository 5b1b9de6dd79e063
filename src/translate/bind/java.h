// The source of a library's typed class, as it is written. Names of our own have a `$`, which no C name keeps.
#pragma once

#include "translate/bind/api.h"

#define JAVA_OBJECT_METHODS "clone close equals finalize getClass hashCode notify notifyAll toString wait"

// A record or a function type, which becomes a class or an interface inside the library's.
typedef struct {
    const CType *type;
    const char *name;
} Nested;

typedef struct {
    Api *api;
    Arena *arena;
    const char *name; // the class's own, without its package
    ByteWriter text;
    unsigned depth;
    StringMap statics; // the names of types and constants
    VEC(Nested) nested;
    StringMap nested_by_key;
} Java;

// java_text.c
// Writes a line, indented by the braces so far.
void java_line(Java *java, const char *format, ...) __attribute__((format(printf, 2, 3)));
// A valid name like a C one, which is not yet in `taken`, and is added to it.
const char *java_name(Java *java, StringMap *taken, const char *name);
void java_reserve(Java *java, StringMap *taken, const char *names);
// The same for a parameter, which never hides a type.
const char *java_parameter_name(Java *java, StringMap *taken, const CMember *parameter, uint32_t index);
const char *java_type_name(Java *java, const char *name);
// Null if Java has no such constant.
const char *java_literal(Java *java, ConstantValue value);

#define JAVA_TEXT(...) arena_printf(java->arena, __VA_ARGS__)

// java_types.c: values that fit in registers. Each has a carrier, the int, long, float or double that the runtime
// moves.
bool java_is_scalar(const CType *type);
// "Int", "Long", "Float" or "Double".
const char *java_carrier(const CType *type);
// The primitive that has the same bits, as in an array.
const char *java_primitive(const CType *number);
const char *java_record(Java *java, const CType *record);
// The interface for a pointer to a function, or null if Java can't implement it. It may be named after `use`.
const char *java_callback(Java *java, const CType *pointer, const char *use);
bool java_can_implement(const CType *function);
// A pointer is a handle, a String if `as_string`, or else a Pointer.
const char *java_scalar(Java *java, const CType *type, bool as_string);
const char *java_from_carrier(Java *java, const CType *type, bool as_string, const char *value, const char *instance);
const char *java_to_carrier(Java *java, const CType *type, const char *value, const char *instance);

static inline bool ctype_is_string(const CType *type) {
    return type->kind == CTYPE_POINTER && type->target->is_char && type->points_to_const;
}

// java_calls.c
typedef enum { VIEW_ARRAYS, VIEW_BUFFERS, VIEW_RAW } View;
// Why Java can't call a function, or null.
const char *java_obstacle(const CType *function);
// Whether a view gives a function another signature than it has with arrays.
bool java_view_differs(Java *java, const Export *export, View view);
void java_write_call(Java *java, const Export *export, const char *name, View view);

// java_members.c
// A getter and a setter for something at an offset from a Pointer.
void java_write_accessors(Java *java, StringMap *taken, const CMember *member, const char *base);
void java_write_record(Java *java, Nested record);
// The method that Java implements, and an expression that makes it a Callback.
void java_write_implemented(Java *java, const CType *function, const char *name);
const char *java_adapter(Java *java, const CType *function, const char *method);
