// Counts, arrays, strings, lists and records, as object.h and heap.h have them.
#include "dis/jit/unit.h"

#include "dis/text.h"

#define IN_HEADER(field) ((int32_t)offsetof(Header, field) - (int32_t)sizeof(Header))
static bool is_nil(const Unit *u, IrValue ref) { return ref == ir_i32(&u->b, 0); }

static IrValue heap_flag(Unit *u, const void *flag) {
    return ir_read_memory(&u->b, IR_I32, IR_U8, host_address(u, flag), ir_i32(&u->b, 0),
                          (IrAccess){.alias = ALIAS_MACHINE});
}

static IrValue add_to_count(Unit *u, IrValue ref, int32_t amount) {
    IrValue count = ir_immediate(&u->b, IR_ADD, word_get(u, ref, IN_HEADER(count), ALIAS_COUNT), amount);
    word_put(u, ref, IN_HEADER(count), ALIAS_COUNT, count);
    return count;
}

void emit_retain(Unit *u, IrValue ref) {
    if (!is_nil(u, ref)) {
        IrBlockId none = fork_if(u, IR_NE, ref, ir_i32(&u->b, 0), 1 - EVENLY / 2);
        add_to_count(u, ref, 1);
        join(u, none);
    }
}

// One test serves for both reasons to call: while the collector marks, the bound is the largest count.
void emit_release(Unit *u, IrValue ref) {
    if (is_nil(u, ref)) {
        return;
    }
    IrBlockId none = fork_if(u, IR_NE, ref, ir_i32(&u->b, 0), EVENLY);
    IrValue count = add_to_count(u, ref, -1);
    IrValue bound = ir_unary(&u->b, IR_NEG, IR_I32, heap_flag(u, &heap.is_marking));
    IrBlockId kept = fork_if(u, IR_ULE, count, bound, EVENLY / 4);
    CALL_C(u, IR_VOID, EFFECTS, jit_release, ref);
    join(u, kept);
    join(u, none);
}

static void emit_note_moved(Unit *u, IrValue ref) {
    IrBlockId idle = fork_if(u, IR_NE, heap_flag(u, &heap.is_marking), ir_i32(&u->b, 0), RARELY);
    CALL_C(u, IR_VOID, EFFECTS, collect_shade, ref);
    join(u, idle);
}

static void emit_give(Unit *u, Place place, IrValue ref) {
    IrValue old = place_get(u, place);
    place_put(u, place, ref);
    emit_release(u, old);
}

static void emit_assign(Unit *u, IrValue ref) {
    Place place = place_of(u, DIS_DESTINATION);
    if (place.held) {
        place_put(u, place, ref);
        return;
    }
    IrValue old = place_get(u, place);
    emit_retain(u, ref);
    place_put(u, place, ref);
    emit_release(u, old);
}

void translate_pointer_move(Unit *u, int detail) {
    (void)detail;
    emit_assign(u, operand_get(u, DIS_SOURCE));
}

static bool is_slot(const Instruction *pc, int operand, int32_t offset) {
    return pc->modes[operand] == DIS_FP && pc->values[operand] == offset;
}

// The count stays as it is.
bool translate_handover(Unit *u) {
    const Instruction *copy = u->pc, *clear = copy + 1;
    int32_t offset = copy->values[DIS_SOURCE];
    if (copy->opcode != DIS_MOVP || clear->opcode != DIS_MOVP || u->steps[number_of(u, clear)]->starts_block ||
        !is_slot(copy, DIS_SOURCE, offset) || !is_slot(clear, DIS_DESTINATION, offset) ||
        is_slot(copy, DIS_DESTINATION, offset) || clear->modes[DIS_SOURCE] != DIS_MP ||
        !global_is_constant(u, clear->values[DIS_SOURCE], sizeof(Ref)) ||
        *word_at(u->data + clear->values[DIS_SOURCE])) {
        return false;
    }
    IrValue ref = operand_get(u, DIS_SOURCE);
    Place place = place_of(u, DIS_DESTINATION);
    u->pc = clear;
    operand_put(u, DIS_DESTINATION, ir_i32(&u->b, 0));
    emit_give(u, place, ref);
    emit_note_moved(u, ref);
    return true;
}

static Place word_within(Place whole, uint32_t offset) {
    return (Place){.base = whole.base, .offset = whole.offset + (int32_t)offset, .alias = whole.alias, .role = 'w'};
}

// As value_copy: all is read before any is written, and what was there is released last.
void translate_copy(Unit *u, int detail) {
    (void)detail;
    uint32_t size = operand_size(u->pc, DIS_SOURCE);
    const Shape *shape = &shapes[u->pc->opcode == DIS_MOVMP ? u->pc->type : SHAPE_EMPTY];
    Place from = place_of(u, DIS_SOURCE), to = place_of(u, DIS_DESTINATION);
    IrValue words[COPY_LIMIT / 4], old[COPY_LIMIT / 4];
    for (uint32_t i = 0; i < size / 4; i++) {
        words[i] = place_get(u, word_within(from, 4 * i));
    }
    for (uint32_t i = 0; i < shape->pointer_count; i++) {
        old[i] = place_get(u, word_within(to, shape->pointers[i]));
        emit_retain(u, words[shape->pointers[i] / 4]);
    }
    for (uint32_t i = 0; i < size / 4; i++) {
        place_put(u, word_within(to, 4 * i), words[i]);
    }
    for (uint32_t i = 0; i < shape->pointer_count; i++) {
        emit_release(u, old[i]);
    }
    reload_range(u, to.offset, u->pc->modes[DIS_DESTINATION] == DIS_FP ? size : 0);
}

// An array's header never changes, and nil's reads as zeros, so these reads may move freely.
static IrValue array_field(Unit *u, IrValue array, size_t offset) {
    return word_get(u, array, (int32_t)offset, (Alias)IR_ALIAS_FIXED);
}

static IrValue string_field(Unit *u, IrValue string, size_t offset) {
    return word_get(u, string, (int32_t)offset, ALIAS_STRING);
}

void translate_length(Unit *u, int detail) {
    IrValue ref = operand_get(u, DIS_SOURCE);
    operand_put(u, DIS_DESTINATION,
                detail == KIND_ARRAY ? array_field(u, ref, offsetof(Array, length))
                                     : string_field(u, ref, offsetof(StringHead, length)));
}

// The detail is the size of an element, or 0 for the array's own. Only a forged length is cut by the mask, which keeps
// the shifted index within 32 bits.
void translate_index(Unit *u, int detail) {
    IrBuilder *b = &u->b;
    IrValue array = operand_get(u, DIS_SOURCE), index = operand_get(u, DIS_DESTINATION);
    IrValue data = array_field(u, array, offsetof(Array, data)),
            length = array_field(u, array, offsetof(Array, length));
    uint8_t shift = detail ? __builtin_ctz(detail) : 0;
    index =
        require(u, IR_ULT, index, ir_immediate(b, IR_AND, length, (int32_t)(UINT32_MAX >> shift)), FAULT_BOUNDS, index);
    if (!detail) {
        index = ir_binary(b, IR_MUL, index, array_field(u, array, offsetof(Array, element_size)));
    }
    operand_put(u, DIS_MIDDLE, element_address(u, data, index, shift));
}

static IrValue string_width(Unit *u, IrValue string) {
    IrValue base = ir_unary(&u->b, IR_ZEXT, IR_I64, string);
    IrAccess access = {.offset = IN_HEADER(type), .alias = IR_ALIAS_FIXED};
    return ir_immediate(&u->b, IR_AND, ir_read_memory(&u->b, IR_I32, IR_U16, u->region, base, access), 2);
}

static Place character_place(Unit *u, IrValue string, IrValue offset, char role) {
    return place_at(u, ir_binary(&u->b, IR_ADD, string, offset), sizeof(StringHead), ALIAS_STRING, role);
}

void translate_character(Unit *u, int detail) {
    (void)detail;
    IrValue string = operand_get(u, DIS_SOURCE), index = operand_get(u, DIS_MIDDLE);
    not_nil(u, string);
    index = require(u, IR_ULT, index, string_field(u, string, offsetof(StringHead, length)), FAULT_BOUNDS, index);
    IrBlockId narrow = fork_if(u, IR_NE, string_width(u, string), ir_i32(&u->b, 0), EVENLY / 32);
    IrValue offset = ir_immediate(&u->b, IR_SHL, index, 2);
    IrValue character = place_get(u, character_place(u, string, offset, 'w'));
    IrBlockId wide = switch_to(u, narrow);
    operand_put(u, DIS_DESTINATION,
                join_values(u, place_get(u, character_place(u, string, index, 'b')), wide, character));
}

// In place if the string is narrow, has room, and has no other holder. Nil has a count of 0.
void translate_character_change(Unit *u, int detail) {
    (void)detail;
    IrBuilder *b = &u->b;
    Place place = place_of(u, DIS_DESTINATION);
    IrValue string = place_get(u, place), character = operand_get(u, DIS_SOURCE), index = operand_get(u, DIS_MIDDLE);
    IrValue length = string_field(u, string, offsetof(StringHead, length));
    IrValue objections[] = {ir_immediate(b, IR_XOR, word_get(u, string, IN_HEADER(count), ALIAS_COUNT), 1),
                            string_width(u, string), ir_immediate(b, IR_AND, character, ~UINT8_MAX),
                            ir_compare(b, IR_UGT, index, length),
                            ir_compare(b, IR_UGE, index, string_field(u, string, offsetof(StringHead, capacity)))};
    for (size_t i = 1; i < COUNT_OF(objections); i++) {
        objections[0] = ir_binary(b, IR_OR, objections[0], objections[i]);
    }
    IrBlockId plain = fork_if(u, IR_NE, objections[0], ir_i32(b, 0), EVENLY / 8);
    CALL_C(u, IR_VOID, EFFECTS, jit_set_character, host_address(u, u->pc), place_pointer(u, place), index, character);
    if (place.variable) {
        reload_slot(u, place.variable);
    }
    IrBlockId called = switch_to(u, plain);
    word_put(u, string, offsetof(StringHead, length), ALIAS_STRING,
             ir_binary(b, IR_ADD, length, ir_compare(b, IR_EQ, index, length)));
    place_put(u, character_place(u, string, index, 'b'), character);
    join(u, called);
}

static IrValue cell_get(Unit *u, int32_t offset) {
    return place_get(
        u, place_at(u, not_nil(u, operand_get(u, DIS_SOURCE)), offset, ALIAS_HEAP, role_of(u->pc, DIS_DESTINATION)));
}

void translate_head(Unit *u, int detail) {
    IrValue head = cell_get(u, (int32_t)head_offset(operand_size(u->pc, DIS_DESTINATION)));
    if (detail == SHAPE_POINTER) {
        emit_assign(u, head);
    } else {
        operand_put(u, DIS_DESTINATION, head);
    }
}

void translate_tail(Unit *u, int detail) {
    (void)detail;
    emit_assign(u, cell_get(u, 0));
}

// As heap_new, for a tiny object.
static IrValue emit_new(Unit *u, uint32_t size, Kind kind, uint16_t type) {
    IrBuilder *b = &u->b;
    uint32_t cell_size = size + sizeof(Header);
    IrValue page = host_get(u, IR_I64, host_address(u, &heap.filling[(cell_size + 7) / 8]), 0, ALIAS_MACHINE);
    IrValue ref = host_get(u, IR_I32, page, offsetof(Page, free), ALIAS_PAGE);
    IrBlockId has_room = fork_if(u, IR_EQ, ref, ir_i32(b, 0), RARELY);
    IrValue taken = CALL_C(u, IR_I32, EFFECTS, jit_take_cell, host_address(u, u->pc), ir_i32(b, cell_size));
    IrBlockId refilled = switch_to(u, has_room);
    host_put(u, page, offsetof(Page, free), ALIAS_PAGE, word_get(u, ref, 0, ALIAS_HEAP));
    host_put(u, page, offsetof(Page, used), ALIAS_PAGE,
             ir_immediate(b, IR_ADD, host_get(u, IR_I32, page, offsetof(Page, used), ALIAS_PAGE), 1));
    ref = known_address(u, join_values(u, ref, refilled, taken));
    int32_t rest;
    memcpy(&rest, &(Header){0, type, kind, 0}.type, sizeof rest);
    word_put(u, ref, IN_HEADER(type), ALIAS_COUNT, ir_i32(b, rest));
    word_put(u, ref, IN_HEADER(count), ALIAS_COUNT, ir_i32(b, 1));
    place_put(u, place_at(u, ref, IN_HEADER(colour), ALIAS_COUNT, 'b'), heap_flag(u, &heap.black));
    return ref;
}

void translate_cons(Unit *u, int detail) {
    uint32_t size = operand_size(u->pc, DIS_SOURCE);
    IrValue head = operand_get(u, DIS_SOURCE);
    Place list = place_of(u, DIS_DESTINATION);
    IrValue cell = emit_new(u, head_offset(size) + size, KIND_LIST, detail), tail = place_get(u, list);
    word_put(u, cell, 0, ALIAS_HEAP, tail);
    place_put(u, place_at(u, cell, (int32_t)head_offset(size), ALIAS_HEAP, role_of(u->pc, DIS_SOURCE)), head);
    place_put(u, list, cell);
    emit_note_moved(u, tail);
    if (detail == SHAPE_POINTER) {
        emit_retain(u, head);
    }
}

void translate_new(Unit *u, int detail) {
    (void)detail;
    uint32_t size = shapes[u->pc->type].size;
    Place place = place_of(u, DIS_DESTINATION);
    IrValue ref = emit_new(u, size, KIND_RECORD, u->pc->type);
    for (uint32_t offset = 0; offset < size; offset += 8) {
        place_put(u, place_at(u, ref, (int32_t)offset, ALIAS_HEAP, 'l'), ir_const(u->b.fn, IR_I64, 0));
    }
    emit_give(u, place, ref);
}
