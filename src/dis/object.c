#include "dis/object.h"

#include "base/map.h"
#include "dis/channel.h"
#include "dis/exception.h"
#include "dis/module.h"
#include "dis/sys/process.h"

#include <stdlib.h>

Shape shapes[SHAPE_LIMIT];
Handles handles;

static Arena shape_arena;
static StringMap shape_ids;
static uint32_t handle_capacity;
static uint32_t free_handle; // 0 is never used

static void *checked(void *memory) {
    if (!memory) {
        fputs("ferry: error: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    return memory;
}

void *host_new(size_t size) { return checked(calloc(1, size ? size : 1)); }

void *host_resize(void *memory, size_t size) { return checked(realloc(memory, size ? size : 1)); }

char *host_string(const char *text) { return checked(strdup(text)); }

bool shape_find(uint32_t size, Bytes map, uint16_t *id) {
    uint32_t *key = host_new((map.size * 8 + 1) * sizeof *key), count = 0;
    key[0] = size;
    for (uint32_t offset = 0; offset < map.size * 32; offset += 4) {
        if (dis_type_has_pointer(&(DisType){.map = map}, offset)) {
            key[++count] = offset;
        }
    }
    uint32_t found = string_map_get(&shape_ids, key, (count + 1) * sizeof *key);
    if (found == MAP_ABSENT && shape_ids.count < SHAPE_LIMIT) {
        found = shape_ids.count;
        string_map_put(&shape_arena, &shape_ids, key, (count + 1) * sizeof *key, found);
        shapes[found] = (Shape){size, count, arena_copy(&shape_arena, key + 1, count * sizeof *key)};
    }
    free(key);
    *id = (uint16_t)found;
    return found != MAP_ABSENT;
}

uint16_t shape_from_letters(uint32_t offset, const char *letters) {
    uint8_t map[8] = {0};
    uint32_t alignment = strchr(letters, 'l') ? 8 : 4;
    for (; *letters; letters++) {
        map[offset / 32] |= (*letters == 'p') << (7 - offset / 4 % 8);
        offset = *letters == 'l' ? (offset + 15) & ~7U : offset + 4;
    }
    uint16_t id;
    if (!shape_find((offset + alignment - 1) & -alignment, (Bytes){map, sizeof map}, &id)) {
        raise_error(OUT_OF_MEMORY);
    }
    return id;
}

void shapes_start(void) {
    uint16_t id;
    shape_find(0, (Bytes){0}, &id);
    shape_find(1, (Bytes){0}, &id);
    shape_from_letters(0, "w");
    shape_from_letters(0, "l");
    shape_from_letters(0, "p");
}

Ref proxy_new(Kind kind) {
    Ref ref = heap_new(sizeof(Proxy), kind, SHAPE_EMPTY);
    *(Proxy *)at(ref) = (Proxy){0};
    return ref;
}

void proxy_attach(Ref ref, void *value) {
    uint32_t index = free_handle;
    if (index) {
        free_handle = handles.items[index].kind;
    } else {
        if (handles.count + 2 > handle_capacity) {
            handle_capacity = 2 * handle_capacity + 16;
            handles.items = host_resize(handles.items, handle_capacity * sizeof(Handle));
            handles.items[0] = (Handle){0};
        }
        handles.count += handles.count ? 1 : 2;
        index = handles.count - 1;
    }
    handles.items[index] = (Handle){ref, header_of(ref)->kind, value};
    ((Proxy *)at(ref))->handle = index;
}

static void proxy_detach(Ref ref, Kind kind) {
    void *value = proxy_value(ref, kind);
    if (!value) {
        return;
    }
    uint32_t index = ((Proxy *)at(ref))->handle;
    handles.items[index] = (Handle){.kind = free_handle};
    free_handle = index;
    if (kind == KIND_CHANNEL) {
        channel_destroy(value);
    } else if (kind == KIND_MODULE) {
        instance_unpin(value);
    } else {
        descriptor_drop(value);
    }
}

// Dead objects wait in a list through their counts, so that a long chain needs no deep recursion.
INLINE Ref drop(Ref ref, Ref dead) {
    if (!ref) {
        return dead;
    }
    if (--header_of(ref)->count) {
        note_moved(ref);
        return dead;
    }
    header_of(ref)->count = dead;
    header_of(ref)->colour = heap.black;
    return ref;
}

void object_destroy(Ref ref) {
    for (Ref dead = 0; ref; ref = dead, dead = header_of(ref)->count) {
        Kind kind = header_of(ref)->kind;
        if (UNLIKELY(kind >= KIND_CHANNEL)) {
            proxy_detach(ref, kind);
        }
        Contents contents = object_contents(ref);
        for (uint32_t n = contents.count; n > 0; n--, contents.elements += contents.shape->size) {
            for (uint32_t i = 0; i < contents.shape->pointer_count; i++) {
                dead = drop(*word_at(contents.elements + contents.shape->pointers[i]), dead);
            }
        }
        if (contents.link) {
            dead = drop(*contents.link, dead);
        }
        heap_free(ref);
    }
}

// The source may lie in an object that only the old value keeps alive, so old references are dropped last.
void value_copy(void *to, const void *from, const Shape *shape) {
    enum { FEW = 32 };
    Ref few[FEW], *old = shape->pointer_count <= FEW ? few : host_new(shape->pointer_count * sizeof(Ref));
    for (uint32_t i = 0; i < shape->pointer_count; i++) {
        old[i] = *(Ref *)((uint8_t *)to + shape->pointers[i]);
    }
    retain_fields(from, shape);
    memmove(to, from, shape->size);
    for (uint32_t i = 0; i < shape->pointer_count; i++) {
        release(old[i]);
    }
    if (old != few) {
        free(old);
    }
}

static Ref array_undefined(uint16_t type, uint32_t length) {
    Ref ref = heap_new(sizeof(Array) + (uint64_t)length * shapes[type].size, KIND_ARRAY, type);
    *(Array *)at(ref) = (Array){length, ref + sizeof(Array), 0, shapes[type].size};
    return ref;
}

Ref array_new(uint16_t type, int32_t length) {
    if (length < 0) {
        raise_error(NEGATIVE_SIZE);
    }
    Ref ref = array_undefined(type, length);
    uint64_t size = (uint64_t)length * shapes[type].size;
    memset(bytes_at(ref + sizeof(Array), size), 0, size);
    return ref;
}

Ref array_from_bytes(const void *bytes, size_t size) {
    if (size > INT32_MAX) {
        raise_error(OUT_OF_MEMORY);
    }
    Ref ref = array_undefined(SHAPE_BYTE, (uint32_t)size);
    memmove(bytes_at(ref + sizeof(Array), size), bytes, size);
    return ref;
}

void array_slice(Ref *slot, uint32_t start, uint32_t end) {
    Ref whole = *slot;
    if (!whole && start == end) {
        return;
    }
    if (!whole) {
        raise_error(NIL_DEREFERENCE);
    }
    Array array = *(Array *)at(whole);
    if (start > end || end > array.length) {
        raise_error(OUT_OF_BOUNDS);
    }
    Ref slice = heap_new(sizeof(Array), KIND_ARRAY, header_of(whole)->type);
    *(Array *)at(slice) = (Array){end - start, array.data + start * array.element_size,
                                  retain(array.root ? array.root : whole), array.element_size};
    give(slot, slice);
}

void array_copy_into(Ref to, uint32_t index, Ref from) {
    if (!from) {
        return;
    }
    if (!to) {
        raise_error(NIL_DEREFERENCE);
    }
    const Array *source = at(from), *target = at(to);
    if ((uint64_t)index + source->length > target->length) {
        raise_error(OUT_OF_BOUNDS);
    }
    const Shape *shape = &shapes[header_of(to)->type];
    uint64_t size = (uint64_t)source->length * shape->size;
    uint8_t *in = bytes_at(source->data, size), *out = bytes_at(target->data + index * shape->size, size);
    if (!shape->pointer_count) {
        memmove(out, in, size);
        return;
    }
    retain(from);
    retain(to);
    for (uint64_t done = 0; done < size; done += shape->size) {
        uint64_t offset = out < in ? done : size - done - shape->size;
        value_copy(out + offset, in + offset, shape);
    }
    release(from);
    release(to);
}

Elements array_elements(Ref ref, uint32_t element_size) {
    const Array *array = at(ref);
    if (ref && (header_of(ref)->kind != KIND_ARRAY || shapes[header_of(ref)->type].size != element_size)) {
        raise_error(TYPE_CHECK);
    }
    return (Elements){bytes_at(array->data, (uint64_t)array->length * element_size), array->length};
}
