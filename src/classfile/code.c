#include "classfile/code_internal.h"
#include "classfile/descriptor.h"

#include <assert.h>
#include <string.h>

static const char *copy(Code *code, const char *text) { return arena_string(code->arena, text, strlen(text)); }

static void use_slots(Code *code, uint32_t end) {
    if (end > code->max_locals) {
        code->max_locals = end;
    }
}

static uint32_t add_local(Code *code, CodeLocal local) {
    uint32_t slot = code->next_slot;
    code->next_slot += local.item == ITEM_LONG || local.item == ITEM_DOUBLE ? 2 : 1;
    use_slots(code, code->next_slot);
    VEC_PUSH(code->arena, &code->locals, local);
    return slot;
}

uint32_t code_declare_local(Code *code, const char *descriptor) {
    CodeLocal local = {descriptor_item(descriptor), NULL};
    if (local.item == ITEM_OBJECT) {
        size_t length = (size_t)(descriptor_next(descriptor) - descriptor);
        local.class_name = *descriptor == 'L' ? arena_string(code->arena, descriptor + 1, length - 2)
                                              : arena_string(code->arena, descriptor, length);
    }
    return add_local(code, local);
}

uint32_t code_scratch_local(Code *code, JvmType type) {
    uint32_t slot = code->next_slot;
    for (uint32_t i = 0; i < jvm_type_slots(type); i++) {
        add_local(code, (CodeLocal){ITEM_TOP, NULL});
    }
    return slot;
}

Code *code_new(Arena *arena, ClassWriter *writer, uint32_t access, const char *name, const char *descriptor) {
    Code *code = ARENA_NEW(arena, Code);
    *code = (Code){.arena = arena, .writer = writer, .access = access, .bytes.arena = arena, .reachable = true};
    code->name = copy(code, name);
    code->descriptor = copy(code, descriptor);
    if (!(access & ACC_STATIC)) {
        add_local(code, (CodeLocal){ITEM_OBJECT, writer->name});
    }
    for (const char *type = descriptor + 1; *type != ')'; type = descriptor_next(type)) {
        code_declare_local(code, type);
    }
    assert(code->next_slot <= PARAMETER_LIMIT);
    code->parameter_count = code->locals.count;
    return code;
}

uint32_t code_size(const Code *code) { return code->bytes.size; }

bool code_is_reachable(const Code *code) { return code->reachable; }

void code_reserve_stack(Code *code, uint32_t slots) {
    if (slots > code->max_stack) {
        code->max_stack = slots;
    }
}

static void move_stack(Code *code, int32_t change) {
    code->stack += change;
    assert(code->stack >= 0);
    code_reserve_stack(code, (uint32_t)code->stack);
}

// Writes an opcode and `size` bytes of operands. `change` is what the operands add to its effect on the stack.
static void emit(Code *code, JvmOp op, uint64_t operands, size_t size, int32_t change) {
    if (!code->reachable) {
        code_bind(code, code_label(code)); // dead code needs a frame too
    }
    write_be(&code->bytes, (uint64_t)op << (8 * size) | (operands & (((uint64_t)1 << (8 * size)) - 1)), size + 1);
    move_stack(code, jvm_ops[op].stack_change + change);
    code->reachable = jvm_op_falls_through(op);
}

void code_op(Code *code, JvmOp op) {
    assert(jvm_ops[op].form == JFORM_NONE);
    emit(code, op, 0, 0, 0);
}

void code_ldc(Code *code, uint32_t index) {
    if (index <= UINT8_MAX) {
        emit(code, JOP_LDC, index, 1, 0);
    } else {
        emit(code, JOP_LDC_W, index, 2, 0);
    }
}

void code_int(Code *code, int32_t value) {
    if (value >= -1 && value <= 5) {
        code_op(code, (JvmOp)(JOP_ICONST_0 + value));
    } else if (value == (int8_t)value) {
        emit(code, JOP_BIPUSH, (uint32_t)value, 1, 0);
    } else if (value == (int16_t)value) {
        emit(code, JOP_SIPUSH, (uint32_t)value, 2, 0);
    } else {
        code_ldc(code, pool_number(&code->writer->pool, CONSTANT_INTEGER, (uint32_t)value));
    }
}

void code_long(Code *code, int64_t value) {
    if (value == 0 || value == 1) {
        code_op(code, (JvmOp)(JOP_LCONST_0 + value));
    } else if (value == (int8_t)value) {
        code_int(code, (int32_t)value);
        code_op(code, JOP_I2L);
    } else {
        emit(code, JOP_LDC2_W, pool_number(&code->writer->pool, CONSTANT_LONG, (uint64_t)value), 2, 0);
    }
}

void code_float(Code *code, uint32_t bits) {
    enum { ONE = 0x3f800000, TWO = 0x40000000 };
    if (bits == 0 || bits == ONE || bits == TWO) {
        code_op(code, bits == 0 ? JOP_FCONST_0 : bits == ONE ? JOP_FCONST_1 : JOP_FCONST_2);
    } else {
        code_ldc(code, pool_number(&code->writer->pool, CONSTANT_FLOAT, bits));
    }
}

void code_double(Code *code, uint64_t bits) {
    const uint64_t one = 0x3ff0000000000000U;
    if (bits == 0 || bits == one) {
        code_op(code, bits ? JOP_DCONST_1 : JOP_DCONST_0);
    } else {
        emit(code, JOP_LDC2_W, pool_number(&code->writer->pool, CONSTANT_DOUBLE, bits), 2, 0);
    }
}

void code_string(Code *code, const char *text) { code_ldc(code, pool_string(&code->writer->pool, text)); }

// `general` and `first` are the int forms with a slot operand and for slot 0.
static void access_local(Code *code, JvmOp general, JvmOp first, JvmType type, uint32_t slot) {
    use_slots(code, slot + jvm_type_slots(type));
    if (slot < 4) {
        emit(code, (JvmOp)(first + 4 * type + slot), 0, 0, 0);
    } else if (slot <= UINT8_MAX) {
        emit(code, (JvmOp)(general + type), slot, 1, 0);
    } else {
        emit(code, JOP_WIDE, 0, 0, 0);
        emit(code, (JvmOp)(general + type), slot, 2, 0);
    }
}

void code_load(Code *code, JvmType type, uint32_t slot) { access_local(code, JOP_ILOAD, JOP_ILOAD_0, type, slot); }

void code_store(Code *code, JvmType type, uint32_t slot) { access_local(code, JOP_ISTORE, JOP_ISTORE_0, type, slot); }

void code_iinc(Code *code, uint32_t slot, int16_t increment) {
    use_slots(code, slot + 1);
    if (slot <= UINT8_MAX && increment == (int8_t)increment) {
        emit(code, JOP_IINC, slot << 8 | (uint8_t)increment, 2, 0);
    } else {
        emit(code, JOP_WIDE, 0, 0, 0);
        emit(code, JOP_IINC, slot << 16 | (uint16_t)increment, 4, 0);
    }
}

void code_field(Code *code, JvmOp op, const char *owner, const char *name, const char *descriptor) {
    assert(op >= JOP_GETSTATIC && op <= JOP_PUTFIELD);
    int32_t slots = (int32_t)descriptor_slots(descriptor);
    uint32_t index = pool_member(&code->writer->pool, CONSTANT_FIELD, owner, name, descriptor);
    emit(code, op, index, 2, op == JOP_GETSTATIC || op == JOP_GETFIELD ? slots : -slots);
}

void code_invoke(Code *code, JvmOp op, const char *owner, const char *name, const char *descriptor) {
    assert(op >= JOP_INVOKEVIRTUAL && op <= JOP_INVOKEINTERFACE);
    const char *result = NULL;
    uint32_t slots = descriptor_parameter_slots(descriptor, &result);
    int32_t change = (int32_t)descriptor_slots(result) - (int32_t)slots;
    ConstantPool *pool = &code->writer->pool;
    if (op == JOP_INVOKEINTERFACE) {
        uint32_t index = pool_member(pool, CONSTANT_INTERFACE_METHOD, owner, name, descriptor);
        emit(code, op, index << 16 | (slots + 1) << 8, 4, change);
    } else {
        emit(code, op, pool_member(pool, CONSTANT_METHOD, owner, name, descriptor), 2, change);
    }
}

void code_class_op(Code *code, JvmOp op, const char *class_name) {
    assert(op == JOP_NEW || op == JOP_ANEWARRAY || op == JOP_CHECKCAST || op == JOP_INSTANCEOF);
    emit(code, op, pool_class(&code->writer->pool, class_name), 2, 0);
}

void code_newarray(Code *code, JvmArrayType type) { emit(code, JOP_NEWARRAY, type, 1, 0); }

CodeLabel code_label(Code *code) {
    VEC_PUSH(code->arena, &code->labels, CODE_UNBOUND);
    return code->labels.count - 1;
}

void code_bind(Code *code, CodeLabel label) {
    assert(label < code->labels.count && code->labels.items[label] == CODE_UNBOUND);
    assert(!code->reachable || code->stack == 0);
    if (!code->places.count || VEC_LAST(&code->places).offset != code_size(code)) {
        VEC_PUSH(code->arena, &code->places, (CodePlace){code_size(code), NULL, !code->reachable});
    }
    code->labels.items[label] = code->places.count - 1;
    code->stack = 0;
    code->reachable = true;
}

void code_bind_handler(Code *code, CodeLabel label, const char *exception_class) {
    assert(!code->reachable);
    code_bind(code, label);
    VEC_LAST(&code->places).exception_class = copy(code, exception_class ? exception_class : THROWABLE_CLASS);
    move_stack(code, 1);
}

static void write_target(Code *code, uint32_t instruction, CodeLabel target, uint32_t width) {
    assert(code->stack == 0);
    VEC_PUSH(code->arena, &code->jumps, (CodeJump){instruction, code_size(code), width, target});
    write_be(&code->bytes, 0, width);
}

void code_jump(Code *code, JvmOp op, CodeLabel target) {
    assert(jvm_ops[op].form == JFORM_JUMP && op != JOP_JSR);
    uint32_t instruction = code_size(code);
    emit(code, op, 0, 0, 0);
    write_target(code, instruction, target, 2);
}

void code_switch(Code *code, const int32_t *keys, const CodeLabel *targets, uint32_t count, CodeLabel otherwise) {
    // A table is faster, so it is worth up to half as many bytes again as the pairs take.
    bool table = count && (int64_t)keys[count - 1] - keys[0] < 3 * (int64_t)count;
    uint32_t instruction = code_size(code);
    emit(code, table ? JOP_TABLESWITCH : JOP_LOOKUPSWITCH, 0, 3 - instruction % 4, 0);
    write_target(code, instruction, otherwise, 4);
    if (table) {
        write_be(&code->bytes, (uint32_t)keys[0], 4);
        write_be(&code->bytes, (uint32_t)keys[count - 1], 4);
    } else {
        write_be(&code->bytes, count, 4);
    }
    for (uint32_t i = 0; i < count; i++) {
        assert(i == 0 || keys[i - 1] < keys[i]);
        if (!table) {
            write_be(&code->bytes, (uint32_t)keys[i], 4);
        } else if (i > 0) {
            for (int32_t gap = keys[i - 1] + 1; gap < keys[i]; gap++) {
                write_target(code, instruction, otherwise, 4);
            }
        }
        write_target(code, instruction, targets[i], 4);
    }
}

void code_catch(Code *code, uint32_t start, uint32_t end, CodeLabel handler, const char *exception_class) {
    if (start < end) {
        uint32_t index = exception_class ? pool_class(&code->writer->pool, exception_class) : 0;
        VEC_PUSH(code->arena, &code->catches, (CodeCatch){start, end, handler, index});
    }
}

void code_line(Code *code, uint16_t line) {
    if (code->lines.count && VEC_LAST(&code->lines).offset == code_size(code)) {
        code->lines.count--;
    }
    if (!code->lines.count || VEC_LAST(&code->lines).line != line) {
        VEC_PUSH(code->arena, &code->lines, (CodeLine){code_size(code), line});
    }
}
