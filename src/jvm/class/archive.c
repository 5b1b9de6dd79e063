// The file is mapped at one address, so that its pointers need no changing:
//
//   | header | hash table of entries | classes ...
//
// A class is checked when it is first used. The file is never changed, only replaced.
#include "jvm/class/archive.h"

#include "base/map.h"
#include "jvm/class/loader.h"
#include "jvm/interpreter/code.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define BASE ((char *)(uintptr_t)(sizeof(void *) == 8 ? 0xc00000000 : 0x50000000))

enum {
    TABLE_SIZE = 8192,
    CLASS_COUNT_LIMIT = TABLE_SIZE / 2,
    SIZE_LIMIT = 64 << 20,
    METHODS_PER_CLASS = 8,
    WORTH_ADDING = 100 * METHODS_PER_CLASS,
};

typedef struct {
    uint32_t start;
    uint32_t size;
    uint64_t checksum;
} Extent;

typedef struct {
    uint64_t checksum; // of the rest of the header
    uint64_t identity; // of the image and this JVM
    uint32_t size;
    uint32_t count;
    uint16_t table[TABLE_SIZE]; // one more than an index of `classes`
    Extent classes[CLASS_COUNT_LIMIT];
} Header;

static const Header *header; // null if there is no archive
static const char *path;     // null if there is to be none
static uint64_t identity;
static uint32_t shortfall; // in methods
static bool is_damaged;

// Each step can be undone, so any change to one word shows.
static uint64_t checksum(const void *start, size_t size) {
    uint64_t lanes[4] = {size, 1, 2, 3};
    for (const char *at = start; at < (const char *)start + size; at += sizeof lanes) {
        for (size_t i = 0; i < COUNT_OF(lanes); i++) {
            uint64_t mixed = (lanes[i] ^ ((const uint64_t *)at)[i]) * 0x9e3779b97f4a7c15U;
            lanes[i] = mixed ^ mixed >> 32;
        }
    }
    return lanes[0] + 3 * lanes[1] + 5 * lanes[2] + 7 * lanes[3];
}

enum { CHECKSUM_UNIT = 32 };

static uint64_t header_checksum(const Header *of) {
    return checksum(&of->identity, align_up(sizeof *of - sizeof of->checksum, CHECKSUM_UNIT));
}

enum { FIRST_CLASS = (sizeof(Header) / CHECKSUM_UNIT + 2) * CHECKSUM_UNIT };

static bool find_identity(void) {
    Dl_info library;
    struct stat image;
    struct stat self;
    if (stat(format_text("%s/lib/modules", options.java_home), &image) != 0 || !dladdr(&identity, &library) ||
        stat(library.dli_fname, &self) != 0) {
        return false;
    }
    const uint64_t facts[] = {image.st_ino, image.st_size,       image.st_mtim.tv_sec, image.st_mtim.tv_nsec,
                              self.st_size, self.st_mtim.tv_sec, self.st_mtim.tv_nsec, sizeof(void *)};
    identity = checksum(facts, sizeof facts);
    return true;
}

static const char *choose_path(void) {
    const char *cache = secure_getenv("XDG_CACHE_HOME");
    const char *home = secure_getenv("HOME");
    cache = cache && *cache == '/' ? cache : home && *home == '/' ? format_text("%s/.cache", home) : NULL;
    return cache ? arena_printf(&options.arena, "%s/ferry/classes-%08x", cache,
                                hash_bytes(options.java_home, strlen(options.java_home)))
                 : NULL;
}

// What it holds is run unverified, so nobody else may have been able to write it.
static void map_archive(int file) {
    struct stat status;
    if (fstat(file, &status) != 0 || status.st_uid != geteuid() || status.st_mode & (S_IWGRP | S_IWOTH) ||
        status.st_size < FIRST_CLASS) {
        return;
    }
    const Header *mapped = mmap(BASE, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    if ((const char *)mapped != BASE) {
        path = NULL; // a new one would do no better
    } else if (mapped->identity == identity && mapped->size == status.st_size &&
               mapped->checksum == header_checksum(mapped)) {
        header = mapped;
        madvise(BASE, header->size, MADV_RANDOM);
    }
    if (!header && mapped != MAP_FAILED) {
        munmap((void *)mapped, (size_t)status.st_size);
    }
}

void archive_open(void) {
    path = options.shares_classes && !options.verify_library && find_identity() ? choose_path() : NULL;
    int file = path ? open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (file >= 0) {
        map_archive(file);
        close(file);
    }
}

void archive_release_pages(void) {
    if (header) {
        madvise(BASE, header->size, MADV_DONTNEED);
    }
}

static const ArchivedClass *checked_class(uint32_t index) {
    const Extent *extent = &header->classes[index];
    bool is_sound = checksum(BASE + extent->start, extent->size) == extent->checksum;
    is_damaged |= !is_sound;
    return is_sound ? (const ArchivedClass *)(BASE + extent->start) : NULL;
}

// The key follows the record, so it can be compared before anything is trusted.
static uint32_t table_place(const char *start, const char *key) {
    const Header *of = (const Header *)start;
    uint32_t at = hash_bytes(key, strlen(key)) % TABLE_SIZE;
    for (; of->table[at]; at = (at + 1) % TABLE_SIZE) {
        const Extent *extent = &of->classes[of->table[at] - 1];
        if (strncmp(key, start + extent->start + sizeof(ArchivedClass), extent->size - sizeof(ArchivedClass)) == 0) {
            break;
        }
    }
    return at;
}

const ArchivedClass *archive_find(const char *module, Utf8 name) {
    uint32_t number = header ? header->table[table_place(BASE, format_text("%s/%.*s", module, UTF8_ARGS(name)))] : 0;
    return number ? checked_class(number - 1) : NULL;
}

static size_t switch_size(const Insn *insn) {
    const SwitchTable *table = insn->pointer;
    return (size_t)((const char *)(table->hits + table->count + 1) - (const char *)table);
}

static size_t body_size(const Body *body) {
    return (size_t)((const char *)(body->bcis + body->count) - (const char *)body);
}

static bool is_switch(const Insn *insn) { return insn->op == OP_TABLESWITCH || insn->op == OP_LOOKUPSWITCH; }

// For a pointer into something that has moved. Null stays null.
#define MOVE(pointer, from, to)                                                                                        \
    ((pointer) = (pointer) ? (void *)((uintptr_t)(pointer) - (uintptr_t)(from) + (uintptr_t)(to)) : NULL)

Body *archive_body(const Method *method) {
    Class *class = method->owner;
    const Body *kept = class->archived ? class->archived->bodies[method - class->methods] : NULL;
    if (!kept) {
        shortfall += class->image_bytes.data != NULL;
        return NULL;
    }
    Body *body = memcpy(class_alloc(class, 1, body_size(kept)), kept, body_size(kept));
    MOVE(body->bcis, kept, body);
    MOVE(body->handlers, kept, body);
    body->calls_left = options.compile_threshold;
    for (Insn *insn = body->insns; insn < body->insns + body->count; insn++) {
        if (is_switch(insn)) {
            SwitchTable *table = memcpy(class_alloc(class, 1, switch_size(insn)), insn->pointer, switch_size(insn));
            MOVE(table->hits, insn->pointer, table);
            insn->pointer = table;
        }
    }
    return body;
}

typedef struct {
    char *start; // zeroed room, for SIZE_LIMIT and any one class more
    size_t size;
} Draft;

static void *add(Draft *draft, const void *data, size_t size) {
    void *copy = draft->start + draft->size;
    draft->size += align_up(size, sizeof(uint64_t));
    return data ? memcpy(copy, data, size) : copy;
}

static void *final_address(const Draft *draft, const void *part) { return BASE + ((const char *)part - draft->start); }

// `from` and `to` are where the class's bytes are and will be.
static const Body *add_body(Draft *draft, const Body *body, const void *from, const void *to) {
    Body *copy = add(draft, body, body_size(body));
    MOVE(copy->bcis, body, final_address(draft, copy));
    MOVE(copy->handlers, body, final_address(draft, copy));
    MOVE(copy->bytecode, from, to);
    for (Insn *insn = copy->insns; insn < copy->insns + copy->count; insn++) {
        if (is_switch(insn)) {
            SwitchTable *table = add(draft, insn->pointer, switch_size(insn));
            MOVE(table->hits, insn->pointer, final_address(draft, table));
            insn->pointer = final_address(draft, table);
        }
    }
    return final_address(draft, copy);
}

static void add_members(Draft *draft, ClassMembers *members, const void *from, const void *to) {
    ClassMember *items = add(draft, members->items, members->count * sizeof *items);
    for (uint32_t i = 0; i < members->count; i++) {
        MOVE(items[i].attributes.bytes.data, from, to);
    }
    members->items = final_address(draft, items);
}

static void add_parts(Draft *draft, ArchivedClass *class) {
    const void *from = class->bytes.data;
    ClassFile *file = &class->file;
    const void *to = class->bytes.data = final_address(draft, add(draft, from, class->bytes.size + 1));
    const uint8_t **pool = add(draft, file->pool, file->pool_count * sizeof *pool);
    for (uint32_t i = 0; i < file->pool_count; i++) {
        MOVE(pool[i], from, to);
    }
    file->pool = final_address(draft, pool);
    MOVE(file->interfaces, from, to);
    MOVE(file->attributes.bytes.data, from, to);
    add_members(draft, &file->fields, from, to);
    add_members(draft, &file->methods, from, to);
    const Body **bodies = add(draft, class->bodies, file->methods.count * sizeof *bodies);
    for (uint32_t i = 0; i < file->methods.count; i++) {
        bodies[i] = bodies[i] ? add_body(draft, bodies[i], from, to) : NULL;
    }
    class->bodies = final_address(draft, bodies);
}

static void add_class(Draft *draft, const ArchivedClass *class) {
    Header *new = (Header *)draft->start;
    uint16_t *place = &new->table[table_place(draft->start, class->key)];
    if (*place || new->count == CLASS_COUNT_LIMIT || draft->size > SIZE_LIMIT) {
        return;
    }
    uint32_t start = (uint32_t)draft->size;
    ArchivedClass *copy = add(draft, class, sizeof *class);
    copy->key = final_address(draft, add(draft, class->key, strlen(class->key) + 1));
    add_parts(draft, copy);
    draft->size = align_up(draft->size, CHECKSUM_UNIT);
    new->classes[new->count] = (Extent){start, (uint32_t)draft->size - start, checksum(copy, draft->size - start)};
    *place = (uint16_t)++ new->count;
}

// Bodies that have run are translated anew, since running changes them.
static void add_loaded_class(Draft *draft, Class *class) {
    AUTO_FREE const Body **bodies = vm_alloc(class->file.methods.count, sizeof *bodies);
    for (uint32_t i = 0; i < class->file.methods.count; i++) {
        bodies[i] = class->archived ? class->archived->bodies[i] : NULL;
        if (!bodies[i] && LOAD_ACQUIRE(class->methods[i].body)) {
            bodies[i] = translate_method(&class->methods[i], &(const char *){NULL});
        }
    }
    add_class(draft, &(ArchivedClass){format_text("%s/%s", class_module(class)->name, class->name), class->image_bytes,
                                      class->file, bodies});
}

// In the order of loading, so that what every program needs lies together.
static void fill(Draft *draft) {
    VEC(Class *) loaded = {0};
    vm_lock();
    for (Class *class = boot_loader.defined; class; class = class->next_in_loader) {
        if (class->image_bytes.data && class_module(class)->name) {
            LIST_PUSH(&loaded, class);
        }
    }
    vm_unlock();
    while (loaded.count) {
        add_loaded_class(draft, VEC_POP(&loaded));
    }
    free(loaded.items);
    for (uint32_t i = 0; header && i < header->count; i++) {
        const ArchivedClass *class = checked_class(i);
        if (class) {
            add_class(draft, class);
        }
    }
    Header *new = (Header *)draft->start;
    new->identity = identity;
    new->size = (uint32_t)draft->size;
    new->checksum = header_checksum(new);
}

static bool is_worth_updating(void) {
    uint32_t wanting = shortfall;
    vm_lock();
    for (const Class *class = boot_loader.defined; class; class = class->next_in_loader) {
        wanting += class->image_bytes.data && !class->archived ? METHODS_PER_CLASS : 0;
    }
    vm_unlock();
    return is_damaged || (wanting >= WORTH_ADDING && (!header || header->count < CLASS_COUNT_LIMIT));
}

// The system may keep what one call writes in huge pages, all of which a program that needs little would then map.
static bool write_in_pieces(int file, const Draft *draft) {
    enum { PIECE = 16 * 1024 };
    for (size_t at = 0; at < draft->size; at += PIECE) {
        size_t size = draft->size - at < PIECE ? draft->size - at : PIECE;
        if (write(file, draft->start + at, size) != (ssize_t)size) {
            return false;
        }
    }
    return true;
}

void archive_update(void) {
    const char *target = __atomic_exchange_n(&path, NULL, __ATOMIC_SEQ_CST);
    if (!target || !is_worth_updating()) {
        return;
    }
    AUTO_FREE char *folder = vm_string(target, (size_t)(strrchr(target, '/') - target));
    mkdir(format_text("%.*s", (int)(strrchr(folder, '/') - folder), folder), S_IRWXU);
    mkdir(folder, S_IRWXU);
    AUTO_FREE char *temporary = strdup(format_text("%s.XXXXXX", target));
    int file = temporary ? mkostemp(temporary, O_CLOEXEC) : -1;
    if (file < 0) {
        return;
    }
    Draft draft = {vm_reserve(2 * SIZE_LIMIT), FIRST_CLASS};
    if (draft.start) {
        fill(&draft);
    }
    bool is_written = draft.start && write_in_pieces(file, &draft);
    if (close(file) != 0 || !is_written || rename(temporary, target) != 0) {
        unlink(temporary);
    }
}
