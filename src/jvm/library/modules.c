// The functions behind java.lang.Module, which tells the machine what it needs for access checks.
#include "jvm/class/loader.h"
#include "jvm/runtime/runtime.h"

static Module **module_field(jobject object) { return &AT(Module *, object->object, offsets.Module_vm_module); }

// Null for null, and for a named module that was never defined.
static Module *module_from(Thread *t, jobject object) {
    if (object && !ref_at(object->object, offsets.Module_name)) {
        return &loader_of(get_ref(t, object, offsets.Module_loader))->unnamed;
    }
    return object ? *module_field(object) : NULL;
}

static void attach_object(Module *module, jobject object) {
    module->object = cell_list_add(&module->loader->cells, vm_alloc(1, sizeof(OwnedCell)), object->object);
    *module_field(object) = module;
}

// The first classes were loaded before there was a Module for them.
static void adopt_early_classes(void) {
    vm_lock();
    for (Class *class = all_classes; class; class = class->next) {
        ref_store(&AT(Ref, class->mirror.object, offsets.Class_module), module_object(class_module(class)));
    }
    vm_unlock();
}

static bool check_packages(Thread *t, Loader *loader, const char *name, jobjectArray packages) {
    for (int32_t i = 0; packages && i < array_length(packages->object); i++) {
        AUTO_FREE char *text = string_to_internal_name(element_at(packages->object, i));
        const Package *package = package_find(loader, utf8_of(text));
        if (!loader_is_builtin(loader) && strncmp(text, "java", 4) == 0 && (text[4] == '/' || !text[4])) {
            return THROW(t, "IllegalArgumentException",
                         "Class loader (instance of): %s tried to define prohibited package name: %s",
                         class_of(loader->object.object)->name, dotted(utf8_of(text)));
        }
        if (package) {
            return THROW(t, "IllegalStateException",
                         "Package %s for module %s is already in %s%s defined to the class loader",
                         dotted(utf8_of(text)), name, package->module->name ? "another module, " : "the unnamed module",
                         package->module->name ? package->module->name : "");
        }
    }
    return true;
}

static Module *add_module(Thread *t, Loader *loader, const char *name) {
    vm_lock();
    Module *module = loader->modules;
    while (module && strcmp(module->name, name) != 0) {
        module = module->next;
    }
    bool is_new = !module && strcmp(name, base_module.name) != 0;
    if (is_new) {
        module = vm_alloc(1, sizeof *module);
        module_start(module, loader);
        module->name = vm_string(name, strlen(name));
        module->next = loader->modules;
        loader->modules = module;
    }
    vm_unlock();
    return is_new ? module : THROW_NULL(t, "IllegalStateException", "Module %s is already defined", name);
}

JNIEXPORT void JVM_DefineModule(JNIEnv *env, jobject object, jboolean is_open, jstring version, jstring location,
                                jobjectArray packages) {
    ENTER(env);
    AUTO_FREE char *name = string_to_utf8(ref_at(object->object, offsets.Module_name));
    Loader *loader = loader_of(get_ref(t, object, offsets.Module_loader));
    bool is_base = !base_module.object && strcmp(name, base_module.name) == 0;
    Module *module = is_base                                     ? &base_module
                     : check_packages(t, loader, name, packages) ? add_module(t, loader, name)
                                                                 : NULL;
    if (!module) {
        return;
    }
    module->is_open = is_open;
    module->version = string_to_utf8(deref(version));
    module->location = string_to_utf8(deref(location));
    for (int32_t i = 0; packages && i < array_length(packages->object); i++) {
        AUTO_FREE char *package = string_to_internal_name(element_at(packages->object, i));
        package_ensure(module, utf8_of(package));
    }
    attach_object(module, object);
    if (is_base) {
        adopt_early_classes();
    }
}

JNIEXPORT void JVM_SetBootLoaderUnnamedModule(JNIEnv *env, jobject object) {
    ENTER(env);
    attach_object(&boot_loader.unnamed, object);
}

static void add_id(U32Vec *ids, const Module *module) {
    vm_lock();
    LIST_PUSH(ids, module->id);
    vm_unlock();
}

// Null for an unnamed module, which exports all anyway.
static Package *exported_package(Thread *t, jobject from, jstring java_name) {
    Module *module = module_from(t, from);
    AUTO_FREE char *name = string_to_internal_name(deref(java_name));
    if (!module || !module->name) {
        return NULL;
    }
    Package *package = package_find(module->loader, utf8_of(name));
    return package && package->module == module
               ? package
               : THROW_NULL(t, "IllegalArgumentException", "Package %s not found in module %s", name, module->name);
}

JNIEXPORT void JVM_AddModuleExports(JNIEnv *env, jobject from, jstring name, jobject to) {
    ENTER(env);
    Package *package = exported_package(t, from, name);
    if (package && module_from(t, to)) {
        add_id(&package->exported_to, module_from(t, to));
    }
}

JNIEXPORT void JVM_AddModuleExportsToAll(JNIEnv *env, jobject from, jstring name) {
    ENTER(env);
    Package *package = exported_package(t, from, name);
    if (package) {
        package->is_exported = true;
    }
}

JNIEXPORT void JVM_AddModuleExportsToAllUnnamed(JNIEnv *env, jobject from, jstring name) {
    ENTER(env);
    Package *package = exported_package(t, from, name);
    if (package) {
        package->is_exported_to_unnamed = true;
    }
}

JNIEXPORT void JVM_AddReadsModule(JNIEnv *env, jobject from, jobject to) {
    ENTER(env);
    Module *module = module_from(t, from);
    if (module && !to) {
        module->reads_all_unnamed = true;
    } else if (module && module->name && module_from(t, to)) {
        add_id(&module->reads, module_from(t, to));
    }
}
