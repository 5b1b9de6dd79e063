// Comparisons, and all that depends on them.
#include "ir/fold.h"
#include "native/x86_64/encode.h"

enum { SMALLEST_TABLE = 5, TABLE_SPARSENESS = 6 };

// Equality of floats takes two flags, which are joined in the scratch register.
static Flags compare_floats(Emitter *e, IrCondition condition, IrValue x, IrValue y) {
    bool swaps = condition == IR_LT || condition == IR_LE;
    int left = use_register(e, swaps ? y : x);
    Operand right = use_operand(e, swaps ? x : y);
    encode(e, (ir_type(e->fn, x) == IR_F64 ? PREFIX_66 : 0) | X_UCOMIS, left, right);
    if (condition > IR_NE) {
        return condition == IR_LT || condition == IR_GT ? CC_A : CC_AE;
    }
    load_number(e, SCRATCH, 0);
    uint32_t unordered = skip_if(e, CC_P);
    encode(e, X_SET | CC_E, 0, direct(SCRATCH));
    land(e, unordered);
    encode(e, X_TEST, SCRATCH, direct(SCRATCH));
    return condition == IR_EQ ? CC_NE : CC_E;
}

// Returns the flags under which the instruction's condition holds.
static Flags compare(Emitter *e, const IrInst *inst) {
    static const Flags flags[] = {CC_E, CC_NE, CC_L, CC_GE, CC_G, CC_LE, CC_B, CC_AE, CC_A, CC_BE};
    IrType type = ir_type(e->fn, inst->args[0]);
    int32_t immediate = 0;
    if (ir_is_float(type)) {
        return compare_floats(e, inst->variant, inst->args[0], inst->args[1]);
    }
    if (!is_immediate(e, inst->args[1], &immediate)) {
        int left = use_register(e, inst->args[0]);
        encode(e, width_of(type) | X_CMP, left, use_operand(e, inst->args[1]));
        return flags[inst->variant];
    }
    Operand left = use_operand(e, inst->args[0]);
    if (immediate == 0 && left.kind == OPERAND_REGISTER) {
        encode(e, width_of(type) | X_TEST, left.base, left);
    } else {
        encode_immediate(e, width_of(type) | X_CMP, left, immediate);
    }
    return flags[inst->variant];
}

void select_comparison(Emitter *e, IrValue value) {
    const IrInst *inst = inst_of(e, value);
    Flags flags = compare(e, inst);
    if (inst->op == IR_CMP) {
        int result = result_register(e, value, false);
        encode(e, X_SET | flags, 0, direct(SCRATCH));
        encode(e, X_MOVZX_8, result, direct(SCRATCH));
        return;
    }
    e->locked = 0; // moves leave the flags alone
    int chosen = use_register(e, inst->args[2]);
    int result = overwritten_register(e, value, inst->args[3]);
    if (ir_is_float(inst->type)) {
        uint32_t done = skip_if(e, flags ^ 1);
        encode(e, X_MOVAPS, result, direct(chosen));
        land(e, done);
    } else {
        encode(e, WIDE | X_CMOV | flags, result, direct(chosen));
    }
}

// Guards that leave in the same way share their call.
void select_guard(Emitter *e, const IrInst *inst) {
    const IrInst *x = inst_of(e, inst->args[0]);
    const IrInst *y = inst_of(e, inst->args[1]);
    bool always_fails = x->op == IR_CONST && y->op == IR_CONST && !ir_is_float(x->type) &&
                        !ir_condition_holds(inst->variant, x->number, y->number);
    Flags failure = always_fails ? CC_ALWAYS : compare(e, inst) ^ 1;
    uint32_t record = site_record(e, inst->args[2], false);
    Label exit = int_map_get(&e->exits, record);
    if (exit == MAP_ABSENT) {
        int_map_put(e->arena, &e->exits, record, exit = new_label(e));
        e->section = always_fails ? MAIN_SECTION : SIDE_SECTION;
        place_label(e, exit);
        transfer(e, X_CALL, e->cache->stubs.leave);
        add_site(e, record);
        e->section = MAIN_SECTION;
        if (always_fails) {
            return;
        }
    }
    jump_if(e, failure, exit);
}

void select_branch(Emitter *e, const IrInst *inst) {
    const IrBlockId *succs = ir_block(e->fn, e->block)->succs.items;
    Flags flags = compare(e, inst);
    bool falls_to_first = succs[0] == next_block(e) ||
                          (succs[1] != next_block(e) && frequency_of(e, succs[0]) < frequency_of(e, succs[1]));
    jump_if(e, flags ^ falls_to_first, edge_label(e, succs[falls_to_first]));
    follow_edge(e, succs[!falls_to_first]);
}

typedef struct {
    int key;
    int spare;
    const Label *labels; // by successor
} Switch;

static void jump_by_table(Emitter *e, const Switch *s, const IrCase *cases, uint32_t count) {
    uint32_t span = (uint32_t)cases[count - 1].key - (uint32_t)cases[0].key + 1;
    Label table = new_label(e);
    encode(e, X_LEA, s->spare, at(s->key, (int32_t)(0 - (uint32_t)cases[0].key)));
    encode_immediate(e, X_CMP, direct(s->spare), (int32_t)span);
    jump_if(e, CC_AE, s->labels[0]);
    encode(e, WIDE | X_LEA, SCRATCH, at_label(table));
    encode(e, X_MOVSXD, s->spare, indexed(SCRATCH, s->spare, 2));
    encode(e, WIDE | X_ADD, SCRATCH, direct(s->spare));
    encode(e, X_INDIRECT, INDIRECT_JUMP, direct(SCRATCH));
    e->section = DATA_SECTION;
    place_label(e, table);
    const IrCase *next = cases;
    for (uint32_t i = 0; i < span; i++) {
        Label target = s->labels[(uint32_t)next->key - (uint32_t)cases[0].key == i ? next++->successor : 0];
        VEC_PUSH(e->arena, &e->fixups, (Fixup){here(e), e->labels.items[table], target});
        put(e, 0, 4);
    }
    e->section = MAIN_SECTION;
}

static void search_cases(Emitter *e, const Switch *s, const IrCase *cases, uint32_t count) {
    if (count < SMALLEST_TABLE) {
        for (uint32_t i = 0; i < count; i++) {
            encode_immediate(e, X_CMP, direct(s->key), cases[i].key);
            jump_if(e, CC_E, s->labels[cases[i].successor]);
        }
        cpu_jump(e, s->labels[0]);
    } else if ((int64_t)cases[count - 1].key - cases[0].key < (int64_t)count * TABLE_SPARSENESS) {
        jump_by_table(e, s, cases, count);
    } else {
        Label upper = new_label(e);
        encode_immediate(e, X_CMP, direct(s->key), cases[count / 2].key);
        jump_if(e, CC_GE, upper);
        search_cases(e, s, cases, count / 2);
        place_label(e, upper);
        search_cases(e, s, cases + count / 2, count - count / 2);
    }
}

void select_switch(Emitter *e, const IrInst *inst) {
    const U32Vec *succs = &ir_block(e->fn, e->block)->succs;
    Label *labels = ARENA_ARRAY(e->arena, Label, succs->count);
    Switch s = {.key = use_register(e, inst->args[0]), .labels = labels};
    s.spare = temporary_register(e, IR_I32);
    for (uint32_t i = 0; i < succs->count; i++) {
        labels[i] = edge_label(e, succs->items[i]);
    }
    search_cases(e, &s, inst->cases->items, inst->cases->count);
}
