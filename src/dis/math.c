// The built-in module Math.
#include "dis/exception.h"
#include "dis/module.h"

#include <fenv.h>
#include <math.h>
#include <stdlib.h>

#define BAD_ARGUMENT "invalid math argument"

// The bits of Math's status and control words.
enum { ROUNDING_SHIFT = 8, ROUNDING_MASK = 3 << ROUNDING_SHIFT };
static const int exception_bits[] = {FE_INVALID, FE_DIVBYZERO, FE_OVERFLOW, FE_UNDERFLOW, FE_INEXACT};
static const int rounding_modes[] = {FE_TONEAREST, FE_DOWNWARD, FE_UPWARD, FE_TOWARDZERO};
static int32_t control;

static void real_of_real(Call *call) { return_real(call, call->function->real_function(next_real(call))); }

#define OF_TWO(name, first, second, expression)                                                                        \
    static void math_##name(Call *call) {                                                                              \
        __auto_type x = next_##first(call);                                                                            \
        __auto_type y = next_##second(call);                                                                           \
        return_real(call, expression);                                                                                 \
    }

OF_TWO(atan2, real, real, atan2(x, y))
OF_TWO(copysign, real, real, copysign(x, y))
OF_TWO(fdim, real, real, fdim(x, y))
OF_TWO(fmin, real, real, fmin(x, y))
OF_TWO(fmax, real, real, fmax(x, y))
OF_TWO(fmod, real, real, fmod(x, y))
OF_TWO(hypot, real, real, hypot(x, y))
OF_TWO(nextafter, real, real, nextafter(x, y))
OF_TWO(pow, real, real, pow(x, y))
OF_TWO(remainder, real, real, remainder(x, y))
OF_TWO(scalbn, real, int, scalbn(x, y))
OF_TWO(jn, int, real, jn(x, y))
OF_TWO(yn, int, real, yn(x, y))

static void math_finite(Call *call) { return_int(call, isfinite(next_real(call)) != 0); }

static void math_isnan(Call *call) { return_int(call, isnan(next_real(call)) != 0); }

static void math_ilogb(Call *call) {
    double x = next_real(call);
    return_int(call, x == 0 ? -INT32_MAX : isfinite(x) ? ilogb(x) : INT32_MAX);
}

static void math_pow10(Call *call) {
    char text[16];
    snprintf(text, sizeof text, "1e%d", next_int(call));
    return_real(call, strtod(text, NULL));
}

static void return_pair(Call *call, int32_t whole, double real) {
    return_int(call, whole);
    *(double *)at(call->result + 8) = real;
}

static void math_lgamma(Call *call) {
    int sign;
    double value = lgamma_r(next_real(call), &sign);
    return_pair(call, sign, value);
}

static void math_modf(Call *call) {
    double whole, fraction = modf(next_real(call), &whole);
    return_pair(call, fabs(whole) < 0x1p31 ? (int32_t)whole : INT32_MIN, fraction);
}

static void math_bits32real(Call *call) { return_real(call, *(float *)call_next(call, 4)); }

static void math_realbits32(Call *call) { *(float *)at(call->result) = (float)next_real(call); }

static void same_bits(Call *call) { return_big(call, next_big(call)); }

static int32_t status_word(void) {
    int32_t word = 0;
    for (size_t i = 0; i < COUNT_OF(exception_bits); i++) {
        word |= fetestexcept(exception_bits[i]) ? 1 << i : 0;
    }
    return word;
}

static void math_get_status(Call *call) { return_int(call, status_word()); }

static void math_get_control(Call *call) { return_int(call, control); }

static void math_status(Call *call) {
    int32_t bits = next_int(call), mask = next_int(call);
    return_int(call, status_word() & mask);
    for (size_t i = 0; i < COUNT_OF(exception_bits); i++) {
        if (mask >> i & 1) {
            (bits >> i & 1 ? feraiseexcept : feclearexcept)(exception_bits[i]);
        }
    }
}

// The bits that ask for traps are kept, and have no effect.
static void math_control(Call *call) {
    int32_t bits = next_int(call), mask = next_int(call);
    return_int(call, control & mask);
    control = (control & ~mask) | (bits & mask);
    fesetround(rounding_modes[(control & ROUNDING_MASK) >> ROUNDING_SHIFT]);
}

typedef struct {
    double *items;
    uint32_t length;
} Reals;

static Reals next_reals(Call *call) {
    Elements elements = array_elements(next_ref(call), sizeof(double));
    return (Reals){elements.data, elements.length};
}

static double dot(Reals x, Reals y) {
    if (x.length != y.length) {
        raise_error(BAD_ARGUMENT);
    }
    double sum = 0;
    for (uint32_t i = 0; i < x.length; i++) {
        sum += x.items[i] * y.items[i];
    }
    return sum;
}

static void math_dot(Call *call) {
    Reals x = next_reals(call);
    return_real(call, dot(x, next_reals(call)));
}

static void math_norm1(Call *call) {
    Reals x = next_reals(call);
    double sum = 0;
    for (uint32_t i = 0; i < x.length; i++) {
        sum += fabs(x.items[i]);
    }
    return_real(call, sum);
}

static void math_norm2(Call *call) {
    Reals x = next_reals(call);
    return_real(call, dot(x, x));
}

static void math_iamax(Call *call) {
    Reals x = next_reals(call);
    uint32_t best = 0;
    for (uint32_t i = 1; i < x.length; i++) {
        best = fabs(x.items[i]) > fabs(x.items[best]) ? i : best;
    }
    return_int(call, (int32_t)best);
}

// The index is checked here, since a module could make the two arrays overlap.
static int compare_by_key(const void *a, const void *b, void *context) {
    const Reals *keys = context;
    uint32_t i = *(const uint32_t *)a, j = *(const uint32_t *)b;
    return i < keys->length && j < keys->length ? (keys->items[i] > keys->items[j]) - (keys->items[i] < keys->items[j])
                                                : 0;
}

static void math_sort(Call *call) {
    Reals keys = next_reals(call);
    Elements order = array_elements(next_ref(call), sizeof(uint32_t));
    for (uint32_t i = 0; i < order.length; i++) {
        if (((uint32_t *)order.data)[i] >= keys.length) {
            raise_error(BAD_ARGUMENT);
        }
    }
    qsort_r(order.data, order.length, sizeof(uint32_t), compare_by_key, &keys);
}

// Stored by columns. With no items, it is the identity.
typedef struct {
    double *items;
    size_t row_step, column_step;
} Matrix;

static Matrix next_matrix(Call *call, int32_t form, int32_t rows, int32_t columns) {
    Reals reals = next_reals(call);
    int32_t lead = next_int(call), height = form == 'N' ? rows : columns, width = form == 'N' ? columns : rows;
    if ((form != 'N' && form != 'T' && form != 'C') || rows < 0 || columns < 0) {
        raise_error(BAD_ARGUMENT);
    }
    if (!reals.length) {
        return (Matrix){0};
    }
    if (lead < height || (width && (int64_t)lead * (width - 1) + height > reals.length)) {
        raise_error(OUT_OF_BOUNDS);
    }
    return (Matrix){reals.items, form == 'N' ? 1 : lead, form == 'N' ? lead : 1};
}

static double entry(Matrix matrix, int32_t row, int32_t column) {
    return matrix.items ? matrix.items[row * matrix.row_step + column * matrix.column_step] : row == column;
}

static void math_gemm(Call *call) {
    int32_t form_a = next_int(call), form_b = next_int(call), m = next_int(call), n = next_int(call),
            k = next_int(call);
    double alpha = next_real(call);
    Matrix a = next_matrix(call, form_a, m, k), b = next_matrix(call, form_b, k, n);
    double beta = next_real(call);
    Matrix c = next_matrix(call, 'N', m, n);
    if (!c.items && m && n) {
        raise_error(OUT_OF_BOUNDS);
    }
    for (int32_t j = 0; j < n && m; j++) {
        double *column = c.items + j * c.column_step;
        for (int32_t i = 0; i < m; i++) {
            column[i] = beta == 0 ? 0 : beta * column[i];
        }
        for (int32_t l = 0; l < k; l++) {
            double factor = alpha * entry(b, l, j);
            for (int32_t i = 0; i < m; i++) {
                column[i] += factor * entry(a, i, l);
            }
        }
    }
}

// Between numbers of `size` bytes and their big-endian form of `width` bytes.
static void convert(Call *call, uint32_t size, uint32_t width, bool exports) {
    Elements bytes = array_elements(next_ref(call), 1), numbers = array_elements(next_ref(call), size);
    if (bytes.length != (uint64_t)numbers.length * width) {
        raise_error(BAD_ARGUMENT);
    }
    for (size_t i = 0; i < numbers.length; i++) {
        uint8_t *packed = (uint8_t *)bytes.data + i * width, *number = (uint8_t *)numbers.data + i * size;
        union {
            float single;
            uint32_t word;
            uint64_t bits;
        } value;
        if (exports) {
            memcpy(&value, number, size);
            if (size != width) {
                value.single = (float)*(double *)number;
            }
            patch_be(&(ByteWriter){.data = packed, .size = width}, 0, width == 4 ? value.word : value.bits, width);
        } else {
            value.bits = read_be(&(ByteReader){.bytes = {packed, width}}, width);
            if (width == 4) {
                value.word = (uint32_t)value.bits;
            }
            memcpy(number, size == width ? (void *)&value : &(double){value.single}, size);
        }
    }
}

static void math_import_int(Call *call) { convert(call, 4, 4, false); }
static void math_import_real32(Call *call) { convert(call, 8, 4, false); }
static void math_import_real(Call *call) { convert(call, 8, 8, false); }
static void math_export_int(Call *call) { convert(call, 4, 4, true); }
static void math_export_real32(Call *call) { convert(call, 8, 4, true); }
static void math_export_real(Call *call) { convert(call, 8, 8, true); }

#define ONE(name)                                                                                                      \
    { #name, "f(r)r", "l", real_of_real, name }
#define TWO(name)                                                                                                      \
    { #name, "f(r,r)r", "ll", math_##name, NULL }
#define OTHER(name, type, arguments)                                                                                   \
    { #name, type, arguments, math_##name, NULL }

static const Builtin functions[] = {
    ONE(acos),
    ONE(acosh),
    ONE(asin),
    ONE(asinh),
    ONE(atan),
    ONE(atanh),
    ONE(cbrt),
    ONE(ceil),
    ONE(cos),
    ONE(cosh),
    ONE(erf),
    ONE(erfc),
    ONE(exp),
    ONE(expm1),
    ONE(fabs),
    ONE(floor),
    ONE(j0),
    ONE(j1),
    ONE(log),
    ONE(log10),
    ONE(log1p),
    ONE(rint),
    ONE(sin),
    ONE(sinh),
    ONE(sqrt),
    ONE(tan),
    ONE(tanh),
    ONE(y0),
    ONE(y1),
    TWO(atan2),
    TWO(copysign),
    TWO(fdim),
    TWO(fmax),
    TWO(fmin),
    TWO(fmod),
    TWO(hypot),
    TWO(nextafter),
    TWO(pow),
    TWO(remainder),
    OTHER(bits32real, "f(i)r", "w"),
    OTHER(dot, "f(Ar,Ar)r", "pp"),
    OTHER(export_int, "f(Ab,Ai)n", "pp"),
    OTHER(export_real, "f(Ab,Ar)n", "pp"),
    OTHER(export_real32, "f(Ab,Ar)n", "pp"),
    OTHER(finite, "f(r)i", "l"),
    OTHER(gemm, "f(i,i,i,i,i,r,Ar,i,Ar,i,r,Ar,i)n", "wwwwwlpwpwlpw"),
    OTHER(iamax, "f(Ar)i", "p"),
    OTHER(ilogb, "f(r)i", "l"),
    OTHER(import_int, "f(Ab,Ai)n", "pp"),
    OTHER(import_real, "f(Ab,Ar)n", "pp"),
    OTHER(import_real32, "f(Ab,Ar)n", "pp"),
    OTHER(isnan, "f(r)i", "l"),
    OTHER(jn, "f(i,r)r", "wl"),
    OTHER(lgamma, "f(r)t(i,r)", "l"),
    OTHER(modf, "f(r)t(i,r)", "l"),
    OTHER(norm1, "f(Ar)r", "p"),
    OTHER(norm2, "f(Ar)r", "p"),
    OTHER(pow10, "f(i)r", "w"),
    OTHER(realbits32, "f(r)i", "l"),
    OTHER(scalbn, "f(r,i)r", "lw"),
    OTHER(sort, "f(Ar,Ai)n", "pp"),
    OTHER(yn, "f(i,r)r", "wl"),
    {"bits64real", "f(B)r", "l", same_bits, NULL},
    {"realbits64", "f(r)B", "l", same_bits, NULL},
    {"FPcontrol", "f(i,i)i", "ww", math_control, NULL},
    {"FPstatus", "f(i,i)i", "ww", math_status, NULL},
    {"getFPcontrol", "f()i", "", math_get_control, NULL},
    {"getFPstatus", "f()i", "", math_get_status, NULL},
};

const BuiltinModule math_module = {"$Math", "Math", functions, COUNT_OF(functions)};
