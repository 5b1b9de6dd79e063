// Writes a JAR. The same entries give the same bytes, and the file appears whole or not at all.
#pragma once

#include "base/bytes.h"
#include "base/error.h"

typedef struct JarWriter JarWriter;

typedef enum { JAR_STORED, JAR_DEFLATED } JarCompression;

// `main_class` is dotted, or null for none. Returns null on failure. Later failures go to the same `error`, and
// make jar_writer_finish fail, so the calls between need no check.
JarWriter *jar_writer_new(const char *path, const char *main_class, Error *error);
// Copies the name and the content. Deflating is at the fastest level.
void jar_writer_add(JarWriter *writer, const char *name, Bytes content, JarCompression compression);
typedef bool JarFilter(const void *context, const char *entry_name);
// Adds another JAR's classes, as they are stored there. A null filter takes all.
void jar_writer_add_classes(JarWriter *writer, const char *jar_path, JarFilter *wants, const void *context);
// One of these ends a writer, and frees it. Nothing is on disk before the first, or after the second.
bool jar_writer_finish(JarWriter *writer);
void jar_writer_discard(JarWriter *writer);
