// Native methods and JNI.
#pragma once

#include "jvm/runtime/thread.h"

// native.c

// One of the JDK's own libraries, such as "java". Ends the process if it can't be loaded.
void *jdk_library(const char *name);
// Finds a native method's function by its name, or throws UnsatisfiedLinkError.
// Null unless it is bound.
void *native_function(const Method *method);
bool native_link(Thread *t, Method *method);
// A null function undoes it.
void native_bind(Method *method, void *function);
Slot native_call(Thread *t, Method *method, Slot *args);

// references.c: moves a function's new result into a hole that a deleted reference left, if there is one.
jobject local_result(Thread *t, jobject result);

// The parts of JNI's table, by file.
typedef struct JNINativeInterface_ JniTable;
void jni_add_classes(JniTable *table);
void jni_add_members(JniTable *table);
void jni_add_arrays(JniTable *table);
void jni_add_references(JniTable *table);
// invocation.c
JNIEnv jni_functions(void);
JavaVM *java_vm(void);
// Stops all Java code. Native code that runs as the process exits finds no machine to attach to.
void java_vm_halt(Thread *t);
bool jni_version_is_supported(jint version);

// A weak global reference whose object has died stands for null.
static inline jobject live(jobject reference) { return reference && reference->object ? reference : NULL; }
