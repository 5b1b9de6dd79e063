#include "dis/styx/link.h"

#include "dis/scheduler.h"

#include <stdlib.h>

enum { SMALL_PACKET = 512, QUEUED_LIMIT = 1 << 20 };

typedef struct Packet {
    struct Packet *next;
    size_t size, capacity;
    uint8_t bytes[];
} Packet;

struct Link {
    uint32_t users;
    File *file;
    char *broken; // the cause
    Thread *reader, *writer;
    Packet *first, *last;
    size_t queued;
    Condition drained;
    uint32_t start, end; // of the input that is not yet taken
    uint8_t input[];
};

Link *link_new(File *file) {
    Link *link = host_resize(NULL, sizeof *link + MESSAGE_LIMIT);
    *link = (Link){.users = 1, .file = file};
    return link;
}

void link_drop(Link *link) {
    if (link && --link->users == 0) {
        free(link->broken);
        free(link);
    }
}

void link_break(Link *link, const char *cause) {
    link->broken = link->broken ? link->broken : host_string(cause);
    Thread *tasks[] = {link->reader, link->writer};
    for (size_t i = 0; i < COUNT_OF(tasks); i++) {
        if (tasks[i]) {
            scheduler_kill(tasks[i]);
        }
    }
}

bool link_is_whole(const Link *link) { return !link->broken || thread_fail("%s", link->broken); }

static void write_packets(void *argument) {
    Link *link = argument;
    for (Packet *packet; (packet = link->first); free(packet)) {
        link->first = packet->next;
        int32_t count = link->broken ? 0 : file_write(link->file, packet->bytes, packet->size, -1);
        if (count != (int32_t)packet->size) {
            link_break(link, HUNG_UP);
        }
        link->queued -= packet->size;
        wake_all(&link->drained);
    }
    link->writer = NULL;
    file_drop(link->file);
    link_drop(link);
}

// On a socket, small messages share a write. Any other file may count on a write for each.
static Packet *packet_with_room(Link *link, size_t size) {
    if (link->first && link->file->is_socket && link->last->capacity - link->last->size >= size) {
        return link->last;
    }
    size_t capacity = size > SMALL_PACKET ? size : SMALL_PACKET;
    Packet *packet = host_resize(NULL, sizeof *packet + capacity);
    *packet = (Packet){.capacity = capacity};
    *(link->first ? &link->last->next : &link->first) = packet;
    return link->last = packet;
}

bool link_send(Link *link, const StyxMessage *message, uint32_t limit) {
    size_t size = styx_pack(message, NULL);
    if (size > limit) {
        return false;
    }
    Packet *packet = packet_with_room(link, size);
    packet->size += styx_pack(message, packet->bytes + packet->size);
    link->queued += size;
    if (!link->writer) {
        link->users++;
        file_share(link->file);
        link->writer = task_start(write_packets, link, NULL);
    }
    return true;
}

bool link_wait_for_room(Link *link) {
    while (link->queued > QUEUED_LIMIT) {
        if (!wait_for(&link->drained)) {
            return false;
        }
    }
    return true;
}

static bool fill_to(Link *link, uint32_t size) {
    while (link->end - link->start < size && link_is_whole(link)) {
        memmove(link->input, link->input + link->start, link->end - link->start);
        link->end -= link->start;
        link->start = 0;
        link->reader = running;
        int32_t count = file_read(link->file, link->input + link->end, MESSAGE_LIMIT - link->end, -1);
        link->reader = NULL;
        if (count <= 0) {
            return link_is_whole(link) && count == 0 && thread_fail(HUNG_UP);
        }
        link->end += count;
    }
    return link_is_whole(link);
}

bool link_receive(Link *link, uint32_t limit, Bytes *bytes) {
    if (!fill_to(link, sizeof(uint32_t))) {
        return false;
    }
    uint32_t size = read_le(&(ByteReader){.bytes = {link->input + link->start, sizeof size}}, sizeof size);
    if (size < STYX_HEADER || size > limit) {
        link_break(link, "the other end doesn't speak Styx: a message has a bad size");
    }
    if (!fill_to(link, size)) {
        return false;
    }
    *bytes = (Bytes){link->input + link->start, size};
    link->start += size;
    return true;
}
