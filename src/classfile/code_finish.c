// Resolves an assembled method's jumps, and writes its Code attribute with frames and lines.
#include "classfile/code_internal.h"

#include <assert.h>
#include <string.h>

static uint32_t target_offset(Code *code, CodeLabel label) {
    assert(label < code->labels.count && code->labels.items[label] != CODE_UNBOUND);
    CodePlace *place = &code->places.items[code->labels.items[label]];
    place->needs_frame = true;
    return place->offset;
}

static bool resolve_jumps(Code *code) {
    VEC_EACH(jump, &code->jumps) {
        int32_t distance = (int32_t)(target_offset(code, jump->target) - jump->instruction);
        if (jump->width == 2 && distance != (int16_t)distance) {
            return false;
        }
        patch_be(&code->bytes, jump->operand, (uint32_t)distance, jump->width);
    }
    return true;
}

static void write_catches(Code *code, ByteWriter *out) {
    write_be(out, code->catches.count, 2);
    VEC_EACH(entry, &code->catches) {
        write_be(out, entry->start, 2);
        write_be(out, entry->end, 2);
        write_be(out, target_offset(code, entry->handler), 2);
        write_be(out, entry->exception_class, 2);
    }
}

static void write_item(Code *code, ByteWriter *out, CodeLocal local) {
    write_be(out, local.item, 1);
    if (local.item == ITEM_OBJECT) {
        write_be(out, pool_class(&code->writer->pool, local.class_name), 2);
    }
}

static void write_full_frame(Code *code, ByteWriter *out, uint32_t distance, bool is_handler) {
    write_be(out, FRAME_FULL, 1);
    write_be(out, distance, 2);
    write_be(out, code->locals.count, 2);
    VEC_EACH(local, &code->locals) {
        write_item(code, out, *local);
    }
    write_be(out, is_handler, 2);
}

static void write_same_frame(ByteWriter *out, uint32_t distance, bool is_handler) {
    if (distance < FRAME_ONE_ITEM) {
        write_be(out, (is_handler ? FRAME_ONE_ITEM : FRAME_SAME) + distance, 1);
    } else {
        write_be(out, is_handler ? FRAME_ONE_ITEM_FAR : FRAME_SAME_FAR, 1);
        write_be(out, distance, 2);
    }
}

static ClassTable frame_table(Code *code) {
    while (code->locals.count && VEC_LAST(&code->locals).item == ITEM_TOP) {
        code->locals.count--;
    }
    bool as_on_entry = code->locals.count == code->parameter_count && strcmp(code->name, "<init>") != 0;
    ClassTable table = {.bytes.arena = code->arena};
    uint32_t earliest = 0;
    VEC_EACH(place, &code->places) {
        if (!place->needs_frame || place->offset == code_size(code)) {
            continue;
        }
        bool is_handler = place->exception_class != NULL;
        if (table.count++ || as_on_entry) {
            write_same_frame(&table.bytes, place->offset - earliest, is_handler);
        } else {
            write_full_frame(code, &table.bytes, place->offset - earliest, is_handler);
        }
        if (is_handler) {
            write_item(code, &table.bytes, (CodeLocal){ITEM_OBJECT, place->exception_class});
        }
        earliest = place->offset + 1;
    }
    return table;
}

static ClassTable line_table(const Code *code) {
    ClassTable table = {.bytes.arena = code->arena};
    VEC_EACH(line, &code->lines) {
        if (line->offset < code_size(code)) {
            table.count++;
            write_be(&table.bytes, line->offset << 16 | line->line, 4);
        }
    }
    return table;
}

static void write_attribute(Code *code, ByteWriter *out, const char *name, const ClassTable *table) {
    if (table->count) {
        write_be(out, pool_utf8(&code->writer->pool, name), 2);
        write_be(out, table->bytes.size + 2, 4);
        write_be(out, table->count, 2);
        write_bytes(out, table->bytes.data, table->bytes.size);
    }
}

bool code_finish(Code *code) {
    if (code_size(code) > CLASS_LIMIT || code->max_locals > CLASS_LIMIT || code->max_stack > CLASS_LIMIT ||
        code->catches.count > CLASS_LIMIT || !resolve_jumps(code)) {
        return false;
    }
    ByteWriter out = {.arena = code->arena};
    write_be(&out, code->max_stack, 2);
    write_be(&out, code->max_locals, 2);
    write_be(&out, code_size(code), 4);
    write_bytes(&out, code->bytes.data, code_size(code));
    write_catches(code, &out);
    ClassTable frames = frame_table(code);
    ClassTable lines = line_table(code);
    write_be(&out, (frames.count > 0) + (lines.count > 0), 2);
    write_attribute(code, &out, "StackMapTable", &frames);
    write_attribute(code, &out, "LineNumberTable", &lines);
    class_writer_method(code->writer, code->access, code->name, code->descriptor, writer_bytes(&out));
    return true;
}
