// The effect of each instruction on the verifier's state (JVMS 4.10.1.9). Most follow from their row in opcodes.h.
#include "classfile/descriptor.h"
#include "classfile/verify_internal.h"

#include <ctype.h>
#include <stdlib.h>

static SlotType type_of_letter(char letter) { return letter == 'N' ? ITEM_NULL : descriptor_item(&letter); }

// `letter` is an array's, as in opcodes.h, or 0 for any array.
static bool pop_array(Verifier *verifier, char letter, SlotType *array) {
    if (!stack_pop_reference(verifier, array)) {
        return false;
    }
    const char *element = type_element(verifier, *array);
    int kind = !element                                  ? '?'
               : descriptor_item(element) == ITEM_OBJECT ? 'a'
               : *element == 'Z'                         ? 'b'
                                                         : tolower(*element);
    return *array == ITEM_NULL || (letter ? kind == letter : element != NULL) ||
           REFUSE(verifier, "the stack holds %.*s, not an array of the right type",
                  UTF8_ARGS(type_name(verifier, *array)));
}

// Pops what the instruction's row lists. `deepest` gets the type of the last value popped.
static bool pop_listed(Verifier *verifier, SlotType *deepest) {
    const char *pops = jvm_ops[verifier->instruction.op].pops;
    for (size_t i = strlen(pops); i-- > 0;) {
        bool popped = pops[i] == '-' || (pops[i] == 'A'   ? stack_pop_reference(verifier, deepest)
                                         : pops[i] >= 'a' ? pop_array(verifier, pops[i], deepest)
                                                          : stack_pop(verifier, type_of_letter(pops[i]), deepest));
        if (!popped) {
            return false;
        }
    }
    return true;
}

static bool verify_listed(Verifier *verifier) {
    char result = jvm_ops[verifier->instruction.op].pushes[0];
    SlotType popped = ITEM_TOP;
    return pop_listed(verifier, &popped) && (!result || stack_push(verifier, type_of_letter(result)));
}

// pop, dup, swap and their kin move one or two groups of slots, and may not split a long or double.
static bool verify_shuffle(Verifier *verifier) {
    const JvmOpInfo *info = &jvm_ops[verifier->instruction.op];
    uint32_t count = (uint32_t)strlen(info->pops);
    uint32_t upper = info->stack_change ? (uint32_t)abs(info->stack_change) : 1;
    if (verifier->stack_count < count ||
        (int32_t)verifier->stack_count + info->stack_change > verifier->code.max_stack) {
        return REFUSE(verifier, "the stack has too few values, or grows past max_stack");
    }
    verifier->stack_count -= count;
    SlotType slots[4];
    for (uint32_t i = 0; i < count; i++) {
        slots[i] = verifier->stack[verifier->stack_count + i];
        if (slots[i] == ITEM_TOP || (slots[i] == ITEM_SECOND_HALF && (i == 0 || i == count - upper))) {
            return REFUSE(verifier, "the instruction moves %.*s", UTF8_ARGS(type_name(verifier, slots[i])));
        }
    }
    for (const char *digit = info->pushes; *digit; digit++) {
        verifier->stack[verifier->stack_count++] = slots[*digit - '1'];
    }
    return true;
}

static bool check_slot(Verifier *verifier, uint32_t slot) {
    return slot < verifier->code.max_locals || REFUSE(verifier, "local %u is past max_locals", slot);
}

static bool check_local(Verifier *verifier, char letter) {
    uint32_t slot = (uint32_t)verifier->instruction.operand;
    if (!check_slot(verifier, slot)) {
        return false;
    }
    SlotType type = verifier->locals[slot];
    return (letter == 'A' ? slot_is_reference(type) : type == type_of_letter(letter)) ||
           REFUSE(verifier, "local %u holds %.*s", slot, UTF8_ARGS(type_name(verifier, type)));
}

static void set_local(Verifier *verifier, uint32_t slot, SlotType type) {
    SlotType *local = &verifier->locals[slot];
    if (slot_is_wide(*local)) {
        local[1] = ITEM_TOP;
    } else if (*local == ITEM_SECOND_HALF) {
        local[-1] = ITEM_TOP;
    }
    *local = type;
    if (slot >= verifier->local_count) {
        verifier->local_count = slot + 1;
    }
}

static bool verify_local_access(Verifier *verifier) {
    char loaded = jvm_ops[verifier->instruction.op].pushes[0];
    uint32_t slot = (uint32_t)verifier->instruction.operand;
    if (loaded) {
        return check_local(verifier, loaded) && stack_push(verifier, verifier->locals[slot]);
    }
    SlotType type = ITEM_TOP;
    if (!pop_listed(verifier, &type) || !check_slot(verifier, slot + slot_is_wide(type))) {
        return false;
    }
    set_local(verifier, slot, type);
    if (slot_is_wide(type)) {
        set_local(verifier, slot + 1, ITEM_SECOND_HALF);
    }
    return true;
}

// The descriptor of a constant that ldc can load, or null.
static const char *constant_descriptor(const ClassFile *file, uint32_t index) {
    static const char *const descriptors[CONSTANT_PACKAGE + 1] = {
        [CONSTANT_INTEGER] = "I",
        [CONSTANT_FLOAT] = "F",
        [CONSTANT_LONG] = "J",
        [CONSTANT_DOUBLE] = "D",
        [CONSTANT_CLASS] = "Ljava/lang/Class;",
        [CONSTANT_STRING] = "Ljava/lang/String;",
        [CONSTANT_METHOD_HANDLE] = "Ljava/lang/invoke/MethodHandle;",
        [CONSTANT_METHOD_TYPE] = "Ljava/lang/invoke/MethodType;",
    };
    ConstantTag tag = class_tag(file, index);
    return tag == CONSTANT_DYNAMIC ? class_reference(file, index).descriptor.text : descriptors[tag];
}

static bool verify_constant(Verifier *verifier) {
    const JvmInstruction *instruction = &verifier->instruction;
    const char *descriptor = constant_descriptor(verifier->file, (uint32_t)instruction->operand);
    if (!descriptor || (int)descriptor_slots(descriptor) != jvm_ops[instruction->op].stack_change) {
        return REFUSE(verifier, "constant %d is of the wrong kind for this instruction", instruction->operand);
    }
    return stack_push(verifier, type_of_descriptor(verifier, descriptor));
}

static bool any_uninitialized(const SlotType *slots, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        if (slot_is_uninitialized(slots[i])) {
            return true;
        }
    }
    return false;
}

static bool check_jump(Verifier *verifier, uint32_t target) {
    if (target < verifier->instruction.offset && (any_uninitialized(verifier->locals, verifier->local_count) ||
                                                  any_uninitialized(verifier->stack, verifier->stack_count))) {
        return REFUSE(verifier, "a backward jump carries an uninitialised object");
    }
    return frames_check_flow(verifier, target);
}

static bool verify_jump(Verifier *verifier) {
    const JvmInstruction *instruction = &verifier->instruction;
    if (!verify_listed(verifier) || !check_jump(verifier, (uint32_t)instruction->operand)) {
        return false;
    }
    for (uint32_t i = 0; i < instruction->case_count; i++) {
        JvmCase entry = jvm_case(instruction, i);
        if (i > 0 && jvm_case(instruction, i - 1).key >= entry.key) {
            return REFUSE(verifier, "the switch's keys don't ascend");
        }
        if (!check_jump(verifier, entry.target)) {
            return false;
        }
    }
    return true;
}

static bool verify_return(Verifier *verifier) {
    char letter = jvm_ops[verifier->instruction.op].pops[0];
    if (*verifier->result == 'V') {
        return letter ? REFUSE(verifier, "a void method returns a value")
                      : !verifier->this_is_uninitialized ||
                            REFUSE(verifier, "the constructor returns before `this` is initialised");
    }
    SlotType result = type_of_descriptor(verifier, verifier->result);
    if (!letter || slot_item(result) != (letter == 'A' ? ITEM_OBJECT : type_of_letter(letter))) {
        return REFUSE(verifier, "the method must return %.*s", UTF8_ARGS(type_name(verifier, result)));
    }
    return stack_pop(verifier, result, NULL);
}

static uint32_t dimensions_of(const Verifier *verifier, SlotType type) {
    Utf8 name = type_name(verifier, type);
    uint32_t count = 0;
    while (name.text[count] == '[') {
        count++;
    }
    return count;
}

static bool verify_primitive_array(Verifier *verifier) {
    int32_t type = verifier->instruction.operand;
    if (type < JARRAY_BOOLEAN || type > JARRAY_LONG) {
        return REFUSE(verifier, "there is no array type %d", type);
    }
    char descriptor[] = {'[', JARRAY_LETTERS[type - JARRAY_BOOLEAN]};
    return stack_pop(verifier, ITEM_INT, NULL) && stack_push(verifier, type_of_name(verifier, (Utf8){descriptor, 2}));
}

static bool verify_object_array(Verifier *verifier, SlotType element) {
    uint32_t dimensions = dimensions_of(verifier, element);
    if (dimensions >= DIMENSION_LIMIT) {
        return REFUSE(verifier, "the array has too many dimensions");
    }
    const char *name = arena_printf(&verifier->method_arena, dimensions ? "[%.*s" : "[L%.*s;",
                                    UTF8_ARGS(type_name(verifier, element)));
    return stack_pop(verifier, ITEM_INT, NULL) && stack_push(verifier, type_of_name(verifier, utf8_of(name)));
}

static bool verify_nested_array(Verifier *verifier, SlotType array) {
    uint32_t count = (uint32_t)verifier->instruction.second;
    if (count == 0 || count > dimensions_of(verifier, array)) {
        return REFUSE(verifier, "%.*s doesn't have %u dimensions to make", UTF8_ARGS(type_name(verifier, array)),
                      count);
    }
    while (count > 0 && stack_pop(verifier, ITEM_INT, NULL)) {
        count--;
    }
    return count == 0 && stack_push(verifier, array);
}

static bool verify_class_op(Verifier *verifier) {
    const JvmInstruction *instruction = &verifier->instruction;
    SlotType type = ITEM_TOP;
    if (!type_of_constant(verifier, (uint32_t)instruction->operand, &type)) {
        return false;
    }
    switch (instruction->op) {
    case JOP_NEW:
        return type_element(verifier, type) ? REFUSE(verifier, "`new` can't make an array")
                                            : stack_push(verifier, slot_type(ITEM_UNINITIALIZED, instruction->offset));
    case JOP_ANEWARRAY: return verify_object_array(verifier, type);
    case JOP_MULTIANEWARRAY: return verify_nested_array(verifier, type);
    default:
        return stack_pop(verifier, verifier->object_type, NULL) &&
               stack_push(verifier, instruction->op == JOP_CHECKCAST ? type : ITEM_INT);
    }
}

static bool verify_without_operands(Verifier *verifier) {
    JvmOp op = verifier->instruction.op;
    SlotType array = ITEM_TOP;
    switch (op) {
    case JOP_AALOAD:
        return pop_listed(verifier, &array) &&
               stack_push(verifier,
                          array == ITEM_NULL ? array : type_of_descriptor(verifier, type_element(verifier, array)));
    case JOP_AASTORE:
        return stack_pop(verifier, verifier->object_type, NULL) && stack_pop(verifier, ITEM_INT, NULL) &&
               pop_array(verifier, 'a', &array);
    case JOP_ARRAYLENGTH: return pop_array(verifier, 0, &array) && stack_push(verifier, ITEM_INT);
    case JOP_ATHROW: return stack_pop(verifier, verifier->throwable_type, NULL);
    default:
        if (op >= JOP_POP && op <= JOP_SWAP) {
            return verify_shuffle(verifier);
        }
        return op >= JOP_IRETURN && op <= JOP_RETURN ? verify_return(verifier) : verify_listed(verifier);
    }
}

bool verify_instruction(Verifier *verifier) {
    JvmOp op = verifier->instruction.op;
    if (op == JOP_JSR || op == JOP_JSR_W || op == JOP_RET) {
        return REFUSE(verifier, "subroutines can't be type-checked");
    }
    switch (jvm_ops[op].form) {
    case JFORM_NONE: return verify_without_operands(verifier);
    case JFORM_BYTE:
    case JFORM_SHORT: return op == JOP_NEWARRAY ? verify_primitive_array(verifier) : verify_listed(verifier);
    case JFORM_LOCAL:
    case JFORM_OWN_LOCAL: return verify_local_access(verifier);
    case JFORM_IINC: return check_local(verifier, 'I');
    case JFORM_JUMP:
    case JFORM_FAR_JUMP:
    case JFORM_TABLE:
    case JFORM_LOOKUP: return verify_jump(verifier);
    default:
        return op <= JOP_LDC2_W          ? verify_constant(verifier)
               : op <= JOP_PUTFIELD      ? verify_field_access(verifier)
               : op <= JOP_INVOKEDYNAMIC ? verify_call(verifier)
                                         : verify_class_op(verifier);
    }
}
