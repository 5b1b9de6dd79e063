// Rules for values that the compiler, when it folds constants, must share with the machine.
#pragma once

#include <stddef.h>
#include <stdint.h>

enum { RUNE_ERROR = 0xfffd, RUNE_MAX = 0x10ffff, UTF_MAX = 4, REAL_TEXT_SIZE = 32 };

// Returns the bytes taken: 0 if the text stops within a character, and 1 with RUNE_ERROR if it is malformed.
size_t rune_decode(const uint8_t *text, size_t size, uint32_t *rune);
// Returns the bytes written, at most UTF_MAX.
size_t rune_encode(uint32_t rune, uint8_t *out);

// The fewest significant digits that give back the magnitude of a finite value, which is 0.DIGITS times 10 to the
// power returned.
int real_shortest_digits(double value, char digits[REAL_TEXT_SIZE]);
// What `string value` gives: ".5", "1000", "1e+06", "Infinity".
void real_to_text(double value, char out[REAL_TEXT_SIZE]);
// What `real text` gives: the value of its longest prefix that is a decimal number.
double real_from_text(const char *text);

// Rounds half away from zero. A value out of range gives the least integer.
static inline int64_t real_to_big(double value) {
    value += value < 0 ? -0.5 : 0.5;
    return value >= -0x1p63 && value < 0x1p63 ? (int64_t)value : INT64_MIN;
}

static inline int32_t real_to_int(double value) {
    value += value < 0 ? -0.5 : 0.5;
    return value > -0x1p31 - 1 && value < 0x1p31 ? (int32_t)value : INT32_MIN;
}

int32_t int_from_text(const char *text);
// Wraps. Zero to a negative power is the caller's to refuse.
int64_t big_power(int64_t base, int32_t exponent);
double real_power(double base, int32_t exponent);
