// Compares types, and lays them out.
#include "limbo/type.h"

#include <string.h>

enum { COMPARISON_LIMIT = 2000, RECORD_LIMIT = DIS_SHORT_LIMIT - 2 * DIS_FRAME_HEADER };

Type *type_new(TypeKind kind, Type *element) {
    Type *type = NEW(Type);
    type->kind = kind;
    type->element = element;
    return type;
}

Decl **tuple_add(Decl **end, Type *type, int index) {
    char name[16] = {'t', (char)('0' + index)};
    *end = decl_new(D_FIELD, intern(name, index < 10 ? 2 : snprintf(name, sizeof name, "t%d", index)), (Span){0});
    (*end)->type = type;
    return &(*end)->next;
}

Decls record_fields(Type *type) {
    Decls fields = type->kind == TY_VARIANT ? record_fields(type->element) : (Decls){0};
    EACH(member, type->members) {
        if (member->kind == D_FIELD && decl_type(member)->kind != TY_FUNCTION) {
            PUSH(&fields, member);
        }
    }
    return fields;
}

// Recursive types are equal unless something shows that they aren't, so a pair is taken as equal while it is compared.
typedef struct {
    VEC(Binding) assumed;
} Comparison;

static bool equal(Comparison *c, Type *a, Type *b);

static bool has_storage(const Decl *decl) { return decl->kind <= D_FIELD; }

static Decl *next_stored(Decl *decl) {
    while (decl && !has_storage(decl)) {
        decl = decl->next;
    }
    return decl;
}

static bool equal_members(Comparison *c, Decl *a, Decl *b, bool by_name) {
    return (!by_name || a->name == b->name) && a->is_self == b->is_self && a->is_cyclic == b->is_cyclic &&
           equal(c, decl_type(a), decl_type(b));
}

static bool equal_lists(Comparison *c, Decl *a, Decl *b, bool by_name, bool only_stored) {
    for (;; a = a->next, b = b->next) {
        a = only_stored ? next_stored(a) : a;
        b = only_stored ? next_stored(b) : b;
        if (!a || !b || !equal_members(c, a, b, by_name)) {
            return a == b && !a;
        }
    }
}

static bool equal_modules(Comparison *c, Type *a, Type *b) {
    const Decls *left = module_exports(a), *right = module_exports(b);
    for (uint32_t i = 0; i < left->count && left->count == right->count; i++) {
        if (left->items[i]->owner->kind != right->items[i]->owner->kind ||
            !equal_members(c, left->items[i], right->items[i], true)) {
            return false;
        }
    }
    return left->count == right->count && equal_lists(c, a->members, b->members, true, true);
}

static bool equal_arguments(Comparison *c, Type *a, Type *b) {
    for (uint32_t i = 0; i < a->arguments.count && a->arguments.count == b->arguments.count; i++) {
        if (!equal(c, a->arguments.items[i], b->arguments.items[i])) {
            return false;
        }
    }
    return a->arguments.count == b->arguments.count;
}

static Type *representative(Type *type) {
    while (type->same) {
        type = type->same;
    }
    return type;
}

static bool equal_named(Comparison *c, Type *a, Type *b) {
    VEC_EACH(pair, &c->assumed) {
        if (pair->parameter == a && pair->type == b) {
            return true;
        }
    }
    if (c->assumed.count > COMPARISON_LIMIT) {
        return false;
    }
    PUSH(&c->assumed, (Binding){a, b});
    if (a->kind == TY_MODULE) {
        return equal_modules(c, a, b);
    }
    if (a->kind == TY_VARIANT) {
        return equal_lists(c, a->members, b->members, true, true) && equal(c, a->element, b->element);
    }
    if (a->generic && a->generic == b->generic) {
        return equal_arguments(c, a, b);
    }
    return equal_lists(c, a->members, b->members, true, true) && equal_arguments(c, a, b) &&
           equal_lists(c, a->tags, b->tags, true, false);
}

static bool equal(Comparison *c, Type *a, Type *b) {
    if (representative(a) == representative(b) || a->kind == TY_ERROR || b->kind == TY_ERROR) {
        return true;
    }
    if (a->kind != b->kind) {
        return false;
    }
    switch (a->kind) {
    case TY_FIXED: return a->scale == b->scale;
    case TY_PARAMETER: return a->decl->name == b->decl->name;
    case TY_TUPLE: return equal_lists(c, a->members, b->members, false, false);
    case TY_EXCEPTION: return !a->decl == !b->decl && equal_lists(c, a->members, b->members, false, false);
    case TY_FUNCTION:
        return a->is_varargs == b->is_varargs && equal_lists(c, a->members, b->members, false, false) &&
               equal_lists(c, a->parameters, b->parameters, true, false) && equal(c, a->element, b->element);
    case TY_ADT:
    case TY_VARIANT:
    case TY_MODULE: return equal_named(c, a, b);
    default: return equal(c, a->element, b->element);
    }
}

bool type_equal(Type *a, Type *b) {
    Comparison c = {0};
    if (!equal(&c, a, b)) {
        return false;
    }
    VEC_EACH(pair, &c.assumed) {
        if (representative(pair->parameter) != representative(pair->type)) {
            representative(pair->type)->same = representative(pair->parameter);
        }
    }
    return true;
}

// What is in an array or channel can be written as well as read, so there a variant can't stand for its adt.
static bool accepts(Type *to, Type *from, bool is_writable, int depth) {
    if (to == from || to->kind == TY_ERROR || from->kind == TY_ERROR) {
        return true;
    }
    if (to->kind == TY_NIL || from->kind == TY_NIL) {
        return is_pointer(to) && is_pointer(from);
    }
    if (to->kind == from->kind && to->kind >= TY_LIST && to->kind <= TY_REF) {
        return accepts(to->element, from->element, is_writable || to->kind == TY_ARRAY || to->kind == TY_CHAN, depth);
    }
    if (to->kind == TY_ADT && from->kind == TY_VARIANT && !is_writable) {
        return type_equal(to, from->element);
    }
    if (!is_record(to) || !is_record(from) || is_pick(to) || is_pick(from) ||
        (to->kind != TY_TUPLE && from->kind != TY_TUPLE)) {
        return type_equal(to, from);
    }
    Decl *a = next_stored(to->members), *b = next_stored(from->members);
    while (a && b && depth < COMPARISON_LIMIT && accepts(decl_type(a), decl_type(b), is_writable, depth + 1)) {
        a = next_stored(a->next);
        b = next_stored(b->next);
    }
    return !a && !b;
}

bool type_accepts(Type *to, Type *from) { return accepts(to, from, false, 0); }

static Type *join_tuples(Type *a, Type *b) {
    Type *tuple = type_new(TY_TUPLE, NULL);
    Decl **end = &tuple->members, *left = a->members, *right = b->members;
    for (int index = 0; left && right; left = left->next, right = right->next) {
        Type *field = type_join(left->type, right->type);
        if (!field) {
            return NULL;
        }
        end = tuple_add(end, field, index++);
    }
    return left || right ? NULL : tuple;
}

Type *type_join(Type *a, Type *b) {
    if (a == b || a->kind == TY_NIL) {
        return type_accepts(a, b) ? b : NULL;
    }
    if (a->kind == TY_TUPLE && b->kind == TY_TUPLE) {
        return join_tuples(a, b);
    }
    if (a->kind == b->kind && (a->kind == TY_REF || a->kind == TY_LIST)) {
        Type *element = type_join(a->element, b->element);
        return !element ? NULL : element == a->element ? a : type_new(a->kind, element);
    }
    if (type_accepts(a, b)) {
        return type_is_specific(a) ? a : b;
    }
    return is_pick(a) && is_pick(b) && type_equal(adt_of(a), adt_of(b)) ? adt_of(a) : NULL;
}

bool type_is_specific(Type *type) {
    EACH(field, type->kind == TY_TUPLE ? type->members : NULL) {
        if (!type_is_specific(field->type)) {
            return false;
        }
    }
    return type->kind >= TY_LIST && type->kind <= TY_REF ? type_is_specific(type->element) : type->kind != TY_NIL;
}

// A pick's tag is its first word. Its variants' fields follow the common ones, with no padding for the whole.
static void lay_out_record(Type *type) {
    uint32_t offset = type->kind == TY_VARIANT ? type_size(type->element) : type->tags ? 4 : 0;
    type->alignment = type->kind == TY_VARIANT ? type->element->alignment : type->tags ? 4 : 1;
    for (Decl *field = next_stored(type->members); field; field = next_stored(field->next)) {
        Type *part = decl_type(field);
        if (part->is_sizing) {
            report(field->span, "'%s' makes %s contain itself; a ref would break the circle", field->name->text,
                   type_text(part));
            part = field->type = BASIC(ERROR);
        }
        field->offset = (int32_t)align_up(offset, type_alignment(part));
        offset = field->offset + part->size;
        type->alignment = part->alignment > type->alignment ? part->alignment : type->alignment;
        if (offset > RECORD_LIMIT) {
            report(field->span, "with '%s', the type takes more than %d bytes", field->name->text, RECORD_LIMIT);
            offset = 0;
        }
    }
    type->size = type->tags ? offset : align_up(offset, type->alignment);
}

uint32_t type_size(Type *type) {
    if (type->is_sized) {
        return type->size;
    }
    type->is_sizing = true;
    type->size = type->kind == TY_BYTE ? 1 : type->kind == TY_BIG || type->kind == TY_REAL ? 8 : 4;
    type->alignment = type->size;
    if (is_record(type)) {
        lay_out_record(type);
    }
    type->is_sizing = false;
    type->is_sized = true;
    return type->size;
}

uint32_t type_alignment(Type *type) {
    type_size(type);
    return type->alignment;
}

static bool any_field(Type *type, bool (*test)(Type *)) {
    for (Decl *field = next_stored(type->members); field; field = next_stored(field->next)) {
        if (test(decl_type(field))) {
            return true;
        }
    }
    return type->kind == TY_VARIANT && test(type->element);
}

bool type_has_pointers(Type *type) {
    return is_record(type) ? any_field(type, type_has_pointers) : is_pointer(type) || type->kind == TY_EXCEPTION;
}

bool type_has_resources(Type *type) {
    if (type->kind == TY_LIST || type->kind == TY_ARRAY) {
        return type->element->kind == TY_ADT ? type_has_pointers(type->element) : type_has_resources(type->element);
    }
    return is_record(type) ? any_field(type, type_has_resources) : type->kind >= TY_CHAN;
}

static const char *list_text(Decl *first) {
    const char *text = "";
    EACH(decl, first) {
        text = arena_printf(unit.arena, "%.200s%s%s%s", text, decl == first ? "" : ", ", decl->is_self ? "self " : "",
                            type_text(decl_type(decl)));
    }
    return text;
}

static const char *named_text(Type *type) {
    const Decl *decl = type->decl, *owner = type->kind == TY_PARAMETER ? NULL : decl->owner;
    const char *text = arena_printf(unit.arena, "%s%s%s", owner ? owner->name->text : "",
                                    !owner                    ? ""
                                    : owner->kind == D_MODULE ? "->"
                                                              : ".",
                                    decl->name->text);
    for (uint32_t i = 0; i < type->arguments.count; i++) {
        text = arena_printf(unit.arena, "%.200s%s%s%s", text, i ? ", " : "[", type_text(type->arguments.items[i]),
                            i + 1 == type->arguments.count ? "]" : "");
    }
    return text;
}

const char *type_text(Type *type) {
    static const char *const words[] = {
        [TY_ERROR] = "?",       [TY_NONE] = "no value", [TY_BYTE] = "byte",           [TY_INT] = "int",
        [TY_BIG] = "big",       [TY_REAL] = "real",     [TY_EXCEPTION] = "exception", [TY_NIL] = "nil",
        [TY_STRING] = "string", [TY_LIST] = "list of ", [TY_ARRAY] = "array of ",     [TY_CHAN] = "chan of ",
        [TY_REF] = "ref "};
    switch (type->kind) {
    case TY_FIXED: return arena_printf(unit.arena, "fixed(%g)", type->scale);
    case TY_TUPLE: return arena_printf(unit.arena, "(%s)", list_text(type->members));
    case TY_FUNCTION:
        return arena_printf(unit.arena, "fn(%s%s)%s%s", list_text(type->members), type->is_varargs ? ", *" : "",
                            type->element->kind == TY_NONE ? "" : ": ",
                            type->element->kind == TY_NONE ? "" : type_text(type->element));
    case TY_ADT:
    case TY_VARIANT:
    case TY_MODULE:
    case TY_PARAMETER: return named_text(type);
    default:
        return type->element ? arena_printf(unit.arena, "%s%.200s", words[type->kind], type_text(type->element))
                             : words[type->kind];
    }
}
