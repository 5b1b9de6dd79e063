// Orders the blocks so that likely paths fall through and rare ones come last. Each follows some predecessor.
#include "native/emitter.h"

// Shares of the frequency of the block that leads there.
#define RARE 0.03F
#define RIVAL 0.5F

typedef struct {
    Emitter *e;
    bool *is_placed;
    U32Vec waiting;
    U32Vec rare;
} Layout;

// Whether another likely way into a block has yet to be placed.
static bool has_rival(const Layout *l, IrBlockId from, IrBlockId to) {
    const Emitter *e = l->e;
    VEC_EACH(pred, &ir_block(e->fn, to)->preds) {
        if (!l->is_placed[*pred] && e->tree.rank[*pred] < e->tree.rank[to] &&
            frequency_of(e, *pred) > RIVAL * frequency_of(e, from)) {
            return true;
        }
    }
    return false;
}

static bool leaves_loop(const Emitter *e, IrBlockId from, IrBlockId to) {
    return !ir_in_loop(&e->loops, to, e->loops.loop[from]);
}

// Returns the successor that should come next, and queues the others.
static IrBlockId choose_next(Layout *l, IrBlockId id) {
    Emitter *e = l->e;
    const U32Vec *succs = &ir_block(e->fn, id)->succs;
    IrBlockId best = IR_NO_BLOCK;
    float best_score = -1;
    VEC_EACH(succ, succs) {
        float score = frequency_of(e, *succ) * (leaves_loop(e, id, *succ) ? RARE : 1);
        if (!l->is_placed[*succ] && score > best_score && !has_rival(l, id, *succ)) {
            best = *succ;
            best_score = score;
        }
    }
    IrBlockId chosen = IR_NO_BLOCK;
    VEC_EACH(succ, succs) {
        IrBlockId loop = e->loops.loop[id];
        float usual = leaves_loop(e, id, *succ) ? frequency_of(e, e->tree.parent[loop]) : frequency_of(e, id);
        bool is_rare = frequency_of(e, *succ) * (float)succs->count < RARE * usual;
        if (*succ == best && !is_rare) {
            chosen = best;
        } else if (!l->is_placed[*succ]) {
            // One with a rival is reached from that, and is queued only in case it is not.
            U32Vec *queue = is_rare || has_rival(l, id, *succ) ? &l->rare : &l->waiting;
            VEC_PUSH(e->arena, queue, *succ);
        }
    }
    return chosen;
}

static void guess_frequencies(Emitter *e) {
    IrProfile guess = ir_estimate_profile(e->fn, &e->tree, e->arena);
    VEC_EACH(id, &e->tree.order) {
        ir_block(e->fn, *id)->frequency = (float)guess.frequency[*id] / IR_ENTRY_FREQUENCY;
    }
}

void lay_out_blocks(Emitter *e) {
    if (frequency_of(e, 0) == 0) {
        guess_frequencies(e);
    }
    Layout l = {.e = e, .is_placed = ARENA_ARRAY(e->arena, bool, e->fn->blocks.count)};
    VEC_PUSH(e->arena, &l.waiting, 0);
    for (uint32_t next_rare = 0; l.waiting.count || next_rare < l.rare.count;) {
        IrBlockId id = l.waiting.count ? VEC_POP(&l.waiting) : l.rare.items[next_rare++];
        for (; id != IR_NO_BLOCK && !l.is_placed[id]; id = choose_next(&l, id)) {
            l.is_placed[id] = true;
            e->blocks[id].rank = e->layout.count;
            e->blocks[id].label = new_label(e);
            VEC_PUSH(e->arena, &e->layout, id);
        }
    }
}
