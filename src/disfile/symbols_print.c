// Shows a symbol table, with its types as Limbo spells them.
#include "disfile/symbols.h"

static const char *kind_name(char kind) {
    switch (kind) {
    case 'b': return "byte";
    case 'i': return "int";
    case 'B': return "big";
    case 'f': return "real";
    case 's': return "string";
    case 'N': return "nil";
    case 'P': return "any";
    case 'A': return "array of ";
    case 'C': return "chan of ";
    case 'L': return "list of ";
    case 'R': return "ref ";
    case 'F': return "fn";
    default: return "";
    }
}

void sbl_print_type(const Symbols *symbols, const SblType *type, FILE *out) {
    type = sbl_resolve(symbols, type);
    if (type->name) {
        fputs(type->name, out);
        return;
    }
    fputs(kind_name(type->kind), out);
    if (type->kind == 't' || type->kind == 'F') {
        fputc('(', out);
        VEC_EACH(field, &type->fields) {
            fputs(field == type->fields.items ? "" : ", ", out);
            sbl_print_type(symbols, field->type, out);
        }
        fputs(type->element && type->element->kind != 'n' ? "): " : ")", out);
    }
    if (type->element) {
        sbl_print_type(symbols, type->element, out);
    }
}

static void print_variables(const Symbols *symbols, const SblVariables *variables, const char *prefix, FILE *out) {
    VEC_EACH(variable, variables) {
        fprintf(out, "  %6u  %s%s: ", variable->offset, prefix, variable->name);
        sbl_print_type(symbols, variable->type, out);
        fputc('\n', out);
    }
}

void sbl_print(const Symbols *symbols, FILE *out) {
    fprintf(out, "module %s\n", symbols->module);
    VEC_EACH(file, &symbols->files) {
        fprintf(out, "file %s\n", *file);
    }
    VEC_EACH(adt, &symbols->adts) {
        fprintf(out, "\nadt %s\n", (*adt)->name ? (*adt)->name : "");
        print_variables(symbols, &(*adt)->fields, "", out);
        VEC_EACH(variant, &(*adt)->variants) {
            fprintf(out, "  pick %s\n", variant->name);
            print_variables(symbols, &variant->fields, "", out);
        }
    }
    VEC_EACH(function, &symbols->functions) {
        fprintf(out, "\nfn %s%s", function->name, function->result->kind == 'n' ? "" : ": ");
        sbl_print_type(symbols, function->result, out);
        fprintf(out, ", at pc %u\n", function->pc);
        print_variables(symbols, &function->arguments, "argument ", out);
        print_variables(symbols, &function->locals, "", out);
    }
    fputs("\ndata\n", out);
    print_variables(symbols, &symbols->globals, "", out);
    fputs("\ncode\n", out);
    VEC_EACH(instruction, &symbols->code) {
        SblPosition at = instruction->span.start;
        if (instruction == symbols->code.items || instruction[-1].span.start.line != at.line) {
            fprintf(out, "  %6td  %s:%u\n", instruction - symbols->code.items, symbols->files.items[at.file], at.line);
        }
    }
}
