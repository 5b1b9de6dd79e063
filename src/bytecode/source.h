// Writes one function as a Java method: what the source_*.c files, reducible.c and structure.c share.
#pragma once

#include "bytecode/method.h"
#include "bytecode/source_file.h"

// Java's, from the loosest.
typedef enum {
    BINDS_CHOICE,
    BINDS_EITHER,
    BINDS_BOTH,
    BINDS_OR,
    BINDS_XOR,
    BINDS_AND,
    BINDS_EQUALITY,
    BINDS_ORDER,
    BINDS_SHIFT,
    BINDS_SUM,
    BINDS_PRODUCT,
    BINDS_UNARY,
    BINDS_PRIMARY,
} Precedence;

// Java's types are the IR's and these.
enum { JAVA_BYTE = IR_TYPE_COUNT, JAVA_SHORT, JAVA_CHAR, JAVA_BOOLEAN };

typedef struct {
    const char *text;
    uint32_t size; // javac makes no more bytes of it than this; a condition's includes its jumps
    uint8_t type;
    Precedence precedence;
    bool is_constant; // to javac
} Expression;

typedef struct {
    Expression holds, fails;
} Condition;

typedef enum {
    STATEMENT_PLAIN,
    STATEMENT_EXIT, // a return or a throw
    STATEMENT_BREAK,
    STATEMENT_CONTINUE,
    STATEMENT_BLOCK,
    STATEMENT_IF,
    STATEMENT_FOREVER,
    STATEMENT_WHILE,
    STATEMENT_DO,
    STATEMENT_SWITCH, // its body is its cases
    STATEMENT_CASE,
    STATEMENT_TRY,
} StatementKind;

typedef struct Statement Statement;
typedef VEC(Statement *) Statements;

struct Statement {
    StatementKind kind;
    Expression code;      // a simple statement without its semicolon, a switch's key, or a case's labels
    const char *variable; // the local that it assigns or returns, if any
    Expression value;     // what it assigns
    Condition condition;
    Statements body;
    Statements other;  // after `else` or `catch`
    Statement *target; // of a break or continue
    bool is_labelled;  // a jump that names its target, or such a target
    bool is_left;      // by a break
    bool is_continued;
    uint32_t label;
};

typedef struct {
    IrBlockId target;
    Statements moves;
    Expression labels; // from a switch
} Edge;

typedef VEC(Edge) Edges;

// A block, in Java but for its jumps.
typedef struct {
    Statements body;
    IrOp end;
    Condition condition; // of a branch
    Expression key;      // of a switch
    Statements attempt;  // of a try
    Edges edges;         // as the block's successors
} Passage;

typedef VEC(Passage) Passages; // by block

typedef struct {
    Expression name;
    bool starts_as_zero;
} Variable;

typedef struct {
    SourceFile *file;
    Arena *arena;
    const IrFunction *fn;
    Plan plan;
    MemoryPlan memory;
    VEC(Variable) variables; // the plan's locals, then temporaries
    uint32_t slot_count;
    bool may_divide_by_zero;
} SourceMethod;

// source_method.c. Leaves out a method that javac might make huge, and returns false.
bool source_method_write(SourceFile *file, const IrFunction *fn, bool is_virtual);

// source_expression.c
const char *java_type(SourceMethod *m, uint8_t type);
Expression java_binary(SourceMethod *m, Expression left, const char *symbol, Expression right);
Expression java_int(SourceMethod *m, int32_t value);
Expression java_cast(SourceMethod *m, uint8_t type, Expression operand);
// From its local, or by computing it.
Expression java_value(SourceMethod *m, IrValue value);
Expression java_inst(SourceMethod *m, const IrInst *inst);
Expression java_store(SourceMethod *m, const IrInst *store, Expression value);
Condition java_condition(SourceMethod *m, const IrInst *test);

// source_statement.c
Statement *statement_new(SourceMethod *m, Statement statement);
Statement *return_statement(SourceMethod *m, Expression value);
Statement *add_assignment(SourceMethod *m, Statements *list, Expression variable, Expression value);
// Declares the variables too.
Passages write_passages(SourceMethod *m);
Expression declare_selector(SourceMethod *m);
// Goes to the target whose index the selector holds.
Passage gate_passage(SourceMethod *m, Expression selector, const U32Vec *targets);

// reducible.c
// A function with nothing in it but the passages' edges.
IrFunction *passages_graph(const Passages *passages, Arena *arena);
void make_reducible(SourceMethod *m, Passages *passages);

// structure.c. The passages must be reducible.
Statements structure_passages(SourceMethod *m, const Passages *passages);
// Whether control can run off the end, by Java's rules.
bool statements_complete(const Statements *list);
