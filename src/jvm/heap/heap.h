// Allocation, and the collector as the rest of the machine sees it.
#pragma once

#include "jvm/runtime/thread.h"

bool heap_start(Error *error);

// Zeroed memory with its class word set, or null with OutOfMemoryError. The size is aligned.
Object *heap_allocate_slowly(Thread *t, Class *class, size_t size);

// Null if the thread's buffer is full.
static inline Object *heap_try_allocate(Thread *t, Class *class, size_t size) {
    Object *object = (Object *)t->allocation_next;
    if (UNLIKELY(size > (size_t)(t->allocation_end - t->allocation_next))) {
        return NULL;
    }
    t->allocation_next += size;
    object->class_word = class_encode(class);
    return object;
}

static inline Object *heap_allocate(Thread *t, Class *class, size_t size) {
    Object *object = heap_try_allocate(t, class, size);
    return object ? object : heap_allocate_slowly(t, class, size);
}

static inline uint64_t array_size(const Class *class, uint32_t length) {
    return (ARRAY_HEADER_SIZE + ((uint64_t)length << class->element_shift) + OBJECT_ALIGNMENT - 1) &
           ~(uint64_t)(OBJECT_ALIGNMENT - 1);
}

static inline size_t object_size(const Object *object) {
    const Class *class = class_of(object);
    if (class_is_array(class)) {
        return (size_t)array_size(class, (uint32_t)array_length(object));
    }
    return class->shape == SHAPE_MIRROR ? AT(const uint32_t, object, offsets.Class_vm_size) : class->instance_size;
}

// objects.c. The functions that return handles give null for a null class, or if an exception is pending.

Object *array_allocate(Thread *t, Class *class, int32_t length);
jobject object_new(Thread *t, Class *class);
jarray value_array_new(Thread *t, char type, int32_t length);
jarray object_array_new(Thread *t, Class *element, int32_t length);
// Holds what a run of local handles does.
jobjectArray array_of_handles(Thread *t, Class *element, Cell *first, const Cell *end);
// Null for null data.
jarray byte_array_of(Thread *t, Bytes bytes);
jarray multi_array_new(Thread *t, Class *class, const int32_t *lengths, uint32_t count);
Object *object_clone(Thread *t, jobject object);
void object_register_finalizer(Thread *t, Object *object);
void array_copy(Thread *t, Object *from, int32_t from_index, Object *to, int32_t to_index, int32_t count);
// Returns 0, and does nothing, unless the arrays are of one class and the ranges are right.
int32_t array_try_copy(Object *from, int32_t from_index, Object *to, int32_t to_index, int32_t count);
// Like memmove, but never tears an aligned element of up to 8 bytes.
void copy_elements(void *to, const void *from, size_t size);

// roots.c

// Sets a cell of a class, a loader or the string table. Young collections visit only those that were set this way.
// The caller holds vm_lock.
void cell_set(Cell *cell, Object *object);
jobject global_new(Object *object, bool is_weak);
void global_free(jobject global);
jobjectRefType global_type(jobject global);

// heap.c

void heap_collect(Thread *t);

typedef struct {
    size_t used;
    size_t committed;
    int64_t collections;
    int64_t collection_nanos;
    int64_t last_full_time;
} HeapUsage;

HeapUsage heap_usage(void);

// references.c: the references that collections have cleared, for the library's handler thread.

Object *pending_references_take(void);
bool pending_references_exist(void);
void pending_references_await(Thread *t);
