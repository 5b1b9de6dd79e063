// Works out operations on constants, as the machine would.
#include "disfile/values.h"
#include "limbo/check.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static int64_t wrapped(const Type *type, uint64_t value) {
    return type->kind == TY_BYTE ? (uint8_t)value : type->kind == TY_BIG ? (int64_t)value : (int32_t)value;
}

Node *constant_new(Type *type, int64_t value, Span span) {
    Node *node = node_new(N_CONSTANT, span);
    node->type = type;
    node->integer = value;
    return node;
}

bool is_constant(const Node *node, int array_depth) {
    bool is_array = node->kind == N_ARRAY;
    if (is_array ? !array_depth || node->left->kind != N_CONSTANT || node->left->integer < 0
                 : node->kind != N_TUPLE || node->decl) {
        return node->kind == N_CONSTANT;
    }
    EACH(part, node->right) {
        if (!is_constant(is_array ? part->body : part, array_depth - is_array)) {
            return false;
        }
    }
    return true;
}

int constant_compare(const Node *a, const Node *b) {
    if (!is_pointer(a->type)) {
        return (a->integer > b->integer) - (a->integer < b->integer);
    }
    uint32_t left = a->name ? a->name->length : 0, right = b->name ? b->name->length : 0;
    int order = left && right ? memcmp(a->name->text, b->name->text, left < right ? left : right) : 0;
    return order ? order : (left > right) - (left < right);
}

static void set_integer(Node *node, uint64_t value) {
    node_replace(node, &(Node){.kind = N_CONSTANT, .type = node->type, .integer = wrapped(node->type, value)});
}

static void set_real(Node *node, double value) {
    if (node->type->kind == TY_REAL) {
        node_replace(node, &(Node){.kind = N_CONSTANT, .type = node->type, .real = value});
    } else {
        set_integer(node, node->type->kind == TY_FIXED ? real_to_big(value / node->type->scale) : real_to_big(value));
    }
}

static void set_text(Node *node, const char *text, size_t length) {
    node_replace(node, &(Node){.kind = N_CONSTANT, .type = node->type, .name = intern(text, length)});
}

static double real_of(const Node *node) {
    return node->type->kind == TY_REAL ? node->real
                                       : (double)node->integer * (node->type->kind == TY_FIXED ? node->type->scale : 1);
}

static void fold_cast(Node *node, const Node *from) {
    char text[REAL_TEXT_SIZE];
    if (node->type->kind == TY_STRING) {
        if (is_integral(from->type)) {
            snprintf(text, sizeof text, "%" PRId64, from->integer);
        } else {
            real_to_text(real_of(from), text);
        }
        set_text(node, text, strlen(text));
    } else if (from->type->kind == TY_STRING) {
        if (is_integral(node->type)) {
            set_integer(node, node->type->kind == TY_BIG ? strtoll(from->name->text, NULL, 10)
                                                         : int_from_text(from->name->text));
        } else if (is_number(node->type)) {
            set_real(node, real_from_text(from->name->text));
        }
    } else if (is_integral(node->type) && from->type->kind != TY_REAL) {
        set_integer(node, from->type->kind == TY_FIXED ? real_to_big(trunc(real_of(from))) : from->integer);
    } else {
        set_real(node, real_of(from));
    }
}

static void fold_unary(Node *node, const Node *operand) {
    uint64_t length = 0;
    switch (node->op) {
    case T_PLUS: node_replace(node, operand); break;
    case T_MINUS:
        operand->type->kind == TY_REAL ? set_real(node, -operand->real)
                                       : set_integer(node, -(uint64_t)operand->integer);
        break;
    case T_TILDE: set_integer(node, ~operand->integer); break;
    case T_NOT: set_integer(node, !operand->integer); break;
    case T_LEN:
        for (uint32_t i = 0; operand->name && i < operand->name->length; i++) {
            length += (operand->name->text[i] & 0xc0) != 0x80;
        }
        set_integer(node, length);
        break;
    default: break;
    }
}

static bool fold_comparison(Node *node, const Node *a, const Node *b) {
    bool is_real = a->type->kind == TY_REAL;
    double left = is_real ? a->real : constant_compare(a, b), right = is_real ? b->real : 0;
    switch (node->op) {
    case T_EQUAL: set_integer(node, left == right); return true;
    case T_UNEQUAL: set_integer(node, left != right); return true;
    case T_LESS: set_integer(node, left < right); return true;
    case T_GREATER: set_integer(node, left > right); return true;
    case T_AT_MOST: set_integer(node, left <= right); return true;
    case T_AT_LEAST: set_integer(node, left >= right); return true;
    default: return false;
    }
}

// A constant shift may be by any count, and what is shifted out is lost.
static uint64_t integer_result(TokenKind op, int64_t a, int64_t b) {
    switch (op) {
    case T_PLUS: return (uint64_t)a + b;
    case T_MINUS: return (uint64_t)a - b;
    case T_STAR: return (uint64_t)a * b;
    case T_SLASH: return b == -1 ? -(uint64_t)a : (uint64_t)(a / b);
    case T_PERCENT: return b == -1 ? 0 : a % b;
    case T_AMPERSAND: return a & b;
    case T_BAR: return a | b;
    case T_CARET: return a ^ b;
    case T_SHIFT_LEFT: return (uint64_t)b < 64 ? (uint64_t)a << b : 0;
    case T_SHIFT_RIGHT: return a >> ((uint64_t)b < 64 ? b : 63);
    case T_AND_THEN: return a && b;
    case T_OR_ELSE: return a || b;
    default: return big_power(a, (int32_t)b);
    }
}

static void fold_binary(Node *node, const Node *a, const Node *b) {
    TokenKind op = node->op;
    if (op == T_CONS || op == T_COMMUNICATE || fold_comparison(node, a, b)) {
        return;
    }
    if (node->type->kind == TY_STRING) {
        ByteWriter text = {.arena = unit.arena};
        write_bytes(&text, a->name->text, a->name->length);
        write_bytes(&text, b->name->text, b->name->length + 1);
        set_text(node, (const char *)text.data, text.size - 1);
    } else if (node->type->kind == TY_REAL || (node->type->kind == TY_FIXED && (op == T_STAR || op == T_SLASH))) {
        double x = real_of(a), y = real_of(b);
        set_real(node, op == T_PLUS    ? x + y
                       : op == T_MINUS ? x - y
                       : op == T_STAR  ? x * y
                       : op == T_SLASH ? x / y
                                       : real_power(x, (int32_t)b->integer));
    } else if (op != T_POWER || a->integer || b->integer >= 0) {
        set_integer(node, integer_result(op, a->integer, b->integer));
    }
}

void fold(Node *node) {
    if (!node->left || node->left->kind != N_CONSTANT) {
        return;
    }
    if (node->kind == N_CAST) {
        fold_cast(node, node->left);
    } else if (node->kind == N_UNARY) {
        fold_unary(node, node->left);
    } else if (node->kind == N_BINARY && node->right->kind == N_CONSTANT) {
        fold_binary(node, node->left, node->right);
    } else if (node->kind == N_BINARY && node->op == (node->left->integer ? T_OR_ELSE : T_AND_THEN)) {
        set_integer(node, node->left->integer != 0);
    }
}
