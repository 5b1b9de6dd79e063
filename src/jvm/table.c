#include "jvm/table.h"

#include "base/map.h"
#include "jvm/vm.h"

static TableEntry *find_place(const Table *table, Utf8 key, uint32_t hash) {
    for (uint32_t i = hash;; i++) {
        TableEntry *entry = &table->entries[i & (table->capacity - 1)];
        if (!entry->key || (entry->hash == hash && utf8_equal((Utf8){entry->key, entry->length}, key))) {
            return entry;
        }
    }
}

void *table_get(const Table *table, Utf8 key) {
    return table->count ? find_place(table, key, hash_bytes(key.text, key.length))->value : NULL;
}

static void grow(Table *table) {
    uint32_t capacity = table->capacity ? table->capacity * 2 : 8;
    Table bigger = {vm_alloc(capacity, sizeof(TableEntry)), table->count, capacity};
    TABLE_EACH(entry, table) {
        *find_place(&bigger, (Utf8){entry->key, entry->length}, entry->hash) = *entry;
    }
    free(table->entries);
    *table = bigger;
}

void table_put(Table *table, Utf8 key, void *value) {
    if (table->count >= table->capacity / 4 * 3) {
        grow(table);
    }
    uint32_t hash = hash_bytes(key.text, key.length);
    *find_place(table, key, hash) = (TableEntry){key.text, key.length, hash, value};
    table->count++;
}

TableEntry *table_next(const Table *table, TableEntry *previous) {
    for (size_t i = previous ? (size_t)(previous - table->entries) + 1 : 0; i < table->capacity; i++) {
        if (table->entries[i].key) {
            return &table->entries[i];
        }
    }
    return NULL;
}
