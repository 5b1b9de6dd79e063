// What a thread has besides its stack: open files, a namespace, variables and a group. Threads share one record until
// one of them changes it.
#pragma once

#include "dis/sys/namespace.h"
#include "dis/sys/queue.h"

typedef struct {
    uint32_t users, count;
    File **files;
} Descriptors;

typedef struct Environment Environment;

// Groups nest, and killing one kills those within it.
typedef struct Group {
    uint32_t users;
    int32_t id;
    struct Group *outer;
} Group;

// How threads ended, for the one that spawned them.
typedef struct {
    uint32_t users;
    Queue queue;
} Reports;

typedef struct Process {
    uint32_t users;
    Descriptors *descriptors;
    Namespace *space;
    Environment *environment;
    Group *group;
    const char *fence; // a folder of the host's that links must not lead out of, besides the root; or null
    Reports *from_children, *to_parent; // or null
} Process;

// Becomes the running thread's. Fails if the root is not a folder.
Process *process_first(const char *root, const char *library);
// It shares the namespace and the variables.
Process *process_without_files(const Process *from);
extern Process *bare_process;
Process *process_share(Process *process);
void process_drop(Process *process);
// The thread's record, which no other then shares.
Process *process_own(Thread *thread);
// For a thread that the running one has just spawned.
void process_adopt(Thread *child);
void process_report_end(Thread *thread, const char *cause);
// Sys->pctl. The list is of descriptors' numbers.
bool process_control(int32_t flags, Ref numbers);
void reports_drop(Reports *reports);

Environment *environment_copy(const Environment *from);
Environment *environment_share(Environment *environment);
void environment_drop(Environment *environment);

// The caller gets a hold on the file.
File *descriptor_file(int32_t number);
// Takes over the file, and returns its number: the one given, or the lowest free one for -1.
int32_t descriptor_install(File *file, int32_t number);
// Stores a Sys->FD that closes the file when it is freed, or nil. Takes over the file, which may be null.
void descriptor_give(Ref *slot, File *file);
typedef struct Descriptor Descriptor;
void descriptor_drop(Descriptor *descriptor);
