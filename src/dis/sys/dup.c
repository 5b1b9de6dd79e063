// #d: the process's open files, by number. Opening one gives that same file.
#include "dis/sys/process.h"

static File *dup_attach(void) { return file_new(&dup_device, 0, NULL); }

static Listed dup_list(File *file, uint32_t index, Stat *stat) {
    static const uint32_t permissions[] = {0400, 0200, 0600, 0400};
    (void)file;
    const Descriptors *table = running->process->descriptors;
    for (uint32_t number = 0; number < table->count; number++) {
        if (table->files[number] && index-- == 0) {
            char name[16];
            snprintf(name, sizeof name, "%u", number);
            return describe(stat, name, number + 1, permissions[table->files[number]->mode & OPEN_ACCESS]);
        }
    }
    return LIST_END;
}

static File *dup_open(File *file, int32_t mode) {
    (void)mode;
    return file_is_directory(file) ? file : descriptor_file((int32_t)file->qid.path - 1);
}

const Device dup_device = {.letter = 'd', .attach = dup_attach, .list = dup_list, .open = dup_open};
