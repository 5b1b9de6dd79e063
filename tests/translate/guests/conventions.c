// Calls that bend the convention: optional arguments, and variables that live in registers.
#include <stdio.h>

register int total __asm__("s5");
register const int *operand __asm__("s6");

static int add_if_asked(int asked, int a, int b) { return asked ? a + b : a; }
static int (*volatile adder)(int, int, int) = add_if_asked;
__attribute__((noipa)) int forward(int asked, int a, int b) { return adder(asked, a, b); }
int forward_some(int asked, ...) __attribute__((alias("forward")));

static void add(void) { total += *operand++; }
static void multiply(void) { total *= *operand++; }
static void show(void) { printf("%d\n", total); }
static void (*volatile operations[])(void) = {add, multiply, show};
static void add_again(void) { operations[0](); }
static void (*volatile again)(void) = add_again;
static void chain(void) { again(); }
static void (*volatile chained)(void) = chain;

int main(void) {
    static const int operands[] = {3, 4, 5};
    puts("start");
    printf("%d\n", forward_some(0, 5));
    printf("%d\n", forward_some(1, 5, 7));
    int outer_total = total;
    const int *outer_operand = operand;
    total = 1;
    operand = operands;
    for (int i = 0; i < 3; i++) {
        operations[i]();
    }
    chained();
    show();
    total = outer_total;
    operand = outer_operand;
    return 0;
}
