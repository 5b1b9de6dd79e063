// Nests a reducible function's blocks as Java statements, by its dominator tree.
//
// A block with one way in stands where that edge is. Any other is a *follower*: it comes after the code of its
// dominator, or after the loops that it leaves, and is reached by running off the end of that code or breaking out of
// it. Each step knows where running off its own end leads, so a jump is written only if it goes elsewhere.
#include "bytecode/source.h"

#include <assert.h>
#include <string.h>

// A place is the start of a block, or the next turn of the loop that it heads.
typedef uint32_t Place;

#define NOWHERE UINT32_MAX

static Place start_of(IrBlockId id) { return 2 * id; }

static Place turn_of(IrBlockId header) { return 2 * header + 1; }

// An exit of so few bytes is repeated and not jumped to. A way out of a loop may have so many blocks and stay in it.
enum { SHORT_EXIT = 5, FEW_BLOCKS = 6 };

typedef struct {
    uint32_t entries; // edges, other than those from its own loop
    IrBlockId holder; // the block whose condition took in its own, or itself
    bool is_follower;
    U32Vec followers;      // of its own code
    U32Vec loop_followers; // of the loop that it heads
} Site;

// A statement that a jump can leave or repeat.
typedef struct Scope {
    Statement *statement;
    Place after;
    Place again; // NOWHERE but for a loop
    const struct Scope *outer;
} Scope;

typedef struct {
    SourceMethod *m;
    Passage *passages;
    uint32_t count;
    IrDominators tree;
    IrProfile profile;
    Site *sites; // by block
    const Scope *scope;
} Nesting;

static bool is_back_edge(const Nesting *n, IrBlockId from, IrBlockId to) { return ir_dominates(&n->tree, to, from); }

static bool is_header(const Nesting *n, IrBlockId id) { return n->profile.loop[id] == id; }

static bool is_short_exit(const Nesting *n, IrBlockId id) {
    const Passage *passage = &n->passages[id];
    return !passage->edges.count && passage->body.count == 1 && passage->body.items[0]->code.size <= SHORT_EXIT;
}

static Condition negated_if(Condition condition, bool negate) {
    return negate ? (Condition){condition.fails, condition.holds} : condition;
}

static bool are_alike(const Edge *a, const Edge *b) {
    bool alike = a->target == b->target && a->moves.count == b->moves.count;
    for (uint32_t i = 0; alike && i < a->moves.count; i++) {
        alike = strcmp(a->moves.items[i]->code.text, b->moves.items[i]->code.text) == 0;
    }
    return alike;
}

// If one side of a branch only tests something more, and may then go where the other side does, makes one test of both.
static bool join_condition(Nesting *n, IrBlockId id, uint32_t side) {
    Passage *first = &n->passages[id];
    Edge onward = first->edges.items[side];
    Edge shared = first->edges.items[!side];
    const Passage *second = &n->passages[onward.target];
    if (second->end != IR_BRANCH || second->body.count || onward.moves.count || is_header(n, onward.target) ||
        n->sites[onward.target].entries != 1) {
        return false;
    }
    uint32_t own = are_alike(&shared, &second->edges.items[0]);
    if (!are_alike(&shared, &second->edges.items[!own])) {
        return false;
    }
    Condition a = negated_if(first->condition, side);
    Condition b = negated_if(second->condition, own);
    first->condition =
        (Condition){java_binary(n->m, a.holds, "&&", b.holds), java_binary(n->m, a.fails, "||", b.fails)};
    first->edges.items[0] = second->edges.items[own];
    first->edges.items[1] = shared;
    n->sites[shared.target].entries -= !is_back_edge(n, id, shared.target);
    n->sites[onward.target].holder = id;
    return true;
}

static void join_conditions(Nesting *n) {
    VEC_EACH(id, &n->tree.order) {
        n->sites[*id].holder = *id;
        VEC_EACH(edge, &n->passages[*id].edges) {
            n->sites[edge->target].entries += !is_back_edge(n, *id, edge->target);
        }
    }
    for (uint32_t i = n->tree.order.count; i-- > 0;) {
        IrBlockId id = n->tree.order.items[i];
        while (n->passages[id].end == IR_BRANCH && (join_condition(n, id, 0) || join_condition(n, id, 1))) {
        }
    }
}

static IrBlockId dominator_of(const Nesting *n, IrBlockId id) {
    IrBlockId parent = n->tree.parent[id];
    while (n->sites[parent].holder != parent) {
        parent = n->sites[parent].holder;
    }
    return parent;
}

// The header of the outermost loop that holds a block's dominator but not the block, or IR_NO_BLOCK.
static IrBlockId loop_left(const Nesting *n, IrBlockId id) {
    IrBlockId left = IR_NO_BLOCK;
    for (IrBlockId loop = n->profile.loop[dominator_of(n, id)]; !ir_in_loop(&n->profile, id, loop);
         loop = n->profile.outer[loop]) {
        left = loop;
    }
    return left;
}

static bool must_follow(const Nesting *n, IrBlockId id) { return n->sites[id].entries > 1 && !is_short_exit(n, id); }

static bool is_placed(const Nesting *n, IrBlockId id) { return id != 0 && n->sites[id].holder == id; }

// By header: the way out that is best put after the loop, so that a plain `break` leads to it.
static IrBlockId *choose_loop_ends(const Nesting *n) {
    IrBlockId *ends = ARENA_ARRAY(n->m->arena, IrBlockId, n->count);
    VEC_EACH(id, &n->tree.order) {
        IrBlockId loop = is_placed(n, *id) ? loop_left(n, *id) : IR_NO_BLOCK;
        if (loop == IR_NO_BLOCK || (is_short_exit(n, *id) && n->sites[*id].entries > 1)) {
            continue;
        }
        IrBlockId best = ends[loop];
        if (!best || must_follow(n, *id) ||
            (!must_follow(n, best) && n->tree.dominated[*id] >= n->tree.dominated[best])) {
            ends[loop] = *id;
        }
    }
    return ends;
}

static void find_followers(Nesting *n) {
    const IrBlockId *ends = choose_loop_ends(n);
    VEC_EACH(id, &n->tree.order) {
        if (!is_placed(n, *id)) {
            continue;
        }
        IrBlockId loop = loop_left(n, *id);
        bool leaves = loop != IR_NO_BLOCK;
        if (must_follow(n, *id) || (leaves && (ends[loop] == *id || n->tree.dominated[*id] > FEW_BLOCKS))) {
            U32Vec *list = leaves ? &n->sites[loop].loop_followers : &n->sites[dominator_of(n, *id)].followers;
            VEC_PUSH(n->m->arena, list, *id);
            n->sites[*id].is_follower = true;
        }
    }
}

static bool switch_completes(const Statement *statement) {
    bool completes = statement->is_left;
    VEC_EACH(arm, &statement->body) {
        completes |= statements_complete(&(*arm)->body);
    }
    return completes;
}

bool statements_complete(const Statements *list) {
    if (!list->count) {
        return true;
    }
    const Statement *last = VEC_LAST(list);
    switch (last->kind) {
    case STATEMENT_EXIT:
    case STATEMENT_BREAK:
    case STATEMENT_CONTINUE: return false;
    case STATEMENT_IF: return statements_complete(&last->other) || statements_complete(&last->body);
    case STATEMENT_FOREVER: return last->is_left;
    case STATEMENT_SWITCH: return switch_completes(last);
    default: return true;
    }
}

static uint32_t count_statements(const Statements *list) {
    uint32_t count = list->count;
    VEC_EACH(statement, list) {
        count += count_statements(&(*statement)->body) + count_statements(&(*statement)->other);
    }
    return count;
}

static bool jumps_to(const Statement *statement, const Statement *target) {
    bool found = statement->target == target;
    for (uint32_t i = 0; !found && i < statement->body.count + statement->other.count; i++) {
        uint32_t count = statement->body.count;
        found = jumps_to(i < count ? statement->body.items[i] : statement->other.items[i - count], target);
    }
    return found;
}

static void append(Nesting *n, Statements *out, Statement *statement) {
    const Statement *last = out->count ? VEC_LAST(out) : NULL;
    if (statement->kind == STATEMENT_EXIT && last && last->kind == STATEMENT_PLAIN && last->variable &&
        last->variable == statement->variable) {
        VEC_LAST(out) = return_statement(n->m, last->value);
    } else {
        VEC_PUSH(n->m->arena, out, statement);
    }
}

static void append_all(Nesting *n, Statements *out, const Statements *list) {
    VEC_EACH(statement, list) {
        append(n, out, *statement);
    }
}

// Takes the innermost statement that will do, unless a `continue` without a label will.
static Statement *jump_to(Nesting *n, Place place) {
    const Scope *breakable = NULL;
    const Scope *loop = NULL;
    const Scope *found = NULL;
    for (const Scope *scope = n->scope; scope; scope = scope->outer) {
        breakable = !breakable && scope->statement->kind != STATEMENT_BLOCK ? scope : breakable;
        loop = !loop && scope->again != NOWHERE ? scope : loop;
        if ((scope == loop && scope->again == place) || (!found && (scope->after == place || scope->again == place))) {
            found = scope;
        }
    }
    assert(found);
    bool repeats = found->again == place;
    Statement jump = {.kind = repeats ? STATEMENT_CONTINUE : STATEMENT_BREAK,
                      .target = found->statement,
                      .is_labelled = found != (repeats ? loop : breakable)};
    jump.target->is_labelled |= jump.is_labelled;
    jump.target->is_continued |= repeats;
    jump.target->is_left |= !repeats;
    return statement_new(n->m, jump);
}

// Each of these adds to `out` code that may run off its end only to reach `next`.
typedef void Nest(Nesting *n, Statements *out, IrBlockId id, Place next);

static Nest nest_block;

static void nest_edge(Nesting *n, Statements *out, IrBlockId from, uint32_t index, Place next) {
    const Edge *edge = &n->passages[from].edges.items[index];
    bool goes_back = is_back_edge(n, from, edge->target);
    Place place = goes_back ? turn_of(edge->target) : start_of(edge->target);
    append_all(n, out, &edge->moves);
    if (!goes_back && !n->sites[edge->target].is_follower) {
        nest_block(n, out, edge->target, next);
    } else if (place != next) {
        append(n, out, jump_to(n, place));
    }
}

// A side that never runs off its end needs no `else` after it.
static void nest_branch(Nesting *n, Statements *out, IrBlockId id, Place next) {
    Statements sides[2] = {{0}, {0}};
    nest_edge(n, &sides[0], id, 0, next);
    nest_edge(n, &sides[1], id, 1, next);
    bool completes[] = {statements_complete(&sides[0]), statements_complete(&sides[1])};
    bool first = completes[0] != completes[1]         ? completes[0]
                 : !sides[0].count || !sides[1].count ? !sides[0].count
                                                      : count_statements(&sides[1]) < count_statements(&sides[0]);
    Statement choice = {
        .kind = STATEMENT_IF, .condition = negated_if(n->passages[id].condition, first), .body = sides[first]};
    choice.other = completes[first] ? sides[!first] : choice.other;
    append(n, out, statement_new(n->m, choice));
    if (!completes[first]) {
        append_all(n, out, &sides[!first]);
    }
}

static void nest_switch(Nesting *n, Statements *out, IrBlockId id, Place next) {
    const Passage *passage = &n->passages[id];
    Statement *choice = statement_new(n->m, (Statement){.kind = STATEMENT_SWITCH, .code = passage->key});
    Scope scope = {choice, next, NOWHERE, n->scope};
    n->scope = &scope;
    for (uint32_t i = 1; i <= passage->edges.count; i++) {
        uint32_t index = i % passage->edges.count; // the default comes last
        Statement *arm =
            statement_new(n->m, (Statement){.kind = STATEMENT_CASE, .code = passage->edges.items[index].labels});
        if (arm->code.text) {
            nest_edge(n, &arm->body, id, index, next);
            append(n, &choice->body, arm);
        }
    }
    n->scope = scope.outer;
    append(n, out, choice);
}

static void nest_try(Nesting *n, Statements *out, IrBlockId id, Place next) {
    Statement *attempt = statement_new(n->m, (Statement){.kind = STATEMENT_TRY, .body = n->passages[id].attempt});
    nest_edge(n, &attempt->other, id, 1, NOWHERE);
    append(n, out, attempt);
    nest_edge(n, out, id, 0, next);
}

static void nest_passage(Nesting *n, Statements *out, IrBlockId id, Place next) {
    append_all(n, out, &n->passages[id].body);
    switch (n->passages[id].end) {
    case IR_JUMP: nest_edge(n, out, id, 0, next); break;
    case IR_BRANCH: nest_branch(n, out, id, next); break;
    case IR_SWITCH: nest_switch(n, out, id, next); break;
    case IR_TRY: nest_try(n, out, id, next); break;
    default: break;
    }
}

// Nests some code and then its followers. A labelled block starts at the first statement that needs it.
static void nest_before(Nesting *n, Statements *out, Nest *nest, IrBlockId id, U32Vec followers, Place next) {
    if (!followers.count) {
        nest(n, out, id, next);
        return;
    }
    IrBlockId last = VEC_POP(&followers);
    Statement *block = statement_new(n->m, (Statement){.kind = STATEMENT_BLOCK});
    Scope scope = {block, start_of(last), NOWHERE, n->scope};
    Statements inside = {0};
    n->scope = &scope;
    nest_before(n, &inside, nest, id, followers, scope.after);
    n->scope = scope.outer;
    VEC_EACH(statement, &inside) {
        append(n, block->body.count || (block->is_left && jumps_to(*statement, block)) ? &block->body : out,
               *statement);
    }
    if (block->is_left) {
        append(n, out, block);
    }
    nest_block(n, out, last, next);
}

// A constant test would change what javac holds to be reachable.
static bool only_leaves(const Statement *test, const Statement *loop) {
    return test->kind == STATEMENT_IF && !test->condition.holds.is_constant && !test->other.count &&
           test->body.count == 1 && test->body.items[0]->kind == STATEMENT_BREAK && test->body.items[0]->target == loop;
}

static void find_loop_test(Statement *loop) {
    Statements *body = &loop->body;
    if (body->count && only_leaves(body->items[0], loop)) {
        loop->kind = STATEMENT_WHILE;
        loop->condition = negated_if(body->items[0]->condition, true);
        body->items++;
        body->count--;
    } else if (body->count && only_leaves(VEC_LAST(body), loop) && !loop->is_continued) {
        loop->kind = STATEMENT_DO;
        loop->condition = negated_if(VEC_POP(body)->condition, true);
    }
}

static void nest_loop(Nesting *n, Statements *out, IrBlockId header, Place next) {
    Statement *loop = statement_new(n->m, (Statement){.kind = STATEMENT_FOREVER});
    Scope scope = {loop, next, turn_of(header), n->scope};
    n->scope = &scope;
    nest_before(n, &loop->body, nest_passage, header, n->sites[header].followers, scope.again);
    n->scope = scope.outer;
    find_loop_test(loop);
    append(n, out, loop);
}

static void nest_block(Nesting *n, Statements *out, IrBlockId id, Place next) {
    if (is_header(n, id)) {
        nest_before(n, out, nest_loop, id, n->sites[id].loop_followers, next);
    } else {
        nest_before(n, out, nest_passage, id, n->sites[id].followers, next);
    }
}

Statements structure_passages(SourceMethod *m, const Passages *passages) {
    const IrFunction *graph = passages_graph(passages, m->arena);
    Nesting n = {.m = m,
                 .passages = passages->items,
                 .count = passages->count,
                 .tree = ir_dominators(graph, m->arena),
                 .sites = ARENA_ARRAY(m->arena, Site, passages->count)};
    n.profile = ir_estimate_profile(graph, &n.tree, m->arena);
    join_conditions(&n);
    find_followers(&n);
    Statements body = {0};
    nest_block(&n, &body, 0, NOWHERE);
    return body;
}
