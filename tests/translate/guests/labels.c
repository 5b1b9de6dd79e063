// Tables of labels that are not laid out as a switch's would be.
#include <stdio.h>

#define APART __attribute__((noipa)) static

APART int with_holes(int i) {
    static void *const table[8] = {[0] = &&a, [1] = &&b, [4] = &&c, [7] = &&d};
    goto *table[i];
a:
    return 1;
b:
    return 2;
c:
    return 3;
d:
    return 4;
}

APART int patched(int i, int patch) {
    static void *table[] = {&&a, &&b};
    if (patch) {
        table[patch] = &&c;
    }
    goto *table[i];
a:
    return 1;
b:
    return 2;
c:
    return 3;
}

APART int from_middle(int i) {
    static void *const table[] = {&&a, &&b, &&c, &&d};
    void *const *middle = table + 2;
    __asm__("" : "+r"(middle));
    goto *middle[i];
a:
    return 1;
b:
    return 2;
c:
    return 3;
d:
    return 4;
}

APART void choose(void *const **table, void *const *other) { *table = other; }

APART int swapped(int i) {
    static void *const first[] = {&&a, &&b};
    static void *const second[] = {&&c, &&d};
    void *const *table = first;
    choose(&table, second);
    goto *table[i];
a:
    return 1;
b:
    return 2;
c:
    return 3;
d:
    return 4;
}

APART int two_ways(int row, int i) {
    static void *const table[2][2] = {{&&a, &&b}, {&&c, &&d}};
    if (row == 5) {
        goto *table[1][i];
    }
    goto *table[row][i];
a:
    return 1;
b:
    return 2;
c:
    return 3;
d:
    return 4;
}

APART int in_records(int i) {
    static const struct {
        void *label;
        int number;
    } table[] = {{&&a, 10}, {&&b, 20}, {&&c, 30}};
    goto *table[i].label;
a:
    return table[i].number + 1;
b:
    return table[i].number + 2;
c:
    return table[i].number + 3;
}

APART int by_difference(int i) {
    static const int table[] = {&&a - &&b, 0, &&c - &&b};
    goto *(&&b + table[i]);
a:
    return 1;
b:
    return 2;
c:
    return 3;
}

APART int on_stack(int i) {
    void *table[] = {&&a, &&b, &&c};
    goto *table[i];
a:
    return 1;
b:
    return 2;
c:
    return 3;
}

int main(void) {
    printf("%d %d %d\n", with_holes(1), with_holes(4), with_holes(7));
    printf("%d\n", patched(1, 1));
    printf("%d %d\n", from_middle(-2), from_middle(1));
    printf("%d %d\n", swapped(0), swapped(1));
    printf("%d %d %d\n", two_ways(5, 0), two_ways(0, 1), two_ways(1, 1));
    printf("%d %d\n", in_records(0), in_records(2));
    printf("%d %d %d\n", by_difference(0), by_difference(1), by_difference(2));
    printf("%d %d\n", on_stack(0), on_stack(2));
    return 0;
}
