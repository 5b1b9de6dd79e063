// The checker. It resolves names, gives each expression its type, and folds constants.
#pragma once

#include "limbo/type.h"

// A statement that the one being checked is within.
typedef struct Enclosing {
    struct Enclosing *outer;
    Node *statement;
    Name *label;
} Enclosing;

typedef struct {
    Scope *scope;
    Function *function; // null outside one
    Enclosing *enclosing;
    Decl *caught;   // the variable of the innermost handler
    Decl *constant; // whose value this is, for iota
} Checker;

bool check_program(void);

// Declarations
Decl *scope_find(const Scope *scope, Name *name);
// Adds it to the innermost scope of a function.
void declare_local(Checker *c, Decl *decl);
// Gives a declaration and its members their scopes, and an adt or module its type.
void decl_prepare(Decl *decl, Scope *scope, Decl *owner);
// Checks all of it.
void decl_check(Decl *decl);
// Whether it is defined in this module, as opposed to being reached through another's value.
bool is_own(const Decl *decl);
bool report_redeclared(const Decl *decl, const Decl *earlier);
// While an import of an adt is in force, the adt's functions are called through its module.
void import_open(Decl *import);
void import_close(Decl *import);
Type *resolve_type(Checker *c, Node *syntax);
// A definition may use the parameters of its declaration.
Type *resolve_function_type(Checker *c, Node *syntax, Decl *parameters);
// Whether a variable can have the type.
bool check_data_type(Type *type, Span span);

// Expressions. Each returns the type that it gives the node.
Type *check_value(Checker *c, Node *node);
// It may also be a type, a tag, an exception or a function.
Type *check_any(Checker *c, Node *node);
// It may also be a call that gives nothing.
Type *check_effect(Checker *c, Node *node);
Type *check_name(Checker *c, Node *node);
Type *check_dot(Checker *c, Node *node);
Type *check_arrow(Checker *c, Node *node);
Type *check_call(Checker *c, Node *node);
Type *check_function_ref(Node *node);
Type *check_cast(Node *node, Type *to);
// Finds the module through which a function of an adt is called, and notes the use.
bool check_reachable(Node *function);
bool check_is(Checker *c, Node *node, Type *type, const char *role);
void check_format(Node *format, Node *arguments);
// Reports, and returns the error type.
Type *type_error(const Node *node, const char *format, ...) __attribute__((format(printf, 2, 3)));
// Keeps the node's place in its list, and in the source.
void node_replace(Node *node, const Node *with);

// Constants
Node *constant_new(Type *type, int64_t value, Span span);
// Replaces an operation on constants by its result.
void fold(Node *node);
// A constant, or a record of them; or, if allowed, an array of them.
bool is_constant(const Node *node, int array_depth);
int constant_compare(const Node *a, const Node *b);

// Statements
void check_function(Function *function);
// Adds a constant, a range or `*` for the arm that is numbered next.
void check_qualifier(Checker *c, Labels *labels, Node *qualifier, Type *type);
// Sorts them, and refuses overlaps.
void labels_finish(Labels *labels);
Labels *labels_new(void);
