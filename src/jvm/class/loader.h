// Finding, defining and unloading classes; modules and packages.
//
// Here and elsewhere, a function that takes a Thread and fails leaves an exception in it. One that finds an exception
// already there may fail at once.
#pragma once

#include "base/vec.h"
#include "jvm/class/class.h"
#include "jvm/table.h"

struct Module {
    uint32_t id; // never used again, so a list of ids may outlive its modules
    char *name;  // null for an unnamed module
    char *version;
    char *location;
    Loader *loader;
    Cell *object; // see module_object
    bool is_open;
    bool reads_all_unnamed;
    U32Vec reads;
    Module *next;
};

struct Package {
    char *name; // internal
    Module *module;
    bool is_exported;
    bool is_exported_to_unnamed;
    bool has_classes;
    U32Vec exported_to;
    const char *source; // its entry in the boot loader's appended path, if it is from there
};

struct Loader {
    Cell object;    // null for the boot loader
    Table classes;  // all that it has been asked for and found
    Table packages; // its own
    Class *defined;
    Module unnamed;
    Module *modules;
    OwnedCell *cells;
    bool is_marked;
    Loader *next;
};

// The first of all loaders.
extern Loader boot_loader;
extern Module base_module;

// loader.c

Loader *loader_of(jobject object);
// The boot, platform or application loader.
bool loader_is_builtin(const Loader *loader);
Class *loader_find(Loader *loader, Utf8 name);
// Notes that the loader gives this class for its name. Returns the class that it gave first.
Class *loader_record(Thread *t, Loader *loader, Class *class);
// By internal name or array descriptor. Returns null, with ClassNotFoundException or with none, if there is no such
// class.
Class *class_try_load(Thread *t, Loader *loader, Utf8 name);
// The same, but a missing class is a NoClassDefFoundError.
Class *class_load(Thread *t, Loader *loader, Utf8 name);
Class *boot_class(Thread *t, const char *name);
// For the type at the start of a descriptor.
Class *class_for_type(Thread *t, Loader *loader, const char *descriptor);
// A Class[] of a method descriptor's parameters.
jobject parameter_mirrors(Thread *t, Loader *loader, const char *descriptor);
// Frees the classes and loaders that a full collection left unmarked.
void loaders_unload(void);

typedef struct {
    uint64_t loaded;
    uint64_t unloaded;
} ClassCounts;

extern ClassCounts class_counts;

// define.c

typedef struct {
    Loader *loader;
    const char *name; // what the class must be called, or null
    Bytes bytes;      // copied
    jobject domain;
    const char *source;
    const struct ArchivedClass *archived; // in place of the bytes
    bool is_in_boot_image;
    bool is_trusted; // from the JDK's image
    bool is_hidden;
    bool is_weak;
    bool accepts_rival; // if another thread defines the class first, that one is the result
    Class *nest_host;
    jobject class_data;
} Definition;

// A handle to the class's mirror is left in the caller's scope, since nothing else may keep a weak class.
Class *class_define(Thread *t, const Definition *given);
void method_start(Method *method, Class *owner, Utf8 name, Utf8 descriptor, uint16_t access);
Class *class_array_of(Thread *t, Class *component);
Class *primitive_class(char type);
Class *primitive_array_class(char type);
// Loads the classes without which no object can be made.
void classes_boot(Thread *t);
// A local handle to the mirror; null for null.
jclass mirror_of(Thread *t, const Class *class);

// boot_path.c

bool boot_path_open(Error *error);
// Fills in the source, and the archived class or the bytes, which are for `free`. Returns false if there is none.
bool boot_path_find(Utf8 name, Definition *definition);

// module.c

// The package of a class with this name, which is made if the loader lacks it.
Package *package_for_class(Loader *loader, Utf8 class_name);
Package *package_find(Loader *loader, Utf8 name);
// The loader's package of this name, which is made in this module if there is none.
Package *package_ensure(Module *module, Utf8 name);
Utf8 package_name_of(Utf8 class_name);
Module *class_module(const Class *class);
// Null while the library boots.
Object *module_object(const Module *module);
// The caller holds vm_lock.
void module_start(Module *module, Loader *loader);
void modules_free(Loader *loader);
bool module_reads(const Module *from, const Module *to);
bool package_is_exported_to(const Package *package, const Module *to);
// Once this is set, the boot loader sees only the modules that were defined to it.
extern bool modules_are_booted;

// constraint.c

// Requires the classes that a descriptor names to be the same for both loaders (JVMS 5.3.4).
bool constraints_add(Thread *t, Utf8 descriptor, Loader *a, Loader *b);
// Whether a loader may give this class for its name; if so, that is noted. The caller holds vm_lock.
bool constraints_admit(const Loader *loader, Class *class);
void constraints_drop_unmarked(void);
