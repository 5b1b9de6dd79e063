// What objects look like, and the counting of references to them.
#pragma once

#include "base/bytes.h"
#include "dis/collect.h"
#include "dis/heap.h"

#include <string.h>

// Types with the same size and pointers are one, for the life of the machine.
typedef struct {
    uint32_t size;
    uint32_t pointer_count;
    const uint32_t *pointers; // their offsets
} Shape;

enum { SHAPE_EMPTY, SHAPE_BYTE, SHAPE_WORD, SHAPE_LONG, SHAPE_POINTER, SHAPE_LIMIT = 1 << 16 };

extern Shape shapes[SHAPE_LIMIT];

void shapes_start(void);
// Returns false if there are too many.
bool shape_find(uint32_t size, Bytes map, uint16_t *id);
// From a letter for each field: w for a word, l for a big or real, p for a pointer.
uint16_t shape_from_letters(uint32_t offset, const char *letters);

// A slice keeps its root alive, and the root owns the elements, which follow it.
typedef struct {
    uint32_t length;
    Ref data;
    Ref root;
    uint32_t element_size;
} Array;

// A list cell is its tail, and then its head, aligned.
INLINE uint32_t head_offset(uint32_t size) { return size <= 4 ? 4 : 8; }

// Channels, module instances and files have a part on the host, in a table. Their objects hold its index.
typedef struct {
    uint32_t content; // a channel's buffer, a module's data, or a file's descriptor
    uint32_t handle;
} Proxy;

typedef struct {
    Ref owner;
    uint32_t kind; // or the next free index
    void *value;
} Handle;

typedef struct {
    Handle *items;
    uint32_t count;
} Handles;

extern Handles handles;

// The object's content is nil.
Ref proxy_new(Kind kind);
void proxy_attach(Ref ref, void *value);

// Null for nil, and for anything else that is not of that kind.
INLINE void *proxy_value(Ref ref, Kind kind) {
    uint32_t index = ((Proxy *)at(ref))->handle;
    return index < handles.count && handles.items[index].owner == ref && handles.items[index].kind == kind
               ? handles.items[index].value
               : NULL;
}

// Where an object's references are: perhaps one of its own, and then those of `count` elements.
typedef struct {
    Ref *link;
    Ref elements;
    uint32_t count;
    const Shape *shape;
} Contents;

INLINE Contents object_contents(Ref ref) {
    Header *header = header_of(ref);
    const Shape *shape = &shapes[header->type];
    Array *array = at(ref);
    if (header->kind == KIND_RECORD) {
        return (Contents){NULL, ref, 1, shape};
    }
    if (header->kind == KIND_LIST) {
        return (Contents){at(ref), ref + head_offset(shape->size), 1, shape};
    }
    if (header->kind == KIND_ARRAY) {
        return (Contents){&array->root, array->data, array->root || !shape->pointer_count ? 0 : array->length, shape};
    }
    return (Contents){header->kind == KIND_CHANNEL || header->kind == KIND_MODULE ? at(ref) : NULL, 0, 0, shape};
}

void object_destroy(Ref ref);

INLINE Ref retain(Ref ref) {
    if (ref) {
        header_of(ref)->count++;
    }
    return ref;
}

// For a reference that leaves its place with no change of count, so that a collection under way doesn't lose it.
INLINE void note_moved(Ref ref) {
    if (UNLIKELY(heap.is_marking)) {
        collect_shade(ref);
    }
}

INLINE void release(Ref ref) {
    if (!ref) {
        return;
    }
    if (--header_of(ref)->count == 0) {
        object_destroy(ref);
    } else {
        note_moved(ref);
    }
}

// For code that has lowered a count itself, and found it zero or the collector marking.
INLINE void finish_release(Ref ref) {
    if (header_of(ref)->count == 0) {
        object_destroy(ref);
    } else {
        collect_shade(ref);
    }
}

// Stores a reference that the caller owned.
INLINE void give(Ref *slot, Ref ref) {
    Ref old = *slot;
    *slot = ref;
    release(old);
}

INLINE void assign(Ref *slot, Ref ref) { give(slot, retain(ref)); }

INLINE void retain_fields(const uint8_t *value, const Shape *shape) {
    for (uint32_t i = 0; i < shape->pointer_count; i++) {
        retain(*(const Ref *)(value + shape->pointers[i]));
    }
}

INLINE void clear_fields(uint8_t *value, const Shape *shape) {
    for (uint32_t i = 0; i < shape->pointer_count; i++) {
        give((Ref *)(value + shape->pointers[i]), 0);
    }
}

void value_copy(void *to, const void *from, const Shape *shape);

INLINE Ref record_new(uint16_t type) {
    uint32_t size = shapes[type].size;
    Ref ref = heap_new(size, KIND_RECORD, type);
    uint64_t *words = at(ref);
    if (size > 16) {
        memset(words, 0, size);
    } else {
        words[0] = 0;
        words[size > 8] = 0;
    }
    return ref;
}

// Puts a cell in front of a list, and returns the place of its undefined head.
INLINE void *list_push(Ref *list, uint32_t size, uint16_t type) {
    Ref cell = heap_new((uint64_t)head_offset(size) + size, KIND_LIST, type);
    Ref tail = *list;
    *word_at(cell) = tail;
    *list = cell;
    note_moved(tail);
    return at(cell + head_offset(size));
}

// Its elements are zero.
Ref array_new(uint16_t type, int32_t length);
Ref array_from_bytes(const void *bytes, size_t size);
void array_slice(Ref *slot, uint32_t start, uint32_t end);
// `to[index:] = from`
void array_copy_into(Ref to, uint32_t index, Ref from);

typedef struct {
    void *data;
    uint32_t length;
} Elements;

// For built-in functions. Raises an exception unless it is nil, or an array with elements of that size.
Elements array_elements(Ref ref, uint32_t element_size);

// Host memory. Ends the machine if there is none.
void *host_new(size_t size) __attribute__((returns_nonnull));
void *host_resize(void *memory, size_t size) __attribute__((returns_nonnull));
char *host_string(const char *text) __attribute__((returns_nonnull));
