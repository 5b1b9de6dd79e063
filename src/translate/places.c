#include "translate/places.h"

// How many instructions to read in search of a frame.
enum { SCAN_LIMIT = 2000 };

Function *guest_explored(Guest *guest, uint32_t address) {
    Function *function = guest_function(guest, address);
    if (function->stale) {
        explore(guest, function);
    }
    return function;
}

bool function_covers(const Function *function, uint32_t address) {
    VEC_EACH(block, &function->blocks) {
        if (block->step_count && address >= block->steps[0].pc && address <= block->steps[block->step_count - 1].pc) {
            return true;
        }
    }
    return false;
}

// A function may only seem to run on into the next, by way of a call that never returns and any padding.
static bool follows_call(const Guest *guest, uint32_t address) {
    uint32_t pc = address - 4;
    while (address - pc < 32 && guest_step(guest, pc).word == 0) {
        pc -= 4;
    }
    return (mips_flags(guest_step(guest, pc).op) | mips_flags(guest_step(guest, pc - 4).op)) & MIPS_IS_LINK;
}

static bool has_computed_jump(const Function *function) {
    VEC_EACH(block, &function->blocks) {
        bool is_indirect = block->end == END_TAIL_CALL && !block->callee;
        if (block->end == END_COMPUTED ||
            (is_indirect && mips_rs(block->steps[block->step_count - 2].word) != MIPS_REG_T9)) {
            return true;
        }
    }
    return false;
}

typedef enum { FRAME_UNSEEN, FRAME_NONE, FRAME_MADE, FRAME_BORROWED } FrameUse;

static FrameUse frame_use_of(Step step) {
    if (step.op == MIPS_INVALID || !regs_has(instruction_writes(step.op, step.word, false), MIPS_REG_SP)) {
        return FRAME_UNSEEN;
    }
    return step.op == MIPS_SUBU || (step.op == MIPS_ADDIU && mips_simm(step.word) < 0) ? FRAME_MADE : FRAME_BORROWED;
}

// Code that calls without making a frame, or pops one that it never made, is in another function's.
static FrameUse first_frame_use(const Guest *guest, uint32_t pc, uint32_t *budget) {
    for (; *budget; pc += 4) {
        --*budget;
        Step step = guest_step(guest, pc);
        MipsFlags flags = mips_flags(step.op);
        FrameUse use = frame_use_of(flags & MIPS_HAS_DELAY_SLOT ? guest_step(guest, pc + 4) : step);
        if (use || step.op == MIPS_INVALID) {
            return use;
        }
        if (step.op == MIPS_JR) {
            return mips_rs(step.word) == MIPS_REG_RA || mips_rs(step.word) == MIPS_REG_T9 ? FRAME_NONE : FRAME_UNSEEN;
        }
        if (flags & MIPS_IS_LINK) {
            return FRAME_BORROWED;
        }
        if (flags & MIPS_HAS_DELAY_SLOT) {
            bool is_taken = step.op == MIPS_J || (step.op == MIPS_BEQ && mips_rs(step.word) == mips_rt(step.word));
            use = is_taken ? FRAME_UNSEEN : first_frame_use(guest, pc + 8, budget);
            bool is_tail_call = sorted_has(&guest->starts, step_target(&step));
            return use ? use : is_tail_call ? FRAME_NONE : first_frame_use(guest, step_target(&step), budget);
        }
    }
    return FRAME_UNSEEN;
}

static FrameUse frame_use_at(const Guest *guest, uint32_t address) {
    uint32_t budget = SCAN_LIMIT;
    return first_frame_use(guest, address, &budget);
}

// A computed jump may be thought to reach the next function, and may lead where it seems not to.
static Place guess_place(Guest *guest, const Function *before, uint32_t address) {
    bool is_covered = function_covers(before, address);
    bool is_doubtful = has_computed_jump(before);
    bool is_after_call = follows_call(guest, address);
    if (is_covered && !is_after_call && !is_doubtful) {
        return PLACE_LABEL;
    }
    switch (frame_use_at(guest, address)) {
    case FRAME_MADE: return is_covered && is_doubtful ? PLACE_EITHER : PLACE_FUNCTION;
    case FRAME_NONE: return is_covered || is_doubtful ? PLACE_EITHER : PLACE_FUNCTION;
    case FRAME_UNSEEN:
        if (!is_covered && !is_doubtful) {
            return PLACE_FUNCTION;
        }
        break;
    case FRAME_BORROWED: break;
    }
    return is_covered && !is_after_call ? PLACE_LABEL : PLACE_EITHER;
}

// With symbols, code that the function before it doesn't reach starts a new one, unless a record says otherwise.
Place guest_find_place(Guest *guest, uint32_t address) {
    uint32_t previous = guest_extent(guest, address).start;
    if (previous == address) {
        return PLACE_FUNCTION;
    }
    if (!guest->has_symbols) {
        return guess_place(guest, guest_explored(guest, previous), address);
    }
    const ElfSymbol *symbol = elf_image_symbol_before(&guest->image, previous);
    bool is_named = symbol && symbol->address == previous;
    bool is_inside = (symbol && address - symbol->address < symbol->size) ||
                     (!is_named && sorted_has(&guest->image.procedures, previous));
    return is_inside || function_covers(guest_explored(guest, previous), address) ? PLACE_LABEL : PLACE_FUNCTION;
}

static bool starts_in_gap(Guest *guest, const Function *before, uint32_t address) {
    return sorted_has(&guest->data_pointers, address) || sorted_has(&before->pointers, address)
               ? guess_place(guest, before, address) == PLACE_FUNCTION
               : frame_use_at(guest, address) != FRAME_BORROWED;
}

static bool any_covers(const Functions *functions, uint32_t address) {
    VEC_EACH(function, functions) {
        if (function_covers(*function, address)) {
            return true;
        }
    }
    return false;
}

// The first code in a function's extent that it doesn't reach and that can stand alone, or 0.
static uint32_t find_next_start(Guest *guest, uint32_t start) {
    Function *before = guest_explored(guest, start);
    uint32_t end = guest_extent(guest, start).end;
    Functions parts = {0};
    VEC_PUSH(guest->arena, &parts, before);
    for (uint32_t pc = start + 8; pc < end; pc += 4) {
        if (!(mips_flags(guest_step(guest, pc - 8).op) & MIPS_HAS_DELAY_SLOT) || !any_covers(&parts, pc - 8)) {
            continue;
        }
        while (pc < end && guest_step(guest, pc).word == 0) {
            pc += 4;
        }
        if (pc < end && guest_step(guest, pc).op != MIPS_INVALID && !any_covers(&parts, pc)) {
            if (starts_in_gap(guest, before, pc)) {
                return pc;
            }
            VEC_PUSH(guest->arena, &parts, guest_explored(guest, pc));
        }
    }
    return 0;
}

// A label would pass for a function if the function that holds it were still unknown, so all are found first, in order.
void guest_find_unnamed_starts(Guest *guest) {
    guest->seeks_starts = !guest->has_symbols && !guest->image.symbols.count;
    for (uint32_t i = 0; i < guest->starts.count && guest->seeks_starts; i++) {
        uint32_t next = find_next_start(guest, guest->starts.items[i]);
        if (next) {
            u32vec_insert_sorted(guest->arena, &guest->starts, next);
            guest_function(guest, guest->starts.items[i])->stale = guest_function(guest, next)->stale = true;
        }
    }
    guest->seeks_starts = false;
    VEC_EACH(function, &guest->functions) {
        (*function)->stale |= has_computed_jump(*function);
    }
}
