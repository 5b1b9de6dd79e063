// The functions behind ClassLoader, Class.forName, hidden classes and native libraries.
#include "jvm/class/loader.h"
#include "jvm/class/resolve.h"
#include "jvm/heap/heap.h"
#include "jvm/jni/native.h"
#include "jvm/runtime/runtime.h"

#include <dlfcn.h>

JNIEXPORT jclass JVM_FindPrimitiveClass(JNIEnv *env, const char *name) {
    ENTER(env);
    for (const char *type = "ZBCSIJFDV"; *type; type++) {
        if (strcmp(primitive_name(*type), name) == 0) {
            return mirror_of(t, primitive_class(*type));
        }
    }
    return THROW_NULL(t, "ClassNotFoundException", "%s", name);
}

JNIEXPORT jclass JVM_FindClassFromBootLoader(JNIEnv *env, const char *name) {
    ENTER(env);
    return name ? mirror_of(t, class_try_load(t, &boot_loader, utf8_of(name))) : NULL;
}

JNIEXPORT jclass JVM_FindClassFromCaller(JNIEnv *env, const char *name, jboolean initializes, jobject loader,
                                         UNUSED jclass caller) {
    ENTER(env);
    Class *class = class_try_load(t, loader_of(loader), utf8_of(name));
    if (!class) {
        return THROW_NULL(t, "ClassNotFoundException", "%s", name);
    }
    return !initializes || class_initialize(t, class) ? mirror_of(t, class) : NULL;
}

JNIEXPORT jclass JVM_FindClassFromClass(JNIEnv *env, const char *name, jboolean initializes, jclass from) {
    ENTER(env);
    Class *class = class_load(t, from ? class_from(from)->loader : &boot_loader, utf8_of(name));
    return !initializes || class_initialize(t, class) ? mirror_of(t, class) : NULL;
}

JNIEXPORT jclass JVM_FindLoadedClass(JNIEnv *env, jobject loader, jstring java_name) {
    ENTER(env);
    AUTO_FREE char *name = string_to_internal_name(deref(java_name));
    return name ? mirror_of(t, loader_find(loader_of(loader), utf8_of(name))) : NULL;
}

JNIEXPORT jclass JVM_DefineClassWithSource(JNIEnv *env, const char *name, jobject loader, const jbyte *bytes,
                                           jsize size, jobject domain, const char *source) {
    ENTER(env);
    Definition definition = {loader_of(loader), name, {(const uint8_t *)bytes, (size_t)size}, domain, .source = source};
    definition.is_trusted = source && strncmp(source, "jrt:/", 5) == 0 && loader_is_builtin(definition.loader);
    return mirror_of(t, class_define(t, &definition));
}

JNIEXPORT jclass JVM_DefineClass(JNIEnv *env, const char *name, jobject loader, const jbyte *bytes, jsize size,
                                 jobject domain) {
    return JVM_DefineClassWithSource(env, name, loader, bytes, size, domain, NULL);
}

JNIEXPORT jclass JVM_LookupDefineClass(JNIEnv *env, jclass lookup, const char *name, const jbyte *bytes, jsize size,
                                       jobject domain, jboolean initializes, int flags, jobject class_data) {
    enum { NESTMATE = 1, HIDDEN = 2, STRONG = 4 };
    ENTER(env);
    Class *host = class_from(lookup);
    Definition definition = {host->loader,
                             name,
                             {(const uint8_t *)bytes, (size_t)size},
                             domain,
                             .source = host->name,
                             .is_hidden = flags & HIDDEN,
                             .is_weak = (flags & (HIDDEN | STRONG)) == HIDDEN,
                             .nest_host = flags & NESTMATE ? class_nest_host(t, host) : NULL,
                             .class_data = class_data};
    Class *class = class_define(t, &definition);
    if (class && !class_same_package(class, host)) {
        return THROW_NULL(t, "IllegalArgumentException", "Lookup class and defined class are in different packages");
    }
    return (initializes ? class_initialize(t, class) : class_ensure_linked(t, class)) ? mirror_of(t, class) : NULL;
}

JNIEXPORT void *JVM_LoadLibrary(const char *path, jboolean throws) {
    void *library = dlopen(path, RTLD_LAZY);
    if (!library && throws) {
        const char *cause = format_text("%s", dlerror());
        ENTER(&current_thread->env);
        throw_new(t, "UnsatisfiedLinkError", "%s: %s", path, cause);
    }
    return library;
}

JNIEXPORT void JVM_UnloadLibrary(void *library) { dlclose(library); }

JNIEXPORT void *JVM_FindLibraryEntry(void *library, const char *name) { return dlsym(library, name); }

JNIEXPORT jboolean JVM_IsSupportedJNIVersion(jint version) { return jni_version_is_supported(version); }

// Null for one that has no classes yet, or only those that were made at run time.
static const char *package_source(const Package *package) {
    return !package || !package->has_classes ? NULL
           : package->module->name           ? package->module->location
                                             : package->source;
}

JNIEXPORT jstring JVM_GetSystemPackage(JNIEnv *env, jstring java_name) {
    ENTER(env);
    AUTO_FREE char *name = string_to_utf8(java_name->object);
    return string_new(t, package_source(package_find(&boot_loader, utf8_of(name))));
}

JNIEXPORT jobjectArray JVM_GetSystemPackages(JNIEnv *env) {
    ENTER(env);
    VEC(const char *) names = {0};
    vm_lock();
    TABLE_EACH(entry, &boot_loader.packages) {
        if (package_source(entry->value) && entry->length) {
            LIST_PUSH(&names, entry->key);
        }
    }
    vm_unlock();
    jarray strings = string_array_new(t, names.items, names.count);
    free(names.items);
    return strings;
}

// There is no archive of HotSpot's kind. The first three say so, and then the rest have nothing to do.
#define NO_ARCHIVE(name)                                                                                               \
    JNIEXPORT intptr_t JVM_##name(void) { return 0; }
NO_ARCHIVE(IsSharingEnabled)
NO_ARCHIVE(IsCDSDumpingEnabled)
NO_ARCHIVE(IsDumpingClassList)
NO_ARCHIVE(InitializeFromArchive)
NO_ARCHIVE(DefineArchivedModules)
NO_ARCHIVE(LogLambdaFormInvoker)
NO_ARCHIVE(DumpClassListToFile)
NO_ARCHIVE(DumpDynamicArchive)
NO_ARCHIVE(RegisterLambdaProxyClassForArchiving)
NO_ARCHIVE(LookupLambdaProxyClassFromArchive)

JNIEXPORT jlong JVM_GetRandomSeedForDumping(void) { return 0; }
