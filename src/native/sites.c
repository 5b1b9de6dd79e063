// What the runtime must know of a frame at each place where it calls out. Equal records are kept once.
//
//   site    | state | set of registers with references | count | the words with references ...
//   state   | outer state | owner | position | count | slot, place ...
//   place   | number (any size) | is a reference (1) | kind (2) |
//
// Each field is a number in groups of 7 bits, low ones first. A record is named by its offset plus one.
#include "native/emitter.h"

typedef enum { AT_REGISTER, AT_WORD, IS_CONSTANT, IS_VIRTUAL } PlaceKind;

enum { KIND_MASK = 3, REF_BIT = 4, NUMBER_SHIFT = 3 };

static void put_number(Emitter *e, uint64_t number) {
    uint8_t bytes[10];
    size_t size = 0;
    for (; number >= 0x80; number >>= 7) {
        bytes[size++] = (uint8_t)(number | 0x80);
    }
    bytes[size++] = (uint8_t)number;
    write_bytes(&e->record, bytes, size);
}

static inline uint64_t get_number(const uint8_t **at) {
    uint64_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = *(*at)++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) {
            return number;
        }
    }
}

static uint32_t finish_record(Emitter *e) {
    uint32_t name = string_map_get(&e->record_offsets, e->record.data, e->record.size);
    if (name == MAP_ABSENT) {
        name = (uint32_t)e->records.size + 1;
        string_map_put(e->arena, &e->record_offsets, e->record.data, e->record.size, name);
        write_bytes(&e->records, e->record.data, e->record.size);
    }
    e->record.size = 0;
    return name;
}

// A constant's bits follow its place.
static void put_place(Emitter *e, IrValue value) {
    const IrInst *inst = inst_of(e, value);
    const ValueInfo *info = &e->values[value];
    uint32_t ref = inst->type == IR_REF ? REF_BIT : 0;
    if (ir_is_literal(inst)) {
        put_number(e, ref | IS_CONSTANT);
        put_number(e, ir_is_wide(inst->type) ? (uint64_t)inst->number : (uint32_t)inst->number);
    } else if (inst->op == IR_VIRTUAL) {
        put_number(e, (uint64_t)value << NUMBER_SHIFT | ref | IS_VIRTUAL);
    } else if (info->is_saved) {
        put_number(e, (uint64_t)info->slot << NUMBER_SHIFT | ref | AT_WORD);
    } else {
        put_number(e, (uint64_t)info->reg << NUMBER_SHIFT | ref | AT_REGISTER);
    }
}

static uint32_t state_record(Emitter *e, IrValue state) {
    const IrInst *inst = inst_of(e, state);
    if (inst->op != IR_STATE) {
        return 0;
    }
    const IrFrame *frame = &e->fn->frames.items[inst->number];
    put_number(e, state_record(e, inst->args[0]));
    put_number(e, frame->owner);
    put_number(e, frame->position);
    put_number(e, inst->arg_count - 1);
    for (uint32_t i = 1; i < inst->arg_count; i++) {
        put_number(e, frame->slots[i - 1]);
        put_place(e, inst->args[i]);
    }
    return finish_record(e);
}

static bool is_live_ref(const Emitter *e, IrValue value) {
    return ir_type(e->fn, value) == IR_REF && !is_last_use(e, value);
}

uint32_t site_record(Emitter *e, IrValue state, bool has_refs) {
    put_number(e, state_record(e, state));
    if (has_refs) {
        RegisterSet registers = 0;
        uint32_t count = 0;
        EACH_REGISTER(reg, e->occupied) { registers |= is_live_ref(e, e->holders[reg]) ? REGISTER(reg) : 0; }
        VEC_EACH(value, &e->saved) {
            count += is_live_ref(e, *value);
        }
        put_number(e, registers);
        put_number(e, count);
        VEC_EACH(value, &e->saved) {
            if (is_live_ref(e, *value)) {
                put_number(e, (uint64_t)e->values[*value].slot);
            }
        }
        e->fresh = IR_NONE;
    }
    return finish_record(e);
}

void add_site(Emitter *e, uint32_t record) { VEC_PUSH(e->arena, &e->sites, (PendingSite){here(e), record}); }

static const uint8_t *find_site(const NativeCode *code, const void *address) {
    uint32_t offset = (uint32_t)((const char *)address - code->start);
    const NativeSite *site = code->sites;
    for (uint32_t count = code->site_count; count > 1; count -= count / 2) {
        site += site[count / 2].offset <= offset ? count / 2 : 0;
    }
    return code->records + site->record - 1;
}

static NativeWord *frame_word(NativeFrame frame, uint64_t index) { return (NativeWord *)(frame + 1) + index; }

void native_visit_refs(const NativeCode *code, NativeFrame frame, const void *address, void (*visit)(void **)) {
    const uint8_t *at = find_site(code, address);
    get_number(&at);
    EACH_REGISTER(reg, (RegisterSet)get_number(&at)) { visit((void **)native_saved_register(frame, reg)); }
    for (uint64_t count = get_number(&at); count > 0; count--) {
        visit((void **)frame_word(frame, get_number(&at)));
    }
}

bool native_state_outer(NativeState *state) {
    if (!state->outer) {
        return false;
    }
    state->next = state->records + state->outer - 1;
    state->outer = (uint32_t)get_number(&state->next);
    state->owner = (uint32_t)get_number(&state->next);
    state->position = (uint32_t)get_number(&state->next);
    state->count = (uint32_t)get_number(&state->next);
    return true;
}

NativeState native_state(const NativeCode *code, const void *address) {
    const uint8_t *at = find_site(code, address);
    NativeState state = {.records = code->records, .outer = (uint32_t)get_number(&at)};
    native_state_outer(&state);
    return state;
}

NativeValue native_state_value(NativeState *state, const NativeClient *client, NativeFrame frame) {
    state->count--;
    NativeValue value = {.slot = (uint16_t)get_number(&state->next)};
    uint64_t place = get_number(&state->next);
    value.is_ref = place & REF_BIT;
    value.word = place >> NUMBER_SHIFT;
    switch (place & KIND_MASK) {
    case AT_REGISTER: value.word = *native_saved_register(frame, (uint32_t)value.word); break;
    case AT_WORD: value.word = *frame_word(frame, value.word); break;
    case IS_VIRTUAL: value.is_virtual = true; break;
    default:
        value.word = get_number(&state->next);
        value.word = value.is_ref && value.word ? (uintptr_t)client->roots[value.word] : value.word;
    }
    return value;
}
