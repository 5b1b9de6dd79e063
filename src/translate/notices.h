// The licence notices of the libraries that were linked into a program, which its symbols reveal.
#pragma once

#include "elf/image.h"
#include "translate/output.h"

void notices_add(Output *output, const ElfImage *image, const char *class_name, Arena *arena);
