// What registers and stack slots are known to hold: just enough to resolve calls, jump tables and frames.
#pragma once

#include "translate/guest.h"

typedef enum {
    VALUE_UNKNOWN,
    VALUE_CONSTANT,
    VALUE_CALLEE,     // one of several constants, in t9
    VALUE_FRAME,      // the entry's stack pointer plus `number`
    VALUE_ENTRY,      // what register `number` held on entry
    VALUE_PAST_CALL,  // made from the return address
    VALUE_INDEXED,    // `number` plus something unknown
    VALUE_ELEMENT,    // loaded from a table at `number`
    VALUE_ELEMENT_GP, // the same, plus the global pointer
} ValueKind;

typedef struct {
    uint8_t kind;  // ValueKind
    bool guessed;  // something unseen may have changed it: good for finding code, but not for ruling any out
    uint16_t load; // of an element: which of the tracker's loads gave it, from 1; 0 if several may have
    uint32_t number;
} Value;

enum { KNOWN_SLOTS = 40 };

typedef struct {
    int32_t offset;
    Value value;
} KnownSlot;

typedef struct {
    Value regs[MIPS_REG_COUNT];
    uint64_t fp_unchanged; // the floating-point words that are as on entry
    uint32_t slot_count;
    KnownSlot slots[KNOWN_SLOTS];
} State;

// What is noticed along the way, about one function.
typedef struct {
    const Guest *guest;
    Arena *arena;
    bool settled; // states are final: set the roles of steps, and fill in the rest of this
    U32Vec loads; // the addresses of instructions that load elements
    uint32_t element_gp;
    U32Vec pointers;     // code addresses made
    U32Vec call_targets; // those made in t9 or at, which mostly serve a direct call or a long branch and no more
    U32Vec data;         // data addresses made
    bool t9_used;        // or at, for more than a direct call
    bool frame_escapes;
    bool switches_stack;
    bool loads_stack_pointer; // rather than adding to it
    bool keeps_return_address;
    bool reads_unknown_got;
    bool reads_own_address;
    RegSet written;
} Tracker;

void state_on_entry(State *state, const Guest *guest, uint32_t address);
void state_step(Tracker *tracker, State *state, Step *step);
void state_after_call(State *state, const Guest *guest);
// Keeps in `into` only what `from` agrees with. Returns whether it changed.
bool state_meet(Tracker *tracker, State *into, const State *from);
// The callee-saved registers that are not known to be as on entry.
RegSet state_unrestored(const State *state);

static inline bool value_is(Value value, ValueKind kind, uint32_t number) {
    return value.kind == kind && value.number == number;
}
