#include "base/folder.h"

#include "base/map.h"
#include "base/vec.h"

#include <errno.h>
#include <fts.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

// A line for each file that was written: its checksum in hexadecimal, a space and its name.
#define RECORD ".ferry-files"

typedef struct {
    const char *name;
    Bytes content;
} File;

struct FolderWriter {
    Arena *arena;
    const char *path;  // as the user gave it
    const char *place; // the same, through any symbolic link
    Error *error;
    VEC(File) files;
};

static bool fail(const FolderWriter *writer, const char *cause) {
    return FAIL(writer->error, "cannot write %s: %s", writer->path, cause);
}

// It is never MAP_ABSENT.
static uint32_t checksum(Bytes content) { return hash_bytes(content.data, content.size) >> 1; }

static FTS *walk(const char *path) {
    return fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_NOCHDIR, NULL);
}

// Gives checksums by name. Each folder on the way to a file is there too.
static StringMap read_record(Arena *arena, const char *folder) {
    StringMap sums = {0};
    const char *path = arena_printf(arena, "%s/" RECORD, folder);
    struct stat status;
    FILE *file = lstat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "r") : NULL;
    if (!file) {
        return sums;
    }
    for (char line[PATH_MAX]; fgets(line, sizeof line, file);) {
        char *name = NULL;
        uint32_t sum = (uint32_t)strtoul(line, &name, 16);
        name += *name == ' ';
        for (size_t length = 1; length < strlen(name); length++) {
            if (name[length] == '/' || name[length] == '\n') {
                string_map_put(arena, &sums, name, length, sum);
            }
        }
    }
    fclose(file);
    return sums;
}

static bool has_checksum(const FTSENT *entry, uint32_t sum) {
    Arena arena = {0};
    size_t size = (size_t)entry->fts_statp->st_size;
    uint8_t *data = ARENA_ARRAY(&arena, uint8_t, size + 1);
    FILE *file = fopen(entry->fts_path, "rb");
    bool same = file && checksum((Bytes){data, fread(data, 1, size, file)}) == sum;
    if (file) {
        fclose(file);
    }
    arena_free(&arena);
    return same;
}

// A.java gives A.class, A$B.class and so on.
static bool is_compiled_from(Arena *arena, const StringMap *sums, const char *name) {
    const char *extension = strrchr(name, '.');
    for (const char *end = name; extension && strcmp(extension, ".class") == 0 && end <= extension; end++) {
        const char *source = arena_printf(arena, "%.*s.java", (int)(end - name), name);
        if ((*end == '$' || end == extension) && string_map_get(sums, source, strlen(source)) != MAP_ABSENT) {
            return true;
        }
    }
    return false;
}

static bool is_ours(Arena *arena, const StringMap *sums, const FTSENT *entry, const char *name) {
    uint32_t sum = string_map_get(sums, name, strlen(name));
    if (entry->fts_info != FTS_F) {
        return (entry->fts_info == FTS_D || entry->fts_info == FTS_DP) && sum != MAP_ABSENT;
    }
    return sum != MAP_ABSENT ? has_checksum(entry, sum)
                             : (sums->count && strcmp(name, RECORD) == 0) || is_compiled_from(arena, sums, name);
}

static bool holds_only_ours(const FolderWriter *writer) {
    Arena arena = {0};
    StringMap sums = read_record(&arena, writer->place);
    FTS *tree = walk(writer->place);
    bool ours = tree || fail(writer, strerror(errno));
    for (const FTSENT *entry; ours && (entry = fts_read(tree));) {
        if (entry->fts_level == FTS_ROOTLEVEL) {
            ours = entry->fts_info == FTS_D || entry->fts_info == FTS_DP || fail(writer, strerror(entry->fts_errno));
            continue;
        }
        const char *name = entry->fts_path + strlen(writer->place);
        name += *name == '/';
        ours = is_ours(&arena, &sums, entry, name) ||
               fail(writer, arena_printf(&arena,
                                         "it holds %s, which Ferry didn't write or which has changed since; "
                                         "name a new folder, or remove this one",
                                         name));
    }
    if (tree) {
        fts_close(tree);
    }
    arena_free(&arena);
    return ours;
}

static bool can_replace(const FolderWriter *writer) {
    struct stat status;
    char current[PATH_MAX];
    if (lstat(writer->place, &status) != 0) {
        return errno == ENOENT || fail(writer, strerror(errno));
    }
    if (!S_ISDIR(status.st_mode)) {
        return fail(writer, "it is not a folder");
    }
    if (getcwd(current, sizeof current) && strcmp(current, writer->place) == 0) {
        return fail(writer, "it is the current folder, which would be replaced; name a new one");
    }
    return holds_only_ours(writer);
}

FolderWriter *folder_writer_new(Arena *arena, const char *path, Error *error) {
    char resolved[PATH_MAX];
    FolderWriter *writer = ARENA_NEW(arena, FolderWriter);
    *writer = (FolderWriter){.arena = arena, .path = path, .error = error};
    writer->place = arena_printf(arena, "%s", realpath(path, resolved) ? resolved : path);
    return can_replace(writer) ? writer : NULL;
}

void folder_writer_add(FolderWriter *writer, const char *name, Bytes content) {
    Arena *arena = writer->arena;
    File file = {arena_printf(arena, "%s", name), {arena_copy(arena, content.data, content.size), content.size}};
    VEC_PUSH(arena, &writer->files, file);
}

static void add_record(FolderWriter *writer) {
    ByteWriter record = {.arena = writer->arena};
    VEC_EACH(file, &writer->files) {
        const char *line = arena_printf(writer->arena, "%08x %s\n", checksum(file->content), file->name);
        write_bytes(&record, line, strlen(line));
    }
    folder_writer_add(writer, RECORD, writer_bytes(&record));
}

// Makes the folders on the way, `root` among them.
static bool write_file(const FolderWriter *writer, const char *root, const File *file) {
    char *path = arena_printf(writer->arena, "%s/%s", root, file->name);
    for (char *slash = path + strlen(root); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0777); // a failure shows when the file is opened
        *slash = '/';
    }
    FILE *out = fopen(path, "wbx");
    bool written = out && fwrite(file->content.data, 1, file->content.size, out) == file->content.size;
    written = out && fclose(out) == 0 && written;
    return written || fail(writer, arena_printf(writer->arena, "%s: %s", file->name, strerror(errno)));
}

static void remove_tree(const char *path) {
    FTS *tree = walk(path);
    for (const FTSENT *entry; tree && (entry = fts_read(tree));) {
        if (entry->fts_info != FTS_D) {
            remove(entry->fts_path);
        }
    }
    if (tree) {
        fts_close(tree);
    }
}

static bool write_and_swap(const FolderWriter *writer, const char *scratch) {
    const char *fresh = arena_printf(writer->arena, "%s/new", scratch);
    const char *old = arena_printf(writer->arena, "%s/old", scratch);
    VEC_EACH(file, &writer->files) {
        if (!write_file(writer, fresh, file)) {
            return false;
        }
    }
    if (!can_replace(writer)) {
        return false;
    }
    if ((rename(writer->place, old) != 0 && errno != ENOENT) || rename(fresh, writer->place) != 0) {
        fail(writer, strerror(errno));
        rename(old, writer->place);
    }
    return !writer->error->failed;
}

// Signals wait meanwhile, so that Ctrl-C leaves no scratch folder.
bool folder_writer_finish(FolderWriter *writer) {
    if (writer->error->failed) {
        return false;
    }
    add_record(writer);
    sigset_t all;
    sigset_t previous;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &previous);
    char *scratch =
        arena_printf(writer->arena, "%s/.ferry-XXXXXX", dirname(arena_printf(writer->arena, "%s", writer->place)));
    if (mkdtemp(scratch)) {
        write_and_swap(writer, scratch);
        remove_tree(scratch);
    } else {
        fail(writer, strerror(errno));
    }
    sigprocmask(SIG_SETMASK, &previous, NULL);
    return !writer->error->failed;
}
