// MARS's .include, .eqv and .macro. Macros are told apart by their numbers of parameters, and own their labels.
#include "toolchain/spim_source.h"

#include <libgen.h>
#include <string.h>
#include <strings.h>

enum { NESTING_LIMIT = 64, STEP_LIMIT = 1 << 20 };

typedef struct {
    const char *name;
    SpimTokens value;
} Binding;

typedef VEC(Binding) Bindings;

typedef struct {
    const char *name;
    Bindings parameters; // as the operands of its first line
    const SpimStatement *first;
    const SpimStatement *end;
} Macro;

typedef struct {
    Arena *arena;
    Error *error;
    SpimStatements *out;
    Bindings names;
    VEC(Macro) macros;
    unsigned steps;
} Reader;

static bool read_file(Reader *r, const char *path, unsigned depth);
static bool read_statements(Reader *r, const SpimStatement *first, const SpimStatement *end, const Bindings *scope,
                            unsigned depth);

static bool starts_with(const SpimStatement *statement, const char *word) {
    return statement->tokens.count && strcasecmp(statement->tokens.items[0].text, word) == 0;
}

static const SpimTokens *look_up(const Bindings *bindings, const char *name) {
    for (uint32_t i = bindings->count; i-- > 0;) {
        if (strcmp(bindings->items[i].name, name) == 0) {
            return &bindings->items[i].value;
        }
    }
    return NULL;
}

static SpimTokens substitute(Reader *r, const SpimTokens *tokens, uint32_t from, const Bindings *scope) {
    SpimTokens result = {0};
    for (uint32_t i = from; i < tokens->count; i++) {
        const SpimToken *token = &tokens->items[i];
        const SpimTokens *value = look_up(scope, token->text);
        value = value ? value : look_up(&r->names, token->text);
        for (uint32_t k = 0; k < (value ? value->count : 1) && r->steps++ < STEP_LIMIT; k++) {
            SpimToken part = value ? value->items[k] : *token;
            part.starts_operand = (k ? part.starts_operand : token->starts_operand) || result.count == 1;
            VEC_PUSH(r->arena, &result, part);
        }
    }
    return result;
}

// The operands from token `from` on, with or without parentheses around them all.
static Bindings operands_of(Reader *r, const SpimTokens *tokens, uint32_t from) {
    Bindings operands = {0};
    bool enclosed = from < tokens->count && *tokens->items[from].text == '(' && *VEC_LAST(tokens).text == ')';
    for (uint32_t i = from + enclosed; i < tokens->count - enclosed; i++) {
        if (!operands.count || tokens->items[i].starts_operand) {
            VEC_PUSH(r->arena, &operands, (Binding){.name = tokens->items[i].text});
        }
        VEC_PUSH(r->arena, &VEC_LAST(&operands).value, tokens->items[i]);
    }
    return operands;
}

static const Macro *macro_for(const Reader *r, const char *name, uint32_t argument_count) {
    VEC_EACH(macro, &r->macros) {
        if (strcmp(macro->name, name) == 0 && macro->parameters.count == argument_count) {
            return macro;
        }
    }
    return NULL;
}

static bool expand(Reader *r, Macro macro, Bindings scope, unsigned depth) {
    for (uint32_t i = 0; i < scope.count; i++) {
        scope.items[i].name = macro.parameters.items[i].name;
    }
    for (const SpimStatement *statement = macro.first; statement < macro.end; statement++) {
        if (statement->label && !look_up(&scope, statement->label)) {
            Binding own = {.name = statement->label};
            VEC_PUSH(r->arena, &own.value, (SpimToken){arena_printf(r->arena, "%s.%u", own.name, r->steps), true});
            VEC_PUSH(r->arena, &scope, own);
        }
    }
    return read_statements(r, macro.first, macro.end, &scope, depth + 1);
}

static bool include(Reader *r, const SpimStatement *statement, unsigned depth) {
    const char *quoted = statement->tokens.count == 2 ? statement->tokens.items[1].text : "";
    if (*quoted != '"' || !quoted[1]) {
        return FAIL(r->error, ".include takes a file's name in quotes");
    }
    const char *name = arena_string(r->arena, quoted + 1, strlen(quoted) - 2);
    const char *folder = dirname(arena_printf(r->arena, "%s", statement->file));
    return read_file(r, *name == '/' ? name : arena_printf(r->arena, "%s/%s", folder, name), depth + 1);
}

static bool read_statement(Reader *r, SpimStatement statement, const Bindings *scope, unsigned depth) {
    if (depth > NESTING_LIMIT || r->steps++ >= STEP_LIMIT) {
        return FAIL(r->error, "macros or included files nest more than %d deep, or make more than %d tokens",
                    NESTING_LIMIT, STEP_LIMIT);
    }
    if (starts_with(&statement, ".include")) {
        return include(r, &statement, depth);
    }
    if (starts_with(&statement, ".eqv") && statement.tokens.count > 2) {
        Binding name = {statement.tokens.items[1].text, substitute(r, &statement.tokens, 2, scope)};
        if (name.value.count > 1) {
            name.value.items[1].starts_operand =
                statement.tokens.count == 3 || statement.tokens.items[3].starts_operand;
        }
        VEC_PUSH(r->arena, &r->names, name);
        return true;
    }
    const SpimTokens *renamed = statement.label ? look_up(scope, statement.label) : NULL;
    statement.label = renamed ? renamed->items[0].text : statement.label;
    statement.tokens = substitute(r, &statement.tokens, 0, scope);
    Bindings arguments = operands_of(r, &statement.tokens, 1);
    const Macro *macro = statement.tokens.count ? macro_for(r, statement.tokens.items[0].text, arguments.count) : NULL;
    if (macro) {
        return expand(r, *macro, arguments, depth);
    }
    VEC_PUSH(r->arena, r->out, statement);
    return true;
}

// Returns the macro's last line, or null if it has none.
static const SpimStatement *define(Reader *r, const SpimStatement *head, const SpimStatement *end) {
    const SpimStatement *last = head;
    while (last < end && !starts_with(last, ".end_macro")) {
        last++;
    }
    if (last == end || head->tokens.count < 2) {
        error_set(r->error, ".macro needs a name, and an .end_macro");
        return NULL;
    }
    VEC_PUSH(r->arena, &r->macros,
             (Macro){head->tokens.items[1].text, operands_of(r, &head->tokens, 2), head + 1, last});
    return last;
}

static bool read_statements(Reader *r, const SpimStatement *first, const SpimStatement *end, const Bindings *scope,
                            unsigned depth) {
    for (const SpimStatement *statement = first; statement < end; statement++) {
        r->error->file = statement->file;
        r->error->line = statement->line;
        if (starts_with(statement, ".macro") ? !(statement = define(r, statement, end))
                                             : !read_statement(r, *statement, scope, depth)) {
            return false;
        }
    }
    return true;
}

static bool read_file(Reader *r, const char *path, unsigned depth) {
    SpimStatements lines = {0};
    return spim_tokenize(r->arena, path, &lines, r->error) &&
           (!lines.count || read_statements(r, lines.items, lines.items + lines.count, &(Bindings){0}, depth));
}

bool spim_read(Arena *arena, const char *path, SpimStatements *statements, Error *error) {
    Error placed = {0};
    Reader reader = {.arena = arena, .error = &placed, .out = statements};
    if (!read_file(&reader, path, 0)) {
        *error = placed;
    }
    return !placed.failed;
}
