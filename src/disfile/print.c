// Prints a module as Dis assembly.
#include "disfile/module.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static void print_operand(DisOperand operand, FILE *out) {
    const char *base = operand.mode == DIS_FP || operand.mode == DIS_VIA_FP ? "fp" : "mp";
    if (operand.mode == DIS_IMMEDIATE) {
        fprintf(out, "$%d", operand.value);
    } else if (operand.mode >= DIS_VIA_FP) {
        fprintf(out, "%u(%d(%s))", operand.field, operand.value, base);
    } else {
        fprintf(out, "%d(%s)", operand.value, base);
    }
}

void dis_print_instruction(const DisInstruction *instruction, FILE *out) {
    const DisOpcodeInfo *info = &dis_opcodes[instruction->opcode];
    fputs(info->name, out);
    char separator = '\t';
    for (int i = 0; i < DIS_OPERAND_COUNT; i++) {
        if (instruction->operands[i].mode != DIS_NONE && info->roles[i] != '_') {
            fputc(separator, out);
            print_operand(instruction->operands[i], out);
            separator = ',';
        }
    }
}

static void print_quoted(Bytes text, FILE *out) {
    fputc('"', out);
    for (size_t i = 0; i < text.size; i++) {
        uint8_t c = text.data[i];
        if (c == '"' || c == '\\') {
            fprintf(out, "\\%c", c);
        } else if (c == '\n' || c == '\t' || c == 0) {
            fprintf(out, "\\%c", c == '\n' ? 'n' : c == '\t' ? 't' : 'z');
        } else if (c < ' ' || c == 0x7f) {
            fprintf(out, "\\x%02x", c);
        } else {
            fputc(c, out);
        }
    }
    fputc('"', out);
}

static void print_name(const char *name, FILE *out) { print_quoted((Bytes){(const uint8_t *)name, strlen(name)}, out); }

static void print_real(uint64_t bits, FILE *out) {
    double value;
    memcpy(&value, &bits, sizeof value);
    if (isnan(value)) {
        fprintf(out, ",%snan(0x%" PRIx64 ")", bits >> 63 ? "-" : "", bits << 13 >> 13);
    } else {
        fprintf(out, ",%.17g", value);
    }
}

static void print_datum(const DisDatum *datum, FILE *out) {
    static const char *const names[] = {NULL, "byte", "word", "string", "real", "array", "indir", "apop", "long"};
    fprintf(out, "\t%s", names[datum->kind]);
    if (datum->kind != DIS_LEAVE) {
        fprintf(out, "\t@mp+%d", datum->offset);
    }
    if (datum->kind == DIS_STRING) {
        fputc(',', out);
        print_quoted(datum->content, out);
    } else if (datum->kind == DIS_ARRAY) {
        fprintf(out, ",$%d,%d", dis_datum_word(datum, 0), dis_datum_word(datum, 1));
    } else {
        uint32_t unit = dis_datum_unit(datum->kind);
        for (ByteReader in = {.bytes = datum->content}; reader_remaining(&in);) {
            uint64_t bits = read_be(&in, unit);
            if (datum->kind == DIS_REALS) {
                print_real(bits, out);
            } else {
                fprintf(out, ",%" PRId64, unit == 4 ? (int32_t)bits : (int64_t)bits);
            }
        }
    }
    fputc('\n', out);
}

// The offsets are those of a table in memory, which other assemblers expect.
static void print_imports(const DisModule *module, FILE *out) {
    fprintf(out, "\tldts\t@ldt,%u\n", module->imports.count);
    size_t offset = 0;
    VEC_EACH(table, &module->imports) {
        fprintf(out, "\tword\t@ldt+%zu,%u\n", offset, table->count);
        offset += 4;
        VEC_EACH(import, table) {
            fprintf(out, "\text\t@ldt+%zu,0x%x,", offset, import->signature);
            print_name(import->name, out);
            fputc('\n', out);
            offset += (strlen(import->name) + 8) & ~(size_t)3;
        }
    }
}

static void print_handlers(const DisModule *module, FILE *out) {
    fprintf(out, "\texceptions\t%u\n", module->handlers.count);
    VEC_EACH(handler, &module->handlers) {
        fprintf(out, "\texception\t%d, %d, %d, %d, %u, %u\n", handler->start, handler->end, handler->offset,
                handler->clear_type, handler->guards.count, handler->declared_count);
        VEC_EACH(guard, &handler->guards) {
            fputs("\texctab\t", out);
            print_name(guard->pattern, out);
            fprintf(out, ", %d\n", guard->pc);
        }
        fprintf(out, "\texctab\t*, %d\n", handler->default_pc);
    }
}

void dis_print(const DisModule *module, FILE *out) {
    for (uint32_t pc = 0; pc < module->code.count; pc++) {
        if (pc % 10 == 0) {
            fprintf(out, "#%u\n", pc);
        }
        fputc('\t', out);
        dis_print_instruction(&module->code.items[pc], out);
        fputc('\n', out);
    }
    if (module->entry_pc >= 0) {
        fprintf(out, "\tentry\t%d, %d\n", module->entry_pc, module->entry_type);
    }
    VEC_EACH(type, &module->types) {
        fprintf(out, "\tdesc\t$%td,%d,\"", type - module->types.items, type->size);
        for (size_t i = 0; i < type->map.size; i++) {
            fprintf(out, "%02x", type->map.data[i]);
        }
        fputs("\"\n", out);
    }
    fprintf(out, "\tvar\t@mp,%d\n", module->data_size);
    VEC_EACH(datum, &module->data) {
        print_datum(datum, out);
    }
    fputs("\tmodule\t", out);
    for (const char *c = module->name; *c; c++) {
        fputc((uint8_t)*c <= ' ' ? '?' : *c, out);
    }
    fputc('\n', out);
    VEC_EACH(export, &module->exports) {
        fprintf(out, "\tlink\t%d,%d,0x%x,", export->frame_type, export->pc, export->signature);
        print_name(export->name, out);
        fputc('\n', out);
    }
    print_imports(module, out);
    if (module->handlers.count) {
        print_handlers(module, out);
    }
    if (module->source) {
        fputs("\tsource\t", out);
        print_name(module->source, out);
        fputc('\n', out);
    }
}
