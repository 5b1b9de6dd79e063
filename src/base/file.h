// Reading a whole file.
#pragma once

#include "base/bytes.h"

// A zero follows the bytes. After a failure, errno says why; a file may have up to 1 GiB.
bool file_load(Arena *arena, const char *path, Bytes *bytes);
