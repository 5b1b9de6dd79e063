// Parses statements.
#include "limbo/parser.h"

static Node *parse_statement(Parser *p);

static Node *parse_optional(Parser *p, TokenKind end) {
    Node *node = looks_at(p, end) ? NULL : parse_expression(p);
    expect(p, end);
    return node;
}

// An expression may turn out to be the start of the next arm, which is then what is returned.
static Node *parse_simple(Parser *p, bool may_start_arm) {
    Node *arm = begin(p, N_ARM), *node = may_start_arm && looks_at_wild(p) ? NULL : parse_expression(p);
    if (may_start_arm && (!node || looks_at(p, T_LEADS_TO) || looks_at(p, T_OR) || looks_at(p, T_TO))) {
        arm->left = parse_qualifiers(p, node);
        return arm;
    }
    expect(p, T_SEMICOLON);
    return node;
}

static bool starts_statement(const Parser *p) {
    switch (p->token->kind) {
    case T_OPEN_BRACE:
    case T_SEMICOLON:
    case T_IF:
    case T_FOR:
    case T_WHILE:
    case T_DO:
    case T_CASE:
    case T_ALT:
    case T_PICK:
    case T_BREAK:
    case T_CONTINUE:
    case T_RETURN:
    case T_SPAWN:
    case T_RAISE:
    case T_EXIT:
    case T_INCLUDE: return true;
    default: return looks_at_declaration(p);
    }
}

// The context is not null within a list of arms.
static void *parse_item(Parser *p, void *arms) {
    if (looks_at(p, T_INCLUDE)) {
        return parse_include(p, parse_item);
    }
    return starts_statement(p) ? parse_statement(p) : parse_simple(p, arms != NULL);
}

static bool ends_block(const Parser *p) { return looks_at(p, T_CLOSE_BRACE) || looks_at(p, T_END); }

// '{' statements '}'
Node *parse_block(Parser *p) {
    Node *block = begin(p, N_BLOCK);
    expect(p, T_OPEN_BRACE);
    for (Node **end = &block->right; !ends_block(p);) {
        for (*end = recovering(p, parse_item, NULL); *end;) {
            end = &(*end)->next;
        }
    }
    expect(p, T_CLOSE_BRACE);
    return finish(p, block);
}

// '{' { qualifiers '=>' statements } '}'
static Node *parse_arms(Parser *p) {
    Node *arms = NULL, **next_arm = &arms, **end = NULL;
    expect(p, T_OPEN_BRACE);
    while (!ends_block(p)) {
        Node *item = recovering(p, parse_item, &arms);
        if (item && item->kind == N_ARM) {
            item->body = node_new(N_BLOCK, item->span);
            end = &item->body->right;
            *next_arm = item;
            next_arm = &item->next;
        } else if (end) {
            for (*end = item; *end;) {
                end = &(*end)->next;
            }
        } else if (item) {
            report(item->span, "a statement here needs a qualifier and '=>' before it");
        }
    }
    expect(p, T_CLOSE_BRACE);
    return arms;
}

static Decl *parse_variable(Parser *p) {
    const Token *name = expect(p, T_NAME);
    return decl_new(D_LOCAL, name->name, name->span);
}

// block [exception [name] arms]
static Node *parse_guarded(Parser *p) {
    Node *block = parse_block(p);
    if (!accept(p, T_EXCEPTION)) {
        return block;
    }
    Node *node = node_new(N_TRY, block->span);
    node->body = block;
    node->decl = looks_at(p, T_NAME) ? parse_variable(p) : decl_new(D_LOCAL, NULL, p->token->span);
    node->right = parse_arms(p);
    return node;
}

static void parse_if(Parser *p, Node *node) {
    expect(p, T_OPEN);
    node->left = parse_expression(p);
    expect(p, T_CLOSE);
    node->body = parse_statement(p);
    node->extra = accept(p, T_ELSE) ? parse_statement(p) : NULL;
}

static void parse_loop(Parser *p, Node *node) {
    if (node->op == T_DO) {
        node->body = parse_statement(p);
        expect(p, T_WHILE);
    }
    expect(p, T_OPEN);
    node->extra = node->op == T_FOR ? parse_optional(p, T_SEMICOLON) : NULL;
    node->left = parse_optional(p, node->op == T_FOR ? T_SEMICOLON : T_CLOSE);
    node->right = node->op == T_FOR ? parse_optional(p, T_CLOSE) : NULL;
    if (node->op == T_DO) {
        expect(p, T_SEMICOLON);
    } else {
        node->body = parse_statement(p);
    }
}

static void parse_choice(Parser *p, Node *node) {
    if (node->kind == N_PICK) {
        node->decl = parse_variable(p);
        expect(p, T_DECLARE);
    }
    node->left = node->kind == N_ALT ? NULL : parse_expression(p);
    node->right = parse_arms(p);
}

static void parse_labelled(Parser *p, Node *node, Name *label) {
    node->op = p->token++->kind;
    node->kind = node->op == T_DO     ? N_DO
                 : node->op == T_CASE ? N_CASE
                 : node->op == T_ALT  ? N_ALT
                 : node->op == T_PICK ? N_PICK
                                      : N_FOR;
    node->name = label;
    (node->kind == N_DO || node->kind == N_FOR ? parse_loop : parse_choice)(p, node);
}

static bool takes_label(TokenKind kind) {
    return kind == T_FOR || kind == T_WHILE || kind == T_DO || kind == T_CASE || kind == T_ALT || kind == T_PICK;
}

// `a, b: T = e` is the declarations, and then `a = b = e`.
static Node *parse_local_declaration(Parser *p, Node *node) {
    node->kind = N_DECLARATIONS;
    node->decl = parse_declaration(p, D_LOCAL);
    Node *value = node->decl->kind == D_LOCAL ? node->decl->value : NULL, **end = &node->left;
    for (Decl *decl = node->decl; value && decl; decl = decl->next) {
        *end = node_new(N_ASSIGN, node->span);
        (*end)->op = T_ASSIGN;
        (*end)->left = node_new(N_NAME, decl->span);
        (*end)->left->name = decl->name;
        (*end)->right = value;
        end = &(*end)->right;
    }
    return node;
}

static Node *parse_any_statement(Parser *p) {
    if (!starts_statement(p)) {
        return parse_simple(p, false);
    }
    if (looks_at(p, T_OPEN_BRACE)) {
        return parse_guarded(p);
    }
    Node *node = begin(p, N_BLOCK);
    Name *label =
        looks_at(p, T_NAME) && p->token[1].kind == T_COLON && takes_label(p->token[2].kind) ? p->token->name : NULL;
    p->token += label ? 2 : 0;
    if (takes_label(p->token->kind)) {
        parse_labelled(p, node, label);
    } else if (accept(p, T_IF)) {
        node->kind = N_IF;
        parse_if(p, node);
    } else if (looks_at(p, T_BREAK) || looks_at(p, T_CONTINUE)) {
        node->kind = N_JUMP;
        node->op = p->token++->kind;
        node->name = looks_at(p, T_NAME) ? p->token++->name : NULL;
        expect(p, T_SEMICOLON);
    } else if (looks_at(p, T_RETURN) || looks_at(p, T_RAISE) || looks_at(p, T_SPAWN)) {
        node->kind = looks_at(p, T_RETURN) ? N_RETURN : looks_at(p, T_RAISE) ? N_RAISE : N_SPAWN;
        p->token++;
        node->left = node->kind != N_SPAWN && looks_at(p, T_SEMICOLON) ? NULL : parse_expression(p);
        expect(p, T_SEMICOLON);
    } else if (looks_at(p, T_NAME)) {
        parse_local_declaration(p, node);
    } else {
        node->kind = accept(p, T_EXIT) ? N_EXIT : N_BLOCK;
        expect(p, T_SEMICOLON);
    }
    return finish(p, node);
}

static Node *parse_statement(Parser *p) {
    nest(p);
    Node *node = parse_any_statement(p);
    p->depth--;
    return node;
}
