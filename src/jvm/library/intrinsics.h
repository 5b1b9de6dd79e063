// The library's methods that the machine carries out itself: its own natives, and some hot ones.
#pragma once

#include "jvm/runtime/thread.h"

typedef struct {
    const char *signature; // a name, then a descriptor if the name is not enough; null ends a list
    Intrinsic *function;
} IntrinsicEntry;

bool method_matches(const Method *method, const char *signature);
// Null if there is none.
Intrinsic *intrinsic_for(const Method *method);
void intrinsic_nothing(Thread *t, Slot *args);

extern const IntrinsicEntry unsafe_intrinsics[];
extern const IntrinsicEntry method_handle_intrinsics[];
extern const IntrinsicEntry latin1_intrinsics[];
extern const IntrinsicEntry string_intrinsics[];
extern const IntrinsicEntry string_coding_intrinsics[];
extern const IntrinsicEntry utf16_intrinsics[];
