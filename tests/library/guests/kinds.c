#include "kinds.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct counter {
    int value;
};

int calls;
const double tau = 6.25;
static int (*kept)(int);

double from_java(const char *name, int x);

__attribute__((constructor)) static void start(void) { calls = 100; }

int not_in_header(void) { return 1; }
int add(int a, int b) {
    calls++;
    return a + b;
}
int8_t negate8(int8_t x) { return -x; }
uint8_t next8(uint8_t x) { return x + 1; }
uint16_t next16(uint16_t x) { return x + 1; }
uint32_t next32(uint32_t x) { return x + 1; }
bool is_odd(long long x) { return x & 1; }
long long mix(int a, long long b, float c, double d, short e, long long f) { return a + b + (int)c + (int)d + e + f; }
float scale(float x, float y) { return x * y; }
double blend(double x, float y, int z, double w) { return x + y * z - w; }
enum colour after(enum colour colour) { return colour + 1; }

const char *shout(const char *text) {
    static char loud[64];
    return text ? (snprintf(loud, sizeof loud, "%s!", text), loud) : NULL;
}

char *repeat(const char *text, int times) {
    char *all = calloc(strlen(text) * times + 1, 1);
    for (char *end = all; all && times-- > 0;)
        end = stpcpy(end, text);
    return all;
}

const char *pick(const char **words, int index) { return words[index]; }

unsigned sum(const unsigned char *bytes, size_t size) {
    unsigned total = 0;
    while (size--)
        total += *bytes++;
    return total;
}

void upper(char *bytes, size_t size) {
    while (size--)
        bytes[size] = toupper(bytes[size]);
}
void twice(double *values, int count) {
    while (count--)
        values[count] *= 2;
}
int fill(void *target, size_t *size) {
    memset(target, 7, *size /= 2);
    return KINDS_OK;
}
void divide(int a, int b, int *quotient, long long *rest) {
    *quotient = a / b;
    *rest = a % b;
}
void move(unsigned char *to, unsigned char *from) { to[0] = from[1]; }

point middle(point a, point b) { return (point){(a.x + b.x) / 2, (a.y + b.y) / 2}; }
void stretch(point *p, int factor) {
    p->x *= factor;
    p->y *= factor;
}
float real_of(cell c) { return c.real; }
int perimeter(const struct shape *s) {
    return s ? s->sides * s->corner.x + s->tilt + s->small + perimeter(s->next) : 0;
}
int area_of(const struct shape *shape) { return shape->area(shape->sides); }

counter *counter_new(int start) {
    counter *made = malloc(sizeof *made);
    made->value = start;
    return made;
}

int counter_open(counter **result) {
    *result = counter_new(40);
    return KINDS_OK;
}
int counter_next(counter *counter) { return ++counter->value; }
void counter_free(counter *counter) { free(counter); }

int fail_with_errno(const char *path) { return fopen(path, "r") ? KINDS_OK : KINDS_ERROR; }

int format(char *text, size_t size, const char *format, ...) {
    va_list more;
    va_start(more, format);
    int length = vsnprintf(text, size, format, more);
    va_end(more);
    return length;
}

int visit(visitor visit) { return visit("one", 1.5, 1LL << 40) + visit("tw\303\266", -2, -1); }
void sort(int *values, size_t count, int (*compare)(const void *, const void *)) {
    qsort(values, count, sizeof *values, compare);
}
int keep(int (*function)(int)) {
    kept = function;
    return 0;
}
int call_kept(int x) { return kept(x); }
int class(int new, int instance) { return new - instance; }
double ask_java(int x) { return from_java("x", x) + 1; }
