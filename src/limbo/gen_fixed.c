// Generates the fixed-point operations that rescale. A ratio that is a power of two is a shift. Any other is a shift
// and a factor of 31 bits, with flags that offset the factor's rounding; src/dis/fixed.c says what the forms do.
#include "limbo/generate.h"

#include <math.h>

enum { FACTOR_BITS = 31, FORM_STRIDE = DIS_MULX0 - DIS_MULX };

typedef struct {
    int32_t power, factor;
    bool biases_before, biases_after;
} Scaling;

// The value is about the result times 2 to the `power`.
static int32_t nearest_factor(double value, int32_t *power) {
    int exponent;
    double factor = floor(ldexp(frexp(value, &exponent), FACTOR_BITS) + 0.5);
    *power = exponent - FACTOR_BITS;
    return factor < INT32_MAX ? (int32_t)factor : INT32_MAX;
}

// The machine shifts, and then divides by the factor.
static Scaling scaling_for_product(double ratio) {
    Scaling scaling = {0};
    scaling.factor = nearest_factor(1 / ratio, &scaling.power);
    scaling.power = -scaling.power;
    double error = ldexp(1, scaling.power) / (ratio * scaling.factor) - 1;
    scaling.biases_after = error < 0;
    scaling.biases_before = scaling.power < 0 && ldexp(fabs(error), FACTOR_BITS) * scaling.factor >=
                                                     scaling.factor - 1 + ldexp(1, scaling.power);
    return scaling;
}

// The machine multiplies by the factor, and then shifts.
static Scaling scaling_for_quotient(double ratio) {
    Scaling scaling = {0};
    scaling.factor = nearest_factor(ratio, &scaling.power);
    scaling.biases_before = scaling.power < 0;
    return scaling;
}

void gen_fixed(DisOpcode opcode, double ratio, Operand left, Operand right, Operand to) {
    int32_t power;
    int form = 0;
    if (nearest_factor(ratio, &power) == 1 << (FACTOR_BITS - 1)) {
        power += FACTOR_BITS - 1;
    } else {
        Scaling scaling = (opcode == DIS_DIVX ? scaling_for_quotient : scaling_for_product)(ratio);
        form = scaling.biases_before || scaling.biases_after ? 2 : 1;
        power = form == 2 ? scaling.power * 4 + scaling.biases_after * 2 + scaling.biases_before : scaling.power;
        emit_two(DIS_MOVW, integer_operand(BASIC(INT), scaling.factor), in_frame(DIS_FRAME_FACTOR));
    }
    if (opcode == DIS_CVTXX) {
        emit(opcode + form * FORM_STRIDE, left, immediate(power), to);
    } else {
        emit_two(DIS_MOVW, immediate(power), in_frame(DIS_FRAME_SHIFT));
        emit(opcode + form * FORM_STRIDE, right, left, to);
    }
}
