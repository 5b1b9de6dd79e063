// Queues of messages between threads, as in a pipe.
#pragma once

#include "dis/scheduler.h"

typedef struct {
    struct Message *first, *last;
    size_t size;
    bool is_closed;
    Condition changed;
} Queue;

// Never waits.
void queue_add(Queue *queue, const void *bytes, uint32_t size);
// Waits while the queue is full. Fails if it is closed.
int32_t queue_write(Queue *queue, const uint8_t *bytes, uint32_t size);
// Waits for a message, and takes no more than one. Gives 0 once the queue is closed and empty.
int32_t queue_read(Queue *queue, uint8_t *buffer, uint32_t size);
void queue_close(Queue *queue);
void queue_clear(Queue *queue);
