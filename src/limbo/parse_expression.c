// Parses expressions and types.
#include "limbo/parser.h"

enum { ASSIGNMENT_PRECEDENCE = 1 };

static Node *parse_unary(Parser *p);
static Node *parse_binary(Parser *p, int least);

static Node *around(const Parser *p, NodeKind kind, Node *left) {
    Node *node = node_new(kind, left->span);
    node->left = left;
    return finish(p, node);
}

static Node *parse_list(Parser *p, Node *(*parse)(Parser *), TokenKind close) {
    Node *first = parse(p);
    for (Node *last = first; accept(p, T_COMMA) && !(close == T_CLOSE_BRACE && looks_at(p, close)); last = last->next) {
        last->next = parse(p);
    }
    expect(p, close);
    return first;
}

static Node *parse_parenthesized(Parser *p, Node *(*parse)(Parser *)) {
    Node *tuple = begin(p, N_TUPLE);
    expect(p, T_OPEN);
    tuple->right = parse_list(p, parse, T_CLOSE);
    return tuple->right->next ? finish(p, tuple) : tuple->right;
}

Node *parse_name(Parser *p) {
    Node *node = begin(p, N_NAME);
    node->name = expect(p, T_NAME)->name;
    return node;
}

// '.' name | '->' name | '->' '(' expression ')' { '.' name }
static Node *parse_member(Parser *p, Node *left) {
    NodeKind kind = p->token++->kind == T_DOT ? N_DOT : N_ARROW;
    if (kind == N_ARROW && looks_at(p, T_OPEN)) {
        Node *function = parse_parenthesized(p, parse_expression);
        while (looks_at(p, T_DOT)) {
            function = parse_member(p, function);
        }
        if (function->kind != N_DOT) {
            syntax_error(p, "'.' and a function of an adt");
        }
        function->body = left;
        return function;
    }
    Name *name = expect(p, T_NAME)->name;
    Node *node = around(p, kind, left);
    node->name = name;
    return node;
}

static bool is_basic_type(TokenKind kind) { return kind >= T_BYTE && kind <= T_STRING; }

static Node *parse_type_argument(Parser *p) {
    accept(p, T_CYCLIC);
    return parse_type(p);
}

// (name | '(' types ')') { '->' name | '.' name | '[' types ']' }
static Node *parse_type_name(Parser *p) {
    Node *type = looks_at(p, T_OPEN) ? parse_parenthesized(p, parse_type) : parse_name(p);
    while (looks_at(p, T_ARROW) || looks_at(p, T_DOT) || looks_at(p, T_OPEN_BRACKET)) {
        nest(p);
        if (accept(p, T_OPEN_BRACKET)) {
            type = around(p, N_INDEX, type);
            type->right = parse_list(p, parse_type_argument, T_CLOSE_BRACKET);
        } else {
            type = parse_member(p, type);
        }
    }
    return type;
}

static Node *parse_keyword_type(Parser *p) {
    static const TypeKind basics[] = {TY_BYTE, TY_INT, TY_BIG, TY_REAL, TY_STRING};
    Node *node = begin(p, N_TYPE);
    node->op = p->token->kind;
    if (is_basic_type(node->op)) {
        node->type = &unit.basics[basics[p->token++->kind - T_BYTE]];
    } else if (accept(p, T_REF)) {
        node->kind = N_UNARY;
        node->left = parse_type(p);
    } else if (accept(p, T_CHAN) || accept(p, T_ARRAY) || accept(p, T_LIST)) {
        expect(p, T_OF);
        node->kind = node->op == T_CHAN ? N_CHAN : N_TYPE_OF;
        node->extra = parse_type(p);
    } else if (accept(p, T_FIXED)) {
        expect(p, T_OPEN);
        node->kind = N_FIXED;
        node->left = parse_expression(p);
        node->right = accept(p, T_COMMA) ? parse_expression(p) : NULL;
        expect(p, T_CLOSE);
    } else {
        syntax_error(p, "a type");
    }
    return node;
}

// type: basic | ref type | (chan | array | list) of type | fixed(scale [, most]) | fn ... | '(' types ')' | name
Node *parse_type(Parser *p) {
    int depth = p->depth;
    nest(p);
    Node *type = accept(p, T_FN)                              ? parse_function_type(p)
                 : looks_at(p, T_OPEN) || looks_at(p, T_NAME) ? parse_type_name(p)
                                                              : parse_keyword_type(p);
    p->depth = depth;
    return finish(p, type);
}

// names ':' [self] type, where a name may be nil. Returns the end of the list.
static Decl **parse_arguments(Parser *p, Decl **end) {
    Decl **first = end;
    do {
        Span span = p->token->span;
        *end = decl_new(D_LOCAL, accept(p, T_NIL) ? NULL : expect(p, T_NAME)->name, span);
        end = &(*end)->next;
    } while (accept(p, T_COMMA));
    expect(p, T_COLON);
    bool is_self = accept(p, T_SELF);
    Node *type = parse_type(p);
    EACH(argument, *first) {
        argument->syntax = type;
        argument->is_self = is_self;
    }
    return end;
}

void parse_type_parameters(Parser *p, Node *node) {
    if (!accept(p, T_OPEN_BRACKET)) {
        return;
    }
    Decl **end = &node->parameters;
    do {
        const Token *name = expect(p, T_NAME);
        *end = decl_new(D_PARAMETER, name->name, name->span);
        end = &(*end)->next;
    } while (accept(p, T_COMMA));
    expect(p, T_CLOSE_BRACKET);
}

// for '{' { names '=>' declarations } '}'
void parse_constraints(Parser *p, Node *node) {
    if (!looks_at(p, T_FOR) || p->token[1].kind != T_OPEN_BRACE) {
        return;
    }
    p->token += 2;
    for (Node **end = &node->body; !accept(p, T_CLOSE_BRACE); end = &(*end)->next) {
        *end = begin(p, N_ARM);
        (*end)->left = parse_list(p, parse_name, T_LEADS_TO);
        for (Decl **last = &(*end)->decl; looks_at_declaration(p);) {
            for (*last = parse_declaration(p, D_FIELD); *last;) {
                last = &(*last)->next;
            }
        }
    }
}

// ['[' names ']'] '(' arguments [',' '*'] ')' [':' type] [constraints] [raises]
Node *parse_function_type(Parser *p) {
    Node *node = begin(p, N_FN_TYPE);
    parse_type_parameters(p, node);
    expect(p, T_OPEN);
    for (Decl **end = &node->decl; !looks_at(p, T_CLOSE) && !node->op && (!node->decl || accept(p, T_COMMA));) {
        if (accept(p, T_STAR)) {
            node->op = T_STAR;
        } else {
            end = parse_arguments(p, end);
        }
    }
    expect(p, T_CLOSE);
    node->extra = accept(p, T_COLON) ? parse_type(p) : NULL;
    parse_constraints(p, node);
    if (accept(p, T_RAISES)) {
        node->right = accept(p, T_OPEN) ? parse_list(p, parse_expression, T_CLOSE) : parse_unary(p);
    }
    return finish(p, node);
}

static Node *parse_constant(Parser *p) {
    Node *node = begin(p, N_CONSTANT);
    const Token *token = p->token++;
    TypeKind kind = token->kind == T_NIL                                        ? TY_NIL
                    : token->kind == T_TEXT                                     ? TY_STRING
                    : token->kind == T_FRACTION                                 ? TY_REAL
                    : token->integer > INT32_MAX || token->integer < -INT32_MAX ? TY_BIG
                                                                                : TY_INT;
    node->type = &unit.basics[kind];
    node->integer = kind == TY_NIL ? 0 : token->integer;
    return node;
}

static Node *parse_subscript(Parser *p) { return looks_at(p, T_CYCLIC) ? parse_type_argument(p) : parse_expression(p); }

// '[' expressions ']' | '[' [expression] ':' [expression] ']'
static Node *parse_index(Parser *p, Node *left) {
    Node *node = around(p, N_INDEX, left);
    node->right = looks_at(p, T_COLON) ? NULL : parse_subscript(p);
    if (accept(p, T_COLON)) {
        node->kind = N_SLICE;
        node->extra = looks_at(p, T_CLOSE_BRACKET) ? NULL : parse_expression(p);
    }
    for (Node *last = node->right; node->kind == N_INDEX && accept(p, T_COMMA); last = last->next) {
        last->next = parse_subscript(p);
    }
    expect(p, T_CLOSE_BRACKET);
    return node;
}

// term: (name | constant | '(' expressions ')') { call | member | index | '++' | '--' }
static Node *parse_term(Parser *p) {
    Node *node;
    switch (p->token->kind) {
    case T_NAME: node = parse_name(p); break;
    case T_OPEN: node = parse_parenthesized(p, parse_expression); break;
    case T_NIL:
    case T_INTEGER:
    case T_FRACTION:
    case T_TEXT: node = parse_constant(p); break;
    default: syntax_error(p, "an expression");
    }
    for (;; nest(p), finish(p, node)) {
        if (accept(p, T_OPEN)) {
            node = around(p, N_CALL, node);
            node->right = accept(p, T_CLOSE) ? NULL : parse_list(p, parse_expression, T_CLOSE);
        } else if (looks_at(p, T_DOT) || looks_at(p, T_ARROW)) {
            node = parse_member(p, node);
        } else if (accept(p, T_OPEN_BRACKET)) {
            node = parse_index(p, node);
        } else if (accept(p, T_INCREMENT) || accept(p, T_DECREMENT)) {
            node = around(p, N_POSTFIX, node);
            node->op = p->token[-1].kind == T_INCREMENT ? T_PLUS : T_MINUS;
        } else {
            return node;
        }
    }
}

bool looks_at_wild(const Parser *p) {
    return looks_at(p, T_STAR) && (p->token[1].kind == T_LEADS_TO || p->token[1].kind == T_OR);
}

// qualifier: '*' | expression [to expression]
Node *parse_qualifiers(Parser *p, Node *first) {
    Node *list = NULL, **end = &list;
    do {
        *end = first ? first : looks_at_wild(p) ? node_new(N_WILD, p->token++->span) : parse_expression(p);
        first = NULL;
        if (accept(p, T_TO)) {
            *end = around(p, N_RANGE, *end);
            (*end)->right = parse_expression(p);
        }
        end = &(*end)->next;
    } while (accept(p, T_OR));
    expect(p, T_LEADS_TO);
    return list;
}

// [qualifiers '=>'] expression
static Node *parse_element(Parser *p) {
    Node *arm = begin(p, N_ARM);
    arm->body = looks_at_wild(p) ? NULL : parse_expression(p);
    if (!looks_at(p, T_COMMA) && !looks_at(p, T_CLOSE_BRACE)) {
        arm->left = parse_qualifiers(p, arm->body);
        arm->body = parse_expression(p);
    }
    return arm;
}

// array '[' [size] ']' of (type | '{' elements '}') | chan ['[' size ']'] of type | list of '{' expressions '}'
static Node *parse_maker(Parser *p, NodeKind kind) {
    Node *node = node_new(kind, p->token++->span);
    if (accept(p, T_OPEN_BRACKET)) {
        node->left = kind == N_ARRAY && looks_at(p, T_CLOSE_BRACKET) ? NULL : parse_expression(p);
        expect(p, T_CLOSE_BRACKET);
    }
    expect(p, T_OF);
    if (kind != N_CHAN && accept(p, T_OPEN_BRACE)) {
        node->right = parse_list(p, kind == N_LIST ? parse_expression : parse_element, T_CLOSE_BRACE);
    } else if (kind == N_ARRAY && !node->left) {
        syntax_error(p, "'{', since the array has no size");
    } else {
        node->extra = parse_type(p);
    }
    return node;
}

// Whether a token can only start an operand, so that a name before it is a cast.
static bool starts_operand(TokenKind kind) {
    switch (kind) {
    case T_NAME:
    case T_INTEGER:
    case T_FRACTION:
    case T_TEXT:
    case T_NIL:
    case T_NOT:
    case T_TILDE:
    case T_LEN:
    case T_HD:
    case T_TL:
    case T_REF:
    case T_TAGOF:
    case T_ARRAY:
    case T_LIST:
    case T_CHAN:
    case T_FIXED: return true;
    default: return is_basic_type(kind);
    }
}

// A type with no operand is an argument of a polymorphic adt.
static Node *parse_cast(Parser *p, Node *type) {
    if (looks_at(p, T_COMMA) || looks_at(p, T_CLOSE_BRACKET) || looks_at(p, T_CLOSE)) {
        return type;
    }
    Node *node = node_new(N_CAST, type->span);
    node->extra = type;
    node->left = parse_unary(p);
    return node;
}

static Node *parse_prefixed(Parser *p) {
    Node *node = begin(p, N_UNARY);
    node->op = p->token++->kind;
    node->left = parse_unary(p);
    if (node->op == T_INCREMENT || node->op == T_DECREMENT) {
        node->kind = N_ASSIGN; // the checker adds the 1, once it knows the type
        node->op = node->op == T_INCREMENT ? T_PLUS : T_MINUS;
    }
    return node;
}

static Node *parse_load(Parser *p) {
    Node *node = node_new(N_LOAD, p->token++->span);
    node->extra = parse_name(p);
    node->left = parse_binary(p, ASSIGNMENT_PRECEDENCE + 1);
    return node;
}

static Node *parse_operand(Parser *p) {
    switch (p->token->kind) {
    case T_PLUS:
    case T_MINUS:
    case T_NOT:
    case T_TILDE:
    case T_STAR:
    case T_INCREMENT:
    case T_DECREMENT:
    case T_COMMUNICATE:
    case T_HD:
    case T_TL:
    case T_LEN:
    case T_REF:
    case T_TAGOF: return parse_prefixed(p);
    case T_LOAD: return parse_load(p);
    case T_CHAN: return parse_maker(p, N_CHAN);
    case T_ARRAY: return p->token[1].kind == T_OF ? parse_cast(p, parse_type(p)) : parse_maker(p, N_ARRAY);
    case T_LIST:
        return p->token[1].kind == T_OF && p->token[2].kind == T_OPEN_BRACE ? parse_maker(p, N_LIST) : parse_type(p);
    case T_NAME: return starts_operand(p->token[1].kind) ? parse_cast(p, parse_name(p)) : parse_term(p);
    case T_FN:
    case T_FIXED: return parse_cast(p, parse_type(p));
    default: return is_basic_type(p->token->kind) ? parse_cast(p, parse_type(p)) : parse_term(p);
    }
}

static Node *parse_unary(Parser *p) {
    int depth = p->depth;
    nest(p);
    Node *node = parse_operand(p);
    p->depth = depth;
    return finish(p, node);
}

// Assignment, `::` and `**` group to the right. A send takes a tight operand on its left, and a loose one on its right.
static Node *parse_binary(Parser *p, int least) {
    int depth = p->depth;
    Node *node = parse_unary(p);
    for (int precedence; (precedence = token_infos[p->token->kind].precedence) >= least;) {
        const Token *token = p->token++;
        nest(p);
        node = around(p, precedence == ASSIGNMENT_PRECEDENCE ? N_ASSIGN : N_BINARY, node);
        node->op = token->op;
        bool groups_right = node->kind == N_ASSIGN || node->op == T_CONS || node->op == T_POWER;
        node->right = parse_binary(p, node->op == T_COMMUNICATE && accept(p, T_ASSIGN) ? ASSIGNMENT_PRECEDENCE
                                                                                       : precedence + !groups_right);
        finish(p, node);
    }
    p->depth = depth;
    return node;
}

Node *parse_expression(Parser *p) { return parse_binary(p, ASSIGNMENT_PRECEDENCE); }
