#include "dis/text.h"

#include "dis/exception.h"
#include "dis/scheduler.h"
#include "disfile/values.h"

INLINE Ref string_new(uint64_t length, uint64_t capacity, uint32_t shift) {
    if (length > INT32_MAX) {
        raise_error(OUT_OF_MEMORY);
    }
    capacity = (capacity + 7) & ~7ULL;
    Ref ref = heap_new(sizeof(StringHead) + (capacity << shift), KIND_STRING, shift);
    *(StringHead *)at(ref) = (StringHead){(uint32_t)length, (uint32_t)capacity};
    return ref;
}

static void put(Ref ref, uint32_t index, uint32_t character) {
    if (string_shift(ref)) {
        *word_at(ref + sizeof(StringHead) + 4 * index) = character;
    } else {
        *(uint8_t *)at(ref + sizeof(StringHead) + index) = (uint8_t)character;
    }
}

// Most texts are so short that a call would cost more than the copy.
INLINE void copy_bytes(uint8_t *to, const uint8_t *from, uint64_t size) {
    if (size > 8) {
        memmove(to, from, size);
    } else if (size >= 4) {
        memmove(to, from, 4);
        memmove(to + size - 4, from + size - 4, 4);
    } else if (size) {
        to[0] = from[0];
        to[size / 2] = from[size / 2];
        to[size - 1] = from[size - 1];
    }
}

static void put_converted(Ref ref, uint32_t index, Text text) {
    for (uint32_t i = 0; i < text.length; i++) {
        put(ref, index + i, text_at(text, i));
    }
}

INLINE void put_text(Ref ref, uint32_t index, Text text) {
    uint64_t size = (uint64_t)text.length << text.shift;
    if (string_shift(ref) == text.shift) {
        copy_bytes(bytes_at(ref + sizeof(StringHead) + (index << text.shift), size), text.characters, size);
    } else {
        put_converted(ref, index, text);
    }
}

INLINE Ref string_from_text(Text text) {
    if (!text.length) {
        return 0;
    }
    Ref ref = string_new(text.length, text.length, text.shift);
    put_text(ref, 0, text);
    return ref;
}

static bool is_ascii(const uint8_t *bytes, size_t size) {
    uint64_t all = 0, word;
    size_t i = 0;
    for (; i + sizeof word <= size; i += sizeof word) {
        memcpy(&word, bytes + i, sizeof word);
        all |= word;
    }
    for (; i < size; i++) {
        all |= bytes[i];
    }
    return !(all & 0x8080808080808080);
}

// A character that the end cuts short is left out.
Ref string_from_utf8(const void *bytes, size_t size) {
    const uint8_t *text = bytes;
    if (size <= INT32_MAX && is_ascii(text, size)) {
        return string_from_text((Text){(uint8_t *)text, (uint32_t)size, 0});
    }
    uint32_t rune, all = 0;
    size_t length = 0;
    for (size_t i = 0, taken; (taken = rune_decode(text + i, size - i, &rune)) != 0; i += taken, length++) {
        all |= rune;
    }
    Ref ref = string_new(length, length, all > UINT8_MAX ? 2 : 0);
    for (size_t i = 0, index = 0; index < length; index++) {
        i += rune_decode(text + i, size - i, &rune);
        put(ref, index, rune);
    }
    return ref;
}

Ref string_from_c(const char *text) { return string_from_utf8(text, strlen(text)); }

Ref string_from_big(int64_t value) {
    uint64_t rest = value < 0 ? -(uint64_t)value : (uint64_t)value;
    uint32_t length = 1 + (value < 0);
    for (uint64_t power = 10; power <= rest; power *= 10) { // the rest is below the last power that fits
        length++;
    }
    Ref ref = string_new(length, length, 0);
    uint8_t *start = at(ref + sizeof(StringHead)), *digit = start + length;
    *start = '-';
    do {
        *--digit = '0' + rest % 10;
    } while (rest /= 10);
    return ref;
}

Bytes string_to_utf8(Ref ref) {
    Text text = text_of(ref);
    bool is_plain = !text.shift && is_ascii(text.characters, text.length);
    uint8_t *out = scratch((size_t)text.length * (is_plain ? 1 : text.shift ? UTF_MAX : 2) + 1);
    size_t size = is_plain ? text.length : 0;
    memcpy(out, text.characters, size);
    for (uint32_t i = size; i < text.length; i++) {
        size += rune_encode(text_at(text, i), out + size);
    }
    out[size] = 0;
    return (Bytes){out, size};
}

const char *string_to_c(Ref ref) { return (const char *)string_to_utf8(ref).data; }

int string_compare(Ref a, Ref b) {
    Text left = text_of(a), right = text_of(b);
    uint32_t common = left.length < right.length ? left.length : right.length;
    int order = 0;
    if (!left.shift && !right.shift) {
        order = common ? *left.characters - *right.characters : 0; // which most often decides
        order = order ? order : memcmp(left.characters, right.characters, common);
    } else {
        for (uint32_t i = 0; i < common && !order; i++) {
            order = (text_at(left, i) > text_at(right, i)) - (text_at(left, i) < text_at(right, i));
        }
    }
    return order ? order : (left.length > right.length) - (left.length < right.length);
}

bool string_equal(Ref a, Ref b) {
    return a == b || (string_length(a) == string_length(b) && string_compare(a, b) == 0);
}

Ref string_slice(Ref ref, uint32_t start, uint32_t end) {
    Text text = text_of(ref);
    if (start > end || end > text.length) {
        raise_error(OUT_OF_BOUNDS);
    }
    if (end - start == text.length) {
        return retain(ref);
    }
    return string_from_text((Text){text.characters + ((size_t)start << text.shift), end - start, text.shift});
}

static bool can_change(Ref ref, uint64_t length, uint32_t shift) {
    return ref && header_of(ref)->count == 1 && length <= ((StringHead *)at(ref))->capacity &&
           shift <= string_shift(ref);
}

void string_join(Ref *slot, const Ref *left, Ref right) {
    Text head = text_of(*left), tail = text_of(right);
    uint64_t length = (uint64_t)head.length + tail.length;
    if (slot == left && can_change(*slot, length, tail.shift)) {
        put_text(*slot, head.length, tail);
        ((StringHead *)at(*slot))->length = (uint32_t)length;
    } else if (!head.length || !tail.length) {
        assign(slot, head.length ? *left : right);
    } else {
        Ref ref = string_new(length, slot == left ? length + length / 2 : length, head.shift | tail.shift);
        put_text(ref, 0, head);
        put_text(ref, head.length, tail);
        give(slot, ref);
    }
}

void string_set(Ref *slot, uint32_t index, uint32_t character) {
    uint32_t old_length = string_length(*slot), shift = character > UINT8_MAX ? 2 : 0;
    if (index > old_length) {
        raise_error(OUT_OF_BOUNDS);
    }
    uint64_t length = (uint64_t)old_length + (index == old_length);
    if (!can_change(*slot, length, shift)) {
        Ref ref =
            string_new(length, index == old_length ? length + length / 2 + 8 : length, shift | string_shift(*slot));
        put_text(ref, 0, text_of(*slot));
        give(slot, ref);
    }
    ((StringHead *)at(*slot))->length = (uint32_t)length;
    put(*slot, index, character);
}
