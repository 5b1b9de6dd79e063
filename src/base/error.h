// Bad input, as a message for the user. Bugs are assertions instead.
#pragma once

#include <stdbool.h>
#include <stdio.h>

// Start one as `Error error = {.file = path}`. The first failure is kept.
typedef struct {
    const char *file; // null when no file is to blame
    unsigned line;    // 0 when no line is
    bool failed;
    char message[512];
} Error;

void error_set(Error *error, const char *format, ...) __attribute__((format(printf, 2, 3)));

// Records the cause and yields false, for `return FAIL(error, ...)`.
#define FAIL(error, ...) (error_set((error), __VA_ARGS__), false)

// Prints `file:line: error: cause`.
void error_print(const Error *error, FILE *out);
