// Walking field and method descriptors that are known to be well formed. They need no terminator.
#pragma once

#include "classfile/format.h"

#include <stdint.h>

// Returns the end of the type that starts at `type`.
static inline const char *descriptor_next(const char *type) {
    while (*type == '[') {
        type++;
    }
    if (*type == 'L') {
        while (*type != ';') {
            type++;
        }
    }
    return type + 1;
}

static inline uint32_t descriptor_slots(const char *type) { return *type == 'J' || *type == 'D' ? 2 : *type != 'V'; }

// The slots that a method's parameters take, without `this`. Also finds its result type.
uint32_t descriptor_parameter_slots(const char *method, const char **result);
FrameItem descriptor_item(const char *type);
