// Java names for a guest and its functions.
#pragma once

#include "translate/guest.h"

// The internal name of the main class.
const char *main_class_name(Arena *arena, const char *dotted);
// A valid Java identifier that no other function has. The C name is what comes before any `$`.
const char *method_name(Arena *arena, StringMap *taken, const Function *function);
// The entry for a file that the runtime reads, of the main class with this name.
const char *resource_name(Arena *arena, const char *dotted, const char *extension);
