#include "ir/variables.h"

#include <assert.h>

// After its variables, a block's row holds its only predecessor plus one, when that is known.
static IrValue *row(IrVariables *vars, IrBlockId block) {
    while (vars->values.count <= block) {
        VEC_PUSH(vars->fn->arena, &vars->values, NULL);
    }
    if (!vars->values.items[block]) {
        vars->values.items[block] = ARENA_ARRAY(vars->fn->arena, IrValue, vars->count + 1);
    }
    return vars->values.items[block];
}

void ir_write(IrVariables *vars, IrBlockId block, uint32_t variable, IrValue value) {
    assert(variable < vars->count && ir_type(vars->fn, value) == vars->types[variable]);
    row(vars, block)[variable] = value;
}

void ir_inherit(IrVariables *vars, IrBlockId block, IrBlockId pred) { row(vars, block)[vars->count] = pred + 1; }

static IrValue value_on_entry(IrVariables *vars, IrBlockId block, uint32_t variable) {
    if (block == 0) {
        return ir_undef(vars->fn, vars->types[variable]);
    }
    IrValue phi = ir_value_new(vars->fn, (IrInst){.op = IR_PHI, .type = vars->types[variable], .block = block});
    ir_inst(vars->fn, phi)->position = variable + 1;
    VEC_PUSH(vars->fn->arena, &vars->open, (IrOpenPhi){phi, variable});
    return phi;
}

IrValue ir_read(IrVariables *vars, IrBlockId block, uint32_t variable) {
    assert(variable < vars->count);
    IrBlockId source = block;
    IrValue *values = row(vars, source);
    while (!values[variable] && values[vars->count]) {
        source = values[vars->count] - 1;
        values = row(vars, source);
    }
    IrValue value = values[variable] ? values[variable] : value_on_entry(vars, source, variable);
    for (values = row(vars, block); !values[variable]; values = row(vars, values[vars->count] - 1)) {
        values[variable] = value;
        if (!values[vars->count]) {
            break;
        }
    }
    return value;
}

void ir_close_phis(IrVariables *vars) {
    IrFunction *fn = vars->fn;
    for (uint32_t i = 0; i < vars->open.count; i++) {
        IrOpenPhi open = vars->open.items[i];
        IrBlock *block = ir_block(fn, ir_inst(fn, open.phi)->block);
        IrValue *args = ARENA_ARRAY(fn->arena, IrValue, block->preds.count);
        for (uint32_t p = 0; p < block->preds.count; p++) {
            args[p] = ir_read(vars, block->preds.items[p], open.variable);
        }
        ir_inst(fn, open.phi)->args = args;
        ir_inst(fn, open.phi)->arg_count = block->preds.count;
        VEC_PUSH(fn->arena, &block->phis, open.phi);
    }
    vars->open.count = 0;
}
