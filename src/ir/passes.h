// The passes that all targets share, and the running of a target's list of them.
#pragma once

#include "ir/ir.h"

#include <stdio.h>

void ir_simplify(IrFunction *fn);
void ir_remove_phi_webs(IrFunction *fn);
void ir_remove_dead(IrFunction *fn);
void ir_forward_frame(IrFunction *fn);
void ir_widen_pairs(IrFunction *fn);
void ir_straighten(IrFunction *fn);
void ir_hoist(IrFunction *fn);
void ir_unpin(IrFunction *fn);
void ir_thread_jumps(IrFunction *fn);
void ir_number_values(IrFunction *fn);
void ir_replace_objects(IrFunction *fn);

typedef struct {
    const char *name;
    void (*run)(IrFunction *fn);
    bool optional; // only makes code better
} IrPass;

typedef struct {
    bool no_optimize; // skips the optional passes
    bool check;       // runs the checker after each pass, and aborts on a fault
    const char *dump; // prints the function to standard error after passes of this name, or after "all"
} IrPassOptions;

void ir_run_passes(IrFunction *fn, const IrPass *passes, size_t count, const IrPassOptions *options);
// Checks and prints as the options say, for steps that don't fit in a list.
void ir_after_pass(const IrFunction *fn, const char *name, const IrPassOptions *options);
