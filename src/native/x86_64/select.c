// Accesses to memory, and the way to the code for each other instruction.
#include "native/x86_64/encode.h"

// The scratch register is left free.
static Operand address_of(Emitter *e, const IrInst *inst) {
    const IrInst *base = inst_of(e, inst->args[0]);
    const IrInst *index = inst_of(e, inst->args[1]);
    int64_t fixed = base->number + inst->access.offset;
    Operand address = base->op == IR_CONST && base->type == IR_I64 && fits_32(fixed)
                          ? at(NO_REGISTER, (int32_t)fixed)
                          : at(use_register(e, inst->args[0]), inst->access.offset);
    if (index->op != IR_CONST || index->number) {
        address.index = use_register(e, inst->args[1]);
        address.shift = inst->access.shift;
    }
    return address;
}

static uint32_t access_width(const IrInst *inst, IrType type) {
    return inst->access.flags & IR_NARROW ? 0 : width_of(type);
}

static void widen_ref(Emitter *e, const IrInst *inst, int reg) {
    encode_shift(e, WIDE, SHIFT_SHL, reg, inst->access.flags & IR_NARROW ? e->cache->client.narrow_shift : 0);
}

// Puts a value in a register as memory holds it.
static void narrow_into(Emitter *e, const IrInst *inst, int reg, IrValue value) {
    cpu_move(e, in_register(reg), location_of(e, value));
    encode_shift(e, WIDE, SHIFT_SHR, reg, inst->access.flags & IR_NARROW ? e->cache->client.narrow_shift : 0);
}

static void select_read(Emitter *e, IrValue value, const IrInst *inst) {
    static const uint32_t loads[] = {X_LOAD, X_MOVSX_8 & ~BYTE, X_MOVZX_8 & ~BYTE, X_MOVSX_16, X_MOVZX_16};
    Operand address = address_of(e, inst);
    int result = result_register(e, value, false);
    encode(e,
           ir_is_float(inst->type) ? float_prefix(inst->type) | X_FLOAT_LOAD
                                   : access_width(inst, inst->type) | loads[inst->variant],
           result, address);
    widen_ref(e, inst, result);
}

static void mark_card(Emitter *e, const IrInst *inst, Operand address) {
    if (inst->access.flags & IR_MARKS_CARD && inst->args[0] != e->fresh) {
        encode(e, WIDE | X_LEA, SCRATCH, address);
        encode_shift(e, WIDE, SHIFT_SHR, SCRATCH, e->cache->client.card_shift);
        encode(e, WIDE | X_ADD, SCRATCH, at(CONTEXT, e->cache->client.cards));
        encode(e, X_STORE_IMMEDIATE_8, 0, at(SCRATCH, 0));
        put(e, 1, 1);
    }
}

static void select_write(Emitter *e, const IrInst *inst) {
    IrValue stored = inst->args[2];
    IrType type = ir_type(e->fn, stored);
    uint32_t size = inst->variant == IR_FULL ? 4 : ir_access_size(e->fn, inst);
    uint32_t form = size == 2 ? PREFIX_66 : access_width(inst, type);
    Operand address = address_of(e, inst);
    int32_t immediate = 0;
    if (is_immediate(e, stored, &immediate)) {
        encode(e, size == 1 ? X_STORE_IMMEDIATE_8 : form | X_STORE_IMMEDIATE, 0, address);
        put(e, (uint32_t)immediate, size);
        return;
    }
    if (inst->access.flags & IR_NARROW) {
        narrow_into(e, inst, SCRATCH, stored);
        encode(e, X_STORE, SCRATCH, address);
    } else {
        encode(e,
               ir_is_float(type) ? float_prefix(type) | X_FLOAT_STORE
               : size == 1       ? X_STORE_8
                                 : form | X_STORE,
               use_register(e, stored), address);
    }
    mark_card(e, inst, address);
}

static void select_exchange(Emitter *e, IrValue value, const IrInst *inst) {
    claim_registers(e, REGISTER(RAX));
    Operand address = address_of(e, inst);
    narrow_into(e, inst, RAX, inst->args[2]);
    narrow_into(e, inst, SCRATCH, inst->args[3]);
    put(e, X_LOCK, 1);
    encode(e, access_width(inst, inst->type) | X_CMPXCHG, SCRATCH, address);
    widen_ref(e, inst, RAX);
    mark_card(e, inst, address);
    hold(e, value, RAX);
}

// The CPU itself keeps every other order.
static void select_fence(Emitter *e, const IrInst *inst) {
    if (inst->number) {
        put(e, X_LOCK, 1);
        encode_immediate(e, X_ADD, at(RSP, -64), 0);
    }
}

void cpu_instruction(Emitter *e, IrValue value) {
    const IrInst *inst = inst_of(e, value);
    switch (inst->op) {
    case IR_PARAM: select_parameter(e, value); break;
    case IR_CMP:
    case IR_SELECT: select_comparison(e, value); break;
    case IR_READ: select_read(e, value, inst); break;
    case IR_WRITE: select_write(e, inst); break;
    case IR_EXCHANGE: select_exchange(e, value, inst); break;
    case IR_FENCE: select_fence(e, inst); break;
    case IR_GUARD: select_guard(e, inst); break;
    case IR_POLL: select_poll(e, inst); break;
    case IR_ALLOCATE: select_allocation(e, value); break;
    case IR_CALL: select_call(e, value); break;
    case IR_JUMP: follow_edge(e, ir_block(e->fn, e->block)->succs.items[0]); break;
    case IR_BRANCH: select_branch(e, inst); break;
    case IR_SWITCH: select_switch(e, inst); break;
    case IR_RETURN: select_return(e, inst); break;
    case IR_UNREACHABLE: put(e, X_TRAP, 1); break;
    default: select_arithmetic(e, value);
    }
}
