// Writing JARs, and reading them back.
#include "jar/reader.h"
#include "jar/writer.h"
#include "support/unit.h"

#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#define TEXT "text text text text text text text text text text text text"

static const Bytes text = {(const uint8_t *)TEXT, sizeof TEXT};

static void write_sample(const char *path, const char *main_class) {
    Error error = {0};
    JarWriter *writer = jar_writer_new(path, main_class, &error);
    jar_writer_add(writer, "a/Stored.class", text, JAR_STORED);
    jar_writer_add(writer, "é/Deflated.class", text, JAR_DEFLATED);
    jar_writer_add(writer, "empty", (Bytes){0}, JAR_DEFLATED);
    assert_true(jar_writer_finish(writer));
}

static Bytes read_file(Arena *arena, const char *path) {
    enum { ENOUGH = 4096 };
    uint8_t *data = arena_alloc(arena, ENOUGH, 1);
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    size_t size = fread(data, 1, ENOUGH, file);
    fclose(file);
    return (Bytes){data, size};
}

static void assert_file_is(Arena *arena, const char *path, Bytes expected) {
    Bytes actual = read_file(arena, path);
    assert_int_equal(actual.size, expected.size);
    assert_memory_equal(actual.data, expected.data, expected.size);
}

static const char *read_entry(Arena *arena, const char *path, const char *name, bool is_stored) {
    JarReader reader;
    Error *error = ARENA_NEW(arena, Error);
    uint64_t index = 0;
    Bytes content;
    assert_true(jar_reader_open(&reader, path, error));
    bool found = jar_reader_find(&reader, name, &index);
    assert_true(!found || jar_reader_entry(&reader, index).is_stored == is_stored);
    bool read = found && jar_reader_read(&reader, index, arena, &content, error);
    jar_reader_close(&reader);
    return read ? arena_string(arena, (const char *)content.data, content.size) : found ? error->message : NULL;
}

static void only_classes_are_copied_and_each_as_it_was_stored(void **state) {
    write_sample("source.jar", "Source");
    Error error = {0};
    JarWriter *writer = jar_writer_new("out.jar", NULL, &error);
    jar_writer_add_classes(writer, "source.jar", NULL, NULL);
    assert_true(jar_writer_finish(writer));
    assert_string_equal(read_entry(*state, "out.jar", "a/Stored.class", true), TEXT);
    assert_string_equal(read_entry(*state, "out.jar", "é/Deflated.class", false), TEXT);
    assert_string_equal(read_entry(*state, "out.jar", JAR_MANIFEST, true), "Manifest-Version: 1.0\r\n\r\n");
    assert_null(read_entry(*state, "out.jar", "empty", false));
}

static void a_long_manifest_line_breaks_between_characters(void **state) {
    write_sample("out.jar", arena_printf(*state, "%059dé%070d", 0, 0));
    const char *expected =
        arena_printf(*state, "Manifest-Version: 1.0\r\nMain-Class: %059d\r\n é%069d\r\n 0\r\n\r\n", 0, 0);
    assert_string_equal(read_entry(*state, "out.jar", JAR_MANIFEST, true), expected);
}

static void the_time_zone_changes_no_byte(void **state) {
    const char *const zones[] = {"UTC0", "EAST-14", "WEST+11:30", "SOUTH-10SUMMER,M10.1.0,M4.1.0"};
    Bytes first = {0};
    for (size_t i = 0; i < sizeof zones / sizeof *zones; i++) {
        setenv("TZ", zones[i], 1);
        tzset();
        write_sample("out.jar", "Main");
        first = i ? first : read_file(*state, "out.jar");
        assert_file_is(*state, "out.jar", first);
    }
    assert_memory_equal(first.data + 10, "\x00\x60\x41\x28", 4); // the first entry's time and date
}

static void a_failure_leaves_the_old_file(void **state) {
    write_sample("out.jar", "Old");
    Bytes old = read_file(*state, "out.jar");
    Error error = {0};
    JarWriter *writer = jar_writer_new("out.jar", "New", &error);
    jar_writer_add(writer, "twice", text, JAR_STORED);
    jar_writer_add(writer, "twice", text, JAR_STORED);
    assert_false(jar_writer_finish(writer));
    assert_string_equal(error.message, "cannot write out.jar: twice: File already exists");
    jar_writer_discard(jar_writer_new("out.jar", "New", &(Error){0}));
    assert_file_is(*state, "out.jar", old);
}

static void a_pipe_or_a_missing_folder_is_refused(void **state) {
    (void)state;
    assert_int_equal(mkfifo("pipe", 0600), 0);
    Error error = {0};
    assert_null(jar_writer_new("pipe", NULL, &error));
    assert_string_equal(error.message, "cannot write pipe: it is not a regular file");
    error = (Error){0};
    assert_false(jar_writer_finish(jar_writer_new("missing/out.jar", NULL, &error)));
    assert_non_null(strstr(error.message, "No such file or directory"));
}

static void a_damaged_entry_is_refused(void **state) {
    write_sample("out.jar", NULL);
    Bytes jar = read_file(*state, "out.jar");
    FILE *file = fopen("out.jar", "r+b");
    fseek(file, (const uint8_t *)memmem(jar.data, jar.size, TEXT, sizeof TEXT) - jar.data, SEEK_SET);
    putc('!', file);
    fclose(file);
    assert_string_equal(read_entry(*state, "out.jar", "a/Stored.class", true), "a/Stored.class: CRC error");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(only_classes_are_copied_and_each_as_it_was_stored),
        ARENA_TEST(a_long_manifest_line_breaks_between_characters),
        ARENA_TEST(the_time_zone_changes_no_byte),
        ARENA_TEST(a_failure_leaves_the_old_file),
        ARENA_TEST(a_pipe_or_a_missing_folder_is_refused),
        ARENA_TEST(a_damaged_entry_is_refused),
    };
    char folder[] = P_tmpdir "/ferry-test-XXXXXX";
    if (!mkdtemp(folder) || chdir(folder) != 0) {
        return EXIT_FAILURE;
    }
    int failures = cmocka_run_group_tests(tests, NULL, NULL);
    remove("source.jar");
    remove("out.jar");
    remove("pipe");
    return failures || rmdir(folder) != 0; // which fails if a temporary file was left
}
