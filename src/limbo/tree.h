// The syntax tree, declarations and types.
#pragma once

#include "base/vec.h"
#include "limbo/token.h"

#include <stdbool.h>

typedef struct Node Node;
typedef struct Decl Decl;
typedef struct Type Type;

// A list is linked through `next`. The checker rewrites nodes in place.
typedef enum {
    // Expressions. Types are written with the same nodes where they look the same.
    N_NAME,     // name
    N_CONSTANT, // integer, real, or name for a string; or nil
    N_UNARY,    // op left
    N_BINARY,   // left op right
    N_ASSIGN,   // left = right; op is T_ASSIGN, T_DECLARE, or the operator of an update
    N_POSTFIX,  // left op, where op is + or -
    N_CALL,     // left(right...), with extra... as the functions that its type arguments supply
    N_TUPLE,    // (right...); once checked, any adt's or exception's value, with decl as its tag or exception
    N_DOT,      // left.name, or body->(left.name)
    N_ARROW,    // left->name
    N_INDEX,    // left[right...]
    N_SLICE,    // left[right:extra]
    N_CAST,     // extra left
    N_LOAD,     // load extra left
    N_ARRAY,    // array[left] of extra, or of {right...}, which are arms
    N_LIST,     // list of {right...}
    N_CHAN,     // chan[left] of extra
    N_TYPE,     // a type that is known; op is its keyword, if it has one
    N_TYPE_OF,  // op of extra, for array and list
    N_FIXED,    // fixed(left, right)
    N_FN_TYPE,  // fn[parameters](decl...): extra for {body...} raises (right...); op is T_STAR for varargs
    // What the checker makes of names.
    N_VARIABLE,     // decl
    N_FIELD,        // left.decl, where left is a value or a reference
    N_MODULE_DATA,  // left->decl
    N_FUNCTION,     // decl, in the module left or in this one, with extra as its self
    N_FUNCTION_REF, // the same, as a value
    N_TAG,          // decl
    N_EXCEPTION,    // decl
    N_CAUGHT,       // the values of the exception in the variable decl
    N_HELD,         // a value that is already in the frame, at the offset `integer`
    // Statements, besides expressions.
    N_BLOCK,        // {right...}, with decl as its variables
    N_DECLARATIONS, // decl..., and then the assignment left
    N_IF,           // if(left) body else extra
    N_FOR,          // name: for(extra; left; right) body
    N_DO,           // name: do body while(left)
    N_CASE,         // name: case left {right...}
    N_ALT,          // name: alt {right...}
    N_PICK,         // name: pick decl := left {right...}
    N_TRY,          // body exception decl {right...}
    N_JUMP,         // op name, for break and continue; extra is the statement that it leaves
    N_RETURN,       // return left
    N_SPAWN,        // spawn left
    N_RAISE,        // raise left
    N_EXIT,
    // Parts.
    N_ARM,        // left... => body
    N_RANGE,      // left to right
    N_WILD,       // *
    N_DEFINITION, // right[parameters].left extra body: its adt, name, type and block
} NodeKind;

// What evaluating an expression may do. Anything that may free an object counts as a call.
enum { CALLS = 1, ASSIGNS = 2, BRANCHES = 4 };

struct Node {
    uint8_t kind, op, effects;
    Span span;
    Type *type;
    Node *next, *left, *right, *extra, *body;
    Decl *decl;
    union {
        Name *name;
        int64_t integer;
        double real;
        Decl *parameters;
        struct Labels *labels; // of a case, a pick or an array, once checked
    };
};

// The values that lead to an arm. They are sorted, and don't overlap.
typedef struct {
    Node *low, *high;
    uint32_t arm;
} Label;

typedef struct Labels {
    VEC(Label) ranges;
    int32_t wild_arm; // or -1
    uint32_t arm_count;
} Labels;

typedef struct Scope {
    struct Scope *outer; // the global scope is null
    Decl *first;
} Scope;

typedef enum {
    D_DATA, // a global, or a module's
    D_LOCAL,
    D_FIELD,
    D_FUNCTION,
    D_CONSTANT,
    D_EXCEPTION,
    D_IMPORT,
    D_TAG,
    D_ALIAS, // this and those after it are types
    D_ADT,
    D_MODULE,
    D_PARAMETER,
} DeclKind;

struct Decl {
    uint8_t kind;
    bool is_self, is_cyclic;
    bool is_resolving, is_placed;
    bool is_called;     // a function, from within this module
    bool is_referenced; // a function that is used as a value
    Span span;
    Name *name; // null for nil
    Decl *next;
    Decl *owner; // an adt, a module, a type parameter, or null
    Scope *scope;
    Node *syntax; // of its type; an adt's has its parameters
    Node *value;  // a constant's, an initial one, the module of an import, or an exception's full name
    Type *type;
    Decl *members;             // of an adt, a module or a tag
    Decl *tags;                // of an adt
    Decl *origin;              // what it imports, or what it is an instance's copy of
    Decl *import;              // for an adt, the import of it that is in force; for that import, the one that it hides
    Type *instance;            // that it is a member of
    struct Function *function; // its definition
    int32_t offset; // of a variable or field; a tag's number; a constant's iota; a function's place in its module
};

typedef enum {
    TY_ERROR,
    TY_NONE,
    TY_BYTE,
    TY_INT,
    TY_BIG,
    TY_REAL,
    TY_FIXED,
    TY_FUNCTION,
    TY_TUPLE,
    TY_ADT,
    TY_VARIANT,   // of a pick adt
    TY_EXCEPTION, // with no decl, any exception
    TY_NIL,       // this and those after it are pointers
    TY_STRING,
    TY_LIST,
    TY_ARRAY,
    TY_CHAN,
    TY_REF,
    TY_MODULE,
    TY_PARAMETER,
} TypeKind;

typedef VEC(Decl *) Decls;
typedef VEC(Type *) Types;

struct Type {
    uint8_t kind;
    bool is_varargs, is_sized, is_sizing, is_shared;
    uint32_t size, alignment;
    uint32_t visit; // the last walk that reached it
    int32_t number; // in that walk
    Type *element;  // or a function's result, or a variant's adt
    Decl *decl;
    Decl *members; // with a function's arguments, and a parameter's functions
    Decl *tags;
    Decl *parameters; // of a polymorphic adt or function
    Node *raises;
    Type *generic; // that this is an instance of, with `arguments`
    Types arguments;
    Types instances;
    Type *same; // one that is known to be equal
    double scale;
    Decls exports; // a module's functions and its adts', by name
    struct Interface *interface;
    uint32_t descriptor; // its number, or 0
};

typedef struct Function {
    Decl *decl;
    Node *syntax;
    Type *type;   // as the definition has it
    Scope *scope; // of its type parameters
    Decls locals;
    uint32_t pc, frame_type;
    bool is_exported;
    int32_t export; // its place among the exports
} Function;

// How the module that is being compiled uses another type of module. Equal types share one.
typedef struct Interface {
    Type *type;
    bool *uses;      // for each export
    int32_t *places; // of each in the table
    bool uses_data;
    bool is_whole; // its values pass between modules, which must then agree on the table: it has every function
    bool is_loaded;
    int32_t table;
} Interface;

#define EACH(item, first) for (__typeof__(&*(first)) item = (first); item; item = item->next)
