// What the parts of the back end share. One pass over the blocks both gives out registers and emits code.
//
// A value is in a register, in its own slot of the frame, or in both. It is stored only when it loses its register, and
// loaded where it is next needed, so its life is split wherever that helps. The first edge to reach a block fixes where
// values are on entry, and other edges move them there. Likely paths come first, so unlikely ones pay for the moves.
//
//   | arguments for calls | slots ... | return address | the caller's arguments ...
#pragma once

#include "base/bitset.h"
#include "ir/frequency.h"
#include "native/native.h"

// Registers for floats are numbered from FIRST_FLOAT.
typedef uint32_t RegisterSet;
enum { REGISTER_COUNT = 32, FIRST_FLOAT = 16, NO_REGISTER = -1, NO_SLOT = -1 };

#define REGISTER(reg) ((RegisterSet)1 << (reg))
#define EACH_REGISTER(reg, set)                                                                                        \
    for (RegisterSet reg##_rest = (set), reg = 0; reg##_rest && (reg = __builtin_ctz(reg##_rest), true);               \
         reg##_rest &= reg##_rest - 1)

typedef enum { IN_REGISTER, IN_SLOT, IN_LITERAL, IN_NOTHING } Storage;

typedef struct {
    Storage storage;
    int32_t index; // of a register, a word of the frame, or a value
} Location;

typedef struct {
    Location to;
    Location from;
} Move;

typedef struct {
    int8_t reg;
    int8_t hint;
    bool is_saved; // its slot holds it
    int32_t slot;
    uint32_t last_use; // in the current block, or past its end
    uint32_t global;   // one more than its index in the sets of live values, if it leaves its block
    uint32_t first_rank;
    uint32_t last_rank; // of the blocks in which it lives
    uint32_t stamp;
    IrValue phi;  // one that it flows to
    float weight; // how often it is needed in a register
    float loop_weight;
} ValueInfo;

typedef struct {
    IrValue value;
    int8_t reg;
    bool is_saved;
} Holding;

typedef uint32_t Label;

typedef struct {
    BitSet live_in; // without its phis
    VEC(Holding) entry;
    bool has_entry;
    uint32_t rank; // in the layout
    Label label;
} BlockInfo;

typedef enum { MAIN_SECTION, SIDE_SECTION, DATA_SECTION, SECTION_COUNT } SectionId;

typedef struct {
    SectionId section;
    uint32_t offset;
} Spot;

// Adds the distance from `origin` to `target` to the 32 bits at a spot.
typedef struct {
    Spot spot;
    Spot origin;
    Label target;
} Fixup;

typedef struct {
    Spot spot;
    uint32_t record;
} PendingSite;

typedef struct {
    Arena *arena;
    IrFunction *fn;
    const NativeCache *cache;
    IrDominators tree;
    IrProfile loops;
    U32Vec layout;
    BlockInfo *blocks;
    ValueInfo *values;
    U32Vec globals;
    uint32_t stamp;

    IrBlockId block;
    uint32_t index;    // of the instruction in its block
    uint32_t position; // goes up by two; an instruction uses its arguments here, and its state one later
    RegisterSet allowed;
    RegisterSet occupied;
    RegisterSet locked; // for this instruction
    IrValue holders[REGISTER_COUNT];
    U32Vec saved;  // values that are in their slots, and some that have died
    IrValue fresh; // an object that the collector has not seen yet
    uint32_t argument_words;
    U32Vec slot_ends; // by slot: the last rank in which it is in use
    VEC(Move) moves;

    ByteWriter sections[SECTION_COUNT];
    SectionId section;
    VEC(Spot) labels;
    VEC(Fixup) fixups;
    VEC(Spot) frame_size_uses; // each gets the frame's size added
    VEC(PendingSite) sites;
    ByteWriter records;
    ByteWriter record; // the one that is being made
    StringMap record_offsets;
    IntMap exits; // labels, by record
} Emitter;

static inline const IrInst *inst_of(const Emitter *e, IrValue value) { return ir_inst(e->fn, value); }

// The others need no register or slot of their own.
static inline bool needs_storage(const IrInst *inst) {
    return !ir_is_literal(inst) && inst->op != IR_THREAD && inst->op != IR_VIRTUAL && inst->op != IR_STATE;
}

static inline Location in_register(int reg) { return (Location){IN_REGISTER, reg}; }

static inline Location in_slot(int32_t word) { return (Location){IN_SLOT, word}; }

static inline float frequency_of(const Emitter *e, IrBlockId id) { return ir_block(e->fn, id)->frequency; }

// layout.c
void lay_out_blocks(Emitter *e);

// liveness.c
void find_liveness(Emitter *e);
// Sets `last_use` for the values of the current block.
void find_last_uses(Emitter *e);

// registers.c. A register that these give stays locked to the end of the instruction.

Location location_of(const Emitter *e, IrValue value);
int32_t slot_of(Emitter *e, IrValue value);
RegisterSet registers_for(const Emitter *e, IrType type);
bool is_last_use(const Emitter *e, IrValue value);
void hold(Emitter *e, IrValue value, int reg);
int use_register(Emitter *e, IrValue value);
int temporary_register(Emitter *e, IrType type);
// May be that of an argument that dies here, unless `is_early`.
int result_register(Emitter *e, IrValue result, bool is_early);
// The result's register, holding a copy of `first`, for an instruction that overwrites its operand.
int overwritten_register(Emitter *e, IrValue result, IrValue first);
// Empties and locks registers. Comes before the instruction's other requests.
void claim_registers(Emitter *e, RegisterSet set);
// Stores the values in these registers that outlive a call.
void save_registers(Emitter *e, RegisterSet set);
void forget_registers(Emitter *e, RegisterSet set);
void end_instruction(Emitter *e);

// edges.c

void add_move(Emitter *e, Location to, Location from);
// Makes the moves that were added, as if all at once.
void flush_moves(Emitter *e);
void enter_block(Emitter *e);
// Goes on to a successor.
void follow_edge(Emitter *e, IrBlockId to);
// Where to jump to get there.
Label edge_label(Emitter *e, IrBlockId to);
IrBlockId next_block(const Emitter *e);

// sites.c

// Describes the frame, with or without the references that a collection must update.
uint32_t site_record(Emitter *e, IrValue state, bool has_refs);
// The call that was just emitted has this record.
void add_site(Emitter *e, uint32_t record);

// compile.c

Spot here(const Emitter *e);
Label new_label(Emitter *e);
void place_label(Emitter *e, Label label);

// cache.c

// Where the next code will go.
const char *cache_next(const NativeCache *cache);
bool cache_write(NativeCache *cache, Bytes code);

// What a CPU's folder gives.

typedef struct {
    RegisterSet allocatable;
    RegisterSet few; // enough for any one instruction
    int context;
    int scratch; // never allocated, and left alone by moves between other places
    const int8_t *arguments;
    uint32_t argument_count;
} CpuRegisters;

extern const CpuRegisters cpu_registers;

void cpu_prologue(Emitter *e);
void cpu_instruction(Emitter *e, IrValue value);
void cpu_move(Emitter *e, Location to, Location from);
void cpu_jump(Emitter *e, Label target);
void cpu_align_loop(Emitter *e);
// Emits the stubs into the main section, for the start of the cache.
void cpu_stubs(Emitter *e, NativeStubs *stubs);
