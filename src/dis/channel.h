// Channels. An operation that can't finish leaves the running thread waiting, and its partner finishes it.
#pragma once

#include "dis/thread.h"

typedef struct Channel Channel;

void channel_new(Ref *slot, uint16_t type, int32_t capacity);
void channel_destroy(Channel *channel);
// These two return false if the thread must wait.
bool channel_send(Ref channel, Ref value);
bool channel_receive(Ref channel, Ref value);
// The table is two counts, and then a channel and a value's address for each send, and for each receive.
void channel_alt(Ref table, Ref choice, bool waits);
void channel_stop_waiting(Thread *thread);

// Hears when a channel is freed, which may be in the middle of freeing other objects.
typedef struct ChannelWatcher {
    void (*on_gone)(struct ChannelWatcher *);
} ChannelWatcher;

// Fails if it is not a channel, or has a watcher.
bool channel_watch(Ref channel, ChannelWatcher *watcher);
