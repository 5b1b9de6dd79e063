// The ways between C and compiled code.
#include "native/x86_64/encode.h"

#include <string.h>

// Below the return address, by register. One word more keeps the stack aligned.
enum { WORD = sizeof(NativeWord), SAVED_WORDS = REGISTER_COUNT + 1, REGISTER_ARGUMENTS = 6 };

NativeWord *native_saved_register(NativeFrame frame, uint32_t reg) { return (NativeWord *)frame - SAVED_WORDS + reg; }

NativeWord native_saved_result(NativeFrame frame) { return *native_saved_register(frame, RAX); }

// Those from registers, a word to align the stack, the return address, and then the rest.
void native_copy_arguments(NativeWord *to, const NativeWord *args, uint32_t count) {
    memcpy(to, args, REGISTER_ARGUMENTS * WORD);
    for (uint32_t i = REGISTER_ARGUMENTS; i < count; i++) {
        to[i] = args[i + 2];
    }
}

static const char *address(const Emitter *e) { return cache_next(e->cache) + here(e).offset; }

static void go_to(Emitter *e, uint8_t opcode, const char *target) {
    put(e, opcode, 1);
    put(e, (uint64_t)(target - address(e) - 4), 4);
}

// Leaves the frame in RSI, and the context in RDI.
static void note_frame(Emitter *e, int32_t words_below) {
    encode(e, WIDE | X_LEA, RSI, at(RSP, words_below * WORD));
    encode(e, WIDE | X_LOAD, RDI, at(CONTEXT, e->cache->client.record));
    encode(e, WIDE | X_STORE, RSI, at(RDI, e->cache->client.frame_offset));
    encode(e, WIDE | X_LOAD, RDI, direct(CONTEXT));
}

static void save_all(Emitter *e) {
    encode_immediate(e, WIDE | X_SUB, direct(RSP), SAVED_WORDS * WORD);
    EACH_REGISTER(reg, cpu_registers.allocatable) { cpu_move(e, in_slot((int32_t)reg), in_register((int)reg)); }
    note_frame(e, SAVED_WORDS);
}

static void call_c(Emitter *e, intptr_t function) {
    load_number(e, RAX, function);
    encode(e, X_INDIRECT, INDIRECT_CALL, direct(RAX));
}

static void return_or_leave(Emitter *e, const NativeStubs *stubs, int32_t words_below) {
    encode_immediate(e, WIDE | X_ADD, direct(RSP), words_below * WORD);
    encode_immediate(e, WIDE | X_CMP, at(CONTEXT, e->cache->client.exception), 0);
    uint32_t raised = skip_if(e, CC_NE);
    put(e, X_RET, 1);
    land(e, raised);
    go_to(e, X_JUMP, stubs->leave);
}

static void emit_leave(Emitter *e, NativeStubs *stubs) {
    stubs->leave = address(e);
    save_all(e);
    call_c(e, (intptr_t)e->cache->client.leave);
    encode(e, WIDE | X_LOAD, RSP, direct(RDX));
    put(e, X_RET, 1);
    stubs->divert = address(e);
    go_to(e, X_CALL, stubs->leave);
    stubs->diverted = address(e);
    put(e, X_TRAP, 1);
}

static void emit_routine(Emitter *e, NativeStubs *stubs) {
    stubs->routine = address(e);
    save_all(e);
    encode_immediate(e, WIDE | X_ADD, direct(RSI), WORD);
    encode(e, X_INDIRECT, INDIRECT_CALL, direct(SCRATCH));
    encode(e, WIDE | X_LOAD, SCRATCH, direct(RAX));
    EACH_REGISTER(reg, cpu_registers.allocatable) { cpu_move(e, in_register((int)reg), in_slot((int32_t)reg)); }
    return_or_leave(e, stubs, SAVED_WORDS);
}

static void emit_forward(Emitter *e, NativeStubs *stubs) {
    stubs->forward = address(e);
    encode_immediate(e, WIDE | X_SUB, direct(RSP), (REGISTER_ARGUMENTS + 1) * WORD);
    for (int32_t i = 0; i < REGISTER_ARGUMENTS; i++) {
        cpu_move(e, in_slot(i), in_register(cpu_registers.arguments[i]));
    }
    note_frame(e, REGISTER_ARGUMENTS + 1);
    encode(e, WIDE | X_LOAD, RSI, direct(SCRATCH));
    encode(e, WIDE | X_LOAD, RDX, direct(RSP));
    call_c(e, (intptr_t)e->cache->client.forward);
    return_or_leave(e, stubs, REGISTER_ARGUMENTS + 1);
}

// It always reads as many words as there are registers for.
static void emit_enter(Emitter *e, NativeStubs *stubs) {
    static const int kept[] = {RBX, RBP, R12, R13, R14, R15};
    enum { FIRST_KEPT = NATIVE_ARGUMENT_LIMIT - REGISTER_ARGUMENTS, WORDS = (FIRST_KEPT + COUNT_OF(kept)) | 1 };
    stubs->enter = (NativeWord(*)(void *, const void *, const void *, size_t))(uintptr_t)address(e);
    encode_immediate(e, WIDE | X_SUB, direct(RSP), WORDS * WORD);
    for (int32_t i = 0; i < (int32_t)COUNT_OF(kept); i++) {
        cpu_move(e, in_slot(FIRST_KEPT + i), in_register(kept[i]));
    }
    encode(e, WIDE | X_LOAD, CONTEXT, direct(RDI));
    encode(e, WIDE | X_LOAD, SCRATCH, direct(RSI));
    encode(e, WIDE | X_LOAD, RBX, direct(RDX));
    Label next = new_label(e);
    place_label(e, next);
    encode_immediate(e, WIDE | X_SUB, direct(RCX), 1);
    encode_immediate(e, WIDE | X_CMP, direct(RCX), REGISTER_ARGUMENTS);
    uint32_t copied = skip_if(e, CC_L);
    encode(e, WIDE | X_LOAD, RAX, indexed(RBX, RCX, 3));
    encode(e, WIDE | X_STORE, RAX, (Operand){OPERAND_MEMORY, RSP, RCX, 3, -REGISTER_ARGUMENTS * WORD});
    cpu_jump(e, next);
    land(e, copied);
    for (int32_t i = 0; i < REGISTER_ARGUMENTS; i++) {
        encode(e, WIDE | X_LOAD, cpu_registers.arguments[i], at(RBX, i * WORD));
    }
    encode(e, X_INDIRECT, INDIRECT_CALL, direct(SCRATCH));
    stubs->entered = address(e);
    for (int32_t i = 0; i < (int32_t)COUNT_OF(kept); i++) {
        cpu_move(e, in_register(kept[i]), in_slot(FIRST_KEPT + i));
    }
    encode_immediate(e, WIDE | X_ADD, direct(RSP), WORDS * WORD);
    put(e, X_RET, 1);
}

void cpu_stubs(Emitter *e, NativeStubs *stubs) {
    emit_leave(e, stubs);
    emit_routine(e, stubs);
    emit_forward(e, stubs);
    emit_enter(e, stubs);
}
