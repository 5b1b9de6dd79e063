// Files, and the devices that serve them. A function that fails sets the running thread's error string, and any may
// wait while other threads run.
#pragma once

#include "dis/thread.h"
#include "styx/stat.h"

// Programs match these, so they are Inferno's.
#define NO_PERMISSION "permission denied"
#define NO_SUCH_FILE "file does not exist"
#define FILE_EXISTS "file already exists"
#define NOT_A_DIRECTORY "not a directory"
#define IS_A_DIRECTORY "file is a directory"
#define BAD_CALL "bad arg in system call"
#define BAD_CONTROL "bad process or channel control request"
#define WRONG_USE "inappropriate use of fd"
#define HUNG_UP "i/o on hungup channel"
#define CLOSED_PIPE "write on closed pipe"

typedef struct File File;

// What is bound at one place. It never changes, so a walk may wait while it holds one.
typedef struct {
    uint32_t users, count;
    struct Member {
        File *file;
        int32_t flags;
    } members[];
} Union;

typedef enum { LIST_FAILED = -1, LIST_END, LIST_ENTRY } Listed;

// A null function means that it isn't allowed, or that there is nothing to do. A device with no `walk` or `stat` is
// walked by its `list`.
typedef struct {
    char letter;
    bool checks_access; // or else a file's permissions decide how it may be opened
    File *(*attach)(void);
    void (*share)(File *copy);                               // gives a copy its own hold on the state
    bool (*walk)(File *from, const char *name, File *to);    // with no name, `to` is the same file
    Listed (*list)(File *directory, uint32_t index, Stat *); // the indices come in order, from 0
    bool (*stat)(File *, Stat *);
    bool (*change)(File *, const Stat *);
    File *(*open)(File *, int32_t mode); // returns it, or another in its place, or null
    bool (*create)(File *directory, const char *name, int32_t mode, uint32_t permissions); // becomes the new file
    bool (*remove)(File *);
    int32_t (*read)(File *, uint8_t *buffer, uint32_t size, uint64_t offset);
    int32_t (*write)(File *, const uint8_t *buffer, uint32_t size, uint64_t offset);
    void (*close)(File *); // must not wait
} Device;

struct File {
    const Device *device;
    void *state;
    uint32_t users;
    uint32_t instance; // of the device
    Qid qid;
    uint32_t permissions;
    char *path; // by which it was reached
    Union *mounted;
    bool is_open;
    bool is_mount_root; // its path is its connection's
    bool is_stream;     // it has no offsets
    bool is_socket;     // nor does it keep one write apart from the next
    int32_t mode;
    uint32_t io_unit;
    uint64_t offset;
    struct Listing *listing;
    struct Client *client; // if it has been mounted
};

// The top directory of a device.
File *file_new(const Device *device, uint32_t instance, void *state);
File *file_share(File *file);
// Takes null too.
void file_drop(File *file);
void union_drop(Union *members);
static inline bool file_is_directory(const File *file) { return file->qid.type & QID_DIRECTORY; }
bool file_is_same(const File *a, const File *b);
void file_set_path(File *file, const char *directory, const char *name);

// A new file, not open, that is `name` in the directory, or the same file if the name is null. Ignores mounts.
File *file_walk(File *from, const char *name);
// The same, not open, with what is mounted on it.
File *file_copy(File *file);
// Takes over the file, which nothing else may hold.
File *file_open(File *file, int32_t mode);
bool file_stat(File *file, Stat *stat);
bool file_change(File *file, const Stat *stat);
bool file_remove(File *file);
// A negative offset means the file's own, which then moves.
int32_t file_read(File *file, uint8_t *buffer, uint32_t size, int64_t offset);
int32_t file_write(File *file, const uint8_t *buffer, uint32_t size, int64_t offset);
// Into scratch memory.
bool file_read_all(File *file, size_t limit, Bytes *bytes);
// The next entry of an open directory, and of those bound with it.
Listed file_list(File *directory, Stat *stat);
void file_rewind(File *directory);

// For devices.
typedef struct {
    const char *name;
    uint32_t permissions;
} Entry;

bool walk_by_listing(File *from, const char *name, File *to);
// Fails unless it is one step down.
bool is_file_name(const char *name);
Listed describe(Stat *stat, const char *name, uint64_t path, uint32_t permissions);
// Entry N gets the qid path `base + N + 1`.
Listed describe_entry(Stat *stat, const Entry *entries, size_t count, uint32_t index, uint64_t base);
int32_t read_from_text(const char *text, size_t length, uint8_t *buffer, uint32_t size, uint64_t offset);
// In scratch memory, without a final newline.
char *written_text(const uint8_t *buffer, uint32_t size);
const char *user_name(void);
// These fail, for a function that returns a count or a pointer.
static inline int32_t failure(const char *cause) {
    thread_fail("%s", cause);
    return -1;
}

static inline void *refusal(const char *cause) {
    thread_fail("%s", cause);
    return NULL;
}

// The host's.
extern const Device host_device;
// There may be one folder of each kind.
File *host_attach(const char *folder, bool is_read_only);
// For the machine's own use: it is outside any root.
File *host_file_open(const char *path);
File *host_standard_stream(int descriptor);
// Fails if it is not a file of the host's, or may not be used so.
const char *host_path(File *file, bool is_to_alter);
bool host_failure(void);
int32_t host_stream_read(int descriptor, uint8_t *buffer, uint32_t size);
int32_t host_stream_write(int descriptor, const uint8_t *buffer, uint32_t size);

extern const Device root_device, console_device, pipe_device, environment_device, dup_device, prog_device, net_device,
    srv_device, mount_device;
// Each attach with no name makes an instance.
File *srv_attach(const char *name);
