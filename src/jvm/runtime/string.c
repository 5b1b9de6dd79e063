// java.lang.String: Latin-1 bytes where they suffice, and otherwise UTF-16 in the host's order.
#include "jvm/class/loader.h"
#include "jvm/heap/heap.h"
#include "jvm/runtime/runtime.h"

#include "base/map.h"

enum { CODER_LATIN1, CODER_UTF16 };

typedef struct Interned {
    Cell string;
    uint32_t hash;
    struct Interned *next;
} Interned;

static struct {
    Interned **buckets;
    uint32_t size;
    uint32_t count;
} interned;

static Object *value_of(const Object *string) { return ref_at(string, offsets.String_value); }

static uint8_t coder_of(const Object *string) { return AT(const uint8_t, string, offsets.String_coder); }

int32_t string_length(const Object *string) {
    return value_of(string) ? array_length(value_of(string)) >> coder_of(string) : 0;
}

uint16_t string_char(const Object *string, int32_t index) {
    const Object *value = value_of(string);
    return coder_of(string) == CODER_LATIN1 ? ELEMENTS(uint8_t, value)[index] : ELEMENTS(uint16_t, value)[index];
}

static jstring string_allocate(Thread *t, int32_t length, uint8_t coder) {
    Cell *mark = t->handles_next;
    if (length > INT32_MAX >> coder) {
        throw_out_of_memory(t, "Requested array size exceeds VM limit");
    }
    jarray value = value_array_new(t, 'B', length << coder);
    jstring string = object_new(t, LOADED(String));
    if (string) {
        set_ref(string, offsets.String_value, value);
        AT(uint8_t, string->object, offsets.String_coder) = coder;
    }
    return handles_keep(t, mark, string);
}

jstring string_from_chars(Thread *t, const uint16_t *chars, int32_t length) {
    uint16_t bits = 0;
    for (int32_t i = 0; i < length; i++) {
        bits |= chars[i];
    }
    jstring string = string_allocate(t, length, bits > UINT8_MAX ? CODER_UTF16 : CODER_LATIN1);
    if (string && bits > UINT8_MAX) {
        memcpy(ELEMENTS(uint16_t, value_of(string->object)), chars, (size_t)length * 2);
    } else if (string) {
        uint8_t *bytes = ELEMENTS(uint8_t, value_of(string->object));
        for (int32_t i = 0; i < length; i++) {
            bytes[i] = (uint8_t)chars[i];
        }
    }
    return string;
}

// The bytes of the sequence at `bytes`, or 1 if it is not a whole one.
static uint32_t sequence_size(const uint8_t *bytes, uint32_t left) {
    uint32_t size = *bytes >= 0xf8 ? 1 : *bytes >= 0xf0 ? 4 : *bytes >= 0xe0 ? 3 : *bytes >= 0xc0 ? 2 : 1;
    for (uint32_t i = 1; i < size; i++) {
        if (i >= left || (bytes[i] & 0xc0) != 0x80) {
            return 1;
        }
    }
    return size;
}

static int32_t decode(Utf8 text, uint16_t *chars) {
    const uint8_t *bytes = (const uint8_t *)text.text;
    int32_t count = 0;
    for (uint32_t at = 0; at < text.length;) {
        uint32_t size = sequence_size(bytes + at, text.length - at);
        uint32_t code = size == 1 ? bytes[at] : bytes[at] & (0x7f >> size);
        for (uint32_t i = 1; i < size; i++) {
            code = code << 6 | (bytes[at + i] & 0x3f);
        }
        if (code > UINT16_MAX) {
            chars[count++] = (uint16_t)(0xd7c0 + (code >> 10));
            code = 0xdc00 | (code & 0x3ff);
        }
        chars[count++] = (uint16_t)code;
        at += size;
    }
    return count;
}

jstring string_from_utf8(Thread *t, Utf8 text) {
    uint8_t bits = 0;
    for (uint32_t i = 0; i < text.length; i++) {
        bits |= (uint8_t)text.text[i];
    }
    if (bits >= 0x80) {
        AUTO_FREE uint16_t *chars = vm_alloc(text.length, sizeof *chars);
        return string_from_chars(t, chars, decode(text, chars));
    }
    jstring string = string_allocate(t, (int32_t)text.length, CODER_LATIN1);
    if (string) {
        memcpy(ELEMENTS(char, value_of(string->object)), text.text, text.length);
    }
    return string;
}

jstring string_new(Thread *t, const char *text) { return text ? string_from_utf8(t, utf8_of(text)) : NULL; }

jobjectArray string_array_new(Thread *t, const char *const *texts, uint32_t count) {
    jarray strings = object_array_new(t, LOADED(String), (int32_t)count);
    for (uint32_t i = 0; i < count; i++) {
        HANDLE_SCOPE(t);
        set_element(strings, i, string_new(t, texts[i]));
    }
    return strings;
}

size_t string_encode(const Object *string, int32_t start, int32_t count, char *out) {
    size_t size = 0;
    for (int32_t i = start; i < start + count; i++) {
        uint16_t unit = string_char(string, i);
        int extra = unit >= 0x800 ? 2 : unit >= 0x80 || !unit;
        if (out) {
            out[size] = (char)((extra == 2 ? 0xe0 : extra ? 0xc0 : 0) | unit >> (6 * extra));
            for (int j = 1; j <= extra; j++) {
                out[size + j] = (char)(0x80 | (unit >> (6 * (extra - j)) & 0x3f));
            }
        }
        size += 1 + extra;
    }
    if (out) {
        out[size] = '\0';
    }
    return size;
}

char *string_to_utf8(const Object *string) {
    if (!string) {
        return NULL;
    }
    char *text = vm_alloc(string_encode(string, 0, string_length(string), NULL) + 1, 1);
    string_encode(string, 0, string_length(string), text);
    return text;
}

char *string_to_internal_name(const Object *string) {
    char *name = string_to_utf8(string);
    for (char *dot = name; dot && (dot = strchr(dot, '.'));) {
        *dot = '/';
    }
    return name;
}

static bool strings_equal(const Object *a, const Object *b) {
    int32_t size = array_length(value_of(a));
    return coder_of(a) == coder_of(b) && size == array_length(value_of(b)) &&
           memcmp(ELEMENTS(char, value_of(a)), ELEMENTS(char, value_of(b)), (size_t)size) == 0;
}

static void grow_table(void) {
    uint32_t size = interned.size ? interned.size * 4 : 2048;
    Interned **buckets = vm_alloc(size, sizeof *buckets);
    for (uint32_t i = 0; i < interned.size; i++) {
        for (Interned *entry = interned.buckets[i], *next = NULL; entry; entry = next) {
            next = entry->next;
            entry->next = buckets[entry->hash % size];
            buckets[entry->hash % size] = entry;
        }
    }
    free(interned.buckets);
    interned.buckets = buckets;
    interned.size = size;
}

jstring string_intern(Thread *t, jstring string) {
    if (!string) {
        return NULL;
    }
    const Object *value = value_of(string->object);
    uint32_t hash = hash_bytes(ELEMENTS(char, value), (size_t)array_length(value));
    vm_lock();
    if (interned.count >= interned.size) {
        grow_table();
    }
    Interned **link = &interned.buckets[hash % interned.size];
    while (*link && ((*link)->hash != hash || !strings_equal((*link)->string.object, string->object))) {
        link = &(*link)->next;
    }
    if (!*link) {
        *link = vm_alloc(1, sizeof **link);
        (*link)->hash = hash;
        cell_set(&(*link)->string, string->object);
        interned.count++;
    }
    Object *found = (*link)->string.object;
    vm_unlock();
    return handle(t, found);
}

jstring string_interned(Thread *t, Utf8 text) {
    Cell *mark = t->handles_next;
    return handles_keep(t, mark, string_intern(t, string_from_utf8(t, text)));
}

void interned_strings_visit(void (*visit)(Object **)) {
    for (uint32_t i = 0; i < interned.size; i++) {
        for (Interned **link = &interned.buckets[i]; *link;) {
            Interned *entry = *link;
            visit(&entry->string.object);
            if (entry->string.object) {
                link = &entry->next;
            } else {
                *link = entry->next;
                free(entry);
                interned.count--;
            }
        }
    }
}
