// When code is compiled, and the ways between it and the interpreter.
#include "dis/jit/jit.h"

#include "dis/exception.h"
#include "dis/interpret.h"
#include "dis/jit/runtime.h"
#include "dis/thread.h"

// Code is measured when it is warm. It is compiled once its runs have cost about what that will, which grows faster
// than its size.
enum { WARM_RUNS = 1000, RUNS_PER_INSTRUCTION = 200, CACHE_SIZE = 128 << 20 };

JitSettings jit;

static NativeCache cache;

static NativeReturn raise_fault(void *context, NativeFrame frame) {
    static const char *const causes[] = {[FAULT_NIL] = NIL_DEREFERENCE,
                                         [FAULT_BOUNDS] = OUT_OF_BOUNDS,
                                         [FAULT_DIVIDE] = ZERO_DIVIDE,
                                         [FAULT_INSTRUCTION] = BAD_INSTRUCTION};
    (void)context;
    NativeState state = native_state(native_code_at(&cache, *frame), *frame);
    running->pc = &running->instance->module->code[state.position + 1];
    raise_error(causes[state.owner]);
}

// A call from compiled code to a function that isn't.
static NativeWord forward(void *context, void *callee, const NativeWord *args) {
    (void)context;
    running->pc = ((Start *)callee)->pc;
    NativeWord words[NATIVE_ARGUMENT_LIMIT];
    native_copy_arguments(words, args, WORD_COUNT);
    int32_t fuel = (int32_t)words[FUEL_WORD] - CALL_FUEL;
    return (uint32_t)(fuel < 0 ? STOPPED : interpret_call(fuel));
}

// The context is the region, so that its register serves every access. The stubs need one word that a module can't
// reach, and one that is always zero.
static bool open_cache(void) {
    static NativeFrame newest;
    *(NativeFrame **)(heap.region - HOST_WORD_BELOW) = &newest;
    NativeClient client = {
        .record = -HOST_WORD_BELOW, .code_offset = offsetof(Start, code), .leave = raise_fault, .forward = forward};
    return cache.stubs.enter || native_cache_open(&cache, &client, CACHE_SIZE, &(Error){0});
}

Start *start_linked(Start *start) {
    start->code = start->code ? start->code : cache.stubs.forward;
    return start;
}

static const void *compile(uint32_t entry) {
    Arena arena = {0};
    NativeOptions options = {{.check = jit.few_registers, .dump = jit.dump}, jit.few_registers};
    uint32_t fuel;
    IrFunction *fn = jit_translate(&arena, entry, &fuel);
    const char *reason;
    if (fn) {
        native_optimize(fn, &options);
    }
    const NativeCode *code = fn ? native_compile(&cache, fn, &options, &reason) : NULL;
    arena_free(&arena);
    return code && code->frame_words <= fuel * WORDS_PER_FUEL ? code->start : NULL;
}

static void run_compiled(const Instruction *pc, uint8_t *fp, uint8_t *mp, int32_t fuel) {
    static NativeWord words[NATIVE_ARGUMENT_LIMIT]; // they are in registers before any other call
    Frame frame = *frame_current(running);
    words[FRAME_WORD] = address_of(fp);
    words[DATA_WORD] = address_of(mp);
    words[FUEL_WORD] = (uint32_t)fuel;
    fuel = (int32_t)cache.stubs.enter(heap.region, pc->start->code, words, WORD_COUNT);
    if (fuel != STOPPED) {
        interpret_after_return(frame.resume, at(frame.caller_base), frame.flags, fuel);
    }
}

// Code is never freed, so its module stays for the next `load`, unless that must get fresh data.
static __attribute__((noinline)) void finish_counting(Start *start) {
    Module *module = running->instance->module;
    uint32_t entry = (uint32_t)(start->pc - module->code);
    if (!start->is_measured) {
        start->is_measured = true;
        int32_t size = (int32_t)jit_measure(entry);
        start->runs_left = size * (RUNS_PER_INSTRUCTION + size / 2);
        return;
    }
    if (!open_cache()) {
        jit.mode = JIT_OFF;
    }
    const void *code = jit.mode == JIT_OFF ? NULL : compile(entry);
    start->pc->run = code ? run_compiled : start->interpreted;
    start->code = code ? code : start->code;
    ++*(code ? &jit.compiled : &jit.declined);
    if (code && !module->is_kept && !(module->file.flags & DIS_SHARED_DATA)) {
        module->is_kept = true;
        module->users++;
    }
}

static void count_run(const Instruction *pc, uint8_t *fp, uint8_t *mp, int32_t fuel) {
    Start *start = pc->start;
    if (LIKELY(--start->runs_left >= 0)) {
        start->interpreted(pc, fp, mp, fuel);
    } else {
        finish_counting(start);
        pc->run(pc, fp, mp, fuel);
    }
}

static void add_start(Module *module, const Instruction *place) {
    Instruction *pc = &module->code[place - module->code];
    bool is_told = jit.mode == JIT_WHEN_TOLD;
    if (!pc->start) {
        pc->start = ARENA_NEW(&module->arena, Start);
        *pc->start = (Start){
            .pc = pc, .interpreted = pc->run, .runs_left = is_told ? jit.runs : WARM_RUNS, .is_measured = is_told};
        pc->run = count_run;
    }
}

// A loop that waits on a channel would leave compiled code at each turn, so only the loops within it are counted.
void jit_prepare(Module *module) {
    const Instruction *last_wait = NULL;
    for (const Instruction *pc = module->code; pc < module->code + module->file.code.count; pc++) {
        if (pc->opcode == DIS_SEND || pc->opcode == DIS_RECV || pc->opcode == DIS_ALT) {
            last_wait = pc;
        }
        bool closes_loop = pc->target && pc->target <= pc && pc->opcode != DIS_SPAWN;
        if (pc->opcode == DIS_CALL || (closes_loop && (!last_wait || last_wait < pc->target))) {
            add_start(module, pc->target);
        }
    }
    for (uint32_t i = 0; i < module->file.exports.count; i++) {
        if (module->exports[i].entry) {
            add_start(module, module->exports[i].entry);
        }
    }
}
