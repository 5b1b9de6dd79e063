// Modified UTF-8 (JVMS 4.4.7): UTF-16 units in one to three bytes each, with zero in two.
#pragma once

#include "base/bytes.h"

#include <string.h>

// Text in a class file. It has no terminator.
typedef struct {
    const char *text;
    uint32_t length;
} Utf8;

// The arguments for "%.*s".
#define UTF8_ARGS(utf8) (int)(utf8).length, (utf8).text

static inline Utf8 utf8_of(const char *text) { return (Utf8){text, (uint32_t)strlen(text)}; }

static inline bool utf8_equal(Utf8 a, Utf8 b) { return a.length == b.length && memcmp(a.text, b.text, a.length) == 0; }

static inline bool utf8_is(Utf8 utf8, const char *text) { return utf8_equal(utf8, utf8_of(text)); }

// Whether a byte stands for itself.
static inline bool modified_utf8_is_plain(uint8_t byte) { return byte != 0 && byte < 0x80; }

void modified_utf8_from_latin1(ByteWriter *out, Bytes text);
// A byte that is not part of valid UTF-8 is taken as Latin-1.
void modified_utf8_from_utf8(ByteWriter *out, Bytes text);
// Old class files may spell a unit in more bytes than it needs.
bool modified_utf8_is_valid(Utf8 utf8, bool allow_overlong);
// Decodes the UTF-16 unit at `*position` of valid text, and steps past it.
uint16_t modified_utf8_next(Utf8 utf8, uint32_t *position);
