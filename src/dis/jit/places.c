// Reads and writes operands. An address is the region, plus 32 bits, plus an offset that the verifier has bounded. An
// element's has 32 bits more, and the heap reserves the addresses that all of those can reach.
#include "dis/jit/unit.h"

#include <ctype.h>

static IrType type_of(char role) { return tolower(role) == 'l' ? IR_I64 : tolower(role) == 'f' ? IR_F64 : IR_I32; }

static IrWidth width_of(char role) { return tolower(role) == 'b' ? IR_U8 : IR_FULL; }

static IrValue as_type(Unit *u, IrValue value, IrType type) {
    return ir_type(u->b.fn, value) == type ? value : ir_unary(&u->b, IR_BITCAST, type, value);
}

IrValue known_address(Unit *u, IrValue value) {
    int_map_put(u->arena, &u->addresses, value, 0);
    return value;
}

IrValue element_address(Unit *u, IrValue data, IrValue index, uint8_t shift) {
    IrBuilder *b = &u->b;
    IrValue address = ir_binary(b, IR_ADD, ir_immediate(b, IR_SHL, index, shift), data);
    IrValue origin = ir_binary(b, IR_ADD, u->region, ir_unary(b, IR_ZEXT, IR_I64, data));
    VEC_PUSH(u->arena, &u->elements, (Element){origin, ir_unary(b, IR_ZEXT, IR_I64, index), shift});
    int_map_put(u->arena, &u->addresses, address, u->elements.count);
    return address;
}

IrValue not_nil(Unit *u, IrValue ref) {
    return int_map_get(&u->addresses, ref) != MAP_ABSENT ? ref
                                                         : require(u, IR_NE, ref, ir_i32(&u->b, 0), FAULT_NIL, ref);
}

Place place_at(Unit *u, IrValue ref, int32_t offset, Alias alias, char role) {
    return (Place){.base = ir_unary(&u->b, IR_ZEXT, IR_I64, ref), .offset = offset, .alias = alias, .role = role};
}

static IrValue global_value(Unit *u, int32_t offset, uint32_t size, char role) {
    const void *value = at(u->data + offset);
    return ir_const(u->b.fn, type_of(role),
                    size == 1   ? *(const uint8_t *)value
                    : size == 8 ? *(const int64_t *)value
                                : *(const int32_t *)value);
}

static Place direct_place(Unit *u, bool is_in_frame, int32_t offset, uint32_t size, char role) {
    if (is_in_frame && u->shortcut) {
        return (Place){.held = &u->shortcut->slots, .offset = offset, .role = role};
    }
    if (is_in_frame) {
        bool has_variable = offset < SLOT_LIMIT && u->slots.items[u->variables[offset]].size == size;
        return (Place){IR_NONE, NULL, has_variable ? u->variables[offset] : 0, u->fp, offset, u->frame_alias,
                       role,    NULL};
    }
    IrValue constant = global_is_constant(u, offset, size) ? global_value(u, offset, size, role) : IR_NONE;
    return (Place){constant, NULL, 0, u->mp, offset, global_alias(u, offset, size), role, NULL};
}

// The caller's variables there are loaded again afterwards.
static Place inlined_result(Unit *u, int operand) {
    int32_t offset = u->shortcut->result_slot + u->pc->fields[operand];
    u->shortcut->written.offset = offset;
    u->shortcut->written.size = operand_size(u->pc, operand);
    return (Place){.base = u->fp, .offset = offset, .alias = u->frame_alias, .role = role_of(u->pc, operand)};
}

Place place_of(Unit *u, int operand) {
    DisMode mode = u->pc->modes[operand];
    int32_t value = u->pc->values[operand];
    char role = role_of(u->pc, operand);
    if (mode == DIS_IMMEDIATE) {
        return (Place){.constant = ir_i32(&u->b, width_of(role) == IR_U8 ? (uint8_t)value : value), .role = role};
    }
    if (mode == DIS_FP || mode == DIS_MP) {
        return direct_place(u, mode == DIS_FP, value, operand_size(u->pc, operand), role);
    }
    bool is_result = mode == DIS_VIA_FP && value == DIS_FRAME_RESULT; // which may be a global
    if (is_result && u->shortcut && u->shortcut->result_slot >= 0) {
        return inlined_result(u, operand);
    }
    if (mode == DIS_VIA_FP && u->making && value == u->making->values[DIS_DESTINATION]) {
        return (Place){.held = &u->arguments, .offset = u->pc->fields[operand], .role = role};
    }
    IrValue ref = place_get(u, direct_place(u, mode == DIS_VIA_FP, value, sizeof(Ref), 'W'));
    Place place =
        place_at(u, not_nil(u, ref), u->pc->fields[operand], is_result ? (Alias)IR_ALIAS_ALL : ALIAS_HEAP, role);
    uint32_t known = int_map_get(&u->addresses, ref);
    place.element = known && known != MAP_ABSENT ? &u->elements.items[known - 1] : NULL;
    return place;
}

static Element parts_of(const Unit *u, Place place) {
    return place.element ? *place.element : (Element){u->region, place.base, 0};
}

static IrValue load(Unit *u, Place place, IrType type) {
    Element parts = parts_of(u, place);
    bool is_anywhere = place.alias == (Alias)IR_ALIAS_ALL;
    IrAccess access = {place.offset, parts.shift, is_anywhere ? ALIAS_HEAP : place.alias,
                       is_anywhere ? IR_UNSTABLE : 0};
    return ir_read_memory(&u->b, type, width_of(place.role), parts.origin, parts.index, access);
}

static uint32_t size_of(char role) { return width_of(role) == IR_U8 ? 1 : type_of(role) == IR_I32 ? 4 : 8; }

// Gives up the shortcut unless the slot was last written whole.
static IrValue held_value(Unit *u, Place place) {
    uint32_t size = size_of(place.role);
    for (uint32_t i = place.held->count; i-- > 0;) {
        Held held = place.held->items[i];
        if (held.offset == place.offset && held.size == size) {
            return as_type(u, held.value, type_of(place.role));
        }
        if (held.offset < place.offset + (int32_t)size && place.offset < held.offset + (int32_t)held.size) {
            break;
        }
    }
    require(u, IR_NE, ir_i32(&u->b, 0), ir_i32(&u->b, 0), FAULT_INSTRUCTION, ir_i32(&u->b, 0));
    return ir_const(u->b.fn, type_of(place.role), 0);
}

IrValue place_get(Unit *u, Place place) {
    return place.constant   ? place.constant
           : place.held     ? held_value(u, place)
           : place.variable ? as_type(u, ir_read(&u->vars, u->b.block, place.variable), type_of(place.role))
                            : load(u, place, type_of(place.role));
}

static bool is_wanted(const Unit *u, Slot slot) {
    const Step *step = u->steps[number_of(u, u->pc) + 1];
    bool is_found = false;
    for (uint32_t i = 0; i < slot.size; i++) {
        is_found |= slots_have(&step->wanted, slot.offset + i);
    }
    return is_found;
}

// The collector and a frame's end see every pointer.
void place_put(Unit *u, Place place, IrValue value) {
    IrWidth width = width_of(place.role);
    IrValue kept = width == IR_U8 ? ir_immediate(&u->b, IR_AND, value, UINT8_MAX) : value;
    if (place.held) {
        VEC_PUSH(u->arena, place.held, (Held){place.offset, size_of(place.role), place.role, kept});
        return;
    }
    if (place.variable) {
        ir_write(&u->vars, u->b.block, place.variable, as_type(u, kept, u->types.items[place.variable]));
    }
    if (!place.variable || place.role == 'p' || is_wanted(u, u->slots.items[place.variable])) {
        Element parts = parts_of(u, place);
        ir_write_memory(&u->b, width, parts.origin, parts.index, (IrAccess){place.offset, parts.shift, place.alias, 0},
                        value);
    }
}

IrValue place_pointer(Unit *u, Place place) {
    return ir_immediate(&u->b, IR_ADD, ir_binary(&u->b, IR_ADD, u->region, place.base), place.offset);
}

static Place slot_place(const Unit *u, Slot slot) {
    return (Place){.base = u->fp, .offset = slot.offset, .alias = u->frame_alias, .role = slot.size == 1 ? 'b' : 'w'};
}

void reload_slot(Unit *u, uint32_t variable) {
    Place place = slot_place(u, u->slots.items[variable]);
    ir_write(&u->vars, u->b.block, variable, load(u, place, u->types.items[variable]));
}

void reload_slots(Unit *u, const Slots *live) {
    for (uint32_t variable = FUEL_VARIABLE + 1; variable < u->slots.count; variable++) {
        if (slots_have(live, u->slots.items[variable].offset)) {
            reload_slot(u, variable);
        }
    }
}

void save_slots(Unit *u) {
    const Step *step = u->steps[number_of(u, u->pc)];
    for (uint32_t variable = FUEL_VARIABLE + 1; variable < u->slots.count; variable++) {
        Slot slot = u->slots.items[variable];
        if (slot.may_lag && slots_have(&step->live, slot.offset) && !slots_have(&step->wanted, slot.offset)) {
            place_put(u, slot_place(u, slot), ir_read(&u->vars, u->b.block, variable));
        }
    }
}

void reload_after(Unit *u) {
    Slots live = live_after(u, u->steps[number_of(u, u->pc)]);
    reload_slots(u, &live);
}

void reload_range(Unit *u, uint32_t offset, uint32_t size) {
    for (uint32_t variable = FUEL_VARIABLE + 1; variable < u->slots.count; variable++) {
        Slot slot = u->slots.items[variable];
        if (slot.offset < offset + size && offset < (uint32_t)slot.offset + slot.size) {
            reload_slot(u, variable);
        }
    }
}
