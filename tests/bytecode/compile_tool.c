// compile_tool RUNTIME_JAR OUTPUT LIMIT FILE...: makes a program of functions in the IR's text form.
// They belong to Main$C0. The last is the entry, and has the parameters of an indirect call's target.
#include "bytecode/module.h"
#include "classfile/verify.h"
#include "ir/text.h"
#include "jar/writer.h"

#include <stdlib.h>

enum { BASE = 0x400000, SIZE = 0x10000 };

typedef struct {
    Arena arena;
    Error error;
    JarWriter *jar;
} Output;

static void take_class(void *context, const char *name, Bytes file, const U32Vec *positions) {
    (void)positions;
    Output *out = context;
    class_verify_bytes(file, &out->error);
    jar_writer_add(out->jar, arena_printf(&out->arena, "%s.class", name), file, JAR_STORED);
}

static IrFunction *read_function(Arena *arena, const char *path) {
    Error error = {.file = path};
    char *text = NULL;
    size_t size = 0;
    FILE *file = fopen(path, "r");
    IrFunction *fn = file && getdelim(&text, &size, 0, file) > 0 ? ir_parse(arena, text, &error) : NULL;
    free(text);
    if (!fn) {
        error_set(&error, "cannot read it");
        error_print(&error, stderr);
        exit(1);
    }
    fclose(file);
    return fn;
}

int main(int count, char **args) {
    Output out = {0};
    out.jar = count > 4 ? jar_writer_new(args[2], "Main", &out.error) : NULL;
    if (!out.jar) {
        return 2;
    }
    BytecodeTarget target = {.main_class = "Main", .memory_base = BASE, .passes.check = true};
    target.method_limit = (uint32_t)strtoul(args[3], NULL, 10);
    Module *module = module_new(&out.arena, &target, (ClassSink){take_class, &out}, &out.error);
    jar_writer_add_classes(out.jar, args[1]);
    module_new_code_class(module);
    for (int i = 4; i < count - 1; i++) {
        module_add_function(module, read_function(&out.arena, args[i]));
    }
    module_add_target(module, BASE, read_function(&out.arena, args[count - 1]));
    module_finish(module, &(ProgramLayout){BASE, BASE + SIZE, BASE, BASE, BASE + 4, BASE, 0, 0});
    bool written = jar_writer_finish(out.jar);
    if (!written) {
        error_print(&out.error, stderr);
    }
    arena_free(&out.arena);
    return !written;
}
