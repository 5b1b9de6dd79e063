#include "dis/sys/file.h"

#include "dis/scheduler.h"
#include "dis/styx/client.h"

#include <stdlib.h>
#include <time.h>

// The place reached in a directory.
typedef struct Listing {
    File *member; // of a union, opened
    uint32_t member_index, index;
    Stat held; // an entry that didn't fit the last read
    bool is_holding, is_busy;
} Listing;

File *file_new(const Device *device, uint32_t instance, void *state) {
    File *file = host_new(sizeof *file);
    *file = (File){.device = device,
                   .state = state,
                   .users = 1,
                   .instance = instance,
                   .qid.type = QID_DIRECTORY,
                   .permissions = MODE_DIRECTORY | 0555};
    file->path = host_string((char[]){'#', device->letter, 0});
    return file;
}

File *file_share(File *file) {
    file->users++;
    return file;
}

void union_drop(Union *members) {
    if (!members || --members->users) {
        return;
    }
    for (uint32_t i = 0; i < members->count; i++) {
        file_drop(members->members[i].file);
    }
    free(members);
}

void file_drop(File *file) {
    if (!file || --file->users) {
        return;
    }
    if (file->device->close) {
        file->device->close(file);
    }
    if (file->listing) {
        file_drop(file->listing->member);
    }
    union_drop(file->mounted);
    client_free(file->client);
    free(file->listing);
    free(file->path);
    free(file);
}

bool file_is_same(const File *a, const File *b) {
    return a->qid.path == b->qid.path && a->device == b->device && a->instance == b->instance;
}

void file_set_path(File *file, const char *directory, const char *name) {
    size_t length = strlen(directory);
    char *path = host_resize(NULL, length + (name ? strlen(name) : 0) + 2), *end = mempcpy(path, directory, length);
    if (name && length && end[-1] != '/') {
        *end++ = '/';
    }
    strcpy(end, name ? name : "");
    free(file->path);
    file->path = path;
}

bool walk_by_listing(File *from, const char *name, File *to) {
    Stat stat;
    for (uint32_t index = 0; name; index++) {
        if (from->device->list(from, index, &stat) != LIST_ENTRY) {
            return thread_fail(NO_SUCH_FILE);
        }
        if (strcmp(stat.name, name) == 0) {
            to->qid = stat.qid;
            to->permissions = stat.mode;
            break;
        }
    }
    to->state = from->state;
    if (to->device->share) {
        to->device->share(to);
    }
    return true;
}

File *file_walk(File *from, const char *name) {
    if (name && !file_is_directory(from)) {
        return refusal(NOT_A_DIRECTORY);
    }
    File *to = host_resize(NULL, sizeof *to);
    *to = (File){.device = from->device,
                 .users = 1,
                 .instance = from->instance,
                 .qid = from->qid,
                 .permissions = from->permissions};
    if (!(from->device->walk ? from->device->walk : walk_by_listing)(from, name, to)) {
        free(to);
        return NULL;
    }
    file_set_path(to, from->path, name);
    return to;
}

File *file_copy(File *file) {
    File *copy = file_walk(file, NULL);
    if (copy && file->mounted) {
        copy->mounted = file->mounted;
        copy->mounted->users++;
    }
    return copy;
}

bool is_file_name(const char *name) {
    return strlen(name) >= NAME_SIZE
               ? thread_fail("file name too long")
               : (*name && !strchr(name, '/') && strcmp(name, ".") != 0 && strcmp(name, "..") != 0) ||
                     thread_fail("file name syntax");
}

static bool may_open(const File *file, int32_t mode) {
    static const uint32_t needs[] = {0400, 0200, 0600, 0100};
    if (mode & ~(OPEN_ACCESS | OPEN_TRUNCATE | OPEN_REMOVE | OPEN_EXCLUSIVE)) {
        return thread_fail(BAD_CALL);
    }
    if (file_is_directory(file) && (mode & ~OPEN_REMOVE) != OPEN_READ) {
        return thread_fail(IS_A_DIRECTORY);
    }
    return file->device->checks_access ||
           (file->permissions & needs[mode & OPEN_ACCESS]) == needs[mode & OPEN_ACCESS] || thread_fail(NO_PERMISSION);
}

File *file_open(File *file, int32_t mode) {
    File *opened = !file || !may_open(file, mode) ? NULL : file->device->open ? file->device->open(file, mode) : file;
    if (opened != file) {
        file_drop(file);
    } else if (file) {
        file->is_open = true;
        file->mode = mode;
    }
    return opened;
}

Listed describe(Stat *stat, const char *name, uint64_t path, uint32_t permissions) {
    uint32_t now = (uint32_t)time(NULL);
    *stat = (Stat){.qid = {.path = path, .type = permissions >> 24}, .mode = permissions, .atime = now, .mtime = now};
    snprintf(stat->name, NAME_SIZE, "%s", name);
    snprintf(stat->user, USER_SIZE, "%s", user_name());
    strcpy(stat->group, stat->user);
    strcpy(stat->modifier, stat->user);
    return LIST_ENTRY;
}

Listed describe_entry(Stat *stat, const Entry *entries, size_t count, uint32_t index, uint64_t base) {
    return index < count ? describe(stat, entries[index].name, base + index + 1, entries[index].permissions) : LIST_END;
}

static void stamp_device(const File *file, Stat *stat) {
    stat->type = (uint16_t)file->device->letter;
    stat->device = file->instance;
}

bool file_stat(File *file, Stat *stat) {
    if (!(file->device->stat ? file->device->stat(file, stat)
                             : describe(stat, "", file->qid.path, file->permissions))) {
        return false;
    }
    const char *name = basename(file->path);
    snprintf(stat->name, NAME_SIZE, "%s", *name ? name : "/");
    stamp_device(file, stat);
    return true;
}

bool file_change(File *file, const Stat *stat) {
    if ((*stat->name && !is_file_name(stat->name)) ||
        !(file->device->change ? file->device->change(file, stat) : thread_fail(NO_PERMISSION))) {
        return false;
    }
    if (*stat->name && !file->mounted) {
        *basename(file->path) = 0;
        file_set_path(file, file->path, stat->name);
    }
    return true;
}

bool file_remove(File *file) {
    if (file->mounted) {
        return thread_fail("cannot remove a mount point");
    }
    return file->device->remove ? file->device->remove(file) : thread_fail(NO_PERMISSION);
}

static Listed list_union(const Union *members, Listing *listing, Stat *stat) {
    for (; listing->member_index < members->count; listing->member_index++) {
        if (!listing->member) {
            listing->member = file_open(file_walk(members->members[listing->member_index].file, NULL), OPEN_READ);
        }
        Listed listed = listing->member ? file_list(listing->member, stat) : LIST_END;
        if (listed != LIST_END) {
            return listed;
        }
        file_drop(listing->member);
        listing->member = NULL;
    }
    return LIST_END;
}

Listed file_list(File *directory, Stat *stat) {
    if (!file_is_directory(directory)) {
        return failure(NOT_A_DIRECTORY);
    }
    Listing *listing = directory->listing = directory->listing ? directory->listing : host_new(sizeof(Listing));
    if (listing->is_busy) {
        return failure("the directory is being read by another thread");
    }
    Listed listed = LIST_ENTRY;
    listing->is_busy = true;
    if (listing->is_holding) {
        *stat = listing->held;
    } else if (directory->mounted && directory->mounted->count > 1) {
        listed = list_union(directory->mounted, listing, stat);
    } else if ((listed = directory->device->list(directory, listing->index, stat)) == LIST_ENTRY) {
        listing->index++;
        stamp_device(directory, stat);
    }
    listing->is_holding = listing->is_busy = false;
    return listed;
}

void file_rewind(File *directory) {
    directory->offset = 0;
    if (directory->listing && !directory->listing->is_busy) {
        file_drop(directory->listing->member);
        *directory->listing = (Listing){0};
    }
}

// Reading a directory gives whole entries, packed as Styx has them.
static int32_t read_directory(File *directory, uint8_t *buffer, uint32_t size, int64_t offset) {
    if (offset == 0) {
        file_rewind(directory);
    }
    uint32_t used = 0;
    Stat stat;
    Listed listed;
    while ((listed = file_list(directory, &stat)) == LIST_ENTRY) {
        uint8_t packed[STAT_PACKED_LIMIT];
        size_t length = stat_pack(&stat, packed);
        if (length > size - used) {
            directory->listing->held = stat;
            directory->listing->is_holding = true;
            return used ? (int32_t)used : failure("i/o count too small");
        }
        memcpy(buffer + used, packed, length);
        used += length;
    }
    return used || listed == LIST_END ? (int32_t)used : -1;
}

int32_t file_read(File *file, uint8_t *buffer, uint32_t size, int64_t offset) {
    if (!file->is_open || (file->mode & OPEN_ACCESS) == OPEN_WRITE) {
        return failure(WRONG_USE);
    }
    if (file_is_directory(file)) {
        return read_directory(file, buffer, size, offset);
    }
    int32_t count = file->device->read(file, buffer, size, offset < 0 ? file->offset : (uint64_t)offset);
    file->offset += offset < 0 && count > 0 ? count : 0;
    return count;
}

int32_t file_write(File *file, const uint8_t *buffer, uint32_t size, int64_t offset) {
    if (!file->is_open || ((file->mode & OPEN_ACCESS) != OPEN_WRITE && (file->mode & OPEN_ACCESS) != OPEN_BOTH) ||
        file_is_directory(file)) {
        return failure(WRONG_USE);
    }
    int32_t count = file->device->write(file, buffer, size, offset < 0 ? file->offset : (uint64_t)offset);
    file->offset += offset < 0 && count > 0 ? count : 0;
    return count;
}

bool file_read_all(File *file, size_t limit, Bytes *bytes) {
    Stat stat;
    if (!file_stat(file, &stat)) {
        return false;
    }
    if (stat.length > limit) {
        return thread_fail("the file is over %zu MiB", limit >> 20);
    }
    uint8_t *data = scratch(stat.length);
    *bytes = (Bytes){data, 0};
    for (int32_t count = 1; count > 0 && bytes->size < stat.length; bytes->size += count) {
        if ((count = file_read(file, data + bytes->size, (uint32_t)(stat.length - bytes->size), -1)) < 0) {
            return false;
        }
    }
    return true;
}

int32_t read_from_text(const char *text, size_t length, uint8_t *buffer, uint32_t size, uint64_t offset) {
    if (offset >= length) {
        return 0;
    }
    size = length - offset < size ? (uint32_t)(length - offset) : size;
    memcpy(buffer, text + offset, size);
    return (int32_t)size;
}

char *written_text(const uint8_t *buffer, uint32_t size) {
    char *text = memcpy(scratch((size_t)size + 1), buffer, size);
    text[size - (size && text[size - 1] == '\n')] = 0;
    return text;
}

const char *user_name(void) {
    const char *name = getenv("USER");
    return name && *name ? name : "none";
}
