// A method's statements and control flow.
#include "bytecode/method.h"

#include "ir/cfg.h"

// A block's label is its id.
static void jump_to(Method *m, IrBlockId target) { code_jump(m->code, JOP_GOTO, target); }

void method_locate(Method *m, uint32_t position) {
    LineTable *lines = m->lines;
    uint32_t line = position ? int_map_get(&lines->line_of, position) : 0;
    if (line == MAP_ABSENT) {
        VEC_PUSH(lines->arena, &lines->positions, position);
        line = lines->positions.count;
        int_map_put(lines->arena, &lines->line_of, position, line);
    }
    if (line != m->line) {
        code_line(m->code, line <= UINT16_MAX ? (uint16_t)line : 0);
        m->line = line;
    }
}

static void store_local(Method *m, IrValue value) {
    code_store(m->code, jvm_type(ir_type(m->fn, value)), m->slots[m->plan.local_of[value]]);
}

static bool edge_has_moves(const Method *m, IrBlockId to) {
    const IrBlock *block = ir_block(m->fn, to);
    uint32_t edge = block->phis.count ? ir_edge_index(&block->preds, m->block) : 0;
    VEC_EACH(phi, &block->phis) {
        if (plan_needs_move(&m->plan, *phi, edge)) {
            return true;
        }
    }
    return false;
}

// All sources go on the stack before any local changes, so the moves happen at once.
static void take_edge(Method *m, IrBlockId to, IrBlockId next) {
    const IrBlock *block = ir_block(m->fn, to);
    uint32_t edge = block->phis.count ? ir_edge_index(&block->preds, m->block) : 0;
    VEC_EACH(phi, &block->phis) {
        if (plan_needs_move(&m->plan, *phi, edge)) {
            push_value(m, ir_inst(m->fn, *phi)->args[edge]);
        }
    }
    for (uint32_t i = block->phis.count; i-- > 0;) {
        if (plan_needs_move(&m->plan, block->phis.items[i], edge)) {
            store_local(m, block->phis.items[i]);
        }
    }
    if (to != next) {
        jump_to(m, to);
    }
}

static void write_branch(Method *m, const IrInst *branch, const IrBlockId *succs, IrBlockId next) {
    bool moves[] = {edge_has_moves(m, succs[0]), edge_has_moves(m, succs[1])};
    // The side that the conditional jump goes to.
    int far = moves[0] == moves[1] ? succs[0] == next : moves[0];
    if (!moves[far]) {
        jump_if(m, branch, far == 0, succs[far]);
        take_edge(m, succs[!far], next);
        return;
    }
    far = succs[0] != next;
    CodeLabel other = code_label(m->code);
    jump_if(m, branch, far == 0, other);
    take_edge(m, succs[!far], IR_NO_BLOCK);
    code_bind(m->code, other);
    take_edge(m, succs[far], next);
}

static void write_switch(Method *m, const IrInst *inst, const U32Vec *succs) {
    Arena *arena = m->plan.arena;
    CodeLabel *labels = ARENA_ARRAY(arena, CodeLabel, succs->count);
    for (uint32_t i = 0; i < succs->count; i++) {
        labels[i] = edge_has_moves(m, succs->items[i]) ? code_label(m->code) : succs->items[i];
    }
    int32_t *keys = ARENA_ARRAY(arena, int32_t, inst->cases->count);
    CodeLabel *targets = ARENA_ARRAY(arena, CodeLabel, inst->cases->count);
    for (uint32_t i = 0; i < inst->cases->count; i++) {
        keys[i] = inst->cases->items[i].key;
        targets[i] = labels[inst->cases->items[i].successor];
    }
    push_value(m, inst->args[0]);
    code_switch(m->code, keys, targets, inst->cases->count, labels[0]);
    for (uint32_t i = 0; i < succs->count; i++) {
        if (labels[i] != succs->items[i]) {
            code_bind(m->code, labels[i]);
            take_edge(m, succs->items[i], IR_NO_BLOCK);
        }
    }
}

static void write_try(Method *m, const IrBlockId *succs, uint32_t call_start) {
    CodeLabel handler = code_label(m->code);
    code_catch(m->code, call_start, code_size(m->code), handler, JUMP_CLASS);
    take_edge(m, succs[0], IR_NO_BLOCK);
    code_bind_handler(m->code, handler, JUMP_CLASS);
    code_op(m->code, JOP_POP);
    memory_refresh(m, succs[1], 0);
    take_edge(m, succs[1], IR_NO_BLOCK);
}

static void write_end(Method *m, IrBlockId next, uint32_t last_start) {
    const IrInst *end = ir_terminator(m->fn, m->block);
    const U32Vec *succs = &ir_block(m->fn, m->block)->succs;
    switch (end->op) {
    case IR_JUMP: take_edge(m, succs->items[0], next); break;
    case IR_BRANCH: write_branch(m, end, succs->items, next); break;
    case IR_SWITCH: write_switch(m, end, succs); break;
    case IR_TRY: write_try(m, succs->items, last_start); break;
    case IR_RETURN: IR_EACH_ARG(arg, end) { push_value(m, *arg);
        }
        code_op(m->code, end->arg_count ? JOP_IRETURN + jvm_type(ir_type(m->fn, end->args[0])) : JOP_RETURN);
        break;
    default: code_op(m->code, JOP_ACONST_NULL); code_op(m->code, JOP_ATHROW);
    }
}

static bool increment_in_place(Method *m, IrValue value) {
    const IrInst *inst = ir_inst(m->fn, value);
    uint32_t local = m->plan.local_of[value];
    if (inst->op != IR_ADD || inst->type != IR_I32 || local == NO_LOCAL || m->plan.local_of[inst->args[0]] != local) {
        return false;
    }
    const IrInst *step = ir_inst(m->fn, inst->args[1]);
    if (step->op != IR_CONST || step->number != (int16_t)step->number) {
        return false;
    }
    code_iinc(m->code, m->slots[local], (int16_t)step->number);
    return true;
}

static void write_statement(Method *m, IrValue value) {
    const IrInst *inst = ir_inst(m->fn, value);
    if (m->plan.is_nested[value] || inst->op == IR_PARAM || increment_in_place(m, value)) {
        return;
    }
    push_inst(m, inst);
    if (m->plan.local_of[value] != NO_LOCAL) {
        store_local(m, value);
    } else if (inst->type != IR_VOID) {
        code_op(m->code, ir_is_wide(inst->type) ? JOP_POP2 : JOP_POP);
    }
}

// A block that is only fallen into needs no label, and so no frame.
static bool needs_label(const Method *m, IrBlockId id, IrBlockId previous) {
    const U32Vec *preds = &ir_block(m->fn, id)->preds;
    return preds->count > 1 || (preds->count && (preds->items[0] != previous || !code_is_reachable(m->code)));
}

static void write_block(Method *m, IrBlockId id, IrBlockId next) {
    const U32Vec *insts = &ir_block(m->fn, id)->insts;
    if (needs_label(m, id, m->block)) {
        code_bind(m->code, id);
    }
    m->block = id;
    uint32_t start = 0;
    for (uint32_t i = 0; i + 1 < insts->count; i++) {
        start = code_size(m->code);
        write_statement(m, insts->items[i]);
        if (ir_effects(ir_inst(m->fn, insts->items[i])) & IR_MOVES_MEMORY) {
            memory_refresh(m, id, i + 1);
        }
    }
    write_end(m, next, start);
}

static void lay_out_locals(Method *m) {
    uint32_t count = m->plan.locals.count;
    uint32_t next_param = m->cpu_slot + 1;
    m->slots = ARENA_ARRAY(m->plan.arena, uint32_t, count);
    memory_prepare(m);
    for (uint32_t i = 0; i < count; i++) {
        Local local = m->plan.locals.items[i];
        JvmType type = jvm_type(local.type);
        if (i < m->fn->symbol.params.count) {
            m->slots[i] = next_param;
            next_param += jvm_type_slots(type);
        } else if (local.crosses_blocks) {
            static const uint8_t zeros[] = {JOP_ICONST_0, JOP_LCONST_0, JOP_FCONST_0, JOP_DCONST_0, JOP_ACONST_NULL};
            m->slots[i] = code_declare_local(m->code, type_descriptor(local.type));
            code_op(m->code, zeros[type]);
            code_store(m->code, type, m->slots[i]);
        } else {
            m->slots[i] = code_scratch_local(m->code, type);
        }
    }
}

uint32_t method_write(const BytecodeTarget *target, ClassWriter *writer, LineTable *lines, const IrFunction *fn,
                      bool is_virtual) {
    Arena arena = {0};
    Method m = {.target = target, .fn = fn, .plan = plan_method(fn, &arena), .lines = lines, .cpu_slot = is_virtual};
    m.code = code_new(&arena, writer, is_virtual ? ACC_PUBLIC : ACC_STATIC, fn->symbol.name,
                      method_descriptor(&arena, &fn->symbol));
    for (IrBlockId id = 0; id < fn->blocks.count; id++) {
        code_label(m.code);
    }
    lay_out_locals(&m);
    const U32Vec *order = &m.plan.order;
    for (uint32_t i = 0; i < order->count; i++) {
        write_block(&m, order->items[i], i + 1 < order->count ? order->items[i + 1] : IR_NO_BLOCK);
    }
    uint32_t size = code_size(m.code);
    size = size < HUGE_METHOD && code_finish(m.code) ? size : 0;
    arena_free(&arena);
    return size;
}
