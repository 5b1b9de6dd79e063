// Format checks on a parsed class (JVMS 4.8), for class_read. Where the specification leaves room, they follow HotSpot.
#pragma once

#include "base/map.h"
#include "classfile/reader.h"

bool class_check(const ClassFile *file, Error *error);

// The rest is shared by check.c, check_pool.c and check_attributes.c.

typedef struct {
    const ClassFile *file;
    Error *error;
    Arena arena;
    StringMap texts;
    const ClassMember *member; // whose attributes are being checked
    ClassCode code;            // of that member
    uint32_t bootstrap_count;
} ClassChecker;

typedef enum {
    OWNER_CLASS = 1,
    OWNER_FIELD = 2,
    OWNER_METHOD = 4,
    OWNER_CODE = 8,
    OWNER_COMPONENT = 16
} AttributeOwner;

bool check_pool(ClassChecker *checker);
// Needs the class's attributes to be checked first.
bool check_bootstrap_uses(ClassChecker *checker);
// Adds a key to a set, and returns whether it was not there.
bool check_is_new(ClassChecker *checker, IntMap *seen, uint64_t key);
bool check_tag(ClassChecker *checker, uint32_t index, ConstantTag tag);
// These take pool indexes.
bool check_field_signature(ClassChecker *checker, uint32_t name, uint32_t descriptor);
bool check_method_signature(ClassChecker *checker, uint32_t name, uint32_t descriptor);
bool check_class_access(ClassChecker *checker, uint32_t access);
bool check_attributes(ClassChecker *checker, ClassAttributes attributes, AttributeOwner owner);
