// Soft, weak, final and phantom references, for both kinds of collection.
#include "jvm/heap/spaces.h"

typedef VEC(Object *) ObjectList;

static ObjectList discovered[SHAPE_PHANTOM - SHAPE_SOFT + 1];
// Linked through Reference.discovered.
static Object *pending;
static pthread_mutex_t pending_mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t pending_changed = PTHREAD_COND_INITIALIZER;

bool references_discover(Object *reference, bool clears_soft) {
    Shape shape = class_of(reference)->shape;
    bool is_queued = shape == SHAPE_FINAL && ref_at(reference, offsets.Reference_next);
    if (!*referent_of(reference) || is_queued || (shape == SHAPE_SOFT && !clears_soft)) {
        return false;
    }
    LIST_PUSH(&discovered[shape - SHAPE_SOFT], reference);
    return true;
}

static void enqueue(Object *reference) {
    ref_store(&AT(Ref, reference, offsets.Reference_discovered), pending);
    pending = reference;
}

static void clear_dead(const Tracer *tracer, Shape shape) {
    ObjectList *list = &discovered[shape - SHAPE_SOFT];
    VEC_EACH(reference, list) {
        Object *referent = tracer->survivor(ref_decode(*referent_of(*reference)));
        ref_store(referent_of(*reference), referent);
        if (!referent) {
            enqueue(*reference);
        }
    }
    list->count = 0;
}

// An object that awaits its finaliser lives on. Its reference points to itself, to show that it has been queued.
static void revive_finalizable(const Tracer *tracer) {
    ObjectList *list = &discovered[SHAPE_FINAL - SHAPE_SOFT];
    while (list->count) {
        VEC_EACH(reference, list) {
            if (!tracer->survivor(ref_decode(*referent_of(*reference)))) {
                ref_store(&AT(Ref, *reference, offsets.Reference_next), *reference);
                enqueue(*reference);
            }
        }
        VEC_EACH(reference, list) {
            tracer->keep(referent_of(*reference));
        }
        list->count = 0;
        tracer->finish();
    }
}

static const Tracer *current_tracer;

static void clear_weak_global(Object **place) { *place = *place ? current_tracer->survivor(*place) : NULL; }

void references_process(const Tracer *tracer) {
    clear_dead(tracer, SHAPE_SOFT);
    clear_dead(tracer, SHAPE_WEAK);
    revive_finalizable(tracer);
    clear_dead(tracer, SHAPE_SOFT); // those that only finalisable objects reach
    clear_dead(tracer, SHAPE_WEAK);
    clear_dead(tracer, SHAPE_PHANTOM);
    current_tracer = tracer;
    weak_globals_visit(clear_weak_global);
}

void pending_references_visit(Visitor *visit) { visit(&pending); }

Object *pending_references_take(void) { return __atomic_exchange_n(&pending, NULL, __ATOMIC_SEQ_CST); }

bool pending_references_exist(void) { return LOAD_ORDERED(pending) != NULL; }

void pending_references_announce(void) {
    if (pending_references_exist()) {
        pthread_mutex_lock(&pending_mutex);
        pthread_cond_broadcast(&pending_changed);
        pthread_mutex_unlock(&pending_mutex);
    }
}

void pending_references_await(Thread *t) {
    become_safe(t);
    pthread_mutex_lock(&pending_mutex);
    while (!pending_references_exist()) {
        pthread_cond_wait(&pending_changed, &pending_mutex);
    }
    pthread_mutex_unlock(&pending_mutex);
    become_running(t);
}
