// Modified UTF-8 (JVMS 4.4.7): UTF-16 units in one to three bytes each, with zero in two.
#pragma once

#include "base/bytes.h"

// Whether a byte stands for itself.
static inline bool modified_utf8_is_plain(uint8_t byte) { return byte != 0 && byte < 0x80; }

void modified_utf8_from_latin1(ByteWriter *out, Bytes text);
// A byte that is not part of valid UTF-8 is taken as Latin-1.
void modified_utf8_from_utf8(ByteWriter *out, Bytes text);
