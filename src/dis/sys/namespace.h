// Namespaces: what a process's paths lead to. These work on the running thread's.
#pragma once

#include "dis/sys/file.h"

enum { BIND_REPLACE, BIND_BEFORE, BIND_AFTER, BIND_ORDER = 3, BIND_CREATE = 4, BIND_CACHE = 16 };

typedef struct Mount {
    struct Mount *next;
    File *point;
    Union *members;
} Mount;

typedef struct {
    uint32_t users;
    File *root, *directory; // as they are before any mount on them
    Mount *mounts;
    bool hides_devices;
} Namespace;

// Takes over the root.
Namespace *namespace_new(File *root);
Namespace *namespace_copy(const Namespace *from);
void namespace_drop(Namespace *space);

// Each gives a new file, with what is mounted on it in its place.
File *path_find(const char *path);
File *path_open(const char *path, int32_t mode);
File *path_create(const char *path, int32_t mode, uint32_t permissions);
File *namespace_walk(Namespace *space, File *from, const char *name);
File *namespace_create(File *directory, const char *name, int32_t mode, uint32_t permissions);

bool path_remove(const char *path);
bool path_change_directory(const char *path);
// Takes over the file, which may be null after a failure.
bool path_bind(File *file, const char *on, int32_t flags);
// Puts a directory in the place of a plain file, which `bind` refuses to do. Does nothing to anything else.
bool path_cover(File *directory, const char *on);
// With no source, undoes all that is there.
bool path_unmount(const char *source, const char *on);
