// The state of a method under assembly. code.c adds instructions; code_finish.c writes the Code attribute.
#pragma once

#include "classfile/code.h"

#define CODE_UNBOUND UINT32_MAX

typedef struct {
    FrameItem item;
    const char *class_name; // for ITEM_OBJECT
} CodeLocal;

// A place that has a label.
typedef struct {
    uint32_t offset;
    const char *exception_class; // null unless it is a handler
    bool needs_frame;            // false while control only falls into it
} CodePlace;

typedef struct {
    uint32_t instruction;
    uint32_t operand;
    uint32_t width;
    CodeLabel target;
} CodeJump;

typedef struct {
    uint32_t start;
    uint32_t end;
    CodeLabel handler;
    uint32_t exception_class;
} CodeCatch;

typedef struct {
    uint32_t offset;
    uint16_t line;
} CodeLine;

struct Code {
    Arena *arena;
    ClassWriter *writer;
    uint32_t access;
    const char *name;
    const char *descriptor;
    ByteWriter bytes;
    bool reachable;
    int32_t stack;
    uint32_t max_stack;
    uint32_t max_locals;
    uint32_t next_slot;
    uint32_t parameter_count; // the first of `locals`
    VEC(CodeLocal) locals;    // as in a frame: a long or a double is one item
    U32Vec labels;            // each an index into `places`, or CODE_UNBOUND
    VEC(CodePlace) places;    // by offset
    VEC(CodeJump) jumps;
    VEC(CodeCatch) catches;
    VEC(CodeLine) lines;
};
