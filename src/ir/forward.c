// In loops, replaces loads of frame words by the values last stored or loaded there, where nothing on any path can
// have changed them. The stores stay, since other pointers may read the frame. Values that a compiler spilled are
// then visible to later passes. Needs no aliases or unreachable blocks, and leaves no dead values.
#include "ir/frequency.h"
#include "ir/passes.h"
#include "ir/variables.h"

enum { MAX_WORDS = 64, WORD_SIZE = 4 };

typedef uint64_t WordSet;

typedef struct {
    IrFunction *fn;
    IrValue frame;
    int64_t offsets[MAX_WORDS];
    uint32_t count;
    const IrBlockId *loop; // by block: its innermost loop's header
    WordSet *stored_in;    // by header: the words that the loop's own blocks store
    WordSet *known_after;  // by block
} Forwarder;

static bool moves_frame_word(const Forwarder *f, const IrInst *inst) {
    return (inst->op == IR_LOAD || inst->op == IR_STORE) && inst->args[0] == f->frame && inst->variant == IR_FULL &&
           (inst->op == IR_LOAD ? inst->type : ir_type(f->fn, inst->args[1])) == IR_I32;
}

// The index of the word that an instruction loads or stores, or `count`.
static uint32_t word_of(const Forwarder *f, const IrInst *inst) {
    uint32_t word = moves_frame_word(f, inst) ? 0 : f->count;
    while (word < f->count && f->offsets[word] != inst->number) {
        word++;
    }
    return word;
}

static void choose_words(Forwarder *f, const IrBlock *block) {
    VEC_EACH(value, &block->insts) {
        const IrInst *inst = ir_inst(f->fn, *value);
        if (inst->op != IR_LOAD || inst->place != IR_VALID) {
            continue;
        }
        if (!f->frame && ir_inst(f->fn, inst->args[0])->op == IR_PARAM) {
            f->frame = inst->args[0];
        }
        if (f->count < MAX_WORDS && moves_frame_word(f, inst) && word_of(f, inst) == f->count) {
            f->offsets[f->count++] = inst->number;
        }
    }
}

static WordSet known_past(const Forwarder *f, const IrInst *inst, WordSet known) {
    if (inst->op == IR_STORE && inst->args[0] == f->frame) {
        int64_t end = inst->number + ir_access_size(f->fn, inst);
        for (uint32_t i = 0; i < f->count; i++) {
            known &= ~((WordSet)(inst->number < f->offsets[i] + WORD_SIZE && f->offsets[i] < end) << i);
        }
    } else if (ir_effects(inst) & IR_POLLS) {
        // A loop that only reads a word may be waiting for a signal handler or another thread to change it.
        return f->loop[inst->block] == IR_NO_BLOCK ? 0 : known & f->stored_in[f->loop[inst->block]];
    } else if (ir_effects(inst) & IR_WRITES) {
        return 0;
    }
    uint32_t word = word_of(f, inst);
    return word < f->count ? known | (WordSet)1 << word : known;
}

static WordSet known_before(const Forwarder *f, IrBlockId id) {
    WordSet known = id ? UINT64_MAX : 0;
    VEC_EACH(pred, &ir_block(f->fn, id)->preds) {
        known &= f->known_after[*pred];
    }
    return known;
}

static void find_stored(Forwarder *f, const U32Vec *order) {
    f->stored_in = ARENA_ARRAY(f->fn->arena, WordSet, f->fn->blocks.count);
    VEC_EACH(id, order) {
        VEC_EACH(value, &ir_block(f->fn, *id)->insts) {
            const IrInst *inst = ir_inst(f->fn, *value);
            if (f->loop[*id] != IR_NO_BLOCK && inst->op == IR_STORE && word_of(f, inst) < f->count) {
                f->stored_in[f->loop[*id]] |= (WordSet)1 << word_of(f, inst);
            }
        }
    }
}

static void find_known(Forwarder *f, const U32Vec *order) {
    f->known_after = ARENA_ARRAY(f->fn->arena, WordSet, f->fn->blocks.count);
    VEC_EACH(id, order) {
        f->known_after[*id] = UINT64_MAX;
    }
    for (bool changed = true; changed;) {
        changed = false;
        VEC_EACH(id, order) {
            WordSet known = known_before(f, *id);
            VEC_EACH(value, &ir_block(f->fn, *id)->insts) {
                known = known_past(f, ir_inst(f->fn, *value), known);
            }
            changed |= known != f->known_after[*id];
            f->known_after[*id] = known;
        }
    }
}

// Returns whether it replaced a load.
static bool forward_in_block(const Forwarder *f, IrVariables *vars, IrBlockId id, bool in_loop) {
    WordSet known = known_before(f, id);
    bool any = false;
    VEC_EACH(value, &ir_block(f->fn, id)->insts) {
        IrInst inst = *ir_inst(f->fn, *value);
        uint32_t word = word_of(f, &inst);
        if (word < f->count && inst.op == IR_LOAD && in_loop && (known >> word & 1)) {
            ir_replace(f->fn, *value, ir_read(vars, id, word));
            any = true;
        } else if (word < f->count) {
            ir_write(vars, id, word, inst.op == IR_LOAD ? *value : inst.args[1]);
        }
        known = known_past(f, &inst, known);
    }
    return any;
}

void ir_forward_frame(IrFunction *fn) {
    Forwarder f = {.fn = fn};
    VEC_EACH(block, &fn->blocks) {
        choose_words(&f, block);
    }
    if (!f.count) {
        return;
    }
    IrDominators tree = ir_dominators(fn, fn->arena);
    const IrBlockId *loop = ir_estimate_profile(fn, &tree, fn->arena).loop;
    f.count = 0;
    VEC_EACH(id, &tree.order) {
        if (loop[*id] != IR_NO_BLOCK) {
            choose_words(&f, ir_block(fn, *id));
        }
    }
    if (!f.count) {
        return;
    }
    f.loop = loop;
    find_stored(&f, &tree.order);
    find_known(&f, &tree.order);
    uint8_t types[MAX_WORDS];
    for (uint32_t i = 0; i < MAX_WORDS; i++) {
        types[i] = IR_I32;
    }
    IrVariables vars = {.fn = fn, .types = types, .count = f.count};
    bool any = false;
    VEC_EACH(id, &tree.order) {
        any |= forward_in_block(&f, &vars, *id, loop[*id] != IR_NO_BLOCK);
    }
    if (any) {
        ir_close_phis(&vars);
        ir_simplify(fn);
        ir_remove_phi_webs(fn);
        ir_remove_dead(fn);
    }
}
