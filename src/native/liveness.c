// Which values live into each block, how much each is wanted in a register, and in which.
#include "ir/cfg.h"
#include "native/emitter.h"

typedef void UseVisitor(Emitter *e, IrValue value, uint32_t position);

// Visits the block's uses from last to first. A state's values are visited at the last instruction that has it.
static inline void each_use(Emitter *e, IrBlockId id, uint32_t start, UseVisitor *visit) {
    const IrBlock *block = ir_block(e->fn, id);
    uint32_t position = start + 2 * block->insts.count;
    e->stamp++;
    VEC_EACH(succ, &block->succs) {
        const IrBlock *next = ir_block(e->fn, *succ);
        uint32_t edge = next->phis.count ? ir_edge_index(&next->preds, id) : 0;
        VEC_EACH(phi, &next->phis) {
            visit(e, inst_of(e, *phi)->args[edge], position);
        }
    }
    for (uint32_t i = block->insts.count; i-- > 0;) {
        const IrInst *inst = inst_of(e, block->insts.items[i]);
        position -= 2;
        if (inst->op == IR_STATE) {
            continue;
        }
        IR_EACH_ARG(arg, inst) {
            visit(e, *arg, position);
            for (IrValue state = *arg; inst_of(e, state)->op == IR_STATE && e->values[state].stamp != e->stamp;
                 state = inst_of(e, state)->args[0]) {
                e->values[state].stamp = e->stamp;
                IR_EACH_ARG(part, inst_of(e, state)) {
                    visit(e, *part, position + 1);
                }
            }
        }
    }
}

static void number_if_global(Emitter *e, IrValue value, uint32_t position) {
    (void)position;
    const IrInst *inst = inst_of(e, value);
    if (inst->block != e->block && !e->values[value].global && needs_storage(inst)) {
        VEC_PUSH(e->arena, &e->globals, value);
        e->values[value].global = e->globals.count;
    }
}

static void add_if_from_outside(Emitter *e, IrValue value, uint32_t position) {
    (void)position;
    if (e->values[value].global && inst_of(e, value)->block != e->block) {
        bitset_add(e->blocks[e->block].live_in, e->values[value].global - 1);
    }
}

static void spread_backward(Emitter *e) {
    BitSet *defined = ARENA_ARRAY(e->arena, BitSet, e->fn->blocks.count);
    VEC_EACH(id, &e->layout) {
        defined[*id] = bitset_new(e->arena, e->globals.count);
    }
    for (uint32_t i = 0; i < e->globals.count; i++) {
        bitset_add(defined[inst_of(e, e->globals.items[i])->block], i);
    }
    for (uint64_t changed = 1; changed;) {
        changed = 0;
        for (uint32_t i = e->tree.order.count; i-- > 0;) {
            IrBlockId id = e->tree.order.items[i];
            BitSet live = e->blocks[id].live_in;
            VEC_EACH(succ, &ir_block(e->fn, id)->succs) {
                for (uint32_t word = 0; word < live.word_count; word++) {
                    uint64_t added =
                        e->blocks[*succ].live_in.words[word] & ~defined[id].words[word] & ~live.words[word];
                    live.words[word] |= added;
                    changed |= added;
                }
            }
        }
    }
}

static void weigh_phis(Emitter *e, IrBlockId id) {
    const IrBlock *block = ir_block(e->fn, id);
    VEC_EACH(phi, &block->phis) {
        ValueInfo *info = &e->values[*phi];
        info->first_rank = info->last_rank = e->blocks[id].rank;
        for (uint32_t i = 0; i < block->preds.count; i++) {
            uint32_t rank = e->blocks[block->preds.items[i]].rank; // an edge writes its slot there
            info->first_rank = rank < info->first_rank ? rank : info->first_rank;
            info->last_rank = rank > info->last_rank ? rank : info->last_rank;
            ValueInfo *arg = &e->values[inst_of(e, *phi)->args[i]];
            arg->phi = arg->phi && e->loops.loop[id] != id ? arg->phi : *phi;
            arg->weight += frequency_of(e, block->preds.items[i]) / 2;
        }
    }
}

static void plan_call(Emitter *e, const IrInst *call) {
    uint32_t count = call->arg_count - 1;
    uint32_t in_registers = call->symbol->linkage == IR_LINK_CONTEXT ? 0 : cpu_registers.argument_count;
    for (uint32_t i = 0; i < count && i < in_registers; i++) {
        ValueInfo *info = &e->values[call->args[i + 1]];
        info->hint = info->hint == NO_REGISTER ? cpu_registers.arguments[i] : info->hint;
    }
    if (count > in_registers + e->argument_words) {
        e->argument_words = count - in_registers;
    }
}

static void weigh_insts(Emitter *e, IrBlockId id) {
    VEC_EACH(value, &ir_block(e->fn, id)->insts) {
        const IrInst *inst = inst_of(e, *value);
        e->values[*value].first_rank = e->values[*value].last_rank = e->blocks[id].rank;
        for (uint32_t i = 0; inst->op != IR_STATE && i < inst->arg_count; i++) {
            e->values[inst->args[i]].weight += frequency_of(e, id);
        }
        if (inst->op == IR_CALL) {
            plan_call(e, inst);
        } else if (inst->op == IR_ALLOCATE && e->argument_words < inst->arg_count - 1) {
            e->argument_words = inst->arg_count - 1;
        }
    }
}

void find_liveness(Emitter *e) {
    e->values = ARENA_ARRAY(e->arena, ValueInfo, e->fn->insts.count);
    for (IrValue value = 0; value < e->fn->insts.count; value++) {
        e->values[value].reg = e->values[value].hint = NO_REGISTER;
        e->values[value].slot = NO_SLOT;
    }
    VEC_EACH(id, &e->layout) {
        each_use(e, e->block = *id, 0, number_if_global);
        weigh_phis(e, *id);
        weigh_insts(e, *id);
    }
    VEC_EACH(id, &e->layout) {
        e->blocks[*id].live_in = bitset_new(e->arena, e->globals.count);
        each_use(e, e->block = *id, 0, add_if_from_outside);
    }
    spread_backward(e);
    VEC_EACH(id, &e->layout) {
        BITSET_EACH(index, e->blocks[*id].live_in) {
            ValueInfo *info = &e->values[e->globals.items[index]];
            info->last_rank = e->blocks[*id].rank > info->last_rank ? e->blocks[*id].rank : info->last_rank;
        }
    }
}

static void note_use(Emitter *e, IrValue value, uint32_t position) {
    if (position > e->values[value].last_use) {
        e->values[value].last_use = position;
    }
}

void find_last_uses(Emitter *e) {
    const IrBlock *block = ir_block(e->fn, e->block);
    each_use(e, e->block, e->position, note_use);
    VEC_EACH(succ, &block->succs) {
        BITSET_EACH(index, e->blocks[*succ].live_in) {
            e->values[e->globals.items[index]].last_use = e->position + 2 * block->insts.count;
        }
    }
}
