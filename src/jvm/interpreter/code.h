// The code that the interpreter runs. At its first call a method's bytecode becomes three-address instructions on the
// slots of its frame, so most loads, stores and constants cost nothing:
//
//   | locals | the object that a synchronized method locked | operand stack | two spare |
#pragma once

#include "jvm/runtime/thread.h"

// These do what the bytecode of the same name does: a = b op c. A store to an array is b[c] = a.
// clang-format off
#define PLAIN_OPS(X) \
    X(IALOAD) X(LALOAD) X(AALOAD) X(BALOAD) X(CALOAD) X(SALOAD) X(IASTORE) X(LASTORE) X(AASTORE) X(BASTORE) \
    X(CASTORE) X(FADD) X(DADD) X(FSUB) X(DSUB) X(FMUL) X(DMUL) X(FDIV) X(DDIV) X(FREM) X(DREM) X(INEG) X(LNEG) \
    X(FNEG) X(DNEG) X(I2L) X(I2F) X(I2D) X(L2I) X(L2F) X(L2D) X(F2I) X(F2L) X(F2D) X(D2I) X(D2L) X(D2F) X(I2B) X(I2C) \
    X(I2S) X(LCMP) X(FCMPL) X(FCMPG) X(DCMPL) X(DCMPG) X(ARRAYLENGTH) X(ATHROW) X(MONITORENTER) X(MONITOREXIT)

// Each of these is followed by a form, with the suffix _K, that has the constant k in place of c.
#define INTEGER_OPS(X) \
    X(IADD) X(LADD) X(ISUB) X(LSUB) X(IMUL) X(LMUL) X(IDIV) X(LDIV) X(IREM) X(LREM) X(ISHL) X(LSHL) X(ISHR) X(LSHR) \
    X(IUSHR) X(LUSHR) X(IAND) X(LAND) X(IOR) X(LOR) X(IXOR) X(LXOR)
// clang-format on

// In the order of the bytecodes. Each jumps by x bytes, and has three forms: ints b and c, b and the constant y, longs.
// A branch counts its jumps in a, and the other times in y, or in c if it has the constant. LOOP and POLL count down
// in a, and then report to the JIT. CONSTANT has its kind in b. A test of a class sets c once it has seen null.
#define CONDITIONS(X) X(EQ, ==) X(NE, !=) X(LT, <) X(GE, >=) X(GT, >) X(LE, <=)

// A call has its arguments from slot a on, takes the first of them from slot c, and leaves its result in slot b.
// clang-format off
#define OTHER_OPS(X) \
    X(MOVE) X(MOVE2) X(MOVE3) X(CONSTANT) X(LOAD_CELL) X(GOTO) X(LOOP) X(POLL) X(IF_SAME) X(IF_NOT_SAME) X(IF_NULL) \
    X(IF_NOT_NULL) X(TABLESWITCH) X(LOOKUPSWITCH) X(RETURN) X(RETURN_VOID) X(LOCK) X(UNLOCK) X(RESOLVE) X(GET_BYTE) \
    X(GET_CHAR) X(GET_SHORT) X(GET_32) X(GET_64) X(GET_REF) X(GET_VOLATILE) X(PUT_BOOLEAN) X(PUT_8) X(PUT_16) \
    X(PUT_32) X(PUT_64) X(PUT_REF) X(PUT_VOLATILE) X(GET_STATIC_32) X(GET_STATIC_REF) X(GET_STATIC) X(PUT_STATIC) \
    X(PUT_STATIC_VOLATILE) X(NEW) X(NEW_ARRAY) X(NEW_MULTI_ARRAY) X(CHECKCAST) X(INSTANCEOF) X(CALL_STATIC) \
    X(CALL_DIRECT) X(CALL_VIRTUAL) X(CALL_INTERFACE) X(CALL_CHECKED) X(CALL_DYNAMIC) X(CALL_GET_32) X(CALL_GET_REF) \
    X(CALL_OBJECT_INIT) X(RETHROW)
// clang-format on

// The whole code of a method that has no body, or none yet.
#define STUB_OPS(X)                                                                                                    \
    X(PREPARE)                                                                                                         \
    X(COUNT_CALL) X(COMPILED) X(NATIVE) X(INTRINSIC) X(INVOKE_BASIC) X(LINK_TO_DIRECT) X(LINK_TO_VIRTUAL) X(EXIT)

typedef enum {
    OP_NONE,
#define X(name) OP_##name,
    PLAIN_OPS(X) OTHER_OPS(X) STUB_OPS(X)
#undef X
#define X(name) OP_##name, OP_##name##_K,
        INTEGER_OPS(X)
#undef X
#define X(name, operator) OP_IF_##name, OP_IF_##name##_K, OP_IF_LONG_##name,
            CONDITIONS(X)
#undef X
                OP_COUNT
} Op;

// An instruction that needs the constant pool starts as OP_RESOLVE. It gets its last 8 bytes, then its real op, once.
struct Insn {
    uint16_t op;
    uint16_t a;
    uint16_t b;
    uint16_t c;
    union {
        int64_t k;
        Slot value;
        void *pointer;
        struct {
            int32_t x;
            int32_t y;
        };
        uint16_t moves[4]; // to, from, to, from
    };
};

// The distances are in bytes. A table has one for each key from `first` on; a lookup has pairs of key and distance.
typedef struct {
    int32_t otherwise;
    int32_t first;
    uint32_t count;
    uint32_t *hits; // by case, and then for the default
    int32_t entries[];
} SwitchTable;

enum { TURNS_PER_REPORT = 256, RECEIVER_LIMIT = 2 };

// A call that selects its method by the receiver, and the first classes that it met.
typedef struct {
    Method *method; // as the class that the call names has it
    int32_t vtable_index;
    uint32_t classes[RECEIVER_LIMIT];
    uint32_t counts[RECEIVER_LIMIT + 1]; // the last is of all other classes
} VirtualCall;

typedef struct {
    uint32_t start; // indexes of instructions
    uint32_t end;
    uint32_t target;
    uint16_t class_index; // 0 for all
    bool was_used;
} Handler;

struct Body {
    uint32_t count;
    uint32_t handler_count;
    uint16_t lock_slot;
    uint16_t stack_start;
    uint16_t slot_count;
    const uint8_t *bytecode;
    const uint16_t *bcis; // for each instruction
    Handler *handlers;
    const uint8_t *ref_maps;   // for each instruction, a bit for each slot; made when a collection first needs them
    struct Compiled *compiled; // its current code, for calls and for loops
    int32_t calls_left;        // until it is compiled; then it goes on down, to show how badly that is wanted
    uint8_t compile_count;
    bool is_queued;
    bool is_declined;
    bool keeps_loop_guards; // one failed where it had been moved out of its loop
    Insn insns[];
};

extern const Insn prepare_stub, counting_stub, compiled_stub, native_stub, intrinsic_stub, invoke_basic_stub,
    link_to_direct_stub, link_to_virtual_stub;

// What a call from C seems to be to its callee.
extern const Insn call_from_c[];

static inline bool op_calls(Op op) { return op >= OP_CALL_STATIC && op <= OP_CALL_OBJECT_INIT; }

// Such a record stands for a run of frames on the C stack, and has the newest of them in place of a pc.
static inline bool frame_is_compiled(const Frame *frame) { return !frame->method && frame->pc != call_from_c; }

// If not, the frame holds only its arguments.
static inline bool frame_is_in_body(const Frame *frame) {
    const Body *body = frame->method->body;
    return body && frame->pc >= body->insns && frame->pc < body->insns + body->count;
}

static inline uint32_t frame_bci(const Frame *frame) {
    return frame_is_in_body(frame) ? frame->method->body->bcis[frame->pc - frame->method->body->insns] : 0;
}

// translate.c

// Returns null, with a message, if the method is past a limit.
Body *translate_method(Method *method, const char **problem);
const uint8_t *translate_ref_maps(Method *method);
// What the slots hold at an instruction that jumps backward.
const uint16_t *translate_slot_kinds(Method *method, uint32_t index, Arena *arena);

// frames.c

// Where the arguments of a call from C go. Null, with StackOverflowError, if either stack is too full for one.
Slot *frames_reserve(Thread *t);
void frames_visit(Thread *thread, void (*visit)(Object **));
// Null if it is not resolved.
Class *handler_class(const Method *method, const Handler *handler);
// Drops frames until one handles the pending exception, and sets its pc; or until the call from C is on top.
void frames_unwind(Thread *t);

// quicken.c

// Gives the method in the top frame its entry.
bool method_prepare(Thread *t, Method *method);
// Resolves the top frame's instruction. Returns the op to run it with, or OP_NONE with an exception.
Op quicken(Thread *t, Insn *insn);
// Resolves the instructions that need no class to be loaded or initialised.
void quicken_early(Thread *t, Method *method);

// A call whose receiver needs a check that the verifier didn't make.
typedef struct {
    Method *method;
    Class *required;
    bool is_special;
} CheckedCall;

// interpreter.c

// Runs a method whose arguments are in the slots that frames_reserve gave.
// With no method, goes on with the frames that are there, as far as their call from C.
Slot interpret(Thread *t, Method *method, Slot *args);
