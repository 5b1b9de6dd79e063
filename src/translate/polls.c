// Chooses where running code looks for signals and other threads' requests: once in each cycle of a function's
// blocks. frame.c does the same for cycles of calls.
#include "translate/guest.h"

static uint32_t edge_count(const Block *block) { return block->succs.count + (block->landing != 0); }

static uint32_t edge_target(const Block *block, uint32_t edge) {
    return edge < block->succs.count ? block->succs.items[edge] : block->landing;
}

// A cycle shows as an edge to a block that a depth-first walk is still inside.
static void mark_cycles(Function *function, uint32_t root, uint32_t *progress, Arena *arena) {
    enum { UNSEEN, DONE = INT32_MAX };
    U32Vec path = {0};
    if (progress[root] == UNSEEN) {
        progress[root] = 1;
        VEC_PUSH(arena, &path, root);
    }
    while (path.count) {
        const Block *block = &function->blocks.items[VEC_LAST(&path)];
        uint32_t edge = progress[VEC_LAST(&path)]++ - 1;
        if (edge == edge_count(block)) {
            progress[VEC_POP(&path)] = DONE;
            continue;
        }
        uint32_t next = edge_target(block, edge);
        if (progress[next] == UNSEEN) {
            progress[next] = 1;
            VEC_PUSH(arena, &path, next);
        } else if (progress[next] != DONE) {
            function->blocks.items[next].polls = true;
        }
    }
}

void function_place_polls(Function *function) {
    Arena arena = {0};
    uint32_t *progress = ARENA_ARRAY(&arena, uint32_t, function->blocks.count); // one more than the edges tried
    for (uint32_t index = 0; index < function->blocks.count; index++) {
        function->blocks.items[index].polls |= function->blocks.items[index].resumes;
        mark_cycles(function, index, progress, &arena);
    }
    arena_free(&arena);
}
