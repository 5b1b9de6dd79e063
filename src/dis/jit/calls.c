// Frames, calls and returns, as thread.h and call.h have them.
#include "dis/jit/unit.h"

#include <ctype.h>

// A frame with more takes a call.
enum { CLEARED_POINTERS = 32, RELEASED_POINTERS = 8 };

static IrValue top_record(Unit *u) { return host_get(u, IR_I64, running_thread(u), offsetof(Thread, top), ALIAS_TOP); }

static IrValue record_word(Unit *u, IrValue record, size_t offset) {
    return host_get(u, IR_I32, record, offset, ALIAS_RECORD);
}

// A frame's type and flags, which lie side by side.
static IrValue type_and_flags(Unit *u, uint16_t type, uint16_t flags) {
    Frame frame = {.type = type, .flags = flags | (shapes[type].pointer_count ? FRAME_HAS_POINTERS : 0)};
    int32_t word;
    memcpy(&word, (uint8_t *)&frame + offsetof(Frame, type), sizeof word);
    return ir_i32(&u->b, word);
}

static IrValue fuel_of(Unit *u) { return ir_read(&u->vars, u->b.block, FUEL_VARIABLE); }

static bool is_given(const Unit *u, uint32_t offset) {
    bool is_found = false;
    VEC_EACH(argument, &u->arguments) {
        is_found |= argument->offset == (int32_t)offset && argument->size >= sizeof(Ref);
    }
    return is_found;
}

static void note_call(Unit *u, IrValue record) {
    host_put(u, record, offsetof(Frame, resume), ALIAS_RECORD, host_address(u, u->pc + 1));
    host_put(u, record, offsetof(Frame, caller_base), ALIAS_RECORD, ir_unary(&u->b, IR_LOW, IR_I32, u->fp));
}

// A frame that was put off is made as called.
static void fill_frame(Unit *u, uint16_t type, IrValue record, IrValue base, IrValue limit) {
    const Shape *shape = &shapes[type];
    host_put(u, running_thread(u), offsetof(Thread, top), ALIAS_TOP, record);
    host_put(u, record, offsetof(Frame, base), ALIAS_RECORD, base);
    host_put(u, record, offsetof(Frame, end), ALIAS_RECORD, ir_immediate(&u->b, IR_ADD, base, frame_size(shape)));
    host_put(u, record, offsetof(Frame, limit), ALIAS_RECORD, limit);
    host_put(u, record, offsetof(Frame, type), ALIAS_RECORD, type_and_flags(u, type, u->making ? 0 : FRAME_UNCALLED));
    if (u->making) {
        note_call(u, record);
    }
    for (uint32_t i = 0; i < shape->pointer_count; i++) {
        if (!is_given(u, shape->pointers[i])) {
            word_put(u, base, (int32_t)shape->pointers[i], ALIAS_HEAP, ir_i32(&u->b, 0));
        }
    }
}

static IrValue push_slowly(Unit *u, uint16_t type) {
    IrValue caller = u->making ? ir_unary(&u->b, IR_LOW, IR_I32, u->fp) : ir_i32(&u->b, 0);
    return CALL_C(u, IR_I32, EFFECTS, jit_push_frame, host_address(u, u->pc), ir_i32(&u->b, type), caller);
}

static IrValue push_frame(Unit *u, uint16_t type) {
    if (shapes[type].pointer_count > CLEARED_POINTERS) {
        return push_slowly(u, type);
    }
    IrBuilder *b = &u->b;
    IrValue below = top_record(u), record = ir_immediate(b, IR_ADD, below, sizeof(Frame));
    IrValue base = record_word(u, below, offsetof(Frame, end)), limit = record_word(u, below, offsetof(Frame, limit));
    IrValue last = host_get(u, IR_I64, running_thread(u), offsetof(Thread, frames_end), ALIAS_MACHINE);
    IrBlockId has_record = fork_if(u, IR_EQ, record, last, RARELY), no_record = switch_to(u, has_record);
    IrBlockId has_room =
        fork_if(u, IR_ULE, ir_binary(b, IR_SUB, limit, base), ir_i32(b, frame_size(&shapes[type])), RARELY);
    join(u, no_record);
    IrValue pushed = push_slowly(u, type);
    IrBlockId slow = switch_to(u, has_room);
    fill_frame(u, type, record, base, limit);
    return join_values(u, base, slow, pushed);
}

// Whether it leaves the new frame alone but for writing arguments, and can't free anything.
static bool only_gives_arguments(const Instruction *pc, int32_t slot) {
    bool does = pc->opcode == DIS_LEA ? pc->modes[DIS_SOURCE] != DIS_IMMEDIATE : is_plain(pc) && !pc->target;
    for (int i = 0; i < DIS_OPERAND_COUNT; i++) {
        bool names_slot = (pc->modes[i] == DIS_FP || pc->modes[i] == DIS_VIA_FP) && pc->values[i] == slot;
        bool is_argument = names_slot && pc->modes[i] == DIS_VIA_FP && islower(role_of(pc, i));
        does &= is_argument || (!names_slot && role_of(pc, i) != 'p');
    }
    return does;
}

static bool can_put_off(const Unit *u) {
    int32_t slot = u->pc->values[DIS_DESTINATION];
    const Instruction *pc = u->pc + 1;
    while (!u->steps[number_of(u, pc)]->starts_block && only_gives_arguments(pc, slot)) {
        pc++;
    }
    return u->pc->modes[DIS_DESTINATION] == DIS_FP && !u->steps[number_of(u, pc)]->starts_block &&
           pc->opcode == DIS_CALL && pc->modes[DIS_SOURCE] == DIS_FP && pc->values[DIS_SOURCE] == slot;
}

void translate_frame(Unit *u, int detail) {
    (void)detail;
    bool is_put_off = can_put_off(u);
    operand_put(u, DIS_DESTINATION, is_put_off ? ir_i32(&u->b, 0) : known_address(u, push_frame(u, u->pc->type)));
    u->making = is_put_off ? u->pc : NULL;
}

static void call_start(Unit *u, IrValue start, IrValue frame, IrValue data) {
    static const uint8_t types[] = {IR_I64, IR_I64, IR_I64, IR_I32, IR_FRAME, IR_I32};
    static const IrSymbol symbol = {NULL, "start", IR_LINK_INDIRECT, EFFECTS, {types, 5}, {types + 5, 1}};
    IrValue args[] = {start, ir_unary(&u->b, IR_ZEXT, IR_I64, frame), data, fuel_of(u), ir_undef(u->b.fn, IR_FRAME)};
    IrValue fuel = ir_call(&u->b, &symbol, args);
    ir_write(&u->vars, u->b.block, FUEL_VARIABLE, fuel);
    stop_if(u, IR_LT, fuel, ir_i32(&u->b, 0));
}

static void finish_call(Unit *u, IrValue frame) {
    call_start(u, host_address(u, start_linked(u->pc->target->start)), frame, u->mp);
    reload_after(u);
}

static void make_and_call(Unit *u) {
    IrValue frame = push_frame(u, u->making->type);
    VEC_EACH(argument, &u->arguments) {
        place_put(u, place_at(u, frame, argument->offset, ALIAS_HEAP, argument->role), argument->value);
        if (argument->role == 'p') {
            emit_retain(u, argument->value);
        }
    }
    finish_call(u, frame);
}

static void call_put_off(Unit *u) {
    const Instruction *making = u->making;
    Shortcut shortcut;
    u->making = NULL;
    take_shortcuts(u, &shortcut);
    if (shortcut.abandoned.count) {
        u->making = making;
        join_all(u, &shortcut.abandoned);
        make_and_call(u);
        VEC_PUSH(u->arena, &shortcut.returned, u->b.block);
    }
    join_all(u, &shortcut.returned);
    u->making = NULL;
    u->arguments.count = 0;
}

void translate_call(Unit *u, int detail) {
    (void)detail;
    if (u->making) {
        call_put_off(u);
        return;
    }
    IrBuilder *b = &u->b;
    IrValue frame = operand_get(u, DIS_SOURCE), record = top_record(u);
    IrValue word = record_word(u, record, offsetof(Frame, type)),
            uncalled = type_and_flags(u, SHAPE_EMPTY, FRAME_UNCALLED);
    require(u, IR_EQ, record_word(u, record, offsetof(Frame, base)), frame, FAULT_INSTRUCTION, frame);
    require(u, IR_NE, ir_binary(b, IR_AND, word, uncalled), ir_i32(b, 0), FAULT_INSTRUCTION, frame);
    host_put(u, record, offsetof(Frame, type), ALIAS_RECORD, ir_binary(b, IR_XOR, word, uncalled));
    note_call(u, record);
    finish_call(u, frame);
}

void translate_module_frame(Unit *u, int detail) {
    (void)detail;
    IrValue module = operand_get(u, DIS_SOURCE), index = operand_get(u, DIS_MIDDLE);
    IrValue frame = CALL_C(u, IR_I32, EFFECTS, jit_push_module_frame, host_address(u, u->pc), module, index);
    operand_put(u, DIS_DESTINATION, known_address(u, frame));
}

void translate_module_call(Unit *u, int detail) {
    (void)detail;
    IrValue module = operand_get(u, DIS_DESTINATION), index = operand_get(u, DIS_MIDDLE),
            frame = operand_get(u, DIS_SOURCE);
    IrValue caller = ir_unary(&u->b, IR_LOW, IR_I32, u->fp), stopped = ir_const(u->b.fn, IR_I64, BUILTIN_STOPPED);
    IrValue start = CALL_C(u, IR_I64, EFFECTS, jit_call_module, host_address(u, u->pc), module, index, frame, caller);
    IrBlockId built_in = fork_if(u, IR_UGT, start, stopped, EVENLY);
    IrValue instance = host_get(u, IR_I64, running_thread(u), offsetof(Thread, instance), ALIAS_MACHINE);
    IrValue data = host_get(u, IR_I32, instance, offsetof(Instance, data), ALIAS_MACHINE);
    call_start(u, start, frame, ir_unary(&u->b, IR_ZEXT, IR_I64, data));
    IrBlockId called = switch_to(u, built_in);
    stop_if(u, IR_EQ, start, stopped);
    join(u, called);
    reload_after(u);
}

static void return_quickly(Unit *u, IrValue record) {
    const Shape *shape = &shapes[u->frame_type];
    host_put(u, running_thread(u), offsetof(Thread, top), ALIAS_TOP,
             ir_immediate(&u->b, IR_SUB, record, sizeof(Frame)));
    for (uint32_t i = 0; i < shape->pointer_count; i++) {
        Place pointer = {.base = u->fp, .offset = (int32_t)shape->pointers[i], .alias = u->frame_alias, .role = 'p'};
        emit_release(u, place_get(u, pointer));
    }
    ir_return(&u->b, &(IrValue){fuel_of(u)});
}

void translate_return(Unit *u, int detail) {
    (void)detail;
    if (shapes[u->frame_type].pointer_count <= RELEASED_POINTERS) {
        IrValue record = top_record(u);
        IrBlockId unusual = fork_if(u, IR_EQ, record_word(u, record, offsetof(Frame, type)),
                                    type_and_flags(u, u->frame_type, 0), 1 - RARELY);
        return_quickly(u, record);
        u->b.block = unusual;
    }
    ir_return(&u->b, &(IrValue){CALL_C(u, IR_I32, EFFECTS, jit_return, host_address(u, u->pc), fuel_of(u))});
}
