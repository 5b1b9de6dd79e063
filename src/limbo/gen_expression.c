// Generates operators, and finds the places that expressions name.
#include "limbo/check.h"
#include "limbo/generate.h"

static bool is_quiet(const Node *node) { return !(node->effects & (CALLS | BRANCHES)); }

Operand gen_held(Node *node) {
    if (is_constant(node, 0)) {
        return constant_operand(node);
    }
    Operand held = temporary(node->type);
    gen_into(node, held, true);
    return held;
}

Operand gen_pointer(Node *node) {
    bool borrows_head = gen.borrows && node->kind == N_UNARY && node->op == T_HD;
    Operand value = gen_value(borrows_head ? node->left : node);
    if (!borrows_head && !is_indirect(value)) {
        return value;
    }
    Operand copy = temporary(gen.borrows ? BASIC(INT) : node->type);
    emit_two(borrows_head ? DIS_HEADW : gen.borrows ? DIS_MOVW : DIS_MOVP, value, copy);
    return copy;
}

// Calls come first, since they may move or free what a plain operand points into.
void gen_operands(Node *left, Node *right, Operand *a, Operand *b) {
    if (right->effects & CALLS && !(left->effects & (CALLS | ASSIGNS))) {
        *b = gen_value(right);
        *a = gen_value(left);
    } else {
        *a =
            !is_quiet(right) && (right->effects & CALLS || left->kind != N_VARIABLE) ? gen_held(left) : gen_value(left);
        *b = gen_value(right);
    }
}

static Operand gen_element(Node *node) {
    static const DisOpcode indexers[] = {DIS_INDB, DIS_INDW, DIS_INDL, DIS_INDF, DIS_INDW, DIS_INDX, DIS_INDX};
    Operand array, index;
    gen_operands(node->left, node->right, &array, &index);
    Operand address = temporary(BASIC(INT));
    emit(indexers[form_of(node->type)], array, address, index);
    return via(address, 0);
}

static Operand gen_module_data(Node *node) {
    Operand module = gen_pointer(node->left), data = temporary(BASIC(INT));
    emit_two(DIS_MOVW, via(module, 0), data);
    return via(data, module_data_offset(node->decl));
}

Operand gen_value(Node *node) {
    enum { EXCEPTION_HEADER = 8 };
    switch (node->kind) {
    case N_VARIABLE: return variable_operand(node->decl);
    case N_MODULE_DATA: return gen_module_data(node);
    case N_CAUGHT: return via(variable_operand(node->decl), EXCEPTION_HEADER);
    case N_HELD: return in_frame((int32_t)node->integer);
    case N_ASSIGN:
    case N_POSTFIX: return gen_assignment(node, true);
    case N_FIELD:
        type_size(without_ref(node->left->type));
        return node->left->type->kind == TY_REF ? via(gen_pointer(node->left), node->decl->offset)
                                                : part_of(gen_value(node->left), node->decl->offset);
    case N_INDEX: return node->left->type->kind == TY_ARRAY ? gen_element(node) : gen_held(node);
    case N_BINARY: return node->op == T_COMMUNICATE ? gen_send(node) : gen_held(node);
    case N_UNARY:
        if (node->op == T_STAR || (node->op == T_TAGOF && node->left->type->kind == TY_REF)) {
            return via(gen_pointer(node->left), 0);
        }
        return node->op == T_PLUS || node->op == T_TAGOF ? gen_value(node->left) : gen_held(node);
    default: return gen_held(node);
    }
}

static DisOpcode arithmetic_opcode(TokenKind op, Form form) {
    static const DisOpcode opcodes[][FORM_POINTER + 1] = {
        [T_PLUS] = {DIS_ADDB, DIS_ADDW, DIS_ADDL, DIS_ADDF, DIS_ADDC},
        [T_MINUS] = {DIS_SUBB, DIS_SUBW, DIS_SUBL, DIS_SUBF},
        [T_STAR] = {DIS_MULB, DIS_MULW, DIS_MULL, DIS_MULF},
        [T_SLASH] = {DIS_DIVB, DIS_DIVW, DIS_DIVL, DIS_DIVF},
        [T_PERCENT] = {DIS_MODB, DIS_MODW, DIS_MODL},
        [T_AMPERSAND] = {DIS_ANDB, DIS_ANDW, DIS_ANDL},
        [T_BAR] = {DIS_ORB, DIS_ORW, DIS_ORL},
        [T_CARET] = {DIS_XORB, DIS_XORW, DIS_XORL},
        [T_SHIFT_LEFT] = {DIS_SHLB, DIS_SHLW, DIS_SHLL},
        [T_SHIFT_RIGHT] = {DIS_SHRB, DIS_SHRW, DIS_SHRL},
        [T_POWER] = {DIS_NOP, DIS_EXPW, DIS_EXPL, DIS_EXPF},
    };
    return opcodes[op][form];
}

// The left operand goes in the middle, which can't be indirect.
void gen_arithmetic(TokenKind op, Type *type, Operand left, Operand right, Operand to) {
    bool commutes =
        is_number(type) && (op == T_PLUS || op == T_STAR || op == T_AMPERSAND || op == T_BAR || op == T_CARET);
    if (type->kind == TY_FIXED && (op == T_STAR || op == T_SLASH)) {
        gen_fixed(op == T_STAR ? DIS_MULX : DIS_DIVX, op == T_STAR ? type->scale : 1 / type->scale, left, right, to);
    } else if (commutes && left.mode != DIS_FP && !is_indirect(right) && !is_same_operand(left, to)) {
        emit(arithmetic_opcode(op, form_of(type)), left, right, to);
    } else {
        emit(arithmetic_opcode(op, form_of(type)), right, left, to);
    }
}

// Where there is no instruction, the way is through int, or through real for fixed point.
void gen_conversion(Type *from_type, Type *to_type, Operand from, Operand to) {
    static const DisOpcode direct[TY_ARRAY + 1][TY_ARRAY + 1] = {
        [TY_BYTE] = {[TY_INT] = DIS_CVTBW},
        [TY_INT] = {[TY_BYTE] = DIS_CVTWB, [TY_BIG] = DIS_CVTWL, [TY_REAL] = DIS_CVTWF, [TY_STRING] = DIS_CVTWC},
        [TY_BIG] = {[TY_INT] = DIS_CVTLW, [TY_REAL] = DIS_CVTLF, [TY_STRING] = DIS_CVTLC},
        [TY_REAL] = {[TY_INT] = DIS_CVTFW, [TY_BIG] = DIS_CVTFL, [TY_STRING] = DIS_CVTFC},
        [TY_STRING] = {[TY_INT] = DIS_CVTCW, [TY_BIG] = DIS_CVTCL, [TY_REAL] = DIS_CVTCF, [TY_ARRAY] = DIS_CVTCA},
        [TY_ARRAY] = {[TY_STRING] = DIS_CVTAC},
    };
    TypeKind a = from_type->kind, b = to_type->kind;
    if (direct[a][b]) {
        emit_two(direct[a][b], from, to);
    } else if (a == TY_REAL && b == TY_FIXED) {
        emit(DIS_CVTFX, from, real_operand(1 / to_type->scale), to);
    } else if (a == TY_FIXED && b == TY_REAL) {
        emit(DIS_CVTXF, from, real_operand(from_type->scale), to);
    } else if ((a == TY_FIXED || a == TY_INT) && (b == TY_FIXED || b == TY_INT)) {
        gen_fixed(DIS_CVTXX, (a == TY_FIXED ? from_type->scale : 1) / (b == TY_FIXED ? to_type->scale : 1), from,
                  NO_OPERAND, to);
    } else {
        Type *between = a == TY_BYTE || b == TY_BYTE ? BASIC(INT) : BASIC(REAL);
        Operand value = temporary(between);
        gen_conversion(from_type, between, from, value);
        gen_conversion(between, to_type, value, to);
    }
}

typedef enum { IS_EQUAL, IS_UNEQUAL, IS_LESS, IS_AT_MOST, IS_GREATER, IS_AT_LEAST, NOT_A_COMPARISON } Comparison;

static Comparison comparison_of(const Node *node) {
    static const TokenKind tokens[] = {T_EQUAL, T_UNEQUAL, T_LESS, T_AT_MOST, T_GREATER, T_AT_LEAST};
    Comparison comparison = node->kind == N_BINARY ? IS_EQUAL : NOT_A_COMPARISON;
    while (comparison != NOT_A_COMPARISON && tokens[comparison] != node->op) {
        comparison++;
    }
    return comparison;
}

// An ordering of reals isn't turned into its opposite, since both are false for NaN.
static void emit_comparison(Comparison comparison, bool sense, Type *type, Operand a, Operand b, Target *target) {
    static const Comparison opposites[] = {IS_UNEQUAL, IS_EQUAL, IS_AT_LEAST, IS_GREATER, IS_AT_MOST, IS_LESS};
    static const Comparison mirrors[] = {IS_EQUAL, IS_UNEQUAL, IS_GREATER, IS_AT_LEAST, IS_LESS, IS_AT_MOST};
    static const DisOpcode bigs[] = {DIS_BEQL, DIS_BNEL, DIS_BLTL, DIS_BLEL, DIS_BGTL, DIS_BGEL};
    if (!sense && type->kind == TY_REAL && comparison >= IS_LESS) {
        Target *skip = target_new();
        emit_comparison(comparison, true, type, a, b, skip);
        emit_jump(target);
        target_place(skip);
        return;
    }
    bool swaps = is_indirect(b) && !is_indirect(a);
    comparison = sense ? comparison : opposites[comparison];
    comparison = swaps ? mirrors[comparison] : comparison;
    DisOpcode first = type->kind == TY_BYTE     ? DIS_BEQB
                      : type->kind == TY_REAL   ? DIS_BEQF
                      : type->kind == TY_STRING ? DIS_BEQC
                                                : DIS_BEQW;
    emit_branch(type->kind == TY_BIG ? bigs[comparison] : first + comparison, swaps ? b : a, swaps ? a : b, target);
}

// Temporaries are cleared on both ways out.
static void gen_test(Node *node, bool sense, Target *target) {
    Comparison comparison = comparison_of(node);
    uint32_t mark = temporaries_mark();
    bool borrowed = gen.borrows, compares = comparison != NOT_A_COMPARISON;
    Operand a, b = immediate(0);
    gen.borrows = compares ? is_quiet(node->left) && is_quiet(node->right) : is_quiet(node);
    if (compares) {
        gen_operands(node->left, node->right, &a, &b);
    } else {
        a = gen_value(node);
    }
    Type *type = !compares ? node->type : node->left->type->kind == TY_NIL ? node->right->type : node->left->type;
    Target *stay = temporaries_hold_pointers(mark) ? target_new() : NULL;
    emit_comparison(compares ? comparison : IS_UNEQUAL, stay ? !sense : sense, type, a, b, stay ? stay : target);
    if (stay) {
        temporaries_clear(mark);
        emit_jump(target);
        target_place(stay);
    }
    temporaries_release(mark);
    gen.borrows = borrowed;
}

void gen_branch(Node *node, bool sense, Target *target) {
    Span outer = gen.span;
    gen.span = node->span;
    if (node->kind == N_CONSTANT) {
        if ((node->integer != 0) == sense) {
            emit_jump(target);
        }
    } else if (node->kind == N_UNARY && node->op == T_NOT) {
        gen_branch(node->left, !sense, target);
    } else if (node->kind == N_BINARY && (node->op == T_AND_THEN || node->op == T_OR_ELSE)) {
        bool decides = node->op == T_OR_ELSE;
        Target *skip = target_new();
        gen_branch(node->left, decides, decides == sense ? target : skip);
        gen_branch(node->right, sense, target);
        target_place(skip);
    } else {
        gen_test(node, sense, target);
    }
    gen.span = outer;
}

static void gen_truth(Node *node, Operand to) {
    Target *is_false = target_new(), *end = target_new();
    gen_branch(node, false, is_false);
    emit_two(DIS_MOVW, immediate(1), to);
    emit_jump(end);
    target_place(is_false);
    emit_two(DIS_MOVW, immediate(0), to);
    target_place(end);
}

static void gen_unary(Node *node, Operand to) {
    static const DisOpcode heads[] = {DIS_HEADB, DIS_HEADW, DIS_HEADL, DIS_HEADF, DIS_HEADP, DIS_HEADM, DIS_HEADMP};
    Type *type = node->left->type;
    switch (node->op) {
    case T_NOT: gen_truth(node, to); break;
    case T_COMMUNICATE: gen_receive(node, to); break;
    case T_HD: emit(heads[form_of(node->type)], gen_value(node->left), form_operand(node->type), to); break;
    case T_TL: emit_two(DIS_TAIL, gen_value(node->left), to); break;
    case T_LEN:
        emit_two(type->kind == TY_LIST    ? DIS_LENL
                 : type->kind == TY_ARRAY ? DIS_LENA
                                          : DIS_LENC,
                 gen_value(node->left), to);
        break;
    case T_TILDE:
        gen_arithmetic(T_CARET, type, integer_operand(type, type->kind == TY_BYTE ? UINT8_MAX : -1),
                       gen_value(node->left), to);
        break;
    case T_MINUS:
        if (type->kind == TY_REAL) {
            emit_two(DIS_NEGF, gen_value(node->left), to);
        } else {
            gen_arithmetic(T_MINUS, type, zero_operand(type), gen_value(node->left), to);
        }
        break;
    default: emit_move(node->type, gen_value(node), to);
    }
}

// A string that was just made has no other holder, so a join can grow it in place.
static bool is_new_string(const Node *left, const Node *right) {
    return (left->kind == N_BINARY && left->op == T_PLUS) ||
           ((left->kind == N_CAST || left->kind == N_SLICE) && !right->effects);
}

static void gen_binary(Node *node, Operand to) {
    Operand a, b;
    if (node->op == T_COMMUNICATE) {
        emit_move(node->type, gen_send(node), to);
    } else if (node->op == T_AND_THEN || node->op == T_OR_ELSE || comparison_of(node) != NOT_A_COMPARISON) {
        gen_truth(node, to);
    } else if (node->type->kind == TY_STRING && is_new_string(node->left, node->right)) {
        a = gen_held(node->left);
        b = gen_value(node->right);
        emit_two(DIS_ADDC, b, a);
        emit_move(node->type, a, to);
    } else {
        gen_operands(node->left, node->right, &a, &b);
        gen_arithmetic(node->op, node->type, a, b, to);
    }
}

static bool is_at(Node *node, Operand place) {
    return node->kind == N_VARIABLE && is_same_operand(variable_operand(node->decl), place);
}

static bool is_local_or_constant(const Node *node) {
    return node->kind == N_CONSTANT || (node->kind == N_VARIABLE && node->decl->kind == D_LOCAL);
}

// Whether the destination is written before all is read, or while something may still fail or wait.
static bool needs_fresh(Node *node, Operand to) {
    bool is_result = is_same_operand(to, via(in_frame(DIS_FRAME_RESULT), 0));
    switch (node->kind) {
    case N_CALL: return to.mode != DIS_FP && !is_result;
    case N_SLICE: return !is_at(node->left, to);
    case N_BINARY: return node->op == T_CONS && !is_at(node->right, to);
    case N_UNARY:
        return node->op == T_REF ? true
                                 : node->op == T_COMMUNICATE && (is_indirect(to) || node->left->type->kind == TY_ARRAY);
    case N_TUPLE:
        EACH(part, node->right) {
            if (!is_result || !is_local_or_constant(part)) {
                return !is_constant(node, 0);
            }
        }
        return node->type->kind == TY_EXCEPTION;
    case N_LOAD: return is_indirect(to);
    default: return node->kind == N_ARRAY || node->kind == N_LIST || node->kind == N_FUNCTION_REF;
    }
}

static void gen_kind(Node *node, Operand to) {
    Operand a, b;
    if (is_constant(node, 0)) {
        emit_move(node->type, constant_operand(node), to);
    } else if (node->kind == N_CALL) {
        gen_call(node, to, false);
    } else if (node->kind == N_SLICE) {
        gen_slice(node, to);
    } else if (node->kind == N_BINARY) {
        (node->op == T_CONS ? gen_cons : gen_binary)(node, to);
    } else if (node->kind == N_UNARY) {
        (node->op == T_REF ? gen_construction : gen_unary)(node, to);
    } else if (node->kind == N_CAST) {
        gen_conversion(node->left->type, node->type, gen_value(node->left), to);
    } else if (node->kind == N_LOAD) {
        emit(DIS_LOAD, gen_value(node->left), immediate(interface_of(node->type)->table), to);
    } else if (node->kind == N_TUPLE || node->kind == N_ARRAY || node->kind == N_LIST || node->kind == N_CHAN ||
               node->kind == N_FUNCTION_REF) {
        gen_construction(node, to);
    } else if (node->kind == N_INDEX && node->left->type->kind == TY_STRING) {
        gen_operands(node->left, node->right, &a, &b);
        emit(DIS_INDC, a, b, to);
    } else {
        emit_move(node->type, gen_value(node), to);
    }
}

void gen_into(Node *node, Operand to, bool is_fresh) {
    uint32_t mark = temporaries_mark();
    Span outer = gen.span;
    bool borrowed = gen.borrows;
    gen.span = node->span;
    gen.borrows = is_quiet(node);
    if (is_fresh || !needs_fresh(node, to)) {
        gen_kind(node, to);
    } else {
        emit_move(node->type, gen_held(node), to);
    }
    temporaries_release(mark);
    gen.span = outer;
    gen.borrows = borrowed;
}

void gen_effect(Node *node) {
    uint32_t mark = temporaries_mark();
    gen.span = node->span;
    if (node->kind == N_ASSIGN || node->kind == N_POSTFIX) {
        gen_assignment(node, false);
    } else if (node->type->kind == TY_NONE) {
        gen_call(node, NO_OPERAND, false);
    } else {
        gen_value(node);
    }
    temporaries_release(mark);
}

Operand gen_send(Node *node) {
    Operand channel, value;
    gen_operands(node->left, node->right, &channel, &value);
    // Another thread could change the value, or free it, while this one waits.
    if (value.mode != DIS_FP && node->right->kind != N_CONSTANT) {
        Operand held = temporary(node->type);
        emit_move(node->type, value, held);
        value = held;
    }
    emit_two(DIS_SEND, value, channel);
    return value;
}

// The machine puts the value in the word after the index, so for a value that is aligned further, both start later.
Operand array_receive_place(Type *tuple, Operand value) { return part_of(value, type_alignment(tuple) == 8 ? 4 : 0); }

void array_receive_finish(Type *tuple, Operand value) {
    emit_move(BASIC(INT), array_receive_place(tuple, value), value);
}

void gen_receive(Node *node, Operand to) {
    if (node->left->type->kind == TY_CHAN) {
        emit_two(DIS_RECV, gen_value(node->left), to);
        return;
    }
    Operand channels = gen_held(node->left), table = alt_table(0, 1);
    emit_two(DIS_MOVW, channels, part_of(table, 8));
    emit_two(DIS_LEA, array_receive_place(node->type, to), part_of(table, 12));
    emit_two(DIS_ALT, table, temporary(BASIC(INT)));
    array_receive_finish(node->type, to);
}
