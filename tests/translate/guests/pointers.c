// Values of every kind, through function pointers, forwarding wrappers and tail calls.
#include <complex.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noipa)) static
#define HIDE(function) (*(__typeof__(function) *volatile *)&(__typeof__(function) *){function})

typedef struct {
    char bytes[7];
} Odd;

typedef struct {
    int words[9];
} Big;

APART long long quotient(long long a, long long b) { return a / b; }
APART unsigned long long remainder_of(unsigned long long a, unsigned long long b) { return a % b; }
APART long long shifted(long long a, int count) { return a << count; }
APART long long forward_long(long long a, long long b) { return HIDE(quotient)(a, b); }
APART double same_double(double x) { return x; }
APART double second_double(double x, double y) { return y; }
APART float add_floats(float x, float y) { return x + y; }
APART double forward_doubles(double x, double y) { return HIDE(second_double)(x, y); }
APART double forward_twice(double x, double y) { return forward_doubles(x, y) + forward_doubles(y, x * 3); }
APART double swap_doubles(double x, double y) { return HIDE(pow)(y, x); }
APART double maybe(double x, int call) { return call ? HIDE(sqrt)(x) : x; }
APART double complex twist(double complex z) { return z * I + 1; }
APART double complex forward_complex(double complex z) { return HIDE(twist)(z); }
APART float complex twist_float(float complex z) { return conjf(z) * z + z; }
APART int seven(int a, int b, int c, int d, int e, int f, int g) {
    return a + 2 * b + 3 * c + 4 * d + 5 * e + 6 * f + 7 * g;
}
APART int forward_seven(int a, int b, int c, int d, int e, int f, int g) { return HIDE(seven)(a, b, c, d, e, f, g); }
APART int swap_seven(int a, int b, int c, int d, int e, int f, int g) { return forward_seven(a, b, c, d, g, f, e); }
APART int swap_direct(int a, int b, int c, int d, int e, int f, int g) { return seven(a, b, c, d, f, e, g); }
APART int odd_sum(int a, int b, int c, Odd odd) { return a + b + c + odd.bytes[0] + odd.bytes[5] * odd.bytes[6]; }
APART int forward_odd(int a, int b, int c, Odd odd) {
    odd.bytes[5]++;
    return HIDE(odd_sum)(a, b, c, odd);
}
APART Big bump(Big big) {
    big.words[8] += big.words[1];
    return big;
}
APART Big forward_big(Big big) { return HIDE(bump)(big); }
APART double mixed(int a, double b, float c, long long d, char e, double f) { return a + b * c + d - e * f; }
APART double forward_mixed(int a, double b, float c, long long d, char e, double f) { return mixed(a, f, c, d, e, b); }

APART double total(int count, ...) {
    va_list list;
    va_start(list, count);
    double sum = 0;
    while (count--) {
        sum = sum * 2 + va_arg(list, double);
    }
    va_end(list);
    return sum;
}

APART double forward_total(int count, double a, double b, double c) { return total(count, c, a, b); }

int main(void) {
    printf("%llx\n", HIDE(quotient)(0x123456789abcdefLL, 3));
    printf("%llx\n", HIDE(remainder_of)(0x123456789abcdefLL, 0x7700000001));
    printf("%llx\n", HIDE(shifted)(0x1234567, 21));
    printf("%llx\n", forward_long(-0x7123456789abcdefLL, 5));
    printf("%g %g %g\n", HIDE(same_double)(1.5), HIDE(forward_twice)(2, 7), HIDE(add_floats)(1.25f, 3));
    printf("%g %g %g\n", HIDE(swap_doubles)(2, 5), HIDE(maybe)(9, 0), HIDE(maybe)(16, 1));
    double complex z = HIDE(forward_complex)(2 + 3 * I);
    float complex w = HIDE(twist_float)(2 + 5 * I);
    printf("%g %g %g %g\n", creal(z), cimag(z), crealf(w), cimagf(w));
    printf("%d %d\n", swap_seven(1, 2, 3, 4, 5, 6, 7), HIDE(swap_direct)(1, 2, 3, 4, 5, 6, 7));
    printf("%d\n", forward_odd(1, 2, 3, (Odd){{1, 2, 3, 4, 5, 6, 7}}));
    printf("%d\n", forward_big((Big){{1, 2, 3, 4, 5, 6, 7, 8, 9}}).words[8]);
    printf("%g %g\n", HIDE(forward_mixed)(1, 2, 3, 1LL << 33, 5, 6), forward_total(3, 1, 2, 3));
    printf("%zu %d %lld\n", HIDE(strlen)("four"), HIDE(strcmp)("a", "d"), HIDE(llabs)(-(1LL << 40)));
    printf("%g %lld\n", HIDE(atof)("2.5e3"), HIDE(atoll)("123456789012345"));
    return 0;
}
