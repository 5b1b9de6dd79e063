// Checks statements.
#include "limbo/check.h"

#include <stdlib.h>

static void check_statement(Checker *c, Node *node);

void declare_local(Checker *c, Decl *decl) {
    Decl *earlier = decl->name ? decl_find(c->scope->first, decl->name) : NULL;
    if (earlier && decl_type(earlier)->kind != TY_ERROR) {
        report_redeclared(decl, earlier);
    }
    decl->next = c->scope->first;
    c->scope->first = decl;
    if (decl->kind == D_LOCAL) {
        PUSH(&c->function->locals, decl);
    }
}

static Checker open_scope(const Checker *c) {
    Checker inner = *c;
    inner.scope = NEW(Scope);
    inner.scope->outer = c->scope;
    return inner;
}

static void check_statements(Checker *c, Node *block) {
    EACH(statement, block->right) { check_statement(c, statement); }
    block->decl = c->scope->first;
    EACH(decl, block->decl) {
        if (decl->kind == D_IMPORT) {
            import_close(decl);
        }
    }
}

// Each is resolved before its name is in scope, so `x: con x + 1` and `sys: import sys` see the outer one. Afterwards
// the node's right is the variables that have no initial value.
static void check_declarations(Checker *c, Node *node) {
    for (Decl *decl = node->decl, *next; decl; decl = next) {
        next = decl->next;
        if (decl->kind == D_FUNCTION || decl->kind == D_MODULE || decl->kind == D_ADT) {
            report(decl->span, "'%s' can't be declared within a function", decl->name->text);
        }
        decl->function = decl->kind == D_EXCEPTION ? c->function : NULL;
        decl_prepare(decl, c->scope, NULL);
        decl_check(decl);
        if (decl->kind == D_IMPORT) {
            import_open(decl);
        }
        declare_local(c, decl);
        if (decl->kind == D_LOCAL && !node->left) {
            Node *variable = node_new(N_VARIABLE, decl->span);
            *variable =
                (Node){.kind = N_VARIABLE, .span = decl->span, .type = decl->type, .decl = decl, .next = node->right};
            node->right = variable;
        }
    }
    if (node->left) {
        check_value(c, node->left);
    }
}

static void check_condition(Checker *c, Node *condition) {
    if (condition) {
        check_is(c, condition, BASIC(INT), "a condition");
    }
}

static void check_loop(Checker *c, Node *node) {
    if (node->extra) {
        check_effect(c, node->extra);
    }
    if (node->kind == N_FOR) {
        check_condition(c, node->left);
    }
    if (node->right) {
        check_effect(c, node->right);
    }
    check_statement(c, node->body);
    if (node->kind == N_DO) {
        check_condition(c, node->left);
    }
}

Labels *labels_new(void) {
    Labels *labels = NEW(Labels);
    labels->wild_arm = -1;
    return labels;
}

static void add_wild(Labels *labels, const Node *qualifier) {
    if (labels->wild_arm >= 0) {
        report(qualifier->span, "there is already a '*'");
    }
    labels->wild_arm = (int32_t)labels->arm_count;
}

static bool check_bound(Checker *c, Node *node, Type *type) {
    if (!check_is(c, node, type, "a qualifier")) {
        return false;
    }
    if (node->type->kind == TY_NIL) {
        node_replace(node, &(Node){.kind = N_CONSTANT, .type = BASIC(STRING), .name = intern_text("")});
    }
    return node->kind == N_CONSTANT || report(node->span, "a qualifier must be a constant");
}

void check_qualifier(Checker *c, Labels *labels, Node *qualifier, Type *type) {
    Node *low = qualifier->kind == N_RANGE ? qualifier->left : qualifier,
         *high = qualifier->kind == N_RANGE ? qualifier->right : qualifier;
    if (qualifier->kind == N_WILD) {
        add_wild(labels, qualifier);
    } else if (!check_bound(c, low, type) || !check_bound(c, high, type) || type->kind == TY_ERROR) {
        return;
    } else if (constant_compare(low, high) > 0) {
        report(qualifier->span, "this range is empty");
    } else {
        PUSH(&labels->ranges, (Label){low, high, labels->arm_count});
    }
}

static int compare_labels(const void *a, const void *b) {
    return constant_compare(((const Label *)a)->low, ((const Label *)b)->low);
}

void labels_finish(Labels *labels) {
    if (labels->ranges.count) {
        qsort(labels->ranges.items, labels->ranges.count, sizeof(Label), compare_labels);
    }
    for (uint32_t i = 1; i < labels->ranges.count; i++) {
        const Label *a = &labels->ranges.items[i - 1], *b = a + 1;
        if (constant_compare(a->high->kind == N_EXCEPTION ? a->low : a->high, b->low) >= 0) {
            report((a->arm > b->arm ? a : b)->low->span, "this qualifier overlaps the one at %s",
                   place_text((a->arm > b->arm ? b : a)->low->span));
        }
    }
}

static void check_case(Checker *c, Node *node) {
    Type *type = check_value(c, node->left);
    if (type->kind != TY_ERROR && type->kind != TY_INT && type->kind != TY_BIG && type->kind != TY_STRING) {
        type = type_error(node->left, "case takes an int, a big or a string, and not %s", type_text(type));
    }
    node->labels = labels_new();
    EACH(arm, node->right) {
        EACH(qualifier, arm->left) { check_qualifier(c, node->labels, qualifier, type); }
        node->labels->arm_count++;
        check_statement(c, arm->body);
    }
    labels_finish(node->labels);
}

// Returns the variant that the arm's tags have in common.
static Type *check_tags(Node *arm, Labels *labels, Type *adt) {
    Type *variant = NULL;
    EACH(qualifier, arm->left) {
        Decl *tag = qualifier->kind == N_NAME ? decl_find(adt->tags, qualifier->name) : NULL;
        Type *type = tag ? tag->type
                     : qualifier->kind == N_WILD || adt->kind == TY_ERROR
                         ? adt
                         : type_error(qualifier, "this is not a tag of %s", type_text(adt));
        Node *number = constant_new(BASIC(INT), tag ? tag->offset : 0, qualifier->span);
        if (tag) {
            PUSH(&labels->ranges, (Label){number, number, labels->arm_count});
        } else if (qualifier->kind == N_WILD) {
            add_wild(labels, qualifier);
        }
        variant = !variant ? type : type_equal(variant, type) ? variant : adt;
    }
    labels->arm_count++;
    return variant;
}

static void check_pick(Checker *c, Node *node) {
    Type *type = check_value(c, node->left), *adt = adt_of(without_ref(type));
    if (type->kind != TY_REF || !adt->tags) {
        adt = type->kind == TY_ERROR
                  ? type
                  : type_error(node->left, "pick takes a ref to an adt with a pick, and not %s", type_text(type));
    }
    Checker inner = open_scope(c);
    declare_local(&inner, node->decl);
    node->labels = labels_new();
    EACH(arm, node->right) {
        Type *variant = check_tags(arm, node->labels, adt);
        node->decl->type = variant->kind == TY_ERROR ? variant : type_new(TY_REF, variant);
        check_statement(&inner, arm->body);
    }
    node->decl->type = type;
    labels_finish(node->labels);
}

static Node *find_communication(Node *node) {
    EACH(part, node) {
        if ((part->kind == N_UNARY || part->kind == N_BINARY) && part->op == T_COMMUNICATE) {
            return part;
        }
        Node *found = part->effects & CALLS ? find_communication(part->left) : NULL;
        if (found || (part->effects & CALLS && (found = find_communication(part->right)))) {
            return found;
        }
    }
    return NULL;
}

// Each guard's communication becomes its body. What a guard declares is in scope in its arm.
static void check_alt(Checker *c, Node *node) {
    node->labels = labels_new();
    EACH(arm, node->right) {
        Checker inner = open_scope(c);
        EACH(guard, arm->left) {
            if (guard->kind == N_WILD) {
                add_wild(node->labels, guard);
            } else if (check_effect(&inner, guard)->kind != TY_ERROR) {
                Node *next = guard->next;
                guard->next = NULL;
                guard->body = find_communication(guard);
                guard->next = next;
                if (!guard->body) {
                    report(guard->span, "a guard of alt must send or receive");
                }
            }
        }
        node->labels->arm_count++;
        check_statements(&inner, arm->body);
    }
}

// Returns the type that the exception's variable has in the arm.
static Type *check_guards(Checker *c, Node *arm, Labels *labels, Type *any) {
    Type *type = NULL;
    EACH(guard, arm->left) {
        Type *each = guard->kind == N_WILD ? any : check_any(c, guard);
        Node *name = guard->kind == N_EXCEPTION ? guard->decl->value : guard;
        if (guard->kind == N_WILD) {
            add_wild(labels, guard);
        } else if (name->kind == N_CONSTANT && name->type->kind == TY_STRING) {
            PUSH(&labels->ranges, (Label){name, guard, labels->arm_count});
        } else if (each->kind != TY_ERROR) {
            report(guard->span, "a handler's guard must be a constant string, or a declared exception");
        }
        type = !type || type_equal(type, each) ? each : any;
    }
    labels->arm_count++;
    return type;
}

static void check_try(Checker *c, Node *node) {
    Type *any = type_new(TY_EXCEPTION, NULL);
    check_statement(c, node->body);
    Checker inner = open_scope(c);
    inner.caught = node->decl;
    inner.enclosing = &(Enclosing){c->enclosing, node, NULL};
    node->decl->type = any;
    declare_local(&inner, node->decl);
    node->labels = labels_new();
    EACH(arm, node->right) {
        node->decl->type = check_guards(c, arm, node->labels, any);
        check_statement(&inner, arm->body);
    }
    node->decl->type = BASIC(STRING);
    labels_finish(node->labels);
}

static void check_raise(Checker *c, Node *node) {
    if (!node->left) {
        node->left = node_new(N_VARIABLE, node->span);
        node->left->decl = c->caught;
        node->left->type = c->caught ? BASIC(STRING) : type_error(node, "outside a handler, raise needs an exception");
    }
    Node *value = node->left;
    if (check_any(c, value)->kind != TY_EXCEPTION) {
        check_is(c, value, BASIC(STRING), "what is raised");
    } else if (value->kind == N_EXCEPTION) {
        value->kind = N_TUPLE;
        if (value->type->members) {
            report(value->span, "'%s' is raised with its values in parentheses", value->decl->name->text);
        }
    }
}

static void check_jump(Checker *c, Node *node) {
    for (Enclosing *each = c->enclosing; each && !node->extra; each = each->outer) {
        bool is_loop = each->statement->kind == N_FOR || each->statement->kind == N_DO;
        node->extra =
            (!node->name || node->name == each->label) && (is_loop || node->op == T_BREAK) ? each->statement : NULL;
    }
    if (!node->extra && node->name) {
        report(node->span, "no enclosing %s has the label '%s'", node->op == T_BREAK ? "statement" : "loop",
               node->name->text);
    } else if (!node->extra) {
        report(node->span, node->op == T_BREAK ? "break must be in a loop, case, alt, pick or handler"
                                               : "continue must be in a loop");
    }
}

static void check_return(Checker *c, Node *node) {
    Type *result = c->function->type->element;
    if (result->kind != TY_NONE) {
        if (node->left) {
            check_is(c, node->left, result, "the result");
        } else {
            report(node->span, "this function must return %s", type_text(result));
        }
    } else if (node->left && check_effect(c, node->left)->kind > TY_NONE) {
        report(node->left->span, "this function has no result");
    }
}

static void check_spawn(Checker *c, Node *node) {
    Type *type = check_effect(c, node->left);
    if (type->kind != TY_ERROR && (node->left->kind != N_CALL || type->kind != TY_NONE)) {
        report(node->left->span, "spawn takes a call of a function that has no result");
    }
}

static void check_breakable(Checker *c, Node *node, void (*check)(Checker *, Node *)) {
    for (Enclosing *each = c->enclosing; each && node->name; each = each->outer) {
        if (each->label == node->name) {
            report(node->span, "the label '%s' is already in use, at %s", node->name->text,
                   place_text(each->statement->span));
        }
    }
    Checker inner = *c;
    inner.enclosing = &(Enclosing){c->enclosing, node, node->name};
    check(&inner, node);
}

static void check_statement(Checker *c, Node *node) {
    switch (node->kind) {
    case N_BLOCK: {
        Checker inner = open_scope(c);
        check_statements(&inner, node);
        break;
    }
    case N_IF:
        check_condition(c, node->left);
        check_statement(c, node->body);
        if (node->extra) {
            check_statement(c, node->extra);
        }
        break;
    case N_DECLARATIONS: check_declarations(c, node); break;
    case N_FOR:
    case N_DO: check_breakable(c, node, check_loop); break;
    case N_CASE: check_breakable(c, node, check_case); break;
    case N_PICK: check_breakable(c, node, check_pick); break;
    case N_ALT: check_breakable(c, node, check_alt); break;
    case N_TRY: check_try(c, node); break;
    case N_JUMP: check_jump(c, node); break;
    case N_RETURN: check_return(c, node); break;
    case N_SPAWN: check_spawn(c, node); break;
    case N_RAISE: check_raise(c, node); break;
    case N_EXIT: break;
    default: check_effect(c, node);
    }
}

// The arguments are the first locals.
void check_function(Function *function) {
    Checker c = open_scope(&(Checker){.scope = function->scope, .function = function});
    EACH(argument, function->type->members) {
        Decl *local = decl_new(D_LOCAL, argument->name, argument->span);
        local->type = argument->type;
        declare_local(&c, local);
    }
    check_statements(&c, function->syntax->body);
}
