// Arithmetic with no C library. It writes the bits of its results.
#ifdef __mips_single_float
typedef float Wide;
#else
typedef double Wide;
#endif

enum { COUNT = 24, WRITE = 4004, EXIT = 4001 };

static struct {
    Wide wide;
    float narrow;
    int whole;
} results[COUNT];

static void call_kernel(int number, int first, const void *second, int third) {
    register int v0 __asm__("v0") = number;
    register int a0 __asm__("a0") = first;
    register const void *a1 __asm__("a1") = second;
    register int a2 __asm__("a2") = third;
    __asm__ volatile("syscall" : "+r"(v0) : "r"(a0), "r"(a1), "r"(a2) : "a3", "memory");
}

__attribute__((noipa)) static Wide mix(float a, Wide b, int c, Wide d) { return a * b / (Wide)c - d; }

static Wide (*volatile mixer)(float, Wide, int, Wide) = mix;

void __start(void) {
    Wide wide = 1;
    float narrow = 0.3F;
    for (int i = 0; i < COUNT; i++) {
        Wide next = i % 2 ? mix(narrow, wide, i - 20, 2) : mixer(narrow, 7, i - 20, wide);
        narrow = next < wide ? (float)next + narrow : narrow * (float)i;
        results[i].wide = wide = next;
        results[i].narrow = narrow;
        results[i].whole = (int)wide;
    }
    call_kernel(WRITE, 1, results, sizeof results);
    call_kernel(EXIT, 0, 0, 0);
}
