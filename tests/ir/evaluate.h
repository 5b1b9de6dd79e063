// Runs IR directly, as an oracle for the passes. It shares no code with the folder.
// A run gives the function's results, and a hash of its stores and of its calls to the outside, in order.
#pragma once

#include "ir/cfg.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_RESULTS = 1024, MEMORY_SIZE = 256 };

#define POISON 0x5bad5bad5bad5badU // what `undef` is

// Values are bits, and 32-bit ones have a high half of zero.
typedef struct {
    Arena *arena;
    StringMap part_ids;
    VEC(const IrFunction *) parts; // what calls can reach
    StringMap cell_ids;
    VEC(uint64_t) cells;
    VEC(uint64_t *) arrays; // a ref is an index
    uint64_t kept[MAX_RESULTS];
    uint8_t memory[MEMORY_SIZE + 8];
    uint64_t trace;
    uint64_t results[MAX_RESULTS]; // of the latest call
} Machine;

typedef union {
    uint64_t bits;
    double number;
} Double;

typedef union {
    uint32_t bits;
    float number;
} Single;

static inline uint64_t narrow(IrType type, uint64_t bits) { return ir_is_wide(type) ? bits : (uint32_t)bits; }

static inline int64_t as_signed(IrType type, uint64_t bits) { return ir_is_wide(type) ? (int64_t)bits : (int32_t)bits; }

static inline double as_real(IrType type, uint64_t bits) {
    return type == IR_F64 ? (Double){bits}.number : (Single){(uint32_t)bits}.number;
}

// All NaNs that arithmetic makes are one.
static inline uint64_t from_real(IrType type, double number) {
    number = isnan(number) ? NAN : number;
    return type == IR_F64 ? (Double){.number = number}.bits : (Single){.number = (float)number}.bits;
}

static inline void observe(Machine *m, uint64_t value) {
    m->trace = (m->trace ^ m->trace >> 29 ^ value) * 0x9e3779b97f4a7c15U + 1;
}

static inline bool holds(IrCondition condition, IrType type, uint64_t x, uint64_t y) {
    bool is_real = ir_is_float(type);
    bool less = is_real ? as_real(type, x) < as_real(type, y) : as_signed(type, x) < as_signed(type, y);
    bool more = is_real ? as_real(type, x) > as_real(type, y) : as_signed(type, x) > as_signed(type, y);
    bool same = is_real ? as_real(type, x) == as_real(type, y) : x == y;
    const bool answers[] = {same, !same, less, more || same, more, less || same, (x < y), x >= y, (x > y), x <= y};
    return answers[condition];
}

static inline uint64_t compute_real(const IrInst *inst, IrType from, uint64_t x, uint64_t y) {
    double a = as_real(from, x);
    double b = as_real(from, y);
    uint64_t sign = (uint64_t)1 << (ir_is_wide(from) ? 63 : 31);
    switch (inst->op) {
    case IR_ADD: return from_real(from, a + b);
    case IR_SUB: return from_real(from, a - b);
    case IR_MUL: return from_real(from, a * b);
    case IR_DIV: return from_real(from, a / b);
    case IR_SQRT: return from_real(from, sqrt(a));
    case IR_NEG: return x ^ sign;
    case IR_ABS: return x & ~sign;
    case IR_QUIET: return isnan(a) ? (uint64_t)inst->number : x;
    case IR_CONVERT: return from_real(inst->type, ir_is_float(from) ? a : (double)as_signed(from, x));
    default: abort();
    }
}

static inline uint64_t saturate(IrType type, double number) {
    int64_t most = ir_is_wide(type) ? INT64_MAX : INT32_MAX;
    return isnan(number)                   ? 0
           : number >= (double)most        ? most
           : number <= (double)(-most - 1) ? -most - 1
                                           : (int64_t)number;
}

static inline uint64_t compute_integer(const IrInst *inst, IrType from, uint64_t x, uint64_t y) {
    unsigned width = ir_is_wide(from) ? 64 : 32;
    int64_t a = as_signed(from, x);
    int64_t b = as_signed(from, y);
    switch (inst->op) {
    case IR_ADD: return x + y;
    case IR_SUB: return x - y;
    case IR_MUL: return x * y;
    case IR_DIV: return b == -1 ? -x : (uint64_t)(a / b);
    case IR_REM: return b == -1 ? 0 : (uint64_t)(a % b);
    case IR_UDIV: return x / y;
    case IR_UREM: return x % y;
    case IR_AND: return x & y;
    case IR_OR: return x | y;
    case IR_XOR: return x ^ y;
    case IR_SHL: return x << y % width;
    case IR_SHR: return x >> y % width;
    case IR_SAR: return (uint64_t)(a >> y % width);
    case IR_ROTR: return y % width ? x >> y % width | x << (width - y % width) : x;
    case IR_NEG: return -x;
    case IR_CLZ: return (uint64_t)__builtin_clzll(2 * x + 1) - 31;
    case IR_BSWAP: return width == 64 ? __builtin_bswap64(x) : __builtin_bswap32((uint32_t)x);
    case IR_SEXT8: return ((x & 0xff) ^ 0x80) - 0x80;
    case IR_SEXT16: return ((x & 0xffff) ^ 0x8000) - 0x8000;
    case IR_SEXT: return (uint64_t)a;
    case IR_ZEXT:
    case IR_LOW: return x;
    case IR_HIGH: return x >> 32;
    case IR_PAIR: return x | y << 32;
    case IR_CONVERT: return saturate(inst->type, as_real(from, x));
    default: abort();
    }
}

// Addresses wrap around the little memory that there is.
static inline uint64_t access_memory(Machine *m, const IrFunction *fn, const IrInst *inst, const uint64_t *args) {
    uint32_t address = (uint32_t)(args[0] + (uint64_t)inst->number);
    uint8_t *place = m->memory + address % MEMORY_SIZE;
    uint64_t bits = 0;
    if (inst->op == IR_STORE) {
        memcpy(place, &args[1], ir_access_size(fn, inst));
    }
    memcpy(&bits, place, ir_access_size(fn, inst));
    if (inst->op == IR_STORE) {
        observe(m, address);
        observe(m, bits);
    }
    return inst->variant == IR_S8 ? (uint64_t)(int8_t)bits : inst->variant == IR_S16 ? (uint64_t)(int16_t)bits : bits;
}

static inline uint64_t *cell(Machine *m, const char *name) {
    if (string_map_get(&m->cell_ids, name, strlen(name)) == MAP_ABSENT) {
        string_map_put(m->arena, &m->cell_ids, name, strlen(name), m->cells.count);
        VEC_PUSH(m->arena, &m->cells, 0);
    }
    return &m->cells.items[string_map_get(&m->cell_ids, name, strlen(name))];
}

static inline void machine_add_part(Machine *m, const IrFunction *part) {
    string_map_put(m->arena, &m->part_ids, part->symbol.name, strlen(part->symbol.name), m->parts.count);
    VEC_PUSH(m->arena, &m->parts, part);
}

// The runtime's Slots class. An array's first element is its length.
static inline void use_slots(Machine *m, const char *name, const uint64_t *args) {
    if (strcmp(name, "make") == 0) {
        m->results[0] = m->arrays.count;
        VEC_PUSH(m->arena, &m->arrays, ARENA_ARRAY(m->arena, uint64_t, args[0] + 1));
        VEC_LAST(&m->arrays)[0] = args[0];
    } else if (args[1] >= m->arrays.items[args[0]][0]) {
        abort();
    } else if (*name == 'g') {
        m->results[0] = m->arrays.items[args[0]][args[1] + 1];
    } else {
        m->arrays.items[args[0]][args[1] + 1] = args[2];
    }
}

static inline bool evaluate(Machine *m, const IrFunction *fn, const uint64_t *params);

// The outside is `probe`, which gives an i32 and an i64, and `risky`, which does so too or throws.
static inline bool call(Machine *m, const IrSymbol *callee, const uint64_t *args) {
    uint32_t part = string_map_get(&m->part_ids, callee->name, strlen(callee->name));
    if (part != MAP_ABSENT) {
        return evaluate(m, m->parts.items[part], args);
    }
    if (callee->linkage == IR_LINK_HELPER) {
        use_slots(m, callee->name, args);
    } else if (strcmp(callee->name, "keep") == 0) {
        m->kept[args[0]] = args[1];
    } else if (strcmp(callee->name, "kept") == 0) {
        m->results[0] = m->kept[args[0]];
    } else {
        observe(m, args[0]);
        m->results[0] = m->trace >> 32;
        m->results[1] = *cell(m, "long0") = m->trace;
        return strcmp(callee->name, "risky") != 0 || m->results[0] % 3;
    }
    return true;
}

static inline uint64_t value_of(const IrFunction *fn, const uint64_t *values, IrValue value) {
    const IrInst *inst = ir_inst(fn, value);
    return narrow(inst->type, inst->op == IR_CONST   ? (uint64_t)inst->number
                              : inst->op == IR_UNDEF ? POISON
                                                     : values[value]);
}

// Gives a value, or for the end of a block the index of a successor.
static inline uint64_t execute(Machine *m, const IrFunction *fn, const IrInst *inst, const uint64_t *args,
                               bool *threw) {
    IrType from = ir_type(fn, inst->arg_count ? inst->args[0] : IR_NONE);
    switch (inst->op) {
    case IR_CMP: return holds(inst->variant, from, args[0], args[1]);
    case IR_BRANCH: return !holds(inst->variant, from, args[0], args[1]);
    case IR_SELECT: return args[holds(inst->variant, from, args[0], args[1]) ? 2 : 3];
    case IR_BITCAST: return args[0];
    case IR_LOAD:
    case IR_STORE: return access_memory(m, fn, inst, args);
    case IR_GET: return *cell(m, inst->symbol->name);
    case IR_SET: return *cell(m, inst->symbol->name) = args[0];
    case IR_CALL: *threw = !call(m, inst->symbol, args); return m->results[0];
    case IR_RESULT: return m->results[inst->number];
    case IR_JUMP: return 0;
    case IR_TRY: return *threw;
    case IR_SWITCH:
        VEC_EACH(entry, inst->cases) {
            if ((uint32_t)entry->key == args[0]) {
                return entry->successor;
            }
        }
        return 0;
    case IR_RETURN: memcpy(m->results, args, inst->arg_count * sizeof *args); return 0;
    default: return (ir_is_float(inst->type) ? compute_real : compute_integer)(inst, from, args[0], args[1]);
    }
}

// Returns the block to go to, or IR_NO_BLOCK on leaving the function.
static inline IrBlockId run_block(Machine *m, const IrFunction *fn, IrBlockId id, const uint64_t *params,
                                  uint64_t *values, bool *threw) {
    const IrBlock *block = ir_block(fn, id);
    uint64_t args[MAX_RESULTS];
    *threw = false;
    args[0] = args[1] = 0;
    VEC_EACH(value, &block->insts) {
        const IrInst *inst = ir_inst(fn, *value);
        if (*threw && inst->op != IR_TRY) {
            return IR_NO_BLOCK;
        }
        for (uint32_t i = 0; i < inst->arg_count; i++) {
            args[i] = value_of(fn, values, inst->args[i]);
        }
        values[*value] = inst->op == IR_PARAM ? params[inst->number] : execute(m, fn, inst, args, threw);
    }
    if (!block->succs.count) {
        return IR_NO_BLOCK;
    }
    IrBlockId next = block->succs.items[values[VEC_LAST(&block->insts)]];
    const U32Vec *phis = &ir_block(fn, next)->phis;
    uint32_t edge = ir_edge_index(&ir_block(fn, next)->preds, id);
    for (uint32_t i = 0; i < phis->count; i++) {
        args[i] = value_of(fn, values, ir_inst(fn, phis->items[i])->args[edge]);
    }
    for (uint32_t i = 0; i < phis->count; i++) {
        values[phis->items[i]] = args[i];
    }
    return next;
}

// Returns false if it throws.
static inline bool evaluate(Machine *m, const IrFunction *fn, const uint64_t *params) {
    uint64_t *values = calloc(fn->insts.count, sizeof *values);
    bool threw = false;
    for (IrBlockId id = 0; id != IR_NO_BLOCK;) {
        id = run_block(m, fn, id, params, values, &threw);
    }
    free(values);
    return !threw;
}

// A hash of all that a function does on a few inputs, its first `results` results included.
static inline uint64_t behaviour(Machine *m, const IrFunction *fn, uint32_t results) {
    static const uint64_t inputs[][4] = {
        {0, 1, 0, 0},
        {0x80000000, 0xffffffff, 0x8000000000000000U, 0x7ff8000000000001U},
        {0x12345678, 0xfedcba98, 0x0123456789abcdefU, 0x400921fb54442d18U},
        {77, 0x8081, UINT64_MAX, 0xc1e0000000000000U},
    };
    m->trace = 0;
    for (size_t i = 0; i < sizeof m->memory; i++) {
        m->memory[i] = (uint8_t)(i * 157);
    }
    for (size_t i = 0; i < COUNT_OF(inputs); i++) {
        bool returned = evaluate(m, fn, inputs[i]);
        for (uint32_t result = 0; returned && result < results; result++) {
            observe(m, m->results[result]);
        }
        observe(m, returned);
    }
    return m->trace;
}
