// Checks operators and assignments.
#include "limbo/check.h"

Type *type_error(const Node *node, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(node->span, "%s", arena_vprintf(unit.arena, format, arguments));
    va_end(arguments);
    return BASIC(ERROR);
}

static const char *op_text(const Node *node) { return token_infos[node->op].text; }

static bool is_nil(const Node *node) { return node->kind == N_CONSTANT && node->type->kind == TY_NIL; }

bool check_is(Checker *c, Node *node, Type *type, const char *role) {
    Type *found = check_value(c, node);
    return found->kind != TY_ERROR && (type_accepts(type, found) || report(node->span, "%s must be %s, not %s", role,
                                                                           type_text(type), type_text(found)));
}

static Type *check_ref(Checker *c, Node *node) {
    Type *type = check_any(c, node->left);
    if (node->left->kind == N_FUNCTION) {
        node_replace(node, node->left);
        return check_function_ref(node);
    }
    if (node->left->kind == N_TYPE && is_pick(type)) {
        return type_error(node, "%s has a pick, so a value needs a tag after the name", type_text(type));
    }
    if (type->kind == TY_ERROR) {
        return type;
    }
    return is_record(type) ? type_new(TY_REF, type)
                           : type_error(node, "ref applies to an adt or tuple, and not to %s", type_text(type));
}

static Type *check_tagof(Checker *c, Node *node) {
    Type *type = check_any(c, node->left);
    if (type->kind != TY_ERROR && !is_pick(without_ref(type))) {
        return type_error(node, "tagof applies to an adt with a pick, and not to %s", type_text(type));
    }
    if (node->left->kind == N_TAG || node->left->kind == N_TYPE) {
        int64_t count = 0;
        EACH(tag, without_ref(type)->tags) { count++; }
        node_replace(node,
                     constant_new(BASIC(INT), type->kind == TY_VARIANT ? node->left->decl->offset : count, node->span));
    }
    return BASIC(INT);
}

static Type *received_type(Type *type) {
    if (type->kind != TY_ARRAY || type->element->kind != TY_CHAN) {
        return type->kind == TY_CHAN ? type->element : NULL;
    }
    Type *tuple = type_new(TY_TUPLE, NULL);
    tuple_add(tuple_add(&tuple->members, BASIC(INT), 0), type->element->element, 1);
    return tuple;
}

// Null if the operator doesn't apply.
static Type *unary_type(TokenKind op, Type *type) {
    switch (op) {
    case T_PLUS: return type;
    case T_MINUS: return is_number(type) ? type : NULL;
    case T_TILDE: return is_integral(type) ? type : NULL;
    case T_NOT: return type->kind == TY_INT ? type : NULL;
    case T_STAR: return type->kind == TY_REF && is_record(type->element) ? type->element : NULL;
    case T_HD: return type->kind == TY_LIST ? type->element : NULL;
    case T_TL: return type->kind == TY_LIST ? type : NULL;
    case T_LEN: return type->kind >= TY_STRING && type->kind <= TY_ARRAY ? BASIC(INT) : NULL;
    default: return received_type(type);
    }
}

static Type *check_unary(Checker *c, Node *node) {
    if (node->op == T_REF) {
        return check_ref(c, node);
    }
    if (node->op == T_TAGOF) {
        return check_tagof(c, node);
    }
    Type *operand = check_value(c, node->left),
         *type = operand->kind == TY_ERROR ? operand : unary_type(node->op, operand);
    node->effects = node->op == T_COMMUNICATE ? CALLS : node->op == T_NOT ? BRANCHES : 0;
    return type ? type : type_error(node, "'%s' doesn't apply to %s", op_text(node), type_text(operand));
}

static Type *cons_type(Type *head, Type *tail) {
    Type *element = tail->kind == TY_NIL                                          ? head
                    : tail->kind != TY_LIST                                       ? NULL
                    : type_is_specific(tail) && type_accepts(tail->element, head) ? tail->element
                                                                                  : type_join(tail->element, head);
    return !element || is_pick(element) ? NULL : element == tail->element ? tail : type_new(TY_LIST, element);
}

// Null if the operator doesn't apply.
static Type *binary_type(TokenKind op, Type *left, Type *right) {
    bool is_text = type_accepts(BASIC(STRING), left) && type_accepts(BASIC(STRING), right) &&
                   (left->kind == TY_STRING || right->kind == TY_STRING);
    bool is_arithmetic = is_number(left) && type_equal(left, right);
    switch (op) {
    case T_CONS: return cons_type(left, right);
    case T_COMMUNICATE: return left->kind == TY_CHAN && type_accepts(left->element, right) ? left->element : NULL;
    case T_AND_THEN:
    case T_OR_ELSE: return left->kind == TY_INT && right->kind == TY_INT ? left : NULL;
    case T_SHIFT_LEFT:
    case T_SHIFT_RIGHT: return is_integral(left) && right->kind == TY_INT ? left : NULL;
    case T_POWER: return left->kind >= TY_INT && left->kind <= TY_REAL && right->kind == TY_INT ? left : NULL;
    case T_EQUAL:
    case T_UNEQUAL:
        return is_arithmetic || (is_pointer(left) && (type_accepts(left, right) || type_accepts(right, left)))
                   ? BASIC(INT)
                   : NULL;
    case T_LESS:
    case T_GREATER:
    case T_AT_MOST:
    case T_AT_LEAST: return is_arithmetic || is_text ? BASIC(INT) : NULL;
    case T_PLUS: return is_text && left == right ? left : is_arithmetic ? left : NULL;
    case T_MINUS:
    case T_STAR:
    case T_SLASH: return is_arithmetic ? left : NULL;
    default: return is_arithmetic && is_integral(left) ? left : NULL;
    }
}

static Type *check_operator(Node *node) {
    Type *left = node->left->type, *right = node->right->type;
    if (left->kind == TY_ERROR || right->kind == TY_ERROR) {
        return BASIC(ERROR);
    }
    Type *type = binary_type(node->op, left, right);
    if (!type) {
        return type_error(node, "'%s' doesn't apply to %s and %s%s", op_text(node), type_text(left), type_text(right),
                          is_number(left) && is_number(right) && left != right ? "; convert one with a cast" : "");
    }
    bool by_zero = (node->op == T_SLASH || node->op == T_PERCENT) && node->right->kind == N_CONSTANT &&
                   right->kind != TY_REAL && node->right->integer == 0;
    return by_zero && node->left->kind == N_CONSTANT ? type_error(node, "this divides by zero") : type;
}

static Type *check_binary(Checker *c, Node *node) {
    check_value(c, node->left);
    check_value(c, node->right);
    bool tests = (node->op >= T_EQUAL && node->op <= T_OR_ELSE) || node->op == T_LESS || node->op == T_GREATER;
    node->effects = node->op == T_COMMUNICATE ? CALLS : tests ? BRANCHES : 0;
    return check_operator(node);
}

static bool check_assignable(const Node *node) {
    switch (node->kind) {
    case N_VARIABLE:
    case N_FIELD:
    case N_MODULE_DATA: return true;
    case N_INDEX: return node->left->type->kind != TY_STRING || check_assignable(node->left);
    case N_SLICE:
        return (node->type->kind == TY_ARRAY && !node->extra) ||
               report(node->span, "only an array's slice with no end, a[n:], can be assigned to");
    case N_UNARY:
        if (node->op == T_STAR) {
            return node->type->kind != TY_ADT || !node->type->tags ||
                   report(node->span, "an adt with a pick can't be assigned to as a whole");
        }
        break;
    default: break;
    }
    return node->type->kind == TY_ERROR || report(node->span, "this can't be assigned to");
}

// A target is nil, a tuple of targets, or one place. With `:=` each place is a new variable.
static void check_target(Checker *c, Node *target, Type *type, bool declares) {
    if (is_nil(target)) {
        return;
    }
    if (target->kind == N_TUPLE) {
        Decls fields = is_record(type) ? record_fields(type) : (Decls){0};
        uint32_t count = 0;
        EACH(part, target->right) { count++; }
        bool fits = fields.count == count && !type->tags;
        if (!fits && type->kind != TY_ERROR) {
            report(target->span, "%s can't be taken apart into %u values", type_text(type), count);
        }
        count = 0;
        EACH(part, target->right) {
            check_target(c, part, fits ? decl_type(fields.items[count++]) : BASIC(ERROR), declares);
            target->effects |= part->effects;
        }
        target->type = type;
        return;
    }
    if (declares && (target->kind == N_NAME || report(target->span, "':=' declares names; to assign, use '='")) &&
        c->function) {
        Decl *decl = decl_new(D_LOCAL, target->name, target->span);
        bool is_valid = check_data_type(type, target->span) &&
                        (type_is_specific(type) ||
                         report(target->span, "the type of '%s' can't be worked out from nil", target->name->text));
        type = decl->type = is_valid ? type : BASIC(ERROR);
        declare_local(c, decl);
    }
    Type *place = check_value(c, target);
    if (check_assignable(target) && !type_accepts(place, type)) {
        report(target->span, "this is %s, so it can't be given %s", type_text(place), type_text(type));
    }
}

static Type *check_step(Checker *c, Node *node) {
    Type *type = check_value(c, node->left);
    node->effects = ASSIGNS;
    node->right = constant_new(type, 1, node->span);
    if (type->kind == TY_REAL) {
        node->right->real = 1;
    }
    if (type->kind != TY_ERROR && (!is_number(type) || type->kind == TY_FIXED)) {
        return type_error(node, "'%s%s' doesn't apply to %s", op_text(node), op_text(node), type_text(type));
    }
    check_assignable(node->left);
    return type;
}

static Type *check_assignment(Checker *c, Node *node) {
    if (!node->right) {
        return check_step(c, node);
    }
    Type *type = check_value(c, node->right);
    node->effects = is_number(type) ? ASSIGNS : ASSIGNS | CALLS;
    if (node->op != T_ASSIGN && node->op != T_DECLARE) {
        check_value(c, node->left);
        check_assignable(node->left);
        return check_operator(node);
    }
    check_target(c, node->left, type, node->op == T_DECLARE);
    return type_is_specific(type) ? type : node->left->type;
}

static Type *check_index(Checker *c, Node *node) {
    Type *type = check_any(c, node->left);
    if (node->kind == N_INDEX && (node->left->kind == N_TYPE || node->left->kind == N_TAG)) {
        type = resolve_type(c, node);
        node->decl = type->kind == TY_VARIANT ? decl_find(type->element->tags, node->left->decl->name) : NULL;
        node->kind = node->left->kind;
        return type;
    }
    type = check_value(c, node->left);
    if (node->right) {
        check_is(c, node->right, BASIC(INT), "an index");
    }
    if (node->extra) {
        check_is(c, node->extra, BASIC(INT), "an index");
    }
    if (node->right && node->right->next) {
        return type_error(node, "write a[i][j] for an array of arrays");
    }
    if (type->kind != TY_ARRAY && type->kind != TY_STRING) {
        return type->kind == TY_ERROR
                   ? type
                   : type_error(node, "only an array or string can be indexed, and not %s", type_text(type));
    }
    return node->kind == N_SLICE ? type : type->kind == TY_STRING ? BASIC(INT) : type->element;
}

static bool is_byte_array(const Type *type) { return type->kind == TY_ARRAY && type->element->kind == TY_BYTE; }

Type *check_cast(Node *node, Type *to) {
    Type *from = node->left->type;
    if (type_accepts(to, from) && !(to->kind == TY_STRING && from->kind == TY_NIL)) {
        node_replace(node, node->left);
        return to;
    }
    bool converts = to->kind == TY_STRING     ? is_number(from) || is_byte_array(from) || from->kind == TY_NIL
                    : from->kind == TY_STRING ? is_number(to) || is_byte_array(to)
                                              : is_number(to) && is_number(from);
    if (from->kind == TY_NIL && converts) {
        node_replace(node, &(Node){.kind = N_CONSTANT, .name = intern_text("")});
    }
    return converts ? to : type_error(node, "%s can't be converted to %s", type_text(from), type_text(to));
}

static Type *check_load(Checker *c, Node *node) {
    Type *type = resolve_type(c, node->extra);
    check_is(c, node->left, BASIC(STRING), "a module's path");
    node->effects = CALLS;
    if (type->kind != TY_MODULE) {
        return type->kind == TY_ERROR ? type
                                      : type_error(node, "load takes a module's type, and not %s", type_text(type));
    }
    interface_of(type)->is_loaded = true;
    return type;
}

static Type *check_tuple(Checker *c, Node *node) {
    Type *tuple = type_new(TY_TUPLE, NULL);
    Decl **end = &tuple->members;
    int index = 0;
    EACH(part, node->right) {
        end = tuple_add(end, check_data_type(check_value(c, part), part->span) ? part->type : BASIC(ERROR), index++);
        node->effects |= part->effects;
    }
    return tuple;
}

// The type that all the elements so far fit.
static Type *check_element(Checker *c, Node *whole, Node *element, Type *so_far) {
    Type *type = check_data_type(check_value(c, element), element->span) ? element->type : BASIC(ERROR);
    Type *joined = !so_far                                                  ? type
                   : type_is_specific(so_far) && type_accepts(so_far, type) ? so_far
                                                                            : type_join(so_far, type);
    whole->effects |= element->effects;
    return joined ? joined
                  : type_error(element, "this is %s, but the elements before it are %s", type_text(type),
                               type_text(so_far));
}

static Type *check_list(Checker *c, Node *node) {
    Type *element = NULL;
    EACH(part, node->right) { element = check_element(c, node, part, element); }
    return type_new(TY_LIST, element);
}

// An element with no index follows the one before it.
static int64_t check_indices(Checker *c, Node *arm, Labels *labels, int64_t last) {
    arm->left = arm->left ? arm->left : constant_new(BASIC(INT), last + 1, arm->span);
    EACH(index, arm->left) {
        uint32_t count = labels->ranges.count;
        check_qualifier(c, labels, index, BASIC(INT));
        last = labels->ranges.count > count ? VEC_LAST(&labels->ranges).high->integer : last;
    }
    labels->arm_count++;
    return last;
}

static Type *check_array(Checker *c, Node *node) {
    if (node->left) {
        check_is(c, node->left, BASIC(INT), "a size");
    }
    if (!node->right) {
        return check_data_type(resolve_type(c, node->extra), node->extra->span)
                   ? type_new(node->kind == N_CHAN ? TY_CHAN : TY_ARRAY, node->extra->type)
                   : BASIC(ERROR);
    }
    Labels *labels = node->labels = labels_new();
    Type *element = NULL;
    int64_t last = -1;
    EACH(arm, node->right) {
        last = check_indices(c, arm, labels, last);
        element = check_element(c, node, arm->body, element);
    }
    labels_finish(labels);
    int64_t length = labels->ranges.count ? VEC_LAST(&labels->ranges).high->integer + 1 : 0;
    node->left = node->left ? node->left : constant_new(BASIC(INT), length, node->span);
    node->effects |= BRANCHES;
    if (length && (labels->ranges.items[0].low->integer < 0 ||
                   (node->left->kind == N_CONSTANT && length > node->left->integer))) {
        return type_error(node, "an element's index is outside the array");
    }
    return type_is_specific(element) ? type_new(TY_ARRAY, element)
                                     : type_error(node, "the type of the elements can't be worked out from nil");
}

static Type *check_kind(Checker *c, Node *node) {
    switch (node->kind) {
    case N_NAME: return check_name(c, node);
    case N_DOT: return check_dot(c, node);
    case N_ARROW: return check_arrow(c, node);
    case N_CALL: return check_call(c, node);
    case N_UNARY: return check_unary(c, node);
    case N_BINARY: return check_binary(c, node);
    case N_ASSIGN: return check_assignment(c, node);
    case N_POSTFIX: return check_step(c, node);
    case N_INDEX:
    case N_SLICE: return check_index(c, node);
    case N_LOAD: return check_load(c, node);
    case N_TUPLE: return check_tuple(c, node);
    case N_LIST: return check_list(c, node);
    case N_ARRAY:
    case N_CHAN: return check_array(c, node);
    case N_CAST: check_value(c, node->left); return check_cast(node, resolve_type(c, node->extra));
    case N_RANGE:
    case N_WILD: return type_error(node, "this can't be a qualifier here");
    default: {
        Type *type = resolve_type(c, node);
        node->kind = N_TYPE;
        return type;
    }
    }
}

Type *check_any(Checker *c, Node *node) {
    if (node->type) {
        return node->type;
    }
    Type *type = check_kind(c, node);
    node->type = type;
    node->effects |= (node->left ? node->left->effects : 0) | (node->right ? node->right->effects : 0) |
                     (node->extra ? node->extra->effects : 0);
    if (type->kind != TY_ERROR) {
        fold(node);
    }
    return node->type;
}

Type *check_effect(Checker *c, Node *node) {
    Type *type = check_any(c, node);
    if (type->kind == TY_ERROR) {
        return type;
    }
    if (node->kind == N_FUNCTION) {
        type = check_function_ref(node);
    } else if (node->kind == N_TYPE || node->kind == N_TAG) {
        type = type_error(node, "%s is a type, and not a value", type_text(type));
    } else if (node->kind == N_VARIABLE && type->kind == TY_EXCEPTION && type->members) {
        node->kind = N_CAUGHT;
        type = type_new(TY_TUPLE, NULL);
        type->members = node->type->members;
        type = type->members->next ? type : type->members->type;
    } else if (type->kind == TY_EXCEPTION) {
        type = type_error(node, "this exception has no values to use, so it can only be raised");
    }
    return node->type = type;
}

Type *check_value(Checker *c, Node *node) {
    return node->type =
               check_effect(c, node)->kind == TY_NONE ? type_error(node, "this call gives no value") : node->type;
}
