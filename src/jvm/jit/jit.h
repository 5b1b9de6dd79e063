// The JIT, as the rest of the machine sees it.
#pragma once

#include "jvm/runtime/thread.h"
#include "native/native.h"

// policy.c

// Turns to interpreting if the system gives no memory for code.
void jit_start(void);
// The method's calls_left has run out.
void jit_report_calls(Thread *t, Method *method);
// The count of the top frame's backward jump has run out. Returns whether it went on as jit_run does.
bool jit_report_loop(Thread *t);

// transitions.c

// The code of a method that is not compiled.
const void *jit_interpreter_entry(void);
// Runs code in place of the top frame. Leaves a frame on top whose pc is where to go on, or to unwind from.
void jit_run(Thread *t, const void *code, const void *words, size_t count);

// registry.c

// Withdraws the code that a new class proves wrong. May stop the world.
void jit_admit_class(Thread *t, Class *class);
// The objects that code refers to. A full collection doesn't keep them for that reason alone.
void jit_visit_roots(void (*visit)(Object **));
void jit_mark_code_in_use(void (*mark)(Object **));
// Drops the code and the profiles that refer to what a full collection didn't mark.
void jit_sweep(Object *(*survivor)(Object *));

// frames.c. The thread is the current one, or stopped.

typedef struct Diversion {
    NativeFrame frame;
    const void *address; // where it would have gone on
} Diversion;

// Steps through the methods of a run of compiled frames, inlined ones included. A zeroed one has ended.
typedef struct {
    NativeFrame next;
    const struct Compiled *compiled;
    NativeState state;
} CompiledWalk;

bool jit_walk_next(CompiledWalk *walk, const Thread *thread, Method **method, uint32_t *bci);
void jit_visit_frames(const Thread *thread, const Frame *record, void (*visit)(Object **));
// Each thread that is stopped in compiled code goes on in the interpreter.
void jit_leave_newest_frames(void);
