#include "ir/frequency.h"

// How much likelier each kind of edge is than one that leads only to a fault or an exception.
enum { WEIGHT_DOOMED = 1, WEIGHT_EXIT = 128, WEIGHT_CALL = 400, WEIGHT_PLAIN = 1000 };

enum { LOOP_TURNS = 8, TURNS_PER_CASE = 4 };

#define MAX_FREQUENCY ((uint64_t)1 << 44)

static IrBlockId outermost(const IrProfile *profile, IrBlockId id) {
    if (profile->loop[id] == IR_NO_BLOCK) {
        return id;
    }
    id = profile->loop[id];
    while (profile->outer[id] != IR_NO_BLOCK) {
        id = profile->outer[id];
    }
    return id;
}

// Walks back from the header's back edges. The loops inside it are already known.
static void find_loop(const IrFunction *fn, const IrDominators *tree, IrProfile *profile, IrBlockId header,
                      U32Vec *work, Arena *arena) {
    VEC_EACH(pred, &ir_block(fn, header)->preds) {
        if (ir_dominates(tree, header, *pred)) {
            profile->loop[header] = header;
            VEC_PUSH(arena, work, *pred);
        }
    }
    while (work->count) {
        IrBlockId id = outermost(profile, VEC_POP(work));
        if (id == header) {
            continue;
        }
        *(profile->loop[id] == IR_NO_BLOCK ? &profile->loop[id] : &profile->outer[id]) = header;
        VEC_EACH(pred, &ir_block(fn, id)->preds) {
            VEC_PUSH(arena, work, *pred);
        }
    }
}

bool ir_in_loop(const IrProfile *profile, IrBlockId id, IrBlockId header) {
    IrBlockId loop = profile->loop[id];
    while (loop != IR_NO_BLOCK && loop != header) {
        loop = profile->outer[loop];
    }
    return loop == header;
}

static bool makes_call(const IrFunction *fn, IrBlockId id) {
    VEC_EACH(value, &ir_block(fn, id)->insts) {
        const IrInst *inst = ir_inst(fn, *value);
        if (inst->op == IR_CALL && inst->symbol->linkage != IR_LINK_HELPER) {
            return true;
        }
    }
    return false;
}

// By block: the weight of an edge to it, loops aside.
static uint32_t *weigh_blocks(const IrFunction *fn, const IrDominators *tree, Arena *arena) {
    uint32_t *weights = ARENA_ARRAY(arena, uint32_t, fn->blocks.count);
    for (uint32_t i = tree->order.count; i-- > 0;) {
        IrBlockId id = tree->order.items[i];
        bool doomed = ir_terminator(fn, id)->op != IR_RETURN;
        VEC_EACH(succ, &ir_block(fn, id)->succs) {
            doomed &= weights[*succ] == WEIGHT_DOOMED;
        }
        weights[id] = doomed ? WEIGHT_DOOMED : makes_call(fn, id) ? WEIGHT_CALL : WEIGHT_PLAIN;
    }
    return weights;
}

static uint32_t edge_weight(const IrFunction *fn, const IrProfile *profile, const uint32_t *weights, IrBlockId from,
                            uint32_t index) {
    IrBlockId to = ir_block(fn, from)->succs.items[index];
    if (weights[to] == WEIGHT_DOOMED || (ir_terminator(fn, from)->op == IR_TRY && index == 1)) {
        return WEIGHT_DOOMED;
    }
    return ir_in_loop(profile, to, profile->loop[from]) ? weights[to] : WEIGHT_EXIT;
}

// A loop around a big switch is an interpreter, which stays for long.
static uint32_t *count_turns(const IrFunction *fn, const IrDominators *tree, const IrProfile *profile, Arena *arena) {
    uint32_t *turns = ARENA_ARRAY(arena, uint32_t, fn->blocks.count);
    VEC_EACH(id, &tree->order) {
        IrBlockId header = profile->loop[*id];
        uint32_t guess = LOOP_TURNS + TURNS_PER_CASE * (ir_block(fn, *id)->succs.count / 8 * 8);
        if (header != IR_NO_BLOCK && guess > turns[header]) {
            turns[header] = guess;
        }
    }
    return turns;
}

// What leaves a loop can't be more than what entered it.
static uint64_t limit_by_loops_left(const IrProfile *profile, IrBlockId from, IrBlockId to, uint64_t flow) {
    for (IrBlockId loop = profile->loop[from]; !ir_in_loop(profile, to, loop); loop = profile->outer[loop]) {
        flow = flow < profile->entries[loop] ? flow : profile->entries[loop];
    }
    return flow;
}

static void spread_frequencies(const IrFunction *fn, const IrDominators *tree, IrProfile *profile, Arena *arena) {
    const uint32_t *weights = weigh_blocks(fn, tree, arena);
    const uint32_t *turns = count_turns(fn, tree, profile, arena);
    profile->entries[0] = IR_ENTRY_FREQUENCY;
    VEC_EACH(id, &tree->order) {
        uint64_t entries = profile->entries[*id] < MAX_FREQUENCY ? profile->entries[*id] : MAX_FREQUENCY;
        uint64_t frequency = entries * (turns[*id] ? turns[*id] : 1);
        profile->entries[*id] = entries;
        profile->frequency[*id] = frequency = frequency < MAX_FREQUENCY ? frequency : MAX_FREQUENCY;
        const U32Vec *succs = &ir_block(fn, *id)->succs;
        uint64_t total = 0;
        for (uint32_t i = 0; i < succs->count; i++) {
            total += edge_weight(fn, profile, weights, *id, i);
        }
        for (uint32_t i = 0; i < succs->count; i++) {
            IrBlockId to = succs->items[i];
            if (tree->rank[to] > tree->rank[*id]) {
                uint64_t flow = frequency * edge_weight(fn, profile, weights, *id, i) / total;
                profile->entries[to] += limit_by_loops_left(profile, *id, to, flow);
            }
        }
    }
}

IrProfile ir_find_loops(const IrFunction *fn, const IrDominators *tree, Arena *arena) {
    uint32_t count = fn->blocks.count;
    IrProfile profile = {
        .loop = ARENA_ARRAY(arena, IrBlockId, count),
        .outer = ARENA_ARRAY(arena, IrBlockId, count),
    };
    for (IrBlockId id = 0; id < count; id++) {
        profile.loop[id] = profile.outer[id] = IR_NO_BLOCK;
    }
    U32Vec work = {0};
    for (uint32_t i = tree->order.count; i-- > 0;) {
        find_loop(fn, tree, &profile, tree->order.items[i], &work, arena);
    }
    return profile;
}

IrProfile ir_estimate_profile(const IrFunction *fn, const IrDominators *tree, Arena *arena) {
    IrProfile profile = ir_find_loops(fn, tree, arena);
    profile.frequency = ARENA_ARRAY(arena, uint64_t, fn->blocks.count);
    profile.entries = ARENA_ARRAY(arena, uint64_t, fn->blocks.count);
    spread_frequencies(fn, tree, &profile, arena);
    return profile;
}
