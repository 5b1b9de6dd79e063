// The code generator. It walks the checked tree once, and keeps intermediate values in the frame.
#pragma once

#include "base/map.h"
#include "limbo/type.h"

typedef DisOperand Operand;

// A place in the code, which may not be known yet.
typedef struct {
    int32_t pc;
    bool is_used;
} Target;

typedef struct {
    Type *type;
    int32_t offset;
    bool has_pointers, is_used;
} Temporary;

// A block or statement that the code is within.
typedef struct Within {
    struct Within *outer;
    const Node *statement;
    Target *end, *again;
} Within;

typedef struct {
    uint32_t pc;
    Target *target;   // for a branch
    Function *callee; // or else for a frame or call
} Fixup;

typedef struct {
    const Decl *required;
    int32_t offset;
} Witness;

typedef struct {
    DisModule *module;
    VEC(Fixup) fixups;
    VEC(Span) spans; // of each instruction
    U32Vec statements;
    StringMap descriptors;
    ByteWriter data_map;
    ByteWriter numbers; // the content of the last datum
    IntMap strings, words, bigs, reals, zeros;
    Operand nil;
    Span span;
    uint32_t statement;
    bool is_reachable;

    // Of the function.
    Function *function;
    uint32_t frame_size;
    VEC(Temporary) temporaries;
    U32Vec in_use;
    VEC(Witness) witnesses;
    VEC(const Node *) guarded; // the block of each of its handlers
    Within *within;
    int loop_depth;
    // Nothing can free an object between here and the instruction that uses the value, so a pointer that is only
    // followed needn't be counted.
    bool borrows;
} Generator;

extern Generator gen;

#define NO_OPERAND ((Operand){0})
static inline Operand immediate(int32_t value) { return (Operand){.value = value, .mode = DIS_IMMEDIATE}; }
static inline Operand in_frame(int32_t offset) { return (Operand){.value = offset, .mode = DIS_FP}; }
static inline Operand in_data(int32_t offset) { return (Operand){.value = offset, .mode = DIS_MP}; }
static inline bool is_indirect(Operand operand) { return operand.mode >= DIS_VIA_FP; }
static inline bool is_same_operand(Operand a, Operand b) {
    return a.mode == b.mode && a.value == b.value && a.field == b.field;
}
// What lies at an offset from where a direct operand points.
Operand via(Operand pointer, int32_t offset);
// Part of a record.
Operand part_of(Operand whole, int32_t offset);

// Instructions. Those that can't be reached are dropped.
void emit(DisOpcode opcode, Operand source, Operand middle, Operand destination);
static inline void emit_two(DisOpcode opcode, Operand source, Operand destination) {
    emit(opcode, source, NO_OPERAND, destination);
}
void emit_branch(DisOpcode opcode, Operand left, Operand right, Target *target);
static inline void emit_jump(Target *target) { emit_branch(DIS_JMP, NO_OPERAND, NO_OPERAND, target); }
// A frame, call or spawn of a function in this module.
void emit_for_function(DisOpcode opcode, Function *callee, Operand frame);
void emit_move(Type *type, Operand from, Operand to);
// Sets the value's pointers to nil.
void emit_clear(Type *type, Operand operand);
// For instructions with a form for each kind of value.
typedef enum { FORM_BYTE, FORM_WORD, FORM_BIG, FORM_REAL, FORM_POINTER, FORM_MEMORY, FORM_TYPED, FORM_COUNT } Form;
Form form_of(Type *type);
// The size or descriptor that the last two forms need.
Operand form_operand(Type *type);
Target *target_new(void);
void target_place(Target *target);
void resolve_fixups(void);

// Temporaries are given back in order. Their pointers are then set to nil, so that objects are freed promptly.
Operand temporary(Type *type);
static inline uint32_t temporaries_mark(void) { return gen.in_use.count; }
bool temporaries_hold_pointers(uint32_t mark);
void temporaries_clear(uint32_t mark);
void temporaries_release(uint32_t mark);
int32_t frame_allocate(Type *type);

// Type descriptors.
void map_pointers(ByteWriter *map, Type *type, uint32_t offset);
uint32_t descriptor_new(uint32_t size, const ByteWriter *map);
Operand descriptor_of(Type *type);

// The module's data.
void data_start(void);
int32_t data_allocate(uint32_t size, uint32_t alignment);
void data_add_words(int32_t offset, const int32_t *words, uint32_t count);
void data_store(int32_t offset, const Node *constant);
Operand variable_operand(Decl *decl);
int32_t module_data_offset(Decl *decl);
Operand constant_operand(const Node *constant);
Operand integer_operand(Type *type, int64_t value);
Operand real_operand(double value);
Operand zero_operand(Type *type);

// Expressions. An operand may be the variable itself, and may use temporaries that the caller then gives back.
Operand gen_value(Node *node);
// In a place that nothing else changes.
Operand gen_held(Node *node);
// In a direct operand.
Operand gen_pointer(Node *node);
void gen_operands(Node *left, Node *right, Operand *a, Operand *b);
// A fresh destination is one that the expression doesn't read, and that no handler could see half made.
void gen_into(Node *node, Operand to, bool is_fresh);
void gen_effect(Node *node);
void gen_branch(Node *node, bool sense, Target *target);
void gen_arithmetic(TokenKind op, Type *type, Operand left, Operand right, Operand to);
void gen_conversion(Type *from_type, Type *to_type, Operand from, Operand to);
// These return the result if it is wanted.
Operand gen_assignment(Node *node, bool is_wanted);
Operand gen_send(Node *node);
void gen_receive(Node *node, Operand to);
// Values that are made in several steps. The destination is fresh.
void gen_construction(Node *node, Operand to);
void gen_cons(Node *node, Operand to);
void gen_slice(Node *node, Operand to);
void gen_call(Node *node, Operand result, bool spawns);
// Writes the module and then the function's number in it.
void gen_function_pair(Node *function, Operand to);
// A temporary with the two counts, and room for a channel and an address for each.
Operand alt_table(uint32_t send_count, uint32_t receive_count);
// Where an alt's table points for a receive from an array of channels, and what puts the index right afterwards.
Operand array_receive_place(Type *tuple, Operand value);
void array_receive_finish(Type *tuple, Operand value);
// Multiplication, division and conversion, with `right` unused in the last.
void gen_fixed(DisOpcode opcode, double ratio, Operand left, Operand right, Operand to);

// Statements. A choice is a case, pick or alt.
void gen_choice(Node *node);
void gen_statement(Node *node);
void gen_function(Function *function);
bool generate_module(DisModule *module);
void generate_symbols(Symbols *symbols);
