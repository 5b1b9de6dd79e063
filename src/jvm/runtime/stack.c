// Walking stacks, and stack traces.
//
// A Throwable's backtrace is an Object[]: a long[] of Places, then the mirrors that keep their methods loaded.
#include "jvm/class/loader.h"
#include "jvm/heap/heap.h"
#include "jvm/interpreter/code.h"
#include "jvm/runtime/runtime.h"

enum { TRACE_LIMIT = 1024, NATIVE_LINE = -2 };

typedef struct {
    _Alignas(8) Method *method;
    uint32_t bci;
    bool is_below_hidden; // the frame above it was left out
} Place;

typedef VEC(Place) Places;

StackWalk stack_walk(const Thread *thread) { return (StackWalk){.next = thread->frame, .thread = thread}; }

bool stack_walk_next(StackWalk *walk) {
    walk->locals = NULL;
    while (!jit_walk_next(&walk->compiled, walk->thread, &walk->method, &walk->bci)) {
        if (walk->next == walk->thread->stack_end) {
            return false;
        }
        const Frame *frame = walk->next++;
        if (frame_is_compiled(frame)) {
            walk->compiled = (CompiledWalk){.next = (NativeFrame)frame->pc};
        }
        if (frame->method && !(frame->method->access & ACC_ABSTRACT)) {
            walk->method = frame->method;
            walk->bci = frame_bci(frame);
            walk->locals = frame->slots;
            return true;
        }
    }
    return true;
}

bool method_is_hidden(Method *method) {
    return !options.show_hidden_frames && (method->owner->is_hidden || method_has_mark(method, MARK_HIDDEN));
}

bool method_is_plumbing(Method *method) {
    Class *owner = method->owner;
    return (owner == LOADED(Method) && utf8_is(method_name(method), "invoke")) ||
           (LOADED(MethodAccessorImpl) && class_is_subtype(owner, LOADED(MethodAccessorImpl))) ||
           method_has_mark(method, MARK_LAMBDA_FORM);
}

static void collect_places(StackWalk walk, bool has_more, uint32_t limit, Places *places) {
    for (bool is_below_hidden = false; has_more && places->count < limit; has_more = stack_walk_next(&walk)) {
        bool is_hidden = method_is_hidden(walk.method);
        if (!is_hidden) {
            LIST_PUSH(places, (Place){walk.method, walk.bci, is_below_hidden});
        }
        is_below_hidden = is_hidden;
    }
}

// Frees the places. Until their mirrors are in the result, handles keep the methods loaded.
static jobject make_backtrace(Thread *t, Places *places) {
    Cell *mirrors = t->handles_next;
    const Class *previous = NULL;
    VEC_EACH(place, places) {
        const Class *owner = place->method->owner;
        if (owner != previous && (owner->is_weak || !loader_is_builtin(owner->loader))) {
            mirror_of(t, previous = owner);
        }
    }
    int32_t mirror_count = (int32_t)(t->handles_next - mirrors);
    jarray numbers = value_array_new(t, 'J', (int32_t)(places->count * sizeof(Place) / sizeof(jlong)));
    jarray backtrace = object_array_new(t, LOADED(Object), 1 + mirror_count);
    if (backtrace && places->count) {
        memcpy(ELEMENTS(Place, numbers->object), places->items, places->count * sizeof(Place));
    }
    set_element(backtrace, 0, numbers);
    for (int32_t i = 0; i < mirror_count; i++) {
        set_element(backtrace, i + 1, &mirrors[i]);
    }
    free(places->items);
    return handles_keep(t, mirrors, backtrace);
}

static int32_t backtrace_depth(const Object *backtrace) {
    return backtrace ? array_length(element_at(backtrace, 0)) / (int32_t)(sizeof(Place) / sizeof(jlong)) : 0;
}

static Place backtrace_place(const Object *backtrace, int32_t index) {
    return ELEMENTS(Place, element_at(backtrace, 0))[index];
}

void throwable_fill_in(Thread *t, jobject throwable) {
    static const char *const skipped[] = {"fillInStackTrace", "<init>"};
    HANDLE_SCOPE(t);
    StackWalk walk = stack_walk(t);
    bool has_more = stack_walk_next(&walk);
    for (size_t i = 0; i < COUNT_OF(skipped); i++) {
        while (has_more && utf8_is(method_name(walk.method), skipped[i]) &&
               is_instance(throwable->object, walk.method->owner)) {
            has_more = stack_walk_next(&walk);
        }
    }
    Places places = {0};
    collect_places(walk, has_more, TRACE_LIMIT, &places);
    jobject backtrace = make_backtrace(t, &places);
    t->exception = NULL; // with no room for a trace, it goes without one
    set_ref(throwable, offsets.Throwable_backtrace, backtrace);
    set_ref(throwable, offsets.Throwable_stackTrace, NULL);
    AT(int32_t, throwable->object, offsets.Throwable_depth) = backtrace_depth(deref(backtrace));
}

Method *throwable_origin(const Object *throwable, uint32_t *bci) {
    const Object *backtrace = ref_at(throwable, offsets.Throwable_backtrace);
    if (!backtrace_depth(backtrace) || backtrace_place(backtrace, 0).is_below_hidden) {
        return NULL;
    }
    *bci = backtrace_place(backtrace, 0).bci;
    return backtrace_place(backtrace, 0).method;
}

jstring class_java_name(Thread *t, Class *class) {
    jstring name = get_ref(t, &class->mirror, offsets.Class_name);
    if (!name) {
        name = string_interned(t, utf8_of(class_text_name(class)));
        set_ref(&class->mirror, offsets.Class_name, name);
    }
    return name;
}

void stack_element_fill(Thread *t, jobject element, Method *method, uint32_t bci) {
    HANDLE_SCOPE(t);
    Class *class = method->owner;
    const Module *module = class_module(class);
    Bytes source = class_attribute(class, class->file.attributes, "SourceFile");
    set_ref(element, offsets.StackTraceElement_declaringClassObject, &class->mirror);
    set_ref(element, offsets.StackTraceElement_declaringClass, class_java_name(t, class));
    set_ref(element, offsets.StackTraceElement_methodName, string_interned(t, method_name(method)));
    if (source.data) {
        Utf8 name = class_utf8(&class->file, load_be16(source.data));
        set_ref(element, offsets.StackTraceElement_fileName, string_interned(t, name));
    }
    if (class->loader != &boot_loader) {
        set_ref(element, offsets.StackTraceElement_classLoaderName,
                get_ref(t, &class->loader->object, offsets.ClassLoader_name));
    }
    if (module->name) {
        set_ref(element, offsets.StackTraceElement_moduleName, string_interned(t, utf8_of(module->name)));
    }
    if (module->version) {
        set_ref(element, offsets.StackTraceElement_moduleVersion, string_interned(t, utf8_of(module->version)));
    }
    if (element) {
        AT(int32_t, element->object, offsets.StackTraceElement_lineNumber) =
            method->access & ACC_NATIVE ? NATIVE_LINE : method_line(method, bci);
    }
}

void throwable_get_elements(Thread *t, jobject throwable, jobjectArray elements) {
    jobject backtrace = get_ref(t, throwable, offsets.Throwable_backtrace);
    if (array_length(elements->object) != backtrace_depth(deref(backtrace))) {
        throw_new(t, "IndexOutOfBoundsException", NULL);
    }
    for (int32_t i = 0; !t->exception && i < array_length(elements->object); i++) {
        HANDLE_SCOPE(t);
        Place place = backtrace_place(backtrace->object, i);
        stack_element_fill(t, handle(t, element_at(elements->object, i)), place.method, place.bci);
    }
}

jobjectArray thread_stack_trace(Thread *t, jobject thread, int32_t limit) {
    Places places = {0};
    world_stop(t);
    Thread *target = thread ? thread_from(thread->object) : NULL;
    if (target) {
        StackWalk walk = stack_walk(target);
        bool has_more = stack_walk_next(&walk);
        collect_places(walk, has_more, limit < 0 ? TRACE_LIMIT : (uint32_t)limit, &places);
    }
    world_resume();
    jobject backtrace = target ? make_backtrace(t, &places) : NULL;
    jobjectArray elements =
        backtrace ? object_array_new(t, KNOWN(t, StackTraceElement), backtrace_depth(backtrace->object)) : NULL;
    for (int32_t i = 0; elements && !t->exception && i < array_length(elements->object); i++) {
        HANDLE_SCOPE(t);
        jobject element = instantiate(t, LOADED(StackTraceElement));
        Place place = backtrace_place(backtrace->object, i);
        stack_element_fill(t, element, place.method, place.bci);
        set_element(elements, i, element);
    }
    return elements;
}
