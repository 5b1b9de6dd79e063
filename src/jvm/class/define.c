// Making classes: from class files (JVMS 5.3.5), for arrays, and for the primitive types.
#include "classfile/check.h"
#include "classfile/descriptor.h"
#include "jvm/class/archive.h"
#include "jvm/class/loader.h"
#include "jvm/class/resolve.h"
#include "jvm/heap/heap.h"
#include "jvm/interpreter/code.h"
#include "jvm/jit/jit.h"
#include "jvm/runtime/runtime.h"

#include <inttypes.h>

// A class whose supertypes this thread is loading.
typedef struct PendingClass {
    const Loader *loader;
    Utf8 name;
    const struct PendingClass *outer;
} PendingClass;

enum { PREVIEW_MINOR_VERSION = 0xffff };

static const char primitive_types[] = "ZBCSIJFDV";
static Class *primitive_classes[sizeof primitive_types];

jclass mirror_of(Thread *t, const Class *class) { return class ? handle(t, class->mirror.object) : NULL; }

Class *primitive_class(char type) { return primitive_classes[strchr(primitive_types, type) - primitive_types]; }

Class *primitive_array_class(char type) { return primitive_class(type)->array_class; }

static Class *new_class(Thread *t, uint32_t vtable_count) {
    Class *class = class_new(vtable_count);
    if (!class) {
        heap_collect(t);
        class = class_new(vtable_count);
    }
    if (!class) {
        throw_out_of_memory(t, "Metaspace");
    }
    return class;
}

static void *class_copy(Class *class, const void *data, size_t size) {
    return memcpy(class_alloc(class, size + 1, 1), data, size);
}

// From here on the collector frees the class, once nothing reaches the mirror.
static jclass make_mirror(Thread *t, Class *class) {
    class_lay_out_statics(class);
    Object *mirror = heap_allocate(t, LOADED(Class), class->mirror_size);
    if (!mirror) {
        class_free(class);
        return NULL;
    }
    AT(uint32_t, mirror, offsets.Class_vm_class) = class_encode(class);
    AT(uint32_t, mirror, offsets.Class_vm_size) = class->mirror_size;
    ref_store(&AT(Ref, mirror, offsets.Class_classLoader), class->loader->object.object);
    ref_store(&AT(Ref, mirror, offsets.Class_componentType), class->component ? class->component->mirror.object : NULL);
    vm_lock();
    ref_store(&AT(Ref, mirror, offsets.Class_module), module_object(class_module(class)));
    cell_set(&class->mirror, mirror);
    class->next = all_classes;
    all_classes = class;
    class_counts.loaded += class_has_file(class);
    vm_unlock();
    return handle(t, mirror);
}

static void keep_in_loader(Class *class) {
    vm_lock();
    class->next_in_loader = class->loader->defined;
    class->loader->defined = class;
    vm_unlock();
}

static bool check_version(Thread *t, const char *name, uint8_t *bytes, size_t size) {
    if (size < 8 || load_be32(bytes) != CLASS_MAGIC) {
        return size < 4 || load_be32(bytes) == CLASS_MAGIC
                   ? THROW(t, "ClassFormatError", "Truncated class file")
                   : THROW(t, "ClassFormatError", "Incompatible magic value %u in class file %s", load_be32(bytes),
                           name);
    }
    unsigned minor = load_be16(bytes + 4);
    unsigned major = load_be16(bytes + 6);
    if (major > CLASS_VERSION) {
        return THROW(t, "UnsupportedClassVersionError",
                     "%s has been compiled by a more recent version of the Java Runtime (class file version %u.%u), "
                     "this version of the Java Runtime only recognizes class file versions up to %d.0",
                     name, major, minor, CLASS_VERSION);
    }
    if (major == CLASS_VERSION && minor == PREVIEW_MINOR_VERSION) {
        bytes[4] = bytes[5] = 0; // previews change no rule of the format
        return options.enable_preview || THROW(t, "UnsupportedClassVersionError",
                                               "Preview features are not enabled for %s (class file version %u.%u). "
                                               "Try running with '--enable-preview'",
                                               name, major, minor);
    }
    return (major >= JAVA_1 && (major < JAVA_12 || minor == 0)) ||
           THROW(t, "UnsupportedClassVersionError",
                 "%s (class file version %u.%u) was compiled with an invalid version", name, major, minor);
}

static bool parse(Thread *t, const Definition *definition, Arena *arena, uint8_t *bytes, ClassFile *file) {
    const char *name = definition->name ? definition->name : "<Unknown>";
    Error error = {0};
    if (!check_version(t, name, bytes, definition->bytes.size)) {
        return false;
    }
    if (!class_parse(file, arena, (Bytes){bytes, definition->bytes.size}, &error) ||
        (!definition->is_trusted && !class_check(file, &error))) {
        return strstr(error.message, "truncated")
                   ? THROW(t, "ClassFormatError", "Truncated class file")
                   : THROW(t, strstr(error.message, "ACC_MODULE") ? "NoClassDefFoundError" : "ClassFormatError",
                           "%s in class file %s", error.message, name);
    }
    Utf8 own_name = class_text(file, file->this_class);
    if (file->major_version >= JAVA_9 && file->access & ACC_MODULE) {
        return THROW(t, "NoClassDefFoundError", "%s is not a class because access_flag ACC_MODULE is set", name);
    }
    if (definition->name && !definition->is_hidden && !utf8_is(own_name, name)) {
        return THROW(t, "NoClassDefFoundError", "%s (wrong name: %.*s)", name, UTF8_ARGS(own_name));
    }
    if (own_name.length > 5 && memcmp(own_name.text, "java/", 5) == 0 && !loader_is_builtin(definition->loader)) {
        own_name.length = (uint32_t)((const char *)memrchr(own_name.text, '/', own_name.length) - own_name.text);
        return THROW(t, "SecurityException", "Prohibited package name: %s", dotted(own_name));
    }
    return true;
}

// The superclass comes last.
static bool load_supertypes(Thread *t, const Definition *definition, const ClassFile *file, Class **supertypes) {
    Loader *loader = definition->loader;
    PendingClass pending = {loader, class_text(file, file->this_class), t->defining};
    for (const PendingClass *outer = t->defining; outer; outer = outer->outer) {
        if (outer->loader == loader && utf8_equal(outer->name, pending.name)) {
            return THROW(t, "ClassCircularityError", "%.*s", UTF8_ARGS(pending.name));
        }
    }
    if (file->super_class && utf8_equal(class_text(file, file->super_class), pending.name) && !definition->is_hidden) {
        return THROW(t, "ClassCircularityError", "%.*s", UTF8_ARGS(pending.name));
    }
    t->defining = &pending;
    for (uint32_t i = 0; i < file->interface_count && frames_reserve(t) && !t->exception; i++) {
        supertypes[i] = class_load(t, loader, class_text(file, class_interface(file, i)));
    }
    if (file->super_class && frames_reserve(t) && !t->exception) {
        supertypes[file->interface_count] = class_load(t, loader, class_text(file, file->super_class));
    }
    t->defining = pending.outer;
    return !t->exception;
}

static bool is_permitted(Class *class, const Class *sealed) {
    return class_module(class) == class_module(sealed) &&
           (class->access & ACC_PUBLIC || class_same_package(class, sealed)) &&
           class_lists(sealed, "PermittedSubclasses", class->name);
}

static bool check_supertype(Thread *t, Class *class, Class *super, bool is_superclass) {
    const char *problem = NULL;
    if (class_is_interface(super) == is_superclass) {
        problem = is_superclass ? "class %s has interface %s as super class"
                                : "class %s can not implement %s, because it is not an interface";
    } else if (super->access & ACC_FINAL) {
        problem = "class %s cannot inherit from final class %s";
    } else if (class_attribute(super, super->file.attributes, "PermittedSubclasses").data &&
               !is_permitted(class, super)) {
        problem = is_superclass               ? "class %s cannot inherit from sealed class %s"
                  : class_is_interface(class) ? "class %s cannot extend sealed interface %s"
                                              : "class %s cannot implement sealed interface %s";
    }
    if (problem) {
        return THROW(t, "IncompatibleClassChangeError", problem, class_text_name(class), class_text_name(super));
    }
    if (is_superclass && LOADED(MagicAccessorImpl) && class_is_subtype(super, LOADED(MagicAccessorImpl))) {
        return class->is_trusted || class->loader == &boot_loader ||
               THROW(t, "IllegalAccessError", "class %s loaded by %s cannot access jdk/internal/reflect superclass %s",
                     class_text_name(class), loader_text(class->loader), class_text_name(super));
    }
    return class_is_accessible(class, super) ||
           THROW(t, "IllegalAccessError", "class %s cannot access its %s %s (%s)", class_text_name(class),
                 !is_superclass                 ? "superinterface"
                 : super->access & ACC_ABSTRACT ? "abstract superclass"
                                                : "superclass",
                 class_text_name(super), class_places_text(class, super));
}

static bool check_supertypes(Thread *t, Class *class) {
    bool valid = !class->super || check_supertype(t, class, class->super, true);
    for (uint32_t i = 0; valid && i < class->direct_interface_count; i++) {
        valid = check_supertype(t, class, class->interfaces[i], false);
    }
    return valid;
}

static void add_members(Class *class) {
    const ClassFile *file = &class->file;
    class->fields = class_alloc(class, file->fields.count, sizeof(Field));
    class->methods = class_alloc(class, file->methods.count, sizeof(Method));
    for (uint32_t i = 0; i < file->fields.count; i++) {
        const ClassMember *member = &file->fields.items[i];
        class->fields[i] =
            (Field){class, member, 0, member->access, type_of(class_utf8(file, member->descriptor).text)};
    }
    for (uint32_t i = 0; i < file->methods.count; i++) {
        const ClassMember *member = &file->methods.items[i];
        method_start(&class->methods[i], class, class_utf8(file, member->name), class_utf8(file, member->descriptor),
                     class_method_access(file, member));
    }
}

void method_start(Method *method, Class *owner, Utf8 name, Utf8 descriptor, uint16_t access) {
    const char *result = NULL;
    uint32_t slots = descriptor_parameter_slots(descriptor.text, &result) + !(access & ACC_STATIC);
    *method = (Method){.entry = &prepare_stub,
                       .code = jit_interpreter_entry(),
                       .owner = owner,
                       .name_text = name.text,
                       .descriptor_text = descriptor.text,
                       .vtable_index = NO_VTABLE_INDEX,
                       .name_length = name.length,
                       .descriptor_length = descriptor.length,
                       .access = access,
                       .argument_slots = slots,
                       .result_type = type_of(result)};
}

static Shape shape_of(const Class *class, KnownClass known) {
    switch (known) {
    case KNOWN_Class: return SHAPE_MIRROR;
    case KNOWN_ClassLoader: return SHAPE_LOADER;
    case KNOWN_SoftReference: return SHAPE_SOFT;
    case KNOWN_Reference:
    case KNOWN_WeakReference: return SHAPE_WEAK;
    case KNOWN_FinalReference: return SHAPE_FINAL;
    case KNOWN_PhantomReference: return SHAPE_PHANTOM;
    default: return class->super ? class->super->shape : SHAPE_PLAIN;
    }
}

static bool has_finalizer(const Class *class) {
    const Method *method = method_declared(class, utf8_of("finalize"), utf8_of("()V"));
    ClassCode code;
    if (!method || method->vtable_index == NO_VTABLE_INDEX) {
        return class->super && class->super->has_finalizer;
    }
    return !class_method_code(&class->file, method_member(method), &code) || code.instructions.size > 1;
}

static void adopt_file(Class *class, const Definition *definition, const ClassFile *file) {
    class->file = *file;
    class->archived = definition->archived;
    class->is_permanent = !definition->is_weak && loader_is_builtin(definition->loader);
    if (!class->archived) {
        class->file.pool = class_copy(class, file->pool, file->pool_count * sizeof *file->pool);
        class->file.fields.items = class_copy(class, file->fields.items, file->fields.count * sizeof(ClassMember));
        class->file.methods.items = class_copy(class, file->methods.items, file->methods.count * sizeof(ClassMember));
    }
    Utf8 name =
        definition->is_hidden && definition->name ? utf8_of(definition->name) : class_text(file, file->this_class);
    class->package = package_for_class(definition->loader, name);
    if (definition->is_hidden) {
        name = utf8_of(format_text("%.*s+0x%016" PRIx32, UTF8_ARGS(name), class_encode(class)));
    }
    class->name = class_copy(class, name.text, name.length);
    class->loader = definition->loader;
    class->access = file->access | (file->access & ACC_INTERFACE ? ACC_ABSTRACT : 0);
    class->is_hidden = definition->is_hidden;
    class->is_weak = definition->is_weak;
    class->is_trusted = definition->is_trusted;
    class->nest_host = definition->nest_host;
}

static Class *derive(Thread *t, const Definition *definition, const ClassFile *file, KnownClass *known) {
    AUTO_FREE Class **supertypes = vm_alloc(file->interface_count + 1, sizeof(Class *));
    if (!load_supertypes(t, definition, file, supertypes)) {
        return NULL;
    }
    Class *super = supertypes[file->interface_count];
    Class *class = new_class(t, class_vtable_bound(file, super));
    if (!class) {
        return NULL;
    }
    adopt_file(class, definition, file);
    class_set_supertypes(class, super, supertypes, file->interface_count);
    add_members(class);
    if (!check_supertypes(t, class) || !class_build_vtable(t, class)) {
        class_free(class);
        return NULL;
    }
    *known = class->loader == &boot_loader ? known_find(class->name) : KNOWN_COUNT;
    class->shape = shape_of(class, *known);
    class->has_finalizer = has_finalizer(class);
    class_lay_out_instance(class, *known);
    return class;
}

static Class *publish(Thread *t, const Definition *definition, Class *class) {
    if (LOADED(Class)) { // otherwise classes_boot makes the mirror
        jclass mirror = make_mirror(t, class);
        if (!mirror) {
            return NULL;
        }
        set_ref(mirror, offsets.Class_vm_domain, definition->domain);
        set_ref(mirror, offsets.Class_classData, definition->class_data);
    }
    jit_admit_class(t, class);
    Class *first = class->is_hidden ? class : loader_record(t, class->loader, class);
    if (first && first != class && !definition->accepts_rival) {
        return THROW_NULL(t, "LinkageError", "loader %s attempted duplicate %s definition for %s.",
                          loader_text(class->loader),
                          class_is_interface(class)      ? "interface"
                          : class->access & ACC_ABSTRACT ? "abstract class"
                                                         : "class",
                          class_text_name(class));
    }
    if (first == class && !class->is_weak) {
        keep_in_loader(class);
    }
    if (first == class && options.verbose_class) {
        printf("[class,load] %s source: %s\n", class_text_name(class),
               class->archived      ? "archive"
               : definition->source ? definition->source
                                    : "memory");
        fflush(stdout);
    }
    return first;
}

// The JDK's own classes need no checks, and those that reflection generates wouldn't pass them.
static bool is_trusted(const Definition *given) {
    const Object *loader = given->loader->object.object;
    return loader && class_of(loader) == LOADED(DelegatingClassLoader)
               ? true
               : (!loader || given->is_trusted) && !options.verify_library;
}

Class *class_define(Thread *t, const Definition *given) {
    Definition *definition = &(Definition){0};
    *definition = *given;
    definition->is_trusted = is_trusted(given);
    Arena arena = {0};
    const ArchivedClass *archived = definition->archived;
    ClassFile file = archived ? archived->file : (ClassFile){0};
    KnownClass known = KNOWN_COUNT;
    Class holder = {0}; // of the bytes, until there is a class
    uint8_t *bytes = archived ? NULL : class_copy(&holder, definition->bytes.data, definition->bytes.size);
    Class *class = archived || parse(t, definition, &arena, bytes, &file) ? derive(t, definition, &file, &known) : NULL;
    arena_free(&arena);
    class_move_memory(&holder, class);
    if (class && definition->is_in_boot_image) {
        class->image_bytes = archived ? archived->bytes : (Bytes){bytes, definition->bytes.size};
    }
    if (class && known != KNOWN_COUNT) {
        known_note_offsets(known, class);
    }
    class = class ? publish(t, definition, class) : NULL;
    if (class && known != KNOWN_COUNT) {
        STORE_RELEASE(known_classes[known], class);
    }
    return class;
}

Class *class_array_of(Thread *t, Class *component) {
    Class *class = LOAD_ACQUIRE(component->array_class);
    if (class) {
        return class;
    }
    if (component->primitive == 'V' || strspn(component->name, "[") == DIMENSION_LIMIT) {
        return THROW_NULL(t, "IllegalArgumentException", NULL);
    }
    HANDLE_SCOPE(t);
    mirror_of(t, component);
    if (!(class = new_class(t, LOADED(Object)->vtable_count))) {
        return NULL;
    }
    const char *name = component->primitive ? format_text("[%c", component->primitive)
                                            : format_text(class_is_array(component) ? "[%s" : "[L%s;", component->name);
    class->name = class_copy(class, name, strlen(name));
    class->component = component;
    class->shape = component->primitive ? SHAPE_VALUE_ARRAY : SHAPE_REF_ARRAY;
    class->element_shift = __builtin_ctz(type_size(class_type(component)));
    class->access = (component->access & ACC_PUBLIC) | ACC_ABSTRACT | ACC_FINAL;
    class->loader = component->loader;
    class->package = component->package;
    class->state = CLASS_INITIALIZED;
    class_set_supertypes(class, LOADED(Object), (Class *[]){LOADED(Cloneable), LOADED(Serializable)}, 2);
    class_build_vtable(t, class);
    Class *first = NULL;
    return !make_mirror(t, class) ? NULL : COMPARE_AND_SET(component->array_class, first, class) ? class : first;
}

static void make_primitive(Thread *t, size_t index) {
    Class *class = primitive_classes[index] = new_class(t, 0);
    class->primitive = primitive_types[index];
    class->name = primitive_name(class->primitive);
    class->access = ACC_PUBLIC | ACC_ABSTRACT | ACC_FINAL;
    class->loader = &boot_loader;
    class->state = CLASS_INITIALIZED;
    class_set_supertypes(class, NULL, NULL, 0);
    make_mirror(t, class);
    keep_in_loader(class);
    if (class->primitive != 'V') {
        class_array_of(t, class);
    }
}

void classes_boot(Thread *t) {
    HANDLE_SCOPE(t);
    KNOWN(t, Class);
    for (Class *class = boot_loader.defined; class; class = class->next_in_loader) {
        make_mirror(t, class);
    }
    KNOWN(t, Cloneable);
    for (size_t i = 0; primitive_types[i]; i++) {
        make_primitive(t, i);
    }
    KNOWN(t, String);
    KNOWN(t, Throwable);
    KNOWN(t, ClassLoader);
    KNOWN(t, Module);
}
