// What is known about the program being translated. The stages fill it in, in this order:
//
//   layout.c     where code and constants are          explore.c     one function's blocks, by way of values.c
//   discover.c   which functions there are             frame.c       which stack slots become variables
//   signature.c  what each function takes and gives    lift*.c       one function's IR
#pragma once

#include "elf/unwind.h"
#include "ir/ir.h"
#include "translate/registers.h"

typedef struct Function Function;
typedef VEC(Function *) Functions;

typedef enum {
    ROLE_PLAIN,
    ROLE_SKIPPED,       // the first half of an unaligned pair
    ROLE_WHOLE,         // the second half, which makes the whole access
    ROLE_FRAME,         // an access at a known place in the frame
    ROLE_SAVE,          // such an access that stores a register as the caller left it
    ROLE_RESTORE,       // or that loads it again
    ROLE_CONSTANT,      // gives `number`, whatever the registers hold
    ROLE_FLOAT_SERVICE, // a system call that may be one of SPIM's on f12 or f0
    ROLE_FORK,          // one that may copy the process, stack and all
    ROLE_CLONE,         // one that may start the next instruction on another stack
} Role;

enum { LINUX_FIRST = 4000, LINUX_FORK = 4002, LINUX_CLONE = 4120, LINUX_COUNT = 1000 };

// An instruction. A branch comes before its delay slot, but control moves only when their block ends.
typedef struct {
    uint32_t pc;
    uint32_t word;
    // By role: an offset from the base register or the entry's stack pointer, a value, or a system call's number or 0.
    int32_t number;
    uint16_t op;  // MipsOp
    uint8_t role; // Role
} Step;

static inline uint32_t step_target(const Step *step) {
    return (mips_flags(step->op) & MIPS_IS_JUMP ? mips_jump_target : mips_branch_target)(step->word, step->pc);
}

typedef enum {
    END_JUMP,
    END_BRANCH,    // successors: taken, not taken
    END_CALL,      // its successor, if it has one, is where the call returns to
    END_TAIL_CALL, // these three go to a successor instead when the target is its address
    END_LONG_JUMP,
    END_COMPUTED,
    END_RETURN,
    END_STOP,
} BlockEnd;

// The entries are targets less `addend`.
typedef struct {
    uint32_t address;
    uint32_t count;
    uint32_t addend;
    uint32_t load_pc; // the only instruction that loads this jump's entry, if the table is constant; otherwise 0
} JumpTable;

// What may still be read, by why.
typedef struct {
    RegSet read;     // by the function's own instructions
    RegSet passed;   // by a callee
    RegSet offered;  // by an indirect call, for all that is known
    RegSet returned; // by a caller
} Liveness;

static inline RegSet liveness_all(Liveness live) {
    return regs_or(regs_or(live.read, live.returned), regs_or(live.passed, live.offered));
}

#define NO_FRAME INT32_MIN

typedef struct {
    uint32_t address; // odd for the taken edge of the branch just before it
    uint32_t end_pc;
    Step *steps;
    uint32_t step_count;
    BlockEnd end;
    U32Vec succs;
    Function *callee; // null if a call is indirect
    // An indirect call whose callee the compiler may have known, and so have kept values in registers that it spares.
    bool may_be_direct;
    uint32_t landing; // the block where an exception from the call lands, or 0
    JumpTable table;
    bool may_return; // as may a long jump that only adds to sp, like an unwinder's, and any jump in the general form
    int32_t sp;      // at the end, from the entry's; NO_FRAME if unknown
    bool resumes;    // a long jump can land here
    bool polls;
    RegSet reads; // before it writes them
    RegSet writes;
    Liveness live_in;
    RegSet live_at_end; // after the last step, before any call
} Block;

// A word of the frame that is kept in a variable.
typedef struct {
    int32_t offset;
    bool stored_too; // something else may read it from memory
} Slot;

struct Function {
    uint32_t address;
    const char *c_name;
    bool has_reserved_name;    // among its names
    const IrSymbol *intrinsic; // a routine of the runtime that stands in for it

    // From exploring it.
    VEC(Block) blocks; // the entry is first
    U32Vec inlined;    // other functions' addresses, which it jumps to as its own code
    U32Vec pointers;   // code addresses that it makes and may keep
    RegSet saved;      // registers that it stores at the top of its frame
    RegSet unrestored; // callee-saved registers that it may hand back changed
    bool frame_escapes;
    bool has_frame_pointer;
    bool has_landings;
    bool makes_syscall;
    bool keeps_return_address; // as setjmp does
    bool reads_unknown_got;
    bool reads_own_address; // from t9, as position-independent code does
    bool returns_oddly;     // with sp moved, or through a register that no caller links
    bool returns_further;   // to some place after its call
    bool stale;             // must be explored again

    // From the whole program.
    bool reachable;
    bool address_taken;
    bool ends_context;  // it is where makecontext makes a function return to
    bool starts_thread; // it is what follows a clone
    bool forks;         // or a callee does
    bool may_return;
    bool catches;          // some block resumes
    bool loose;            // may follow no calling convention
    bool unruly;           // no Java call can stand for a call of it; see unruly.c
    bool is_general;       // it is unruly, or takes in the code of a function that is
    bool unwinds;          // an exception can pass through it
    bool calls_indirectly; // or a callee does
    bool moves_memory;
    bool is_leaf;
    bool heeds_mode; // its arithmetic looks at the rounding mode
    Functions callers;
    bool queued;

    VEC(Slot) slots;
    bool reads_stack;     // finds any arguments past the fourth in memory
    bool needs_stack;     // uses guest memory for its frame
    uint32_t stack_words; // how many arguments past the fourth are parameters

    RegSet clobbers;
    RegSet demanded;       // what callers read afterwards
    RegSet saves_read;     // registers that it reads again after restoring them
    RegSet set_by_callers; // for nothing but the call
    RegSet not_arguments;
    RegSet offered_params; // those that it only offers to indirect calls
    RegSet params;
    RegSet results;
    IrSymbol symbol;
};

typedef struct {
    uint32_t start;
    uint32_t end;
} Range;

typedef struct {
    Arena *arena;
    ElfImage image;
    ElfUnwind unwind;
    MipsDecoder decoder;
    Range text;          // spans all code
    VEC(Range) code;     // by address
    VEC(Range) data;     // what may hold pointers to code, but for the global offset table
    VEC(Range) constant; // what never changes
    Range got;
    Range relocated;      // constant but for a few of the C library's variables
    bool has_symbols;     // or other records of where its functions start
    bool seeks_starts;    // for lack of those, so a pointer into a function is not yet likely to be its label
    bool is_handmade;     // so small that it is likely to be, and loses little by being treated so
    U32Vec starts;        // of functions, in order
    U32Vec data_pointers; // the code addresses found in data, in order
    U32Vec code_labels;   // addresses inside functions that code makes, in order
    Functions functions;  // in the end only the reachable ones, by address
    IntMap function_at;
    // By call: its target, from before a label or a start that was found later hid how that is worked out.
    IntMap former_callees;
    U32Vec syscalls; // the numbers of those that it can make, in order
    bool makes_any_syscall;
    bool forks_indirectly;
    bool is_exact;           // all arithmetic heeds the rounding mode and sets the exception flags
    bool has_data_in_code;   // after calls
    RegSet indirect_results; // the cells that are read after any indirect call
    RegSet global_registers; // those that the program uses as global variables, or passes through pointers
} Guest;

#define EACH_STEP(step, function)                                                                                      \
    VEC_EACH(block_, &(function)->blocks)                                                                              \
        for (Step *step = block_->steps; step && step < block_->steps + block_->step_count; step++)

static inline bool range_has(Range range, uint32_t address) { return address - range.start < range.end - range.start; }

static inline bool block_calls(const Block *block) { return block->end == END_CALL || block->end == END_TAIL_CALL; }

// The caller-saved registers that may keep their values across an indirect call.
static inline RegSet block_spares(const Block *block, Liveness after) {
    RegSet read = block->callee ? REGS_NONE : regs_without(after.read, REGS_RESULTS);
    return block->may_be_direct ? regs_without(regs_caller_saved(), REGS_CELLS) : read;
}

static inline bool block_returns(const Block *block) {
    return block->end == END_RETURN || block->end == END_TAIL_CALL || block->may_return;
}

static inline bool sorted_has(const U32Vec *sorted, uint32_t value) {
    uint32_t index = u32vec_lower_bound(sorted, value);
    return index < sorted->count && sorted->items[index] == value;
}

// Without symbols, a label whose address is in data can pass for a function.
static inline bool function_is_certain(const Guest *guest, const Function *function) {
    return function->callers.count || (guest->has_symbols && sorted_has(&guest->starts, function->address));
}

// layout.c
void guest_find_layout(Guest *guest);
bool guest_is_code(const Guest *guest, uint32_t address);
// An IrConstantMemory reader, whose context is the guest.
bool guest_read_constant(const void *context, uint32_t address, uint32_t size, uint64_t *value);
Step guest_step(const Guest *guest, uint32_t pc);
// From the last function start at or before an address, to the next.
Range guest_extent(const Guest *guest, uint32_t address);

// explore.c
void explore(Guest *guest, Function *function);

// discover.c
void guest_discover(Guest *guest, const uint32_t *entries, uint32_t entry_count);

// returns.c: the first two return whether some function must be explored again.
bool guest_find_returning(Guest *guest);
bool guest_inline_tail_cycles(Guest *guest);
void guest_find_catching(Guest *guest);

// unruly.c: the first returns whether some function must be explored again.
bool guest_find_unruly(Guest *guest);
void function_take_in(Guest *guest, Function *function, uint32_t address);
void guest_share_frames(Guest *guest);

// functions.c
Function *guest_function(Guest *guest, uint32_t address);
// Calls `update` on every function, and again on the callers of those for which it returns true, until none does.
void guest_propagate(Guest *guest, bool (*update)(Guest *, Function *));

// exceptions.c
// 0 if an exception from this call just passes on.
uint32_t guest_landing_pad(const Guest *guest, uint32_t call_pc);
void guest_find_unwinding(Guest *guest);
void store_for_unwinder(Function *function);

// generated.c
bool guest_makes_code(const Guest *guest);

// syscalls.c
void guest_survey_syscalls(Guest *guest);

// polls.c
void function_place_polls(Function *function);

// unaligned.c
void pair_unaligned_accesses(const Guest *guest, Block *block);

// frame.c
enum { ARGUMENT_HOME_SIZE = 16 };
void guest_plan_frames(Guest *guest);
// The index of the slot that holds the byte at `offset`, or UINT32_MAX.
uint32_t function_slot(const Function *function, int32_t offset);
// The slot that an instruction accesses first, or null if it goes to memory alone.
const Slot *step_slot(const Function *function, const Step *step);

// fenv.c
void guest_plan_arithmetic(Guest *guest);

// arity.c
void guest_rule_out_arguments(Guest *guest);

// signature.c
void guest_find_signatures(Guest *guest);
// The first register of each parameter or result in turn: a pair of floating-point words is one double.
unsigned signature_next(RegSet set, unsigned from);
IrType signature_type(RegSet set, unsigned reg);

#define SIGNATURE_EACH(reg, set)                                                                                       \
    for (unsigned reg = signature_next((set), 0); reg < REG_COUNT;                                                     \
         reg = signature_next((set), reg + 1 + (reg >= REG_FP_WORDS)))
