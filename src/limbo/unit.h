// One compilation: its files, names, errors and declarations.
#pragma once

#include "limbo/compile.h"
#include "limbo/tree.h"

typedef struct {
    const char *path;
    const char *text;
    uint32_t start, size;
    U32Vec lines; // where each starts; found when first needed
} SourceFile;

typedef struct {
    Arena *arena;
    const Folders *folders;
    VEC(SourceFile) files;
    Name **buckets;
    uint32_t name_count, bucket_count;
    int error_count;
    Node *implements;
    Decls implemented, globals;
    VEC(Node *) top_level; // definitions, and assignments to globals
    VEC(Function *) functions;
    VEC(Interface *) interfaces;
    Decls exports;
    Type basics[TY_STRING + 1];
    uint32_t visit;
    int depth; // of declarations that are being resolved for one another
} Unit;

extern Unit unit;

#define NEW(type) ARENA_NEW(unit.arena, type)
#define PUSH(vec, ...) VEC_PUSH(unit.arena, vec, __VA_ARGS__)

void unit_start(Arena *arena, const Folders *folders);
Name *intern(const char *text, size_t length);
Name *intern_text(const char *text);
// Returns the file's number, or -1 with `errno` set.
int source_add(const char *path);
SblPosition source_position(uint32_t position);
// Prints the place, the cause, the source line and a caret. Returns false.
bool report(Span span, const char *format, ...) __attribute__((format(printf, 2, 3)));
// "file:line", for a message that points at a second place.
const char *place_text(Span span);

// The last token is T_END. The caller frees them.
Token *lex(int file);
// Adds what the file declares to the unit.
void parse_program(int file);

Node *node_new(NodeKind kind, Span span);
// For an expression that is checked more than once.
Node *node_copy(const Node *node);
Decl *decl_new(DeclKind kind, Name *name, Span span);
Decl *decl_find(Decl *first, const Name *name);
