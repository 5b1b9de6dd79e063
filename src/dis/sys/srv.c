// #s: directories of files that Limbo threads serve, by Sys->file2chan. A read or write becomes a message on one of the
// file's two channels. The device doesn't count among their holders, and the file goes when they both have.
#include "dis/channel.h"
#include "dis/sys/calls.h"
#include "dis/text.h"

#include <stdlib.h>

enum { READS, WRITES, QUEUED_REQUESTS = 16 };

// A request and its reply, as the server's tuples have them.
typedef struct {
    uint32_t offset, count_or_data, fid;
    Ref reply;
    uint32_t data_or_count;
    Ref error;
} Tuples;

static const struct {
    const char *request, *reply, *both;
} letters[] = {{"wwwp", "pp", "wwwppp"}, {"wpwp", "wp", "wpwpwp"}};

typedef struct Node Node;

typedef struct {
    ChannelWatcher watcher;
    Node *node;
    Ref channel;                    // or nil, once it has gone
    uint32_t *closed, closed_count; // the fids that the server has yet to hear of
} Port;

// On the stack of its thread.
typedef struct Exchange {
    struct Exchange *next, **back;
    Thread *thread;
    bool is_disturbed;
    Port *port;
    uint8_t *buffer; // null to tell of a close
    uint32_t size, offset, fid;
    Pin tuples;
    int32_t result;
} Exchange;

// A directory holds its children.
struct Node {
    uint32_t users, instance, opened;
    Node **siblings; // the list that it is in, or null
    Node *next, *children;
    Stat stat;
    Port ports[2];
    Exchange *exchanges;
};

typedef struct {
    Node *node;
    uint32_t fid;
} Served;

static Node *named; // the instances that have names, which this list doesn't hold

static Node *node_of(const File *file) { return ((Served *)file->state)->node; }

static Node *node_new(Node **siblings, const char *name, uint32_t permissions) {
    static uint64_t paths;
    Node *node = host_new(sizeof *node);
    node->users = 1;
    describe(&node->stat, name, ++paths, permissions);
    for (node->siblings = siblings; siblings && *siblings;) {
        siblings = &(*siblings)->next;
    }
    if (siblings) {
        *siblings = node;
    }
    return node;
}

static Node *find(Node *first, const char *name) {
    while (first && strcmp(first->stat.name, name) != 0) {
        first = first->next;
    }
    return first;
}

static bool unlist(Node *node) {
    Node **link = node->siblings;
    if (!link) {
        return false;
    }
    while (*link != node) {
        link = &(*link)->next;
    }
    *link = node->next;
    node->siblings = NULL;
    return true;
}

static void node_drop(Node *node) {
    if (--node->users) {
        return;
    }
    unlist(node);
    for (Node *child; (child = node->children); node_drop(child)) {
        unlist(child);
    }
    free(node);
}

static void become(File *file, Node *node) {
    Served *served = file->state = host_new(sizeof *served);
    served->node = node;
    node->users++;
    file->qid = node->stat.qid;
    file->permissions = node->stat.mode;
}

File *srv_attach(const char *name) {
    static uint32_t instances;
    Node *node = *name ? find(named, name) : NULL;
    if (!node) {
        node = node_new(*name ? &named : NULL, name, MODE_DIRECTORY | 0770);
        node->instance = ++instances;
        node->users--;
    }
    File *file = file_new(&srv_device, node->instance, NULL);
    become(file, node);
    return file;
}

// The requests

static void on_channel_gone(ChannelWatcher *watcher) {
    Port *port = (Port *)watcher;
    Node *node = port->node;
    port->channel = 0;
    for (Exchange *exchange = node->exchanges; exchange; exchange = exchange->next) {
        exchange->is_disturbed |= exchange->thread->state != THREAD_READY;
        scheduler_wake(exchange->thread);
    }
    if (!node->ports[READS].channel && !node->ports[WRITES].channel && unlist(node)) {
        node->users--;
    }
    node_drop(node);
}

// The collector may have taken the buffer of a channel that it is about to free.
static bool is_served(const Port *port) { return port->channel && ((Proxy *)at(port->channel))->content; }

static bool send_request(Exchange *exchange) {
    do {
        if (!is_served(exchange->port)) {
            return thread_fail(HUNG_UP);
        }
        exchange->is_disturbed = false;
        channel_send(exchange->port->channel, exchange->tuples.ref);
        if (!wait_for_channel()) {
            return false;
        }
    } while (exchange->is_disturbed);
    return true;
}

static bool receive_reply(Exchange *exchange, Ref channel) {
    const Port *ports = exchange->port->node->ports;
    do {
        exchange->is_disturbed = false;
        channel_receive(channel, exchange->tuples.ref + offsetof(Tuples, data_or_count));
        if (running->state != THREAD_READY && !is_served(&ports[READS]) && !is_served(&ports[WRITES])) {
            channel_stop_waiting(running);
            running->state = THREAD_READY;
            return thread_fail(HUNG_UP);
        }
        if (!wait_for_channel()) {
            return false;
        }
    } while (exchange->is_disturbed);
    return true;
}

static int32_t take_reply(const Exchange *exchange, const Tuples *tuples, bool is_write) {
    if (string_length(tuples->error)) {
        return failure(string_to_c(tuples->error));
    }
    if (is_write) {
        return (int32_t)tuples->data_or_count < 0
                   ? failure("i/o error")
                   : (int32_t)(tuples->data_or_count < exchange->size ? tuples->data_or_count : exchange->size);
    }
    Elements data = array_elements(tuples->data_or_count, 1);
    return read_from_text(data.data, data.length, exchange->buffer, exchange->size, 0);
}

// The reply's channel has a buffer, so that a server never waits for a client that has gone.
static void converse(void *argument) {
    Exchange *exchange = argument;
    bool is_write = exchange->port == &exchange->port->node->ports[WRITES];
    exchange->tuples.ref = record_new(shape_from_letters(0, letters[is_write].both));
    Tuples *tuples = at(exchange->tuples.ref);
    *tuples = (Tuples){.offset = exchange->offset, .fid = exchange->fid};
    if (exchange->buffer) {
        tuples->count_or_data = is_write ? array_from_bytes(exchange->buffer, exchange->size) : exchange->size;
        channel_new(&tuples->reply, shape_from_letters(0, letters[is_write].reply), 1);
    }
    if (send_request(exchange) && exchange->buffer && receive_reply(exchange, tuples->reply)) {
        exchange->result = take_reply(exchange, tuples, is_write);
    }
}

static int32_t ask(Port *port, uint32_t fid, uint8_t *buffer, uint32_t size, uint64_t offset) {
    Exchange **first = &port->node->exchanges;
    Exchange exchange = {*first, first, running, false, port, buffer, size, (uint32_t)offset, fid, .result = -1};
    if (*first) {
        (*first)->back = &exchange.next;
    }
    *first = &exchange;
    collect_pin(&exchange.tuples);
    scheduler_try(converse, &exchange);
    *exchange.back = exchange.next;
    if (exchange.next) {
        exchange.next->back = exchange.back;
    }
    collect_unpin(&exchange.tuples);
    release(exchange.tuples.ref);
    return exchange.result;
}

static int32_t srv_read(File *file, uint8_t *buffer, uint32_t size, uint64_t offset) {
    return ask(&node_of(file)->ports[READS], ((Served *)file->state)->fid, buffer, size, offset);
}

static int32_t srv_write(File *file, const uint8_t *buffer, uint32_t size, uint64_t offset) {
    return ask(&node_of(file)->ports[WRITES], ((Served *)file->state)->fid, (uint8_t *)buffer, size, offset);
}

static void tell_of_closes(void *argument) {
    Port *port = argument;
    for (uint32_t i = 0; i < port->closed_count; i++) {
        ask(port, port->closed[i], NULL, 0, 0);
    }
    free(port->closed);
    port->closed = NULL;
    port->closed_count = 0;
    node_drop(port->node);
}

static void note_close(Port *port, uint32_t fid) {
    if (!port->closed_count) {
        port->node->users++;
        task_start(tell_of_closes, port, NULL);
    }
    port->closed = host_resize(port->closed, (port->closed_count + 1) * sizeof fid);
    port->closed[port->closed_count++] = fid;
}

// The directories

static bool srv_walk(File *from, const char *name, File *to) {
    Node *node = name ? find(node_of(from)->children, name) : node_of(from);
    if (node) {
        become(to, node);
    }
    return node || thread_fail(NO_SUCH_FILE);
}

static Listed srv_list(File *file, uint32_t index, Stat *stat) {
    const Node *node = node_of(file)->children;
    for (; node && index > 0; index--) {
        node = node->next;
    }
    if (node) {
        *stat = node->stat;
    }
    return node ? LIST_ENTRY : LIST_END;
}

static bool srv_stat(File *file, Stat *stat) {
    *stat = node_of(file)->stat;
    return true;
}

// The clients of an export, whose requests are tasks, use the files but don't own them.
static bool is_owner(void) { return !running->is_task || thread_fail(NO_PERMISSION); }

static bool is_free(Node *siblings, const char *name) {
    return is_file_name(name) && (!find(siblings, name) || thread_fail(FILE_EXISTS));
}

static bool srv_change(File *file, const Stat *changes) {
    Node *node = node_of(file);
    bool renames = *changes->name && strcmp(changes->name, node->stat.name) != 0 && node->siblings;
    if (!is_owner() || (renames && !is_free(*node->siblings, changes->name))) {
        return false;
    }
    if (renames) {
        strcpy(node->stat.name, changes->name);
    }
    if (changes->mode != UINT32_MAX) {
        node->stat.mode = (node->stat.mode & MODE_DIRECTORY) | (changes->mode & ~MODE_DIRECTORY);
    }
    node->stat.length = changes->length == UINT64_MAX ? node->stat.length : changes->length;
    return true;
}

static File *srv_open(File *file, int32_t mode) {
    static uint32_t fids;
    Node *node = node_of(file);
    if (mode & OPEN_REMOVE && !is_owner()) {
        return NULL;
    }
    if (node->stat.mode & MODE_EXCLUSIVE && node->opened) {
        return refusal("file is in use");
    }
    node->opened++;
    ((Served *)file->state)->fid = ++fids;
    return file;
}

static bool srv_create(File *file, const char *name, int32_t mode, uint32_t permissions) {
    Node *directory = node_of(file);
    if (!is_owner() || !(permissions & MODE_DIRECTORY || thread_fail(NO_PERMISSION)) ||
        !is_free(directory->children, name)) {
        return false;
    }
    free(file->state);
    become(file, node_new(&directory->children, name, permissions));
    node_drop(directory);
    return srv_open(file, mode);
}

static bool remove_node(Node *node) {
    bool is_removed = node->siblings != &named && unlist(node);
    node->users -= is_removed;
    return is_removed;
}

static bool srv_remove(File *file) { return is_owner() && (remove_node(node_of(file)) || thread_fail(NO_PERMISSION)); }

static void srv_close(File *file) {
    Node *node = node_of(file);
    node->opened -= file->is_open;
    for (Port *port = node->ports; file->is_open && port <= &node->ports[WRITES]; port++) {
        if (port->channel) {
            note_close(port, ((Served *)file->state)->fid);
        }
    }
    if (file->mode & OPEN_REMOVE) {
        remove_node(node);
    }
    node_drop(node);
    free(file->state);
}

const Device srv_device = {.letter = 's',
                           .walk = srv_walk,
                           .list = srv_list,
                           .stat = srv_stat,
                           .change = srv_change,
                           .open = srv_open,
                           .create = srv_create,
                           .remove = srv_remove,
                           .read = srv_read,
                           .write = srv_write,
                           .close = srv_close};

// Any other directory gets an instance bound before it.
static File *find_directory(const char *path) {
    File *directory = path_find(path);
    if (!directory || directory->device == &srv_device) {
        return directory;
    }
    file_drop(directory);
    return path_bind(srv_attach(""), path, BIND_BEFORE) ? path_find(path) : NULL;
}

void sys_file2chan(Call *call) {
    const char *path = next_string(call), *name = next_string(call);
    return_ref(call, record_new(shape_from_letters(0, "pp")));
    Ref *channels = at(*word_at(call->result));
    for (int i = READS; i <= WRITES; i++) {
        channel_new(&channels[i], shape_from_letters(0, letters[i].request), QUEUED_REQUESTS);
    }
    Ref refs[] = {channels[READS], channels[WRITES]};
    File *directory = find_directory(path);
    if (directory && directory->device == &srv_device &&
        (file_is_directory(directory) || thread_fail(NOT_A_DIRECTORY)) && is_free(node_of(directory)->children, name)) {
        Node *node = node_new(&node_of(directory)->children, name, 0660);
        for (int i = READS; i <= WRITES; i++) {
            node->ports[i] = (Port){.watcher = {on_channel_gone}, .node = node};
            bool is_watched = channel_watch(refs[i], &node->ports[i].watcher);
            node->ports[i].channel = is_watched ? refs[i] : 0;
            node->users += is_watched;
        }
    } else {
        return_ref(call, 0);
    }
    file_drop(directory);
}
