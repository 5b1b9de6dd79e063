// Sockets, all on loopback: TCP and UDP in both families, and Unix sockets.
#include "show.h"

#include <arpa/inet.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>

typedef struct {
    struct sockaddr_storage name;
    socklen_t size;
} Address;

#define NAME(address) (struct sockaddr *)&(address).name

static char buffer[1 << 16];

static int events(int fd, int millis) {
    struct pollfd entry = {fd, millis ? POLLIN : POLLIN | POLLOUT};
    poll(&entry, 1, millis);
    return entry.revents;
}

static Address loopback(int family, const char *path) {
    Address address = {{family}, family == AF_INET ? sizeof(struct sockaddr_in) : sizeof(struct sockaddr_in6)};
    if (family == AF_UNIX) {
        char *name = ((struct sockaddr_un *)&address.name)->sun_path;
        address.size = 2 + sprintf(name, "%s%d", path, *path == '@' ? getpid() : 0);
        name[0] = *path == '@' ? 0 : *path;
    } else if (family == AF_INET) {
        ((struct sockaddr_in *)&address.name)->sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    } else {
        ((struct sockaddr_in6 *)&address.name)->sin6_addr = in6addr_loopback;
    }
    return address;
}

static int bound(Address *address, int type) {
    int fd = socket(address->name.ss_family, type, 0);
    SHOW(bind(fd, NAME(*address), address->size));
    if (address->name.ss_family != AF_UNIX)
        getsockname(fd, NAME(*address), &address->size);
    return fd;
}

static void send_much(int from, int to) {
    long total = 0;
    if (fork() == 0) {
        for (int i = 0; i < 100; i++)
            write(from, buffer, sizeof buffer);
        _exit(shutdown(from, SHUT_WR));
    }
    for (ssize_t count; (count = read(to, buffer, 10000)) > 0;)
        total += count;
    wait(NULL);
    SHOW(total);
}

static void use_stream(Address address) {
    int family = address.name.ss_family;
    int server = bound(&address, SOCK_STREAM);
    int client = socket(family, SOCK_STREAM, 0);
    int count = 0;
    SHOW(listen(server, 5));
    SHOW(bind(client, NAME(address), address.size));
    SHOW(events(server, 0));
    SHOW(connect(client, NAME(address), address.size));
    SHOW(events(server, 5000));
    int served = accept4(server, NULL, NULL, SOCK_CLOEXEC);
    SHOW(recv(served, buffer, 10, MSG_DONTWAIT));
    SHOW(write(client, "hello", 5));
    SHOW(recv(served, buffer, 3, MSG_PEEK));
    SHOW(ioctl(served, FIONREAD, &count) == 0 && count == 5);
    SHOW(recv(served, buffer, 5, MSG_WAITALL) == 5 && memcmp(buffer, "hello", 5) == 0);
    SHOW(setsockopt(served, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){0, 20000}, sizeof(struct timeval)));
    SHOW(read(served, buffer, 1));
    send_much(served, client);
    SHOW(send(served, "x", 1, MSG_NOSIGNAL));
    close(server);
    close(client);
    close(served);
    client = socket(family, SOCK_STREAM, 0);
    SHOW(connect(client, NAME(address), address.size));
    close(client);
}

static void connect_without_waiting(void) {
    Address address = loopback(AF_INET, NULL);
    int server = bound(&address, SOCK_STREAM);
    int client = socket(AF_INET, SOCK_STREAM | SOCK_NONBLOCK, 0);
    int error = -1;
    SHOW(setsockopt(client, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)));
    listen(server, 1);
    SHOW(connect(client, NAME(address), address.size) == 0 || errno == EINPROGRESS);
    SHOW(poll(&(struct pollfd){client, POLLOUT}, 1, 5000));
    SHOW(getsockopt(client, SOL_SOCKET, SO_ERROR, &error, &(socklen_t){sizeof error}) + error);
    while (write(client, buffer, sizeof buffer) > 0) {
    }
    printf("a full socket gives %s\n", strerrorname_np(errno));
    SHOW(listen(0, 1));
    close(client);
    close(server);
}

static void use_datagrams(Address address, Address other) {
    int server = bound(&address, SOCK_DGRAM);
    int client = bound(&other, SOCK_DGRAM);
    Address from = {.size = sizeof from.name};
    SHOW(sendto(client, "first", 5, 0, NAME(address), address.size));
    SHOW(sendto(client, "", 0, 0, NAME(address), address.size));
    SHOW(recvfrom(server, buffer, 2, MSG_TRUNC, NAME(from), &from.size));
    SHOW(recv(server, buffer, 9, 0));
    SHOW(connect(server, NAME(from), from.size));
    SHOW(write(server, "reply", 5));
    SHOW(events(client, 5000));
    SHOW(read(client, buffer, 9));
    close(server);
    close(client);
}

static void pass_a_descriptor(void) {
    int pair[2], ends[2];
    char control[CMSG_SPACE(sizeof(int))];
    struct msghdr message = {.msg_iov = &(struct iovec){buffer, 1}, .msg_iovlen = 1, control, sizeof control};
    struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    SHOW(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, pair));
    pipe(ends);
    *header = (struct cmsghdr){CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
    memcpy(CMSG_DATA(header), &ends[1], sizeof(int));
    SHOW(sendmsg(pair[0], &message, 0));
    close(ends[1]);
    memset(control, 0, sizeof control);
    SHOW(recvmsg(pair[1], &message, 0));
    memcpy(&ends[1], CMSG_DATA(header), sizeof(int));
    SHOW(write(ends[1], "abc", 3));
    close(ends[1]);
    SHOW(read(ends[0], buffer, 9) + read(ends[0], buffer, 9));
    close(pair[0]);
    SHOW(events(pair[1], 0));
}

int main(void) {
    setvbuf(stdout, NULL, _IONBF, 0);
    int probe = socket(AF_INET6, SOCK_DGRAM, 0);
    Address six = loopback(AF_INET6, NULL);
    if (bind(probe, NAME(six), six.size) == 0) {
        use_stream(six);
        use_datagrams(six, six);
    }
    use_stream(loopback(AF_INET, NULL));
    use_stream(loopback(AF_UNIX, "stream"));
    use_stream(loopback(AF_UNIX, "@stream"));
    connect_without_waiting();
    use_datagrams(loopback(AF_INET, NULL), loopback(AF_INET, NULL));
    use_datagrams(loopback(AF_UNIX, "server"), loopback(AF_UNIX, "@client"));
    pass_a_descriptor();
    return 0;
}
