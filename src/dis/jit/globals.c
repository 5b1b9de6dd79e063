// What a module's code does with its data. Dis keeps nil and most constants there, among the variables.
#include "dis/jit/unit.h"

#include <ctype.h>

typedef struct Globals {
    uint32_t settled;  // no word from here on is known to stay
    bool *is_written;  // by word
    bool is_reachable; // by an indirect operand
} Globals;

static bool may_write(const Instruction *pc, int operand) {
    bool is_table =
        pc->opcode == DIS_CASE || pc->opcode == DIS_CASEL || pc->opcode == DIS_CASEC || pc->opcode == DIS_GOTO;
    char role = role_of(pc, operand);
    return islower(role) || (role == 'M' && operand == DIS_DESTINATION && !is_table) || pc->opcode == DIS_LEA;
}

static void note_write(Globals *globals, uint32_t offset, uint32_t size) {
    if (size > DIS_SHORT_LIMIT) {
        globals->settled = offset < globals->settled ? offset : globals->settled;
    }
    for (uint32_t each = offset; each < offset + size && each < globals->settled; each++) {
        globals->is_written[each / 4] = true;
    }
}

// Then arithmetic on constants can't be done beforehand.
static bool may_change_rounding(const Module *module) {
    bool may = false;
    VEC_EACH(table, &module->file.imports) {
        VEC_EACH(import, table) {
            may |= strcmp(import->name, "FPcontrol") == 0;
        }
    }
    return may;
}

static const Globals *globals_of(Module *module) {
    if (module->globals) {
        return module->globals;
    }
    Globals *globals = module->globals = ARENA_NEW(&module->arena, Globals);
    VEC_EACH(export, &module->file.exports) {
        globals->is_reachable |= export->pc < 0; // the interface has data
    }
    globals->settled = globals->is_reachable || may_change_rounding(module) ? 0 : module->file.data_size;
    globals->is_written = ARENA_ARRAY(&module->arena, bool, globals->settled / 4 + 1);
    for (const Instruction *pc = module->code; pc < module->code + module->file.code.count; pc++) {
        for (int i = 0; i < DIS_OPERAND_COUNT; i++) {
            if (pc->modes[i] == DIS_MP && may_write(pc, i)) {
                note_write(globals, pc->values[i], operand_size(pc, i));
                globals->is_reachable |= lets_address_escape(pc);
            }
        }
    }
    return globals;
}

static bool stays(Unit *u, uint32_t offset, uint32_t size) {
    const Globals *globals = globals_of(u->module);
    return size >= 1 && size <= 8 && offset + size <= globals->settled && !globals->is_written[offset / 4] &&
           !globals->is_written[(offset + size - 1) / 4];
}

// Instances share their strings, but each has its own arrays.
bool global_is_constant(Unit *u, uint32_t offset, uint32_t size) {
    if (!stays(u, offset, size)) {
        return false;
    }
    Ref ref = *word_at(u->data + offset);
    return !ref || !dis_type_has_pointer(&u->module->file.types.items[0], offset) ||
           header_of(ref)->kind == KIND_STRING;
}

Alias global_alias(Unit *u, uint32_t offset, uint32_t size) {
    return stays(u, offset, size)                ? (Alias)IR_ALIAS_FIXED
           : globals_of(u->module)->is_reachable ? ALIAS_HEAP
                                                 : ALIAS_GLOBAL;
}
