// The smallest job, to time start-up.
#include <stdio.h>

int main(void) { return printf("Hello, %s!\n", "world") < 0; }
