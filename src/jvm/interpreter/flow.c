#include "jvm/interpreter/flow.h"

#include "classfile/descriptor.h"

// Contexts times bytes of code.
enum { CONTEXT_BUDGET = 1 << 24, CONTEXT_LIMIT = 60000 };

static void push_type(StackEffect *effect, const char *descriptor) {
    effect->pushes = descriptor_slots(descriptor);
    effect->kind = kind_of_type(*descriptor);
}

static uint16_t constant_kind(const ClassFile *file, uint32_t index) {
    switch (class_tag(file, index)) {
    case CONSTANT_INTEGER: return KIND_INT;
    case CONSTANT_LONG: return KIND_LONG;
    case CONSTANT_FLOAT: return KIND_FLOAT;
    case CONSTANT_DOUBLE: return KIND_DOUBLE;
    case CONSTANT_DYNAMIC: return kind_of_type(*class_reference(file, index).descriptor.text);
    default: return KIND_REF;
    }
}

StackEffect stack_effect(const ClassFile *file, const JvmInstruction *instruction) {
    JvmOp op = instruction->op;
    const JvmOpInfo *info = &jvm_ops[op];
    uint32_t pops = 0;
    while (info->pops[pops]) {
        pops++;
    }
    char pushed = info->pushes[0];
    StackEffect effect = {pops, pops + info->stack_change, kind_of_type(pushed == 'A' || pushed == 'N' ? 'L' : pushed)};
    if (op >= JOP_GETSTATIC && op <= JOP_INVOKEDYNAMIC) {
        const char *type = class_reference(file, instruction->operand).descriptor.text;
        if (op == JOP_PUTSTATIC || op == JOP_PUTFIELD) {
            effect.pops += descriptor_slots(type);
        } else {
            effect.pops += op_is_call(op) ? descriptor_parameter_slots(type, &type) : 0;
            push_type(&effect, type);
        }
    } else if (op >= JOP_LDC && op <= JOP_LDC2_W) {
        effect.kind = constant_kind(file, instruction->operand);
    } else if (op == JOP_MULTIANEWARRAY) {
        effect.pops = instruction->second;
    }
    return effect;
}

static uint32_t add_context(Flow *flow, uint32_t parent, uint32_t return_bci) {
    FlowBlock **blocks = ARENA_ARRAY(flow->arena, FlowBlock *, flow->code.instructions.size + 1);
    VEC_PUSH(flow->arena, &flow->contexts, (FlowContext){parent, return_bci, blocks});
    return flow->contexts.count - 1;
}

static uint32_t subroutine_context(Flow *flow, uint32_t context, const JvmInstruction *jsr) {
    uint32_t return_bci = jsr->offset + jsr->size;
    // Code may leave a subroutine by a jump, and come to the same jsr again.
    for (uint32_t outer = context; outer; outer = flow->contexts.items[outer].parent) {
        if (flow->contexts.items[outer].return_bci == return_bci) {
            return outer;
        }
    }
    for (uint32_t i = 1; i < flow->contexts.count; i++) {
        if (flow->contexts.items[i].parent == context && flow->contexts.items[i].return_bci == return_bci) {
            return i;
        }
    }
    return add_context(flow, context, return_bci);
}

void flow_copy(const Flow *flow, FlowState *to, const FlowState *from) {
    if (!to->kinds) {
        to->kinds = ARENA_ARRAY(flow->arena, uint16_t, flow->slot_count);
    }
    to->top = from->top;
    memcpy(to->kinds, from->kinds, from->top * sizeof *to->kinds);
}

void flow_step(Flow *flow, uint32_t context, FlowState *state, const JvmInstruction *instruction) {
    JvmOp op = instruction->op;
    StackEffect effect = stack_effect(&flow->method->owner->file, instruction);
    uint16_t *operands = state->kinds + state->top - effect.pops;
    state->top += effect.pushes - effect.pops;
    if (op_is_store(op)) {
        memmove(state->kinds + instruction->operand, operands, effect.pops * sizeof *operands);
    } else if (op_is_shuffle(op)) {
        uint16_t before[4];
        memcpy(before, operands, effect.pops * sizeof *operands);
        for (uint32_t i = 0; i < effect.pushes; i++) {
            operands[i] = before[jvm_ops[op].pushes[i] - '1'];
        }
    } else if (op_is_jsr(op)) {
        operands[0] = KIND_RETURN + subroutine_context(flow, context, instruction);
    } else {
        for (uint32_t i = 0; i < effect.pushes; i++) {
            operands[i] = i ? KIND_UNUSABLE : effect.kind;
        }
    }
}

static FlowBlock *block_at(Flow *flow, uint32_t context, uint32_t bci) {
    FlowBlock **place = &flow->contexts.items[context].blocks[bci];
    if (!*place) {
        *place = ARENA_NEW(flow->arena, FlowBlock);
        **place = (FlowBlock){.context = context, .bci = bci};
    }
    return *place;
}

FlowBlock *flow_target(Flow *flow, uint32_t context, const FlowState *state, const JvmInstruction *instruction) {
    if (instruction->op == JOP_RET) {
        uint32_t kind = state->kinds[instruction->operand];
        FlowContext left = flow->contexts.items[kind > KIND_RETURN ? kind - KIND_RETURN : context];
        return block_at(flow, left.parent, left.return_bci);
    }
    return block_at(flow, op_is_jsr(instruction->op) ? subroutine_context(flow, context, instruction) : context,
                    instruction->operand);
}

static void merge(Flow *flow, FlowBlock *block, const FlowState *state) {
    bool changed = !block->state.kinds;
    if (changed) {
        flow_copy(flow, &block->state, state);
    }
    uint16_t *kinds = block->state.kinds;
    for (uint32_t i = 0; i < state->top; i++) {
        if (kinds[i] != state->kinds[i] && kinds[i] != KIND_UNUSABLE) {
            kinds[i] = KIND_UNUSABLE;
            changed = true;
        }
    }
    if (changed && !block->is_queued) {
        block->is_queued = true;
        VEC_PUSH(flow->arena, &flow->queue, block);
    }
}

static void merge_handlers(Flow *flow, uint32_t context, FlowState *state, uint32_t bci, bool has_new_locals) {
    for (uint32_t i = 0; i < flow->code.handler_count; i++) {
        ClassHandler handler = class_handler(&flow->code, i);
        if (bci == handler.start || (has_new_locals && bci > handler.start && bci < handler.end)) {
            uint16_t bottom = state->kinds[flow->stack_start];
            state->kinds[flow->stack_start] = KIND_REF;
            merge(flow, block_at(flow, context, handler.target), &(FlowState){flow->stack_start + 1, state->kinds});
            state->kinds[flow->stack_start] = bottom;
        }
    }
}

static void follow_block(Flow *flow, const FlowBlock *block, FlowState *state) {
    uint32_t context = block->context;
    flow_copy(flow, state, &block->state);
    JvmInstruction instruction;
    bool has_new_locals = true;
    for (uint32_t bci = block->bci; jvm_decode(flow->code.instructions, bci, &instruction);) {
        JvmOp op = instruction.op;
        merge_handlers(flow, context, state, bci, has_new_locals);
        has_new_locals = op_is_store(op);
        flow_step(flow, context, state, &instruction);
        if (op_is_jump(op) || op_is_switch(op) || op == JOP_RET) {
            merge(flow, flow_target(flow, context, state, &instruction), state);
        }
        for (uint32_t i = 0; i < instruction.case_count; i++) {
            merge(flow, block_at(flow, context, jvm_case(&instruction, i).target), state);
        }
        bci += instruction.size;
        if (!jvm_op_falls_through(op) || op_is_jsr(op)) {
            return;
        }
        if (bitset_has(flow->block_starts, bci)) {
            merge(flow, block_at(flow, context, bci), state);
            return;
        }
    }
}

// Returns whether control ever does more than fall through.
static bool find_block_starts(Flow *flow) {
    Bytes code = flow->code.instructions;
    flow->block_starts = bitset_new(flow->arena, (uint32_t)code.size + 1);
    bool has_branches = flow->code.handler_count > 0;
    JvmInstruction instruction;
    for (uint32_t bci = 0; bci < code.size && jvm_decode(code, bci, &instruction); bci += instruction.size) {
        if (op_is_jump(instruction.op) || op_is_switch(instruction.op)) {
            bitset_add(flow->block_starts, instruction.operand);
            has_branches = true;
        }
        if (op_is_jsr(instruction.op)) {
            bitset_add(flow->block_starts, bci + instruction.size);
        }
        for (uint32_t i = 0; i < instruction.case_count; i++) {
            bitset_add(flow->block_starts, jvm_case(&instruction, i).target);
        }
    }
    for (uint32_t i = 0; i < flow->code.handler_count; i++) {
        bitset_add(flow->block_starts, class_handler(&flow->code, i).target);
    }
    bitset_add(flow->block_starts, 0);
    return has_branches;
}

static FlowState entry_state(const Flow *flow) {
    const Method *method = flow->method;
    FlowState state = {flow->stack_start, ARENA_ARRAY(flow->arena, uint16_t, flow->slot_count)};
    uint32_t slot = 0;
    if (!method_is_static(method)) {
        state.kinds[slot++] = KIND_REF;
    }
    for (const char *type = method->descriptor_text + 1; *type != ')'; type = descriptor_next(type)) {
        state.kinds[slot] = kind_of_type(*type);
        slot += descriptor_slots(type);
    }
    if (method->access & ACC_SYNCHRONIZED) {
        state.kinds[flow->code.max_locals] = KIND_REF;
    }
    return state;
}

bool flow_analyze(Flow *flow, Arena *arena, const Method *method) {
    *flow = (Flow){.arena = arena, .method = method};
    class_method_code(&method->owner->file, method_member(method), &flow->code);
    flow->stack_start = flow->code.max_locals + ((method->access & ACC_SYNCHRONIZED) != 0);
    flow->slot_count = flow->stack_start + flow->code.max_stack + 2;
    bool has_branches = find_block_starts(flow);
    add_context(flow, 0, 0);
    FlowState state = entry_state(flow);
    merge(flow, block_at(flow, 0, 0), &state);
    while (has_branches && flow->queue.count) {
        FlowBlock *block = VEC_POP(&flow->queue);
        block->is_queued = false;
        follow_block(flow, block, &state);
        if (flow->contexts.count > CONTEXT_LIMIT ||
            (uint64_t)flow->contexts.count * flow->code.instructions.size > CONTEXT_BUDGET) {
            return false;
        }
    }
    return true;
}
