// Carries whole Styx messages over a file. Only tasks touch the file, so killing a thread never tears a message.
#pragma once

#include "dis/sys/file.h"
#include "styx/message.h"

enum { MESSAGE_LIMIT = (128 << 10) + STYX_IO_HEADER, LEAST_MESSAGE_LIMIT = 256 };

typedef struct Link Link;

// Its owner keeps the file open.
Link *link_new(File *file);
// What is queued is still sent.
void link_drop(Link *link);
// Ends it, and any wait on it. The first cause is kept.
void link_break(Link *link, const char *cause);
// Fails, with the cause, if it is broken.
bool link_is_whole(const Link *link);

// Never waits. A message that is over the limit is not sent.
bool link_send(Link *link, const StyxMessage *message, uint32_t limit);
// Waits while the other end is far behind.
bool link_wait_for_room(Link *link);
// For one task at a time. The bytes last until the next call.
bool link_receive(Link *link, uint32_t limit, Bytes *bytes);

static inline Bytes text_bytes(const char *text) { return (Bytes){(const uint8_t *)text, strlen(text)}; }
