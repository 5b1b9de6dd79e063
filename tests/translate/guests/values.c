// Wide integers, floating point, thread-local and atomic variables, and the library code behind them.
#include <errno.h>
#include <math.h>
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

_Thread_local int initialised = 17;
_Thread_local long long zeroed[3];
static uint64_t seed = 1;

static uint64_t next_random(void) {
    seed = seed * 6364136223846793005U + 1442695040888963407U;
    return (seed ^ seed >> 32) >> (seed >> 58);
}

static void wide_integers(void) {
    uint64_t sums[5] = {0};
    for (int i = 0; i < 5000; i++) {
        uint64_t a = i % 2 ? next_random() : -next_random();
        uint64_t b = next_random() | 1;
        int64_t product = 0;
        sums[0] += a / b + a % b + (uint64_t)((int64_t)a / (int64_t)(b >> 1 | 1));
        sums[1] += (a << i % 64) ^ (a >> i % 61) ^ (uint64_t)((int64_t)a >> i % 59) ^ (a << 13 | a >> 51);
        sums[2] += (a < b) + 2 * ((int64_t)a < (int64_t)b) + 4 * __builtin_mul_overflow((int64_t)a, i, &product);
        sums[3] += __builtin_popcountll(a) + __builtin_clzll(b) + __builtin_bswap64(a - b);
        sums[4] +=
            (uint64_t)((double)a / 3) + (uint64_t)(int64_t)((float)(int64_t)a / 5) + (uint32_t)(double)(uint32_t)a;
    }
    printf("wide %llx %llx %llx %llx %llx\n", sums[0], sums[1], sums[2], sums[3], sums[4]);
}

static void reals(void) {
    static const char *const texts[] = {"0.1", "-2.5", "1e-320", "123456789.125", "1e300", "-0", "0x1.8p1"};
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
        double x = strtod(texts[i], NULL);
        double size = fabs(x);
        printf("real %a %.17g %a %a %a %a", x, x, sin(x), exp(-size), log(size), pow(size, 0.3));
        printf(" %a %a %a %a %a\n", floor(x), rint(x), fmod(x, 0.7), (double)cosf((float)atan(x)), cbrt(x));
    }
    volatile double zero = 0;
    double nan = zero / zero;
    printf("nan %d %d %d %d %g %g\n", isnan(nan), nan == nan, nan < 1, isunordered(nan, 1), fmax(nan, 2), -1 / zero);
}

static void variables(void) {
    int *volatile pointer = &initialised;
    *pointer += 5;
    zeroed[2] += 1LL << 40;
    errno = 0;
    long clamped = strtol("99999999999", NULL, 10);
    printf("local %d %lld %lld %ld %d\n", initialised, zeroed[0], zeroed[2], clamped, errno == ERANGE);

    static atomic_int word = 5;
    static atomic_uchar bytes[4];
    int expected = 4;
    int first = atomic_compare_exchange_strong(&word, &expected, 9);
    int second = atomic_compare_exchange_strong(&word, &expected, 9);
    int before = atomic_fetch_or(&word, 6);
    atomic_fetch_sub(&bytes[2], 3);
    printf("atomic %d %d %d %d %d %d\n", first, second, before, word, bytes[1], bytes[2]);
}

static int sign(int x) { return (x > 0) - (x < 0); }

// Every alignment and overlap, as a translator may replace these functions.
static void strings(void) {
    unsigned hash = 0;
    for (int i = 0; i < 3000; i++) {
        char a[200];
        char b[200] = {0};
        size_t from = i % 9;
        size_t to = i / 9 % 9;
        size_t size = next_random() % 150;
        for (size_t k = 0; k < sizeof a; k++) {
            a[k] = (char)((k * 7 + i) % 255 + 1);
        }
        a[sizeof a - 1] = 0;
        memcpy(b + to, a + from, size);
        b[to + size / 2] ^= (char)(i % 3 ? 0 : 0x80);
        hash = hash * 31 + sign(memcmp(b + to, a + from, size)) + 3 * sign(strcmp(b + to, a + from)) + strlen(b + to);
        memmove(a + to, a + from, size);
        memset(b + from, i, size / 3);
        hash += (memchr(a, i, size) != NULL) + (strchr(a + from, i) != NULL) + sign(strncmp(a, b, size));
        for (size_t k = 0; k < sizeof a; k++) {
            hash = hash * 33 + (unsigned char)a[k] + (unsigned char)b[k];
        }
    }
    printf("strings %u\n", hash);
}

int main(void) {
    wide_integers();
    reals();
    variables();
    strings();
    return 0;
}
