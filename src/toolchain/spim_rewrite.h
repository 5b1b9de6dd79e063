// Spelling a simulator's statements for GNU as.
#pragma once

#include "toolchain/spim_source.h"

// The text ends with an exit, for a program that runs off its end. With an `entry`, it holds the start-up code too.
const char *spim_rewrite(Arena *arena, const SpimStatements *statements, const char *entry);

// As an entry, the first instruction.
#define SPIM_TEXT_START "__text_start"
