#include "jvm/class/loader.h"
#include "jvm/heap/heap.h"
#include "jvm/runtime/runtime.h"

// For when there is no room even for an error.
static jobject spare_out_of_memory;

jobject take_exception(Thread *t) {
    jobject exception = handle(t, t->exception);
    t->exception = NULL;
    return exception;
}

void throw_object(Thread *t, jobject exception) {
    if (!t->exception) {
        t->exception = deref(exception);
    }
}

static Class *exception_class(Thread *t, const char *name) {
    char full[64];
    snprintf(full, sizeof full, "%s%s", strchr(name, '/') ? "" : "java/lang/", name);
    return boot_class(t, full);
}

void throw_new(Thread *t, const char *class_name, const char *format, ...) {
    if (t->exception) {
        return;
    }
    HANDLE_SCOPE(t);
    AUTO_FREE char *message = NULL;
    va_list args;
    va_start(args, format);
    if (format && vasprintf(&message, format, args) < 0) {
        message = NULL;
    }
    va_end(args);
    if (!spare_out_of_memory) {
        vm_fatal("the class library can't start: %s: %s", class_name, message ? message : "");
    }
    Class *class = exception_class(t, class_name);
    throw_object(t, message ? construct(t, class, "(Ljava/lang/String;)V", string_new(t, message))
                            : construct(t, class, "()V"));
}

void throw_wrapped(Thread *t, const char *class_name, const char *message) {
    HANDLE_SCOPE(t);
    jobject cause = take_exception(t);
    jstring text = string_new(t, message);
    Class *class = exception_class(t, class_name);
    if (!message) {
        throw_object(t, construct(t, class, "(Ljava/lang/Throwable;)V", cause));
        return;
    }
    jobject exception = construct(t, class, "(Ljava/lang/String;)V", text);
    set_ref(exception, offsets.Throwable_cause, cause);
    throw_object(t, exception);
}

void throw_null_pointer(Thread *t) { throw_new(t, "NullPointerException", NULL); }

void throw_index(Thread *t, int32_t index, int32_t length) {
    throw_new(t, "ArrayIndexOutOfBoundsException", "Index %d out of bounds for length %d", index, length);
}

void throw_class_cast(Thread *t, Class *from, Class *to) {
    throw_new(t, "ClassCastException", "class %s cannot be cast to class %s (%s)", class_text_name(from),
              class_text_name(to), class_places_text(from, to));
}

// Runs no Java code, for which there may be no room.
static void throw_without_constructor(Thread *t, Class *class, const char *message) {
    if (t->exception) {
        return;
    }
    if (!spare_out_of_memory) {
        vm_fatal("the heap or the stack is too small for the class library to start");
    }
    if (t->is_making_error) {
        t->exception = spare_out_of_memory->object;
        return;
    }
    HANDLE_SCOPE(t);
    t->is_making_error = true;
    jobject error = object_new(t, class);
    set_ref(error, offsets.Throwable_detailMessage, string_new(t, message));
    if (error) {
        throwable_fill_in(t, error);
        t->exception = error->object;
    }
    t->is_making_error = false;
}

void throw_out_of_memory(Thread *t, const char *message) {
    throw_without_constructor(t, LOADED(OutOfMemoryError), message);
}

void throw_stack_overflow(Thread *t) { throw_without_constructor(t, LOADED(StackOverflowError), NULL); }

void exceptions_boot(Thread *t) {
    HANDLE_SCOPE(t);
    class_initialize(t, KNOWN(t, StackOverflowError));
    KNOWN(t, LinkageError);
    KNOWN(t, ClassNotFoundException);
    jobject error = instantiate(t, KNOWN(t, OutOfMemoryError));
    set_ref(error, offsets.Throwable_detailMessage, string_new(t, "Java heap space"));
    spare_out_of_memory = global_new(deref(error), false);
}
