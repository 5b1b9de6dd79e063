#include "jar/reader.h"

#include <string.h>
#include <zip.h>

enum { ENTRY_LIMIT = 1 << 30 };

bool jar_reader_open(JarReader *reader, const char *path, Error *error) {
    int code = 0;
    *reader = (JarReader){.zip = zip_open(path, ZIP_RDONLY, &code)};
    if (!reader->zip) {
        zip_error_t cause;
        zip_error_init_with_code(&cause, code);
        error_set(error, "cannot open as a JAR: %s", zip_error_strerror(&cause));
        zip_error_fini(&cause);
        return false;
    }
    reader->count = (uint64_t)zip_get_num_entries(reader->zip, 0);
    return true;
}

void jar_reader_close(JarReader *reader) {
    zip_discard(reader->zip);
    *reader = (JarReader){0};
}

JarEntry jar_reader_entry(const JarReader *reader, uint64_t index) {
    zip_stat_t status;
    if (zip_stat_index(reader->zip, index, ZIP_FL_ENC_RAW, &status) < 0) {
        return (JarEntry){.name = ""};
    }
    const char *extension = strrchr(status.name, '.');
    return (JarEntry){status.name, status.size, extension && strcmp(extension, ".class") == 0,
                      status.comp_method == ZIP_CM_STORE};
}

bool jar_reader_find(const JarReader *reader, const char *name, uint64_t *index) {
    zip_int64_t found = zip_name_locate(reader->zip, name, 0);
    *index = (uint64_t)found;
    return found >= 0;
}

bool jar_reader_read(const JarReader *reader, uint64_t index, Arena *arena, Bytes *content, Error *error) {
    JarEntry entry = jar_reader_entry(reader, index);
    if (entry.size > ENTRY_LIMIT) {
        return FAIL(error, "%s: an entry may hold at most 1 GiB", entry.name);
    }
    zip_file_t *file = zip_fopen_index(reader->zip, index, 0);
    if (!file) {
        return FAIL(error, "%s: %s", entry.name, zip_strerror(reader->zip));
    }
    // libzip compares the checksum only on a read past the end.
    uint8_t *data = arena_alloc(arena, (size_t)entry.size + 1, 1);
    bool whole =
        zip_fread(file, data, entry.size) == (zip_int64_t)entry.size && zip_fread(file, data + entry.size, 1) == 0;
    if (!whole) {
        bool explained = zip_error_code_zip(zip_file_get_error(file)) != ZIP_ER_OK;
        error_set(error, "%s: %s", entry.name, explained ? zip_file_strerror(file) : "its size is not as recorded");
    }
    zip_fclose(file);
    *content = (Bytes){data, (size_t)entry.size};
    return whole;
}
