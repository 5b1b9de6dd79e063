// The host's files, below one folder. No path leads out of it: `..` is gone before a walk, and a link is followed only
// if it ends inside. Key files are never seen, so that no export gives one away.
#include "dis/events.h"
#include "dis/sys/process.h"
#include "tls/session.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <poll.h>
#include <pwd.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const char *root; // with no links in it, or null if there are no bounds
    char *path;
    int descriptor;
    DIR *directory;
    uint64_t checked_at; // the count of renames when the path was last known to stay inside
    bool is_read_only;
} HostFile;

// A rename can put a link in a path that had none.
static uint64_t renames;

bool host_failure(void) {
    switch (errno) {
    case ENOENT: return thread_fail(NO_SUCH_FILE);
    case EEXIST: return thread_fail(FILE_EXISTS);
    case EISDIR: return thread_fail(IS_A_DIRECTORY);
    case EPERM: return thread_fail(NO_PERMISSION);
    default: return thread_fail("%c%s", tolower(strerror(errno)[0]), strerror(errno) + 1);
    }
}

static bool is_no_key(const char *path) {
    const char *extension = strrchr(path, '.');
    return !extension || strcasecmp(extension, TLS_KEY_EXTENSION) != 0 || thread_fail(NO_PERMISSION);
}

static bool is_inside(const char *root, const char *path) {
    char real[PATH_MAX];
    if (!realpath(path, real)) {
        return host_failure();
    }
    size_t length = strlen(root);
    return length == 1 || (strncmp(real, root, length) == 0 && (!real[length] || real[length] == '/'))
               ? is_no_key(real)
               : thread_fail(NO_PERMISSION);
}

static bool is_safe(HostFile *host) {
    if (host->checked_at != renames && host->root && !is_inside(host->root, host->path)) {
        return false;
    }
    host->checked_at = renames;
    return true;
}

// The host's own programs can make links too, so any use of a file's content looks again.
static bool may_use(HostFile *host) { return !host->root || is_inside(host->root, host->path); }

static bool may_alter(HostFile *host) {
    return host->root && !host->is_read_only ? may_use(host) : thread_fail(NO_PERMISSION);
}

const char *host_path(File *file, bool is_to_alter) {
    HostFile *host = file->state;
    bool is_hosts = (file->device == &host_device && host->root) || thread_fail("not a file of the host's");
    return is_hosts && (is_to_alter ? may_alter : may_use)(host) ? host->path : NULL;
}

static Qid qid_of(const struct stat *status) {
    return (Qid){status->st_ino ^ (uint64_t)status->st_dev << 48,
                 (uint32_t)(status->st_mtim.tv_sec * 1000000000LL + status->st_mtim.tv_nsec),
                 S_ISDIR(status->st_mode) ? QID_DIRECTORY : 0};
}

static HostFile *host_file(const HostFile *from, const char *name) {
    HostFile *host = host_new(sizeof *host + strlen(from->path) + (name ? strlen(name) : 0) + 2);
    *host = (HostFile){from->root, (char *)(host + 1), -1, NULL, from->checked_at, from->is_read_only};
    stpcpy(stpcpy(stpcpy(host->path, from->path), name ? "/" : ""), name ? name : "");
    return host;
}

static bool look_at(const HostFile *host, struct stat *status) {
    if (!is_no_key(host->path)) {
        return false;
    }
    if (lstat(host->path, status) != 0) {
        return host_failure();
    }
    const char *fence = running->process->fence;
    return !S_ISLNK(status->st_mode) ||
           (is_inside(host->root, host->path) && (!fence || is_inside(fence, host->path)) &&
            (stat(host->path, status) == 0 || host_failure()));
}

static bool host_walk(File *from, const char *name, File *to) {
    if (name && !is_safe(from->state)) {
        return false;
    }
    HostFile *host = host_file(from->state, name);
    struct stat status;
    if (name && !look_at(host, &status)) {
        free(host);
        return false;
    }
    to->qid = name ? qid_of(&status) : to->qid;
    to->state = host;
    return true;
}

// The last name is kept, since most files in a folder have one owner.
static void name_owner(char name[USER_SIZE], uint32_t id, bool is_group) {
    static struct {
        uint32_t id;
        char name[USER_SIZE];
    } last[2];
    if (!last[is_group].name[0] || last[is_group].id != id) {
        const struct passwd *user = is_group ? NULL : getpwuid(id);
        const struct group *group = is_group ? getgrgid(id) : NULL;
        last[is_group].id = id;
        if (user || group) {
            snprintf(last[is_group].name, USER_SIZE, "%s", user ? user->pw_name : group->gr_name);
        } else {
            snprintf(last[is_group].name, USER_SIZE, "%u", id);
        }
    }
    memcpy(name, last[is_group].name, USER_SIZE);
}

static void convert_status(const struct stat *status, Stat *stat) {
    bool is_directory = S_ISDIR(status->st_mode);
    stat->qid = qid_of(status);
    stat->mode = (status->st_mode & 0777) | (is_directory ? MODE_DIRECTORY : 0);
    stat->atime = (uint32_t)status->st_atime;
    stat->mtime = (uint32_t)status->st_mtime;
    stat->length = is_directory ? 0 : status->st_size;
    name_owner(stat->user, status->st_uid, false);
    name_owner(stat->group, status->st_gid, true);
    stat->modifier[0] = 0;
}

static bool host_stat(File *file, Stat *result) {
    HostFile *host = file->state;
    struct stat status;
    if (host->descriptor < 0 && !is_safe(host)) {
        return false;
    }
    if ((host->descriptor >= 0 ? fstat(host->descriptor, &status) : stat(host->path, &status)) != 0) {
        return host_failure();
    }
    convert_status(&status, result);
    return true;
}

static Listed host_list(File *file, uint32_t index, Stat *stat) {
    HostFile *host = file->state;
    if (!is_safe(host)) {
        return LIST_FAILED;
    }
    if (index == 0) {
        rewinddir(host->directory);
    }
    for (const struct dirent *entry; (entry = readdir(host->directory));) {
        HostFile *child = host_file(host, entry->d_name);
        struct stat status;
        bool is_shown = strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 && look_at(child, &status);
        free(child);
        if (is_shown) {
            convert_status(&status, stat);
            snprintf(stat->name, NAME_SIZE, "%s", entry->d_name);
            return LIST_ENTRY;
        }
    }
    return LIST_END;
}

// Without O_NONBLOCK, opening a named pipe would hold up every thread.
static bool open_path(File *file, int32_t mode, int flags, uint32_t permissions) {
    static const int accesses[] = {O_RDONLY, O_WRONLY, O_RDWR, O_RDONLY};
    HostFile *host = file->state;
    flags |= accesses[mode & OPEN_ACCESS] | (mode & OPEN_TRUNCATE ? O_TRUNC : 0) | O_CLOEXEC | O_NONBLOCK | O_NOCTTY;
    struct stat status;
    host->descriptor = open(host->path, flags, permissions & 0777);
    if (host->descriptor < 0 || fstat(host->descriptor, &status) != 0) {
        return host_failure();
    }
    file->qid = qid_of(&status);
    file->is_stream = !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode) && !S_ISBLK(status.st_mode);
    return !S_ISDIR(status.st_mode) || (host->directory = fdopendir(host->descriptor)) || host_failure();
}

static File *host_open(File *file, int32_t mode) {
    return (mode == OPEN_READ || mode == OPEN_EXECUTE ? may_use : may_alter)(file->state) && open_path(file, mode, 0, 0)
               ? file
               : NULL;
}

static bool host_create(File *file, const char *name, int32_t mode, uint32_t permissions) {
    HostFile *parent = file->state;
    if (!may_alter(parent) || !is_no_key(name)) {
        return false;
    }
    HostFile *host = file->state = host_file(parent, name);
    free(parent);
    if (permissions & MODE_DIRECTORY) {
        return mkdir(host->path, permissions & 0777) == 0 ? open_path(file, OPEN_READ, 0, 0) : host_failure();
    }
    return open_path(file, mode, O_CREAT | O_EXCL, permissions);
}

static bool is_top(const HostFile *host) { return strcmp(host->path, host->root) == 0; }

static bool host_remove(File *file) {
    HostFile *host = file->state;
    return may_alter(host) && (is_top(host) ? thread_fail(NO_PERMISSION) : remove(host->path) == 0 || host_failure());
}

static bool rename_within(File *file, const char *name) {
    HostFile *host = file->state, parent = *host;
    if (!*name || strcmp(name, basename(host->path)) == 0) {
        return true;
    }
    if (is_top(host) || !is_no_key(name)) {
        return thread_fail(NO_PERMISSION);
    }
    parent.path = strndupa(host->path, basename(host->path) - 1 - host->path);
    HostFile *renamed = host_file(&parent, name);
    struct stat status;
    bool is_renamed = lstat(renamed->path, &status) == 0 ? thread_fail(FILE_EXISTS)
                                                         : rename(host->path, renamed->path) == 0 || host_failure();
    if (!is_renamed) {
        free(renamed);
        return false;
    }
    renames++;
    renamed->descriptor = host->descriptor;
    renamed->directory = host->directory;
    file->state = renamed;
    free(host);
    return true;
}

static bool keeps_owner(File *file, const Stat *changes) {
    Stat now;
    return host_stat(file, &now) && (((!*changes->user || strcmp(changes->user, now.user) == 0) &&
                                      (!*changes->group || strcmp(changes->group, now.group) == 0)) ||
                                     thread_fail(NO_PERMISSION ": a host file's owner and group can't be changed"));
}

// Styx has no bits for set-group-id and the like. A folder keeps them, and as with a write, a file loses them.
static int change_mode(const char *path, uint32_t mode) {
    struct stat status;
    return stat(path, &status) == 0
               ? chmod(path, (S_ISDIR(status.st_mode) ? status.st_mode & 07000 : 0) | (mode & 0777))
               : -1;
}

// By Styx's rule, a change of nothing asks for the file to be on the disk.
static bool host_change(File *file, const Stat *stat) {
    int descriptor = ((HostFile *)file->state)->descriptor;
    if (!keeps_owner(file, stat)) {
        return false;
    }
    if (!*stat->name && (stat->mode & stat->atime & stat->mtime) == UINT32_MAX && stat->length == UINT64_MAX) {
        return descriptor < 0 || file->is_stream || fsync(descriptor) == 0 || host_failure();
    }
    if (!may_alter(file->state) || !rename_within(file, stat->name)) {
        return false;
    }
    const char *path = ((HostFile *)file->state)->path;
    struct timespec times[] = {{stat->atime, stat->atime == UINT32_MAX ? UTIME_OMIT : 0},
                               {stat->mtime, stat->mtime == UINT32_MAX ? UTIME_OMIT : 0}};
    return ((stat->length == UINT64_MAX || file_is_directory(file) || truncate(path, (off_t)stat->length) == 0) &&
            (stat->mode == UINT32_MAX || change_mode(path, stat->mode) == 0) &&
            utimensat(AT_FDCWD, path, times, 0) == 0) ||
           host_failure();
}

static int32_t checked_count(ssize_t count) { return count >= 0 || host_failure() ? (int32_t)count : -1; }

// The standard streams are shared with other processes, so they can't be made non-blocking.
static bool wait_until_ready(int descriptor, short events) {
    return poll(&(struct pollfd){.fd = descriptor, .events = events}, 1, 0) > 0 || wait_for_host(descriptor, events);
}

int32_t host_stream_read(int descriptor, uint8_t *buffer, uint32_t size) {
    for (;;) {
        if (!wait_until_ready(descriptor, POLLIN)) {
            return -1;
        }
        ssize_t count = read(descriptor, buffer, size);
        if (count >= 0 || (errno != EAGAIN && errno != EINTR)) {
            return checked_count(count);
        }
    }
}

int32_t host_stream_write(int descriptor, const uint8_t *buffer, uint32_t size) {
    bool is_standard = descriptor <= STDERR_FILENO,
         may_hold_up = is_standard && (scheduler_services || !threads || threads->next);
    for (uint32_t done = 0; done < size;) {
        if (may_hold_up && !wait_until_ready(descriptor, POLLOUT)) {
            return -1;
        }
        ssize_t count =
            write(descriptor, buffer + done, may_hold_up && size - done > PIPE_BUF ? PIPE_BUF : size - done);
        if (count < 0 && errno == EPIPE && is_standard) {
            signal(SIGPIPE, SIG_DFL);
            raise(SIGPIPE);
        }
        if (count < 0 && errno != EINTR && !(errno == EAGAIN ? wait_for_host(descriptor, POLLOUT) : host_failure())) {
            return -1;
        }
        done += count > 0 ? count : 0;
    }
    return (int32_t)size;
}

static int32_t host_read(File *file, uint8_t *buffer, uint32_t size, uint64_t offset) {
    int descriptor = ((HostFile *)file->state)->descriptor;
    if (file->is_stream) {
        return host_stream_read(descriptor, buffer, size);
    }
    ssize_t count = pread(descriptor, buffer, size, (off_t)offset);
    return checked_count(count);
}

static int32_t host_write(File *file, const uint8_t *buffer, uint32_t size, uint64_t offset) {
    int descriptor = ((HostFile *)file->state)->descriptor;
    if (file->is_stream) {
        return host_stream_write(descriptor, buffer, size);
    }
    ssize_t count = pwrite(descriptor, buffer, size, (off_t)offset);
    return checked_count(count);
}

static void host_close(File *file) {
    HostFile *host = file->state;
    if (host->directory) {
        closedir(host->directory);
    } else if (host->descriptor > STDERR_FILENO) {
        close(host->descriptor);
    }
    if (file->mode & OPEN_REMOVE && running) {
        host_remove(file);
    }
    free(host);
}

const Device host_device = {.letter = 'U',
                            .checks_access = true,
                            .walk = host_walk,
                            .list = host_list,
                            .stat = host_stat,
                            .change = host_change,
                            .open = host_open,
                            .create = host_create,
                            .remove = host_remove,
                            .read = host_read,
                            .write = host_write,
                            .close = host_close};

File *host_attach(const char *folder, bool is_read_only) {
    static uint32_t instances;
    static char roots[2][PATH_MAX];
    struct stat status;
    char *root = roots[is_read_only];
    if (!realpath(folder, root) || stat(root, &status) != 0) {
        host_failure();
        return NULL;
    }
    if (!S_ISDIR(status.st_mode)) {
        return refusal(NOT_A_DIRECTORY);
    }
    File *file = file_new(&host_device, instances++,
                          host_file(&(HostFile){.root = root, .path = root, .is_read_only = is_read_only}, NULL));
    file->qid = qid_of(&status);
    return file;
}

static File *unbounded_file(const char *path) {
    File *file = file_new(&host_device, 0, host_file(&(HostFile){.path = (char *)path}, NULL));
    file->qid = (Qid){0};
    return file;
}

File *host_file_open(const char *path) { return file_open(unbounded_file(path), OPEN_READ); }

File *host_standard_stream(int descriptor) {
    File *file = unbounded_file("");
    ((HostFile *)file->state)->descriptor = descriptor;
    file->is_open = file->is_stream = true;
    file->mode = descriptor == STDIN_FILENO ? OPEN_READ : OPEN_WRITE;
    file_set_path(file, "/dev/cons", NULL);
    return file;
}
