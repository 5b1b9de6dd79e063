// Makes the symbol table of a module that has just been generated.
#include "limbo/check.h"
#include "limbo/generate.h"

enum { ADT_LIMIT = 1 << 12 };

static SblSpan span_of(Span span) { return (SblSpan){source_position(span.start), source_position(span.end)}; }

static const SblType *convert(Symbols *symbols, Type *type);

static void add_variable(Symbols *symbols, SblVariables *variables, Decl *decl, int32_t offset) {
    if (!decl->name) {
        return;
    }
    SblVariable variable = {decl->name->text, (uint32_t)offset, span_of(decl->span), convert(symbols, decl_type(decl))};
    PUSH(variables, variable);
}

static SblVariables fields_of(Symbols *symbols, Type *type) {
    SblVariables fields = {0};
    type_size(type);
    EACH(member, type->members) {
        if (member->kind == D_FIELD || member->kind == D_DATA) {
            add_variable(symbols, &fields, member,
                         member->kind == D_DATA ? module_data_offset(member) : member->offset);
        }
    }
    return fields;
}

static void add_adt(Symbols *symbols, Type *type) {
    SblType *adt = NEW(SblType);
    const Decl *decl = type->decl;
    type->visit = unit.visit;
    type->number = (int32_t)symbols->adts.count;
    PUSH(&symbols->adts, adt);
    const char *name =
        is_own(decl) ? decl->name->text : arena_printf(unit.arena, "%s->%s", decl->owner->name->text, decl->name->text);
    *adt = (SblType){.kind = type->tags ? 'p' : 'a',
                     .size = type->tags ? 0 : type_size(type),
                     .name = name,
                     .span = span_of(decl->span)};
    adt->fields = fields_of(symbols, type);
    EACH(tag, type->tags) {
        SblVariant variant = {tag->name->text, span_of(tag->span), type_size(tag->type), fields_of(symbols, tag->type),
                              false};
        PUSH(&adt->variants, variant);
    }
}

// A module's data is left out, since it could lead back to the module, and only adts can be referred to.
static const SblType *convert(Symbols *symbols, Type *type) {
    static const char kinds[] = {
        [TY_NONE] = 'n',  [TY_BYTE] = 'b',     [TY_INT] = 'i',      [TY_BIG] = 'B',   [TY_REAL] = 'f',
        [TY_FIXED] = 'i', [TY_FUNCTION] = 't', [TY_TUPLE] = 't',    [TY_ADT] = '@',   [TY_EXCEPTION] = 's',
        [TY_NIL] = 'N',   [TY_STRING] = 's',   [TY_LIST] = 'L',     [TY_ARRAY] = 'A', [TY_CHAN] = 'C',
        [TY_REF] = 'R',   [TY_MODULE] = 'm',   [TY_PARAMETER] = 'P'};
    SblType *result = NEW(SblType);
    type = adt_of(type);
    type = type->generic && symbols->adts.count > ADT_LIMIT ? type->generic : type;
    result->kind = kinds[type->kind];
    if (type->kind == TY_ADT) {
        if (type->visit != unit.visit) {
            add_adt(symbols, type);
        }
        result->index = (uint32_t)type->number;
    } else if (type->kind == TY_MODULE) {
        result->name = type->decl->name->text;
        result->span = span_of(type->decl->span);
    } else if (type->kind == TY_TUPLE) {
        result->size = type_size(type);
        result->fields = fields_of(symbols, type);
    } else if (type->element && type->kind != TY_FUNCTION) {
        result->element = convert(symbols, type->element);
    }
    return result;
}

static void add_function(Symbols *symbols, const Function *function) {
    const Decl *owner = function->decl->owner;
    const char *name = function->decl->name->text;
    SblFunction result = {
        .name = owner && owner->kind == D_ADT ? arena_printf(unit.arena, "%s.%s", owner->name->text, name) : name,
        .pc = function->pc};
    const Decl *argument = function->type->members;
    VEC_EACH(local, &function->locals) {
        add_variable(symbols, argument ? &result.arguments : &result.locals, *local, (*local)->offset);
        argument = argument ? argument->next : NULL;
    }
    result.result = convert(symbols, function->type->element);
    PUSH(&symbols->functions, result);
}

void generate_symbols(Symbols *symbols) {
    *symbols = (Symbols){.module = gen.module->name};
    unit.visit++;
    VEC_EACH(file, &unit.files) {
        PUSH(&symbols->files, file->path);
    }
    for (uint32_t pc = 0; pc < gen.spans.count; pc++) {
        PUSH(&symbols->code, (SblInstruction){span_of(gen.spans.items[pc]), gen.statements.items[pc]});
    }
    VEC_EACH(function, &unit.functions) {
        add_function(symbols, *function);
    }
    EACH(member, unit.implemented.items[0]->members) {
        if (member->kind == D_DATA) {
            add_variable(symbols, &symbols->globals, member, member->offset);
        }
    }
    VEC_EACH(global, &unit.globals) {
        if ((*global)->kind == D_DATA) {
            add_variable(symbols, &symbols->globals, *global, (*global)->offset);
        }
    }
}
