// The file is an index, in the host's byte order, and then the resources:
//
//   | header | redirects | offsets of locations | locations | strings | resources ...
//
// The first two tables make a perfect hash of names like /java.base/java/lang/Object.class.
#include "jvm/class/image.h"

#include "jvm/jni/native.h"
#include "jvm/vm.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#define IMAGE_MAGIC 0xcafedadaU
#define HASH_MULTIPLIER 0x01000193U

typedef struct {
    uint32_t magic;
    uint32_t version;
    uint32_t flags;
    uint32_t resource_count;
    uint32_t table_length;
    uint32_t locations_size;
    uint32_t strings_size;
} Header;

// A location is a list of these, each a byte with its kind and length, and then a big-endian number.
enum { PART_END, PART_MODULE, PART_PARENT, PART_BASE, PART_EXTENSION, PART_OFFSET, PART_PACKED_SIZE, PART_SIZE, PARTS };

static struct {
    const char *path;
    int descriptor;
    uint32_t length;
    size_t index_size;
    const int32_t *redirects;
    const uint32_t *offsets;
    const uint8_t *locations;
    const char *strings;
} image;

bool image_open(const char *path, Error *error) {
    Header header;
    image.path = path;
    image.descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (image.descriptor < 0) {
        return FAIL(error, "cannot open %s: %s", path, strerror(errno));
    }
    if (read(image.descriptor, &header, sizeof header) != sizeof header || header.magic != IMAGE_MAGIC ||
        !header.table_length) {
        return FAIL(error, "%s is not a JDK's image of modules", path);
    }
    image.length = header.table_length;
    image.index_size = sizeof header + 8 * (size_t)image.length + header.locations_size + header.strings_size;
    const char *index = mmap(NULL, image.index_size, PROT_READ, MAP_PRIVATE, image.descriptor, 0);
    if (index == MAP_FAILED) {
        return FAIL(error, "cannot map %s: %s", path, strerror(errno));
    }
    image.redirects = (const int32_t *)(index + sizeof header);
    image.offsets = (const uint32_t *)image.redirects + image.length;
    image.locations = (const uint8_t *)(image.offsets + image.length);
    image.strings = (const char *)image.locations + header.locations_size;
    return true;
}

static uint32_t bucket_of(const char *name, uint32_t seed) {
    for (; *name; name++) {
        seed = seed * HASH_MULTIPLIER ^ (uint8_t)*name;
    }
    return (seed & INT32_MAX) % image.length;
}

static bool skip(const char **name, const char *before, const char *part) {
    size_t length = strlen(part);
    bool matches = !length || (**name == *before && strncmp(*name + 1, part, length) == 0);
    *name += matches && length ? length + 1 : 0;
    return matches;
}

static bool locate(const char *name, uint64_t parts[PARTS]) {
    int32_t redirect = image.redirects[bucket_of(name, HASH_MULTIPLIER)];
    if (!redirect) {
        return false;
    }
    const uint8_t *at =
        image.locations + image.offsets[redirect < 0 ? (uint32_t)(-1 - redirect) : bucket_of(name, (uint32_t)redirect)];
    for (unsigned kind = 0; (kind = *at >> 3) != PART_END && kind < PARTS;) {
        for (unsigned left = (*at++ & 7) + 1; left; left--) {
            parts[kind] = parts[kind] << 8 | *at++;
        }
    }
    return skip(&name, "/", image.strings + parts[PART_MODULE]) &&
           skip(&name, "/", image.strings + parts[PART_PARENT]) && skip(&name, "/", image.strings + parts[PART_BASE]) &&
           skip(&name, ".", image.strings + parts[PART_EXTENSION]) && !*name;
}

// jlink can compress an image in several ways, all of which libjimage knows.
static bool unpack(const char *module, const char *name, void *bytes, jlong size) {
    void *library = jdk_library("jimage");
    void *(*open_image)(const char *, jint *) = dlsym(library, "JIMAGE_Open");
    jlong (*find)(void *, const char *, const char *, const char *, jlong *) = dlsym(library, "JIMAGE_FindResource");
    jlong (*get)(void *, jlong, void *, jlong) = dlsym(library, "JIMAGE_GetResource");
    void *file = open_image(image.path, &(jint){0});
    jlong location = file ? find(file, module, "9.0", name, &(jlong){0}) : 0;
    return location && get(file, location, bytes, size) == size;
}

Bytes image_read_class(const char *module, Utf8 name) {
    const char *full = format_text("/%s/%.*s.class", module, UTF8_ARGS(name));
    uint64_t parts[PARTS] = {0};
    if (!locate(full, parts)) {
        return (Bytes){0};
    }
    size_t size = (size_t)parts[PART_SIZE];
    uint8_t *bytes = vm_alloc(size, 1);
    if (parts[PART_PACKED_SIZE]
            ? !unpack(module, full + strlen(module) + 2, bytes, (jlong)size)
            : pread(image.descriptor, bytes, size, (off_t)(image.index_size + parts[PART_OFFSET])) != (ssize_t)size) {
        vm_fatal("cannot read %s from %s", full, image.path);
    }
    return (Bytes){bytes, size};
}
