// The Dis machine, as a command runs it. There is one in a process, and it runs once.
#pragma once

#include "base/bytes.h"
#include "dis/jit/jit.h"

typedef struct {
    const char *path; // on the host
    Bytes module;
    Symbols *symbols;               // or null, to look beside the path
    const char *const *arguments;   // from the name that the user gave, with a null at their end
    const char *root;               // the host folder that programs see as /
    const char *library;            // the host folder that is added to /dis
    const char *keys, *tls_library; // on the host; without keys, there is no TLS
    size_t heap_limit;
    JitSettings jit;
    bool debugs;
    bool shows_statistics;
    bool stresses_collector;
} MachineOptions;

// Returns the exit status, having printed any error.
int machine_run(const MachineOptions *given);
