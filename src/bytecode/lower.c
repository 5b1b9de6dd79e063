#include "bytecode/lower.h"

#include "ir/builder.h"
#include "ir/cfg.h"

// Selections on one test, one after the other, share a branch.
static uint32_t count_alike(const IrFunction *fn, const U32Vec *insts, uint32_t first) {
    const IrInst *leader = ir_inst(fn, insts->items[first]);
    uint32_t end = first + 1;
    for (;; end++) {
        const IrInst *next = ir_inst(fn, insts->items[end]);
        if (next->op != IR_SELECT || next->variant != leader->variant || next->args[0] != leader->args[0] ||
            next->args[1] != leader->args[1]) {
            return end - first;
        }
        for (uint32_t i = first; i < end; i++) {
            if (next->args[2] == insts->items[i] || next->args[3] == insts->items[i]) {
                return end - first;
            }
        }
    }
}

static void branch_instead(IrFunction *fn, IrBlockId id, uint32_t index) {
    uint32_t count = count_alike(fn, &ir_block(fn, id)->insts, index);
    IrBlockId join = ir_split_block(fn, id, index + count);
    U32Vec *insts = &ir_block(fn, id)->insts;
    IrInst branch = *ir_inst(fn, insts->items[index]);
    for (uint32_t i = index; i < index + count; i++) {
        IrInst *select = ir_inst(fn, insts->items[i]);
        *select = (IrInst){.op = IR_PHI, .type = select->type, .block = join, .arg_count = 2, .args = select->args + 2};
    }
    U32Vec phis = {arena_copy(fn->arena, insts->items + index, count * sizeof(IrValue)), count, count};
    insts->count = index;
    branch.op = IR_BRANCH;
    branch.type = IR_VOID;
    branch.arg_count = 2;
    ir_append(fn, id, branch);
    IrBlockId chosen = ir_block_new(fn);
    ir_add_edge(fn, id, chosen);
    ir_append_jump(fn, chosen, join);
    ir_add_edge(fn, id, join);
    ir_block(fn, join)->phis = phis;
}

static bool joins_previous(const IrFunction *fn, const U32Vec *insts, uint32_t index) {
    return index > 0 && ir_inst(fn, insts->items[index - 1])->op == IR_SELECT && count_alike(fn, insts, index - 1) > 1;
}

// From the end of each block, so that no instruction moves twice.
void lower_selects(IrFunction *fn) {
    for (IrBlockId id = fn->blocks.count; id-- > 0;) {
        for (uint32_t index = ir_block(fn, id)->insts.count; index-- > 0;) {
            const U32Vec *insts = &ir_block(fn, id)->insts;
            if (index < insts->count && ir_inst(fn, insts->items[index])->op == IR_SELECT &&
                !(joins_previous(fn, insts, index) && !joins_previous(fn, insts, index - 1))) {
                branch_instead(fn, id, index);
            }
        }
    }
}

// The context has this many fields of each type for results, and an array for any more.
static const uint8_t result_fields[IR_TYPE_COUNT] = {[IR_I32] = 12, [IR_I64] = 4, [IR_F32] = 4, [IR_F64] = 4};
static const uint8_t all_types[] = {IR_VOID, IR_I32, IR_I64, IR_F32, IR_F64};

static const IrSymbol keep = {NULL, "keep", IR_LINK_CONTEXT, IR_WRITES, {all_types + IR_I32, 2}, {NULL, 0}};
static const IrSymbol kept = {
    NULL, "kept", IR_LINK_CONTEXT, IR_READS, {all_types + IR_I32, 1}, {all_types + IR_I64, 1}};

static const IrSymbol *result_cell(Arena *arena, IrTypes results, uint32_t index) {
    static const char *const prefixes[] = {
        [IR_I32] = "int", [IR_I64] = "long", [IR_F32] = "float", [IR_F64] = "double"};
    IrType type = results.items[index];
    uint32_t number = 0;
    for (uint32_t i = 1; i < index; i++) {
        number += results.items[i] == type;
    }
    if (number >= result_fields[type]) {
        return NULL;
    }
    IrSymbol cell = {.name = arena_printf(arena, "%s%u", prefixes[type], number),
                     .linkage = IR_LINK_CONTEXT,
                     .results = {all_types + type, 1}};
    return arena_copy(arena, &cell, sizeof cell);
}

static void put_result(IrBuilder *b, uint32_t index, IrValue value) {
    const IrSymbol *cell = result_cell(b->fn->arena, b->fn->symbol.results, index);
    IrType type = ir_type(b->fn, value);
    if (cell) {
        ir_set(b, cell, value);
        return;
    }
    value = ir_is_float(type) ? ir_unary(b, IR_BITCAST, ir_is_wide(type) ? IR_I64 : IR_I32, value) : value;
    value = ir_is_wide(type) ? value : ir_unary(b, IR_ZEXT, IR_I64, value);
    ir_call(b, &keep, (IrValue[]){ir_i32(b, index), value});
}

static IrValue take_result(IrBuilder *b, IrInst result) {
    uint32_t index = (uint32_t)result.number;
    const IrSymbol *cell = result_cell(b->fn->arena, ir_inst(b->fn, result.args[0])->symbol->results, index);
    if (cell) {
        return ir_get(b, cell);
    }
    IrValue value = ir_call(b, &kept, (IrValue[]){ir_i32(b, index)});
    value = ir_is_wide(result.type) ? value : ir_unary(b, IR_LOW, IR_I32, value);
    return ir_is_float(result.type) ? ir_unary(b, IR_BITCAST, result.type, value) : value;
}

static void lower_results_in(IrFunction *fn, IrBlockId id) {
    IrBuilder b = {.fn = fn, .block = id};
    U32Vec old = ir_block(fn, id)->insts;
    ir_block(fn, id)->insts = (U32Vec){0};
    VEC_RESERVE(fn->arena, &ir_block(fn, id)->insts, old.count);
    VEC_EACH(value, &old) {
        IrInst inst = *ir_inst(fn, *value);
        b.position = inst.position;
        if (inst.op == IR_RESULT) {
            ir_replace(fn, *value, take_result(&b, inst));
            continue;
        }
        for (uint32_t i = 1; inst.op == IR_RETURN && i < inst.arg_count; i++) {
            if (ir_inst(fn, inst.args[i])->op != IR_UNDEF) {
                put_result(&b, i, ir_resolve(fn, inst.args[i]));
            }
            ir_inst(fn, *value)->arg_count = 1;
        }
        VEC_PUSH(fn->arena, &ir_block(fn, id)->insts, *value);
    }
}

void lower_results(IrFunction *fn) {
    for (IrBlockId id = 0; id < fn->blocks.count; id++) {
        lower_results_in(fn, id);
    }
    fn->symbol.results.count = fn->symbol.results.count > 0;
    ir_drop_aliases(fn);
}
