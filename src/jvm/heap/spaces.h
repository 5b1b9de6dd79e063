// What the parts of the collector share. The heap is one range of addresses:
//
//   | old: compacted toward its start ...        | survivors | survivors | eden |
//
// A young collection copies from eden to the empty survivor space, and from the full one to the old space. A full
// collection slides all that lives to the start of the old space, which has room for it whatever the limit.
#pragma once

#include "jvm/heap/heap.h"

enum { CARD_SIZE = 1 << CARD_SHIFT };

typedef struct {
    char *start;
    char *top;
    char *end;
} Space;

typedef struct {
    Space old; // zero from its top on
    Space survivors[2];
    Space eden;
    char *young_start;
    char *end;
    Ref *card_objects; // for each card of the old space, the object that covers its first byte
    uint64_t *marks;   // a bit for each 8 bytes, so a word for each card
    Ref *destinations; // for each card, where its first marked word goes
} Heap;

extern Heap heap;

typedef void Visitor(Object **place);

static inline size_t space_used(const Space *space) { return (size_t)(space->top - space->start); }

static inline bool is_young(const void *address) { return (const char *)address >= heap.young_start; }

static inline size_t card_of(const void *address) {
    return (size_t)((const char *)address - heap.old.start) >> CARD_SHIFT;
}

// Takes room at the top of the old space.
static inline Object *old_allocate(size_t size) {
    Object *object = (Object *)heap.old.top;
    heap.old.top += size;
    for (size_t card = card_of((char *)object + CARD_SIZE - 1); card <= card_of(heap.old.top - 1); card++) {
        heap.card_objects[card] = ref_encode(object);
    }
    return object;
}

// Visits each reference in an object but a Reference's referent.
static inline __attribute__((always_inline)) void object_each_ref(Object *object, void (*visit)(Ref *)) {
    const Class *class = class_of(object);
    for (uint32_t i = 0; i < class->ref_count; i++) {
        visit(&AT(Ref, object, class->ref_offsets[i]));
    }
    Ref *run = ELEMENTS(Ref, object);
    uint32_t count = class->shape == SHAPE_REF_ARRAY ? (uint32_t)array_length(object) : 0;
    if (class->shape == SHAPE_MIRROR && mirror_class(object)) {
        run = &AT(Ref, object, mirror_class(object)->static_refs_offset);
        count = mirror_class(object)->static_ref_count;
    }
    for (uint32_t i = 0; i < count; i++) {
        visit(&run[i]);
    }
}

static inline Ref *referent_of(Object *reference) { return &AT(Ref, reference, offsets.Reference_referent); }

// young.c and full.c. The world is stopped.
void collect_young(void);
void collect_full(bool clears_soft);

// roots.c

// Threads, monitors, global references and the pending list.
void roots_visit(Visitor *visit);
void weak_globals_visit(Visitor *visit);
// Visits the cells that may hold young objects, and forgets those that then don't.
void young_cells_visit(Visitor *visit);
void young_cells_clear(void);

// references.c

// How a collection finds out what lives.
typedef struct {
    Object *(*survivor)(Object *object); // where it is now, or null if it has not been reached
    void (*keep)(Ref *place);
    void (*finish)(void); // traces from all that was kept
} Tracer;

// Notes a Reference whose referent should be judged later. Returns false if the referent is to be kept instead.
bool references_discover(Object *reference, bool clears_soft);
// Clears and queues the references that were noted, and clears JNI's weak ones.
void references_process(const Tracer *tracer);
void pending_references_visit(Visitor *visit);
void pending_references_announce(void);
