// A Styx client: matches replies to requests, for any number of threads and mounts on one connection.
#pragma once

#include "dis/styx/link.h"

typedef struct Client Client;

// The connection's client, whose version is agreed, with messages of up to `size` bytes if it is new. The connection
// owns it, so its users hold the connection.
Client *client_of(File *connection, uint32_t size);
void client_free(Client *client);
uint32_t client_message_size(const Client *client);

// Sends the request, and waits to put the reply in its place. The reply's data must fit the buffer. A request that
// makes a fid is given one, in its `fid` for an attach or else in `other_fid`; that is returned in the reply's `fid`.
bool client_call(Client *client, StyxMessage *message, uint8_t *buffer, uint32_t capacity);
// Never waits.
void client_clunk(Client *client, uint32_t fid);
