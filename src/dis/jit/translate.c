// Turns a unit into IR. An instruction with no rule here is a call to the interpreter's own operation.
#include "dis/jit/unit.h"
#include "dis/operations.h"
#include "dis/text.h"
#include "ir/cfg.h"

#include <math.h>

enum { TURNS_PER_LOOP = 8, STEPS_PER_FUEL = 6, SWITCH_LIMIT = 512 };

static IrBlockId block_of(const Unit *u, uint32_t number) { return u->steps[number]->block; }

static void translate_nothing(Unit *u, int detail) { (void)u, (void)detail; }

// A way back burns fuel, in a block of its own.
static IrBlockId way_to(Unit *u, const Instruction *target) {
    IrBlockId block = block_of(u, number_of(u, target));
    if (target > u->pc) {
        return block;
    }
    const Instruction *pc = u->pc;
    IrBlockId way = ir_block_new(u->b.fn), from = switch_to(u, way);
    ir_block(u->b.fn, way)->frequency = ir_block(u->b.fn, from)->frequency;
    ir_inherit(&u->vars, way, from);
    u->pc = target;
    IrBlockId enough = burn_fuel(u, false);
    ir_jump(&u->b, block);
    u->b.block = enough;
    ir_jump(&u->b, block);
    u->pc = pc;
    u->b.block = from;
    return way;
}

static void translate_jump(Unit *u, int detail) {
    (void)detail;
    ir_jump(&u->b, way_to(u, u->pc->target));
}

static void translate_branch(Unit *u, int detail) {
    (void)detail;
    IrValue test = branch_test(u);
    ir_branch(&u->b, test, way_to(u, u->pc->target), way_to(u, u->pc + 1));
}

static const int32_t *range_of(Table table, uint32_t index) { return at(table.entries + index * table.stride); }

// Whether its ranges are in order, and few enough numbers to list.
static bool suits_switch(const Unit *u, const Instruction *pc) {
    Table table;
    bool suits = find_table(u, pc, &table);
    int64_t total = 0, least = INT32_MIN;
    for (uint32_t i = 0; suits && i < table.count; least = range_of(table, i++)[1]) {
        const int32_t *range = range_of(table, i);
        suits = range[0] >= least && range[1] > range[0] && (total += (int64_t)range[1] - range[0]) <= SWITCH_LIMIT;
    }
    return suits;
}

static void translate_case(Unit *u, int detail) {
    (void)detail;
    Table table;
    find_table(u, u->pc, &table);
    ir_switch(&u->b, operand_get(u, DIS_SOURCE), block_of(u, table_target(table, table.count)));
    for (uint32_t i = 0; i < table.count; i++) {
        for (int32_t key = range_of(table, i)[0]; key < range_of(table, i)[1]; key++) {
            ir_add_case(u->b.fn, u->b.block, key, block_of(u, table_target(table, i)));
        }
    }
}

typedef struct {
    Translator *translate;
    uint8_t detail;
} Rule;

#define INTEGER_RULES(S)                                                                                               \
    [DIS_MOV##S] = {translate_move, 0}, [DIS_ADD##S] = {translate_binary, IR_ADD},                                     \
    [DIS_SUB##S] = {translate_binary, IR_SUB}, [DIS_MUL##S] = {translate_binary, IR_MUL},                              \
    [DIS_AND##S] = {translate_binary, IR_AND}, [DIS_OR##S] = {translate_binary, IR_OR},                                \
    [DIS_XOR##S] = {translate_binary, IR_XOR}, [DIS_SHL##S] = {translate_binary, IR_SHL},                              \
    [DIS_SHR##S] = {translate_binary, IR_SAR}, [DIS_DIV##S] = {translate_division, IR_DIV},                            \
    [DIS_MOD##S] = {translate_division, IR_REM}
#define BRANCH_RULES(S)                                                                                                \
    [DIS_BEQ##S] = {translate_branch, IR_EQ}, [DIS_BNE##S] = {translate_branch, IR_NE},                                \
    [DIS_BLT##S] = {translate_branch, IR_LT}, [DIS_BLE##S] = {translate_branch, IR_LE},                                \
    [DIS_BGT##S] = {translate_branch, IR_GT}, [DIS_BGE##S] = {translate_branch, IR_GE}
#define LIST_RULES(S, shape) [DIS_HEAD##S] = {translate_head, shape}, [DIS_CONS##S] = {translate_cons, shape}

static const Rule rules[DIS_OPCODE_COUNT] = {
    INTEGER_RULES(B),
    INTEGER_RULES(W),
    INTEGER_RULES(L),
    BRANCH_RULES(B),
    BRANCH_RULES(W),
    BRANCH_RULES(L),
    BRANCH_RULES(F),
    BRANCH_RULES(C),
    LIST_RULES(B, SHAPE_EMPTY),
    LIST_RULES(W, SHAPE_EMPTY),
    LIST_RULES(L, SHAPE_EMPTY),
    LIST_RULES(F, SHAPE_EMPTY),
    LIST_RULES(P, SHAPE_POINTER),
    [DIS_LSRW] = {translate_binary, IR_SHR},
    [DIS_LSRL] = {translate_binary, IR_SHR},
    [DIS_ADDF] = {translate_binary, IR_ADD},
    [DIS_SUBF] = {translate_binary, IR_SUB},
    [DIS_MULF] = {translate_binary, IR_MUL},
    [DIS_DIVF] = {translate_binary, IR_DIV},
    [DIS_NEGF] = {translate_unary, IR_NEG},
    [DIS_MOVF] = {translate_move, 0},
    [DIS_MOVPC] = {translate_move, 0},
    [DIS_CVTBW] = {translate_move, 0},
    [DIS_CVTWB] = {translate_move, 0},
    [DIS_CVTWL] = {translate_unary, IR_SEXT},
    [DIS_CVTLW] = {translate_unary, IR_LOW},
    [DIS_CVTWF] = {translate_unary, IR_CONVERT},
    [DIS_CVTLF] = {translate_unary, IR_CONVERT},
    [DIS_CVTFW] = {translate_rounding, 0},
    [DIS_CVTFL] = {translate_rounding, 0},
    [DIS_LEA] = {translate_address, 0},
    [DIS_MOVP] = {translate_pointer_move, 0},
    [DIS_MOVM] = {translate_copy, 0},
    [DIS_MOVMP] = {translate_copy, 0},
    [DIS_LENA] = {translate_length, KIND_ARRAY},
    [DIS_LENC] = {translate_length, KIND_STRING},
    [DIS_INDX] = {translate_index, 0},
    [DIS_INDB] = {translate_index, 1},
    [DIS_INDW] = {translate_index, 4},
    [DIS_INDL] = {translate_index, 8},
    [DIS_INDF] = {translate_index, 8},
    [DIS_INDC] = {translate_character, 0},
    [DIS_INSC] = {translate_character_change, 0},
    [DIS_TAIL] = {translate_tail, 0},
    [DIS_NEW] = {translate_new, 0},
    [DIS_NEWZ] = {translate_new, 0},
    [DIS_FRAME] = {translate_frame, 0},
    [DIS_CALL] = {translate_call, 0},
    [DIS_MFRAME] = {translate_module_frame, 0},
    [DIS_MCALL] = {translate_module_call, 0},
    [DIS_RET] = {translate_return, 0},
    [DIS_JMP] = {translate_jump, 0},
    [DIS_CASE] = {translate_case, 0},
    [DIS_NOP] = {translate_nothing, 0},
    [DIS_RUNT] = {translate_nothing, 0},
    [DIS_ECLR] = {translate_nothing, 0},
};

IrValue branch_test(Unit *u) {
    IrCondition condition = rules[u->pc->opcode].detail;
    IrValue left = operand_get(u, DIS_SOURCE), right = operand_get(u, DIS_MIDDLE), zero = ir_i32(&u->b, 0);
    if (role_of(u->pc, DIS_SOURCE) == 'P' && left != zero && right != zero) {
        left = condition == IR_EQ || condition == IR_NE ? CALL_C(u, IR_I32, IR_READS, jit_strings_differ, left, right)
                                                        : CALL_C(u, IR_I32, IR_READS, string_compare, left, right);
        right = zero;
    } else if (role_of(u->pc, DIS_SOURCE) == 'P') { // against nil, the length decides
        left = left == zero ? zero : word_get(u, left, offsetof(StringHead, length), ALIAS_STRING);
        right = right == zero ? zero : word_get(u, right, offsetof(StringHead, length), ALIAS_STRING);
    }
    return ir_compare(&u->b, condition, left, right);
}

bool is_plain(const Instruction *pc) {
    static Translator *const plain[] = {
        translate_move,         translate_binary, translate_division, translate_unary,     translate_rounding,
        translate_pointer_move, translate_length, translate_index,    translate_character, translate_head,
        translate_tail,         translate_branch, translate_jump};
    size_t i = 0;
    while (i < COUNT_OF(plain) && plain[i] != rules[pc->opcode].translate) {
        i++;
    }
    return i < COUNT_OF(plain);
}

void translate_by_rule(Unit *u) { rules[u->pc->opcode].translate(u, rules[u->pc->opcode].detail); }

static bool has_rule(const Unit *u, const Instruction *pc) {
    switch (pc->opcode) {
    case DIS_LEA: return pc->modes[DIS_SOURCE] != DIS_IMMEDIATE;
    case DIS_NEW:
    case DIS_NEWZ: return shapes[pc->type].size + sizeof(Header) <= TINY_LIMIT;
    case DIS_MOVM:
    case DIS_MOVMP: return operand_size(pc, DIS_SOURCE) <= COPY_LIMIT && operand_size(pc, DIS_SOURCE) % 4 == 0;
    case DIS_CASE: return suits_switch(u, pc);
    default: return rules[pc->opcode].translate;
    }
}

bool is_barrier(const Unit *u, const Instruction *pc) {
    return pc->opcode == DIS_CALL || pc->opcode == DIS_MCALL || rules[pc->opcode].translate == translate_copy ||
           !has_rule(u, pc);
}

static IrValue operand_pointer(Unit *u, int operand) {
    return u->pc->modes[operand] == DIS_IMMEDIATE ? host_address(u, &u->pc->values[operand])
                                                  : place_pointer(u, place_of(u, operand));
}

// Goes to whichever instruction a table gave. The interpreter takes any that wasn't foreseen.
static void follow_table(Unit *u, const Step *step, IrValue next) {
    IrBlockId other = ir_block_new(u->b.fn);
    ir_switch(&u->b, next, other);
    bool *is_target = ARENA_ARRAY(u->arena, bool, u->module->file.code.count);
    VEC_EACH(number, &step->successors) {
        is_target[*number] = true;
    }
    VEC_EACH(number, &u->order) {
        if (is_target[*number]) {
            ir_add_case(u->b.fn, u->b.block, (int32_t)*number, block_of(u, *number));
        }
    }
    u->b.block = other;
    stop(u);
}

// These always go on to the next instruction, and leave no scratch memory.
static bool is_tidy(DisOpcode opcode) {
    switch (opcode) {
    case DIS_ADDC:
    case DIS_SLICEC:
    case DIS_SLICEA:
    case DIS_SLICELA:
    case DIS_CVTWC:
    case DIS_CVTLC:
    case DIS_MOVM:
    case DIS_MOVMP:
    case DIS_CONSM:
    case DIS_CONSMP:
    case DIS_HEADM:
    case DIS_HEADMP:
    case DIS_NEWA:
    case DIS_NEWAZ: return true;
    default: return false;
    }
}

static IrValue call_operation(Unit *u, Operation *direct) {
    IrValue source = operand_pointer(u, DIS_SOURCE), middle = operand_pointer(u, DIS_MIDDLE);
    IrValue destination = operand_pointer(u, DIS_DESTINATION), pc = host_address(u, u->pc);
    if (!direct) {
        return CALL_C(u, IR_I32, EFFECTS, jit_operate, pc, source, middle, destination);
    }
    host_put(u, running_thread(u), offsetof(Thread, pc), ALIAS_RECORD, host_address(u, u->pc + 1));
    return CALL_C(u, IR_VOID, EFFECTS, direct, pc, source, middle, destination);
}

static void translate_operation(Unit *u, const Step *step) {
    IrValue next = call_operation(u, is_tidy(u->pc->opcode) ? operations[u->pc->opcode] : NULL);
    reload_after(u);
    if (!step->runs_on) {
        follow_table(u, step, next);
    } else if (!is_tidy(u->pc->opcode)) {
        stop_if(u, IR_LT, next, ir_i32(&u->b, 0));
    }
}

// An index that is past what was foreseen is left to the operation.
static void translate_goto(Unit *u, const Step *step) {
    IrValue index = operand_get(u, DIS_SOURCE);
    IrBlockId other = ir_block_new(u->b.fn);
    ir_switch(&u->b, index, other);
    for (uint32_t i = 0; i < step->successors.count; i++) {
        ir_add_case(u->b.fn, u->b.block, (int32_t)i, block_of(u, step->successors.items[i]));
    }
    ir_inherit(&u->vars, other, u->b.block);
    u->b.block = other;
    call_operation(u, NULL);
    stop(u);
}

// Returns whether the code runs on into the next instruction.
static bool translate_instruction(Unit *u, const Step *step) {
    if (u->pc->opcode == DIS_GOTO) {
        translate_goto(u, step);
    } else if (!has_rule(u, u->pc)) {
        translate_operation(u, step);
    } else if (!translate_handover(u)) {
        translate_by_rule(u);
    }
    return step->runs_on;
}

static void translate_block(Unit *u, uint32_t number) {
    u->b.block = block_of(u, number);
    u->pc = &u->module->code[number];
    if (u->steps[number]->burns_fuel) {
        join(u, burn_fuel(u, false));
    }
    while (translate_instruction(u, u->steps[number_of(u, u->pc)])) {
        if (u->steps[number_of(u, ++u->pc)]->starts_block) {
            ir_jump(&u->b, block_of(u, number_of(u, u->pc)));
            return;
        }
    }
}

static void translate_entry(Unit *u) {
    ir_block(u->b.fn, 0)->frequency = 1;
    u->pc = &u->module->code[u->entry];
    u->fp = ir_param(&u->b, FRAME_WORD);
    u->mp = ir_param(&u->b, DATA_WORD);
    ir_write(&u->vars, 0, FUEL_VARIABLE, ir_param(&u->b, FUEL_WORD));
    u->region = ir_emit(&u->b, (IrInst){.op = IR_THREAD, .type = IR_I64});
    join(u, burn_fuel(u, true));
    reload_slots(u, &u->steps[u->entry]->live);
    ir_jump(&u->b, block_of(u, u->entry));
}

static Unit unit_at(Arena *arena, uint32_t entry) {
    return (Unit){.arena = arena,
                  .module = running->instance->module,
                  .data = running->instance->data,
                  .entry = entry,
                  .frame_type = frame_current(running)->type,
                  .frame_alias = ALIAS_FRAME};
}

uint32_t jit_measure(uint32_t entry) {
    Arena arena = {0};
    Unit u = unit_at(&arena, entry);
    find_steps(&u);
    arena_free(&arena);
    return u.order.count;
}

IrFunction *jit_translate(Arena *arena, uint32_t entry, uint32_t *entry_fuel) {
    static const uint8_t types[] = {IR_I64, IR_I64, IR_I32};
    Unit u = unit_at(arena, entry);
    if (!find_flow(&u)) {
        return NULL;
    }
    *entry_fuel = u.entry_fuel = CALL_FUEL + u.order.count / STEPS_PER_FUEL;
    IrSymbol symbol = {u.module->file.name, arena_printf(arena, "at%u", entry),
                       IR_LINK_FUNCTION,    IR_ANY_EFFECT,
                       {types, WORD_COUNT}, {types + FUEL_WORD, 1}};
    IrFunction *fn = u.b.fn = ir_function_new(arena, symbol);
    u.vars = (IrVariables){.fn = fn, .types = u.types.items, .count = u.types.count};
    VEC_EACH(number, &u.order) {
        Step *step = u.steps[*number];
        if (step->starts_block) {
            step->block = ir_block_new(fn);
            ir_block(fn, step->block)->frequency = powf(TURNS_PER_LOOP, step->depth);
        }
    }
    translate_entry(&u);
    VEC_EACH(number, &u.order) {
        if (u.steps[*number]->starts_block) {
            translate_block(&u, *number);
        }
    }
    ir_close_phis(&u.vars);
    return fn;
}
