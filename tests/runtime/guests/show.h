// Prints what each call gave, so that a run can be compared with another system's.
#pragma once

#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SHOW(call) (errno = 0, show(#call, (long long)(call)))

static inline void show(const char *text, long long result) {
    printf("%s = %lld %s\n", text, result, result == -1 ? strerrorname_np(errno) : "");
}

static inline void write_file(const char *name, const char *text) {
    FILE *file = fopen(name, "w");
    fputs(text, file);
    fclose(file);
}

static inline void show_file(const char *name) {
    FILE *file = fopen(name, "r");
    printf("%s holds '", name);
    for (int c; (c = getc(file)) != EOF;)
        putchar(c ? c : '.');
    puts("'");
    fclose(file);
}

static inline void show_stat(const struct stat *s) {
    printf("mode %o", s->st_mode);
    if (!S_ISDIR(s->st_mode))
        printf(" links %d size %lld", (int)s->st_nlink, (long long)s->st_size);
    printf(" owner %d:%d\n", s->st_uid, s->st_gid);
}
