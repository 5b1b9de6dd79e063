#include "classfile/names.h"

#include "classfile/format.h"

// Each skip_ function returns the end of what starts at `text`, or null if that is malformed.

static const char *skip_simple_name(const char *text, const char *end) {
    const char *next = text;
    while (next < end && *next != '.' && *next != ';' && *next != '[' && *next != '/') {
        next++;
    }
    return next > text ? next : NULL;
}

static const char *skip_internal_name(const char *text, const char *end) {
    const char *next = skip_simple_name(text, end);
    while (next && next < end && *next == '/') {
        next = skip_simple_name(next + 1, end);
    }
    return next;
}

static const char *skip_type(const char *text, const char *end) {
    const char *next = text;
    while (next < end && *next == '[') {
        next++;
    }
    if (next == end || next - text > DIMENSION_LIMIT) {
        return NULL;
    }
    if (*next != 'L') {
        return *next && strchr("BCDFIJSZ", *next) ? next + 1 : NULL;
    }
    next = skip_internal_name(next + 1, end);
    return next && next < end && *next == ';' ? next + 1 : NULL;
}

static bool is_whole(const char *(*skip)(const char *, const char *), Utf8 utf8) {
    const char *end = utf8.text + utf8.length;
    return skip(utf8.text, end) == end;
}

bool is_class_name(Utf8 name) {
    return is_whole(name.length && name.text[0] == '[' ? skip_type : skip_internal_name, name);
}

bool is_field_name(Utf8 name) { return is_whole(skip_simple_name, name); }

bool is_method_name(Utf8 name) {
    if (memchr(name.text, '<', name.length) || memchr(name.text, '>', name.length)) {
        return utf8_is(name, "<init>") || utf8_is(name, "<clinit>");
    }
    return is_field_name(name);
}

bool is_field_descriptor(Utf8 descriptor) { return is_whole(skip_type, descriptor); }

bool is_method_descriptor(Utf8 descriptor) {
    const char *end = descriptor.text + descriptor.length;
    const char *next = descriptor.length && descriptor.text[0] == '(' ? descriptor.text + 1 : NULL;
    while (next && next < end && *next != ')') {
        next = skip_type(next, end);
    }
    if (!next || next == end) {
        return false;
    }
    Utf8 result = {next + 1, (uint32_t)(end - next - 1)};
    return utf8_is(result, "V") || is_field_descriptor(result);
}
