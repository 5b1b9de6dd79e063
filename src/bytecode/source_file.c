#include "bytecode/source_file.h"

#include <stdlib.h>
#include <string.h>

// A mark is a position in decimal between these, which no other text holds.
#define MARK_START "\1"
#define MARK_END "\2"

enum { INDENT = 2, CONTINUATION = 2 };

// Each word has a space on both sides.
static const char keywords[] =
    " _ abstract assert boolean break byte case catch char class const continue default do double else enum extends"
    " false final finally float for goto if implements import instanceof int interface long native new null package"
    " private protected public return short static strictfp super switch synchronized this throw throws transient true"
    " try void volatile while ";
static const char not_for_classes[] = " permits record sealed var yield ";
// Object's methods need no place here: a function's first parameter makes it an overload.
static const char not_for_methods[] = " yield getShort setShort getInt setInt getLong setLong ";

static bool is_among(const char *words, const char *name, size_t length) {
    for (const char *space = words; space[1]; space = strchr(space + 1, ' ')) {
        if (strncmp(space + 1, name, length) == 0 && space[length + 1] == ' ') {
            return true;
        }
    }
    return false;
}

const char *source_method_name(Arena *arena, const char *name) {
    bool is_taken = is_among(keywords, name, strlen(name)) || is_among(not_for_methods, name, strlen(name));
    return is_taken ? arena_printf(arena, "%s$", name) : name;
}

bool source_is_reserved(const char *name) {
    return is_among(keywords, name, strlen(name)) || strcmp(name, "yield") == 0;
}

static const char *simple_name(const char *name) { return strrchr(name, '/') ? strrchr(name, '/') + 1 : name; }

bool source_allows_class(const char *name) {
    for (const char *c = name; *c; c++) {
        if ((*c & 0x80) || ((c == name || c[-1] == '/') && is_among(keywords, c, strcspn(c, "/")))) {
            return false;
        }
    }
    return !is_among(not_for_classes, simple_name(name), strlen(simple_name(name)));
}

static const char *dotted(Arena *arena, const char *name) {
    char *text = arena_printf(arena, "%s", name);
    for (char *c = strchr(text, '/'); c; c = strchr(c, '/')) {
        *c = '.';
    }
    return text;
}

static void add_import(SourceFile *file, const char *prefix, const char *name) {
    Arena arena = {0};
    const char *line = arena_printf(&arena, "%s%s", prefix, dotted(&arena, name));
    uint32_t at = 0;
    while (at < file->imports.count && strcmp(file->imports.items[at], line) != 0) {
        at++;
    }
    if (at == file->imports.count) {
        VEC_PUSH(file->arena, &file->imports, arena_printf(file->arena, "%s", line));
    }
    arena_free(&arena);
}

static bool starts_with(const char *text, const char *prefix) { return strncmp(text, prefix, strlen(prefix)) == 0; }

const char *source_class(SourceFile *file, const char *name) {
    const char *main_class = file->target->main_class;
    bool is_ours = starts_with(name, main_class) && strchr("$", name[strlen(main_class)]);
    if (!is_ours && strcmp(simple_name(name), simple_name(main_class)) == 0) {
        return dotted(file->arena, name);
    }
    if (!is_ours && !starts_with(name, "java/lang/")) {
        add_import(file, "", name);
    }
    return simple_name(name);
}

const char *source_import(SourceFile *file, const char *owner, const char *member) {
    char name[128];
    snprintf(name, sizeof name, "%s/%s", owner, member);
    add_import(file, "static ", name);
    return member;
}

const char *source_mark(Arena *arena, uint32_t position) {
    return position ? arena_printf(arena, MARK_START "%u" MARK_END, position) : "";
}

bool source_has_other_marks(const char *text, uint32_t position) {
    for (const char *mark = strstr(text, MARK_START); mark; mark = strstr(mark + 1, MARK_START)) {
        if (strtoul(mark + 1, NULL, 10) != position) {
            return true;
        }
    }
    return false;
}

static void start_line(SourceFile *file, uint32_t depth) {
    VEC_PUSH(file->arena, &file->positions, 0);
    for (uint32_t i = 0; i < depth * INDENT; i++) {
        write_bytes(&file->text, " ", 1);
    }
}

static void end_line(SourceFile *file) {
    while (file->text.size && file->text.data[file->text.size - 1] == ' ') {
        file->text.size--;
    }
    write_bytes(&file->text, "\n", 1);
}

void source_line(SourceFile *file, uint32_t depth, const char *format, ...) {
    Arena arena = {0};
    va_list args;
    va_start(args, format);
    char *text = arena_vprintf(&arena, format, args);
    va_end(args);
    start_line(file, depth);
    for (char *mark; (mark = strstr(text, MARK_START)); text++) {
        write_bytes(&file->text, text, mark - text);
        uint32_t position = (uint32_t)strtoul(mark + 1, &text, 10);
        if (VEC_LAST(&file->positions) && VEC_LAST(&file->positions) != position) {
            end_line(file);
            start_line(file, depth + CONTINUATION);
        }
        VEC_LAST(&file->positions) = position;
    }
    write_bytes(&file->text, text, strlen(text));
    end_line(file);
    arena_free(&arena);
}

static int compare_texts(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

static void write_heading(SourceFile *file) {
    const char *name = simple_name(file->name);
    bool extends = strcmp(file->super_name, "java/lang/Object") != 0;
    const char *parent = extends ? source_class(file, file->super_name) : "";
    source_line(file, 0, "// Translated from a MIPS executable by Ferry.");
    if (name != file->name) {
        source_line(file, 0, "package %.*s;", (int)(name - file->name - 1), dotted(file->arena, file->name));
    }
    if (file->imports.count) {
        qsort(file->imports.items, file->imports.count, sizeof(const char *), compare_texts);
        source_line(file, 0, " ");
    }
    VEC_EACH(import, &file->imports) {
        source_line(file, 0, "import %s;", *import);
    }
    source_line(file, 0, " ");
    source_line(file, 0, "%sfinal class %s%s%s {", file->is_public ? "public " : "", name, extends ? " extends " : "",
                parent);
    if (file->uses_base) {
        source_line(file, 1, "/** The address of the first byte of memory. */");
        source_line(file, 1, "private static final int BASE = 0x%x;", file->target->memory_base);
    }
}

Bytes source_file_finish(SourceFile *file) {
    source_line(file, 0, "}");
    Bytes members = writer_bytes(&file->text);
    U32Vec positions = file->positions;
    file->text = (ByteWriter){.arena = file->arena};
    file->positions = (U32Vec){0};
    write_heading(file);
    write_bytes(&file->text, members.data, members.size);
    VEC_EACH(position, &positions) {
        VEC_PUSH(file->arena, &file->positions, *position);
    }
    while (file->positions.count && !VEC_LAST(&file->positions)) {
        file->positions.count--;
    }
    return writer_bytes(&file->text);
}
