#include "tls/session.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <string.h>

static SSL_CTX *context;
static const char *cause_text;

static const char *cause(void) { return cause_text; }

static bool note_failure(void) {
    unsigned long code = ERR_peek_error();
    const char *reason = ERR_SYSTEM_ERROR(code) ? strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
    cause_text = reason ? reason : "the connection was closed";
    ERR_clear_error();
    return false;
}

// The file's own authority is the only one that is trusted.
static bool load_keys(const char *path) {
    context = SSL_CTX_new(TLS_method());
    if (!context) {
        return note_failure();
    }
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER | SSL_VERIFY_FAIL_IF_NO_PEER_CERT, NULL);
    SSL_CTX_set_read_ahead(context, 1);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    return (SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) && SSL_CTX_set_num_tickets(context, 0) &&
            SSL_CTX_use_certificate_file(context, path, SSL_FILETYPE_PEM) &&
            SSL_CTX_use_PrivateKey_file(context, path, SSL_FILETYPE_PEM) && SSL_CTX_load_verify_file(context, path)) ||
           note_failure();
}

static TlsSession *start(int descriptor, bool is_server) {
    SSL *session = SSL_new(context);
    if (!session || !SSL_set_fd(session, descriptor)) {
        note_failure();
        SSL_free(session);
        return NULL;
    }
    (is_server ? SSL_set_accept_state : SSL_set_connect_state)(session);
    return session;
}

static int outcome(SSL *session, int result) {
    switch (SSL_get_error(session, result)) {
    case SSL_ERROR_NONE: return result;
    case SSL_ERROR_ZERO_RETURN: return 0;
    case SSL_ERROR_WANT_READ: return TLS_WANTS_TO_READ;
    case SSL_ERROR_WANT_WRITE: return TLS_WANTS_TO_WRITE;
    default:
        note_failure();
        SSL_set_quiet_shutdown(session, 1);
        if (SSL_get_verify_result(session) != X509_V_OK) {
            cause_text = "the other end's key is not from our authority";
        }
        return TLS_FAILED;
    }
}

static int shake_hands(SSL *session) { return outcome(session, SSL_do_handshake(session)); }

static int read_some(SSL *session, void *buffer, int size) { return outcome(session, SSL_read(session, buffer, size)); }

static int write_all(SSL *session, const void *buffer, int size) {
    return outcome(session, SSL_write(session, buffer, size));
}

static void peer_name(SSL *session, char *name, int size) {
    X509_NAME_get_text_by_NID(X509_get_subject_name(SSL_get0_peer_certificate(session)), NID_commonName, name, size);
}

static void end(SSL *session) {
    SSL_shutdown(session);
    SSL_free(session);
    ERR_clear_error();
}

const Tls ferry_tls = {load_keys, start, shake_hands, read_some, write_all, peer_name, end, cause};
