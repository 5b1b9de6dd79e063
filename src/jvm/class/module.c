// Modules and run-time packages.
#include "jvm/class/loader.h"
#include "jvm/vm.h"

Module base_module = {.id = 2, .name = "java.base", .loader = &boot_loader};
bool modules_are_booted;

void module_start(Module *module, Loader *loader) {
    static uint32_t last_id = 2;
    module->id = ++last_id;
    module->loader = loader;
}

Object *module_object(const Module *module) {
    const Object *loader = module->loader->object.object;
    return !module->name && loader ? ref_at(loader, offsets.ClassLoader_unnamedModule) : deref(module->object);
}

Module *class_module(const Class *class) { return class->package ? class->package->module : &base_module; }

Package *package_find(Loader *loader, Utf8 name) {
    vm_lock();
    Package *package = table_get(&loader->packages, name);
    vm_unlock();
    return package;
}

Package *package_ensure(Module *module, Utf8 name) {
    vm_lock();
    Package *package = table_get(&module->loader->packages, name);
    if (!package) {
        package = vm_alloc(1, sizeof *package);
        *package = (Package){.name = vm_string(name.text, name.length), .module = module};
        table_put(&module->loader->packages, (Utf8){package->name, name.length}, package);
    }
    vm_unlock();
    return package;
}

Utf8 package_name_of(Utf8 class_name) {
    const char *slash = memrchr(class_name.text, '/', class_name.length);
    return (Utf8){class_name.text, slash ? (uint32_t)(slash - class_name.text) : 0};
}

Package *package_for_class(Loader *loader, Utf8 class_name) {
    bool is_early = loader == &boot_loader && !base_module.object;
    Package *package = package_ensure(is_early ? &base_module : &loader->unnamed, package_name_of(class_name));
    package->has_classes = true;
    return package;
}

static bool lists(const U32Vec *ids, const Module *module) {
    bool found = false;
    vm_lock();
    VEC_EACH(id, ids) {
        found |= *id == module->id;
    }
    vm_unlock();
    return found;
}

bool module_reads(const Module *from, const Module *to) {
    return from == to || !from->name || to == &base_module || (!to->name && from->reads_all_unnamed) ||
           lists(&from->reads, to);
}

bool package_is_exported_to(const Package *package, const Module *to) {
    const Module *from = package->module;
    return from == to || !from->name || from->is_open || package->is_exported ||
           (!to->name && package->is_exported_to_unnamed) || lists(&package->exported_to, to);
}

void modules_free(Loader *loader) {
    TABLE_EACH(entry, &loader->packages) {
        Package *package = entry->value;
        free(package->exported_to.items);
        free(package->name);
        free(package);
    }
    free(loader->packages.entries);
    for (Module *module = loader->modules, *next = NULL; module; module = next) {
        next = module->next;
        free(module->name);
        free(module->version);
        free(module->location);
        free(module->reads.items);
        free(module);
    }
    for (OwnedCell *cell = loader->cells, *next = NULL; cell; cell = next) {
        next = cell->next;
        free(cell);
    }
}
