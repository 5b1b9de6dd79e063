// Members as java.lang.reflect and java.lang.invoke hold them.
#pragma once

#include "jvm/runtime/thread.h"

// The flags that Java code sees.
enum { CLASS_MODIFIERS = 0x7fff & ~ACC_SUPER, FIELD_MODIFIERS = 0x50df, METHOD_MODIFIERS = 0x1dff };

// A Method, or a Constructor.
jobject reflect_method(Thread *t, Method *method);
jobject reflect_field(Thread *t, Field *field);
Method *method_from_reflection(const Object *executable);
Field *field_from_reflection(const Object *field);
// An attribute as a byte[], or the text that it points to. Null if there is none.
jarray attribute_bytes(Thread *t, const Class *class, ClassAttributes attributes, const char *name);
jstring attribute_text(Thread *t, const Class *class, ClassAttributes attributes, const char *name);
// For the library's objects that have no constructor that suits.
void set_named_ref(jobject object, const char *name, jobject value);

// method_handles.c
void member_name_set_method(jobject member, Method *method);
Method *member_name_method(Object *member);
