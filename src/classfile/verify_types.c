// The verifier's types, and which may stand for which (JVMS 4.10.1.2).
#include "classfile/descriptor.h"
#include "classfile/verify_internal.h"

// Ends the walk up a hierarchy that is circular.
enum { DEPTH_LIMIT = 10000 };

SlotType type_of_name(Verifier *verifier, Utf8 name) {
    uint32_t index = string_map_get(&verifier->name_indexes, name.text, name.length);
    if (index == MAP_ABSENT) {
        index = verifier->names.count;
        string_map_put(&verifier->arena, &verifier->name_indexes, name.text, name.length, index);
        name.text = arena_copy(&verifier->arena, name.text, name.length);
        VEC_PUSH(&verifier->arena, &verifier->names, name);
    }
    return slot_type(ITEM_OBJECT, index);
}

SlotType type_of_descriptor(Verifier *verifier, const char *descriptor) {
    FrameItem item = descriptor_item(descriptor);
    if (item != ITEM_OBJECT) {
        return item;
    }
    uint32_t length = (uint32_t)(descriptor_next(descriptor) - descriptor);
    return type_of_name(verifier, *descriptor == 'L' ? (Utf8){descriptor + 1, length - 2} : (Utf8){descriptor, length});
}

bool type_of_constant(Verifier *verifier, uint32_t index, SlotType *type) {
    if (class_tag(verifier->file, index) != CONSTANT_CLASS) {
        return REFUSE(verifier, "constant %u is not a class", index);
    }
    *type = type_of_name(verifier, class_text(verifier->file, index));
    return true;
}

Utf8 type_name(const Verifier *verifier, SlotType type) {
    static const char *const names[] = {
        [ITEM_TOP] = "nothing usable",
        [ITEM_INT] = "int",
        [ITEM_FLOAT] = "float",
        [ITEM_DOUBLE] = "double",
        [ITEM_LONG] = "long",
        [ITEM_NULL] = "null",
        [ITEM_UNINITIALIZED_THIS] = "uninitialised this",
        [ITEM_UNINITIALIZED] = "an uninitialised object",
        [ITEM_SECOND_HALF] = "half of a long or double",
    };
    return slot_item(type) == ITEM_OBJECT ? verifier->names.items[slot_payload(type)] : utf8_of(names[slot_item(type)]);
}

const char *type_element(const Verifier *verifier, SlotType type) {
    const char *name = type_name(verifier, type).text;
    return *name == '[' ? name + 1 : NULL;
}

const ClassFile *verify_find_class(const Verifier *verifier, Utf8 name) {
    if (utf8_equal(name, type_name(verifier, verifier->this_type))) {
        return verifier->file;
    }
    return verifier->finder ? verifier->finder->find(verifier->finder->context, name) : NULL;
}

Ancestor ancestor_next(const Verifier *verifier, Ancestor ancestor) {
    const ClassFile *file = ancestor.file;
    bool has_next = file->super_class && ancestor.depth < DEPTH_LIMIT;
    return (Ancestor){has_next ? verify_find_class(verifier, class_text(file, file->super_class)) : NULL,
                      ancestor.depth + 1};
}

// Any class may stand for an interface: invokeinterface checks at run time.
static bool class_is_assignable(const Verifier *verifier, Utf8 from, Utf8 to) {
    const ClassFile *target = verify_find_class(verifier, to);
    if (!target || target->access & ACC_INTERFACE) {
        return true;
    }
    Utf8 name = from;
    for (uint32_t depth = 0; depth < DEPTH_LIMIT && !utf8_is(name, OBJECT_CLASS); depth++) {
        const ClassFile *file = verify_find_class(verifier, name);
        if (!file || !file->super_class) {
            return !file;
        }
        name = class_text(file, file->super_class);
        if (utf8_equal(name, to)) {
            return true;
        }
    }
    return false;
}

bool type_is_assignable(Verifier *verifier, SlotType from, SlotType to) {
    if (from == to || to == ITEM_TOP) {
        return true;
    }
    if (slot_item(to) != ITEM_OBJECT || slot_item(from) != ITEM_OBJECT) {
        return slot_item(to) == ITEM_OBJECT && from == ITEM_NULL;
    }
    if (to == verifier->object_type) {
        return true;
    }
    const char *from_element = type_element(verifier, from);
    const char *to_element = type_element(verifier, to);
    if (to_element) {
        return from_element && descriptor_item(from_element) == ITEM_OBJECT &&
               descriptor_item(to_element) == ITEM_OBJECT &&
               type_is_assignable(verifier, type_of_descriptor(verifier, from_element),
                                  type_of_descriptor(verifier, to_element));
    }
    Utf8 target = type_name(verifier, to);
    if (from_element) {
        return utf8_is(target, "java/lang/Cloneable") || utf8_is(target, "java/io/Serializable");
    }
    return class_is_assignable(verifier, type_name(verifier, from), target);
}
