// Gives declarations their types. That is done when a type is first needed, so globals may come in any order.
#include "limbo/check.h"

#include <math.h>

enum { RESOLVING_LIMIT = 1000 };

Decl *scope_find(const Scope *scope, Name *name) {
    for (; scope; scope = scope->outer) {
        Decl *decl = decl_find(scope->first, name);
        if (decl) {
            return decl;
        }
    }
    return name->global;
}

static Scope *scope_new(Scope *outer, Decl *first) {
    Scope *scope = NEW(Scope);
    *scope = (Scope){outer, first};
    return scope;
}

bool report_redeclared(const Decl *decl, const Decl *earlier) {
    return report(decl->span, "'%s' is already declared, at %s", decl->name->text, place_text(earlier->span));
}

static void check_distinct(Decl *list, Decl *others) {
    EACH(decl, list) {
        Decl *earlier = decl->name ? decl_find(others, decl->name) : NULL;
        if (earlier && earlier != decl) {
            report_redeclared(decl, earlier);
        }
    }
}

static void prepare_all(Decl *first, Scope *scope, Decl *owner) {
    EACH(member, first) { decl_prepare(member, scope, owner); }
    check_distinct(first, first);
}

// Each parameter gets its own copy of the functions that it must have.
static void add_constraints(Decl *parameter, Decl *functions, Scope *scope) {
    Decl **end = &parameter->type->members;
    while (*end) {
        end = &(*end)->next;
    }
    EACH(function, functions) {
        if (function->kind != D_FUNCTION) {
            report(function->span, "a type parameter can only be required to have functions");
        }
        *end = arena_copy(unit.arena, function, sizeof *function);
        (*end)->next = NULL;
        decl_prepare(*end, scope, parameter);
        end = &(*end)->next;
    }
}

static Scope *prepare_parameters(Node *syntax, Scope *outer) {
    Scope *scope = syntax->parameters ? scope_new(outer, syntax->parameters) : outer;
    check_distinct(syntax->parameters, syntax->parameters);
    EACH(parameter, syntax->parameters) {
        parameter->type = type_new(TY_PARAMETER, NULL);
        parameter->type->decl = parameter;
    }
    EACH(arm, syntax->body) {
        EACH(name, arm->left) {
            Decl *parameter = decl_find(syntax->parameters, name->name);
            if (parameter || report(name->span, "'%s' is not a type parameter here", name->name->text)) {
                add_constraints(parameter, arm->decl, scope);
            }
        }
    }
    return scope;
}

static void prepare_tags(Decl *adt, Scope *scope) {
    int32_t number = 0;
    check_distinct(adt->tags, adt->tags);
    check_distinct(adt->tags, adt->members);
    EACH(tag, adt->tags) {
        tag->owner = adt;
        tag->offset = number++;
        tag->type = tag->origin ? tag->origin->type : type_new(TY_VARIANT, adt->type);
        if (tag->origin) {
            continue;
        }
        tag->type->decl = tag;
        tag->type->members = tag->members;
        prepare_all(tag->members, scope, adt);
        check_distinct(tag->members, adt->members);
        EACH(field, tag->members) {
            if (field->kind != D_FIELD) {
                report(field->span, "a pick can hold only data");
            }
        }
    }
    EACH(member, adt->members) {
        if (adt->tags && member->kind == D_FIELD && member->span.start > adt->tags->span.start) {
            report(member->span, "an adt's data must come before its pick");
        }
    }
}

static bool may_be_member(const Decl *decl, const Decl *owner) {
    if (owner->kind == D_MODULE) {
        return decl->kind != D_IMPORT && decl->kind != D_MODULE && !(decl->kind == D_DATA && decl->value);
    }
    return decl->kind == D_FIELD || decl->kind == D_FUNCTION || decl->kind == D_CONSTANT;
}

void decl_prepare(Decl *decl, Scope *scope, Decl *owner) {
    decl->scope = scope;
    decl->owner = owner;
    if (owner && !may_be_member(decl, owner)) {
        report(decl->span, "'%s' is not something that %s can hold", decl->name->text,
               owner->kind == D_MODULE ? "a module's interface" : "an adt");
    }
    if (decl->kind != D_ADT && decl->kind != D_MODULE) {
        return;
    }
    Type *type = decl->type = type_new(decl->kind == D_ADT ? TY_ADT : TY_MODULE, NULL);
    type->decl = decl;
    type->members = decl->members;
    type->tags = decl->tags;
    type->parameters = decl->syntax->parameters;
    scope = scope_new(prepare_parameters(decl->syntax, scope), decl->members);
    EACH(parameter, type->parameters) { PUSH(&type->arguments, parameter->type); }
    if (type->parameters) {
        type->generic = type;
        PUSH(&type->instances, type);
    }
    prepare_all(decl->members, scope, decl);
    prepare_tags(decl, scope);
}

bool check_data_type(Type *type, Span span) {
    if (is_pick(type)) {
        return report(span, "%s has a pick, so it can be used only through ref", type_text(type));
    }
    if (type->kind == TY_FUNCTION) {
        return report(span, "data can't be a function; write 'ref fn' for a reference to one");
    }
    return (type->kind != TY_NONE && type->kind != TY_EXCEPTION) ||
           report(span, "data can't be %s",
                  type->kind == TY_NONE ? "made from a call that gives no value" : "an exception");
}

static Type *resolve_data_type(Checker *c, Node *syntax) {
    Type *type = resolve_type(c, syntax);
    return check_data_type(type, syntax->span) ? type : BASIC(ERROR);
}

static void resolve_raises(Checker *c, Node *names) {
    EACH(name, names) {
        bool is_nil = name->kind == N_CONSTANT && name->type->kind == TY_NIL;
        if (!is_nil && check_any(c, name)->kind != TY_ERROR && name->kind != N_EXCEPTION) {
            report(name->span, "'raises' takes the names of exceptions");
        }
    }
}

Type *resolve_function_type(Checker *c, Node *syntax, Decl *parameters) {
    Type *type = type_new(TY_FUNCTION, NULL);
    Checker inner = {.scope = parameters ? scope_new(c->scope, parameters) : prepare_parameters(syntax, c->scope)};
    type->parameters = parameters ? parameters : syntax->parameters;
    type->members = syntax->decl;
    type->is_varargs = syntax->op == T_STAR;
    type->raises = syntax->right;
    Type *last = NULL;
    EACH(argument, type->members) {
        last = argument->type = resolve_data_type(&inner, argument->syntax);
        if (argument->is_self && argument != type->members) {
            report(argument->span, "only the first argument can be self");
        }
    }
    if (type->is_varargs && (!last || !type_equal(last, BASIC(STRING)) || type->parameters)) {
        report(syntax->span, "'*' must follow a string, in a function that is not polymorphic");
    }
    type->element = syntax->extra ? resolve_data_type(&inner, syntax->extra) : BASIC(NONE);
    resolve_raises(&inner, type->raises);
    return type;
}

static double positive_constant(Checker *c, Node *node) {
    bool is_valid = check_is(c, node, BASIC(REAL), "a fixed type's scale or limit") &&
                    ((node->kind == N_CONSTANT && node->real > 0 && isfinite(node->real)) ||
                     report(node->span, "this must be a constant above zero"));
    return is_valid ? node->real : 1;
}

// The bits that the limit leaves spare make the scale finer.
static Type *resolve_fixed(Checker *c, Node *syntax) {
    Type *type = type_new(TY_FIXED, NULL);
    type->scale = positive_constant(c, syntax->left);
    if (!syntax->right) {
        return type;
    }
    double steps = 2 * floor(positive_constant(c, syntax->right) / type->scale + 0.5) + 1;
    if (steps <= 1 || steps > 0x1p32) {
        return type_error(syntax, "this range and scale don't fit in 32 bits");
    }
    type->scale = ldexp(type->scale, (int)ceil(log2(steps)) - 32);
    return type;
}

static Type *resolve_instance(Checker *c, Node *syntax) {
    Type *base = resolve_type(c, syntax->left), *adt = adt_of(base);
    Types arguments = {0};
    EACH(argument, syntax->right) {
        Type *type = resolve_type(c, argument);
        PUSH(&arguments,
             is_pointer(type) || type->kind == TY_ERROR
                 ? type
                 : type_error(argument,
                              "a type argument must be a reference, such as a ref, list or string, and not %s",
                              type_text(type)));
    }
    if (base->kind == TY_ERROR) {
        return base;
    }
    if (!adt->generic) {
        return type_error(syntax, "%s is not a polymorphic adt", type_text(base));
    }
    if (arguments.count != adt->arguments.count) {
        return type_error(syntax, "%s takes %u type arguments, not %u", adt->decl->name->text, adt->arguments.count,
                          arguments.count);
    }
    Type *instance = type_instance(adt->generic, arguments);
    return base == adt ? instance : decl_find(instance->tags, base->decl->name)->type;
}

static Type *resolve_reference(Checker *c, Node *syntax) {
    Type *element = resolve_type(c, syntax->left);
    if (element->kind == TY_FUNCTION && element->members && element->members->is_self) {
        return type_error(syntax, "a function reference can't have a self argument");
    }
    if (element->kind == TY_ERROR) {
        return element;
    }
    return is_record(element) || element->kind == TY_FUNCTION
               ? type_new(TY_REF, element)
               : type_error(syntax, "ref applies to an adt, a tuple or a function, and not to %s", type_text(element));
}

static Type *type_named(Decl *decl, const Node *syntax) {
    Type *type = decl_type(decl);
    if (type->kind == TY_ERROR || (decl->kind == D_IMPORT ? decl->origin : decl)->kind >= D_TAG) {
        return type;
    }
    return type_error(syntax, "'%s' is not a type", decl->name->text);
}

// A field may have the name of a type.
static Decl *find_type_name(const Scope *scope, Name *name) {
    Decl *decl = scope_find(scope, name);
    return decl && decl->owner && decl->owner->kind == D_ADT && decl->kind != D_PARAMETER
               ? find_type_name(decl->scope->outer, name)
               : decl;
}

static Type *resolve_member(Checker *c, Node *syntax) {
    Decl *variable =
        syntax->kind == N_ARROW && syntax->left->kind == N_NAME ? find_type_name(c->scope, syntax->left->name) : NULL;
    Type *outer = variable ? decl_type(variable) : resolve_type(c, syntax->left);
    if (outer->kind == TY_ERROR) {
        return outer;
    }
    Decl *member = decl_find(syntax->kind == N_DOT      ? outer->tags
                             : outer->kind == TY_MODULE ? outer->members
                                                        : NULL,
                             syntax->name);
    return member ? type_named(member, syntax)
                  : type_error(syntax, "%s has no %s '%s'", type_text(outer),
                               syntax->kind == N_DOT ? "pick tag" : "type", syntax->name->text);
}

static Type *resolve_afresh(Checker *c, Node *syntax) {
    switch (syntax->kind) {
    case N_NAME: {
        Decl *decl = find_type_name(c->scope, syntax->name);
        return decl ? type_named(decl, syntax) : type_error(syntax, "'%s' is not declared", syntax->name->text);
    }
    case N_ARROW:
    case N_DOT: return resolve_member(c, syntax);
    case N_INDEX: return resolve_instance(c, syntax);
    case N_FIXED: return resolve_fixed(c, syntax);
    case N_FN_TYPE: return resolve_function_type(c, syntax, NULL);
    case N_TYPE_OF:
    case N_CHAN:
        return type_new(syntax->kind == N_CHAN ? TY_CHAN
                        : syntax->op == T_LIST ? TY_LIST
                                               : TY_ARRAY,
                        resolve_data_type(c, syntax->extra));
    case N_TUPLE: {
        Type *tuple = type_new(TY_TUPLE, NULL);
        Decl **end = &tuple->members;
        int index = 0;
        EACH(field, syntax->right) { end = tuple_add(end, resolve_data_type(c, field), index++); }
        return tuple;
    }
    default:
        return syntax->kind == N_UNARY && syntax->op == T_REF ? resolve_reference(c, syntax)
                                                              : type_error(syntax, "this is not a type");
    }
}

// Names that are declared together share their syntax, which is resolved once.
Type *resolve_type(Checker *c, Node *syntax) {
    if (syntax->kind == N_CONSTANT) {
        return type_error(syntax, "this is not a type");
    }
    syntax->type = syntax->type ? syntax->type : resolve_afresh(c, syntax);
    return syntax->type;
}

static Type *resolve_import(Checker *c, Decl *decl) {
    Type *module = check_any(c, decl->value);
    if (module->kind == TY_ERROR) {
        return module;
    }
    if (module->kind != TY_MODULE ||
        (decl->value->kind != N_VARIABLE && decl->value->kind != N_MODULE_DATA && decl->value->kind != N_TYPE)) {
        return type_error(decl->value, "import takes the name of a module, or of a variable that holds one");
    }
    decl->origin = decl_find(module->members, decl->name);
    return decl->origin
               ? decl_type(decl->origin)
               : (report(decl->span, "%s has no member '%s'", type_text(module), decl->name->text), BASIC(ERROR));
}

// Its full name is how handlers in other modules know it.
static Type *resolve_exception(Checker *c, Decl *decl) {
    Type *type = type_new(TY_EXCEPTION, NULL), *values = decl->syntax ? resolve_data_type(c, decl->syntax) : NULL;
    type->decl = decl;
    if (values && decl->syntax->kind == N_TUPLE) {
        type->members = values->members;
    } else if (values) {
        tuple_add(&type->members, values, 0);
    }
    int depth = 0;
    for (const Scope *scope = decl->scope; scope; scope = scope->outer) {
        depth++;
    }
    const char *function = decl->function ? decl->function->decl->name->text : "";
    decl->value = constant_new(BASIC(STRING), 0, decl->span);
    decl->value->name = intern_text(arena_printf(unit.arena, "%s.%s%s%d.%s",
                                                 (decl->owner ? decl->owner->name : unit.implements->name)->text,
                                                 function, *function ? "." : "", depth, decl->name->text));
    return type;
}

static Type *resolve_value(Checker *c, Decl *decl) {
    c->constant = decl->kind == D_CONSTANT ? decl : NULL;
    Type *type = check_value(c, decl->value);
    if (decl->kind != D_CONSTANT) {
        return type_is_specific(type)
                   ? type
                   : type_error(decl->value, "the type of '%s' can't be worked out from nil", decl->name->text);
    }
    return type->kind == TY_ERROR || (is_constant(decl->value, 0) && type->kind != TY_NIL)
               ? type
               : type_error(decl->value, "the value of '%s' is not a constant", decl->name->text);
}

static Type *resolve_decl(Decl *decl) {
    Checker c = {.scope = decl->scope};
    if (decl->instance) {
        Bindings bindings = instance_bindings(decl->instance);
        return type_substitute(decl_type(decl->origin), &bindings);
    }
    switch (decl->kind) {
    case D_IMPORT: return resolve_import(&c, decl);
    case D_EXCEPTION: return resolve_exception(&c, decl);
    case D_ALIAS:
    case D_FUNCTION: return resolve_type(&c, decl->syntax);
    default: return decl->syntax ? resolve_data_type(&c, decl->syntax) : resolve_value(&c, decl);
    }
}

Type *decl_type(Decl *decl) {
    if (decl->type) {
        return decl->type;
    }
    if (decl->is_resolving || unit.depth > RESOLVING_LIMIT) {
        report(decl->span,
               decl->is_resolving ? "'%s' is defined in terms of itself" : "'%s' ends too long a chain of declarations",
               decl->name->text);
        return decl->type = BASIC(ERROR);
    }
    decl->is_resolving = true;
    unit.depth++;
    Type *type = resolve_decl(decl);
    unit.depth--;
    return decl->type = decl->type ? decl->type : type;
}
