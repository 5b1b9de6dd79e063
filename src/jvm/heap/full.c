// The full collection: mark, then slide all that lives to the start of the old space.
//
// Every word of a live object has its bit set. So an object's new address is its card's destination plus the bits
// before it in that card, and one pass can both update references and move objects.
#include "jvm/class/loader.h"
#include "jvm/heap/spaces.h"
#include "jvm/runtime/runtime.h"

static VEC(Object *) grey;
static bool clears_soft_references;

static inline size_t word_of(const void *address) {
    return (size_t)((const char *)address - heap.old.start) / OBJECT_ALIGNMENT;
}

static inline bool is_marked(const Object *object) {
    return heap.marks[word_of(object) / 64] >> (word_of(object) % 64) & 1;
}

static inline void mark(Object *object) {
    if (object && !is_marked(object)) {
        heap.marks[word_of(object) / 64] |= (uint64_t)1 << (word_of(object) % 64);
        LIST_PUSH(&grey, object);
    }
}

static void mark_extent(const Object *object) {
    size_t end = word_of(object) + object_size(object) / OBJECT_ALIGNMENT;
    for (size_t word = word_of(object); word < end; word = (word | 63) + 1) {
        uint64_t bits = end - word >= 64 ? UINT64_MAX : ((uint64_t)1 << (end - word)) - 1;
        heap.marks[word / 64] |= bits << (word % 64);
    }
}

static void mark_root(Object **place) { mark(*place); }

static void mark_ref(Ref *place) { mark(ref_decode(*place)); }

static void mark_mirror_of(const Class *class) {
    if (class) {
        mark(class->mirror.object);
    }
}

static void visit_cells(OwnedCell *cells, Visitor *visit) {
    for (; cells; cells = cells->next) {
        visit(&cells->cell.object);
    }
}

static void trace_class(Class *class) {
    class->is_marked = true;
    visit_cells(class->cells, mark_root);
    mark_mirror_of(class->super);
    mark_mirror_of(class->array_class);
    mark_mirror_of(class->nest_host);
    for (uint32_t i = 0; i < class->direct_interface_count; i++) {
        mark_mirror_of(class->interfaces[i]);
    }
}

static void trace_loader(Loader *loader) {
    loader->is_marked = true;
    visit_cells(loader->cells, mark_root);
    TABLE_EACH(entry, &loader->classes) {
        mark_mirror_of(entry->value);
    }
    for (const Class *class = loader->defined; class; class = class->next_in_loader) {
        mark_mirror_of(class);
    }
}

static void trace(Object *object) {
    const Class *class = class_of(object);
    mark_extent(object);
    object_each_ref(object, mark_ref);
    if (!class->is_marked) {
        mark_mirror_of(class);
    }
    if (class->shape == SHAPE_MIRROR && mirror_class(object)) {
        trace_class(mirror_class(object));
    } else if (class->shape == SHAPE_LOADER && AT(Loader *, object, offsets.ClassLoader_vm_loader)) {
        trace_loader(AT(Loader *, object, offsets.ClassLoader_vm_loader));
    } else if (class->shape >= SHAPE_SOFT && !references_discover(object, clears_soft_references)) {
        mark_ref(referent_of(object));
    }
}

static void trace_grey(void) {
    while (grey.count) {
        trace(VEC_POP(&grey));
    }
}

static Object *survivor(Object *object) { return is_marked(object) ? object : NULL; }

static void clear_if_dead(Object **place) { *place = survivor(*place); }

static void mark_all(void) {
    for (Class *class = all_classes; class; class = class->next) {
        class->is_marked = false;
    }
    for (Loader *loader = &boot_loader; loader; loader = loader->next) {
        loader->is_marked = false;
    }
    trace_loader(&boot_loader);
    roots_visit(mark_root);
    jit_mark_code_in_use(mark_root);
    trace_grey();
    references_process(&(Tracer){survivor, mark_ref, trace_grey});
    interned_strings_visit(clear_if_dead);
    jit_sweep(survivor);
    free(grey.items);
    memset(&grey, 0, sizeof grey);
}

static inline Object *destination(const Object *object) {
    size_t word = word_of(object);
    uint64_t before = heap.marks[word / 64] & (((uint64_t)1 << (word % 64)) - 1);
    return &AT(Object, ref_decode(heap.destinations[word / 64]), __builtin_popcountll(before) * OBJECT_ALIGNMENT);
}

static void update_root(Object **place) { *place = *place ? destination(*place) : NULL; }

static inline void update_ref(Ref *place) { *place = *place ? ref_encode(destination(ref_decode(*place))) : 0; }

static void update_roots(void) {
    roots_visit(update_root);
    weak_globals_visit(update_root);
    jit_visit_roots(update_root);
    interned_strings_visit(update_root);
    for (Class *class = all_classes; class; class = class->next) {
        update_root(&class->mirror.object);
        visit_cells(class->cells, update_root);
    }
    for (Loader *loader = &boot_loader; loader; loader = loader->next) {
        update_root(&loader->object.object);
        visit_cells(loader->cells, update_root);
    }
}

static size_t end_card(const Space *space) { return card_of(space->top + CARD_SIZE - 1); }

static char *plan(const Space *space, char *next) {
    for (size_t card = card_of(space->start); card < end_card(space); card++) {
        heap.destinations[card] = ref_encode((Object *)next);
        next += __builtin_popcountll(heap.marks[card]) * OBJECT_ALIGNMENT;
    }
    return next;
}

static void slide(const Space *space) {
    for (size_t word = word_of(space->start); word < word_of(space->top);) {
        uint64_t bits = heap.marks[word / 64] >> (word % 64);
        if (!bits) {
            word = (word | 63) + 1;
            continue;
        }
        word += (size_t)__builtin_ctzll(bits);
        Object *object = (Object *)(heap.old.start + word * OBJECT_ALIGNMENT);
        size_t size = object_size(object);
        object_each_ref(object, update_ref);
        if (class_of(object)->shape >= SHAPE_SOFT) {
            update_ref(referent_of(object));
        }
        Object *moved = old_allocate(size);
        if (moved != object) {
            memmove(moved, object, size);
        }
        word += size / OBJECT_ALIGNMENT;
    }
}

void collect_full(bool clears_soft) {
    clears_soft_references = clears_soft;
    mark_all();
    young_cells_clear();
    loaders_unload();
    const Space spaces[] = {heap.old, heap.survivors[0], heap.survivors[1], heap.eden};
    char *next = heap.old.start;
    for (size_t i = 0; i < COUNT_OF(spaces); i++) {
        next = plan(&spaces[i], next);
    }
    update_roots();
    heap.old.top = heap.old.start;
    for (size_t i = 0; i < COUNT_OF(spaces); i++) {
        slide(&spaces[i]);
    }
    for (size_t i = 0; i < COUNT_OF(spaces); i++) {
        size_t first = card_of(spaces[i].start);
        vm_release(&heap.marks[first], (end_card(&spaces[i]) - first) * sizeof *heap.marks);
    }
    memset(&heap_cards[(uintptr_t)heap.old.start >> CARD_SHIFT], 0, end_card(&spaces[0]));
    if (heap.old.top < spaces[0].top) {
        vm_release(heap.old.top, (size_t)(spaces[0].top - heap.old.top));
    }
    heap.survivors[0].top = heap.survivors[0].start;
    heap.survivors[1].top = heap.survivors[1].start;
}
