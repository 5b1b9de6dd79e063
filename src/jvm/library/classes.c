// The functions behind java.lang.Class.
#include "jvm/class/loader.h"
#include "jvm/class/resolve.h"
#include "jvm/heap/heap.h"
#include "jvm/library/reflection.h"
#include "jvm/runtime/runtime.h"

// Defines a function that only looks at one class.
#define CLASS_QUERY(type, name, expression)                                                                            \
    JNIEXPORT type JVM_##name(JNIEnv *env, jclass mirror) {                                                            \
        ENTER(env);                                                                                                    \
        UNUSED Class *class = class_from(mirror);                                                                      \
        return (expression);                                                                                           \
    }

typedef VEC(Class *) ClassList;

// Frees the list.
static jobjectArray mirrors_of(Thread *t, ClassList *list) {
    jarray mirrors = object_array_new(t, LOADED(Class), (int32_t)list->count);
    for (uint32_t i = 0; i < list->count; i++) {
        set_element(mirrors, i, &list->items[i]->mirror);
    }
    free(list->items);
    return mirrors;
}

static jobjectArray direct_interfaces(Thread *t, const Class *class) {
    ClassList list = {0};
    for (uint32_t i = 0; i < class->direct_interface_count; i++) {
        LIST_PUSH(&list, class->interfaces[i]);
    }
    return mirrors_of(t, &list);
}

// An entry of InnerClasses, with pool indexes.
typedef struct {
    uint16_t inner;
    uint16_t outer;
    uint16_t name;
    uint16_t access;
} Nesting;

static bool nesting_at(const Class *class, uint32_t position, Nesting *nesting) {
    Bytes table = class_attribute(class, class->file.attributes, "InnerClasses");
    if (2 + 8 * (position + 1) > table.size) {
        return false;
    }
    const uint8_t *entry = table.data + 2 + 8 * position;
    *nesting = (Nesting){load_be16(entry), load_be16(entry + 2), load_be16(entry + 4), load_be16(entry + 6)};
    return true;
}

static bool names(const Class *holder, uint16_t index, const Class *class) {
    if (holder == class && index == class->file.this_class) { // a hidden class has another name
        return true;
    }
    return index && utf8_is(class_text(&holder->file, index), class->name);
}

// What `holder` says about `class`. It is all zero if it says nothing.
static Nesting find_nesting(const Class *holder, const Class *class) {
    Nesting nesting;
    for (uint32_t i = 0; nesting_at(holder, i, &nesting); i++) {
        if (names(holder, nesting.inner, class)) {
            return nesting;
        }
    }
    return (Nesting){0};
}

static bool check_nesting(Thread *t, const Class *outer, const Class *inner, bool is_member) {
    Nesting nesting = find_nesting(outer, inner);
    return (nesting.inner && (!is_member || names(outer, nesting.outer, outer))) ||
           THROW(t, "IncompatibleClassChangeError", "%s and %s disagree on InnerClasses attribute",
                 class_text_name(outer), class_text_name(inner));
}

static jint modifiers_of(Class *class) {
    Class *element = class_element(class);
    Nesting nesting = find_nesting(element, element);
    jint flags = (nesting.inner ? nesting.access : element->access) & CLASS_MODIFIERS;
    flags |= flags & ACC_INTERFACE ? ACC_ABSTRACT : 0;
    return class == element ? flags : (flags & (ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED)) | ACC_ABSTRACT | ACC_FINAL;
}

static jobjectArray declared_classes(Thread *t, Class *class) {
    ClassList list = {0};
    Nesting nesting;
    for (uint32_t i = 0; nesting_at(class, i, &nesting); i++) {
        Class *inner = names(class, nesting.outer, class) ? resolve_class(t, class, nesting.inner) : NULL;
        if (inner) {
            LIST_PUSH(&list, inner);
        }
    }
    return mirrors_of(t, &list);
}

static jclass declaring_class(Thread *t, Class *class) {
    Nesting nesting = find_nesting(class, class);
    Bytes enclosing = class_attribute(class, class->file.attributes, "EnclosingMethod");
    uint16_t index = nesting.outer ? nesting.outer : nesting.inner && enclosing.data ? load_be16(enclosing.data) : 0;
    Class *outer = index ? resolve_class(t, class, index) : NULL;
    return outer && check_nesting(t, outer, class, nesting.outer) && nesting.outer ? mirror_of(t, outer) : NULL;
}

static jstring simple_name(Thread *t, const Class *class) {
    Nesting nesting = find_nesting(class, class);
    return nesting.name ? string_interned(t, class_utf8(&class->file, nesting.name)) : NULL;
}

// The class, and the name and descriptor of the method if there is one.
static jobjectArray enclosing_method(Thread *t, Class *class) {
    Bytes enclosing = class_attribute(class, class->file.attributes, "EnclosingMethod");
    if (!enclosing.data) {
        return NULL;
    }
    uint16_t method = load_be16(enclosing.data + 2);
    jarray info = object_array_new(t, LOADED(Object), 3);
    set_element(info, 0, mirror_of(t, resolve_class(t, class, load_be16(enclosing.data))));
    for (uint32_t i = 0; method && i < 2; i++) {
        set_element(info, i + 1, string_from_utf8(t, class_utf8(&class->file, class_link(&class->file, method, i))));
    }
    return info;
}

// Adds the classes in an attribute that can be resolved, and that belong to the nest if one is given.
static jobjectArray listed_classes(Thread *t, Class *class, const char *attribute, Class *nest) {
    Bytes indexes = class_attribute(class, class->file.attributes, attribute);
    ClassList list = {0};
    if (nest) {
        LIST_PUSH(&list, nest);
    }
    for (size_t at = 2; at < indexes.size; at += 2) {
        Class *member = resolve_class(t, class, load_be16(indexes.data + at));
        if (member && class_has_file(member) && (!nest || class_nest_host(t, member) == nest)) {
            LIST_PUSH(&list, member);
        }
        bool is_fatal = is_instance(t->exception, LOADED(OutOfMemoryError)) ||
                        is_instance(t->exception, LOADED(StackOverflowError));
        t->exception = is_fatal ? t->exception : NULL;
    }
    return indexes.data || nest ? mirrors_of(t, &list) : NULL;
}

static jobjectArray nest_members(Thread *t, Class *class) {
    Class *host = class_nest_host(t, class);
    return host ? listed_classes(t, host, "NestMembers", host) : NULL;
}

static jobject constant_pool(Thread *t, Class *class) {
    jobject pool = class_has_file(class) ? instantiate(t, boot_class(t, "jdk/internal/reflect/ConstantPool")) : NULL;
    set_named_ref(pool, "constantPoolOop", &class->mirror);
    return pool;
}

static jobjectArray signers_of(Thread *t, jclass mirror) {
    jobject signers = get_ref(t, mirror, offsets.Class_vm_signers);
    return signers ? handle(t, object_clone(t, signers)) : NULL;
}

CLASS_QUERY(jstring, InitClassName, class_java_name(t, class))
CLASS_QUERY(jobjectArray, GetClassInterfaces, direct_interfaces(t, class))
CLASS_QUERY(jboolean, IsInterface, class_is_interface(class))
CLASS_QUERY(jboolean, IsArrayClass, class_is_array(class))
CLASS_QUERY(jboolean, IsPrimitiveClass, class->primitive != 0)
CLASS_QUERY(jboolean, IsHiddenClass, class->is_hidden)
CLASS_QUERY(jboolean, IsRecord, class_is_record(class))
CLASS_QUERY(jint, GetClassModifiers, modifiers_of(class))
CLASS_QUERY(jint, GetClassAccessFlags, class_is_array(class) ? 0 : class->access &(CLASS_MODIFIERS | ACC_SUPER))
CLASS_QUERY(jobjectArray, GetClassSigners, signers_of(t, mirror))
CLASS_QUERY(jobject, GetProtectionDomain, get_ref(t, &class_element(class)->mirror, offsets.Class_vm_domain))
CLASS_QUERY(jobjectArray, GetDeclaredClasses, declared_classes(t, class))
CLASS_QUERY(jclass, GetDeclaringClass, declaring_class(t, class))
CLASS_QUERY(jstring, GetSimpleBinaryName, simple_name(t, class))
CLASS_QUERY(jobjectArray, GetEnclosingMethodInfo, enclosing_method(t, class))
CLASS_QUERY(jstring, GetClassSignature, attribute_text(t, class, class->file.attributes, "Signature"))
CLASS_QUERY(jbyteArray, GetClassAnnotations,
            attribute_bytes(t, class, class->file.attributes, "RuntimeVisibleAnnotations"))
CLASS_QUERY(jbyteArray, GetClassTypeAnnotations,
            attribute_bytes(t, class, class->file.attributes, "RuntimeVisibleTypeAnnotations"))
CLASS_QUERY(jobject, GetClassConstantPool, constant_pool(t, class))
CLASS_QUERY(jclass, GetNestHost, mirror_of(t, class_nest_host(t, class)))
CLASS_QUERY(jobjectArray, GetNestMembers, nest_members(t, class))
CLASS_QUERY(jobjectArray, GetPermittedSubclasses, listed_classes(t, class, "PermittedSubclasses", NULL))

JNIEXPORT void JVM_SetClassSigners(JNIEnv *env, jclass mirror, jobjectArray signers) {
    ENTER(env);
    if (class_has_file(class_from(mirror))) {
        set_ref(mirror, offsets.Class_vm_signers, signers);
    }
}

JNIEXPORT jboolean JVM_AreNestMates(JNIEnv *env, jclass a, jclass b) {
    ENTER(env);
    const Class *host = class_nest_host(t, class_from(a));
    return host && host == class_nest_host(t, class_from(b));
}

// How closely a rule fits a class: 0 for not at all, more for a deeper package, and most for the class itself.
static size_t rule_fit(const AssertionRule *rule, const char *name) {
    size_t length = strlen(rule->name);
    if (!rule->is_package) {
        return strcmp(rule->name, name) == 0 ? SIZE_MAX : 0;
    }
    return (length ? strncmp(rule->name, name, length) == 0 && name[length] == '.' : !strchr(name, '.')) ? length + 1
                                                                                                         : 0;
}

JNIEXPORT jboolean JVM_DesiredAssertionStatus(JNIEnv *env, UNUSED jclass unused, jclass mirror) {
    ENTER(env);
    const Class *class = class_from(mirror);
    bool enabled = class->loader == &boot_loader ? options.system_assertions : options.user_assertions;
    size_t best = 1;
    VEC_EACH(rule, &options.assertions) {
        size_t fit = rule_fit(rule, class_text_name(class));
        enabled = fit >= best ? rule->enabled : enabled;
        best = fit > best ? fit : best;
    }
    return enabled && class_has_file(class);
}

static void set_rules(Thread *t, jobject directives, bool are_packages, const char *names_field,
                      const char *values_field) {
    int32_t count = 0;
    VEC_EACH(rule, &options.assertions) {
        count += rule->is_package == are_packages;
    }
    jarray rule_names = object_array_new(t, LOADED(String), count);
    jarray values = value_array_new(t, 'Z', count);
    count = 0;
    VEC_EACH(rule, &options.assertions) {
        if (values && rule->is_package == are_packages) {
            ELEMENTS(bool, values->object)[count] = rule->enabled;
            set_element(rule_names, count++, string_new(t, rule->name));
        }
    }
    set_named_ref(directives, names_field, rule_names);
    set_named_ref(directives, values_field, values);
}

JNIEXPORT jobject JVM_AssertionStatusDirectives(JNIEnv *env, UNUSED jclass unused) {
    ENTER(env);
    Class *class = boot_class(t, "java/lang/AssertionStatusDirectives");
    jobject directives = instantiate(t, class);
    set_rules(t, directives, false, "classes", "classEnabled");
    set_rules(t, directives, true, "packages", "packageEnabled");
    if (directives) {
        AT(bool, directives->object, field_offset(class, "deflt")) = options.user_assertions;
    }
    return directives;
}
