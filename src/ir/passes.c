#include "ir/passes.h"

#include "ir/check.h"
#include "ir/text.h"

#include <stdlib.h>
#include <string.h>

void ir_after_pass(const IrFunction *fn, const char *name, const IrPassOptions *options) {
    if (options->dump && (strcmp(options->dump, name) == 0 || strcmp(options->dump, "all") == 0)) {
        fprintf(stderr, "; after %s\n", name);
        ir_print(fn, stderr);
    }
    Error error = {.file = fn->symbol.name};
    if (options->check && !ir_check(fn, &error)) {
        ir_print(fn, stderr);
        error_print(&error, stderr);
        fprintf(stderr, "This is a bug in the pass '%s'.\n", name);
        abort();
    }
}

void ir_run_passes(IrFunction *fn, const IrPass *passes, size_t count, const IrPassOptions *options) {
    for (size_t i = 0; i < count; i++) {
        if (!passes[i].optional || !options->no_optimize) {
            passes[i].run(fn);
            ir_after_pass(fn, passes[i].name, options);
        }
    }
}
