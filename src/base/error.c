#include "base/error.h"

#include <stdarg.h>

void error_set(Error *error, const char *format, ...) {
    if (error->failed) {
        return;
    }
    error->failed = true;
    va_list args;
    va_start(args, format);
    vsnprintf(error->message, sizeof error->message, format, args);
    va_end(args);
}

void error_print(const Error *error, FILE *out) {
    fputs(error->file ? error->file : "ferry", out);
    if (error->line) {
        fprintf(out, ":%u", error->line);
    }
    fprintf(out, ": error: %s\n", error->message);
}
