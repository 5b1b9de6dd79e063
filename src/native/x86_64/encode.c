// An i32 in a register or a slot always has zeros above it, so it can be an index as it is.
#include "native/x86_64/encode.h"

void put(Emitter *e, uint64_t bytes, size_t count) { write_le(&e->sections[e->section], bytes, count); }

static void put_distance(Emitter *e, Label target) {
    Spot spot = here(e);
    put(e, 0, 4);
    VEC_PUSH(e->arena, &e->fixups, (Fixup){spot, here(e), target});
}

static void put_address(Emitter *e, uint32_t field, Operand operand) {
    enum { HAS_INDEX = 4, NO_BASE = 5 };
    uint32_t index = operand.index == NO_REGISTER ? RSP : operand.index & 7;
    uint32_t scaled = (uint32_t)operand.shift << 6 | index << 3;
    if (operand.base == NO_REGISTER) {
        put(e, field | HAS_INDEX | (scaled | NO_BASE) << 8 | (uint64_t)(uint32_t)operand.offset << 16, 6);
        return;
    }
    uint32_t base = operand.base & 7;
    size_t size = !operand.offset && base != RBP ? 0 : operand.offset == (int8_t)operand.offset ? 1 : 4;
    field |= size == 4 ? 0x80 : size << 6;
    if (operand.index != NO_REGISTER || base == RSP) {
        put(e, field | HAS_INDEX | (scaled | base) << 8 | (uint64_t)(uint32_t)operand.offset << 16, 2 + size);
    } else {
        put(e, field | base | (uint64_t)(uint32_t)operand.offset << 8, 1 + size);
    }
}

static uint32_t high_bit(int reg) { return reg != NO_REGISTER && reg & 8; }

void encode(Emitter *e, uint32_t opcode, int reg, Operand operand) {
    uint32_t rex = (opcode & WIDE ? 8 : 0) | high_bit(reg) << 2 | high_bit(operand.index) << 1 |
                   (operand.kind != OPERAND_LABEL && high_bit(operand.base));
    uint64_t bytes = opcode >> 16 & 0xff;
    size_t count = bytes != 0;
    if (rex || opcode & BYTE) {
        bytes |= (uint64_t)(0x40 | rex) << 8 * count++;
    }
    if (opcode & 0xff00) {
        bytes |= (uint64_t)0x0f << 8 * count++;
    }
    bytes |= (uint64_t)(opcode & 0xff) << 8 * count++;
    uint32_t field = (reg & 7) << 3;
    if (operand.kind == OPERAND_REGISTER) {
        put(e, bytes | (uint64_t)(0xc0 | field | (operand.base & 7)) << 8 * count, count + 1);
    } else if (operand.kind == OPERAND_LABEL) {
        put(e, bytes | (uint64_t)(field | 5) << 8 * count, count + 1);
        put_distance(e, (Label)operand.base);
    } else {
        put(e, bytes, count);
        put_address(e, field, operand);
    }
}

void encode_immediate(Emitter *e, uint32_t opcode, Operand operand, int32_t immediate) {
    bool is_short = immediate == (int8_t)immediate;
    encode(e, (opcode & WIDE) | (is_short ? 0x83 : 0x81), (int)(opcode >> 3 & 7), operand);
    put(e, (uint32_t)immediate, is_short ? 1 : 4);
}

void encode_shift(Emitter *e, uint32_t width, int kind, int reg, uint32_t count) {
    if (count) {
        encode(e, width | X_SHIFT, kind, direct(reg));
        put(e, count, 1);
    }
}

// Leaves the flags alone.
void load_number(Emitter *e, int reg, int64_t number) {
    bool is_unsigned = number == (uint32_t)number;
    if (!is_unsigned && fits_32(number)) {
        encode(e, WIDE | X_STORE_IMMEDIATE, 0, direct(reg));
        put(e, (uint64_t)number, 4);
        return;
    }
    if (!is_unsigned || reg >= R8) {
        put(e, (is_unsigned ? 0x40 : 0x48) | high_bit(reg), 1);
    }
    put(e, 0xb8 | (reg & 7), 1);
    put(e, (uint64_t)number, is_unsigned ? 4 : 8);
}

void jump_if(Emitter *e, Flags flags, Label target) {
    Spot spot = e->labels.items[target];
    int64_t distance = (int64_t)spot.offset - here(e).offset - 2;
    if (spot.section == e->section && distance == (int8_t)distance) {
        put(e, (flags == CC_ALWAYS ? 0xeb : 0x70 | flags) | (uint64_t)distance << 8, 2);
        return;
    }
    put(e, flags == CC_ALWAYS ? X_JUMP : 0x800f | flags << 8, flags == CC_ALWAYS ? 1 : 2);
    put_distance(e, target);
}

void cpu_jump(Emitter *e, Label target) { jump_if(e, CC_ALWAYS, target); }

void transfer(Emitter *e, uint8_t opcode, const char *target) {
    put(e, opcode, 1);
    Spot spot = here(e);
    put(e, (uint64_t)(target - cache_next(e->cache)), 4);
    VEC_PUSH(e->arena, &e->fixups, (Fixup){spot, here(e), e->blocks[0].label});
}

uint32_t skip_if(Emitter *e, Flags flags) {
    put(e, flags == CC_ALWAYS ? 0xeb : 0x70 | flags, 2);
    return here(e).offset;
}

void land(Emitter *e, uint32_t skip) { e->sections[e->section].data[skip - 1] = (uint8_t)(here(e).offset - skip); }

void cpu_align_loop(Emitter *e) {
    static const uint64_t no_operations[] = {0,        0x90,       0x9066,   0x001f0f, 0x00401f0f,
                                             0x441f0f, 0x441f0f66, 0x801f0f, 0x841f0f};
    uint32_t gap = -here(e).offset % 16;
    if (gap < COUNT_OF(no_operations)) {
        put(e, no_operations[gap], gap);
    }
}

Operand absolute(Emitter *e, int64_t address) {
    if (fits_32(address)) {
        return at(NO_REGISTER, (int32_t)address);
    }
    load_number(e, SCRATCH, address);
    return at(SCRATCH, 0);
}

Operand pooled(Emitter *e, uint64_t bits) {
    ByteWriter *data = &e->sections[DATA_SECTION];
    while (data->size % 16) {
        write_le(data, 0, 4);
    }
    Label label = new_label(e);
    e->labels.items[label] = (Spot){DATA_SECTION, (uint32_t)data->size};
    write_le(data, bits, 8);
    write_le(data, 0, 8);
    return at_label(label);
}

static Operand operand_at(Location location) {
    return location.storage == IN_REGISTER ? direct(location.index)
                                           : at(RSP, location.index * (int32_t)sizeof(NativeWord));
}

static int64_t bits_of(const IrInst *constant) {
    return ir_is_wide(constant->type) ? constant->number : (uint32_t)constant->number;
}

static Operand root_of(Emitter *e, const IrInst *constant) {
    return absolute(e, (intptr_t)&e->cache->client.roots[constant->number]);
}

Operand use_operand(Emitter *e, IrValue value) {
    Location location = location_of(e, value);
    const IrInst *inst = inst_of(e, value);
    if (location.storage == IN_LITERAL && ir_is_float(inst->type)) {
        return pooled(e, (uint64_t)bits_of(inst));
    }
    if (location.storage == IN_LITERAL && inst->type == IR_REF && inst->number) {
        return root_of(e, inst);
    }
    bool is_scarce = !(registers_for(e, inst->type) & ~e->occupied & ~e->locked);
    bool stays = location.storage == IN_SLOT && (is_scarce || e->values[value].last_use <= e->position + 1);
    return stays ? operand_at(location) : direct(use_register(e, value));
}

bool is_immediate(const Emitter *e, IrValue value, int32_t *immediate) {
    const IrInst *inst = inst_of(e, value);
    *immediate = (int32_t)inst->number;
    return inst->op == IR_CONST && !ir_is_float(inst->type) && fits_32(inst->number) &&
           !(inst->type == IR_REF && inst->number);
}

static void move_literal(Emitter *e, Location to, const IrInst *constant) {
    bool is_root = constant->type == IR_REF && constant->number;
    int64_t bits = bits_of(constant);
    if (to.storage == IN_REGISTER && to.index < XMM0) {
        if (is_root) {
            int64_t address = (intptr_t)&e->cache->client.roots[constant->number];
            if (!fits_32(address)) {
                load_number(e, to.index, address);
            }
            encode(e, WIDE | X_LOAD, to.index, fits_32(address) ? absolute(e, address) : at(to.index, 0));
        } else {
            load_number(e, to.index, bits);
        }
    } else if (to.storage == IN_REGISTER) {
        encode(e, bits ? PREFIX_F2 | X_FLOAT_LOAD : X_XORPS, to.index,
               bits ? pooled(e, (uint64_t)bits) : direct(to.index));
    } else if (!is_root && fits_32(bits)) {
        encode(e, WIDE | X_STORE_IMMEDIATE, 0, operand_at(to));
        put(e, (uint64_t)bits, 4);
    } else { // every other register may be in use
        encode(e, WIDE | X_TO_XMM, FLOAT_SCRATCH, direct(SCRATCH));
        move_literal(e, in_register(SCRATCH), constant);
        encode(e, WIDE | X_STORE, SCRATCH, operand_at(to));
        encode(e, WIDE | X_FROM_XMM, FLOAT_SCRATCH, direct(SCRATCH));
    }
}

void cpu_move(Emitter *e, Location to, Location from) {
    bool to_float = to.storage == IN_REGISTER && to.index >= XMM0;
    bool from_float = from.storage == IN_REGISTER && from.index >= XMM0;
    if (from.storage == IN_NOTHING || (to.storage == from.storage && to.index == from.index)) {
        return;
    }
    if (from.storage == IN_LITERAL) {
        move_literal(e, to, inst_of(e, (IrValue)from.index));
    } else if (to.storage == IN_SLOT && from.storage == IN_SLOT) {
        cpu_move(e, in_register(FLOAT_SCRATCH), from);
        cpu_move(e, to, in_register(FLOAT_SCRATCH));
    } else if (to.storage == IN_SLOT) {
        encode(e, from_float ? PREFIX_F2 | X_FLOAT_STORE : WIDE | X_STORE, from.index, operand_at(to));
    } else if (from.storage == IN_SLOT) {
        encode(e, to_float ? PREFIX_F2 | X_FLOAT_LOAD : WIDE | X_LOAD, to.index, operand_at(from));
    } else if (from_float && !to_float) {
        encode(e, WIDE | X_FROM_XMM, from.index, direct(to.index));
    } else {
        encode(e, from_float ? X_MOVAPS : to_float ? WIDE | X_TO_XMM : WIDE | X_LOAD, to.index, direct(from.index));
    }
}
