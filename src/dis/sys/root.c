// #/: empty directories to bind things on.
#include "dis/sys/file.h"

enum { EMPTY = MODE_DIRECTORY | 0555, N_PATH = 1, BELOW_N = 100 };

static File *root_attach(void) { return file_new(&root_device, 0, NULL); }

static Listed root_list(File *file, uint32_t index, Stat *stat) {
    static const Entry top[] = {{"n", EMPTY},   {"chan", EMPTY}, {"dev", EMPTY}, {"dis", EMPTY},
                                {"env", EMPTY}, {"fd", EMPTY},   {"net", EMPTY}, {"prog", EMPTY}};
    static const Entry mount_points[] = {{"local", EMPTY}, {"remote", EMPTY}};
    if (file->qid.path == N_PATH) {
        return describe_entry(stat, mount_points, COUNT_OF(mount_points), index, BELOW_N);
    }
    return file->qid.path == 0 ? describe_entry(stat, top, COUNT_OF(top), index, 0) : LIST_END;
}

const Device root_device = {.letter = '/', .attach = root_attach, .list = root_list};
