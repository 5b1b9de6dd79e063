// program.c's classes as Java source. The targets of indirect calls are nested in the class that links them.
#include "bytecode/module_state.h"

enum {
    // javac allows a string one character fewer than a class file does.
    MAX_STRING = CLASS_LIMIT - 1,
    STRING_WIDTH = 100,
};

static SourceFile *open_inner(Module *module, OpenClass *open, char kind, uint32_t number) {
    class_open(module, open, inner_name(module, &open->arena, kind, number), "java/lang/Object", 0);
    return &open->source;
}

static void close_link_class(Module *module) {
    SourceFile *file = &module->link.source;
    const U32Vec *targets = &module->targets;
    source_line(file, 1, "static %s link(int address) {", source_class(file, "java/lang/Object"));
    source_line(file, 2, "switch (address) {");
    for (uint32_t i = (targets->count - 1) / TARGETS_PER_CLASS * TARGETS_PER_CLASS; i < targets->count; i++) {
        source_line(file, 3, "case 0x%x: return new T%x();", targets->items[i], targets->items[i]);
    }
    source_line(file, 3, "default: return null;");
    source_line(file, 2, "}");
    source_line(file, 1, "}");
    class_close(module, &module->link);
}

void source_add_target(Module *module, uint32_t address, IrFunction *adapter) {
    SourceFile *file = &module->link.source;
    if (!module->link.writer) {
        open_inner(module, &module->link, 'L', module->targets.count / TARGETS_PER_CLASS);
    }
    source_line(file, 1, "static final class T%x extends %s {", address, source_class(file, FUNCTION_CLASS));
    module_write_method(module, &module->link, adapter, true);
    source_line(file, 1, "}");
    source_line(file, 0, " ");
    VEC_PUSH(module->arena, &module->targets, address);
    if (module->targets.count % TARGETS_PER_CLASS == 0) {
        close_link_class(module);
    }
}

// A backslash is doubled, so none can start a Unicode escape. An octal escape is short unless a digit follows.
static int escape(char *out, size_t room, uint8_t byte, uint8_t next) {
    if (byte == '"' || byte == '\\' || byte == '\n') {
        return snprintf(out, room, "\\%c", byte == '\n' ? 'n' : byte);
    }
    return snprintf(out, room,
                    byte >= ' ' && byte <= '~'   ? "%c"
                    : next >= '0' && next <= '9' ? "\\%03o"
                                                 : "\\%o",
                    byte);
}

// javac joins the lines into one constant.
static void write_string(SourceFile *file, uint32_t address, Bytes bytes) {
    source_line(file, 2, "memory.putLatin1(0x%x,", address);
    for (size_t at = 0; at < bytes.size;) {
        char line[STRING_WIDTH + sizeof "\\377"];
        const char *join = at ? "+ " : "";
        for (size_t width = 0; width < STRING_WIDTH && at < bytes.size; at++) {
            width +=
                escape(line + width, sizeof line - width, bytes.data[at], at + 1 < bytes.size ? bytes.data[at + 1] : 0);
        }
        source_line(file, 4, "%s\"%s\"%s", join, line, at < bytes.size ? "" : ");");
    }
}

static void write_piece(SourceFile *file, DataPiece piece) {
    size_t first = piece.bytes.size < MAX_STRING ? piece.bytes.size : MAX_STRING;
    write_string(file, piece.address, (Bytes){piece.bytes.data, first});
    if (first < piece.bytes.size) {
        write_string(file, piece.address + MAX_STRING, (Bytes){piece.bytes.data + first, piece.bytes.size - first});
    }
}

static void write_load(Module *module, SourceFile *main) {
    source_line(main, 1, "protected void load(%s memory) {", source_class(main, MEMORY_CLASS));
    for (uint32_t at = 0, number = 0; at < module->data.count; number++) {
        OpenClass open = {0};
        SourceFile *file = open_inner(module, &open, 'D', number);
        source_line(file, 1, "static void load(%s memory) {", source_class(file, MEMORY_CLASS));
        for (uint32_t end = data_class_end(module, at); at < end; at++) {
            write_piece(file, module->data.items[at]);
        }
        source_line(file, 1, "}");
        source_line(main, 2, "%s.load(memory);", source_class(main, file->name));
        class_close(module, &open);
    }
    source_line(main, 1, "}");
}

static void write_link(Module *module, SourceFile *main) {
    const U32Vec *targets = &module->targets;
    source_line(main, 1, "protected %s link(int address) {", source_class(main, "java/lang/Object"));
    for (uint32_t first = 0; first < targets->count; first += TARGETS_PER_CLASS) {
        const char *name = source_class(main, inner_name(module, main->arena, 'L', first / TARGETS_PER_CLASS));
        if (targets->count - first <= TARGETS_PER_CLASS) {
            source_line(main, 2, "return %s.link(address);", name);
        } else {
            source_line(main, 2, "if (address - 0x%xL < 0) return %s.link(address);",
                        targets->items[first + TARGETS_PER_CLASS], name);
        }
    }
    source_line(main, 1, "}");
}

void source_write_main(Module *module, SourceFile *main, const uint32_t *args, uint32_t count) {
    if (module->link.writer) {
        close_link_class(module);
    }
    const char *name = source_class(main, main->name);
    const char *list = "";
    for (uint32_t i = 0; i < count; i++) {
        list = arena_printf(main->arena, "%s%s%#x", list, i ? ", " : "", args[i]);
    }
    source_line(main, 1, "public %s() {", name);
    source_line(main, 2, "super(%s);", list);
    source_line(main, 1, "}");
    source_line(main, 0, " ");
    source_line(main, 1, "public static void main(%s[] arguments) {", source_class(main, "java/lang/String"));
    source_line(main, 2, "%s.run(new %s(), arguments);", source_class(main, COMMAND_CLASS), name);
    source_line(main, 1, "}");
    source_line(main, 0, " ");
    write_load(module, main);
    source_line(main, 0, " ");
    write_link(module, main);
}
