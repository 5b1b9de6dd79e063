// Where the guest's code, data and constants are, and where its functions start.
#include "translate/guest.h"

#include <string.h>

enum { SMALL_PROGRAM = 32 * 1024 };

// The first two of the three instructions with which position-independent code finds its global offset table.
enum { LUI_GP = 0x3c1c, ADDIU_GP = 0x279c };
#define ADDU_GP_T9 0x0399e021U

static bool in_ranges(const Range *ranges, uint32_t count, uint32_t address, uint32_t size) {
    for (uint32_t i = 0; i < count; i++) {
        if (range_has(ranges[i], address) && size <= ranges[i].end - address) {
            return true;
        }
    }
    return false;
}

bool guest_is_code(const Guest *guest, uint32_t address) {
    return address % 4 == 0 && range_has(guest->text, address) &&
           in_ranges(guest->code.items, guest->code.count, address, 4);
}

static const uint8_t *bytes_at(const Guest *guest, uint32_t address, uint32_t size) {
    const ElfSegment *segment = elf_image_segment_at(&guest->image, address);
    if (!segment || (uint64_t)(address - segment->address) + size > segment->bytes.size) {
        return NULL;
    }
    return segment->bytes.data + (address - segment->address);
}

bool guest_read_constant(const void *context, uint32_t address, uint32_t size, uint64_t *value) {
    const Guest *guest = context;
    bool is_constant = in_ranges(guest->constant.items, guest->constant.count, address, size);
    ByteReader reader = {.bytes = {is_constant ? bytes_at(guest, address, size) : NULL, size}};
    if (reader.bytes.data) {
        *value = guest->image.big_endian ? read_be(&reader, size) : read_le(&reader, size);
    }
    return reader.bytes.data != NULL;
}

Step guest_step(const Guest *guest, uint32_t pc) {
    Step step = {.pc = pc, .op = MIPS_INVALID};
    if (guest_is_code(guest, pc) && elf_image_word(&guest->image, pc, &step.word)) {
        step.op = mips_decode(&guest->decoder, step.word);
    }
    return step;
}

Range guest_extent(const Guest *guest, uint32_t address) {
    uint32_t next = u32vec_lower_bound(&guest->starts, address + 1);
    return (Range){next ? guest->starts.items[next - 1] : guest->text.start,
                   next < guest->starts.count ? guest->starts.items[next] : guest->text.end};
}

static void classify_section(Guest *guest, const ElfSection *section) {
    Range range = {section->address, section->address + (uint32_t)section->bytes.size};
    if (!section->bytes.size || !bytes_at(guest, range.start, range.end - range.start)) {
        return;
    }
    if (section->flags & ELF_EXECUTABLE) {
        VEC_PUSH(guest->arena, &guest->code, range);
    } else if (strcmp(section->name, ".got") == 0) {
        guest->got = range;
        VEC_PUSH(guest->arena, &guest->constant, range);
    } else if (strcmp(section->name, ".eh_frame") != 0) {
        VEC_PUSH(guest->arena, &guest->data, range);
    }
    if (strcmp(section->name, ".data.rel.ro") == 0) {
        guest->relocated = range;
    }
}

static void classify_segment(Guest *guest, const ElfSegment *segment) {
    Range range = {segment->address, segment->address + (uint32_t)segment->bytes.size};
    if (!(segment->flags & ELF_WRITABLE)) {
        VEC_PUSH(guest->arena, &guest->constant, range);
    }
    if (!guest->image.sections.count) {
        VEC_PUSH(guest->arena, &guest->data, range);
        if (segment->flags & ELF_EXECUTABLE) {
            VEC_PUSH(guest->arena, &guest->code, range);
        }
    }
}

static void find_symbol_starts(Guest *guest) {
    VEC_EACH(symbol, &guest->image.symbols) {
        if (symbol->kind == ELF_SYMBOL_FUNCTION && guest_is_code(guest, symbol->address)) {
            VEC_PUSH(guest->arena, &guest->starts, symbol->address);
            guest->has_symbols = true;
        }
    }
}

// The start-up code, which has no records, lies at the entry and in sections of its own.
static void find_procedure_starts(Guest *guest) {
    if (!guest->image.procedures.count) {
        return;
    }
    VEC_PUSH(guest->arena, &guest->starts, guest->image.entry);
    VEC_EACH(code, &guest->code) {
        if (guest_is_code(guest, code->start)) {
            VEC_PUSH(guest->arena, &guest->starts, code->start);
        }
    }
    VEC_EACH(address, &guest->image.procedures) {
        if (guest_is_code(guest, *address)) {
            VEC_PUSH(guest->arena, &guest->starts, *address);
            guest->has_symbols = true;
        }
    }
}

static bool sets_up_gp(const Guest *guest, Step step) {
    return step.word >> 16 == LUI_GP && guest_step(guest, step.pc + 4).word >> 16 == ADDIU_GP &&
           guest_step(guest, step.pc + 8).word == ADDU_GP_T9;
}

// Without symbols, a function starts wherever a call goes or a prologue stands.
static void guess_starts(Guest *guest, Range code) {
    for (uint32_t pc = (code.start + 3) & ~3U; pc < code.end; pc += 4) {
        Step step = guest_step(guest, pc);
        uint32_t start = step.op == MIPS_JAL       ? mips_jump_target(step.word, pc)
                         : step.op == MIPS_BGEZAL  ? mips_branch_target(step.word, pc)
                         : sets_up_gp(guest, step) ? pc
                                                   : 0;
        if (start != pc + 8 && guest_is_code(guest, start)) {
            VEC_PUSH(guest->arena, &guest->starts, start);
        }
    }
}

// Free Pascal leaves no records and keeps its jump tables among the variables, but returns only at a function's end.
static void find_pascal_starts(Guest *guest, Range code) {
    bool has_ended = true;
    for (uint32_t pc = (code.start + 3) & ~3U; pc < code.end; pc += 4) {
        Step step = guest_step(guest, pc);
        if (has_ended && step.word) {
            VEC_PUSH(guest->arena, &guest->starts, pc);
            has_ended = false;
        }
        if (step.op == MIPS_JR && mips_rs(step.word) == MIPS_REG_RA) {
            has_ended = true;
            pc += 4;
        }
    }
}

// A packed structure can hold a pointer at any offset, but there only the start of a function counts.
static void find_pointers(Guest *guest, Range data) {
    const uint8_t *bytes = bytes_at(guest, data.start, data.end - data.start);
    for (uint32_t at = data.start; bytes && data.end - at >= 4; at++) {
        uint32_t word = elf_image_load(&guest->image, bytes + (at - data.start));
        if (guest_is_code(guest, word) && (at % 4 == 0 || sorted_has(&guest->starts, word))) {
            VEC_PUSH(guest->arena, &guest->data_pointers, word);
        }
    }
}

void guest_find_layout(Guest *guest) {
    mips_decoder_init(&guest->decoder);
    VEC_EACH(section, &guest->image.sections) {
        classify_section(guest, section);
    }
    VEC_EACH(segment, &guest->image.segments) {
        classify_segment(guest, segment);
    }
    guest->text = guest->code.count ? guest->code.items[0] : (Range){0};
    VEC_EACH(range, &guest->code) {
        guest->text.start = range->start < guest->text.start ? range->start : guest->text.start;
        guest->text.end = range->end > guest->text.end ? range->end : guest->text.end;
    }
    guest->is_handmade = guest->text.end - guest->text.start < SMALL_PROGRAM;
    guest->unwind = elf_unwind_read(&guest->image, guest->arena);
    find_symbol_starts(guest);
    VEC_EACH(start, &guest->unwind.functions) {
        if (!guest->has_symbols && guest_is_code(guest, *start)) {
            VEC_PUSH(guest->arena, &guest->starts, *start);
        }
    }
    for (uint32_t i = 0; i < guest->code.count && !guest->has_symbols; i++) {
        guess_starts(guest, guest->code.items[i]);
        if (guest->image.from_free_pascal) {
            find_pascal_starts(guest, guest->code.items[i]);
        }
    }
    find_procedure_starts(guest);
    u32vec_sort_unique(&guest->starts);
    VEC_EACH(range, &guest->data) {
        find_pointers(guest, *range);
    }
    VEC_EACH(personality, &guest->unwind.personalities) {
        if (guest_is_code(guest, *personality)) {
            VEC_PUSH(guest->arena, &guest->data_pointers, *personality);
        }
    }
    u32vec_sort_unique(&guest->data_pointers);
}
