// Turns bytecode into the interpreter's instructions, in one pass over the blocks that flow.c found.
//
// A load or a constant emits nothing: the operand stack only notes where the value is. It is copied to its own slot
// when something needs it there, which a call, a jump or a store to its source does.
#include "jvm/interpreter/code.h"
#include "jvm/interpreter/flow.h"

typedef enum { AT_HOME, IN_OTHER_SLOT, IS_CONSTANT, IS_SECOND_HALF } Whereabouts;

typedef struct {
    Whereabouts where;
    uint16_t slot;
    uint16_t kind; // of a constant
    Slot constant;
} Operand;

typedef struct {
    uint32_t insn;
    int32_t *distance; // in a switch's table; null for the instruction's own
    const FlowBlock *target;
} Jump;

typedef struct {
    Arena arena;
    Method *method;
    Flow flow;
    bool wants_maps; // in place of code
    uint16_t *kinds; // if not null, gets those of the slots at the instruction `kinds_index`
    uint32_t kinds_index;
    VEC(Insn) insns;
    VEC(uint16_t) bcis;
    VEC(Jump) jumps;
    VEC(Handler) handlers;
    ByteWriter maps;

    uint32_t context;
    JvmInstruction instruction;
    StackEffect effect;
    FlowState state;   // before the instruction
    uint32_t base;     // the slot of its first operand
    Operand *operands; // by slot
    uint32_t barrier;  // instructions before this one can't be changed, since a jump may come after them
    uint16_t *result;  // the last instruction's destination, if it has one
} Translator;

static void record_map(Translator *tr) {
    if (tr->kinds && tr->insns.count - 1 == tr->kinds_index) {
        memcpy(tr->kinds, tr->state.kinds, tr->state.top * sizeof *tr->kinds);
    }
    for (uint32_t first = 0; first < tr->flow.slot_count; first += 8) {
        uint8_t bits = 0;
        for (uint32_t slot = first; slot < first + 8 && slot < tr->state.top; slot++) {
            bits |= (tr->state.kinds[slot] == KIND_REF && tr->operands[slot].where == AT_HOME) << (slot - first);
        }
        write_bytes(&tr->maps, &bits, 1);
    }
}

static Insn *emit(Translator *tr, Op op, uint32_t a, uint32_t b, uint32_t c) {
    VEC_PUSH(&tr->arena, &tr->insns, (Insn){.op = op, .a = a, .b = b, .c = c});
    VEC_PUSH(&tr->arena, &tr->bcis, tr->instruction.offset);
    if (tr->wants_maps) {
        record_map(tr);
    }
    tr->result = NULL;
    return &VEC_LAST(&tr->insns);
}

static Insn *last_insn(Translator *tr) { return tr->insns.count > tr->barrier ? &VEC_LAST(&tr->insns) : NULL; }

static void emit_move(Translator *tr, uint32_t to, uint32_t from) {
    Insn *last = last_insn(tr);
    if (last && (last->op == OP_MOVE || last->op == OP_MOVE2)) {
        uint16_t *pair = last->moves + (last->op == OP_MOVE ? 0 : 2);
        pair[0] = to;
        pair[1] = from;
        last->op++;
    } else {
        emit(tr, OP_MOVE, to, from, 0);
    }
}

static void copy_operand(Translator *tr, uint32_t to, uint32_t position) {
    const Operand *operand = &tr->operands[position];
    uint32_t from = operand->where == IN_OTHER_SLOT ? operand->slot : position;
    if (operand->where == IS_CONSTANT) {
        emit(tr, OP_CONSTANT, to, operand->kind, 0)->value = operand->constant;
    } else if (operand->where != IS_SECOND_HALF && from != to) {
        emit_move(tr, to, from);
    }
}

static void bring_home(Translator *tr, uint32_t start, uint32_t end) {
    for (uint32_t position = start; position < end; position++) {
        if (tr->operands[position].where != IS_SECOND_HALF) {
            copy_operand(tr, position, position);
            tr->operands[position].where = AT_HOME;
        }
    }
}

// A slot that holds the operand.
static uint32_t use(Translator *tr, uint32_t position) {
    if (tr->operands[position].where == IS_CONSTANT) {
        bring_home(tr, position, position + 1);
    }
    return tr->operands[position].where == IN_OTHER_SLOT ? tr->operands[position].slot : position;
}

static void push(Translator *tr, Operand operand) {
    tr->operands[tr->base] = operand;
    tr->operands[tr->base + 1].where = IS_SECOND_HALF;
}

// The last instruction leaves the bytecode's result in the slot that `destination` names.
static void push_result(Translator *tr, uint16_t *destination) {
    push(tr, (Operand){.where = AT_HOME});
    tr->result = tr->effect.pushes ? destination : NULL;
}

static Insn *emit_result(Translator *tr, Op op, uint32_t b, uint32_t c) {
    Insn *insn = emit(tr, op, tr->base, b, c);
    push_result(tr, &insn->a);
    return insn;
}

static bool is_last_result(const Translator *tr, uint32_t position) {
    return tr->result && *tr->result == position && tr->operands[position].where == AT_HOME;
}

static void save_readers_of(Translator *tr, uint32_t local) {
    for (uint32_t position = tr->flow.stack_start; position < tr->base; position++) {
        if (tr->operands[position].where == IN_OTHER_SLOT && tr->operands[position].slot == local) {
            bring_home(tr, position, position + 1);
        }
    }
}

static void translate_store(Translator *tr) {
    uint32_t local = tr->instruction.operand;
    save_readers_of(tr, local);
    if (tr->effect.pops == 2) {
        save_readers_of(tr, local + 1);
    }
    if (is_last_result(tr, tr->base)) {
        *tr->result = local;
        tr->result = NULL;
    } else {
        copy_operand(tr, local, tr->base);
    }
}

static void translate_shuffle(Translator *tr) {
    JvmOp op = tr->instruction.op;
    uint32_t base = tr->base;
    uint32_t count = tr->effect.pops;
    if (op == JOP_DUP || op == JOP_DUP2) {
        for (uint32_t i = base; i < base + count; i++) {
            bool is_home = tr->operands[i].where == AT_HOME;
            tr->operands[i + count] = is_home ? (Operand){.where = IN_OTHER_SLOT, .slot = i} : tr->operands[i];
        }
        return;
    }
    // A swap is a dup_x1 whose top is dropped. All move up, and then the top ones are copied to the bottom.
    uint32_t extra = op == JOP_SWAP ? 1 : tr->effect.pushes - count;
    bring_home(tr, base, base + count);
    for (uint32_t i = count + extra; i-- > 0;) {
        uint32_t from = base + (i >= extra ? i - extra : i + count);
        copy_operand(tr, base + i, from);
        tr->operands[base + i] = tr->operands[from];
    }
    tr->result = NULL;
}

static void jump_to(Translator *tr, const FlowBlock *target, int32_t *distance) {
    VEC_PUSH(&tr->arena, &tr->jumps, (Jump){tr->insns.count - 1, distance, target});
}

static FlowBlock *jump_target(Translator *tr) {
    return flow_target(&tr->flow, tr->context, &tr->state, &tr->instruction);
}

static bool jumps_back(const JvmInstruction *instruction) {
    bool back = instruction->op == JOP_RET || (uint32_t)instruction->operand <= instruction->offset;
    for (uint32_t i = 0; i < instruction->case_count; i++) {
        back |= jvm_case(instruction, i).target <= instruction->offset;
    }
    return back;
}

static void prepare_to_branch(Translator *tr) {
    bring_home(tr, tr->flow.stack_start, tr->base);
    if (jumps_back(&tr->instruction)) {
        emit(tr, OP_POLL, TURNS_PER_REPORT, 0, 0);
    }
}

static void translate_condition(Translator *tr) {
    enum { FORMS = OP_IF_NE - OP_IF_EQ };
    JvmOp op = tr->instruction.op;
    prepare_to_branch(tr);
    const Operand *second = &tr->operands[tr->base + 1];
    Op compare = OP_IF_EQ + FORMS * ((op - JOP_IFEQ) % 6);
    if (op <= JOP_IFLE && is_last_result(tr, tr->base) && last_insn(tr)->op == OP_LCMP) {
        last_insn(tr)->op = compare + (OP_IF_LONG_EQ - OP_IF_EQ);
        last_insn(tr)->a = 0;
        tr->result = NULL;
    } else if (op <= JOP_IFLE || (op <= JOP_IF_ICMPLE && second->where == IS_CONSTANT)) {
        emit(tr, compare + 1, 0, use(tr, tr->base), 0)->y = op <= JOP_IFLE ? 0 : second->constant.i;
    } else if (op <= JOP_IF_ACMPNE) {
        uint32_t left = use(tr, tr->base);
        uint32_t right = use(tr, tr->base + 1);
        emit(tr, op <= JOP_IF_ICMPLE ? compare : op == JOP_IF_ACMPEQ ? OP_IF_SAME : OP_IF_NOT_SAME, 0, left, right);
    } else {
        emit(tr, op == JOP_IFNULL ? OP_IF_NULL : OP_IF_NOT_NULL, 0, use(tr, tr->base), 0);
    }
    jump_to(tr, jump_target(tr), NULL);
}

static void translate_switch(Translator *tr) {
    const JvmInstruction *instruction = &tr->instruction;
    bool is_table = instruction->op == JOP_TABLESWITCH;
    size_t size =
        sizeof(SwitchTable) + instruction->case_count * (is_table ? 2 : 3) * sizeof(int32_t) + sizeof(uint32_t);
    SwitchTable *table = tr->wants_maps ? arena_alloc(&tr->arena, 1, size) : class_alloc(tr->method->owner, 1, size);
    table->first = instruction->second;
    table->count = instruction->case_count;
    table->hits = (uint32_t *)table->entries + table->count * (is_table ? 1 : 2);
    prepare_to_branch(tr);
    emit(tr, is_table ? OP_TABLESWITCH : OP_LOOKUPSWITCH, 0, use(tr, tr->base), 0)->pointer = table;
    jump_to(tr, jump_target(tr), &table->otherwise);
    int32_t *entry = table->entries;
    for (uint32_t i = 0; i < table->count; i++) {
        JvmCase each = jvm_case(instruction, i);
        if (!is_table) {
            *entry++ = each.key;
        }
        jump_to(tr, tr->flow.contexts.items[tr->context].blocks[each.target], entry++);
    }
}

static void translate_return(Translator *tr) {
    const Method *method = tr->method;
    uint32_t value = tr->effect.pops ? use(tr, tr->base) : 0;
    if (method->access & ACC_SYNCHRONIZED) {
        emit(tr, OP_UNLOCK, tr->flow.code.max_locals, 0, 0);
    }
    // javac never returns a value that is too wide for its type, but other code may.
    const char *narrow = strchr("ZBCS", method->result_type);
    if (narrow && !method->owner->is_trusted) {
        Op op = *narrow == 'Z' ? OP_IAND_K : *narrow == 'B' ? OP_I2B : *narrow == 'C' ? OP_I2C : OP_I2S;
        emit(tr, op, tr->base, value, 0)->value.i = 1;
        value = tr->base;
    }
    emit(tr, tr->effect.pops ? OP_RETURN : OP_RETURN_VOID, 0, value, 0);
}

static void translate_call(Translator *tr) {
    uint32_t first = tr->effect.pops ? use(tr, tr->base) : tr->base;
    bring_home(tr, tr->base + 1, tr->state.top);
    push_result(tr, &emit(tr, OP_RESOLVE, tr->base, tr->base, first)->b);
}

static Slot simple_constant(const JvmInstruction *instruction) {
    JvmOp op = instruction->op;
    Slot value = {.j = 0};
    if (op >= JOP_BIPUSH) {
        value.i = instruction->operand;
    } else if (op >= JOP_DCONST_0) {
        value.d = op - JOP_DCONST_0;
    } else if (op >= JOP_FCONST_0) {
        value.f = (float)(op - JOP_FCONST_0);
    } else if (op >= JOP_LCONST_0) {
        value.j = op - JOP_LCONST_0;
    } else if (op != JOP_ACONST_NULL) {
        value.i = (int32_t)op - JOP_ICONST_0;
    }
    return value;
}

static void translate_ldc(Translator *tr) {
    const ClassFile *file = &tr->method->owner->file;
    if (class_tag(file, tr->instruction.operand) > CONSTANT_DOUBLE) {
        emit_result(tr, OP_RESOLVE, tr->effect.kind, 0);
        return;
    }
    uint64_t bits = class_number(file, tr->instruction.operand);
    Slot value = tr->effect.pushes == 2 ? (Slot){.j = (int64_t)bits} : (Slot){.i = (int32_t)bits};
    push(tr, (Operand){.where = IS_CONSTANT, .kind = tr->effect.kind, .constant = value});
}

// The place of the operand after the one that starts at `position` in the bytecode's list of pops.
static uint32_t next_operand(const Translator *tr, uint32_t position) {
    return position + (jvm_ops[tr->instruction.op].pops[position - tr->base + 1] == '-' ? 2 : 1);
}

static void translate_integer_op(Translator *tr, Op op) {
    uint32_t left = use(tr, tr->base);
    uint32_t second = next_operand(tr, tr->base);
    Operand right = tr->operands[second];
    int64_t number = tr->state.top - second == 2 ? right.constant.j : right.constant.i;
    bool divides = tr->instruction.op >= JOP_IDIV && tr->instruction.op <= JOP_LREM;
    if (right.where == IS_CONSTANT && !(divides && (number == 0 || number == -1))) {
        emit_result(tr, op + 1, left, 0)->value = right.constant;
    } else {
        emit_result(tr, op, left, use(tr, second));
    }
}

static void translate_plain_op(Translator *tr, Op op) {
    uint32_t slots[3] = {0};
    uint32_t count = 0;
    for (uint32_t position = tr->base; position < tr->state.top; position = next_operand(tr, position)) {
        slots[count++] = use(tr, position);
    }
    if (tr->effect.pushes) {
        emit_result(tr, op, slots[0], slots[1]);
    } else {
        emit(tr, op, slots[2], slots[0], slots[1]);
    }
}

static void translate_by_table(Translator *tr) {
    static const uint8_t plain_ops[JVM_OP_COUNT] = {[JOP_FALOAD] = OP_IALOAD,
                                                    [JOP_DALOAD] = OP_LALOAD,
                                                    [JOP_FASTORE] = OP_IASTORE,
                                                    [JOP_DASTORE] = OP_LASTORE,
                                                    [JOP_SASTORE] = OP_CASTORE,
                                                    [JOP_GETSTATIC] = OP_RESOLVE,
                                                    [JOP_GETFIELD] = OP_RESOLVE,
                                                    [JOP_NEW] = OP_RESOLVE,
                                                    [JOP_NEWARRAY] = OP_RESOLVE,
                                                    [JOP_ANEWARRAY] = OP_RESOLVE,
                                                    [JOP_INSTANCEOF] = OP_RESOLVE,
#define X(name) [JOP_##name] = OP_##name,
                                                    PLAIN_OPS(X)};
    static const uint8_t integer_ops[JVM_OP_COUNT] = {INTEGER_OPS(X)};
#undef X
    JvmOp op = tr->instruction.op;
    if (op_is_load(op)) {
        push(tr, (Operand){.where = IN_OTHER_SLOT, .slot = tr->instruction.operand});
    } else if (op_is_store(op)) {
        translate_store(tr);
    } else if (op <= JOP_SIPUSH) {
        push(tr,
             (Operand){.where = IS_CONSTANT, .kind = tr->effect.kind, .constant = simple_constant(&tr->instruction)});
    } else if (op_is_call(op)) {
        translate_call(tr);
    } else if (integer_ops[op]) {
        translate_integer_op(tr, integer_ops[op]);
    } else if (plain_ops[op]) {
        translate_plain_op(tr, plain_ops[op]);
    } else if (op_is_shuffle(op)) {
        translate_shuffle(tr);
    } else if (op_is_jump(op)) {
        translate_condition(tr);
    } else {
        translate_return(tr);
    }
}

static void translate_instruction(Translator *tr) {
    const JvmInstruction *instruction = &tr->instruction;
    switch (instruction->op) {
    case JOP_NOP:
    case JOP_POP:
    case JOP_POP2: break;
    case JOP_LDC:
    case JOP_LDC_W:
    case JOP_LDC2_W: translate_ldc(tr); break;
    case JOP_IINC:
        save_readers_of(tr, instruction->operand);
        emit(tr, OP_IADD_K, instruction->operand, instruction->operand, 0)->value.i = instruction->second;
        break;
    case JOP_GOTO:
    case JOP_GOTO_W:
    case JOP_JSR:
    case JOP_JSR_W:
    case JOP_RET:
        bring_home(tr, tr->flow.stack_start, tr->base);
        emit(tr, jumps_back(instruction) ? OP_LOOP : OP_GOTO, TURNS_PER_REPORT, 0, 0);
        jump_to(tr, jump_target(tr), NULL);
        break;
    case JOP_TABLESWITCH:
    case JOP_LOOKUPSWITCH: translate_switch(tr); break;
    case JOP_PUTSTATIC: emit(tr, OP_RESOLVE, use(tr, tr->base), 0, 0); break;
    case JOP_PUTFIELD: {
        uint32_t object = use(tr, tr->base);
        emit(tr, OP_RESOLVE, use(tr, tr->base + 1), object, 0);
        break;
    }
    case JOP_CHECKCAST: emit(tr, OP_RESOLVE, 0, use(tr, tr->base), 0); break;
    case JOP_MULTIANEWARRAY:
        bring_home(tr, tr->base, tr->state.top);
        emit_result(tr, OP_RESOLVE, tr->base, instruction->second);
        break;
    default: translate_by_table(tr);
    }
}

// `firsts` gets, for each bci that is reached, the index of its first instruction.
static void translate_block(Translator *tr, FlowBlock *block, uint32_t *firsts) {
    block->label = tr->barrier = tr->insns.count;
    tr->result = NULL;
    flow_copy(&tr->flow, &tr->state, &block->state);
    for (uint32_t position = tr->flow.stack_start; position < tr->state.top; position++) {
        tr->operands[position].where = AT_HOME;
    }
    uint32_t bci = block->bci;
    do {
        firsts[bci] = tr->insns.count + 1;
        jvm_decode(tr->flow.code.instructions, bci, &tr->instruction);
        tr->effect = stack_effect(&tr->method->owner->file, &tr->instruction);
        tr->base = tr->state.top - tr->effect.pops;
        translate_instruction(tr);
        if (!jvm_op_falls_through(tr->instruction.op) || op_is_jsr(tr->instruction.op)) {
            return;
        }
        if (tr->wants_maps || tr->flow.contexts.count > 1) { // a ret needs to know what its local holds
            flow_step(&tr->flow, tr->context, &tr->state, &tr->instruction);
        } else {
            tr->state.top = tr->base + tr->effect.pushes;
        }
        bci += tr->instruction.size;
    } while (!bitset_has(tr->flow.block_starts, bci));
    bring_home(tr, tr->flow.stack_start, tr->state.top);
}

static void translate_context(Translator *tr) {
    const ClassCode *code = &tr->flow.code;
    uint32_t size = (uint32_t)code->instructions.size;
    FlowBlock **blocks = tr->flow.contexts.items[tr->context].blocks;
    uint32_t *firsts = ARENA_ARRAY(&tr->arena, uint32_t, size + 1); // one more than each index, so that 0 is none
    BITSET_EACH(bci, tr->flow.block_starts) {
        if (blocks[bci]) {
            translate_block(tr, blocks[bci], firsts);
        }
    }
    firsts[size] = tr->insns.count + 1;
    for (uint32_t bci = size; code->handler_count && bci-- > 0;) {
        firsts[bci] = firsts[bci] ? firsts[bci] : firsts[bci + 1];
    }
    for (uint32_t i = 0; i < code->handler_count; i++) {
        ClassHandler handler = class_handler(code, i);
        if (blocks[handler.target]) {
            VEC_PUSH(&tr->arena, &tr->handlers,
                     (Handler){firsts[handler.start] - 1, firsts[handler.end] - 1, blocks[handler.target]->label,
                               handler.exception_class, false});
        }
    }
}

// Returns what is wrong, or null.
static const char *translate(Translator *tr) {
    if (!flow_analyze(&tr->flow, &tr->arena, tr->method)) {
        return "its subroutines nest in too many ways";
    }
    if (tr->flow.slot_count > FRAME_SLOT_LIMIT) {
        return "it has too many locals and operands";
    }
    tr->maps.arena = &tr->arena;
    tr->operands = ARENA_ARRAY(&tr->arena, Operand, tr->flow.slot_count);
    if (tr->method->access & ACC_SYNCHRONIZED) {
        flow_copy(&tr->flow, &tr->state, &tr->flow.contexts.items[0].blocks[0]->state);
        emit(tr, OP_LOCK, tr->flow.code.max_locals, method_is_static(tr->method), 0);
    }
    for (; tr->context < tr->flow.contexts.count; tr->context++) {
        translate_context(tr);
    }
    VEC_EACH(jump, &tr->jumps) {
        int32_t *distance = jump->distance ? jump->distance : &tr->insns.items[jump->insn].x;
        *distance = ((int32_t)jump->target->label - (int32_t)jump->insn) * (int32_t)sizeof(Insn);
    }
    return NULL;
}

static Body *make_body(const Translator *tr) {
    size_t insns_size = tr->insns.count * sizeof(Insn);
    size_t handlers_size = tr->handlers.count * sizeof(Handler);
    size_t bcis_size = tr->insns.count * sizeof(uint16_t);
    Body *body = class_alloc(tr->method->owner, 1, sizeof(Body) + insns_size + handlers_size + bcis_size);
    char *rest = (char *)body->insns + insns_size;
    *body = (Body){.count = tr->insns.count,
                   .calls_left = options.compile_threshold,
                   .handler_count = tr->handlers.count,
                   .lock_slot = tr->flow.code.max_locals,
                   .stack_start = tr->flow.stack_start,
                   .slot_count = tr->flow.slot_count,
                   .bytecode = tr->flow.code.instructions.data,
                   .handlers = handlers_size ? memcpy(rest, tr->handlers.items, handlers_size) : NULL,
                   .bcis = memcpy(rest + handlers_size, tr->bcis.items, bcis_size)};
    memcpy(body->insns, tr->insns.items, insns_size);
    return body;
}

Body *translate_method(Method *method, const char **problem) {
    Translator tr = {.method = method};
    *problem = translate(&tr);
    Body *body = *problem ? NULL : make_body(&tr);
    arena_free(&tr.arena);
    return body;
}

const uint16_t *translate_slot_kinds(Method *method, uint32_t index, Arena *arena) {
    uint16_t *kinds = ARENA_ARRAY(arena, uint16_t, method->body->slot_count);
    Translator tr = {.method = method, .wants_maps = true, .kinds = kinds, .kinds_index = index};
    translate(&tr);
    arena_free(&tr.arena);
    return kinds;
}

const uint8_t *translate_ref_maps(Method *method) {
    Translator tr = {.method = method, .wants_maps = true};
    translate(&tr);
    const uint8_t *maps = memcpy(class_alloc(method->owner, tr.maps.size, 1), tr.maps.data, tr.maps.size);
    arena_free(&tr.arena);
    return maps;
}
