// Each operation, on awkward and seeded random operands, in each rounding mode: its result and the flags it raises.
#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static volatile double x, y, wide;
static volatile float a, b, narrow;
static volatile int whole;
static unsigned long long sum;

static void note(double result) {
    unsigned long long bits = 0;
    memcpy(&bits, &result, sizeof bits);
    sum = (sum ^ bits ^ (unsigned)fetestexcept(FE_ALL_EXCEPT)) * 0x100000001b3U;
    sum ^= sum >> 29;
    feclearexcept(FE_ALL_EXCEPT);
}

static void try_all(void) {
    feclearexcept(FE_ALL_EXCEPT);
    note(wide = x + y);
    note(wide = x - y);
    note(wide = x * y);
    note(wide = x / y);
    note(wide = sqrt(fabs(x)));
    note(a = (float)x);
    note(b = (float)y);
    note(narrow = a + b);
    note(narrow = a * b);
    note(narrow = a / b);
    note(whole = (int)x);
    note(narrow = (float)whole);
    note(whole = x < y);
}

int main(void) {
    const int modes[] = {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
    const double awkward[] = {0,        -0.0,   1,    -1,    3,           0.1,      -1e-310, 1e300,
                              -DBL_MAX, 1e-300, 1e38, 2e-44, 123456789.5, INFINITY, NAN,     __builtin_nans("")};
    const int count = sizeof awkward / sizeof *awkward;
    for (int mode = 0; mode < 4; mode++) {
        for (int i = 0; i < count + 20; i++) {
            fesetround(modes[mode]);
            for (int j = 0; j < count; j++) {
                x = i < count ? awkward[i] : ldexp(rand() - 1e9, rand() % 100 - 70);
                y = i < count ? awkward[j] : ldexp(rand() - 1e9, rand() % 100 - 70);
                try_all();
            }
            printf("%d %d %016llx\n", mode, i, sum);
            sum = 0;
        }
    }
    return 0;
}
