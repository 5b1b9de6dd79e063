// Shifts and masks give unknown values even from constants, so that a table's index is never known in one pass
// over a loop and unknown in the next.
#include "translate/values.h"

#define UNKNOWN ((Value){0})

// A global offset table any bigger is cut into several, each with its own gp.
enum { GOT_REACH = 0x10000 };

static Value constant(uint32_t number) { return (Value){.kind = VALUE_CONSTANT, .number = number}; }

static Value entry_value(unsigned reg) { return (Value){.kind = VALUE_ENTRY, .number = reg}; }

void state_on_entry(State *state, const Guest *guest, uint32_t address) {
    *state = (State){.fp_unchanged = REGS_CALLEE_SAVED.fp};
    for (unsigned reg = 0; reg < MIPS_REG_COUNT; reg++) {
        if (regs_has(REGS_CALLEE_SAVED, reg) || reg == MIPS_REG_RA) {
            state->regs[reg] = entry_value(reg);
        }
    }
    state->regs[MIPS_REG_ZERO] = constant(0);
    state->regs[MIPS_REG_T9] = constant(address);
    state->regs[MIPS_REG_GP] = guest->image.gp ? constant(guest->image.gp) : UNKNOWN;
    state->regs[MIPS_REG_SP] = (Value){.kind = VALUE_FRAME};
}

static Value slot_value(const State *state, int32_t offset) {
    for (uint32_t i = 0; i < state->slot_count; i++) {
        if (state->slots[i].offset == offset) {
            return state->slots[i].value;
        }
    }
    return UNKNOWN;
}

static void set_slot(State *state, int32_t offset, Value value) {
    for (uint32_t i = 0; i < state->slot_count; i++) {
        if (state->slots[i].offset == offset) {
            state->slots[i] = state->slots[--state->slot_count];
            break;
        }
    }
    if (value.kind != VALUE_UNKNOWN && state->slot_count < KNOWN_SLOTS) {
        state->slots[state->slot_count++] = (KnownSlot){offset, value};
    }
}

static Value sum(Tracker *tracker, Value x, Value y) {
    if (x.kind == VALUE_CONSTANT && y.kind != VALUE_CONSTANT) {
        return sum(tracker, y, x);
    }
    if (y.kind != VALUE_CONSTANT) {
        return x.kind == VALUE_INDEXED ? x : y.kind == VALUE_INDEXED ? y : UNKNOWN;
    }
    if (y.number == 0 && !y.guessed) {
        return x;
    }
    x.guessed |= y.guessed;
    if (x.kind == VALUE_CONSTANT || x.kind == VALUE_INDEXED || (x.kind == VALUE_FRAME && !x.guessed)) {
        x.number += y.number;
        return x;
    }
    bool adds_gp = range_has(tracker->guest->got, y.number - 0x7ff0); // which may itself lie past all data
    if (x.kind == VALUE_ELEMENT && adds_gp) {
        tracker->element_gp = y.number;
        x.kind = VALUE_ELEMENT_GP;
        return x;
    }
    bool is_address = adds_gp || elf_image_segment_at(&tracker->guest->image, y.number) || y.number % 0x10000 == 0;
    return is_address && x.kind != VALUE_FRAME ? (Value){VALUE_INDEXED, y.guessed, 0, y.number} : UNKNOWN;
}

static Value bitwise_or(Value x, Value y) {
    if (x.kind == VALUE_CONSTANT && y.kind == VALUE_CONSTANT) {
        return (Value){VALUE_CONSTANT, x.guessed || y.guessed, 0, x.number | y.number};
    }
    return value_is(y, VALUE_CONSTANT, 0) && !y.guessed   ? x
           : value_is(x, VALUE_CONSTANT, 0) && !x.guessed ? y
                                                          : UNKNOWN;
}

static uint16_t load_number(Tracker *tracker, uint32_t pc) {
    uint32_t i = 0;
    while (i < tracker->loads.count && tracker->loads.items[i] != pc) {
        i++;
    }
    if (i == tracker->loads.count) {
        VEC_PUSH(tracker->arena, &tracker->loads, pc);
    }
    return i < UINT16_MAX ? (uint16_t)(i + 1) : 0;
}

static bool may_be_jump_table(const Guest *guest, uint32_t address) {
    uint32_t entry = 0;
    return elf_image_word(&guest->image, address, &entry) && (range_has(guest->text, entry) || (int32_t)entry < 0);
}

static Value load_word(Tracker *tracker, const State *state, Step *step, Value address) {
    uint64_t bits = 0;
    const Guest *guest = tracker->guest;
    if (mips_rs(step->word) == MIPS_REG_GP && address.kind != VALUE_CONSTANT && guest->image.gp &&
        guest->got.end - guest->got.start <= GOT_REACH) {
        address = (Value){VALUE_CONSTANT, true, 0, guest->image.gp + (uint32_t)mips_simm(step->word)};
    }
    if (address.kind == VALUE_FRAME) {
        Value value = slot_value(state, (int32_t)address.number);
        bool is_gp =
            mips_rt(step->word) == MIPS_REG_GP || (value.kind == VALUE_CONSTANT && value.number == guest->image.gp);
        value.guessed |= value.kind != VALUE_ENTRY && !is_gp;
        return value;
    }
    if (address.kind == VALUE_CONSTANT && guest_read_constant(tracker->guest, address.number, 4, &bits)) {
        return (Value){VALUE_CONSTANT, address.guessed, 0, (uint32_t)bits};
    }
    if (address.kind == VALUE_INDEXED && may_be_jump_table(tracker->guest, address.number)) {
        return (Value){VALUE_ELEMENT, address.guessed, load_number(tracker, step->pc), address.number};
    }
    tracker->reads_unknown_got |=
        tracker->settled && mips_rs(step->word) == MIPS_REG_GP && address.kind != VALUE_CONSTANT;
    return UNKNOWN;
}

static Value address_of(Tracker *tracker, const State *state, const Step *step) {
    Value base = state->regs[mips_rs(step->word)];
    return base.kind == VALUE_UNKNOWN ? base : sum(tracker, base, constant((uint32_t)mips_simm(step->word)));
}

static Value result_of(Tracker *tracker, const State *state, Step *step) {
    Value rs = state->regs[mips_rs(step->word)];
    Value rt = state->regs[mips_rt(step->word)];
    switch (step->op) {
    case MIPS_LUI: return constant(mips_uimm(step->word) << 16);
    case MIPS_ORI: return bitwise_or(rs, constant(mips_uimm(step->word)));
    case MIPS_OR: return bitwise_or(rs, rt);
    case MIPS_ADDI:
    case MIPS_ADDIU: return address_of(tracker, state, step);
    case MIPS_ADD:
    case MIPS_ADDU: return sum(tracker, rs, rt);
    case MIPS_SUB:
    case MIPS_SUBU: rt.number = -rt.number; return rt.kind == VALUE_CONSTANT ? sum(tracker, rs, rt) : UNKNOWN;
    case MIPS_LW: return load_word(tracker, state, step, address_of(tracker, state, step));
    default: return mips_flags(step->op) & MIPS_IS_LINK ? constant(step->pc + 8) : UNKNOWN;
    }
}

static bool is_from_return_address(Value value) {
    return value.kind == VALUE_PAST_CALL || value_is(value, VALUE_ENTRY, MIPS_REG_RA);
}

static bool computes_from_return_address(const State *state, const Step *step) {
    MipsFlags flags = mips_flags(step->op);
    return !(flags & (MIPS_IS_LOAD | MIPS_IS_STORE)) &&
           (((flags & MIPS_READS_RS) && is_from_return_address(state->regs[mips_rs(step->word)])) ||
            ((flags & MIPS_READS_RT) && is_from_return_address(state->regs[mips_rt(step->word)])));
}

static bool is_plain_access(MipsOp op) {
    return (op >= MIPS_LB && op <= MIPS_SDC1) && op != MIPS_LWL && op != MIPS_LWR && op != MIPS_SWL && op != MIPS_SWR &&
           op != MIPS_LL && op != MIPS_SC;
}

// Follows saves and restores of floating-point words. Returns whether the step is one.
static bool move_fp_words(const Guest *guest, State *state, const Step *step, int32_t offset) {
    unsigned count = mips_access_width(step->op) / 4;
    bool all_unchanged = true;
    for (unsigned i = 0; i < count; i++) {
        unsigned reg = (reg_fp_word(mips_ft(step->word), guest->image.fr1) & ~(count - 1)) + i;
        int32_t at = offset + 4 * (int32_t)(guest->image.big_endian ? count - 1 - i : i);
        if (mips_flags(step->op) & MIPS_IS_STORE) {
            set_slot(state, at, state->fp_unchanged & regs_of(reg).fp ? entry_value(reg) : UNKNOWN);
        } else if (value_is(slot_value(state, at), VALUE_ENTRY, reg)) {
            state->fp_unchanged |= regs_of(reg).fp;
        }
        all_unchanged &= (state->fp_unchanged & regs_of(reg).fp) != 0;
    }
    return all_unchanged;
}

static Role access_frame(const Guest *guest, State *state, const Step *step, int32_t offset, Value loaded) {
    unsigned rt = mips_rt(step->word);
    bool stores = mips_flags(step->op) & MIPS_IS_STORE;
    Value moved = step->op == MIPS_SW ? state->regs[rt] : loaded;
    bool keeps_register = value_is(moved, VALUE_ENTRY, rt);
    if (step->op >= MIPS_LWC1) {
        keeps_register = move_fp_words(guest, state, step, offset);
    } else if (stores) {
        bool is_small = moved.kind == VALUE_CONSTANT && moved.number + 0x8000 < 0x18000;
        set_slot(state, offset & ~3, is_small || moved.kind == VALUE_FRAME ? UNKNOWN : moved);
    }
    return !keeps_register ? ROLE_FRAME : stores ? ROLE_SAVE : ROLE_RESTORE;
}

// A frame stays private while its address is only ever in sp and fp, and only the base of aligned accesses.
static void notice_frame_use(Tracker *tracker, const State *state, const Step *step, RegSet writes, Value result) {
    RegSet reads = instruction_reads(step->op, step->word, false);
    RegSet pointers = regs_or(regs_of(MIPS_REG_SP), regs_of(MIPS_REG_FP));
    bool is_base = step->role >= ROLE_FRAME && step->role <= ROLE_RESTORE;
    bool stays = result.kind == VALUE_FRAME && regs_overlap(writes, pointers);
    REGS_EACH(reg, regs_and(reads, pointers)) {
        bool is_stored = (mips_flags(step->op) & MIPS_READS_RT) && mips_rt(step->word) == reg;
        tracker->frame_escapes |= state->regs[reg].kind == VALUE_FRAME && !stays && (!is_base || is_stored);
    }
    if (regs_has(writes, MIPS_REG_SP) && result.kind != VALUE_FRAME) {
        tracker->frame_escapes = true;
        tracker->loads_stack_pointer |= !regs_has(reads, MIPS_REG_SP) || step->op == MIPS_LW;
        tracker->switches_stack |= tracker->loads_stack_pointer || step->op == MIPS_ADDU;
    }
    // Clang also uses at like any other register.
    REGS_EACH(reg, regs_and(reads, regs_or(regs_of(MIPS_REG_T9), regs_of(MIPS_REG_AT)))) {
        tracker->t9_used |= !(mips_flags(step->op) & MIPS_IS_JUMP) && !regs_has(writes, MIPS_REG_GP) &&
                            state->regs[reg].kind == VALUE_CONSTANT &&
                            sorted_has(&tracker->guest->starts, state->regs[reg].number);
    }
}

// The upper half of an address, from lui or the global offset table, is no pointer until the lower half is added.
static bool is_pointer(const Guest *guest, const State *state, const Step *step, uint32_t value) {
    // Clang starts a function by putting its distance from gp in v0. In a program linked low, that looks like code.
    if (step->op == MIPS_ADDIU && mips_rt(step->word) == MIPS_REG_V0 && step->pc - 4 + value == guest->image.gp) {
        return false;
    }
    if (step->op == MIPS_ADDIU || step->op == MIPS_ORI || step->op == MIPS_ADDI) {
        // Compilers make numbers with ori, and addresses with addiu.
        bool is_address = step->op == MIPS_ADDIU && state->regs[mips_rs(step->word)].number % 0x10000 == 0;
        is_address |= mips_rs(step->word) == MIPS_REG_T9 && mips_rt(step->word) == MIPS_REG_T9 &&
                      sorted_has(&guest->starts, state->regs[MIPS_REG_T9].number);
        return is_address || guest->is_handmade || !guest_is_code(guest, value) || sorted_has(&guest->starts, value);
    }
    return step->op == MIPS_LW && step->role == ROLE_PLAIN && (value % 0x10000 || sorted_has(&guest->starts, value));
}

static void notice_constant(Tracker *tracker, const State *state, Step *step, unsigned reg, Value result) {
    bool is_whole = is_pointer(tracker->guest, state, step, result.number);
    if (is_whole && reg != MIPS_REG_GP && result.number >= tracker->guest->text.start) {
        U32Vec *list = !guest_is_code(tracker->guest, result.number) ? &tracker->data
                       : (reg == MIPS_REG_T9 || reg == MIPS_REG_AT)  ? &tracker->call_targets
                                                                     : &tracker->pointers;
        VEC_PUSH(tracker->arena, list, result.number);
    }
    if (reg == MIPS_REG_GP && !result.guessed && !(mips_flags(step->op) & MIPS_HAS_DELAY_SLOT)) {
        step->role = ROLE_CONSTANT;
        step->number = (int32_t)result.number;
    }
}

static bool adds_to_t9(const Step *step) {
    return step->op == MIPS_ADDU && mips_rt(step->word) == MIPS_REG_T9 && mips_rs(step->word) != MIPS_REG_ZERO;
}

static void notice(Tracker *tracker, const State *state, Step *step, RegSet writes, Value result) {
    notice_frame_use(tracker, state, step, writes, result);
    tracker->frame_escapes |= step->role == ROLE_CLONE; // what follows reads another stack as if it were the frame

    if (result.kind == VALUE_CONSTANT && (uint32_t)writes.low) {
        notice_constant(tracker, state, step, regs_next(writes, 0), result);
    }
    regs_add(&tracker->written, writes);
    tracker->reads_own_address |= result.kind == VALUE_CONSTANT && adds_to_t9(step);
    tracker->keeps_return_address |= step->op == MIPS_SW && step->role == ROLE_PLAIN &&
                                     value_is(state->regs[mips_rt(step->word)], VALUE_ENTRY, MIPS_REG_RA);
}

static bool may_be_float_service(const Guest *guest, Value service) {
    enum { FLOAT_SERVICES = 1 << 2 | 1 << 3 | 1 << 6 | 1 << 7 };
    bool is_known = service.kind == VALUE_CONSTANT && !service.guessed;
    return is_known ? service.number < 8 && (FLOAT_SERVICES >> service.number & 1) : guest->is_handmade;
}

static Role syscall_role(const Guest *guest, const State *state, Step *step) {
    Value service = state->regs[MIPS_REG_V0];
    Value stack = state->regs[MIPS_REG_A1];
    step->number = service.kind == VALUE_CONSTANT && !service.guessed ? (int32_t)service.number : 0;
    if (step->number == LINUX_CLONE) {
        return value_is(stack, VALUE_CONSTANT, 0) || stack.kind == VALUE_FRAME ? ROLE_FORK : ROLE_CLONE;
    }
    return step->number == LINUX_FORK             ? ROLE_FORK
           : may_be_float_service(guest, service) ? ROLE_FLOAT_SERVICE
                                                  : ROLE_PLAIN;
}

void state_step(Tracker *tracker, State *state, Step *step) {
    const Guest *guest = tracker->guest;
    RegSet writes = instruction_writes(step->op, step->word, guest->image.fr1);
    Value result = result_of(tracker, state, step);
    if (result.kind == VALUE_UNKNOWN && computes_from_return_address(state, step)) {
        result.kind = VALUE_PAST_CALL;
    }
    state->fp_unchanged &= ~writes.fp;
    step->role = step->op == MIPS_SYSCALL ? syscall_role(guest, state, step) : ROLE_PLAIN;
    if (is_plain_access(step->op) && state->regs[mips_rs(step->word)].kind == VALUE_FRAME) {
        step->number = (int32_t)address_of(tracker, state, step).number;
        bool is_aligned = (uint32_t)step->number % mips_access_width(step->op) == 0;
        step->role = is_aligned ? access_frame(guest, state, step, step->number, result) : ROLE_PLAIN;
    }
    if (tracker->settled) {
        notice(tracker, state, step, writes, result);
    }
    if ((uint32_t)writes.low) {
        state->regs[regs_next(writes, 0)] = result;
    } else if (step->op == MIPS_SYSCALL) {
        state->regs[MIPS_REG_V0] = state->regs[MIPS_REG_V1] = state->regs[MIPS_REG_A3] = UNKNOWN;
    }
}

// GCC keeps values in caller-saved registers across calls that it knows to spare them.
void state_after_call(State *state, const Guest *guest) {
    for (unsigned reg = MIPS_REG_AT; reg <= MIPS_REG_K1; reg++) {
        Value *value = &state->regs[reg];
        if (!regs_has(REGS_CALLEE_SAVED, reg) && value->kind != VALUE_UNKNOWN) {
            value->guessed |= regs_has(REGS_RESULTS, reg) || guest->is_handmade;
            *value = value->kind == VALUE_FRAME ? UNKNOWN : *value;
        }
    }
    state->regs[MIPS_REG_RA] = UNKNOWN;
}

static bool value_meet(Value *into, Value from) {
    Value old = *into;
    if (old.kind == VALUE_UNKNOWN) {
        return false;
    }
    if (is_from_return_address(old) && is_from_return_address(from) && old.kind != from.kind) {
        *into = (Value){.kind = VALUE_PAST_CALL};
        return old.kind != VALUE_PAST_CALL;
    }
    *into = value_is(from, old.kind, old.number)
                ? (Value){old.kind, old.guessed || from.guessed, old.load == from.load ? old.load : 0, old.number}
                : UNKNOWN;
    return into->kind != old.kind || into->guessed != old.guessed || into->load != old.load;
}

static bool is_callee(Value value) { return value.kind == VALUE_CONSTANT || value.kind == VALUE_CALLEE; }

static bool callee_meet(Value *into, Value from) {
    if (!is_callee(*into) || !is_callee(from) || value_is(from, into->kind, into->number)) {
        return value_meet(into, from);
    }
    bool changes = into->kind != VALUE_CALLEE;
    *into = (Value){.kind = VALUE_CALLEE};
    return changes;
}

bool state_meet(Tracker *tracker, State *into, const State *from) {
    bool changed = (into->fp_unchanged & ~from->fp_unchanged) != 0;
    into->fp_unchanged &= from->fp_unchanged;
    for (unsigned reg = 1; reg < MIPS_REG_COUNT; reg++) {
        bool had_frame = into->regs[reg].kind == VALUE_FRAME || from->regs[reg].kind == VALUE_FRAME;
        changed |= reg == MIPS_REG_T9 ? callee_meet(&into->regs[reg], from->regs[reg])
                                      : value_meet(&into->regs[reg], from->regs[reg]);
        tracker->frame_escapes |= had_frame && into->regs[reg].kind != VALUE_FRAME;
    }
    for (uint32_t i = into->slot_count; i-- > 0;) {
        KnownSlot *slot = &into->slots[i];
        changed |= value_meet(&slot->value, slot_value(from, slot->offset));
        if (slot->value.kind == VALUE_UNKNOWN) {
            *slot = into->slots[--into->slot_count];
        }
    }
    return changed;
}

RegSet state_unrestored(const State *state) {
    RegSet changed = {0, REGS_CALLEE_SAVED.fp & ~state->fp_unchanged};
    REGS_EACH(reg, ((RegSet){REGS_CALLEE_SAVED.low, 0})) {
        changed.low |= (uint64_t)!value_is(state->regs[reg], VALUE_ENTRY, reg) << reg;
    }
    return changed;
}
