// Reads a .dis file.
#include "disfile/module.h"

#include <string.h>

typedef struct {
    ByteReader in;
    Arena *arena;
    DisModule *module;
    Error *error;
} Reader;

static uint8_t read_byte(ByteReader *in) {
    if (in->position < in->bytes.size) {
        return in->bytes.data[in->position++];
    }
    in->overrun = true;
    return 0;
}

// 0xxxxxxx: 7 bits    10xxxxxx + 1 byte: 14 bits    11xxxxxx + 3 bytes: 30 bits    All are signed.
static int32_t read_number(ByteReader *in) {
    uint32_t first = read_byte(in);
    if (first < 0x80) {
        return (int32_t)(first << 25) >> 25;
    }
    if (first < 0xc0) {
        return (int32_t)((first << 8 | read_byte(in)) << 18) >> 18;
    }
    return (int32_t)((first << 24 | (uint32_t)read_be(in, 3)) << 2) >> 2;
}

// Each item takes at least a byte, so a damaged count can't claim much memory.
static uint32_t read_count(Reader *r) {
    int32_t count = read_number(&r->in);
    if (count < 0 || (size_t)count > reader_remaining(&r->in)) {
        r->in.overrun = true;
        return 0;
    }
    return (uint32_t)count;
}

static const char *read_name(ByteReader *in) {
    const char *start = (const char *)in->bytes.data + in->position;
    return read_bytes(in, strnlen(start, reader_remaining(in)) + 1).data ? start : "";
}

static bool read_operand(Reader *r, unsigned bits, DisOperand *operand) {
    static const uint8_t modes[] = {DIS_MP, DIS_FP, DIS_IMMEDIATE, DIS_NONE, DIS_VIA_MP, DIS_VIA_FP};
    if (bits >= COUNT_OF(modes)) {
        return false;
    }
    operand->mode = modes[bits];
    operand->value = operand->mode == DIS_NONE ? 0 : read_number(&r->in);
    int32_t field = operand->mode >= DIS_VIA_FP ? read_number(&r->in) : 0;
    operand->field = (uint16_t)field;
    return field == operand->field;
}

// opcode, then | middle: 2 | source: 3 | destination: 3 |, then the operands in that order.
static bool read_code(Reader *r, uint32_t count) {
    VEC_RESERVE(r->arena, &r->module->code, count);
    for (uint32_t pc = 0; pc < count && !r->in.overrun; pc++) {
        DisInstruction *instruction = &r->module->code.items[r->module->code.count++];
        DisOperand *operands = instruction->operands;
        instruction->opcode = read_byte(&r->in);
        unsigned modes = read_byte(&r->in);
        operands[DIS_MIDDLE] = (DisOperand){.mode = modes >> 6, .value = modes >> 6 ? read_number(&r->in) : 0};
        if (instruction->opcode >= DIS_OPCODE_COUNT) {
            return FAIL(r->error, "instruction %u has the unknown opcode %u", pc, instruction->opcode);
        }
        if (!read_operand(r, modes >> 3 & 7, &operands[DIS_SOURCE]) ||
            !read_operand(r, modes & 7, &operands[DIS_DESTINATION])) {
            return FAIL(r->error, "instruction %u has a malformed operand", pc);
        }
    }
    return true;
}

static bool read_types(Reader *r, uint32_t count) {
    DisType *types = ARENA_ARRAY(r->arena, DisType, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t id = (uint32_t)read_number(&r->in);
        int32_t size = read_number(&r->in);
        Bytes map = read_bytes(&r->in, read_count(r));
        if (r->in.overrun) {
            return true;
        }
        if (id >= count || types[id].map.data) {
            return FAIL(r->error, "type number %d is repeated or out of range", (int32_t)id);
        }
        types[id] = (DisType){size, map};
    }
    r->module->types.items = types;
    r->module->types.count = r->module->types.capacity = count;
    return true;
}

// | kind: 4 | count: 4 |, then the count if it didn't fit, the offset, and the content. A zero byte ends them.
static bool read_data(Reader *r) {
    for (unsigned code; (code = read_byte(&r->in)) != 0 && !r->in.overrun;) {
        DisDatum datum = {.kind = code >> 4};
        if (datum.kind < DIS_BYTES || datum.kind > DIS_BIGS) {
            return FAIL(r->error, "the data has an item of the unknown kind %u", code >> 4);
        }
        size_t count = code & 15 ? code & 15 : read_count(r);
        datum.offset = read_number(&r->in);
        bool is_single = datum.kind >= DIS_ARRAY && datum.kind <= DIS_LEAVE;
        datum.content = read_bytes(&r->in, (is_single ? 1 : count) * dis_datum_unit(datum.kind));
        VEC_PUSH(r->arena, &r->module->data, datum);
    }
    return true;
}

static void read_exports(Reader *r, uint32_t count) {
    for (uint32_t i = 0; i < count && !r->in.overrun; i++) {
        DisExport export = {.pc = read_number(&r->in)};
        export.frame_type = read_number(&r->in);
        export.signature = (uint32_t)read_be(&r->in, 4);
        export.name = read_name(&r->in);
        VEC_PUSH(r->arena, &r->module->exports, export);
    }
}

static void read_imports(Reader *r) {
    for (uint32_t tables = read_count(r); tables > 0 && !r->in.overrun; tables--) {
        DisImports table = {0};
        for (uint32_t count = read_count(r); count > 0 && !r->in.overrun; count--) {
            DisImport import = {.signature = (uint32_t)read_be(&r->in, 4)};
            import.name = read_name(&r->in);
            VEC_PUSH(r->arena, &table, import);
        }
        VEC_PUSH(r->arena, &r->module->imports, table);
    }
    read_byte(&r->in);
}

static void read_handlers(Reader *r) {
    for (uint32_t count = read_count(r); count > 0 && !r->in.overrun; count--) {
        DisHandler handler = {.offset = read_number(&r->in)};
        handler.start = read_number(&r->in);
        handler.end = read_number(&r->in);
        handler.clear_type = read_number(&r->in);
        uint32_t counts = (uint32_t)read_number(&r->in);
        handler.declared_count = counts >> 16;
        for (uint32_t i = 0; i < (counts & 0xffff) && !r->in.overrun; i++) {
            DisGuard guard = {.pattern = read_name(&r->in)};
            guard.pc = read_number(&r->in);
            VEC_PUSH(r->arena, &handler.guards, guard);
        }
        handler.default_pc = read_number(&r->in);
        VEC_PUSH(r->arena, &r->module->handlers, handler);
    }
    read_byte(&r->in);
}

bool dis_has_magic(Bytes bytes) {
    int32_t magic = read_number(&(ByteReader){.bytes = bytes});
    return magic == DIS_MAGIC || magic == DIS_SIGNED_MAGIC;
}

bool dis_read(DisModule *module, Arena *arena, Bytes bytes, Error *error) {
    Reader r = {{.bytes = bytes}, arena, module, error};
    *module = (DisModule){0};
    if (!dis_has_magic(bytes)) {
        return FAIL(error, "not a Dis module");
    }
    if (read_number(&r.in) == DIS_SIGNED_MAGIC) {
        read_bytes(&r.in, read_count(&r));
    }
    module->flags = read_number(&r.in);
    module->stack_extent = read_number(&r.in);
    uint32_t code_count = read_count(&r);
    module->data_size = read_number(&r.in);
    uint32_t type_count = read_count(&r);
    uint32_t export_count = read_count(&r);
    module->entry_pc = read_number(&r.in);
    module->entry_type = read_number(&r.in);
    if (module->flags & (DIS_OLD_IMPORTS | DIS_NATIVE)) {
        return FAIL(error, "the module is in an obsolete or native format; compile it again");
    }
    if (!read_code(&r, code_count) || !read_types(&r, type_count) || !read_data(&r)) {
        return false;
    }
    module->name = read_name(&r.in);
    read_exports(&r, export_count);
    if (module->flags & DIS_HAS_IMPORTS) {
        read_imports(&r);
    }
    if (module->flags & DIS_HAS_HANDLERS) {
        read_handlers(&r);
    }
    if (!r.in.overrun && reader_remaining(&r.in)) {
        module->source = read_name(&r.in);
    }
    return !r.in.overrun || FAIL(error, "the module is cut short");
}
