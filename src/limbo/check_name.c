// Checks names, and members of records and modules.
#include "limbo/check.h"

#include <string.h>

static Decl *imported_adt(const Decl *import) {
    return import->type->kind == TY_ADT && import->origin->kind >= D_ALIAS ? import->type->decl : NULL;
}

void import_open(Decl *import) {
    Decl *adt = imported_adt(import);
    if (adt) {
        import->import = adt->import;
        adt->import = import;
    }
}

void import_close(Decl *import) {
    if (imported_adt(import)) {
        imported_adt(import)->import = import->import;
    }
}

void node_replace(Node *node, const Node *with) {
    Node old = *node;
    *node = *with;
    node->next = old.next;
    node->span = old.span;
}

static Type *become_module_data(Node *node, Node *module) {
    if (module->kind == N_TYPE) {
        return type_error(node, "'%s' is data, so it needs a loaded module, and %s is only an interface",
                          node->decl->name->text, type_text(module->type));
    }
    node->kind = N_MODULE_DATA;
    if (!interface_of(module->type)->uses_data) {
        module->type->interface->uses_data = true;
        EACH(member, module->type->members) {
            if (member->kind == D_DATA) {
                type_share(decl_type(member));
            }
        }
    }
    return node->decl->type;
}

// Makes the node stand for a declaration, which is reached through `module` if that is given.
static Type *become(Node *node, Decl *decl, Node *module) {
    Type *type = decl_type(decl);
    node->decl = decl;
    node->left = module;
    node->effects = module ? module->effects : 0;
    if (type->kind == TY_ERROR) {
        return type;
    }
    switch (decl->kind) {
    case D_IMPORT: return become(node, decl->origin, decl->value);
    case D_CONSTANT: node_replace(node, (decl->instance ? decl->origin : decl)->value); break;
    case D_FUNCTION: node->kind = N_FUNCTION; break;
    case D_EXCEPTION: node->kind = N_EXCEPTION; break;
    case D_TAG: node->kind = N_TAG; break;
    case D_FIELD:
        return type_error(node, "'%s' is a field, so it needs a value of %s", decl->name->text,
                          decl->owner->name->text);
    case D_DATA:
    case D_LOCAL: node->kind = N_VARIABLE; return module ? become_module_data(node, module) : type;
    default: node->kind = N_TYPE;
    }
    return type;
}

Type *check_name(Checker *c, Node *node) {
    if (c->constant && strcmp(node->name->text, "iota") == 0) {
        node_replace(node, constant_new(BASIC(INT), c->constant->offset, node->span));
        return node->type;
    }
    Decl *decl = scope_find(c->scope, node->name);
    if (!decl) {
        // It is declared here, so that it is reported once in the scope.
        Type *error = type_error(node, "'%s' is not declared", node->name->text);
        if (c->function) {
            decl = decl_new(D_ALIAS, node->name, node->span);
            decl->type = error;
            decl->next = c->scope->first;
            c->scope->first = decl;
        }
        return error;
    }
    if (decl->kind == D_DATA && !is_own(decl)) {
        return type_error(node, "'%s' is data, so it needs a loaded module", node->name->text);
    }
    return become(node, decl, NULL);
}

static bool check_is_module(Checker *c, Node *node) {
    Type *type = check_any(c, node);
    return type->kind == TY_MODULE ||
           (type->kind != TY_ERROR && report(node->span, "'->' applies to a module, and not to %s%s", type_text(type),
                                             type->kind == TY_REF ? "; a ref's fields take '.'" : ""));
}

Type *check_arrow(Checker *c, Node *node) {
    if (!check_is_module(c, node->left)) {
        return BASIC(ERROR);
    }
    Type *module = node->left->type;
    Decl *member = decl_find(module->members, node->name);
    return member ? become(node, member, node->left)
                  : type_error(node, "%s has no member '%s'", type_text(module), node->name->text);
}

static Decl *find_member(Type *type, const Name *name) {
    Decl *member = decl_find(type->members, name);
    return member                     ? member
           : type->kind == TY_VARIANT ? decl_find(type->element->members, name)
                                      : decl_find(type->tags, name);
}

static Type *report_no_member(const Node *node, Type *type) {
    EACH(tag, type->tags) {
        if (decl_find(tag->type->members, node->name)) {
            return type_error(node, "'%s' belongs to the variant %s, so it needs a pick statement", node->name->text,
                              tag->name->text);
        }
    }
    return type_error(node, "%s has no member '%s'", type_text(type), node->name->text);
}

static Type *become_field(Node *node, Decl *field) {
    node->kind = N_FIELD;
    node->decl = field;
    node->effects = node->left->effects;
    Type *type = decl_type(field);
    if (node->left->kind == N_TUPLE && is_constant(node->left, DIS_ARRAY_DEPTH_LIMIT)) {
        const Node *value = node->left->right;
        for (Decl **each = record_fields(node->left->type).items; *each != field; each++) {
            value = value->next;
        }
        node_replace(node, value);
    }
    return type;
}

// `m->x.y.f` means `m->(x.y.f)` if x is a variable in scope: the function f, called through m.
static void regroup(Checker *c, Node *node) {
    Node *first = node->left;
    while (first->kind == N_DOT && !first->body) {
        first = first->left;
    }
    Decl *variable = first->kind == N_ARROW && !node->body ? scope_find(c->scope, first->name) : NULL;
    if (!variable || check_any(c, first->left)->kind != TY_MODULE ||
        (variable->kind > D_LOCAL && decl_find(first->left->type->members, first->name))) {
        return;
    }
    node->body = first->left;
    first->kind = N_NAME;
    first->left = NULL;
}

// Returns the module that a function is called through, if the expression names one.
static Node *check_left_of_dot(Checker *c, Node *node) {
    regroup(c, node);
    Node *left = node->left, *module = left->kind == N_ARROW ? left->left : NULL;
    check_any(c, left);
    if (left->type->kind == TY_EXCEPTION && left->kind == N_VARIABLE) {
        check_value(c, left);
    }
    if (node->body) {
        return check_is_module(c, node->body) ? node->body : NULL;
    }
    return left->kind == N_TYPE && module && module->kind != N_TYPE ? module : NULL;
}

Type *check_dot(Checker *c, Node *node) {
    Node *module = check_left_of_dot(c, node), *left = node->left;
    Type *type = without_ref(left->type);
    bool is_value = left->kind != N_TYPE && left->kind != N_TAG;
    if (type->kind == TY_ERROR) {
        return type;
    }
    if (!is_record(type) && type->kind != TY_PARAMETER) {
        return type_error(node, "'.' applies to an adt or tuple, and not to %s%s", type_text(left->type),
                          type->kind == TY_MODULE ? "; a module's members take '->'" : "");
    }
    Decl *member = find_member(type, node->name);
    if (!member) {
        return report_no_member(node, type);
    }
    if (member->kind == D_TAG && is_value) {
        return type_error(node, "the tag '%s' goes after the name of its adt", node->name->text);
    }
    if (member->kind == D_FIELD && is_value) {
        return become_field(node, member);
    }
    Type *result = become(node, member, member->kind == D_FUNCTION ? module : NULL);
    if (node->kind == N_FUNCTION) {
        node->extra = left;
    }
    return result;
}

bool check_reachable(Node *function) {
    Decl *decl = function->decl->instance ? function->decl->origin : function->decl, *owner = decl->owner;
    if (owner && owner->kind == D_PARAMETER) {
        return true;
    }
    decl->is_called = true;
    if (!function->left && owner && owner->kind == D_ADT && owner->import) {
        function->left = owner->import->value;
    }
    if (!function->left) {
        return is_own(decl) ||
               report(function->span, "to call '%s', import %s from a loaded module, as in '%s: import m;'",
                      decl->name->text, owner->name->text, owner->name->text);
    }
    if (function->left->kind == N_TYPE) {
        return report(function->span, "to call '%s' takes a loaded module, and %s is only an interface",
                      decl->name->text, type_text(function->left->type));
    }
    Decl *home = owner->kind == D_ADT ? owner->owner : owner;
    if (!home || !type_equal(home->type, function->left->type)) {
        return report(function->span, "'%s' is not a function of %s", decl->name->text,
                      type_text(function->left->type));
    }
    module_exports(home->type);
    interface_of(function->left->type)->uses[decl->offset] = true;
    type_share(decl_type(function->decl));
    return true;
}

Type *check_function_ref(Node *node) {
    Decl *decl = node->decl->instance ? node->decl->origin : node->decl;
    if (decl->owner && (decl->owner->kind == D_PARAMETER || decl->owner->type->parameters)) {
        return type_error(node, "a function of a polymorphic type can't be used as a value");
    }
    if (!check_reachable(node)) {
        return BASIC(ERROR);
    }
    node->kind = N_FUNCTION_REF;
    decl->is_referenced |= !node->left;
    type_share(decl->type);
    return type_new(TY_REF, decl->type);
}
