#include "translate/names.h"

#include <string.h>

enum { MAX_NAME = 200 };

const char *main_class_name(Arena *arena, const char *dotted) {
    char *name = arena_printf(arena, "%s", dotted ? dotted : "Main");
    for (char *c = strchr(name, '.'); c; c = strchr(c, '.')) {
        *c = '/';
    }
    return name;
}

// A module hides the resources in its packages from the runtime's.
const char *resource_name(Arena *arena, const char *dotted, const char *extension) {
    return arena_printf(arena, "META-INF/ferry/%s.%s", dotted ? dotted : "Main", extension);
}

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static bool is_name_character(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || is_digit(c); }

// GCC names its copies of a function by adding a dot and a suffix.
static char *identifier(Arena *arena, const Function *function) {
    const char *text = function->c_name ? function->c_name : "";
    size_t length = strcspn(text, ".");
    if (length == 0) {
        return arena_printf(arena, "at_%x", function->address);
    }
    char *name =
        arena_printf(arena, "%s%.*s", is_digit(text[0]) ? "_" : "", length < MAX_NAME ? (int)length : MAX_NAME, text);
    for (char *c = name; *c; c++) {
        *c = is_name_character(*c) ? *c : '_';
    }
    return name;
}

const char *method_name(Arena *arena, StringMap *taken, const Function *function) {
    const char *name = identifier(arena, function);
    uint32_t earlier = string_map_get(taken, name, strlen(name)) + 1;
    string_map_put(arena, taken, name, strlen(name), earlier);
    return earlier ? arena_printf(arena, "%s$%u", name, earlier) : name;
}
