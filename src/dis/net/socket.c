#include "dis/net/socket.h"

#include "dis/sys/namespace.h"

#include <dlfcn.h>
#include <errno.h>
#include <netdb.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#define BAD_ADDRESS "bad network address"
#define HANDSHAKE_NS (10 * 1000000000LL)

// A host that has died is noticed in about a minute.
enum { IDLE_SECONDS = 30, PROBE_SECONDS = 10, PROBE_COUNT = 3 };

typedef struct {
    union {
        struct sockaddr any;
        struct sockaddr_in four;
        struct sockaddr_in6 six;
        struct sockaddr_un unix_path;
    };
    socklen_t size;
} Address;

// What comes before a datagram, with IPv4 addresses in their IPv6 form.
typedef struct {
    struct in6_addr remote, local, interface;
    in_port_t remote_port, local_port;
} DatagramHeader;

const char *const protocol_names[PROTOCOL_COUNT] = {"tcp", "udp", "tls", "unix"};

static const Tls *tls;

bool socket_load_keys(const char *library, const char *keys, Error *error) {
    void *loaded = dlopen(library, RTLD_NOW);
    tls = loaded ? dlsym(loaded, "ferry_tls") : NULL;
    if (!tls) {
        return FAIL(error, "cannot load TLS: %s", dlerror());
    }
    return tls->load_keys(keys) || FAIL(error, "cannot use as keys: %s", tls->cause());
}

// Addresses

static bool parse_numbers(const char *text, Address *address) {
    const char *mark = strrchr(text, '!'), *port = mark ? mark + 1 : text;
    char host[NAME_SIZE];
    snprintf(host, sizeof host, "%.*s", mark ? (int)(mark - text) : 0, text);
    struct addrinfo *found, hints = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV};
    if (strtoull(port, NULL, 10) > UINT16_MAX ||
        getaddrinfo(!*host || strcmp(host, "*") == 0 ? "0.0.0.0" : host, strcmp(port, "*") == 0 ? "0" : port, &hints,
                    &found) != 0) {
        return thread_fail(BAD_ADDRESS);
    }
    address->size = found->ai_addrlen;
    memcpy(address, found->ai_addr, found->ai_addrlen);
    freeaddrinfo(found);
    return true;
}

// A socket is a file, so it too must be within the root.
static bool parse_path(const char *path, bool is_new, Address *address) {
    const char *name = is_new ? basename(path) : "";
    char *folder = strcpy(scratch(strlen(path) + sizeof "."), path);
    strcpy(folder + strlen(path) - strlen(name), is_new ? "." : "");
    File *file = !is_new || is_file_name(name) ? path_find(folder) : NULL;
    const char *host = file ? host_path(file, is_new) : NULL;
    *address = (Address){.unix_path.sun_family = AF_UNIX, .size = sizeof address->unix_path};
    size_t room = sizeof address->unix_path.sun_path;
    bool fits =
        host && ((size_t)snprintf(address->unix_path.sun_path, room, is_new ? "%s/%s" : "%s%s", host, name) < room ||
                 thread_fail("the socket's path on the host is over %zu bytes", room - 1));
    file_drop(file);
    return fits;
}

static bool parse_address(const Socket *socket, const char *text, bool is_new, Address *address) {
    if (socket->state != SOCKET_NEW || socket->has_descriptor) {
        return thread_fail("connection in use");
    }
    if (socket->protocol == NET_TLS && !tls) {
        return thread_fail("tls needs keys: start `ferry dis` with --keys");
    }
    return socket->protocol == NET_UNIX ? parse_path(text, is_new, address) : parse_numbers(text, address);
}

static bool find_address(const Socket *socket, bool is_local, Address *address) {
    address->size = sizeof address->unix_path;
    return socket->has_descriptor &&
           (is_local ? getsockname : getpeername)(socket->watch.descriptor, &address->any, &address->size) == 0;
}

const char *socket_address(const Socket *socket, bool is_local) {
    char host[NAME_SIZE / 2], port[8], *text = scratch(NAME_SIZE);
    Address address;
    if (socket->protocol == NET_UNIX || !find_address(socket, is_local, &address) ||
        getnameinfo(&address.any, address.size, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV) != 0) {
        return "::!0";
    }
    snprintf(text, NAME_SIZE, "%s!%s", host, port);
    return text;
}

// Connections

static void set_option(int descriptor, int level, int option, int value) {
    setsockopt(descriptor, level, option, &value, sizeof value);
}

static bool adopt(Socket *socket, int descriptor) {
    if (descriptor < 0) {
        return host_failure();
    }
    socket->has_descriptor = true;
    if (socket->protocol == NET_TCP || socket->protocol == NET_TLS) {
        set_option(descriptor, IPPROTO_TCP, TCP_NODELAY, 1);
        set_option(descriptor, SOL_SOCKET, SO_KEEPALIVE, 1);
        set_option(descriptor, IPPROTO_TCP, TCP_KEEPIDLE, IDLE_SECONDS);
        set_option(descriptor, IPPROTO_TCP, TCP_KEEPINTVL, PROBE_SECONDS);
        set_option(descriptor, IPPROTO_TCP, TCP_KEEPCNT, PROBE_COUNT);
    }
    return watch_start(&socket->watch, descriptor) || host_failure();
}

// Each connection needs a descriptor, and the usual first limit is 1,024.
static void allow_many_descriptors(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

// The path may have been found by a wait, in which another thread used the socket.
static bool open_for(Socket *self, const Address *address) {
    allow_many_descriptors();
    int type = self->protocol == NET_UDP ? SOCK_DGRAM : SOCK_STREAM;
    return self->has_descriptor ? thread_fail("connection in use")
                                : adopt(self, socket(address->any.sa_family, type | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
}

static bool wait_again(Socket *socket, Direction direction, int64_t deadline) {
    socket->watch.is_ready[direction] = false;
    return socket->watch.is_hung_up ? thread_fail(HUNG_UP) : watch_wait(&socket->watch, direction, deadline);
}

// After a call that failed: whether to make it again.
static bool may_retry(Socket *socket, Direction direction) {
    return errno == EAGAIN
               ? wait_again(socket, direction, NEVER)
               : errno == EINTR || (errno == EPIPE || errno == ECONNRESET ? thread_fail(HUNG_UP) : host_failure());
}

static bool may_retry_tls(Socket *socket, int result, int64_t deadline) {
    return result == TLS_WANTS_TO_READ || result == TLS_WANTS_TO_WRITE
               ? wait_again(socket, result == TLS_WANTS_TO_READ ? READING : WRITING, deadline)
               : thread_fail("tls: %s", result ? tls->cause() : HUNG_UP);
}

// A server shakes hands on first use, so that a slow caller doesn't hold up the listener.
static bool secure(Socket *socket) {
    for (int result; socket->tls && !socket->is_secured;) {
        socket->is_secured = (result = tls->shake_hands(socket->tls)) == 1;
        if (!socket->is_secured && !may_retry_tls(socket, result, socket->handshake_deadline)) {
            return false;
        }
    }
    return true;
}

static bool establish(Socket *socket, bool is_server) {
    if (socket->protocol == NET_TLS && !(socket->tls = tls->start(socket->watch.descriptor, is_server))) {
        return thread_fail("tls: %s", tls->cause());
    }
    socket->handshake_deadline = clock_ns() + HANDSHAKE_NS;
    socket->state = SOCKET_ESTABLISHED;
    return is_server || secure(socket);
}

static bool reach(Socket *socket, const Address *address) {
    int descriptor = socket->watch.descriptor;
    socket->state = SOCKET_CONNECTING;
    while (connect(descriptor, &address->any, address->size) != 0 && errno != EISCONN) {
        if (errno != EINPROGRESS && errno != EALREADY) {
            return host_failure();
        }
        if (!wait_again(socket, WRITING, NEVER)) {
            return false;
        }
    }
    return true;
}

bool socket_connect(Socket *socket, const char *address, const char *local) {
    Address to, from;
    if (!parse_address(socket, address, false, &to) || (local && !parse_numbers(local, &from)) ||
        !open_for(socket, &to)) {
        return false;
    }
    if ((!local || bind(socket->watch.descriptor, &from.any, from.size) == 0 || host_failure()) && reach(socket, &to) &&
        establish(socket, false)) {
        return true;
    }
    socket_hang_up(socket);
    return false;
}

// A server that was killed leaves its socket's file behind.
static void remove_if_stale(const Address *address) {
    struct stat status;
    if (lstat(address->unix_path.sun_path, &status) != 0 || !S_ISSOCK(status.st_mode)) {
        return;
    }
    int probe = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (connect(probe, &address->any, address->size) != 0 && errno == ECONNREFUSED) {
        unlink(address->unix_path.sun_path);
    }
    close(probe);
}

bool socket_announce(Socket *socket, const char *address) {
    Address local;
    if (!parse_address(socket, address, true, &local) || !open_for(socket, &local)) {
        return false;
    }
    int descriptor = socket->watch.descriptor;
    set_option(descriptor, SOL_SOCKET, SO_REUSEADDR, socket->protocol != NET_UDP);
    if (socket->protocol == NET_UNIX) {
        remove_if_stale(&local);
        fchmod(descriptor, S_IRUSR | S_IWUSR);
    }
    if (bind(descriptor, &local.any, local.size) != 0 ||
        (socket->protocol != NET_UDP && listen(descriptor, SOMAXCONN) != 0)) {
        return host_failure();
    }
    socket->path = socket->protocol == NET_UNIX ? host_string(local.unix_path.sun_path) : NULL;
    socket->state = SOCKET_ANNOUNCED;
    return true;
}

bool socket_accept(Socket *listener, Socket *accepted) {
    for (;;) {
        if (listener->state != SOCKET_ANNOUNCED || listener->protocol == NET_UDP) {
            return thread_fail("not announced");
        }
        int descriptor = accept4(listener->watch.descriptor, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
        if (descriptor >= 0) {
            return adopt(accepted, descriptor) && establish(accepted, true);
        }
        if (errno != ECONNABORTED && !may_retry(listener, READING)) {
            return false;
        }
    }
}

const char *socket_peer(Socket *socket) {
    char *name = memset(scratch(NAME_SIZE), 0, NAME_SIZE);
    if (!secure(socket)) {
        return NULL;
    }
    if (socket->tls) {
        tls->peer_name(socket->tls, name, NAME_SIZE);
    }
    return name;
}

void socket_hang_up(Socket *socket) {
    socket->state = SOCKET_CLOSED;
    if (socket->has_descriptor) {
        shutdown(socket->watch.descriptor, SHUT_RDWR);
    }
}

void socket_close(Socket *socket) {
    if (socket->tls) {
        tls->end(socket->tls);
    }
    if (socket->has_descriptor) {
        close(socket->watch.descriptor);
    }
    if (socket->path) {
        unlink(socket->path);
    }
    free(socket->path);
    *socket = (Socket){.protocol = socket->protocol, .state = SOCKET_CLOSED};
}

// Datagrams

static void to_header(const Address *address, struct in6_addr *numbers, in_port_t *port) {
    bool is_four = address->any.sa_family == AF_INET;
    *numbers = is_four ? (struct in6_addr){.s6_addr32 = {0, 0, htonl(0xffff), address->four.sin_addr.s_addr}}
                       : address->six.sin6_addr;
    *port = is_four ? address->four.sin_port : address->six.sin6_port;
}

static ssize_t receive_with_header(const Socket *socket, uint8_t *buffer, uint32_t size) {
    DatagramHeader header = {0};
    Address remote = {.size = sizeof remote.six}, local = {0};
    ssize_t count =
        recvfrom(socket->watch.descriptor, buffer + sizeof header, size - sizeof header, 0, &remote.any, &remote.size);
    if (count < 0) {
        return count;
    }
    find_address(socket, true, &local);
    to_header(&remote, &header.remote, &header.remote_port);
    to_header(&local, &header.local, &header.local_port);
    header.interface = header.local;
    memcpy(buffer, &header, sizeof header);
    return count + (ssize_t)sizeof header;
}

static ssize_t send_with_header(const Socket *socket, const uint8_t *buffer, uint32_t size) {
    DatagramHeader header;
    memcpy(&header, buffer, sizeof header);
    Address to = {.six = {.sin6_family = AF_INET6, .sin6_port = header.remote_port, .sin6_addr = header.remote},
                  .size = sizeof to.six};
    if (IN6_IS_ADDR_V4MAPPED(&header.remote)) {
        to = (Address){
            .four = {.sin_family = AF_INET, .sin_port = header.remote_port, .sin_addr = {header.remote.s6_addr32[3]}},
            .size = sizeof to.four};
    }
    ssize_t count = sendto(socket->watch.descriptor, buffer + sizeof header, size - sizeof header, 0, &to.any, to.size);
    return count < 0 ? count : (ssize_t)size;
}

// Data

static bool can_transfer(Socket *socket, uint32_t size) {
    if (socket->state != SOCKET_ESTABLISHED && (socket->state != SOCKET_ANNOUNCED || socket->protocol != NET_UDP)) {
        return thread_fail(HUNG_UP);
    }
    return (!socket->has_headers || size >= sizeof(DatagramHeader) || thread_fail("i/o count too small")) &&
           secure(socket);
}

static int32_t read_secured(Socket *socket, uint8_t *buffer, uint32_t size) {
    int count = 0;
    while (size && (count = tls->read(socket->tls, buffer, (int)size)) < 0) {
        if (!may_retry_tls(socket, count, NEVER)) {
            return -1;
        }
    }
    return count;
}

int32_t socket_read(Socket *socket, uint8_t *buffer, uint32_t size) {
    if (!can_transfer(socket, size)) {
        return -1;
    }
    if (socket->tls) {
        return read_secured(socket, buffer, size);
    }
    Watch *watch = &socket->watch;
    while (watch->is_ending || watch_wait(watch, READING, NEVER)) {
        ssize_t count =
            socket->has_headers ? receive_with_header(socket, buffer, size) : recv(watch->descriptor, buffer, size, 0);
        if (count >= 0) {
            // A stream that falls short is drained, and knowing that saves a call.
            watch->is_ready[READING] = count == 0 || count == (ssize_t)size || socket->protocol == NET_UDP;
            return (int32_t)count;
        }
        if (!may_retry(socket, READING)) {
            break;
        }
    }
    return -1;
}

static bool write_all(Socket *socket, const uint8_t *buffer, uint32_t size) {
    for (uint32_t done = 0;;) {
        ssize_t count = socket->tls           ? tls->write(socket->tls, buffer, (int)size)
                        : socket->has_headers ? send_with_header(socket, buffer, size)
                                              : send(socket->watch.descriptor, buffer + done, size - done, 0);
        done += count > 0 ? count : 0;
        if (count >= 0 && done == size) {
            return true;
        }
        if (count <= 0 && !(socket->tls ? may_retry_tls(socket, (int)count, NEVER) : may_retry(socket, WRITING))) {
            return false;
        }
    }
}

// Writes take turns, so that each stays whole. One that is cut short leaves a stream of no use.
int32_t socket_write(Socket *socket, const uint8_t *buffer, uint32_t size) {
    while (socket->is_writing) {
        if (!wait_for(&socket->written)) {
            return -1;
        }
    }
    socket->is_writing = true;
    bool is_written =
        can_transfer(socket, size) && ((!size && socket->protocol != NET_UDP) || write_all(socket, buffer, size));
    if (!is_written && running->is_killed && socket->protocol != NET_UDP) {
        socket_hang_up(socket);
    }
    socket->is_writing = false;
    wake_all(&socket->written);
    return is_written ? (int32_t)size : -1;
}
