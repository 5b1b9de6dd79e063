// Dominators and loops, against their definitions.
#include "ir/frequency.h"
#include "ir/random.h"
#include "ir/support.h"

static void visit(const IrFunction *fn, IrBlockId id, IrBlockId barred, bool *is_reached) {
    if (id != barred && !is_reached[id]) {
        is_reached[id] = true;
        VEC_EACH(succ, &ir_block(fn, id)->succs) {
            visit(fn, *succ, barred, is_reached);
        }
    }
}

static bool *reached_without(const IrFunction *fn, IrBlockId start, IrBlockId barred) {
    bool *is_reached = ARENA_ARRAY(fn->arena, bool, fn->blocks.count);
    visit(fn, start, barred, is_reached);
    return is_reached;
}

static IrFunction *random_graph(Arena *arena, uint32_t seed) {
    return random_function(arena, (Shape){.states = 1 + seed % 12, .variables = 4, .reach = 1 + seed % 5}, seed);
}

static void a_block_dominates_what_cannot_be_reached_without_it(void **state) {
    for (uint32_t seed = 0; seed < 300; seed++) {
        const IrFunction *fn = random_graph(*state, seed);
        IrDominators tree = ir_dominators(fn, *state);
        assert_int_equal(tree.order.count, fn->blocks.count);
        VEC_EACH(a, &tree.order) {
            const bool *is_reached = reached_without(fn, 0, *a);
            VEC_EACH(b, &tree.order) {
                assert_int_equal(ir_dominates(&tree, *a, *b), !is_reached[*b]);
            }
            IR_EACH_CHILD(at, &tree, *a) {
                assert_int_equal(tree.parent[tree.preorder[at]], *a);
            }
        }
        arena_free(*state);
    }
}

static bool reaches_back_edge(const IrFunction *fn, const IrDominators *tree, IrBlockId id, IrBlockId header) {
    const bool *is_reached = reached_without(fn, id, header);
    bool found = false;
    VEC_EACH(pred, &ir_block(fn, header)->preds) {
        found |= ir_dominates(tree, header, *pred) && (id == header || is_reached[*pred]);
    }
    return found;
}

static void a_loop_holds_what_reaches_its_back_edges(void **state) {
    for (uint32_t seed = 0; seed < 300; seed++) {
        const IrFunction *fn = random_graph(*state, seed);
        IrDominators tree = ir_dominators(fn, *state);
        IrProfile profile = ir_estimate_profile(fn, &tree, *state);
        VEC_EACH(header, &tree.order) {
            VEC_EACH(id, &tree.order) {
                assert_int_equal(ir_in_loop(&profile, *id, *header), reaches_back_edge(fn, &tree, *id, *header));
            }
        }
        arena_free(*state);
    }
}

static void inner_loops_are_hot_and_faults_are_cold(void **state) {
    const IrFunction *fn = parsed(*state, "function f function pure ( i32 ) ( )\n"
                                          "b0:\n %x = i32 param #0\n branch eq %x i32:0 -> b5 b1\n"
                                          "b1:\n jump -> b2\n"
                                          "b2:\n branch eq %x i32:1 -> b2 b3\n"
                                          "b3:\n branch eq %x i32:2 -> b1 b4\n"
                                          "b4:\n return\n"
                                          "b5:\n unreachable\n");
    IrDominators tree = ir_dominators(fn, *state);
    IrProfile profile = ir_estimate_profile(fn, &tree, *state);
    const uint64_t *frequency = profile.frequency;
    assert_int_equal(profile.outer[2], 1);
    assert_true(frequency[2] > frequency[1] && frequency[1] > frequency[0]);
    assert_true(frequency[4] <= frequency[0] && frequency[5] < frequency[4] / 100);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(a_block_dominates_what_cannot_be_reached_without_it),
        ARENA_TEST(a_loop_holds_what_reaches_its_back_edges),
        ARENA_TEST(inner_loops_are_hot_and_faults_are_cold),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
