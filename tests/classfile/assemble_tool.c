// Writes a JAR, named by its argument, whose main class prints what test_assembler.py expects.
#include "classfile/code.h"
#include "classfile/verify.h"
#include "jar/writer.h"

#define CLASS "démo/Main"

static void print(Code *code, const char *descriptor) {
    code_invoke(code, JOP_INVOKESTATIC, CLASS, "print", descriptor);
}

static bool add_printer(Arena *arena, ClassWriter *writer, const char *descriptor, JvmType type) {
    Code *code = code_new(arena, writer, ACC_STATIC, "print", descriptor);
    code_field(code, JOP_GETSTATIC, "java/lang/System", "out", "Ljava/io/PrintStream;");
    code_load(code, type, 0);
    code_invoke(code, JOP_INVOKEVIRTUAL, "java/io/PrintStream", "println", descriptor);
    code_op(code, JOP_RETURN);
    return code_finish(code);
}

// total += 3 + 2 + 1, with a scratch slot below the declared ones.
static bool add_constructor(Arena *arena, ClassWriter *writer) {
    Code *code = code_new(arena, writer, 0, "<init>", "(I)V");
    code_scratch_local(code, JTYPE_DOUBLE);
    uint32_t sum = code_declare_local(code, "J");
    CodeLabel loop = code_label(code);
    code_load(code, JTYPE_REFERENCE, 0);
    code_invoke(code, JOP_INVOKESPECIAL, OBJECT_CLASS, "<init>", "()V");
    code_long(code, 0);
    code_store(code, JTYPE_LONG, sum);
    code_bind(code, code_label(code));
    code_bind(code, loop);
    code_load(code, JTYPE_INT, 1);
    code_op(code, JOP_I2L);
    code_load(code, JTYPE_LONG, sum);
    code_op(code, JOP_LADD);
    code_store(code, JTYPE_LONG, sum);
    code_iinc(code, 1, -1);
    code_load(code, JTYPE_INT, 1);
    code_jump(code, JOP_IFGT, loop);
    code_load(code, JTYPE_REFERENCE, 0);
    code_load(code, JTYPE_LONG, sum);
    code_field(code, JOP_PUTFIELD, CLASS, "total", "J");
    code_op(code, JOP_RETURN);
    return code_finish(code);
}

static void print_constants(Code *code) {
    const int64_t numbers[] = {-1, -128, 32767, -40000, INT64_MIN};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        code_long(code, numbers[i]);
        code_int(code, (int32_t)numbers[i]);
        code_op(code, JOP_I2L);
        code_op(code, JOP_LADD);
        print(code, "(J)V");
    }
    code_float(code, 0x80000000);
    code_op(code, JOP_F2D);
    print(code, "(D)V");
    code_double(code, 0x400921fb54442d18);
    print(code, "(D)V");
}

// Throws from line 7, and prints where.
static void print_trace(Code *code) {
    CodeLabel handler = code_label(code);
    uint32_t start = code_size(code);
    code_line(code, 6);
    code_line(code, 7);
    code_int(code, -1);
    code_newarray(code, JARRAY_BYTE);
    code_op(code, JOP_RETURN);
    code_catch(code, start, code_size(code), handler, "java/lang/NegativeArraySizeException");
    code_line(code, 8);
    code_bind_handler(code, handler, "java/lang/RuntimeException");
    code_invoke(code, JOP_INVOKEVIRTUAL, THROWABLE_CLASS, "getStackTrace", "()[Ljava/lang/StackTraceElement;");
    code_int(code, 0);
    code_op(code, JOP_AALOAD);
    print(code, "(Ljava/lang/Object;)V");
}

static bool add_main(Arena *arena, ClassWriter *writer) {
    Code *code = code_new(arena, writer, ACC_PUBLIC | ACC_STATIC, "main", "([Ljava/lang/String;)V");
    print_constants(code);
    code_ldc(code, pool_latin1_string(&writer->pool, (Bytes){(const uint8_t *)"\0a\x80\xff", 4}));
    code_invoke(code, JOP_INVOKEINTERFACE, "java/lang/CharSequence", "chars", "()Ljava/util/stream/IntStream;");
    code_invoke(code, JOP_INVOKEINTERFACE, "java/util/stream/IntStream", "sum", "()I");
    code_op(code, JOP_I2L);
    print(code, "(J)V");
    code_string(code, "€😀");
    print(code, "(Ljava/lang/Object;)V");
    code_class_op(code, JOP_NEW, CLASS);
    code_op(code, JOP_DUP);
    code_int(code, 3);
    code_invoke(code, JOP_INVOKESPECIAL, CLASS, "<init>", "(I)V");
    code_field(code, JOP_GETFIELD, CLASS, "total", "J");
    print(code, "(J)V");
    print_trace(code);
    code_op(code, JOP_RETURN);
    return code_finish(code);
}

int main(int argc, char **argv) {
    Arena arena = {0};
    Error error = {0};
    ClassWriter *writer = class_writer_new(&arena, ACC_PUBLIC | ACC_SUPER, CLASS, OBJECT_CLASS);
    class_writer_source_file(writer, "demo.c");
    class_writer_interface(writer, "java/lang/Cloneable");
    class_writer_field(writer, ACC_PRIVATE, "total", "J");
    bool assembled = add_printer(&arena, writer, "(J)V", JTYPE_LONG) &&
                     add_printer(&arena, writer, "(D)V", JTYPE_DOUBLE) &&
                     add_printer(&arena, writer, "(Ljava/lang/Object;)V", JTYPE_REFERENCE) &&
                     add_constructor(&arena, writer) && add_main(&arena, writer);
    Bytes bytes = class_writer_finish(writer);
    JarWriter *jar = argc == 2 && assembled && class_verify_bytes(bytes, &error)
                         ? jar_writer_new(argv[1], "démo.Main", &error)
                         : NULL;
    if (jar) {
        jar_writer_add(jar, CLASS ".class", bytes, JAR_DEFLATED);
    }
    bool written = jar && jar_writer_finish(jar);
    fputs(error.message, stderr);
    arena_free(&arena);
    return !written;
}
