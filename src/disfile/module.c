#include "disfile/module.h"

#include <md5.h>

void dis_finish(DisModule *module) {
    enum { FRAMES_PER_EXTENT = 10, LARGEST_TYPICAL_FRAME = 1024 };
    module->flags |= DIS_HAS_IMPORTS | (module->handlers.count ? DIS_HAS_HANDLERS : 0);
    int32_t largest = DIS_FRAME_HEADER;
    for (uint32_t i = 1; i < module->types.count; i++) {
        if (module->types.items[i].size > largest) {
            largest = module->types.items[i].size;
        }
    }
    module->stack_extent = largest > LARGEST_TYPICAL_FRAME ? largest + FRAMES_PER_EXTENT * LARGEST_TYPICAL_FRAME
                                                           : largest * FRAMES_PER_EXTENT;
}

uint32_t dis_datum_unit(DisDataKind kind) {
    switch (kind) {
    case DIS_WORDS:
    case DIS_ENTER: return 4;
    case DIS_REALS:
    case DIS_BIGS:
    case DIS_ARRAY: return 8;
    case DIS_LEAVE: return 0;
    default: return 1;
    }
}

uint32_t dis_signature(const char *spelling, size_t length) {
    MD5_CTX context;
    uint8_t digest[MD5_DIGEST_LENGTH];
    MD5Init(&context);
    MD5Update(&context, (const uint8_t *)spelling, length);
    MD5Final(digest, &context);
    ByteReader reader = {.bytes = {digest, sizeof digest}};
    uint32_t signature = 0;
    while (reader_remaining(&reader)) {
        signature ^= (uint32_t)read_le(&reader, 4);
    }
    return signature;
}
