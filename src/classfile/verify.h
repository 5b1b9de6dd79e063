// Verification by type checking (JVMS 4.9 and 4.10.1). Where the specification leaves room, it follows HotSpot.
#pragma once

#include "classfile/reader.h"

// Finds other classes by internal name. They must last until verification ends. The verifier gives a class that is
// not found the benefit of the doubt, so a JVM notes such a failure itself.
typedef struct {
    const ClassFile *(*find)(void *context, Utf8 name);
    void *context;
} ClassFinder;

// Verifies a class from class_read, of version 50 or later. `finder` may be null.
bool class_verify(const ClassFile *file, const ClassFinder *finder, Error *error);
// The same. HotSpot gives a ClassFormatError for a malformed stack map or range, and a VerifyError for the rest.
typedef enum { VERIFIED, MALFORMED, ILL_TYPED } Verification;
Verification class_verify_kind(const ClassFile *file, const ClassFinder *finder, Error *error);
// Reads and verifies a class on its own.
bool class_verify_bytes(Bytes bytes, Error *error);
