// What one client of an export sees: a tree of the namespace's files, reached through its fids.
#pragma once

#include "dis/styx/link.h"

enum { FID_LIMIT = 4096 };

typedef struct {
    File *root;
    bool is_read_only;
    uint32_t message_size; // 0 until the version is agreed
    void *fids;            // for tsearch
    uint32_t fid_count;
} Tree;

// Does any request but a version or a flush, in the running task's namespace. The reply's data is in scratch memory.
bool tree_serve(Tree *tree, const StyxMessage *request, StyxMessage *reply);
void tree_clunk_all(Tree *tree);
