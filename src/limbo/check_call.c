// Checks calls, and the values that are made with the same syntax.
#include "limbo/check.h"

#include <string.h>

static int count_nodes(const Node *node) { return node ? 1 + count_nodes(node->next) : 0; }

// Here Inferno lets a type parameter stand for any ref, and its library relies on that.
static bool accepts_in_polymorphic_call(Type *to, Type *from) {
    return type_accepts(to, from) || (to->kind == TY_REF && from->kind == TY_PARAMETER);
}

// Returns the arguments that are left over.
static Node *check_arguments(Node *call, const char *name, const Decls *wanted, const Bindings *bindings,
                             bool is_open) {
    Node *argument = call->right;
    for (uint32_t i = 0; i < wanted->count && argument; i++, argument = argument->next) {
        Type *type = bindings ? type_substitute(decl_type(wanted->items[i]), bindings) : decl_type(wanted->items[i]);
        if (!(bindings ? accepts_in_polymorphic_call : type_accepts)(type, argument->type)) {
            report(argument->span, "argument %u of '%s' must be %s, not %s", i + 1, name, type_text(type),
                   type_text(argument->type));
        }
    }
    int count = count_nodes(call->right);
    if (count < (int)wanted->count || (argument && !is_open)) {
        report(call->span, "'%s' takes %u argument%s, not %d", name, wanted->count, wanted->count == 1 ? "" : "s",
               count);
    }
    return argument;
}

static Type *check_construction(Node *node) {
    Node *maker = node->left;
    Type *type = maker->type;
    if (maker->kind == N_TYPE && node->right && !node->right->next &&
        (type->kind != TY_ADT || record_fields(type).count != 1 || type_equal(type, node->right->type))) {
        node->kind = N_CAST;
        node->left = node->right;
        node->right = NULL;
        return check_cast(node, type);
    }
    if (maker->kind == N_TYPE && (!is_record(type) || is_pick(type))) {
        return type_error(node,
                          is_pick(type) ? "%s has a pick, so a value needs a tag after the name"
                                        : "a value of %s can't be made like this",
                          type_text(type));
    }
    Decls fields = record_fields(type);
    check_arguments(node, maker->kind == N_TYPE ? type_text(type) : maker->decl->name->text, &fields, NULL, false);
    node->kind = N_TUPLE;
    node->decl = maker->kind == N_TYPE ? NULL : maker->decl;
    node->left = NULL;
    return count_nodes(node->right) == (int)fields.count ? type : BASIC(ERROR);
}

// The function that a type argument has for one that its parameter requires.
static Node *find_witness(Node *call, Decl *required, Type *type, const Bindings *bindings) {
    Node *witness = node_new(N_FUNCTION_REF, call->span);
    Type *holder = adt_of(without_ref(type));
    witness->type = BASIC(NIL);
    witness->decl = decl_find(holder->members, required->name);
    if (type->kind == TY_ERROR) {
        return witness;
    }
    if (!witness->decl || witness->decl->kind != D_FUNCTION) {
        report(call->span, "%s has no function '%s', which %s must have", type_text(type), required->name->text,
               required->owner->name->text);
        return witness;
    }
    Type *wanted = type_substitute(decl_type(required), bindings), *found = decl_type(witness->decl);
    Decl *a = wanted->members, *b = found->members;
    for (; a && b && (type_accepts(b->type, a->type) || (b->type->kind == TY_PARAMETER && a->type->kind == TY_REF));
         b = b->next) {
        a = a->next;
    }
    if (a || b || !type_accepts(wanted->element, found->element)) {
        report(call->span, "'%s' of %s is %s, but must be %s", required->name->text, type_text(type), type_text(found),
               type_text(wanted));
    }
    // A module's functions are called through the argument that is that module.
    EACH(argument, holder->kind == TY_MODULE ? call->right : NULL) {
        witness->left = !witness->left && type_equal(argument->type, holder) ? argument : witness->left;
    }
    if (check_reachable(witness) && !witness->left) {
        (witness->decl->instance ? witness->decl->origin : witness->decl)->is_referenced = true;
    }
    type_share(found);
    return witness;
}

// Witnesses are passed after the arguments: first the function's, and then its adt's.
static void add_witnesses(Node *call, const Bindings *bindings) {
    Node **end = &call->extra;
    VEC_EACH(binding, bindings) {
        EACH(required, binding->parameter->members) {
            Type *type = binding->type ? binding->type
                                       : type_error(call, "the type for %s can't be worked out from the arguments",
                                                    binding->parameter->decl->name->text);
            *end = find_witness(call, required, type, bindings);
            end = &(*end)->next;
        }
    }
}

// A parameter may be known only from the functions that another must have.
static void infer_from_constraints(Bindings *bindings) {
    for (uint32_t round = 0; round < bindings->count; round++) {
        VEC_EACH(binding, bindings) {
            EACH(required, binding->type ? binding->parameter->members : NULL) {
                Decl *found = decl_find(adt_of(without_ref(binding->type))->members, required->name);
                Bindings guesses = {0};
                VEC_EACH(other, bindings) {
                    if (!other->type) {
                        PUSH(&guesses, *other);
                    }
                }
                if (found) {
                    type_infer(decl_type(required), decl_type(found), &guesses);
                }
                for (uint32_t i = 0, j = 0; i < bindings->count; i++) {
                    bindings->items[i].type =
                        bindings->items[i].type ? bindings->items[i].type : guesses.items[j++].type;
                }
            }
        }
    }
}

static Type *check_polymorphic(Node *call, Type *type, const char *name, const Decls *wanted, Type *adt) {
    Bindings bindings = {0};
    EACH(parameter, type->parameters) { PUSH(&bindings, (Binding){parameter->type, NULL}); }
    bool infers_adt = adt && adt == adt->generic && call->left->extra->kind == N_TYPE;
    EACH(parameter, infers_adt ? adt->parameters : NULL) { PUSH(&bindings, (Binding){parameter->type, NULL}); }
    Node *argument = call->right;
    for (uint32_t i = 0; i < wanted->count && argument; i++, argument = argument->next) {
        type_infer(wanted->items[i]->type, argument->type, &bindings);
    }
    infer_from_constraints(&bindings);
    VEC_EACH(binding, &bindings) {
        if (binding->type && binding->type->kind != TY_ERROR && !is_pointer(binding->type)) {
            return type_error(call, "%s must be a reference, such as a ref, list or string, and not %s",
                              binding->parameter->decl->name->text, type_text(binding->type));
        }
        binding->type = binding->type || !infers_adt ? binding->type : binding->parameter;
    }
    check_arguments(call, name, wanted, &bindings, false);
    Type *result = type_substitute(type->element, &bindings);
    Bindings known = adt && !infers_adt ? instance_bindings(adt) : (Bindings){0};
    VEC_EACH(binding, &known) {
        PUSH(&bindings, *binding);
    }
    add_witnesses(call, &bindings);
    return result;
}

static Type *check_function_call(Node *node, Type *type) {
    Node *callee = node->left, *receiver = callee->kind == N_FUNCTION ? callee->extra : NULL;
    const char *name = callee->decl ? callee->decl->name->text : "the function";
    if (callee->kind == N_FUNCTION && !check_reachable(callee)) {
        return type->element;
    }
    if (receiver && type->members && type->members->is_self) {
        if (receiver->kind == N_TYPE) {
            return type_error(node, "'%s' has a self argument, so it is called on a value, as in 'x.%s()'", name, name);
        }
        receiver->next = node->right;
        node->right = receiver;
        node->effects |= receiver->effects;
    }
    Decls wanted = {0};
    EACH(argument, type->members) { PUSH(&wanted, argument); }
    Type *adt = receiver ? adt_of(without_ref(receiver->type)) : NULL;
    adt = adt && adt->generic ? adt : NULL;
    if (type->parameters || adt) {
        return check_polymorphic(node, type, name, &wanted, adt);
    }
    Node *rest = check_arguments(node, name, &wanted, NULL, type->is_varargs);
    EACH(argument, type->is_varargs ? node->right : NULL) {
        if (argument->next == rest && argument->kind == N_CONSTANT && argument->type->kind == TY_STRING) {
            check_format(argument, rest);
        }
    }
    return type->element;
}

Type *check_call(Checker *c, Node *node) {
    Type *type = check_any(c, node->left);
    EACH(argument, node->right) {
        check_value(c, argument);
        node->effects |= argument->effects;
    }
    if (type->kind == TY_ERROR) {
        return type;
    }
    if (node->left->kind == N_TYPE || node->left->kind == N_TAG || node->left->kind == N_EXCEPTION) {
        return check_construction(node);
    }
    node->effects |= CALLS;
    type = without_ref(type);
    return type->kind == TY_FUNCTION
               ? check_function_call(node, type)
               : type_error(node, "this is %s, which can't be called", type_text(node->left->type));
}

static bool suits_verb(char verb, bool is_big, const Type *type) {
    if (strchr("doxX", verb)) {
        return type->kind == (is_big ? TY_BIG : TY_INT) || (!is_big && (verb | 0x20) == 'x' && is_pointer(type));
    }
    if (verb == 'H') {
        return is_pointer(type);
    }
    return type->kind == (verb == 'c' || verb == '*' ? TY_INT : verb == 's' || verb == 'q' ? TY_STRING : TY_REAL);
}

void check_format(Node *format, Node *arguments) {
    const char *end = format->name->text + format->name->length;
    for (const char *start = format->name->text; (start = memchr(start, '%', end - start));) {
        int length = (int)strspn(start + 1, "0123456789.*+-#,bu ") + 2;
        char verb = start[length - 1];
        if (!verb || !strchr("%rHcdoxXefgEGsq", verb)) {
            report(format->span, "'%.*s' is not a format", length, start);
            return;
        }
        for (const char *c = start + 1; c < start + length; c++) {
            if (*c != '*' && (c != start + length - 1 || verb == '%' || verb == 'r')) {
                continue;
            }
            if (!arguments) {
                report(format->span, "there is no argument for '%.*s'", length, start);
                return;
            }
            if (arguments->type->kind != TY_ERROR && !suits_verb(*c, memchr(start, 'b', length), arguments->type)) {
                report(arguments->span, "'%.*s' can't print %s", length, start, type_text(arguments->type));
            }
            arguments = arguments->next;
        }
        start += length;
    }
    if (arguments) {
        report(arguments->span, "the format has nothing that prints this argument");
    }
}
