// Runs the input as SQL on a new database in memory, and sums every result.
#include "harness.h"

#include <sqlite3.h>
#include <string.h>

static int sum_row(void *context, int count, char **values, char **names) {
    (void)names;
    uint32_t *sum = context;
    for (int i = 0; i < count; i++) {
        *sum = values[i] ? bench_checksum(*sum, values[i], strlen(values[i]) + 1) : *sum + 1;
    }
    return 0;
}

uint32_t bench_job(const unsigned char *input, size_t size) {
    (void)size;
    // The WASI build has no mutexes, so no build uses them.
    sqlite3_config(SQLITE_CONFIG_SINGLETHREAD);
    sqlite3 *database = NULL;
    bench_require(sqlite3_open(":memory:", &database) == SQLITE_OK, "open");
    uint32_t sum = 0;
    int status = sqlite3_exec(database, (const char *)input, sum_row, &sum, NULL);
    bench_require(status == SQLITE_OK, sqlite3_errmsg(database));
    sqlite3_close(database);
    sqlite3_shutdown();
    return sum;
}
