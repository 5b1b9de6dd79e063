// Classes, their members, and the relations between them.
#pragma once

#include "classfile/reader.h"
#include "jvm/known.h"

typedef struct Loader Loader;
typedef struct Module Module;
typedef struct Package Package;
typedef struct Insn Insn;
typedef struct Body Body;
typedef struct NativeCall NativeCall;

typedef struct {
    Class *owner;
    const ClassMember *member;
    uint32_t offset; // in an instance, or for a static field in the owner's mirror
    uint16_t access;
    char type;
} Field;

// A method that the machine carries out in C, without leaving the running state. A result replaces args[0].
typedef void Intrinsic(Thread *t, Slot *args);

enum { NO_VTABLE_INDEX = -1 };

typedef struct Method {
    const Insn *entry; // where a call goes: a stub, or the start of the body
    const void *code;  // where a call from compiled code goes
    Class *owner;
    Body *body; // null until the first call
    const char *name_text;
    const char *descriptor_text;
    union {
        Intrinsic *intrinsic;
        NativeCall *native;
    };
    int32_t vtable_index;
    uint16_t name_length;
    uint16_t descriptor_length;
    uint16_t access;
    uint16_t argument_slots; // with the receiver
    char result_type;
    uint8_t marks; // see method_has_mark
    bool is_overridden;
    bool is_relied_on; // by compiled code, never to be overridden
} Method;

// What an interface's method selects in one class.
typedef struct Selection {
    const Method *resolved;
    Method *selected;
    struct Selection *next;
} Selection;

// How the collector treats instances.
typedef enum {
    SHAPE_PLAIN,
    SHAPE_VALUE_ARRAY,
    SHAPE_REF_ARRAY,
    SHAPE_MIRROR,
    SHAPE_LOADER,
    SHAPE_SOFT,
    SHAPE_WEAK,
    SHAPE_FINAL,
    SHAPE_PHANTOM,
} Shape;

typedef enum { CLASS_LOADED, CLASS_LINKED, CLASS_INITIALIZING, CLASS_FAILED, CLASS_INITIALIZED } ClassState;

// A reference that lives as long as the class or loader that lists it.
typedef struct OwnedCell {
    Cell cell;
    struct OwnedCell *next;
} OwnedCell;

enum { DISPLAY_SIZE = 8, SELECTION_BUCKETS = 32 };

struct Class {
    // The superclasses by depth, then the last supertype that a slow search found. A class is a subtype of T if it has
    // T at T's display_index. If not, and that index is DISPLAY_SIZE, it takes a search to tell.
    uint32_t display[DISPLAY_SIZE + 1];
    uint8_t display_index;
    uint8_t shape;
    uint8_t state;
    uint8_t element_shift;
    uint32_t instance_size; // aligned
    uint32_t ref_count;
    const uint32_t *ref_offsets;
    Cell mirror; // the java.lang.Class, which also holds the static fields
    Selection **selections;
    Class *component;
    bool has_finalizer;
    bool is_hidden;
    bool is_weak;      // hidden, and not kept by its loader
    bool is_trusted;   // needs no verification
    bool is_permanent; // its loader never goes
    bool is_marked;    // reached in this full collection
    char primitive;    // its descriptor, or 0
    uint16_t access;

    const char *name; // internal
    Loader *loader;
    Package *package; // null for a primitive type; an array's is its element's
    Class *super;
    Class **interfaces; // the direct ones first, then all that are inherited
    uint32_t direct_interface_count;
    uint32_t interface_count;
    Class *array_class;
    Class *nest_host; // null until it is asked for
    ClassFile file;
    Bytes image_bytes; // if the boot loader found it in the JDK's image
    const struct ArchivedClass *archived;
    Field *fields;
    Method *methods;
    uint32_t depth;
    uint32_t fields_end;
    uint32_t mirror_size;
    uint32_t static_refs_offset;
    uint32_t static_ref_count;
    uint32_t vtable_count;

    void **resolved; // by pool index, once linked
    OwnedCell *cells;
    Thread *initializer;
    Cell *failure;        // what initialisation threw
    struct Block *blocks; // all that class_alloc gave
    uint32_t struct_size;
    Class *next;           // of all classes
    Class *next_in_loader; // of those that the loader keeps
    Method *vtable[];
};

// Of all that have mirrors. Guarded by vm_lock.
extern Class *all_classes;

static inline bool class_is_array(const Class *class) { return class->component != NULL; }

static inline bool class_is_interface(const Class *class) { return class->access & ACC_INTERFACE; }

// Whether it came from a class file.
static inline bool class_has_file(const Class *class) { return class->file.pool != NULL; }

static inline bool class_is_initialized(const Class *class) { return LOAD_ACQUIRE(class->state) == CLASS_INITIALIZED; }

static inline Class *mirror_class(const Object *mirror) {
    return class_decode(AT(const uint32_t, mirror, offsets.Class_vm_class));
}

static inline Class *class_from(jclass mirror) { return mirror_class(mirror->object); }

bool class_search_supertypes(Class *class, const Class *target);

static inline bool class_is_subtype(Class *class, const Class *target) {
    return class->display[target->display_index] == class_encode(target) ||
           (target->display_index == DISPLAY_SIZE && class_search_supertypes(class, target));
}

// False for null, and for a class that is not loaded.
static inline bool is_instance(const Object *object, const Class *class) {
    return object && class && class_is_subtype(class_of(object), class);
}

static inline char class_type(const Class *class) { return class->primitive ? class->primitive : 'L'; }

static inline Utf8 method_name(const Method *method) { return (Utf8){method->name_text, method->name_length}; }

static inline Utf8 method_descriptor(const Method *method) {
    return (Utf8){method->descriptor_text, method->descriptor_length};
}

static inline bool method_is(const Method *method, Utf8 name, Utf8 descriptor) {
    return method->name_length == name.length && method->descriptor_length == descriptor.length &&
           utf8_equal(method_name(method), name) && utf8_equal(method_descriptor(method), descriptor);
}

static inline bool method_is_static(const Method *method) { return method->access & ACC_STATIC; }

static inline bool method_is_constructor(const Method *method) { return utf8_is(method_name(method), "<init>"); }

// Not for the methods that stand for signature-polymorphic calls, which no class file holds.
static inline const ClassMember *method_member(const Method *method) {
    return &method->owner->file.methods.items[method - method->owner->methods];
}

static inline Utf8 field_name(const Field *field) { return class_utf8(&field->owner->file, field->member->name); }

static inline Utf8 field_descriptor(const Field *field) {
    return class_utf8(&field->owner->file, field->member->descriptor);
}

static inline size_t selection_hash(const Method *resolved) { return (uintptr_t)resolved / 64 % SELECTION_BUCKETS; }

static inline Selection **selection_bucket(const Class *class, const Method *resolved) {
    return &class->selections[selection_hash(resolved)];
}

// class.c

// The zeroed struct, with room for a vtable. Returns null if the space for classes is full.
Class *class_new(uint32_t vtable_count);
void class_free(Class *class);
// Zeroed memory that lives as long as the class.
void *class_alloc(Class *class, size_t count, size_t size) __attribute__((returns_nonnull));
// Gives all that class_alloc gave one class to another, or frees it if that is null.
void class_move_memory(Class *from, Class *to);
void class_add_selection(Class *class, const Method *resolved, Method *selected);
Cell *class_new_cell(Class *class, Object *object);
Cell *cell_list_add(OwnedCell **list, OwnedCell *cell, Object *object);
// Fills in the display and the list of interfaces.
void class_set_supertypes(Class *class, Class *super, Class *const *interfaces, uint32_t count);
Class *class_element(Class *class);
bool class_same_package(const Class *a, const Class *b);
// The content of an attribute, with null data if there is none.
Bytes class_attribute(const Class *class, ClassAttributes attributes, const char *name);
bool class_is_record(const Class *class);
bool field_is_trusted_final(const Field *field);
// Whether the library promises that it, and any arrays that it leads to, never change once they are not zero.
bool field_is_stable(const Field *field);

Method *method_declared(const Class *class, Utf8 name, Utf8 descriptor);
Field *field_named(const Class *class, Utf8 name);
// These search as resolution does (JVMS 5.4.3), and return null if they find nothing.
Method *method_lookup(const Class *class, Utf8 name, Utf8 descriptor);
Field *field_lookup(const Class *class, Utf8 name, Utf8 descriptor);
// The one most specific default method in the class's interfaces. If there are several, `rival` gets another.
Method *method_default(const Class *class, Utf8 name, Utf8 descriptor, Method **rival);
// For the library's members, which must exist.
Method *method_require(const Class *class, const char *name, const char *descriptor);
uint32_t field_offset(const Class *class, const char *name);

typedef enum {
    MARK_CALLER_SENSITIVE = 1,
    MARK_HIDDEN = 2,
    MARK_LAMBDA_FORM = 4,
    MARK_FORCE_INLINE = 8,
    MARK_DONT_INLINE = 16,
    MARKS_READ = 0x80
} MethodMark;
// Whether the library annotates the method so.
bool method_has_mark(Method *method, MethodMark mark);
// -1 if it is not known.
int32_t method_line(const Method *method, uint32_t bci);

// describe.c: text for messages, from format_text.

char *dotted(Utf8 name);
// As Class.getName gives it.
char *class_text_name(const Class *class);
// Like `java.lang.String[]`.
char *type_text(const char *descriptor);
// Like `int, java.lang.String`.
char *parameters_text(const char *descriptor);
// Like `void a.B.c(int)`.
char *signature_text(const Class *owner, Utf8 name, Utf8 descriptor);
char *method_text(const Method *method);
char *loader_text(const Loader *loader);
// Like `A is in module m of loader 'app'; B is in ...`.
char *class_places_text(Class *a, Class *b);
const char *primitive_name(char type);

// layout.c

void class_lay_out_instance(Class *class, KnownClass known);
// Needs java.lang.Class to be laid out.
void class_lay_out_statics(Class *class);
// Fails if a final method is overridden.
bool class_build_vtable(Thread *t, Class *class);
// How many entries the vtable may need.
uint32_t class_vtable_bound(const ClassFile *file, const Class *super);

// link.c

bool class_link_now(Thread *t, Class *class);
bool class_initialize_now(Thread *t, Class *class);

static inline bool class_ensure_linked(Thread *t, Class *class) {
    return class && (LOAD_ACQUIRE(class->state) >= CLASS_LINKED || class_link_now(t, class));
}

static inline bool class_initialize(Thread *t, Class *class) {
    return class && (class_is_initialized(class) || class_initialize_now(t, class));
}

// verification.c

bool class_run_verifier(Thread *t, Class *class);
