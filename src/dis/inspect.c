// A symbol table may not fit its module, so each reference is checked before it is followed.
#include "dis/inspect.h"

#include "dis/text.h"
#include "disfile/values.h"

#include <inttypes.h>
#include <stdlib.h>

enum { DEPTH_LIMIT = 4, ITEM_LIMIT = 20, CHARACTER_LIMIT = 200 };

static bool is_readable(Ref address) {
    return page_of(address)->cell_size || (address > 2 * (1U << 16) && (address + 8ULL) >> PAGE_BITS < heap.page_count);
}

static bool is_kind(Ref ref, Kind kind) { return page_of(ref)->cell_size && header_of(ref)->kind == kind; }

static Value part(Value whole, const SblType *type, Ref address) {
    return (Value){whole.symbols, sbl_resolve(whole.symbols, type), address};
}

static uint32_t size_of(const SblType *type) {
    return type->kind == 'B' || type->kind == 'f' ? 8 : type->kind == 't' || type->kind == 'a' ? type->size : 4;
}

static const SblVariant *variant_of(Value value) {
    return value.type->kind == 'p' && *word_at(value.address) < value.type->variants.count
               ? &value.type->variants.items[*word_at(value.address)]
               : NULL;
}

static void print_value(Value value, int depth, FILE *out);

static void print_fields(Value value, const SblVariables *fields, bool is_first, int depth, FILE *out) {
    VEC_EACH(field, fields) {
        fputs(is_first && field == fields->items ? "" : ", ", out);
        if (value.type->kind != 't') {
            fprintf(out, "%s: ", field->name);
        }
        print_value(part(value, field->type, value.address + field->offset), depth + 1, out);
    }
}

static void print_record(Value value, int depth, FILE *out) {
    const SblVariant *variant = variant_of(value);
    fprintf(out, "%s%s%s(", value.type->name ? value.type->name : "", variant ? "." : "", variant ? variant->name : "");
    print_fields(value, &value.type->fields, true, depth, out);
    if (variant) {
        print_fields(value, &variant->fields, !value.type->fields.count, depth, out);
    }
    fputc(')', out);
}

static void print_string(Ref ref, FILE *out) {
    Text text = text_of(ref);
    fputc('"', out);
    for (uint32_t i = 0; i < text.length && i < CHARACTER_LIMIT; i++) {
        uint8_t bytes[UTF_MAX];
        uint32_t c = text_at(text, i);
        if (c == '\n' || c == '"' || c == '\\') {
            fprintf(out, "\\%c", c == '\n' ? 'n' : (int)c);
        } else if (c < ' ') {
            fprintf(out, "\\u%04x", c);
        } else {
            fwrite(bytes, 1, rune_encode(c, bytes), out);
        }
    }
    fputs(text.length > CHARACTER_LIMIT ? "\"..." : "\"", out);
}

// The element of an array or list.
static bool select_index(Value *value, uint32_t index) {
    Ref ref = *word_at(value->address);
    if (value->type->kind == 'A' && is_kind(ref, KIND_ARRAY) && index < ((Array *)at(ref))->length) {
        *value =
            part(*value, value->type->element, ((Array *)at(ref))->data + index * ((Array *)at(ref))->element_size);
        return true;
    }
    for (; index > 0 && is_kind(ref, KIND_LIST); index--) {
        ref = *word_at(ref);
    }
    if (value->type->kind != 'L' || !is_kind(ref, KIND_LIST)) {
        return false;
    }
    *value = part(*value, value->type->element,
                  ref + head_offset(size_of(sbl_resolve(value->symbols, value->type->element))));
    return true;
}

static void print_items(Value value, int depth, FILE *out) {
    if (value.type->kind == 'A') {
        fprintf(out, "array[%u] of {", *word_at(*word_at(value.address)));
    } else {
        fputs("list of {", out);
    }
    Value item = value;
    for (uint32_t i = 0; i <= ITEM_LIMIT && select_index(&item, i); i++, item = value) {
        fputs(i ? ", " : "", out);
        print_value(item, i == ITEM_LIMIT ? DEPTH_LIMIT + 1 : depth + 1, out);
    }
    fputc('}', out);
}

static void print_reference(Value value, int depth, FILE *out) {
    Ref ref = *word_at(value.address);
    char kind = value.type->kind;
    if (!ref) {
        fputs(kind == 's' ? "\"\"" : "nil", out);
    } else if (is_kind(ref, KIND_STRING)) {
        print_string(ref, out);
    } else if ((kind == 'A' && is_kind(ref, KIND_ARRAY)) || (kind == 'L' && is_kind(ref, KIND_LIST))) {
        print_items(value, depth, out);
    } else if (kind == 'R' && (is_kind(ref, KIND_RECORD) || is_kind(ref, KIND_FILE))) {
        fputs("ref ", out);
        print_value(part(value, value.type->element, ref), depth, out);
    } else {
        sbl_print_type(value.symbols, value.type, out);
        fprintf(out, " at %#x", ref);
    }
}

static void print_value(Value value, int depth, FILE *out) {
    char text[REAL_TEXT_SIZE];
    if (depth > DEPTH_LIMIT || !is_readable(value.address)) {
        fputs("...", out);
        return;
    }
    switch (value.type->kind) {
    case 'b': fprintf(out, "%u", *(uint8_t *)at(value.address)); break;
    case 'i': fprintf(out, "%d", *(int32_t *)at(value.address)); break;
    case 'B': fprintf(out, "%" PRId64, *(int64_t *)at(value.address)); break;
    case 'f':
        real_to_text(*(double *)at(value.address), text);
        fputs(text, out);
        break;
    case 't':
    case 'a':
    case 'p': print_record(value, depth, out); break;
    default: print_reference(value, depth, out);
    }
}

void value_print(Value value, FILE *out) { print_value(part(value, value.type, value.address), 0, out); }

static bool select_among(Value *value, const SblVariables *fields, const char *name, size_t length) {
    VEC_EACH(field, fields) {
        if (strlen(field->name) == length && memcmp(field->name, name, length) == 0) {
            *value = part(*value, field->type, value->address + field->offset);
            return true;
        }
    }
    return false;
}

static bool select_field(Value *value, const char *name, size_t length) {
    if (value->type->kind == 'R') {
        *value = part(*value, value->type->element, *word_at(value->address));
    }
    if (!is_readable(value->address) || value->type->kind == 'm') {
        return false;
    }
    const SblVariant *variant = variant_of(*value);
    return select_among(value, &value->type->fields, name, length) ||
           (variant && select_among(value, &variant->fields, name, length));
}

bool value_select(Value *value, const char *path) {
    *value = part(*value, value->type, value->address);
    while (*path && is_readable(value->address)) {
        size_t length = strcspn(path + 1, ".[");
        if (*path == '.' ? !select_field(value, path + 1, length)
                         : !select_index(value, (uint32_t)strtoul(path + 1, NULL, 10))) {
            return false;
        }
        path += length + 1;
    }
    return !*path;
}
