// Walks threads' stacks, and prints them with what the symbol tables know.
#pragma once

#include "dis/thread.h"

typedef struct {
    Frame *frame; // null past the end
    Instance *instance;
    int32_t pc; // of the instruction under way
} Activation;

Activation activation_top(const Thread *thread);
Activation activation_caller(Activation callee);

// From the .sbl file beside the module, or null.
const Symbols *module_symbols(Module *module);
// Null if there are no symbols.
const SblInstruction *activation_source(Activation place);

const char *thread_state_name(const Thread *thread);
// One line: the function, and its file and line.
void trace_activation(Activation place, FILE *out);
// The text of its source line, if the file is at hand.
void trace_source_line(Activation place, FILE *out);
void trace_thread(const Thread *thread, FILE *out);
void trace_all_threads(FILE *out);
// For the running thread.
void trace_uncaught(const char *name);
