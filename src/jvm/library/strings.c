// The inner loops of String. The library checks the bounds before most of these, but not all.
#include "jvm/library/intrinsics.h"
#include "jvm/runtime/runtime.h"

static const uint8_t *bytes_of(const Object *array) { return ELEMENTS(const uint8_t, array); }

static bool check_range(Thread *t, const Object *array, int32_t start, int32_t count) {
    if (!array) {
        throw_null_pointer(t);
    } else if (count > 0 && (start < 0 || start > array_length(array) - count)) {
        throw_index(t, start < 0 || start > array_length(array) ? start : array_length(array), array_length(array));
    }
    return !t->exception;
}

static bool arrays_equal(const Object *a, const Object *b) {
    return array_length(a) == array_length(b) && memcmp(bytes_of(a), bytes_of(b), (size_t)array_length(a)) == 0;
}

static void string_equals(UNUSED Thread *t, Slot *args) {
    const Object *a = args[0].a;
    const Object *b = args[1].a;
    args[0].i = a == b || (b && a->class_word == b->class_word &&
                           AT(uint8_t, a, offsets.String_coder) == AT(uint8_t, b, offsets.String_coder) &&
                           arrays_equal(ref_at(a, offsets.String_value), ref_at(b, offsets.String_value)));
}

static void latin1_hash(UNUSED Thread *t, Slot *args) {
    const Object *array = args[0].a;
    const uint8_t *at = bytes_of(array);
    const uint8_t *end = at + array_length(array);
    uint32_t hash = 0;
    for (; end - at >= 4; at += 4) {
        hash = 31 * 31 * 31 * 31 * hash + (31 * 31 * 31 * at[0] + 31 * 31 * at[1] + 31 * at[2] + at[3]);
    }
    for (; at < end; at++) {
        hash = 31 * hash + *at;
    }
    args[0].i = (int32_t)hash;
}

static void latin1_compare(Thread *t, Slot *args) {
    int32_t count = args[2].i < args[3].i ? args[2].i : args[3].i;
    if (!check_range(t, args[0].a, 0, count) || !check_range(t, args[1].a, 0, count)) {
        return;
    }
    const uint8_t *a = bytes_of(args[0].a);
    const uint8_t *b = bytes_of(args[1].a);
    int32_t i = 0;
    while (i < count && a[i] == b[i]) {
        i++;
    }
    args[0].i = i < count ? a[i] - b[i] : args[2].i - args[3].i;
}

static void latin1_find_char(UNUSED Thread *t, Slot *args) {
    const uint8_t *bytes = bytes_of(args[0].a);
    int32_t length = array_length(args[0].a);
    int32_t from = args[2].i < 0 ? 0 : args[2].i;
    const uint8_t *found = (uint32_t)args[1].i <= UINT8_MAX && from < length
                               ? memchr(bytes + from, args[1].i, (size_t)(length - from))
                               : NULL;
    args[0].i = found ? (int32_t)(found - bytes) : -1;
}

// (byte[] text, int length, byte[] sought, int length, int from)
static void latin1_find(Thread *t, Slot *args) {
    int32_t count = args[1].i - args[4].i;
    if (check_range(t, args[0].a, args[4].i, count) && check_range(t, args[2].a, 0, args[3].i)) {
        const uint8_t *text = bytes_of(args[0].a);
        const uint8_t *found = count > 0 && args[3].i > 0
                                   ? memmem(text + args[4].i, (size_t)count, bytes_of(args[2].a), (size_t)args[3].i)
                                   : NULL;
        args[0].i = found ? (int32_t)(found - text) : -1;
    }
}

static void latin1_find_last_char(UNUSED Thread *t, Slot *args) {
    const uint8_t *bytes = bytes_of(args[0].a);
    int32_t count = args[2].i < array_length(args[0].a) ? args[2].i + 1 : array_length(args[0].a);
    const uint8_t *found =
        (uint32_t)args[1].i <= UINT8_MAX && count > 0 ? memrchr(bytes, args[1].i, (size_t)count) : NULL;
    args[0].i = found ? (int32_t)(found - bytes) : -1;
}

// (byte[] from, int start, char[] to, int start, int count)
static void latin1_inflate(Thread *t, Slot *args) {
    if (check_range(t, args[0].a, args[1].i, args[4].i) && check_range(t, args[2].a, args[3].i, args[4].i)) {
        const uint8_t *from = bytes_of(args[0].a) + args[1].i;
        uint16_t *to = ELEMENTS(uint16_t, args[2].a) + args[3].i;
        for (int32_t i = 0, count = args[4].i; i < count; i++) {
            to[i] = from[i];
        }
    }
}

enum { BLOCK = 16 }; // loops of this length become vector instructions

// `most` is one less than a power of two.
static bool all_within(const uint16_t *chars, uint16_t most) {
    uint16_t bits = 0;
    for (int i = 0; i < BLOCK; i++) {
        bits |= chars[i];
    }
    return bits <= most;
}

static void narrow_block(uint8_t *restrict to, const uint16_t *restrict from) {
    for (int i = 0; i < BLOCK; i++) {
        to[i] = (uint8_t)from[i];
    }
}

// (char[] from, int start, byte[] to, int start, int count): copies while the characters are at most `most`.
static int32_t narrow(Thread *t, const Slot *args, uint16_t most) {
    int32_t done = 0;
    if (check_range(t, args[0].a, args[1].i, args[4].i) && check_range(t, args[2].a, args[3].i, args[4].i)) {
        const uint16_t *from = ELEMENTS(uint16_t, args[0].a) + args[1].i;
        uint8_t *to = ELEMENTS(uint8_t, args[2].a) + args[3].i;
        for (; args[4].i - done >= BLOCK && all_within(from + done, most); done += BLOCK) {
            narrow_block(to + done, from + done);
        }
        for (int32_t count = args[4].i; done < count && from[done] <= most; done++) {
            to[done] = (uint8_t)from[done];
        }
    }
    return done;
}

static void utf16_compress(Thread *t, Slot *args) {
    int32_t done = narrow(t, args, UINT8_MAX);
    if (!t->exception) {
        args[0].i = done < args[4].i ? 0 : args[4].i;
    }
}

static void encode_ascii(Thread *t, Slot *args) {
    int32_t done = narrow(t, args, INT8_MAX);
    if (!t->exception) {
        args[0].i = done;
    }
}

static void has_negatives(Thread *t, Slot *args) {
    if (check_range(t, args[0].a, args[1].i, args[2].i)) {
        const uint8_t *bytes = bytes_of(args[0].a) + args[1].i;
        uint8_t bits = 0;
        for (int32_t i = 0, count = args[2].i; i < count; i++) {
            bits |= bytes[i];
        }
        args[0].i = bits >> 7;
    }
}

const IntrinsicEntry string_intrinsics[] = {{"equals", string_equals}, {0}};

const IntrinsicEntry latin1_intrinsics[] = {
    {"hashCode", latin1_hash},
    {"compareTo([B[BII)I", latin1_compare},
    {"indexOf([BII)I", latin1_find_char},
    {"indexOf([BI[BII)I", latin1_find},
    {"lastIndexOf([BII)I", latin1_find_last_char},
    {"inflate([BI[CII)V", latin1_inflate},
    {0},
};

const IntrinsicEntry utf16_intrinsics[] = {{"compress([CI[BII)I", utf16_compress}, {0}};

const IntrinsicEntry string_coding_intrinsics[] = {
    {"hasNegatives", has_negatives}, {"implEncodeAsciiArray", encode_ascii}, {0}};
