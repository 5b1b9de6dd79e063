// Checks a whole program: enters its global names, and then checks its declarations and functions.
#include "limbo/check.h"

#include <stdlib.h>

static bool is_implemented(const Decl *module) {
    VEC_EACH(each, &unit.implemented) {
        if (*each == module) {
            return true;
        }
    }
    return false;
}

bool is_own(const Decl *decl) {
    const Decl *module = decl->owner && decl->owner->kind == D_ADT ? decl->owner->owner : decl->owner;
    return !module || module->kind != D_MODULE || is_implemented(module);
}

// Whether a value of the type can lead to one of the adt.
static bool leads_to(Type *type, Type *adt) {
    type = adt_of(type);
    if (type->decl == adt->decl || type->kind == TY_PARAMETER || (type->kind == TY_ADT && type_equal(type, adt))) {
        return true;
    }
    if (type->visit == unit.visit || type->kind == TY_FUNCTION ||
        (type->generic && type->generic->visit == unit.visit && type->generic->number++ > 100)) {
        return false;
    }
    type->visit = unit.visit;
    EACH(member, type->members) {
        if (member->kind <= D_FIELD && leads_to(decl_type(member), adt)) {
            return true;
        }
    }
    EACH(tag, type->tags) {
        EACH(field, tag->type->members) {
            if (leads_to(decl_type(field), adt)) {
                return true;
            }
        }
    }
    if (type->generic) {
        type->generic->visit = unit.visit;
    }
    return type->element && leads_to(type->element, adt);
}

static void check_field(Decl *field) {
    unit.visit++;
    if (field->is_cyclic && field->type->kind != TY_ERROR && !leads_to(field->type, field->owner->type)) {
        report(field->span, "'%s' is marked cyclic, but can't lead back to %s", field->name->text,
               field->owner->name->text);
    }
}

static void check_self(Decl *function) {
    Decl *first = function->type->members, *owner = function->owner;
    if (!first || !first->is_self || first->type->kind == TY_ERROR || (owner && owner->kind == D_PARAMETER)) {
        return;
    }
    if (!owner || owner->kind != D_ADT) {
        report(first->span, "only a function of an adt can have a self argument");
    } else if (without_ref(first->type)->decl != owner && !type_equal(without_ref(first->type), owner->type)) {
        report(first->span, "self must be %s or ref %s", owner->name->text, owner->name->text);
    }
}

void decl_check(Decl *decl) {
    // As in Inferno, a name for an instance is checked only if it is used.
    if (decl->kind == D_ALIAS && decl->syntax->kind == N_INDEX && !decl->scope) {
        return;
    }
    Type *type = decl_type(decl);
    if (decl->kind == D_FIELD) {
        check_field(decl);
    } else if (decl->kind == D_FUNCTION) {
        check_self(decl);
    }
    EACH(member, decl->members) { decl_check(member); }
    EACH(tag, decl->tags) { decl_check(tag); }
    EACH(parameter, decl->kind == D_ADT || decl->kind == D_FUNCTION ? type->parameters : NULL) {
        EACH(function, parameter->type->members) { decl_type(function); }
    }
    type_size(type);
}

// Modules that are implemented together may declare the same thing.
static void enter_global(Decl *decl) {
    Decl *earlier = decl->name->global;
    if (!earlier) {
        decl->name->global = decl;
    } else if (earlier->owner && decl->owner && earlier->owner != decl->owner && earlier->kind == decl->kind) {
        decl->origin = earlier;
    } else if (earlier->span.start < decl->span.start) {
        report_redeclared(decl, earlier);
    } else {
        report_redeclared(earlier, decl);
    }
}

static void enter_implemented(void) {
    EACH(name, unit.implements) {
        Decl *module = name->name->global;
        if (!module || module->kind != D_MODULE) {
            report(name->span, "there is no module '%s' to implement; declare it, or include its interface",
                   name->name->text);
        } else if (!is_implemented(module)) {
            PUSH(&unit.implemented, module);
            EACH(member, module->members) { enter_global(member); }
        }
    }
}

// Gives each name on the left its own value, and for `:=` declares it.
static void enter_assignment(Node *target, Node *value, bool declares) {
    if (value->kind == N_ASSIGN && (value->op == T_ASSIGN || value->op == T_DECLARE)) {
        Node *inner = value;
        while (value->kind == N_ASSIGN && value->right) {
            value = value->right;
        }
        enter_assignment(inner->left, node_copy(inner->right), inner->op == T_DECLARE);
    }
    if (target->kind == N_TUPLE) {
        int index = 0;
        EACH(part, target->right) {
            Node *field = node_new(N_DOT, value->span);
            field->left = node_copy(value);
            field->name = intern_text(arena_printf(unit.arena, "t%d", index++));
            enter_assignment(part, field, declares);
        }
    } else if (target->kind == N_NAME && declares) {
        Decl *decl = decl_new(D_DATA, target->name, target->span);
        decl->value = value;
        PUSH(&unit.globals, decl);
        enter_global(decl);
    } else if (target->kind == N_NAME && target->name->global && target->name->global->kind == D_DATA) {
        if (target->name->global->value) {
            report(target->span, "'%s' already has an initial value", target->name->text);
        } else {
            target->name->global->value = value;
        }
    } else if (target->kind != N_CONSTANT || target->type->kind != TY_NIL) {
        report(target->span, "outside a function, only a global variable can be given a value");
    }
}

static Decl *find_defined(Node *definition) {
    Node *name = definition->left;
    if (definition->right) {
        Type *adt = resolve_type(&(Checker){0}, definition->right);
        Decl *decl = adt->kind == TY_ADT ? decl_find(adt->members, name->name) : NULL;
        if (adt->kind != TY_ERROR && (!decl || decl->kind != D_FUNCTION)) {
            report(name->span, "%s declares no function '%s'", type_text(adt), name->name->text);
        } else if (decl && !is_own(decl)) {
            report(name->span, "%s belongs to a module that this file doesn't implement", type_text(adt));
        }
        return decl && decl->kind == D_FUNCTION ? decl : NULL;
    }
    if (name->name->global && name->name->global->kind == D_FUNCTION) {
        return name->name->global;
    }
    Decl *decl = decl_new(D_FUNCTION, name->name, name->span);
    decl->syntax = definition->extra;
    enter_global(decl);
    PUSH(&unit.globals, decl);
    return decl;
}

static void enter_definition(Node *definition) {
    Decl *decl = find_defined(definition);
    if (!decl) {
        return;
    }
    if (decl->function) {
        report(definition->left->span, "'%s' is already defined, at %s", decl->name->text,
               place_text(decl->function->syntax->span));
        return;
    }
    decl->function = NEW(Function);
    *decl->function = (Function){.decl = decl, .syntax = definition};
    PUSH(&unit.functions, decl->function);
}

static bool have_same_names(const Decl *a, const Decl *b) {
    for (; a && b && a->name == b->name; b = b->next) {
        a = a->next;
    }
    return !a && !b;
}

static bool raise_the_same(const Node *a, const Node *b) {
    for (; a && b && a->decl == b->decl; b = b->next) {
        a = a->next;
    }
    return !a && !b;
}

static Scope *with_parameters(Scope *outer, Decl *parameters) {
    return parameters ? arena_copy(unit.arena, &(Scope){outer, parameters}, sizeof(Scope)) : outer;
}

// A definition repeats its declaration, with names of its own for the arguments.
static void check_heading(Function *function) {
    Decl *decl = function->decl, *adt_parameters = decl->owner ? decl->owner->type->parameters : NULL;
    Node *syntax = function->syntax->extra;
    Type *declared = decl_type(decl);
    Checker c = {.scope = with_parameters(NULL, adt_parameters)};
    if (!have_same_names(function->syntax->parameters, adt_parameters) ||
        !have_same_names(syntax->parameters, declared->parameters)) {
        report(function->syntax->span, "the type parameters of '%s' differ from those of its declaration",
               decl->name->text);
    }
    function->type = syntax == decl->syntax ? declared : resolve_function_type(&c, syntax, declared->parameters);
    function->scope = with_parameters(c.scope, function->type->parameters);
    if (!type_equal(function->type, declared)) {
        report(function->syntax->span, "'%s' is defined as %s, but declared at %s as %s", decl->name->text,
               type_text(function->type), place_text(decl->span), type_text(declared));
    } else if (function->type->raises && !raise_the_same(function->type->raises, declared->raises)) {
        report(function->syntax->span, "'%s' raises other exceptions than its declaration says", decl->name->text);
    }
    if (function->type->is_varargs) {
        report(function->syntax->span, "only a built-in function can take '*'");
    }
}

// A private adt may declare functions that nothing calls.
static void check_defined(Decl *decl) {
    bool is_needed = decl->is_called || !decl->owner || decl->owner->kind == D_MODULE || decl->owner->owner;
    if (decl->kind == D_FUNCTION && !decl->function && is_needed) {
        report(decl->span, "'%s%s%s' is declared, but never defined",
               decl->owner && decl->owner->kind == D_ADT ? decl->owner->name->text : "",
               decl->owner && decl->owner->kind == D_ADT ? "." : "", decl->name->text);
    }
    EACH(member, decl->kind == D_ADT || is_implemented(decl) ? decl->members : NULL) { check_defined(member); }
}

static void check_initial_value(Decl *decl) {
    if (decl->kind != D_DATA || !decl->value) {
        return;
    }
    bool fits = decl->syntax ? check_is(&(Checker){0}, decl->value, decl_type(decl), "the initial value")
                             : decl_type(decl)->kind != TY_ERROR;
    if (fits && !is_constant(decl->value, DIS_ARRAY_DEPTH_LIMIT)) {
        report(decl->value->span, "a global's initial value must be made of constants, in arrays at most %d deep",
               DIS_ARRAY_DEPTH_LIMIT);
    }
}

// The second declaration of something stands for the first.
static void merge_duplicate(Decl *decl, Decl *first) {
    if (!type_equal(decl_type(decl), decl_type(first))) {
        report_redeclared(decl, first);
    }
    decl->function = first->function;
    EACH(member, decl->members) {
        Decl *same = decl_find(first->members, member->name);
        if (same) {
            merge_duplicate(member, same);
        }
    }
}

static void check_implemented(Decl *module) {
    EACH(member, module->members) {
        if (member->origin) {
            merge_duplicate(member, member->origin);
        } else {
            check_initial_value(member);
        }
        if (member->kind == D_DATA) {
            type_share(decl_type(member));
        }
    }
    VEC_EACH(function, module_exports(module->type)) {
        type_share(decl_type(*function));
    }
    if (module != unit.implemented.items[0] &&
        data_signature(module->type) != data_signature(unit.implemented.items[0]->type)) {
        report(module->span, "modules that are implemented together must have the same data");
    }
}

static bool is_assignment(const Node *node) {
    return node->kind == N_ASSIGN && (node->op == T_ASSIGN || node->op == T_DECLARE);
}

// Declarations come first, so that the rest may refer to them.
static void enter_top_level(void) {
    VEC_EACH(item, &unit.top_level) {
        Node *node = *item;
        if (node->kind == N_DEFINITION && !node->right) {
            enter_definition(node);
        } else if (is_assignment(node) && node->op == T_DECLARE) {
            enter_assignment(node->left, node->right, true);
        }
    }
    VEC_EACH(item, &unit.top_level) {
        Node *node = *item;
        if (node->kind == N_DEFINITION && node->right) {
            enter_definition(node);
        } else if (is_assignment(node) && node->op == T_ASSIGN) {
            enter_assignment(node->left, node->right, false);
        } else if (node->kind != N_DEFINITION && !is_assignment(node)) {
            report(node->span, "a statement must be within a function");
        }
    }
}

static int compare_places(const void *a, const void *b) {
    return (int)((*(Function *const *)a)->syntax->span.start - (*(Function *const *)b)->syntax->span.start);
}

bool check_program(void) {
    if (!unit.implements) {
        return report((Span){0}, "a source starts by naming its module, as in 'implement Hello;'");
    }
    VEC_EACH(decl, &unit.globals) {
        decl_prepare(*decl, NULL, NULL);
        enter_global(*decl);
    }
    enter_implemented();
    enter_top_level();
    VEC_EACH(decl, &unit.globals) {
        decl_check(*decl);
        check_initial_value(*decl);
        if ((*decl)->kind == D_IMPORT) {
            import_open(*decl);
        }
    }
    VEC_EACH(module, &unit.implemented) {
        check_implemented(*module);
    }
    if (unit.functions.count) {
        qsort(unit.functions.items, unit.functions.count, sizeof(Function *), compare_places);
    }
    VEC_EACH(function, &unit.functions) {
        check_heading(*function);
        check_function(*function);
    }
    VEC_EACH(decl, &unit.globals) {
        check_defined(*decl);
    }
    return !unit.error_count;
}
