// The state that the parts of the verifier share.
#pragma once

#include "base/bitset.h"
#include "base/map.h"
#include "base/vec.h"
#include "classfile/instruction.h"
#include "classfile/verify.h"

// The type of one slot:   | payload (28 bits) | FrameItem (4 bits) |
// The payload is an index into `names` for an object or array, or the offset of `new` for an uninitialised object.
typedef uint32_t SlotType;

enum { ITEM_SECOND_HALF = ITEM_UNINITIALIZED + 1 }; // of a long or double

static inline SlotType slot_type(uint32_t item, uint32_t payload) { return payload << 4 | item; }

static inline uint32_t slot_item(SlotType type) { return type & 15; }

static inline uint32_t slot_payload(SlotType type) { return type >> 4; }

static inline bool slot_is_wide(SlotType type) { return type == ITEM_LONG || type == ITEM_DOUBLE; }

static inline bool slot_is_uninitialized(SlotType type) {
    return type == ITEM_UNINITIALIZED_THIS || slot_item(type) == ITEM_UNINITIALIZED;
}

static inline bool slot_is_reference(SlotType type) { return slot_item(type) >= ITEM_NULL && type != ITEM_SECOND_HALF; }

// Slots from the last to the first. Frames share their common beginnings, so memory is linear in the stack map's size.
typedef struct SlotList {
    const struct SlotList *previous;
    uint32_t count; // of this slot and those before it
    SlotType type;
} SlotList;

typedef struct {
    const SlotList *locals;
    const SlotList *stack;
    bool this_is_uninitialized;
} StackMapFrame;

typedef struct {
    const ClassFile *file;
    const ClassFinder *finder;
    Error *error;
    bool is_malformed;
    Arena arena;
    VEC(Utf8) names;
    StringMap name_indexes;
    SlotType this_type;
    SlotType object_type;
    SlotType throwable_type;

    // The method.
    Arena method_arena;
    const ClassMember *method;
    ClassCode code;
    const char *result;     // its descriptor
    BitSet starts;          // of instructions, and the end of the last
    StackMapFrame **frames; // by offset

    // The state before or during one instruction.
    JvmInstruction instruction;
    SlotType *locals;
    uint32_t local_count; // those from here on are ITEM_TOP
    SlotType *stack;
    uint32_t stack_count;
    bool this_is_uninitialized;
} Verifier;

// Records the cause, with the method and the offset.
void verify_error(Verifier *verifier, const char *format, ...) __attribute__((format(printf, 2, 3)));
#define REFUSE(verifier, ...) (verify_error((verifier), __VA_ARGS__), false)
#define REFUSE_FORMAT(verifier, ...) ((verifier)->is_malformed = true, REFUSE((verifier), __VA_ARGS__))

// verify_types.c

SlotType type_of_name(Verifier *verifier, Utf8 name);
SlotType type_of_descriptor(Verifier *verifier, const char *descriptor);
// Refuses a constant that is not a class.
bool type_of_constant(Verifier *verifier, uint32_t index, SlotType *type);
Utf8 type_name(const Verifier *verifier, SlotType type);
// The descriptor of an array's elements, or null for any other type.
const char *type_element(const Verifier *verifier, SlotType type);
bool type_is_assignable(Verifier *verifier, SlotType from, SlotType to);
const ClassFile *verify_find_class(const Verifier *verifier, Utf8 name);

// Steps up through a class and its superclasses, as far as they can be found.
typedef struct {
    const ClassFile *file; // null at the end
    uint32_t depth;
} Ancestor;

Ancestor ancestor_next(const Verifier *verifier, Ancestor ancestor);

// verify_frames.c

// Reads the stack map, and sets the state to that on entry.
bool frames_read(Verifier *verifier);
void frames_enter(Verifier *verifier, const StackMapFrame *frame);
// Whether the state may flow to the frame at `offset`.
bool frames_check_flow(Verifier *verifier, uint32_t offset);
// The same for each handler that covers the instruction.
bool frames_check_handlers(Verifier *verifier);
// These take or give both halves of a long or double.
bool stack_push(Verifier *verifier, SlotType type);
bool stack_pop(Verifier *verifier, SlotType expected, SlotType *found);
// Pops null or an object, initialised or not.
bool stack_pop_reference(Verifier *verifier, SlotType *found);

// verify_code.c

// Applies the current instruction to the state.
bool verify_instruction(Verifier *verifier);

// verify_members.c

bool verify_field_access(Verifier *verifier);
bool verify_call(Verifier *verifier);
// No final class is extended, and no final method overridden.
bool verify_inheritance(Verifier *verifier);
