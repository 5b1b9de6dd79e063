// Lists the exact 64-bit readings of a pair of words, and picks the one whose own operands pair up best.
#include "ir/pairs.h"

enum { AFFINITY_DEPTH = 7, MAX_READINGS = 12, MAX_TERMS = 4, TERM_DEPTH = 8 };

typedef struct {
    IrFunction *fn;
    IrValue zero;
    IrShape items[MAX_READINGS];
    uint32_t count;
    bool is_certain; // they rest on a form that 32-bit code has no other use for
} Readings;

static IrOp op_of(const IrFunction *fn, IrValue value) { return ir_inst(fn, value)->op; }

static IrValue arg(const IrFunction *fn, IrValue value, uint32_t index) { return ir_inst(fn, value)->args[index]; }

static bool is_number(const IrFunction *fn, IrValue value, int64_t number) {
    return op_of(fn, value) == IR_CONST && ir_inst(fn, value)->number == number;
}

// The constant count of a shift of this kind, from 1 to 31, or else 0.
static uint32_t shift_count(const IrFunction *fn, IrValue value, IrOp op) {
    bool is_constant = op_of(fn, value) == op && op_of(fn, arg(fn, value, 1)) == IR_CONST;
    return is_constant ? ir_inst(fn, arg(fn, value, 1))->number & 31 : 0;
}

static void offer(Readings *r, IrShape shape) {
    if (r->count < MAX_READINGS) {
        r->items[r->count++] = shape;
    }
}

static void offer_binary(Readings *r, IrOp op, IrPair x, IrPair y) { offer(r, (IrShape){.op = op, .pairs = {x, y}}); }

static void offer_shift(Readings *r, IrOp op, IrPair x, IrValue count) {
    offer(r, (IrShape){.op = op, .words = {count}, .pairs = {x}});
}

bool ir_access_conflicts(const IrFunction *fn, const IrInst *access, const IrInst *other, uint32_t margin) {
    if (!(ir_effects(other) & (access->op == IR_STORE ? IR_READS | IR_WRITES : IR_WRITES))) {
        return false;
    }
    if ((other->op != IR_LOAD && other->op != IR_STORE) || other->args[0] != access->args[0]) {
        return true;
    }
    uint32_t distance = (uint32_t)other->number - (uint32_t)access->number;
    return distance < ir_access_size(fn, access) + margin || -distance < ir_access_size(fn, other) + margin;
}

static bool moves_word(const IrFunction *fn, const IrInst *access) {
    return access->variant == IR_FULL &&
           (access->op == IR_LOAD ? access->type : ir_type(fn, access->args[1])) == IR_I32;
}

bool ir_accesses_adjoin(const IrFunction *fn, const IrInst *low, const IrInst *high) {
    return low->op == high->op && low->block == high->block && low->args[0] == high->args[0] &&
           high->number - low->number == (fn->big_endian ? -4 : 4) && moves_word(fn, low) && moves_word(fn, high);
}

static bool can_cross(const IrPairFinder *finder, IrValue load, IrValue first, IrValue last, uint32_t margin) {
    const IrFunction *fn = finder->fn;
    const IrValue *insts = ir_block(fn, ir_inst(fn, load)->block)->insts.items;
    for (uint32_t i = finder->index[first] + 1; i < finder->index[last]; i++) {
        if (ir_access_conflicts(fn, ir_inst(fn, load), ir_inst(fn, insts[i]), margin)) {
            return false;
        }
    }
    return true;
}

static void read_load(Readings *r, const IrPairFinder *finder, IrPair p) {
    if (op_of(r->fn, p.low) != IR_LOAD || !ir_accesses_adjoin(r->fn, ir_inst(r->fn, p.low), ir_inst(r->fn, p.high))) {
        return;
    }
    IrValue first = finder->index[p.low] < finder->index[p.high] ? p.low : p.high;
    IrValue last = first == p.low ? p.high : p.low;
    r->is_certain = true;
    if (finder->index[last] - finder->index[first] > IR_PAIR_WINDOW) {
        return;
    }
    // A store on the way up may itself be joined by an earlier one to the word beside it.
    bool rises = can_cross(finder, last, first, last, 4);
    if (rises || can_cross(finder, first, first, last, 0)) {
        offer(r, (IrShape){.op = IR_LOAD, .words = {arg(r->fn, first, 0)}, .place = rises ? first : last});
    }
}

// For `low >> n | high << 32 - n`, gives the pair and returns n. Otherwise returns 0.
static uint32_t funnel(const IrFunction *fn, IrValue value, IrPair *source) {
    IrOp op = op_of(fn, value);
    for (uint32_t i = 0; i < 2 && (op == IR_OR || op == IR_XOR || op == IR_ADD); i++) {
        IrValue right = arg(fn, value, i);
        IrValue left = arg(fn, value, !i);
        uint32_t count = shift_count(fn, right, IR_SHR);
        if (count + shift_count(fn, left, IR_SHL) == 32) {
            *source = (IrPair){arg(fn, right, 0), arg(fn, left, 0)};
            return count;
        }
    }
    return 0;
}

static void read_constant_shift(Readings *r, IrPair p) {
    IrFunction *fn = r->fn;
    IrPair x = {0};
    IrPair y = {0};
    uint32_t low = funnel(fn, p.low, &x);
    uint32_t high = funnel(fn, p.high, &y);
    IrOp right = op_of(fn, p.high) == IR_SAR ? IR_SAR : IR_SHR;
    if (low && low == high && x.low == y.high && x.high == y.low) {
        offer_shift(r, IR_ROTR, x, ir_const(fn, IR_I32, low));
        offer_shift(r, IR_ROTR, y, ir_const(fn, IR_I32, low + 32));
    } else if (low && shift_count(fn, p.high, right) == low && arg(fn, p.high, 0) == x.high) {
        offer_shift(r, right, x, ir_const(fn, IR_I32, low));
    } else if (high && shift_count(fn, p.low, IR_SHL) == 32 - high && arg(fn, p.low, 0) == y.low) {
        offer_shift(r, IR_SHL, y, ir_const(fn, IR_I32, 32 - high));
    }
}

// Looks through a mask that keeps all of a 64-bit shift's count.
static IrValue bare_count(const IrFunction *fn, IrValue count) {
    return op_of(fn, count) == IR_AND && is_number(fn, arg(fn, count, 1), 63) ? arg(fn, count, 0) : count;
}

static bool shifts_by(const IrFunction *fn, IrValue value, IrOp op, IrValue count) {
    return op_of(fn, value) == op && bare_count(fn, arg(fn, value, 1)) == count;
}

// Whether `value` is `word op 1 op ~count`: the bits that cross to the other half.
static bool spills_over(const IrFunction *fn, IrValue value, IrOp op, IrValue word, IrValue count) {
    if (op_of(fn, value) != op) {
        return false;
    }
    IrValue once = arg(fn, value, 0);
    IrValue inverse = arg(fn, value, 1);
    return shift_count(fn, once, op) == 1 && arg(fn, once, 0) == word && op_of(fn, inverse) == IR_XOR &&
           is_number(fn, arg(fn, inverse, 1), -1) && bare_count(fn, arg(fn, inverse, 0)) == count;
}

// Both halves select on bit 5 of the count. Bits move out of the half `from`, and into the half `to`.
static void read_variable_shift(Readings *r, IrValue from, IrValue to, IrOp op) {
    IrFunction *fn = r->fn;
    IrValue bit = arg(fn, from, 0);
    if (ir_inst(fn, from)->variant > IR_NE || arg(fn, from, 1) != r->zero || op_of(fn, bit) != IR_AND ||
        !is_number(fn, arg(fn, bit, 1), 32)) {
        return;
    }
    uint32_t far = ir_inst(fn, from)->variant == IR_NE ? 2 : 3;
    IrValue count = bare_count(fn, arg(fn, bit, 0));
    IrValue moved = arg(fn, from, far ^ 1);
    IrValue fill = arg(fn, from, far);
    IrValue merged = arg(fn, to, far ^ 1);
    if (!shifts_by(fn, moved, op, count) || arg(fn, to, far) != moved || op_of(fn, merged) != IR_OR) {
        return;
    }
    IrValue word = arg(fn, moved, 0);
    bool fills = op == IR_SAR ? shift_count(fn, fill, IR_SAR) == 31 && arg(fn, fill, 0) == word : fill == r->zero;
    bool left = op == IR_SHL;
    for (uint32_t i = 0; i < 2 && fills; i++) {
        IrValue kept = arg(fn, merged, i);
        if (shifts_by(fn, kept, left ? IR_SHL : IR_SHR, count) &&
            spills_over(fn, arg(fn, merged, !i), left ? IR_SHR : IR_SHL, word, count)) {
            offer_shift(r, op, left ? (IrPair){word, arg(fn, kept, 0)} : (IrPair){arg(fn, kept, 0), word}, count);
        }
    }
}

static bool select_alike(const IrFunction *fn, IrPair p) {
    const IrInst *low = ir_inst(fn, p.low);
    const IrInst *high = ir_inst(fn, p.high);
    return low->op == IR_SELECT && high->op == IR_SELECT && low->variant == high->variant &&
           low->args[0] == high->args[0] && low->args[1] == high->args[1];
}

// Whether `flag` is 1 when x is below y, and otherwise 0.
static bool is_below(const Readings *r, IrValue flag, IrValue x, IrValue y) {
    const IrInst *test = ir_inst(r->fn, flag);
    if (test->op != IR_CMP) {
        return false;
    }
    switch (test->variant) {
    case IR_ULT: return test->args[0] == x && test->args[1] == y;
    case IR_UGT: return test->args[0] == y && test->args[1] == x;
    case IR_EQ: return test->args[0] == x && test->args[1] == r->zero && is_number(r->fn, y, 1);
    case IR_NE: return test->args[0] == y && test->args[1] == r->zero && x == r->zero;
    default: return false;
    }
}

static bool is_carry(const Readings *r, IrValue flag, IrValue sum) {
    return is_below(r, flag, sum, arg(r->fn, sum, 0)) || is_below(r, flag, sum, arg(r->fn, sum, 1));
}

static void offer_sums(Readings *r, IrValue sum, IrValue x, IrValue y) {
    offer_binary(r, IR_ADD, (IrPair){arg(r->fn, sum, 0), x}, (IrPair){arg(r->fn, sum, 1), y});
    offer_binary(r, IR_ADD, (IrPair){arg(r->fn, sum, 0), y}, (IrPair){arg(r->fn, sum, 1), x});
}

// The high half is the carry plus the rest.
static void read_sum(Readings *r, IrPair p) {
    IrFunction *fn = r->fn;
    if (op_of(fn, p.low) != IR_ADD) {
        return;
    }
    if (is_carry(r, p.high, p.low)) {
        offer_sums(r, p.low, r->zero, r->zero);
    }
    for (uint32_t i = 0; i < 2 && op_of(fn, p.high) == IR_ADD; i++) {
        IrValue term = arg(fn, p.high, i);
        IrValue rest = arg(fn, p.high, !i);
        if (is_carry(r, term, p.low)) {
            if (op_of(fn, rest) == IR_ADD) {
                offer_sums(r, p.low, arg(fn, rest, 0), arg(fn, rest, 1));
            }
            offer_sums(r, p.low, rest, r->zero);
        }
    }
}

// `(carry + x) + y` may as well be a whole high half on its way into the next sum.
static void read_regrouped_sum(Readings *r, IrPair p) {
    IrFunction *fn = r->fn;
    for (uint32_t i = 0; i < 2 && op_of(fn, p.low) == IR_ADD && op_of(fn, p.high) == IR_ADD; i++) {
        IrValue term = arg(fn, p.high, i);
        for (uint32_t j = 0; j < 2 && op_of(fn, term) == IR_ADD; j++) {
            if (is_carry(r, arg(fn, term, j), p.low)) {
                offer_sums(r, p.low, arg(fn, term, !j), arg(fn, p.high, !i));
            }
        }
    }
}

// Any word is a difference, if only from zero.
static void split_difference(const Readings *r, IrValue value, IrValue *x, IrValue *y) {
    IrOp op = op_of(r->fn, value);
    *x = op == IR_SUB ? arg(r->fn, value, 0) : op == IR_NEG ? r->zero : value;
    *y = op == IR_SUB || op == IR_NEG ? arg(r->fn, value, op == IR_SUB) : r->zero;
}

static void read_difference(Readings *r, IrPair p) {
    IrPair x;
    IrPair y;
    IrValue rest;
    IrValue borrow;
    split_difference(r, p.low, &x.low, &y.low);
    split_difference(r, p.high, &rest, &borrow);
    if (is_below(r, borrow, x.low, p.low) || is_below(r, borrow, x.low, y.low)) {
        split_difference(r, rest, &x.high, &y.high);
        offer_binary(r, IR_SUB, x, y);
        offer_binary(r, IR_SUB, (IrPair){x.low, rest}, (IrPair){y.low, r->zero});
    }
}

// A word as the high half of `product`, if any, plus products of words.
typedef struct {
    IrValue product;
    IrValue factors[MAX_TERMS][2];
    uint32_t count;
} Terms;

// An i32 that equals the low word of a value, or else the value itself.
static IrValue low_word(IrFunction *fn, IrValue value) {
    switch (op_of(fn, value)) {
    case IR_CONST: return ir_const(fn, IR_I32, ir_inst(fn, value)->number);
    case IR_SEXT:
    case IR_ZEXT:
    case IR_PAIR: return arg(fn, value, 0);
    default: return value;
    }
}

static bool is_unsigned_word(const IrFunction *fn, IrValue value) {
    const IrInst *inst = ir_inst(fn, value);
    return inst->op == IR_ZEXT || (inst->op == IR_CONST && (uint64_t)inst->number <= UINT32_MAX);
}

static bool add_term(IrFunction *fn, Terms *terms, IrValue x, IrValue y) {
    if (terms->count == MAX_TERMS || ir_type(fn, x) != IR_I32 || ir_type(fn, y) != IR_I32) {
        return false;
    }
    terms->factors[terms->count][0] = x;
    terms->factors[terms->count++][1] = y;
    return true;
}

static bool find_terms(IrFunction *fn, Terms *terms, IrValue value, uint32_t depth) {
    value = low_word(fn, value);
    const IrValue *args = ir_inst(fn, value)->args;
    IrOp op = depth ? op_of(fn, value) : IR_UNDEF;
    if (op == IR_LOW) {
        return find_terms(fn, terms, args[0], depth - 1);
    }
    if (op == IR_ADD) {
        return find_terms(fn, terms, args[0], depth - 1) && find_terms(fn, terms, args[1], depth - 1);
    }
    if (op == IR_MUL) {
        IrValue x = low_word(fn, args[0]);
        return add_term(fn, terms, x, low_word(fn, args[1]));
    }
    if (op == IR_HIGH && !terms->product && op_of(fn, args[0]) == IR_MUL) {
        terms->product = args[0];
        return is_unsigned_word(fn, arg(fn, args[0], 0)) && is_unsigned_word(fn, arg(fn, args[0], 1));
    }
    uint32_t count = ir_type(fn, value) == IR_I32 && depth ? shift_count(fn, value, IR_SHL) : 0;
    if (count == 1 && op_of(fn, args[0]) == IR_MUL) { // a square's two equal terms
        return find_terms(fn, terms, args[0], 1) && add_term(fn, terms, arg(fn, args[0], 0), arg(fn, args[0], 1));
    }
    return add_term(fn, terms, count ? args[0] : value, ir_const(fn, IR_I32, (int64_t)1 << count));
}

// What term `index` multiplies `word` by, or IR_NONE. A missing term is a product with zero.
static IrValue cofactor(const Readings *r, const Terms *terms, uint32_t index, IrValue word) {
    const IrValue *factors = terms->factors[index];
    return index >= terms->count ? r->zero
           : factors[0] == word  ? factors[1]
           : factors[1] == word  ? factors[0]
                                 : IR_NONE;
}

// x * y has the high half high(x.low * y.low) + x.low * y.high + y.low * x.high.
static void read_product(Readings *r, IrPair p) {
    IrFunction *fn = r->fn;
    Terms terms = {0};
    if ((p.low && op_of(fn, p.low) != IR_LOW) || op_of(fn, p.high) != IR_ADD ||
        !find_terms(fn, &terms, p.high, TERM_DEPTH) || !terms.product || terms.count > 2 ||
        (p.low && arg(fn, p.low, 0) != terms.product)) {
        return;
    }
    IrValue a = low_word(fn, arg(fn, terms.product, 0));
    IrValue b = low_word(fn, arg(fn, terms.product, 1));
    for (uint32_t i = 0; i < 2; i++) {
        IrPair x = {a, cofactor(r, &terms, i, b)};
        IrPair y = {b, cofactor(r, &terms, !i, a)};
        if (x.high && y.high) {
            offer_binary(r, IR_MUL, x, y);
        }
    }
}

// Compilers leave out the half of an operation that changes nothing.
static void read_bitwise(Readings *r, IrPair p, IrOp op) {
    IrFunction *fn = r->fn;
    const IrValue *low = op_of(fn, p.low) == op ? ir_inst(fn, p.low)->args : NULL;
    const IrValue *high = op_of(fn, p.high) == op ? ir_inst(fn, p.high)->args : NULL;
    IrValue neutral = op == IR_AND ? ir_const(fn, IR_I32, -1) : r->zero;
    for (uint32_t i = 0; i < 2 && low && high; i++) {
        offer_binary(r, op, (IrPair){low[0], high[i]}, (IrPair){low[1], high[!i]});
    }
    for (uint32_t i = 0; i < 2; i++) {
        if (low && !ir_is_literal(ir_inst(fn, p.high))) {
            offer_binary(r, op, (IrPair){low[i], p.high}, (IrPair){low[!i], neutral});
        }
        if (high && !ir_is_literal(ir_inst(fn, p.low))) {
            offer_binary(r, op, (IrPair){p.low, high[i]}, (IrPair){neutral, high[!i]});
        }
    }
}

static void find_readings(Readings *r, const IrPairFinder *finder, IrPair p) {
    IrFunction *fn = r->fn = finder->fn;
    r->zero = ir_const(fn, IR_I32, 0);
    r->count = 0;
    r->is_certain = false;
    if (op_of(fn, p.low) == IR_LOW && op_of(fn, p.high) == IR_HIGH && arg(fn, p.low, 0) == arg(fn, p.high, 0)) {
        offer(r, (IrShape){.op = IR_ALIAS, .words = {arg(fn, p.low, 0)}});
    }
    read_load(r, finder, p);
    read_constant_shift(r, p);
    read_sum(r, p);
    read_difference(r, p);
    read_product(r, p);
    if (select_alike(fn, p)) {
        read_variable_shift(r, p.low, p.high, IR_SHL);
        read_variable_shift(r, p.high, p.low, IR_SHR);
        read_variable_shift(r, p.high, p.low, IR_SAR);
    }
    r->is_certain |= r->count > 0;
    if (r->is_certain || !p.low) {
        return;
    }
    read_regrouped_sum(r, p);
    if (select_alike(fn, p)) {
        const IrValue *low = ir_inst(fn, p.low)->args;
        const IrValue *high = ir_inst(fn, p.high)->args;
        offer(r,
              (IrShape){.op = IR_SELECT, .words = {low[0], low[1]}, .pairs = {{low[2], high[2]}, {low[3], high[3]}}});
    }
    for (IrOp op = IR_AND; op <= IR_XOR; op++) {
        read_bitwise(r, p, op);
    }
}

static uint32_t affinity(IrPairFinder *finder, IrPair p, uint32_t depth);

// Returns the mean affinity of the best reading's operands.
static uint32_t choose_reading(IrPairFinder *finder, const Readings *r, uint32_t depth, IrShape *best) {
    uint32_t most = 0;
    for (uint32_t i = 0; i < r->count; i++) {
        const IrPair *pairs = r->items[i].pairs;
        uint32_t sum = affinity(finder, pairs[0], depth) + affinity(finder, pairs[1], depth);
        if (i == 0 || sum > most) {
            most = sum;
            *best = r->items[i];
        }
    }
    return most / 2;
}

static bool are_phis(const IrFunction *fn, IrPair p) {
    const IrInst *low = ir_inst(fn, p.low);
    const IrInst *high = ir_inst(fn, p.high);
    return low->op == IR_PHI && high->op == IR_PHI && low->block == high->block && low != high;
}

static uint32_t phi_affinity(IrPairFinder *finder, IrPair p, uint32_t depth) {
    const IrFunction *fn = finder->fn;
    uint32_t count = ir_inst(fn, p.low)->arg_count;
    uint32_t sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t one = affinity(finder, (IrPair){arg(fn, p.low, i), arg(fn, p.high, i)}, depth);
        if (one > IR_PAIR_LIKELY) {
            return one - 1;
        }
        sum += one;
    }
    return count ? sum / count : 0;
}

// For words that no operation joins: constants, extensions, and neighbours among parameters or results.
static uint32_t plain_affinity(const IrFunction *fn, IrPair p) {
    const IrInst *low = ir_inst(fn, p.low);
    const IrInst *high = ir_inst(fn, p.high);
    const IrInst *first = fn->big_endian ? high : low;
    const IrInst *second = fn->big_endian ? low : high;
    bool are_params = first->op == IR_PARAM && second->op == IR_PARAM && second->number == first->number + 1;
    bool are_results = second->op == IR_RESULT && ir_inst(fn, second->args[0]) == first;
    bool is_sign = shift_count(fn, p.high, IR_SAR) == 31 && high->args[0] == p.low;
    if (ir_is_literal(low) && ir_is_literal(high)) {
        return IR_PAIR_LIKELY - 1; // too little to vouch for a phi's other argument
    }
    if (are_params || are_results || is_sign) {
        return IR_PAIR_LIKELY;
    }
    return is_number(fn, p.high, 0) || is_number(fn, p.low, 0) ? IR_PAIR_PLAUSIBLE - 1 : 0;
}

static uint32_t affinity(IrPairFinder *finder, IrPair p, uint32_t depth) {
    if (!p.high || !depth) {
        return 0;
    }
    uint64_t key = ((uint64_t)p.low << 32 | p.high) << 3 | depth;
    uint32_t result = int_map_get(&finder->affinities, key);
    if (result != MAP_ABSENT) {
        return result;
    }
    Readings r;
    IrShape best;
    find_readings(&r, finder, p);
    if (r.is_certain) {
        result = IR_PAIR_CERTAIN;
    } else if (are_phis(finder->fn, p)) {
        result = phi_affinity(finder, p, depth - 1);
    } else {
        result = r.count ? choose_reading(finder, &r, depth - 1, &best) : plain_affinity(finder->fn, p);
    }
    int_map_put(finder->fn->arena, &finder->affinities, key, result);
    return result;
}

uint32_t ir_pair_affinity(IrPairFinder *finder, IrPair pair) { return affinity(finder, pair, AFFINITY_DEPTH); }

IrShape ir_pair_shape(IrPairFinder *finder, IrPair pair) {
    IrShape shape = {.op = IR_PAIR, .words = {pair.low, pair.high}};
    if (ir_pair_affinity(finder, pair) < IR_PAIR_PLAUSIBLE) {
        return shape;
    }
    if (are_phis(finder->fn, pair)) {
        return (IrShape){.op = IR_PHI};
    }
    Readings r;
    find_readings(&r, finder, pair);
    choose_reading(finder, &r, AFFINITY_DEPTH, &shape);
    return shape;
}

IrPair ir_pair_ordered(IrPairFinder *finder, IrValue a, IrValue b) {
    uint32_t forward = ir_pair_affinity(finder, (IrPair){a, b});
    uint32_t backward = ir_pair_affinity(finder, (IrPair){b, a});
    if (forward == backward || (forward < IR_PAIR_LIKELY && backward < IR_PAIR_LIKELY)) {
        return (IrPair){0};
    }
    return forward > backward ? (IrPair){a, b} : (IrPair){b, a};
}

static bool is_additive(IrOp op) { return op == IR_ADD || op == IR_SUB || op == IR_NEG; }

// The pair whose carry, borrow or product's high word is `term`.
static IrPair pair_with_term(IrPairFinder *finder, IrValue high, IrValue term, const IrValue *low_of) {
    const IrFunction *fn = finder->fn;
    IrOp op = op_of(fn, term);
    for (uint32_t i = 0; (op == IR_CMP || op == IR_HIGH) && i < ir_inst(fn, term)->arg_count; i++) {
        IrPair pair = {op == IR_CMP ? arg(fn, term, i) : low_of[arg(fn, term, i)], high};
        if (op == IR_HIGH && ir_inst(fn, pair.low)->block != ir_inst(fn, high)->block) {
            pair.low = IR_NONE;
        }
        bool may_be_half = op == IR_HIGH || (ir_type(fn, pair.low) == IR_I32 && is_additive(op_of(fn, pair.low)));
        if (may_be_half && ir_pair_affinity(finder, pair) > IR_PAIR_LIKELY) {
            return pair;
        }
    }
    return (IrPair){0};
}

IrPair ir_pair_suggested(IrPairFinder *finder, IrValue word, const IrValue *low_of) {
    const IrFunction *fn = finder->fn;
    IrPair pair = {0};
    if (funnel(fn, word, &pair)) {
        return ir_pair_ordered(finder, pair.low, pair.high);
    }
    IrOp op = op_of(fn, word);
    for (uint32_t i = 0; i < 2 && !pair.high && (op == IR_ADD || op == IR_SUB); i++) {
        IrValue term = arg(fn, word, i);
        pair = pair_with_term(finder, word, term, low_of);
        for (uint32_t j = 0; j < 2 && !pair.high && op_of(fn, term) == IR_ADD; j++) {
            pair = pair_with_term(finder, word, arg(fn, term, j), low_of);
        }
    }
    return pair;
}
