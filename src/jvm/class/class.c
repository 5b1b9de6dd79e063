// Memory for classes, subtyping, and looking up members.
#include "jvm/class/loader.h"
#include "jvm/heap/heap.h"

enum {
    CLASS_SPACE_SIZE = sizeof(void *) == 8 ? 1 << 30 : 1 << 26,
    LASTING_SPACE_SIZE = CLASS_SPACE_SIZE / 4,
    SMALLEST_CLASS_SHIFT = 6,
    SIZE_CLASSES = 256
};

typedef struct Block {
    _Alignas(8) struct Block *next;
} Block;

Class *all_classes;

// Class structs come from one low range, so that their addresses fit in 32 bits.
static struct {
    char *next;
    char *end;
    char *lasting; // memory for classes that are never unloaded
    size_t lasting_size;
    Class *unused[SIZE_CLASSES]; // by size; the last list has all that are bigger
} class_space;

static Selection *no_selections[SELECTION_BUCKETS];

static Class **unused_list(uint32_t size) {
    uint32_t units = size >> SMALLEST_CLASS_SHIFT;
    return &class_space.unused[units < SIZE_CLASSES ? units : SIZE_CLASSES - 1];
}

Class *class_new(uint32_t vtable_count) {
    uint32_t size = (uint32_t)align_up(sizeof(Class) + vtable_count * sizeof(Method *), 1 << SMALLEST_CLASS_SHIFT);
    vm_lock();
    if (!class_space.next && (class_space.next = vm_reserve_below(CLASS_SPACE_SIZE, (uint64_t)1 << 32))) {
        class_space.end = class_space.next + CLASS_SPACE_SIZE;
        class_space.lasting = vm_reserve(LASTING_SPACE_SIZE);
    }
    Class **unused = unused_list(size);
    Class *class = *unused;
    if (class && class->struct_size >= size) {
        *unused = class->next;
        size = class->struct_size;
        memset(class, 0, size);
    } else {
        class = size <= (size_t)(class_space.end - class_space.next) ? (Class *)class_space.next : NULL;
        class_space.next += class ? size : 0;
    }
    vm_unlock();
    if (class) {
        class->struct_size = size;
        class->selections = no_selections;
    }
    return class;
}

void class_move_memory(Class *from, Class *to) {
    for (Block *block = from->blocks, *next = NULL; block; block = next) {
        next = block->next;
        if (to) {
            block->next = to->blocks;
            to->blocks = block;
        } else {
            free(block);
        }
    }
}

void class_free(Class *class) {
    class_move_memory(class, NULL);
    vm_lock();
    class->next = *unused_list(class->struct_size);
    *unused_list(class->struct_size) = class;
    vm_unlock();
}

// Null once the space is used up.
static void *allocate_for_good(size_t size) {
    size = align_up(size, sizeof(Block));
    size_t start = LOAD_ACQUIRE(class_space.lasting_size);
    do {
        if (!class_space.lasting || size > LASTING_SPACE_SIZE - start) {
            return NULL;
        }
    } while (!COMPARE_AND_SET(class_space.lasting_size, start, start + size));
    return class_space.lasting + start;
}

void *class_alloc(Class *class, size_t count, size_t size) {
    void *lasting = class->is_permanent ? allocate_for_good(count * size) : NULL;
    if (lasting) {
        return lasting;
    }
    Block *block = vm_alloc(1, sizeof(Block) + count * size);
    block->next = LOAD_ACQUIRE(class->blocks);
    while (!COMPARE_AND_SET(class->blocks, block->next, block)) {
    }
    return block + 1;
}

void class_add_selection(Class *class, const Method *resolved, Method *selected) {
    Selection *selection = class_alloc(class, 1, sizeof *selection);
    vm_lock();
    if (class->selections == no_selections) {
        STORE_RELEASE(class->selections, class_alloc(class, SELECTION_BUCKETS, sizeof(Selection *)));
    }
    Selection **bucket = selection_bucket(class, resolved);
    *selection = (Selection){resolved, selected, *bucket};
    STORE_RELEASE(*bucket, selection);
    vm_unlock();
}

Cell *cell_list_add(OwnedCell **list, OwnedCell *cell, Object *object) {
    vm_lock();
    cell_set(&cell->cell, object);
    cell->next = *list;
    *list = cell;
    vm_unlock();
    return &cell->cell;
}

Cell *class_new_cell(Class *class, Object *object) {
    return cell_list_add(&class->cells, class_alloc(class, 1, sizeof(OwnedCell)), object);
}

static bool has_interface(const Class *class, const Class *interface) {
    for (uint32_t i = 0; i < class->interface_count; i++) {
        if (class->interfaces[i] == interface) {
            return true;
        }
    }
    return false;
}

static void inherit_interfaces(Class *class, const Class *from) {
    for (uint32_t i = 0; from && i < from->interface_count; i++) {
        if (!has_interface(class, from->interfaces[i])) {
            class->interfaces[class->interface_count++] = from->interfaces[i];
        }
    }
}

void class_set_supertypes(Class *class, Class *super, Class *const *interfaces, uint32_t count) {
    class->super = super;
    class->depth = super ? super->depth + 1 : 0;
    if (super) {
        memcpy(class->display, super->display, DISPLAY_SIZE * sizeof *class->display);
    }
    bool is_searched = class_is_interface(class) || class->shape == SHAPE_REF_ARRAY || class->depth >= DISPLAY_SIZE;
    class->display_index = is_searched ? DISPLAY_SIZE : class->depth;
    class->display[class->display_index] = class_encode(class);
    uint32_t bound = count + (super ? super->interface_count : 0);
    for (uint32_t i = 0; i < count; i++) {
        bound += interfaces[i]->interface_count;
    }
    class->interfaces = bound ? class_alloc(class, bound, sizeof(Class *)) : NULL;
    for (uint32_t i = 0; i < count; i++) {
        class->interfaces[i] = interfaces[i];
    }
    class->direct_interface_count = class->interface_count = count;
    for (uint32_t i = 0; i < count; i++) {
        inherit_interfaces(class, interfaces[i]);
    }
    inherit_interfaces(class, super);
}

static bool is_searched_subtype(const Class *class, const Class *target) {
    if (class_is_interface(target)) {
        return class == target || has_interface(class, target);
    }
    if (class_is_array(target)) {
        return class->shape == SHAPE_REF_ARRAY && class_is_subtype(class->component, target->component);
    }
    while (class->depth > target->depth) {
        class = class->super;
    }
    return class == target;
}

bool class_search_supertypes(Class *class, const Class *target) {
    bool found = is_searched_subtype(class, target);
    if (found) {
        __atomic_store_n(&class->display[DISPLAY_SIZE], class_encode(target), __ATOMIC_RELAXED);
    }
    return found;
}

Class *class_element(Class *class) {
    while (class->component) {
        class = class->component;
    }
    return class;
}

bool class_same_package(const Class *a, const Class *b) { return a->package == b->package; }

// In a class older than this, an attribute is neither checked nor heeded.
static uint16_t first_version(const char *name) {
    static const struct {
        const char *name;
        uint16_t version;
    } versions[] = {{"Signature", JAVA_5},    {"EnclosingMethod", JAVA_5}, {"NestHost", JAVA_11},
                    {"NestMembers", JAVA_11}, {"Record", JAVA_16},         {"PermittedSubclasses", JAVA_17}};
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        if (strcmp(versions[i].name, name) == 0) {
            return versions[i].version;
        }
    }
    return strstr(name, "Annotation") ? JAVA_5 : JAVA_1;
}

Bytes class_attribute(const Class *class, ClassAttributes attributes, const char *name) {
    Bytes content;
    bool found = class_attributes_find(&class->file, &attributes, name, &content);
    return found && class->file.major_version >= first_version(name) ? content : (Bytes){0};
}

bool class_is_record(const Class *class) {
    return class->access & ACC_FINAL && class_attribute(class, class->file.attributes, "Record").data &&
           strcmp(class->super->name, "java/lang/Record") == 0;
}

bool field_is_trusted_final(const Field *field) {
    return field->access & ACC_FINAL &&
           (field->access & ACC_STATIC || field->owner->is_hidden || class_is_record(field->owner));
}

Method *method_declared(const Class *class, Utf8 name, Utf8 descriptor) {
    for (uint32_t i = 0; i < class->file.methods.count; i++) {
        if (method_is(&class->methods[i], name, descriptor)) {
            return &class->methods[i];
        }
    }
    return NULL;
}

static Method *inheritable_method(const Class *interface, Utf8 name, Utf8 descriptor) {
    Method *method = method_declared(interface, name, descriptor);
    return method && !(method->access & (ACC_PRIVATE | ACC_STATIC)) ? method : NULL;
}

static bool is_most_specific(const Class *class, const Method *method) {
    for (uint32_t i = 0; i < class->interface_count; i++) {
        if (has_interface(class->interfaces[i], method->owner) &&
            inheritable_method(class->interfaces[i], method_name(method), method_descriptor(method))) {
            return false;
        }
    }
    return true;
}

Method *method_default(const Class *class, Utf8 name, Utf8 descriptor, Method **rival) {
    Method *found = NULL;
    *rival = NULL;
    for (uint32_t i = 0; i < class->interface_count; i++) {
        Method *method = inheritable_method(class->interfaces[i], name, descriptor);
        if (method && !(method->access & ACC_ABSTRACT) && is_most_specific(class, method)) {
            *(found ? rival : &found) = method;
        }
    }
    return found;
}

Method *method_lookup(const Class *class, Utf8 name, Utf8 descriptor) {
    for (const Class *each = class; each; each = each->super) {
        Method *method = method_declared(each, name, descriptor);
        // Of Object's methods, an interface has only the public instance ones.
        if (method && (each == class || !class_is_interface(class) ||
                       (method->access & (ACC_PUBLIC | ACC_STATIC)) == ACC_PUBLIC)) {
            return method;
        }
    }
    Method *rival = NULL;
    Method *method = method_default(class, name, descriptor, &rival);
    for (uint32_t i = 0; !method && i < class->interface_count; i++) {
        method = inheritable_method(class->interfaces[i], name, descriptor);
    }
    return method;
}

Field *field_lookup(const Class *class, Utf8 name, Utf8 descriptor) {
    for (; class; class = class->super) {
        const ClassMember *member = class_find_member(&class->file, class->file.fields, name, descriptor);
        if (member) {
            return &class->fields[member - class->file.fields.items];
        }
        for (uint32_t i = 0; i < class->direct_interface_count; i++) {
            Field *field = field_lookup(class->interfaces[i], name, descriptor);
            if (field) {
                return field;
            }
        }
    }
    return NULL;
}

Method *method_require(const Class *class, const char *name, const char *descriptor) {
    Method *method = method_lookup(class, utf8_of(name), utf8_of(descriptor));
    if (!method) {
        vm_fatal("the class library lacks the method %s.%s%s", class->name, name, descriptor);
    }
    return method;
}

Field *field_named(const Class *class, Utf8 name) {
    for (uint32_t i = 0; i < class->file.fields.count; i++) {
        if (utf8_equal(field_name(&class->fields[i]), name)) {
            return &class->fields[i];
        }
    }
    return NULL;
}

uint32_t field_offset(const Class *class, const char *name) {
    for (const Class *each = class; each; each = each->super) {
        const Field *field = field_named(each, utf8_of(name));
        if (field) {
            return field->offset;
        }
    }
    vm_fatal("the class library lacks the field %s.%s", class->name, name);
}

static bool has_annotation(const Class *owner, ClassAttributes attributes, const char *type) {
    bool is_privileged = owner->loader == &boot_loader || (owner->is_trusted && loader_is_builtin(owner->loader));
    Bytes bytes = is_privileged ? class_attribute(owner, attributes, "RuntimeVisibleAnnotations") : (Bytes){0};
    // Annotations nest, but a mark can be told without parsing them: its type's index, then a count of zero.
    for (size_t at = 2; at + 4 <= bytes.size; at++) {
        uint16_t index = load_be16(bytes.data + at);
        if (class_tag(&owner->file, index) == CONSTANT_UTF8 && load_be16(bytes.data + at + 2) == 0 &&
            utf8_is(class_utf8(&owner->file, index), type)) {
            return true;
        }
    }
    return false;
}

bool field_is_stable(const Field *field) {
    return has_annotation(field->owner, field->member->attributes, "Ljdk/internal/vm/annotation/Stable;");
}

static uint8_t read_marks(const Method *method) {
    static const struct {
        const char *type;
        uint8_t marks;
    } annotations[] = {
        {"Ljdk/internal/reflect/CallerSensitive;", MARK_CALLER_SENSITIVE},
        {"Ljdk/internal/vm/annotation/Hidden;", MARK_HIDDEN},
        {"Ljava/lang/invoke/LambdaForm$Compiled;", MARK_LAMBDA_FORM | MARK_HIDDEN},
        {"Ljdk/internal/vm/annotation/ForceInline;", MARK_FORCE_INLINE},
        {"Ljdk/internal/vm/annotation/DontInline;", MARK_DONT_INLINE},
    };
    uint8_t marks = MARKS_READ;
    for (size_t i = 0; i < COUNT_OF(annotations); i++) {
        marks |= has_annotation(method->owner, method_member(method)->attributes, annotations[i].type)
                     ? annotations[i].marks
                     : 0;
    }
    return marks;
}

bool method_has_mark(Method *method, MethodMark mark) {
    if (!method->marks) {
        method->marks = read_marks(method);
    }
    return method->marks & mark;
}

int32_t method_line(const Method *method, uint32_t bci) {
    const ClassFile *file = &method->owner->file;
    ClassCode code;
    int32_t line = -1;
    int32_t best = -1;
    Bytes table;
    for (bool has_code = class_method_code(file, method_member(method), &code);
         has_code && class_attributes_find(file, &code.attributes, "LineNumberTable", &table);) {
        for (size_t at = 2; at + 4 <= table.size; at += 4) {
            int32_t start = load_be16(table.data + at);
            if (start == (int32_t)bci) {
                return load_be16(table.data + at + 2);
            }
            if (start < (int32_t)bci && start >= best) {
                best = start;
                line = load_be16(table.data + at + 2);
            }
        }
    }
    return line;
}
