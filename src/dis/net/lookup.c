// Turns names into numbers. The host's resolver blocks, so it gets a host thread, which answers through a pipe.
#include "dis/net/socket.h"

#include <fcntl.h>
#include <netdb.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

enum { ANSWER_SIZE = 2048, FAILED = '-' };

typedef struct {
    char host[NAME_SIZE], service[NAME_SIZE];
    int type;
    int descriptor;
} Question;

static bool resolve(const Question *question, int flags, char answer[ANSWER_SIZE]) {
    bool is_any = strcmp(question->host, "*") == 0;
    struct addrinfo *found, hints = {.ai_flags = flags | AI_PASSIVE,
                                     .ai_socktype = question->type,
                                     .ai_family = is_any ? AF_INET : AF_UNSPEC};
    int status = getaddrinfo(is_any ? NULL : question->host, question->service, &hints, &found);
    if (status != 0) {
        snprintf(answer, ANSWER_SIZE, "%c%s", FAILED, gai_strerror(status));
        return false;
    }
    size_t used = 0;
    for (const struct addrinfo *each = found; each && used < ANSWER_SIZE - NAME_SIZE; each = each->ai_next) {
        char host[NAME_SIZE / 2] = "", port[8] = "";
        getnameinfo(each->ai_addr, each->ai_addrlen, host, sizeof host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV);
        used += snprintf(answer + used, NAME_SIZE, "%s!%s\n", is_any ? "*" : host, port);
    }
    freeaddrinfo(found);
    return true;
}

static void *answer_question(void *argument) {
    Question *question = argument;
    char answer[ANSWER_SIZE] = "";
    resolve(question, 0, answer);
    (void)!write(question->descriptor, answer, ANSWER_SIZE);
    close(question->descriptor);
    free(question);
    return NULL;
}

static bool resolve_aside(const Question *question, char answer[ANSWER_SIZE]) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return host_failure();
    }
    Question *copy = host_new(sizeof *copy);
    *copy = *question;
    copy->descriptor = ends[1];
    pthread_t thread;
    if (pthread_create(&thread, NULL, answer_question, copy) == 0) {
        pthread_detach(thread);
    } else {
        answer_question(copy);
    }
    bool is_answered = host_stream_read(ends[0], (uint8_t *)answer, ANSWER_SIZE) == ANSWER_SIZE;
    close(ends[0]);
    return is_answered && (*answer != FAILED ||
                           thread_fail("can't translate %s!%s: %s", question->host, question->service, answer + 1));
}

char *look_up(const char *host, const char *service, Protocol protocol) {
    Question question = {.type = protocol == NET_UDP ? SOCK_DGRAM : SOCK_STREAM};
    service = strcmp(service, "styx") == 0  ? "6666"
              : strcmp(service, "9fs") == 0 ? "564"
              : strcmp(service, "*") == 0   ? "0"
                                            : service;
    // The resolver would cut a bigger port down to 16 bits.
    if (snprintf(question.host, NAME_SIZE, "%s", host) >= NAME_SIZE ||
        snprintf(question.service, NAME_SIZE, "%s", service) >= NAME_SIZE || !*service ||
        strtoull(service, NULL, 10) > UINT16_MAX) {
        return refusal("bad network address");
    }
    char *answer = scratch(ANSWER_SIZE);
    return resolve(&question, AI_NUMERICHOST | AI_NUMERICSERV, answer) || resolve_aside(&question, answer) ? answer
                                                                                                           : NULL;
}
