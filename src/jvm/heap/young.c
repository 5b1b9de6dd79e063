// The young collection: a breadth-first copy of what the roots and the dirty cards reach.
//
// A copied object's class word becomes FORWARDED, and its lock word the reference to the copy.
#include "jvm/heap/spaces.h"
#include "jvm/jit/jit.h"

enum { FORWARDED = 1 };

static Space *from_space;
static Space *to_space;
static char *to_scanned;
static char *old_scanned;

static inline bool is_condemned(const Object *object) {
    return is_young(object) && ((const char *)object < to_space->start || (const char *)object >= to_space->end);
}

// Most are too small for a call to pay.
static inline void copy_object(Object *to, const Object *from, size_t size) {
    enum { STEP = 16, SMALL = 128 };
    if (size > SMALL) {
        memcpy(to, from, size);
        return;
    }
    *to = *from;
    for (size_t at = size % STEP; at < size; at += STEP) {
        memcpy((char *)to + at, (const char *)from + at, STEP);
    }
}

static Object *evacuate(Object *object) {
    if (object->class_word == FORWARDED) {
        return ref_decode(object->lock);
    }
    size_t size = object_size(object);
    Object *copy = (Object *)to_space->top;
    if ((char *)object >= heap.eden.start && size <= (size_t)(to_space->end - to_space->top)) {
        to_space->top += size;
    } else {
        copy = old_allocate(size);
    }
    copy_object(copy, object, size);
    *object = (Object){FORWARDED, ref_encode(copy)};
    return copy;
}

static void visit_root(Object **place) {
    if (is_condemned(*place)) {
        *place = evacuate(*place);
    }
}

static inline void visit_ref(Ref *place) {
    Object *object = ref_decode(*place);
    if (is_young(object)) {
        object = is_condemned(object) ? evacuate(object) : object;
        *place = ref_encode(object);
        if (is_young(object)) {
            card_mark(place);
        }
    }
}

static size_t scan_copy(Object *object) {
    object_each_ref(object, visit_ref);
    if (class_of(object)->shape >= SHAPE_SOFT &&
        (!is_condemned(ref_decode(*referent_of(object))) || !references_discover(object, false))) {
        visit_ref(referent_of(object));
    }
    return object_size(object);
}

static void scan_copies(void) {
    while (to_scanned < to_space->top || old_scanned < heap.old.top) {
        while (to_scanned < to_space->top) {
            to_scanned += scan_copy((Object *)to_scanned);
        }
        while (old_scanned < heap.old.top) {
            old_scanned += scan_copy((Object *)old_scanned);
        }
    }
}

// Of an array, only the elements in the card are looked at. An old Reference keeps its referent.
static void scan_card(size_t card, const char *old_top) {
    char *start = heap.old.start + card * CARD_SIZE;
    const char *end = start + CARD_SIZE < old_top ? start + CARD_SIZE : old_top;
    for (Object *object = ref_decode(heap.card_objects[card]); (char *)object < end;
         object = &AT(Object, object, object_size(object))) {
        if (class_of(object)->shape == SHAPE_REF_ARRAY) {
            Ref *first = ELEMENTS(Ref, object);
            Ref *last = first + array_length(object);
            for (Ref *place = (char *)first < start ? (Ref *)start : first; place < last && (char *)place < end;
                 place++) {
                visit_ref(place);
            }
            continue;
        }
        object_each_ref(object, visit_ref);
        if (class_of(object)->shape >= SHAPE_SOFT) {
            visit_ref(referent_of(object));
        }
    }
}

static void scan_cards(const char *old_top) {
    uint8_t *first = &heap_cards[(uintptr_t)heap.old.start >> CARD_SHIFT];
    uint8_t *end = first + card_of(old_top + CARD_SIZE - 1);
    for (uint8_t *card = first; (card = memchr(card, 1, (size_t)(end - card))); card++) {
        *card = 0;
        scan_card((size_t)(card - first), old_top);
    }
}

static Object *survivor(Object *object) {
    return !is_condemned(object) ? object : object->class_word == FORWARDED ? ref_decode(object->lock) : NULL;
}

static void keep(Ref *place) { visit_ref(place); }

void collect_young(void) {
    bool first_is_full = space_used(&heap.survivors[0]) > 0;
    from_space = &heap.survivors[!first_is_full];
    to_space = &heap.survivors[first_is_full];
    to_scanned = to_space->top;
    old_scanned = heap.old.top;
    scan_cards(old_scanned);
    roots_visit(visit_root);
    young_cells_visit(visit_root);
    jit_visit_roots(visit_root);
    scan_copies();
    references_process(&(Tracer){survivor, keep, scan_copies});
    if (options.collect_always) {
        memset(from_space->start, 0xdb, space_used(from_space));
    }
    from_space->top = from_space->start;
}
