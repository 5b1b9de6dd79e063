// Replaces the fields of an object that never escapes by variables. States then say how to make the object.
// An object that was stored only in such an object takes a second run.
// Needs unpinned guards, and no unreachable blocks or dead values. Keeps the control flow graph.
#include "ir/cfg.h"
#include "ir/passes.h"
#include "ir/variables.h"

enum { LARGEST_OBJECT = 256, FIELD_LIMIT = 24, VARIABLE_LIMIT = 256 };

typedef struct {
    uint32_t count;
    uint32_t first_variable;
    uint16_t slots[FIELD_LIMIT]; // as in an IrFrame
    uint8_t types[FIELD_LIMIT];
    IrValue listed_for; // the last instruction whose state got its fields
} Fields;

typedef struct {
    IrFunction *fn;
    Fields **objects; // by value; null if it is no allocation, or escapes
    IrVariables variables;
    IrBuilder b;
} Replacer;

static uint16_t slot_of(const IrFunction *fn, const IrInst *access, IrType type) {
    bool is_wide = ir_is_wide(type) || (type == IR_REF && !(access->access.flags & IR_NARROW));
    uint32_t size = access->variant != IR_FULL ? ir_access_size(fn, access) : is_wide ? 8 : 4;
    return (uint16_t)(access->access.offset * 4 + __builtin_ctz(size));
}

// Adds the field if it is new. Returns IR_NOT_FOUND if the access doesn't suit the others.
static uint32_t field_of(const IrFunction *fn, Fields *fields, const IrInst *access) {
    IrType type = access->op == IR_READ ? access->type : ir_type(fn, access->args[2]);
    const IrInst *index = ir_inst(fn, access->args[1]);
    if (index->op != IR_CONST || index->number || access->access.alias == IR_ALIAS_ALL ||
        access->access.flags & IR_UNSTABLE || (uint32_t)access->access.offset >= LARGEST_OBJECT) {
        return IR_NOT_FOUND;
    }
    uint16_t slot = slot_of(fn, access, type);
    uint32_t at = 0;
    while (at < fields->count && fields->slots[at] / 4 != slot / 4) {
        at++;
    }
    if (at == fields->count && at < FIELD_LIMIT) {
        fields->slots[fields->count] = slot;
        fields->types[fields->count++] = type;
    }
    return at < FIELD_LIMIT && fields->slots[at] == slot && fields->types[at] == type ? at : IR_NOT_FOUND;
}

static void find_escapes(Replacer *r, const U32Vec *values) {
    VEC_EACH(value, values) {
        const IrInst *inst = ir_inst(r->fn, *value);
        for (uint32_t i = 0; inst->op != IR_STATE && i < inst->arg_count; i++) {
            Fields **fields = &r->objects[inst->args[i]];
            bool is_base = i == 0 && (inst->op == IR_READ || inst->op == IR_WRITE);
            if (*fields && (!is_base || field_of(r->fn, *fields, inst) == IR_NOT_FOUND)) {
                *fields = NULL;
            }
        }
    }
}

static bool choose_objects(Replacer *r) {
    IrFunction *fn = r->fn;
    U32Vec found = {0};
    VEC_EACH(block, &fn->blocks) {
        VEC_EACH(value, &block->insts) {
            const IrInst *inst = ir_inst(fn, *value);
            const IrInst *size = inst->op == IR_ALLOCATE ? ir_inst(fn, inst->args[0]) : NULL;
            if (size && size->op == IR_CONST && (uint64_t)size->number <= LARGEST_OBJECT) {
                VEC_PUSH(fn->arena, &found, *value);
            }
        }
    }
    if (!found.count) {
        return false;
    }
    r->objects = ARENA_ARRAY(fn->arena, Fields *, fn->insts.count);
    VEC_EACH(value, &found) {
        r->objects[*value] = ARENA_NEW(fn->arena, Fields);
    }
    VEC_EACH(block, &fn->blocks) {
        find_escapes(r, &block->phis);
        find_escapes(r, &block->insts);
    }
    uint8_t *types = ARENA_ARRAY(fn->arena, uint8_t, VARIABLE_LIMIT);
    r->variables = (IrVariables){.fn = fn, .types = types};
    VEC_EACH(value, &found) {
        Fields *fields = r->objects[*value];
        if (!fields || r->variables.count + fields->count > VARIABLE_LIMIT) {
            r->objects[*value] = NULL;
            continue;
        }
        fields->first_variable = r->variables.count;
        for (uint32_t i = 0; i < fields->count; i++) {
            types[r->variables.count++] = fields->types[i];
        }
    }
    return r->variables.count > 0;
}

static IrValue list_fields(Replacer *r, IrValue object, IrValue outer) {
    IrFunction *fn = r->fn;
    const Fields *fields = r->objects[object];
    IrValue args[FIELD_LIMIT + 1] = {outer};
    for (uint32_t i = 0; i < fields->count; i++) {
        args[i + 1] = ir_read(&r->variables, r->b.block, fields->first_variable + i);
    }
    VEC_PUSH(fn->arena, &fn->frames, (IrFrame){IR_OBJECT_OWNER, object, fields->slots});
    IrInst state = {
        .op = IR_STATE, .type = IR_FRAME, .arg_count = fields->count + 1, .args = args, .number = fn->frames.count - 1};
    return ir_append(fn, r->b.block, state);
}

// Gives the instruction's state the present fields of each object that it names.
static void complete_state(Replacer *r, IrValue user, IrValue *place) {
    for (IrValue state = *place; ir_inst(r->fn, state)->op == IR_STATE; state = ir_inst(r->fn, state)->args[0]) {
        IR_EACH_ARG(arg, ir_inst(r->fn, state)) {
            if (r->objects[*arg] && r->objects[*arg]->listed_for != user) {
                r->objects[*arg]->listed_for = user;
                *place = list_fields(r, *arg, *place);
            }
        }
    }
}

static IrValue narrowed(IrBuilder *b, IrValue value, IrWidth width) {
    switch (width) {
    case IR_S8: return ir_unary(b, IR_SEXT8, IR_I32, value);
    case IR_S16: return ir_unary(b, IR_SEXT16, IR_I32, value);
    case IR_U8: return ir_immediate(b, IR_AND, value, UINT8_MAX);
    case IR_U16: return ir_immediate(b, IR_AND, value, UINT16_MAX);
    default: return value;
    }
}

// Returns whether the instruction stays.
static bool rewrite(Replacer *r, IrValue value) {
    IrFunction *fn = r->fn;
    IrInst inst = *ir_inst(fn, value);
    Fields *fields = r->objects[inst.op == IR_READ || inst.op == IR_WRITE ? inst.args[0] : value];
    if (!fields) {
        IrValue *state = ir_state_of(fn, &inst);
        if (state) {
            complete_state(r, value, state);
        }
        return true;
    }
    if (inst.op == IR_ALLOCATE) {
        *ir_inst(fn, value) = (IrInst){.op = IR_VIRTUAL, .type = IR_REF, .block = inst.block};
        for (uint32_t i = 0; i < fields->count; i++) {
            ir_write(&r->variables, inst.block, fields->first_variable + i, ir_const(fn, fields->types[i], 0));
        }
        return true;
    }
    uint32_t variable = fields->first_variable + field_of(fn, fields, &inst);
    if (inst.op == IR_WRITE) {
        ir_write(&r->variables, inst.block, variable, ir_resolve(fn, inst.args[2]));
    } else {
        ir_replace(fn, value, narrowed(&r->b, ir_read(&r->variables, inst.block, variable), inst.variant));
    }
    return false;
}

void ir_replace_objects(IrFunction *fn) {
    Replacer r = {.fn = fn, .b = {.fn = fn}};
    if (!choose_objects(&r)) {
        return;
    }
    U32Vec order = ir_reverse_postorder(fn, fn->arena);
    VEC_EACH(id, &order) {
        IrBlock *block = ir_block(fn, r.b.block = *id);
        if (block->preds.count == 1) {
            ir_inherit(&r.variables, *id, block->preds.items[0]);
        }
        U32Vec old = block->insts;
        block->insts = (U32Vec){0};
        VEC_EACH(value, &old) {
            if (rewrite(&r, *value)) {
                VEC_PUSH(fn->arena, &block->insts, *value);
            }
        }
    }
    ir_close_phis(&r.variables);
    ir_drop_aliases(fn);
    ir_simplify(fn);
    ir_remove_dead(fn);
}
