// The floating-point unit. Arithmetic gives MIPS's own NaN, whose bits a JVM would take for a signalling one.
#include "translate/lifter.h"

// The rs field of arithmetic and conversions.
enum { FORMAT_S = 16, FORMAT_D, FORMAT_W = 20, FORMAT_L };
// The implementation register: single, double, word and long formats, in 64-bit registers.
enum { FIR_VALUE = 0x739300 };
// The condition codes are variables of their own; the cell holds the rest of the control register.
enum {
    FCSR_INVALID = 6,
    FCSR_CC0 = 23,
    FCSR_CC1 = 25,
    FCSR_STORED = 0x0103ffff,
    FCSR_FLAGS = 0x3f07c,
    FCSR_MODES = 0xf83,
    FCSR_FLUSH = 24
};

static unsigned word_of(const Lifter *l, unsigned n) { return reg_fp_word(n, l->guest->image.fr1); }

static IrValue fp(Lifter *l, unsigned n, IrType type) { return read_as(l, word_of(l, n), type); }

static IrValue quiet(Lifter *l, IrValue value) {
    IrType type = ir_type(l->b.fn, value);
    int64_t legacy = type == IR_F64 ? 0x7ff7ffffffffffff : 0x7fbfffff;
    int64_t modern = type == IR_F64 ? 0x7ff8000000000000 : 0x7fc00000;
    int64_t nan = l->guest->image.nan2008 ? modern : legacy;
    return ir_emit(&l->b, (IrInst){.op = IR_QUIET, .type = type, .arg_count = 1, .args = &value, .number = nan});
}

static IrValue convert(Lifter *l, IrType type, IrValue x) {
    return ir_type(l->b.fn, x) == type ? x : ir_unary(&l->b, IR_CONVERT, type, x);
}

static bool heeds_mode(const Lifter *l) { return l->guest->is_exact || l->function->heeds_mode; }

static IrValue operate_in_runtime(Lifter *l, int operation, IrType type, IrValue x, IrValue y) {
    IrValue args[] = {ir_i32(&l->b, operation + (type == IR_F32 ? FENV_SINGLE : 0)), convert(l, IR_F64, x), IR_NONE};
    args[2] = convert(l, IR_F64, y);
    return convert(l, type,
                   ir_call(&l->b, l->guest->is_exact ? &runtime.operate_exactly : &runtime.operate_in_mode, args));
}

// Only its bits tell a signalling NaN, and a call may change those.
static void flag_if_signalling(Lifter *l, IrValue x) {
    IrBuilder *b = &l->b;
    bool is_double = ir_type(b->fn, x) == IR_F64;
    if (!l->guest->is_exact || !ir_is_float(ir_type(b->fn, x))) {
        return;
    }
    IrValue bits = ir_unary(b, IR_BITCAST, is_double ? IR_I64 : IR_I32, x);
    IrValue top = ir_immediate(b, IR_SHR, is_double ? ir_unary(b, IR_HIGH, IR_I32, bits) : bits, is_double ? 19 : 22);
    IrValue signals =
        ir_binary(b, IR_AND, ir_compare(b, IR_NE, x, x), ir_immediate(b, IR_XOR, top, l->guest->image.nan2008));
    ir_set(b, &runtime.fcsr,
           ir_binary(b, IR_OR, ir_get(b, &runtime.fcsr), ir_immediate(b, IR_SHL, signals, FCSR_INVALID)));
}

static IrValue arithmetic(Lifter *l, IrOp op, IrValue x, IrValue y) {
    flag_if_signalling(l, x);
    flag_if_signalling(l, y);
    if (heeds_mode(l)) {
        int operation = op == IR_SQRT ? FENV_ROOT : FENV_ADD + (int)(op - IR_ADD);
        return quiet(l, operate_in_runtime(l, operation, ir_type(l->b.fn, x), x, y));
    }
    return quiet(l, op == IR_SQRT ? ir_unary(&l->b, op, ir_type(l->b.fn, x), x) : ir_binary(&l->b, op, x, y));
}

static IrValue reciprocal(Lifter *l, IrValue x) {
    IrType type = ir_type(l->b.fn, x);
    return arithmetic(l, IR_DIV, ir_const(l->b.fn, type, type == IR_F64 ? 0x3ff0000000000000 : 0x3f800000), x);
}

// Before release 6, the product is rounded before it is added.
static IrValue multiply_add(Lifter *l, const Step *step, IrValue fs, IrOp op, bool negate) {
    IrType type = ir_type(l->b.fn, fs);
    IrValue product = arithmetic(l, IR_MUL, fs, fp(l, mips_ft(step->word), type));
    IrValue result = arithmetic(l, op, product, fp(l, mips_fr(step->word), type));
    return negate ? ir_unary(&l->b, IR_NEG, type, result) : result;
}

static IrValue move_if(Lifter *l, const Step *step, IrValue fs, unsigned tested, bool if_set) {
    IrValue test = read_reg(l, tested);
    IrValue old = fp(l, mips_fd(step->word), ir_type(l->b.fn, fs));
    return ir_select(&l->b, test, if_set ? fs : old, if_set ? old : fs);
}

// In the table, each instruction's double form follows its single form.
static IrValue lift_operation(Lifter *l, const Step *step) {
    bool is_double = mips_flags(step->op) & MIPS_WRITES_FD_DOUBLE;
    IrType type = is_double ? IR_F64 : IR_F32;
    uint32_t word = step->word;
    IrValue fs = fp(l, mips_fs(word), type);
    switch (step->op - is_double) {
    case MIPS_ADD_S: return arithmetic(l, IR_ADD, fs, fp(l, mips_ft(word), type));
    case MIPS_SUB_S: return arithmetic(l, IR_SUB, fs, fp(l, mips_ft(word), type));
    case MIPS_MUL_S: return arithmetic(l, IR_MUL, fs, fp(l, mips_ft(word), type));
    case MIPS_DIV_S: return arithmetic(l, IR_DIV, fs, fp(l, mips_ft(word), type));
    case MIPS_SQRT_S: return arithmetic(l, IR_SQRT, fs, fs);
    case MIPS_ABS_S: return ir_unary(&l->b, IR_ABS, type, fs);
    case MIPS_NEG_S: return ir_unary(&l->b, IR_NEG, type, fs);
    case MIPS_RECIP_S: return reciprocal(l, fs);
    case MIPS_RSQRT_S: return reciprocal(l, arithmetic(l, IR_SQRT, fs, fs));
    case MIPS_MADD_S: return multiply_add(l, step, fs, IR_ADD, false);
    case MIPS_MSUB_S: return multiply_add(l, step, fs, IR_SUB, false);
    case MIPS_NMADD_S: return multiply_add(l, step, fs, IR_ADD, true);
    case MIPS_NMSUB_S: return multiply_add(l, step, fs, IR_SUB, true);
    case MIPS_MOVF_S: return move_if(l, step, fs, REG_CC0 + mips_tested_cc(word), false);
    case MIPS_MOVT_S: return move_if(l, step, fs, REG_CC0 + mips_tested_cc(word), true);
    case MIPS_MOVZ_S: return move_if(l, step, fs, mips_rt(word), false);
    case MIPS_MOVN_S: return move_if(l, step, fs, mips_rt(word), true);
    default: return fs;
    }
}

static IrType source_type(const Step *step) {
    unsigned format = mips_rs(step->word);
    return format == FORMAT_S ? IR_F32 : format == FORMAT_D ? IR_F64 : format == FORMAT_W ? IR_I32 : IR_I64;
}

// The low bits of the function field are a rounding mode, as the control register numbers them.
static IrValue to_integer(Lifter *l, const Step *step, IrValue x) {
    const IrSymbol *roundings[] = {&runtime.rint, NULL, &runtime.ceil, &runtime.floor};
    const IrSymbol *rounding = step->op >= MIPS_CVT_W_S ? &runtime.round : roundings[mips_funct(step->word) & 3];
    bool is_long = mips_flags(step->op) & MIPS_WRITES_FD_DOUBLE;
    IrValue given = convert(l, IR_F64, x);
    x = rounding ? ir_call(&l->b, rounding, &given) : given;
    if (l->guest->is_exact) {
        IrValue rounded = rounding ? x : ir_call(&l->b, &runtime.truncate, &given);
        operate_in_runtime(l, is_long ? FENV_TO_LONG : FENV_TO_INT, IR_F64, given, rounded);
    }
    return l->guest->image.nan2008 ? ir_unary(&l->b, IR_CONVERT, is_long ? IR_I64 : IR_I32, x)
                                   : ir_call(&l->b, is_long ? &runtime.to_long : &runtime.to_int, &x);
}

static IrValue lift_conversion(Lifter *l, const Step *step) {
    IrValue x = fp(l, mips_fs(step->word), source_type(step));
    if (step->op < MIPS_CVT_S_D || step->op > MIPS_CVT_D_L) {
        return to_integer(l, step, x);
    }
    IrType type = step->op >= MIPS_CVT_D_S ? IR_F64 : IR_F32;
    flag_if_signalling(l, x);
    bool may_round = type == IR_F32 && source_type(step) != IR_I64;
    IrValue result = may_round && heeds_mode(l) ? operate_in_runtime(l, FENV_COPY, type, x, x) : convert(l, type, x);
    return ir_is_float(source_type(step)) ? quiet(l, result) : result;
}

static IrValue either(IrBuilder *b, IrValue x, IrValue y) { return ir_binary(b, IR_OR, x, y); }

// A condition that includes "unordered" is the opposite of one that doesn't.
static IrValue lift_comparison(Lifter *l, const Step *step) {
    IrBuilder *b = &l->b;
    IrValue x = fp(l, mips_fs(step->word), source_type(step));
    IrValue y = fp(l, mips_ft(step->word), source_type(step));
    IrValue first = IR_NONE;
    flag_if_signalling(l, x);
    flag_if_signalling(l, y);
    if (l->guest->is_exact && (mips_condition(step->word) & MIPS_COND_SIGNALING)) {
        operate_in_runtime(l, FENV_COMPARE, IR_F64, x, y);
    }
    switch (mips_condition(step->word) & ~(unsigned)MIPS_COND_SIGNALING) {
    case MIPS_COND_EQUAL: return ir_compare(b, IR_EQ, x, y);
    case MIPS_COND_LESS: return ir_compare(b, IR_LT, x, y);
    case MIPS_COND_LESS | MIPS_COND_EQUAL: return ir_compare(b, IR_LE, x, y);
    case MIPS_COND_UNORDERED:
        first = ir_compare(b, IR_NE, x, x);
        return x == y ? first : either(b, first, ir_compare(b, IR_NE, y, y));
    case MIPS_COND_UNORDERED | MIPS_COND_LESS: return ir_immediate(b, IR_XOR, ir_compare(b, IR_GE, x, y), 1);
    case MIPS_COND_UNORDERED | MIPS_COND_LESS | MIPS_COND_EQUAL:
        return ir_immediate(b, IR_XOR, ir_compare(b, IR_GT, x, y), 1);
    case MIPS_COND_UNORDERED | MIPS_COND_EQUAL:
        first = ir_compare(b, IR_LT, x, y);
        return ir_immediate(b, IR_XOR, either(b, first, ir_compare(b, IR_GT, x, y)), 1);
    default: return ir_i32(b, 0);
    }
}

static int cc_bit(unsigned control, int cc) { return control == MIPS_FCCR ? cc : cc ? FCSR_CC1 + cc - 1 : FCSR_CC0; }

static IrValue move_bit(IrBuilder *b, IrValue value, int from, int to) {
    return ir_immediate(b, IR_SHL, ir_immediate(b, IR_AND, ir_immediate(b, IR_SHR, value, from), 1), to);
}

static IrValue read_control(Lifter *l, unsigned control) {
    IrBuilder *b = &l->b;
    IrValue value = control == MIPS_FCCR ? ir_i32(b, 0) : ir_get(b, &runtime.fcsr);
    if (control == MIPS_FIR || control == MIPS_FEXR) {
        return control == MIPS_FIR ? ir_i32(b, FIR_VALUE) : ir_immediate(b, IR_AND, value, FCSR_FLAGS);
    }
    if (control == MIPS_FENR) {
        IrValue modes = ir_immediate(b, IR_AND, value, FCSR_MODES);
        return either(b, modes, move_bit(b, value, FCSR_FLUSH, 2));
    }
    for (int cc = 0; cc < 8; cc++) {
        IrValue flag = read_reg(l, REG_CC0 + (unsigned)cc);
        if (ir_inst(b->fn, flag)->op != IR_UNDEF) {
            value = either(b, value, ir_immediate(b, IR_SHL, flag, cc_bit(control, cc)));
        }
    }
    return value;
}

static void write_control(Lifter *l, unsigned control, IrValue value) {
    IrBuilder *b = &l->b;
    for (int cc = 0; cc < 8 && (control == MIPS_FCCR || control == MIPS_FCSR); cc++) {
        write_reg(l, REG_CC0 + (unsigned)cc, move_bit(b, value, cc_bit(control, cc), 0));
    }
    int64_t mask = control == MIPS_FCSR ? FCSR_STORED : control == MIPS_FEXR ? FCSR_FLAGS : 0;
    if (control == MIPS_FENR) {
        IrValue modes = ir_immediate(b, IR_AND, value, FCSR_MODES);
        value = either(b, modes, move_bit(b, value, 2, FCSR_FLUSH));
        mask = FCSR_MODES | 1 << FCSR_FLUSH;
    }
    IrValue kept = ir_immediate(b, IR_AND, ir_get(b, &runtime.fcsr), FCSR_STORED & ~mask);
    ir_set(b, &runtime.fcsr, either(b, kept, ir_immediate(b, IR_AND, value, mask)));
}

bool lift_float(Lifter *l, const Step *step) {
    uint32_t word = step->word;
    unsigned fs = word_of(l, mips_fs(word));
    switch (step->op) {
    case MIPS_MFC1: write_reg(l, mips_rt(word), read_as(l, fs, IR_I32)); return true;
    case MIPS_MFHC1: write_reg(l, mips_rt(word), read_as(l, fs | 1, IR_I32)); return true;
    case MIPS_MTC1: write_as(l, fs, read_reg(l, mips_rt(word))); return true;
    case MIPS_MTHC1: write_as(l, fs | 1, read_reg(l, mips_rt(word))); return true;
    case MIPS_CFC1: write_reg(l, mips_rt(word), read_control(l, mips_fs(word))); return true;
    case MIPS_CTC1: write_control(l, mips_fs(word), read_reg(l, mips_rt(word))); return true;
    case MIPS_C_S:
    case MIPS_C_D: write_reg(l, REG_CC0 + mips_compare_cc(word), lift_comparison(l, step)); return true;
    default: break;
    }
    if (!(mips_flags(step->op) & (MIPS_WRITES_FD_WORD | MIPS_WRITES_FD_DOUBLE))) {
        return false;
    }
    bool converts = step->op >= MIPS_ROUND_L_S && step->op <= MIPS_CVT_L_D;
    write_as(l, word_of(l, mips_fd(word)), converts ? lift_conversion(l, step) : lift_operation(l, step));
    return true;
}
