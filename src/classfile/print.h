// A class as text, with its code disassembled.
#pragma once

#include "classfile/reader.h"

// Prints a class from class_read, which need not verify. All but printable ASCII is escaped, as in Java.
void class_print(const ClassFile *file, FILE *out);
