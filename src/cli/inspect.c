// `ferry inspect`: what is in an ELF, class, JAR, .dis or .sbl file.
#include "classfile/print.h"
#include "cli/commands.h"
#include "cli/inspect_elf.h"
#include "disfile/module.h"
#include "disfile/symbols.h"
#include "jar/reader.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>

enum { MAGIC_SIZE = 4, CLASS_FILE_LIMIT = 1 << 30 };

static bool inspect_class(Arena *arena, Bytes bytes, Error *error) {
    ClassFile file;
    if (!class_read(&file, arena, bytes, error)) {
        return false;
    }
    class_print(&file, stdout);
    return true;
}

// Control characters would reach the terminal.
static void print_visible(const char *text, size_t length, bool keep_lines) {
    for (size_t i = 0; i < length; i++) {
        unsigned char c = (unsigned char)text[i];
        if (!(keep_lines && c == '\r')) {
            putchar((c < ' ' || c == 0x7f) && !(keep_lines && c == '\n') ? '?' : c);
        }
    }
}

static void list_entry(JarEntry entry) {
    printf("%10" PRIu64 "  %-8s  ", entry.size, entry.is_stored ? "stored" : "deflated");
    print_visible(entry.name, strlen(entry.name), false);
    putchar('\n');
}

// Shows a class or the manifest. Other entries are opaque.
static bool inspect_entry(const JarReader *jar, uint64_t index, Error *error) {
    JarEntry entry = jar_reader_entry(jar, index);
    if (!entry.is_class && strcmp(entry.name, JAR_MANIFEST) != 0) {
        return true;
    }
    Arena arena = {0};
    Bytes bytes;
    Error cause = {0};
    bool done = jar_reader_read(jar, index, &arena, &bytes, error);
    putchar('\n');
    if (done && !entry.is_class) {
        print_visible((const char *)bytes.data, bytes.size, true);
    } else if (done && !inspect_class(&arena, bytes, &cause)) {
        done = FAIL(error, "%s: %s", entry.name, cause.message);
    }
    arena_free(&arena);
    return done;
}

static void inspect_all_entries(const JarReader *jar, Error *error) {
    for (uint64_t i = 0; i < jar->count; i++) {
        list_entry(jar_reader_entry(jar, i));
    }
    for (uint64_t i = 0; i < jar->count; i++) {
        inspect_entry(jar, i, error);
    }
}

// A bad entry doesn't hide the others. The first is reported.
static bool inspect_jar(const char *path, const char *const *names, Error *error) {
    JarReader jar;
    if (!jar_reader_open(&jar, path, error)) {
        return false;
    }
    if (!*names) {
        inspect_all_entries(&jar, error);
    }
    for (uint64_t index = 0; *names; names++) {
        if (jar_reader_find(&jar, *names, &index)) {
            list_entry(jar_reader_entry(&jar, index));
            inspect_entry(&jar, index, error);
        } else {
            error_set(error, "it has no entry %s", *names);
        }
    }
    jar_reader_close(&jar);
    return !error->failed;
}

// Reads on until `out` holds at least `size` bytes, or the file ends.
static bool read_up_to(FILE *file, ByteWriter *out, size_t size, Error *error) {
    while (out->size < size && !feof(file) && !ferror(file)) {
        uint8_t block[BUFSIZ];
        write_bytes(out, block, fread(block, 1, sizeof block, file));
    }
    return !ferror(file) || FAIL(error, "cannot read: %s", strerror(errno));
}

static bool starts_with(const ByteWriter *content, const char *magic) {
    return content->size >= MAGIC_SIZE && memcmp(content->data, magic, strlen(magic)) == 0;
}

static bool inspect_dis(Arena *arena, Bytes bytes, Error *error) {
    DisModule module;
    if (!dis_read(&module, arena, bytes, error)) {
        return false;
    }
    dis_print(&module, stdout);
    return dis_verify(&module, arena, error);
}

static bool inspect_symbols(Arena *arena, Bytes bytes, Error *error) {
    Symbols symbols;
    if (!sbl_read(&symbols, arena, bytes, error)) {
        return false;
    }
    sbl_print(&symbols, stdout);
    return true;
}

static bool inspect_file(Arena *arena, FILE *file, const char *const *arguments, Error *error) {
    ByteWriter content = {.arena = arena};
    if (!read_up_to(file, &content, MAGIC_SIZE, error)) {
        return false;
    }
    if (starts_with(&content, "PK")) {
        return inspect_jar(arguments[0], arguments + 1, error);
    }
    if (arguments[1]) {
        return FAIL(error, "only a JAR has entries to name; inspect one file at a time");
    }
    if (starts_with(&content, "\177ELF")) {
        return inspect_elf(arena, arguments[0], stdout, error);
    }
    bool is_dis = dis_has_magic(writer_bytes(&content));
    if (is_dis || (content.size >= strlen(SBL_MAGIC) && starts_with(&content, SBL_MAGIC))) {
        return read_up_to(file, &content, DIS_FILE_LIMIT, error) &&
               (is_dis ? inspect_dis : inspect_symbols)(arena, writer_bytes(&content), error);
    }
    if (!starts_with(&content, "\xca\xfe\xba\xbe")) {
        return FAIL(error, "not an ELF, class, JAR, .dis or .sbl file");
    }
    return read_up_to(file, &content, CLASS_FILE_LIMIT, error) &&
           (feof(file) || FAIL(error, "a class file may hold at most 1 GiB")) &&
           inspect_class(arena, writer_bytes(&content), error);
}

static int run_inspect(Arena *arena, const char *const *arguments, Error *error) {
    if (!arguments[0] || arguments[0][0] == '-') {
        error_set(error, "name a file, as in `ferry inspect app.jar`");
        return EXIT_USAGE;
    }
    error->file = arguments[0];
    FILE *file = fopen(arguments[0], "rb");
    if (!file) {
        error_set(error, "cannot open: %s", strerror(errno));
        return EXIT_FAILURE;
    }
    bool done = inspect_file(arena, file, arguments, error);
    fclose(file);
    return done ? EXIT_SUCCESS : EXIT_FAILURE;
}

const Command inspect_command = {
    .name = "inspect",
    .summary = "Show what is in an ELF, class, JAR, .dis or .sbl file, disassembled",
    .help = "Usage: ferry inspect FILE\n"
            "       ferry inspect JAR ENTRY...\n\n"
            "Shows what is in a MIPS ELF, class, JAR, .dis or .sbl file, with its code disassembled.\n"
            "After a JAR, name entries, such as com/example/App.class, to see only those.\n",
    .run = run_inspect,
};
