#include "elf/macros.h"

#include <dwarf.h>
#include <string.h>

enum { MAX_DEPTH = 64, MAX_TOKENS = 20000 };

typedef struct {
    const char *text; // its name, any parameters, a space and its body; null once undefined
    const char *file; // null for the compiler's own
    bool is_expanding;
} Macro;

typedef struct {
    Arena arena;
    Dwarf *dwarf;
    Dwarf_Files *files;
    VEC(const char *) open_files;
    VEC(Macro) macros;
    StringMap by_name;
    unsigned depth;
    uint32_t tokens_left;
} Table;

typedef VEC(const char *) Texts;

static Macro *find(const Table *table, const char *name, size_t length) {
    uint32_t index = string_map_get(&table->by_name, name, length);
    return index != MAP_ABSENT && table->macros.items[index].text ? &table->macros.items[index] : NULL;
}

static void set_macro(Table *table, const char *text, bool is_defined) {
    size_t length = c_token_length(text);
    Macro *earlier = find(table, text, length);
    if (earlier) {
        earlier->text = NULL;
    }
    if (is_defined) {
        string_map_put(&table->arena, &table->by_name, text, length, table->macros.count);
        VEC_PUSH(&table->arena, &table->macros,
                 (Macro){text, .file = table->open_files.count ? VEC_LAST(&table->open_files) : NULL});
    }
}

static int take_entry(Dwarf_Macro *entry, void *context);

static void take_import(Table *table, Dwarf_Macro *entry) {
    Dwarf_Word offset = 0;
    if (++table->depth < MAX_DEPTH && dwarf_macro_param1(entry, &offset) == 0) {
        dwarf_getmacros_off(table->dwarf, offset, take_entry, table, DWARF_GETMACROS_START);
    }
    table->depth--;
}

static int take_entry(Dwarf_Macro *entry, void *context) {
    Table *table = context;
    unsigned opcode = 0;
    Dwarf_Word file = 0;
    const char *text = NULL;
    dwarf_macro_opcode(entry, &opcode);
    bool defines = opcode == DW_MACRO_define || opcode == DW_MACRO_define_strp || opcode == DW_MACRO_define_strx;
    bool removes = opcode == DW_MACRO_undef || opcode == DW_MACRO_undef_strp || opcode == DW_MACRO_undef_strx;
    if ((defines || removes) && dwarf_macro_param2(entry, NULL, &text) == 0 && text) {
        set_macro(table, text, defines);
    } else if (opcode == DW_MACRO_start_file && dwarf_macro_param2(entry, &file, NULL) == 0) {
        VEC_PUSH(&table->arena, &table->open_files, dwarf_filesrc(table->files, (size_t)file, NULL, NULL));
    } else if (opcode == DW_MACRO_end_file && table->open_files.count) {
        table->open_files.count--;
    } else if (opcode == DW_MACRO_import) {
        take_import(table, entry);
    }
    return DWARF_CB_OK;
}

// Splits what lies between a parenthesis and its match at the commas. Returns what follows, or null.
static const char *split_list(Arena *arena, const char *open, Texts *items) {
    const char *start = open + 1;
    unsigned depth = 0;
    for (const char *c = open; *c; c += c_token_length(c)) {
        depth += (*c == '(') - (*c == ')');
        if (depth == 0 || (depth == 1 && *c == ',')) {
            start += strspn(start, " ");
            size_t length = (size_t)(c - start);
            while (length && start[length - 1] == ' ') {
                length--;
            }
            VEC_PUSH(arena, items, arena_string(arena, start, length));
            start = c + 1;
        }
        if (depth == 0) {
            return start;
        }
    }
    return NULL;
}

static bool expand(Table *table, const char *text, ByteWriter *out, unsigned depth);

static void write_quoted(ByteWriter *out, const char *text) {
    write_bytes(out, "\"", 1);
    for (; *text; text++) {
        write_bytes(out, "\\", strchr("\"\\", *text) != NULL);
        write_bytes(out, text, 1);
    }
    write_bytes(out, "\"", 1);
}

static const char *argument_for(const char *token, size_t length, const Texts *parameters, const Texts *arguments) {
    for (uint32_t i = 0; i < parameters->count && i < arguments->count; i++) {
        if (strlen(parameters->items[i]) == length && strncmp(token, parameters->items[i], length) == 0) {
            return arguments->items[i];
        }
    }
    return NULL;
}

// An argument is expanded first, unless it is beside a `#` or a `##`.
static const char *substitute(Table *table, Arena *arena, const char *body, const Texts *parameters,
                              const Texts *arguments, unsigned depth) {
    ByteWriter out = {.arena = arena};
    for (size_t length = 0; *body; body += length) {
        size_t spaces = strspn(body, " ");
        size_t hashes = strspn(body + spaces, "#");
        body += hashes ? spaces + hashes + strspn(body + spaces + hashes, " ") : 0;
        length = c_token_length(body);
        const char *argument = argument_for(body, length, parameters, arguments);
        bool is_pasted = hashes || strncmp(body + length + strspn(body + length, " "), "##", 2) == 0;
        if (argument && hashes == 1) {
            write_quoted(&out, argument);
        } else if (!argument || is_pasted) {
            write_bytes(&out, argument ? argument : body, argument ? strlen(argument) : length);
        } else if (!expand(table, argument, &out, depth + 1)) {
            return NULL;
        }
    }
    write_be(&out, 0, 1);
    return (const char *)out.data;
}

// The body of a macro for one use, whose arguments `rest` is moved past. Null if the name is no use of it.
static const char *body_for(Table *table, Arena *arena, const Macro *macro, const char **rest, unsigned depth) {
    const char *body = macro->text + c_token_length(macro->text);
    if (*body != '(') {
        return body;
    }
    Texts parameters = {0};
    Texts arguments = {0};
    const char *open = *rest + strspn(*rest, " ");
    const char *after = *open == '(' ? split_list(arena, open, &arguments) : NULL;
    body = after ? split_list(arena, body, &parameters) : NULL;
    *rest = body ? after : *rest;
    return body ? substitute(table, arena, body, &parameters, &arguments, depth) : NULL;
}

// What this leaves unexpanded is no constant to the evaluator, so it errs only by leaving one out.
static bool expand(Table *table, const char *text, ByteWriter *out, unsigned depth) {
    while (*text && depth < MAX_DEPTH && table->tokens_left) {
        table->tokens_left--;
        size_t length = c_token_length(text);
        Macro *macro = find(table, text, length);
        const char *rest = text + length;
        const char *body = macro && !macro->is_expanding ? body_for(table, out->arena, macro, &rest, depth) : NULL;
        if (body) {
            macro->is_expanding = true;
            bool is_whole = expand(table, body + strspn(body, " "), out, depth + 1);
            macro->is_expanding = false;
            if (!is_whole) {
                return false;
            }
        }
        write_bytes(out, text, body ? 0 : length);
        text = rest;
    }
    return !*text;
}

static void add_if_constant(Arena *arena, Table *table, const Macro *macro, Constants *constants) {
    Arena scratch = {0};
    ByteWriter text = {.arena = &scratch};
    const char *name = arena_string(&scratch, macro->text, c_token_length(macro->text));
    table->tokens_left = MAX_TOKENS;
    if (!constants_find(constants, name, strlen(name)) && expand(table, name, &text, 0)) {
        write_be(&text, 0, 1);
        ConstantValue value = constant_evaluate(&scratch, constants, (const char *)text.data);
        if (value.kind != VALUE_NONE) {
            value.text.data = arena_copy(arena, value.text.data, value.text.size);
            constants_add(
                arena, constants,
                (Constant){arena_printf(arena, "%s", name), arena_printf(arena, "%s", macro->file), value, false});
        }
    }
    arena_free(&scratch);
}

void macros_read(Arena *arena, Dwarf_Die *unit, Constants *constants) {
    Table table = {.dwarf = dwarf_cu_getdwarf(unit->cu)};
    if (dwarf_getsrcfiles(unit, &table.files, NULL) == 0) {
        dwarf_getmacros(unit, take_entry, &table, DWARF_GETMACROS_START);
    }
    VEC_EACH(macro, &table.macros) {
        if (macro->text && macro->file && macro->text[0] != '_') {
            add_if_constant(arena, &table, macro, constants);
        }
    }
    arena_free(&table.arena);
}
