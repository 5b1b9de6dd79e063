// Splitting and flattening keep what random functions do, and no method comes out too big for HotSpot to compile.
#include "bytecode/flatten.h"
#include "bytecode/lower.h"
#include "bytecode/module.h"
#include "classfile/reader.h"
#include "classfile/verify.h"
#include "ir/evaluate.h"
#include "ir/random.h"
#include "ir/support.h"

static const uint32_t limits[] = {150, 400, 1200, 3000, 6000};

static const Shape shapes[] = {
    {.states = 30, .statements = 4, .variables = 8, .reach = 3},
    {.states = 60, .statements = 3, .variables = 12, .reach = 6, .forward_only = true},
    {.states = 300, .statements = 1, .variables = 8, .reach = 300, .shuffle = 2},
    {.states = 80, .statements = 5, .variables = 16, .reach = 1, .cases = 100},
    {.states = 400, .statements = 1, .variables = 4, .reach = 1, .cases = 3000},
    {.states = 12, .statements = 20, .variables = 300, .reach = 12, .shuffle = 70},
    {.states = 1, .statements = 1500, .variables = 16, .reach = 1, .forward_only = true},
    {.states = 1, .statements = 1000, .variables = 400, .reach = 1},
};

// More seeds make a longer search.
static uint32_t count_cases(void) {
    const char *seeds = getenv("FERRY_SEEDS");
    return (seeds ? (uint32_t)strtoul(seeds, NULL, 10) : 1) * COUNT_OF(shapes) * COUNT_OF(limits);
}

static uint32_t limit_of(uint32_t number) { return limits[number / COUNT_OF(shapes) % COUNT_OF(limits)]; }

static IrFunction *function_of(Arena *arena, uint32_t number) {
    return random_function(arena, shapes[number % COUNT_OF(shapes)], number);
}

static void name_part(void *context, IrSymbol *part) {
    Machine *m = context;
    part->name = arena_printf(m->arena, "part%u", m->parts.count);
}

// The part's arena won't last, so the machine gets a copy, by way of text.
static void take_part(void *context, IrFunction *part) {
    Machine *m = context;
    assert_sound(part, part->symbol.name);
    machine_add_part(m, parsed(m->arena, printed(m->arena, part)));
}

// As in the back end, flattening comes after results are lowered.
static void flatten(Machine *m, IrFunction *fn, uint32_t limit) {
    VEC_EACH(part, &m->parts) {
        lower_results((IrFunction *)*part);
    }
    lower_results(fn);
    flatten_function(fn, limit, &(PartSink){name_part, take_part, m});
    assert_sound(fn, "flattened");
    assert_in_range(estimate_total_size(fn), 1, 150);
}

static void check_behaviour(bool outlines) {
    for (uint32_t number = 0; number < count_cases(); number++) {
        Arena arena = {0};
        Machine m = {.arena = &arena};
        IrFunction *fn = function_of(&arena, number);
        uint64_t with_all_results = behaviour(&m, fn, fn->symbol.results.count);
        uint64_t with_first_result = behaviour(&m, fn, 1);
        ir_simplify(fn);
        ir_remove_dead(fn);
        ir_straighten(fn);
        if (outlines) {
            split_function(fn, limit_of(number), &(PartSink){name_part, take_part, &m});
            assert_sound(fn, "split");
        }
        if (behaviour(&m, fn, fn->symbol.results.count) != with_all_results) {
            fail_msg("splitting changes function %u", number);
        }
        flatten(&m, fn, limit_of(number));
        if (behaviour(&m, fn, 1) != with_first_result) {
            fail_msg("flattening changes function %u", number);
        }
        arena_free(&arena);
    }
}

static void outlining_keeps_behaviour(void **state) {
    (void)state;
    check_behaviour(true);
}

static void flattening_keeps_behaviour(void **state) {
    (void)state;
    check_behaviour(false);
}

static void check_class(void *context, const char *name, Bytes bytes, const U32Vec *positions) {
    (void)positions;
    Error error = {0};
    ClassFile file;
    if (!class_verify_bytes(bytes, &error) || !class_read(&file, context, bytes, &error)) {
        fail_msg("%s: %s", name, error.message);
        return;
    }
    VEC_EACH(method, &file.methods) {
        ClassCode code;
        assert_true(class_method_code(&file, method, &code));
        assert_in_range(code.instructions.size, 1, HUGE_METHOD - 1);
    }
}

static void compile(IrFunction *fn, uint32_t limit) {
    Error error = {0};
    BytecodeTarget target = {.main_class = "Main", .memory_base = 0x400000, .method_limit = limit};
    Module *module = module_new(fn->arena, &target, (ClassSink){check_class, fn->arena}, &error);
    fn->symbol.owner = module_new_code_class(module);
    module_optimize(module, fn);
    module_add_function(module, fn);
    module_add_target(module, 0, parsed(fn->arena, "function call function pure ( ) ( )\nb0:\nreturn"));
    module_finish(module, &(ProgramLayout){0});
    assert_string_equal(error.message, "");
}

static void no_method_is_huge(void **state) {
    for (uint32_t number = 0; number < count_cases(); number++) {
        compile(function_of(*state, number), limit_of(number));
        arena_free(*state);
    }
}

static void a_limit_that_is_too_high_is_made_good(void **state) {
    for (uint32_t number = 0; number < COUNT_OF(shapes); number++) {
        compile(function_of(*state, number), 12000);
        arena_free(*state);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(outlining_keeps_behaviour),
        cmocka_unit_test(flattening_keeps_behaviour),
        ARENA_TEST(no_method_is_huge),
        ARENA_TEST(a_limit_that_is_too_high_is_made_good),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
