// The messages of Styx (9P2000), for clients and servers alike.
#pragma once

#include "styx/stat.h"

#define STYX_PROTOCOL "9P2000"
#define STYX_NO_FID UINT32_MAX

// A reply's type is its request's plus STYX_REPLY.
enum {
    STYX_REPLY = 1,
    STYX_VERSION = 100,
    STYX_AUTH = 102,
    STYX_ATTACH = 104,
    STYX_ERROR = 107,
    STYX_FLUSH = 108,
    STYX_WALK = 110,
    STYX_OPEN = 112,
    STYX_CREATE = 114,
    STYX_READ = 116,
    STYX_WRITE = 118,
    STYX_CLUNK = 120,
    STYX_REMOVE = 122,
    STYX_STAT = 124,
    STYX_WSTAT = 126,
    STYX_TYPE_END = 128,
};

enum {
    STYX_HEADER = 7,     // size[4] type[1] tag[2]
    STYX_IO_HEADER = 24, // what a read or write leaves for all but its data
    STYX_NO_TAG = 0xffff,
    STYX_WALK_LIMIT = 16,
};

// Each type uses some of the fields.
typedef struct {
    uint8_t type;
    uint16_t tag, old_tag;
    uint32_t fid;
    uint32_t other_fid; // the new one of a walk, or the one that authenticates
    uint32_t size;      // the message size, the unit of an open file, or a count of bytes
    uint32_t permissions, mode;
    uint64_t offset;
    Qid qid;
    Bytes data; // or a packed stat, or the first string: a version, an error, a user or a name
    Bytes tree;
    uint32_t step_count;
    union {
        Bytes names[STYX_WALK_LIMIT];
        Qid qids[STYX_WALK_LIMIT];
    };
} StyxMessage;

// With no `out`, only measures. Returns the size. Strings must be under 64 KiB.
size_t styx_pack(const StyxMessage *message, uint8_t *out);
// Takes one whole message, and points into it. If it is malformed, the type and tag are still set.
bool styx_unpack(Bytes bytes, StyxMessage *message);
