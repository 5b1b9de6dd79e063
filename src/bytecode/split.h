// Splits a function that is too big for one method, by moving its colder regions into functions of their own.
#pragma once

#include "ir/frequency.h"

typedef struct {
    // Names a new part and says where it goes.
    void (*name)(void *context, IrSymbol *part);
    // Takes the finished part, whose arena is freed on return. Parts come before the functions that call them.
    void (*take)(void *context, IrFunction *part);
    void *context;
} PartSink;

// split.c. It may stop short of the limit: flatten.h has the remedy.
void split_function(IrFunction *fn, uint32_t limit, const PartSink *sink);
// Takes an eighth off a function that has proved bigger than it seemed. Returns whether it could.
bool split_further(IrFunction *fn, uint32_t limit, const PartSink *sink);

// size.c: by block, about how many bytes of bytecode it makes.
uint32_t *estimate_sizes(const IrFunction *fn, Arena *arena);
uint32_t estimate_total_size(const IrFunction *fn);
// Cuts up blocks and switches that are too big to move about, and leaves one return, in a block of its own.
void make_divisible(IrFunction *fn, uint32_t limit, uint32_t switch_limit);
// Puts back the phis of that return which simplifying took away.
void return_through_phis(IrFunction *fn);

typedef struct {
    IrBlockId target;
    U32Vec edges; // from the region, as indexes into the target's predecessors
} RegionExit;

// A region is all that one block dominates, but for the function's return. It has one entry, and whatever it defines
// leaves it through phis.
typedef struct {
    IrBlockId head;
    U32Vec blocks;
    U32Vec inputs; // defined outside and used inside
    VEC(RegionExit) exits;
    IntMap exit_numbers;   // by target
    bool needs_outer_call; // it takes a result of a call that it doesn't make
} Region;

// What regions are found with.
typedef struct {
    IrFunction *fn;
    Arena *arena;
    IrDominators tree;
    uint32_t block_count; // when the tree was made
    IntMap edge_indexes;  // by source and target, for blocks with many predecessors
} Survey;

// outline.c
Survey survey_new(IrFunction *fn, Arena *arena);
Region region_at(const Survey *survey, IrBlockId head);
// About how many bytes a call to the region would take, or UINT32_MAX if it can't be a function.
uint32_t region_call_size(const Survey *survey, const Region *region);
// Replaces the region at `head` by a call. Other regions that don't overlap it can still be outlined.
void outline(const Survey *survey, IrBlockId head, const PartSink *sink);
IrValue copy_literal(IrFunction *to, const IrInst *literal);

// group.c: gives runs of a block's children one entry, so that each run is a region. Returns whether it made any.
bool group_cases(const Survey *survey, const uint32_t *subtree_sizes, IrBlockId id, uint32_t limit);
bool group_children(const Survey *survey, const uint32_t *subtree_sizes, IrBlockId id, uint32_t limit);
// Makes a block that switches as `source` does, but only on the given cases, whose successors are block ids.
IrBlockId copy_switch(IrFunction *fn, IrBlockId source, const IrCase *cases, uint32_t count, IrBlockId otherwise);
// Takes the end and the edges off a block.
void reopen_block(IrFunction *fn, IrBlockId id);
