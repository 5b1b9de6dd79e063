// Gives each loop one entry, as Java needs. Where a cycle has several, the way from them to one of its blocks is
// copied, if that is short. Otherwise all edges to them pass through a gate, which costs a test on each turn.
// Locals are already chosen, so neither needs a phi.
#include "bytecode/source.h"
#include "ir/cfg.h"

// In bytes, for one cycle and for a method.
enum { MAX_COPY = 250, MAX_COPIES = 600 };

typedef struct {
    SourceMethod *m;
    Passages *passages;
    Arena *arena;
    const IrFunction *graph;
    IrDominators tree;
    bool *holds;    // by block
    U32Vec entries; // its blocks that others lead to
} Cycle;

IrFunction *passages_graph(const Passages *passages, Arena *arena) {
    IrFunction *graph = ir_function_new(arena, (IrSymbol){0});
    while (graph->blocks.count < passages->count) {
        ir_block_new(graph);
    }
    for (IrBlockId id = 0; id < passages->count; id++) {
        ir_append(graph, id, (IrInst){.op = passages->items[id].end});
        VEC_EACH(edge, &passages->items[id].edges) {
            ir_add_edge(graph, id, edge->target);
        }
    }
    ir_remove_unreachable(graph);
    return graph;
}

// The target of an edge that closes a cycle which the target doesn't dominate, or IR_NO_BLOCK.
static IrBlockId find_side_entry(const Cycle *c) {
    VEC_EACH(id, &c->tree.order) {
        VEC_EACH(pred, &ir_block(c->graph, *id)->preds) {
            if (c->tree.rank[*pred] > c->tree.rank[*id] && !ir_dominates(&c->tree, *id, *pred)) {
                return *id;
            }
        }
    }
    return IR_NO_BLOCK;
}

// By block: whether a path joins it to `start` that stays below the dominator of `start`.
static bool *find_joined(const Cycle *c, IrBlockId start, bool forward) {
    IrBlockId top = c->tree.parent[start];
    bool *joined = ARENA_ARRAY(c->arena, bool, c->graph->blocks.count);
    U32Vec work = {0};
    VEC_PUSH(c->arena, &work, start);
    while (work.count) {
        const IrBlock *block = ir_block(c->graph, VEC_POP(&work));
        const U32Vec *neighbours = forward ? &block->succs : &block->preds;
        VEC_EACH(id, neighbours) {
            if (!joined[*id] && *id != top && ir_dominates(&c->tree, top, *id)) {
                joined[*id] = true;
                VEC_PUSH(c->arena, &work, *id);
            }
        }
    }
    return joined;
}

static void find_cycle(Cycle *c, IrBlockId start) {
    const bool *after = find_joined(c, start, true);
    c->holds = find_joined(c, start, false);
    VEC_EACH(id, &c->tree.order) {
        bool is_entered = false;
        VEC_EACH(pred, &ir_block(c->graph, *id)->preds) {
            is_entered |= !after[*pred];
        }
        c->holds[*id] &= after[*id];
        if (is_entered && c->holds[*id]) {
            VEC_PUSH(c->arena, &c->entries, *id);
        }
    }
}

static uint32_t statements_size(const Statements *list) {
    uint32_t size = 0;
    VEC_EACH(statement, list) {
        size += (*statement)->code.size;
    }
    return size;
}

static uint32_t passage_size(const Passage *passage) {
    uint32_t size = statements_size(&passage->body) + statements_size(&passage->attempt) +
                    passage->condition.holds.size + passage->key.size;
    VEC_EACH(edge, &passage->edges) {
        size += statements_size(&edge->moves) + 1;
    }
    return size;
}

// The blocks of a cycle that its entries reach before they reach a header.
typedef struct {
    U32Vec blocks;
    uint32_t size;
} Approach;

static void extend(const Cycle *c, Approach *approach, const U32Vec *blocks, IrBlockId header) {
    VEC_EACH(id, blocks) {
        if (c->holds[*id] && *id != header && ir_edge_index(&approach->blocks, *id) == IR_NOT_FOUND) {
            VEC_PUSH(c->arena, &approach->blocks, *id);
            approach->size += passage_size(&c->passages->items[*id]);
        }
    }
}

// It has no blocks if none is within the limit.
static Approach shortest_approach(const Cycle *c, uint32_t limit) {
    Approach best = {.size = limit};
    VEC_EACH(header, &c->tree.order) {
        if (!c->holds[*header]) {
            continue;
        }
        Approach approach = {0};
        extend(c, &approach, &c->entries, *header);
        for (uint32_t i = 0; i < approach.blocks.count && approach.size < best.size; i++) {
            extend(c, &approach, &ir_block(c->graph, approach.blocks.items[i])->succs, *header);
        }
        best = approach.size < best.size ? approach : best;
    }
    return best;
}

static void copy_approach(const Cycle *c, const U32Vec *blocks) {
    Arena *arena = c->m->arena;
    IrBlockId first = c->passages->count;
    VEC_EACH(id, blocks) {
        Passage copy = c->passages->items[*id];
        copy.edges = (Edges){0};
        VEC_EACH(edge, &c->passages->items[*id].edges) {
            VEC_PUSH(arena, &copy.edges, *edge);
            VEC_LAST(&copy.edges).moves.capacity = edge->moves.count; // so that it is copied if it grows
        }
        VEC_PUSH(arena, c->passages, copy);
    }
    for (IrBlockId id = 0; id < c->passages->count; id++) {
        VEC_EACH(edge, &c->passages->items[id].edges) {
            uint32_t index = id < first && c->holds[id] ? IR_NOT_FOUND : ir_edge_index(blocks, edge->target);
            edge->target = index == IR_NOT_FOUND ? edge->target : first + index;
        }
    }
}

// An entry's own loop needs no gate.
static void add_gate(const Cycle *c) {
    Expression selector = declare_selector(c->m);
    VEC_EACH(id, &c->tree.order) {
        VEC_EACH(edge, &c->passages->items[*id].edges) {
            uint32_t which = ir_edge_index(&c->entries, edge->target);
            if (which != IR_NOT_FOUND && !ir_dominates(&c->tree, edge->target, *id)) {
                add_assignment(c->m, &edge->moves, selector, java_int(c->m, (int32_t)which));
                edge->target = c->passages->count;
            }
        }
    }
    VEC_PUSH(c->m->arena, c->passages, gate_passage(c->m, selector, &c->entries));
}

void make_reducible(SourceMethod *m, Passages *passages) {
    uint32_t room = MAX_COPIES;
    for (IrBlockId start = 0; start != IR_NO_BLOCK;) {
        Arena arena = {0};
        Cycle c = {.m = m, .passages = passages, .arena = &arena, .graph = passages_graph(passages, &arena)};
        c.tree = ir_dominators(c.graph, &arena);
        start = find_side_entry(&c);
        if (start != IR_NO_BLOCK) {
            find_cycle(&c, start);
            Approach approach = shortest_approach(&c, room < MAX_COPY ? room : MAX_COPY);
            approach.blocks.count ? copy_approach(&c, &approach.blocks) : add_gate(&c);
            room -= approach.blocks.count ? approach.size : 0;
        }
        arena_free(&arena);
    }
}
