// Fixed-point arithmetic. A result is the exact product or quotient, scaled by a power of two and, in the forms that
// end in 0 or 1, by a whole factor. The forms that end in 1 keep two flags below the power, which correct the rounding.
#include "dis/exception.h"
#include "dis/operations.h"
#include "dis/thread.h"

enum { BIAS_BEFORE_SHIFT = 1, BIAS_AFTER_SHIFT = 2, FLAG_BITS = 2 };

typedef struct {
    int32_t power, factor, flags;
} Scaling;

static int64_t shifted(uint64_t value, int32_t power) {
    return power >= 0 ? (int64_t)(value << (power & 63)) : (int64_t)value >> (-(uint32_t)power & 63);
}

static uint64_t lost_bits(int32_t power) { return (1ULL << (-(uint32_t)power & 63)) - 1; }

static uint64_t quotient(int64_t dividend, int32_t divisor) {
    if (divisor == 0) {
        raise_error(ZERO_DIVIDE);
    }
    return divisor == -1 ? -(uint64_t)dividend : (uint64_t)(dividend / divisor);
}

static uint64_t multiply(int64_t product, Scaling scaling) {
    if (product == 0) {
        return 0;
    }
    bool away = scaling.flags & BIAS_AFTER_SHIFT;
    bool rounds_up = (scaling.flags & BIAS_BEFORE_SHIFT) && away == (product > 0);
    uint64_t value = shifted(product + (rounds_up ? lost_bits(scaling.power) : 0), scaling.power);
    int64_t bias = away ? (int64_t)scaling.factor - 1 : 0;
    return quotient((int64_t)(value + (product < 0 ? -bias : bias)), scaling.factor);
}

static uint64_t divide(int32_t dividend, int32_t divisor, Scaling scaling) {
    uint64_t bias = (scaling.flags & BIAS_BEFORE_SHIFT) && dividend < 0 ? lost_bits(scaling.power) : 0;
    uint64_t result = quotient(shifted((int64_t)dividend * scaling.factor + bias, scaling.power), divisor);
    return result + (!dividend || !(scaling.flags & BIAS_AFTER_SHIFT) ? 0 : (dividend < 0) != (divisor < 0) ? -1 : 1);
}

void fixed_point_operation(const Instruction *instruction, void *source, void *middle, void *destination) {
    enum { MULTIPLY, DIVIDE, CONVERT, KIND_COUNT };
    int kind = (instruction->opcode - DIS_MULX) % KIND_COUNT, form = (instruction->opcode - DIS_MULX) / KIND_COUNT;
    Ref frame = frame_current(running)->base;
    int32_t right = *(int32_t *)source, left = *(int32_t *)middle;
    int32_t power = kind == CONVERT ? left : (int32_t)*word_at(frame + DIS_FRAME_SHIFT);
    Scaling scaling = {form == 2 ? power >> FLAG_BITS : power,
                       form == 0 ? 1 : (int32_t)*word_at(frame + DIS_FRAME_FACTOR), form == 2 ? power & 3 : 0};
    *(uint32_t *)destination =
        (uint32_t)(kind == DIVIDE ? divide(left, right, scaling)
                                  : multiply(kind == CONVERT ? right : (int64_t)left * right, scaling));
}
