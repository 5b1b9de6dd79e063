#include "jvm/known.h"

#include "jvm/class/loader.h"
#include "jvm/vm.h"

KnownOffsets offsets;
Class *known_classes[KNOWN_COUNT];

static const struct {
    const char *text;
    size_t length;
} names[] = {
#define X(name, package) {package #name, sizeof(package #name) - 1},
    KNOWN_CLASSES(X)
#undef X
};

Class *known_class(Thread *t, KnownClass which) {
    Class *class = LOAD_ACQUIRE(known_classes[which]);
    return class ? class : boot_class(t, names[which].text);
}

KnownClass known_find(const char *name) {
    size_t length = strlen(name);
    KnownClass which = 0;
    while (which < KNOWN_COUNT && (names[which].length != length || strcmp(names[which].text, name) != 0)) {
        which++;
    }
    return which;
}

uint32_t known_injected_fields(KnownClass which, InjectedField fields[INJECTED_LIMIT]) {
    static const struct {
        KnownClass owner;
        InjectedField field;
    } injected[] = {
#define X(class, field, type) {KNOWN_##class, {type, &offsets.class##_##field}},
        INJECTED_FIELDS(X)
#undef X
    };
    uint32_t count = 0;
    for (size_t i = 0; i < COUNT_OF(injected); i++) {
        if (injected[i].owner == which) {
            fields[count++] = injected[i].field;
        }
    }
    return count;
}

void known_note_offsets(KnownClass which, Class *class) {
    static const struct {
        KnownClass owner;
        const char *name;
        uint32_t *offset;
    } fields[] = {
#define X(class, field) {KNOWN_##class, #field, &offsets.class##_##field},
        KNOWN_FIELDS(X)
#undef X
    };
    for (size_t i = 0; i < COUNT_OF(fields); i++) {
        if (fields[i].owner == which) {
            *fields[i].offset = field_offset(class, fields[i].name);
        }
    }
}
