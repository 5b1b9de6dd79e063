// Reads the annotation file. Each line tells one thing about a parameter, or about `return`:
//
//   line := function name ('length-of' name | 'is' constant | 'freed' | 'freed-by' function
//                          | 'pointer' | 'string' | 'bytes' | 'in') ['#' comment]
#include "base/file.h"
#include "translate/bind/api.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define SPACES " \t\r"

typedef struct {
    Api *api;
    const char *name;
    const char *word;
    const char *argument; // empty if there is none
    const Export *export;
    const CType *type; // of the parameter or the result
    Note *note;
} Line;

static const CMember *find_parameter(const Export *export, const char *name) {
    VEC_EACH(parameter, &export->declared.type->members) {
        if (parameter->name && strcmp(parameter->name, name) == 0) {
            return parameter;
        }
    }
    return NULL;
}

static bool refuse(const Line *line, const char *need) {
    return FAIL(line->api->error, "'%s' needs %s, which %s's '%s' is not", line->word, need,
                line->export->declared.name, line->name);
}

static bool is_result(const Line *line) { return line->note == &line->export->result; }

static bool is_buffer(const CType *type) {
    return type->kind == CTYPE_POINTER && (type->target->kind == CTYPE_VOID || ctype_is_number(ctype_element(type)) ||
                                           type->target->kind == CTYPE_POINTER);
}

static bool note_length(const Line *line) {
    const CMember *buffer = find_parameter(line->export, line->argument);
    if (is_result(line) || !ctype_is_integer(line->type->kind == CTYPE_POINTER ? line->type->target : line->type)) {
        return refuse(line, "a parameter that is an integer or points to one");
    }
    line->note->length_of = buffer;
    return (buffer && is_buffer(buffer->type) && strcmp(line->argument, line->name) != 0) ||
           FAIL(line->api->error, "%s has no other parameter '%s' that points to numbers, pointers or void",
                line->export->declared.name, line->argument);
}

static bool note_fixed(const Line *line) {
    ConstantValue value = constant_evaluate(line->api->arena, &line->api->interface.constants, line->argument);
    if (is_result(line) || (!ctype_is_integer(line->type) && line->type->kind != CTYPE_POINTER)) {
        return refuse(line, "a parameter that is an integer or a pointer");
    }
    unsigned bits = 8 * line->type->size;
    if (bits < 64 && (value.integer >> bits > 0 || value.integer >> (bits - 1) < -1)) {
        return FAIL(line->api->error, "%s doesn't fit in %u bits", line->argument, bits);
    }
    line->note->is_fixed = true;
    line->note->fixed = value.integer;
    return (value.kind >= VALUE_INT && value.kind <= VALUE_UNSIGNED_LONG) ||
           FAIL(line->api->error, "'%s' is no integer constant", line->argument);
}

static bool note_freed(const Line *line) {
    line->note->is_freed = true;
    return (!is_result(line) && line->type->kind == CTYPE_POINTER) || refuse(line, "a parameter that is a pointer");
}

static bool note_freed_by(const Line *line) {
    bool gives_strings = ctype_points_to(line->type, CTYPE_POINTER) && line->type->target->target->is_char;
    if (is_result(line) ? line->type->kind != CTYPE_POINTER : !gives_strings) {
        return refuse(line, "a result that is a pointer, or a parameter that points to a string");
    }
    line->note->freed_by = api_publish(line->api, line->argument);
    // Or a handle that is given to that function would be freed again when it is closed.
    VEC_EACH(export, &line->api->exports) {
        const CType *type = export->declared.type;
        if (export->declared.address == line->note->freed_by && type->members.count) {
            export->notes[0].is_freed |= type->members.items[0].type->kind == CTYPE_POINTER;
        }
    }
    return line->note->freed_by || FAIL(line->api->error, "the library has no function '%s'", line->argument);
}

static bool note_pointer(const Line *line) {
    line->note->form = FORM_POINTER;
    return line->type->kind == CTYPE_POINTER || refuse(line, "a pointer");
}

static bool points_to_bytes(const CType *type) {
    return type->kind == CTYPE_POINTER &&
           (type->target->kind == CTYPE_VOID || (ctype_is_integer(type->target) && type->target->size == 1));
}

static bool note_string(const Line *line) {
    line->note->form = FORM_STRING;
    return points_to_bytes(line->type) || refuse(line, "a pointer to bytes or void");
}

static bool note_bytes(const Line *line) {
    line->note->form = FORM_BYTES;
    return (!is_result(line) && points_to_bytes(line->type)) ||
           refuse(line, "a parameter that points to bytes or void");
}

static bool note_in(const Line *line) {
    line->note->form = FORM_IN;
    return (!is_result(line) && line->type->kind == CTYPE_POINTER && ctype_is_number(line->type->target)) ||
           refuse(line, "a parameter that points to a number");
}

static const struct {
    const char *word;
    const char *argument;
    bool (*apply)(const Line *);
} words[] = {
    {"length-of", "a parameter", note_length},
    {"is", "a constant", note_fixed},
    {"freed", NULL, note_freed},
    {"freed-by", "a function", note_freed_by},
    {"pointer", NULL, note_pointer},
    {"string", NULL, note_string},
    {"bytes", NULL, note_bytes},
    {"in", NULL, note_in},
};

static bool apply_word(const Line *line) {
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        if (strcmp(line->word, words[i].word) != 0) {
            continue;
        }
        if (!words[i].argument != !*line->argument) {
            return FAIL(line->api->error, "'%s' takes %s after it", line->word,
                        words[i].argument ? words[i].argument : "nothing");
        }
        return words[i].apply(line);
    }
    return FAIL(line->api->error,
                "expected length-of, is, freed, freed-by, pointer, string, bytes or in after the name, not '%s'",
                line->word);
}

static char *take_word(char **text) {
    char *word = *text + strspn(*text, SPACES);
    *text = word + strcspn(word, SPACES);
    if (**text) {
        *(*text)++ = 0;
    }
    return word;
}

// A pattern applies to those of its functions that have a parameter of the name.
static bool read_line(Api *api, char *text) {
    text[strcspn(text, "#")] = 0;
    for (size_t length = strlen(text); length && strchr(SPACES, text[length - 1]);) {
        text[--length] = 0;
    }
    const char *function = take_word(&text);
    Line line = {api, .name = take_word(&text)};
    line.word = take_word(&text);
    line.argument = text + strspn(text, SPACES);
    bool has_function = false;
    VEC_EACH(export, &api->exports) {
        const CType *type = export->declared.type;
        if (type->kind != CTYPE_FUNCTION || fnmatch(function, export->declared.name, 0) != 0) {
            continue;
        }
        const CMember *parameter = find_parameter(export, line.name);
        has_function = true;
        if (parameter || strcmp(line.name, "return") == 0) {
            line.export = export;
            line.type = parameter ? parameter->type : type->target;
            line.note = parameter ? &export->notes[parameter - type->members.items] : &export->result;
            apply_word(&line);
        }
    }
    if (*function && !line.export) {
        return has_function ? FAIL(api->error, "%s has no parameter '%s'", function, line.name)
                            : FAIL(api->error, "the library exports no function '%s'", function);
    }
    return !api->error->failed;
}

bool api_annotate(Api *api, const char *path) {
    Bytes bytes;
    Error *error = api->error;
    const char *blamed = error->file;
    error->file = path;
    if (!file_load(api->arena, path, &bytes)) {
        return FAIL(error, "cannot read the annotations: %s", strerror(errno));
    }
    char *text = (char *)bytes.data;
    if (strlen(text) != bytes.size) {
        return FAIL(error, "this holds zero bytes, as UTF-16 does; save it as UTF-8");
    }
    text += strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0 ? strlen(BYTE_ORDER_MARK) : 0;
    for (error->line = 1; *text; error->line++) {
        char *line = text;
        text += strcspn(text, "\r\n");
        size_t ending = strncmp(text, "\r\n", 2) == 0 ? 2 : *text != 0;
        *text = 0;
        text += ending;
        if (!read_line(api, line)) {
            return false;
        }
    }
    *error = (Error){.file = blamed};
    return true;
}
