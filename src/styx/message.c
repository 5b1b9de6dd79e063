#include "styx/message.h"

#include <string.h>

// The fields after the header:
//
//   f fid[4]     g other fid[4]   z size[4]    p permissions[4]   m mode[1]   o offset[8]   t old tag[2]   q qid[13]
//   s string     a tree's name    b n[2] bytes    d n[4] bytes    w n[2] names    v n[2] qids
static const char *const layouts[STYX_TYPE_END] = {
#define PAIR(type, request, reply) [type] = request, [type + STYX_REPLY] = reply
    PAIR(STYX_VERSION, "zs", "zs"),  PAIR(STYX_AUTH, "gsa", "q"), PAIR(STYX_ATTACH, "fgsa", "q"),
    PAIR(STYX_FLUSH, "t", ""),       PAIR(STYX_WALK, "fgw", "v"), PAIR(STYX_OPEN, "fm", "qz"),
    PAIR(STYX_CREATE, "fspm", "qz"), PAIR(STYX_READ, "foz", "d"), PAIR(STYX_WRITE, "fod", "z"),
    PAIR(STYX_CLUNK, "f", ""),       PAIR(STYX_REMOVE, "f", ""),  PAIR(STYX_STAT, "f", "b"),
    PAIR(STYX_WSTAT, "fb", ""),      [STYX_ERROR] = "s",
#undef PAIR
};

// One pass over a layout serves to read, to write and to measure.
typedef struct {
    ByteReader *in; // or null
    uint8_t *out;   // or null
    size_t size;
    bool is_malformed;
} Codec;

static uint64_t number(Codec *codec, uint64_t value, size_t size) {
    for (size_t i = 0; codec->out && i < size; i++) {
        codec->out[codec->size + i] = (uint8_t)(value >> 8 * i);
    }
    codec->size += size;
    return codec->in ? read_le(codec->in, size) : value;
}

static void counted(Codec *codec, Bytes *bytes, size_t count_size) {
    size_t size = number(codec, bytes->size, count_size);
    if (codec->in) {
        *bytes = read_bytes(codec->in, size);
    } else if (codec->out && size) {
        memcpy(codec->out + codec->size, bytes->data, size);
    }
    codec->size += size;
}

static void string(Codec *codec, Bytes *text) {
    counted(codec, text, 2);
    codec->is_malformed |= text->size && memchr(text->data, 0, text->size);
}

static void qid(Codec *codec, Qid *value) {
    value->type = number(codec, value->type, 1);
    value->version = number(codec, value->version, 4);
    value->path = number(codec, value->path, 8);
}

static void steps(Codec *codec, StyxMessage *message, bool are_names) {
    message->step_count = number(codec, message->step_count, 2);
    codec->is_malformed |= message->step_count > STYX_WALK_LIMIT;
    for (uint32_t i = 0; i < message->step_count && !codec->is_malformed; i++) {
        if (are_names) {
            string(codec, &message->names[i]);
        } else {
            qid(codec, &message->qids[i]);
        }
    }
}

static void field(Codec *codec, StyxMessage *message, char letter) {
    switch (letter) {
    case 'f': message->fid = number(codec, message->fid, 4); break;
    case 'g': message->other_fid = number(codec, message->other_fid, 4); break;
    case 'z': message->size = number(codec, message->size, 4); break;
    case 'p': message->permissions = number(codec, message->permissions, 4); break;
    case 'm': message->mode = number(codec, message->mode, 1); break;
    case 'o': message->offset = number(codec, message->offset, 8); break;
    case 't': message->old_tag = number(codec, message->old_tag, 2); break;
    case 'q': qid(codec, &message->qid); break;
    case 's': string(codec, &message->data); break;
    case 'a': string(codec, &message->tree); break;
    case 'b': counted(codec, &message->data, 2); break;
    case 'd': counted(codec, &message->data, 4); break;
    default: steps(codec, message, letter == 'w');
    }
}

// All but the size.
static void code(Codec *codec, StyxMessage *message) {
    message->type = number(codec, message->type, 1);
    message->tag = number(codec, message->tag, 2);
    const char *layout = message->type < STYX_TYPE_END ? layouts[message->type] : NULL;
    codec->is_malformed = !layout;
    for (; layout && *layout; layout++) {
        field(codec, message, *layout);
    }
}

size_t styx_pack(const StyxMessage *message, uint8_t *out) {
    StyxMessage copy = *message;
    Codec codec = {.out = out, .size = 4};
    code(&codec, &copy);
    number(&(Codec){.out = out}, codec.size, 4);
    return codec.size;
}

bool styx_unpack(Bytes bytes, StyxMessage *message) {
    ByteReader in = {.bytes = bytes};
    Codec codec = {.in = &in};
    *message = (StyxMessage){0};
    bool is_whole = read_le(&in, 4) == bytes.size;
    code(&codec, message);
    return is_whole && !codec.is_malformed && !in.overrun && !reader_remaining(&in);
}
