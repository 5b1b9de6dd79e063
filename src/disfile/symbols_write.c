// Writes a .sbl file, of version 2.1.
#include "disfile/symbols.h"

typedef struct {
    FILE *out;
    SblPosition last;
} Writer;

static void write_position(Writer *w, SblPosition position, char end) {
    if (position.file != w->last.file) {
        fprintf(w->out, "%u:", position.file);
    }
    if (position.file != w->last.file || position.line != w->last.line) {
        fprintf(w->out, "%u.", position.line);
    }
    fprintf(w->out, "%u%c", position.column, end);
    w->last = position;
}

static void write_span(Writer *w, SblSpan span) {
    write_position(w, span.start, ',');
    write_position(w, span.end, ' ');
}

static void write_type(Writer *w, const SblType *type);

static void write_variables(Writer *w, const SblVariables *variables) {
    fprintf(w->out, "%u\n", variables->count);
    VEC_EACH(variable, variables) {
        fprintf(w->out, "%u:%s:", variable->offset, variable->name);
        write_span(w, variable->span);
        write_type(w, variable->type);
        fputc('\n', w->out);
    }
}

static void write_variants(Writer *w, const SblType *type) {
    fprintf(w->out, "%u\n", type->variants.count);
    VEC_EACH(variant, &type->variants) {
        fprintf(w->out, "%s:", variant->name);
        write_span(w, variant->span);
        if (variant->repeats) {
            fputc('\n', w->out);
        } else {
            fprintf(w->out, "%u\n", variant->size);
            write_variables(w, &variant->fields);
        }
    }
}

static void write_type(Writer *w, const SblType *type) {
    fputc(type->kind, w->out);
    switch (type->kind) {
    case '@': fprintf(w->out, "%u\n", type->index); break;
    case 'a':
    case 'p':
        fprintf(w->out, "%s ", type->name);
        write_span(w, type->span);
        fprintf(w->out, "%u\n", type->size);
        write_variables(w, &type->fields);
        if (type->kind == 'p') {
            write_variants(w, type);
        }
        break;
    case 'm':
        fprintf(w->out, "%s\n", type->name);
        write_span(w, type->span);
        write_variables(w, &type->fields);
        break;
    case 't':
        fprintf(w->out, "%u.", type->size);
        write_variables(w, &type->fields);
        break;
    case 'F': write_variables(w, &type->fields); break;
    default: break;
    }
    if (type->element) {
        write_type(w, type->element);
    }
}

void sbl_write(const Symbols *symbols, FILE *out) {
    Writer w = {.out = out};
    fprintf(out, SBL_MAGIC "2.1\n%s\n%u\n", symbols->module, symbols->files.count);
    VEC_EACH(file, &symbols->files) {
        fprintf(out, "%s\n", *file);
    }
    fprintf(out, "%u\n", symbols->code.count);
    VEC_EACH(instruction, &symbols->code) {
        write_span(&w, instruction->span);
        fprintf(out, "%u\n", instruction->statement);
    }
    fprintf(out, "%u\n", symbols->adts.count);
    VEC_EACH(adt, &symbols->adts) {
        write_type(&w, *adt);
    }
    fprintf(out, "%u\n", symbols->functions.count);
    VEC_EACH(function, &symbols->functions) {
        fprintf(out, "%u:%s\n", function->pc, function->name);
        write_variables(&w, &function->arguments);
        write_variables(&w, &function->locals);
        write_type(&w, function->result);
    }
    write_variables(&w, &symbols->globals);
}
