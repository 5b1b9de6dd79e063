// What --library adds to a translation: the typed class, as source and as classes.
#pragma once

#include "cli/translation.h"

// Changes `options` to translate the library. `folder` is for files made on the way.
bool library_prepare(Arena *arena, Translation *translation, const char *folder, Bytes *source, Error *error);
// Puts the source in its folder or JAR, once all else is done.
bool library_write_source(Arena *arena, const Translation *original, Bytes source, Error *error);
