// How control comes back from functions: which never return, which tail-call each other without end, and which can
// be returned to twice.
#include "translate/guest.h"

static bool update_may_return(Guest *guest, Function *function) {
    (void)guest;
    if (function->may_return) {
        return false;
    }
    Arena arena = {0};
    bool *seen = ARENA_ARRAY(&arena, bool, function->blocks.count);
    U32Vec work = {0};
    for (uint32_t index = 0; index < function->blocks.count; index++) {
        if (index == 0 || function->blocks.items[index].resumes) {
            VEC_PUSH(&arena, &work, index);
        }
    }
    while (work.count && !function->may_return) {
        const Block *block = &function->blocks.items[VEC_POP(&work)];
        bool continues = !block->callee || block->callee->may_return;
        bool swaps = block->end == END_LONG_JUMP && function->keeps_return_address;
        function->may_return = continues && (block_returns(block) || swaps);
        if (block->landing && !seen[block->landing]) {
            seen[block->landing] = true;
            VEC_PUSH(&arena, &work, block->landing);
        }
        VEC_EACH(succ, &block->succs) {
            if (continues && !seen[*succ]) {
                seen[*succ] = true;
                VEC_PUSH(&arena, &work, *succ);
            }
        }
    }
    arena_free(&arena);
    return function->may_return;
}

// Returns whether some function's blocks don't agree with which of its callees return.
bool guest_find_returning(Guest *guest) {
    Arena arena = {0};
    bool *before = ARENA_ARRAY(&arena, bool, guest->functions.count);
    for (uint32_t i = 0; i < guest->functions.count; i++) {
        Function *function = guest->functions.items[i];
        before[i] = function->may_return;
        function->may_return &= !function->reachable || function->intrinsic;
    }
    guest_propagate(guest, update_may_return);
    bool changed = false;
    for (uint32_t i = 0; i < guest->functions.count; i++) {
        Function *function = guest->functions.items[i];
        if (before[i] != function->may_return) {
            VEC_EACH(caller, &function->callers) {
                changed = (*caller)->stale = true;
            }
        }
    }
    arena_free(&arena);
    return changed;
}

static void collect_tail_callees(Arena *arena, Function *from, Functions *found) {
    VEC_EACH(block, &from->blocks) {
        if (block->end == END_TAIL_CALL && block->callee && !block->callee->queued) {
            block->callee->queued = true;
            VEC_PUSH(arena, found, block->callee);
        }
    }
}

static bool tail_calls_reach(Function *from, const Function *to) {
    Arena arena = {0};
    Functions found = {0};
    collect_tail_callees(&arena, from, &found);
    for (uint32_t i = 0; i < found.count && !to->queued; i++) {
        collect_tail_callees(&arena, found.items[i], &found);
    }
    bool reaches = to->queued;
    VEC_EACH(function, &found) {
        (*function)->queued = false;
    }
    arena_free(&arena);
    return reaches;
}

// A cycle of tail calls may go round without end, so it must become a loop: each member takes in the others.
bool guest_inline_tail_cycles(Guest *guest) {
    bool changed = false;
    VEC_EACH(entry, &guest->functions) {
        Function *function = *entry;
        VEC_EACH(block, &function->blocks) {
            if (function->reachable && block->end == END_TAIL_CALL && block->callee &&
                tail_calls_reach(block->callee, function)) {
                u32vec_insert_sorted(guest->arena, &function->inlined, block->address);
                changed = function->stale = true;
            }
        }
    }
    return changed;
}

// setjmp is known by what it does: it keeps its return address, so the place it returns to can be jumped to later.
static bool update_catching(Guest *guest, Function *function) {
    (void)guest;
    bool kept = function->keeps_return_address;
    VEC_EACH(block, &function->blocks) {
        if (block->callee && block->callee->keeps_return_address) {
            function->keeps_return_address |= block->end == END_TAIL_CALL;
            if (block->end == END_CALL && block->succs.count) {
                function->blocks.items[block->succs.items[0]].resumes = true;
            }
        }
    }
    VEC_EACH(block, &function->blocks) {
        function->catches |= block->resumes && block->step_count;
    }
    return kept != function->keeps_return_address;
}

void guest_find_catching(Guest *guest) { guest_propagate(guest, update_catching); }
