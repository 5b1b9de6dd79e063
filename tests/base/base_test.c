// Arenas, vectors, maps, bit sets, byte I/O and errors.
#include "base/bitset.h"
#include "base/bytes.h"
#include "base/error.h"
#include "base/map.h"
#include "base/vec.h"
#include "support/unit.h"

static void allocations_are_zeroed_aligned_and_apart(void **state) {
    enum { COUNT = 400 };
    uint8_t *blocks[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        size_t size = i * i / 3; // from nothing to more than a chunk
        blocks[i] = arena_alloc(*state, size, 1);
        assert_int_equal((uintptr_t)blocks[i] % 8, 0);
        assert_true(size == 0 || (blocks[i][0] == 0 && memcmp(blocks[i], blocks[i] + 1, size - 1) == 0));
        memset(blocks[i], (int)i, size);
    }
    for (size_t i = 2; i < COUNT; i++) {
        assert_int_equal(blocks[i][0], (uint8_t)i);
        assert_int_equal(blocks[i][i * i / 3 - 1], (uint8_t)i);
    }
}

static void an_arena_holds_text_and_works_after_it_is_freed(void **state) {
    assert_string_equal(arena_string(*state, "abcdef", 3), "abc");
    assert_string_equal(arena_string(*state, NULL, 0), "");
    arena_free(*state);
    assert_string_equal(arena_printf(*state, "%s-%d", "x", 42), "x-42");
    assert_int_equal(strlen(arena_printf(*state, "%100000d", 1)), 100000);
}

static void a_vector_keeps_its_items_as_it_grows(void **state) {
    U32Vec vec = {0};
    VEC_EACH(item, &vec) {
        fail();
    }
    for (uint32_t i = 0; i < 5000; i++) {
        VEC_PUSH(*state, &vec, i * 3);
    }
    uint32_t seen = 0;
    VEC_EACH(item, &vec) {
        assert_int_equal(*item, 3 * seen++);
    }
    assert_int_equal(seen, 5000);
    assert_int_equal(VEC_POP(&vec), 4999 * 3);
    assert_int_equal(VEC_LAST(&vec), 4998 * 3);
}

static void a_sorted_vector_is_unsigned_and_has_no_repeats(void **state) {
    U32Vec vec = {0};
    const uint32_t values[] = {7, UINT32_MAX, 0, 7, 0x80000000, 0, 3};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        VEC_PUSH(*state, &vec, values[i]);
    }
    u32vec_sort_unique(&vec);
    const uint32_t sorted[] = {0, 3, 7, 0x80000000, UINT32_MAX};
    assert_int_equal(vec.count, COUNT_OF(sorted));
    assert_memory_equal(vec.items, sorted, sizeof sorted);
    assert_int_equal(u32vec_lower_bound(&vec, 3), 1);
    assert_int_equal(u32vec_lower_bound(&vec, 4), 2);
    vec.count--;
    assert_int_equal(u32vec_lower_bound(&vec, UINT32_MAX), vec.count);
}

static void maps_agree_with_an_array(void **state) {
    enum { KEYS = 3000 };
    uint32_t model[KEYS];
    memset(model, 0xff, sizeof model);
    IntMap ints = {0};
    StringMap strings = {0};
    uint32_t count = 0;
    for (uint32_t step = 0; step < 3 * KEYS; step++) {
        uint32_t key = hash_u64(step) % KEYS;
        char text[16];
        size_t length = (size_t)snprintf(text, sizeof text, "%.0u", key); // empty for 0
        assert_int_equal(int_map_get(&ints, (uint64_t)key << 40), model[key]);
        assert_int_equal(string_map_get(&strings, text, length), model[key]);
        count += model[key] == MAP_ABSENT;
        model[key] = step;
        int_map_put(*state, &ints, (uint64_t)key << 40, step);
        string_map_put(*state, &strings, text, length, step);
    }
    assert_int_equal(ints.count, count);
    assert_int_equal(strings.count, count);
}

static void bit_sets_work_across_words(void **state) {
    BitSet set = bitset_new(*state, 192);
    BitSet other = bitset_new(*state, 192);
    const uint32_t members[] = {0, 63, 64, 191};
    for (size_t i = 0; i < COUNT_OF(members); i++) {
        bitset_add(set, members[i]);
    }
    assert_false(bitset_intersects(set, other));
    assert_true(bitset_union(other, set));
    assert_false(bitset_union(other, set));
    assert_true(bitset_intersects(set, other));
    size_t seen = 0;
    BITSET_EACH(member, other) {
        assert_int_equal(member, members[seen++]);
    }
    assert_int_equal(seen, COUNT_OF(members));
    bitset_remove(set, 64);
    assert_false(bitset_has(set, 64));
    assert_int_equal(bitset_next(set, 64), 191);
    bitset_clear(set);
    assert_int_equal(bitset_next(set, 0), BITSET_END);
}

static void bytes_read_back_in_either_order(void **state) {
    ByteWriter writer = {.arena = *state};
    write_be(&writer, 0xff010203, 3);
    write_le(&writer, 0x8877665544332211, 8);
    write_bytes(&writer, "ab", 2);
    patch_be(&writer, 1, 0x0a0b, 2);
    assert_memory_equal(writer.data,
                        "\x01\x0a\x0b\x11\x22\x33\x44\x55\x66\x77\x88"
                        "ab",
                        13);
    ByteReader reader = {.bytes = writer_bytes(&writer)};
    assert_int_equal(read_le(&reader, 3), 0x0b0a01);
    assert_int_equal(read_be(&reader, 8), 0x1122334455667788);
    assert_int_equal(reader_remaining(&reader), 2);
}

static void a_read_past_the_end_gives_zero_and_is_remembered(void **state) {
    (void)state;
    ByteReader reader = {.bytes = {(const uint8_t *)"abc", 3}, .position = 1};
    assert_null(read_bytes(&reader, SIZE_MAX).data);
    assert_int_equal(read_be(&reader, 1), 0);
    assert_true(reader.overrun);
}

static void the_first_error_is_the_one_printed(void **state) {
    (void)state;
    Error error = {.file = "a.c", .line = 3};
    assert_false(FAIL(&error, "bad %d", 1));
    error_set(&error, "worse");
    char text[64] = "";
    FILE *out = fmemopen(text, sizeof text, "w");
    error_print(&error, out);
    error_print(&(Error){.message = "plain"}, out);
    fclose(out);
    assert_string_equal(text, "a.c:3: error: bad 1\nferry: error: plain\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        ARENA_TEST(allocations_are_zeroed_aligned_and_apart),
        ARENA_TEST(an_arena_holds_text_and_works_after_it_is_freed),
        ARENA_TEST(a_vector_keeps_its_items_as_it_grows),
        ARENA_TEST(a_sorted_vector_is_unsigned_and_has_no_repeats),
        ARENA_TEST(maps_agree_with_an_array),
        ARENA_TEST(bit_sets_work_across_words),
        ARENA_TEST(bytes_read_back_in_either_order),
        ARENA_TEST(a_read_past_the_end_gives_zero_and_is_remembered),
        ARENA_TEST(the_first_error_is_the_one_printed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
