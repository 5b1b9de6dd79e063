// The calling convention. Arguments go in the registers that C uses and then on the stack, a callee's record in the
// scratch register, and the result in RAX.
#include "native/x86_64/encode.h"

static const int8_t argument_registers[] = {RDI, RSI, RDX, RCX, R8, R9};

#define FLOATS (0x7fffU << XMM0)
#define ARGUMENTS (REGISTER(RDI) | REGISTER(RSI) | REGISTER(RDX) | REGISTER(RCX) | REGISTER(R8) | REGISTER(R9))
#define KEPT_BY_C (REGISTER(RBX) | REGISTER(RBP) | REGISTER(R12) | REGISTER(R13) | REGISTER(R14))

const CpuRegisters cpu_registers = {
    .allocatable = REGISTER(RAX) | REGISTER(R10) | ARGUMENTS | KEPT_BY_C | FLOATS,
    .few = REGISTER(RAX) | REGISTER(RCX) | REGISTER(RDX) | REGISTER(RBX) | 7U << XMM0,
    .context = CONTEXT,
    .scratch = SCRATCH,
    .arguments = argument_registers,
    .argument_count = COUNT_OF(argument_registers),
};

static void note_frame_size_use(Emitter *e) {
    VEC_PUSH(e->arena, &e->frame_size_uses, (Spot){e->section, here(e).offset - 4});
}

static void adjust_stack(Emitter *e, Opcode direction) {
    encode(e, WIDE | 0x81, direction >> 3, direct(RSP));
    put(e, 0, 4);
    note_frame_size_use(e);
}

void cpu_prologue(Emitter *e) {
    adjust_stack(e, X_SUB);
    EACH_REGISTER(reg, e->occupied) {
        if (ir_type(e->fn, e->holders[reg]) == IR_I32) {
            encode(e, X_LOAD, (int)reg, direct((int)reg));
        }
    }
}

void select_parameter(Emitter *e, IrValue value) {
    enum { FAR = 1024 }; // makes the offset take 32 bits
    const IrInst *inst = inst_of(e, value);
    int32_t word = (int32_t)inst->number - (int32_t)cpu_registers.argument_count;
    if (word >= 0) {
        encode(e, width_of(inst->type) | X_LOAD, result_register(e, value, true), at(RSP, FAR));
        e->sections[e->section].size -= 4;
        put(e, (word + 1) * sizeof(NativeWord), 4);
        note_frame_size_use(e);
    }
}

void select_return(Emitter *e, const IrInst *inst) {
    if (inst->arg_count) {
        cpu_move(e, in_register(RAX), location_of(e, inst->args[0]));
    }
    adjust_stack(e, X_ADD);
    put(e, X_RET, 1);
}

// The result is left in the scratch register.
static void call_routine(Emitter *e, int64_t routine, const IrValue *args, uint32_t count) {
    for (uint32_t i = 0; i + 1 < count; i++) {
        cpu_move(e, in_slot((int32_t)i), location_of(e, args[i]));
    }
    load_number(e, SCRATCH, routine);
    transfer(e, X_CALL, e->cache->stubs.routine);
    add_site(e, site_record(e, args[count - 1], true));
}

void select_poll(Emitter *e, const IrInst *inst) {
    Label slow = new_label(e);
    Label done = new_label(e);
    encode(e, WIDE | X_CMP, RSP, at(CONTEXT, e->cache->client.stack_limit));
    jump_if(e, CC_B, slow);
    place_label(e, done);
    e->section = SIDE_SECTION;
    place_label(e, slow);
    call_routine(e, (intptr_t)e->cache->client.poll, inst->args, 1);
    cpu_jump(e, done);
    e->section = MAIN_SECTION;
}

void select_allocation(Emitter *e, IrValue value) {
    enum { SURELY_YOUNG = 1024 };
    const IrInst *inst = inst_of(e, value);
    const NativeClient *client = &e->cache->client;
    int32_t size = 0;
    bool is_fixed = is_immediate(e, inst->args[0], &size);
    Operand end = is_fixed ? at(0, size) : indexed(0, use_register(e, inst->args[0]), 0);
    int object = end.base = temporary_register(e, IR_REF);
    Label slow = new_label(e);
    Label done = new_label(e);
    encode(e, WIDE | X_LOAD, object, at(CONTEXT, client->allocation_next));
    encode(e, WIDE | X_LEA, SCRATCH, end);
    encode(e, WIDE | X_CMP, SCRATCH, at(CONTEXT, client->allocation_end));
    jump_if(e, CC_A, slow);
    encode(e, WIDE | X_STORE, SCRATCH, at(CONTEXT, client->allocation_next));
    place_label(e, done);
    e->section = SIDE_SECTION;
    place_label(e, slow);
    call_routine(e, (intptr_t)client->allocate, inst->args, inst->arg_count);
    encode(e, WIDE | X_LOAD, object, direct(SCRATCH));
    cpu_jump(e, done);
    e->section = MAIN_SECTION;
    hold(e, value, object);
    e->fresh = is_fixed && size <= SURELY_YOUNG ? value : IR_NONE;
}

static void pass_arguments(Emitter *e, const IrInst *call, bool is_c) {
    uint32_t words = 0;
    uint32_t floats = 0;
    for (uint32_t i = 1; i < call->arg_count && ir_type(e->fn, call->args[i]) != IR_FRAME; i++) {
        Location from = location_of(e, call->args[i]);
        if (is_c && ir_is_float(ir_type(e->fn, call->args[i]))) {
            add_move(e, in_register(XMM0 + (int)floats++), from);
            continue;
        }
        uint32_t count = cpu_registers.argument_count;
        add_move(e, words < count ? in_register(argument_registers[words]) : in_slot((int32_t)(words - count)), from);
        words++;
    }
    // The scratch register may be needed for the moves, so the callee waits in RAX.
    Location callee = location_of(e, call->args[0]);
    if (callee.storage == IN_REGISTER) {
        add_move(e, in_register(RAX), callee);
        callee = in_register(RAX);
    }
    flush_moves(e);
    cpu_move(e, in_register(SCRATCH), callee);
}

void select_call(Emitter *e, IrValue value) {
    const IrInst *inst = inst_of(e, value);
    bool is_c = inst->symbol->linkage == IR_LINK_HELPER;
    if (inst->symbol->linkage == IR_LINK_CONTEXT) {
        call_routine(e, inst_of(e, inst->args[0])->number, inst->args + 1, inst->arg_count - 1);
        if (inst->type != IR_VOID) {
            encode(e, width_of(inst->type) | X_LOAD, result_register(e, value, true), direct(SCRATCH));
        }
        return;
    }
    RegisterSet lost = cpu_registers.allocatable & ~(is_c ? KEPT_BY_C : 0);
    save_registers(e, lost);
    pass_arguments(e, inst, is_c);
    forget_registers(e, lost);
    encode(e, X_INDIRECT, INDIRECT_CALL, is_c ? direct(SCRATCH) : at(SCRATCH, e->cache->client.code_offset));
    if (!is_c) {
        add_site(e, site_record(e, inst->args[inst->arg_count - 1], true));
    }
    if (inst->type == IR_I32) {
        encode(e, X_LOAD, RAX, direct(RAX));
    } else if (ir_is_float(inst->type) && !is_c) {
        cpu_move(e, in_register(XMM0), in_register(RAX));
    }
    if (inst->type != IR_VOID) {
        hold(e, value, ir_is_float(inst->type) ? XMM0 : RAX);
    }
}
