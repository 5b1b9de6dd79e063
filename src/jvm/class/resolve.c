#include "jvm/class/resolve.h"

#include "jvm/class/loader.h"
#include "jvm/runtime/runtime.h"

// In the table of results, this bit marks the cell of an error.
enum { FAILED = 1 };

void *pool_peek(const Class *class, uint32_t index) {
    void **table = LOAD_ACQUIRE(class->resolved);
    void *result = table ? LOAD_ACQUIRE(table[index]) : NULL;
    return (uintptr_t)result & FAILED ? NULL : result;
}

void *pool_cached(Thread *t, Class *class, uint32_t index) {
    void **table = LOAD_ACQUIRE(class->resolved);
    void *result = table ? LOAD_ACQUIRE(table[index]) : NULL;
    if (!((uintptr_t)result & FAILED)) {
        return result;
    }
    // A new error of the same kind, so that it has this attempt's stack trace.
    HANDLE_SCOPE(t);
    jobject first = (Cell *)((char *)result - FAILED);
    Class *kind = class_of(first->object);
    jobject again = kind->loader == &boot_loader ? construct(t, kind, "(Ljava/lang/String;)V",
                                                             get_ref(t, first, offsets.Throwable_detailMessage))
                                                 : NULL;
    if (ref_at(first->object, offsets.Throwable_cause) != first->object) {
        set_ref(again, offsets.Throwable_cause, get_ref(t, first, offsets.Throwable_cause));
    }
    throw_object(t, again ? again : first);
    return NULL;
}

void *pool_settle(Thread *t, Class *class, uint32_t index, void *result) {
    if (!result && !is_instance(t->exception, LOADED(LinkageError))) {
        return NULL;
    }
    void **none = NULL;
    if (!LOAD_ACQUIRE(class->resolved)) {
        COMPARE_AND_SET(class->resolved, none, class_alloc(class, class->file.pool_count, sizeof(void *)));
    }
    void *first = NULL;
    if (COMPARE_AND_SET(class->resolved[index], first,
                        result ? result : (char *)class_new_cell(class, t->exception) + FAILED)) {
        return result;
    }
    t->exception = NULL;
    return pool_cached(t, class, index);
}

Class *resolve_class(Thread *t, Class *from, uint32_t index) {
    if (index == from->file.this_class) {
        return from;
    }
    Class *class = t->exception ? NULL : pool_cached(t, from, index);
    if (class || t->exception) {
        return class;
    }
    class = class_load(t, from->loader, class_text(&from->file, index));
    return pool_settle(t, from, index, class && check_class_accessible(t, from, class) ? class : NULL);
}

static const char *access_word(uint16_t access) {
    return access & ACC_PRIVATE ? "private " : access & ACC_PROTECTED ? "protected " : "";
}

Field *resolve_field_in(Thread *t, Class *from, Class *named, Utf8 name, Utf8 descriptor) {
    Field *field = field_lookup(named, name, descriptor);
    if (!field) {
        return THROW_NULL(t, "NoSuchFieldError", "%.*s", UTF8_ARGS(name));
    }
    if (from && !member_is_accessible(t, from, named, field->owner, field->access)) {
        return THROW_NULL(t, "IllegalAccessError", "class %s tried to access %sfield %s.%.*s (%s)",
                          class_text_name(from), access_word(field->access), class_text_name(field->owner),
                          UTF8_ARGS(name), class_places_text(from, field->owner));
    }
    return !from || constraints_add(t, descriptor, from->loader, field->owner->loader) ? field : NULL;
}

Method *resolve_method_in(Thread *t, Class *from, Class *named, Utf8 name, Utf8 descriptor, bool is_interface) {
    if (class_is_interface(named) != is_interface) {
        return THROW_NULL(t, "IncompatibleClassChangeError", "Found %s %s, but %s was expected",
                          is_interface ? "class" : "interface", class_text_name(named),
                          is_interface ? "interface" : "class");
    }
    Method *method = polymorphic_method(named, name, descriptor);
    bool is_polymorphic = method;
    method = method ? method : method_lookup(named, name, descriptor);
    if (!method || (method_is_constructor(method) && method->owner != named)) {
        return THROW_NULL(t, "NoSuchMethodError", "'%s'", signature_text(named, name, descriptor));
    }
    uint16_t access = class_is_array(named) && utf8_is(name, "clone") ? ACC_PUBLIC : method->access;
    if (from && !member_is_accessible(t, from, named, method->owner, access)) {
        return THROW_NULL(t, "IllegalAccessError", "class %s tried to access %s%smethod '%s' (%s)",
                          class_text_name(from), access & ACC_ABSTRACT ? "abstract " : "", access_word(access),
                          method_text(method), class_places_text(from, method->owner));
    }
    return !from || is_polymorphic || constraints_add(t, descriptor, from->loader, method->owner->loader) ? method
                                                                                                          : NULL;
}

static void *resolve_member(Thread *t, Class *from, uint32_t index) {
    void *member = t->exception ? NULL : pool_cached(t, from, index);
    if (member || t->exception) {
        return member;
    }
    ClassReference reference = class_reference(&from->file, index);
    ConstantTag tag = class_tag(&from->file, index);
    Class *named = resolve_class(t, from, reference.owner);
    if (named && tag == CONSTANT_FIELD) {
        member = resolve_field_in(t, from, named, reference.name, reference.descriptor);
    } else if (named) {
        member =
            resolve_method_in(t, from, named, reference.name, reference.descriptor, tag == CONSTANT_INTERFACE_METHOD);
    }
    // A failure isn't recorded, since the same search would fail again.
    return member ? pool_settle(t, from, index, member) : NULL;
}

Field *resolve_field(Thread *t, Class *from, uint32_t index) { return resolve_member(t, from, index); }

Method *resolve_method(Thread *t, Class *from, uint32_t index) { return resolve_member(t, from, index); }

void throw_abstract_method(Thread *t, const Class *receiver, const Method *resolved) {
    const Class *owner = resolved->owner;
    throw_new(t, "AbstractMethodError",
              "Receiver class %s does not define or inherit an implementation of the resolved method '%s%s' of %s %s.",
              class_text_name(receiver), resolved->access & ACC_ABSTRACT ? "abstract " : "",
              signature_text(NULL, method_name(resolved), method_descriptor(resolved)),
              class_is_interface(owner)      ? "interface"
              : owner->access & ACC_ABSTRACT ? "abstract class"
                                             : "class",
              class_text_name(owner));
}

// The first instance method in the class or above it, or else the default method.
static Method *select_from(Thread *t, const Class *class, const Method *resolved, uint16_t excluded) {
    Utf8 name = method_name(resolved);
    Utf8 descriptor = method_descriptor(resolved);
    Method *method = NULL;
    Method *rival = NULL;
    for (const Class *each = class; each && !method; each = each->super) {
        method = method_declared(each, name, descriptor);
        method = method && !(method->access & excluded) ? method : NULL;
    }
    method = method ? method : method_default(class, name, descriptor, &rival);
    if (rival) {
        return THROW_NULL(t, "IncompatibleClassChangeError", "Conflicting default methods: %s.%.*s %s.%.*s",
                          method->owner->name, UTF8_ARGS(name), rival->owner->name, UTF8_ARGS(name));
    }
    if (!method || method->access & ACC_ABSTRACT) {
        throw_abstract_method(t, class, resolved);
        return NULL;
    }
    return method;
}

Method *select_special(Thread *t, Class *from, Class *named, Method *resolved) {
    bool is_super_call = from && from != named && !class_is_interface(named) && class_is_subtype(from, named);
    if (method_is_constructor(resolved) ||
        (!is_super_call && !class_is_interface(resolved->owner) && !(resolved->access & ACC_ABSTRACT))) {
        return resolved;
    }
    return select_from(t, is_super_call ? from->super : named, resolved, ACC_STATIC);
}

Method *select_slowly(Thread *t, Class *receiver, Method *resolved) {
    if (!class_is_subtype(receiver, resolved->owner)) {
        return THROW_NULL(t, "IncompatibleClassChangeError", "Class %s does not implement the requested interface %s",
                          class_text_name(receiver), class_text_name(resolved->owner));
    }
    Method *method = select_from(t, receiver, resolved, ACC_STATIC | ACC_PRIVATE);
    if (method && !(method->access & ACC_PUBLIC)) {
        return THROW_NULL(t, "IllegalAccessError", "'%s'", method_text(method));
    }
    if (!method || !constraints_add(t, method_descriptor(method), method->owner->loader, resolved->owner->loader)) {
        return NULL;
    }
    class_add_selection(receiver, resolved, method);
    return method;
}

Method *select_method(Thread *t, Class *receiver, Method *resolved) {
    if (resolved->vtable_index != NO_VTABLE_INDEX) {
        return receiver->vtable[resolved->vtable_index];
    }
    if (!class_is_interface(resolved->owner) || resolved->access & ACC_PRIVATE) {
        return resolved;
    }
    Method *method = select_cached(receiver, resolved);
    return method ? method : select_slowly(t, receiver, resolved);
}
