#include "classfile/utf8.h"

static void write_unit(ByteWriter *out, uint32_t unit) {
    if (unit < 0x800) {
        write_be(out, 0xc080 | (unit >> 6) << 8 | (unit & 0x3f), 2);
    } else {
        write_be(out, 0xe08080 | (unit >> 12) << 16 | (unit >> 6 & 0x3f) << 8 | (unit & 0x3f), 3);
    }
}

// Copies the plain bytes from `start` on, and returns where they end.
static size_t copy_plain(ByteWriter *out, Bytes text, size_t start) {
    size_t end = start;
    while (end < text.size && modified_utf8_is_plain(text.data[end])) {
        end++;
    }
    if (end > start) {
        write_bytes(out, text.data + start, end - start);
    }
    return end;
}

void modified_utf8_from_latin1(ByteWriter *out, Bytes text) {
    for (size_t i = copy_plain(out, text, 0); i < text.size; i = copy_plain(out, text, i + 1)) {
        write_unit(out, text.data[i]);
    }
}

// Decodes the sequence of two to four bytes at `start`. Returns its length, or 0 if there is none.
static size_t decode(Bytes text, size_t start, uint32_t *point) {
    uint8_t lead = text.data[start];
    size_t length = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
    if (lead < 0xc0 || lead >= 0xf8 || length > text.size - start) {
        return 0;
    }
    *point = lead & (0x7fU >> length);
    for (size_t i = start + 1; i < start + length; i++) {
        if ((text.data[i] & 0xc0) != 0x80) {
            return 0;
        }
        *point = *point << 6 | (text.data[i] & 0x3f);
    }
    return length;
}

static bool is_shortest(uint32_t point, size_t length) {
    return length == (point >= 0x10000 ? 4U : point >= 0x800 ? 3U : point >= 0x80 ? 2U : 1U);
}

void modified_utf8_from_utf8(ByteWriter *out, Bytes text) {
    for (size_t i = copy_plain(out, text, 0); i < text.size; i = copy_plain(out, text, i)) {
        uint32_t point = 0;
        size_t length = decode(text, i, &point);
        if (!is_shortest(point, length) || point > 0x10ffff) {
            point = text.data[i];
            length = 1;
        }
        if (point >= 0x10000) {
            write_unit(out, 0xd800 + ((point - 0x10000) >> 10));
            point = 0xdc00 + (point & 0x3ff);
        }
        write_unit(out, point);
        i += length;
    }
}

bool modified_utf8_is_valid(Utf8 utf8, bool allow_overlong) {
    Bytes text = {(const uint8_t *)utf8.text, utf8.length};
    for (size_t i = 0; i < text.size; i++) {
        if (!modified_utf8_is_plain(text.data[i])) {
            uint32_t unit = 0;
            size_t length = decode(text, i, &unit);
            if (length == 0 || length == 4 ||
                !(allow_overlong || is_shortest(unit, length) || (unit == 0 && length == 2))) {
                return false;
            }
            i += length - 1;
        }
    }
    return true;
}

uint16_t modified_utf8_next(Utf8 utf8, uint32_t *position) {
    Bytes text = {(const uint8_t *)utf8.text, utf8.length};
    uint32_t unit = text.data[*position];
    size_t length = decode(text, *position, &unit);
    *position += length ? (uint32_t)length : 1;
    return (uint16_t)unit;
}
