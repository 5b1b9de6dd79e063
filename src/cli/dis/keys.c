// The program behind `ferry keys`.
#include "cli/dis/sources.h"
#include "tls/session.h"

#include <errno.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/x509v3.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define AUTHORITY "authority"
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-@"

enum { NAME_LIMIT = 64 };

typedef struct {
    EVP_PKEY *key;
    X509 *certificate;
} Identity;

static Arena arena;

static const char *path_of(const char *name) { return arena_printf(&arena, "%s" TLS_KEY_EXTENSION, name); }

static bool add_extension(X509 *certificate, int kind, const char *value) {
    return X509_add_ext(certificate, X509V3_EXT_conf_nid(NULL, NULL, kind, value), -1);
}

// With no authority, it is one. It never expires, so the machines' clocks don't matter.
static bool make_identity(const char *name, const Identity *authority, Identity *made) {
    *made = (Identity){EVP_PKEY_Q_keygen(NULL, NULL, "ED25519"), X509_new()};
    const Identity *signer = authority ? authority : made;
    X509 *certificate = made->certificate;
    uint64_t serial;
    return (made->key && certificate && RAND_bytes((uint8_t *)&serial, sizeof serial) == 1 &&
            X509_set_version(certificate, X509_VERSION_3) &&
            ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), serial) &&
            ASN1_TIME_set_string_X509(X509_getm_notBefore(certificate), "19700101000000Z") &&
            ASN1_TIME_set_string_X509(X509_getm_notAfter(certificate), "99991231235959Z") &&
            X509_NAME_add_entry_by_NID(X509_get_subject_name(certificate), NID_commonName, MBSTRING_ASC,
                                       (const uint8_t *)name, -1, -1, 0) &&
            X509_set_issuer_name(certificate, X509_get_subject_name(signer->certificate)) &&
            X509_set_pubkey(certificate, made->key) &&
            add_extension(certificate, NID_basic_constraints, authority ? "critical,CA:FALSE" : "critical,CA:TRUE") &&
            X509_sign(certificate, signer->key, NULL)) ||
           complain(path_of(name), "OpenSSL cannot make the key");
}

static bool make_file(const char *name, const Identity *authority, Identity *made) {
    const char *path = path_of(name);
    if (!make_identity(name, authority, made)) {
        return false;
    }
    FILE *file = fopen(path, "wx");
    if (!file) {
        return complain(path, "cannot write: %s", strerror(errno));
    }
    bool is_written = PEM_write_PrivateKey(file, made->key, NULL, NULL, 0, NULL, NULL) &&
                      PEM_write_X509(file, made->certificate) &&
                      (!authority || PEM_write_X509(file, authority->certificate));
    if (fclose(file) != 0 || !is_written) {
        complain(path, "cannot write: %s", strerror(errno));
        unlink(path);
        return false;
    }
    puts(path);
    return true;
}

static bool get_authority(Identity *authority) {
    FILE *file = fopen(path_of(AUTHORITY), "r");
    if (!file) {
        return errno == ENOENT ? make_file(AUTHORITY, NULL, authority)
                               : complain(path_of(AUTHORITY), "cannot read: %s", strerror(errno));
    }
    authority->key = PEM_read_PrivateKey(file, NULL, NULL, NULL);
    authority->certificate = PEM_read_X509(file, NULL, NULL, NULL);
    fclose(file);
    return (authority->key && authority->certificate && X509_check_ca(authority->certificate)) ||
           complain(path_of(AUTHORITY), "not an authority that `ferry keys` made");
}

static bool check_name(const char *name) {
    size_t length = strlen(name);
    return (length && length <= NAME_LIMIT && strspn(name, NAME_CHARACTERS) == length && *name != '-' &&
            strcmp(name, AUTHORITY) != 0) ||
           complain(NULL, "'%s' can't be a peer's name: use up to %d letters, digits and ._-@, but not '" AUTHORITY "'",
                    name, NAME_LIMIT);
}

int main(int argc, char **argv) {
    if (argc < 2) {
        complain(NULL, "name the peers, as in `ferry keys server laptop`");
        return EXIT_USAGE_ERROR;
    }
    for (int i = 1; i < argc; i++) {
        if (!check_name(argv[i])) {
            return EXIT_USAGE_ERROR;
        }
    }
    umask(S_IRWXG | S_IRWXO);
    Identity authority, peer;
    bool is_well = get_authority(&authority);
    for (int i = 1; is_well && i < argc; i++) {
        is_well = make_file(argv[i], &authority, &peer);
    }
    return is_well ? EXIT_SUCCESS : EXIT_FAILURE;
}
