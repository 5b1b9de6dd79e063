// The formats are those of the Linux Standard Base ("Exception Frames") and the Itanium C++ ABI.
#include "elf/unwind.h"

#include <stdlib.h>

// A pointer's encoding:   | indirect | relative to (3 bits) | signed | size (3 bits) |
enum {
    SIZE_LEB = 1,
    SIZE_2,
    SIZE_4,
    SIZE_8,
    SIZE_MASK = 7,
    SIGNED = 8,
    PC_RELATIVE = 0x10,
    BASE_MASK = 0x70,
    INDIRECT = 0x80,
    OMITTED = 0xff
};

typedef struct {
    const ElfImage *image;
    uint32_t address; // of the reader's first byte
    ByteReader reader;
} Cursor;

// What a common entry says of the frame entries that refer to it.
typedef struct {
    uint8_t pointer_encoding;
    uint8_t table_encoding;
    bool has_extras;
    uint32_t personality;
} Common;

static Cursor cursor_at(const ElfImage *image, uint32_t address) {
    const ElfSegment *segment = elf_image_segment_at(image, address);
    Cursor cursor = {.image = image, .reader = {.overrun = true}};
    if (segment && address - segment->address <= segment->bytes.size) {
        cursor = (Cursor){image, segment->address, {.bytes = segment->bytes, .position = address - segment->address}};
    }
    return cursor;
}

static uint32_t here(const Cursor *c) { return c->address + (uint32_t)c->reader.position; }

static uint32_t fixed(Cursor *c, size_t size) {
    return (uint32_t)(c->image->big_endian ? read_be : read_le)(&c->reader, size);
}

static uint32_t leb(Cursor *c, bool is_signed) {
    uint32_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint32_t byte = fixed(c, 1);
        value |= shift < 32 ? (byte & 0x7f) << shift : 0;
        if (!(byte & 0x80)) {
            return is_signed && (byte & 0x40) && shift < 25 ? value | UINT32_MAX << (shift + 7) : value;
        }
    }
}

static uint32_t pointer(Cursor *c, unsigned encoding) {
    uint32_t at = here(c);
    unsigned size = encoding & SIZE_MASK;
    if (encoding == OMITTED) {
        return 0;
    }
    uint32_t value = size == SIZE_LEB ? leb(c, encoding & SIGNED)
                                      : fixed(c, size == SIZE_2   ? 2
                                                 : size == SIZE_8 ? 8
                                                                  : 4);
    value = size == SIZE_2 && (encoding & SIGNED) ? (uint32_t)(int16_t)value : value;
    value += value && (encoding & BASE_MASK) == PC_RELATIVE ? at : 0;
    if (value && (encoding & INDIRECT) && !elf_image_word(c->image, value, &value)) {
        return 0;
    }
    return value;
}

static Common read_common(const ElfImage *image, uint32_t address) {
    Cursor c = cursor_at(image, address + 8);
    Common common = {.table_encoding = OMITTED};
    uint32_t version = fixed(&c, 1);
    char letters[8] = {0};
    for (size_t i = 0; (letters[i] = (char)fixed(&c, 1)) && i + 2 < sizeof letters; i++) {
    }
    leb(&c, false);                               // code alignment
    leb(&c, true);                                // data alignment
    version == 1 ? fixed(&c, 1) : leb(&c, false); // the return address's register
    common.has_extras = letters[0] == 'z';
    for (const char *letter = letters; common.has_extras && *letter; letter++) {
        switch (*letter) {
        case 'z': leb(&c, false); break;
        case 'L': common.table_encoding = (uint8_t)fixed(&c, 1); break;
        case 'R': common.pointer_encoding = (uint8_t)fixed(&c, 1); break;
        case 'P': common.personality = pointer(&c, fixed(&c, 1)); break;
        default: break;
        }
    }
    return common;
}

static void read_call_sites(ElfUnwind *unwind, Arena *arena, Cursor c, uint32_t function) {
    uint32_t pads = pointer(&c, fixed(&c, 1));
    pads = pads ? pads : function;
    if (fixed(&c, 1) != OMITTED) {
        leb(&c, false); // where the types are
    }
    unsigned encoding = fixed(&c, 1);
    uint32_t size = leb(&c, false);
    for (uint32_t first = here(&c); here(&c) - first < size && !c.reader.overrun;) {
        uint32_t start = function + pointer(&c, encoding);
        uint32_t end = start + pointer(&c, encoding);
        uint32_t pad = pointer(&c, encoding);
        unwind->has_catch |= leb(&c, false) != 0;
        if (pad && !c.reader.overrun) {
            VEC_PUSH(arena, &unwind->landings, (ElfLanding){start, end, pads + pad});
        }
    }
}

static void read_frame(ElfUnwind *unwind, Arena *arena, Cursor c, Common common) {
    uint32_t function = pointer(&c, common.pointer_encoding);
    pointer(&c, common.pointer_encoding & SIZE_MASK); // its size
    uint32_t table = common.has_extras && leb(&c, false) ? pointer(&c, common.table_encoding) : 0;
    VEC_PUSH(arena, &unwind->functions, function);
    if (table) {
        VEC_PUSH(arena, &unwind->personalities, common.personality);
        read_call_sites(unwind, arena, cursor_at(c.image, table), function);
    }
}

static int by_start(const void *left, const void *right) {
    const ElfLanding *a = left;
    const ElfLanding *b = right;
    return a->start != b->start ? (a->start > b->start) - (a->start < b->start) : (a->pad > b->pad) - (a->pad < b->pad);
}

ElfUnwind elf_unwind_read(const ElfImage *image, Arena *arena) {
    ElfUnwind unwind = {0};
    const ElfSection *section = elf_image_section_named(image, ".eh_frame");
    for (uint64_t offset = 0; section && offset + 8 <= section->bytes.size;) {
        Cursor c = cursor_at(image, section->address + (uint32_t)offset);
        uint32_t length = fixed(&c, 4);
        uint32_t link = here(&c);
        uint32_t distance = length ? fixed(&c, 4) : 0;
        if (distance) {
            read_frame(&unwind, arena, c, read_common(image, link - distance));
        }
        offset += (uint64_t)length + 4;
    }
    u32vec_sort_unique(&unwind.personalities);
    if (unwind.landings.count) {
        qsort(unwind.landings.items, unwind.landings.count, sizeof(ElfLanding), by_start);
    }
    return unwind;
}

uint32_t elf_unwind_pad(const ElfUnwind *unwind, uint32_t return_address) {
    uint32_t low = 0;
    for (uint32_t high = unwind->landings.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (unwind->landings.items[middle].start < return_address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low && return_address <= unwind->landings.items[low - 1].end ? unwind->landings.items[low - 1].pad : 0;
}
