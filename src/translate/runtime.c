#include "translate/runtime.h"

#include <string.h>

#define TYPES(...)                                                                                                     \
    { (const uint8_t[]){__VA_ARGS__}, sizeof((const uint8_t[]){__VA_ARGS__}) }
#define NOTHING                                                                                                        \
    { NULL, 0 }
#define CELL(name, type)                                                                                               \
    { NULL, name, IR_LINK_CONTEXT, 0, NOTHING, TYPES(type) }
#define ROUTINE(name, effects, params, results)                                                                        \
    { NULL, name, IR_LINK_CONTEXT, effects, params, results }
#define MATH(owner, name, result)                                                                                      \
    { owner, name, IR_LINK_HELPER, 0, TYPES(IR_F64), TYPES(result) }
#define INTRINSIC(name, effects, count)                                                                                \
    { "ferry/runtime/Intrinsics", name, IR_LINK_FUNCTION, effects, INTS(count), INTS(1) }
#define DIVISION(name)                                                                                                 \
    { "ferry/runtime/Longs", name, IR_LINK_FUNCTION, IR_WRITES, TYPES(IR_I64, IR_I64), TYPES(IR_I64) }
#define SHIFT(name)                                                                                                    \
    { "ferry/runtime/Longs", name, IR_LINK_HELPER, 0, TYPES(IR_I64, IR_I32), TYPES(IR_I64) }
#define INTS(count)                                                                                                    \
    { ints, count }

static const uint8_t ints[] = {IR_I32, IR_I32, IR_I32, IR_I32, IR_I32, IR_I32};

const Runtime runtime = {
    .stack_limit = CELL("stackLimit", IR_I32),
    .thread_pointer = CELL("tls", IR_I32),
    .fcsr = CELL("fcsr", IR_I32),
    .static_chain = CELL("staticChain", IR_I32),
    .return_address = CELL("returnAddress", IR_I32),
    .frame_pointer = CELL("framePointer", IR_I32),
    .v0 = CELL("v0", IR_I32),
    .v1 = CELL("v1", IR_I32),
    .f0 = CELL("f0", IR_F64),
    .f2 = CELL("f2", IR_F64),
    .f12 = CELL("f12", IR_F64),
    .f14 = CELL("f14", IR_F64),
    .indirect_call = {NULL, "call", IR_LINK_INDIRECT, IR_ANY_EFFECT, INTS(6), INTS(1)},
    .tail_sp = CELL("tailSp", IR_I32),
    .defer_tail_call = ROUTINE("deferTailCall", IR_WRITES, INTS(5), NOTHING),
    .finish_tail_calls = ROUTINE("finishTailCalls", IR_ANY_EFFECT, INTS(2), INTS(1)),
    .long_jump = ROUTINE("longJump", IR_WRITES, INTS(4), NOTHING),
    .jump_target = CELL("jumpTarget", IR_I32),
    .jump_sp = CELL("jumpSp", IR_I32),
    .keep = ROUTINE("keep", IR_WRITES, TYPES(IR_I32, IR_I64), NOTHING),
    .kept = ROUTINE("kept", IR_READS, INTS(1), TYPES(IR_I64)),
    .jump_further = ROUTINE("jumpFurther", IR_WRITES, NOTHING, NOTHING),
    .syscall = ROUTINE("syscall", IR_ANY_EFFECT, INTS(6), INTS(1)),
    .poll = ROUTINE("poll", IR_ANY_EFFECT | IR_POLLS, NOTHING, NOTHING),
    .ready = INTRINSIC("ready", IR_WRITES, 0),
    .child_entry = CELL("childEntry", IR_I32),
    .fence = ROUTINE("fence", IR_READS | IR_WRITES, NOTHING, NOTHING),
    .load_linked = ROUTINE("loadLinked", IR_READS | IR_WRITES, INTS(1), INTS(1)),
    .store_conditional = ROUTINE("storeConditional", IR_READS | IR_WRITES, INTS(2), INTS(1)),
    .store_ordered = ROUTINE("storeOrdered", IR_WRITES, INTS(2), NOTHING),
    .forking_call = {NULL, "call", IR_LINK_INDIRECT, IR_ANY_EFFECT | IR_SUSPENDS, INTS(6), INTS(1)},
    .forking_tail_calls = ROUTINE("finishTailCalls", IR_ANY_EFFECT | IR_SUSPENDS, INTS(2), INTS(1)),
    .forking_syscall = ROUTINE("forkingSyscall", IR_ANY_EFFECT | IR_SUSPENDS, INTS(6), INTS(1)),
    .save = ROUTINE("save", IR_WRITES, TYPES(IR_I64), NOTHING),
    .save_ints = ROUTINE("saveInts", IR_WRITES, INTS(4), NOTHING),
    .save_frame = ROUTINE("saveFrame", IR_WRITES, TYPES(IR_I64), NOTHING),
    .resume = ROUTINE("resume", IR_WRITES, NOTHING, NOTHING),
    .saved = ROUTINE("saved", IR_READS, INTS(1), TYPES(IR_I64)),
    .trap = ROUTINE("trap", IR_WRITES, INTS(2), NOTHING),
    .operate_exactly = ROUTINE("operateExactly", IR_READS | IR_WRITES, TYPES(IR_I32, IR_F64, IR_F64), TYPES(IR_F64)),
    .operate_in_mode = ROUTINE("operateInMode", IR_READS | IR_WRITES, TYPES(IR_I32, IR_F64, IR_F64), TYPES(IR_F64)),
    .round = ROUTINE("round", IR_READS, TYPES(IR_F64), TYPES(IR_F64)),
    .floor = MATH("java/lang/Math", "floor", IR_F64),
    .ceil = MATH("java/lang/Math", "ceil", IR_F64),
    .rint = MATH("java/lang/Math", "rint", IR_F64),
    .truncate = MATH("ferry/runtime/Fpu", "truncate", IR_F64),
    .to_int = MATH("ferry/runtime/Fpu", "toInt", IR_I32),
    .to_long = MATH("ferry/runtime/Fpu", "toLong", IR_I64),
};

// The C library's.
static const IrSymbol intrinsics[] = {
    INTRINSIC("memcpy", IR_READS | IR_WRITES, 3),
    INTRINSIC("memmove", IR_READS | IR_WRITES, 3),
    INTRINSIC("memset", IR_WRITES, 3),
    INTRINSIC("memcmp", IR_READS, 3),
    INTRINSIC("strlen", IR_READS, 1),
    INTRINSIC("strcmp", IR_READS, 2),
};

// The compiler's own library, whose names have two underscores in front.
static const IrSymbol compiler_routines[] = {
    DIVISION("divdi3"), DIVISION("udivdi3"), DIVISION("moddi3"), DIVISION("umoddi3"),
    SHIFT("ashldi3"),   SHIFT("lshrdi3"),    SHIFT("ashrdi3"),
};

IrSymbol runtime_target_symbol(void) {
    IrSymbol symbol = runtime.indirect_call;
    symbol.linkage = IR_LINK_FUNCTION;
    symbol.params.count--;
    return symbol;
}

uint32_t runtime_words(IrTypes types) {
    uint32_t words = types.count;
    for (uint32_t i = 0; i < types.count; i++) {
        words += types.items[i] == IR_I64;
    }
    return words;
}

const IrSymbol *runtime_intrinsic(const char *name) {
    for (size_t i = 0; i < COUNT_OF(compiler_routines) && strncmp(name, "__", 2) == 0; i++) {
        if (strcmp(name + 2, compiler_routines[i].name) == 0) {
            return &compiler_routines[i];
        }
    }
    for (size_t i = 0; i < COUNT_OF(intrinsics); i++) {
        if (strcmp(name, intrinsics[i].name) == 0) {
            return &intrinsics[i];
        }
    }
    return NULL;
}
