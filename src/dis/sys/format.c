#include "dis/sys/format.h"

#include "dis/exception.h"
#include "dis/scheduler.h"
#include "dis/text.h"
#include "disfile/values.h"

#include <math.h>

enum { FIRST_CAPACITY = 256, OUTPUT_LIMIT = 1 << 30, PRECISION_LIMIT = 100, NUMBER_SIZE = 512 };

typedef struct {
    uint8_t *data;
    size_t size, capacity;
} Output;

// %[flags][width][.precision]verb
typedef struct {
    bool left, plus, space, sharp, comma, zero, is_big, is_unsigned;
    int64_t width, precision; // -1 if not given
    uint32_t verb;
} Format;

static uint8_t *extend(Output *out, uint64_t size) {
    if (out->size + size > out->capacity) {
        if (out->size + size > OUTPUT_LIMIT) {
            raise_error(OUT_OF_MEMORY);
        }
        out->capacity = 2 * out->capacity + size;
        out->data = memcpy(scratch(out->capacity), out->data, out->size);
    }
    out->size += size;
    return out->data + out->size - size;
}

static void put_rune(Output *out, uint32_t rune) {
    uint8_t *place = extend(out, UTF_MAX);
    *place = (uint8_t)rune;
    out->size -= UTF_MAX - (rune < 0x80 ? 1 : rune_encode(rune, place));
}

static void pad(Output *out, const Format *format, int64_t length, bool is_before) {
    if (format->left != is_before && format->width > length) {
        memset(extend(out, format->width - length), ' ', format->width - length);
    }
}

static void put_ascii(Output *out, const Format *format, const char *text, size_t length) {
    pad(out, format, (int64_t)length, true);
    memcpy(extend(out, length), text, length);
    pad(out, format, (int64_t)length, false);
}

// %q puts quotes around a string that the shell would split, and doubles those within.
static void put_text(Output *out, const Format *format, Text text) {
    text.length = format->precision >= 0 && format->precision < text.length ? (uint32_t)format->precision : text.length;
    bool quotes = format->verb == 'q' && (format->sharp || !text.length);
    int64_t length = text.length;
    for (uint32_t i = 0; i < text.length && format->verb == 'q'; i++) {
        quotes |= text_at(text, i) <= ' ' || text_at(text, i) == '\'';
        length += text_at(text, i) == '\'';
    }
    pad(out, format, length + 2 * quotes, true);
    if (quotes) {
        put_rune(out, '\'');
    }
    for (uint32_t i = 0; i < text.length; i++) {
        put_rune(out, text_at(text, i));
        if (quotes && text_at(text, i) == '\'') {
            put_rune(out, '\'');
        }
    }
    if (quotes) {
        put_rune(out, '\'');
    }
    pad(out, format, length + 2 * quotes, false);
}

static char *prepend(char *start, const char *text, size_t length) { return memcpy(start - length, text, length); }

static void put_integer(Output *out, const Format *format, int64_t value) {
    char text[NUMBER_SIZE], *end = text + sizeof text, *start = end;
    const char *digits = format->verb == 'X' ? "0123456789ABCDEF" : "0123456789abcdef";
    uint32_t base = format->verb == 'd' ? 10 : format->verb == 'o' ? 8 : 16;
    bool is_negative = value < 0 && !format->is_unsigned;
    uint64_t rest = is_negative ? -(uint64_t)value : format->is_big ? (uint64_t)value : (uint32_t)value;
    do {
        if (format->comma && (end - start) % 4 == 3) {
            *--start = ',';
        }
        *--start = digits[rest % base];
    } while (rest /= base);
    while (end - start < format->precision && end - start < PRECISION_LIMIT) {
        *--start = '0';
    }
    const char *sign = is_negative ? "-" : format->plus ? "+" : format->space ? " " : "";
    const char *prefix = !format->sharp               ? ""
                         : base == 16                 ? (format->verb == 'X' ? "0X" : "0x")
                         : base == 8 && *start != '0' ? "0"
                                                      : "";
    size_t sign_length = strlen(sign), prefix_length = strlen(prefix);
    while (format->zero && !format->left && end - start + (int64_t)(sign_length + prefix_length) < format->width &&
           end - start < PRECISION_LIMIT) {
        *--start = '0';
    }
    start = prepend(prepend(start, prefix, prefix_length), sign, sign_length);
    put_ascii(out, format, start, end - start);
}

// A bare %g gives the fewest digits that read back. Reals are never padded with zeros.
static void put_real(Output *out, const Format *format, double value) {
    char text[NUMBER_SIZE], digits[REAL_TEXT_SIZE];
    int precision = format->precision < 0                 ? 6
                    : format->precision < PRECISION_LIMIT ? (int)format->precision
                                                          : PRECISION_LIMIT;
    bool is_general = (format->verb | 0x20) == 'g', is_bare = is_general && format->width < 0 && format->precision < 0;
    char *number = text;
    if (!is_bare && !signbit(value) && (format->plus || format->space)) {
        *number++ = format->plus ? '+' : ' ';
    }
    if (is_general && precision == 0 && isfinite(value)) {
        int point = real_shortest_digits(value, digits);
        precision = (int)strlen(digits);
        precision = point > precision && point <= precision + 4 ? point : precision;
    }
    if (is_bare || !isfinite(value)) {
        real_to_text(value, number);
    } else if (is_general) {
        snprintf(number, NUMBER_SIZE - 1, format->sharp ? "%#.*g" : "%.*g", precision, value);
    } else if (format->verb == 'f') {
        snprintf(number, NUMBER_SIZE - 1, format->sharp ? "%#.*f" : "%.*f", precision, value);
    } else {
        snprintf(number, NUMBER_SIZE - 1, format->sharp ? "%#.*e" : "%.*e", precision, value);
    }
    if (format->verb < 'a' && strchr(number, 'e')) {
        *strchr(number, 'e') = 'E';
    }
    put_ascii(out, format, text, strlen(text));
}

static void put_value(Output *out, const Format *format, Call *call) {
    switch (format->verb) {
    case 'd':
    case 'o':
    case 'x':
    case 'X': put_integer(out, format, format->is_big ? next_big(call) : next_int(call)); break;
    case 'e':
    case 'f':
    case 'g':
    case 'E':
    case 'G': put_real(out, format, next_real(call)); break;
    case 's':
    case 'q': put_text(out, format, text_of(next_ref(call))); break;
    case 'c':
        put_text(out, &(Format){.left = format->left, .width = format->width, .precision = -1},
                 (Text){call_next(call, 4), 1, 2});
        break;
    case 'r': memcpy(extend(out, strlen(thread_error())), thread_error(), strlen(thread_error())); break;
    case 'H': {
        Ref ref = next_ref(call);
        char text[NUMBER_SIZE];
        put_ascii(
            out, format, text,
            snprintf(text, sizeof text, "%d.%08x", ref ? (int32_t)header_of(ref)->count : -1, header_of(ref)->type));
        break;
    }
    default: put_rune(out, format->verb);
    }
}

static void take_star(Format *format, int64_t *number, int64_t value) {
    format->left |= value < 0 && number == &format->width;
    *number = value >= 0 ? value : number == &format->width ? -value : -1;
}

// Returns the index after the verb, which stays 0 if the text ends first.
static uint32_t parse_format(Text text, uint32_t index, Format *format, Call *call) {
    *format = (Format){.width = -1, .precision = -1};
    for (int64_t *number = &format->width; index < text.length && !format->verb; index++) {
        uint32_t c = text_at(text, index);
        if (c == '0' && number == &format->width && *number < 0) {
            format->zero = true;
        } else if (c >= '0' && c <= '9') {
            *number = *number > INT32_MAX ? *number : (*number < 0 ? 0 : *number * 10) + c - '0';
        } else if (c == '*') {
            take_star(format, number, next_int(call));
        } else if (c == '.') {
            *(number = &format->precision) = 0;
        } else if (c == '-' || c == '+' || c == ' ' || c == '#') {
            *(c == '-' ? &format->left : c == '+' ? &format->plus : c == ' ' ? &format->space : &format->sharp) = true;
        } else if (c == ',' || c == 'b' || c == 'u') {
            *(c == ',' ? &format->comma : c == 'b' ? &format->is_big : &format->is_unsigned) = true;
        } else {
            format->verb = c;
        }
    }
    return index;
}

Bytes format_arguments(Call *call) {
    Text text = text_of(next_ref(call));
    Output out = {scratch(FIRST_CAPACITY), 0, FIRST_CAPACITY};
    for (uint32_t index = 0; index < text.length;) {
        uint32_t c = text_at(text, index++);
        Format format;
        if (c != '%') {
            put_rune(&out, c);
            continue;
        }
        index = parse_format(text, index, &format, call);
        if (format.verb) {
            put_value(&out, &format, call);
        }
    }
    return (Bytes){out.data, out.size};
}
