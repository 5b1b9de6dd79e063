// The classes around the code: the main class, the targets of indirect calls, and the data.
// Data is held in string constants, which load faster than a resource and are shared by all guests.
#include "bytecode/module_state.h"

#define LOAD_DESCRIPTOR "(L" MEMORY_CLASS ";)V"
#define LINK_DESCRIPTOR "(I)Ljava/lang/Object;"

enum {
    // A run of zeros this long is left out, since memory starts as zeros.
    GAP = 64,
    PIECES_PER_CLASS = 400,
    BYTES_PER_CLASS = 4 << 20,
};

const char *inner_name(const Module *module, Arena *arena, char kind, uint32_t number) {
    return arena_printf(arena, "%s$%c%x", module->target->main_class, kind, number);
}

static void finish(Module *module, Code *code) {
    if (!code_finish(code)) {
        error_set(module->error, "the program has too much data or too many functions for a JAR");
    }
}

static void write_constructor(Module *module, OpenClass *open, const char *super_name, const uint32_t *args,
                              uint32_t count) {
    Code *code = code_new(&open->arena, open->writer, ACC_PUBLIC, "<init>", "()V");
    code_load(code, JTYPE_REFERENCE, 0);
    for (uint32_t i = 0; i < count; i++) {
        code_int(code, (int32_t)args[i]);
    }
    code_invoke(code, JOP_INVOKESPECIAL, super_name, "<init>",
                arena_printf(&open->arena, "(%.*s)V", (int)count, "IIIIIIII"));
    code_op(code, JOP_RETURN);
    finish(module, code);
}

static void construct(Code *code, const char *name) {
    code_class_op(code, JOP_NEW, name);
    code_op(code, JOP_DUP);
    code_invoke(code, JOP_INVOKESPECIAL, name, "<init>", "()V");
}

void module_add_target(Module *module, uint32_t address, IrFunction *adapter) {
    if (module->target->emits_source) {
        source_add_target(module, address, adapter);
        return;
    }
    OpenClass open = {0};
    class_open(module, &open, inner_name(module, &open.arena, 'T', address), FUNCTION_CLASS, 0);
    write_constructor(module, &open, FUNCTION_CLASS, NULL, 0);
    module_write_method(module, &open, adapter, true);
    class_close(module, &open);
    VEC_PUSH(module->arena, &module->targets, address);
}

static size_t count_zeros(Bytes bytes, size_t at) {
    size_t end = at;
    while (end < bytes.size && !bytes.data[end]) {
        end++;
    }
    return end - at;
}

void module_add_data(Module *module, uint32_t address, Bytes bytes) {
    for (size_t start = count_zeros(bytes, 0); start < bytes.size; start += count_zeros(bytes, start)) {
        size_t end = start;
        for (size_t zeros = 0; end + zeros < bytes.size && zeros < GAP && end - start < CLASS_LIMIT;
             zeros = count_zeros(bytes, end)) {
            end += zeros + 1;
        }
        Bytes piece = {bytes.data + start, end - start};
        piece.size = pool_latin1_fit(piece);
        VEC_PUSH(
            module->arena, &module->data,
            (DataPiece){address + (uint32_t)start, {arena_copy(module->arena, piece.data, piece.size), piece.size}});
        start += piece.size;
    }
}

uint32_t data_class_end(const Module *module, uint32_t first) {
    uint32_t end = first;
    for (size_t size = 0; end < module->data.count && end - first < PIECES_PER_CLASS && size < BYTES_PER_CLASS; end++) {
        size += module->data.items[end].bytes.size;
    }
    return end;
}

// Returns the index of the first piece that it leaves to another class.
static uint32_t write_data_class(Module *module, const char *name, uint32_t first) {
    OpenClass open = {0};
    class_open(module, &open, name, "java/lang/Object", 0);
    Code *code = code_new(&open.arena, open.writer, ACC_STATIC, "load", LOAD_DESCRIPTOR);
    uint32_t end = data_class_end(module, first);
    for (uint32_t i = first; i < end; i++) {
        DataPiece piece = module->data.items[i];
        code_load(code, JTYPE_REFERENCE, 0);
        code_int(code, (int32_t)piece.address);
        code_ldc(code, pool_latin1_string(&open.writer->pool, piece.bytes));
        code_invoke(code, JOP_INVOKEVIRTUAL, MEMORY_CLASS, "putLatin1", "(ILjava/lang/String;)V");
    }
    code_op(code, JOP_RETURN);
    finish(module, code);
    class_close(module, &open);
    return end;
}

static void write_load(Module *module, OpenClass *main) {
    Code *code = code_new(&main->arena, main->writer, ACC_PROTECTED, "load", LOAD_DESCRIPTOR);
    for (uint32_t first = 0, number = 0; first < module->data.count; number++) {
        const char *name = inner_name(module, &main->arena, 'D', number);
        first = write_data_class(module, name, first);
        code_load(code, JTYPE_REFERENCE, 1);
        code_invoke(code, JOP_INVOKESTATIC, name, "load", LOAD_DESCRIPTOR);
    }
    code_op(code, JOP_RETURN);
    finish(module, code);
}

// It returns an Object, so that verifying it loads none of the targets.
static void write_link_class(Module *module, const char *name, const uint32_t *addresses, uint32_t count) {
    OpenClass open = {0};
    class_open(module, &open, name, "java/lang/Object", 0);
    Code *code = code_new(&open.arena, open.writer, ACC_STATIC, "link", LINK_DESCRIPTOR);
    CodeLabel *labels = ARENA_ARRAY(&open.arena, CodeLabel, count + 1);
    for (uint32_t i = 0; i <= count; i++) {
        labels[i] = code_label(code);
    }
    code_load(code, JTYPE_INT, 0);
    code_switch(code, (const int32_t *)addresses, labels, count, labels[count]);
    for (uint32_t i = 0; i <= count; i++) {
        code_bind(code, labels[i]);
        i < count ? construct(code, inner_name(module, &open.arena, 'T', addresses[i]))
                  : code_op(code, JOP_ACONST_NULL);
        code_op(code, JOP_ARETURN);
    }
    finish(module, code);
    class_close(module, &open);
}

static void write_link(Module *module, OpenClass *main) {
    Code *code = code_new(&main->arena, main->writer, ACC_PROTECTED, "link", LINK_DESCRIPTOR);
    const U32Vec *targets = &module->targets;
    for (uint32_t first = 0; first < targets->count; first += TARGETS_PER_CLASS) {
        const char *name = inner_name(module, &main->arena, 'L', first / TARGETS_PER_CLASS);
        bool is_last = targets->count - first <= TARGETS_PER_CLASS;
        write_link_class(module, name, targets->items + first, is_last ? targets->count - first : TARGETS_PER_CLASS);
        CodeLabel next = code_label(code);
        if (!is_last) {
            code_load(code, JTYPE_INT, 1);
            code_int(code, (int32_t)targets->items[first + TARGETS_PER_CLASS]);
            code_jump(code, JOP_IF_ICMPGE, next);
        }
        code_load(code, JTYPE_INT, 1);
        code_invoke(code, JOP_INVOKESTATIC, name, "link", LINK_DESCRIPTOR);
        code_op(code, JOP_ARETURN);
        if (!is_last) {
            code_bind(code, next);
        }
    }
    finish(module, code);
}

static void write_main(Module *module, OpenClass *main) {
    Code *code = code_new(&main->arena, main->writer, ACC_PUBLIC | ACC_STATIC, "main", "([Ljava/lang/String;)V");
    construct(code, module->target->main_class);
    code_load(code, JTYPE_REFERENCE, 0);
    code_invoke(code, JOP_INVOKESTATIC, COMMAND_CLASS, "run", "(L" PROGRAM_CLASS ";[Ljava/lang/String;)V");
    code_op(code, JOP_RETURN);
    finish(module, code);
}

void module_finish(Module *module, const ProgramLayout *layout) {
    class_close(module, &module->code);
    class_close(module, &module->overflow);
    OpenClass main = {0};
    class_open(module, &main, module->target->main_class, PROGRAM_CLASS, ACC_PUBLIC);
    const uint32_t args[] = {layout->base,
                             layout->end,
                             layout->entry,
                             layout->text_start,
                             layout->text_end,
                             layout->program_headers,
                             layout->program_header_count,
                             layout->flags};
    if (module->target->emits_source) {
        source_write_main(module, &main.source, args, COUNT_OF(args));
    } else {
        write_constructor(module, &main, PROGRAM_CLASS, args, COUNT_OF(args));
        write_main(module, &main);
        write_load(module, &main);
        write_link(module, &main);
    }
    class_close(module, &main);
}
