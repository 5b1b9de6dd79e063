#include "dis/styx/client.h"

#include "dis/scheduler.h"

#include <stdlib.h>

#define BAD_REPLY "mount rpc error: the server's reply is malformed or unexpected"

enum { CAUSE_SIZE = 256, VERSION_SIZE = 64 };

// On the stack of the thread that waits.
typedef struct {
    StyxMessage *reply;
    uint8_t *buffer;
    uint32_t capacity;
    bool has_come;
    char cause[CAUSE_SIZE]; // of a failure
    Condition came;
} Answer;

typedef struct {
    uint8_t type;    // 0 if the tag is free
    bool is_flushed; // then the flush's reply ends it
    uint16_t old_tag;
    uint32_t fid;   // that it makes or clunks
    Answer *answer; // or null, if nobody waits
} Request;

struct Client {
    File *connection;
    Link *link;
    uint32_t message_size;
    bool is_agreed, is_reading;
    Condition agreed;
    Request version;
    Arena arena;
    VEC(Request) requests; // by tag
    U32Vec free_tags, free_fids;
    uint32_t pending, fid_count;
};

void client_free(Client *client) {
    if (client) {
        link_drop(client->link);
        arena_free(&client->arena);
        free(client);
    }
}

uint32_t client_message_size(const Client *client) { return client->message_size; }

static Request *request_of(Client *client, uint32_t tag) {
    return tag == STYX_NO_TAG ? &client->version : tag < client->requests.count ? &client->requests.items[tag] : NULL;
}

static void free_fid(Client *client, uint32_t fid) {
    if (fid != STYX_NO_FID) {
        VEC_PUSH(&client->arena, &client->free_fids, fid);
    }
}

static Request end_request(Client *client, uint32_t tag) {
    Request request = *request_of(client, tag);
    *request_of(client, tag) = (Request){0};
    if (tag != STYX_NO_TAG) {
        VEC_PUSH(&client->arena, &client->free_tags, tag);
    }
    client->pending--;
    return request;
}

static void give_answer(Answer *answer, Bytes cause) {
    if (answer) {
        snprintf(answer->cause, CAUSE_SIZE, "%.*s", (int)cause.size, cause.size ? (const char *)cause.data : "");
        answer->has_come = true;
        wake_all(&answer->came);
    }
}

static void fail_all(Client *client, const char *cause) {
    link_break(client->link, cause);
    for (uint32_t tag = 0; client->pending; tag++) {
        tag = tag < client->requests.count ? tag : STYX_NO_TAG;
        if (request_of(client, tag)->type) {
            give_answer(end_request(client, tag).answer, text_bytes(cause));
        }
    }
}

static bool is_expected(const Request *request, const StyxMessage *reply) {
    return request && request->type &&
           (reply->type == STYX_ERROR || (reply->type == request->type + STYX_REPLY &&
                                          (!request->answer || reply->data.size <= request->answer->capacity)));
}

static void deliver(Client *client, const StyxMessage *reply) {
    Request request = end_request(client, reply->tag);
    if (request.type == STYX_CLUNK) {
        free_fid(client, request.fid);
    } else if (request.type == STYX_FLUSH) {
        client_clunk(client, end_request(client, request.old_tag).fid); // it may have been made
    } else if (reply->type == STYX_ERROR) {
        give_answer(request.answer, reply->data.size ? reply->data : text_bytes("the server gave no cause"));
    } else if (request.answer) {
        *request.answer->reply = *reply;
        if (reply->data.size) {
            request.answer->reply->data.data = memcpy(request.answer->buffer, reply->data.data, reply->data.size);
        }
        give_answer(request.answer, (Bytes){0});
    }
}

// Runs while any reply is owed.
static void read_replies(void *argument) {
    Client *client = argument;
    while (client->pending) {
        Bytes bytes;
        StyxMessage reply;
        if (!link_receive(client->link, client->message_size, &bytes)) {
            fail_all(client, thread_error());
        } else if (!styx_unpack(bytes, &reply) || !is_expected(request_of(client, reply.tag), &reply)) {
            fail_all(client, BAD_REPLY);
        } else if (!request_of(client, reply.tag)->is_flushed) {
            deliver(client, &reply);
        }
    }
    client->is_reading = false;
    file_drop(client->connection);
}

// Returns the cause of a failure. It sets no error string, since a file may close at any time.
static const char *send_request(Client *client, StyxMessage *message, uint32_t fid, Answer *answer) {
    if (!client->free_tags.count) {
        if (client->requests.count == STYX_NO_TAG) {
            return "too many requests in flight";
        }
        VEC_PUSH(&client->arena, &client->free_tags, client->requests.count);
        VEC_PUSH(&client->arena, &client->requests, (Request){0});
    }
    message->tag = message->type == STYX_VERSION ? STYX_NO_TAG : VEC_LAST(&client->free_tags);
    if (!link_send(client->link, message, client->message_size)) {
        return "the request is too big for the connection";
    }
    client->free_tags.count -= message->tag != STYX_NO_TAG;
    *request_of(client, message->tag) = (Request){message->type, false, message->old_tag, fid, answer};
    client->pending++;
    if (!client->is_reading) {
        client->is_reading = true;
        file_share(client->connection);
        task_start(read_replies, client, NULL);
    }
    return NULL;
}

void client_clunk(Client *client, uint32_t fid) {
    if (fid != STYX_NO_FID) {
        send_request(client, &(StyxMessage){.type = STYX_CLUNK, .fid = fid}, fid, NULL);
    }
}

static void abandon(Client *client, uint16_t tag) {
    request_of(client, tag)->answer = NULL;
    if (tag == STYX_NO_TAG) {
        link_break(client->link, HUNG_UP);
        return;
    }
    bool is_sent = !send_request(client, &(StyxMessage){.type = STYX_FLUSH, .old_tag = tag}, STYX_NO_FID, NULL);
    request_of(client, tag)->is_flushed = is_sent;
}

static uint32_t give_fid(Client *client, StyxMessage *message) {
    if (message->type != STYX_ATTACH && message->type != STYX_AUTH && message->type != STYX_WALK) {
        return STYX_NO_FID;
    }
    uint32_t fid = client->free_fids.count ? VEC_POP(&client->free_fids) : client->fid_count++;
    return *(message->type == STYX_ATTACH ? &message->fid : &message->other_fid) = fid;
}

bool client_call(Client *client, StyxMessage *message, uint8_t *buffer, uint32_t capacity) {
    if (!link_is_whole(client->link)) {
        return false;
    }
    Answer answer = {.reply = message, .buffer = buffer, .capacity = capacity};
    uint32_t fid = give_fid(client, message), step_count = message->step_count;
    uint32_t removed = message->type == STYX_REMOVE ? message->fid : STYX_NO_FID;
    const char *cause = send_request(client, message, fid == STYX_NO_FID ? removed : fid, &answer);
    while (!cause && !answer.has_come) {
        if (!wait_for(&answer.came) && !answer.has_come) {
            abandon(client, message->tag);
            return false;
        }
    }
    cause = cause ? cause : *answer.cause ? answer.cause : message->step_count != step_count ? NO_SUCH_FILE : NULL;
    free_fid(client, removed);
    free_fid(client, cause ? fid : STYX_NO_FID);
    message->fid = fid;
    return !cause || thread_fail("%s", cause);
}

static void agree_on_version(Client *client) {
    uint8_t version[VERSION_SIZE];
    StyxMessage message = {.type = STYX_VERSION, .size = client->message_size, .data = text_bytes(STYX_PROTOCOL)};
    if (!client_call(client, &message, version, sizeof version)) {
        link_break(client->link, thread_error());
    } else if (message.data.size != strlen(STYX_PROTOCOL) || memcmp(version, STYX_PROTOCOL, message.data.size) != 0) {
        link_break(client->link, "the server doesn't speak " STYX_PROTOCOL);
    } else if (message.size < LEAST_MESSAGE_LIMIT || message.size > client->message_size) {
        link_break(client->link, "the server's message size is out of range");
    } else {
        client->message_size = message.size;
    }
    client->is_agreed = true;
    wake_all(&client->agreed);
}

Client *client_of(File *connection, uint32_t size) {
    Client *client = connection->client;
    if (!client) {
        client = connection->client = host_new(sizeof *client);
        *client = (Client){.connection = connection, .link = link_new(connection), .message_size = size};
        agree_on_version(client);
    }
    while (!client->is_agreed) {
        if (!wait_for(&client->agreed)) {
            return NULL;
        }
    }
    return link_is_whole(client->link) ? client : NULL;
}
