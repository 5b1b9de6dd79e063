// Polymorphic types. An instance's members are copies, whose types are worked out when they are first needed.
#include "limbo/type.h"

static Decl *copy_members(Decl *first, Type *instance) {
    Decl *list = NULL, **end = &list;
    EACH(member, first) {
        *end = arena_copy(unit.arena, member, sizeof *member);
        (*end)->type = NULL;
        (*end)->is_resolving = false;
        (*end)->origin = member;
        (*end)->instance = instance;
        end = &(*end)->next;
    }
    return list;
}

static bool is_same(Type *a, Type *b) {
    return a == b || (a->kind == b->kind && a->kind >= TY_LIST && a->kind <= TY_REF && is_same(a->element, b->element));
}

static bool has_arguments(const Type *instance, Types arguments) {
    for (uint32_t i = 0; i < arguments.count; i++) {
        if (!is_same(instance->arguments.items[i], arguments.items[i])) {
            return false;
        }
    }
    return true;
}

// A polymorphic adt is the instance of itself with its own parameters.
Type *type_instance(Type *generic, Types arguments) {
    VEC_EACH(instance, &generic->instances) {
        if (has_arguments(*instance, arguments)) {
            return *instance;
        }
    }
    Type *instance = type_new(TY_ADT, NULL);
    instance->decl = generic->decl;
    instance->generic = generic;
    instance->parameters = generic->parameters;
    instance->arguments = arguments;
    instance->members = copy_members(generic->members, instance);
    instance->tags = copy_members(generic->tags, instance);
    PUSH(&generic->instances, instance);
    EACH(tag, instance->tags) {
        tag->type = type_new(TY_VARIANT, instance);
        tag->type->decl = tag->origin->type->decl;
        tag->type->members = copy_members(tag->origin->type->members, instance);
    }
    return instance;
}

Bindings instance_bindings(Type *instance) {
    Bindings bindings = {0};
    EACH(parameter, instance->parameters) {
        PUSH(&bindings, (Binding){parameter->type, instance->arguments.items[bindings.count]});
    }
    return bindings;
}

static Binding *find_binding(const Bindings *bindings, const Type *parameter) {
    VEC_EACH(binding, bindings) {
        if (binding->parameter == parameter) {
            return binding;
        }
    }
    return NULL;
}

static Type *substitute_members(Type *type, const Bindings *bindings) {
    Type *copy = type_new(type->kind, type->element ? type_substitute(type->element, bindings) : NULL);
    copy->is_varargs = type->is_varargs;
    copy->parameters = type->parameters;
    copy->raises = type->raises;
    copy->members = copy_members(type->members, NULL);
    bool differs = copy->element != type->element;
    EACH(member, copy->members) {
        member->type = type_substitute(decl_type(member->origin), bindings);
        differs |= member->type != member->origin->type;
    }
    return differs ? copy : type;
}

Type *type_substitute(Type *type, const Bindings *bindings) {
    switch (type->kind) {
    case TY_PARAMETER: {
        const Binding *binding = find_binding(bindings, type);
        return binding && binding->type ? binding->type : type;
    }
    case TY_LIST:
    case TY_ARRAY:
    case TY_CHAN:
    case TY_REF: {
        Type *element = type_substitute(type->element, bindings);
        return element == type->element ? type : type_new(type->kind, element);
    }
    case TY_TUPLE:
    case TY_FUNCTION: return substitute_members(type, bindings);
    case TY_VARIANT: return decl_find(type_substitute(type->element, bindings)->tags, type->decl->name)->type;
    case TY_ADT: {
        Types arguments = {0};
        VEC_EACH(argument, &type->arguments) {
            PUSH(&arguments, type_substitute(*argument, bindings));
        }
        return type->generic ? type_instance(type->generic, arguments) : type;
    }
    default: return type;
    }
}

void type_infer(Type *pattern, Type *type, Bindings *bindings) {
    Binding *binding = find_binding(bindings, pattern);
    pattern = adt_of(pattern);
    if (binding) {
        Type *joined = binding->type ? type_join(binding->type, type) : type;
        binding->type = joined && joined->kind != TY_NIL ? joined : binding->type;
    } else if (pattern->kind == TY_ADT && adt_of(type)->arguments.count == pattern->arguments.count) {
        for (uint32_t i = 0; i < pattern->arguments.count; i++) {
            type_infer(pattern->arguments.items[i], adt_of(type)->arguments.items[i], bindings);
        }
    } else if (pattern->kind == type->kind && pattern->kind != TY_ADT && pattern->kind != TY_MODULE &&
               pattern->kind != TY_PARAMETER) {
        for (Decl *a = pattern->members, *b = type->members; a && b; a = a->next, b = b->next) {
            type_infer(decl_type(a), decl_type(b), bindings);
        }
        if (pattern->element) {
            type_infer(pattern->element, type->element, bindings);
        }
    }
}
