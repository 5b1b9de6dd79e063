#include "dis/sys/namespace.h"

#include "dis/scheduler.h"
#include "dis/sys/process.h"

#include <stdlib.h>

Namespace *namespace_new(File *root) {
    Namespace *space = host_new(sizeof *space);
    file_set_path(root, "/", NULL);
    *space = (Namespace){.users = 1, .root = root, .directory = file_share(root)};
    return space;
}

static void add_mount(Namespace *space, File *point, Union *members) {
    Mount **link = &space->mounts;
    while (*link) {
        link = &(*link)->next;
    }
    *link = host_new(sizeof(Mount));
    **link = (Mount){NULL, file_share(point), members};
}

Namespace *namespace_copy(const Namespace *from) {
    Namespace *space = host_new(sizeof *space);
    *space = (Namespace){1, file_share(from->root), file_share(from->directory), NULL, from->hides_devices};
    for (const Mount *mount = from->mounts; mount; mount = mount->next) {
        mount->members->users++;
        add_mount(space, mount->point, mount->members);
    }
    return space;
}

static void remove_mount(Mount **link) {
    Mount *mount = *link;
    *link = mount->next;
    file_drop(mount->point);
    union_drop(mount->members);
    free(mount);
}

void namespace_drop(Namespace *space) {
    if (--space->users) {
        return;
    }
    while (space->mounts) {
        remove_mount(&space->mounts);
    }
    file_drop(space->root);
    file_drop(space->directory);
    free(space);
}

static Mount **find_mount(Namespace *space, const File *point) {
    Mount **link = &space->mounts;
    while (*link && !file_is_same((*link)->point, point)) {
        link = &(*link)->next;
    }
    return link;
}

// Takes over the file.
static File *cross(Namespace *space, File *file) {
    Mount *mount = file ? *find_mount(space, file) : NULL;
    if (!mount) {
        return file;
    }
    Union *members = mount->members;
    members->users++;
    File *top = file_walk(members->members[0].file, NULL);
    if (top) {
        top->mounted = members;
        file_set_path(top, file->path, NULL);
    } else {
        union_drop(members);
    }
    file_drop(file);
    return top;
}

static File *walk_members(const Union *members, const char *directory, const char *name) {
    File *file = NULL;
    for (uint32_t i = 0; i < members->count && !file; i++) {
        file = file_walk(members->members[i].file, name);
    }
    if (file) {
        file_set_path(file, directory, name);
    }
    return file;
}

// To what lies under any mount on the name.
static File *step(Namespace *space, File *from, const char *name) {
    const Mount *mount = *find_mount(space, from);
    Union *members = from->mounted ? from->mounted : mount ? mount->members : NULL;
    if (strlen(name) >= NAME_SIZE) {
        return refusal("file name too long");
    }
    if (!members) {
        return file_walk(from, name);
    }
    members->users++;
    File *file = walk_members(members, from->path, name);
    union_drop(members);
    return file;
}

File *namespace_walk(Namespace *space, File *from, const char *name) { return cross(space, step(space, from, name)); }

// Drops `.`, empty names, and each name before a `..`. Returns false if the path climbs above its start.
static bool clean(char *path) {
    char *out = path;
    bool stays = true;
    for (const char *in = path; *in;) {
        size_t length = strcspn(in, "/");
        if (length == 2 && in[0] == '.' && in[1] == '.') {
            stays &= out != path;
            while (out != path && *--out != '/') {
            }
        } else if (length > 1 || (length == 1 && in[0] != '.')) {
            if (out != path) {
                *out++ = '/';
            }
            out = (char *)memmove(out, in, length) + length;
        }
        in += length + (in[length] == '/');
    }
    *out = 0;
    return stays;
}

static char *joined(const char *directory, const char *path) {
    char *text = scratch(strlen(directory) + strlen(path) + 2);
    stpcpy(stpcpy(stpcpy(text, directory), "/"), path);
    return text;
}

// The path is `#`, the device's letter, and for #s the name of an instance.
static File *attach(const Namespace *space, const char *path) {
    static const Device *const devices[] = {&root_device, &console_device, &pipe_device, &environment_device,
                                            &dup_device,  &prog_device,    &net_device};
    char *name = joined("", path[1] ? path + 2 : "") + 1;
    *strchrnul(name, '/') = 0;
    if (space->hides_devices && (!strchr("|des", path[1]) || *name)) {
        return refusal("mount/attach disallowed");
    }
    for (size_t i = 0; i < COUNT_OF(devices); i++) {
        if (devices[i]->letter == path[1]) {
            return devices[i]->attach();
        }
    }
    return path[1] == srv_device.letter ? srv_attach(name) : refusal("unknown device in # filename");
}

// The file that a path starts from, and the names after that.
static File *start_of(Namespace *space, const char *path, char **names) {
    if (!*path) {
        return refusal(NO_SUCH_FILE);
    }
    if (*path == '#') {
        clean(*names = joined("", path[1] ? strchrnul(path + 2, '/') : ""));
        return attach(space, path);
    }
    if (clean(*names = joined("", path)) || *path == '/') {
        return file_share(*path == '/' ? space->root : space->directory);
    }
    return start_of(space, joined(space->directory->path, path), names);
}

// Takes over the file. Gives what lies under any mount on the last name.
static File *follow(Namespace *space, File *file, char *names, const char *path) {
    for (char *name; file && (name = strsep(&names, "/")) && *name;) {
        File *next = step(space, file, name);
        if (!next && strcmp(thread_error(), NO_SUCH_FILE) == 0) {
            thread_fail("'%s' " NO_SUCH_FILE, path);
        }
        file_drop(file);
        file = next;
    }
    return file;
}

// The result may be shared.
static File *find_point(const char *path) {
    Namespace *space = running->process->space;
    char *names = NULL;
    File *start = start_of(space, path, &names);
    return follow(space, start, names, path);
}

static File *own_crossed(File *point) {
    File *file = cross(running->process->space, point);
    if (!file || file->users == 1) {
        return file;
    }
    File *copy = file_copy(file);
    file_drop(file);
    return copy;
}

File *path_find(const char *path) { return own_crossed(find_point(path)); }

File *path_open(const char *path, int32_t mode) { return file_open(path_find(path), mode); }

File *namespace_create(File *directory, const char *name, int32_t mode, uint32_t permissions) {
    File *target = directory->mounted ? NULL : directory;
    for (uint32_t i = 0; !target && i < directory->mounted->count; i++) {
        target = directory->mounted->members[i].flags & BIND_CREATE ? directory->mounted->members[i].file : NULL;
    }
    const char *problem = !target                      ? "mounted directory forbids creation"
                          : !file_is_directory(target) ? NOT_A_DIRECTORY
                          : !target->device->create    ? NO_PERMISSION
                          : permissions & MODE_DIRECTORY && (mode & OPEN_ACCESS) != OPEN_READ ? IS_A_DIRECTORY
                          : strlen(name) >= NAME_SIZE                                         ? "file name too long"
                                                                                              : NULL;
    File *file = problem ? refusal(problem) : file_walk(target, NULL);
    if (!file || !file->device->create(file, name, mode & ~OPEN_EXCLUSIVE, permissions)) {
        file_drop(file);
        return NULL;
    }
    file_set_path(file, directory->path, name);
    file->is_open = true;
    file->mode = mode;
    return file;
}

File *path_create(const char *path, int32_t mode, uint32_t permissions) {
    Namespace *space = running->process->space;
    char *names = "";
    File *start = start_of(space, path, &names);
    char *slash = strrchr(names, '/'), *name = slash ? slash + 1 : names;
    if (slash) {
        *slash = 0;
    }
    File *directory = own_crossed(slash ? follow(space, start, names, path) : start);
    File *file = directory && *name ? namespace_walk(space, directory, name) : NULL;
    if (directory && (!*name || (file && (mode & OPEN_EXCLUSIVE || permissions & MODE_DIRECTORY)))) {
        thread_fail(FILE_EXISTS);
        file_drop(file);
        file = NULL;
    } else if (directory) {
        file = file ? file_open(file, mode | OPEN_TRUNCATE) : namespace_create(directory, name, mode, permissions);
    }
    file_drop(directory);
    return file;
}

bool path_remove(const char *path) {
    File *file = path_find(path);
    bool done = file && file_remove(file);
    file_drop(file);
    return done;
}

bool path_change_directory(const char *path) {
    File *file = find_point(path);
    if (!file || !(file_is_directory(file) || thread_fail(NOT_A_DIRECTORY))) {
        file_drop(file);
        return false;
    }
    file_drop(running->process->space->directory);
    running->process->space->directory = file;
    return true;
}

// Adds members, leaving out those that are `except`.
static Union *append(Union *to, const struct Member *members, uint32_t count, const File *except) {
    to = host_resize(to, sizeof *to + (to->count + count) * sizeof *members);
    for (uint32_t i = 0; i < count; i++) {
        if (!except || !file_is_same(members[i].file, except)) {
            to->members[to->count++] = (struct Member){file_share(members[i].file), members[i].flags};
        }
    }
    return to;
}

static Union *empty_union(void) {
    Union *members = host_new(sizeof *members);
    members->users = 1;
    return members;
}

// A union that is bound elsewhere brings all of its members.
static Union *append_bound(Union *to, File *file, int32_t flags) {
    if (!file->mounted || file->mounted->count == 1) {
        return append(to, &(struct Member){file, flags}, 1, NULL);
    }
    for (uint32_t i = 0; i < file->mounted->count; i++) {
        struct Member member = file->mounted->members[i];
        to = append(to, &(struct Member){member.file, flags & (member.flags | ~BIND_CREATE)}, 1, NULL);
    }
    return to;
}

static void add_binding(Namespace *space, File *file, File *point, int32_t flags) {
    Mount *mount = *find_mount(space, point);
    Union *members = empty_union();
    if (!(flags & BIND_AFTER)) {
        members = append_bound(members, file, flags);
    }
    if (flags & BIND_ORDER) {
        members = mount ? append(members, mount->members->members, mount->members->count, NULL)
                        : append(members, &(struct Member){point, 0}, 1, NULL);
    }
    if (flags & BIND_AFTER) {
        members = append_bound(members, file, flags);
    }
    if (mount) {
        union_drop(mount->members);
        mount->members = members;
    } else {
        add_mount(space, point, members);
    }
}

bool path_bind(File *file, const char *on, int32_t flags) {
    bool is_valid = !(flags & ~(BIND_ORDER | BIND_CREATE | BIND_CACHE)) && (flags & BIND_ORDER) != BIND_ORDER;
    File *point = !file ? NULL : is_valid ? find_point(on) : refusal(BAD_CALL);
    bool fits =
        point &&
        ((file_is_directory(file) == file_is_directory(point) && (file_is_directory(file) || !(flags & BIND_ORDER))) ||
         thread_fail("inconsistent mount"));
    if (fits) {
        add_binding(running->process->space, file, point, flags);
    }
    file_drop(point);
    file_drop(file);
    return fits;
}

bool path_cover(File *directory, const char *on) {
    File *point = find_point(on);
    bool is_file = point && !file_is_directory(point);
    if (is_file) {
        add_binding(running->process->space, directory, point, BIND_CREATE);
    }
    file_drop(point);
    return is_file;
}

static bool remove_member(Mount **link, const File *file) {
    Union *old = (*link)->members,
          *members = file ? append(empty_union(), old->members, old->count, file) : empty_union();
    bool was_there = members->count != old->count;
    (*link)->members = members;
    union_drop(old);
    if (!members->count) {
        remove_mount(link);
    }
    return was_there || thread_fail("not in union");
}

bool path_unmount(const char *source, const char *on) {
    File *file = *source ? path_find(source) : NULL;
    File *point = file || !*source ? find_point(on) : NULL;
    Mount **link = point ? find_mount(running->process->space, point) : NULL;
    bool done = link && (*link ? remove_member(link, file) : thread_fail("not mounted"));
    file_drop(file);
    file_drop(point);
    return done;
}
