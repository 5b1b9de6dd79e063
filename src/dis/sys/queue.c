#include "dis/sys/queue.h"

#include "dis/sys/file.h"

#include <stdlib.h>

enum { QUEUE_LIMIT = 64 << 10 };

typedef struct Message {
    struct Message *next;
    uint32_t size, taken;
    uint8_t bytes[];
} Message;

void queue_add(Queue *queue, const void *bytes, uint32_t size) {
    Message *message = host_resize(NULL, sizeof *message + size);
    *message = (Message){.size = size};
    memcpy(message->bytes, bytes, size);
    *(queue->first ? &queue->last->next : &queue->first) = message;
    queue->last = message;
    queue->size += sizeof *message + size;
    wake_all(&queue->changed);
}

int32_t queue_write(Queue *queue, const uint8_t *bytes, uint32_t size) {
    while (queue->size >= QUEUE_LIMIT && !queue->is_closed) {
        if (!wait_for(&queue->changed)) {
            return -1;
        }
    }
    if (queue->is_closed) {
        return failure(HUNG_UP);
    }
    queue_add(queue, bytes, size);
    return (int32_t)size;
}

static void drop_first(Queue *queue) {
    Message *message = queue->first;
    queue->first = message->next;
    queue->size -= sizeof *message + message->size;
    free(message);
    wake_all(&queue->changed);
}

int32_t queue_read(Queue *queue, uint8_t *buffer, uint32_t size) {
    while (!queue->first && !queue->is_closed) {
        if (!wait_for(&queue->changed)) {
            return -1;
        }
    }
    Message *message = queue->first;
    if (!message) {
        return 0;
    }
    int32_t count = read_from_text((char *)message->bytes, message->size, buffer, size, message->taken);
    message->taken += count;
    if (message->taken == message->size) {
        drop_first(queue);
    }
    return count;
}

void queue_close(Queue *queue) {
    queue->is_closed = true;
    wake_all(&queue->changed);
}

void queue_clear(Queue *queue) {
    while (queue->first) {
        drop_first(queue);
    }
}
