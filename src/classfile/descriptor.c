#include "classfile/descriptor.h"

uint32_t descriptor_parameter_slots(const char *method, const char **result) {
    uint32_t slots = 0;
    const char *type = method + 1;
    for (; *type != ')'; type = descriptor_next(type)) {
        slots += descriptor_slots(type);
    }
    *result = type + 1;
    return slots;
}

FrameItem descriptor_item(const char *type) {
    switch (*type) {
    case 'F': return ITEM_FLOAT;
    case 'D': return ITEM_DOUBLE;
    case 'J': return ITEM_LONG;
    case 'L':
    case '[': return ITEM_OBJECT;
    default: return ITEM_INT;
    }
}
