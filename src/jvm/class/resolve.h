// Resolving the constant pool (JVMS 5.4.3), access control (5.4.4), and selecting methods (5.4.6).
#pragma once

#include "jvm/class/class.h"

// access.c

bool class_is_accessible(Class *from, Class *target);
// Throws IllegalAccessError.
bool check_class_accessible(Thread *t, Class *from, Class *target);
bool member_is_accessible(Thread *t, Class *from, Class *named, Class *owner, uint16_t access);
// Never fails: a class whose host is not valid is its own. Null only if the machine ran out of memory or stack.
Class *class_nest_host(Thread *t, Class *class);
// Whether an attribute that lists classes, such as NestMembers, has this name.
bool class_lists(const Class *class, const char *attribute, const char *name);

// resolve.c

// The result of an earlier resolution, or null. An earlier failure is thrown again.
void *pool_cached(Thread *t, Class *class, uint32_t index);
// The same, but null for a failure.
void *pool_peek(const Class *class, uint32_t index);
// Records a result, or if it is null the pending LinkageError. Returns what the first thread to do so recorded.
void *pool_settle(Thread *t, Class *class, uint32_t index, void *result);
Class *resolve_class(Thread *t, Class *from, uint32_t index);
Field *resolve_field(Thread *t, Class *from, uint32_t index);
Method *resolve_method(Thread *t, Class *from, uint32_t index);
// By name. With a null `from` there are no checks of access or loaders.
Field *resolve_field_in(Thread *t, Class *from, Class *named, Utf8 name, Utf8 descriptor);
Method *resolve_method_in(Thread *t, Class *from, Class *named, Utf8 name, Utf8 descriptor, bool is_interface);
// What invokespecial calls.
Method *select_special(Thread *t, Class *from, Class *named, Method *resolved);
Method *select_slowly(Thread *t, Class *receiver, Method *resolved);
// For any instance method.
Method *select_method(Thread *t, Class *receiver, Method *resolved);
void throw_abstract_method(Thread *t, const Class *receiver, const Method *resolved);

// Null unless select_slowly has found it before.
static inline Method *select_cached(const Class *receiver, const Method *resolved) {
    for (const Selection *each = *selection_bucket(receiver, resolved); each; each = each->next) {
        if (LIKELY(each->resolved == resolved)) {
            return each->selected;
        }
    }
    return NULL;
}

// dynamic.c

// A call that the library has linked: its adapter takes the arguments, then the appendix if there is one.
typedef struct {
    Method *adapter;
    Cell *appendix;
} DynamicCall;

// Any loadable constant as an object, with a number in its box. The cell lives as long as the class.
Cell *resolve_constant(Thread *t, Class *from, uint32_t index);
DynamicCall *link_call_site(Thread *t, Class *from, uint32_t index);
// For MethodHandle.invoke and its like.
DynamicCall *link_polymorphic_call(Thread *t, Class *from, const Method *method, Utf8 descriptor);
// The signature-polymorphic method of this name, or null. For invokeBasic and the linkTo methods it is one made for
// the descriptor, which can be called. For the others it is the declared one, and needs link_polymorphic_call.
Method *polymorphic_method(Class *class, Utf8 name, Utf8 descriptor);
bool method_needs_adapter(const Method *method);
