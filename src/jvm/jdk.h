// Finds the JDK whose class library the machine runs.
#pragma once

#include "base/arena.h"
#include "base/error.h"

// The folder of JAVA_HOME, or else of the `java` on PATH. Null if there is none.
const char *jdk_find(Arena *arena, Error *error);
// Fails unless its version is 17.
bool jdk_check(Arena *arena, const char *home, Error *error);
// The folder two levels above a file, with links followed. Null if there is no such file.
const char *jdk_home_of(Arena *arena, const char *path);
