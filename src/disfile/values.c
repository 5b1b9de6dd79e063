#include "disfile/values.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

size_t rune_decode(const uint8_t *text, size_t size, uint32_t *rune) {
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    *rune = size && text[0] < 0x80 ? text[0] : RUNE_ERROR;
    if (!size || text[0] < 0xc0 || text[0] >= 0xf8) {
        return size != 0;
    }
    size_t length = text[0] < 0xe0 ? 2 : text[0] < 0xf0 ? 3 : 4;
    uint32_t value = text[0] & (0x7f >> length);
    for (size_t i = 1; i < length; i++) {
        if (i == size || (text[i] & 0xc0) != 0x80) {
            return i != size;
        }
        value = value << 6 | (text[i] & 0x3f);
    }
    if (value < least[length] || value > RUNE_MAX) {
        return 1;
    }
    *rune = value;
    return length;
}

size_t rune_encode(uint32_t rune, uint8_t *out) {
    rune = rune > RUNE_MAX ? RUNE_ERROR : rune;
    size_t length = rune < 0x80 ? 1 : rune < 0x800 ? 2 : rune < 0x10000 ? 3 : 4;
    for (size_t i = length - 1; i > 0; i--, rune >>= 6) {
        out[i] = 0x80 | (rune & 0x3f);
    }
    out[0] = length == 1 ? rune : (0xff00 >> length | rune);
    return length;
}

int real_shortest_digits(double value, char digits[REAL_TEXT_SIZE]) {
    char text[REAL_TEXT_SIZE];
    // A normal number that needs fewer than DBL_DIG digits shows them with zeros after.
    for (int count = isnormal(value) ? DBL_DIG : 1; count <= DBL_DECIMAL_DIG; count++) {
        snprintf(text, sizeof text, "%#.*e", count - 1, fabs(value));
        if (strtod(text, NULL) == fabs(value)) {
            break;
        }
    }
    char *exponent = strchr(text, 'e');
    size_t count = exponent - text - 1;
    text[1] = text[0];
    while (count > 1 && text[count] == '0') {
        count--;
    }
    memcpy(digits, text + 1, count);
    digits[count] = 0;
    return (int)strtol(exponent + 1, NULL, 10) + 1;
}

void real_to_text(double value, char out[REAL_TEXT_SIZE]) {
    if (signbit(value) && !isnan(value)) {
        *out++ = '-';
    }
    if (!isfinite(value)) {
        strcpy(out, isnan(value) ? "NaN" : "Infinity");
        return;
    }
    char digits[REAL_TEXT_SIZE];
    int point = real_shortest_digits(value, digits), count = (int)strlen(digits);
    if (point <= -4 || point > count + 5) {
        sprintf(out, "%c%s%.16se%+03hd", digits[0], count > 1 ? "." : "", digits + 1, (short)(point - 1));
        return;
    }
    for (int i = point < 0 ? point : 0; i < count || i < point; i++) {
        if (i == point) {
            *out++ = '.';
        }
        *out++ = i >= 0 && i < count ? digits[i] : '0';
    }
    *out = 0;
}

double real_from_text(const char *text) {
    const char *digits = text + strspn(text, " \t\n\r\f\v+-");
    return digits[0] == '0' && (digits[1] | 0x20) == 'x' ? 0 : strtod(text, NULL);
}

int32_t int_from_text(const char *text) {
    long long value = strtoll(text, NULL, 10);
    return value < INT32_MIN ? INT32_MIN : value > INT32_MAX ? INT32_MAX : (int32_t)value;
}

int64_t big_power(int64_t base, int32_t exponent) {
    if (exponent < 0) {
        return base == 1 ? 1 : base == -1 ? (exponent & 1 ? -1 : 1) : 0;
    }
    uint64_t result = 1;
    for (uint64_t square = base; exponent; exponent >>= 1, square *= square) {
        result *= exponent & 1 ? square : 1;
    }
    return (int64_t)result;
}

double real_power(double base, int32_t exponent) {
    double result = 1;
    for (int64_t rest = llabs(exponent); rest; rest >>= 1) {
        result *= rest & 1 ? base : 1;
        base *= base;
    }
    return exponent < 0 ? 1 / result : result;
}
