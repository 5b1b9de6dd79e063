// A hash table from text to pointers, which unlike base's maps can be walked and freed. A zeroed one is empty.
#pragma once

#include "classfile/utf8.h"

typedef struct {
    const char *key; // not copied
    uint32_t length;
    uint32_t hash;
    void *value;
} TableEntry;

typedef struct {
    TableEntry *entries;
    uint32_t count;
    uint32_t capacity;
} Table;

void *table_get(const Table *table, Utf8 key);
// The key must not be there yet.
void table_put(Table *table, Utf8 key, void *value);

#define TABLE_EACH(entry, table)                                                                                       \
    for (TableEntry *entry = table_next((table), NULL); entry; entry = table_next((table), entry))
TableEntry *table_next(const Table *table, TableEntry *previous);
