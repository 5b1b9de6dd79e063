// Running other programs, never through a shell. Statuses are as a shell gives them.
#pragma once

#include "base/arena.h"
#include "base/error.h"

bool process_is_on_path(Arena *arena, const char *program);
// The path of ferry.jar, if this is running as that; otherwise null.
const char *process_own_jar(Arena *arena);
// The path of a file in ../lib/ferry from this executable, or beside ferry.jar, so that an install can be moved. Null
// on failure.
const char *process_installed_file(Arena *arena, const char *name, Error *error);
// Runs a command, which has a null at its end, and waits for it. Its standard error goes to the file `log`, unless that
// is null. Sets `error` only if it couldn't start.
int process_run(const char *const *command, const char *log, Error *error);
// The start of what a command prints. Empty if it can't run.
const char *process_output(Arena *arena, const char *const *command);
// Becomes the command. Returns only on failure.
void process_replace(const char *const *command, Error *error);
// Calls `work` in a child process, with an empty folder that is removed even after Ctrl-C or a crash.
// If a signal ends the child, it then ends this process too. Sets `error` only if it couldn't start.
int process_with_scratch_folder(Arena *arena, int (*work)(void *context, const char *folder), void *context,
                                Error *error);
// Writes a file in such a folder.
bool scratch_write(const char *path, const char *text, Error *error);
