// Decides where arithmetic must heed the rounding mode and set the exception flags, which is slow.
// The C library changes the mode here and there for its own ends; that concerns only the function that does it.
// A program that uses fenv.h itself gets exact arithmetic throughout.
#include "translate/guest.h"

#include <string.h>

enum { ACCESSOR_SIZE = 40 };

typedef struct {
    uint32_t steps;
    bool reads_control;
    bool writes_control;
    bool does_more; // computes with floats, or calls
} Usage;

static Usage usage_of(const Function *function) {
    Usage usage = {.does_more = !function->is_leaf};
    VEC_EACH(block, &function->blocks) {
        usage.steps += block->step_count;
        for (uint32_t i = 0; i < block->step_count; i++) {
            usage.reads_control |= block->steps[i].op == MIPS_CFC1;
            usage.writes_control |= block->steps[i].op == MIPS_CTC1;
        }
        usage.does_more |= block->reads.fp || block->writes.fp;
    }
    return usage;
}

// Known by what it does, so that it needs no name. Merely asking for the mode, as printf does, changes nothing.
static bool is_fenv_function(const Function *function, Usage usage) {
    bool only_asks = !usage.writes_control && !regs_has(function->params, MIPS_REG_A0);
    return usage.reads_control + usage.writes_control && !only_asks && !usage.does_more && usage.steps <= ACCESSOR_SIZE;
}

// Names that start with an underscore are the implementation's, but for mangled ones and Fortran's IEEE modules.
static bool is_library_code(const Function *function) {
    const char *name = function->c_name ? function->c_name : "";
    bool is_mangled = strncmp(name, "_Z", 2) == 0 || strstr(name, "_MOD_") || strncmp(name, "_gfortran_ieee", 14) == 0;
    return function->has_reserved_name && !is_mangled;
}

void guest_plan_arithmetic(Guest *guest) {
    bool is_used = false;
    VEC_EACH(entry, &guest->functions) {
        Function *function = *entry;
        Usage usage = usage_of(function);
        function->heeds_mode |= usage.writes_control;
        if (!is_fenv_function(function, usage)) {
            continue;
        }
        is_used |= function->address_taken && !function->callers.count;
        VEC_EACH(caller, &function->callers) {
            (*caller)->heeds_mode = true;
            is_used |= !is_library_code(*caller);
        }
    }
    guest->is_exact = is_used;
}
