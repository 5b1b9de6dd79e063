// Ways to pass control and values between functions.
#include <alloca.h>
#include <complex.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SEPARATE __attribute__((noipa))

typedef struct {
    char tag;
    short count;
} Small;

typedef struct {
    double weight;
    int values[9];
} Large;

typedef struct __attribute__((packed)) {
    char tag;
    int word;
    long long wide;
    unsigned bits : 13;
} Packed;

typedef int Operation(int, int);

static int add(int a, int b) { return a + b; }
static int subtract(int a, int b) { return a - b; }
static int larger(int a, int b) { return a > b ? a : b; }
static int descending(const void *a, const void *b) { return *(const int *)b - *(const int *)a; }

Operation *operations[] = {add, subtract, larger};

SEPARATE static Operation *choose(int which) { return which ? operations[which % 3] : subtract; }

static void indirect_calls(void) {
    int values[50];
    for (int i = 0; i < 50; i++) {
        values[i] = choose(i)(i * 37 % 101, 50);
    }
    qsort(values, 50, sizeof *values, descending);
    size_t (*volatile measure)(const char *) = strlen;
    printf("indirect %d %d %d %zu %d\n", values[0], values[25], values[49], measure("four"), choose(3) == add);
}

SEPARATE static double sum_of(const char *kinds, ...) {
    va_list arguments;
    va_start(arguments, kinds);
    double sum = 0;
    for (; *kinds; kinds++) {
        sum = sum * 2 + (*kinds == 'i'   ? va_arg(arguments, int)
                         : *kinds == 'l' ? va_arg(arguments, long long)
                         : *kinds == 'd' ? va_arg(arguments, double)
                                         : va_arg(arguments, Large).values[8]);
    }
    va_end(arguments);
    return sum;
}

SEPARATE static double floats_first(float a, double b, float c, int d) { return a + 2 * b + 3 * c + 4 * d; }
SEPARATE static float integer_first(int a, float b, double c, float d) { return a + 2 * b + 3 * c + 4 * d; }
SEPARATE static long long padded(int a, long long b, char c, long long d, short e) { return a + b * c - d * e; }
SEPARATE static double complex rotated(double complex z, float complex by) { return z * by; }
SEPARATE static Small next_small(Small s) { return (Small){s.tag + 1, s.count * 2}; }

SEPARATE static Large mixed(int first, Large large, Packed packed) {
    large.values[8] += first + packed.word + packed.bits;
    large.weight *= packed.wide;
    return large;
}

static void arguments(void) {
    Large large = {1.5, {[8] = 9}};
    Packed packed[2] = {{0}, {'p', -70000, 1LL << 40, 8000}};
    Large result = mixed(1, large, packed[1]);
    Small small = next_small((Small){'a', -300});
    double complex z = rotated(1 + 2 * I, 3 - I);
    printf("structs %g %d %d %c %d\n", result.weight, result.values[8], large.values[8], small.tag, small.count);
    printf("varargs %.3f %.3f\n", sum_of("dildsid", 0.5, 1, 1LL << 35, 2.25, large, -4, 8.0), sum_of(""));
    printf("registers %g %g %lld %g %g\n", floats_first(1.5F, 2.5, 3.5F, 4), integer_first(1, 2.5F, 3.5, 4.5F),
           padded(1, 1LL << 33, -3, -(1LL << 34), 5), creal(z), cimag(z));
}

SEPARATE static int fill(int *values, int count) {
    for (int i = 0; i < count; i++) {
        values[i] = i * count;
    }
    return count;
}

SEPARATE static int stack_arrays(int depth) {
    int *kept = alloca((depth + 1) * sizeof *kept);
    _Alignas(64) int aligned[4];
    int sum = fill(kept, depth + 1) + fill(aligned, 4) + (int)((size_t)aligned % 64);
    for (int size = 1; size < 2000; size *= 3) {
        int varying[size];
        sum += padded(fill(varying, size), 1, 2, 3, 4);
        sum += varying[size - 1];
    }
    return sum + (depth ? stack_arrays(depth - 1) : 0) + kept[depth];
}

// More than an addiu can take off the stack pointer.
SEPARATE static int large_frame(void) {
    int values[40000];
    int count = fill(values, 40000);
    return values[count - 1];
}

// GCC sees which registers the callee leaves alone, and keeps values in them across the call.
static __attribute__((noinline)) int small_leaf(int x) { return x * 3 + 1; }

SEPARATE static int live_across_calls(int a, int b, int c, double d) {
    int e = a * b;
    int f = b ^ c;
    for (int i = 0; i < 5; i++) {
        a += small_leaf(e + i) + f;
        d = d * 1.5 + small_leaf(c);
    }
    return a + b + c + e + f + (int)d;
}

SEPARATE static double callee_saved(int depth, double x) {
    double a = x * 1.5;
    double b = x - depth;
    long long c = (long long)depth << 31;
    return depth ? callee_saved(depth - 1, a) * b + callee_saved(depth / 4, b) * a + c : x;
}

__attribute__((constructor(200))) static void second(void) { puts("second constructor"); }
__attribute__((constructor(101))) static void first(void) { puts("first constructor"); }
__attribute__((destructor)) static void last(void) { puts("destructor"); }
static void at_exit(void) { puts("at exit"); }

int main(void) {
    atexit(at_exit);
    indirect_calls();
    arguments();
    printf("stack %d %d\n", stack_arrays(20), large_frame());
    printf("kept %d %g\n", live_across_calls(3, 5, 7, 0.25), callee_saved(12, 0.75));
    return 42;
}
