// Writes a folder of files, which appears whole or not at all. It replaces only an empty folder, or one that holds
// nothing but what was written here before, unchanged, and the classes that javac made of that.
#pragma once

#include "base/bytes.h"
#include "base/error.h"

typedef struct FolderWriter FolderWriter;

// Returns null if the folder can't be replaced. Later failures go to the same `error`.
FolderWriter *folder_writer_new(Arena *arena, const char *path, Error *error);
// Copies the name, which may have slashes, and the content.
void folder_writer_add(FolderWriter *writer, const char *name, Bytes content);
// Nothing is on disk before this. It fails if the error is set.
bool folder_writer_finish(FolderWriter *writer);
