// The passes, on the examples in passes/ and against the evaluator.
// An example is "; pass:" and the names of passes, a function, "; gives", and the function as it is then printed.
#include "ir/evaluate.h"
#include "ir/passes.h"
#include "ir/random.h"
#include "ir/support.h"

#include <glob.h>

static const IrPass passes[] = {
    {"simplify", ir_simplify, false},
    {"webs", ir_remove_phi_webs, false},
    {"dead", ir_remove_dead, false},
    {"straighten", ir_straighten, false},
};

static void run_pass(IrFunction *fn, const char *name) {
    for (size_t i = 0; i < COUNT_OF(passes); i++) {
        if (strcmp(passes[i].name, name) == 0) {
            passes[i].run(fn);
            assert_sound(fn, name);
            return;
        }
    }
    fail_msg("there is no pass '%s'", name);
}

static void check_example(Arena *arena, const char *path) {
    static const char heading[] = "; pass: ";
    static const char divider[] = "; gives\n";
    char text[8192] = {0};
    FILE *file = fopen(path, "r");
    assert_in_range(fread(text, 1, sizeof text - 1, file), sizeof heading, sizeof text - 2);
    fclose(file);
    char *expected = strstr(text, divider);
    assert_non_null(expected);
    *expected = 0;
    IrFunction *fn = parsed(arena, text);
    text[strcspn(text, "\n")] = 0;
    for (char *names = text + strlen(heading); names;) {
        run_pass(fn, strsep(&names, " "));
    }
    if (strcmp(printed(arena, fn), expected + strlen(divider)) != 0) {
        fail_msg("%s gives\n%s", path, printed(arena, fn));
    }
}

static void examples_give_what_they_say(void **state) {
    glob_t found;
    assert_int_equal(glob("tests/ir/passes/*.ir", 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        check_example(*state, found.gl_pathv[i]);
    }
    globfree(&found);
}

static void passes_keep_behaviour(void **state) {
    Arena *arena = *state;
    const char *seeds = getenv("FERRY_SEEDS");
    uint32_t count = 1500 * (seeds ? (uint32_t)strtoul(seeds, NULL, 10) : 1);
    for (uint32_t seed = 0; seed < count; seed++) {
        Shape shape = {1 + seed % 9, 1 + seed % 7, 8, 4, seed % 4 == 0, 0, seed % 2 * 2};
        Machine m = {.arena = arena};
        IrFunction *fn = random_function(arena, shape, seed);
        assert_sound(fn, "made");
        uint64_t before = behaviour(&m, fn, fn->symbol.results.count);
        for (size_t i = 0; i < 2 * COUNT_OF(passes); i++) {
            const char *name = passes[i % COUNT_OF(passes)].name;
            run_pass(fn, name);
            if (behaviour(&m, fn, fn->symbol.results.count) != before) {
                fail_msg("'%s' changes function %u", name, seed);
            }
        }
        arena_free(arena);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {ARENA_TEST(examples_give_what_they_say), ARENA_TEST(passes_keep_behaviour)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
