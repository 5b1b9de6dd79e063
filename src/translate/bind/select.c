// Chooses a library's exports and finds its imports.
#include "base/file.h"
#include "elf/library.h"
#include "translate/bind/api.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

// zig's own headers are in lib/include of wherever it was unpacked, and so may a project's be.
static bool is_clangs_file(const char *file) {
    char path[PATH_MAX];
    const char *folder = strstr(file, "/lib/include/");
    return folder &&
           snprintf(path, sizeof path, "%.*s/lib/include/__stddef_size_t.h", (int)(folder - file), file) > 0 &&
           access(path, F_OK) == 0;
}

static bool is_system_file(const char *file) {
    static const char *const places[] = {
        "/usr/include/*", "/usr/mips*-linux-gnu/*", "/usr/lib/gcc*",          "*/musl/include/*",
        "*/lib/zig/*",    "*/lib/libc/include/*",   "*/lib/libcxx*/include/*"};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        if (fnmatch(places[i], file, 0) == 0) {
            return true;
        }
    }
    return !*file || *basename(file) == '<' || is_clangs_file(file);
}

bool api_shows_constants(const Api *api, const char *file) {
    VEC_EACH(header, &api->options->headers) {
        if (strcmp(basename(*header), basename(file)) == 0) {
            return true;
        }
    }
    return !api->options->headers.count && !is_system_file(file);
}

// The C library's own records, such as `struct tm`, are open too, unless their names say that they are private.
bool api_shows_fields(const Api *api, const CType *record) {
    if (!record->file || !record->size) {
        return false;
    }
    bool is_private = record->members.count && record->members.items[0].name && record->members.items[0].name[0] == '_';
    return api_shows_constants(api, record->file) || (is_system_file(record->file) && !is_private);
}

static const char *skip_comment(const char *text) {
    const char *end = strncmp(text, "/*", 2) == 0 ? strstr(text + 2, "*/") : NULL;
    return end ? end + 2 : strncmp(text, "//", 2) == 0 ? text + strcspn(text, "\n") : text;
}

// DWARF tells where a function is defined, but not where it is declared, so a header's own words must.
static bool read_header_words(Api *api, const char *path, StringMap *words) {
    Bytes bytes;
    if (!file_load(api->arena, path, &bytes)) {
        return FAIL(api->error, "cannot read the header %s: %s", path, strerror(errno));
    }
    for (const char *next = (const char *)bytes.data; *next;) {
        const char *after = skip_comment(next);
        size_t length = after > next ? (size_t)(after - next) : *next == '\'' ? 1 : c_token_length(next);
        size_t line = strcspn(next, "\n");
        if (after == next) {
            length = length > line && line ? line : length;
            string_map_put(api->arena, words, next, length, 0);
        }
        next += length;
    }
    return true;
}

static bool matches_pattern(const Api *api, const char *name) {
    VEC_EACH(pattern, &api->options->patterns) {
        if (fnmatch(*pattern, name, 0) == 0) {
            return true;
        }
    }
    return false;
}

static bool is_wanted(const Api *api, const StringMap *words, const Declaration *found) {
    const BindOptions *options = api->options;
    if (strcmp(found->symbol, "main") == 0) {
        return false;
    }
    if (!options->headers.count && !options->patterns.count) {
        return found->name[0] != '_';
    }
    return matches_pattern(api, found->name) || string_map_get(words, found->name, strlen(found->name)) != MAP_ABSENT;
}

static void publish_at(Api *api, const char *symbol, uint32_t address, bool is_function) {

    ByteWriter *list = &api->symbols;
    const char *number = arena_printf(api->arena, "%x", address);
    write_bytes(list, symbol, strlen(symbol) + 1);
    write_bytes(list, number, strlen(number) + 1);

    if (is_function) {
        VEC_PUSH(api->arena, &api->bindings->entries, address);
    }
}

static const ElfSymbol *find_symbol(const Api *api, const char *name) {
    const ElfSymbol *found = NULL;
    VEC_EACH(symbol, &api->image.symbols) {
        if (strcmp(symbol->name, name) == 0 && (!found || symbol->binding < found->binding)) {
            found = symbol;
        }
    }
    return found;
}

uint32_t api_publish(Api *api, const char *name) {
    const ElfSymbol *symbol = find_symbol(api, name);
    if (!symbol || symbol->kind != ELF_SYMBOL_FUNCTION) {
        return 0;
    }
    publish_at(api, name, symbol->address, true);
    return symbol->address;
}

// A pattern reaches any global symbol, for the plain API, whether or not its type is known.
static bool publish_patterns(Api *api) {
    VEC_EACH(pattern, &api->options->patterns) {
        bool is_used = false;
        VEC_EACH(symbol, &api->image.symbols) {
            if (symbol->binding != ELF_BINDING_LOCAL && fnmatch(*pattern, symbol->name, 0) == 0) {
                publish_at(api, symbol->name, symbol->address, symbol->kind == ELF_SYMBOL_FUNCTION);
                is_used = true;
            }
        }
        VEC_EACH(export, &api->exports) {
            is_used |= fnmatch(*pattern, export->declared.name, 0) == 0;
        }
        if (!is_used) {
            return FAIL(api->error, "--export '%s' matches no function or variable", *pattern);
        }
    }
    return true;
}

// Fortran passes the length of each string after all other arguments, under its name with an underscore in front.
static void link_hidden_lengths(const Export *export) {
    const CType *type = export->declared.type;
    for (uint32_t i = 0; i < type->members.count; i++) {
        const CMember *length = &type->members.items[i];
        VEC_EACH(string, &type->members) {
            bool is_one_string = string->type->kind == CTYPE_POINTER && string->type->target->is_char;
            if (is_one_string && length->is_artificial && length->name && string->name &&
                strcmp(length->name + 1, string->name) == 0) {
                export->notes[i].length_of = string;
            }
        }
    }
}

static void add_export(Api *api, const Declaration *found) {
    bool is_function = found->type->kind == CTYPE_FUNCTION;
    Export export = {.declared = *found, .notes = ARENA_ARRAY(api->arena, Note, found->type->members.count + 1)};
    if (is_function) {
        link_hidden_lengths(&export);
    }
    VEC_PUSH(api->arena, &api->exports, export);
    publish_at(api, found->symbol, found->address, is_function);
}

static bool add_import(Api *api, const char *name) {
    VEC_EACH(declared, &api->interface.declarations) {
        if (strcmp(declared->symbol, name) == 0 && !declared->type->lacks_prototype) {
            VEC_PUSH(api->arena, &api->imports, *declared);
            return true;
        }
    }
    return FAIL(
        api->error,
        "nothing defines '%s'; for Java to supply it, it must be a function with a prototype, called from C or C++ "
        "that is built with -g -O1 or more",
        name);
}

static bool find_imports(Api *api) {
    size_t length = strlen(LIBRARY_IMPORT_PREFIX);
    VEC_EACH(symbol, &api->image.symbols) {
        if (strncmp(symbol->name, LIBRARY_IMPORT_PREFIX, length) == 0 && !add_import(api, symbol->name + length)) {
            return false;
        }
    }
    return true;
}

static bool find_support(Api *api) {
    static const char *const support[] = {LIBRARY_SUPPORT};
    const ElfSymbol *main = find_symbol(api, "main");
    if (!main) {
        return FAIL(api->error, "--library needs the program's symbols, with `main` among them; don't strip it");
    }
    api->bindings->main = main->address;
    for (size_t i = 0; i < COUNT_OF(support); i++) {
        api_publish(api, support[i]);
    }
    api_publish(api, "__gxx_personality_v0"); // tells the runtime that frames may have destructors
    return true;
}

bool api_select(Api *api) {
    StringMap words = {0};
    VEC_EACH(header, &api->options->headers) {
        read_header_words(api, *header, &words);
    }
    if (api->error->failed || !find_support(api) || !find_imports(api)) {
        return false;
    }
    VEC_EACH(found, &api->interface.definitions) {
        if (is_wanted(api, &words, found)) {
            add_export(api, found);
        }
    }
    if (!api->exports.count && !api->options->patterns.count) {
        return FAIL(api->error, api->interface.definitions.count > 1 && api->options->headers.count
                                    ? "nothing that the header names is defined here"
                                    : "there is nothing to export; a function must not be static, must be built with "
                                      "-g, and in C++ must be extern \"C\"");
    }
    return publish_patterns(api);
}
