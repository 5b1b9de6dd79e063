// Translates a static MIPS executable into a JAR, or a folder of Java sources.
#pragma once

#include "base/bytes.h"
#include "base/error.h"

#include <stdint.h>

#define NOTICES_FOLDER "META-INF/licenses/"

typedef enum { RUNTIME_NEEDED, RUNTIME_ALL, RUNTIME_NONE } RuntimeChoice;

// Another executable for the same output, which an exec of `path` runs.
typedef struct {
    const char *path;
    const char *input;
} Companion;

// A file to put in the output as it is.
typedef struct {
    const char *name;
    Bytes content;
} Resource;

typedef struct {
    const char *input;
    const char *output;
    const char *class_name; // dotted, or null for the default
    bool emits_source;
    const char *runtime_jar; // its classes or its sources, to match
    RuntimeChoice runtime;
    const char *licences; // the folder of their texts
    const Companion *companions;
    uint32_t companion_count;
    const uint32_t *entries; // addresses that may be jumped to, though nothing in the program says so
    uint32_t entry_count;
    uint32_t library_main; // for a library, whose exports are the entries: where its start-up ends; otherwise 0
    const Resource *resources;
    uint32_t resource_count;
    uint32_t method_limit; // 0 for the default
    bool no_optimize;
    bool check;       // the IR after each pass, and each class
    const char *dump; // the name of a pass after which to print the IR
    void (*progress)(void *context, uint32_t done, uint32_t total);
    void *progress_context;
} TranslateOptions;

bool translate(const TranslateOptions *options, Error *error);
