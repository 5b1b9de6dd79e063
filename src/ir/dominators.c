#include "ir/dominators.h"

#include "ir/cfg.h"

// Marks the blocks on the way up from one block's predecessors, so that none is climbed twice.
typedef struct {
    uint32_t *marks; // by block
    uint32_t current;
} Trail;

static IrBlockId common_ancestor(const IrDominators *tree, const Trail *trail, IrBlockId a, IrBlockId b) {
    while (a != b && trail->marks[b] != trail->current) {
        IrBlockId *later = tree->rank[a] > tree->rank[b] ? &a : &b;
        trail->marks[*later] = trail->current;
        *later = tree->parent[*later];
    }
    return a;
}

static bool refine_parents(const IrFunction *fn, IrDominators *tree, Trail *trail) {
    bool changed = false;
    for (uint32_t i = 1; i < tree->order.count; i++) {
        IrBlockId id = tree->order.items[i];
        IrBlockId parent = IR_NO_BLOCK;
        trail->current++;
        VEC_EACH(pred, &ir_block(fn, id)->preds) {
            if (tree->parent[*pred] != IR_NO_BLOCK) {
                parent = parent == IR_NO_BLOCK ? *pred : common_ancestor(tree, trail, parent, *pred);
            }
        }
        changed |= parent != tree->parent[id];
        tree->parent[id] = parent;
    }
    return changed;
}

// A parent comes before its children in reverse postorder, so two sweeps lay the tree out.
static void lay_out(IrDominators *tree, uint32_t *next_free) {
    for (uint32_t i = tree->order.count; i-- > 0;) {
        IrBlockId id = tree->order.items[i];
        tree->dominated[id]++;
        if (i) {
            tree->dominated[tree->parent[id]] += tree->dominated[id];
        }
    }
    VEC_EACH(id, &tree->order) {
        tree->first[*id] = next_free[tree->parent[*id]];
        next_free[tree->parent[*id]] += tree->dominated[*id];
        next_free[*id] = tree->first[*id] + 1;
        tree->preorder[tree->first[*id]] = *id;
    }
}

IrDominators ir_dominators(const IrFunction *fn, Arena *arena) {
    uint32_t count = fn->blocks.count;
    IrDominators tree = {
        .order = ir_reverse_postorder(fn, arena),
        .rank = ARENA_ARRAY(arena, uint32_t, count),
        .parent = ARENA_ARRAY(arena, IrBlockId, count),
        .preorder = ARENA_ARRAY(arena, IrBlockId, count),
        .first = ARENA_ARRAY(arena, uint32_t, count),
        .dominated = ARENA_ARRAY(arena, uint32_t, count),
    };
    for (uint32_t i = 0; i < tree.order.count; i++) {
        tree.rank[tree.order.items[i]] = i;
    }
    for (IrBlockId id = 1; id < count; id++) {
        tree.parent[id] = IR_NO_BLOCK;
    }
    Trail trail = {ARENA_ARRAY(arena, uint32_t, count), 0};
    while (refine_parents(fn, &tree, &trail)) {
    }
    lay_out(&tree, ARENA_ARRAY(arena, uint32_t, count));
    return tree;
}
