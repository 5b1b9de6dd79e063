// Names and data that Java source can't hold as they are, and each shape of control flow. It needs no C library.
#define SEPARATE __attribute__((noipa))
#define NAMED(function, name)                                                                                          \
    SEPARATE int function(int *p) __asm__(name);                                                                       \
    int function(int *p) { return *p * 3 + __LINE__; }

NAMED(f0, "class")
NAMED(f1, "_")
NAMED(f2, "yield")
NAMED(f3, "getInt")
NAMED(f4, "hashCode")
NAMED(f5, "wait")
NAMED(f6, "null")
NAMED(f7, "a$b")
NAMED(f8, "a_b")
NAMED(f9, "caf\xc3\xa9")
NAMED(f10, "Main")
NAMED(f11, "cpu")

int (*const named[])(int *) = {f0, f1, f2, f3, f4, f5, f6, f7, f8, f9, f10, f11};
unsigned char text[] = "\\u0022 \\\\u000a \" */ \r\n\0001\3777 \\";
unsigned char plain[140000] = {[0 ... 139999] = 'x'};

SEPARATE unsigned checksum(const unsigned char *bytes, const unsigned char *end) {
    unsigned sum = 0;
    while (bytes != end) {
        sum = sum * 31 + *bytes++;
    }
    return sum;
}

SEPARATE int both(int *p, int *q) {
    if (p && *p == 3 && q) {
        *q = f0(p);
    }
    return f1(p);
}

SEPARATE int tangled(volatile int *p, int n) {
    if (n & 1) {
        goto inside;
    }
    while (--n > 0) {
        *p += f2((int *)p);
    inside:
        *p ^= f3((int *)p);
    }
    return *p;
}

// The same, with too much to copy.
#define TEN(step) step, step, step, step, step, step, step, step, step, step
SEPARATE int knotted(volatile int *p, int n) {
    if (n & 1) {
        goto inside;
    }
    while (--n > 0) {
        TEN(*p += *p >> 3);
    inside:
        TEN(*p ^= *p * n);
    }
    return *p;
}

void __start(void) {
    int three = 3;
    int value = checksum(text, text + sizeof text) ^ checksum(plain, plain + sizeof plain);
    for (unsigned i = 0; i < sizeof named / sizeof named[0]; i++) {
        value = named[i](&value);
    }
    value += tangled(&value, 7) + tangled(&value, 8) + both(&three, &value);
    value += knotted(&value, 7) + knotted(&value, 8);
    __asm__ volatile("li $a0,1; move $a1,%0; li $a2,4; li $v0,4004; syscall; li $a0,0; li $v0,4246; syscall"
                     :
                     : "r"(&value)
                     : "a0", "a1", "a2", "v0", "memory");
}
