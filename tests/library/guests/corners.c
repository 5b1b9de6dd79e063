/* Shapes of C whose obvious binding is wrong. */
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define QUOTE(x) #x
#define TEXT(x) QUOTE(x)
#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define MAJOR 2
#define VERSION TEXT(MAJOR) ".1"
#define JOINED JOIN(MAJOR, 5)
#define SMALL ((uint8_t)456 + (short)0xffff)
#define WHOLE ((int)(2.5 * 4))
enum { HIGH = 0x80000000u };
#define SHIFTED (HIGH >> 4)

typedef struct {
    int x, y;
} vec;
typedef struct {
    int (*step)(int);
    unsigned small : 3;
} config;
#pragma pack(4)
typedef struct {
    double d, e;
} packed;
#pragma pack()
typedef struct {
    double d, e;
} aligned;
struct foo_bar;
struct foobar;
typedef void (*on_number)(int);
typedef void (*on_text)(const char *);

int frees;

static void farewell(void) { fputs("bye", stdout); }
void register_farewell(void) { atexit(farewell); }
void parse(on_number number, on_text text) {
    number(1);
    text("a");
}
vec vec_make(int x, int y) { return (vec){x, y}; }
void vec_add(vec *sum, const vec *a, const vec *b) { *sum = (vec){a->x + b->x, a->y + b->y}; }
vec *vec_twice(vec *v) {
    v->x *= 2;
    return v;
}
void *find(const void *bytes, int byte) { return memchr(bytes, byte, 4); }
double sum_packed(int a, packed p) { return a + p.d + p.e; }
double sum_aligned(int a, aligned p) { return a + p.d + p.e; }
int old_length(char *text) { return strlen(text); }
void swap_first(char *a, char *b) {
    char c = *a;
    *a = *b;
    *b = c;
}
config config_default(void) { return (config){0}; }
int config_run(const config *c) { return c->step(1); }
int apply(int (*step)(int)) { return step(1); }
struct foo_bar *thing_new(struct foobar *unused) {
    return malloc(1);
}
void thing_free(struct foo_bar *thing) {
    frees++;
    free(thing);
}
long long complain(char **message) {
    *message = strdup("no");
    return 1LL << 40;
}
