// The start-up archive: classes of the JDK's image as they are once parsed, with the methods that have run translated
// for the interpreter. It lives in the user's cache folder, and a run that needed much more than it held adds that.
#pragma once

#include "jvm/class/class.h"

typedef struct ArchivedClass {
    const char *key; // module/name
    Bytes bytes;
    ClassFile file;
    const Body **bodies; // by method; null where there is none
} ArchivedClass;

// An archive that is missing, stale or damaged is as good as an empty one.
void archive_open(void);
const ArchivedClass *archive_find(const char *module, Utf8 name);
// A copy that can be run, or null.
Body *archive_body(const Method *method);
// Most of what loading a class touched is never needed again. This lets the system have it back.
void archive_release_pages(void);
// At the end of the run. Does nothing if it can't write.
void archive_update(void);
