// The steps of a call and a return, for the interpreter and for compiled code. The running thread's pc must be saved.
#pragma once

#include "dis/exception.h"
#include "dis/operations.h"
#include "dis/scheduler.h"

INLINE const Function *function_of(Ref module, int32_t index) {
    const Instance *instance = proxy_value(module, KIND_MODULE);
    const Function *function = instance_function(instance, index);
    if (UNLIKELY(!function)) {
        function_missing(module, instance);
    }
    return function;
}

// Frames are called in the order that they are made, so it must be the top one.
INLINE bool is_uncalled(Ref frame) { return running->top->base == frame && running->top->flags & FRAME_UNCALLED; }

INLINE void check_uncalled(Ref frame) {
    if (UNLIKELY(!is_uncalled(frame))) {
        raise_error(BAD_INSTRUCTION);
    }
}

INLINE void frame_call(Frame *callee, const Instruction *resume, Ref caller_base) {
    callee->flags ^= FRAME_UNCALLED;
    callee->resume = resume;
    callee->caller_base = caller_base;
}

INLINE void frame_cross(Frame *callee, Instance *instance) {
    callee->flags |= FRAME_CROSSES;
    callee->caller = running->instance;
    note_moved(running->instance->object);
    instance_enter(instance);
    running->instance = instance;
}

// Returns whether the thread's turn goes on.
static inline bool call_builtin(const Builtin *builtin, Ref frame) {
    builtin->run(&(Call){frame + DIS_FRAME_HEADER, *word_at(frame + DIS_FRAME_RESULT), builtin});
    frame_pop(running);
    scratch_reset();
    return running->state == THREAD_READY && !running->is_killed;
}

// Pops the running function's frame, whose record stays just above the top. Returns false if the thread is done
// instead.
INLINE bool frame_return(const Instruction *pc) {
    Thread *thread = running;
    while (UNLIKELY(thread->top->flags & FRAME_UNCALLED)) {
        frame_pop(thread);
    }
    if (UNLIKELY(thread->top->flags & FRAME_FIRST)) {
        thread->pc = pc + 1;
        thread->state = THREAD_DONE;
        return false;
    }
    frame_pop(thread);
    return true;
}
