// The last resort for a function that outlining leaves too big. It works on any control flow with any number of live
// values, at a cost: values pass between blocks through an array, and a loop calls the parts in turn.
#pragma once

#include "bytecode/split.h"
#include "ir/builder.h"

#define SLOTS_CLASS "ferry/runtime/Slots"
#define NO_SLOT UINT32_MAX

// flatten.c. Needs results lowered and no values of type ref. Leaves `fn` as the loop.
void flatten_function(IrFunction *fn, uint32_t limit, const PartSink *sink);

typedef struct {
    uint32_t *slot_of; // by value, or NO_SLOT
    uint32_t count;    // at least 1
} SlotPlan;

// slots.c. Needs no unreachable blocks.
SlotPlan assign_slots(const IrFunction *fn, Arena *arena);

// demote.c: leaves no phis, and returns the array, which the entry makes. No other value leaves its block, except that
// a `try` hands its call's to a block of its own.
IrValue demote_to_slots(IrFunction *fn);
IrValue slot_read(IrBuilder *b, IrValue slots, IrType type, uint32_t slot);
void slot_write(IrBuilder *b, IrValue slots, uint32_t slot, IrValue value);
