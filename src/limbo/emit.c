// Instructions, temporaries and type descriptors.
#include "limbo/generate.h"

Generator gen;

Operand via(Operand pointer, int32_t offset) {
    if (pointer.mode == DIS_MP && pointer.value >= DIS_SHORT_LIMIT) {
        Operand near = temporary(BASIC(INT));
        emit_two(DIS_MOVW, pointer, near);
        pointer = near;
    }
    return (Operand){pointer.value, (uint16_t)offset, pointer.mode == DIS_FP ? DIS_VIA_FP : DIS_VIA_MP};
}

Operand part_of(Operand whole, int32_t offset) {
    if (is_indirect(whole)) {
        whole.field += offset;
    } else {
        whole.value += offset;
    }
    return whole;
}

static bool suits_middle(Operand operand) {
    return operand.mode == DIS_IMMEDIATE
               ? operand.value == (int16_t)operand.value
               : !is_indirect(operand) && (operand.mode != DIS_MP || operand.value < DIS_SHORT_LIMIT);
}

static bool ends_flow(DisOpcode opcode) {
    return opcode == DIS_JMP || opcode == DIS_RET || opcode == DIS_EXIT || opcode == DIS_RAISE || opcode == DIS_CASE ||
           opcode == DIS_CASEC || opcode == DIS_CASEL;
}

// A middle operand has few modes, so any other is copied to the frame first.
void emit(DisOpcode opcode, Operand source, Operand middle, Operand destination) {
    if (!gen.is_reachable) {
        return;
    }
    char role = dis_opcodes[opcode].roles[DIS_MIDDLE];
    uint32_t mark = temporaries_mark();
    if (!suits_middle(middle) && is_same_operand(middle, destination) &&
        dis_opcodes[opcode].roles[DIS_DESTINATION] != 'J') {
        middle = NO_OPERAND;
    } else if (!suits_middle(middle)) {
        Type *type = role == 'B' ? BASIC(BYTE) : role == 'L' ? BASIC(BIG) : role == 'F' ? BASIC(REAL) : BASIC(INT);
        Operand copy = temporary(type);
        emit_move(type, middle, copy);
        middle = copy;
    } else if (is_same_operand(middle, destination) && dis_opcodes[opcode].roles[DIS_DESTINATION] >= 'a' &&
               role != 'O') {
        middle = NO_OPERAND;
    }
    PUSH(&gen.module->code, (DisInstruction){opcode, {source, middle, destination}});
    PUSH(&gen.spans, gen.span);
    PUSH(&gen.statements, gen.statement);
    temporaries_release(mark);
    gen.is_reachable = !ends_flow(opcode);
}

void emit_branch(DisOpcode opcode, Operand left, Operand right, Target *target) {
    if (!gen.is_reachable) {
        return;
    }
    emit(opcode, left, right, immediate(0));
    target->is_used = true;
    PUSH(&gen.fixups, (Fixup){gen.module->code.count - 1, target, NULL});
}

void emit_for_function(DisOpcode opcode, Function *callee, Operand frame) {
    if (!gen.is_reachable) {
        return;
    }
    emit_two(opcode, opcode == DIS_FRAME ? immediate(0) : frame, opcode == DIS_FRAME ? frame : immediate(0));
    PUSH(&gen.fixups, (Fixup){gen.module->code.count - 1, NULL, callee});
}

Target *target_new(void) { return NEW(Target); }

void target_place(Target *target) {
    target->pc = (int32_t)gen.module->code.count;
    gen.is_reachable |= target->is_used;
}

// A jump to a jump goes straight to its end.
static void shorten_jump(DisInstruction *jump) {
    enum { HOP_LIMIT = 8 };
    const DisInstruction *code = gen.module->code.items;
    int32_t *pc = &jump->operands[DIS_DESTINATION].value;
    for (int hops = 0; hops < HOP_LIMIT && code[*pc].opcode == DIS_JMP; hops++) {
        *pc = code[*pc].operands[DIS_DESTINATION].value;
    }
    if (jump->opcode == DIS_JMP && code[*pc].opcode == DIS_RET) {
        *jump = code[*pc];
    }
}

void resolve_fixups(void) {
    VEC_EACH(fixup, &gen.fixups) {
        DisInstruction *instruction = &gen.module->code.items[fixup->pc];
        if (instruction->opcode == DIS_FRAME) {
            instruction->operands[DIS_SOURCE].value = (int32_t)fixup->callee->frame_type;
        } else {
            instruction->operands[DIS_DESTINATION].value =
                fixup->target ? fixup->target->pc : (int32_t)fixup->callee->pc;
        }
    }
    VEC_EACH(fixup, &gen.fixups) {
        if (fixup->target) {
            shorten_jump(&gen.module->code.items[fixup->pc]);
        }
    }
}

Form form_of(Type *type) {
    switch (type->kind) {
    case TY_BYTE: return FORM_BYTE;
    case TY_INT:
    case TY_FIXED: return FORM_WORD;
    case TY_BIG: return FORM_BIG;
    case TY_REAL: return FORM_REAL;
    default: return !is_record(type) ? FORM_POINTER : type_has_pointers(type) ? FORM_TYPED : FORM_MEMORY;
    }
}

Operand form_operand(Type *type) {
    Form form = form_of(type);
    return form == FORM_TYPED    ? descriptor_of(type)
           : form == FORM_MEMORY ? immediate((int32_t)type_size(type))
                                 : NO_OPERAND;
}

void emit_move(Type *type, Operand from, Operand to) {
    static const DisOpcode moves[] = {DIS_MOVB, DIS_MOVW, DIS_MOVL, DIS_MOVF, DIS_MOVP, DIS_MOVM, DIS_MOVMP};
    if (!is_same_operand(from, to)) {
        emit(moves[form_of(type)], from, form_operand(type), to);
    }
}

void emit_clear(Type *type, Operand operand) {
    Decls fields = is_record(type) && type_size(type) ? record_fields(type) : (Decls){0};
    VEC_EACH(field, &fields) {
        emit_clear((*field)->type, part_of(operand, (*field)->offset));
    }
    if (!is_record(type) && type_has_pointers(type)) {
        emit_two(DIS_MOVP, gen.nil, operand);
    }
}

int32_t frame_allocate(Type *type) {
    uint32_t offset = align_up(gen.frame_size, type_alignment(type));
    gen.frame_size = offset + type->size;
    return (int32_t)offset;
}

static bool can_hold(const Temporary *slot, Type *type, bool has_pointers) {
    return !slot->is_used && slot->has_pointers == has_pointers && slot->type->size == type_size(type) &&
           slot->offset % type->alignment == 0 &&
           (!has_pointers || type->size == 4 || descriptor_of(slot->type).value == descriptor_of(type).value);
}

Operand temporary(Type *type) {
    bool has_pointers = type_has_pointers(type);
    uint32_t index = 0;
    while (index < gen.temporaries.count && !can_hold(&gen.temporaries.items[index], type, has_pointers)) {
        index++;
    }
    if (index == gen.temporaries.count) {
        PUSH(&gen.temporaries, (Temporary){type, frame_allocate(type), has_pointers, false});
    }
    gen.temporaries.items[index].is_used = true;
    PUSH(&gen.in_use, index);
    return in_frame(gen.temporaries.items[index].offset);
}

bool temporaries_hold_pointers(uint32_t mark) {
    while (mark < gen.in_use.count && !gen.temporaries.items[gen.in_use.items[mark]].has_pointers) {
        mark++;
    }
    return mark < gen.in_use.count;
}

void temporaries_clear(uint32_t mark) {
    for (; mark < gen.in_use.count; mark++) {
        Temporary slot = gen.temporaries.items[gen.in_use.items[mark]];
        if (slot.has_pointers) {
            emit_clear(slot.type, in_frame(slot.offset));
        }
    }
}

void temporaries_release(uint32_t mark) {
    temporaries_clear(mark);
    while (gen.in_use.count > mark) {
        gen.temporaries.items[VEC_POP(&gen.in_use)].is_used = false;
    }
}

void map_pointers(ByteWriter *map, Type *type, uint32_t offset) {
    if (!type_has_pointers(type)) {
        return;
    }
    if (is_record(type)) {
        Decls fields = record_fields(type);
        type_size(type);
        VEC_EACH(field, &fields) {
            map_pointers(map, (*field)->type, offset + (*field)->offset);
        }
        return;
    }
    while (map->size <= offset / 32) {
        write_be(map, 0, 1);
    }
    map->data[offset / 32] |= 0x80 >> offset / 4 % 8;
}

uint32_t descriptor_new(uint32_t size, const ByteWriter *map) {
    ByteWriter key = {.arena = unit.arena};
    write_be(&key, size, 4);
    write_bytes(&key, map->data, map->size);
    uint32_t number = string_map_get(&gen.descriptors, key.data, key.size);
    if (number != MAP_ABSENT) {
        return number;
    }
    string_map_put(unit.arena, &gen.descriptors, key.data, key.size, gen.module->types.count);
    PUSH(&gen.module->types, (DisType){(int32_t)size, {key.data + 4, map->size}});
    return gen.module->types.count - 1;
}

Operand descriptor_of(Type *type) {
    if (!type->descriptor) {
        ByteWriter map = {.arena = unit.arena};
        map_pointers(&map, type, 0);
        type->descriptor = descriptor_new(type_size(type), &map);
    }
    return immediate((int32_t)type->descriptor);
}
