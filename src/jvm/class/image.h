// Reads the JDK's lib/modules. libjimage would map all of it, which costs a short program more memory than its heap.
#pragma once

#include "base/error.h"
#include "classfile/utf8.h"

bool image_open(const char *path, Error *error);
// A class's bytes, for `free`; null data if the module has no such class.
Bytes image_read_class(const char *module, Utf8 name);
