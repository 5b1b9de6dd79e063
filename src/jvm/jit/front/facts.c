// Constants, and what is known of references.
#include "classfile/descriptor.h"
#include "jvm/class/loader.h"
#include "jvm/class/resolve.h"
#include "jvm/jit/front/graph.h"

IrType ir_type_for(char type) {
    switch (type) {
    case 'V': return IR_VOID;
    case 'J': return IR_I64;
    case 'F': return IR_F32;
    case 'D': return IR_F64;
    case 'L': return IR_REF;
    default: return IR_I32;
    }
}

Fact *fact_of(Graph *g, IrValue value) {
    VEC_RESERVE(g->arena, &g->facts, g->fn->insts.count);
    return &g->facts.items[value];
}

Class *known_class_of(Graph *g, IrValue value) {
    Fact *fact = fact_of(g, value);
    if (!fact->class && fact->descriptor) {
        const char *type = fact->descriptor;
        Utf8 name = {type + 1, (uint32_t)(descriptor_next(type) - type - 2)};
        Class *class = *type == 'L'                       ? loader_find(fact->loader, name)
                       : type[1] != 'L' && type[1] != '[' ? primitive_array_class(type[1])
                                                          : NULL;
        fact->class = class && !class_is_interface(class) ? class : NULL;
    }
    return fact->class;
}

Class *exact_class_of(Graph *g, IrValue value) {
    Class *class = known_class_of(g, value);
    return class && (fact_of(g, value)->is_exact || (class->access & ACC_FINAL && class->shape != SHAPE_REF_ARRAY))
               ? class
               : NULL;
}

IrValue declared_as(Graph *g, IrValue value, const char *descriptor, const Class *declarer) {
    if (value && type_of(descriptor) == 'L' && ir_inst(g->fn, value)->op != IR_CONST) {
        fact_of(g, value)->descriptor = descriptor;
        fact_of(g, value)->loader = declarer->loader;
    }
    return value;
}

IrValue object_value(Graph *g, Object *object) {
    uint32_t root = object ? compiled_root(g->compiled, object) : 0;
    IrValue value = ir_const(g->fn, IR_REF, root);
    if (root) {
        Fact *fact = fact_of(g, value);
        fact->class = class_of(object);
        fact->is_exact = fact->is_not_null = true;
    } else if (object) {
        g->problem = "code has too many constants";
    }
    return value;
}

Object *constant_object(const Graph *g, IrValue value) {
    int64_t root = 0;
    return is_number(g, value, &root) ? code_cache.client.roots[root] : NULL;
}

IrValue slot_value(Graph *g, Slot slot, char type) {
    return type == 'L' ? object_value(g, slot.a)
                       : ir_const(g->fn, ir_type_for(type), type_size(type) == 8 ? slot.j : slot.i);
}

void keep_class(Graph *g, const Class *class) {
    if (class->is_weak || !loader_is_builtin(class->loader)) {
        object_value(g, class->mirror.object);
    }
}

void *resolved_member(const Graph *g) {
    const Method *method = g->scope->method;
    return pool_peek(method->owner, bytecode_of(method->body, g->scope->index).operand);
}
