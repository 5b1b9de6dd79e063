// Ways to move within a function, and to leave one sideways.
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>

#define SEPARATE __attribute__((noipa))

// clang-format off
SEPARATE static int tables(int outer, unsigned char inner) {
    int x = outer * inner;
    switch (outer) {
    case -3: x += 11; // fall through
    case -2: x *= 3; break;
    case 0: return inner;
    case 1: x ^= 0x55; break;
    case 2:
        switch (inner & 7) {
        case 0: x += 1; break;
        case 1: x -= outer; break;
        case 2: x <<= 2; break;
        case 3: x /= 3; break;
        case 4: x = -x; break;
        case 5: x |= 64; break;
        case 6: x %= 5; break;
        case 7: x >>= 1; break;
        }
        break;
    case 4: x = tables(1, inner + 1); break;
    case 5: case 7: x--; break;
    case 1000: abort();
    default: x = 99;
    }
    return x;
}

// With no default, nothing bounds the index.
SEPARATE static int unchecked_table(int which, int x) {
    switch (which) {
    case 0: return x + 1;
    case 1: return x * 5;
    case 2: return x ^ 9;
    case 3: return x / 7;
    case 4: return x << 3;
    case 5: return ~x;
    default: __builtin_unreachable();
    }
}

SEPARATE static int unrolled_sum(const char *bytes, int count) {
    int sum = 0;
    switch (count % 5) {
        do {
    case 0: sum += bytes[--count];
    case 4: sum ^= bytes[--count];
    case 3: sum += 3 * bytes[--count];
    case 2: sum -= bytes[--count];
    case 1: sum = 2 * sum + bytes[--count];
        } while (count);
    }
    return sum;
}

SEPARATE static int by_address(const char *program) {
    static void *const labels[] = {&&stop, &&increment, &&square, &&repeat};
    int value = 0, repeats = 3;
    goto *labels[*program++];
increment: value++; goto *labels[*program++];
square: value *= value; goto *labels[*program++];
repeat: program -= repeats-- ? 3 : 0; goto *labels[*program++];
stop: return value;
}

SEPARATE static int by_offset(int start) {
    static const int offsets[] = {0, &&second - &&first, &&third - &&first};
    int value = 1;
    goto *(&&first + offsets[start]);
first: value += 10;
second: value *= 3;
third: return value;
}

SEPARATE static int by_variable(int count) {
    void *volatile resume = count % 2 ? &&odd : &&even;
    int value = 0;
next: if (count-- == 0) { return value; } goto *resume;
odd: value = value * 2 + 1; resume = &&even; goto next;
even: value *= 3; resume = &&odd; goto next;
}
// clang-format on

static jmp_buf outer;
static sigjmp_buf with_mask;
static void *builtin_buffer[5];

SEPARATE static int descend(jmp_buf target, int depth, int value) {
    if (depth == 0) {
        longjmp(target, value);
    }
    double kept = depth * 1.5;
    return descend(target, depth - 1, value) + (int)(kept * descend(target, 0, value));
}

SEPARATE static int catch_then_pass_on(int value) {
    jmp_buf inner;
    int caught = setjmp(inner);
    if (caught == 0) {
        descend(value % 2 ? inner : outer, 10, value);
    }
    longjmp(outer, caught + 100);
}

// Each level has its own buffer, and the jump skips the newer frames of the same function.
SEPARATE static int nested(jmp_buf *two_up, jmp_buf *one_up, int depth) {
    jmp_buf here;
    if (setjmp(here)) {
        return depth * 1000;
    }
    if (depth == 6) {
        longjmp(*two_up, 1);
    }
    return nested(one_up, &here, depth + 1) + 1;
}

static int escape_from_sort(const void *a, const void *b) { siglongjmp(with_mask, *(const int *)a + *(const int *)b); }
SEPARATE static void builtin_escape(void) { __builtin_longjmp(builtin_buffer, 1); }

SEPARATE static int builtin_catch(int value) {
    if (__builtin_setjmp(builtin_buffer)) {
        return value + 1;
    }
    builtin_escape();
    return 0;
}

SEPARATE static void sideways(int kept, double kept_real) {
    volatile int round = 0;
    int value = setjmp(outer);
    printf("setjmp %d %d %g\n", value, kept, kept_real);
    if (++round < 5) {
        catch_then_pass_on(round - 1);
    }
    int pair[] = {20, 22};
    if ((value = sigsetjmp(with_mask, 1)) == 0) {
        qsort(pair, 2, sizeof *pair, escape_from_sort);
    }
    printf("sideways %d %d %d\n", value, nested(NULL, NULL, 0), builtin_catch(kept));
}

int main(int argc, char **argv) {
    (void)argv;
    unsigned hash = 0;
    for (int i = 0; i < 2000; i++) {
        hash = hash * 31 + tables(i % 15 - 5, i) + unchecked_table(i % 6, i);
    }
    for (int count = 1; count < 14; count++) {
        hash = hash * 31 + unrolled_sum("jumping about", count);
    }
    printf("tables %u\n", hash);
    printf("goto %d %d %d %d %d\n", by_address("\1\2\3"), by_offset(0), by_offset(1), by_offset(2), by_variable(7));
    double real = argc * 2.5;
    sideways(argc + 6, real);
    printf("after %d %g\n", argc, real);
    return 0;
}
