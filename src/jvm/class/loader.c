// Loading classes by name (JVMS 5.3.1 to 5.3.3), and unloading them.
#include "jvm/class/loader.h"

#include "classfile/descriptor.h"
#include "classfile/names.h"
#include "jvm/heap/heap.h"
#include "jvm/runtime/monitor.h"
#include "jvm/runtime/runtime.h"

Loader boot_loader = {.unnamed = {.id = 1, .loader = &boot_loader}};
ClassCounts class_counts;

Loader *loader_of(jobject object) {
    if (!object) {
        return &boot_loader;
    }
    Loader **place = &AT(Loader *, object->object, offsets.ClassLoader_vm_loader);
    if (LOAD_ACQUIRE(*place)) {
        return *place;
    }
    vm_lock();
    if (!*place) {
        Loader *loader = vm_alloc(1, sizeof *loader);
        cell_set(&loader->object, object->object);
        module_start(&loader->unnamed, loader);
        loader->next = boot_loader.next;
        boot_loader.next = loader;
        STORE_RELEASE(*place, loader);
    }
    vm_unlock();
    return *place;
}

bool loader_is_builtin(const Loader *loader) {
    return loader == &boot_loader || is_instance(loader->object.object, LOADED(BuiltinClassLoader));
}

Class *loader_find(Loader *loader, Utf8 name) {
    vm_lock();
    Class *class = table_get(&loader->classes, name);
    vm_unlock();
    return class;
}

Class *loader_record(Thread *t, Loader *loader, Class *class) {
    Utf8 name = utf8_of(class->name);
    vm_lock();
    Class *first = table_get(&loader->classes, name);
    if (!first && constraints_admit(loader, class)) {
        table_put(&loader->classes, name, first = class);
    }
    vm_unlock();
    return first ? first
                 : THROW_NULL(t, "LinkageError",
                              "loader constraint violation: loader %s wants to load class %s. A different class with "
                              "the same name was previously loaded by another loader.",
                              loader_text(loader), class_text_name(class));
}

static Class *load_from_boot_path(Thread *t, Utf8 name) {
    AUTO_FREE char *text = vm_string(name.text, name.length);
    Definition definition = {.loader = &boot_loader, .name = text, .accepts_rival = true};
    Class *class = boot_path_find(name, &definition) ? class_define(t, &definition) : NULL;
    free((void *)definition.bytes.data);
    return class;
}

static Class *ask_loader(Thread *t, Loader *loader, Utf8 name) {
    jobject object = handle(t, loader->object.object);
    // Reflection's loaders have no classes of their own to find, and their parents know the answers.
    if (class_of(object->object) == LOADED(DelegatingClassLoader)) {
        return class_try_load(t, loader_of(get_ref(t, object, offsets.ClassLoader_parent)), name);
    }
    bool is_parallel = ref_at(object->object, offsets.ClassLoader_parallelLockMap);
    if (!is_parallel) {
        monitor_enter(t, object->object);
    }
    Class *class = is_parallel ? NULL : loader_find(loader, name);
    if (!class) {
        jstring java_name = string_new(t, dotted(name));
        jclass mirror = call_virtual(t, object, "loadClass", "(Ljava/lang/String;)Ljava/lang/Class;", java_name).l;
        class = mirror && !class_from(mirror)->primitive && utf8_is(name, class_from(mirror)->name) ? class_from(mirror)
                                                                                                    : NULL;
        class = class ? loader_record(t, loader, class) : NULL;
    }
    if (!is_parallel) {
        monitor_exit(t, object->object);
    }
    return class;
}

static Class *load_array(Thread *t, Loader *loader, Utf8 name) {
    if (!is_field_descriptor(name)) {
        return NULL;
    }
    Class *component = name.text[1] == '['   ? class_try_load(t, loader, (Utf8){name.text + 1, name.length - 1})
                       : name.text[1] == 'L' ? class_try_load(t, loader, (Utf8){name.text + 2, name.length - 3})
                                             : primitive_class(name.text[1]);
    return component ? class_array_of(t, component) : NULL;
}

Class *class_try_load(Thread *t, Loader *loader, Utf8 name) {
    if (name.length && name.text[0] == '[') {
        return load_array(t, loader, name);
    }
    Class *class = loader_find(loader, name);
    if (class || t->exception || name.length > CLASS_LIMIT) {
        return class;
    }
    HANDLE_SCOPE(t);
    return loader == &boot_loader ? load_from_boot_path(t, name) : ask_loader(t, loader, name);
}

Class *class_load(Thread *t, Loader *loader, Utf8 name) {
    Class *class = class_try_load(t, loader, name);
    if (!class && is_instance(t->exception, LOADED(ClassNotFoundException))) {
        throw_wrapped(t, "NoClassDefFoundError", format_text("%.*s", UTF8_ARGS(name)));
    }
    return class ? class : THROW_NULL(t, "NoClassDefFoundError", "%.*s", UTF8_ARGS(name));
}

Class *boot_class(Thread *t, const char *name) { return class_load(t, &boot_loader, utf8_of(name)); }

Class *class_for_type(Thread *t, Loader *loader, const char *descriptor) {
    uint32_t length = (uint32_t)(descriptor_next(descriptor) - descriptor);
    if (*descriptor == 'L') {
        return class_load(t, loader, (Utf8){descriptor + 1, length - 2});
    }
    return *descriptor == '[' ? class_load(t, loader, (Utf8){descriptor, length}) : primitive_class(*descriptor);
}

jobject parameter_mirrors(Thread *t, Loader *loader, const char *descriptor) {
    int32_t count = 0;
    for (const char *type = descriptor + 1; *type != ')'; type = descriptor_next(type)) {
        count++;
    }
    jarray mirrors = object_array_new(t, LOADED(Class), count);
    count = 0;
    for (const char *type = descriptor + 1; *type != ')' && !t->exception; type = descriptor_next(type)) {
        Class *class = class_for_type(t, loader, type);
        set_element(mirrors, count++, class ? &class->mirror : NULL);
    }
    return t->exception ? NULL : mirrors;
}

void loaders_unload(void) {
    constraints_drop_unmarked();
    for (Class **link = &all_classes; *link;) {
        Class *class = *link;
        if (class->is_marked) {
            link = &class->next;
            continue;
        }
        if (options.verbose_class && class_has_file(class)) {
            printf("[class,unload] %s\n", class_text_name(class));
            fflush(stdout);
        }
        *link = class->next;
        class_counts.unloaded += class_has_file(class);
        class_free(class);
    }
    for (Loader **link = &boot_loader.next; *link;) {
        Loader *loader = *link;
        if (loader->is_marked) {
            link = &loader->next;
            continue;
        }
        *link = loader->next;
        modules_free(loader);
        free(loader->classes.entries);
        free(loader);
    }
}
