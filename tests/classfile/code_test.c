// The assembler and the constant pool, read back through the reader and the verifier.
#include "classfile/code.h"
#include "classfile/instruction.h"
#include "classfile/verify.h"
#include "support/unit.h"

static ClassWriter *new_class(Arena *arena) {
    return class_writer_new(arena, ACC_PUBLIC | ACC_SUPER, "p/T", OBJECT_CLASS);
}

static ClassFile read_back(Arena *arena, const ClassWriter *writer) {
    ClassFile file;
    Error error = {0};
    if (!class_read(&file, arena, class_writer_finish(writer), &error) || !class_verify(&file, NULL, &error)) {
        fail_msg("%s", error.message);
    }
    return file;
}

// Finishes the class's only method.
static ClassCode finish(Arena *arena, ClassWriter *writer, Code *code) {
    assert_true(code_finish(code));
    ClassFile file = read_back(arena, writer);
    ClassCode result;
    assert_true(class_method_code(&file, &file.methods.items[0], &result));
    return result;
}

#define ASSERT_TAKES(size, code, call)                                                                                 \
    do {                                                                                                               \
        uint32_t before = code_size(code);                                                                             \
        call;                                                                                                          \
        assert_int_equal(code_size(code) - before, size);                                                              \
    } while (0)

static void constants_take_their_shortest_form(void **state) {
    ClassWriter *writer = new_class(*state);
    Code *code = code_new(*state, writer, ACC_STATIC, "m", "()V");
    const int32_t sizes[][2] = {{-1, 1}, {5, 1}, {6, 2}, {-128, 2}, {128, 3}, {-32768, 3}, {32768, 2}};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        ASSERT_TAKES(sizes[i][1], code, code_int(code, sizes[i][0]));
    }
    ASSERT_TAKES(1, code, code_long(code, 1));
    ASSERT_TAKES(2, code, code_long(code, -1));
    ASSERT_TAKES(1, code, code_float(code, 0x40000000));
    ASSERT_TAKES(2, code, code_float(code, 0x80000000));
    ASSERT_TAKES(3, code, code_double(code, 0x8000000000000000));
    for (uint32_t i = 0; i < 256; i++) {
        pool_number(&writer->pool, CONSTANT_INTEGER, i);
    }
    ASSERT_TAKES(3, code, code_int(code, INT32_MIN));
    code_op(code, JOP_RETURN);
    assert_int_equal(finish(*state, writer, code).max_stack, 16);
}

static void locals_take_their_shortest_form(void **state) {
    ClassWriter *writer = new_class(*state);
    Code *code = code_new(*state, writer, ACC_STATIC, "m", "(IJ)V");
    ASSERT_TAKES(1, code, code_load(code, JTYPE_LONG, 1));
    ASSERT_TAKES(2, code, code_store(code, JTYPE_LONG, 255));
    ASSERT_TAKES(2, code, code_load(code, JTYPE_LONG, 255));
    ASSERT_TAKES(4, code, code_store(code, JTYPE_LONG, 256));
    ASSERT_TAKES(3, code, code_iinc(code, 0, -128));
    ASSERT_TAKES(6, code, code_iinc(code, 0, 128));
    code_op(code, JOP_RETURN);
    code_reserve_stack(code, 9);
    ClassCode result = finish(*state, writer, code);
    assert_int_equal(result.max_locals, 258);
    assert_int_equal(result.max_stack, 9);
}

static void check_switch(Arena *arena, const int32_t keys[3], uint32_t padding, JvmOp expected) {
    ClassWriter *writer = new_class(arena);
    Code *code = code_new(arena, writer, ACC_STATIC, "m", "(I)V");
    CodeLabel labels[] = {code_label(code), code_label(code), code_label(code), code_label(code)};
    for (uint32_t i = 0; i < padding; i++) {
        code_op(code, JOP_NOP);
    }
    code_load(code, JTYPE_INT, 0);
    code_switch(code, keys, labels, 3, labels[3]);
    uint32_t first = code_size(code);
    for (size_t i = 0; i < COUNT_OF(labels); i++) {
        code_bind(code, labels[i]);
        code_op(code, JOP_RETURN);
    }
    JvmInstruction instruction;
    assert_true(jvm_decode(finish(arena, writer, code).instructions, padding + 1, &instruction));
    assert_int_equal(instruction.op, expected);
    assert_int_equal(instruction.operand, first + 3);
    uint32_t matched = 0;
    for (uint32_t i = 0; i < instruction.case_count; i++) {
        JvmCase entry = jvm_case(&instruction, i);
        assert_int_equal(entry.target - first, entry.key == keys[matched] ? matched++ : 3);
    }
    assert_int_equal(matched, 3);
}

static void a_switch_is_a_table_when_a_third_full(void **state) {
    for (uint32_t padding = 0; padding < 4; padding++) {
        check_switch(*state, (int32_t[]){-4, 0, 4}, padding, JOP_TABLESWITCH);
        check_switch(*state, (int32_t[]){-4, 0, 5}, padding, JOP_LOOKUPSWITCH);
        check_switch(*state, (int32_t[]){INT32_MAX - 3, INT32_MAX - 2, INT32_MAX}, padding, JOP_TABLESWITCH);
        check_switch(*state, (int32_t[]){INT32_MIN, 0, INT32_MAX}, padding, JOP_LOOKUPSWITCH);
    }
}

static void a_method_with_too_long_a_jump_is_not_added(void **state) {
    for (uint32_t distance = INT16_MAX; distance <= INT16_MAX + 1; distance++) {
        ClassWriter *writer = new_class(*state);
        Code *code = code_new(*state, writer, ACC_STATIC, "m", "()V");
        CodeLabel end = code_label(code);
        code_jump(code, JOP_GOTO, end);
        while (code_size(code) < distance) {
            code_op(code, JOP_NOP);
        }
        code_bind(code, end);
        code_op(code, JOP_RETURN);
        assert_int_equal(code_finish(code), distance == INT16_MAX);
        assert_int_equal(read_back(*state, writer).methods.count, distance == INT16_MAX);
    }
}

static void a_rewound_pool_is_as_it_was(void **state) {
    ClassWriter *plain = new_class(*state);
    ClassWriter *rewound = new_class(*state);
    uint32_t count = pool_count(&rewound->pool);
    for (uint64_t i = 0; i < 40000; i++) {
        pool_number(&rewound->pool, CONSTANT_LONG, i);
    }
    assert_int_equal(pool_count(&rewound->pool), count + 80000);
    pool_rewind(&rewound->pool, count);
    assert_int_equal(pool_number(&rewound->pool, CONSTANT_LONG, 77), pool_number(&plain->pool, CONSTANT_LONG, 77));
    assert_int_equal(pool_class(&rewound->pool, "p/T"), rewound->this_class);
    Bytes expected = class_writer_finish(plain);
    Bytes actual = class_writer_finish(rewound);
    assert_int_equal(actual.size, expected.size);
    assert_memory_equal(actual.data, expected.data, expected.size);
}

static void any_text_becomes_valid_modified_utf8(void **state) {
    const char *const cases[][2] = {
        {"é€", "é€"},
        {"\xf0\x9f\x98\x80", "\xed\xa0\xbd\xed\xb8\x80"},
        {"\xe9t\xe9", "été"},
        {"\xc0\xaf", "À¯"},
        {"\xe2\x82", "â\xc2\x82"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ClassWriter *writer = new_class(*state);
        uint32_t index = pool_utf8(&writer->pool, cases[i][0]);
        ClassFile file = read_back(*state, writer);
        assert_true(utf8_is(class_utf8(&file, index), cases[i][1]));
    }
}

static void the_longest_latin1_string_fits(void **state) {
    Bytes zeros = {arena_alloc(*state, 40000, 1), 40000};
    zeros.size = pool_latin1_fit(zeros);
    assert_int_equal(zeros.size, CLASS_LIMIT / 2);
    ClassWriter *writer = new_class(*state);
    uint32_t index = pool_latin1_string(&writer->pool, zeros);
    ClassFile file = read_back(*state, writer);
    assert_int_equal(class_text(&file, index).length, CLASS_LIMIT - 1);
}

static void the_verifier_names_a_scratch_local_read_after_a_label(void **state) {
    ClassWriter *writer = new_class(*state);
    Code *code = code_new(*state, writer, ACC_STATIC, "m", "()I");
    uint32_t slot = code_scratch_local(code, JTYPE_INT);
    CodeLabel next = code_label(code);
    code_int(code, 1);
    code_store(code, JTYPE_INT, slot);
    code_jump(code, JOP_GOTO, next);
    code_bind(code, next);
    code_load(code, JTYPE_INT, slot);
    code_op(code, JOP_IRETURN);
    assert_true(code_finish(code));
    Error error = {0};
    assert_false(class_verify_bytes(class_writer_finish(writer), &error));
    assert_string_equal(error.message, "p/T.m()I at 5: local 0 holds nothing usable");
}

static const ClassFile *find_parent(void *context, Utf8 name) { return utf8_is(name, "p/T") ? context : NULL; }

static const char *inheritance_problem(Arena *arena, uint32_t class_access, uint32_t method_access, const char *child) {
    ClassWriter *writers[] = {class_writer_new(arena, class_access, "p/T", OBJECT_CLASS),
                              class_writer_new(arena, 0, child, "p/T")};
    class_writer_method(writers[0], method_access | ACC_NATIVE, "m", "()V", (Bytes){0});
    class_writer_method(writers[1], ACC_PUBLIC | ACC_NATIVE, "m", "()V", (Bytes){0});
    ClassFile files[2] = {read_back(arena, writers[0])};
    Error *error = ARENA_NEW(arena, Error);
    assert_true(class_read(&files[1], arena, class_writer_finish(writers[1]), error));
    class_verify(&files[1], &(ClassFinder){find_parent, files}, error);
    return error->message;
}

static void what_is_final_stays_final(void **state) {
    assert_string_equal(inheritance_problem(*state, ACC_FINAL, 0, "p/U"),
                        "p/U: its superclass is final or an interface");
    assert_string_equal(inheritance_problem(*state, 0, ACC_FINAL, "p/U"), "p/U: m overrides a final method");
    assert_string_equal(inheritance_problem(*state, 0, ACC_FINAL, "q/U"), "");
    assert_string_equal(inheritance_problem(*state, 0, ACC_FINAL | ACC_PRIVATE, "p/U"), "");
    assert_string_equal(inheritance_problem(*state, 0, 0, "p/T"), "p/T: it is its own superclass");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(constants_take_their_shortest_form),
        ARENA_TEST(locals_take_their_shortest_form),
        ARENA_TEST(a_switch_is_a_table_when_a_third_full),
        ARENA_TEST(a_method_with_too_long_a_jump_is_not_added),
        ARENA_TEST(a_rewound_pool_is_as_it_was),
        ARENA_TEST(any_text_becomes_valid_modified_utf8),
        ARENA_TEST(the_longest_latin1_string_fits),
        ARENA_TEST(the_verifier_names_a_scratch_local_read_after_a_label),
        ARENA_TEST(what_is_final_stays_final),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
