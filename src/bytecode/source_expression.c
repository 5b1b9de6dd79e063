// Values as Java expressions. Ints are ordered in the forms that expression.c chooses, and for its reason.
#include "bytecode/source.h"

#include <assert.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

// A call, a field's access, a jump, or the load of a constant.
enum { LONG_INSTRUCTION = 3 };

const char *java_type(SourceMethod *m, uint8_t type) {
    static const char *const names[] = {"void",  "int", "long", "float", "double", [JAVA_BYTE] = "byte",
                                        "short", "char"};
    return type == IR_REF ? source_class(m->file, "java/lang/Object") : names[type];
}

static const char *operand_text(SourceMethod *m, Expression operand, Precedence needed) {
    return operand.precedence < needed ? arena_printf(m->arena, "(%s)", operand.text) : operand.text;
}

static Precedence precedence_of(const char *symbol) {
    switch (symbol[0]) {
    case '|': return symbol[1] ? BINDS_EITHER : BINDS_OR;
    case '&': return symbol[1] ? BINDS_BOTH : BINDS_AND;
    case '^': return BINDS_XOR;
    case '=':
    case '!': return BINDS_EQUALITY;
    case '<':
    case '>': return symbol[1] == symbol[0] ? BINDS_SHIFT : BINDS_ORDER;
    case '+':
    case '-': return BINDS_SUM;
    default: return BINDS_PRODUCT;
    }
}

static uint8_t promoted(uint8_t type) { return type >= JAVA_BYTE && type <= JAVA_CHAR ? IR_I32 : type; }

Expression java_binary(SourceMethod *m, Expression left, const char *symbol, Expression right) {
    Precedence precedence = precedence_of(symbol);
    bool is_logical = precedence <= BINDS_BOTH;
    bool compares = precedence == BINDS_EQUALITY || precedence == BINDS_ORDER;
    bool widens = precedence != BINDS_SHIFT && promoted(left.type) != promoted(right.type);
    uint8_t type = widens ? IR_I64 : promoted(left.type);
    uint32_t size = is_logical ? 0 : compares ? LONG_INSTRUCTION + (type != IR_I32) : 1;
    return (Expression){arena_printf(m->arena, "%s %s %s", operand_text(m, left, precedence), symbol,
                                     operand_text(m, right, precedence + !is_logical)),
                        left.size + right.size + widens + size, compares ? JAVA_BOOLEAN : type, precedence,
                        left.is_constant && right.is_constant};
}

static Expression prefixed(SourceMethod *m, const char *prefix, Expression operand, uint8_t type, uint32_t size) {
    Precedence needed = prefix[0] == '-' && operand.text[0] == '-' ? BINDS_PRIMARY : BINDS_UNARY;
    return (Expression){arena_printf(m->arena, "%s%s", prefix, operand_text(m, operand, needed)), operand.size + size,
                        type, BINDS_UNARY, operand.is_constant};
}

// javac warns of a cast that changes nothing.
Expression java_cast(SourceMethod *m, uint8_t type, Expression operand) {
    return operand.type == type ? operand
                                : prefixed(m, arena_printf(m->arena, "(%s) ", java_type(m, type)), operand, type, 1);
}

static Expression call(SourceMethod *m, const char *callee, uint8_t type, const Expression *args, uint32_t count) {
    const char *list = "";
    uint32_t size = LONG_INSTRUCTION;
    for (uint32_t i = 0; i < count; i++) {
        list = arena_printf(m->arena, "%s%s%s", list, i ? ", " : "", args[i].text);
        size += args[i].size;
    }
    return (Expression){arena_printf(m->arena, "%s(%s)", callee, list), size, type, BINDS_PRIMARY, false};
}

static const char *member(SourceMethod *m, const char *owner, const char *name) {
    return arena_printf(m->arena, "%s.%s", source_class(m->file, owner), name);
}

static const char *box_member(SourceMethod *m, IrType type, const char *name) {
    static const char *const boxes[] = {NULL, "java/lang/Integer", "java/lang/Long", "java/lang/Float",
                                        "java/lang/Double"};
    return member(m, boxes[type], name);
}

static Expression literal(const char *text, uint8_t type, uint32_t size) {
    return (Expression){text, size, type, text[0] == '-' ? BINDS_UNARY : BINDS_PRIMARY, true};
}

static Expression integer(SourceMethod *m, IrType type, int64_t value, bool is_mask) {
    bool is_long = type == IR_I64;
    const char *suffix = is_long ? "L" : "";
    const char *text =
        value >= INT16_MIN && value <= (is_mask ? 9 : INT16_MAX)
            ? arena_printf(m->arena, "%" PRId64 "%s", value, suffix)
            : arena_printf(m->arena, "0x%" PRIx64 "%s", is_long ? (uint64_t)value : (uint32_t)value, suffix);
    bool is_tiny = is_long ? value == 0 || value == 1 : value >= -1 && value <= 5;
    return literal(text, type, is_tiny ? 1 : !is_long && value == (int8_t)value ? 2 : LONG_INSTRUCTION);
}

Expression java_int(SourceMethod *m, int32_t value) { return integer(m, IR_I32, value, false); }

static Expression bitcast(SourceMethod *m, IrType to, Expression operand) {
    static const char *const names[] = {NULL, "floatToRawIntBits", "doubleToRawLongBits", "intBitsToFloat",
                                        "longBitsToDouble"};
    return call(m, box_member(m, ir_is_wide(to) ? IR_F64 : IR_F32, names[to]), to, &operand, 1);
}

static Expression bits_of_float(SourceMethod *m, IrType type, int64_t bits) {
    return integer(m, type == IR_F32 ? IR_I32 : IR_I64, bits, true);
}

// With the fewest digits that read back as the same number.
static Expression real(SourceMethod *m, IrType type, int64_t bits) {
    union {
        uint32_t bits;
        float value;
    } single = {(uint32_t)bits};
    union {
        int64_t bits;
        double value;
    } wide = {bits};
    double value = type == IR_F32 ? single.value : wide.value;
    if (!isfinite(value)) {
        return bitcast(m, type, bits_of_float(m, type, bits));
    }
    char text[32];
    for (int digits = 6;; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, value);
        if (type == IR_F32 ? strtof(text, NULL) == single.value : strtod(text, NULL) == value) {
            break;
        }
    }
    return literal(arena_printf(m->arena, "%s%s%s", text, strpbrk(text, ".e") ? "" : ".0", type == IR_F32 ? "f" : ""),
                   type, LONG_INSTRUCTION);
}

static Expression operand(SourceMethod *m, IrValue value, bool is_mask) {
    const IrInst *inst = ir_inst(m->fn, value);
    if (!ir_is_literal(inst)) {
        return m->plan.is_nested[value] ? java_inst(m, inst) : m->variables.items[m->plan.local_of[value]].name;
    }
    return inst->type == IR_REF      ? literal("null", IR_REF, 1)
           : ir_is_float(inst->type) ? real(m, inst->type, inst->number)
                                     : integer(m, inst->type, inst->number, is_mask);
}

Expression java_value(SourceMethod *m, IrValue value) { return operand(m, value, false); }

static Expression widened(SourceMethod *m, IrValue value, bool is_unsigned) {
    const IrInst *inst = ir_inst(m->fn, value);
    if (ir_is_literal(inst)) {
        return integer(m, IR_I64, is_unsigned ? (uint32_t)inst->number : inst->number, false);
    }
    return is_unsigned ? java_binary(m, java_value(m, value), "&", integer(m, IR_I64, UINT32_MAX, true))
                       : java_cast(m, IR_I64, java_value(m, value));
}

// Of two ints, as a long. Java widens one side if the other is wide.
static Expression difference(SourceMethod *m, IrValue left, IrValue right, bool is_unsigned) {
    bool right_is_wide = is_unsigned || ir_is_literal(ir_inst(m->fn, right));
    return java_binary(m, right_is_wide && !is_unsigned ? java_value(m, left) : widened(m, left, is_unsigned), "-",
                       right_is_wide ? widened(m, right, is_unsigned) : java_value(m, right));
}

static Condition compare(SourceMethod *m, Expression left, IrCondition condition, Expression right) {
    static const char *const symbols[] = {"==", "!=", "<", ">=", ">", "<="};
    Expression holds = java_binary(m, left, symbols[condition], right);
    bool has_opposite = condition <= IR_NE || !ir_is_float(left.type);
    return (Condition){holds, has_opposite ? java_binary(m, left, symbols[condition ^ 1], right)
                                           : prefixed(m, "!", holds, JAVA_BOOLEAN, 0)};
}

static Condition order_ints(SourceMethod *m, const IrInst *test) {
    IrCondition condition = signed_form(test->variant);
    const IrValue *args = test->args;
    switch (int_ordering(m->fn, test)) {
    case ORDER_BY_SIGN:
        return compare(m, java_binary(m, java_value(m, args[0]), ">>", java_int(m, 31)),
                       condition == IR_LT ? IR_NE : IR_EQ, java_int(m, 0));
    case ORDER_LESS_ONE:
        return compare(m, java_binary(m, java_value(m, args[0]), "-", integer(m, IR_I64, 1, false)),
                       condition == IR_GT ? IR_GE : IR_LT, java_int(m, 0));
    case ORDER_BY_DIFFERENCE: return compare(m, difference(m, args[0], args[1], false), condition, java_int(m, 0));
    default: return compare(m, widened(m, args[0], true), condition, widened(m, args[1], true));
    }
}

Condition java_condition(SourceMethod *m, const IrInst *test) {
    if (ir_type(m->fn, test->args[0]) == IR_I32 && test->variant > IR_NE) {
        return order_ints(m, test);
    }
    Expression sides[] = {java_value(m, test->args[0]), java_value(m, test->args[1])};
    for (int i = 0; i < 2 && test->variant >= IR_ULT; i++) {
        sides[i] = java_binary(m, sides[i], "+", literal(box_member(m, IR_I64, "MIN_VALUE"), IR_I64, LONG_INSTRUCTION));
    }
    return compare(m, sides[0], signed_form(test->variant), sides[1]);
}

// An ordering of ints takes no branch, since it is often a carry, which no CPU can predict.
static Expression comparison(SourceMethod *m, const IrInst *test) {
    IrCondition condition = signed_form(test->variant);
    if (ir_type(m->fn, test->args[0]) != IR_I32 || condition <= IR_NE) {
        Expression holds = java_condition(m, test).holds;
        return (Expression){arena_printf(m->arena, "%s ? 1 : 0", holds.text), holds.size + 2 + LONG_INSTRUCTION, IR_I32,
                            BINDS_CHOICE, holds.is_constant};
    }
    bool is_greater = condition == IR_GT || condition == IR_LE;
    Expression gap = difference(m, test->args[is_greater], test->args[!is_greater], test->variant >= IR_ULT);
    Expression sign = java_cast(m, IR_I32, java_binary(m, gap, ">>>", java_int(m, 63)));
    return condition == IR_GE || condition == IR_LE ? java_binary(m, sign, "^", java_int(m, 1)) : sign;
}

// javac folds the part that is constant.
static Expression memory_index(SourceMethod *m, const IrInst *access) {
    const IrInst *address = ir_inst(m->fn, access->args[0]);
    Expression base = literal("BASE", IR_I32, LONG_INSTRUCTION);
    m->file->uses_base = true;
    if (address->op != IR_CONST && !access->number) {
        return java_binary(m, java_value(m, access->args[0]), "-", base);
    }
    int32_t known = (int32_t)(access->number + (address->op == IR_CONST ? address->number : 0));
    Expression offset = java_binary(m, java_int(m, known), "-", base);
    offset.size = LONG_INSTRUCTION;
    return address->op == IR_CONST ? offset : java_binary(m, java_value(m, access->args[0]), "+", offset);
}

static uint32_t memory_load_size(const SourceMethod *m) { return m->fn->symbol.params.count ? 2 : 1; }

static Expression byte_at(SourceMethod *m, const IrInst *access) {
    Expression index = memory_index(m, access);
    return (Expression){arena_printf(m->arena, "%sm[%s]", source_mark(m->arena, access->position), index.text),
                        memory_load_size(m) + index.size + 1, JAVA_BYTE, BINDS_PRIMARY, false};
}

// A view is quick only if the types are exactly its own.
static Expression access_wide(SourceMethod *m, const IrInst *access, const Expression *stored) {
    uint32_t size = ir_access_size(m->fn, access);
    const WideAccess *kind = memory_wide_access(size);
    const char *owner = memory_views_class(m->file->target);
    const char *mark = source_mark(m->arena, access->position);
    uint8_t type = size == 2 ? JAVA_SHORT : size == 4 ? IR_I32 : IR_I64;
    Expression args[3] = {{.text = "m", .size = memory_load_size(m)}, memory_index(m, access)};
    if (stored) {
        args[2] = java_cast(m, type, *stored);
    }
    if (m->memory.uses_helpers) {
        const char *helper = source_import(m->file, owner, stored ? kind->setter : kind->getter);
        return call(m, arena_printf(m->arena, "%s%s", mark, helper), type, args, stored ? 3 : 2);
    }
    const char *view = source_import(m->file, owner, kind->view);
    Expression spelled =
        call(m, arena_printf(m->arena, "%s%s.%s", mark, view, stored ? "set" : "get"), IR_REF, args, stored ? 3 : 2);
    spelled.size += LONG_INSTRUCTION;
    return stored ? spelled : prefixed(m, arena_printf(m->arena, "(%s) ", java_type(m, type)), spelled, type, 0);
}

static Expression load(SourceMethod *m, const IrInst *access) {
    Expression value = ir_access_size(m->fn, access) == 1 ? byte_at(m, access) : access_wide(m, access, NULL);
    return access->variant == IR_U8    ? java_binary(m, value, "&", integer(m, IR_I32, UINT8_MAX, true))
           : access->variant == IR_U16 ? java_cast(m, JAVA_CHAR, value)
                                       : value;
}

Expression java_store(SourceMethod *m, const IrInst *store, Expression value) {
    if (ir_access_size(m->fn, store) > 1) {
        return access_wide(m, store, &value);
    }
    Expression place = byte_at(m, store);
    value = java_cast(m, JAVA_BYTE, value);
    return (Expression){
        .text = arena_printf(m->arena, "%s = %s%s", place.text, source_mark(m->arena, store->position), value.text),
        .size = place.size + value.size};
}

static Expression call_symbol(SourceMethod *m, const IrInst *inst) {
    const IrSymbol *callee = inst->symbol;
    const char *mark = source_mark(m->arena, inst->position);
    Expression *args = ARENA_ARRAY(m->arena, Expression, inst->arg_count + 1);
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        args[i + 1] = java_value(m, inst->args[i]);
    }
    Expression receiver = {.text = ""};
    const char *name = callee->name;
    uint32_t first = callee->linkage != IR_LINK_FUNCTION;
    if (callee->linkage == IR_LINK_INDIRECT) {
        receiver = call(m, arena_printf(m->arena, "%scpu.function", mark), IR_REF, &args[1], 1);
        receiver.size++;
        name = arena_printf(m->arena, ".%s", name);
    } else if (callee->linkage == IR_LINK_CONTEXT) {
        receiver.size = 1;
        name = arena_printf(m->arena, "cpu.%s", name);
    } else {
        name = callee->linkage == IR_LINK_FUNCTION ? source_method_name(m->arena, name) : name;
        name = strcmp(callee->owner, m->file->name) == 0 ? name : member(m, callee->owner, name);
    }
    args[callee->linkage == IR_LINK_INDIRECT] = (Expression){.text = "cpu", .size = 1};
    Expression result = call(m, arena_printf(m->arena, "%s%s%s", receiver.text, mark, name), inst->type, args + first,
                             inst->arg_count + 1 - first);
    result.size += receiver.size;
    return result;
}

static Expression cell(SourceMethod *m, const IrInst *inst) {
    Expression field = {arena_printf(m->arena, "cpu.%s", inst->symbol->name), 1 + LONG_INSTRUCTION, inst->type,
                        BINDS_PRIMARY, false};
    if (inst->op == IR_SET) {
        Expression value = java_value(m, inst->args[0]);
        field.text = arena_printf(m->arena, "%s = %s", field.text, value.text);
        field.size += value.size;
    }
    return field;
}

static Expression arithmetic(SourceMethod *m, const IrInst *inst) {
    static const char *const symbols[IR_OP_COUNT] = {
        [IR_ADD] = "+",  [IR_SUB] = "-",  [IR_MUL] = "*",   [IR_DIV] = "/", [IR_REM] = "%",
        [IR_UDIV] = "/", [IR_UREM] = "%", [IR_AND] = "&",   [IR_OR] = "|",  [IR_XOR] = "^",
        [IR_SHL] = "<<", [IR_SAR] = ">>", [IR_SHR] = ">>>",
    };
    assert(symbols[inst->op]);
    bool is_unsigned = inst->op == IR_UDIV || inst->op == IR_UREM;
    bool is_mask = inst->op == IR_AND || inst->op == IR_OR || inst->op == IR_XOR;
    const IrInst *second = ir_inst(m->fn, inst->args[1]);
    int64_t known = second->op == IR_CONST && !ir_is_float(inst->type) ? second->number : 0;
    Expression left = is_unsigned ? widened(m, inst->args[0], true) : operand(m, inst->args[0], is_mask);
    Expression right = is_unsigned ? widened(m, inst->args[1], true) : operand(m, inst->args[1], is_mask);
    if (inst->op == IR_ADD && known < 0 && known > INT32_MIN) {
        return java_binary(m, left, "-", integer(m, inst->type, -known, false));
    }
    if (inst->op == IR_XOR && known == -1) {
        return prefixed(m, "~", left, inst->type, right.size + 1);
    }
    m->may_divide_by_zero |=
        strchr("/%", symbols[inst->op][0]) && !ir_is_float(inst->type) && right.is_constant && !known;
    return java_cast(m, inst->type, java_binary(m, left, symbols[inst->op], right));
}

static Expression call_library(SourceMethod *m, const IrInst *inst, const char *callee) {
    Expression args[2];
    uint32_t count = 0;
    IR_EACH_ARG(arg, inst) {
        args[count++] = java_value(m, *arg);
    }
    if (inst->op == IR_QUIET) {
        args[count++] = bits_of_float(m, inst->type, inst->number);
    }
    if (inst->op == IR_SQRT) {
        args[0] = java_cast(m, IR_F64, args[0]);
    }
    return java_cast(m, inst->type, call(m, callee, inst->op == IR_SQRT ? IR_F64 : inst->type, args, count));
}

Expression java_inst(SourceMethod *m, const IrInst *inst) {
    const IrValue *args = inst->args;
    switch (inst->op) {
    case IR_LOAD: return load(m, inst);
    case IR_GET:
    case IR_SET: return cell(m, inst);
    case IR_CALL: return call_symbol(m, inst);
    case IR_CMP: return comparison(m, inst);
    case IR_NEG: return prefixed(m, "-", java_value(m, args[0]), inst->type, 1);
    case IR_SEXT8: return java_cast(m, JAVA_BYTE, java_value(m, args[0]));
    case IR_SEXT16: return java_cast(m, JAVA_SHORT, java_value(m, args[0]));
    case IR_ZEXT: return widened(m, args[0], true);
    case IR_LOW:
    case IR_SEXT:
    case IR_CONVERT: return java_cast(m, inst->type, java_value(m, args[0]));
    case IR_HIGH: return java_cast(m, IR_I32, java_binary(m, java_value(m, args[0]), ">>>", java_int(m, 32)));
    case IR_PAIR:
        return java_binary(m, widened(m, args[0], true), "|",
                           java_binary(m, widened(m, args[1], false), "<<", java_int(m, 32)));
    case IR_BITCAST: return bitcast(m, inst->type, java_value(m, args[0]));
    case IR_ROTR: return call_library(m, inst, box_member(m, inst->type, "rotateRight"));
    case IR_BSWAP: return call_library(m, inst, box_member(m, inst->type, "reverseBytes"));
    case IR_CLZ: return call_library(m, inst, box_member(m, inst->type, "numberOfLeadingZeros"));
    case IR_ABS: return call_library(m, inst, member(m, "java/lang/Math", "abs"));
    case IR_SQRT: return call_library(m, inst, member(m, "java/lang/Math", "sqrt"));
    case IR_QUIET: return call_library(m, inst, member(m, "ferry/runtime/Fpu", "quiet"));
    case IR_UDIV:
    case IR_UREM:
        if (inst->type == IR_I64) {
            return call_library(m, inst,
                                box_member(m, IR_I64, inst->op == IR_UDIV ? "divideUnsigned" : "remainderUnsigned"));
        }
        return arithmetic(m, inst);
    default: return arithmetic(m, inst);
    }
}
