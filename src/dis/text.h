// Strings. Nil is the empty one. A string whose characters are all below 256 usually takes a byte for each, and any
// other takes four.
#pragma once

#include "dis/object.h"

typedef struct {
    uint32_t length, capacity;
} StringHead;

// A checked view of a string.
typedef struct {
    uint8_t *characters;
    uint32_t length;
    uint32_t shift; // log2 of a character's size
} Text;

INLINE uint32_t string_length(Ref ref) { return ((StringHead *)at(ref))->length; }
INLINE uint32_t string_shift(Ref ref) { return header_of(ref)->type & 2; }

INLINE Text text_of(Ref ref) {
    uint32_t length = string_length(ref), shift = string_shift(ref);
    return (Text){bytes_at(ref + sizeof(StringHead), (uint64_t)length << shift), length, shift};
}

INLINE uint32_t text_at(Text text, uint32_t index) {
    return text.shift ? ((uint32_t *)text.characters)[index] : text.characters[index];
}

Ref string_from_utf8(const void *bytes, size_t size);
Ref string_from_c(const char *text);
Ref string_from_big(int64_t value);
// In scratch memory, with a terminator.
Bytes string_to_utf8(Ref ref);
const char *string_to_c(Ref ref);

int string_compare(Ref a, Ref b);
bool string_equal(Ref a, Ref b);
Ref string_slice(Ref ref, uint32_t start, uint32_t end);
// `*slot = *left + right`, in place if the two are one variable that has the only reference.
void string_join(Ref *slot, const Ref *left, Ref right);
// The index may be the length, which adds a character.
void string_set(Ref *slot, uint32_t index, uint32_t character);
