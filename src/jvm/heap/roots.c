// The references from outside the heap.
#include "jvm/heap/spaces.h"
#include "jvm/interpreter/code.h"
#include "jvm/runtime/monitor.h"

enum { GLOBAL_LIMIT = sizeof(void *) == 8 ? 1 << 26 : 1 << 20 };

typedef struct {
    Cell *cells;
    uint32_t count;
    U32Vec unused;
} Globals;

static Globals globals[2]; // strong, weak
static VEC(Cell *) young_cells;

void cell_set(Cell *cell, Object *object) {
    cell->object = object;
    if (is_young(object)) {
        LIST_PUSH(&young_cells, cell);
    }
}

void young_cells_visit(Visitor *visit) {
    uint32_t kept = 0;
    VEC_EACH(cell, &young_cells) {
        visit(&(*cell)->object);
        if (is_young((*cell)->object)) {
            young_cells.items[kept++] = *cell;
        }
    }
    young_cells.count = kept;
}

void young_cells_clear(void) { young_cells.count = 0; }

jobject global_new(Object *object, bool is_weak) {
    Globals *table = &globals[is_weak];
    Cell *cell = NULL;
    vm_lock();
    table->cells = table->cells ? table->cells : vm_reserve(GLOBAL_LIMIT * sizeof(Cell));
    if (object && table->cells && (table->unused.count || table->count < GLOBAL_LIMIT)) {
        cell = &table->cells[table->unused.count ? VEC_POP(&table->unused) : table->count++];
        cell->object = object;
    }
    vm_unlock();
    return cell;
}

static bool holds(const Globals *table, jobject cell) {
    return cell >= table->cells && cell < table->cells + table->count;
}

jobjectRefType global_type(jobject global) {
    return holds(&globals[0], global)   ? JNIGlobalRefType
           : holds(&globals[1], global) ? JNIWeakGlobalRefType
                                        : JNIInvalidRefType;
}

void global_free(jobject global) {
    vm_lock();
    Globals *table = &globals[holds(&globals[1], global)];
    if (holds(table, global)) {
        global->object = NULL;
        LIST_PUSH(&table->unused, (uint32_t)(global - table->cells));
    }
    vm_unlock();
}

static void visit_range(Cell *start, const Cell *end, Visitor *visit) {
    for (Cell *cell = start; cell < end; cell++) {
        visit(&cell->object);
    }
}

void weak_globals_visit(Visitor *visit) { visit_range(globals[1].cells, globals[1].cells + globals[1].count, visit); }

void roots_visit(Visitor *visit) {
    for (Thread *thread = all_threads; thread; thread = thread->next) {
        visit(&thread->exception);
        visit(&thread->object.object);
        visit(&thread->async_exception.object);
        visit(&thread->blocker.object);
        visit_range(thread->handles, thread->handles_next, visit);
        frames_visit(thread, visit);
    }
    visit_range(globals[0].cells, globals[0].cells + globals[0].count, visit);
    monitors_visit(visit);
    pending_references_visit(visit);
}
