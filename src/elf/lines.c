// Merges the line programs of all compilation units into one sorted table, with libdw.
#include "elf/lines.h"

#include "base/map.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    ElfLine row;
    uint32_t order;
} Entry;

typedef struct {
    const ElfImage *image;
    Arena *arena;
    Arena scratch;
    ElfLines lines;
    StringMap file_indexes;
    VEC(Entry) entries;
} Collector;

// libdw puts the unit's directory before relative names. That would tie the output to where it was built.
static const char *without_directory(const char *path, const char *directory) {
    size_t length = directory ? strlen(directory) : 0;
    return length && strncmp(path, directory, length) == 0 && path[length] == '/' ? path + length + 1 : path;
}

static uint32_t intern_file(Collector *collector, const char *path) {
    size_t length = strlen(path);
    uint32_t index = string_map_get(&collector->file_indexes, path, length);
    if (index == MAP_ABSENT) {
        index = collector->lines.files.count;
        VEC_PUSH(collector->arena, &collector->lines.files, arena_string(collector->arena, path, length));
        string_map_put(&collector->scratch, &collector->file_indexes, path, length, index);
    }
    return index;
}

static void collect_line(Collector *collector, Dwarf_Line *line, const char *directory) {
    Dwarf_Addr address = 0;
    int number = 0;
    bool ends_sequence = false;
    const char *path = dwarf_linesrc(line, NULL, NULL);
    if (!path || dwarf_lineaddr(line, &address) != 0 || dwarf_lineno(line, &number) != 0 ||
        dwarf_lineendsequence(line, &ends_sequence) != 0) {
        return;
    }
    // Code that the linker dropped keeps its rows, at addresses near zero. An end lies just past its code.
    if (!elf_image_segment_at(collector->image, (uint32_t)address - ends_sequence)) {
        return;
    }
    ElfLine row = {.address = (uint32_t)address};
    if (!ends_sequence && number > 0) {
        row.file = intern_file(collector, without_directory(path, directory));
        row.line = (uint32_t)number;
    }
    VEC_PUSH(&collector->scratch, &collector->entries, (Entry){row, collector->entries.count});
}

static void collect_unit(Collector *collector, Dwarf_Die *unit) {
    Dwarf_Lines *lines = NULL;
    size_t count = 0;
    if (dwarf_getsrclines(unit, &lines, &count) != 0) {
        return;
    }
    Dwarf_Attribute attribute;
    const char *directory = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    for (size_t i = 0; i < count; i++) {
        collect_line(collector, dwarf_onesrcline(lines, i), directory);
    }
}

// The last entry at an address wins, so the end of one sequence goes before the start of the next.
static int compare_entries(const void *left, const void *right) {
    const Entry *a = left;
    const Entry *b = right;
    if (a->row.address != b->row.address) {
        return a->row.address < b->row.address ? -1 : 1;
    }
    if ((a->row.line == 0) != (b->row.line == 0)) {
        return a->row.line == 0 ? -1 : 1;
    }
    return (a->order > b->order) - (a->order < b->order);
}

static void merge_entries(Collector *collector) {
    Entry *entries = collector->entries.items;
    uint32_t count = collector->entries.count;
    if (count) {
        qsort(entries, count, sizeof *entries, compare_entries);
    }
    ElfLine last = {0};
    for (uint32_t i = 0; i < count; i++) {
        ElfLine row = entries[i].row;
        bool superseded = i + 1 < count && entries[i + 1].row.address == row.address;
        if (!superseded && (row.file != last.file || row.line != last.line)) {
            VEC_PUSH(collector->arena, &collector->lines.rows, row);
            last = row;
        }
    }
}

ElfLines elf_lines_read(const ElfImage *image, Arena *arena) {
    Collector collector = {.image = image, .arena = arena};
    Dwarf *dwarf = dwarf_begin_elf(image->handle, DWARF_C_READ, NULL);
    if (!dwarf) {
        return collector.lines;
    }
    Dwarf_CU *unit = NULL;
    Dwarf_Die die;
    while (dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &die, NULL) == 0) {
        collect_unit(&collector, &die);
    }
    dwarf_end(dwarf);
    merge_entries(&collector);
    arena_free(&collector.scratch);
    return collector.lines;
}

const ElfLine *elf_lines_find(const ElfLines *lines, uint32_t address) {
    uint32_t low = 0;
    uint32_t high = lines->rows.count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        if (lines->rows.items[middle].address <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low && lines->rows.items[low - 1].line ? &lines->rows.items[low - 1] : NULL;
}
