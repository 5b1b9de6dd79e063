// #p: a directory for each thread. A qid's path is the thread's number, and then four bits for the file.
#include "dis/sys/process.h"
#include "dis/trace.h"

#include <stdlib.h>

enum { CTL = 1, FD, NS, PGRP, STACK, STATUS, WAIT, FILE_BITS = 4 };

static uint32_t which_file(const File *file) { return file->qid.path & ((1 << FILE_BITS) - 1); }

static Thread *thread_of(const File *file) {
    Thread *thread = thread_find((int32_t)(file->qid.path >> FILE_BITS));
    return thread && !thread->is_killed ? thread : refusal("thread exited");
}

static File *prog_attach(void) { return file_new(&prog_device, 0, NULL); }

static Listed describe_thread(const Thread *thread, Stat *stat) {
    char name[16];
    if (!thread) {
        return LIST_END;
    }
    snprintf(name, sizeof name, "%d", thread->id);
    return describe(stat, name, (uint64_t)thread->id << FILE_BITS, MODE_DIRECTORY | 0555);
}

static Listed prog_list(File *file, uint32_t index, Stat *stat) {
    static const Entry entries[] = {{"ctl", 0200},   {"fd", 0400},     {"ns", 0400},  {"pgrp", 0444},
                                    {"stack", 0400}, {"status", 0444}, {"wait", 0400}};
    if (file->qid.path) {
        return describe_entry(stat, entries, COUNT_OF(entries), index, file->qid.path);
    }
    const Thread *thread = threads;
    for (; thread && (index > 0 || thread->is_killed); thread = thread->next) {
        index -= !thread->is_killed;
    }
    return describe_thread(thread, stat);
}

static void prog_share(File *copy) { copy->state = NULL; }

// Children that are spawned from now on report their ends to the one who opens `wait`.
static File *prog_open(File *file, int32_t mode) {
    (void)mode;
    Thread *thread = file->qid.path ? thread_of(file) : running;
    if (thread && which_file(file) == WAIT) {
        Process *process = process_own(thread);
        Reports *reports = file->state = host_new(sizeof *reports);
        reports->users = 2;
        reports_drop(process->from_children);
        process->from_children = reports;
        file->is_stream = true;
    }
    return thread ? file : NULL;
}

static void print_status(const Thread *thread, FILE *out) {
    const Module *module = thread->instance ? thread->instance->module : NULL;
    uint32_t size = module ? module->file.data_size : 0;
    for (const Frame *frame = thread->top; frame != thread->frames; frame--) {
        size += frame->end - frame->base;
    }
    fprintf(out, "%8d %8d %10s %s %10s %5uK %s%s", thread->id, thread->process->group->id, user_name(), "   0:00.0",
            thread_state_name(thread), (size + 1023) / 1024, module ? module->file.name : "",
            thread->fiber ? "[$Sys]" : "");
}

static void print_descriptors(const Process *process, FILE *out) {
    static const char *const modes[] = {"r ", "w ", "rw", "r "};
    fprintf(out, "%s\n", process->space->directory->path);
    for (uint32_t i = 0; i < process->descriptors->count; i++) {
        const File *file = process->descriptors->files[i];
        if (file) {
            fprintf(out, "%3u %s %c %4u (%016llx %u %02x) %5u %8llu %s\n", i, modes[file->mode & OPEN_ACCESS],
                    file->device->letter, file->instance, (unsigned long long)file->qid.path, file->qid.version,
                    file->qid.type, file->io_unit, (unsigned long long)file->offset, file->path);
        }
    }
}

// Frame, pc, module data, code, whether it is compiled, and path.
static void print_stack(const Thread *thread, FILE *out) {
    for (Activation place = activation_top(thread); place.frame; place = activation_caller(place)) {
        fprintf(out, "%08x %08x %08x %08x 0 %s\n", place.frame->base, place.pc, place.instance->data, 0,
                place.instance->module->path);
    }
}

static void print_namespace(const Namespace *space, FILE *out) {
    for (const Mount *mount = space->mounts; mount; mount = mount->next) {
        for (uint32_t i = 0; i < mount->members->count; i++) {
            const struct Member *member = &mount->members->members[i];
            const char *flags = member->flags & BIND_CREATE ? (i ? "-ac " : "-c ") : i ? "-a " : "";
            fprintf(out, "%s %s%s %s\n", member->file->is_mount_root ? "mount" : "bind", flags, member->file->path,
                    mount->point->path);
        }
    }
    fprintf(out, "cd %s\n", space->directory->path);
}

static int32_t prog_read(File *file, uint8_t *buffer, uint32_t size, uint64_t offset) {
    if (which_file(file) == WAIT) {
        return queue_read(&((Reports *)file->state)->queue, buffer, size);
    }
    const Thread *thread = thread_of(file);
    char *text = NULL;
    size_t length = 0;
    FILE *out = thread ? open_memstream(&text, &length) : NULL;
    if (!out) {
        return -1;
    }
    switch (which_file(file)) {
    case FD: print_descriptors(thread->process, out); break;
    case NS: print_namespace(thread->process->space, out); break;
    case PGRP: fprintf(out, "%11d ", thread->process->group->id); break;
    case STACK: print_stack(thread, out); break;
    default: print_status(thread, out);
    }
    fclose(out);
    if (which_file(file) == NS && offset < length) { // programs count on a line for each read
        length = strchr(text + offset, '\n') + 1 - text;
    }
    int32_t count = read_from_text(text, length, buffer, size, offset);
    free(text);
    return count;
}

// The thread that asks is spared.
static void kill_group(const Group *group) {
    for (Thread *thread = threads; thread; thread = thread->next) {
        const Group *within = thread->process->group;
        while (within && within != group) {
            within = within->outer;
        }
        if (within && thread != running) {
            scheduler_kill(thread);
        }
    }
}

static int32_t prog_write(File *file, const uint8_t *buffer, uint32_t size, uint64_t offset) {
    (void)offset;
    Thread *thread = thread_of(file);
    const char *command = written_text(buffer, size);
    if (!thread) {
        return -1;
    }
    if (strcmp(command, "kill") == 0) {
        scheduler_kill(thread);
    } else if (strcmp(command, "killgrp") == 0) {
        kill_group(thread->process->group);
    } else {
        return failure(BAD_CONTROL);
    }
    return (int32_t)size;
}

static void prog_close(File *file) {
    Reports *reports = file->state;
    if (reports) {
        queue_close(&reports->queue);
    }
    reports_drop(reports);
}

const Device prog_device = {.letter = 'p',
                            .attach = prog_attach,
                            .share = prog_share,
                            .list = prog_list,
                            .open = prog_open,
                            .read = prog_read,
                            .write = prog_write,
                            .close = prog_close};
