// Fields and elements.
#include "jvm/class/loader.h"
#include "jvm/jit/front/graph.h"

// Arrays of each type have an alias class. Fields share the rest, by their offset and type.
static const char alias_types[] = "BCSIJFDL";
enum { FIRST_FIELD_ALIAS = IR_ALIAS_FIXED + sizeof alias_types, FIELD_ALIASES = 53 };
_Static_assert(FIRST_FIELD_ALIAS + FIELD_ALIASES <= IR_ALIAS_COUNT, "too many alias classes");

static uint32_t type_number(char type) { return type == 'Z' ? 0 : (uint32_t)(strchr(alias_types, type) - alias_types); }

static uint16_t flags_for(char type) { return type == 'L' ? IR_NARROW | IR_MARKS_CARD : 0; }

IrWidth width_for(char type) {
    return type == 'B' || type == 'Z' ? IR_S8 : type == 'C' ? IR_U16 : type == 'S' ? IR_S16 : IR_FULL;
}

IrAccess field_access(uint32_t offset, char type) {
    uint32_t alias = FIRST_FIELD_ALIAS + (offset / type_size(type) + 13 * type_number(type)) % FIELD_ALIASES;
    return (IrAccess){(int32_t)offset, 0, (uint8_t)alias, flags_for(type)};
}

IrAccess element_access(char type) {
    return (IrAccess){ARRAY_HEADER_SIZE, (uint8_t)__builtin_ctz(type_size(type)),
                      (uint8_t)(IR_ALIAS_FIXED + 1 + type_number(type)), flags_for(type)};
}

IrValue read_value(Graph *g, char type, IrValue base, IrValue index, IrAccess access) {
    return ir_read_memory(&g->b, ir_type_for(type), width_for(type), base, index, access);
}

void write_value(Graph *g, char type, IrValue base, IrValue index, IrAccess access, IrValue value) {
    ir_write_memory(&g->b, width_for(type), base, index, access,
                    type == 'Z' ? ir_immediate(&g->b, IR_AND, value, 1) : value);
}

IrValue exchange(Graph *g, IrValue base, IrValue index, IrAccess access, IrValue expected, IrValue value) {
    IrValue args[] = {base, index, expected, value};
    return ir_emit(
        &g->b,
        (IrInst){.op = IR_EXCHANGE, .type = ir_type(g->fn, value), .arg_count = 4, .args = args, .access = access});
}

void fence(Graph *g, bool is_full) { ir_emit(&g->b, (IrInst){.op = IR_FENCE, .number = is_full}); }

IrValue read_fixed(Graph *g, IrType type, IrValue base, size_t offset) {
    return ir_read_memory(&g->b, type, IR_FULL, base, int_value(g, 0), (IrAccess){.offset = (int32_t)offset});
}

IrValue read_fresh(Graph *g, IrType type, IrValue base, size_t offset) {
    return ir_read_memory(&g->b, type, IR_FULL, base, int_value(g, 0),
                          (IrAccess){.offset = (int32_t)offset, .flags = IR_UNSTABLE});
}

IrValue class_word_of(Graph *g, IrValue object) {
    const Class *class = exact_class_of(g, object);
    return class ? int_value(g, class_encode(class)) : read_fixed(g, IR_I32, object, offsetof(Object, class_word));
}

IrValue class_pointer_of(Graph *g, IrValue object) {
    return ir_unary(&g->b, IR_ZEXT, IR_I64, class_word_of(g, object));
}

IrValue length_of(Graph *g, IrValue array) {
    const Object *constant = constant_object(g, array);
    const IrInst *inst = ir_inst(g->fn, array);
    return constant                  ? int_value(g, array_length(constant))
           : inst->op == IR_ALLOCATE ? inst->args[2]
                                     : read_fixed(g, IR_I32, array, ARRAY_LENGTH_OFFSET);
}

// Reflection can change other final fields, and System's streams and call sites have setters.
static bool is_really_final(const Field *field) {
    static const char trusted[] = "java/lang/invoke/";
    const Class *owner = field->owner;
    if (owner == LOADED(System) || owner == LOADED(CallSite)) {
        return false;
    }
    return field_is_trusted_final(field) ||
           (field->access & ACC_FINAL && owner->loader == &boot_loader &&
            (owner == LOADED(String) || strncmp(owner->name, trusted, sizeof trusted - 1) == 0));
}

// IR_NONE unless the value is here to stay.
static IrValue fold_value(Graph *g, const void *place, char type, bool is_final, bool is_stable) {
    Slot value = value_load_volatile(place, type);
    bool is_set = type == 'L' ? value.a != NULL : type_size(type) == 8 ? value.j != 0 : value.i != 0;
    if (!is_final && !(is_stable && is_set)) {
        return IR_NONE;
    }
    IrValue constant = slot_value(g, value, type);
    fact_of(g, constant)->is_stable |= is_stable && is_set && type == 'L' && class_is_array(class_of(value.a));
    return constant;
}

IrValue get_field(Graph *g, IrValue object, const Field *field) {
    const Object *holder = constant_object(g, object);
    IrValue value = holder && (field->access & ACC_STATIC || is_instance(holder, field->owner))
                        ? fold_value(g, &AT(const char, holder, field->offset), field->type, is_really_final(field),
                                     field_is_stable(field))
                        : IR_NONE;
    if (value) {
        return value;
    }
    IrAccess access = field_access(field->offset, field->type);
    access.flags |= field->access & ACC_VOLATILE || field->owner == LOADED(Reference) ? IR_UNSTABLE
                                                                                      : 0; // the collector writes those
    value = read_value(g, field->type, object, int_value(g, 0), access);
    if (field->access & ACC_VOLATILE) {
        fence(g, false);
    }
    return declared_as(g, value, field_descriptor(field).text, field->owner);
}

void build_field(Graph *g, const Insn *insn) {
    IrValue *slots = g->scope->slots;
    const Field *field = resolved_member(g);
    IrValue object = field->access & ACC_STATIC ? object_value(g, field->owner->mirror.object)
                                                : require_object(g, slots[insn->b], AT_CHECK);
    if (insn->op <= OP_GET_VOLATILE || (insn->op >= OP_GET_STATIC_32 && insn->op <= OP_GET_STATIC)) {
        slots[insn->a] = get_field(g, object, field);
        return;
    }
    write_value(g, field->type, object, int_value(g, 0), field_access(field->offset, field->type), slots[insn->a]);
    if (field->access & ACC_VOLATILE) {
        fence(g, true);
    }
}

static IrValue get_element(Graph *g, char type, IrValue array, IrValue checked, IrValue index) {
    const Object *constant = constant_object(g, array);
    Fact fact = *fact_of(g, array);
    int64_t at = 0;
    if (constant && fact.is_stable && is_number(g, index, &at) && !g->is_dead) {
        IrValue value = fold_value(g, ELEMENTS(const char, constant) + at * type_size(type), type, false, true);
        if (value) {
            return value;
        }
    }
    IrValue value = read_value(g, type, checked, index, element_access(type));
    if (type == 'L' && fact.class && fact.class->component) {
        fact_of(g, value)->class = class_is_interface(class_element(fact.class)) ? NULL : fact.class->component;
    } else if (type == 'L' && fact.descriptor && *fact.descriptor == '[') {
        *fact_of(g, value) = (Fact){.descriptor = fact.descriptor + 1, .loader = fact.loader};
    }
    return value;
}

// The one instruction serves arrays of booleans too, which keep only the low bit.
static IrValue byte_for(Graph *g, IrValue array, IrValue value) {
    IrValue is_boolean =
        ir_compare(&g->b, IR_EQ, class_word_of(g, array), int_value(g, class_encode(primitive_array_class('Z'))));
    return ir_binary(&g->b, IR_AND, value, ir_select(&g->b, is_boolean, int_value(g, 1), int_value(g, -1)));
}

void build_element(Graph *g, const Insn *insn) {
    IrValue *slots = g->scope->slots;
    JvmOp op = bytecode_of(g->scope->outline->body, g->scope->index).op;
    bool is_store = op >= JOP_IASTORE;
    char type = "IJFDLBCS"[op - (is_store ? JOP_IASTORE : JOP_IALOAD)];
    IrValue array = require_object(g, slots[insn->b], AT_CHECK);
    IrValue index = slots[insn->c];
    IrValue checked = guard(g, test_of(IR_ULT, index, length_of(g, array)), AT_CHECK, array);
    if (!is_store) {
        slots[insn->a] = get_element(g, type, array, checked, index);
        return;
    }
    IrValue value = slots[insn->a];
    if (type == 'L') {
        check_store(g, array, value);
    }
    write_value(g, type, checked, index, element_access(type), type == 'B' ? byte_for(g, array, value) : value);
}
