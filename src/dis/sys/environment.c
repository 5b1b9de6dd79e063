// #e: the variables of whichever process is asking, a file for each.
#include "dis/sys/process.h"

#include <stdlib.h>

enum { VALUE_LIMIT = 1 << 20, VARIABLE_LIMIT = 1 << 12 };

typedef struct Variable {
    struct Variable *next;
    uint64_t id;
    char *name, *value;
    uint32_t size, version;
} Variable;

struct Environment {
    uint32_t users;
    Variable *first;
};

static Variable *variable_new(uint64_t id, const char *name, const char *value, uint32_t size) {
    Variable *variable = host_new(sizeof *variable);
    *variable =
        (Variable){.id = id, .name = host_string(name), .value = memcpy(host_new(size), value, size), .size = size};
    return variable;
}

static void variable_remove(Variable **link) {
    Variable *variable = *link;
    *link = variable->next;
    free(variable->name);
    free(variable->value);
    free(variable);
}

Environment *environment_copy(const Environment *from) {
    Environment *environment = host_new(sizeof *environment);
    Variable **link = &environment->first;
    for (const Variable *variable = from ? from->first : NULL; variable;
         variable = variable->next, link = &(*link)->next) {
        *link = variable_new(variable->id, variable->name, variable->value, variable->size);
    }
    return environment_share(environment);
}

Environment *environment_share(Environment *environment) {
    environment->users++;
    return environment;
}

void environment_drop(Environment *environment) {
    if (--environment->users) {
        return;
    }
    while (environment->first) {
        variable_remove(&environment->first);
    }
    free(environment);
}

static Variable **link_of(const File *file) {
    Variable **link = &running->process->environment->first;
    while (*link && (*link)->id != file->qid.path) {
        link = &(*link)->next;
    }
    if (!*link) {
        thread_fail(NO_SUCH_FILE);
    }
    return link;
}

static Listed describe_variable(const Variable *variable, Stat *stat) {
    if (!variable) {
        return LIST_END;
    }
    describe(stat, variable->name, variable->id, 0666);
    stat->length = variable->size;
    stat->qid.version = variable->version;
    return LIST_ENTRY;
}

static File *environment_attach(void) {
    File *file = file_new(&environment_device, 0, NULL);
    file->permissions |= 0200;
    return file;
}

static Listed environment_list(File *file, uint32_t index, Stat *stat) {
    (void)file;
    const Variable *variable = running->process->environment->first;
    for (; variable && index > 0; index--) {
        variable = variable->next;
    }
    return describe_variable(variable, stat);
}

static bool environment_stat(File *file, Stat *stat) {
    return file_is_directory(file) ? describe(stat, "", 0, file->permissions) : describe_variable(*link_of(file), stat);
}

static File *environment_open(File *file, int32_t mode) {
    Variable *variable = mode & OPEN_TRUNCATE ? *link_of(file) : NULL;
    if (variable) {
        variable->size = 0;
    }
    return file;
}

static bool environment_create(File *file, const char *name, int32_t mode, uint32_t permissions) {
    static uint64_t last_id;
    (void)mode;
    Variable **link = &running->process->environment->first;
    uint32_t count = 0;
    for (; *link; link = &(*link)->next) {
        count++;
    }
    if (permissions & MODE_DIRECTORY || count >= VARIABLE_LIMIT) {
        return thread_fail(count >= VARIABLE_LIMIT ? "no free environment resources" : NO_PERMISSION);
    }
    *link = variable_new(++last_id, name, "", 0);
    file->qid = (Qid){.path = last_id};
    file->permissions = 0666;
    return true;
}

static bool environment_remove(File *file) {
    Variable **link = link_of(file);
    if (!*link) {
        return false;
    }
    variable_remove(link);
    return true;
}

static int32_t environment_read(File *file, uint8_t *buffer, uint32_t size, uint64_t offset) {
    const Variable *variable = *link_of(file);
    return variable ? read_from_text(variable->value, variable->size, buffer, size, offset) : -1;
}

static int32_t environment_write(File *file, const uint8_t *buffer, uint32_t size, uint64_t offset) {
    Variable *variable = *link_of(file);
    if (!variable || offset > VALUE_LIMIT || offset + size > VALUE_LIMIT) {
        return variable ? failure("read or write too large") : -1;
    }
    if (offset + size > variable->size) {
        variable->value = host_resize(variable->value, offset + size);
        memset(variable->value + variable->size, 0, offset + size - variable->size);
        variable->size = (uint32_t)(offset + size);
    }
    memcpy(variable->value + offset, buffer, size);
    variable->version++;
    return (int32_t)size;
}

const Device environment_device = {.letter = 'e',
                                   .attach = environment_attach,
                                   .list = environment_list,
                                   .stat = environment_stat,
                                   .open = environment_open,
                                   .create = environment_create,
                                   .remove = environment_remove,
                                   .read = environment_read,
                                   .write = environment_write};
