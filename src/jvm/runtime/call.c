// Calls from C to Java.
#include "classfile/descriptor.h"
#include "jvm/class/resolve.h"
#include "jvm/heap/heap.h"
#include "jvm/interpreter/code.h"
#include "jvm/runtime/runtime.h"

Slot slot_from_jvalue(jvalue value, char type) {
    switch (type) {
    case 'Z': return (Slot){.i = value.z != 0};
    case 'B': return (Slot){.i = value.b};
    case 'C': return (Slot){.i = value.c};
    case 'S': return (Slot){.i = value.s};
    case 'J':
    case 'D': return (Slot){.j = value.j};
    case 'L': return (Slot){.a = deref(value.l)};
    default: return (Slot){.i = value.i};
    }
}

jvalue jvalue_from_slot(Thread *t, Slot slot, char type) {
    jvalue value = {.j = 0};
    switch (type) {
    case 'V': break;
    case 'Z':
    case 'B': value.b = (jbyte)slot.i; break;
    case 'C':
    case 'S': value.s = (jshort)slot.i; break;
    case 'J':
    case 'D': value.j = slot.j; break;
    case 'L': value.l = handle(t, slot.a); break;
    default: value.i = slot.i;
    }
    return value;
}

jvalue call_array(Thread *t, Method *method, jobject receiver, const jvalue *args) {
    Slot *slots = method && !t->exception ? frames_reserve(t) : NULL;
    if (!slots) {
        return (jvalue){.j = 0};
    }
    Slot *next = slots;
    if (!method_is_static(method)) {
        next++->a = deref(receiver);
    }
    for (const char *type = method->descriptor_text + 1; *type != ')'; type = descriptor_next(type)) {
        *next = slot_from_jvalue(*args++, type_of(type));
        next += descriptor_slots(type);
    }
    return jvalue_from_slot(t, interpret(t, method, slots), method->result_type);
}

void arguments_from_list(const Method *method, va_list list, jvalue *args) {
    for (const char *type = method->descriptor_text + 1; *type != ')'; type = descriptor_next(type), args++) {
        switch (type_of(type)) {
        case 'L': args->l = va_arg(list, jobject); break;
        case 'J': args->j = va_arg(list, jlong); break;
        case 'F': args->f = (float)va_arg(list, double); break;
        case 'D': args->d = va_arg(list, double); break;
        default: *args = jvalue_from_slot(NULL, (Slot){.i = va_arg(list, jint)}, *type);
        }
    }
}

static jvalue call_list(Thread *t, Method *method, jobject receiver, va_list list) {
    jvalue args[PARAMETER_LIMIT];
    if (method) {
        arguments_from_list(method, list, args);
    }
    return call_array(t, method, receiver, args);
}

jvalue call_static(Thread *t, Class *class, const char *name, const char *descriptor, ...) {
    bool is_ready = !t->exception && class_initialize(t, class);
    va_list list;
    va_start(list, descriptor);
    jvalue result = call_list(t, is_ready ? method_require(class, name, descriptor) : NULL, NULL, list);
    va_end(list);
    return result;
}

jvalue call_virtual(Thread *t, jobject receiver, const char *name, const char *descriptor, ...) {
    Class *class = receiver ? class_of(receiver->object) : NULL;
    va_list list;
    va_start(list, descriptor);
    jvalue result = call_list(t, class ? method_require(class, name, descriptor) : NULL, receiver, list);
    va_end(list);
    return result;
}

static void run_constructor(Thread *t, jobject object, const char *descriptor, va_list list) {
    call_list(t, object ? method_require(class_of(object->object), "<init>", descriptor) : NULL, object, list);
}

void call_constructor(Thread *t, jobject object, const char *descriptor, ...) {
    va_list list;
    va_start(list, descriptor);
    run_constructor(t, object, descriptor, list);
    va_end(list);
}

jobject instantiate(Thread *t, Class *class) {
    if (class && (class->access & (ACC_ABSTRACT | ACC_INTERFACE) || class == LOADED(Class))) {
        return THROW_NULL(t, class == LOADED(Class) ? "IllegalAccessException" : "InstantiationException", "%s",
                          class_text_name(class));
    }
    return !t->exception && class_initialize(t, class) ? object_new(t, class) : NULL;
}

jobject construct(Thread *t, Class *class, const char *descriptor, ...) {
    jobject object = instantiate(t, class);
    va_list list;
    va_start(list, descriptor);
    run_constructor(t, object, descriptor, list);
    va_end(list);
    return t->exception ? NULL : object;
}
