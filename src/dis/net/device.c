// #I: the network, as files.
//
//   cs                  turns `PROTOCOL!HOST!SERVICE` into a clone file and an address
//   PROTOCOL/clone      opens as the ctl of a new conversation
//   PROTOCOL/N/...      ctl, data, listen, local, remote, status, peer
//
// A qid's path is a conversation's number, four bits for the protocol, and four for the kind of file.
#include "dis/net/socket.h"
#include "dis/sys/queue.h"

#include <stdlib.h>

enum { TOP, CTL, DATA, LISTEN, LOCAL, PEER, REMOTE, STATUS, CONVERSATION, PROTOCOL, CLONE, CS };

typedef struct {
    uint32_t users, opened; // its files, and those of them that keep the socket
    uint32_t number;
    Socket socket;
} Conversation;

static Arena arena;
static VEC(Conversation *) conversations[PROTOCOL_COUNT];

static uint64_t path_of(uint32_t kind, Protocol protocol, uint32_t number) {
    return (uint64_t)number << 8 | protocol << 4 | kind;
}

static uint32_t kind_of(const File *file) { return file->qid.path & 15; }

static Protocol protocol_of(const File *file) { return file->qid.path >> 4 & 15; }

static Conversation *conversation_of(const File *file) { return kind_of(file) == CS ? NULL : file->state; }

static Conversation *conversation_new(Protocol protocol) {
    uint32_t number = 0;
    while (number < conversations[protocol].count && conversations[protocol].items[number]) {
        number++;
    }
    if (number == conversations[protocol].count) {
        VEC_PUSH(&arena, &conversations[protocol], NULL);
    }
    Conversation *conversation = conversations[protocol].items[number] = host_new(sizeof *conversation);
    *conversation = (Conversation){.users = 1, .opened = 1, .number = number, .socket.protocol = protocol};
    return conversation;
}

static void conversation_drop(Conversation *conversation, bool was_open) {
    if (was_open && --conversation->opened == 0) {
        socket_close(&conversation->socket);
    }
    if (--conversation->users == 0) {
        conversations[conversation->socket.protocol].items[conversation->number] = NULL;
        free(conversation);
    }
}

static File *net_attach(void) { return file_new(&net_device, 0, NULL); }

static void net_share(File *copy) {
    if (conversation_of(copy)) {
        conversation_of(copy)->users++;
    }
}

static Listed list_protocol(Protocol protocol, uint32_t index, Stat *stat) {
    if (index == 0) {
        return describe(stat, "clone", path_of(CLONE, protocol, 0), 0660);
    }
    VEC_EACH(conversation, &conversations[protocol]) {
        if (*conversation && --index == 0) {
            char name[16];
            snprintf(name, sizeof name, "%u", (*conversation)->number);
            return describe(stat, name, path_of(CONVERSATION, protocol, (*conversation)->number),
                            MODE_DIRECTORY | 0555);
        }
    }
    return LIST_END;
}

static Listed net_list(File *file, uint32_t index, Stat *stat) {
    static const Entry entries[] = {{"ctl", 0660},  {"data", 0660},   {"listen", 0660}, {"local", 0444},
                                    {"peer", 0444}, {"remote", 0444}, {"status", 0444}};
    if (kind_of(file) == PROTOCOL) {
        return list_protocol(protocol_of(file), index, stat);
    }
    if (kind_of(file) == CONVERSATION) {
        return describe_entry(stat, entries, COUNT_OF(entries), index, file->qid.path - CONVERSATION);
    }
    return index < PROTOCOL_COUNT
               ? describe(stat, protocol_names[index], path_of(PROTOCOL, index, 0), MODE_DIRECTORY | 0555)
           : index == PROTOCOL_COUNT ? describe(stat, "cs", CS, 0660)
                                     : LIST_END;
}

static bool net_walk(File *from, const char *name, File *to) {
    if (!name || kind_of(from) != PROTOCOL || *name < '0' || *name > '9') {
        return walk_by_listing(from, name, to);
    }
    char *end;
    unsigned long number = strtoul(name, &end, 10);
    Protocol protocol = protocol_of(from);
    to->state = !*end && number < conversations[protocol].count ? conversations[protocol].items[number] : NULL;
    to->qid.path = path_of(CONVERSATION, protocol, number);
    net_share(to);
    return to->state || thread_fail(NO_SUCH_FILE);
}

static File *become_control(File *file, Conversation *conversation) {
    file->state = conversation;
    file->qid.path = path_of(CTL, protocol_of(file), conversation->number);
    return file;
}

static File *await_call(File *file) {
    Conversation *listener = file->state, *call = conversation_new(protocol_of(file));
    listener->opened++;
    call->socket.state = SOCKET_CONNECTING;
    bool is_accepted = socket_accept(&listener->socket, &call->socket);
    listener->users += !is_accepted; // the file stays the listener's
    conversation_drop(listener, true);
    if (!is_accepted) {
        conversation_drop(call, true);
    }
    return is_accepted ? become_control(file, call) : NULL;
}

static File *net_open(File *file, int32_t mode) {
    (void)mode;
    switch (kind_of(file)) {
    case CLONE: return become_control(file, conversation_new(protocol_of(file)));
    case LISTEN: return await_call(file);
    case CS: file->state = host_new(sizeof(Queue)); return file;
    case DATA: file->is_stream = true; file->is_socket = protocol_of(file) != NET_UDP; // fall through
    case CTL: conversation_of(file)->opened++; return file;
    default: return file;
    }
}

static void net_close(File *file) {
    if (conversation_of(file)) {
        conversation_drop(file->state, file->is_open && (kind_of(file) == CTL || kind_of(file) == DATA));
    } else if (file->state) {
        queue_clear(file->state);
        free(file->state);
    }
}

static const char *peer_of(Conversation *conversation) {
    conversation->users++;
    conversation->opened++;
    const char *name = socket_peer(&conversation->socket);
    conversation_drop(conversation, true);
    return name;
}

static int32_t net_read(File *file, uint8_t *buffer, uint32_t size, uint64_t offset) {
    static const char *const states[] = {"Idle", "Connecting", "Announced", "Established", "Closed"};
    if (kind_of(file) == CS) {
        return ((Queue *)file->state)->first ? queue_read(file->state, buffer, size) : 0;
    }
    Conversation *conversation = file->state;
    char text[NAME_SIZE + 1];
    const char *line;
    switch (kind_of(file)) {
    case DATA: return socket_read(&conversation->socket, buffer, size);
    case CTL:
        return read_from_text(text, snprintf(text, sizeof text, "%u", conversation->number), buffer, size, offset);
    case PEER: line = peer_of(conversation); break;
    case STATUS: line = states[conversation->socket.state]; break;
    default: line = socket_address(&conversation->socket, kind_of(file) == LOCAL);
    }
    return line ? read_from_text(text, snprintf(text, sizeof text, "%s\n", line), buffer, size, offset) : -1;
}

// Each answer is one read.
static bool translate(Queue *answers, char *question) {
    const char *name = strsep(&question, "!");
    Protocol protocol = 0;
    while (protocol < PROTOCOL_COUNT && strcmp(name, protocol_names[protocol]) != 0 && strcmp(name, "net") != 0) {
        protocol++;
    }
    const char *host = protocol == NET_UNIX ? "" : strsep(&question, "!");
    if (protocol == PROTOCOL_COUNT || !question) {
        return thread_fail("bad network address: it takes the form tcp!HOST!PORT, or udp, tls, or unix!PATH");
    }
    char *addresses = protocol == NET_UNIX ? question : look_up(host, question, protocol);
    if (!addresses) {
        return false;
    }
    queue_clear(answers);
    for (const char *address; (address = strsep(&addresses, "\n")) && *address;) {
        char *answer = scratch(strlen(address) + NAME_SIZE);
        queue_add(answers, answer, sprintf(answer, "/net/%s/clone %s", protocol_names[protocol], address));
    }
    return true;
}

static bool control(Socket *socket, char *rest) {
    const char *verb = strsep(&rest, " ");
    if (strcmp(verb, "connect") == 0 && rest) {
        const char *address = strsep(&rest, socket->protocol == NET_UNIX ? "" : " ");
        return socket_connect(socket, address, rest);
    }
    if (strcmp(verb, "announce") == 0 && rest) {
        return socket_announce(socket, rest);
    }
    if (strcmp(verb, "hangup") == 0 || strcmp(verb, "reject") == 0) {
        socket_hang_up(socket);
        return true;
    }
    if (strcmp(verb, "headers") == 0 && socket->protocol == NET_UDP) {
        return socket->has_headers = true;
    }
    return strcmp(verb, "accept") == 0 || strcmp(verb, "keepalive") == 0 || thread_fail(BAD_CONTROL); // both are done
}

static int32_t net_write(File *file, const uint8_t *buffer, uint32_t size, uint64_t offset) {
    (void)offset;
    if (kind_of(file) == DATA) {
        return socket_write(&conversation_of(file)->socket, buffer, size);
    }
    char *text = written_text(buffer, size);
    return (kind_of(file) == CS ? translate(file->state, text) : control(&conversation_of(file)->socket, text))
               ? (int32_t)size
               : -1;
}

const Device net_device = {.letter = 'I',
                           .attach = net_attach,
                           .share = net_share,
                           .walk = net_walk,
                           .list = net_list,
                           .open = net_open,
                           .read = net_read,
                           .write = net_write,
                           .close = net_close};
