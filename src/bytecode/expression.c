// Values as JVM instructions.
//
// No two ints are ever ordered by an int comparison. C2 in JDK 17 can merge two such comparisons of one value and
// then resume at the wrong one (JDK-8376400), so they are widened first.
#include "bytecode/method.h"

#include <assert.h>
#include <string.h>

#define INTEGER "java/lang/Integer"
#define LONG "java/lang/Long"

const char *type_descriptor(IrType type) {
    static const char *const descriptors[] = {"V", "I", "J", "F", "D", "Ljava/lang/Object;"};
    return descriptors[type];
}

static void append_text(ByteWriter *text, const char *more) { write_bytes(text, more, strlen(more)); }

const char *method_descriptor(Arena *arena, const IrSymbol *symbol) {
    ByteWriter text = {.arena = arena};
    bool takes_context = symbol->linkage == IR_LINK_FUNCTION || symbol->linkage == IR_LINK_INDIRECT;
    append_text(&text, takes_context ? "(L" CPU_CLASS ";" : "(");
    for (uint32_t i = symbol->linkage == IR_LINK_INDIRECT; i < symbol->params.count; i++) {
        append_text(&text, type_descriptor(symbol->params.items[i]));
    }
    append_text(&text, ")");
    append_text(&text, type_descriptor(symbol->results.count ? symbol->results.items[0] : IR_VOID));
    write_be(&text, 0, 1);
    return (const char *)text.data;
}

static void push_constant(Method *m, IrType type, int64_t bits) {
    switch (type) {
    case IR_I32: code_int(m->code, (int32_t)bits); break;
    case IR_I64: code_long(m->code, bits); break;
    case IR_F32: code_float(m->code, (uint32_t)bits); break;
    case IR_F64: code_double(m->code, (uint64_t)bits); break;
    default: code_op(m->code, JOP_ACONST_NULL);
    }
}

void push_value(Method *m, IrValue value) {
    const IrInst *inst = ir_inst(m->fn, value);
    if (ir_is_literal(inst)) {
        push_constant(m, inst->type, inst->number);
    } else if (m->plan.is_nested[value]) {
        push_inst(m, inst);
    } else {
        code_load(m->code, jvm_type(inst->type), m->slots[m->plan.local_of[value]]);
    }
}

static void ops(Method *m, const JvmOp *list) {
    for (; *list != JOP_NOP; list++) {
        code_op(m->code, *list);
    }
}

#define OPS(m, ...) ops((m), (const JvmOp[]){__VA_ARGS__, JOP_NOP})

static void invoke(Method *m, const char *owner, const char *name, const char *descriptor) {
    code_invoke(m->code, JOP_INVOKESTATIC, owner, name, descriptor);
}

static void shift_by(Method *m, JvmOp op, int count) {
    code_int(m->code, count);
    code_op(m->code, op);
}

static void push_widened(Method *m, IrValue value, bool is_unsigned) {
    const IrInst *inst = ir_inst(m->fn, value);
    if (ir_is_literal(inst)) {
        code_long(m->code, is_unsigned ? (uint32_t)inst->number : inst->number);
        return;
    }
    push_value(m, value);
    code_op(m->code, JOP_I2L);
    if (is_unsigned) {
        code_long(m->code, UINT32_MAX);
        code_op(m->code, JOP_LAND);
    }
}

static bool is_zero(const IrFunction *fn, IrValue value) {
    return ir_inst(fn, value)->op == IR_CONST && ir_inst(fn, value)->number == 0;
}

IrCondition signed_form(IrCondition condition) {
    return condition >= IR_ULT ? condition - (IR_ULT - IR_LT) : condition;
}

// Leaves -1, 0 or 1, such that a NaN fails any ordered condition.
static void push_ordering(Method *m, const IrInst *test) {
    IrType type = ir_type(m->fn, test->args[0]);
    bool is_unsigned = test->variant >= IR_ULT;
    for (int i = 0; i < 2; i++) {
        push_value(m, test->args[i]);
        if (is_unsigned) {
            code_long(m->code, INT64_MIN);
            code_op(m->code, JOP_LADD);
        }
    }
    bool nan_is_greater = test->variant == IR_LT || test->variant == IR_LE;
    code_op(m->code, type == IR_I64 ? JOP_LCMP : (type == IR_F32 ? JOP_FCMPL : JOP_DCMPL) + nan_is_greater);
}

IntOrdering int_ordering(const IrFunction *fn, const IrInst *test) {
    if (test->variant >= IR_ULT) {
        return ORDER_ZERO_EXTENDED;
    }
    if (!is_zero(fn, test->args[1])) {
        return ORDER_BY_DIFFERENCE;
    }
    return test->variant == IR_LT || test->variant == IR_GE ? ORDER_BY_SIGN : ORDER_LESS_ONE;
}

// Leaves an int that stands to zero as the returned condition says, when the test holds.
static IrCondition push_int_ordering(Method *m, const IrInst *test) {
    IrCondition condition = test->variant;
    IntOrdering ordering = int_ordering(m->fn, test);
    bool is_unsigned = ordering == ORDER_ZERO_EXTENDED;
    if (ordering == ORDER_BY_SIGN) {
        push_value(m, test->args[0]);
        shift_by(m, JOP_ISHR, 31);
        return condition == IR_LT ? IR_NE : IR_EQ;
    }
    push_widened(m, test->args[0], is_unsigned);
    if (ordering == ORDER_LESS_ONE) {
        OPS(m, JOP_LCONST_1, JOP_LSUB, JOP_LCONST_0, JOP_LCMP);
        return condition == IR_GT ? IR_GE : IR_LT;
    }
    push_widened(m, test->args[1], is_unsigned);
    if (!is_unsigned) {
        OPS(m, JOP_LSUB, JOP_LCONST_0);
    }
    code_op(m->code, JOP_LCMP);
    return signed_form(condition);
}

void jump_if(Method *m, const IrInst *test, bool sense, CodeLabel target) {
    IrType type = ir_type(m->fn, test->args[0]);
    IrCondition condition = signed_form(test->variant);
    JvmOp first = JOP_IFEQ;
    if (type != IR_I32) {
        push_ordering(m, test);
    } else if (condition > IR_NE) {
        condition = push_int_ordering(m, test);
    } else {
        push_value(m, test->args[0]);
        if (!is_zero(m->fn, test->args[1])) {
            push_value(m, test->args[1]);
            first = JOP_IF_ICMPEQ;
        }
    }
    // The JVM's conditional jumps come in the IR's order.
    code_jump(m->code, first + (condition ^ !sense), target);
}

// Without branches, so that it can stand inside an expression.
static void push_comparison(Method *m, const IrInst *test) {
    IrCondition condition = signed_form(test->variant);
    bool is_int = ir_type(m->fn, test->args[0]) == IR_I32;
    bool is_greater = condition == IR_GT || condition == IR_LE;
    if (is_int && condition > IR_NE) {
        push_widened(m, test->args[is_greater], test->variant >= IR_ULT);
        push_widened(m, test->args[!is_greater], test->variant >= IR_ULT);
        code_op(m->code, JOP_LSUB);
        shift_by(m, JOP_LUSHR, 63);
        code_op(m->code, JOP_L2I);
    } else if (is_int) {
        push_value(m, test->args[0]);
        if (!is_zero(m->fn, test->args[1])) {
            push_value(m, test->args[1]);
            code_op(m->code, JOP_IXOR);
        }
        OPS(m, JOP_DUP, JOP_INEG, JOP_IOR);
        shift_by(m, JOP_IUSHR, 31);
    } else {
        push_ordering(m, test);
        if (is_greater) {
            code_op(m->code, JOP_INEG);
        }
        condition <= IR_NE ? OPS(m, JOP_ICONST_1, JOP_IAND) : shift_by(m, JOP_IUSHR, 31);
    }
    if (condition == IR_EQ || condition == IR_GE || condition == IR_LE) {
        OPS(m, JOP_ICONST_1, JOP_IXOR);
    }
}

static void push_call(Method *m, const IrInst *call) {
    const IrSymbol *callee = call->symbol;
    const char *descriptor = method_descriptor(m->plan.arena, callee);
    if (callee->linkage != IR_LINK_HELPER) {
        code_load(m->code, JTYPE_REFERENCE, m->cpu_slot);
    }
    for (uint32_t i = 0; i < call->arg_count; i++) {
        push_value(m, call->args[i]);
        if (i == 0 && callee->linkage == IR_LINK_INDIRECT) {
            method_locate(m, call->position);
            code_invoke(m->code, JOP_INVOKEVIRTUAL, CPU_CLASS, "function", "(I)L" FUNCTION_CLASS ";");
            code_load(m->code, JTYPE_REFERENCE, m->cpu_slot);
        }
    }
    method_locate(m, call->position);
    const char *owner = callee->linkage == IR_LINK_INDIRECT ? FUNCTION_CLASS : CPU_CLASS;
    code_invoke(m->code, callee->owner ? JOP_INVOKESTATIC : JOP_INVOKEVIRTUAL, callee->owner ? callee->owner : owner,
                callee->name, descriptor);
}

static void access_cell(Method *m, const IrInst *inst) {
    code_load(m->code, JTYPE_REFERENCE, m->cpu_slot);
    IR_EACH_ARG(arg, inst) {
        push_value(m, *arg);
    }
    const char *descriptor = type_descriptor(inst->symbol->results.items[0]);
    code_field(m->code, inst->op == IR_GET ? JOP_GETFIELD : JOP_PUTFIELD, CPU_CLASS, inst->symbol->name, descriptor);
}

static void push_bitcast(Method *m, IrType to) {
    switch (to) {
    case IR_I32: invoke(m, "java/lang/Float", "floatToRawIntBits", "(F)I"); break;
    case IR_F32: invoke(m, "java/lang/Float", "intBitsToFloat", "(I)F"); break;
    case IR_I64: invoke(m, "java/lang/Double", "doubleToRawLongBits", "(D)J"); break;
    default: invoke(m, "java/lang/Double", "longBitsToDouble", "(J)D");
    }
}

// The conversions come in threes, by source type and then by each other type.
static JvmOp conversion(IrType from, IrType to) { return JOP_I2L + 3 * jvm_type(from) + jvm_type(to) - (to > from); }

static void push_float_function(Method *m, const IrInst *inst) {
    bool is_single = inst->type == IR_F32;
    if (inst->op == IR_QUIET) {
        push_constant(m, is_single ? IR_I32 : IR_I64, inst->number);
        invoke(m, "ferry/runtime/Fpu", "quiet", is_single ? "(FI)F" : "(DJ)D");
    } else if (inst->op == IR_ABS) {
        invoke(m, "java/lang/Math", "abs", is_single ? "(F)F" : "(D)D");
    } else if (is_single) {
        code_op(m->code, JOP_F2D);
        invoke(m, "java/lang/Math", "sqrt", "(D)D");
        code_op(m->code, JOP_D2F);
    } else {
        invoke(m, "java/lang/Math", "sqrt", "(D)D");
    }
}

// For operations whose arguments go on the stack as they are.
static void apply(Method *m, const IrInst *inst) {
    static const uint8_t typed[IR_OP_COUNT] = {
        [IR_ADD] = JOP_IADD, [IR_SUB] = JOP_ISUB, [IR_MUL] = JOP_IMUL,  [IR_DIV] = JOP_IDIV,
        [IR_REM] = JOP_IREM, [IR_AND] = JOP_IAND, [IR_OR] = JOP_IOR,    [IR_XOR] = JOP_IXOR,
        [IR_SHL] = JOP_ISHL, [IR_SAR] = JOP_ISHR, [IR_SHR] = JOP_IUSHR, [IR_NEG] = JOP_INEG,
    };
    bool is_long = inst->type == IR_I64;
    switch (inst->op) {
    case IR_ROTR: invoke(m, is_long ? LONG : INTEGER, "rotateRight", is_long ? "(JI)J" : "(II)I"); break;
    case IR_BSWAP: invoke(m, is_long ? LONG : INTEGER, "reverseBytes", is_long ? "(J)J" : "(I)I"); break;
    case IR_CLZ: invoke(m, INTEGER, "numberOfLeadingZeros", "(I)I"); break;
    case IR_UDIV: invoke(m, LONG, "divideUnsigned", "(JJ)J"); break;
    case IR_UREM: invoke(m, LONG, "remainderUnsigned", "(JJ)J"); break;
    case IR_SEXT8: code_op(m->code, JOP_I2B); break;
    case IR_SEXT16: code_op(m->code, JOP_I2S); break;
    case IR_HIGH:
        shift_by(m, JOP_LUSHR, 32);
        code_op(m->code, JOP_L2I);
        break;
    case IR_LOW:
    case IR_SEXT:
    case IR_CONVERT: code_op(m->code, conversion(ir_type(m->fn, inst->args[0]), inst->type)); break;
    case IR_BITCAST: push_bitcast(m, inst->type); break;
    case IR_QUIET:
    case IR_ABS:
    case IR_SQRT: push_float_function(m, inst); break;
    default: assert(typed[inst->op]); code_op(m->code, typed[inst->op] + jvm_type(inst->type));
    }
}

void push_inst(Method *m, const IrInst *inst) {
    if (inst->op == IR_LOAD || inst->op == IR_STORE) {
        memory_access(m, inst);
    } else if (inst->op == IR_GET || inst->op == IR_SET) {
        access_cell(m, inst);
    } else if (inst->op == IR_CALL) {
        push_call(m, inst);
    } else if (inst->op == IR_CMP) {
        push_comparison(m, inst);
    } else if (inst->op == IR_ZEXT) {
        push_widened(m, inst->args[0], true);
    } else if (inst->op == IR_PAIR) {
        push_widened(m, inst->args[0], true);
        push_widened(m, inst->args[1], false);
        shift_by(m, JOP_LSHL, 32);
        code_op(m->code, JOP_LOR);
    } else if ((inst->op == IR_UDIV || inst->op == IR_UREM) && inst->type == IR_I32) {
        push_widened(m, inst->args[0], true);
        push_widened(m, inst->args[1], true);
        OPS(m, inst->op == IR_UDIV ? JOP_LDIV : JOP_LREM, JOP_L2I);
    } else {
        IR_EACH_ARG(arg, inst) {
            push_value(m, *arg);
        }
        apply(m, inst);
    }
}
