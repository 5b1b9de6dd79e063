// Verifies what names a field or method: accesses, calls, constructors and overriding.
#include "classfile/descriptor.h"
#include "classfile/verify_internal.h"

typedef struct {
    ConstantTag tag;
    SlotType owner; // ITEM_TOP for invokedynamic
    Utf8 name;
    Utf8 descriptor;
} Member;

static bool op_accepts(const ClassFile *file, JvmOp op, ConstantTag tag) {
    switch (op) {
    case JOP_INVOKEVIRTUAL: return tag == CONSTANT_METHOD;
    case JOP_INVOKESPECIAL:
    case JOP_INVOKESTATIC:
        return tag == CONSTANT_METHOD || (tag == CONSTANT_INTERFACE_METHOD && file->major_version >= JAVA_8);
    case JOP_INVOKEINTERFACE: return tag == CONSTANT_INTERFACE_METHOD;
    case JOP_INVOKEDYNAMIC: return tag == CONSTANT_INVOKE_DYNAMIC;
    default: return tag == CONSTANT_FIELD;
    }
}

static bool read_member(Verifier *verifier, Member *member) {
    uint32_t index = (uint32_t)verifier->instruction.operand;
    ConstantTag tag = class_tag(verifier->file, index);
    if (!op_accepts(verifier->file, verifier->instruction.op, tag)) {
        return REFUSE(verifier, "constant %u is of the wrong kind for this instruction", index);
    }
    ClassReference reference = class_reference(verifier->file, index);
    *member = (Member){tag, ITEM_TOP, reference.name, reference.descriptor};
    return tag == CONSTANT_INVOKE_DYNAMIC || type_of_constant(verifier, reference.owner, &member->owner);
}

static Utf8 package_of(const ClassFile *file) {
    Utf8 name = class_text(file, file->this_class);
    const char *slash = memrchr(name.text, '/', name.length);
    return (Utf8){name.text, slash ? (uint32_t)(slash - name.text) : 0};
}

static bool is_in_our_package(const Verifier *verifier, const ClassFile *file) {
    return utf8_equal(package_of(file), package_of(verifier->file));
}

static Ancestor first_superclass(const Verifier *verifier) {
    return ancestor_next(verifier, (Ancestor){verifier->file, 0});
}

static bool is_superclass(const Verifier *verifier, SlotType type) {
    return verifier->file->super_class &&
           utf8_equal(type_name(verifier, type), class_text(verifier->file, verifier->file->super_class));
}

// Whether the member is named through a superclass, and is protected in another package.
static bool is_foreign_protected(const Verifier *verifier, const Member *member) {
    bool reached_owner = false;
    for (Ancestor above = first_superclass(verifier); above.file; above = ancestor_next(verifier, above)) {
        const ClassFile *file = above.file;
        reached_owner |= utf8_equal(class_text(file, file->this_class), type_name(verifier, member->owner));
        ClassMembers members = member->tag == CONSTANT_FIELD ? file->fields : file->methods;
        const ClassMember *found =
            reached_owner ? class_find_member(file, members, member->name, member->descriptor) : NULL;
        if (found) {
            return found->access & ACC_PROTECTED && !is_in_our_package(verifier, file);
        }
    }
    return false;
}

// Such a member may be used only on objects of our own class (JVMS 4.10.1.8).
static bool check_protected(Verifier *verifier, const Member *member, SlotType receiver) {
    if (receiver == verifier->this_type || !is_foreign_protected(verifier, member)) {
        return true;
    }
    bool clones_array =
        member->owner == verifier->object_type && type_element(verifier, receiver) && utf8_is(member->name, "clone");
    return clones_array ||
           (receiver != verifier->object_type && type_is_assignable(verifier, receiver, verifier->this_type)) ||
           REFUSE(verifier, "the protected member %.*s is used on another class's object", UTF8_ARGS(member->name));
}

static bool pop_receiver(Verifier *verifier, const Member *member) {
    SlotType receiver = ITEM_TOP;
    return stack_pop(verifier, member->owner, &receiver) && check_protected(verifier, member, receiver);
}

// A constructor may set its class's own fields before it calls the superclass's.
static bool is_early_store(const Verifier *verifier, const Member *field) {
    return verifier->stack_count && verifier->stack[verifier->stack_count - 1] == ITEM_UNINITIALIZED_THIS &&
           field->owner == verifier->this_type &&
           class_find_member(verifier->file, verifier->file->fields, field->name, field->descriptor);
}

bool verify_field_access(Verifier *verifier) {
    Member field;
    if (!read_member(verifier, &field)) {
        return false;
    }
    if (type_element(verifier, field.owner)) {
        return REFUSE(verifier, "an array has no fields");
    }
    SlotType type = type_of_descriptor(verifier, field.descriptor.text);
    switch (verifier->instruction.op) {
    case JOP_GETSTATIC: return stack_push(verifier, type);
    case JOP_PUTSTATIC: return stack_pop(verifier, type, NULL);
    case JOP_GETFIELD: return pop_receiver(verifier, &field) && stack_push(verifier, type);
    default:
        return stack_pop(verifier, type, NULL) &&
               (is_early_store(verifier, &field) ? stack_pop(verifier, ITEM_UNINITIALIZED_THIS, NULL)
                                                 : pop_receiver(verifier, &field));
    }
}

static void replace_slots(SlotType *slots, uint32_t count, SlotType from, SlotType to) {
    for (uint32_t i = 0; i < count; i++) {
        slots[i] = slots[i] == from ? to : slots[i];
    }
}

static bool construct(Verifier *verifier, const Member *constructor) {
    SlotType blank = ITEM_TOP;
    if (!stack_pop_reference(verifier, &blank)) {
        return false;
    }
    if (!slot_is_uninitialized(blank)) {
        return REFUSE(verifier, "a constructor is called on %.*s", UTF8_ARGS(type_name(verifier, blank)));
    }
    bool is_this = blank == ITEM_UNINITIALIZED_THIS;
    SlotType made = verifier->this_type;
    if (!is_this &&
        !type_of_constant(verifier, load_be16(verifier->code.instructions.data + slot_payload(blank) + 1), &made)) {
        return false;
    }
    if (constructor->owner != made && !(is_this && is_superclass(verifier, constructor->owner))) {
        return REFUSE(verifier, "the constructor is of the wrong class for %.*s", UTF8_ARGS(type_name(verifier, made)));
    }
    replace_slots(verifier->locals, verifier->local_count, blank, made);
    replace_slots(verifier->stack, verifier->stack_count, blank, made);
    // An exception may leave the object in either state.
    bool valid = check_protected(verifier, constructor, made) && frames_check_handlers(verifier);
    verifier->this_is_uninitialized &= !is_this;
    return valid;
}

static bool check_special_owner(Verifier *verifier, const Member *method) {
    const ClassFile *file = verifier->file;
    bool is_direct = method->owner == verifier->this_type || is_superclass(verifier, method->owner);
    for (uint32_t i = 0; i < file->interface_count; i++) {
        is_direct |= utf8_equal(class_text(file, class_interface(file, i)), type_name(verifier, method->owner));
    }
    return is_direct ||
           (method->tag == CONSTANT_METHOD && type_is_assignable(verifier, verifier->this_type, method->owner)) ||
           REFUSE(verifier, "invokespecial names neither a superclass nor a direct interface");
}

static bool pop_arguments(Verifier *verifier, const Member *method) {
    VEC(SlotType) types = {0};
    SlotType few[16];
    types.items = few;
    types.capacity = COUNT_OF(few);
    for (const char *type = method->descriptor.text + 1; *type != ')'; type = descriptor_next(type)) {
        VEC_PUSH(&verifier->method_arena, &types, type_of_descriptor(verifier, type));
    }
    while (types.count) {
        if (!stack_pop(verifier, VEC_POP(&types), NULL)) {
            return false;
        }
    }
    return true;
}

static bool take_receiver(Verifier *verifier, const Member *method) {
    JvmOp op = verifier->instruction.op;
    if (method->name.text[0] == '<') {
        return op == JOP_INVOKESPECIAL && utf8_is(method->name, "<init>")
                   ? construct(verifier, method)
                   : REFUSE(verifier, "%.*s can't be called this way", UTF8_ARGS(method->name));
    }
    switch (op) {
    case JOP_INVOKEVIRTUAL: return pop_receiver(verifier, method);
    case JOP_INVOKESPECIAL:
        return check_special_owner(verifier, method) && stack_pop(verifier, verifier->this_type, NULL);
    case JOP_INVOKEINTERFACE: return stack_pop(verifier, method->owner, NULL);
    default: return true;
    }
}

bool verify_call(Verifier *verifier) {
    Member method;
    if (!read_member(verifier, &method)) {
        return false;
    }
    const char *result = NULL;
    uint32_t slots = descriptor_parameter_slots(method.descriptor.text, &result);
    if ((uint32_t)verifier->instruction.second !=
        (verifier->instruction.op == JOP_INVOKEINTERFACE ? (slots + 1) << 8 : 0)) {
        return REFUSE(verifier, "the call's last two bytes are wrong");
    }
    return pop_arguments(verifier, &method) && take_receiver(verifier, &method) &&
           (*result == 'V' || stack_push(verifier, type_of_descriptor(verifier, result)));
}

static bool is_virtual(const ClassFile *file, const ClassMember *method) {
    return !(method->access & (ACC_PRIVATE | ACC_STATIC)) && class_utf8(file, method->name).text[0] != '<';
}

static bool check_final_methods(Verifier *verifier, const ClassFile *above) {
    const ClassFile *file = verifier->file;
    for (uint32_t i = 0; i < above->methods.count; i++) {
        const ClassMember *method = &above->methods.items[i];
        if (!(method->access & ACC_FINAL) || !is_virtual(above, method) ||
            !(method->access & (ACC_PUBLIC | ACC_PROTECTED) || is_in_our_package(verifier, above))) {
            continue;
        }
        Utf8 name = class_utf8(above, method->name);
        const ClassMember *ours = class_find_member(file, file->methods, name, class_utf8(above, method->descriptor));
        if (ours && is_virtual(file, ours)) {
            return REFUSE(verifier, "%.*s overrides a final method", UTF8_ARGS(name));
        }
    }
    return true;
}

bool verify_inheritance(Verifier *verifier) {
    Ancestor above = first_superclass(verifier);
    if (above.file && above.file->access & (ACC_FINAL | ACC_INTERFACE)) {
        return REFUSE(verifier, "its superclass is final or an interface");
    }
    for (; above.file; above = ancestor_next(verifier, above)) {
        if (above.file == verifier->file) {
            return REFUSE(verifier, "it is its own superclass");
        }
        if (!check_final_methods(verifier, above.file)) {
            return false;
        }
    }
    return true;
}
