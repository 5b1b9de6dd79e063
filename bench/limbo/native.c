// The programs beside this file, as they would be written in C. Usage: native NAME ROUNDS
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int primes(int limit) {
    char *composite = calloc(limit, 1);
    int count = 0;
    for (int i = 2; i < limit; i++) {
        if (!composite[i]) {
            count++;
            for (int j = i + i; j < limit; j += i) {
                composite[j] = 1;
            }
        }
    }
    free(composite);
    return count;
}

static int median(int count, int seed) {
    int values[count];
    for (int i = 0, j; i < count; i++) {
        seed = (seed * 1103 + 12345) & 0xfffff;
        for (j = i; j > 0 && values[j - 1] > seed; j--) {
            values[j] = values[j - 1];
        }
        values[j] = seed;
    }
    return values[count / 2];
}

static int loops(int round) { return primes(200000 + round) + median(1500, round); }

static int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }

static int takeuchi(int x, int y, int z) {
    return y >= x ? z : takeuchi(takeuchi(x - 1, y, z), takeuchi(y - 1, z, x), takeuchi(z - 1, x, y));
}

static int calls(int round) { return fibonacci(25 + round % 2) + takeuchi(20 + round % 2, 14, 7); }

static int inside(int size) {
    int count = 0;
    for (int row = 0; row < size; row++) {
        for (int column = 0, i; column < size; column++) {
            double a = column / 64.0 - 1.5, b = row / 64.0 - 1.0, x = 0, y = 0;
            for (i = 0; i < 30 && x * x + y * y < 4.0; i++) {
                double next = x * x - y * y + a;
                y = 2.0 * x * y + b;
                x = next;
            }
            count += i == 30;
        }
    }
    return count;
}

static int corner(int size) {
    double m[size * size], product[size * size];
    for (int i = 0; i < size * size; i++) {
        m[i] = i % 7;
    }
    for (int i = 0; i < size; i++) {
        for (int j = 0; j < size; j++) {
            double sum = 0;
            for (int k = 0; k < size; k++) {
                sum += m[i * size + k] * m[k * size + j];
            }
            product[i * size + j] = sum;
        }
    }
    return (int)product[size * size - 1];
}

static int floats(int round) { return inside(128 + round % 2) + corner(64 + round % 2); }

static int strings(int round) {
    char *text = malloc(20000 * 12), word[12], reversed[12];
    int length = 0, sum = 0;
    for (int i = 0; i < 20000; i++) {
        length += sprintf(text + length, "%d ", i * 7 + round);
    }
    for (int i = 0, start = 0; i < length; i++) {
        if (text[i] == ' ') {
            int size = i - start;
            for (int j = 0; j < size; j++) {
                word[j] = reversed[size - 1 - j] = text[start + j];
            }
            sum += memcmp(word, reversed, size) < 0;
            start = i + 1;
        }
    }
    free(text);
    return sum;
}

typedef struct Tree {
    struct Tree *left, *right;
} Tree;

typedef struct Cell {
    struct Cell *tail;
    int head;
} Cell;

static Tree *grow(int depth) {
    Tree *tree = malloc(sizeof *tree);
    *tree = depth ? (Tree){grow(depth - 1), grow(depth - 1)} : (Tree){0};
    return tree;
}

static int count_and_free(Tree *tree) {
    int count = tree->left ? 1 + count_and_free(tree->left) + count_and_free(tree->right) : 1;
    free(tree);
    return count;
}

static int allocation(int round) {
    (void)round;
    int sum = count_and_free(grow(15));
    Cell *numbers = NULL;
    for (int i = 0; i < 65536; i++) {
        Cell *cell = malloc(sizeof *cell);
        *cell = (Cell){numbers, i};
        numbers = cell;
    }
    for (Cell *tail; numbers; numbers = tail) {
        sum += numbers->head & 1;
        tail = numbers->tail;
        free(numbers);
    }
    return sum;
}

int main(int argc, char **argv) {
    static const struct {
        const char *name;
        int (*run)(int round);
    } programs[] = {
        {"loops", loops}, {"calls", calls}, {"floats", floats}, {"strings", strings}, {"allocation", allocation}};
    for (size_t i = 0; argc == 3 && i < sizeof programs / sizeof *programs; i++) {
        if (strcmp(argv[1], programs[i].name) == 0) {
            int sum = 0;
            for (int round = 0; round < strtol(argv[2], NULL, 10); round++) {
                sum += programs[i].run(round);
            }
            printf("%d\n", sum);
            return EXIT_SUCCESS;
        }
    }
    return EXIT_FAILURE;
}
