// Reads a .sbl file, of version 2.0 or 2.1.
#include "disfile/symbols.h"

#include <string.h>

enum { DEPTH_LIMIT = 1000 };

typedef struct {
    const char *at;
    Arena *arena;
    Symbols *symbols;
    SblPosition last;
    uint32_t adt_count;
    int depth;
    bool bad;
} Reader;

static bool accept(Reader *r, char c) {
    bool found = *r->at == c;
    r->at += found;
    return found;
}

static void expect(Reader *r, char c) { r->bad |= !r->bad && !accept(r, c); }

static uint32_t number(Reader *r) {
    bool is_negative = accept(r, '-');
    uint32_t value = 0;
    r->bad |= *r->at < '0' || *r->at > '9';
    for (; *r->at >= '0' && *r->at <= '9'; r->at++) {
        value = value * 10 + (*r->at - '0');
    }
    return is_negative ? -value : value;
}

static uint32_t number_before(Reader *r, char end) {
    uint32_t value = number(r);
    expect(r, end);
    return value;
}

static const char *text_before(Reader *r, char end) {
    const char *start = r->at;
    r->at = strchrnul(start, end);
    const char *text = arena_string(r->arena, start, r->at - start);
    expect(r, end);
    return text;
}

// [file:][line.]column
static SblPosition position(Reader *r) {
    uint32_t value = number(r);
    if (accept(r, ':')) {
        r->last.file = value;
        value = number(r);
    }
    if (accept(r, '.')) {
        r->last.line = value;
        value = number(r);
    }
    r->last.column = value;
    r->bad |= r->last.file >= r->symbols->files.count;
    return r->last;
}

static SblSpan span(Reader *r) {
    SblSpan result = {.start = position(r)};
    expect(r, ',');
    result.end = position(r);
    expect(r, ' ');
    return result;
}

static const SblType *type(Reader *r);

static SblVariables variables(Reader *r) {
    SblVariables result = {0};
    for (uint32_t count = number_before(r, '\n'); count > 0 && !r->bad; count--) {
        SblVariable variable = {.offset = number_before(r, ':')};
        variable.name = text_before(r, ':');
        variable.span = span(r);
        variable.type = type(r);
        expect(r, '\n');
        VEC_PUSH(r->arena, &result, variable);
    }
    return result;
}

static void variants(Reader *r, SblType *adt) {
    SblVariant variant = {0};
    for (uint32_t count = number_before(r, '\n'); count > 0 && !r->bad; count--) {
        variant.name = text_before(r, ':');
        variant.span = span(r);
        variant.repeats = accept(r, '\n');
        if (!variant.repeats) {
            variant.size = number_before(r, '\n');
            variant.fields = variables(r);
        }
        VEC_PUSH(r->arena, &adt->variants, variant);
    }
}

static const SblType *type(Reader *r) {
    SblType *result = ARENA_NEW(r->arena, SblType);
    r->bad |= !*r->at || ++r->depth > DEPTH_LIMIT;
    if (r->bad) {
        return result;
    }
    result->kind = *r->at++;
    switch (result->kind) {
    case '@':
        result->index = number_before(r, '\n');
        r->bad |= result->index >= r->adt_count;
        break;
    case 'a':
    case 'p':
    case 'm':
        result->name = text_before(r, result->kind == 'm' ? '\n' : ' ');
        result->span = span(r);
        result->size = result->kind == 'm' ? 4 : number_before(r, '\n');
        result->fields = variables(r);
        if (result->kind == 'p') {
            variants(r, result);
        }
        break;
    case 't':
        result->size = number_before(r, '.');
        result->fields = variables(r);
        break;
    case 'F':
        result->fields = variables(r);
        result->element = type(r);
        break;
    case 'A':
    case 'C':
    case 'L':
    case 'R': result->element = type(r); break;
    default: r->bad |= !strchr("biBfsNnP", result->kind);
    }
    r->depth--;
    return result;
}

static void functions(Reader *r) {
    for (uint32_t count = number_before(r, '\n'); count > 0 && !r->bad; count--) {
        SblFunction function = {.pc = number_before(r, ':')};
        function.name = text_before(r, '\n');
        function.arguments = variables(r);
        function.locals = variables(r);
        function.result = type(r);
        VEC_PUSH(r->arena, &r->symbols->functions, function);
    }
}

bool sbl_read(Symbols *symbols, Arena *arena, Bytes bytes, Error *error) {
    *symbols = (Symbols){0};
    const char *text = arena_string(arena, (const char *)bytes.data, bytes.size);
    Reader r = {.at = text, .arena = arena, .symbols = symbols};
    const char *magic = text_before(&r, '\n');
    if (strcmp(magic, SBL_MAGIC "2.1") != 0 && strcmp(magic, SBL_MAGIC "2.0") != 0) {
        return FAIL(error, "not a symbol table of version 2.0 or 2.1");
    }
    symbols->module = text_before(&r, '\n');
    for (uint32_t count = number_before(&r, '\n'); count > 0 && !r.bad; count--) {
        VEC_PUSH(arena, &symbols->files, text_before(&r, '\n'));
    }
    for (uint32_t count = number_before(&r, '\n'); count > 0 && !r.bad; count--) {
        SblInstruction instruction = {.span = span(&r)};
        instruction.statement = number_before(&r, '\n');
        VEC_PUSH(arena, &symbols->code, instruction);
    }
    r.adt_count = number_before(&r, '\n');
    while (symbols->adts.count < r.adt_count && !r.bad) {
        r.bad |= *r.at == '@';
        VEC_PUSH(arena, &symbols->adts, type(&r));
    }
    functions(&r);
    symbols->globals = variables(&r);
    return !r.bad || FAIL(error, "the symbol table is damaged near byte %td", r.at - text);
}

const SblFunction *sbl_function_at(const Symbols *symbols, uint32_t pc) {
    const SblFunction *best = NULL;
    VEC_EACH(function, &symbols->functions) {
        if (function->pc <= pc && (!best || function->pc > best->pc)) {
            best = function;
        }
    }
    return best;
}
