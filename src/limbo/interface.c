// What passes between modules: their tables of functions, and the signatures that link them.
#include "disfile/values.h"
#include "limbo/type.h"

#include <stdlib.h>
#include <string.h>

// A type that makes ever larger instances of itself has no end.
enum { SPELLING_LIMIT = 1 << 12 };

// Equal names keep the order of their declarations.
static int compare_names(const void *a, const void *b) {
    const Decl *left = *(Decl *const *)a, *right = *(Decl *const *)b;
    return left->name != right->name ? strcmp(left->name->text, right->name->text)
                                     : (left->span.start > right->span.start) - (left->span.start < right->span.start);
}

void sort_by_name(Decls *decls) {
    if (decls->count) {
        qsort(decls->items, decls->count, sizeof(Decl *), compare_names);
    }
}

const Decls *module_exports(Type *module) {
    if (module->exports.count) {
        return &module->exports;
    }
    EACH(member, module->members) {
        if (member->kind == D_FUNCTION) {
            PUSH(&module->exports, member);
        }
        EACH(method, member->kind == D_ADT ? member->members : NULL) {
            if (method->kind == D_FUNCTION) {
                PUSH(&module->exports, method);
            }
        }
    }
    sort_by_name(&module->exports);
    for (uint32_t i = 0; i < module->exports.count; i++) {
        module->exports.items[i]->offset = (int32_t)i;
    }
    return &module->exports;
}

Decls module_data(Type *module) {
    Decls data = {0};
    EACH(member, module->members) {
        if (member->kind == D_DATA) {
            PUSH(&data, member);
        }
    }
    sort_by_name(&data);
    return data;
}

Interface *interface_of(Type *module) {
    for (uint32_t i = 0; i < unit.interfaces.count && !module->interface; i++) {
        module->interface = type_equal(unit.interfaces.items[i]->type, module) ? unit.interfaces.items[i] : NULL;
    }
    if (!module->interface) {
        module->interface = NEW(Interface);
        *module->interface =
            (Interface){.type = module, .uses = ARENA_ARRAY(unit.arena, bool, module_exports(module)->count)};
        PUSH(&unit.interfaces, module->interface);
    }
    module_exports(module);
    return module->interface;
}

void type_share(Type *type) {
    if (type->is_shared || type->kind == TY_PARAMETER || unit.depth > SPELLING_LIMIT) {
        return;
    }
    type->is_shared = true;
    unit.depth++;
    if (type->kind == TY_MODULE) {
        interface_of(type)->is_whole = true;
        VEC_EACH(function, module_exports(type)) {
            type_share(decl_type(*function));
        }
    }
    EACH(member, type->members) {
        if (member->kind <= D_FIELD) {
            type_share(decl_type(member));
        }
    }
    EACH(tag, type->tags) { type_share(tag->type); }
    if (type->element) {
        type_share(type->element);
    }
    unit.depth--;
}

// A signature is a digest of the type's spelling. Each record or module is numbered when it is first spelled, and one
// that is equal to it is then just `@` and that number.
typedef struct {
    ByteWriter out;
    Types seen;
} Spelling;

static void put(Spelling *s, const char *text) { write_bytes(&s->out, text, strlen(text)); }

static void spell(Spelling *s, Type *type);

static void spell_member(Spelling *s, Decl *member, bool with_name) {
    if (with_name) {
        put(s, member->name->text);
        put(s, ":");
    }
    put(s, member->is_self ? "S" : member->is_cyclic ? "y" : "");
    spell(s, decl_type(member));
}

// Leaves the list open.
static void spell_members(Spelling *s, Type *type, bool with_names) {
    const char *separator = "";
    put(s, type->parameters ? "()(" : "(");
    EACH(member, type->members) {
        if (member->kind <= D_FIELD) {
            put(s, separator);
            spell_member(s, member, with_names);
            separator = ",";
        }
    }
}

static void spell_each(Spelling *s, const Decls *members) {
    VEC_EACH(member, members) {
        spell_member(s, *member, true);
        put(s, ";");
    }
}

static void spell_structure(Spelling *s, Type *type) {
    if (type->kind == TY_MODULE) {
        Decls data = module_data(type);
        put(s, "{");
        spell_each(s, &data);
        spell_each(s, module_exports(type));
        put(s, "}");
        return;
    }
    spell_members(s, type, type->kind == TY_ADT || type->kind == TY_VARIANT);
    EACH(tag, type->tags) {
        put(s, ",");
        put(s, tag->name->text);
        put(s, "=>");
        spell(s, tag->type);
    }
    put(s, ")");
    EACH(exception, type->raises) {
        put(s, exception == type->raises ? "(" : ",");
        put(s, exception->decl ? exception->decl->name->text : "nil");
        put(s, exception->next ? "" : ")");
    }
}

static void spell(Spelling *s, Type *type) {
    static const char letters[] = {
        [TY_ERROR] = '?',   [TY_NONE] = 'n',      [TY_BYTE] = 'b',     [TY_INT] = 'i',    [TY_BIG] = 'B',
        [TY_REAL] = 'r',    [TY_FIXED] = 'x',     [TY_FUNCTION] = 'f', [TY_TUPLE] = 't',  [TY_ADT] = 'a',
        [TY_VARIANT] = 'p', [TY_EXCEPTION] = 'e', [TY_NIL] = 'N',      [TY_STRING] = 's', [TY_LIST] = 'L',
        [TY_ARRAY] = 'A',   [TY_CHAN] = 'C',      [TY_REF] = 'R',      [TY_MODULE] = 'm', [TY_PARAMETER] = 'P'};
    char text[REAL_TEXT_SIZE] = "";
    bool is_numbered = is_record(type) || type->kind == TY_MODULE;
    for (uint32_t i = 0; is_numbered && i < s->seen.count; i++) {
        if (s->seen.count > SPELLING_LIMIT ||
            (s->seen.items[i]->kind == type->kind && type_equal(s->seen.items[i], type))) {
            snprintf(text, sizeof text, "@%u", i + 1);
            put(s, text);
            return;
        }
    }
    if (is_numbered) {
        PUSH(&s->seen, type);
    }
    if (type->kind == TY_FIXED) {
        real_to_text(type->scale, text);
    }
    write_bytes(&s->out, &letters[type->kind], 1);
    put(s, type->is_varargs ? "*" : text);
    if (is_numbered || type->kind == TY_FUNCTION) {
        spell_structure(s, type);
    }
    if (type->element) {
        spell(s, type->element);
    }
}

uint32_t function_signature(Type *type) {
    Spelling s = {.out.arena = unit.arena};
    spell(&s, type);
    return dis_signature((const char *)s.out.data, s.out.size);
}

uint32_t data_signature(Type *module) {
    Spelling s = {.out.arena = unit.arena};
    Decls data = module_data(module);
    spell_each(&s, &data);
    return dis_signature((const char *)s.out.data, s.out.size);
}
