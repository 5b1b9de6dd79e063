// A program's own definition of a library function is the one that runs.
#include <stddef.h>
#include <stdio.h>

static int calls;

__attribute__((noipa)) size_t strlen(const char *text) {
    size_t length = 0;
    calls++;
    while (*(const volatile char *)(text + length)) {
        length++;
    }
    return length;
}

int main(void) {
    size_t (*volatile measure)(const char *) = strlen;
    calls = 0;
    size_t sum = measure("four") + measure("");
    printf("%zu %d\n", sum, calls);
    return 0;
}
