// Lines, names and literals of Java source, all in ASCII.
#include "bytecode/source_file.h"
#include "translate/bind/java.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { INDENT = 2, MAX_NAME = 200, MAX_STRING = 30000 };

void java_line(Java *java, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const char *line = arena_vprintf(java->arena, format, arguments);
    va_end(arguments);
    size_t length = strlen(line);
    java->depth -= line[0] == '}';
    for (unsigned i = 0; length && i < java->depth * INDENT; i++) {
        write_bytes(&java->text, " ", 1);
    }
    write_bytes(&java->text, line, length);
    write_bytes(&java->text, "\n", 1);
    java->depth += length && line[length - 1] == '{';
}

static bool is_taken(const StringMap *taken, const char *name) {
    return string_map_get(taken, name, strlen(name)) != MAP_ABSENT;
}

void java_reserve(Java *java, StringMap *taken, const char *names) {
    for (size_t length = 0; *names; names += length + (names[length] == ' ')) {
        length = strcspn(names, " ");
        string_map_put(java->arena, taken, names, length, 0);
    }
}

const char *java_name(Java *java, StringMap *taken, const char *name) {
    char *valid = JAVA_TEXT("%s%.*s", isdigit((unsigned char)*name) || !*name ? "_" : "", MAX_NAME, name);
    for (char *c = valid; *c; c++) {
        *c = isalnum((unsigned char)*c) ? *c : '_';
    }
    const char *chosen = valid;
    for (unsigned number = 1; is_taken(taken, chosen) || source_is_reserved(chosen); number++) {
        chosen = number == 1 ? JAVA_TEXT("%s_", valid) : JAVA_TEXT("%s_%u", valid, number);
    }
    java_reserve(java, taken, chosen);
    return chosen;
}

const char *java_parameter_name(Java *java, StringMap *taken, const CMember *parameter, uint32_t index) {
    char *name = parameter->name ? JAVA_TEXT("%s", parameter->name) : JAVA_TEXT("argument%u", index + 1);
    name[0] = (char)tolower((unsigned char)name[0]);
    return java_name(java, taken, name);
}

static const char *file_key(Java *java, const char *name) {
    char *key = JAVA_TEXT("%s.class", name);
    for (char *c = key; *c; c++) {
        *c = (char)tolower((unsigned char)*c);
    }
    return key;
}

const char *java_type_name(Java *java, const char *name) {
    name += strspn(name, "_");
    size_t length = strlen(name);
    length -= length > 2 && strcmp(name + length - 2, "_t") == 0 ? 2 : 0;
    ByteWriter text = {.arena = java->arena};
    write_bytes(&text, "Type", isalpha((unsigned char)*name) ? 0 : strlen("Type"));
    for (size_t i = 0; i < length; i++) {
        if (name[i] != '_') {
            write_be(&text, (uint8_t)(i == 0 || name[i - 1] == '_' ? toupper((unsigned char)name[i]) : name[i]), 1);
        }
    }
    write_be(&text, 0, 1);
    // Each is a file, and many file systems ignore case.
    const char *chosen = java_name(java, &java->statics, (const char *)text.data);
    while (is_taken(&java->statics, file_key(java, chosen))) {
        chosen = java_name(java, &java->statics, chosen);
    }
    java_reserve(java, &java->statics, file_key(java, chosen));
    return chosen;
}

static const char *string_literal(Java *java, Bytes bytes) {
    ByteWriter text = {.arena = java->arena};
    bool is_ascii = true;
    for (size_t i = 0; i < bytes.size; i++) {
        char escape[8];
        uint8_t c = bytes.data[i];
        bool is_plain = c >= ' ' && c <= '~' && c != '"' && c != '\\';
        write_bytes(&text, escape, (size_t)snprintf(escape, sizeof escape, is_plain ? "%c" : "\\%03o", c));
        is_ascii &= c < 0x80;
    }
    write_be(&text, 0, 1);
    return is_ascii ? JAVA_TEXT("\"%s\"", text.data) : JAVA_TEXT("Values.decode(\"%s\")", text.data);
}

const char *java_literal(Java *java, ConstantValue value) {
    switch (value.kind) {
    case VALUE_STRING: return value.text.size <= MAX_STRING ? string_literal(java, value.text) : NULL;
    case VALUE_FLOAT: return isfinite(value.real) ? JAVA_TEXT("%.9gf", value.real) : NULL;
    case VALUE_DOUBLE: return isfinite(value.real) ? JAVA_TEXT("%.17gd", value.real) : NULL;
    default:
        return JAVA_TEXT("%" PRId64 "%s", value.integer,
                         value.kind >= VALUE_LONG || value.integer > INT32_MAX ? "L" : "");
    }
}
