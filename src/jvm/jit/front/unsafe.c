// The accessors of jdk.internal.misc.Unsafe. After the receiver come an object, a long offset, and any values.
#include "jvm/cpu.h"
#include "jvm/jit/front/graph.h"

enum { BASE = 1, OFFSET = 2, VALUE = 4 };

static bool skip(Utf8 *text, const char *prefix) {
    uint32_t length = (uint32_t)strlen(prefix);
    if (text->length < length || memcmp(text->text, prefix, length) != 0) {
        return false;
    }
    *text = (Utf8){text->text + length, text->length - length};
    return true;
}

// 0 if the text doesn't start with the name of a type.
static char skip_type(Utf8 *text) {
    static const char *const names[] = {"Boolean", "Byte",  "Char",   "Short",    "Int",
                                        "Long",    "Float", "Double", "Reference"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (skip(text, names[i])) {
            return "ZBCSIJFDL"[i];
        }
    }
    return 0;
}

// Nothing ties it to the checks that its caller made, so it must stay where it is.
static IrAccess access_for(Graph *g, IrValue base, char type) {
    const Class *class = known_class_of(g, base);
    bool is_in_array = class && class->shape == SHAPE_VALUE_ARRAY && fact_of(g, base)->is_not_null;
    return (IrAccess){.alias = is_in_array ? element_access(class->component->primitive).alias : IR_ALIAS_ALL,
                      .flags = (uint16_t)(element_access(type).flags | IR_UNSTABLE)};
}

static bool build_access(Graph *g, const Method *method, Utf8 name, const IrValue *args, IrValue *result) {
    bool is_write = skip(&name, "put");
    char type = is_write || skip(&name, "get") ? skip_type(&name) : 0;
    bool is_volatile = utf8_is(name, "Volatile");
    bool is_ordered = is_volatile || utf8_is(name, "Acquire") || utf8_is(name, "Release") || utf8_is(name, "Opaque");
    uint32_t slots = VALUE + (!is_write ? 0 : type_size(type) == 8 ? 2 : 1);
    if (!type || method->argument_slots != slots ||
        (name.length && !is_ordered && !(CPU_ALLOWS_UNALIGNED && utf8_is(name, "Unaligned")))) {
        return false;
    }
    IrAccess access = access_for(g, args[BASE], type);
    if (is_write) {
        write_value(g, type, args[BASE], args[OFFSET], access, args[VALUE]);
    } else {
        access.alias = IR_ALIAS_FIXED;
        *result = read_value(g, type, args[BASE], args[OFFSET], access);
        *result = type == 'Z' ? ir_compare(&g->b, IR_NE, *result, int_value(g, 0)) : *result;
    }
    if (is_ordered) {
        fence(g, is_write && is_volatile);
    }
    return true;
}

static bool build_swap(Graph *g, Utf8 name, const IrValue *args, IrValue *result) {
    bool gives_old = skip(&name, "compareAndExchange");
    char type = gives_old || skip(&name, "compareAndSet") || skip(&name, "weakCompareAndSet") ? skip_type(&name) : 0;
    if (type != 'I' && type != 'J' && type != 'L') {
        return false;
    }
    IrValue old = exchange(g, args[BASE], args[OFFSET], access_for(g, args[BASE], type), args[VALUE],
                           args[VALUE + (type == 'J' ? 2 : 1)]);
    *result = gives_old ? old : ir_compare(&g->b, IR_EQ, old, args[VALUE]);
    return true;
}

static bool build_allocation(Graph *g, IrValue mirror, IrValue *result) {
    Class *class = constant_object(g, mirror) ? mirror_class(constant_object(g, mirror)) : NULL;
    if (!class || !class_is_initialized(class) || class->access & ACC_ABSTRACT || class == LOADED(Class)) {
        return false;
    }
    *result = new_object(g, class);
    return true;
}

bool build_unsafe(Graph *g, Method *method, const IrValue *args, IrValue *result) {
    Utf8 name = method_name(method);
    Utf8 descriptor = method_descriptor(method);
    if (utf8_is(name, "loadFence") || utf8_is(name, "storeFence") || utf8_is(name, "fullFence")) {
        fence(g, name.text[0] == 'f');
        return true;
    }
    if (utf8_is(name, "allocateInstance")) {
        return build_allocation(g, args[1], result);
    }
    return !method_is_static(method) && skip(&descriptor, "(Ljava/lang/Object;J") &&
           (build_swap(g, name, args, result) || build_access(g, method, name, args, result));
}
