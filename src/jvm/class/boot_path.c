// Where the boot loader finds classes: --patch-module, the JDK's image, and then -Xbootclasspath/a.
#include "jvm/class/archive.h"
#include "jvm/class/image.h"
#include "jvm/class/loader.h"
#include "jvm/jni/native.h"
#include "jvm/vm.h"

#include <dlfcn.h>
#include <sys/stat.h>

typedef struct {
    const char *module; // that it patches, or null if it is appended
    const char *path;
    void *archive; // null for a folder
} PathEntry;

static VEC(PathEntry) entries;

// The JDK's own libzip is in the process anyway, and has these for its JVM.
static void *zip_function(const char *name) { return dlsym(jdk_library("zip"), name); }

static void add_entries(const char *module, const char *paths) {
    char *rest = arena_string(&options.arena, paths, strlen(paths));
    for (const char *path = NULL; (path = strsep(&rest, ":"));) {
        struct stat status;
        void *archive = NULL;
        if (stat(path, &status) == 0 && S_ISREG(status.st_mode)) {
            void *(*zip_open)(const char *, char **) = zip_function("ZIP_Open");
            archive = zip_open(path, &(char *){NULL});
        }
        if (*path) {
            LIST_PUSH(&entries, (PathEntry){module, path, archive});
        }
    }
}

bool boot_path_open(Error *error) {
    VEC_EACH(patch, &options.patches) {
        size_t length = strcspn(*patch, "=");
        add_entries(arena_string(&options.arena, *patch, length), *patch + length + ((*patch)[length] == '='));
    }
    add_entries(NULL, options.boot_append ? options.boot_append : "");
    archive_open();
    return image_open(arena_printf(&options.arena, "%s/lib/modules", options.java_home), error);
}

static Bytes read_from_archive(void *archive, const char *name) {
    void *(*find)(void *, const char *, jint *, jint *) = zip_function("ZIP_FindEntry");
    jboolean (*read_entry)(void *, void *, uint8_t *, char *) = zip_function("ZIP_ReadEntry");
    jint size = 0;
    jint name_length = 0;
    void *entry = find(archive, name, &size, &name_length);
    if (!entry) {
        return (Bytes){0};
    }
    AUTO_FREE char *found_name = vm_alloc((size_t)name_length + 1, 1);
    uint8_t *bytes = vm_alloc((size_t)size, 1);
    return (Bytes){bytes, read_entry(archive, entry, bytes, found_name) ? (size_t)size : 0};
}

static Bytes read_file(const char *path) {
    FILE *file = fopen(path, "rbe");
    struct stat status;
    Bytes bytes = {0};
    if (file && fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode)) {
        uint8_t *data = vm_alloc((size_t)status.st_size, 1);
        bytes = (Bytes){data, fread(data, 1, (size_t)status.st_size, file)};
    }
    if (file) {
        fclose(file);
    }
    return bytes;
}

static Bytes read_from_entries(const char *module, Utf8 name, const char **source) {
    VEC_EACH(entry, &entries) {
        if (module && entry->module ? strcmp(module, entry->module) == 0 : module == entry->module) {
            Bytes bytes = entry->archive ? read_from_archive(entry->archive, format_text("%.*s.class", UTF8_ARGS(name)))
                                         : read_file(format_text("%s/%.*s.class", entry->path, UTF8_ARGS(name)));
            if (bytes.data) {
                *source = entry->path;
                return bytes;
            }
        }
    }
    return (Bytes){0};
}

bool boot_path_find(Utf8 name, Definition *definition) {
    const Package *package = package_find(&boot_loader, package_name_of(name));
    const Module *module = package ? package->module : modules_are_booted ? &boot_loader.unnamed : &base_module;
    definition->bytes = read_from_entries(module->name, name, &definition->source);
    if (!definition->bytes.data && module->name) {
        definition->is_in_boot_image = true;
        definition->archived = archive_find(module->name, name);
        definition->source = module->location ? module->location : "jrt:/java.base";
        definition->bytes = definition->archived ? (Bytes){0} : image_read_class(module->name, name);
    } else if (definition->bytes.data && !module->name) {
        package_for_class(&boot_loader, name)->source = definition->source;
    }
    return definition->archived || definition->bytes.data;
}
