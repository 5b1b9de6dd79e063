// Reads the text form that text.h describes. Names are resolved at the end, since a use may come before its definition.
#include "ir/cfg.h"
#include "ir/check.h"
#include "ir/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_BLOCK = 1 << 20 };

// A value with its arguments as they were written.
typedef struct {
    IrValue value;
    unsigned line;
    char **args;
} Written;

typedef struct {
    Arena *arena;
    Error *error;
    IrFunction *fn;
    unsigned line;
    char **tokens; // the rest of the line, which ends with ""
    IrBlockId block;
    StringMap symbol_ids;
    VEC(IrSymbol *) symbols;
    StringMap values;
    IntMap label_lines; // by block
    VEC(Written) written;
} Parser;

static char *take(Parser *p) { return **p->tokens ? *p->tokens++ : *p->tokens; }

static bool accept(Parser *p, const char *token) { return strcmp(*p->tokens, token) == 0 && take(p); }

static bool expected(Parser *p, const char *what, const char *found) {
    return *found ? FAIL(p->error, "expected %s, not '%s'", what, found) : FAIL(p->error, "expected %s", what);
}

static bool read_name(Parser *p, const char *token, const char *const *names, uint8_t count, const char *what,
                      uint8_t *index) {
    for (*index = 0; *index < count; ++*index) {
        if (strcmp(token, names[*index]) == 0) {
            return true;
        }
    }
    return expected(p, what, token);
}

static bool read_type(Parser *p, const char *token, uint8_t *type) {
    return read_name(p, token, ir_type_names, IR_TYPE_COUNT, "a type", type) &&
           (*type != IR_VOID || expected(p, "the type of a value", token));
}

static bool read_number(Parser *p, const char *token, int64_t least, int64_t most, int64_t *number) {
    char *end = NULL;
    errno = 0;
    *number = strtoll(token, &end, 10);
    if (end == token || *end) {
        return expected(p, "a number", token);
    }
    return (!errno && *number >= least && *number <= most) || FAIL(p->error, "%s is out of range", token);
}

static bool read_block(Parser *p, const char *token, IrBlockId *id) {
    int64_t number = 0;
    if (!(*token == 'b' ? read_number(p, token + 1, 0, MAX_BLOCK, &number) : expected(p, "a block", token))) {
        return false;
    }
    *id = (IrBlockId)number;
    while (p->fn->blocks.count <= *id) {
        ir_block_new(p->fn);
    }
    return true;
}

// Ends a token at its first colon, and returns what followed.
static char *after_colon(char *token) {
    char *rest = token + strcspn(token, ":");
    if (*rest) {
        *rest++ = 0;
    }
    return rest;
}

// types = "(" { type } ")"
static bool parse_types(Parser *p, IrTypes *types) {
    VEC(uint8_t) list = {0};
    if (!accept(p, "(")) {
        return expected(p, "'('", *p->tokens);
    }
    for (uint8_t type = 0; !accept(p, ")"); VEC_PUSH(p->arena, &list, type)) {
        if (!read_type(p, take(p), &type)) {
            return false;
        }
    }
    *types = (IrTypes){list.items, list.count};
    return true;
}

// effects = "pure" | effect { "+" effect }
static bool parse_effects(Parser *p, uint32_t *effects) {
    static const char *const names[] = {"pure", "reads", "writes", "moves", "suspends", "polls"};
    static const uint32_t flags[] = {0, IR_READS, IR_WRITES, IR_MOVES_MEMORY, IR_SUSPENDS, IR_POLLS};
    uint8_t index = 0;
    for (char *rest = take(p); rest; *effects |= flags[index]) {
        if (!read_name(p, strsep(&rest, "+"), names, COUNT_OF(names), "an effect", &index)) {
            return false;
        }
    }
    return true;
}

// signature = [ owner "." ] name linkage effects types types
static bool parse_signature(Parser *p, IrSymbol *symbol) {
    const char *name = take(p);
    const char *dot = strrchr(name, '.');
    uint8_t linkage = 0;
    bool known = read_name(p, take(p), ir_linkage_names, IR_LINK_COUNT, "a linkage", &linkage);
    *symbol = (IrSymbol){.owner = dot ? arena_string(p->arena, name, (size_t)(dot - name)) : NULL,
                         .name = dot ? dot + 1 : name,
                         .linkage = linkage};
    return known && parse_effects(p, &symbol->effects) && parse_types(p, &symbol->params) &&
           parse_types(p, &symbol->results);
}

static bool define(Parser *p, StringMap *names, const char *name, uint32_t id) {
    if (string_map_get(names, name, strlen(name)) != MAP_ABSENT) {
        return FAIL(p->error, "'%s' is defined twice", name);
    }
    string_map_put(p->arena, names, name, strlen(name), id);
    return true;
}

static bool look_up(Parser *p, const StringMap *names, const char *name, uint32_t *id) {
    *id = string_map_get(names, name, strlen(name));
    return *id != MAP_ABSENT || FAIL(p->error, "'%s' is not defined", name);
}

// heading = ( "declare" | "function" ) signature
static bool parse_heading(Parser *p) {
    IrSymbol *symbol = ARENA_NEW(p->arena, IrSymbol);
    if (accept(p, "declare")) {
        VEC_PUSH(p->arena, &p->symbols, symbol);
        return define(p, &p->symbol_ids, *p->tokens, p->symbols.count - 1) && parse_signature(p, symbol);
    }
    if (!(accept(p, "function") ? parse_signature(p, symbol) : expected(p, "'declare' or 'function'", *p->tokens))) {
        return false;
    }
    p->fn = ir_function_new(p->arena, *symbol);
    return true;
}

// label = block ":"
static bool parse_label(Parser *p) {
    char *token = take(p);
    token[strlen(token) - 1] = 0;
    if (!read_block(p, token, &p->block)) {
        return false;
    }
    if (int_map_get(&p->label_lines, p->block) != MAP_ABSENT) {
        return FAIL(p->error, "'%s' is defined twice", token);
    }
    int_map_put(p->arena, &p->label_lines, p->block, p->line);
    return true;
}

static bool read_op(Parser *p, const char *token, uint8_t *op) {
    for (*op = IR_PARAM; *op < IR_OP_COUNT; ++*op) {
        if (strcmp(token, ir_ops[*op].text) == 0) {
            return true;
        }
    }
    return expected(p, "an operation", token);
}

// attributes = [ condition ] [ width [ "valid" ] ] [ "#" number ] [ "@" symbol ]
static bool parse_attributes(Parser *p, IrInst *inst) {
    uint32_t flags = ir_ops[inst->op].flags;
    if (flags & IR_HAS_CONDITION) {
        return read_name(p, take(p), ir_condition_names, IR_CONDITION_COUNT, "a condition", &inst->variant);
    }
    if (flags & IR_HAS_WIDTH) {
        if (!read_name(p, take(p), ir_width_names, IR_WIDTH_COUNT, "a width", &inst->variant)) {
            return false;
        }
        inst->place = accept(p, "valid") ? IR_VALID : IR_ANYWHERE;
    }
    if (flags & IR_HAS_NUMBER) {
        const char *token = take(p);
        int64_t most = inst->op == IR_QUIET ? INT64_MAX : INT32_MAX;
        return *token == '#' ? read_number(p, token + 1, -most - 1, most, &inst->number)
                             : expected(p, "'#' and a number", token);
    }
    if (flags & IR_HAS_SYMBOL) {
        const char *token = take(p);
        uint32_t id = 0;
        if (!(*token == '@' ? look_up(p, &p->symbol_ids, token + 1, &id) : expected(p, "'@' and a name", token))) {
            return false;
        }
        inst->symbol = p->symbols.items[id];
    }
    return true;
}

// case = number ":" block
static bool parse_case(Parser *p) {
    char *token = take(p);
    const char *target = after_colon(token);
    int64_t key = 0;
    IrBlockId id = 0;
    if (!read_number(p, token, INT32_MIN, INT32_MAX, &key) || !read_block(p, target, &id)) {
        return false;
    }
    ir_add_case(p->fn, p->block, (int32_t)key, id);
    return true;
}

// successors = "->" block ( { block } | { case } )
static bool parse_successors(Parser *p, IrOp op) {
    do {
        IrBlockId id = 0;
        if (!read_block(p, take(p), &id)) {
            return false;
        }
        ir_add_edge(p->fn, p->block, id);
    } while (**p->tokens && op != IR_SWITCH);
    while (**p->tokens) {
        if (!parse_case(p)) {
            return false;
        }
    }
    return true;
}

// instruction = [ "%" name "=" type ] operation attributes { argument } [ successors ]
static bool parse_instruction(Parser *p) {
    IrInst inst = {.block = p->block};
    const char *name = **p->tokens == '%' ? take(p) : NULL;
    if (name && !(accept(p, "=") ? read_type(p, take(p), &inst.type) : expected(p, "'='", *p->tokens))) {
        return false;
    }
    if (!read_op(p, take(p), &inst.op) || !parse_attributes(p, &inst)) {
        return false;
    }
    char **args = p->tokens;
    for (; **p->tokens && strcmp(*p->tokens, "->") != 0; take(p)) {
        inst.arg_count++;
    }
    inst.args = ARENA_ARRAY(p->arena, IrValue, inst.arg_count);
    if (inst.op == IR_SWITCH) {
        inst.cases = ARENA_NEW(p->arena, IrCases);
    }
    if (inst.op == IR_PHI && ir_block(p->fn, p->block)->insts.count) {
        return FAIL(p->error, "phis come first in a block");
    }
    // Phis join their blocks later, so that new edges leave them alone.
    IrValue value = inst.op == IR_PHI ? ir_value_new(p->fn, inst) : ir_append(p->fn, p->block, inst);
    VEC_PUSH(p->arena, &p->written, (Written){value, p->line, args});
    bool has_successors = (ir_ops[inst.op].flags & IR_ENDS_BLOCK) && accept(p, "->");
    return (!name || define(p, &p->values, name, value)) && (!has_successors || parse_successors(p, inst.op));
}

static char **tokenize(Arena *arena, char *line) {
    VEC(char *) tokens = {0};
    line[strcspn(line, ";")] = 0;
    while (line) {
        char *token = strsep(&line, " \t\r");
        if (*token) {
            VEC_PUSH(arena, &tokens, token);
        }
    }
    VEC_PUSH(arena, &tokens, arena_string(arena, "", 0));
    return tokens.items;
}

static bool parse_line(Parser *p) {
    const char *first = *p->tokens;
    if (!*first) {
        return true;
    }
    bool parsed = !p->fn                            ? parse_heading(p)
                  : first[strlen(first) - 1] == ':' ? parse_label(p)
                  : p->block == IR_NO_BLOCK         ? expected(p, "a label", first)
                                                    : parse_instruction(p);
    return parsed && (!**p->tokens || expected(p, "the end of the line", *p->tokens));
}

// argument = "%" name | type ":" ( number | "undef" )
static bool read_argument(Parser *p, char *token, IrValue *value) {
    if (*token == '%') {
        return look_up(p, &p->values, token, value);
    }
    const char *bits = after_colon(token);
    uint8_t type = 0;
    int64_t number = 0;
    if (!(*bits ? read_type(p, token, &type) : expected(p, "a value", token))) {
        return false;
    }
    if (strcmp(bits, "undef") == 0) {
        *value = ir_undef(p->fn, type);
        return true;
    }
    bool is_wide = ir_is_wide(type);
    if (!read_number(p, bits, is_wide ? INT64_MIN : INT32_MIN, is_wide ? INT64_MAX : UINT32_MAX, &number)) {
        return false;
    }
    *value = ir_const(p->fn, type, number);
    return true;
}

// A block's first phi sets the order of its predecessors.
static bool read_phi_argument(Parser *p, const Written *phi, uint32_t index) {
    const char *label = phi->args[index];
    char *rest = after_colon(phi->args[index]);
    IrBlockId pred = 0;
    IrValue value = IR_NONE;
    if (!read_block(p, label, &pred) || !read_argument(p, rest, &value)) {
        return false;
    }
    IrInst *inst = ir_inst(p->fn, phi->value);
    IrBlock *block = ir_block(p->fn, inst->block);
    uint32_t edge = ir_edge_index(&block->preds, pred);
    if (inst->arg_count != block->preds.count || edge == IR_NOT_FOUND || inst->args[edge]) {
        return FAIL(p->error, "a phi needs one argument for each predecessor of b%u", inst->block);
    }
    if (block->phis.count == 1) {
        block->preds.items[edge] = block->preds.items[index];
        block->preds.items[index] = pred;
        edge = index;
    }
    inst->args[edge] = value;
    return true;
}

static bool resolve(Parser *p, const Written *written) {
    IrInst inst = *ir_inst(p->fn, written->value);
    p->line = written->line;
    if (inst.op == IR_PHI) {
        VEC_PUSH(p->arena, &ir_block(p->fn, inst.block)->phis, written->value);
    }
    bool sound = true;
    for (uint32_t i = 0; sound && i < inst.arg_count; i++) {
        sound =
            inst.op == IR_PHI ? read_phi_argument(p, written, i) : read_argument(p, written->args[i], &inst.args[i]);
    }
    if (ir_ops[inst.op].flags & IR_ENDS_BLOCK) {
        VEC_EACH(succ, &ir_block(p->fn, inst.block)->succs) {
            sound = sound && (int_map_get(&p->label_lines, *succ) != MAP_ABSENT ||
                              FAIL(p->error, "'b%u' is not defined", *succ));
        }
    }
    return sound;
}

// The checker looks only at what the entry reaches, so there may be nothing else.
static bool check_labels(Parser *p) {
    if (int_map_get(&p->label_lines, 0) == MAP_ABSENT) {
        return FAIL(p->error, "the entry, b0, is not defined");
    }
    bool *is_reached = ARENA_ARRAY(p->arena, bool, p->fn->blocks.count);
    U32Vec order = ir_reverse_postorder(p->fn, p->arena);
    VEC_EACH(id, &order) {
        is_reached[*id] = true;
    }
    for (IrBlockId id = 0; id < p->fn->blocks.count; id++) {
        p->line = int_map_get(&p->label_lines, id);
        if (p->line != MAP_ABSENT && !(is_reached[id] && ir_block(p->fn, id)->insts.count)) {
            return FAIL(p->error, "b%u is %s", id, is_reached[id] ? "empty" : "unreachable");
        }
    }
    return true;
}

static bool finish(Parser *p) {
    if (!p->fn) {
        return expected(p, "a function", "");
    }
    VEC_EACH(written, &p->written) {
        if (!resolve(p, written)) {
            return false;
        }
    }
    IrValue culprit = IR_NONE;
    bool sound = check_labels(p) && ir_check_blaming(p->fn, p->error, &culprit);
    VEC_EACH(written, &p->written) {
        p->line = written->value == culprit ? written->line : p->line;
    }
    return sound;
}

IrFunction *ir_parse(Arena *arena, const char *text, Error *error) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    Parser p = {.arena = arena, .error = error, .block = IR_NO_BLOCK};
    text += strncmp(text, byte_order_mark, strlen(byte_order_mark)) == 0 ? strlen(byte_order_mark) : 0;
    char *rest = arena_string(arena, text, strlen(text));
    bool sound = true;
    while (sound && rest && *rest) {
        p.line++;
        p.tokens = tokenize(arena, strsep(&rest, "\n"));
        sound = parse_line(&p);
    }
    if (sound && finish(&p)) {
        return p.fn;
    }
    error->line = p.line;
    return NULL;
}
