// States, guards, and forks and joins of control.
#include "ir/cfg.h"
#include "ir/fold.h"
#include "jvm/jit/front/graph.h"

// While a call is under way, the frame holds what is needed after it, and what its handlers need.
static bool is_in_state(const Graph *g, uint32_t slot, Moment moment) {
    const Scope *scope = g->scope;
    const Body *body = scope->outline->body;
    bool is_live_before = bitset_has(live_slots(scope->outline, scope->index), slot);
    if (!is_under_way(moment)) {
        return is_live_before;
    }
    const Insn *insn = current_insn(g);
    bool is_result = op_calls(insn->op) && slot == insn->b;
    return (!is_result && bitset_has(live_slots(scope->outline, scope->index + 1), slot)) ||
           (is_live_before && body->handler_count && slot < body->stack_start);
}

IrValue state_at(Graph *g, Moment moment) {
    const Scope *scope = g->scope;
    uint32_t position = position_at(scope->index, moment);
    const IrInst *last = g->last_state ? ir_inst(g->fn, g->last_state) : NULL;
    if (last && last->block == g->b.block && g->fn->frames.items[last->number].position == position) {
        return g->last_state;
    }
    uint32_t slot_count = scope->outline->body->slot_count;
    uint16_t slots[slot_count];
    uint32_t count = 0;
    g->state_values[0] = scope->caller_state;
    for (uint32_t slot = 0; slot < slot_count; slot++) {
        if (scope->slots[slot] && is_in_state(g, slot, moment)) {
            slots[count++] = (uint16_t)slot;
            g->state_values[count] = scope->slots[slot];
        }
    }
    VEC_PUSH(g->arena, &g->fn->frames,
             (IrFrame){scope->owner, position, arena_copy(g->arena, slots, count * sizeof *slots)});
    IrInst state = {.op = IR_STATE,
                    .type = IR_FRAME,
                    .arg_count = count + 1,
                    .args = g->state_values,
                    .number = g->fn->frames.count - 1};
    return g->last_state = ir_append(g->fn, g->b.block, state);
}

int decide(Graph *g, Test test) {
    int64_t x = 0;
    int64_t y = 0;
    IrType type = ir_type(g->fn, test.x);
    bool has_constant = is_number(g, test.y, &y);
    if (type == IR_REF && has_constant && !y && fact_of(g, test.x)->is_not_null) {
        return (test.condition == IR_NE) != test.is_negated;
    }
    if (ir_is_float(type) || !(test.x == test.y || (has_constant && is_number(g, test.x, &x)))) {
        return -1;
    }
    return ir_condition_holds(test.condition, test.x == test.y ? y : x, y) != test.is_negated;
}

Path new_path(Graph *g, float probability) {
    Path path = {ir_block_new(g->fn), g->frequency * probability, g->is_dead};
    ir_block(g->fn, path.block)->frequency = path.frequency;
    return path;
}

static Path dead_path(Graph *g) { return (Path){ir_block_new(g->fn), 0, true}; }

static Path current_path(const Graph *g) { return (Path){g->b.block, g->frequency, g->is_dead}; }

void resume(Graph *g, Path path) {
    g->b.block = path.block;
    g->frequency = path.frequency;
    g->is_dead = path.is_dead;
}

void leave(Graph *g, Moment moment) {
    IrValue zero = int_value(g, 0);
    ir_guard(&g->b, IR_NE, zero, zero, state_at(g, moment), zero);
    ir_unreachable(&g->b);
    resume(g, dead_path(g));
}

IrValue guard(Graph *g, Test test, Moment moment, IrValue value) {
    int outcome = decide(g, test);
    if (outcome >= 0) {
        if (!outcome) {
            leave(g, moment);
        }
        return value;
    }
    if (test.is_negated && ir_is_float(ir_type(g->fn, test.x))) {
        test = test_of(IR_EQ, ir_compare(&g->b, test.condition, test.x, test.y), int_value(g, 0));
    }
    IrValue state = state_at(g, moment);
    IrValue checked =
        ir_guard(&g->b, test.condition ^ test.is_negated, test.x, test.y, state, value ? value : int_value(g, 0));
    if (value) {
        Fact fact = *fact_of(g, value);
        *fact_of(g, checked) = fact;
    }
    return checked;
}

IrValue replace_in_slots(Graph *g, IrValue old, IrValue checked) {
    for (uint32_t slot = 0; old != checked && slot < g->scope->outline->body->slot_count; slot++) {
        g->scope->slots[slot] = g->scope->slots[slot] == old ? checked : g->scope->slots[slot];
    }
    return checked;
}

IrValue require_object(Graph *g, IrValue object, Moment moment) {
    IrValue checked = guard(g, test_of(IR_NE, object, null_value(g)), moment, object);
    fact_of(g, checked)->is_not_null |= checked != object;
    return replace_in_slots(g, object, checked);
}

Path fork_unless(Graph *g, Test test, float probability) {
    int outcome = decide(g, test);
    if (outcome >= 0) {
        Path live = current_path(g);
        resume(g, outcome ? live : dead_path(g));
        return outcome ? dead_path(g) : live;
    }
    Path sides[] = {new_path(g, probability), new_path(g, 1 - probability)};
    ir_emit(&g->b,
            (IrInst){.op = IR_BRANCH, .variant = test.condition, .arg_count = 2, .args = (IrValue[]){test.x, test.y}});
    ir_add_edge(g->fn, g->b.block, sides[test.is_negated].block);
    ir_add_edge(g->fn, g->b.block, sides[!test.is_negated].block);
    resume(g, sides[0]);
    return sides[1];
}

void arrive(Graph *g, Join *join, const IrValue *values, uint32_t count) {
    if (!g->is_dead) {
        VEC_PUSH(g->arena, join, (Arrival){current_path(g), arena_copy(g->arena, values, count * sizeof *values)});
    }
    g->is_dead = true;
}

// The most checked form of one object that both are forms of, or IR_NONE.
static IrValue common_form(const IrFunction *fn, IrValue a, IrValue b) {
    while (a != b) {
        IrValue *later = ir_inst(fn, b)->op != IR_GUARD || (ir_inst(fn, a)->op == IR_GUARD && a > b) ? &a : &b;
        if (ir_inst(fn, *later)->op != IR_GUARD) {
            return IR_NONE;
        }
        *later = ir_inst(fn, *later)->args[3];
    }
    return a;
}

static void merge_facts(Graph *g, IrValue phi) {
    const IrInst *inst = ir_inst(g->fn, phi);
    Fact merged = *fact_of(g, inst->args[0]);
    IR_EACH_ARG(arg, inst) {
        const Fact *fact = fact_of(g, *arg);
        merged.class = merged.class == fact->class ? merged.class : NULL;
        merged.descriptor = merged.descriptor == fact->descriptor ? merged.descriptor : NULL;
        merged.is_exact &= fact->is_exact && merged.class;
        merged.is_not_null &= fact->is_not_null;
    }
    merged.is_stable = false;
    *fact_of(g, phi) = merged;
}

static IrValue merge_one(Graph *g, const Join *join, uint32_t at) {
    IrValue first = join->items[0].values[at];
    IrValue common = first;
    VEC_EACH(arrival, join) {
        IrValue value = arrival->values[at];
        if (!value || ir_type(g->fn, value) != ir_type(g->fn, first)) {
            return IR_NONE;
        }
        common = common ? common_form(g->fn, common, value) : IR_NONE;
    }
    if (common) {
        return common;
    }
    IrValue phi = ir_phi_new(g->fn, g->b.block, ir_type(g->fn, first));
    for (uint32_t i = 0; i < join->count; i++) {
        ir_inst(g->fn, phi)->args[i] = join->items[i].values[at];
    }
    if (ir_type(g->fn, phi) == IR_REF) {
        merge_facts(g, phi);
    }
    return phi;
}

void merge(Graph *g, const Join *join, IrValue *values, uint32_t count, const BitSet *wanted) {
    if (join->count == 1) {
        resume(g, join->items[0].path);
        memcpy(values, join->items[0].values, count * sizeof *values);
        return;
    }
    Path path = dead_path(g);
    VEC_EACH(arrival, join) {
        ir_append_jump(g->fn, arrival->path.block, path.block);
        path.frequency += arrival->path.frequency;
        path.is_dead = false;
    }
    ir_block(g->fn, path.block)->frequency = path.frequency;
    resume(g, path);
    for (uint32_t at = 0; join->count && at < count; at++) {
        values[at] = !wanted || bitset_has(*wanted, at) ? merge_one(g, join, at) : IR_NONE;
    }
}

IrValue merge_value(Graph *g, Join *join, IrValue last) {
    arrive(g, join, &last, 1);
    merge(g, join, &last, 1, NULL);
    return last;
}
