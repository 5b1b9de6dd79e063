// #|: each attach makes a pipe, whose two ends are `data` and `data1`.
#include "dis/sys/file.h"
#include "dis/sys/queue.h"

#include <stdlib.h>

typedef struct {
    uint32_t users;
    uint32_t opened[2];
    Queue toward[2];
} Pipe;

static size_t end_of(const File *file) { return file->qid.path - 1; }

static void pipe_share(File *file) { ((Pipe *)file->state)->users++; }

static File *pipe_attach(void) {
    static uint32_t count;
    File *file = file_new(&pipe_device, ++count, host_new(sizeof(Pipe)));
    pipe_share(file);
    return file;
}

static Listed pipe_list(File *file, uint32_t index, Stat *stat) {
    static const Entry entries[] = {{"data", 0660}, {"data1", 0660}};
    (void)file;
    return describe_entry(stat, entries, COUNT_OF(entries), index, 0);
}

static File *pipe_open(File *file, int32_t mode) {
    (void)mode;
    file->is_stream = !file_is_directory(file);
    if (file->is_stream) {
        ((Pipe *)file->state)->opened[end_of(file)]++;
    }
    return file;
}

static int32_t pipe_read(File *file, uint8_t *buffer, uint32_t size, uint64_t offset) {
    (void)offset;
    return queue_read(&((Pipe *)file->state)->toward[end_of(file)], buffer, size);
}

static int32_t pipe_write(File *file, const uint8_t *buffer, uint32_t size, uint64_t offset) {
    (void)offset;
    Queue *queue = &((Pipe *)file->state)->toward[!end_of(file)];
    int32_t count = queue_write(queue, buffer, size);
    return count < 0 && queue->is_closed ? failure(CLOSED_PIPE) : count;
}

static void pipe_close(File *file) {
    Pipe *pipe = file->state;
    if (file->is_stream && --pipe->opened[end_of(file)] == 0) {
        queue_close(&pipe->toward[0]);
        queue_close(&pipe->toward[1]);
        queue_clear(&pipe->toward[end_of(file)]);
    }
    if (file->is_stream && !pipe->opened[0] && !pipe->opened[1]) {
        pipe->toward[0].is_closed = pipe->toward[1].is_closed = false;
    }
    if (--pipe->users == 0) {
        queue_clear(&pipe->toward[0]);
        queue_clear(&pipe->toward[1]);
        free(pipe);
    }
}

const Device pipe_device = {.letter = '|',
                            .attach = pipe_attach,
                            .share = pipe_share,
                            .list = pipe_list,
                            .open = pipe_open,
                            .read = pipe_read,
                            .write = pipe_write,
                            .close = pipe_close};
