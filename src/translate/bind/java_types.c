// Which Java type stands for each C one. An unsigned type takes a wider one, so that no value turns negative.
#include "translate/bind/java.h"

#include <string.h>

bool java_is_scalar(const CType *type) { return ctype_is_number(type) || type->kind == CTYPE_POINTER; }

const char *java_carrier(const CType *type) {
    return type->kind == CTYPE_FLOAT ? (type->size == 8 ? "Double" : "Float") : type->size == 8 ? "Long" : "Int";
}

const char *java_primitive(const CType *number) {
    if (number->kind == CTYPE_FLOAT) {
        return number->size == 8 ? "double" : "float";
    }
    const char *small = number->kind == CTYPE_BOOL ? "boolean" : "byte";
    return number->size == 1 ? small : number->size == 2 ? "short" : number->size == 4 ? "int" : "long";
}

static const char *nest(Java *java, const char *key, const CType *type, const char *name) {
    uint32_t index = string_map_get(&java->nested_by_key, key, strlen(key));
    if (index == MAP_ABSENT) {
        index = java->nested.count;
        string_map_put(java->arena, &java->nested_by_key, key, strlen(key), index);
        VEC_PUSH(java->arena, &java->nested, (Nested){type, java_type_name(java, name)});
    }
    return java->nested.items[index].name;
}

const char *java_record(Java *java, const CType *record) {
    return nest(java, JAVA_TEXT("%p", (const void *)record), record, record->name ? record->name : "Unnamed");
}

bool java_can_implement(const CType *function) {
    VEC_EACH(parameter, &function->members) {
        if (!java_is_scalar(parameter->type)) {
            return false;
        }
    }
    return !function->is_variadic && (function->target->kind == CTYPE_VOID || java_is_scalar(function->target));
}

const char *java_callback(Java *java, const CType *pointer, const char *use) {
    if (!ctype_points_to(pointer, CTYPE_FUNCTION) || !java_can_implement(pointer->target)) {
        return NULL;
    }
    const CType *function = pointer->target;
    const char *name = pointer->name ? pointer->name : function->name ? function->name : use;
    const char *key = JAVA_TEXT("%s %s", name, java_scalar(java, function->target, false));
    VEC_EACH(parameter, &function->members) {
        key = JAVA_TEXT("%s %s", key, java_scalar(java, parameter->type, ctype_is_string(parameter->type)));
    }
    return nest(java, key, function, name);
}

const char *java_scalar(Java *java, const CType *type, bool as_string) {
    switch (type->kind) {
    case CTYPE_VOID: return "void";
    case CTYPE_BOOL: return "boolean";
    case CTYPE_UNSIGNED: return type->size < 4 ? "int" : "long";
    case CTYPE_POINTER:
        return as_string ? "String" : type->target->kind == CTYPE_RECORD ? java_record(java, type->target) : "Pointer";
    default: return java_primitive(type);
    }
}

const char *java_from_carrier(Java *java, const CType *type, bool as_string, const char *value, const char *instance) {
    if (type->kind == CTYPE_POINTER) {
        const char *read = JAVA_TEXT("%s.%s(%s)", instance, as_string ? "string" : "pointer", value);
        return type->target->kind == CTYPE_RECORD ? JAVA_TEXT("%s.at(%s)", java_record(java, type->target), read)
                                                  : read;
    }
    if (type->kind == CTYPE_BOOL) {
        return JAVA_TEXT("%s != 0", value);
    }
    if (type->kind == CTYPE_UNSIGNED && type->size < 8) {
        return JAVA_TEXT("%s & %s", value, type->size == 1 ? "0xff" : type->size == 2 ? "0xffff" : "0xffffffffL");
    }
    return type->size < 4 ? JAVA_TEXT("(%s) %s", java_primitive(type), value) : value;
}

const char *java_to_carrier(Java *java, const CType *type, const char *value, const char *instance) {
    if (type->kind == CTYPE_POINTER) {
        bool is_handle = type->target->kind == CTYPE_RECORD;
        return JAVA_TEXT("Pointer.addressIn(%s, %s)", instance,
                         is_handle ? JAVA_TEXT("Handle.pointerOf(%s)", value) : value);
    }
    if (type->kind == CTYPE_BOOL) {
        return JAVA_TEXT("(%s ? 1%s : 0)", value, type->size == 8 ? "L" : "");
    }
    bool is_widened = type->kind == CTYPE_UNSIGNED && type->size < 8;
    return is_widened ? JAVA_TEXT("Values.narrow(%s, %u)", value, 8 * type->size) : value;
}
