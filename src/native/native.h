// The IR's back end for machine code, as a virtual machine sees it.
//
// Compiled code runs on the C stack, with the thread's context in a register. It passes each argument as one word, and
// no register lasts through a call. A call's first argument and its linkage say what it calls:
//
//   indirect   a record with the address of the code at `code_offset`, so that callers never need rewriting
//   helper     a C function, which neither collects garbage nor raises an exception
//   context    a NativeRoutine, which may do both. All registers are kept, so it costs nothing until it is made
//
// A failed guard, or an exception, goes to the client's `leave`, which reads the frame's state and carries on itself.
#pragma once

#include "base/bytes.h"
#include "base/error.h"
#include "ir/passes.h"

typedef uint64_t NativeWord;

// A frame is named by the place of the address at which it will go on.
typedef void **NativeFrame;

typedef NativeWord NativeRoutine(void *context, const NativeWord *args);

// A return to a frame.
typedef struct {
    NativeWord result;
    NativeFrame frame;
} NativeReturn;

enum { NATIVE_ARGUMENT_LIMIT = 32, NATIVE_FRAME_LIMIT = 16 * 1024 };

typedef struct {
    // Offsets in the context.
    int32_t stack_limit; // a poll calls `poll` if the stack pointer is below this
    int32_t allocation_next;
    int32_t allocation_end;
    int32_t cards;     // the address of the byte for address 0
    int32_t exception; // not null if there is one
    int32_t record; // the address of a record, which gets the newest frame at `frame_offset` when the client is called

    int32_t frame_offset;
    int32_t code_offset;
    uint8_t card_shift;
    uint8_t narrow_shift;
    void **roots; // by a ref constant's number
    NativeRoutine *poll;
    NativeRoutine *allocate; // gets the arguments of IR_ALLOCATE
    NativeReturn (*leave)(void *context, NativeFrame frame);
    // For a callee whose code is the `forward` stub. The arguments are for native_copy_arguments.
    NativeWord (*forward)(void *context, void *callee, const NativeWord *args);
} NativeClient;

typedef struct {
    NativeWord (*enter)(void *context, const void *code, const void *words, size_t count);
    const char *entered; // where `enter` goes on, which marks the end of a run of frames
    const char *forward;
    const char *routine;
    const char *leave;
    // Put this in a frame's place, and it calls `leave` in place of going on. That finds `diverted` there.
    const char *divert;
    const char *diverted;
} NativeStubs;

// A place where code calls out.
typedef struct {
    uint32_t offset;
    uint32_t record;
} NativeSite;

typedef struct {
    const char *start;
    uint32_t size;
    uint32_t frame_words; // with the return address
    uint32_t site_count;
    const NativeSite *sites;
    const uint8_t *records;
    void *owner; // for the client
} NativeCode;

// cache.c: one thread adds code, and any may look it up.

// No mapping of the code is writable: it is written through a file that has no name.
typedef struct {
    NativeClient client;
    NativeStubs stubs;
    int file;
    char *start;
    size_t size;
    size_t used;
    NativeCode *codes; // in order of address
    uint32_t count;
} NativeCache;

bool native_cache_open(NativeCache *cache, const NativeClient *client, size_t size, Error *error);
// Null if the address is in no function.
const NativeCode *native_code_at(const NativeCache *cache, const void *address);
// Frees the tables of code that will never run again.
void native_code_retire(NativeCode *code);

// compile.c

typedef struct {
    IrPassOptions passes;
    bool few_registers; // a stress mode
} NativeOptions;

void native_optimize(IrFunction *fn, const NativeOptions *options);
// Returns null, with the reason, if the cache is full or the function is past a limit.
NativeCode *native_compile(NativeCache *cache, IrFunction *fn, const NativeOptions *options, const char **reason);

// sites.c: reading frames. `address` is where the frame goes on.

static inline NativeFrame native_caller(const NativeCode *code, NativeFrame frame) { return frame + code->frame_words; }

void native_visit_refs(const NativeCode *code, NativeFrame frame, const void *address, void (*visit)(void **));

// One IrFrame of a state.
typedef struct {
    uint32_t owner;
    uint32_t position;
    uint32_t count; // of values yet to be read
    const uint8_t *next;
    const uint8_t *records;
    uint32_t outer;
} NativeState;

typedef struct {
    uint16_t slot;
    bool is_ref;
    bool is_virtual; // then `word` is the position of the object's own state
    NativeWord word;
} NativeValue;

// The innermost.
NativeState native_state(const NativeCode *code, const void *address);
// Returns false at the outermost.
bool native_state_outer(NativeState *state);
NativeValue native_state_value(NativeState *state, const NativeClient *client, NativeFrame frame);

// In the CPU's folder.

// `to` has room for NATIVE_ARGUMENT_LIMIT words at least.
void native_copy_arguments(NativeWord *to, const NativeWord *args, uint32_t count);
// Where a register was put, when the frame called `leave` or a routine.
NativeWord *native_saved_register(NativeFrame frame, uint32_t reg);
// What a call returned to a frame that was diverted.
NativeWord native_saved_result(NativeFrame frame);
