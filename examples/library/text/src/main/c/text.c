#include <ctype.h>
#include <stdlib.h>
#include <string.h>

int add(int a, int b) { return a + b; }

char *shout(const char *text) {
    char *loud = strdup(text);
    for (char *c = loud; c && *c; c++) {
        *c = (char)toupper((unsigned char)*c);
    }
    return loud;
}
