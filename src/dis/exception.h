// Raising and catching. An exception is a string, or a record that starts with the name of a declared one.
#pragma once

#include "dis/heap.h"

// Programs match these, so they are Inferno's.
#define NIL_DEREFERENCE "dereference of nil"
#define OUT_OF_BOUNDS "array bounds error"
#define NEGATIVE_SIZE "negative array size"
#define ZERO_DIVIDE "zero divide"
#define OUT_OF_MEMORY "out of memory: heap"
#define TYPE_CHECK "type check"
#define NOT_LOADED "module not loaded"
#define BAD_INSTRUCTION "illegal dis instruction"

void exceptions_start(void);
// The running thread's pc must be saved.
_Noreturn void raise_error(const char *text);
_Noreturn void raise_value(Ref value);
// Moves the running thread to the handler of the exception that it holds. Changes nothing if there is none.
bool exception_deliver(void);
// In scratch memory.
const char *exception_name(Ref value);
