// Cuts one function's code into blocks, given where its computed jumps are thought to go.
#pragma once

#include "translate/guest.h"

// What is thought of the jump through a register at `pc`.
typedef struct {
    uint32_t pc;
    BlockEnd end;
    uint32_t callee; // of a call, or 0
    U32Vec targets;  // in order
    JumpTable table;
    bool may_return;
    bool may_be_direct;
} Jump;

typedef struct {
    Guest *guest;
    Function *function;
    Arena *arena;
    VEC(Jump) jumps;
    U32Vec resumes; // addresses that need a block, though no jump leads there
} BlockPlan;

typedef struct {
    VEC(Block) blocks;
    IntMap index_at;     // by address
    U32Vec return_sites; // where the code that is taken in may come back to
} BlockGraph;

BlockGraph blocks_build(const BlockPlan *plan);
// Null if nothing is thought of it yet.
Jump *blocks_jump_at(const BlockPlan *plan, uint32_t pc);
