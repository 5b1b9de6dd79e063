// Where a translation goes, with the runtime: a JAR, or a folder of Java sources.
#pragma once

#include "base/folder.h"
#include "jar/writer.h"
#include "translate/translate.h"

// It has one of the two.
typedef struct {
    JarWriter *jar;
    FolderWriter *folder;
} Output;

// Later failures go to the same `error`, and make output_finish fail.
bool output_open(Output *output, Arena *arena, const TranslateOptions *options, Error *error);
void output_add(const Output *output, const char *name, Bytes content);
bool output_finish(const Output *output);
