// Sys->export: a Styx server for one connection. A task reads one request, starts the task that will read the next, and
// then does its own. So requests that don't wait are done in order, and one that waits holds up no other.
#include "dis/styx/tree.h"
#include "dis/sys/calls.h"

#include <stdlib.h>

enum { EXPORT_RETURNS = 1, EXPORT_READ_ONLY = 0x100, IN_FLIGHT_LIMIT = 1024, CAUSE_LIMIT = 200 };

// On its task's stack.
typedef struct Request {
    struct Request *next;
    Thread *task; // null for a flush, which is never cut short
    uint16_t tag;
    uint64_t serial;
} Request;

typedef struct {
    uint32_t users;
    File *connection;
    Link *link;
    Process *process;
    char *fence;
    Tree tree;
    Request *requests;
    uint32_t request_count;
    uint64_t serials;
    bool is_over;
    Condition changed;
} Export;

static void export_drop(Export *export) {
    if (--export->users) {
        return;
    }
    tree_clunk_all(&export->tree);
    file_drop(export->tree.root);
    link_drop(export->link);
    file_drop(export->connection);
    process_drop(export->process);
    scheduler_services--;
    free(export->fence);
    free(export);
}

static Request **find_request(Export *export, uint16_t tag) {
    Request **link = &export->requests;
    while (*link && (*link)->tag != tag) {
        link = &(*link)->next;
    }
    return link;
}

static void interrupt_all(const Export *export) {
    for (const Request *request = export->requests; request; request = request->next) {
        if (request->task) {
            scheduler_kill(request->task);
        }
    }
}

static void send_error(Export *export, uint16_t tag, const char *cause) {
    Bytes text = {(const uint8_t *)cause, strnlen(cause, CAUSE_LIMIT)};
    link_send(export->link, &(StyxMessage){.type = STYX_ERROR, .tag = tag, .data = text}, MESSAGE_LIMIT);
}

// A version starts the session afresh.
static void agree_on_version(Export *export, const StyxMessage *request) {
    interrupt_all(export);
    while (export->requests) {
        if (!wait_for(&export->changed)) {
            link_break(export->link, thread_error());
            return;
        }
    }
    tree_clunk_all(&export->tree);
    size_t length = strlen(STYX_PROTOCOL);
    bool is_known = request->data.size >= length && memcmp(request->data.data, STYX_PROTOCOL, length) == 0 &&
                    (request->data.size == length || request->data.data[length] == '.');
    StyxMessage reply = {.type = STYX_VERSION + STYX_REPLY,
                         .tag = request->tag,
                         .size = request->size < MESSAGE_LIMIT ? request->size : MESSAGE_LIMIT,
                         .data = text_bytes(is_known ? STYX_PROTOCOL : "unknown")};
    export->tree.message_size = is_known && reply.size >= LEAST_MESSAGE_LIMIT ? reply.size : 0;
    if (reply.size < LEAST_MESSAGE_LIMIT) {
        send_error(export, request->tag, "the message size is too small");
    } else {
        link_send(export->link, &reply, MESSAGE_LIMIT);
    }
}

// Its reply must follow any to the old request, which is an earlier one.
static bool flush(Export *export, const Request *self, uint16_t old_tag) {
    for (const Request *old; (old = *find_request(export, old_tag)) && old->serial < self->serial;) {
        if (old->task && !old->task->is_killed) {
            scheduler_kill(old->task);
        }
        if (!wait_for(&export->changed)) {
            link_break(export->link, thread_error());
            break;
        }
    }
    return true;
}

static void serve(Export *export, const StyxMessage *message) {
    bool is_flush = message->type == STYX_FLUSH;
    Request request = {export->requests, is_flush ? NULL : running, message->tag, export->serials++};
    export->requests = &request;
    export->request_count++;
    StyxMessage reply = {.type = message->type + STYX_REPLY, .tag = message->tag};
    if (!(is_flush ? flush(export, &request, message->old_tag) : tree_serve(&export->tree, message, &reply))) {
        if (!running->is_killed) {
            send_error(export, message->tag, thread_error());
        }
    } else if (!link_send(export->link, &reply, export->tree.message_size)) {
        send_error(export, message->tag, "the reply is too big for the connection");
    }
    *find_request(export, message->tag) = request.next;
    export->request_count--;
    wake_all(&export->changed);
}

// Returns whether it is still to be served. What no reply can answer ends the connection.
static bool admit(Export *export, Bytes bytes, StyxMessage *message) {
    bool is_request = styx_unpack(bytes, message) && !(message->type & STYX_REPLY);
    if (*find_request(export, message->tag) || export->request_count >= 2 * IN_FLIGHT_LIMIT) {
        link_break(export->link, "a tag is in use");
    } else if (!is_request) {
        send_error(export, message->tag, "malformed message");
    } else if (message->type == STYX_VERSION) {
        agree_on_version(export, message);
    } else if (!export->tree.message_size) {
        send_error(export, message->tag, "the version is not agreed");
    } else if (export->request_count >= IN_FLIGHT_LIMIT && message->type != STYX_FLUSH) {
        send_error(export, message->tag, "too many requests in flight");
    } else {
        return true;
    }
    return false;
}

static void take_request(void *argument);

static void start_reader(Export *export) {
    export->users++;
    task_start(take_request, export, export->process);
}

static void take_request(void *argument) {
    Export *export = argument;
    uint32_t limit = export->tree.message_size ? export->tree.message_size : MESSAGE_LIMIT;
    Bytes bytes;
    if (link_wait_for_room(export->link) && link_receive(export->link, limit, &bytes)) {
        StyxMessage message;
        bytes.data = memcpy(scratch(bytes.size), bytes.data, bytes.size);
        bool is_admitted = admit(export, bytes, &message);
        start_reader(export);
        if (is_admitted) {
            serve(export, &message);
        }
    } else {
        interrupt_all(export);
        export->is_over = true;
        wake_all(&export->changed);
    }
    export_drop(export);
}

void sys_export(Call *call) {
    File *connection = next_file(call), *root = connection ? path_find(next_string(call)) : NULL;
    return_status(call, root);
    if (!root) {
        file_drop(connection);
        return;
    }
    int32_t flags = next_int(call);
    file_set_path(root, "/", NULL);
    Export *export = host_new(sizeof *export);
    *export = (Export){.users = 1,
                       .connection = connection,
                       .link = link_new(connection),
                       .process = process_without_files(running->process),
                       .tree = {.root = root, .is_read_only = flags & EXPORT_READ_ONLY}};
    const char *on_host = root->device == &host_device ? host_path(root, false) : NULL;
    export->process->fence = export->fence = on_host ? realpath(on_host, NULL) : NULL;
    scheduler_services++;
    start_reader(export);
    while (!(flags & EXPORT_RETURNS) && !export->is_over) {
        if (!wait_for(&export->changed)) {
            link_break(export->link, thread_error());
            return_status(call, false);
            break;
        }
    }
    export_drop(export);
}
