// Each block's instructions as Java statements, and each edge's moves.
#include "bytecode/source.h"
#include "ir/cfg.h"

#include <string.h>

Statement *statement_new(SourceMethod *m, Statement statement) {
    return arena_copy(m->arena, &statement, sizeof statement);
}

static void add_plain(SourceMethod *m, Statements *list, Expression code) {
    VEC_PUSH(m->arena, list, statement_new(m, (Statement){.kind = STATEMENT_PLAIN, .code = code}));
}

Statement *return_statement(SourceMethod *m, Expression value) {
    Expression code = {.text = arena_printf(m->arena, "return %s", value.text), .size = value.size + 1};
    return statement_new(m, (Statement){.kind = STATEMENT_EXIT, .code = code, .variable = value.text});
}

// javac gives out slots in the order of declaration.
static Expression declare(SourceMethod *m, const char *stem, IrType type, bool starts_as_zero) {
    const char *text = arena_printf(m->arena, "%s%u", stem, m->variables.count);
    uint32_t size = m->slot_count < 4 ? 1 : m->slot_count <= UINT8_MAX ? 2 : 4;
    VEC_PUSH(m->arena, &m->variables, (Variable){{text, size, type, BINDS_PRIMARY, false}, starts_as_zero});
    m->slot_count += 1 + ir_is_wide(type);
    return VEC_LAST(&m->variables).name;
}

Expression declare_selector(SourceMethod *m) { return declare(m, "entry", IR_I32, true); }

static void declare_locals(SourceMethod *m) {
    static const char *const stems[] = {NULL, "i", "l", "f", "d", "o"};
    for (uint32_t i = 0; i <= m->plan.locals.count; i++) {
        m->slot_count += i == m->fn->symbol.params.count && m->memory.is_used;
        if (i < m->plan.locals.count) {
            Local local = m->plan.locals.items[i];
            declare(m, stems[local.type], local.type, local.crosses_blocks);
        }
    }
}

// There is one of each type, so its value must be used before another is wanted.
static Expression temporary(SourceMethod *m, IrType type) {
    for (uint32_t i = m->plan.locals.count; i < m->variables.count; i++) {
        if (m->variables.items[i].name.type == type) {
            return m->variables.items[i].name;
        }
    }
    return declare(m, "temp", type, false);
}

Statement *add_assignment(SourceMethod *m, Statements *list, Expression variable, Expression value) {
    add_plain(m, list,
              (Expression){.text = arena_printf(m->arena, "%s = %s", variable.text, value.text),
                           .size = variable.size + value.size});
    VEC_LAST(list)->variable = variable.text;
    VEC_LAST(list)->value = value;
    return VEC_LAST(list);
}

// Turns `x = x + y` into `x += y`, and the like.
static void shorten(SourceMethod *m, Statement *assignment, const IrInst *inst) {
    size_t length = strlen(assignment->variable);
    const char *text = assignment->value.text;
    if (inst->op < IR_ADD || inst->op > IR_SAR || inst->op == IR_UDIV || inst->op == IR_UREM ||
        m->plan.is_nested[inst->args[0]] || strncmp(text, assignment->variable, length) != 0 || text[length] != ' ') {
        return;
    }
    const char *symbol = text + length + 1;
    const char *right = strchr(symbol, ' ') + 1;
    if (inst->op <= IR_SUB && inst->type == IR_I32 && strcmp(right, "1") == 0) {
        assignment->code.text = arena_printf(m->arena, "%s%c%c", assignment->variable, *symbol, *symbol);
        return;
    }
    right = m->plan.is_nested[inst->args[1]] ? java_value(m, inst->args[1]).text : right;
    assignment->code.text =
        arena_printf(m->arena, "%s %.*s= %s", assignment->variable, (int)strcspn(symbol, " "), symbol, right);
}

// javac gives a store into an array the line of whatever came last in its value.
static void write_store(SourceMethod *m, Statements *list, const IrInst *store) {
    Expression value = java_value(m, store->args[1]);
    if (ir_access_size(m->fn, store) == 1 && source_has_other_marks(value.text, store->position)) {
        add_assignment(m, list, temporary(m, IR_I32), value);
        value = temporary(m, IR_I32);
    }
    add_plain(m, list, java_store(m, store, value));
}

static void write_statement(SourceMethod *m, Statements *list, IrValue value) {
    const IrInst *inst = ir_inst(m->fn, value);
    uint32_t local = m->plan.local_of[value];
    if (m->plan.is_nested[value] || inst->op == IR_PARAM) {
        return;
    }
    if (inst->op == IR_STORE) {
        write_store(m, list, inst);
    } else if (local != NO_LOCAL) {
        shorten(m, add_assignment(m, list, m->variables.items[local].name, java_inst(m, inst)), inst);
    } else if (inst->op == IR_CALL || inst->op == IR_SET) {
        Expression code = java_inst(m, inst);
        code.size += inst->type != IR_VOID;
        add_plain(m, list, code);
    } else {
        add_assignment(m, list, temporary(m, inst->type), java_inst(m, inst));
    }
}

static void refresh_memory(SourceMethod *m, Statements *list, IrBlockId id, uint32_t index) {
    if (memory_is_needed(&m->memory, id, index)) {
        add_plain(m, list, (Expression){.text = "m = cpu.memory", .size = 6});
    }
}

typedef struct {
    Expression to, from;
} Move;

typedef VEC(Move) Moves;

static bool is_read(const Moves *moves, Expression variable) {
    VEC_EACH(move, moves) {
        if (move->from.text == variable.text) {
            return true;
        }
    }
    return false;
}

// When only cycles are left, a temporary turns one into a chain, which then ends before the next is broken.
static void order_moves(SourceMethod *m, Statements *list, Moves *moves) {
    while (moves->count) {
        uint32_t at = 0;
        while (at < moves->count && is_read(moves, moves->items[at].to)) {
            at++;
        }
        if (at == moves->count) {
            Move *first = &moves->items[0];
            add_assignment(m, list, temporary(m, first->to.type), first->from);
            first->from = temporary(m, first->to.type);
            continue;
        }
        add_assignment(m, list, moves->items[at].to, moves->items[at].from);
        memmove(moves->items + at, moves->items + at + 1, (--moves->count - at) * sizeof(Move));
    }
}

static void write_moves(SourceMethod *m, IrBlockId from, Edge *edge) {
    const IrBlock *block = ir_block(m->fn, edge->target);
    uint32_t index = block->phis.count ? ir_edge_index(&block->preds, from) : 0;
    Moves moves = {0};
    VEC_EACH(phi, &block->phis) {
        if (plan_needs_move(&m->plan, *phi, index)) {
            VEC_PUSH(m->arena, &moves, (Move){java_value(m, *phi), java_value(m, ir_inst(m->fn, *phi)->args[index])});
        }
    }
    order_moves(m, &edge->moves, &moves);
}

// javac takes a table if that has fewer than five entries for each case.
static uint32_t switch_size(const IrCases *cases) {
    int64_t span = cases->count ? VEC_LAST(cases).key - (int64_t)cases->items[0].key + 1 : 0;
    return span + 10 <= 5 * (int64_t)cases->count ? 16 + 4 * (uint32_t)span : 12 + 8 * cases->count;
}

static void write_cases(SourceMethod *m, Passage *passage, Expression key, const IrCases *cases) {
    passage->key = java_cast(m, IR_I32, key);
    passage->key.size += switch_size(cases);
    VEC_EACH(entry, cases) {
        Expression *labels = &passage->edges.items[entry->successor].labels;
        const char *before = labels->text ? arena_printf(m->arena, "%s,", labels->text) : "case";
        labels->text = arena_printf(m->arena, entry->key > INT16_MAX ? "%s 0x%x" : "%s %d", before, entry->key);
    }
    passage->edges.items[0].labels.text = "default";
}

Passage gate_passage(SourceMethod *m, Expression selector, const U32Vec *targets) {
    Passage gate = {.end = IR_SWITCH};
    IrCases cases = {0};
    for (uint32_t i = 0; i < targets->count; i++) {
        VEC_PUSH(m->arena, &gate.edges, (Edge){.target = targets->items[i]});
        if (i) {
            VEC_PUSH(m->arena, &cases, (IrCase){(int32_t)i, i});
        }
    }
    write_cases(m, &gate, selector, &cases);
    return gate;
}

static void write_end(SourceMethod *m, Passage *passage, const IrInst *end) {
    if (end->op == IR_BRANCH) {
        passage->condition = java_condition(m, end);
    } else if (end->op == IR_SWITCH) {
        write_cases(m, passage, java_value(m, end->args[0]), end->cases);
    } else if (end->op == IR_RETURN && end->arg_count) {
        VEC_PUSH(m->arena, &passage->body, return_statement(m, java_value(m, end->args[0])));
    } else if (!passage->edges.count) {
        Expression code = {.text = end->op == IR_RETURN ? "return" : "throw null /* not reached */", .size = 2};
        VEC_PUSH(m->arena, &passage->body, statement_new(m, (Statement){.kind = STATEMENT_EXIT, .code = code}));
    }
}

static Passage write_passage(SourceMethod *m, IrBlockId id) {
    const IrBlock *block = ir_block(m->fn, id);
    Passage passage = {.end = ir_terminator(m->fn, id)->op};
    for (uint32_t i = 0; i + 1 < block->insts.count; i++) {
        Statements *list = passage.end == IR_TRY && i + 2 == block->insts.count ? &passage.attempt : &passage.body;
        write_statement(m, list, block->insts.items[i]);
        if (ir_effects(ir_inst(m->fn, block->insts.items[i])) & IR_MOVES_MEMORY) {
            refresh_memory(m, list, id, i + 1);
        }
    }
    VEC_EACH(succ, &block->succs) {
        Edge edge = {.target = *succ};
        if (passage.end == IR_TRY && passage.edges.count == 1) {
            refresh_memory(m, &edge.moves, *succ, 0);
        }
        write_moves(m, id, &edge);
        VEC_PUSH(m->arena, &passage.edges, edge);
    }
    write_end(m, &passage, ir_terminator(m->fn, id));
    return passage;
}

Passages write_passages(SourceMethod *m) {
    declare_locals(m);
    Passage *passages = ARENA_ARRAY(m->arena, Passage, m->fn->blocks.count);
    VEC_EACH(id, &m->plan.order) {
        passages[*id] = write_passage(m, *id);
    }
    return (Passages){passages, m->fn->blocks.count, m->fn->blocks.count};
}
