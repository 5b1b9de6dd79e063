// The host's sockets, behind /net. Any function but socket_close may wait while other threads run.
#pragma once

#include "dis/events.h"
#include "dis/sys/file.h"
#include "tls/session.h"

typedef enum { NET_TCP, NET_UDP, NET_TLS, NET_UNIX, PROTOCOL_COUNT } Protocol;

extern const char *const protocol_names[PROTOCOL_COUNT];

typedef enum { SOCKET_NEW, SOCKET_CONNECTING, SOCKET_ANNOUNCED, SOCKET_ESTABLISHED, SOCKET_CLOSED } SocketState;

// Start one as `{.protocol = protocol}`. It must not move.
typedef struct {
    Protocol protocol;
    SocketState state;
    bool has_descriptor;
    Watch watch;
    bool has_headers; // each datagram comes with its addresses
    bool is_writing;
    Condition written;
    TlsSession *tls;
    bool is_secured;
    int64_t handshake_deadline;
    char *path; // on the host, of a Unix socket that this one made
} Socket;

// An address is `NUMBERS!PORT`, where `*` or nothing stands for every interface. A Unix socket's is a path in the
// namespace. The local one may be null.
bool socket_connect(Socket *socket, const char *address, const char *local);
bool socket_announce(Socket *socket, const char *address);
bool socket_accept(Socket *listener, Socket *accepted);
int32_t socket_read(Socket *socket, uint8_t *buffer, uint32_t size);
int32_t socket_write(Socket *socket, const uint8_t *buffer, uint32_t size);
void socket_hang_up(Socket *socket);
// Nothing may be waiting on it.
void socket_close(Socket *socket);

// In scratch memory.
const char *socket_address(const Socket *socket, bool is_local);
// The name in the other end's key, once it has proved that. Null after a failure.
const char *socket_peer(Socket *socket);

// Makes the tls protocol work, with the shared object and the key file at these paths of the host's.
bool socket_load_keys(const char *library, const char *keys, Error *error);

// A line of `NUMBERS!PORT` for each of a host's addresses, in scratch memory, or null.
char *look_up(const char *host, const char *service, Protocol protocol);
