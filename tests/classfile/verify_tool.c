// Prints Ferry's verdict on classes, a line each: the entry, then "ok", "format" or "verify", then the cause.
//
//   verify_tool LIBRARY.jar CLASSES.jar                          on each class
//   verify_tool LIBRARY.jar CLASSES.jar SEED COUNT MUTANTS.jar   on damaged copies of them, which it also saves
//
// The classes' hierarchy comes from the library.
#include "base/map.h"
#include "base/vec.h"
#include "classfile/opcodes.h"
#include "classfile/print.h"
#include "classfile/verify.h"
#include "jar/reader.h"
#include "jar/writer.h"

#include <stdlib.h>

typedef struct {
    Arena arena;
    Error error;
    JarReader library;
    StringMap indexes;
    VEC(const ClassFile *) found;
    uint64_t random;
} Tool;

static const ClassFile *load_class(Tool *tool, Utf8 name) {
    ClassFile *file = ARENA_NEW(&tool->arena, ClassFile);
    uint64_t index = 0;
    Bytes bytes;
    bool loaded = jar_reader_find(&tool->library, arena_printf(&tool->arena, "%.*s.class", UTF8_ARGS(name)), &index) &&
                  jar_reader_read(&tool->library, index, &tool->arena, &bytes, &tool->error) &&
                  class_parse(file, &tool->arena, bytes, &tool->error);
    return loaded ? file : NULL;
}

static const ClassFile *find_class(void *context, Utf8 name) {
    Tool *tool = context;
    if (string_map_get(&tool->indexes, name.text, name.length) == MAP_ABSENT) {
        string_map_put(&tool->arena, &tool->indexes, name.text, name.length, tool->found.count);
        VEC_PUSH(&tool->arena, &tool->found, load_class(tool, name));
    }
    return tool->found.items[string_map_get(&tool->indexes, name.text, name.length)];
}

// The printer must cope with whatever reads, so it writes to `sink`, if there is one.
static void judge(Tool *tool, const char *name, Bytes bytes, FILE *sink) {
    Arena arena = {0};
    Error error = {0};
    ClassFile file;
    bool reads = class_read(&file, &arena, bytes, &error);
    if (reads && sink) {
        class_print(&file, sink);
    }
    bool verifies = reads && class_verify(&file, &(ClassFinder){find_class, tool}, &error);
    printf("%s %s %.*s\n", name,
           verifies ? "ok"
           : reads  ? "verify"
                    : "format",
           (int)strcspn(error.message, "\n"), error.message);
    arena_free(&arena);
}

static uint32_t random_below(Tool *tool, size_t limit) {
    tool->random = tool->random * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((tool->random >> 33) % limit);
}

// Most of a class is text, where little can go wrong, so most changes go to the code and its frames.
static Bytes pick_region(Tool *tool, const ClassFile *file, Bytes bytes) {
    enum { HEADER = 8 };
    uint32_t choice = random_below(tool, 10);
    ClassCode code;
    Bytes frames;
    if (choice < 7 && file->methods.count &&
        class_method_code(file, &file->methods.items[random_below(tool, file->methods.count)], &code)) {
        return choice < 2 && class_attributes_find(file, &code.attributes, "StackMapTable", &frames)
                   ? frames
                   : code.instructions;
    }
    const uint8_t *start = choice % 2 ? bytes.data + HEADER : file->interfaces - HEADER;
    return (Bytes){start, (size_t)(bytes.data + bytes.size - start)};
}

static uint8_t mutate_byte(Tool *tool, uint8_t byte) {
    switch (random_below(tool, 4)) {
    case 0: return byte ^ 1 << random_below(tool, 8);
    case 1: return (uint8_t)(byte + random_below(tool, 9) - 4);
    case 2: return (uint8_t)random_below(tool, 10);
    default: return (uint8_t)random_below(tool, JVM_OP_COUNT + 1);
    }
}

static void judge_mutant(Tool *tool, const char *name, Bytes original, JarWriter *out, FILE *sink) {
    Arena arena = {0};
    ClassFile file;
    if (class_read(&file, &arena, original, &tool->error)) {
        size_t size = random_below(tool, 100) ? original.size : 1 + random_below(tool, original.size);
        uint8_t *copy = memcpy(malloc(size), original.data, size); // an exact fit, for ASan
        Bytes region = pick_region(tool, &file, original);
        size_t position = (size_t)(region.data - original.data) + random_below(tool, region.size);
        for (size_t end = position + 1 + !random_below(tool, 5); position < end && position < size; position++) {
            copy[position] = mutate_byte(tool, copy[position]);
        }
        jar_writer_add(out, name, (Bytes){copy, size}, JAR_STORED);
        judge(tool, name, (Bytes){copy, size}, sink);
        free(copy);
    }
    arena_free(&arena);
}

static void judge_all(Tool *tool, const JarReader *classes, uint64_t count, JarWriter *mutants) {
    FILE *sink = fopen("/dev/null", "w");
    for (uint64_t i = 0; i < count; i++) {
        Arena arena = {0};
        Bytes bytes;
        const char *name = jar_reader_entry(classes, i % classes->count).name;
        if (jar_reader_read(classes, i % classes->count, &arena, &bytes, &tool->error)) {
            if (mutants) {
                judge_mutant(tool, arena_printf(&arena, "%u/%s", (unsigned)i, name), bytes, mutants, sink);
            } else {
                judge(tool, name, bytes, NULL);
            }
        }
        arena_free(&arena);
    }
    fclose(sink);
}

int main(int argc, char **argv) {
    Tool tool = {0};
    JarReader classes;
    if ((argc != 3 && argc != 6) || !jar_reader_open(&tool.library, argv[1], &tool.error) ||
        !jar_reader_open(&classes, argv[2], &tool.error)) {
        return EXIT_FAILURE;
    }
    JarWriter *mutants = argc == 6 ? jar_writer_new(argv[5], NULL, &tool.error) : NULL;
    tool.random = mutants ? strtoull(argv[3], NULL, 10) : 0;
    judge_all(&tool, &classes, mutants ? strtoull(argv[4], NULL, 10) : classes.count, mutants);
    if ((mutants && !jar_writer_finish(mutants)) || tool.error.failed) {
        error_print(&tool.error, stderr);
    }
    jar_reader_close(&classes);
    jar_reader_close(&tool.library);
    arena_free(&tool.arena);
    return tool.error.failed;
}
