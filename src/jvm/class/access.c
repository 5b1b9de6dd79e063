// Who may use which classes and members.
#include "jvm/class/loader.h"
#include "jvm/class/resolve.h"
#include "jvm/runtime/monitor.h"
#include "jvm/runtime/runtime.h"

// The classes that reflection generates may use anything.
static bool is_exempt(Class *from) {
    return LOADED(MagicAccessorImpl) && class_is_subtype(from, LOADED(MagicAccessorImpl));
}

bool class_is_accessible(Class *from, Class *target) {
    target = class_element(target);
    if (target->primitive || class_same_package(from, target) || is_exempt(from)) {
        return true;
    }
    const Module *module = class_module(from);
    return target->access & ACC_PUBLIC &&
           (module == class_module(target) ||
            (module_reads(module, class_module(target)) && package_is_exported_to(target->package, module)));
}

static const char *module_text(Thread *t, const Module *module) {
    Object *object = module_object(module);
    return module->name ? format_text("module %s", module->name)
                        : format_text("unnamed module @0x%08x", object ? identity_hash(t, object) : 0);
}

bool check_class_accessible(Thread *t, Class *from, Class *target) {
    if (class_is_accessible(from, target)) {
        return true;
    }
    target = class_element(target);
    if (!(target->access & ACC_PUBLIC)) {
        return THROW(t, "IllegalAccessError", "failed to access class %s from class %s (%s)", class_text_name(target),
                     class_text_name(from), class_places_text(target, from));
    }
    const char *user = module_text(t, class_module(from));
    const char *owner = module_text(t, class_module(target));
    const char *reason =
        module_reads(class_module(from), class_module(target))
            ? format_text("%s does not export %s to %s", owner, dotted(utf8_of(target->package->name)), user)
            : format_text("%s does not read %s", user, owner);
    return THROW(t, "IllegalAccessError", "class %s (in %s) cannot access class %s (in %s) because %s",
                 class_text_name(from), user, class_text_name(target), owner, reason);
}

bool class_lists(const Class *class, const char *attribute, const char *name) {
    Bytes list = class_attribute(class, class->file.attributes, attribute);
    for (size_t at = 2; at + 2 <= list.size; at += 2) {
        if (utf8_is(class_text(&class->file, load_be16(list.data + at)), name)) {
            return true;
        }
    }
    return false;
}

Class *class_nest_host(Thread *t, Class *class) {
    Class *host = LOAD_ACQUIRE(class->nest_host);
    if (host) {
        return host;
    }
    Bytes attribute = class->is_hidden ? (Bytes){0} : class_attribute(class, class->file.attributes, "NestHost");
    host = attribute.data ? resolve_class(t, class, load_be16(attribute.data)) : NULL;
    if (is_instance(t->exception, LOADED(OutOfMemoryError)) || is_instance(t->exception, LOADED(StackOverflowError))) {
        return NULL;
    }
    t->exception = NULL;
    bool is_valid = host && class_same_package(host, class) && class_lists(host, "NestMembers", class->name);
    STORE_RELEASE(class->nest_host, is_valid ? host : class);
    return class->nest_host;
}

bool member_is_accessible(Thread *t, Class *from, Class *named, Class *owner, uint16_t access) {
    if (access & ACC_PUBLIC || from == owner || is_exempt(from)) {
        return true;
    }
    if (access & ACC_PRIVATE) {
        Class *host = class_nest_host(t, from);
        return host && host == class_nest_host(t, owner);
    }
    return class_same_package(from, owner) ||
           (access & ACC_PROTECTED && !class_is_interface(from) && class_is_subtype(from, owner) &&
            (access & ACC_STATIC || class_is_subtype(from, named) || class_is_subtype(named, from)));
}
