// The IR as text that reads back. Tokens are separated by spaces, and `;` starts a comment.
//
//   declare Math.max helper pure ( i32 i32 ) ( i32 )
//   function Main.clamp function reads+writes+moves ( i32 ) ( i32 )
//   b0:
//     %0 = i32 param #0
//     branch lt %0 i32:0 -> b1 b2
//   b1:
//     %1 = i32 call @Math.max %0 i32:-5
//     jump -> b2
//   b2:
//     %2 = i32 phi b0:%0 b1:%1
//     switch %2 -> b3 7:b4
//
// A constant is its type and its bits, or `undef`. An access has a width, `valid` if it cannot fault, and an offset.
#pragma once

#include "base/error.h"
#include "ir/ir.h"

extern const char *const ir_type_names[IR_TYPE_COUNT];
extern const char *const ir_condition_names[IR_CONDITION_COUNT];
extern const char *const ir_width_names[IR_WIDTH_COUNT];
extern const char *const ir_linkage_names[IR_LINK_COUNT];

// Numbers the values afresh, in the order printed, and leaves out unreachable blocks.
void ir_print(const IrFunction *fn, FILE *out);
// Reads one function, and checks it. Returns null on an error.
IrFunction *ir_parse(Arena *arena, const char *text, Error *error);
