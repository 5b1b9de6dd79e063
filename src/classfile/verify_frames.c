// The verifier's frames: the stack map (JVMS 4.7.4), the current state, and flow from the one to the other.
#include "classfile/descriptor.h"
#include "classfile/verify_internal.h"

static uint32_t list_count(const SlotList *list) { return list ? list->count : 0; }

static void list_add(Verifier *verifier, const SlotList **list, SlotType type) {
    SlotList *slot = ARENA_NEW(&verifier->method_arena, SlotList);
    *slot = (SlotList){*list, list_count(*list) + 1, type};
    *list = slot;
    if (slot_is_wide(type)) {
        list_add(verifier, list, ITEM_SECOND_HALF);
    }
}

static StackMapFrame entry_frame(Verifier *verifier) {
    const ClassFile *file = verifier->file;
    StackMapFrame frame = {0};
    if (!(class_method_access(file, verifier->method) & ACC_STATIC)) {
        frame.this_is_uninitialized = file->super_class && utf8_is(class_utf8(file, verifier->method->name), "<init>");
        list_add(verifier, &frame.locals, frame.this_is_uninitialized ? ITEM_UNINITIALIZED_THIS : verifier->this_type);
    }
    const char *type = class_utf8(file, verifier->method->descriptor).text + 1;
    for (; *type != ')'; type = descriptor_next(type)) {
        list_add(verifier, &frame.locals, type_of_descriptor(verifier, type));
    }
    verifier->result = type + 1;
    return frame;
}

static bool is_start(const Verifier *verifier, uint32_t offset) {
    return offset < verifier->code.instructions.size && bitset_has(verifier->starts, offset);
}

static bool read_item(Verifier *verifier, ByteReader *reader, SlotType *type) {
    *type = (uint32_t)read_be(reader, 1);
    if (*type == ITEM_OBJECT) {
        verifier->is_malformed = !type_of_constant(verifier, (uint32_t)read_be(reader, 2), type);
        return !verifier->is_malformed;
    }
    if (*type == ITEM_UNINITIALIZED) {
        uint32_t offset = (uint32_t)read_be(reader, 2);
        *type = slot_type(ITEM_UNINITIALIZED, offset);
        return (is_start(verifier, offset) && verifier->code.instructions.data[offset] == JOP_NEW) ||
               REFUSE_FORMAT(verifier, "the stack map has an object from offset %u, where there is no `new`", offset);
    }
    return *type < ITEM_OBJECT || REFUSE_FORMAT(verifier, "the stack map has the unknown type %u", *type);
}

static bool read_items(Verifier *verifier, ByteReader *reader, uint64_t count, StackMapFrame *frame,
                       const SlotList **list) {
    for (; count > 0 && !reader->overrun; count--) {
        SlotType type = ITEM_TOP;
        if (!read_item(verifier, reader, &type)) {
            return false;
        }
        frame->this_is_uninitialized |= list == &frame->locals && type == ITEM_UNINITIALIZED_THIS;
        list_add(verifier, list, type);
    }
    return true;
}

static bool drop_locals(Verifier *verifier, StackMapFrame *frame, uint32_t count) {
    for (; count > 0; count--) {
        if (!frame->locals) {
            return REFUSE_FORMAT(verifier, "the stack map drops more locals than there are");
        }
        frame->locals =
            frame->locals->type == ITEM_SECOND_HALF ? frame->locals->previous->previous : frame->locals->previous;
    }
    frame->this_is_uninitialized = false;
    for (const SlotList *slot = frame->locals; slot; slot = slot->previous) {
        frame->this_is_uninitialized |= slot->type == ITEM_UNINITIALIZED_THIS;
    }
    return true;
}

// Turns the previous frame into the next.
static bool read_frame(Verifier *verifier, ByteReader *reader, uint32_t kind, StackMapFrame *frame) {
    frame->stack = NULL;
    if (kind < FRAME_RESERVED || kind == FRAME_ONE_ITEM_FAR) {
        return read_items(verifier, reader, kind >= FRAME_ONE_ITEM, frame, &frame->stack);
    }
    if (kind < FRAME_ONE_ITEM_FAR) {
        return REFUSE_FORMAT(verifier, "the stack map has the unknown frame type %u", kind);
    }
    if (kind < FRAME_SAME_FAR) {
        return drop_locals(verifier, frame, FRAME_SAME_FAR - kind);
    }
    if (kind < FRAME_FULL) {
        return read_items(verifier, reader, kind - FRAME_SAME_FAR, frame, &frame->locals);
    }
    *frame = (StackMapFrame){0};
    return read_items(verifier, reader, read_be(reader, 2), frame, &frame->locals) &&
           read_items(verifier, reader, read_be(reader, 2), frame, &frame->stack);
}

bool frames_read(Verifier *verifier) {
    const ClassCode *code = &verifier->code;
    StackMapFrame frame = entry_frame(verifier);
    frames_enter(verifier, &frame);
    verifier->frames = ARENA_ARRAY(&verifier->method_arena, StackMapFrame *, code->instructions.size);
    ClassAttributes attributes = code->attributes;
    ByteReader reader = {0};
    if (!class_attributes_find(verifier->file, &attributes, "StackMapTable", &reader.bytes) || !reader.bytes.size) {
        return true;
    }
    uint32_t earliest = 0;
    for (uint64_t count = read_be(&reader, 2); count > 0 && !reader.overrun; count--) {
        uint32_t kind = (uint32_t)read_be(&reader, 1);
        uint32_t offset = earliest + (kind < FRAME_RESERVED ? kind % FRAME_ONE_ITEM : (uint32_t)read_be(&reader, 2));
        verifier->instruction.offset = offset;
        if (!read_frame(verifier, &reader, kind, &frame)) {
            return false;
        }
        if (reader.overrun) {
            break;
        }
        if (list_count(frame.locals) > code->max_locals || list_count(frame.stack) > code->max_stack) {
            return REFUSE_FORMAT(verifier, "a frame is larger than max_locals or max_stack");
        }
        if (!is_start(verifier, offset)) {
            return REFUSE(verifier, "a frame is not at an instruction");
        }
        verifier->frames[offset] = arena_copy(&verifier->method_arena, &frame, sizeof frame);
        earliest = offset + 1;
    }
    return (!reader.overrun && !reader_remaining(&reader)) ||
           REFUSE_FORMAT(verifier, "the stack map has the wrong length");
}

static uint32_t list_copy(const SlotList *list, SlotType *slots) {
    for (const SlotList *slot = list; slot; slot = slot->previous) {
        slots[slot->count - 1] = slot->type;
    }
    return list_count(list);
}

void frames_enter(Verifier *verifier, const StackMapFrame *frame) {
    memset(verifier->locals, ITEM_TOP, verifier->local_count * sizeof(SlotType));
    verifier->local_count = list_copy(frame->locals, verifier->locals);
    verifier->stack_count = list_copy(frame->stack, verifier->stack);
    verifier->this_is_uninitialized = frame->this_is_uninitialized;
}

static bool check_slots(Verifier *verifier, const SlotType *slots, const SlotList *list, const char *what,
                        uint32_t offset) {
    for (; list; list = list->previous) {
        SlotType type = slots[list->count - 1];
        if (type != list->type && !type_is_assignable(verifier, type, list->type)) {
            return REFUSE(verifier, "%s %u holds %.*s, but the frame at %u needs %.*s", what, list->count - 1,
                          UTF8_ARGS(type_name(verifier, type)), offset, UTF8_ARGS(type_name(verifier, list->type)));
        }
    }
    return true;
}

static bool check_flow(Verifier *verifier, uint32_t offset, const SlotType *stack, uint32_t stack_count) {
    const StackMapFrame *frame = offset < verifier->code.instructions.size ? verifier->frames[offset] : NULL;
    if (!frame) {
        return REFUSE(verifier, "there is no frame at the target %d", (int32_t)offset);
    }
    if (stack_count != list_count(frame->stack)) {
        return REFUSE(verifier, "the stack has %u slots, but the frame at %u has %u", stack_count, offset,
                      list_count(frame->stack));
    }
    if (verifier->this_is_uninitialized && !frame->this_is_uninitialized) {
        return REFUSE(verifier, "`this` is not initialised, but the frame at %u needs it to be", offset);
    }
    return check_slots(verifier, verifier->locals, frame->locals, "local", offset) &&
           check_slots(verifier, stack, frame->stack, "stack slot", offset);
}

bool frames_check_flow(Verifier *verifier, uint32_t offset) {
    return check_flow(verifier, offset, verifier->stack, verifier->stack_count);
}

bool frames_check_handlers(Verifier *verifier) {
    for (uint32_t i = 0; i < verifier->code.handler_count; i++) {
        ClassHandler handler = class_handler(&verifier->code, i);
        if (verifier->instruction.offset < handler.start || verifier->instruction.offset >= handler.end) {
            continue;
        }
        SlotType exception = verifier->throwable_type;
        if ((handler.exception_class && !type_of_constant(verifier, handler.exception_class, &exception)) ||
            !check_flow(verifier, handler.target, &exception, 1)) {
            return false;
        }
    }
    return true;
}

bool stack_push(Verifier *verifier, SlotType type) {
    if (verifier->stack_count == verifier->code.max_stack) {
        return REFUSE(verifier, "the stack grows past max_stack");
    }
    verifier->stack[verifier->stack_count++] = type;
    return !slot_is_wide(type) || stack_push(verifier, ITEM_SECOND_HALF);
}

static bool pop_slots(Verifier *verifier, uint32_t count, SlotType *first) {
    if (verifier->stack_count < count) {
        return REFUSE(verifier, "the stack has too few values");
    }
    verifier->stack_count -= count;
    *first = verifier->stack[verifier->stack_count];
    return true;
}

bool stack_pop(Verifier *verifier, SlotType expected, SlotType *found) {
    SlotType type = ITEM_TOP;
    found = found ? found : &type;
    return pop_slots(verifier, slot_is_wide(expected) ? 2 : 1, found) &&
           (type_is_assignable(verifier, *found, expected) ||
            REFUSE(verifier, "the stack holds %.*s, not %.*s", UTF8_ARGS(type_name(verifier, *found)),
                   UTF8_ARGS(type_name(verifier, expected))));
}

bool stack_pop_reference(Verifier *verifier, SlotType *found) {
    return pop_slots(verifier, 1, found) &&
           (slot_is_reference(*found) ||
            REFUSE(verifier, "the stack holds %.*s, not a reference", UTF8_ARGS(type_name(verifier, *found))));
}
