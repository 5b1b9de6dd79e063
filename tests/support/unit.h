// cmocka, and tests that each get a fresh arena as their state.
#pragma once

#include "base/arena.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

static inline int unit_setup(void **state) {
    *state = calloc(1, sizeof(Arena));
    return *state == NULL;
}

static inline int unit_teardown(void **state) {
    arena_free(*state);
    free(*state);
    return 0;
}

#define ARENA_TEST(test) cmocka_unit_test_setup_teardown(test, unit_setup, unit_teardown)
