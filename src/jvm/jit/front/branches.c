// Branches and switches. A way that the interpreter has never taken, in many tries, is only a guard.
#include "ir/cfg.h"
#include "jvm/jit/front/graph.h"

enum { CONVINCING_COUNT = 24, BRANCH_FORMS = OP_IF_NE - OP_IF_EQ };

static bool has_constant(Op op) { return op >= OP_IF_EQ && (op - OP_IF_EQ) % BRANCH_FORMS == OP_IF_EQ_K - OP_IF_EQ; }

static IrCondition condition_of(Op op) { return IR_EQ + (op - OP_IF_EQ) / BRANCH_FORMS; }

static void branch_on(Graph *g, Test test, const Insn *insn, uint32_t index) {
    uint32_t taken = insn->a;
    uint32_t others = has_constant(insn->op) ? insn->c : (uint32_t)insn->y;
    if (decide(g, test) < 0 && g->trusts_profiles && taken + others >= CONVINCING_COUNT && (!taken || !others)) {
        guard(g, taken ? test : negated(test), AT_GUESS, IR_NONE);
        go_to(g, taken ? jump_target(index, insn->x) : index + 1);
        return;
    }
    Path other = fork_unless(g, test, ((float)taken + 0.5F) / ((float)taken + (float)others + 1));
    go_to(g, jump_target(index, insn->x));
    resume(g, other);
    go_to(g, index + 1);
}

void build_branch(Graph *g, const Insn *insn) {
    const IrValue *slots = g->scope->slots;
    Op op = insn->op;
    IrValue right = has_constant(op)                           ? int_value(g, insn->y)
                    : op == OP_IF_NULL || op == OP_IF_NOT_NULL ? null_value(g)
                                                               : slots[insn->c];
    IrCondition condition = op >= OP_IF_EQ ? condition_of(op) : op == OP_IF_SAME || op == OP_IF_NULL ? IR_EQ : IR_NE;
    branch_on(g, test_of(condition, slots[insn->b], right), insn, g->scope->index);
}

bool build_float_branch(Graph *g, const Insn *insn) {
    const Scope *scope = g->scope;
    uint32_t index = scope->index + 1;
    Insn branch = scope->outline->body->insns[index];
    if (index == scope->outline->stretches.items[scope->stretch].end || !has_constant(branch.op) || branch.y ||
        branch.b != insn->a || insn->a < scope->outline->body->stack_start ||
        bitset_has(live_slots(scope->outline, index + 1), insn->a) ||
        bitset_has(live_slots(scope->outline, jump_target(index, branch.x)), insn->a)) {
        return false;
    }
    // A test that a NaN passes is the opposite of one that it fails.
    IrCondition condition = condition_of(branch.op);
    bool nan_is_less = insn->op == OP_FCMPL || insn->op == OP_DCMPL;
    bool nan_passes = condition > IR_NE && nan_is_less == (condition == IR_LT || condition == IR_LE);
    branch_on(g, (Test){condition ^ nan_passes, scope->slots[insn->b], scope->slots[insn->c], nan_passes}, &branch,
              index);
    return true;
}

static int32_t switch_key(const Insn *insn, uint32_t at) {
    const SwitchTable *table = insn->pointer;
    return insn->op == OP_TABLESWITCH ? table->first + (int32_t)at : table->entries[2 * at];
}

typedef struct {
    uint32_t index;
    float hits;
    Path path;
} Way;

typedef struct {
    VEC(Way) ways;
    uint32_t *way_of; // by case
    float hits;
} Ways;

static Ways find_ways(Graph *g, const Insn *insn) {
    const SwitchTable *table = insn->pointer;
    Ways found = {.way_of = ARENA_ARRAY(g->arena, uint32_t, table->count + 1)};
    IntMap by_index = {0};
    for (uint32_t at = 0; at <= table->count; at++) {
        uint32_t index = jump_target(g->scope->index, switch_distance(insn, at));
        if (int_map_get(&by_index, index) == MAP_ABSENT) {
            int_map_put(g->arena, &by_index, index, found.ways.count);
            VEC_PUSH(g->arena, &found.ways, (Way){.index = index});
        }
        found.way_of[at] = int_map_get(&by_index, index);
        found.ways.items[found.way_of[at]].hits += (float)table->hits[at];
        found.hits += (float)table->hits[at];
    }
    return found;
}

void build_switch(Graph *g, const Insn *insn) {
    const SwitchTable *table = insn->pointer;
    IrValue key = g->scope->slots[insn->b];
    int64_t number = 0;
    if (is_number(g, key, &number)) {
        uint32_t at = 0;
        while (at < table->count && switch_key(insn, at) != number) {
            at++;
        }
        go_to(g, jump_target(g->scope->index, switch_distance(insn, at)));
        return;
    }
    Ways found = find_ways(g, insn);
    bool prunes = g->trusts_profiles && found.hits >= CONVINCING_COUNT * (float)found.ways.count;
    Path unseen = new_path(g, 0);
    VEC_EACH(way, &found.ways) {
        way->path = prunes && way->hits == 0
                        ? unseen
                        : new_path(g, (way->hits + 0.5F) / (found.hits + 0.5F * (float)found.ways.count));
    }
    ir_switch(&g->b, key, found.ways.items[found.way_of[table->count]].path.block);
    for (uint32_t at = 0; at < table->count; at++) {
        ir_add_case(g->fn, g->b.block, switch_key(insn, at), found.ways.items[found.way_of[at]].path.block);
    }
    VEC_EACH(way, &found.ways) {
        if (way->path.block != unseen.block) {
            resume(g, way->path);
            go_to(g, way->index);
        }
    }
    resume(g, unseen);
    leave(g, AT_GUESS);
}
