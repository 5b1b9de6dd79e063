#include "styx/stat.h"

#include <string.h>

static void write_text(ByteWriter *out, const char *text) {
    write_le(out, strlen(text), 2);
    write_bytes(out, text, strlen(text));
}

// size[2] type[2] dev[4] qid[13] mode[4] atime[4] mtime[4] length[8] name[s] uid[s] gid[s] muid[s]
size_t stat_pack(const Stat *stat, uint8_t out[STAT_PACKED_LIMIT]) {
    ByteWriter writer = {.data = out, .size = 2, .capacity = STAT_PACKED_LIMIT};
    write_le(&writer, stat->type, 2);
    write_le(&writer, stat->device, 4);
    write_le(&writer, stat->qid.type, 1);
    write_le(&writer, stat->qid.version, 4);
    write_le(&writer, stat->qid.path, 8);
    write_le(&writer, stat->mode, 4);
    write_le(&writer, stat->atime, 4);
    write_le(&writer, stat->mtime, 4);
    write_le(&writer, stat->length, 8);
    write_text(&writer, stat->name);
    write_text(&writer, stat->user);
    write_text(&writer, stat->group);
    write_text(&writer, stat->modifier);
    write_le(&(ByteWriter){.data = out, .capacity = 2}, writer.size - 2, 2);
    return writer.size;
}

static bool read_text(ByteReader *in, char *out, size_t size) {
    Bytes text = read_bytes(in, read_le(in, 2));
    if (in->overrun || text.size >= size || memchr(text.data, 0, text.size)) {
        return false;
    }
    memcpy(out, text.data, text.size);
    out[text.size] = 0;
    return true;
}

bool stat_unpack(ByteReader *in, Stat *stat) {
    ByteReader body = {.bytes = read_bytes(in, read_le(in, 2))};
    stat->type = read_le(&body, 2);
    stat->device = read_le(&body, 4);
    stat->qid.type = read_le(&body, 1);
    stat->qid.version = read_le(&body, 4);
    stat->qid.path = read_le(&body, 8);
    stat->mode = read_le(&body, 4);
    stat->atime = read_le(&body, 4);
    stat->mtime = read_le(&body, 4);
    stat->length = read_le(&body, 8);
    return read_text(&body, stat->name, NAME_SIZE) && read_text(&body, stat->user, USER_SIZE) &&
           read_text(&body, stat->group, USER_SIZE) && read_text(&body, stat->modifier, USER_SIZE);
}
