// The text form reads back, and the parser and the checker refuse what is wrong.
#include "ir/evaluate.h"
#include "ir/passes.h"
#include "ir/random.h"
#include "ir/support.h"

#define START                                                                                                          \
    "declare g helper writes ( i32 ) ( i32 i64 )\nfunction f function pure ( i32 ) ( )\nb0:\n%x = i32 param #0\n"

static const Shape shape = {.states = 4, .statements = 2, .variables = 8, .reach = 3};

static void text_reads_back(void **state) {
    for (uint32_t seed = 0; seed < 200; seed++) {
        IrFunction *fn = random_function(*state, shape, seed);
        if (seed % 2) {
            ir_simplify(fn);
            ir_straighten(fn);
        }
        const char *text = printed(*state, fn);
        IrFunction *copy = parsed(*state, text);
        Machine m = {.arena = *state};
        assert_string_equal(printed(*state, copy), text);
        assert_int_equal(behaviour(&m, copy, 4), behaviour(&m, fn, 4));
    }
}

static void a_copy_is_the_same_and_apart(void **state) {
    for (uint32_t seed = 0; seed < 50; seed++) {
        IrFunction *fn = random_function(*state, shape, seed);
        const char *text = printed(*state, fn);
        IrFunction *copy = ir_function_copy(*state, fn);
        ir_simplify(copy);
        ir_straighten(copy);
        assert_string_equal(printed(*state, fn), text);
        ir_simplify(fn);
        ir_straighten(fn);
        assert_string_equal(printed(*state, copy), printed(*state, fn));
    }
}

static void text_may_be_saved_in_any_way(void **state) {
    const IrFunction *fn =
        parsed(*state, "\xef\xbb\xbf; f\r\nfunction a.b.f helper pure ( ) ( )\r\n\r\nb0:\r\n\treturn ; x");
    assert_string_equal(fn->symbol.owner, "a.b");
    assert_string_equal(printed(*state, fn), "function a.b.f helper pure ( ) ( )\nb0:\n  return\n");
}

typedef struct {
    const char *text;
    unsigned line;
    const char *message;
} Refusal;

static void check_refusals(Arena *arena, const Refusal *refusals, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Error error = {0};
        assert_null(ir_parse(arena, refusals[i].text, &error));
        assert_string_equal(error.message, refusals[i].message);
        assert_int_equal(error.line, refusals[i].line);
    }
}

static void the_parser_names_the_line_and_the_cause(void **state) {
    static const Refusal refusals[] = {
        {"", 0, "expected a function"},
        {"b0:", 1, "expected 'declare' or 'function', not 'b0:'"},
        {"function f function loud ( ) ( )", 1, "expected an effect, not 'loud'"},
        {"function f function pure ( i32", 1, "expected a type"},
        {"function f function pure ( ) ( )\nreturn", 2, "expected a label, not 'return'"},
        {"function f function pure ( ) ( )\nb1:\nreturn", 3, "the entry, b0, is not defined"},
        {START "leap", 5, "expected an operation, not 'leap'"},
        {START "%x = i32 neg %x", 5, "'%x' is defined twice"},
        {START "%y = i32 neg %z\nreturn", 5, "'%z' is not defined"},
        {START "%y = i32 neg i32:4294967296\nreturn", 5, "4294967296 is out of range"},
        {START "%y = i32 neg 5\nreturn", 5, "expected a value, not '5'"},
        {START "%y = i32 load full %x", 5, "expected '#' and a number, not '%x'"},
        {START "call @h", 5, "'h' is not defined"},
        {START "jump -> b7", 5, "'b7' is not defined"},
        {START "jump -> b99999999", 5, "99999999 is out of range"},
        {START "%y = i32 phi", 5, "phis come first in a block"},
        {START "jump -> b1\nb1:", 6, "b1 is empty"},
        {START "return\nb1:\nreturn", 6, "b1 is unreachable"},
        {START "return\nb0:", 6, "'b0' is defined twice"},
        {START "jump -> b1\nb1:\n%y = i32 phi b1:%x\nreturn", 7, "a phi needs one argument for each predecessor of b1"},
    };
    check_refusals(*state, refusals, COUNT_OF(refusals));
}

static void the_checker_refuses_what_is_ill_formed(void **state) {
    static const Refusal refusals[] = {
        {START, 4, "in b0, 'param' can't end a block"},
        {START "return\nreturn", 5, "in b0, 'return' is out of place"},
        {START "return %x", 5, "in b0, 'return' has the wrong types"},
        {START "%y = i64 add %x %x\nreturn", 5, "in b0, 'add' has the wrong types"},
        {START "%y = i32 param #1\nreturn", 5, "in b0, 'param' has the wrong types"},
        {START "%y = i64 load u8 #0 %x\nreturn", 5, "in b0, 'load' has the wrong types"},
        {START "%y = f64 bitcast %x\nreturn", 5, "in b0, 'bitcast' has the wrong types"},
        {START "%y = i32 call @g\nreturn", 5, "in b0, 'call' has the wrong types"},
        {START "%y = i32 call @g %x\n%z = i32 result #1 %y\nreturn", 6, "in b0, 'result' has the wrong types"},
        {START "%y = i32 neg %y\nreturn", 5, "in b0, 'neg' uses a value that doesn't dominate it"},
        {START "branch eq %x %x -> b1 b2\nb1:\n%y = i32 neg %x\njump -> b2\nb2:\n%z = i32 neg %y\nreturn", 10,
         "in b2, 'neg' uses a value that doesn't dominate it"},
        {START "jump -> b1\nb1:\n%y = i32 phi b0:%y\nreturn", 7,
         "in b1, 'phi' uses a value that doesn't dominate its edge"},
        {START "jump -> b1\nb1:\n%y = i64 phi b0:%x\nreturn", 7, "in b1, 'phi' has the wrong types"},
        {START "jump -> b1\nb1:\n%y = i32 phi\nreturn", 7, "in b1, 'phi' needs one argument for each predecessor"},
        {START "jump -> b0", 5, "in b0, 'jump' has the wrong edges"},
        {START "branch eq %x %x -> b1 b1\nb1:\nreturn", 5, "in b0, 'branch' has the wrong edges"},
        {START "try -> b1 b2\nb1:\nreturn\nb2:\nreturn", 5, "in b0, 'try' has the wrong edges"},
        {START "switch %x -> b1 2:b2 1:b2\nb1:\nreturn\nb2:\nreturn", 5, "in b0, 'switch' has the wrong edges"},
    };
    check_refusals(*state, refusals, COUNT_OF(refusals));
}

// Puts one piece of the text in the place of another, or cuts the text short.
static const char *damage(Arena *arena, const char *text, uint64_t *seed) {
    uint32_t length = (uint32_t)strlen(text);
    const char *at = text + pick(seed, length);
    const char *piece = text + pick(seed, length);
    const char *const separators[] = {" \n", "\n", " :#%b"};
    const char *separator = separators[pick(seed, COUNT_OF(separators))];
    at += strcspn(at, separator);
    piece += strcspn(piece, separator);
    int size = *piece ? 1 + (int)strcspn(piece + 1, separator) : 0;
    const char *rest = *at && pick(seed, 10) ? at + 1 + strcspn(at + 1, separator) : "";
    return arena_printf(arena, "%.*s%.*s%s", (int)(at - text), text, size, piece, rest);
}

static void damaged_text_is_refused_or_sound(void **state) {
    uint32_t accepted = 0;
    for (uint64_t seed = 0, number = 0; number < 40; number++) {
        const char *text = printed(*state, random_function(*state, shape, number));
        for (int i = 0; i < 100; i++) {
            Error error = {0};
            const IrFunction *fn = ir_parse(*state, damage(*state, text, &seed), &error);
            assert_true(fn ? !error.failed && parsed(*state, printed(*state, fn)) : error.failed);
            accepted += fn != NULL;
        }
        arena_free(*state);
    }
    assert_in_range(accepted, 1, 1000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(text_reads_back),
        ARENA_TEST(a_copy_is_the_same_and_apart),
        ARENA_TEST(text_may_be_saved_in_any_way),
        ARENA_TEST(the_parser_names_the_line_and_the_cause),
        ARENA_TEST(the_checker_refuses_what_is_ill_formed),
        ARENA_TEST(damaged_text_is_refused_or_sound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
