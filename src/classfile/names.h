// Whether names and descriptors are well formed (JVMS 4.2 and 4.3).
#pragma once

#include "classfile/utf8.h"

// An internal name, or an array's descriptor.
bool is_class_name(Utf8 name);
bool is_field_name(Utf8 name);
bool is_method_name(Utf8 name);
bool is_field_descriptor(Utf8 descriptor);
bool is_method_descriptor(Utf8 descriptor);
