// The method that calls one C function.
#include "translate/bind/java.h"

#include <inttypes.h>
#include <string.h>

#define INSTANCE "instance$"

// The JVM allows 255 words, with `this`.
enum { MAX_PARAMETERS = 127, ARGUMENT_REGISTERS = 4 };

// How one parameter appears in Java.
typedef struct {
    const char *name;
    const char *type;  // null if the method fills it in
    const char *put;   // a call on the Call
    const char *word;  // or null: the int that will do in place of that
    const char *check; // statements for before and after the call, or null
    const char *after;
} Passing;

typedef struct {
    Java *java;
    const Export *export;
    const CType *function;
    View view;
    Passing *passings;
} Method;

static bool can_pass(const CType *type) {
    return java_is_scalar(type) || (type->kind == CTYPE_RECORD && type->size && !type->has_class);
}

const char *java_obstacle(const CType *function) {
    if (function->target->kind != CTYPE_VOID && !can_pass(function->target)) {
        return "its result is a complex number, a vector or a C++ class";
    }
    VEC_EACH(parameter, &function->members) {
        if (!can_pass(parameter->type)) {
            return "it takes a complex number, a vector, a C++ class or an array of assumed shape";
        }
    }
    return function->members.count > MAX_PARAMETERS ? "it has more than 127 parameters" : NULL;
}

static bool is_word(const CType *type) { return java_is_scalar(type) && strcmp(java_carrier(type), "Int") == 0; }

static void pass_scalar(Java *java, Passing *p, const CType *type) {
    p->type = java_scalar(java, type, false);
    // A pointer to a known struct may be to a copy that was returned by value.
    bool is_opaque = ctype_points_to(type, CTYPE_RECORD) && !api_shows_fields(java->api, type->target);
    if (is_opaque || (type->kind != CTYPE_POINTER && is_word(type))) {
        p->word = java_to_carrier(java, type, p->name, INSTANCE);
    }
    if (type->kind != CTYPE_POINTER) {
        p->put = JAVA_TEXT("put(%s)", java_to_carrier(java, type, p->name, INSTANCE));
    } else {
        p->put = JAVA_TEXT(type->target->kind == CTYPE_RECORD ? "putPointer(Handle.pointerOf(%s))" : "putPointer(%s)",
                           p->name);
    }
}

static void pass_vector(Java *java, Passing *p, const CType *entry, uint32_t freed_by) {
    bool is_handle = entry->target->kind == CTYPE_RECORD;
    p->type = JAVA_TEXT("%s[]", java_scalar(java, entry, entry->target->is_char));
    p->put = entry->target->is_char ? JAVA_TEXT("putStrings(%s, %#x)", p->name, freed_by)
             : is_handle            ? JAVA_TEXT("putPointers(%s, %s::at)", p->name, java_record(java, entry->target))
                                    : JAVA_TEXT("putPointers(%s, same$ -> same$)", p->name);
}

static const char *put_by_reference(Java *java, const CType *number, const char *value) {
    return JAVA_TEXT("putByReference(%s, %u)", value, number->size);
}

static void pass_pointer(const Method *m, Passing *p, const CMember *parameter, const Note *note) {
    Form form = note->form;
    Java *java = m->java;
    const CType *type = parameter->type;
    const CType *element = ctype_element(type);
    const char *copies_back = type->points_to_const ? "false" : "true";
    const char *callback = java_callback(java, type, JAVA_TEXT("%s_%s", m->export->declared.name, p->name));
    if (form == FORM_STRING || (form == FORM_USUAL && ctype_is_string(type))) {
        p->type = "String";
        p->put = JAVA_TEXT("putString(%s)", p->name);
    } else if (form == FORM_IN) {
        p->type = java_scalar(java, element, false);
        p->put = put_by_reference(java, element, java_to_carrier(java, element, p->name, INSTANCE));
    } else if (form == FORM_BYTES || ctype_is_number(element)) {
        const char *primitive = form == FORM_BYTES ? "byte" : java_primitive(element);
        p->type =
            m->view == VIEW_BUFFERS && strcmp(primitive, "byte") == 0 ? "ByteBuffer" : JAVA_TEXT("%s[]", primitive);
        p->put = JAVA_TEXT("putArray(%s, %s)", p->name, copies_back);
        p->check = type->extent ? JAVA_TEXT("Values.checkSize(%s, %u);", p->name, type->extent) : NULL;
    } else if (element->kind == CTYPE_VOID) {
        p->type = "Object";
        p->put = JAVA_TEXT("putAny(%s, %s)", p->name, copies_back);
    } else if (element->kind == CTYPE_POINTER) {
        pass_vector(java, p, element, note->freed_by);
    } else if (callback) {
        p->type = callback;
        p->put = JAVA_TEXT("putCallback(%s, adapt$(%s))", p->name, p->name);
    } else {
        pass_scalar(java, p, type);
    }
}

// A length that C only reads is filled in. One that it also sets stays a parameter, which is checked.
static void pass_length(const Method *m, Passing *p, const CType *type, const Note *note) {
    Java *java = m->java;
    uint32_t index = (uint32_t)(note->length_of - m->function->members.items);
    const Passing *buffer = &m->passings[index];
    if (!buffer->type || strcmp(buffer->type, "Pointer") == 0) {
        return;
    }
    const CType *target = note->length_of->type->target;
    uint32_t parts = target->size && ctype_is_number(ctype_element(note->length_of->type))
                         ? target->size / ctype_element(note->length_of->type)->size
                         : 1;
    const char *length = JAVA_TEXT("Values.length(%s, %u)", buffer->name, target->kind == CTYPE_VOID ? 0 : parts);
    if (type->kind == CTYPE_POINTER && note->form != FORM_IN) {
        p->check = JAVA_TEXT("Values.checkLength(%s, %s);", p->name, length);
        return;
    }
    const CType *number = type->kind == CTYPE_POINTER ? type->target : type;
    length = number->size == 8 ? JAVA_TEXT("(long) %s", length)
             : number->size < 4
                 ? JAVA_TEXT("Values.narrow(%s, %u)", length, 8 * number->size - (number->kind == CTYPE_SIGNED))
                 : length;
    p->type = p->word = NULL;
    p->put = number == type ? JAVA_TEXT("put(%s)", length) : put_by_reference(java, number, length);
}

static void pass(const Method *m, uint32_t index) {
    Java *java = m->java;
    Passing *p = &m->passings[index];
    const CMember *parameter = &m->function->members.items[index];
    const CType *type = parameter->type;
    const Note *note = &m->export->notes[index];
    bool is_plain = m->view == VIEW_RAW || note->form == FORM_POINTER || (note->is_freed && note->form == FORM_USUAL);
    if (note->is_fixed && m->view != VIEW_RAW) {
        p->put =
            type->size == 8 ? JAVA_TEXT("put(%" PRId64 "L)", note->fixed) : JAVA_TEXT("put(%d)", (int32_t)note->fixed);
    } else if (type->kind == CTYPE_RECORD) {
        p->type = java_record(java, type);
        p->put = JAVA_TEXT("putStruct(%s.pointer(), %u, %u)", p->name, type->size,
                           type->alignment < 8 || parameter->is_at_odd_word ? 4 : 8);
    } else if (type->kind != CTYPE_POINTER || is_plain) {
        pass_scalar(java, p, type);
        p->after = note->is_freed ? JAVA_TEXT("Values.forget(%s);", p->name) : NULL;
    } else {
        pass_pointer(m, p, parameter, note);
    }
}

static Method plan_method(Java *java, const Export *export, View view) {
    const CType *function = export->declared.type;
    uint32_t count = function->members.count;
    Method m = {java, export, function, view, ARENA_ARRAY(java->arena, Passing, count + 1)};
    StringMap taken = {0};
    for (uint32_t i = 0; i < count; i++) {
        m.passings[i].name = java_parameter_name(java, &taken, &function->members.items[i], i);
        pass(&m, i);
    }
    for (uint32_t i = 0; i < count; i++) {
        if (export->notes[i].length_of && m.passings[i].type && view != VIEW_RAW) {
            pass_length(&m, &m.passings[i], function->members.items[i].type, &export->notes[i]);
        }
    }
    if (function->is_variadic) {
        const char *name = java_name(java, &taken, "more");
        m.passings[count] = (Passing){name, "Object...", .put = JAVA_TEXT("putAll(%s, true)", name)};
    }
    return m;
}

static bool returns_string(const Method *m) {
    const CType *type = m->function->target;
    Form form = m->export->result.form;
    return m->view != VIEW_RAW && type->kind == CTYPE_POINTER &&
           (form == FORM_STRING || (form == FORM_USUAL && type->target->is_char));
}

static const char *result_type(const Method *m) {
    const CType *type = m->function->target;
    return type->kind == CTYPE_RECORD ? java_record(m->java, type) : java_scalar(m->java, type, returns_string(m));
}

static const char *parameter_list(const Method *m) {
    Java *java = m->java;
    const char *list = "";
    for (const Passing *p = m->passings; p <= m->passings + m->function->members.count; p++) {
        list = p->type ? JAVA_TEXT("%s%s%s %s", list, *list ? ", " : "", p->type, p->name) : list;
    }
    return list;
}

bool java_view_differs(Java *java, const Export *export, View view) {
    Method usual = plan_method(java, export, VIEW_ARRAYS);
    Method other = plan_method(java, export, view);
    return strcmp(parameter_list(&usual), parameter_list(&other)) != 0 ||
           strcmp(result_type(&usual), result_type(&other)) != 0;
}

// The call itself, as an expression of the result's type.
static const char *invocation(const Method *m) {
    Java *java = m->java;
    const CType *type = m->function->target;
    const char *carrier = java_is_scalar(type) ? java_carrier(type) : "Int";
    const char *call =
        JAVA_TEXT("call$.invoke%s(%#x)", strcmp(carrier, "Int") == 0 ? "" : carrier, m->export->declared.address);
    uint32_t release = m->view == VIEW_RAW ? 0 : m->export->result.freed_by;
    if (!release) {
        return java_is_scalar(type) ? java_from_carrier(java, type, returns_string(m), call, "call$") : call;
    }
    call = JAVA_TEXT("call$.%s(%s, %#x)", returns_string(m) ? "takeString" : "take", call, release);
    return type->target->kind == CTYPE_RECORD ? JAVA_TEXT("%s.at(%s)", result_type(m), call) : call;
}

static void write_body(const Method *m) {
    Java *java = m->java;
    const CType *type = m->function->target;
    const Passing *end = m->passings + m->function->members.count + 1;
    if (type->kind == CTYPE_RECORD) {
        java_line(java, "%s result$ = %s.at(call$.putResult(%u));", result_type(m), result_type(m), type->size);
    }
    bool has_after = false;
    for (const Passing *p = m->passings; p < end && p->put; p++) {
        java_line(java, "call$.%s;", p->put);
        has_after |= p->after != NULL;
    }
    if (java_is_scalar(type) && !has_after) {
        java_line(java, "return %s;", invocation(m));
        return;
    }
    java_line(java, "%s%s;", java_is_scalar(type) ? JAVA_TEXT("%s result$ = ", result_type(m)) : "", invocation(m));
    for (const Passing *p = m->passings; p < end; p++) {
        if (p->after) {
            java_line(java, "%s", p->after);
        }
    }
    if (type->kind != CTYPE_VOID) {
        java_line(java, "return result$;");
    }
}

// The statement for a call that needs only the four argument registers, or null.
static const char *short_call(const Method *m) {
    Java *java = m->java;
    const CType *type = m->function->target;
    uint32_t count = m->function->members.count;
    if (count > ARGUMENT_REGISTERS || m->function->is_variadic || m->export->result.freed_by || returns_string(m) ||
        (type->kind != CTYPE_VOID && !is_word(type))) {
        return NULL;
    }
    const char *call = JAVA_TEXT(INSTANCE ".invoke(%#x", m->export->declared.address);
    for (uint32_t i = 0; i < ARGUMENT_REGISTERS; i++) {
        if (i < count && (!m->passings[i].word || m->passings[i].after)) {
            return NULL;
        }
        call = JAVA_TEXT("%s, %s", call, i < count ? m->passings[i].word : "0");
    }
    call = JAVA_TEXT("%s)", call);
    return type->kind == CTYPE_VOID ? call
                                    : JAVA_TEXT("return %s", java_from_carrier(java, type, false, call, INSTANCE));
}

void java_write_call(Java *java, const Export *export, const char *name, View view) {
    Method m = plan_method(java, export, view);
    java_line(java, "%s", "");
    java_line(java, "public %s %s(%s) {", result_type(&m), name, parameter_list(&m));
    for (uint32_t i = 0; i < m.function->members.count; i++) {
        if (m.passings[i].check) {
            java_line(java, "%s", m.passings[i].check);
        }
    }
    const char *statement = short_call(&m);
    if (statement) {
        java_line(java, "%s;", statement);
    } else {
        java_line(java, "try (Call call$ = " INSTANCE ".begin()) {");
        write_body(&m);
        java_line(java, "}");
    }
    java_line(java, "}");
}
