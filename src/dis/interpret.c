// Each common instruction is written once, as an inline function of its operands' modes, and compiled for each of their
// common combinations and for any. A handler ends in a tail call to the next, so the state stays in registers.
#include "dis/interpret.h"

#include "dis/call.h"
#include "dis/channel.h"
#include "dis/debug.h"
#include "dis/text.h"
#include "disfile/values.h"

enum { ANY = DIS_NONE };

// A handler's parameters, and the modes that it is compiled for.
typedef struct {
    const Instruction *pc;
    uint8_t *fp, *mp;
    int32_t fuel;
    DisMode modes[DIS_OPERAND_COUNT];
} Step;

#define HANDLER(name) static void name(const Instruction *pc, uint8_t *fp, uint8_t *mp, int32_t fuel)
#define OUT_OF_LINE __attribute__((noinline))

static OUT_OF_LINE __attribute__((cold)) _Noreturn void fail(const Instruction *pc, const char *text) {
    running->pc = pc + 1;
    raise_error(text);
}

INLINE void *operand(Step step, int index) {
    DisMode mode = step.modes[index] == (DisMode)ANY ? step.pc->modes[index] : step.modes[index];
    if (mode == DIS_FP) {
        return step.fp + step.pc->values[index];
    }
    if (mode == DIS_IMMEDIATE) {
        return (void *)&step.pc->values[index];
    }
    if (mode == DIS_MP) {
        return step.mp + step.pc->values[index];
    }
    Ref base = *(Ref *)((mode == DIS_VIA_FP ? step.fp : step.mp) + step.pc->values[index]);
    if (UNLIKELY(!base)) {
        fail(step.pc, NIL_DEREFERENCE);
    }
    return (uint8_t *)at(base) + step.pc->fields[index];
}

// An immediate is a word, of which a narrower operand is the low part.
#define GET(type, index)                                                                                               \
    (sizeof(type) < 4 && step.pc->modes[index] == DIS_IMMEDIATE ? (type)step.pc->values[index]                         \
                                                                : *(type *)operand(step, index))
#define S(type) GET(type, DIS_SOURCE)
#define M(type) GET(type, DIS_MIDDLE)
#define D(type) (*(type *)operand(step, DIS_DESTINATION))

INLINE void go(Step step, const Instruction *pc) { pc->run(pc, step.fp, step.mp, step.fuel); }

INLINE void next(Step step) { go(step, step.pc + 1); }

INLINE void jump(Step step, const Instruction *pc) {
    if (UNLIKELY(--step.fuel < 0)) {
        running->pc = pc;
    } else {
        go(step, pc);
    }
}

INLINE void save_pc(Step step) { running->pc = step.pc + 1; }

// Moves and conversions

#define UNARY(name, to, from, expression)                                                                              \
    INLINE void name(Step step) {                                                                                      \
        from value = S(from);                                                                                          \
        D(to) = (to)(expression);                                                                                      \
        next(step);                                                                                                    \
    }

UNARY(movb, uint8_t, uint8_t, value)
UNARY(movw, uint32_t, uint32_t, value)
UNARY(movl, uint64_t, uint64_t, value)
UNARY(cvtbw, uint32_t, uint8_t, value)
UNARY(cvtwb, uint8_t, uint32_t, value)
UNARY(cvtwf, double, int32_t, value)
UNARY(cvtfw, int32_t, double, real_to_int(value))
UNARY(cvtwl, int64_t, int32_t, value)
UNARY(cvtlw, uint32_t, uint64_t, value)
UNARY(cvtlf, double, int64_t, value)
UNARY(negf, double, double, -value)
UNARY(length, uint32_t, Ref, *word_at(value))

INLINE void lea(Step step) {
    D(Ref) = address_of(operand(step, DIS_SOURCE));
    next(step);
}

// Freeing is a call, and a handler that makes one saves registers on every path. So it is a handler of its own.
static Ref dropped;

OUT_OF_LINE HANDLER(release_slowly) {
    finish_release(dropped);
    next((Step){pc, fp, mp, fuel, {0}});
}

INLINE void store_reference(Step step, Ref ref) {
    Ref *slot = &D(Ref), old = *slot;
    *slot = retain(ref);
    if (old && (--header_of(old)->count == 0 || UNLIKELY(heap.is_marking))) {
        dropped = old;
        release_slowly(step.pc, step.fp, step.mp, step.fuel);
    } else {
        next(step);
    }
}

INLINE void movp(Step step) { store_reference(step, S(Ref)); }

// Arithmetic. It wraps, and shifts use the count's low bits.

#define BINARY(name, type, right_type, expression)                                                                     \
    INLINE void name(Step step) {                                                                                      \
        right_type right = S(right_type);                                                                              \
        type left = M(type);                                                                                           \
        D(type) = (type)(expression);                                                                                  \
        next(step);                                                                                                    \
    }

#define INTEGER_ARITHMETIC(suffix, type, signed_type, mask)                                                            \
    BINARY(add##suffix, type, type, left + right)                                                                      \
    BINARY(sub##suffix, type, type, left - right)                                                                      \
    BINARY(mul##suffix, type, type, left *right)                                                                       \
    BINARY(and##suffix, type, type, left &right)                                                                       \
    BINARY(or ##suffix, type, type, left | right)                                                                      \
    BINARY(xor##suffix, type, type, left ^ right)                                                                      \
    BINARY(shl##suffix, type, uint32_t, (uint64_t)left << (right & (mask)))                                            \
    BINARY(shr##suffix, type, uint32_t, (signed_type)left >> (right & (mask)))                                         \
    BINARY(div##suffix, type, type,                                                                                    \
           is_plain_divisor(step, (signed_type)right) ? (type)((signed_type)left / (signed_type)right) : -left)        \
    BINARY(mod##suffix, type, type,                                                                                    \
           is_plain_divisor(step, (signed_type)right) ? (signed_type)left % (signed_type)right : 0)

// The host may trap when it divides by -1.
INLINE bool is_plain_divisor(Step step, int64_t divisor) {
    if (UNLIKELY(divisor == 0)) {
        fail(step.pc, ZERO_DIVIDE);
    }
    return LIKELY(divisor != -1);
}

INTEGER_ARITHMETIC(b, uint8_t, int32_t, 31)
INTEGER_ARITHMETIC(w, uint32_t, int32_t, 31)
INTEGER_ARITHMETIC(l, uint64_t, int64_t, 63)
BINARY(lsrw, uint32_t, uint32_t, left >> (right & 31))
BINARY(lsrl, uint64_t, uint32_t, left >> (right & 63))
BINARY(addf, double, double, left + right)
BINARY(subf, double, double, left - right)
BINARY(mulf, double, double, left *right)
BINARY(divf, double, double, left / right)

// Branches

#define BRANCH(name, type, condition)                                                                                  \
    INLINE void name(Step step) {                                                                                      \
        type left = S(type), right = M(type);                                                                          \
        if (condition) {                                                                                               \
            jump(step, step.pc->target);                                                                               \
        } else {                                                                                                       \
            next(step);                                                                                                \
        }                                                                                                              \
    }

#define BRANCHES(suffix, type)                                                                                         \
    BRANCH(beq##suffix, type, left == right)                                                                           \
    BRANCH(bne##suffix, type, left != right)                                                                           \
    BRANCH(blt##suffix, type, left < right)                                                                            \
    BRANCH(ble##suffix, type, left <= right)                                                                           \
    BRANCH(bgt##suffix, type, left > right)                                                                            \
    BRANCH(bge##suffix, type, left >= right)

BRANCHES(b, uint8_t)
BRANCHES(w, int32_t)
BRANCHES(l, int64_t)
BRANCHES(f, double)
BRANCH(beqc, Ref, string_equal(left, right))
BRANCH(bnec, Ref, !string_equal(left, right))
BRANCH(bltc, Ref, string_compare(left, right) < 0)
BRANCH(blec, Ref, string_compare(left, right) <= 0)
BRANCH(bgtc, Ref, string_compare(left, right) > 0)
BRANCH(bgec, Ref, string_compare(left, right) >= 0)

INLINE void jmp(Step step) { jump(step, step.pc->target); }

INLINE void nop(Step step) { next(step); }

// Arrays, strings and lists

// Stores an element's address, and returns it. A size of 0 stands for the array's own.
INLINE Ref index_array(Step step, uint32_t size) {
    const Array *array = at(S(Ref));
    uint32_t index = D(uint32_t);
    if (UNLIKELY(index >= array->length)) {
        fail(step.pc, OUT_OF_BOUNDS);
    }
    Ref address = array->data + index * (size ? size : array->element_size);
    *(Ref *)operand(step, DIS_MIDDLE) = address;
    return address;
}

#define INDEX(name, size)                                                                                              \
    INLINE void name(Step step) {                                                                                      \
        index_array(step, size);                                                                                       \
        next(step);                                                                                                    \
    }

INDEX(indx, 0)
INDEX(indb, 1)
INDEX(indw, 4)
INDEX(indl, 8)

INLINE void indc(Step step) {
    Ref string = S(Ref);
    uint32_t index = M(uint32_t);
    if (UNLIKELY(index >= string_length(string))) {
        fail(step.pc, string ? OUT_OF_BOUNDS : NIL_DEREFERENCE);
    }
    Ref start = string + sizeof(StringHead);
    D(uint32_t) = string_shift(string) ? *word_at(start + 4 * index) : *(uint8_t *)at(start + index);
    next(step);
}

OUT_OF_LINE HANDLER(run_operation) {
    Step step = {pc, fp, mp, fuel, {0}};
    save_pc(step);
    operations[pc->opcode](pc, operand(step, DIS_SOURCE), operand(step, DIS_MIDDLE), operand(step, DIS_DESTINATION));
    scratch_reset();
    if (LIKELY(running->state == THREAD_READY)) {
        jump(step, running->pc);
    }
}

INLINE void insc(Step step) {
    Ref string = D(Ref);
    uint32_t character = S(uint32_t), index = M(uint32_t);
    StringHead *head = at(string);
    if (UNLIKELY(header_of(string)->count != 1 || string_shift(string) || character > UINT8_MAX ||
                 index > head->length || index >= head->capacity)) {
        run_operation(step.pc, step.fp, step.mp, step.fuel);
        return;
    }
    head->length += index == head->length;
    *(uint8_t *)at(string + sizeof(StringHead) + index) = (uint8_t)character;
    next(step);
}

INLINE Ref cell_word(Step step, uint32_t offset) {
    Ref cell = S(Ref);
    if (UNLIKELY(!cell)) {
        fail(step.pc, NIL_DEREFERENCE);
    }
    return *word_at(cell + offset);
}

INLINE void headw(Step step) {
    D(uint32_t) = cell_word(step, head_offset(4));
    next(step);
}

INLINE void headp(Step step) { store_reference(step, cell_word(step, head_offset(4))); }

INLINE void tail(Step step) { store_reference(step, cell_word(step, 0)); }

INLINE void consw(Step step) {
    uint32_t value = S(uint32_t);
    save_pc(step);
    *(uint32_t *)list_push(&D(Ref), 4, SHAPE_EMPTY) = value;
    next(step);
}

INLINE void consp(Step step) {
    Ref value = S(Ref);
    save_pc(step);
    Ref *head = list_push(&D(Ref), 4, SHAPE_POINTER);
    *head = retain(value);
    next(step);
}

INLINE void new_record(Step step) {
    Ref *slot = &D(Ref);
    save_pc(step);
    give(slot, record_new(step.pc->type));
    next(step);
}

// Channels, with a value that is in memory

INLINE void go_on_unless_waiting(Step step, bool is_done) {
    if (is_done) {
        next(step);
    }
}

INLINE void send(Step step) {
    save_pc(step);
    go_on_unless_waiting(step, channel_send(D(Ref), address_of(operand(step, DIS_SOURCE))));
}

INLINE void recv(Step step) {
    save_pc(step);
    go_on_unless_waiting(step, channel_receive(S(Ref), address_of(operand(step, DIS_DESTINATION))));
}

// Calls

OUT_OF_LINE HANDLER(push_frame_slowly) {
    Step step = {pc, fp, mp, fuel, {0}};
    save_pc(step);
    uint16_t type = pc->opcode == DIS_MFRAME ? function_of(S(Ref), M(int32_t))->frame_type : pc->type;
    D(Ref) = frame_push(running, type);
    next(step);
}

INLINE void push_frame(Step step, uint16_t type) {
    Thread *thread = running;
    if (UNLIKELY(!frame_fits(thread, type))) {
        push_frame_slowly(step.pc, step.fp, step.mp, step.fuel);
        return;
    }
    D(Ref) = frame_push_within(thread, type);
    next(step);
}

INLINE void frame(Step step) { push_frame(step, step.pc->type); }

INLINE void mframe(Step step) {
    const Function *function = instance_function(proxy_value(S(Ref), KIND_MODULE), M(int32_t));
    if (LIKELY(function)) {
        push_frame(step, function->frame_type);
    } else {
        push_frame_slowly(step.pc, step.fp, step.mp, step.fuel);
    }
}

INLINE Frame *uncalled_frame(Step step) {
    if (UNLIKELY(!is_uncalled(S(Ref)))) {
        fail(step.pc, BAD_INSTRUCTION);
    }
    return running->top;
}

INLINE void enter(Step step, Frame *callee, const Instruction *entry) {
    frame_call(callee, step.pc + 1, address_of(step.fp));
    step.fp = at(callee->base);
    jump(step, entry);
}

INLINE void call(Step step) { enter(step, uncalled_frame(step), step.pc->target); }

static OUT_OF_LINE bool call_builtin_aside(const Builtin *builtin, Ref frame) { return call_builtin(builtin, frame); }

INLINE void mcall(Step step) {
    Instance *instance = proxy_value(D(Ref), KIND_MODULE);
    const Function *function = instance_function(instance, M(int32_t));
    Frame *callee = uncalled_frame(step);
    save_pc(step);
    if (LIKELY(function && function->entry)) {
        frame_cross(callee, instance);
        step.mp = at(instance->data);
        enter(step, callee, function->entry);
    } else if (!function || !function->builtin) {
        function_missing(D(Ref), instance);
    } else if (call_builtin_aside(function->builtin, callee->base)) {
        jump(step, step.pc + 1);
    }
}

static int32_t fuel_after_call;

void interpret_after_return(const Instruction *pc, uint8_t *fp, uint16_t flags, int32_t fuel) {
    if (flags & FRAME_NESTED) {
        running->pc = pc;
        fuel_after_call = fuel;
    } else {
        pc->run(pc, fp, at(running->instance->data), fuel);
    }
}

OUT_OF_LINE HANDLER(return_slowly) {
    (void)fp, (void)mp;
    if (frame_return(pc)) {
        const Frame *left = running->top + 1;
        interpret_after_return(left->resume, at(left->caller_base), left->flags, fuel);
    }
}

INLINE void ret(Step step) {
    Frame *top = running->top;
    if (top->flags) {
        return_slowly(step.pc, step.fp, step.mp, step.fuel);
        return;
    }
    running->top = top - 1;
    step.fp = at(top->caller_base);
    go(step, top->resume);
}

// The handlers

enum { F = DIS_FP, G = DIS_MP, I = DIS_IMMEDIATE, V = DIS_VIA_FP, A = ANY };

// Lists of source, middle and destination modes: frame, global, immediate, via the frame, or any.
#define JUST_ANY(X, name) X(name, A, A, A)
#define IN_FRAME(X, name) X(name, F, A, F) X(name, V, A, F) X(name, A, A, F) JUST_ANY(X, name)
#define SOURCES(X, name, m, d) X(name, F, m, d) X(name, G, m, d) X(name, I, m, d) X(name, V, m, d)
#define MOVES(X, name) SOURCES(X, name, A, F) SOURCES(X, name, A, G) SOURCES(X, name, A, V) JUST_ANY(X, name)
#define SUMS(X, name)                                                                                                  \
    SOURCES(X, name, F, F)                                                                                             \
    SOURCES(X, name, G, F)                                                                                             \
    SOURCES(X, name, I, F)                                                                                             \
    X(name, F, F, V) X(name, I, F, V) X(name, F, V, V) X(name, I, V, V) X(name, I, G, G) JUST_ANY(X, name)
#define FEW_SUMS(X, name) SOURCES(X, name, F, F) JUST_ANY(X, name)
#define TESTS(X, name) SOURCES(X, name, F, A) SOURCES(X, name, G, A) SOURCES(X, name, I, A) JUST_ANY(X, name)
#define FEW_TESTS(X, name) X(name, F, F, A) X(name, F, G, A) X(name, V, G, A) X(name, V, I, A) JUST_ANY(X, name)
#define INDICES(X, name)                                                                                               \
    X(name, F, F, F) X(name, G, F, F) X(name, V, F, F) X(name, F, F, I) X(name, G, F, I) JUST_ANY(X, name)
#define CHANNELS(X, name) X(name, F, A, F) JUST_ANY(X, name)
#define CALLS(X, name) X(name, F, I, G) X(name, G, I, F) X(name, F, I, F) JUST_ANY(X, name)

// Each opcode that is run here, with its function and its modes.
#define INTERPRETED(X)                                                                                                 \
    X(MOVB, movb, MOVES)                                                                                               \
    X(MOVW, movw, MOVES)                                                                                               \
    X(MOVL, movl, MOVES)                                                                                               \
    X(MOVP, movp, MOVES)                                                                                               \
    X(LEA, lea, MOVES)                                                                                                 \
    X(CVTBW, cvtbw, IN_FRAME)                                                                                          \
    X(CVTWB, cvtwb, IN_FRAME)                                                                                          \
    X(CVTWF, cvtwf, IN_FRAME)                                                                                          \
    X(CVTFW, cvtfw, IN_FRAME)                                                                                          \
    X(CVTWL, cvtwl, IN_FRAME)                                                                                          \
    X(CVTLW, cvtlw, IN_FRAME)                                                                                          \
    X(CVTLF, cvtlf, IN_FRAME)                                                                                          \
    X(NEGF, negf, IN_FRAME)                                                                                            \
    X(LENA, length, IN_FRAME)                                                                                          \
    X(HEADW, headw, IN_FRAME)                                                                                          \
    X(HEADP, headp, IN_FRAME)                                                                                          \
    X(TAIL, tail, IN_FRAME)                                                                                            \
    X(CONSW, consw, IN_FRAME)                                                                                          \
    X(CONSP, consp, IN_FRAME)                                                                                          \
    X(NEW, new_record, IN_FRAME)                                                                                       \
    X(FRAME, frame, IN_FRAME)                                                                                          \
    X(SEND, send, CHANNELS)                                                                                            \
    X(RECV, recv, CHANNELS)                                                                                            \
    X(CALL, call, IN_FRAME)                                                                                            \
    X(ADDW, addw, SUMS)                                                                                                \
    X(SUBW, subw, SUMS)                                                                                                \
    X(MULW, mulw, SUMS)                                                                                                \
    X(ANDW, andw, SUMS)                                                                                                \
    X(ORW, orw, SUMS)                                                                                                  \
    X(XORW, xorw, SUMS)                                                                                                \
    X(ADDF, addf, SUMS)                                                                                                \
    X(SUBF, subf, SUMS)                                                                                                \
    X(MULF, mulf, SUMS)                                                                                                \
    X(DIVF, divf, SUMS)                                                                                                \
    X(SHLW, shlw, FEW_SUMS)                                                                                            \
    X(SHRW, shrw, FEW_SUMS)                                                                                            \
    X(DIVW, divw, FEW_SUMS)                                                                                            \
    X(MODW, modw, FEW_SUMS)                                                                                            \
    X(ADDL, addl, FEW_SUMS)                                                                                            \
    X(SUBL, subl, FEW_SUMS)                                                                                            \
    X(MULL, mull, FEW_SUMS)                                                                                            \
    X(ANDL, andl, FEW_SUMS)                                                                                            \
    X(ORL, orl, FEW_SUMS)                                                                                              \
    X(XORL, xorl, FEW_SUMS)                                                                                            \
    X(SHLL, shll, FEW_SUMS)                                                                                            \
    X(SHRL, shrl, FEW_SUMS)                                                                                            \
    X(DIVL, divl, FEW_SUMS)                                                                                            \
    X(MODL, modl, FEW_SUMS)                                                                                            \
    X(INDC, indc, FEW_SUMS)                                                                                            \
    X(INSC, insc, FEW_SUMS)                                                                                            \
    X(ADDB, addb, JUST_ANY)                                                                                            \
    X(SUBB, subb, JUST_ANY)                                                                                            \
    X(MULB, mulb, JUST_ANY)                                                                                            \
    X(ANDB, andb, JUST_ANY)                                                                                            \
    X(ORB, orb, JUST_ANY)                                                                                              \
    X(XORB, xorb, JUST_ANY)                                                                                            \
    X(SHLB, shlb, JUST_ANY)                                                                                            \
    X(SHRB, shrb, JUST_ANY)                                                                                            \
    X(DIVB, divb, JUST_ANY)                                                                                            \
    X(MODB, modb, JUST_ANY)                                                                                            \
    X(LSRW, lsrw, JUST_ANY)                                                                                            \
    X(LSRL, lsrl, JUST_ANY)                                                                                            \
    X(JMP, jmp, JUST_ANY)                                                                                              \
    X(NOP, nop, JUST_ANY)                                                                                              \
    X(RET, ret, JUST_ANY)                                                                                              \
    X(BEQW, beqw, TESTS)                                                                                               \
    X(BNEW, bnew, TESTS)                                                                                               \
    X(BLTW, bltw, TESTS)                                                                                               \
    X(BLEW, blew, TESTS)                                                                                               \
    X(BGTW, bgtw, TESTS)                                                                                               \
    X(BGEW, bgew, TESTS)                                                                                               \
    X(BEQF, beqf, TESTS)                                                                                               \
    X(BNEF, bnef, TESTS)                                                                                               \
    X(BLTF, bltf, TESTS)                                                                                               \
    X(BLEF, blef, TESTS)                                                                                               \
    X(BGTF, bgtf, TESTS)                                                                                               \
    X(BGEF, bgef, TESTS)                                                                                               \
    X(BEQB, beqb, FEW_TESTS)                                                                                           \
    X(BNEB, bneb, FEW_TESTS)                                                                                           \
    X(BLTB, bltb, FEW_TESTS)                                                                                           \
    X(BLEB, bleb, FEW_TESTS)                                                                                           \
    X(BGTB, bgtb, FEW_TESTS)                                                                                           \
    X(BGEB, bgeb, FEW_TESTS)                                                                                           \
    X(BEQL, beql, FEW_TESTS)                                                                                           \
    X(BNEL, bnel, FEW_TESTS)                                                                                           \
    X(BLTL, bltl, FEW_TESTS)                                                                                           \
    X(BLEL, blel, FEW_TESTS)                                                                                           \
    X(BGTL, bgtl, FEW_TESTS)                                                                                           \
    X(BGEL, bgel, FEW_TESTS)                                                                                           \
    X(BEQC, beqc, JUST_ANY)                                                                                            \
    X(BNEC, bnec, JUST_ANY)                                                                                            \
    X(BLTC, bltc, JUST_ANY)                                                                                            \
    X(BLEC, blec, JUST_ANY)                                                                                            \
    X(BGTC, bgtc, JUST_ANY)                                                                                            \
    X(BGEC, bgec, JUST_ANY)                                                                                            \
    X(INDX, indx, INDICES)                                                                                             \
    X(INDB, indb, INDICES)                                                                                             \
    X(INDW, indw, INDICES)                                                                                             \
    X(INDL, indl, INDICES)                                                                                             \
    X(MFRAME, mframe, CALLS)                                                                                           \
    X(MCALL, mcall, CALLS)

// Opcodes that do just what another does.
static DisOpcode stand_in(DisOpcode opcode) {
    switch (opcode) {
    case DIS_MOVF: return DIS_MOVL;
    case DIS_MOVPC: return DIS_MOVW;
    case DIS_INDF: return DIS_INDL;
    case DIS_LENC: return DIS_LENA;
    case DIS_NEWZ: return DIS_NEW;
    case DIS_RUNT:
    case DIS_ECLR: return DIS_NOP;
    default: return opcode;
    }
}

#define DEFINE_HANDLER(name, s, m, d)                                                                                  \
    HANDLER(name##_##s##m##d) { name((Step){pc, fp, mp, fuel, {(DisMode)s, (DisMode)m, (DisMode)d}}); }
#define DEFINE_HANDLERS(NAME, name, MODES) MODES(DEFINE_HANDLER, name)
INTERPRETED(DEFINE_HANDLERS)

INLINE bool has_modes(const Instruction *pc, int source, int middle, int destination) {
    return (source == ANY || pc->modes[DIS_SOURCE] == source) && (middle == ANY || pc->modes[DIS_MIDDLE] == middle) &&
           (destination == ANY || pc->modes[DIS_DESTINATION] == destination);
}

#define TRY_HANDLER(name, s, m, d) has_modes(pc, s, m, d) ? name##_##s##m##d:
#define CHOOSE_HANDLER(NAME, name, MODES)                                                                              \
    case DIS_##NAME: return MODES(TRY_HANDLER, name) NULL;

static Handler *choose_handler(const Instruction *pc) {
    if ((pc->opcode == DIS_LEA || pc->opcode == DIS_SEND) && pc->modes[DIS_SOURCE] == DIS_IMMEDIATE) {
        return run_operation;
    }
    switch (stand_in(pc->opcode)) {
        INTERPRETED(CHOOSE_HANDLER)
    default: return run_operation;
    }
}

HANDLER(run_watched) {
    running->pc = pc + 1;
    debug_before_instruction();
    choose_handler(pc)(pc, fp, mp, fuel);
}

void interpret_prepare(Instruction *code, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        code[i].run = debug_is_on ? run_watched : choose_handler(&code[i]);
    }
}

INLINE void interpret_for(int32_t fuel) {
    running->pc->run(running->pc, at(frame_current(running)->base), at(running->instance->data), fuel);
}

// The flag outlives a call that stops. That does no harm: the return then only ends a turn.
int32_t interpret_call(int32_t fuel) {
    ptrdiff_t depth = running->top - running->frames;
    running->top->flags |= FRAME_NESTED;
    interpret_for(fuel);
    return running->top - running->frames < depth ? fuel_after_call : -1;
}

void interpret(void) { interpret_for(FUEL); }
