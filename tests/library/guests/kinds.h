/* One of each thing that a library can export. */
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KINDS_OK 0
#define KINDS_ERROR (-3)
#define KINDS_MASK (1u << 31)
#define KINDS_WIDE (KINDS_OK + 5000000000LL)
#define KINDS_RATIO 0.25
#define KINDS_NAME                                                                                                     \
    "k\303\257nds \"1\""                                                                                               \
    "\n"
#define KINDS_CALL(x) (x)

enum colour { RED, GREEN = 5, BLUE };

typedef struct {
    int x;
    double y;
} point;
typedef union {
    uint32_t word;
    float real;
    uint8_t bytes[4];
} cell;
struct shape {
    point corner;
    const char *name;
    unsigned sides : 5;
    int tilt : 3;
    union {
        short small;
        long long big;
    };
    char label[8];
    struct shape *next;
    int (*area)(int);
};
typedef struct counter counter;
typedef int (*visitor)(const char *word, double weight, long long serial);

extern int calls;
extern const double tau;

int add(int a, int b);
int8_t negate8(int8_t x);
uint8_t next8(uint8_t x);
uint16_t next16(uint16_t x);
uint32_t next32(uint32_t x);
bool is_odd(long long x);
long long mix(int a, long long b, float c, double d, short e, long long f);
float scale(float x, float y);
double blend(double x, float y, int z, double w);
enum colour after(enum colour colour);

const char *shout(const char *text);
char *repeat(const char *text, int times);
const char *pick(const char **words, int index);
unsigned sum(const unsigned char *bytes, size_t size);
void upper(char *bytes, size_t size);
void twice(double *values, int count);
int fill(void *target, size_t *size);
void divide(int a, int b, int *quotient, long long *rest);
void move(unsigned char *to, unsigned char *from);

point middle(point a, point b);
void stretch(point *p, int factor);
float real_of(cell c);
int perimeter(const struct shape *shape);
int area_of(const struct shape *shape);

counter *counter_new(int start);
int counter_open(counter **result);
int counter_next(counter *counter);
void counter_free(counter *counter);

int fail_with_errno(const char *path);
int format(char *text, size_t size, const char *format, ...);
int visit(visitor visit);
void sort(int *values, size_t count, int (*compare)(const void *, const void *));
int keep(int (*function)(int));
int call_kept(int x);
int class(int new, int instance);
double ask_java(int x);
