// Value numbering: reuses equal values, reads of memory that hasn't changed, and the outcomes of earlier tests.
// Needs unpinned guards and no unreachable blocks. Keeps the control flow graph, and leaves decided branches for
// ir_simplify.
#include "ir/frequency.h"
#include "ir/passes.h"
#include "ir/rules.h"

#include <string.h>

typedef struct {
    int64_t number;
    uint32_t kind; // op, type and variant
    uint32_t version;
    IrValue args[4];
} Key;

typedef struct {
    Key key;
    IrValue value;
    IrBlockId block; // where it holds, and in all that this dominates
    uint32_t next;
} Entry;

// Each alias class gets a new version wherever it may have been written.
typedef struct {
    uint32_t of[IR_ALIAS_COUNT];
} Versions;

typedef struct {
    IrFunction *fn;
    IrDominators tree;
    IrProfile loops;
    IrBuilder b;
    VEC(Entry) entries;
    uint32_t *buckets;
    uint32_t mask;
    uint64_t *written;  // by loop header
    Versions **at_end;  // by block
    Versions *versions; // shared with a predecessor until `is_own`
    bool is_own;
    uint32_t last_version;
} Numbering;

static uint32_t *bucket_of(const Numbering *n, const Key *key) {
    uint64_t mixed =
        (uint64_t)key->number * 31 + key->kind + key->version * 977U + key->args[0] * 65599U + key->args[1] * 8191U;
    return &n->buckets[hash_u64(mixed) & n->mask];
}

static IrValue find(const Numbering *n, Key key) {
    for (uint32_t at = *bucket_of(n, &key); at; at = n->entries.items[at - 1].next) {
        const Entry *entry = &n->entries.items[at - 1];
        if (memcmp(&entry->key, &key, sizeof key) == 0 && ir_dominates(&n->tree, entry->block, n->b.block)) {
            return entry->value;
        }
    }
    return IR_NONE;
}

static void remember(Numbering *n, Key key, IrValue value) {
    uint32_t *bucket = bucket_of(n, &key);
    VEC_PUSH(n->fn->arena, &n->entries, (Entry){key, value, n->b.block, *bucket});
    *bucket = n->entries.count;
}

static uint32_t kind_of(IrOp op, IrType type, uint8_t variant) { return op | type << 8 | variant << 16; }

// Opposite conditions share a key, whose value is 1 plus the low bit of the one that holds.
static Key test_key(IrCondition condition, IrValue x, IrValue y) {
    return (Key){.kind = kind_of(IR_BRANCH, IR_VOID, condition / 2), .args = {x, y}};
}

static void learn(Numbering *n, IrCondition condition, IrValue x, IrValue y) {
    if (!ir_is_float(ir_type(n->fn, x))) {
        remember(n, test_key(condition, x, y), 1 + (condition & 1));
    }
}

typedef enum { UNKNOWN, HOLDS, FAILS } Outcome;

static Outcome outcome_of(const Numbering *n, const IrInst *test) {
    IrCondition condition = test->variant;
    const IrInst *y = ir_inst(n->fn, test->args[1]);
    if (ir_inst(n->fn, test->args[0])->op == IR_ALLOCATE && y->op == IR_CONST) {
        return condition == IR_NE ? HOLDS : FAILS;
    }
    IrValue known = find(n, test_key(condition, test->args[0], test->args[1]));
    if (!known && y->op != IR_CONST) {
        condition = ir_condition_swapped(condition);
        known = find(n, test_key(condition, test->args[1], test->args[0]));
    }
    return !known ? UNKNOWN : known == 1 + (condition & 1) ? HOLDS : FAILS;
}

static void renew(Numbering *n, uint64_t aliases) {
    if (aliases && !n->is_own) {
        n->versions = arena_copy(n->fn->arena, n->versions, sizeof(Versions));
        n->is_own = true;
    }
    n->last_version++;
    for (; aliases; aliases &= aliases - 1) {
        n->versions->of[__builtin_ctzll(aliases)] = n->last_version;
    }
}

static Key access_key(const Numbering *n, const IrInst *inst, IrType type) {
    IrInst plain = {.access = inst->access};
    plain.access.flags &= IR_NARROW;
    return (Key){plain.number,
                 kind_of(IR_READ, type, inst->variant),
                 n->versions->of[inst->access.alias],
                 {inst->args[0], inst->args[1]}};
}

// Returns a value that can stand for the instruction, or IR_NONE.
static IrValue number_inst(Numbering *n, IrValue value, IrInst *inst) {
    Key key = {.kind = kind_of(inst->op, inst->type, inst->variant), .number = inst->number};
    if (inst->op == IR_GUARD || inst->op == IR_BRANCH) {
        Outcome outcome = outcome_of(n, inst);
        if (inst->op == IR_BRANCH && outcome != UNKNOWN) {
            inst->variant = outcome == HOLDS ? IR_EQ : IR_NE;
            inst->args[0] = inst->args[1] = ir_i32(&n->b, 0);
        } else if (inst->op == IR_GUARD && outcome == UNKNOWN) {
            learn(n, inst->variant, inst->args[0], inst->args[1]);
        }
        return inst->op == IR_GUARD && outcome == HOLDS ? inst->args[3] : IR_NONE;
    }
    if (inst->op == IR_READ && !(inst->access.flags & IR_UNSTABLE)) {
        key = access_key(n, inst, inst->type);
    } else if (ir_is_arithmetic(inst)) {
        memcpy(key.args, inst->args, inst->arg_count * sizeof(IrValue));
    } else {
        renew(n, ir_written_aliases(inst));
        if (inst->op == IR_WRITE && inst->variant == IR_FULL && inst->access.alias != IR_ALIAS_ALL) {
            remember(n, access_key(n, inst, ir_type(n->fn, inst->args[2])), inst->args[2]);
        }
        return IR_NONE;
    }
    IrValue equal = find(n, key);
    if (!equal) {
        remember(n, key, value);
    }
    return equal;
}

static void enter_block(Numbering *n, IrBlockId id) {
    const U32Vec *preds = &ir_block(n->fn, id)->preds;
    uint64_t changed = n->written[id];
    n->b.block = id;
    n->versions = id ? NULL : ARENA_NEW(n->fn->arena, Versions);
    n->is_own = false;
    VEC_EACH(pred, preds) {
        Versions *theirs = n->at_end[*pred];
        n->versions = n->versions ? n->versions : theirs;
        if (!theirs && !ir_dominates(&n->tree, id, *pred)) {
            changed = ~((uint64_t)1 << IR_ALIAS_FIXED); // a loop with several entries
        }
        for (uint32_t alias = 0; theirs && theirs != n->versions && alias < IR_ALIAS_COUNT; alias++) {
            changed |= (uint64_t)(theirs->of[alias] != n->versions->of[alias]) << alias;
        }
    }
    renew(n, changed);
    const IrInst *test = preds->count == 1 ? ir_terminator(n->fn, preds->items[0]) : NULL;
    if (test && test->op == IR_BRANCH) {
        learn(n, test->variant ^ (ir_block(n->fn, preds->items[0])->succs.items[0] != id), test->args[0],
              test->args[1]);
    }
}

// Refills the block, as ir_simplify does.
static void number_block(Numbering *n, IrBlockId id) {
    IrFunction *fn = n->fn;
    enter_block(n, id);
    U32Vec old = ir_block(fn, id)->insts;
    ir_block(fn, id)->insts = (U32Vec){0};
    VEC_RESERVE(fn->arena, &ir_block(fn, id)->insts, old.count);
    VEC_EACH(value, &old) {
        IrInst inst = *ir_inst(fn, *value);
        IR_EACH_ARG(arg, &inst) {
            *arg = ir_resolve(fn, *arg);
        }
        IrValue equal = ir_apply_rules(&n->b, &inst);
        equal = equal ? equal : number_inst(n, *value, &inst);
        if (equal) {
            ir_replace(fn, *value, equal);
        } else {
            *ir_inst(fn, *value) = inst;
            VEC_PUSH(fn->arena, &ir_block(fn, id)->insts, *value);
        }
    }
    n->at_end[id] = n->versions;
}

static void find_writes_in_loops(Numbering *n) {
    VEC_EACH(id, &n->tree.order) {
        uint64_t written = 0;
        for (uint32_t i = 0; n->loops.loop[*id] != IR_NO_BLOCK && i < ir_block(n->fn, *id)->insts.count; i++) {
            written |= ir_written_aliases(ir_inst(n->fn, ir_block(n->fn, *id)->insts.items[i]));
        }
        for (IrBlockId loop = n->loops.loop[*id]; loop != IR_NO_BLOCK; loop = n->loops.outer[loop]) {
            n->written[loop] |= written;
        }
    }
}

void ir_number_values(IrFunction *fn) {
    Numbering n = {.fn = fn, .tree = ir_dominators(fn, fn->arena), .b = {.fn = fn}};
    n.loops = ir_find_loops(fn, &n.tree, fn->arena);
    n.mask = UINT32_MAX >> __builtin_clz(fn->insts.count);
    n.buckets = ARENA_ARRAY(fn->arena, uint32_t, n.mask + 1);
    n.written = ARENA_ARRAY(fn->arena, uint64_t, fn->blocks.count);
    n.at_end = ARENA_ARRAY(fn->arena, Versions *, fn->blocks.count);
    VEC_RESERVE(fn->arena, &n.entries, fn->insts.count / 2);
    find_writes_in_loops(&n);
    VEC_EACH(id, &n.tree.order) {
        number_block(&n, *id);
    }
    ir_drop_aliases(fn);
}
