// Checks a module's structure. Dis is untyped, so a module that passes can still forge a pointer.
#include "disfile/module.h"

#include "base/map.h"

#include <string.h>

static bool is_index(int32_t value, uint32_t count) { return value >= 0 && (uint32_t)value < count; }

static bool verify_type(const DisType *type) {
    if (type->size < 0 || type->size > DIS_TYPE_SIZE_LIMIT) {
        return false;
    }
    for (size_t offset = type->size & ~3; offset < type->map.size * 32; offset += 4) {
        if (dis_type_has_pointer(type, offset)) {
            return false;
        }
    }
    return true;
}

static int32_t role_size(char role) {
    switch (role | 0x20) {
    case 'a':
    case 'm': return 0;
    case 'b': return 1;
    case 'h': return 2;
    case 'l':
    case 'f': return 8;
    default: return 4;
    }
}

static const char *immediate_problem(const DisModule *module, char role, int32_t value) {
    switch (role) {
    case 'J': return is_index(value, module->code.count) ? NULL : "leads outside the code";
    case 'T': return is_index(value, module->types.count) ? NULL : "names no type";
    case 'P': return value == -1 ? NULL : "can't be an immediate";
    case 'A':
    case 'B':
    case 'H':
    case 'W':
    case 'O': return NULL;
    default: return "can't be an immediate";
    }
}

// No frame is bigger than the biggest type.
static const char *operand_problem(const DisModule *module, int32_t frame_limit, char role, DisOperand operand) {
    if (operand.mode == DIS_NONE) {
        return role == '_' || role == 'O' ? NULL : "is missing";
    }
    if (operand.mode == DIS_IMMEDIATE) {
        return role == '_' ? NULL : immediate_problem(module, role, operand.value);
    }
    if (role == 'J' || role == 'T') {
        return "must be an immediate";
    }
    bool in_frame = operand.mode == DIS_FP || operand.mode == DIS_VIA_FP;
    int32_t size = operand.mode >= DIS_VIA_FP ? 4 : role_size(role);
    if (operand.value < 0 || operand.value > (in_frame ? frame_limit : module->data_size) - size) {
        return in_frame ? "lies outside every frame" : "lies outside the module's data";
    }
    return NULL;
}

static bool ends_flow(DisOpcode opcode) {
    return opcode == DIS_RET || opcode == DIS_JMP || opcode == DIS_EXIT || opcode == DIS_RAISE || opcode == DIS_GOTO ||
           opcode == DIS_CASE || opcode == DIS_CASEC || opcode == DIS_CASEL;
}

static bool verify_code(const DisModule *module, int32_t frame_limit, Error *error) {
    static const char *const positions[] = {"source", "middle", "destination"};
    VEC_EACH(instruction, &module->code) {
        const DisOpcodeInfo *info = &dis_opcodes[instruction->opcode];
        // `raise` with no operand marks a place that can't be reached.
        if (instruction->opcode == DIS_RAISE && instruction->operands[DIS_SOURCE].mode == DIS_NONE) {
            continue;
        }
        for (int i = 0; i < DIS_OPERAND_COUNT; i++) {
            DisOperand operand = instruction->operands[i];
            if (i == DIS_MIDDLE && operand.mode == DIS_NONE && info->roles[i] != '_' && info->roles[i] != 'O') {
                operand = instruction->operands[DIS_DESTINATION];
            }
            const char *problem = operand_problem(module, frame_limit, info->roles[i], operand);
            if (problem) {
                return FAIL(error, "instruction %td (%s): its %s operand %s", instruction - module->code.items,
                            info->name, positions[i], problem);
            }
        }
    }
    return !module->code.count || ends_flow(VEC_LAST(&module->code).opcode) || FAIL(error, "the code runs off its end");
}

// What data offsets are relative to: the module's data, or some elements of an array.
typedef struct {
    const DisType *type;
    int64_t size;
    IntMap arrays; // from an offset to the datum that made the array there
} DataBase;

static bool is_pointer_slot(const DataBase *base, int64_t offset) {
    return offset + 4 <= base->size && offset % base->type->size % 4 == 0 &&
           dis_type_has_pointer(base->type, offset % base->type->size);
}

static bool holds_numbers(const DataBase *base, const DisDatum *datum) {
    int64_t end = datum->offset + (int64_t)datum->content.size;
    for (int64_t offset = datum->offset & ~3; offset < end && end <= base->size; offset += 4) {
        if (is_pointer_slot(base, offset)) {
            return false;
        }
    }
    return end <= base->size;
}

static bool verify_datum(const DisModule *module, Arena *arena, const DisDatum *datum, DataBase *bases, int *depth) {
    DataBase *base = &bases[*depth];
    switch (datum->kind) {
    case DIS_STRING:
        int_map_put(arena, &base->arrays, datum->offset, (uint32_t)(datum - module->data.items));
        return is_pointer_slot(base, datum->offset);
    case DIS_ARRAY:
        int_map_put(arena, &base->arrays, datum->offset, (uint32_t)(datum - module->data.items));
        return is_pointer_slot(base, datum->offset) && is_index(dis_datum_word(datum, 0), module->types.count) &&
               dis_datum_word(datum, 1) >= 0;
    case DIS_ENTER: {
        uint32_t maker = int_map_get(&base->arrays, datum->offset);
        if (maker == MAP_ABSENT || module->data.items[maker].kind != DIS_ARRAY || *depth == DIS_ARRAY_DEPTH_LIMIT) {
            return false;
        }
        const DisType *element = &module->types.items[dis_datum_word(&module->data.items[maker], 0)];
        int64_t rest = (int64_t)dis_datum_word(&module->data.items[maker], 1) - dis_datum_word(datum, 0);
        bases[++*depth] = (DataBase){.type = element, .size = rest * element->size};
        return dis_datum_word(datum, 0) >= 0 && rest >= 0;
    }
    case DIS_LEAVE: return --*depth >= 0;
    default: return holds_numbers(base, datum);
    }
}

static bool verify_data(const DisModule *module, Arena *arena, Error *error) {
    if (module->data_size != 0 && (!module->types.count || module->types.items[0].size != module->data_size)) {
        return FAIL(error, "type 0 doesn't describe the module's data");
    }
    DataBase bases[DIS_ARRAY_DEPTH_LIMIT + 1] = {{.type = module->types.items, .size = module->data_size}};
    int depth = 0;
    VEC_EACH(datum, &module->data) {
        if (datum->offset < 0 || !verify_datum(module, arena, datum, bases, &depth)) {
            return FAIL(error, "data item %td doesn't fit its place, at offset %d", datum - module->data.items,
                        datum->offset);
        }
    }
    return true;
}

static bool is_function(const DisModule *module, int32_t pc, int32_t frame_type) {
    return is_index(pc, module->code.count) && is_index(frame_type, module->types.count) &&
           module->types.items[frame_type].size >= DIS_FRAME_HEADER;
}

static bool verify_handler(const DisModule *module, int32_t frame_limit, const DisHandler *handler) {
    VEC_EACH(guard, &handler->guards) {
        if (!is_index(guard->pc, module->code.count)) {
            return false;
        }
    }
    return is_index(handler->start, module->code.count + 1) && is_index(handler->end, module->code.count + 1) &&
           handler->offset >= 0 && handler->offset <= frame_limit - 4 &&
           (handler->clear_type == -1 || is_index(handler->clear_type, module->types.count)) &&
           (handler->default_pc == -1 || is_index(handler->default_pc, module->code.count)) &&
           handler->declared_count <= handler->guards.count;
}

bool dis_verify(const DisModule *module, Arena *arena, Error *error) {
    int32_t frame_limit = 0;
    VEC_EACH(type, &module->types) {
        if (!verify_type(type)) {
            return FAIL(error, "type %td is over 16 MiB, or has pointers past its end", type - module->types.items);
        }
        frame_limit = type->size > frame_limit ? type->size : frame_limit;
    }
    VEC_EACH(export, &module->exports) {
        if (strcmp(export->name, ".mp") == 0 ? export->pc != -1
                                             : !is_function(module, export->pc, export->frame_type)) {
            return FAIL(error, "export %td is not a function", export - module->exports.items);
        }
    }
    VEC_EACH(handler, &module->handlers) {
        if (!verify_handler(module, frame_limit, handler)) {
            return FAIL(error, "exception handler %td is out of range", handler - module->handlers.items);
        }
    }
    if (module->entry_pc != -1 && !is_function(module, module->entry_pc, module->entry_type)) {
        return FAIL(error, "the entry point is not a function");
    }
    return verify_data(module, arena, error) && verify_code(module, frame_limit, error);
}
