// Generates assignments.
#include "limbo/generate.h"

static bool is_character(const Node *node) { return node->kind == N_INDEX && node->left->type->kind == TY_STRING; }

static bool is_nil(const Node *node) { return node->kind == N_CONSTANT; }

static bool is_place(const Node *node) {
    return node->kind == N_VARIABLE || node->kind == N_FIELD || node->kind == N_MODULE_DATA || node->kind == N_INDEX ||
           (node->kind == N_UNARY && node->op == T_STAR);
}

static void store(Node *target, Type *type, Operand value);

static void store_parts(Node *target, Type *type, Operand value) {
    Decl **field = record_fields(type).items;
    type_size(type);
    EACH(part, target->right) {
        uint32_t mark = temporaries_mark();
        store(part, (*field)->type, part_of(value, (*field)->offset));
        temporaries_release(mark);
        field++;
    }
}

// Finds the string as a place, and not as a copy.
static void gen_character_place(Node *target, Operand *string, Operand *index) {
    if (target->right->effects & CALLS) {
        *index = gen_held(target->right);
    }
    *string = gen_value(target->left);
    if (!(target->right->effects & CALLS)) {
        *index = gen_value(target->right);
    }
}

static void store(Node *target, Type *type, Operand value) {
    Operand place, index = immediate(0);
    if (target->kind == N_TUPLE) {
        store_parts(target, type, value);
    } else if (is_character(target)) {
        gen_character_place(target, &place, &index);
        emit(DIS_INSC, value, index, place);
    } else if (target->kind == N_SLICE) {
        if (target->right) {
            gen_operands(target->left, target->right, &place, &index);
        } else {
            place = gen_value(target->left);
        }
        emit(DIS_SLICELA, value, index, place);
    } else if (!is_nil(target)) {
        emit_move(type, value, gen_value(target));
    }
}

static Operand copy_of(Type *type, Operand value) {
    Operand copy = temporary(type);
    emit_move(type, value, copy);
    return copy;
}

// The value as it is now, whatever code with those effects does next.
static Node *settled(Node *value, uint8_t effects) {
    if (!value || value->kind == N_CONSTANT ||
        (value->kind == N_VARIABLE && value->decl->kind == D_LOCAL && !(effects & ASSIGNS))) {
        return value;
    }
    Node *held = node_new(N_HELD, value->span);
    held->type = value->type;
    held->integer = gen_held(value).value;
    return held;
}

// The language leaves the order open, but programs count on Inferno's: the place is chosen before the value is made.
static Node *settled_place(Node *target, uint8_t effects) {
    if (target->kind == N_VARIABLE || target->kind == N_TUPLE || is_nil(target)) {
        return target;
    }
    Node *place = arena_copy(unit.arena, target, sizeof *target);
    bool is_within_left = is_character(target) || !is_pointer(target->left->type);
    place->left = is_within_left && is_place(target->left) ? settled_place(target->left, effects)
                                                           : settled(target->left, effects);
    place->right = settled(target->right, effects);
    place->effects = 0;
    return place;
}

static Operand gen_plain(Node *node, bool is_wanted) {
    Node *target = node->left, *source = node->right;
    if (source->effects & CALLS || (target->kind == N_SLICE && is_wanted)) {
        target = settled_place(target, source->effects | target->effects);
    }
    if (is_place(target) && !is_character(target) &&
        (target->kind == N_VARIABLE || !(is_wanted || source->effects & (CALLS | BRANCHES)))) {
        Operand place = gen_value(target);
        gen_into(source, place, node->op == T_DECLARE);
        return place;
    }
    // The parts of a local can be taken from where they are, if they go to new variables.
    bool is_stable = target->kind == N_TUPLE ? node->op == T_DECLARE && source->kind == N_VARIABLE
                                             : !is_wanted && !(target->effects & (CALLS | BRANCHES));
    Operand value = is_stable ? gen_value(source) : gen_held(source);
    gen.borrows = !(target->effects & (CALLS | BRANCHES));
    store(target, source->type, value);
    return target->kind == N_SLICE && is_wanted ? gen_value(target->left) : value; // `a[i:] = b` gives all of a
}

static Operand gen_update(Node *node, bool is_wanted) {
    Node *target = node->left;
    bool calls_first = node->right->effects & (CALLS | BRANCHES) || target->effects & CALLS;
    Operand right = calls_first ? gen_held(node->right) : NO_OPERAND, string, index, place;
    gen.borrows = !(target->effects & (CALLS | BRANCHES));
    if (is_character(target)) {
        gen_character_place(target, &string, &index);
        place = temporary(BASIC(INT));
        emit(DIS_INDC, string, index, place);
    } else {
        place = gen_value(target);
    }
    right = calls_first ? right : gen_value(node->right);
    Operand before = is_wanted && node->kind == N_POSTFIX ? copy_of(node->type, place) : NO_OPERAND;
    gen_arithmetic(node->op, node->type, place, right, place);
    if (is_character(target)) {
        emit(DIS_INSC, place, index, string);
    }
    return before.mode ? before : is_wanted && is_indirect(place) ? copy_of(node->type, place) : place;
}

Operand gen_assignment(Node *node, bool is_wanted) {
    bool borrowed = gen.borrows;
    gen.borrows = !((node->left->effects | node->right->effects) & (CALLS | BRANCHES));
    Operand result = (node->op == T_ASSIGN || node->op == T_DECLARE ? gen_plain : gen_update)(node, is_wanted);
    gen.borrows = borrowed;
    return result;
}
