// Prints an ELF image, with its code disassembled.
#include "cli/inspect_elf.h"

#include "elf/lines.h"
#include "mips/fields.h"
#include "mips/print.h"

#include <ctype.h>

typedef struct {
    FILE *out;
    ElfImage image;
    ElfLines lines;
    MipsDecoder decoder;
} Listing;

// Names come from the file, and must not be able to steer a terminal.
static void print_name(FILE *out, const char *name) {
    for (const unsigned char *c = (const unsigned char *)name; *c; c++) {
        fprintf(out, iscntrl(*c) ? "\\x%02x" : "%c", *c);
    }
}

static const char *permissions(uint32_t flags) {
    static const char *const names[] = {"---", "--x", "-w-", "-wx", "r--", "r-x", "rw-", "rwx"};
    return names[flags];
}

static void print_header(FILE *out, const ElfImage *image) {
    static const char *const kinds[] = {
        [ELF_STATIC_EXECUTABLE] = "static executable",
        [ELF_DYNAMIC_EXECUTABLE] = "dynamically linked executable",
        [ELF_POSITION_INDEPENDENT] = "shared library or position-independent executable",
        [ELF_OBJECT] = "object file",
    };
    static const char *const fp_abis[] = {
        [ELF_FP_ANY] = "none",        [ELF_FP_DOUBLE] = "fp32", [ELF_FP_SINGLE] = "single", [ELF_FP_SOFT] = "soft",
        [ELF_FP_OLD_64] = "old fp64", [ELF_FP_XX] = "fpxx",     [ELF_FP_64] = "fp64",       [ELF_FP_64A] = "fp64a",
    };
    fprintf(out, "ELF %s, 32-bit %s-endian MIPS\n", kinds[image->kind], image->big_endian ? "big" : "little");
    fprintf(out, "entry 0x%08x, gp 0x%08x, flags 0x%08x\n", image->entry, image->gp, image->header_flags);
    fprintf(out, "floating point: %s, %s NaNs\n", fp_abis[image->fp_abi], image->nan2008 ? "2008" : "legacy");
}

static void print_tables(FILE *out, const ElfImage *image) {
    static const char *const kinds[] = {"function", "object", "label"};
    static const char *const bindings[] = {"global", "weak", "local"};
    fprintf(out, "\nSegments: %u\n", image->segments.count);
    VEC_EACH(segment, &image->segments) {
        fprintf(out, "  %08x %9u %s %zu bytes in the file\n", segment->address, segment->memory_size,
                permissions(segment->flags), segment->bytes.size);
    }
    fprintf(out, "\nSections: %u\n", image->sections.count);
    VEC_EACH(section, &image->sections) {
        fprintf(out, "  %08x %9u %s ", section->address, section->size, permissions(section->flags));
        print_name(out, section->name);
        fputc('\n', out);
    }
    fprintf(out, "\nSymbols: %u\n", image->symbols.count);
    VEC_EACH(symbol, &image->symbols) {
        fprintf(out, "  %08x %9u %-8s %-6s ", symbol->address, symbol->size, kinds[symbol->kind],
                bindings[symbol->binding]);
        print_name(out, symbol->name);
        fputc('\n', out);
    }
}

// In an object file, targets are not yet relocated, and so have no names.
static void print_target(const Listing *listing, MipsOp op, uint32_t word, uint32_t pc) {
    bool is_branch = mips_flags(op) & MIPS_IS_BRANCH;
    if (listing->image.kind == ELF_OBJECT || !(is_branch || op == MIPS_J || op == MIPS_JAL)) {
        return;
    }
    uint32_t target = is_branch ? mips_branch_target(word, pc) : mips_jump_target(word, pc);
    const ElfSymbol *symbol = elf_image_symbol_before(&listing->image, target);
    if (symbol) {
        fputs(" <", listing->out);
        print_name(listing->out, symbol->name);
        fprintf(listing->out, target == symbol->address ? ">" : "+0x%x>", target - symbol->address);
    }
}

static void print_instruction(const Listing *listing, uint32_t word, uint32_t pc) {
    const ElfLine *line = elf_lines_find(&listing->lines, pc);
    if (line && line->address == pc) {
        fputs("  # ", listing->out);
        print_name(listing->out, listing->lines.files.items[line->file]);
        fprintf(listing->out, ":%u\n", line->line);
    }
    MipsOp op = mips_decode(&listing->decoder, word);
    fprintf(listing->out, "  %08x  %08x  %s", pc, word, mips_print(op, word, pc).text);
    print_target(listing, op, word, pc);
    fputc('\n', listing->out);
}

static void print_code(const Listing *listing, const ElfSection *section) {
    fputs("\nCode of ", listing->out);
    print_name(listing->out, section->name);
    fputc('\n', listing->out);
    uint32_t next = 0;
    for (uint32_t offset = 0; offset + 4 <= section->bytes.size; offset += 4) {
        uint32_t pc = section->address + offset;
        for (; next < listing->image.symbols.count && listing->image.symbols.items[next].address <= pc; next++) {
            const ElfSymbol *symbol = &listing->image.symbols.items[next];
            if (symbol->address == pc && symbol->section_index == section->index) {
                print_name(listing->out, symbol->name);
                fputs(":\n", listing->out);
            }
        }
        print_instruction(listing, elf_image_load(&listing->image, section->bytes.data + offset), pc);
    }
}

bool inspect_elf(Arena *arena, const char *path, FILE *out, Error *error) {
    Listing *listing = ARENA_NEW(arena, Listing);
    ElfImage *image = &listing->image;
    if (!elf_image_open(image, arena, path, error)) {
        return false;
    }
    listing->out = out;
    listing->lines = elf_lines_read(image, arena);
    mips_decoder_init(&listing->decoder);
    print_header(out, image);
    print_tables(out, image);
    VEC_EACH(section, &image->sections) {
        if (section->flags & ELF_EXECUTABLE) {
            print_code(listing, section);
        }
    }
    VEC_EACH(segment, &image->segments) {
        if (image->sections.count == 0 && segment->flags & ELF_EXECUTABLE) {
            print_code(listing,
                       &(ElfSection){.name = "a segment", .address = segment->address, .bytes = segment->bytes});
        }
    }
    elf_image_close(image);
    return true;
}
