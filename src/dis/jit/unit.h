// A unit is the code that can be reached from one start, up to the return of its frame.
#pragma once

#include "dis/jit/runtime.h"
#include "dis/thread.h"
#include "ir/variables.h"

enum {
    SLOT_LIMIT = 512, // only a frame's first bytes can be in registers
    COPY_LIMIT = 48,  // bytes that are copied with no call
};

// Bytes of the frame.
typedef struct {
    uint64_t words[SLOT_LIMIT / 64];
} Slots;

static inline bool slots_have(const Slots *slots, uint32_t offset) {
    return slots->words[offset / 64] >> offset % 64 & 1;
}

// What is known of one instruction.
typedef struct {
    U32Vec successors; // the one that follows, if it may, is first
    U32Vec handlers;
    Slots live;       // before it: may yet be read
    Slots wanted;     // before it: may yet be read from the frame itself
    bool runs_on;     // to the next instruction, and nowhere else
    bool is_compiled; // and not only reached by a handler
    bool is_opaque;   // it may lead to code that isn't known
    bool starts_block, starts_loop;
    bool burns_fuel; // since a table leads back to it; a branch burns on its way
    uint8_t depth;   // of loops
    IrBlockId block;
} Step;

typedef struct {
    uint16_t offset;
    uint8_t size;
    bool may_lag; // the frame may have an older value than the variable
} Slot;

typedef enum {
    ALIAS_HEAP = IR_ALIAS_FIXED + 1, // all that an indirect operand may reach
    ALIAS_FRAME,
    ALIAS_GLOBAL,
    ALIAS_COUNT,
    ALIAS_STRING,
    ALIAS_MACHINE, // the host's variables that compiled code only reads
    ALIAS_TOP,
    ALIAS_RECORD, // of a frame
    ALIAS_PAGE,
} Alias;

// A value in a frame that isn't made yet, or never will be. A pointer there is not counted.
typedef struct {
    int32_t offset;
    uint32_t size;
    char role;
    IrValue value;
} Held;

typedef VEC(Held) Helds; // the newest last

// A callee that is being inlined.
typedef struct {
    Helds slots;
    int32_t result_slot; // in the caller's frame, or -1 if it is elsewhere
    struct {
        uint32_t offset, size;
    } written;                  // there
    U32Vec returned, abandoned; // blocks that have not ended
} Shortcut;

// An address as the CPU can work it out: the elements' place on the host, plus an index that is shifted.
typedef struct {
    IrValue origin, index;
    uint8_t shift;
} Element;

// The first variable is the fuel, and the slots follow.
enum { FUEL_VARIABLE };

typedef struct {
    Arena *arena;
    Module *module;
    Ref data; // of the instance at hand, for tables and constants
    uint32_t entry, entry_fuel;
    uint16_t frame_type;
    Step **steps;                   // by instruction; null for one that isn't reached
    U32Vec order;                   // of those that are
    VEC(Slot) slots;                // by variable
    VEC(uint8_t) types;             // the same
    uint16_t variables[SLOT_LIMIT]; // by offset; 0 if it is only in memory
    Alias frame_alias;

    IrBuilder b;
    IrVariables vars;
    IrValue region, fp, mp; // i64s; the last two are offsets in the first
    const Instruction *pc;
    IntMap addresses; // values that are never nil, to the element that each is, or 0
    VEC(Element) elements;
    const Instruction *making; // a `frame` that is put off until its call
    Helds arguments;           // for that
    Shortcut *shortcut;
} Unit;

static inline uint32_t number_of(const Unit *u, const Instruction *pc) { return (uint32_t)(pc - u->module->code); }

static inline char role_of(const Instruction *pc, int operand) { return dis_opcodes[pc->opcode].roles[operand]; }

// flow.c

// These return false if there are too many steps. The second finds the slots too, and when each is live.
bool find_steps(Unit *u);
bool find_flow(Unit *u);
Slots live_after(const Unit *u, const Step *step);
// The bytes of an operand that is in the frame or the data; as many as there may be, if that isn't known.
uint32_t operand_size(const Instruction *pc, int operand);
// Whether its operand's address goes anywhere but to a callee, for its result.
bool lets_address_escape(const Instruction *pc);

// A table of `goto`, `case`, `casel` or `casec`.
typedef struct {
    Ref entries;
    uint32_t count, stride;
    uint32_t target;       // its offset in an entry
    uint32_t target_count; // a case has a default after its entries
} Table;

// Fails for one that is not within the module's data.
bool find_table(const Unit *u, const Instruction *pc, Table *table);
uint32_t table_target(Table table, uint32_t index);

// globals.c

// Whether every instance has the same there, for good.
bool global_is_constant(Unit *u, uint32_t offset, uint32_t size);
Alias global_alias(Unit *u, uint32_t offset, uint32_t size);

// places.c

typedef struct {
    IrValue constant;  // or else:
    Helds *held;       // or else:
    uint32_t variable; // if it has one, besides:
    IrValue base;      // an i64 offset in the region
    int32_t offset;
    Alias alias;
    char role;
    const Element *element; // the same address, if it is one
} Place;

// Checks for nil.
Place place_of(Unit *u, int operand);
IrValue place_get(Unit *u, Place place);
void place_put(Unit *u, Place place, IrValue value);
IrValue place_pointer(Unit *u, Place place);
static inline IrValue operand_get(Unit *u, int operand) { return place_get(u, place_of(u, operand)); }
static inline void operand_put(Unit *u, int operand, IrValue value) { place_put(u, place_of(u, operand), value); }
// A place with no variable.
Place place_at(Unit *u, IrValue ref, int32_t offset, Alias alias, char role);
static inline IrValue word_get(Unit *u, IrValue ref, int32_t offset, Alias alias) {
    return place_get(u, place_at(u, ref, offset, alias, 'w'));
}
static inline void word_put(Unit *u, IrValue ref, int32_t offset, Alias alias, IrValue value) {
    place_put(u, place_at(u, ref, offset, alias, 'w'), value);
}
// For when something else may have changed the frame. `reload_after` takes what is live after `pc`.
void reload_slot(Unit *u, uint32_t variable);
void reload_slots(Unit *u, const Slots *live);
void reload_after(Unit *u);
void reload_range(Unit *u, uint32_t offset, uint32_t size);
// Brings the frame up to date, for the interpreter to go on at `pc`.
void save_slots(Unit *u);
// These note an address that needs no check for nil.
IrValue known_address(Unit *u, IrValue value);
IrValue element_address(Unit *u, IrValue data, IrValue index, uint8_t shift);
IrValue not_nil(Unit *u, IrValue ref);

// control.c

IrValue host_address(Unit *u, const void *pointer);
IrValue host_get(Unit *u, IrType type, IrValue base, size_t offset, Alias alias);
void host_put(Unit *u, IrValue base, size_t offset, Alias alias, IrValue value);
IrValue running_thread(Unit *u);
// Gives `value`, for uses that need the condition.
IrValue require(Unit *u, IrCondition condition, IrValue x, IrValue y, Fault fault, IrValue value);
#define EFFECTS (IR_READS | IR_WRITES)
// The arguments end with IR_NONE.
IrValue call_c(Unit *u, IrType result, uint32_t effects, void (*function)(void), const IrValue *args);
#define CALL_C(u, result, effects, function, ...)                                                                      \
    call_c(u, result, effects, (void (*)(void))(function), (IrValue[]){__VA_ARGS__, IR_NONE})

#define RARELY 0.001F
#define EVENLY 0.5F

// Goes on in a new block if the condition holds, which it does that often. Returns the block for when it doesn't.
IrBlockId fork_if(Unit *u, IrCondition condition, IrValue x, IrValue y, float chance);
// Goes on in another block. Returns this one, which has not ended.
IrBlockId switch_to(Unit *u, IrBlockId other);
// Joins this block and another that has not ended, and goes on after both.
void join(Unit *u, IrBlockId other);
// Goes on after all of these, of which there must be some.
void join_all(Unit *u, const U32Vec *blocks);
// As `join`, giving whichever value applies.
IrValue join_values(Unit *u, IrValue value, IrBlockId other, IrValue other_value);
// Ends the turn. The pc must be saved, and the frame up to date.
void stop(Unit *u);
void stop_if(Unit *u, IrCondition condition, IrValue x, IrValue y);
// The turn may end just before `pc`. At the start, the frame is up to date.
// Goes on after refuelling, and returns the block for when there was no need.
IrBlockId burn_fuel(Unit *u, bool is_start);

// Each translates the instruction at `pc`.
typedef void Translator(Unit *u, int detail);

// arithmetic.c
Translator translate_move, translate_binary, translate_division, translate_unary, translate_rounding, translate_address;
// objects.c
Translator translate_pointer_move, translate_length, translate_index, translate_character, translate_character_change,
    translate_head, translate_tail, translate_cons, translate_new, translate_copy;
void emit_retain(Unit *u, IrValue ref);
void emit_release(Unit *u, IrValue ref);
// Takes two instructions as one, if the second only clears what the first has copied.
bool translate_handover(Unit *u);
// calls.c
Translator translate_frame, translate_call, translate_module_frame, translate_module_call, translate_return;

// inline.c: for a call whose frame was put off.
void take_shortcuts(Unit *u, Shortcut *shortcut);

// translate.c

// Whether it only works out values, moves them, or branches.
bool is_plain(const Instruction *pc);
void translate_by_rule(Unit *u);
// 1 if the branch is taken.
IrValue branch_test(Unit *u);

// Whether the instruction needs all that is live to be in the frame, and may change any of it.
bool is_barrier(const Unit *u, const Instruction *pc);
