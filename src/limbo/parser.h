// What the parts of the parser share. A syntax error jumps back to the statement or declaration that it is in.
#pragma once

#include "limbo/unit.h"

#include <setjmp.h>

typedef struct {
    const Token *token;
    jmp_buf *recovery;
    int depth, include_depth;
} Parser;

_Noreturn void syntax_error(Parser *p, const char *expected);
// Counts a level of nesting, and refuses too many. The caller puts the depth back.
void nest(Parser *p);
// Runs `parse`. After a syntax error, skips to the end of the statement and returns null.
void *recovering(Parser *p, void *(*parse)(Parser *p, void *context), void *context);

static inline bool looks_at(const Parser *p, TokenKind kind) { return p->token->kind == kind; }

static inline bool accept(Parser *p, TokenKind kind) { return looks_at(p, kind) ? (p->token++, true) : false; }

static inline const Token *expect(Parser *p, TokenKind kind) {
    if (!looks_at(p, kind)) {
        syntax_error(p, kind <= T_UPDATE ? token_infos[kind].text
                                         : arena_printf(unit.arena, "'%s'", token_infos[kind].text));
    }
    return p->token++;
}

// Makes a node that starts at the next token.
static inline Node *begin(const Parser *p, NodeKind kind) { return node_new(kind, p->token->span); }

static inline Node *finish(const Parser *p, Node *node) {
    node->span.end = p->token[-1].span.end;
    return node;
}

Node *parse_expression(Parser *p);
Node *parse_name(Parser *p);
// Those before a `=>`. The first may be parsed already.
Node *parse_qualifiers(Parser *p, Node *first);
bool looks_at_wild(const Parser *p);
Node *parse_type(Parser *p);
// From the type parameters on.
Node *parse_function_type(Parser *p);
// Each adds to the node: `[names]` as its parameters, and `for {...}` as its body.
void parse_type_parameters(Parser *p, Node *node);
void parse_constraints(Parser *p, Node *node);
bool looks_at_declaration(const Parser *p);
// Data is of the kind given.
Decl *parse_declaration(Parser *p, DeclKind kind);
// Gives the list of what `parse` makes of each part of the file.
Node *parse_include(Parser *p, void *(*parse)(Parser *p, void *context));
Node *parse_block(Parser *p);
