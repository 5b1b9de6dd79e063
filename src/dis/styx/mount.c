// #M: the files of a Styx server.
#include "dis/styx/client.h"
#include "dis/sys/calls.h"
#include "dis/text.h"

#include <stdlib.h>

enum { LISTING_SIZE = 16 << 10, STAT_SIZE = 2048 };
// Inferno's server agrees to 64 KiB of data, and then fails every stat.
enum { USUAL_MESSAGE_SIZE = (60 << 10) + STYX_IO_HEADER };

typedef struct {
    File *connection;
    uint32_t fid;
    ByteReader entries; // of a directory's last read
    uint64_t offset;    // of its next
} Remote;

static Client *client(const File *file) { return ((Remote *)file->state)->connection->client; }

static Remote *remote_new(File *connection, uint32_t fid) {
    Remote *remote = host_new(sizeof *remote);
    *remote = (Remote){.connection = file_share(connection), .fid = fid};
    return remote;
}

static bool call(File *file, StyxMessage *message, uint8_t *buffer, uint32_t capacity) {
    message->fid = ((Remote *)file->state)->fid;
    return client_call(client(file), message, buffer, capacity);
}

static bool mount_walk(File *from, const char *name, File *to) {
    StyxMessage message = {.type = STYX_WALK, .step_count = name != NULL, .names = {text_bytes(name ? name : "")}};
    if (!call(from, &message, NULL, 0)) {
        return false;
    }
    to->qid = name ? message.qids[0] : to->qid;
    to->state = remote_new(((Remote *)from->state)->connection, message.fid);
    return true;
}

static bool take_stat(ByteReader *in, Stat *stat) { return stat_unpack(in, stat) || thread_fail("malformed stat"); }

static bool mount_stat(File *file, Stat *stat) {
    uint8_t packed[STAT_SIZE];
    StyxMessage message = {.type = STYX_STAT};
    return call(file, &message, packed, sizeof packed) && take_stat(&(ByteReader){.bytes = message.data}, stat);
}

static bool mount_change(File *file, const Stat *stat) {
    uint8_t packed[STAT_PACKED_LIMIT];
    return call(file, &(StyxMessage){.type = STYX_WSTAT, .data = {packed, stat_pack(stat, packed)}}, NULL, 0);
}

static void set_unit(File *file, uint32_t unit) {
    uint32_t most = client_message_size(client(file)) - STYX_IO_HEADER;
    file->io_unit = unit && unit < most ? unit : most;
}

static bool open_by(File *file, StyxMessage *message) {
    if (!call(file, message, NULL, 0)) {
        return false;
    }
    file->qid = message->qid;
    set_unit(file, message->size);
    return true;
}

static File *mount_open(File *file, int32_t mode) {
    return open_by(file, &(StyxMessage){.type = STYX_OPEN, .mode = mode}) ? file : NULL;
}

static bool mount_create(File *file, const char *name, int32_t mode, uint32_t permissions) {
    return open_by(
        file, &(StyxMessage){.type = STYX_CREATE, .data = text_bytes(name), .mode = mode, .permissions = permissions});
}

// The fid goes whether or not the file does.
static bool mount_remove(File *file) {
    bool is_removed = call(file, &(StyxMessage){.type = STYX_REMOVE}, NULL, 0);
    ((Remote *)file->state)->fid = STYX_NO_FID;
    return is_removed;
}

static int32_t transfer_once(File *file, uint8_t type, uint8_t *buffer, uint32_t size, uint64_t offset) {
    StyxMessage message = {.type = type, .offset = offset, .size = size, .data = {buffer, size}};
    if (!call(file, &message, buffer, type == STYX_READ ? size : 0)) {
        return -1;
    }
    size_t count = type == STYX_READ ? message.data.size : message.size;
    return count <= size ? (int32_t)count : failure("the server wrote more than it was given");
}

// In as many messages as it takes, until one falls short.
static int32_t transfer(File *file, uint8_t type, uint8_t *buffer, uint32_t size, uint64_t offset) {
    uint32_t done = 0;
    int32_t count;
    do {
        count = transfer_once(file, type, buffer + done, size - done < file->io_unit ? size - done : file->io_unit,
                              offset + done);
        done += count > 0 ? count : 0;
    } while (done < size && (uint32_t)count == file->io_unit);
    return done || count >= 0 ? (int32_t)done : -1;
}

static int32_t mount_read(File *file, uint8_t *buffer, uint32_t size, uint64_t offset) {
    return transfer(file, STYX_READ, buffer, size, offset);
}

static int32_t mount_write(File *file, const uint8_t *buffer, uint32_t size, uint64_t offset) {
    return transfer(file, STYX_WRITE, (uint8_t *)buffer, size, offset);
}

// A name that is a path could lead a copy out of its folder.
static Listed mount_list(File *file, uint32_t index, Stat *stat) {
    Remote *remote = file->state;
    if (index == 0 || !reader_remaining(&remote->entries)) {
        uint32_t size = file->io_unit < LISTING_SIZE ? file->io_unit : LISTING_SIZE;
        uint8_t *buffer = host_resize((void *)remote->entries.bytes.data, size);
        remote->offset = index ? remote->offset : 0;
        int32_t count = transfer_once(file, STYX_READ, buffer, size, remote->offset);
        remote->entries = (ByteReader){.bytes = {buffer, count > 0 ? count : 0}};
        remote->offset += remote->entries.bytes.size;
        if (count <= 0) {
            return count < 0 ? LIST_FAILED : LIST_END;
        }
    }
    return take_stat(&remote->entries, stat) && is_file_name(stat->name) ? LIST_ENTRY : LIST_FAILED;
}

static void mount_close(File *file) {
    Remote *remote = file->state;
    client_clunk(client(file), remote->fid);
    file_drop(remote->connection);
    free((void *)remote->entries.bytes.data);
    free(remote);
}

const Device mount_device = {.letter = 'M',
                             .checks_access = true,
                             .walk = mount_walk,
                             .list = mount_list,
                             .stat = mount_stat,
                             .change = mount_change,
                             .open = mount_open,
                             .create = mount_create,
                             .remove = mount_remove,
                             .read = mount_read,
                             .write = mount_write,
                             .close = mount_close};

// The file that an attach or an auth gives.
static File *begin(File *connection, uint8_t type, uint32_t proof, const char *tree) {
    static uint32_t instances;
    StyxMessage message = {.type = type, .other_fid = proof, .data = text_bytes(user_name()), .tree = text_bytes(tree)};
    if (message.tree.size >= NAME_SIZE) {
        return refusal("name too long");
    }
    if (!client_of(connection, USUAL_MESSAGE_SIZE) || !client_call(connection->client, &message, NULL, 0)) {
        return NULL;
    }
    File *file = file_new(&mount_device, ++instances, remote_new(connection, message.fid));
    file->qid = message.qid;
    file_set_path(file, connection->path, NULL);
    file->is_mount_root = true;
    return file;
}

static File *attach(File *connection, const File *proof, const char *tree) {
    if (proof && (proof->device != &mount_device || ((Remote *)proof->state)->connection != connection)) {
        return refusal(WRONG_USE);
    }
    return begin(connection, STYX_ATTACH, proof ? ((Remote *)proof->state)->fid : STYX_NO_FID, tree);
}

void sys_mount(Call *call) {
    File *connection = next_file(call);
    Call peek = *call;
    bool has_proof = next_ref(call);
    File *proof = has_proof ? next_file(&peek) : NULL;
    const char *on = next_string(call);
    int32_t flags = next_int(call);
    bool is_mounted =
        connection && (proof || !has_proof) && path_bind(attach(connection, proof, next_string(call)), on, flags);
    return_int(call, is_mounted ? 1 : -1);
    file_drop(proof);
    file_drop(connection);
}

void sys_fauth(Call *call) {
    File *connection = next_file(call);
    File *file = connection ? begin(connection, STYX_AUTH, STYX_NO_FID, next_string(call)) : NULL;
    if (file) {
        file->is_open = true;
        file->mode = OPEN_BOTH;
        set_unit(file, 0);
    }
    file_drop(connection);
    descriptor_give(at(call->result), file);
}

void sys_fversion(Call *call) {
    File *connection = next_file(call);
    uint32_t size = next_int(call);
    const char *version = next_string(call);
    bool is_valid = ((!size || size >= LEAST_MESSAGE_LIMIT) && (!*version || strncmp(version, "9P", 2) == 0)) ||
                    thread_fail(BAD_CALL);
    Client *agreed = connection && is_valid ? client_of(connection, !size                  ? USUAL_MESSAGE_SIZE
                                                                    : size < MESSAGE_LIMIT ? size
                                                                                           : MESSAGE_LIMIT)
                                            : NULL;
    return_int(call, agreed ? (int32_t)client_message_size(agreed) : -1);
    file_drop(connection);
    give(at(call->result + 4), agreed ? string_from_c(STYX_PROTOCOL) : 0);
}
