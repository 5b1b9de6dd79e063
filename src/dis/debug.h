// The debugger. It reads commands from standard input, and knows a program by its symbol tables.
#pragma once

#include <stdbool.h>

// Set before any module is loaded.
extern bool debug_is_on;

void debug_before_instruction(void);
// Lets the user look at a thread that is about to die.
void debug_after_exception(void);
