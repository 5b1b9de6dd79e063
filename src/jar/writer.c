#include "jar/writer.h"

#include "base/vec.h"
#include "jar/reader.h"

#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <zip.h>

enum {
    // Noon on 1 February 2000, in MS-DOS's format. libzip goes through local time, and no zone skips that hour.
    ENTRY_DATE = 20 << 9 | 2 << 5 | 1,
    ENTRY_TIME = 12 << 11,
    FASTEST_LEVEL = 1,
    MANIFEST_WIDTH = 72,
};

struct JarWriter {
    Arena arena;
    const char *path;
    Error *error;
    zip_t *zip;
    VEC(JarReader) sources; // libzip reads them when it writes the file
};

static void fail(JarWriter *writer, const char *cause) {
    error_set(writer->error, "cannot write %s: %s", writer->path, cause);
}

// A long line goes on after a space, and must not break inside a character.
static void write_manifest_line(ByteWriter *out, const char *line) {
    for (size_t width = MANIFEST_WIDTH; strlen(line) > width; width = MANIFEST_WIDTH - 1) {
        while (width > 1 && (line[width] & 0xc0) == 0x80) {
            width--;
        }
        write_bytes(out, line, width);
        write_bytes(out, "\r\n ", 3);
        line += width;
    }
    write_bytes(out, line, strlen(line));
    write_bytes(out, "\r\n", 2);
}

static void add_manifest(JarWriter *writer, const char *main_class) {
    ByteWriter manifest = {.arena = &writer->arena};
    write_manifest_line(&manifest, "Manifest-Version: 1.0");
    if (main_class) {
        write_manifest_line(&manifest, arena_printf(&writer->arena, "Main-Class: %s", main_class));
    }
    write_manifest_line(&manifest, "");
    jar_writer_add(writer, JAR_MANIFEST, writer_bytes(&manifest), JAR_STORED);
}

static bool open_output(JarWriter *writer) {
    // libzip renames a finished file into place, which would replace a device or a pipe.
    struct stat status;
    if (stat(writer->path, &status) == 0 && !S_ISREG(status.st_mode)) {
        fail(writer, "it is not a regular file");
        return false;
    }
    int code = 0;
    writer->zip = zip_open(writer->path, ZIP_CREATE | ZIP_TRUNCATE, &code);
    if (!writer->zip) {
        zip_error_t cause;
        zip_error_init_with_code(&cause, code);
        fail(writer, zip_error_strerror(&cause));
        zip_error_fini(&cause);
    }
    return writer->zip != NULL;
}

JarWriter *jar_writer_new(const char *path, const char *main_class, Error *error) {
    Arena arena = {0};
    JarWriter *writer = ARENA_NEW(&arena, JarWriter);
    *writer = (JarWriter){.arena = arena, .error = error};
    writer->path = arena_string(&writer->arena, path, strlen(path));
    if (!open_output(writer)) {
        jar_writer_discard(writer);
        return NULL;
    }
    add_manifest(writer, main_class);
    return writer;
}

static void add_entry(JarWriter *writer, const char *name, zip_source_t *source, zip_int32_t method) {
    zip_int64_t index = source ? zip_file_add(writer->zip, name, source, ZIP_FL_ENC_UTF_8) : -1;
    if (index < 0) {
        zip_source_free(source);
    }
    if (index < 0 || zip_set_file_compression(writer->zip, (zip_uint64_t)index, method, FASTEST_LEVEL) < 0 ||
        zip_file_set_dostime(writer->zip, (zip_uint64_t)index, ENTRY_TIME, ENTRY_DATE, 0) < 0) {
        fail(writer, arena_printf(&writer->arena, "%s: %s", name, zip_strerror(writer->zip)));
    }
}

void jar_writer_add(JarWriter *writer, const char *name, Bytes content, JarCompression compression) {
    const void *copy = arena_copy(&writer->arena, content.data, content.size);
    add_entry(writer, name, zip_source_buffer(writer->zip, copy, content.size, 0),
              compression == JAR_DEFLATED ? ZIP_CM_DEFLATE : ZIP_CM_STORE);
}

void jar_writer_add_classes(JarWriter *writer, const char *jar_path, JarFilter *wants, const void *context) {
    JarReader reader;
    Error error = {0};
    if (!jar_reader_open(&reader, jar_path, &error)) {
        error_set(writer->error, "%s: %s", jar_path, error.message);
        return;
    }
    VEC_PUSH(&writer->arena, &writer->sources, reader);
    for (uint64_t i = 0; i < reader.count; i++) {
        JarEntry entry = jar_reader_entry(&reader, i);
        if (entry.is_class && (!wants || wants(context, entry.name))) {
            add_entry(writer, entry.name, zip_source_zip(writer->zip, reader.zip, i, 0, 0, -1),
                      entry.is_stored ? ZIP_CM_STORE : ZIP_CM_DEFLATE);
        }
    }
}

// libzip writes a temporary file beside the JAR, which a signal would leave behind.
static bool close_undisturbed(zip_t *zip) {
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &before);
    bool closed = zip_close(zip) == 0;
    sigprocmask(SIG_SETMASK, &before, NULL);
    return closed;
}

bool jar_writer_finish(JarWriter *writer) {
    bool written = !writer->error->failed && close_undisturbed(writer->zip);
    if (written) {
        writer->zip = NULL;
    } else {
        fail(writer, zip_strerror(writer->zip));
    }
    jar_writer_discard(writer);
    return written;
}

void jar_writer_discard(JarWriter *writer) {
    if (writer->zip) {
        zip_discard(writer->zip);
    }
    VEC_EACH(source, &writer->sources) {
        jar_reader_close(source);
    }
    Arena arena = writer->arena; // it holds the writer itself
    arena_free(&arena);
}
