// Reads the entries of a JAR.
#pragma once

#include "base/bytes.h"
#include "base/error.h"

#define JAR_MANIFEST "META-INF/MANIFEST.MF"

typedef struct {
    struct zip *zip;
    uint64_t count;
} JarReader;

typedef struct {
    const char *name; // lasts until the reader is closed
    uint64_t size;
    bool is_class;
    bool is_stored;
} JarEntry;

bool jar_reader_open(JarReader *reader, const char *path, Error *error);
void jar_reader_close(JarReader *reader);
JarEntry jar_reader_entry(const JarReader *reader, uint64_t index);
// Returns whether there is an entry of this name.
bool jar_reader_find(const JarReader *reader, const char *name, uint64_t *index);
// Checks the content against its size and checksum. An entry may hold up to 1 GiB.
bool jar_reader_read(const JarReader *reader, uint64_t index, Arena *arena, Bytes *content, Error *error);
