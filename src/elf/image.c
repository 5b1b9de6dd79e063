// Look-ups by address and by name in an ELF image.
#include "elf/image.h"

#include <string.h>

const ElfSegment *elf_image_segment_at(const ElfImage *image, uint32_t address) {
    VEC_EACH(segment, &image->segments) {
        if (address - segment->address < segment->memory_size) {
            return segment;
        }
    }
    return NULL;
}

const ElfSection *elf_image_section_named(const ElfImage *image, const char *name) {
    VEC_EACH(section, &image->sections) {
        if (strcmp(section->name, name) == 0) {
            return section;
        }
    }
    return NULL;
}

const ElfSymbol *elf_image_symbol_before(const ElfImage *image, uint32_t address) {
    const ElfSymbol *symbols = image->symbols.items;
    uint32_t low = 0;
    uint32_t high = image->symbols.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (symbols[middle].address <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    while (low > 1 && symbols[low - 2].address == symbols[low - 1].address) {
        low--;
    }
    return low ? &symbols[low - 1] : NULL;
}

bool elf_image_word(const ElfImage *image, uint32_t address, uint32_t *word) {
    const ElfSegment *segment = elf_image_segment_at(image, address);
    if (!segment || (uint64_t)(address - segment->address) + 4 > segment->bytes.size) {
        return false;
    }
    *word = elf_image_load(image, segment->bytes.data + (address - segment->address));
    return true;
}
