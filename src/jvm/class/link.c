// Linking (JVMS 5.4) and initialisation (5.5).
#include "jvm/class/loader.h"
#include "jvm/class/resolve.h"
#include "jvm/interpreter/code.h"
#include "jvm/runtime/runtime.h"

static pthread_cond_t initialization_ended = PTHREAD_COND_INITIALIZER;

static bool constrain_overriders(Thread *t, Class *class) {
    for (uint32_t i = 0; class->super && class->loader != &boot_loader && i < class->super->vtable_count; i++) {
        const Method *method = class->vtable[i];
        if (method->owner == class &&
            !constraints_add(t, method_descriptor(method), class->loader, class->super->vtable[i]->owner->loader)) {
            return false;
        }
    }
    return true;
}

// Two threads may both verify a class. That is harmless, and saves holding a lock while loaders run.
bool class_link_now(Thread *t, Class *class) {
    HANDLE_SCOPE(t);
    mirror_of(t, class);
    bool is_linked = frames_reserve(t) && (!class->super || class_ensure_linked(t, class->super));
    for (uint32_t i = 0; is_linked && i < class->direct_interface_count; i++) {
        is_linked = class_ensure_linked(t, class->interfaces[i]);
    }
    if (!is_linked || (!class->is_trusted && !class_run_verifier(t, class)) || !constrain_overriders(t, class)) {
        return false;
    }
    uint8_t loaded = CLASS_LOADED;
    COMPARE_AND_SET(class->state, loaded, CLASS_LINKED);
    return true;
}

static void set_constant_fields(Thread *t, Class *class) {
    for (const Field *field = class->fields; field < class->fields + class->file.fields.count; field++) {
        Bytes value = field->access & ACC_STATIC ? class_attribute(class, field->member->attributes, "ConstantValue")
                                                 : (Bytes){0};
        if (value.data && field->type == 'L') {
            HANDLE_SCOPE(t);
            set_ref(&class->mirror, field->offset, string_interned(t, class_text(&class->file, load_be16(value.data))));
        } else if (value.data) {
            uint64_t bits = class_number(&class->file, load_be16(value.data));
            Slot slot = type_size(field->type) == 8 ? (Slot){.j = (int64_t)bits} : (Slot){.i = (int32_t)bits};
            value_store(&AT(char, class->mirror.object, field->offset), field->type, slot);
        }
    }
}

static bool declares_default(const Class *interface) {
    for (uint32_t i = 0; i < interface->file.methods.count; i++) {
        if (!(interface->methods[i].access & (ACC_ABSTRACT | ACC_STATIC))) {
            return true;
        }
    }
    return false;
}

static bool initialize_interfaces(Thread *t, const Class *class) {
    for (uint32_t i = 0; i < class->direct_interface_count; i++) {
        Class *interface = class->interfaces[i];
        if (!initialize_interfaces(t, interface) ||
            (!class_is_initialized(interface) && declares_default(interface) && !class_initialize(t, interface))) {
            return false;
        }
    }
    return true;
}

// Keeps a summary of what was thrown, as the cause of later errors.
static void note_failure(Thread *t, Class *class) {
    jobject exception = take_exception(t);
    AUTO_FREE char *message = string_to_utf8(ref_at(exception->object, offsets.Throwable_detailMessage));
    AUTO_FREE char *thread = string_to_utf8(t->object.object ? ref_at(t->object.object, offsets.Thread_name) : NULL);
    jobject trace = call_virtual(t, exception, "getStackTrace", "()[Ljava/lang/StackTraceElement;").l;
    throw_new(t, "ExceptionInInitializerError", "Exception %s%s%s [in thread \"%s\"]",
              class_text_name(class_of(exception->object)), message ? ": " : "", message ? message : "",
              thread ? thread : "");
    jobject summary = take_exception(t);
    if (trace) {
        set_ref(summary, offsets.Throwable_stackTrace, trace);
        set_ref(summary, offsets.Throwable_backtrace, NULL);
        class->failure = class_new_cell(class, summary->object);
    }
    t->exception = exception->object;
}

static void run_initializer(Thread *t, Class *class) {
    set_constant_fields(t, class);
    if (!class_is_interface(class) && class->super && class_initialize(t, class->super)) {
        initialize_interfaces(t, class);
    }
    Method *method = method_declared(class, utf8_of("<clinit>"), utf8_of("()V"));
    call_array(t, method && method_is_static(method) ? method : NULL, NULL, NULL);
    if (t->exception) {
        note_failure(t, class);
        if (!is_instance(t->exception, LOADED(Error))) {
            throw_wrapped(t, "ExceptionInInitializerError", NULL);
        }
    }
}

// Waits for any other thread's attempt. Returns the state that was found; if that is CLASS_LINKED, it is our turn.
static ClassState claim(Thread *t, Class *class) {
    become_safe(t);
    vm_lock();
    while (class->state == CLASS_INITIALIZING && class->initializer != t) {
        pthread_cond_wait(&initialization_ended, &vm_mutex);
    }
    ClassState found = class->state;
    if (found == CLASS_LINKED) {
        class->initializer = t;
        STORE_RELEASE(class->state, CLASS_INITIALIZING);
    }
    vm_unlock();
    become_running(t);
    return found;
}

bool class_initialize_now(Thread *t, Class *class) {
    if (LOAD_ACQUIRE(class->state) == CLASS_INITIALIZING && class->initializer == t) {
        return true;
    }
    HANDLE_SCOPE(t);
    mirror_of(t, class);
    if (t->exception || !frames_reserve(t) || !class_ensure_linked(t, class)) {
        return false;
    }
    ClassState found = claim(t, class);
    if (found == CLASS_LINKED) {
        run_initializer(t, class);
        vm_lock();
        STORE_RELEASE(class->state, t->exception ? CLASS_FAILED : CLASS_INITIALIZED);
        pthread_cond_broadcast(&initialization_ended);
        vm_unlock();
    } else if (found == CLASS_FAILED) {
        t->exception = deref(class->failure);
        throw_wrapped(t, "NoClassDefFoundError", format_text("Could not initialize class %s", class_text_name(class)));
    }
    return !t->exception;
}
