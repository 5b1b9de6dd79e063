// Chooses the regions to outline: those that save the most bytes for each call that they cost. Only the values that
// a region uses go in, and only those it changes come out; the rest stay in the caller's locals. An interpreter's
// loop thus keeps its dispatch and its short cases, and calls the long ones.
#include "bytecode/split.h"

#include "bytecode/target.h"

#include <stdlib.h>

enum {
    MIN_SAVING = 24,
    TYPICAL_CALL_SIZE = 40,
    // While more rounds are to come, regions this much worse than the best wait for them.
    PATIENCE = 4,
    MAX_GROUPINGS = 4,
    DISPATCH_SIZE_PER_CASE = 100,
    DISPATCH_FACTOR = 5,
    MAX_DISPATCH_SIZE = 7000,
    // Each round goes over the whole function, and a long chain of blocks needs a round for each part. So the rounds
    // end once they have gone over this many bytes, and this many times the function's size.
    BASE_EFFORT = 8 << 20,
    EFFORT_PER_BYTE = 8,
};

typedef struct {
    IrBlockId head;
    uint32_t saving;
    uint64_t price; // of each byte saved
} Candidate;

typedef struct {
    Survey survey;
    uint32_t limit;  // of a part
    uint32_t goal;   // for what remains
    uint32_t *sizes; // by block: of all that it dominates
    VEC(Candidate) candidates;
    uint32_t *saved_below; // by block: by the chosen regions that it dominates
    bool *is_chosen;       // by block
} Round;

static Round start_round(IrFunction *fn, Arena *arena, uint32_t limit) {
    Round r = {.survey = survey_new(fn, arena), .limit = limit, .sizes = estimate_sizes(fn, arena)};
    const IrDominators *tree = &r.survey.tree;
    for (uint32_t i = tree->order.count; i-- > 1;) {
        r.sizes[tree->parent[tree->order.items[i]]] += r.sizes[tree->order.items[i]];
    }
    r.saved_below = ARENA_ARRAY(arena, uint32_t, fn->blocks.count);
    r.is_chosen = ARENA_ARRAY(arena, bool, fn->blocks.count);
    return r;
}

static int by_price(const void *left, const void *right) {
    const Candidate *a = left;
    const Candidate *b = right;
    return a->price != b->price ? (a->price > b->price) - (a->price < b->price)
                                : (a->head > b->head) - (a->head < b->head);
}

// A call costs by its size and how often it is made, and a little for being there at all.
static void find_candidates(Round *r, uint32_t min_saving) {
    const Survey *survey = &r->survey;
    IrProfile profile = ir_estimate_profile(survey->fn, &survey->tree, survey->arena);

    VEC_EACH(id, &survey->tree.order) {
        uint32_t size = r->sizes[*id];
        if (*id == 0 || size > r->limit || size <= min_saving || ir_terminator(survey->fn, *id)->op == IR_RETURN) {
            continue;
        }
        Arena scratch = {0};
        Survey brief = *survey;
        brief.arena = &scratch;
        Region region = region_at(&brief, *id);
        uint32_t call_size = region_call_size(&brief, &region);
        arena_free(&scratch);
        if (call_size <= size - min_saving) {
            uint64_t cost = (profile.entries[*id] + IR_ENTRY_FREQUENCY / 8) * (call_size + TYPICAL_CALL_SIZE);
            VEC_PUSH(survey->arena, &r->candidates, (Candidate){*id, size - call_size, cost / (size - call_size)});
        }
    }
    if (r->candidates.count) {
        qsort(r->candidates.items, r->candidates.count, sizeof(Candidate), by_price);
    }
}

static bool is_covered(const Round *r, IrBlockId id) {
    for (id = r->survey.tree.parent[id]; id != 0 && r->sizes[id] <= r->limit; id = r->survey.tree.parent[id]) {
        if (r->is_chosen[id]) {
            return true;
        }
    }
    return false;
}

// Returns how many more bytes it saves. A region that is chosen takes in any that were chosen inside it.
static uint32_t choose(Round *r, const Candidate *candidate) {
    IrBlockId id = candidate->head;
    if (is_covered(r, id) || candidate->saving <= r->saved_below[id]) {
        return 0;
    }
    uint32_t gain = candidate->saving - r->saved_below[id];
    r->is_chosen[id] = true;
    for (; id != 0 && r->sizes[id] <= r->limit; id = r->survey.tree.parent[id]) {
        r->saved_below[id] += gain;
    }
    return gain;
}

static bool outline_some(Round *r, uint32_t min_saving, const PartSink *sink) {
    find_candidates(r, min_saving);
    uint32_t saved = 0;
    VEC_EACH(candidate, &r->candidates) {
        if (r->sizes[0] - saved <= r->goal || candidate->price / PATIENCE > r->candidates.items[0].price) {
            break;
        }
        saved += choose(r, candidate);
    }
    VEC_EACH(id, &r->survey.tree.order) {
        if (r->is_chosen[*id] && !is_covered(r, *id)) {
            outline(&r->survey, *id, sink);
        }
    }
    return saved > 0;
}

static uint32_t count_children(const IrDominators *tree, IrBlockId id) {
    uint32_t count = 0;
    IR_EACH_CHILD(at, tree, id) {
        count++;
    }
    return count;
}

// Grouping adds code on each edge, so groups leave room for that.
static bool group_widest(Round *r) {
    IrBlockId widest = 0;
    uint32_t most = 0;
    VEC_EACH(id, &r->survey.tree.order) {
        uint32_t count = r->sizes[*id] > r->limit ? count_children(&r->survey.tree, *id) : 0;
        widest = count > most ? *id : widest;
        most = count > most ? count : most;
    }
    return group_children(&r->survey, r->sizes, widest, r->limit / 2);
}

// If a call for each case wouldn't fit, the cases go in groups from the start.
static void group_wide_switches(IrFunction *fn, uint32_t limit, uint32_t goal) {
    Arena arena = {0};
    Round r = start_round(fn, &arena, limit);
    VEC_EACH(id, &r.survey.tree.order) {
        if (r.sizes[*id] > limit && ir_terminator(fn, *id)->op == IR_SWITCH &&
            ir_block(fn, *id)->succs.count * TYPICAL_CALL_SIZE > goal) {
            group_cases(&r.survey, r.sizes, *id, limit * 3 / 4);
        }
    }
    arena_free(&arena);
}

// A dispatch is quickest with all its calls in one method, which has few accesses for its size.
static uint32_t size_goal(const IrFunction *fn, uint32_t limit) {
    uint32_t widest = 0;
    VEC_EACH(block, &fn->blocks) {
        widest = block->succs.count > widest ? block->succs.count : widest;
    }
    uint32_t most = limit * DISPATCH_FACTOR < MAX_DISPATCH_SIZE ? limit * DISPATCH_FACTOR : MAX_DISPATCH_SIZE;
    uint32_t wanted = widest * DISPATCH_SIZE_PER_CASE < most ? widest * DISPATCH_SIZE_PER_CASE : most;
    return wanted > limit ? wanted : limit;
}

static void shrink(IrFunction *fn, uint32_t limit, uint32_t goal, const PartSink *sink, bool may_group);

static void name_nothing(void *context, IrSymbol *part) {
    (void)context;
    (void)part;
}

static void take_nothing(void *context, IrFunction *part) {
    (void)context;
    (void)part;
}

// Where grouping fails to save a function from being flattened, it leaves one that is many times bigger. So it is
// tried on a copy first.
static bool grouping_pays(const IrFunction *fn, uint32_t limit, uint32_t goal) {
    Arena arena = {0};
    IrFunction *copy = ir_function_copy(&arena, fn);
    shrink(copy, limit, goal, &(PartSink){name_nothing, take_nothing, NULL}, true);
    bool pays = estimate_total_size(copy) < HUGE_METHOD;
    arena_free(&arena);
    return pays;
}

static void shrink(IrFunction *fn, uint32_t limit, uint32_t goal, const PartSink *sink, bool may_group) {
    uint32_t smallest = estimate_total_size(fn);
    // Savings are guesses, so it is the size itself that tells whether outlining gets anywhere.
    uint32_t previous = UINT32_MAX;
    int64_t effort = BASE_EFFORT + (int64_t)EFFORT_PER_BYTE * smallest;
    for (uint32_t groupings = 0, min_saving = MIN_SAVING; groupings < MAX_GROUPINGS && effort > 0;) {
        Arena arena = {0};
        Round r = start_round(fn, &arena, limit);
        r.goal = goal;
        uint32_t size = r.sizes[0];
        min_saving *= size >= previous && min_saving < limit ? 2 : 1;
        groupings = size < smallest ? 0 : groupings;
        smallest = size < smallest ? size : smallest;
        previous = size;
        effort -= size;
        if (size <= goal) {
            groupings = MAX_GROUPINGS;
        } else if (!outline_some(&r, min_saving, sink)) {
            may_group = may_group || grouping_pays(fn, limit, goal);
            groupings = may_group && group_widest(&r) ? groupings + 1 : MAX_GROUPINGS;
            previous = UINT32_MAX;
        }
        arena_free(&arena);
        ir_simplify(fn);
        return_through_phis(fn);
    }
    ir_simplify(fn);
}

static void split_to_goal(IrFunction *fn, uint32_t limit, uint32_t goal, const PartSink *sink) {
    make_divisible(fn, limit, goal);
    group_wide_switches(fn, limit, goal);
    shrink(fn, limit, goal, sink, false);
}

void split_function(IrFunction *fn, uint32_t limit, const PartSink *sink) {
    if (estimate_total_size(fn) > limit) {
        split_to_goal(fn, limit, size_goal(fn, limit), sink);
    }
}

bool split_further(IrFunction *fn, uint32_t limit, const PartSink *sink) {
    uint32_t goal = estimate_total_size(fn) * 7 / 8;
    split_to_goal(fn, limit < goal ? limit : goal, goal, sink);
    return estimate_total_size(fn) <= goal;
}
