// Deals a demoted function's blocks out to parts. A part takes the slots and a label, runs from there until control
// leaves it, and returns the next label. A tree of dispatchers finds the part for a label.
//
//   label:  | 0 | part | entry: 12 bits |     or FINISHED, with the function's result in slot 0
#include "bytecode/flatten.h"

#include "ir/cfg.h"

enum {
    ENTRY_BITS = 12,
    FAN_OUT_BITS = 6,
    FINISHED = -1,
    // A third of what HotSpot compiles. These parts have no phis, so their estimates can't be out by that much.
    MAX_PART_SIZE = 2600,
    ENTRY_SIZE = 4,
    EXIT_SIZE = 3,
};

typedef VEC(const IrSymbol *) Symbols;

typedef struct {
    IrFunction *fn;
    Arena *arena;
    const PartSink *sink;
    IrValue slots;
    VEC(U32Vec) parts;     // their blocks
    uint32_t *part_of;     // by block
    int32_t *labels;       // by block: if it is entered from another part
    IrBlockId *copies;     // by block: in its own part
    IrValue *value_copies; // by value
} Flattener;

// Leaves nothing but the parameters in the entry, which stays behind.
static void isolate_entry(IrFunction *fn) {
    IrBlockId body = ir_split_block(fn, 0, 0);
    U32Vec *insts = &ir_block(fn, body)->insts;
    uint32_t kept = 0;
    VEC_EACH(value, insts) {
        if (ir_inst(fn, *value)->op == IR_PARAM) {
            ir_inst(fn, *value)->block = 0;
            VEC_PUSH(fn->arena, &ir_block(fn, 0)->insts, *value);
        } else {
            insts->items[kept++] = *value;
        }
    }
    insts->count = kept;
    ir_append_jump(fn, 0, body);
}

static void add_to_last_part(Flattener *f, IrBlockId id) {
    f->part_of[id] = f->parts.count - 1;
    VEC_PUSH(f->arena, &VEC_LAST(&f->parts), id);
}

static bool follows_try(const IrFunction *fn, IrBlockId id) {
    IrBlockId pred = ir_block(fn, id)->preds.items[0];
    return ir_terminator(fn, pred)->op == IR_TRY && ir_block(fn, pred)->succs.items[0] == id;
}

// In the order of the dominator tree, which keeps a block with those that only it leads to.
static void deal_blocks(Flattener *f, uint32_t limit) {
    IrDominators tree = ir_dominators(f->fn, f->arena);
    const uint32_t *sizes = estimate_sizes(f->fn, f->arena);
    uint32_t total = 0;
    f->part_of[0] = UINT32_MAX;
    for (uint32_t i = 1; i < tree.order.count; i++) {
        IrBlockId id = tree.preorder[i];
        if (follows_try(f->fn, id)) {
            continue;
        }
        const U32Vec *succs = &ir_block(f->fn, id)->succs;
        bool is_try = ir_terminator(f->fn, id)->op == IR_TRY;
        uint32_t size = sizes[id] + (is_try ? sizes[succs->items[0]] : 0) + ENTRY_SIZE + EXIT_SIZE * succs->count;
        if (!f->parts.count || total + size > limit) {
            VEC_PUSH(f->arena, &f->parts, (U32Vec){0});
            total = 0;
        }
        total += size;
        add_to_last_part(f, id);
        if (is_try) {
            add_to_last_part(f, succs->items[0]);
        }
    }
}

static void label_entries(Flattener *f, uint32_t part) {
    int32_t next = (int32_t)(part << ENTRY_BITS);
    VEC_EACH(id, &f->parts.items[part]) {
        bool is_entry = false;
        VEC_EACH(pred, &ir_block(f->fn, *id)->preds) {
            is_entry |= f->part_of[*pred] != part;
        }
        f->labels[*id] = is_entry ? next++ : FINISHED;
    }
}

// Starts a part or a dispatcher, and gives its parameters.
static IrBuilder open_part(Flattener *f, Arena *arena, IrValue *params) {
    static const uint8_t types[] = {IR_REF, IR_I32};
    IrSymbol symbol = {.effects = IR_ANY_EFFECT, .params = {types, 2}, .results = {types + 1, 1}};
    f->sink->name(f->sink->context, &symbol);
    IrBuilder b = {.fn = ir_function_new(arena, symbol)};
    params[0] = ir_param(&b, 0);
    params[1] = ir_param(&b, 1);
    return b;
}

static const IrSymbol *close_part(Flattener *f, IrFunction *part) {
    const IrSymbol *symbol = arena_copy(f->fn->arena, &part->symbol, sizeof(IrSymbol));
    f->sink->take(f->sink->context, part);
    arena_free(part->arena);
    return symbol;
}

// The first case is the default.
static void add_choice(IrBuilder *b, IrValue key, int32_t value, IrBlockId target) {
    ir_block(b->fn, b->block)->succs.count ? ir_add_case(b->fn, b->block, value, target) : ir_switch(b, key, target);
}

static IrBlockId exit_to(const Flattener *f, IrFunction *part, IntMap *exits, IrBlockId target) {
    IrBuilder b = {.fn = part, .block = int_map_get(exits, target)};
    if (b.block == MAP_ABSENT) {
        b.block = ir_block_new(part);
        ir_return(&b, (IrValue[]){ir_i32(&b, f->labels[target])});
        int_map_put(part->arena, exits, target, b.block);
    }
    return b.block;
}

static IrValue copy_of(const Flattener *f, IrFunction *part, IrValue value) {
    const IrInst *inst = ir_inst(f->fn, value);
    return ir_is_literal(inst) ? copy_literal(part, inst) : f->value_copies[value];
}

static void copy_block(Flattener *f, IrFunction *part, IntMap *exits, IrBlockId id) {
    IrBuilder b = {.fn = part, .block = f->copies[id]};
    VEC_EACH(value, &ir_block(f->fn, id)->insts) {
        const IrInst *inst = ir_inst(f->fn, *value);
        if (inst->op == IR_RETURN) {
            IR_EACH_ARG(arg, inst) {
                slot_write(&b, f->value_copies[f->slots], 0, copy_of(f, part, *arg));
            }
            ir_return(&b, (IrValue[]){ir_i32(&b, FINISHED)});
        } else {
            f->value_copies[*value] = ir_append(part, b.block, *inst);
            IR_EACH_ARG(arg, ir_inst(part, f->value_copies[*value])) {
                *arg = copy_of(f, part, *arg);
            }
        }
    }
    VEC_EACH(succ, &ir_block(f->fn, id)->succs) {
        bool stays = f->part_of[*succ] == f->part_of[id];
        ir_add_edge(part, b.block, stays ? f->copies[*succ] : exit_to(f, part, exits, *succ));
    }
}

static const IrSymbol *write_part(Flattener *f, const U32Vec *blocks) {
    Arena arena = {0};
    IrValue params[2];
    IrBuilder b = open_part(f, &arena, params);
    IntMap exits = {0};
    f->value_copies[f->slots] = params[0];
    VEC_EACH(id, blocks) {
        f->copies[*id] = ir_block_new(b.fn);
        if (f->labels[*id] != FINISHED) {
            add_choice(&b, params[1], f->labels[*id], f->copies[*id]);
        }
    }
    VEC_EACH(id, blocks) {
        copy_block(f, b.fn, &exits, *id);
    }
    return close_part(f, b.fn);
}

// Chooses among the callees from `first` on, by the bits of the label from `shift` up.
static const IrSymbol *write_dispatcher(Flattener *f, const Symbols *callees, uint32_t first, uint32_t shift) {
    Arena arena = {0};
    IrValue params[2];
    IrBuilder b = open_part(f, &arena, params);
    IrValue key = ir_immediate(&b, IR_SHR, params[1], shift);
    for (uint32_t i = first; i < callees->count && i < first + (1U << FAN_OUT_BITS); i++) {
        IrBuilder choice = {.fn = b.fn, .block = ir_block_new(b.fn)};
        ir_return(&choice, (IrValue[]){ir_call(&choice, callees->items[i], params)});
        add_choice(&b, key, (int32_t)i, choice.block);
    }
    return close_part(f, b.fn);
}

// Returns the root of the dispatchers.
static const IrSymbol *write_parts(Flattener *f) {
    Symbols level = {0};
    VEC_EACH(blocks, &f->parts) {
        VEC_PUSH(f->arena, &level, write_part(f, blocks));
    }
    for (uint32_t shift = ENTRY_BITS; level.count > 1; shift += FAN_OUT_BITS) {
        Symbols above = {0};
        for (uint32_t first = 0; first < level.count; first += 1U << FAN_OUT_BITS) {
            VEC_PUSH(f->arena, &above, write_dispatcher(f, &level, first, shift));
        }
        level = above;
    }
    return level.items[0];
}

static void write_loop(Flattener *f, const IrSymbol *root) {
    IrFunction *fn = f->fn;
    IrBuilder b = {.fn = fn, .block = ir_block_new(fn)};
    IrValue start = ir_i32(&b, f->labels[ir_block(fn, 0)->succs.items[0]]);
    IrBlockId done = ir_block_new(fn);
    reopen_block(fn, 0);
    ir_append_jump(fn, 0, b.block);
    IrValue label = ir_phi_new(fn, b.block, IR_I32);
    IrValue next = ir_call(&b, root, (IrValue[]){f->slots, label});
    ir_branch(&b, ir_compare(&b, IR_NE, next, ir_i32(&b, FINISHED)), b.block, done);
    ir_inst(fn, label)->args[0] = start;
    ir_inst(fn, label)->args[1] = next;
    b.block = done;
    IrValue result = fn->symbol.results.count ? slot_read(&b, f->slots, fn->symbol.results.items[0], 0) : IR_NONE;
    ir_return(&b, &result);
    ir_remove_unreachable(fn);
}

void flatten_function(IrFunction *fn, uint32_t limit, const PartSink *sink) {
    limit = limit < MAX_PART_SIZE ? limit : MAX_PART_SIZE;
    isolate_entry(fn);
    make_divisible(fn, limit, limit);
    Arena arena = {0};
    Flattener f = {.fn = fn, .arena = &arena, .sink = sink, .slots = demote_to_slots(fn)};
    f.part_of = ARENA_ARRAY(&arena, uint32_t, fn->blocks.count);
    f.labels = ARENA_ARRAY(&arena, int32_t, fn->blocks.count);
    f.copies = ARENA_ARRAY(&arena, IrBlockId, fn->blocks.count);
    f.value_copies = ARENA_ARRAY(&arena, IrValue, fn->insts.count);
    deal_blocks(&f, limit);
    for (uint32_t part = 0; part < f.parts.count; part++) {
        label_entries(&f, part);
    }
    write_loop(&f, write_parts(&f));
    arena_free(&arena);
}
