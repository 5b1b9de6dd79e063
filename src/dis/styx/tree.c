// A request may wait, and meanwhile another may clunk or change its fid. So each holds the fid's file, and looks the
// fid up again to change it.
#include "dis/styx/tree.h"

#include "base/map.h"
#include "dis/sys/process.h"

#include <limits.h>
#include <search.h>
#include <stdlib.h>

#define FID_IN_USE "fid in use"
#define UNKNOWN_FID "unknown fid"

typedef struct {
    uint32_t number;
    File *file; // its path is from the tree's root
} Fid;

static int compare_fids(const void *a, const void *b) {
    uint32_t left = ((const Fid *)a)->number, right = ((const Fid *)b)->number;
    return (left > right) - (left < right);
}

static Fid *find_fid(const Tree *tree, uint32_t number) {
    Fid **found = tfind(&(Fid){.number = number}, &tree->fids, compare_fids);
    return found ? *found : NULL;
}

static void free_fid(void *fid) {
    file_drop(((Fid *)fid)->file);
    free(fid);
}

void tree_clunk_all(Tree *tree) {
    tdestroy(tree->fids, free_fid);
    tree->fids = NULL;
    tree->fid_count = 0;
}

static bool clunk(Tree *tree, uint32_t number) {
    Fid *fid = find_fid(tree, number);
    tdelete(fid, &tree->fids, compare_fids);
    tree->fid_count--;
    free_fid(fid);
    return true;
}

// Takes over the file. The fid must still have the old one, or be new if that is null.
static bool set_fid(Tree *tree, uint32_t number, const File *old, File *file) {
    Fid *fid = find_fid(tree, number);
    const char *problem = (fid ? fid->file : NULL) != old || number == STYX_NO_FID ? FID_IN_USE
                          : !fid && tree->fid_count == FID_LIMIT                   ? "too many fids"
                                                                                   : NULL;
    if (problem) {
        file_drop(file);
        return thread_fail("%s", problem);
    }
    if (!fid) {
        fid = host_new(sizeof *fid);
        fid->number = number;
        tsearch(fid, &tree->fids, compare_fids);
        tree->fid_count++;
    }
    file_drop(fid->file);
    fid->file = file;
    return true;
}

// The client sees one device, so the paths of those other than the root's are scrambled apart.
static Qid public_qid(const Tree *tree, uint32_t letter, uint32_t instance, Qid qid) {
    if (letter != (uint32_t)tree->root->device->letter || instance != tree->root->instance) {
        qid.path ^= (uint64_t)hash_u64((uint64_t)letter << 32 | instance) << 32;
    }
    return qid;
}

static Qid qid_of(const Tree *tree, const File *file) {
    return public_qid(tree, file->device->letter, file->instance, file->qid);
}

static size_t pack_public(const Tree *tree, Stat *stat, uint8_t *out) {
    stat->qid = public_qid(tree, stat->type, stat->device, stat->qid);
    return stat_pack(stat, out);
}

static char *scratch_text(Bytes text) {
    char *copy = memcpy(scratch(text.size + 1), text.data, text.size);
    copy[text.size] = 0;
    return copy;
}

static bool may_alter(const Tree *tree) {
    return !tree->is_read_only || thread_fail(NO_PERMISSION ": the export is read-only");
}

static bool is_unopened(const File *file) { return !file->is_open || thread_fail("fid is already open"); }

// These take over the file that they start from.

static File *walk_down(File *from, const char *name) {
    bool is_valid = is_file_name(name) && (strlen(from->path) < PATH_MAX || thread_fail("file name too long"));
    File *file = is_valid ? namespace_walk(running->process->space, from, name) : NULL;
    file_drop(from);
    return file;
}

// Goes down again from the root, so it can't pass it.
static File *walk_up(const Tree *tree, File *from) {
    char *path = scratch_text(text_bytes(from->path));
    *strrchr(path, '/') = 0;
    File *file = file_is_directory(from) ? file_share(tree->root) : refusal(NOT_A_DIRECTORY);
    file_drop(from);
    for (char *name; file && (name = strsep(&path, "/"));) {
        file = *name ? walk_down(file, name) : file;
    }
    return file;
}

// Fids that are not open may share a file. A walk that fails after its first step reports the steps that it took.
static bool walk(Tree *tree, File *start, const StyxMessage *request, StyxMessage *reply) {
    File *file = file_share(start);
    for (; reply->step_count < request->step_count; reply->step_count++) {
        const char *name = scratch_text(request->names[reply->step_count]);
        file = strcmp(name, "..") == 0 ? walk_up(tree, file) : strcmp(name, ".") == 0 ? file : walk_down(file, name);
        if (!file) {
            return reply->step_count > 0;
        }
        reply->qids[reply->step_count] = qid_of(tree, file);
    }
    return set_fid(tree, request->other_fid, request->other_fid == request->fid ? start : NULL, file);
}

static bool become_open(Tree *tree, uint32_t number, const File *old, File *file, StyxMessage *reply) {
    if (!file) {
        return false;
    }
    uint32_t most = tree->message_size - STYX_IO_HEADER;
    reply->qid = qid_of(tree, file);
    reply->size = file->io_unit && file->io_unit < most ? file->io_unit : most;
    return set_fid(tree, number, old, file);
}

static bool open_file(Tree *tree, File *file, const StyxMessage *request, StyxMessage *reply) {
    int32_t mode = request->mode & ~OPEN_CLOSE_ON_EXEC;
    return (mode == OPEN_READ || mode == OPEN_EXECUTE || may_alter(tree)) &&
           become_open(tree, request->fid, file, file_open(file_copy(file), mode), reply);
}

static bool create_file(Tree *tree, File *directory, const StyxMessage *request, StyxMessage *reply) {
    const char *name = scratch_text(request->data);
    int32_t mode = request->mode & ~OPEN_CLOSE_ON_EXEC;
    return may_alter(tree) && is_file_name(name) &&
           become_open(tree, request->fid, directory, namespace_create(directory, name, mode, request->permissions),
                       reply);
}

static int32_t read_entries(const Tree *tree, File *directory, uint8_t *buffer, uint32_t size, uint64_t offset) {
    if (offset && offset != directory->offset) {
        return failure("bad offset in a directory");
    }
    int32_t count = file_read(directory, buffer, size, (int64_t)offset);
    ByteReader in = {.bytes = {buffer, count > 0 ? count : 0}};
    Stat stat;
    for (size_t start = 0; reader_remaining(&in) && stat_unpack(&in, &stat); start = in.position) {
        pack_public(tree, &stat, buffer + start);
    }
    directory->offset = offset + in.bytes.size;
    return count;
}

static bool is_offset(uint64_t offset) { return offset <= INT64_MAX || thread_fail("negative i/o offset"); }

static bool read_file(const Tree *tree, File *file, const StyxMessage *request, StyxMessage *reply) {
    uint32_t most = tree->message_size - STYX_IO_HEADER, size = request->size < most ? request->size : most;
    uint8_t *buffer = scratch(size);
    int32_t count = file_is_directory(file) ? read_entries(tree, file, buffer, size, request->offset)
                                            : file_read(file, buffer, size, (int64_t)request->offset);
    reply->data = (Bytes){buffer, count};
    return count >= 0;
}

static bool write_file(File *file, const StyxMessage *request, StyxMessage *reply) {
    int32_t count = file_write(file, request->data.data, request->data.size, (int64_t)request->offset);
    reply->size = count;
    return count >= 0;
}

static bool stat_file(const Tree *tree, File *file, StyxMessage *reply) {
    Stat stat;
    uint8_t *packed = scratch(STAT_PACKED_LIMIT);
    if (!file_stat(file, &stat)) {
        return false;
    }
    reply->data = (Bytes){packed, pack_public(tree, &stat, packed)};
    return true;
}

// The root's name is in a folder outside the tree.
static bool is_below_root(const File *file) { return strcmp(file->path, "/") != 0 || thread_fail(NO_PERMISSION); }

static bool change_file(const Tree *tree, File *file, const StyxMessage *request) {
    Stat stat;
    return may_alter(tree) &&
           (stat_unpack(&(ByteReader){.bytes = request->data}, &stat) || thread_fail("malformed stat")) &&
           (!*stat.name || is_below_root(file)) && file_change(file, &stat);
}

// A removal may use up the file, so it gets its own.
static bool remove_file(const Tree *tree, File *file) {
    File *own = !may_alter(tree) || !is_below_root(file) ? NULL : file->is_open ? file_share(file) : file_copy(file);
    bool is_removed = own && file_remove(own);
    file_drop(own);
    return is_removed;
}

static bool serve_file(Tree *tree, File *file, const StyxMessage *request, StyxMessage *reply) {
    switch (request->type) {
    case STYX_WALK: return is_unopened(file) && walk(tree, file, request, reply);
    case STYX_OPEN: return is_unopened(file) && open_file(tree, file, request, reply);
    case STYX_CREATE: return is_unopened(file) && create_file(tree, file, request, reply);
    case STYX_READ: return is_offset(request->offset) && read_file(tree, file, request, reply);
    case STYX_WRITE: return may_alter(tree) && is_offset(request->offset) && write_file(file, request, reply);
    case STYX_STAT: return stat_file(tree, file, reply);
    case STYX_WSTAT: return change_file(tree, file, request);
    case STYX_REMOVE: return clunk(tree, request->fid) && remove_file(tree, file);
    default: return clunk(tree, request->fid);
    }
}

bool tree_serve(Tree *tree, const StyxMessage *request, StyxMessage *reply) {
    if (request->type == STYX_AUTH || (request->type == STYX_ATTACH && request->other_fid != STYX_NO_FID)) {
        return thread_fail("authentication not required");
    }
    if (request->type == STYX_ATTACH) {
        reply->qid = tree->root->qid;
        return set_fid(tree, request->fid, NULL, file_share(tree->root));
    }
    const Fid *fid = find_fid(tree, request->fid);
    if (!fid) {
        return thread_fail(UNKNOWN_FID);
    }
    File *file = file_share(fid->file);
    bool is_done = serve_file(tree, file, request, reply);
    file_drop(file);
    return is_done;
}
