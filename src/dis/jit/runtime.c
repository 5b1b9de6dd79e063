#include "dis/jit/runtime.h"

#include "dis/call.h"
#include "dis/interpret.h"
#include "dis/text.h"

int32_t jit_refuel(const Instruction *resume) {
    running->pc = resume;
    return scheduler_may_go_on() ? FUEL : STOPPED;
}

int32_t jit_operate(const Instruction *pc, void *source, void *middle, void *destination) {
    running->pc = pc + 1;
    operations[pc->opcode](pc, source, middle, destination);
    scratch_reset();
    return running->state == THREAD_READY ? (int32_t)(running->pc - running->instance->module->code) : STOPPED;
}

Ref jit_take_cell(const Instruction *pc, uint32_t size) {
    running->pc = pc + 1;
    return heap_take_slowly(size);
}

void jit_set_character(const Instruction *pc, Ref *string, uint32_t index, uint32_t character) {
    running->pc = pc + 1;
    string_set(string, index, character);
}

Ref jit_push_frame(const Instruction *pc, uint32_t type, Ref caller) {
    running->pc = pc + 1;
    Ref frame = frame_push(running, type);
    if (caller) {
        frame_call(running->top, pc + 1, caller);
    }
    return frame;
}

Ref jit_push_module_frame(const Instruction *pc, Ref module, int32_t index) {
    running->pc = pc + 1;
    uint16_t type = function_of(module, index)->frame_type;
    return frame_fits(running, type) ? frame_push_within(running, type) : frame_push(running, type);
}

uintptr_t jit_call_module(const Instruction *pc, Ref module, int32_t index, Ref frame, Ref caller) {
    running->pc = pc + 1;
    check_uncalled(frame);
    const Function *function = function_of(module, index);
    if (function->builtin) {
        return call_builtin(function->builtin, frame) ? BUILTIN_RETURNED : BUILTIN_STOPPED;
    }
    if (!function->entry) {
        raise_error(BAD_INSTRUCTION);
    }
    frame_cross(running->top, proxy_value(module, KIND_MODULE));
    frame_call(running->top, pc + 1, caller);
    return (uintptr_t)start_linked(function->entry->start);
}

int32_t jit_return(const Instruction *pc, int32_t fuel) { return frame_return(pc) ? fuel : STOPPED; }

int32_t jit_strings_differ(Ref a, Ref b) { return !string_equal(a, b); }

// Most that die are strings.
void jit_release(Ref ref) {
    if (header_of(ref)->kind == KIND_STRING && header_of(ref)->count == 0) {
        heap_free(ref);
    } else {
        finish_release(ref);
    }
}
