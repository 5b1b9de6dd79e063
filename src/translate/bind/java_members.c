// Accessors of fields and variables, the classes of records, and the methods that Java implements for C.
#include "translate/bind/java.h"

#include <string.h>

enum { MAX_NESTING = 32 };

static void write_method(Java *java, const char *head, const char *statement) {
    java_line(java, "%s", "");
    java_line(java, "public %s {", head);
    java_line(java, "%s;", statement);
    java_line(java, "}");
}

static const char *load(Java *java, const CMember *member, const char *base) {
    const CType *type = member->type;
    if (member->bit_count) {
        const char *bits = JAVA_TEXT("%s.getBits(%u, %u, %s)", base, member->bit_offset, member->bit_count,
                                     type->kind == CTYPE_SIGNED ? "true" : "false");
        return type->size == 8 ? bits : JAVA_TEXT("(int) %s", bits);
    }
    const char *width = type->size == 1 ? "Byte" : type->size == 2 ? "Short" : java_carrier(type);
    return JAVA_TEXT("%s.get%s(%u)", base, width, member->bit_offset / 8);
}

static const char *store(Java *java, const CMember *member, const char *base, const char *value) {
    const CType *type = member->type;
    if (member->bit_count || type->size < 4) {
        uint32_t count = member->bit_count ? member->bit_count : 8 * type->size;
        return JAVA_TEXT("%s.putBits(%u, %u, %s)", base, member->bit_offset, count, value);
    }
    return JAVA_TEXT("%s.put%s(%u, %s)", base, java_carrier(type), member->bit_offset / 8, value);
}

static void write_scalar(Java *java, const CMember *member, const char *name, const char *base) {
    const CType *type = member->type;
    const char *instance = JAVA_TEXT("%s.instance()", base);
    bool is_string = ctype_is_string(type);
    write_method(java, JAVA_TEXT("%s %s()", java_scalar(java, type, is_string), name),
                 JAVA_TEXT("return %s", java_from_carrier(java, type, is_string, load(java, member, base), instance)));
    if (member->is_const) {
        return;
    }
    const char *callback = java_callback(java, type, name);
    write_method(java, JAVA_TEXT("void %s(%s value)", name, callback ? callback : java_scalar(java, type, false)),
                 callback ? JAVA_TEXT("%s.putCallback(%u, value, adapt$(value))", base, member->bit_offset / 8)
                          : store(java, member, base, java_to_carrier(java, type, "value", instance)));
}

// An array, or a record inside another, is a view of where it lies.
static void write_view(Java *java, const CMember *member, const char *name, const char *base) {
    const CType *type = member->type;
    const CType *element = type->kind == CTYPE_ARRAY ? type->target : type;
    const char *view = type->size ? JAVA_TEXT("%s.slice(%u, %u)", base, member->bit_offset / 8, type->size)
                                  : JAVA_TEXT("%s.from(%u)", base, member->bit_offset / 8);
    const char *record = element->kind == CTYPE_RECORD ? java_record(java, element) : NULL;
    write_method(java, JAVA_TEXT("%s %s()", record ? record : "Pointer", name),
                 record ? JAVA_TEXT("return %s.at(%s)", record, view) : JAVA_TEXT("return %s", view));
}

static void write_member(Java *java, StringMap *taken, const CMember *member, const char *base, unsigned depth) {
    if (member->name) {
        (java_is_scalar(member->type) ? write_scalar : write_view)(java, member, java_name(java, taken, member->name),
                                                                   base);
    } else if (member->type->kind == CTYPE_RECORD && depth < MAX_NESTING) {
        VEC_EACH(field, &member->type->members) {
            CMember inner = *field;
            inner.bit_offset += member->bit_offset;
            write_member(java, taken, &inner, base, depth + 1);
        }
    }
}

void java_write_accessors(Java *java, StringMap *taken, const CMember *member, const char *base) {
    write_member(java, taken, member, base, 0);
}

static void write_fields(Java *java, Nested record) {
    const char *name = record.name;
    java_line(java, "%s", "");
    java_line(java, "public static final int SIZE = %u;", record.type->size);
    write_method(java, JAVA_TEXT("static %s allocate(Library library)", name), "return allocate(library, 1)");
    write_method(java, JAVA_TEXT("static %s allocate(Library library, int count)", name),
                 "return at(library.instance().allocate(Math.multiplyExact(SIZE, count)))");
    write_method(java, JAVA_TEXT("%s element(int index)", name),
                 "return at(pointer().from(Math.multiplyExact(SIZE, index)))");
    StringMap taken = {0};
    java_reserve(java, &taken, JAVA_OBJECT_METHODS " allocate at element pointer");
    VEC_EACH(field, &record.type->members) {
        java_write_accessors(java, &taken, field, "pointer()");
    }
}

void java_write_record(Java *java, Nested record) {
    java_line(java, "public static final class %s extends Handle {", record.name);
    java_line(java, "private %s(Pointer pointer) {", record.name);
    java_line(java, "super(pointer);");
    java_line(java, "}");
    write_method(java, JAVA_TEXT("static %s at(Pointer pointer)", record.name),
                 JAVA_TEXT("return pointer == null ? null : new %s(pointer)", record.name));
    if (api_shows_fields(java->api, record.type)) {
        write_fields(java, record);
    }
    java_line(java, "}");
}

void java_write_implemented(Java *java, const CType *function, const char *name) {
    StringMap taken = {0};
    const char *list = "";
    for (uint32_t i = 0; i < function->members.count; i++) {
        const CMember *parameter = &function->members.items[i];
        const char *type = java_scalar(java, parameter->type, ctype_is_string(parameter->type));
        list = JAVA_TEXT("%s%s%s %s", list, i ? ", " : "", type, java_parameter_name(java, &taken, parameter, i));
    }
    java_line(java, "%s %s(%s);", java_scalar(java, function->target, false), name, list);
}

const char *java_adapter(Java *java, const CType *function, const char *method) {
    const char *list = "";
    VEC_EACH(parameter, &function->members) {
        const CType *type = parameter->type;
        const char *next = JAVA_TEXT("call.next%s()", java_carrier(type));
        list = JAVA_TEXT("%s%s%s", list, *list ? ", " : "",
                         java_from_carrier(java, type, ctype_is_string(type), next, "call.instance()"));
    }
    const char *call = JAVA_TEXT("%s(%s)", method, list);
    return function->target->kind == CTYPE_VOID
               ? JAVA_TEXT("call -> %s", call)
               : JAVA_TEXT("call -> call.give(%s)", java_to_carrier(java, function->target, call, "call.instance()"));
}
