// A floating-point kernel: gravitating bodies, Gaussian elimination and Fourier transforms, about a third each.
// It uses only operations that IEEE 754 rounds exactly, so every target gets the same bits.
#include "harness.h"

#include <math.h>
#include <stdlib.h>

enum { BODIES = 96, STEPS = 1200, ORDER = 320, SOLVES = 6, POINTS = 1 << 14, TRANSFORMS = 140 };

typedef struct {
    double x, y, z;
} Vector;

typedef struct {
    double re, im;
} Complex;

static double next_random(uint32_t *state) {
    *state = *state * 1664525 + 1013904223;
    return (double)(*state >> 8) / (1 << 23) - 1;
}

static Vector add_scaled(Vector a, Vector b, double scale) {
    return (Vector){a.x + b.x * scale, a.y + b.y * scale, a.z + b.z * scale};
}

static uint32_t orbit(uint32_t seed) {
    Vector position[BODIES];
    Vector velocity[BODIES] = {0};
    for (int i = 0; i < BODIES; i++) {
        position[i].x = next_random(&seed);
        position[i].y = next_random(&seed);
        position[i].z = next_random(&seed);
    }
    for (int step = 0; step < STEPS; step++) {
        for (int i = 0; i < BODIES; i++) {
            for (int j = i + 1; j < BODIES; j++) {
                Vector d = add_scaled(position[j], position[i], -1);
                double square = d.x * d.x + d.y * d.y + d.z * d.z + 0.01;
                double pull = 1e-4 / (square * sqrt(square));
                velocity[i] = add_scaled(velocity[i], d, pull);
                velocity[j] = add_scaled(velocity[j], d, -pull);
            }
            position[i] = add_scaled(position[i], velocity[i], 0.01);
        }
    }
    return bench_checksum(0, position, sizeof position);
}

// The matrix is diagonally dominant, so it needs no pivoting.
static uint32_t eliminate(uint32_t seed) {
    double(*matrix)[ORDER] = bench_alloc(sizeof(double[ORDER][ORDER]));
    for (int i = 0; i < ORDER; i++) {
        for (int j = 0; j < ORDER; j++) {
            matrix[i][j] = next_random(&seed) + (i == j ? ORDER : 0);
        }
    }
    for (int k = 0; k < ORDER; k++) {
        for (int i = k + 1; i < ORDER; i++) {
            double factor = matrix[i][k] /= matrix[k][k];
            for (int j = k + 1; j < ORDER; j++) {
                matrix[i][j] -= factor * matrix[k][j];
            }
        }
    }
    uint32_t sum = bench_checksum(0, matrix[ORDER - 1], sizeof *matrix);
    free(matrix);
    return sum;
}

static Complex multiply(Complex a, Complex b) {
    return (Complex){a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
}

// Decimation in time, on input taken to be in bit-reversed order; scaled so that repeating it keeps values in range.
static void transform(Complex *points) {
    const double scale = sqrt(0.5);
    Complex step = {-1, 0};
    for (int half = 1; half < POINTS; half *= 2) {
        for (Complex *low = points; low < points + POINTS; low += half + half) {
            Complex twiddle = {1, 0};
            for (int k = 0; k < half; k++) {
                Complex even = low[k];
                Complex odd = multiply(low[k + half], twiddle);
                low[k] = (Complex){(even.re + odd.re) * scale, (even.im + odd.im) * scale};
                low[k + half] = (Complex){(even.re - odd.re) * scale, (even.im - odd.im) * scale};
                twiddle = multiply(twiddle, step);
            }
        }
        step = (Complex){sqrt((1 + step.re) / 2), -sqrt((1 - step.re) / 2)};
    }
}

static uint32_t transform_repeatedly(uint32_t seed) {
    Complex *points = bench_alloc(POINTS * sizeof *points);
    for (int i = 0; i < POINTS; i++) {
        points[i].re = next_random(&seed);
    }
    for (int i = 0; i < TRANSFORMS; i++) {
        transform(points);
    }
    uint32_t sum = bench_checksum(0, points, POINTS * sizeof *points);
    free(points);
    return sum;
}

uint32_t bench_job(const unsigned char *input, size_t size) {
    uint32_t sum = orbit(bench_checksum(1, input, size));
    for (int i = 0; i < SOLVES; i++) {
        sum = eliminate(sum);
    }
    return transform_repeatedly(sum);
}
