// GCC's command line: enough of its grammar to tell options, their values and input files apart.
#pragma once

#include "base/error.h"
#include "base/vec.h"

typedef VEC(const char *) Arguments;

void arguments_append(Arena *arena, Arguments *arguments, const char *const *more, size_t count);
// Appends `argument`, or for @FILE the arguments in that file, as GCC reads them.
bool gcc_arguments_expand(Arena *arena, Arguments *arguments, const char *argument, Error *error);
// Whether the argument after this one is its value.
bool gcc_option_takes_value(const char *option);
// Whether `word` is one of those in `list`, which has a space between them.
bool word_is_listed(const char *word, const char *list);
