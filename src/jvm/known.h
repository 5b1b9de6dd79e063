// The library's classes and fields that the machine itself uses. Offsets are found as each class is defined.
#pragma once

#include "jvm/object.h"

// X(name, package)
// clang-format off
#define KNOWN_CLASSES(X) \
    X(Object, "java/lang/") X(Class, "java/lang/") X(String, "java/lang/") X(Cloneable, "java/lang/") \
    X(Serializable, "java/io/") X(ClassLoader, "java/lang/") X(Module, "java/lang/") X(System, "java/lang/") \
    X(Thread, "java/lang/") X(ThreadGroup, "java/lang/") X(Throwable, "java/lang/") X(Error, "java/lang/") \
    X(LinkageError, "java/lang/") X(OutOfMemoryError, "java/lang/") X(StackOverflowError, "java/lang/") \
    X(ClassNotFoundException, "java/lang/") X(StackTraceElement, "java/lang/") X(StackFrameInfo, "java/lang/") \
    X(Reference, "java/lang/ref/") X(SoftReference, "java/lang/ref/") X(WeakReference, "java/lang/ref/") \
    X(FinalReference, "java/lang/ref/") X(PhantomReference, "java/lang/ref/") X(Finalizer, "java/lang/ref/") \
    X(Field, "java/lang/reflect/") X(Method, "java/lang/reflect/") X(Constructor, "java/lang/reflect/") \
    X(MagicAccessorImpl, "jdk/internal/reflect/") X(MethodAccessorImpl, "jdk/internal/reflect/") \
    X(ConstructorAccessorImpl, "jdk/internal/reflect/") X(DelegatingClassLoader, "jdk/internal/reflect/") \
    X(MethodHandle, "java/lang/invoke/") X(VarHandle, "java/lang/invoke/") X(MethodType, "java/lang/invoke/") \
    X(MemberName, "java/lang/invoke/") X(LambdaForm, "java/lang/invoke/") X(CallSite, "java/lang/invoke/") \
    X(MethodHandleNatives, "java/lang/invoke/") X(BuiltinClassLoader, "jdk/internal/loader/")

// X(class, field)
#define KNOWN_FIELDS(X) \
    X(Class, name) X(Class, module) X(Class, classLoader) X(Class, classData) X(Class, componentType) \
    X(String, value) X(String, coder) X(ClassLoader, name) X(ClassLoader, nameAndId) X(ClassLoader, unnamedModule) \
    X(ClassLoader, parallelLockMap) X(ClassLoader, parent) X(Module, name) X(Module, loader) X(Thread, name) \
    X(Thread, priority) X(Thread, daemon) X(Thread, interrupted) X(Thread, stillborn) X(Thread, eetop) \
    X(Thread, stackSize) X(Thread, threadStatus) X(Thread, tid) X(Thread, parkBlocker) X(Thread, group) \
    X(Throwable, backtrace) X(Throwable, detailMessage) X(Throwable, depth) X(Throwable, stackTrace) \
    X(Throwable, cause) X(StackTraceElement, declaringClassObject) X(StackTraceElement, classLoaderName) \
    X(StackTraceElement, moduleName) X(StackTraceElement, moduleVersion) X(StackTraceElement, declaringClass) \
    X(StackTraceElement, methodName) X(StackTraceElement, fileName) X(StackTraceElement, lineNumber) \
    X(StackFrameInfo, memberName) X(StackFrameInfo, bci) X(Reference, referent) X(Reference, next) \
    X(Reference, discovered) X(Field, clazz) X(Field, slot) X(Method, clazz) X(Method, slot) X(Constructor, clazz) \
    X(Constructor, slot) X(MethodHandle, form) X(LambdaForm, vmentry) X(MethodType, rtype) X(MethodType, ptypes) \
    X(MemberName, clazz) X(MemberName, name) X(MemberName, type) X(MemberName, flags) X(CallSite, target)

// X(class, field, type): fields that the machine adds, which Java code can't see. A pointer takes a long.
#define INJECTED_FIELDS(X) \
    X(Class, vm_class, 'I') X(Class, vm_size, 'I') X(Class, vm_domain, 'L') X(Class, vm_signers, 'L') \
    X(ClassLoader, vm_loader, 'J') X(Module, vm_module, 'J') X(MemberName, vm_target, 'J')
// clang-format on

typedef enum {
#define X(name, package) KNOWN_##name,
    KNOWN_CLASSES(X)
#undef X
        KNOWN_COUNT
} KnownClass;

typedef struct {
#define X(class, field) uint32_t class##_##field;
    KNOWN_FIELDS(X)
#undef X
#define X(class, field, type) uint32_t class##_##field;
    INJECTED_FIELDS(X)
#undef X
} KnownOffsets;

extern KnownOffsets offsets;
// Null until the class is loaded.
extern Class *known_classes[KNOWN_COUNT];

#define LOADED(name) (known_classes[KNOWN_##name])
#define KNOWN(t, name) known_class((t), KNOWN_##name)
Class *known_class(Thread *t, KnownClass which);

typedef struct {
    char type;
    uint32_t *offset;
} InjectedField;

enum { INJECTED_LIMIT = 4 };

// For the boot loader's classes. Returns KNOWN_COUNT for a class that is not listed.
KnownClass known_find(const char *name);
uint32_t known_injected_fields(KnownClass which, InjectedField fields[INJECTED_LIMIT]);
void known_note_offsets(KnownClass which, Class *class);
