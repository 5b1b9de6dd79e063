// The digests of the built-in modules Keyring and Crypt. A state is a record in the region. A module can scramble it,
// but it holds no address, and the library masks the one index that it takes from it.
#include "dis/exception.h"
#include "dis/thread.h"

#include <md4.h>
#include <md5.h>
#include <sha1.h>
#include <sha2.h>

typedef union {
    MD4_CTX md4;
    MD5_CTX md5;
    SHA1_CTX sha1;
    SHA2_CTX sha2;
} Context;

typedef struct {
    uint32_t visible; // the adt's one field
    Context context;
} State;

typedef struct {
    uint32_t size;
    void (*start)(Context *);
    void (*add)(Context *, const uint8_t *, size_t);
    void (*finish)(uint8_t *, Context *);
} Digest;

static uint16_t state_shape(void) {
    uint16_t shape;
    if (!shape_find(sizeof(State), (Bytes){0}, &shape)) {
        raise_error(OUT_OF_MEMORY);
    }
    return shape;
}

static State *state_of(Ref ref) {
    if (header_of(ref)->kind != KIND_RECORD || header_of(ref)->type != state_shape()) {
        raise_error(ref ? TYPE_CHECK : NIL_DEREFERENCE);
    }
    return at(ref);
}

enum { HMAC_BLOCK = 64, HMAC_INNER = 0x36, HMAC_OUTER = 0x5c };

static void start_keyed(const Digest *digest, Context *context, Elements key, uint8_t pad) {
    uint8_t block[HMAC_BLOCK] = {0};
    if (key.length > HMAC_BLOCK) {
        digest->start(context);
        digest->add(context, key.data, key.length);
        digest->finish(block, context);
    } else {
        memcpy(block, key.data, key.length);
    }
    for (size_t i = 0; i < HMAC_BLOCK; i++) {
        block[i] ^= pad;
    }
    digest->start(context);
    digest->add(context, block, HMAC_BLOCK);
}

// (data, count, digest, state), with a key before the digest for an HMAC: adds the data, and if there is room for a
// digest, ends. The library works on a copy, since the data could overlap the state.
static void run_digest(Call *call, const Digest *digest, bool is_keyed) {
    Elements data = array_elements(next_ref(call), 1);
    int32_t count = next_int(call);
    Elements key = array_elements(is_keyed ? next_ref(call) : 0, 1);
    Ref out_ref = next_ref(call), given = next_ref(call);
    Elements out = array_elements(out_ref, 1);
    if (out_ref && out.length < digest->size) {
        raise_error("digest too small");
    }
    Context context;
    if (given) {
        context = state_of(given)->context;
    } else if (is_keyed) {
        start_keyed(digest, &context, key, HMAC_INNER);
    } else {
        digest->start(&context);
    }
    digest->add(&context, data.data, count < 0 ? 0 : (uint32_t)count < data.length ? (uint32_t)count : data.length);
    if (out_ref) {
        uint8_t result[SHA512_DIGEST_LENGTH];
        digest->finish(result, &context);
        if (is_keyed) {
            start_keyed(digest, &context, key, HMAC_OUTER);
            digest->add(&context, result, digest->size);
            digest->finish(result, &context);
        }
        memcpy(out.data, result, digest->size);
    }
    Ref state = given ? retain(given) : record_new(state_shape());
    state_of(state)->context = context;
    return_ref(call, state);
}

#define DIGEST(name, NAME, member)                                                                                     \
    static void name##_start(Context *context) { NAME##Init(&context->member); }                                       \
    static void name##_add(Context *context, const uint8_t *data, size_t size) {                                       \
        NAME##Update(&context->member, data, size);                                                                    \
    }                                                                                                                  \
    static void name##_finish(uint8_t *out, Context *context) { NAME##Final(out, &context->member); }                  \
    static const Digest name = {NAME##_DIGEST_LENGTH, name##_start, name##_add, name##_finish};                        \
    static void keyring_##name(Call *call) { run_digest(call, &name, false); }

DIGEST(md4, MD4, md4)
DIGEST(md5, MD5, md5)
DIGEST(sha1, SHA1, sha1)
DIGEST(sha256, SHA256, sha2)
DIGEST(sha384, SHA384, sha2)
DIGEST(sha512, SHA512, sha2)

// libmd lacks it. It is SHA-256 from another start, cut short (FIPS 180-4, 5.3.2).
static void sha224_start(Context *context) {
    static const uint32_t start[] = {0xc1059ed8, 0x367cd507, 0x3070dd17, 0xf70e5939,
                                     0xffc00b31, 0x68581511, 0x64f98fa7, 0xbefa4fa4};
    sha256_start(context);
    memcpy(context->sha2.state.st32, start, sizeof start);
}

static void keyring_sha224(Call *call) {
    run_digest(call, &(Digest){224 / 8, sha224_start, sha256_add, sha256_finish}, false);
}

static void keyring_hmac_md5(Call *call) { run_digest(call, &md5, true); }

static void keyring_hmac_sha1(Call *call) { run_digest(call, &sha1, true); }

// Inferno's mount and styxlisten link to this even when they don't authenticate.
static void keyring_readauthinfo(Call *call) {
    thread_fail("Inferno's ciphers are too weak to offer; use -A with a tls! address");
    return_ref(call, 0);
}

static void keyring_copy(Call *call) {
    const State *state = state_of(next_ref(call));
    Ref copy = record_new(state_shape());
    *state_of(copy) = *state;
    return_ref(call, copy);
}

#define ENTRY(name)                                                                                                    \
    { #name, "f(Ab,i,Ab,Ra(x:i))R@1", "pwpp", keyring_##name, NULL }

#define KEYED_ENTRY(name)                                                                                              \
    { #name, "f(Ab,i,Ab,Ab,Ra(x:i))R@1", "pwppp", keyring_##name, NULL }
#define AUTHINFO                                                                                                       \
    "a(mysk:Ra(sa:Ra(name:s),owner:s),mypk:R@2,cert:Ra(sa:R@3,ha:s,signer:s,exp:i),spk:R@2,alpha:Ra(x:i),p:R@5)"

static const Builtin functions[] = {
    ENTRY(md4),
    ENTRY(md5),
    ENTRY(sha1),
    ENTRY(sha224),
    ENTRY(sha256),
    ENTRY(sha384),
    ENTRY(sha512),
    KEYED_ENTRY(hmac_md5),
    KEYED_ENTRY(hmac_sha1),
    {"readauthinfo", "f(s)R" AUTHINFO, "p", keyring_readauthinfo, NULL},
    {"DigestState.copy", "f(SRa(x:i))R@1", "p", keyring_copy, NULL},
};

const BuiltinModule keyring_module = {"$Keyring", "Keyring", functions, COUNT_OF(functions)};
const BuiltinModule crypt_module = {"$Crypt", "Crypt", functions, COUNT_OF(functions)};
