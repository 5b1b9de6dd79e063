// Recognises two i32 values as the halves of one 64-bit operation, in the forms that compilers emit for 32-bit CPUs.
#pragma once

#include "ir/ir.h"

// Stands for the i64 that `pair low high` would give.
typedef struct {
    IrValue low;
    IrValue high;
} IrPair;

// One instruction that gives exactly a pair's value. Its arguments are `words` and `pairs`: the words come first,
// except in a shift. IR_PAIR means that nothing better is known, and IR_ALIAS that words[0] is the i64 itself.
typedef struct {
    IrOp op;
    IrValue words[2];
    IrPair pairs[2];
    IrValue place; // for a load: the half at whose place both can be read
} IrShape;

typedef struct {
    IrFunction *fn;
    const uint32_t *index; // by value: its place among its block's instructions
    IntMap affinities;
} IrPairFinder;

// How sure it is that two words belong together. It only ever chooses among forms that are all exact.
enum { IR_PAIR_PLAUSIBLE = 4, IR_PAIR_LIKELY = 8, IR_PAIR_CERTAIN = 16 };
// How many instructions apart the halves of an access may be.
enum { IR_PAIR_WINDOW = 96 };

IrShape ir_pair_shape(IrPairFinder *finder, IrPair pair);
uint32_t ir_pair_affinity(IrPairFinder *finder, IrPair pair);

// The pair that a word suggests, or none: the one that it is the high half of, or that it shifts bits out of.
// `low_of` gives, by i64 value, an instruction that takes its low word. The low half is IR_NONE if nothing takes it.
IrPair ir_pair_suggested(IrPairFinder *finder, IrValue word, const IrValue *low_of);
// Two words in their likelier order, or none if neither is.
IrPair ir_pair_ordered(IrPairFinder *finder, IrValue a, IrValue b);

// Whether an access can't be moved past `other`, even if that were to reach `margin` bytes further each way.
bool ir_access_conflicts(const IrFunction *fn, const IrInst *access, const IrInst *other, uint32_t margin);
// Whether two accesses move the low and the high word of one i64.
bool ir_accesses_adjoin(const IrFunction *fn, const IrInst *low, const IrInst *high);
