// What C code needs to work with Java: strings, exceptions, calls, boxes and stack walks.
#pragma once

#include "jvm/jit/jit.h"

// string.c. Text is modified UTF-8; four-byte sequences and stray bytes are accepted too.

jstring string_from_utf8(Thread *t, Utf8 text);
// Null for null.
jstring string_new(Thread *t, const char *text);
jobjectArray string_array_new(Thread *t, const char *const *texts, uint32_t count);
jstring string_from_chars(Thread *t, const uint16_t *chars, int32_t length);
jstring string_intern(Thread *t, jstring string);
jstring string_interned(Thread *t, Utf8 text);
int32_t string_length(const Object *string);
uint16_t string_char(const Object *string, int32_t index);
// Returns the size without a terminator. Writes the text, with one, unless `out` is null.
size_t string_encode(const Object *string, int32_t start, int32_t count, char *out);
// For `free`; null for null.
char *string_to_utf8(const Object *string);
// The same, with slashes for dots.
char *string_to_internal_name(const Object *string);
// For the collector: `visit` may set a reference to null, which drops the string.
void interned_strings_visit(void (*visit)(Object **));

// exception.c. None of these replaces an exception that is pending.

// A name without a slash is in java.lang. The format may be null.
void throw_new(Thread *t, const char *class_name, const char *format, ...) __attribute__((format(printf, 3, 4)));
#define THROW(t, ...) (throw_new((t), __VA_ARGS__), false)
#define THROW_NULL(t, ...) (throw_new((t), __VA_ARGS__), NULL)
void throw_object(Thread *t, jobject exception);
// Replaces the pending exception with one that has it as its cause.
void throw_wrapped(Thread *t, const char *class_name, const char *message);
void throw_null_pointer(Thread *t);
void throw_index(Thread *t, int32_t index, int32_t length);
void throw_class_cast(Thread *t, Class *from, Class *to);
void throw_out_of_memory(Thread *t, const char *message);
void throw_stack_overflow(Thread *t);
// Clears it.
jobject take_exception(Thread *t);
void exceptions_boot(Thread *t);

// call.c. Arguments follow the descriptor, as in JNI, after the receiver if there is one.

// Calls just this method: no selection, and no initialisation.
jvalue call_array(Thread *t, Method *method, jobject receiver, const jvalue *args);
// `args` has room for PARAMETER_LIMIT.
void arguments_from_list(const Method *method, va_list list, jvalue *args);
// For the library's methods. A null class or receiver, which a failure before gave, makes no call.
jvalue call_static(Thread *t, Class *class, const char *name, const char *descriptor, ...);
jvalue call_virtual(Thread *t, jobject receiver, const char *name, const char *descriptor, ...);
void call_constructor(Thread *t, jobject object, const char *descriptor, ...);
jobject construct(Thread *t, Class *class, const char *descriptor, ...);
// Initialises the class, and throws InstantiationException if it is abstract. Runs no constructor.
jobject instantiate(Thread *t, Class *class);
Slot slot_from_jvalue(jvalue value, char type);
jvalue jvalue_from_slot(Thread *t, Slot slot, char type);

// box.c

// A reference stays as it is, and void gives null.
jobject box(Thread *t, Slot value, char type);
// Returns the type in the box, or 0 if it is no box.
char unbox(const Object *object, Slot *value);
// A widening primitive conversion, if there is one.
bool widen(Slot *value, char from, char to);

// stack.c

// Steps through a thread's Java frames, from the newest. It must be the current thread, or stopped.
typedef struct {
    const Frame *next;
    const Thread *thread;
    Method *method;
    uint32_t bci;
    const Slot *locals; // null in compiled code
    CompiledWalk compiled;
} StackWalk;

StackWalk stack_walk(const Thread *thread);
bool stack_walk_next(StackWalk *walk);
// Whether it is reflection's or a method handle's plumbing, which a search for a caller passes over.
bool method_is_plumbing(Method *method);
bool method_is_hidden(Method *method);
void throwable_fill_in(Thread *t, jobject throwable);
// The place where a throwable was made. Returns null if that is not known, or was hidden.
Method *throwable_origin(const Object *throwable, uint32_t *bci);
void throwable_get_elements(Thread *t, jobject throwable, jobjectArray elements);
void stack_element_fill(Thread *t, jobject element, Method *method, uint32_t bci);
// Another thread's StackTraceElement[], or null if the thread is not alive.
jobjectArray thread_stack_trace(Thread *t, jobject thread, int32_t limit);
jstring class_java_name(Thread *t, Class *class);

// library/stacks.c

// Access control reads such a method's arguments from its frame.
bool method_is_privileged_call(const Method *method);

// library/threads.c

// A Thread[], oldest first.
jobjectArray live_threads(Thread *t);

// null_message.c

// What was null at this instruction, for `free`. Null if it can't throw for that reason.
char *null_pointer_message(const Method *method, uint32_t bci);
