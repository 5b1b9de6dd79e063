// Code that breaks the calling convention in a way that no Java call can express: it returns with the stack pointer
// moved, or to another place than the one after its call. Its callers take the general form. They take in its code, so
// that a call is a jump and a return is a switch, and they keep their whole frames in memory.
#include "translate/guest.h"

void function_take_in(Guest *guest, Function *function, uint32_t address) {
    u32vec_insert_sorted(guest->arena, &function->inlined, address);
    function->is_general = function->loose = true;
}

static bool is_suspect(const Guest *guest, const Function *function) {
    return function->reachable && function_is_certain(guest, function) && !function->unruly &&
           (function->returns_oddly || function->returns_further);
}

static bool calls_suspect(const Guest *guest, const Function *function) {
    VEC_EACH(block, &function->blocks) {
        if (block->callee && block->callee != function && is_suspect(guest, block->callee)) {
            return true;
        }
    }
    return false;
}

static void mark_unruly(Guest *guest, Function *function) {
    function->unruly = function->is_general = function->loose = function->stale = true;
    guest->has_data_in_code |= function->returns_further;
    VEC_EACH(caller, &function->callers) {
        (*caller)->stale = true;
    }
}

// A caller that makes up for its callee looks as odd as the callee does until it has taken it in, so callees go first.
bool guest_find_unruly(Guest *guest) {
    Functions first = {0};
    Functions all = {0};
    VEC_EACH(function, &guest->functions) {
        if (is_suspect(guest, *function)) {
            VEC_PUSH(guest->arena, &all, *function);
            if (!calls_suspect(guest, *function)) {
                VEC_PUSH(guest->arena, &first, *function);
            }
        }
    }
    VEC_EACH(function, first.count ? &first : &all) {
        mark_unruly(guest, *function);
    }
    return all.count > 0;
}

// A bit for each of the 64 words from some offset in the frame.
typedef struct {
    uint64_t stored;
    uint64_t loaded; // with no store before it in its block
} Words;

static Words words_from(const Function *function, int32_t base) {
    Words words = {0};
    VEC_EACH(block, &function->blocks) {
        uint64_t stored = 0;
        for (const Step *step = block->steps; step && step < block->steps + block->step_count; step++) {
            uint32_t first = (uint32_t)(step->number - base) / 4;
            if (step->role >= ROLE_FRAME && step->role <= ROLE_RESTORE && first < 64) {
                uint64_t bits = (uint64_t)(mips_access_width(step->op) == 8 ? 3 : 1) << first;
                bool stores = mips_flags(step->op) & MIPS_IS_STORE;
                stored |= stores ? bits : 0;
                words.loaded |= stores ? 0 : bits & ~stored;
            }
        }
        words.stored |= stored;
    }
    return words;
}

// Compiled code never reads back the arguments that it passes on the stack, and never passes the first four there.
// Where a call does either, both frames stay in memory.
void guest_share_frames(Guest *guest) {
    VEC_EACH(entry, &guest->functions) {
        Function *callee = *entry;
        Words above = words_from(callee, 0);
        bool reads_home = above.loaded & ~above.stored & ((1U << ARGUMENT_HOME_SIZE / 4) - 1);
        for (uint32_t i = 0; i < callee->callers.count && (above.stored || reads_home); i++) {
            Function *caller = callee->callers.items[i];
            int32_t checked = NO_FRAME;
            VEC_EACH(block, &caller->blocks) {
                if (block->callee == callee && block->end == END_CALL && block->sp != checked) {
                    checked = block->sp;
                    if (reads_home || (checked != NO_FRAME && (words_from(caller, checked).loaded & above.stored))) {
                        caller->frame_escapes = callee->frame_escapes = true;
                    }
                }
            }
        }
    }
}
