// Chooses the stack slots that become variables. If a frame's address never leaves sp and fp, all of them do, and
// arguments past the fourth become parameters. Otherwise only the saved registers do.
#include "translate/guest.h"

enum { MAX_SLOTS = 96, MAX_STACK_WORDS = 32 };

static bool is_in_frame(const Step *step) { return step->role >= ROLE_FRAME && step->role <= ROLE_RESTORE; }

uint32_t function_slot(const Function *function, int32_t offset) {
    for (uint32_t i = 0; i < function->slots.count; i++) {
        if (function->slots.items[i].offset == (offset & ~3)) {
            return i;
        }
    }
    return UINT32_MAX;
}

const Slot *step_slot(const Function *function, const Step *step) {
    bool is_variable =
        function->frame_escapes ? step->role == ROLE_SAVE || step->role == ROLE_RESTORE : is_in_frame(step);
    uint32_t index = is_variable ? function_slot(function, step->number) : UINT32_MAX;
    return index == UINT32_MAX ? NULL : &function->slots.items[index];
}

static void add_slot(Guest *guest, Function *function, int32_t offset) {
    if (function->slots.count <= MAX_SLOTS && function_slot(function, offset) == UINT32_MAX) {
        VEC_PUSH(guest->arena, &function->slots, (Slot){.offset = offset & ~3});
    }
}

static void add_slots_of(Guest *guest, Function *function, const Step *step) {
    add_slot(guest, function, step->number);
    add_slot(guest, function, step->number + (int32_t)mips_access_width(step->op) - 1);
}

static unsigned first_moved(const Guest *guest, const Step *step) {
    return step->op >= MIPS_LWC1 ? reg_fp_word(mips_ft(step->word), guest->image.fr1) : mips_rt(step->word);
}

// A register is saved once, at the top of the frame. Any other store of it is of a variable that has that value.
static void keep_true_saves(const Guest *guest, Function *function) {
    int32_t saved_at[REG_COUNT];
    RegSet saved = REGS_NONE;
    EACH_STEP(step, function) {
        unsigned reg = step->role == ROLE_SAVE ? first_moved(guest, step) : 0;
        if (reg && step->number < 0 && (!regs_has(saved, reg) || step->number > saved_at[reg])) {
            saved_at[reg] = step->number;
            regs_add(&saved, regs_of(reg));
        }
    }
    function->saved = saved;
    saved = function->loose ? REGS_NONE : regs_without(saved, function->unrestored);
    EACH_STEP(step, function) {
        if (step->role == ROLE_SAVE || step->role == ROLE_RESTORE) {
            unsigned reg = first_moved(guest, step);
            bool is_true = regs_has(saved, reg) && (saved_at[reg] == step->number || function->inlined.count);
            step->role = is_true ? step->role : ROLE_FRAME;
        }
    }
}

static void choose_slots(Guest *guest, Function *function) {
    keep_true_saves(guest, function);
    function->frame_escapes |= function->catches || function->loose;
    EACH_STEP(step, function) {
        if (is_in_frame(step) && !function->frame_escapes) {
            add_slots_of(guest, function, step);
            function->frame_escapes =
                function->slots.count > MAX_SLOTS || step->number >= ARGUMENT_HOME_SIZE + 4 * MAX_STACK_WORDS;
        }
    }
    if (function->frame_escapes) {
        function->slots.count = 0;
    }
}

static bool call_reads_stack(const Block *block) {
    return block_calls(block) && (!block->callee || block->callee->reads_stack);
}

// A tail call passes on the caller's own arguments.
static bool update_stack_arguments(Guest *guest, Function *function) {
    (void)guest;
    bool reads = function->frame_escapes || function->reads_stack;
    uint32_t words = function->stack_words;
    VEC_EACH(slot, &function->slots) {
        uint32_t needed = slot->offset < ARGUMENT_HOME_SIZE ? 0 : (uint32_t)(slot->offset - ARGUMENT_HOME_SIZE) / 4 + 1;
        words = needed > words ? needed : words;
    }
    VEC_EACH(block, &function->blocks) {
        if (block->end == END_TAIL_CALL) {
            reads |= call_reads_stack(block);
            words = block->callee && block->callee->stack_words > words ? block->callee->stack_words : words;
        }
        for (uint32_t i = 0; i < block->step_count; i++) {
            reads |= block->steps[i].op == MIPS_SYSCALL && block->sp == 0;
        }
    }
    words = reads ? 0 : words;
    bool changed = reads != function->reads_stack || words != function->stack_words;
    function->reads_stack = reads;
    function->stack_words = words;
    return changed;
}

// Outgoing arguments lie at the bottom of the frame, below any slot that carries a value from block to block.
static int32_t outgoing_limit(const Function *function) {
    int32_t limit = 0;
    VEC_EACH(block, &function->blocks) {
        bool stored[MAX_SLOTS] = {0};
        for (const Step *step = block->steps; step && step < block->steps + block->step_count; step++) {
            if (!is_in_frame(step)) {
                continue;
            }
            uint32_t slot = function_slot(function, step->number);
            bool is_store = mips_flags(step->op) & MIPS_IS_STORE;
            bool is_save = step->role == ROLE_SAVE || (step->op == MIPS_SW && mips_rt(step->word) == MIPS_REG_GP);
            if ((is_save || (!is_store && !stored[slot])) && step->number < limit) {
                limit = step->number;
            }
            stored[slot] |= is_store;
            stored[function_slot(function, step->number + (int32_t)mips_access_width(step->op) - 1)] |= is_store;
        }
    }
    return limit;
}

static void choose_slots_to_store(Function *function) {
    bool passes_down = function->makes_syscall;
    VEC_EACH(block, &function->blocks) {
        passes_down |= block->end == END_CALL && call_reads_stack(block);
    }
    int32_t limit = passes_down ? outgoing_limit(function) : INT32_MIN;
    VEC_EACH(slot, &function->slots) {
        slot->stored_too = slot->offset < limit || (function->reads_stack && slot->offset >= ARGUMENT_HOME_SIZE);
        function->needs_stack |= slot->stored_too;
    }
}

static void finish_slots(Guest *guest, Function *function) {
    if (function->frame_escapes) {
        function->needs_stack = true;
        EACH_STEP(step, function) {
            if (step->role == ROLE_SAVE) {
                add_slots_of(guest, function, step);
            }
        }
        return;
    }
    choose_slots_to_store(function);
    for (uint32_t i = 0; i < function->stack_words; i++) {
        if (function_slot(function, ARGUMENT_HOME_SIZE + 4 * (int32_t)i) == UINT32_MAX) {
            VEC_PUSH(guest->arena, &function->slots, (Slot){.offset = ARGUMENT_HOME_SIZE + 4 * (int32_t)i});
        }
    }
}

// Frames that live in variables can't overflow, so one function of each cycle of calls looks at the stack anyway.
static void guard(Function *function) {
    function->needs_stack = true;
    function->blocks.items[0].polls = true;
}

// That is one that a depth-first walk meets again while it is still inside it.
static void guard_recursion(const Guest *guest) {
    enum { UNSEEN, DONE = INT32_MAX };
    Arena arena = {0};
    uint32_t *progress = ARENA_ARRAY(&arena, uint32_t, guest->functions.count); // one more than the blocks tried
    U32Vec path = {0};
    for (uint32_t root = 0; root < guest->functions.count; root++) {
        if (progress[root] == UNSEEN) {
            progress[root] = 1;
            VEC_PUSH(&arena, &path, root);
        }
        while (path.count) {
            const Function *caller = guest->functions.items[VEC_LAST(&path)];
            uint32_t block = progress[VEC_LAST(&path)]++ - 1;
            Function *callee = block < caller->blocks.count ? caller->blocks.items[block].callee : NULL;
            uint32_t index = callee ? int_map_get(&guest->function_at, callee->address) : 0;
            if (block == caller->blocks.count) {
                progress[VEC_POP(&path)] = DONE;
            } else if (callee && progress[index] == UNSEEN) {
                progress[index] = 1;
                VEC_PUSH(&arena, &path, index);
            } else if (callee && progress[index] != DONE) {
                guard(callee);
            }
        }
    }
    arena_free(&arena);
}

static bool update_calling_indirectly(Guest *guest, Function *function) {
    (void)guest;
    bool before = function->calls_indirectly;
    VEC_EACH(block, &function->blocks) {
        function->calls_indirectly |= block_calls(block) && (!block->callee || block->callee->calls_indirectly);
    }
    return before != function->calls_indirectly;
}

static void guard_indirect_recursion(Guest *guest) {
    guest_propagate(guest, update_calling_indirectly);
    VEC_EACH(function, &guest->functions) {
        if ((*function)->address_taken && (*function)->calls_indirectly) {
            guard(*function);
        }
    }
}

void guest_plan_frames(Guest *guest) {
    guard_recursion(guest);
    guard_indirect_recursion(guest);
    guest_share_frames(guest);
    VEC_EACH(function, &guest->functions) {
        function_place_polls(*function);
        choose_slots(guest, *function);
    }
    guest_propagate(guest, update_stack_arguments);
    VEC_EACH(function, &guest->functions) {
        finish_slots(guest, *function);
        store_for_unwinder(*function);
    }
}
