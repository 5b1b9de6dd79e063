// Parses declarations and whole files, and recovers from syntax errors.
#include "limbo/parser.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { NESTING_LIMIT = 2000, INCLUDE_LIMIT = 32 };

// A missing terminator belongs after the last token, which may be on an earlier line.
_Noreturn void syntax_error(Parser *p, const char *expected) {
    const Token *token = p->token;
    Span span = strcmp(expected, "';'") == 0 ? (Span){token[-1].span.end, token[-1].span.end} : token->span;
    const char *found = token->kind == T_NAME ? token->name->text : token_infos[token->kind].text;
    report(span,
           token->kind == T_NAME || token->kind > T_UPDATE ? "expected %s, but found '%s'"
                                                           : "expected %s, but found %s",
           expected, found);
    _longjmp(*p->recovery, 1);
}

void nest(Parser *p) {
    if (++p->depth <= NESTING_LIMIT) {
        return;
    }
    report(p->token->span, "this is nested more than %d deep", NESTING_LIMIT);
    while (!looks_at(p, T_END)) {
        p->token++;
    }
    _longjmp(*p->recovery, 1);
}

static void skip_statement(Parser *p, const Token *start) {
    int depth = 0;
    for (const Token *token = start; token < p->token; token++) {
        depth += (token->kind == T_OPEN_BRACE) - (token->kind == T_CLOSE_BRACE);
    }
    while (!looks_at(p, T_END) && (depth > 0 || !looks_at(p, T_CLOSE_BRACE) || p->token == start)) {
        TokenKind kind = p->token++->kind;
        depth += (kind == T_OPEN_BRACE) - (kind == T_CLOSE_BRACE);
        if (depth <= 0 && (kind == T_SEMICOLON || (kind == T_CLOSE_BRACE && !looks_at(p, T_SEMICOLON)))) {
            return;
        }
    }
}

void *recovering(Parser *p, void *(*parse)(Parser *p, void *context), void *context) {
    jmp_buf recovery;
    const Parser before = *p;
    void *volatile result = NULL;
    p->recovery = &recovery;
    if (_setjmp(recovery) == 0) {
        result = parse(p, context);
    } else if (looks_at(p, T_END) && before.recovery) {
        _longjmp(*before.recovery, 1);
    } else {
        skip_statement(p, before.token);
    }
    p->recovery = before.recovery;
    p->depth = before.depth;
    return result;
}

bool looks_at_declaration(const Parser *p) {
    const Token *token = p->token;
    while (token->kind == T_NAME && token[1].kind == T_COMMA) {
        token += 2;
    }
    return token->kind == T_NAME && token[1].kind == T_COLON;
}

static Decl *parse_names(Parser *p, DeclKind kind, TokenKind separator) {
    Decl *first = NULL, **end = &first;
    do {
        const Token *name = expect(p, T_NAME);
        *end = decl_new(kind, name->name, name->span);
        end = &(*end)->next;
    } while (accept(p, separator));
    return first;
}

static Decl **append(Decl **end, Decl *list) {
    for (*end = list; *end;) {
        end = &(*end)->next;
    }
    return end;
}

// pick '{' { tags '=>' fields } '}'. The first of several tags has the fields, and is the origin of the others.
static Decl *parse_pick(Parser *p) {
    Decl *tags = NULL, **end = &tags;
    expect(p, T_OPEN_BRACE);
    do {
        Decl *first = parse_names(p, D_TAG, T_OR);
        expect(p, T_LEADS_TO);
        EACH(tag, first->next) { tag->origin = first; }
        end = append(end, first);
        for (Decl **field = &first->members; looks_at_declaration(p);) {
            field = append(field, parse_declaration(p, D_FIELD));
        }
    } while (!accept(p, T_CLOSE_BRACE));
    return tags;
}

static void *parse_member(Parser *p, void *context) {
    Decl *owner = context;
    if (owner->kind == D_MODULE || !looks_at(p, T_PICK)) {
        return parse_declaration(p, owner->kind == D_MODULE ? D_DATA : D_FIELD);
    }
    if (owner->tags) {
        report(p->token->span, "an adt may have only one pick");
    }
    p->token++;
    owner->tags = parse_pick(p);
    return NULL;
}

// module '{' members '}' | adt ['[' names ']'] [constraints] '{' members '}' [constraints]
static void parse_members(Parser *p, Decl *owner) {
    owner->syntax = begin(p, N_FN_TYPE);
    nest(p);
    if (owner->kind == D_ADT) {
        parse_type_parameters(p, owner->syntax);
        parse_constraints(p, owner->syntax);
    }
    expect(p, T_OPEN_BRACE);
    for (Decl **end = &owner->members; !looks_at(p, T_CLOSE_BRACE) && !looks_at(p, T_END);) {
        end = append(end, recovering(p, parse_member, owner));
    }
    expect(p, T_CLOSE_BRACE);
    parse_constraints(p, owner->syntax);
    p->depth--;
}

// What follows the colon.
static void parse_meaning(Parser *p, Decl *decl) {
    if (accept(p, T_CON) || accept(p, T_IMPORT)) {
        decl->kind = p->token[-1].kind == T_CON ? D_CONSTANT : D_IMPORT;
        decl->value = parse_expression(p);
    } else if (accept(p, T_ADT) || accept(p, T_MODULE)) {
        decl->kind = p->token[-1].kind == T_ADT ? D_ADT : D_MODULE;
        parse_members(p, decl);
    } else if (accept(p, T_EXCEPTION)) {
        decl->kind = D_EXCEPTION;
        decl->syntax = looks_at(p, T_OPEN) ? parse_type(p) : NULL;
    } else {
        decl->is_cyclic = decl->kind == D_FIELD && accept(p, T_CYCLIC);
        decl->kind = accept(p, T_TYPE) ? D_ALIAS : decl->kind;
        decl->syntax = parse_type(p);
        decl->kind = decl->kind != D_ALIAS && decl->syntax->kind == N_FN_TYPE ? D_FUNCTION : decl->kind;
        decl->value =
            (decl->kind == D_DATA || decl->kind == D_LOCAL) && accept(p, T_ASSIGN) ? parse_expression(p) : NULL;
    }
}

// names ':' (con e | import m | adt ... | module ... | exception [types] | type T | [cyclic] T ['=' e]) ';'
Decl *parse_declaration(Parser *p, DeclKind kind) {
    Decl *first = parse_names(p, kind, T_COMMA);
    expect(p, T_COLON);
    parse_meaning(p, first);
    expect(p, T_SEMICOLON);
    int32_t iota = 0;
    EACH(decl, first->next) {
        decl->kind = first->kind;
        decl->is_cyclic = first->is_cyclic;
        decl->syntax = first->syntax;
        decl->value = first->value ? node_copy(first->value) : NULL;
        decl->offset = ++iota;
        if (first->kind == D_ADT || first->kind == D_MODULE) {
            decl->kind = D_ALIAS;
            decl->syntax = node_new(N_NAME, first->span);
            decl->syntax->name = first->name;
        }
    }
    return first;
}

static Node *parse_file(int file, int include_depth, void *(*parse)(Parser *p, void *context)) {
    Token *tokens = lex(file);
    Parser p = {.token = tokens, .include_depth = include_depth};
    Node *list = NULL;
    for (Node **end = &list; !looks_at(&p, T_END);) {
        for (*end = recovering(&p, parse, NULL); *end;) {
            end = &(*end)->next;
        }
    }
    free(tokens);
    return list;
}

static int find_include(const char *name) {
    const char *source = unit.files.items[0].path;
    int file = source_add(
        arena_printf(unit.arena, "%.*s%s", name[0] == '/' ? 0 : (int)(basename(source) - source), source, name));
    VEC_EACH(folder, unit.folders) {
        if (file < 0 && errno == ENOENT && name[0] != '/') {
            file = source_add(arena_printf(unit.arena, "%s/%s", *folder, name));
        }
    }
    return file;
}

Node *parse_include(Parser *p, void *(*parse)(Parser *p, void *context)) {
    expect(p, T_INCLUDE);
    const Token *name = expect(p, T_TEXT);
    expect(p, T_SEMICOLON);
    if (p->include_depth == INCLUDE_LIMIT) {
        report(name->span, "includes are nested more than %d deep; does a file include itself?", INCLUDE_LIMIT);
    }
    if (p->include_depth == INCLUDE_LIMIT || (unit.error_count && p->include_depth)) {
        return NULL;
    }
    int file = find_include(name->name->text);
    if (file < 0) {
        report(name->span, "cannot include \"%s\": %s", name->name->text,
               errno == ENOENT ? "it is not beside the source, or in any folder given with -I" : strerror(errno));
    }
    return file < 0 ? NULL : parse_file(file, p->include_depth + 1, parse);
}

static bool looks_at_definition(const Parser *p) {
    return looks_at(p, T_NAME) &&
           (p->token[1].kind == T_OPEN || p->token[1].kind == T_DOT || p->token[1].kind == T_OPEN_BRACKET);
}

// [adt ['[' names ']'] '.'] name signature block
static Node *parse_definition(Parser *p) {
    Node *node = begin(p, N_DEFINITION);
    node->left = parse_name(p);
    const Token *after_name = p->token;
    parse_type_parameters(p, node);
    if (accept(p, T_DOT)) {
        node->right = node->left;
        node->left = parse_name(p);
    } else {
        node->parameters = NULL;
        p->token = after_name;
    }
    node->extra = parse_function_type(p);
    node->body = parse_block(p);
    return node;
}

static void *parse_top_level(Parser *p, void *context) {
    (void)context;
    if (looks_at(p, T_INCLUDE)) {
        return parse_include(p, parse_top_level);
    }
    if (accept(p, T_IMPLEMENT)) {
        if (unit.implements) {
            report(p->token[-1].span, "a file has only one 'implement'");
        }
        Node **end = &unit.implements;
        do {
            *end = parse_name(p);
            end = &(*end)->next;
        } while (accept(p, T_COMMA));
        expect(p, T_SEMICOLON);
    } else if (looks_at_declaration(p)) {
        EACH(decl, parse_declaration(p, D_DATA)) { PUSH(&unit.globals, decl); }
    } else if (looks_at_definition(p)) {
        Node *definition = parse_definition(p);
        PUSH(&unit.top_level, definition);
    } else {
        if (!looks_at(p, T_NAME) && !looks_at(p, T_OPEN) && !looks_at(p, T_NIL)) {
            syntax_error(p, "a declaration");
        }
        Node *assignment = parse_expression(p);
        expect(p, T_SEMICOLON);
        PUSH(&unit.top_level, assignment);
    }
    return NULL;
}

void parse_program(int file) { parse_file(file, 0, parse_top_level); }
