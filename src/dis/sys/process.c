#include "dis/sys/process.h"

#include <stdlib.h>
#include <unistd.h>

enum { DESCRIPTOR_LIMIT = 1 << 16 };
enum {
    NEW_FILES = 1,
    FORK_FILES = 2,
    NEW_NAMESPACE = 4,
    FORK_NAMESPACE = 8,
    NEW_GROUP = 16,
    NO_DEVICES = 32,
    NEW_ENVIRONMENT = 64,
    FORK_ENVIRONMENT = 128
};

// The host's side of a Sys->FD.
struct Descriptor {
    Descriptors *table;
    int32_t number;
};

Process *bare_process;

static Descriptors *descriptors_new(void) {
    Descriptors *table = host_new(sizeof *table);
    table->users = 1;
    return table;
}

static void descriptors_drop(Descriptors *table) {
    if (--table->users) {
        return;
    }
    for (uint32_t i = 0; i < table->count; i++) {
        file_drop(table->files[i]);
    }
    free(table->files);
    free(table);
}

static void put(Descriptors *table, uint32_t number, File *file) {
    if (number >= table->count) {
        uint32_t count = number + number / 2 + 8;
        table->files = host_resize(table->files, count * sizeof(File *));
        memset(table->files + table->count, 0, (count - table->count) * sizeof(File *));
        table->count = count;
    }
    File *old = table->files[number];
    table->files[number] = file;
    file_drop(old);
}

File *descriptor_file(int32_t number) {
    const Descriptors *table = running->process->descriptors;
    if ((uint32_t)number < table->count && table->files[number]) {
        return file_share(table->files[number]);
    }
    return refusal("fd out of range or not open");
}

int32_t descriptor_install(File *file, int32_t number) {
    Descriptors *table = running->process->descriptors;
    if (number == -1) {
        for (number = 0; (uint32_t)number < table->count && table->files[number];) {
            number++;
        }
    }
    if ((uint32_t)number >= DESCRIPTOR_LIMIT) {
        file_drop(file);
        return failure("no free file descriptors");
    }
    put(table, number, file);
    return number;
}

void descriptor_give(Ref *slot, File *file) {
    int32_t number = file ? descriptor_install(file, -1) : -1;
    Ref ref = number >= 0 ? proxy_new(KIND_FILE) : 0;
    if (ref) {
        Descriptor *descriptor = host_new(sizeof *descriptor);
        *descriptor = (Descriptor){running->process->descriptors, number};
        descriptor->table->users++;
        ((Proxy *)at(ref))->content = number;
        proxy_attach(ref, descriptor);
    }
    give(slot, ref);
}

void descriptor_drop(Descriptor *descriptor) {
    put(descriptor->table, descriptor->number, NULL);
    descriptors_drop(descriptor->table);
    free(descriptor);
}

static Group *group_new(Group *outer) {
    Group *group = host_new(sizeof *group);
    *group = (Group){1, running->id, outer};
    return group;
}

static void group_drop(Group *group) {
    while (group && --group->users == 0) {
        Group *outer = group->outer;
        free(group);
        group = outer;
    }
}

void reports_drop(Reports *reports) {
    if (reports && --reports->users == 0) {
        queue_clear(&reports->queue);
        free(reports);
    }
}

// A folder of the host's with that name stays in sight, and a plain file is hidden. Takes over the directory.
static void bind_beside(File *directory, const char *on, int32_t flags) {
    if (directory && path_cover(directory, on)) {
        file_drop(directory);
        return;
    }
    path_bind(path_find(on), on, BIND_CREATE);
    path_bind(directory, on, flags);
}

// Ferry's commands and libraries come after any that the root has. Takes over the file, which may be null.
static void bind_library(File *library) {
    File *own_libraries = path_find("/dis/lib");
    if (library && own_libraries) {
        path_bind(file_share(own_libraries), "/dis/lib", BIND_CREATE);
        path_bind(file_walk(library, "lib"), "/dis/lib", BIND_AFTER);
    }
    file_drop(own_libraries);
    bind_beside(library, "/dis", BIND_AFTER);
}

static void bind_devices(const char *library) {
    static const struct {
        const Device *device;
        const char *on;
        int32_t flags;
    } bindings[] = {
        {&root_device, "/", BIND_AFTER},
        {&console_device, "/dev", BIND_BEFORE},
        {&environment_device, "/env", BIND_BEFORE | BIND_CREATE},
        {&dup_device, "/fd", BIND_BEFORE},
        {&prog_device, "/prog", BIND_BEFORE},
        {&net_device, "/net", BIND_BEFORE},
    };
    for (size_t i = 0; i < COUNT_OF(bindings); i++) {
        bind_beside(bindings[i].device->attach(), bindings[i].on, bindings[i].flags);
    }
    bind_beside(srv_attach(""), "/chan", BIND_BEFORE);
    bind_library(host_attach(library, true));
    thread_fail("%s", "");
}

// Takes over the namespace and the variables.
static Process *process_new(Namespace *space, Environment *environment) {
    Process *process = host_new(sizeof *process);
    *process = (Process){.users = 1,
                         .descriptors = descriptors_new(),
                         .space = space,
                         .environment = environment,
                         .group = group_new(NULL)};
    return process;
}

Process *process_without_files(const Process *from) {
    from->space->users++;
    return process_new(from->space, environment_share(from->environment));
}

Process *process_first(const char *root, const char *library) {
    File *top = host_attach(root, false);
    if (!top) {
        return NULL;
    }
    bare_process = process_new(namespace_new(root_device.attach()), environment_copy(NULL));
    Process *process = running->process = process_new(namespace_new(top), environment_copy(NULL));
    bind_devices(library);
    // A shell prompts if its input is the console.
    put(process->descriptors, STDIN_FILENO,
        isatty(STDIN_FILENO) ? path_open("/dev/cons", OPEN_READ) : host_standard_stream(STDIN_FILENO));
    put(process->descriptors, STDOUT_FILENO, host_standard_stream(STDOUT_FILENO));
    put(process->descriptors, STDERR_FILENO, host_standard_stream(STDERR_FILENO));
    return process;
}

Process *process_share(Process *process) {
    process->users++;
    return process;
}

void process_drop(Process *process) {
    if (--process->users) {
        return;
    }
    descriptors_drop(process->descriptors);
    namespace_drop(process->space);
    environment_drop(process->environment);
    group_drop(process->group);
    reports_drop(process->from_children);
    reports_drop(process->to_parent);
    free(process);
}

Process *process_own(Thread *thread) {
    Process *shared = thread->process;
    if (shared->users == 1) {
        return shared;
    }
    Process *process = thread->process = host_new(sizeof *process);
    shared->users--;
    *process = *shared;
    process->users = 1;
    process->descriptors->users++;
    process->space->users++;
    environment_share(process->environment);
    process->group->users++;
    if (process->from_children) {
        process->from_children->users++;
    }
    if (process->to_parent) {
        process->to_parent->users++;
    }
    return process;
}

void process_adopt(Thread *child) {
    if (!child->process->from_children && !child->process->to_parent) {
        return;
    }
    Process *process = process_own(child);
    reports_drop(process->to_parent);
    process->to_parent = process->from_children;
    process->from_children = NULL;
}

void process_report_end(Thread *thread, const char *cause) {
    Reports *reports = thread->process->to_parent;
    if (!reports || reports->queue.is_closed) {
        return;
    }
    char text[512];
    snprintf(text, sizeof text, "%d \"%s\":%s", thread->id, thread->instance ? thread->instance->module->file.name : "",
             cause);
    queue_add(&reports->queue, text, (uint32_t)strlen(text));
}

// A new table keeps the files that are listed, and a forked one all but those.
static void change_descriptors(Process *process, bool keeps_listed, Ref numbers) {
    Descriptors *old = process->descriptors, *table = descriptors_new();
    for (uint32_t i = 0; i < old->count && !keeps_listed; i++) {
        put(table, i, old->files[i] ? file_share(old->files[i]) : NULL);
    }
    for (uint32_t seen = 0; numbers && seen < DESCRIPTOR_LIMIT; numbers = *word_at(numbers), seen++) {
        uint32_t number = *word_at(numbers + head_offset(4));
        if (number < old->count && old->files[number]) {
            put(table, number, keeps_listed ? file_share(old->files[number]) : NULL);
        }
    }
    process->descriptors = table;
    descriptors_drop(old);
}

static bool change_namespace(Process *process, bool is_new) {
    File *root = is_new ? path_find(".") : NULL;
    if (is_new && !root) {
        return false;
    }
    Namespace *old = process->space;
    process->space = is_new ? namespace_new(root) : namespace_copy(old);
    process->space->hides_devices = old->hides_devices;
    namespace_drop(old);
    return true;
}

bool process_control(int32_t flags, Ref numbers) {
    if (!flags) {
        return true;
    }
    Process *process = process_own(running);
    if (flags & (NEW_NAMESPACE | FORK_NAMESPACE) && !change_namespace(process, flags & NEW_NAMESPACE)) {
        return false;
    }
    if (flags & (NEW_FILES | FORK_FILES)) {
        change_descriptors(process, flags & NEW_FILES, numbers);
    }
    if (flags & (NEW_ENVIRONMENT | FORK_ENVIRONMENT)) {
        Environment *old = process->environment;
        process->environment = environment_copy(flags & NEW_ENVIRONMENT ? NULL : old);
        environment_drop(old);
    }
    if (flags & NEW_GROUP && process->group->id != running->id) {
        process->group = group_new(process->group);
    }
    process->space->hides_devices |= (flags & NO_DEVICES) != 0;
    return true;
}
