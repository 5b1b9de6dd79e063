// Seeded random functions that always end. They are state machines over variables, and no rule has touched them yet.
#pragma once

#include "ir/cfg.h"
#include "ir/variables.h"

typedef struct {
    uint32_t states;
    uint32_t statements; // in each state, on average
    uint32_t variables;
    uint32_t reach;    // how many states away a jump may go
    bool forward_only; // otherwise the graph is likely to be irreducible
    uint32_t cases;    // if not zero, each state goes back to a switch with this many
    uint32_t shuffle;  // how many variables a state may rotate, which makes cycles of moves
} Shape;

// The variables after these take each type in turn.
enum { FUEL, MIXER, FIRST_VARIABLE };

typedef struct {
    Shape shape;
    uint64_t seed;
    IrBuilder b;
    IrVariables vars;
} Generator;

static const uint8_t random_params[] = {IR_I32, IR_I32, IR_I64, IR_F64};
static const uint8_t random_results[] = {IR_I32, IR_I64, IR_F64, IR_I32};
static const IrSymbol probe = {"Outside",          "probe", IR_LINK_FUNCTION, IR_ANY_EFFECT, {random_params, 1},
                               {random_results, 2}};
static const IrSymbol risky = {"Outside",          "risky", IR_LINK_FUNCTION, IR_ANY_EFFECT, {random_params, 1},
                               {random_results, 2}};

static inline uint32_t pick(uint64_t *seed, uint32_t count) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(*seed >> 33) % count;
}

#define PICK(g, count) pick(&(g)->seed, (count))
#define ONE_OF(g, ...) (((const int64_t[]){__VA_ARGS__})[PICK(g, COUNT_OF(((const int64_t[]){__VA_ARGS__})))])

static inline IrValue raw(Generator *g, IrInst inst, uint32_t count, IrValue *args) {
    inst.arg_count = count;
    inst.args = args;
    return ir_append(g->b.fn, g->b.block, inst);
}

static inline IrValue raw_unary(Generator *g, IrOp op, IrType type, IrValue x) {
    return raw(g, (IrInst){.op = op, .type = type}, 1, &x);
}

static inline IrValue raw_binary(Generator *g, IrOp op, IrType type, IrValue x, IrValue y) {
    return raw(g, (IrInst){.op = op, .type = type}, 2, (IrValue[]){x, y});
}

static inline uint32_t random_variable(Generator *g, IrType type) {
    return FIRST_VARIABLE + 4 * PICK(g, g->shape.variables / 4) + type - IR_I32;
}

static inline IrValue read_variable(Generator *g, uint32_t variable) { return ir_read(&g->vars, g->b.block, variable); }

static inline IrValue random_constant(Generator *g, IrType type) {
    int64_t bits = ONE_OF(g, 0, 0, 0, 1, 1, -1, 2, 16, 24, 31, 32, 63, 127, 255, 0xffff, 0xff00, INT32_MIN, INT32_MAX,
                          INT64_MIN, 0x123456789abcdef);
    return ir_const(g->b.fn, type, bits);
}

static inline IrValue random_value(Generator *g, IrType type, unsigned depth);

// Fills in a condition and its two arguments.
static inline IrCondition random_test(Generator *g, unsigned depth, IrValue *args) {
    IrType type = ONE_OF(g, IR_I32, IR_I32, IR_I32, IR_I64, IR_F32, IR_F64);
    args[0] = random_value(g, type, depth);
    args[1] = PICK(g, 8) ? random_value(g, type, PICK(g, 2) * depth) : args[0];
    return PICK(g, ir_is_float(type) || PICK(g, 2) ? ONE_OF(g, IR_LT, IR_ULT) : IR_CONDITION_COUNT);
}

static inline IrValue random_conversion(Generator *g, IrType type, unsigned depth) {
    static const uint8_t sources[][10][2] = {
        [IR_I32] = {{IR_CLZ, IR_I32},
                    {IR_BSWAP, IR_I32},
                    {IR_SEXT8, IR_I32},
                    {IR_SEXT16, IR_I32},
                    {IR_LOW, IR_I64},
                    {IR_HIGH, IR_I64},
                    {IR_NEG, IR_I32},
                    {IR_CONVERT, IR_F64},
                    {IR_BITCAST, IR_F32}},
        [IR_I64] = {{IR_SEXT, IR_I32},
                    {IR_ZEXT, IR_I32},
                    {IR_BSWAP, IR_I64},
                    {IR_NEG, IR_I64},
                    {IR_CONVERT, IR_F32},
                    {IR_BITCAST, IR_F64}},
        [IR_F32] = {{IR_NEG, IR_F32},
                    {IR_ABS, IR_F32},
                    {IR_SQRT, IR_F32},
                    {IR_QUIET, IR_F32},
                    {IR_CONVERT, IR_F64},
                    {IR_BITCAST, IR_I32}},
        [IR_F64] = {{IR_NEG, IR_F64},
                    {IR_ABS, IR_F64},
                    {IR_SQRT, IR_F64},
                    {IR_QUIET, IR_F64},
                    {IR_CONVERT, IR_I32},
                    {IR_BITCAST, IR_I64}},
    };
    const uint8_t *source = sources[type][PICK(g, type == IR_I32 ? 9 : 6)];
    IrValue value = raw_unary(g, source[0], type, random_value(g, source[1], depth));
    if (source[0] == IR_QUIET) {
        ir_inst(g->b.fn, value)->number = type == IR_F32 ? 0x7fbfffff : 0x7ff7ffffffffffff;
    }
    return value;
}

static inline IrValue random_arithmetic(Generator *g, IrType type, unsigned depth) {
    IrOp op = IR_ADD + PICK(g, (ir_is_float(type) ? IR_DIV : IR_ROTR) - IR_ADD + 1);
    IrValue x = random_value(g, type, depth);
    IrValue y = op < IR_SHL && !PICK(g, 8) ? x : random_value(g, op < IR_SHL ? type : IR_I32, PICK(g, 2) * depth);
    if (op >= IR_DIV && op <= IR_UREM && !ir_is_float(type)) {
        y = raw_binary(g, IR_OR, type, y, ir_const(g->b.fn, type, 1));
    }
    IrValue value = raw_binary(g, op, type, x, y);
    // The same constant again, as in a sign extension by shifts.
    bool repeats = ir_inst(g->b.fn, y)->op == IR_CONST && PICK(g, 2);
    return repeats ? raw_binary(g, op == IR_SHL ? IR_SAR : op, type, value, y) : value;
}

// The JVM back end's accesses are of integers.
static inline IrType stored_type(IrType type) { return ir_is_wide(type) ? IR_I64 : IR_I32; }

static inline IrValue cast(Generator *g, IrType type, IrValue value) {
    return ir_type(g->b.fn, value) == type ? value : raw_unary(g, IR_BITCAST, type, value);
}

static inline IrValue random_access(Generator *g, IrOp op, IrType type, unsigned depth) {
    IrInst inst = {.op = op,
                   .type = op == IR_LOAD ? stored_type(type) : IR_VOID,
                   .variant = type == IR_I32 ? PICK(g, IR_WIDTH_COUNT) : IR_FULL};
    inst.number = ONE_OF(g, 0, 4, -3, 70000);
    inst.place = PICK(g, 2);
    IrValue args[] = {random_value(g, IR_I32, depth), IR_NONE};
    args[1] = op == IR_STORE ? cast(g, stored_type(type), random_value(g, type, depth)) : IR_NONE;
    return op == IR_STORE ? raw(g, inst, 2, args) : cast(g, type, raw(g, inst, 1, args));
}

static inline IrValue random_value(Generator *g, IrType type, unsigned depth) {
    uint32_t kind = depth ? PICK(g, 10) : UINT32_MAX;
    IrValue args[4];
    if (kind == 0 || (kind <= 2 && type == IR_I32)) {
        IrInst inst = {.op = kind ? IR_CMP : IR_SELECT, .type = type, .variant = random_test(g, depth - 1, args)};
        args[2] = random_value(g, type, 0);
        args[3] = random_value(g, type, 0);
        return raw(g, inst, kind ? 2 : 4, args);
    }
    if (kind == 1 && type == IR_I64) {
        args[0] = random_value(g, IR_I32, depth - 1);
        args[1] =
            PICK(g, 4) ? random_value(g, IR_I32, depth - 1) : raw_binary(g, IR_SAR, IR_I32, args[0], ir_i32(&g->b, 31));
        return raw_binary(g, IR_PAIR, type, args[0], args[1]);
    }
    if (depth) {
        return kind == 3   ? random_access(g, IR_LOAD, type, depth - 1)
               : kind <= 5 ? random_conversion(g, type, depth - 1)
                           : random_arithmetic(g, type, depth - 1);
    }
    return PICK(g, 5) < 2 ? random_constant(g, type) : read_variable(g, random_variable(g, type));
}

static inline IrValue random_call(Generator *g, const IrSymbol *callee) {
    return ir_call(&g->b, callee, (IrValue[]){random_value(g, IR_I32, 1)});
}

static inline void take_results(Generator *g, IrValue made) {
    IrValue second = ir_result(&g->b, made, 1);
    ir_write(&g->vars, g->b.block, random_variable(g, IR_I64), second);
    ir_write(&g->vars, g->b.block, random_variable(g, IR_I32), made);
}

static inline void random_statement(Generator *g) {
    IrType type = ONE_OF(g, IR_I32, IR_I32, IR_I32, IR_I32, IR_I64, IR_I64, IR_F32, IR_F64);
    uint32_t kind = PICK(g, 12);
    if (kind == 0) {
        take_results(g, random_call(g, &probe));
    } else if (kind < 4) {
        random_access(g, IR_STORE, type, PICK(g, 3));
    } else {
        IrValue value = random_value(g, type, PICK(g, 4));
        ir_write(&g->vars, g->b.block, random_variable(g, type), value);
    }
}

static inline void rotate_variables(Generator *g, uint32_t count) {
    IrValue first = read_variable(g, FIRST_VARIABLE);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t variable = FIRST_VARIABLE + 4 * i;
        ir_write(&g->vars, g->b.block, variable, i + 1 < count ? read_variable(g, variable + 4) : first);
    }
}

// A number below `count` that varies from turn to turn.
static inline IrValue random_key(Generator *g, uint32_t count) {
    IrValue mixed = ir_immediate(&g->b, IR_MUL, read_variable(g, MIXER), 1664525);
    mixed = ir_binary(&g->b, IR_ADD, ir_immediate(&g->b, IR_ADD, mixed, 1013904223), random_value(g, IR_I32, 0));
    ir_write(&g->vars, g->b.block, MIXER, mixed);
    return ir_immediate(&g->b, IR_UREM, ir_immediate(&g->b, IR_SHR, mixed, 8), count);
}

static inline IrBlockId fork_block(Generator *g) {
    IrBlockId id = ir_block_new(g->b.fn);
    ir_inherit(&g->vars, id, g->b.block);
    return id;
}

// The states are blocks 1 and up. The block after them returns.
static inline void burn_fuel(Generator *g) {
    IrValue fuel = ir_immediate(&g->b, IR_ADD, read_variable(g, FUEL), -1);
    ir_write(&g->vars, g->b.block, FUEL, fuel);
    IrBlockId next = fork_block(g);
    ir_branch(&g->b, fuel, next, g->shape.states + 1);
    g->b.block = next;
}

static inline IrBlockId random_target(Generator *g, IrBlockId state) {
    uint32_t distance = 1 + PICK(g, g->shape.reach);
    if (g->shape.cases) {
        return 1;
    }
    if (g->shape.forward_only) {
        return state + distance <= g->shape.states ? state + distance : g->shape.states + 1;
    }
    return 1 + (PICK(g, 2) ? state - 1 + distance : state + g->shape.states * distance - distance) % g->shape.states;
}

static inline void end_with_switch(Generator *g, IrBlockId state, IrBlockId next, uint32_t count) {
    uint32_t stride = (uint32_t)ONE_OF(g, 1, 1, 1000);
    ir_switch(&g->b, ir_immediate(&g->b, IR_MUL, random_key(g, count + 1), stride), next);
    for (uint32_t i = 0; i < count; i++) {
        IrBlockId target = g->shape.cases ? 2 + i % (g->shape.states - 1) : random_target(g, state);
        ir_add_case(g->b.fn, g->b.block, (int32_t)(i * stride), target);
    }
}

static inline void end_with_fork(Generator *g, IrBlockId next, IrBlockId other, bool is_try) {
    IrBlockId first = fork_block(g);
    if (is_try) {
        IrValue made = random_call(g, &risky);
        ir_try(&g->b, first, other);
        g->b.block = first;
        take_results(g, made);
    } else if (g->shape.states > 10) { // A test that folds could cut off most of a big function.
        ir_branch(&g->b, random_key(g, 3), first, other);
        g->b.block = first;
    } else {
        IrValue args[2];
        raw(g, (IrInst){.op = IR_BRANCH, .variant = random_test(g, 2, args)}, 2, args);
        ir_add_edge(g->b.fn, g->b.block, first);
        ir_add_edge(g->b.fn, g->b.block, other);
        g->b.block = first;
    }
    ir_jump(&g->b, next);
}

static inline void fill_state(Generator *g, IrBlockId state) {
    const Shape *shape = &g->shape;
    g->b.block = state;
    if (shape->cases ? state == 1 : !shape->forward_only) {
        burn_fuel(g);
    }
    for (uint32_t count = shape->statements / 2 + PICK(g, shape->statements + 1); count; count--) {
        random_statement(g);
    }
    if (shape->shuffle && !PICK(g, 3)) {
        rotate_variables(g, shape->shuffle);
    }
    IrBlockId next = shape->cases && state > 1 && PICK(g, 8) ? 1 : state + 1;
    uint32_t kind = PICK(g, 8);
    if (shape->cases ? state == 1 : kind < 2) {
        end_with_switch(g, state, next, shape->cases ? shape->cases : 1 + PICK(g, 8));
    } else if (kind < 5) {
        ir_jump(&g->b, next);
    } else {
        end_with_fork(g, next, random_target(g, state), kind == 7);
    }
}

static inline void fill_entry(Generator *g) {
    IrValue params[IR_TYPE_COUNT] = {0};
    ir_write(&g->vars, 0, MIXER, ir_param(&g->b, 0));
    ir_write(&g->vars, 0, FUEL, ir_i32(&g->b, 100));
    for (uint32_t i = 1; i < COUNT_OF(random_params); i++) {
        params[random_params[i]] = ir_param(&g->b, i);
    }
    for (uint32_t variable = FIRST_VARIABLE; variable < g->vars.count; variable++) {
        IrType type = g->vars.types[variable];
        bool is_param = params[type] && variable < FIRST_VARIABLE + 4;
        ir_write(&g->vars, 0, variable,
                 is_param
                     ? params[type]
                     : cast(g, type, ir_load(&g->b, stored_type(type), IR_FULL, params[IR_I32], (int32_t)variable)));
    }
    ir_jump(&g->b, 1);
}

// Stores every variable, so that all stay live to the end.
static inline void fill_exit(Generator *g) {
    g->b.block = g->shape.states + 1;
    for (uint32_t variable = 0; variable < g->vars.count; variable++) {
        ir_store(&g->b, IR_FULL, ir_i32(&g->b, 0), (int32_t)variable,
                 cast(g, stored_type(g->vars.types[variable]), read_variable(g, variable)));
    }
    IrValue results[COUNT_OF(random_results)];
    for (uint32_t i = 0; i < COUNT_OF(results); i++) {
        results[i] = random_value(g, random_results[i], 0);
    }
    ir_return(&g->b, results);
}

static inline IrFunction *random_function(Arena *arena, Shape shape, uint64_t seed) {
    IrSymbol symbol = {"Random",
                       "random",
                       IR_LINK_FUNCTION,
                       IR_ANY_EFFECT,
                       {random_params, COUNT_OF(random_params)},
                       {random_results, COUNT_OF(random_results)}};
    IrFunction *fn = ir_function_new(arena, symbol);
    uint32_t count = FIRST_VARIABLE + shape.variables;
    uint8_t *types = arena_alloc(arena, count, 1);
    for (uint32_t i = 0; i < count; i++) {
        types[i] = i < FIRST_VARIABLE ? IR_I32 : IR_I32 + (i - FIRST_VARIABLE) % 4;
    }
    Generator g = {shape, seed, {.fn = fn}, {.fn = fn, .types = types, .count = count}};
    for (uint32_t i = 0; i <= shape.states; i++) {
        ir_block_new(fn);
    }
    fill_entry(&g);
    for (IrBlockId state = 1; state <= shape.states; state++) {
        fill_state(&g, state);
    }
    fill_exit(&g);
    ir_close_phis(&g.vars);
    return fn;
}
