// What Styx (9P2000) says of a file.
#pragma once

#include "base/bytes.h"

enum { NAME_SIZE = 256, USER_SIZE = 64, QID_DIRECTORY = 0x80, STAT_PACKED_LIMIT = 49 + NAME_SIZE + 3 * USER_SIZE };

enum {
    OPEN_READ,
    OPEN_WRITE,
    OPEN_BOTH,
    OPEN_EXECUTE,
    OPEN_ACCESS = 3,
    OPEN_TRUNCATE = 0x10,
    OPEN_CLOSE_ON_EXEC = 0x20,
    OPEN_REMOVE = 0x40,
    OPEN_EXCLUSIVE = 0x1000
};

#define MODE_DIRECTORY 0x80000000U
#define MODE_EXCLUSIVE 0x20000000U

typedef struct {
    uint64_t path;
    uint32_t version;
    uint8_t type;
} Qid;

// To change a file, a number with all bits set and an empty string mean "leave it".
typedef struct {
    uint16_t type;
    uint32_t device;
    Qid qid;
    uint32_t mode, atime, mtime;
    uint64_t length;
    char name[NAME_SIZE], user[USER_SIZE], group[USER_SIZE], modifier[USER_SIZE];
} Stat;

// Returns the bytes written.
size_t stat_pack(const Stat *stat, uint8_t out[STAT_PACKED_LIMIT]);
// Fails if it is malformed, or a name is too long.
bool stat_unpack(ByteReader *in, Stat *stat);
