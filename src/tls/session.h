// TLS 1.3 between peers whose keys come from one authority. It is a shared object of its own, so that OpenSSL is loaded
// only when it is used.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define TLS_KEY_EXTENSION ".ferrykey"

enum { TLS_FAILED = -1, TLS_WANTS_TO_READ = -2, TLS_WANTS_TO_WRITE = -3 };

typedef struct ssl_st TlsSession;

// The descriptors don't block. A call that wants something is made again, with the same arguments.
typedef struct {
    // The file holds a private key, its certificate, and the authority's.
    bool (*load_keys)(const char *path);
    TlsSession *(*start)(int descriptor, bool is_server);
    int (*shake_hands)(TlsSession *session); // 1 when it is done
    int (*read)(TlsSession *session, void *buffer, int size);
    int (*write)(TlsSession *session, const void *buffer, int size);
    void (*peer_name)(TlsSession *session, char *name, int size);
    void (*end)(TlsSession *session);
    const char *(*cause)(void); // of the last failure
} Tls;

extern const Tls ferry_tls;
