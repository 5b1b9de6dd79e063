// The built-in module Keyring: only its digests. A state is a record in the region. A module can scramble it, but it
// holds no address, and the library masks the one index that it takes from it.
#include "dis/exception.h"
#include "dis/module.h"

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

// (data, count, digest, state): adds the data, and if there is room for a digest, ends. The library works on a copy,
// since the data could overlap the state.
static void run_digest(Call *call, const Digest *digest) {
    Elements data = array_elements(next_ref(call), 1);
    int32_t count = next_int(call);
    Ref out_ref = next_ref(call), given = next_ref(call);
    Elements out = array_elements(out_ref, 1);
    if (out_ref && out.length < digest->size) {
        raise_error("digest too small");
    }
    Context context;
    if (given) {
        context = state_of(given)->context;
    } else {
        digest->start(&context);
    }
    digest->add(&context, data.data, count < 0 ? 0 : (uint32_t)count < data.length ? (uint32_t)count : data.length);
    if (out_ref) {
        digest->finish(out.data, &context);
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
    static void keyring_##name(Call *call) {                                                                           \
        run_digest(call, &(Digest){NAME##_DIGEST_LENGTH, name##_start, name##_add, name##_finish});                    \
    }

DIGEST(md4, MD4, md4)
DIGEST(md5, MD5, md5)
DIGEST(sha1, SHA1, sha1)
DIGEST(sha256, SHA256, sha2)
DIGEST(sha384, SHA384, sha2)
DIGEST(sha512, SHA512, sha2)

static void keyring_copy(Call *call) {
    const State *state = state_of(next_ref(call));
    Ref copy = record_new(state_shape());
    *state_of(copy) = *state;
    return_ref(call, copy);
}

#define ENTRY(name)                                                                                                    \
    { #name, "f(Ab,i,Ab,Ra(x:i))R@1", "pwpp", keyring_##name, NULL }

static const Builtin functions[] = {
    ENTRY(md4),
    ENTRY(md5),
    ENTRY(sha1),
    ENTRY(sha256),
    ENTRY(sha384),
    ENTRY(sha512),
    {"DigestState.copy", "f(SRa(x:i))R@1", "p", keyring_copy, NULL},
};

const BuiltinModule keyring_module = {"$Keyring", "Keyring", functions, COUNT_OF(functions)};
