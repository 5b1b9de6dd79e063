// Where a translation goes, with the runtime: a JAR, or a folder of Java sources.
#pragma once

#include "base/folder.h"
#include "jar/writer.h"
#include "translate/needs.h"
#include "translate/translate.h"

typedef struct {
    const TranslateOptions *options;
    Error *error;
    RuntimeNeeds needs;
    StringMap licences; // those that it holds
    JarWriter *jar;     // it has this or a folder
    FolderWriter *folder;
} Output;

// Later failures go to the same `error`, and make output_finish fail.
bool output_open(Output *output, Arena *arena, const TranslateOptions *options, Error *error);
void output_add(Output *output, const char *name, Bytes content);
bool output_finish(Output *output);
