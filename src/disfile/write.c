// Writes a .dis file. read.c shows the layouts.
#include "disfile/module.h"

#include <assert.h>
#include <string.h>

static void write_number(ByteWriter *out, int32_t value) {
    assert(value >= -(1 << 29) && value < 1 << 29);
    if (value >= -64 && value < 64) {
        write_be(out, value & 0x7f, 1);
    } else if (value >= -8192 && value < 8192) {
        write_be(out, (value & 0x3fff) | 0x8000, 2);
    } else {
        write_be(out, (uint32_t)value | 0xc0000000, 4);
    }
}

static void write_name(ByteWriter *out, const char *name) { write_bytes(out, name, strlen(name) + 1); }

static void write_operand(ByteWriter *out, DisOperand operand) {
    if (operand.mode != DIS_NONE) {
        write_number(out, operand.value);
    }
    if (operand.mode >= DIS_VIA_FP) {
        write_number(out, operand.field);
    }
}

static void write_instruction(ByteWriter *out, const DisInstruction *instruction) {
    static const uint8_t bits[] = {
        [DIS_MP] = 0, [DIS_FP] = 1, [DIS_IMMEDIATE] = 2, [DIS_NONE] = 3, [DIS_VIA_MP] = 4, [DIS_VIA_FP] = 5};
    const DisOperand *operands = instruction->operands;
    unsigned modes =
        operands[DIS_MIDDLE].mode << 6 | bits[operands[DIS_SOURCE].mode] << 3 | bits[operands[DIS_DESTINATION].mode];
    write_be(out, instruction->opcode << 8 | modes, 2);
    write_operand(out, operands[DIS_MIDDLE]);
    write_operand(out, operands[DIS_SOURCE]);
    write_operand(out, operands[DIS_DESTINATION]);
}

static void write_datum(ByteWriter *out, const DisDatum *datum) {
    size_t count = datum->kind == DIS_LEAVE ? 1 : datum->content.size / dis_datum_unit(datum->kind);
    bool is_short = count > 0 && count < 16;
    write_be(out, datum->kind << 4 | (is_short ? count : 0), 1);
    if (!is_short) {
        write_number(out, (int32_t)count);
    }
    write_number(out, datum->offset);
    write_bytes(out, datum->content.data, datum->content.size);
}

static void write_imports(ByteWriter *out, const DisModule *module) {
    write_number(out, (int32_t)module->imports.count);
    VEC_EACH(table, &module->imports) {
        write_number(out, (int32_t)table->count);
        VEC_EACH(import, table) {
            write_be(out, import->signature, 4);
            write_name(out, import->name);
        }
    }
    write_number(out, 0);
}

static void write_handlers(ByteWriter *out, const DisModule *module) {
    write_number(out, (int32_t)module->handlers.count);
    VEC_EACH(handler, &module->handlers) {
        write_number(out, handler->offset);
        write_number(out, handler->start);
        write_number(out, handler->end);
        write_number(out, handler->clear_type);
        write_number(out, (int32_t)(handler->declared_count << 16 | handler->guards.count));
        VEC_EACH(guard, &handler->guards) {
            write_name(out, guard->pattern);
            write_number(out, guard->pc);
        }
        write_number(out, handler->default_pc);
    }
    write_number(out, 0);
}

Bytes dis_write(const DisModule *module, Arena *arena) {
    ByteWriter out = {.arena = arena};
    const int32_t header[] = {DIS_MAGIC,
                              module->flags,
                              module->stack_extent,
                              (int32_t)module->code.count,
                              module->data_size,
                              (int32_t)module->types.count,
                              (int32_t)module->exports.count,
                              module->entry_pc,
                              module->entry_type};
    for (size_t i = 0; i < COUNT_OF(header); i++) {
        write_number(&out, header[i]);
    }
    VEC_EACH(instruction, &module->code) {
        write_instruction(&out, instruction);
    }
    VEC_EACH(type, &module->types) {
        write_number(&out, (int32_t)(type - module->types.items));
        write_number(&out, type->size);
        write_number(&out, (int32_t)type->map.size);
        write_bytes(&out, type->map.data, type->map.size);
    }
    VEC_EACH(datum, &module->data) {
        write_datum(&out, datum);
    }
    write_number(&out, 0);
    write_name(&out, module->name);
    VEC_EACH(export, &module->exports) {
        write_number(&out, export->pc);
        write_number(&out, export->frame_type);
        write_be(&out, export->signature, 4);
        write_name(&out, export->name);
    }
    if (module->flags & DIS_HAS_IMPORTS) {
        write_imports(&out, module);
    }
    if (module->flags & DIS_HAS_HANDLERS) {
        write_handlers(&out, module);
    }
    if (module->source) {
        write_name(&out, module->source);
    }
    return writer_bytes(&out);
}
