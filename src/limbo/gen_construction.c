// Generates records, references, arrays, lists, channels and slices.
#include "limbo/generate.h"

static void gen_fields(Node *node, Operand to) {
    Decl **field = record_fields(node->type).items;
    type_size(node->type);
    if (node->decl && node->decl->kind == D_TAG) {
        emit_two(DIS_MOVW, immediate(node->decl->offset), to);
    }
    EACH(part, node->right) { gen_into(part, part_of(to, (*field++)->offset), true); }
}

static Type *pair_of(Type *first, Type *second) {
    Type *pair = type_new(TY_TUPLE, NULL);
    tuple_add(tuple_add(&pair->members, first, 0), second, 1);
    return pair;
}

// An exception is its name, a spare word, and its values.
static void gen_exception(Node *node, Operand to) {
    Type *values = type_new(TY_TUPLE, NULL), *whole = pair_of(pair_of(BASIC(STRING), BASIC(INT)), values);
    values->members = node->type->members;
    emit_two(DIS_NEWZ, descriptor_of(whole), to);
    emit_two(DIS_MOVP, constant_operand(node->decl->value), via(to, 0));
    gen_fields(&(Node){.type = values, .right = node->right}, via(to, whole->members->next->offset));
}

// Only its tag says how big such a value is.
static void gen_pick_copy(Node *node, Operand to) {
    Operand from = gen_value(node);
    Target *end = target_new();
    EACH(tag, node->type->tags) {
        Target *next = target_new();
        if (tag->next) {
            emit_branch(DIS_BNEW, from, immediate(tag->offset), next);
        }
        emit_two(DIS_NEW, descriptor_of(tag->type), to);
        emit_move(tag->type, from, via(to, 0));
        emit_jump(end);
        target_place(next);
    }
    target_place(end);
}

static void gen_reference(Node *value, Operand to) {
    if (value->type->tags) {
        gen.borrows = false;
        gen_pick_copy(value, to);
        return;
    }
    emit_two(value->kind == N_TYPE || value->kind == N_TAG ? DIS_NEWZ : DIS_NEW, descriptor_of(value->type), to);
    if (value->kind == N_TAG) {
        emit_two(DIS_MOVW, immediate(value->decl->offset), via(to, 0));
    } else if (value->kind != N_TYPE) {
        gen_into(value, via(to, 0), true);
    }
}

static void gen_element_at(Node *value, Operand array, Operand index) {
    uint32_t mark = temporaries_mark();
    Operand address = temporary(BASIC(INT));
    emit(DIS_INDX, array, address, index);
    gen_into(value, via(address, 0), true);
    temporaries_release(mark);
}

// Works the value out afresh for each index, from just below `end` down to `start`.
static void gen_elements(Node *value, Operand array, Operand start, Operand end) {
    Operand index = temporary(BASIC(INT));
    Target *again = target_new(), *done = target_new();
    emit_two(DIS_MOVW, end, index);
    emit_branch(DIS_BLEW, index, start, done);
    target_place(again);
    emit_two(DIS_SUBW, immediate(1), index);
    gen_element_at(value, array, index);
    emit_branch(DIS_BGTW, index, start, again);
    target_place(done);
}

static void gen_array(Node *node, Operand to) {
    Operand length = node->right ? gen_held(node->left) : gen_value(node->left);
    emit(DIS_NEWAZ, length, descriptor_of(node->type->element), to);
    EACH(arm, node->right) {
        EACH(index, arm->left) {
            bool is_zero = arm->body->kind == N_CONSTANT && !arm->body->integer;
            if (index->kind == N_WILD && !is_zero) {
                gen_elements(arm->body, to, immediate(0), length);
            }
        }
    }
    EACH(arm, node->right) {
        EACH(index, arm->left) {
            if (index->kind == N_RANGE) {
                gen_elements(arm->body, to, constant_operand(index->left),
                             integer_operand(BASIC(INT), index->right->integer + 1));
            } else if (index->kind != N_WILD) {
                gen_element_at(arm->body, to, constant_operand(index));
            }
        }
    }
}

static void emit_cons(Type *element, Operand head, Operand list) {
    static const DisOpcode opcodes[] = {DIS_CONSB, DIS_CONSW, DIS_CONSL, DIS_CONSF, DIS_CONSP, DIS_CONSM, DIS_CONSMP};
    emit(opcodes[form_of(element)], head, form_operand(element), list);
}

// Elements with effects are worked out in order, and then the list is built from its end.
static void gen_list(Node *node, Operand to) {
    VEC(Node *) parts = {0};
    VEC(Operand) held = {0};
    EACH(part, node->right) {
        Operand value = part->effects & (CALLS | ASSIGNS) ? gen_held(part) : NO_OPERAND;
        PUSH(&parts, part);
        PUSH(&held, value);
    }
    emit_two(DIS_MOVP, gen.nil, to);
    for (uint32_t i = parts.count; i-- > 0;) {
        uint32_t mark = temporaries_mark();
        emit_cons(node->type->element, held.items[i].mode ? held.items[i] : gen_value(parts.items[i]), to);
        temporaries_release(mark);
    }
}

void gen_cons(Node *node, Operand to) {
    Operand head = node->left->effects & (CALLS | ASSIGNS) ? gen_held(node->left) : NO_OPERAND;
    gen_into(node->right, to, true);
    emit_cons(node->type->element, head.mode ? head : gen_value(node->left), to);
}

static void gen_channel(Node *node, Operand to) {
    static const DisOpcode opcodes[] = {DIS_NEWCB, DIS_NEWCW, DIS_NEWCL, DIS_NEWCF, DIS_NEWCP, DIS_NEWCM, DIS_NEWCMP};
    emit(opcodes[form_of(node->type->element)], form_operand(node->type->element),
         node->left ? gen_value(node->left) : NO_OPERAND, to);
}

void gen_construction(Node *node, Operand to) {
    if (node->kind == N_CHAN) {
        gen_channel(node, to);
    } else if (node->kind == N_LIST) {
        gen_list(node, to);
    } else if (node->kind == N_TUPLE && node->type->kind != TY_EXCEPTION) {
        gen_fields(node, to);
    } else if (is_indirect(to) && (node->kind != N_ARRAY || node->right)) {
        emit_move(node->type, gen_held(node), to);
    } else if (node->kind == N_FUNCTION_REF) {
        emit_two(DIS_NEW, descriptor_of(pair_of(BASIC(NIL), BASIC(INT))), to);
        gen_function_pair(node, via(to, 0));
    } else {
        (node->kind == N_ARRAY   ? gen_array
         : node->kind == N_TUPLE ? gen_exception
                                 : gen_reference)(node->kind == N_UNARY ? node->left : node, to);
    }
}

// The instruction works in place, on the destination.
void gen_slice(Node *node, Operand to) {
    bool is_string = node->type->kind == TY_STRING;
    Operand whole = node->left->effects & (CALLS | ASSIGNS) ? gen_held(node->left) : NO_OPERAND, start = immediate(0),
            end;
    if (node->right && node->extra) {
        gen_operands(node->right, node->extra, &start, &end);
    } else if (node->right) {
        start = gen_value(node->right);
    } else if (node->extra) {
        end = gen_value(node->extra);
    }
    if (whole.mode) {
        emit_two(DIS_MOVP, whole, to);
    } else {
        gen_into(node->left, to, true);
    }
    if (!node->extra) {
        end = temporary(BASIC(INT));
        emit_two(is_string ? DIS_LENC : DIS_LENA, to, end);
    }
    emit(is_string ? DIS_SLICEC : DIS_SLICEA, start, end, to);
}
