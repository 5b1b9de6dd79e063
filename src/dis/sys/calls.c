#include "dis/sys/calls.h"

#include "dis/exception.h"
#include "dis/sys/format.h"
#include "dis/text.h"

#include <unistd.h>

enum { ENTRIES_PER_READ = 64, STREAM_LIMIT = 1 << 20 };

// Sys->Dir
typedef struct {
    Ref name, user, group, modifier;
    uint64_t path;
    uint32_t version, qid_type;
    uint32_t mode, atime, mtime;
    _Alignas(8) uint64_t length;
    uint32_t type, device;
} Dir;

#define DIR_LETTERS "pppplwwwwwlww"

File *next_file(Call *call) {
    Ref ref = next_ref(call);
    return descriptor_file(ref ? (int32_t)*word_at(ref) : -1);
}

const char *next_string(Call *call) { return string_to_c(next_ref(call)); }

void sys_open(Call *call) {
    const char *path = next_string(call);
    descriptor_give(at(call->result), path_open(path, next_int(call)));
}

void sys_create(Call *call) {
    const char *path = next_string(call);
    int32_t mode = next_int(call);
    descriptor_give(at(call->result), path_create(path, mode, next_int(call)));
}

void sys_fildes(Call *call) { descriptor_give(at(call->result), descriptor_file(next_int(call))); }

void sys_dup(Call *call) {
    File *file = descriptor_file(next_int(call));
    return_int(call, file ? descriptor_install(file, next_int(call)) : -1);
}

void sys_pipe(Call *call) {
    Elements ends = array_elements(next_ref(call), sizeof(Ref));
    if (ends.length < 2) {
        raise_error(OUT_OF_BOUNDS);
    }
    File *directory = pipe_device.attach();
    Ref *slots = ends.data;
    descriptor_give(&slots[0], file_open(file_walk(directory, "data"), OPEN_BOTH));
    descriptor_give(&slots[1], file_open(file_walk(directory, "data1"), OPEN_BOTH));
    file_drop(directory);
    return_status(call, slots[0] && slots[1]);
}

void sys_remove(Call *call) { return_status(call, path_remove(next_string(call))); }

void sys_chdir(Call *call) { return_status(call, path_change_directory(next_string(call))); }

void sys_bind(Call *call) {
    const char *source = next_string(call), *on = next_string(call);
    return_int(call, path_bind(path_find(source), on, next_int(call)) ? 1 : -1);
}

void sys_unmount(Call *call) {
    const char *source = next_string(call);
    return_status(call, path_unmount(source, next_string(call)));
}

void sys_fd2path(Call *call) {
    File *file = next_file(call);
    return_ref(call, file ? string_from_c(file->path) : 0);
    file_drop(file);
}

void sys_iounit(Call *call) {
    File *file = next_file(call);
    return_int(call, file ? (int32_t)file->io_unit : -1);
    file_drop(file);
}

// A program that writes to a pipe with no reader gets an exception, so that it stops. Takes over the file.
static void write_and_return(Call *call, File *file, const uint8_t *bytes, uint32_t size, int64_t offset) {
    int32_t count = file ? file_write(file, bytes, size, offset) : -1;
    file_drop(file);
    if (count < 0 && strcmp(thread_error(), CLOSED_PIPE) == 0) {
        raise_error(CLOSED_PIPE);
    }
    return_int(call, count);
}

void sys_print(Call *call) {
    Bytes text = format_arguments(call);
    write_and_return(call, descriptor_file(STDOUT_FILENO), text.data, (uint32_t)text.size, -1);
}

void sys_fprint(Call *call) {
    Call start = *call;
    next_ref(call);
    Bytes text = format_arguments(call);
    write_and_return(call, next_file(&start), text.data, (uint32_t)text.size, -1);
}

typedef struct {
    File *file; // null if the call has failed
    uint8_t *buffer;
    uint32_t size;
    int64_t offset;
} Transfer;

// (fd, buf, n), and perhaps an offset. A count beyond the buffer is cut to it.
static Transfer next_transfer(Call *call, bool has_offset) {
    Call start = *call;
    next_ref(call);
    Elements buffer = array_elements(next_ref(call), 1);
    int32_t size = next_int(call);
    int64_t offset = has_offset ? next_big(call) : -1;
    bool is_valid = (size >= 0 && (!has_offset || offset >= 0)) || thread_fail("negative i/o count or offset");
    return (Transfer){is_valid ? next_file(&start) : NULL, buffer.data,
                      (uint32_t)size < buffer.length ? (uint32_t)size : buffer.length, offset};
}

static void read_and_return(Call *call, Transfer transfer) {
    return_int(call, transfer.file ? file_read(transfer.file, transfer.buffer, transfer.size, transfer.offset) : -1);
    file_drop(transfer.file);
}

void sys_read(Call *call) { read_and_return(call, next_transfer(call, false)); }

void sys_pread(Call *call) { read_and_return(call, next_transfer(call, true)); }

void sys_write(Call *call) {
    Transfer transfer = next_transfer(call, false);
    write_and_return(call, transfer.file, transfer.buffer, transfer.size, -1);
}

void sys_pwrite(Call *call) {
    Transfer transfer = next_transfer(call, true);
    write_and_return(call, transfer.file, transfer.buffer, transfer.size, transfer.offset);
}

// Stops short only at the end, or on a failure.
static int32_t read_fully(File *file, uint8_t *buffer, uint32_t size) {
    int32_t done = 0, count = 1;
    while ((uint32_t)done < size && (count = file_read(file, buffer + done, size - done, -1)) > 0) {
        done += count;
    }
    return done || count >= 0 ? done : -1;
}

void sys_readn(Call *call) {
    Transfer transfer = next_transfer(call, false);
    return_int(call, transfer.file ? read_fully(transfer.file, transfer.buffer, transfer.size) : -1);
    file_drop(transfer.file);
}

void sys_stream(Call *call) {
    File *from = next_file(call), *to = next_file(call);
    uint32_t size = next_int(call), total = 0;
    size = size < STREAM_LIMIT ? size : STREAM_LIMIT;
    uint8_t *buffer = scratch(size);
    for (int32_t count;
         from && to && (count = read_fully(from, buffer, size)) > 0 && file_write(to, buffer, count, -1) == count;) {
        total += count;
    }
    return_int(call, from && to ? (int32_t)total : -1);
    file_drop(from);
    file_drop(to);
}

static int64_t seek(File *file, int64_t offset, int32_t origin) {
    Stat stat = {0};
    if (file->is_stream) {
        return failure("seek on a stream");
    }
    if (origin < SEEK_SET || origin > SEEK_END) {
        return failure(BAD_CALL);
    }
    if (origin == SEEK_END && !file_stat(file, &stat)) {
        return -1;
    }
    offset = (int64_t)((uint64_t)offset + (origin == SEEK_CUR ? file->offset : stat.length));
    if (offset < 0 || (file_is_directory(file) && offset)) {
        return failure(offset < 0 ? "negative i/o offset" : IS_A_DIRECTORY);
    }
    file_rewind(file);
    file->offset = offset;
    return offset;
}

void sys_seek(Call *call) {
    File *file = next_file(call);
    int64_t offset = next_big(call);
    return_big(call, file ? seek(file, offset, next_int(call)) : -1);
    file_drop(file);
}

static void store_dir(Dir *dir, const Stat *stat) {
    give(&dir->name, string_from_c(stat->name));
    give(&dir->user, string_from_c(stat->user));
    give(&dir->group, string_from_c(stat->group));
    give(&dir->modifier, string_from_c(stat->modifier));
    *dir = (Dir){dir->name,  dir->user,   dir->group,  dir->modifier, stat->qid.path, stat->qid.version, stat->qid.type,
                 stat->mode, stat->atime, stat->mtime, stat->length,  stat->type,     stat->device};
}

// Takes over the file.
static void return_stat(Call *call, File *file) {
    Stat stat;
    bool is_done = file && file_stat(file, &stat);
    file_drop(file);
    return_status(call, is_done);
    store_dir(at(call->result + 8), is_done ? &stat : &(Stat){0});
}

void sys_stat(Call *call) { return_stat(call, path_find(next_string(call))); }

void sys_fstat(Call *call) { return_stat(call, next_file(call)); }

static bool copy_name(char *to, size_t size, Ref name) {
    return (size_t)snprintf(to, size, "%s", string_to_c(name)) < size || thread_fail("name too long");
}

// Takes over the file.
static void change_and_return(Call *call, File *file) {
    const Dir *dir = call_next(call, 8);
    Stat stat = {.type = dir->type,
                 .device = dir->device,
                 .qid = {dir->path, dir->version, dir->qid_type},
                 .mode = dir->mode,
                 .atime = dir->atime,
                 .mtime = dir->mtime,
                 .length = dir->length};
    return_status(call, file && copy_name(stat.name, NAME_SIZE, dir->name) &&
                            copy_name(stat.user, USER_SIZE, dir->user) &&
                            copy_name(stat.group, USER_SIZE, dir->group) && file_change(file, &stat));
    file_drop(file);
}

void sys_wstat(Call *call) { change_and_return(call, path_find(next_string(call))); }

void sys_fwstat(Call *call) { change_and_return(call, next_file(call)); }

void sys_dirread(Call *call) {
    File *file = next_file(call);
    Stat *entries = scratch(ENTRIES_PER_READ * sizeof(Stat));
    Listed listed = LIST_FAILED;
    int32_t count = 0;
    while (file && count < ENTRIES_PER_READ && (listed = file_list(file, &entries[count])) == LIST_ENTRY) {
        count++;
    }
    file_drop(file);
    return_int(call, count || listed != LIST_FAILED ? count : -1);
    Ref *array = at(call->result + 4);
    give(array, count ? array_new(shape_from_letters(0, DIR_LETTERS), count) : 0);
    for (int32_t i = 0; i < count; i++) {
        store_dir(at(*array + sizeof(Array) + i * sizeof(Dir)), &entries[i]);
    }
}
