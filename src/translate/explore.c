// Finds one function's blocks: cut the code, track values through it, look again at each jump through a register,
// and repeat until the jumps' targets stand still.
#include "translate/blocks.h"
#include "translate/values.h"

#include <string.h>

// After this many rounds a jump's targets only grow, so that exploring ends.
enum { FREE_ROUNDS = 12 };
// How many instructions apart the two halves of an address may be, in code that is written by hand.
enum { SWEEP_REACH = 16 };

// Where a jump to a label plus an offset is taken to land. It can be anywhere, but allowing for that blurs every
// value, so the function's pointers are first collected with only the likely places.
typedef enum { LANDS_ON_LABELS, LANDS_AFTER_JUMPS, LANDS_ANYWHERE } Landing;

// A register jump, and what was known when it was reached.
typedef struct {
    Step step;
    Value target;
    Value sp;
    bool frame_is_popped;
    bool holds_return_address;
} Site;

typedef struct {
    BlockPlan plan;
    uint32_t round;
    Landing landing;
    bool doubts_tables;
    Range extent;
    BlockGraph graph;
    Tracker tracker;
    State **states; // by block, on entry; null where nothing leads
    VEC(Site) sites;
    RegSet unrestored;
    bool has_frame;
    bool makes_calls;
    bool has_frame_pointer;
    bool has_indirect_call;
    bool changed;
} Explorer;

// Runs a block's steps. Returns the register jump among them, if there is one.
static Site run_block(Explorer *e, Block *block, State *state) {
    Site site = {0};
    for (uint32_t i = 0; i < block->step_count; i++) {
        Step *step = &block->steps[i];
        if (step->op == MIPS_JR || step->op == MIPS_JALR) {
            site = (Site){.step = *step, .target = state->regs[mips_rs(step->word)]};
        }
        state_step(&e->tracker, state, step);
    }
    site.sp = state->regs[MIPS_REG_SP];
    site.frame_is_popped = value_is(site.sp, VALUE_FRAME, 0);
    site.holds_return_address = value_is(state->regs[MIPS_REG_RA], VALUE_ENTRY, MIPS_REG_RA);
    return site;
}

static bool flow_into(Explorer *e, uint32_t index, const State *state) {
    if (!e->states[index]) {
        e->states[index] = arena_copy(e->plan.arena, state, sizeof *state);
        return true;
    }
    return state_meet(&e->tracker, e->states[index], state);
}

static void flow_out(Explorer *e, const Block *block, State *state, bool *pending) {
    if (block->end == END_CALL) {
        state_after_call(state, e->plan.guest);
        if (block->landing) {
            pending[block->landing] |= flow_into(e, block->landing, state);
        }
        VEC_EACH(address, &e->plan.resumes) {
            uint32_t index = int_map_get(&e->graph.index_at, *address);
            pending[index] |= flow_into(e, index, state);
        }
    }
    VEC_EACH(succ, &block->succs) {
        pending[*succ] |= flow_into(e, *succ, state);
    }
}

static void track_values(Explorer *e) {
    uint32_t count = e->graph.blocks.count;
    bool *pending = ARENA_ARRAY(e->plan.arena, bool, count);
    e->states = ARENA_ARRAY(e->plan.arena, State *, count);
    State state;
    state_on_entry(&state, e->plan.guest, e->plan.function->address);
    pending[0] = flow_into(e, 0, &state);
    for (bool any = true; any;) {
        any = false;
        for (uint32_t index = 0; index < count; index++) {
            if (pending[index]) {
                any = true;
                pending[index] = false;
                state = *e->states[index];
                run_block(e, &e->graph.blocks.items[index], &state);
                flow_out(e, &e->graph.blocks.items[index], &state, pending);
            }
        }
    }
}

// A jump to another function is a tail call only if it leaves things as they were found.
static void check_tail_call(Explorer *e, const Block *block, const State *state) {
    bool is_clean = block->sp == 0 && value_is(state->regs[MIPS_REG_RA], VALUE_ENTRY, MIPS_REG_RA);
    if (block->callee && block->callee->unruly) {
        function_take_in(e->plan.guest, e->plan.function, block->address);
        e->changed = true;
    } else if (block->callee && !is_clean && (block->callee->may_return || block->sp == NO_FRAME)) {
        Function *function = e->plan.function;
        u32vec_insert_sorted(e->plan.guest->arena, &function->inlined, block->address);
        e->changed = true;
    }
}

static void settle_block(Explorer *e, Block *block, State state) {
    Site site = run_block(e, block, &state);
    if (site.step.op != MIPS_INVALID) {
        VEC_PUSH(e->plan.arena, &e->sites, site);
    }
    Value sp = state.regs[MIPS_REG_SP];
    block->sp = sp.kind == VALUE_FRAME ? (int32_t)sp.number : NO_FRAME;
    e->has_frame |= block->sp != 0;
    e->makes_calls |= block->end == END_CALL;
    e->has_frame_pointer |= block->end == END_CALL && state.regs[MIPS_REG_FP].kind == VALUE_FRAME;
    if (block->end == END_TAIL_CALL) {
        check_tail_call(e, block, &state);
    }
    bool leaves = block->end == END_RETURN || (block->may_return && e->plan.function->is_general);
    if (leaves || (block->end == END_TAIL_CALL && (!block->callee || block->callee->may_return))) {
        regs_add(&e->unrestored, state_unrestored(&state));
    }
}

static bool is_label(const Explorer *e, const Site *site, uint32_t address) {
    const Guest *guest = e->plan.guest;
    return guest_is_code(guest, address) && range_has(guest_extent(guest, site->step.pc), address) &&
           !sorted_has(&guest->starts, address);
}

// The variable that holds an address. It is empty for the table of a switch, which has no symbol.
static Range variable_at(const Guest *guest, uint32_t address) {
    const ElfSymbol *symbol = elf_image_symbol_before(&guest->image, address);
    bool holds = symbol && symbol->kind == ELF_SYMBOL_OBJECT && address - symbol->address < symbol->size;
    return holds ? (Range){symbol->address + (address - symbol->address) % 4, symbol->address + symbol->size}
                 : (Range){0};
}

// A program's own array of labels is read whole. Any other table goes on while its entries are labels of the
// function, up to the next data that the function refers to.
static void read_table(Explorer *e, const Site *site, Jump *jump) {
    const Guest *guest = e->plan.guest;
    Value value = site->target;
    Range variable = variable_at(guest, value.number);
    uint32_t next = u32vec_lower_bound(&e->tracker.data, value.number + 1);
    Range range = {value.number, next < e->tracker.data.count ? e->tracker.data.items[next] : UINT32_MAX};
    range = variable.end ? variable : range;
    JumpTable table = {range.start, 0, value.kind == VALUE_ELEMENT_GP ? e->tracker.element_gp : 0, 0};
    uint64_t first = 0;
    bool is_constant =
        guest_read_constant(guest, table.address, 4, &first) || range_has(guest->relocated, table.address);
    // Only a switch is sure to use the table that it seems to, as the file has it.
    if (!table.addend && (is_constant ? variable.end && value.guessed : !guest->is_handmade)) {
        return;
    }
    uint32_t entry = 0;
    for (uint32_t at = range.start; at < range.end && elf_image_word(&guest->image, at, &entry); at += 4) {
        // A case that can't happen may point just past the function.
        bool is_end = entry + table.addend == guest_extent(guest, site->step.pc).end && !site->frame_is_popped;
        if (is_label(e, site, entry + table.addend)) {
            VEC_PUSH(e->plan.arena, &jump->targets, entry + table.addend);
        } else if (!is_end && !variable.end && entry) {
            break;
        }
        table.count++;
    }
    table.load_pc = is_constant && value.load ? e->tracker.loads.items[value.load - 1] : 0;
    jump->table = jump->targets.count ? table : (JumpTable){0};
}

static void add_labels_in(Explorer *e, const Site *site, Jump *jump, const U32Vec *sorted) {
    Range extent = guest_extent(e->plan.guest, site->step.pc);
    for (uint32_t i = u32vec_lower_bound(sorted, extent.start); i < sorted->count && sorted->items[i] < extent.end;
         i++) {
        if (is_label(e, site, sorted->items[i])) {
            VEC_PUSH(e->plan.arena, &jump->targets, sorted->items[i]);
        }
    }
}

static bool has_delay_slot(const Guest *guest, uint32_t pc) {
    return mips_flags(guest_step(guest, pc).op) & MIPS_HAS_DELAY_SLOT;
}

static void add_unlabelled_places(Explorer *e, const Site *site, Jump *jump) {
    const Guest *guest = e->plan.guest;
    Range extent = guest_extent(guest, site->step.pc);
    for (uint32_t pc = extent.start + 4; pc < extent.end; pc += 4) {
        if (e->landing == LANDS_ANYWHERE ? !has_delay_slot(guest, pc - 4) : has_delay_slot(guest, pc - 8)) {
            VEC_PUSH(e->plan.arena, &jump->targets, pc);
        }
    }
}

// For a position-independent table whose address was lost on the way.
static void add_relative_labels(Explorer *e, const Site *site, Jump *jump, uint32_t gp) {
    const Guest *guest = e->plan.guest;
    VEC_EACH(range, &guest->data) {
        uint32_t entry = 0;
        for (uint32_t at = range->start & ~3U; at < range->end && elf_image_word(&guest->image, at, &entry); at += 4) {
            if (is_label(e, site, entry + gp)) {
                VEC_PUSH(e->plan.arena, &jump->targets, entry + gp);
            }
        }
    }
}

static bool is_tail_call_for_sure(const Explorer *e, const Site *site) {
    const Guest *guest = e->plan.guest;
    bool is_recorded = e->plan.function->c_name || sorted_has(&guest->image.procedures, e->extent.start);
    bool has_known_labels = !e->has_frame && guest->has_symbols && is_recorded;
    return site->frame_is_popped && mips_rs(site->step.word) == MIPS_REG_T9 && !has_known_labels;
}

static void add_possible_labels(Explorer *e, const Site *site, Jump *jump) {
    const Guest *guest = e->plan.guest;
    if (!e->landing && site->target.kind == VALUE_INDEXED && is_label(e, site, site->target.number & ~3U)) {
        e->landing = LANDS_AFTER_JUMPS;
    }
    if (e->landing && !(is_tail_call_for_sure(e, site) && site->target.kind != VALUE_INDEXED)) {
        add_unlabelled_places(e, site, jump);
    } else if (site->target.kind == VALUE_INDEXED && range_has(guest->got, site->target.number - 0x7ff0)) {
        add_relative_labels(e, site, jump, site->target.number);
    } else if (!is_tail_call_for_sure(e, site)) {
        add_labels_in(e, site, jump, guest->seeks_starts ? &(U32Vec){0} : &guest->data_pointers);
        add_labels_in(e, site, jump, &guest->code_labels);
        // A switch may work out its target long before it jumps, or share the jump with another.
        bool looks_like_call = site->frame_is_popped && mips_rs(site->step.word) == MIPS_REG_T9;
        if (site->target.kind != VALUE_ELEMENT && !looks_like_call && guest->image.gp) {
            add_relative_labels(e, site, jump, guest->image.gp);
        }
    }
}

static void resolve_jump(Explorer *e, const Site *site, Jump *jump) {
    Value target = site->target;
    bool leaves_stack = e->tracker.switches_stack && !site->frame_is_popped && !e->landing; // which blurs sp too
    if (value_is(target, VALUE_ENTRY, MIPS_REG_RA)) {
        jump->end = END_RETURN;
    } else if (target.kind == VALUE_CONSTANT && !target.guessed && guest_is_code(e->plan.guest, target.number) &&
               (!leaves_stack || range_has(e->extent, target.number))) {
        jump->end = END_JUMP;
        VEC_PUSH(e->plan.arena, &jump->targets, target.number);
    } else {
        if ((target.kind == VALUE_ELEMENT && !e->doubts_tables) || target.kind == VALUE_ELEMENT_GP) {
            read_table(e, site, jump);
        }
        if (jump->table.count) {
            jump->end = END_COMPUTED;
        } else if (mips_rs(site->step.word) == MIPS_REG_RA && !leaves_stack && target.kind != VALUE_INDEXED) {
            jump->end = END_RETURN;
        } else {
            add_possible_labels(e, site, jump);
            // Compilers make tail calls through t9, and their callers count on what a mere goto leaves alone.
            bool may_call = mips_rs(site->step.word) == MIPS_REG_T9 || !jump->targets.count || e->plan.function->loose;
            jump->end = leaves_stack ? END_LONG_JUMP : site->frame_is_popped && may_call ? END_TAIL_CALL : END_COMPUTED;
            jump->may_return = leaves_stack && !e->tracker.loads_stack_pointer;
            e->has_indirect_call = true;
        }
    }
}

// In the general form, a jump that could be a return may also be that of a function that was taken in.
static void add_return_sites(Explorer *e, const Site *site, Jump *jump) {
    bool is_known = jump->end == END_JUMP || jump->table.count ||
                    (value_is(site->target, VALUE_ENTRY, MIPS_REG_RA) && site->frame_is_popped);
    if (is_known) {
        return;
    }
    VEC_EACH(address, &e->graph.return_sites) {
        if (!value_is(site->target, VALUE_ENTRY, MIPS_REG_RA)) {
            VEC_PUSH(e->plan.arena, &jump->targets, *address);
        }
    }
    bool is_own_call = jump->end == END_TAIL_CALL && site->holds_return_address;
    jump->end = jump->end == END_LONG_JUMP || is_own_call ? jump->end : END_COMPUTED;
    jump->may_return = true;
}

static bool same_jump(const Jump *a, const Jump *b) {
    return a->end == b->end && a->callee == b->callee && a->targets.count == b->targets.count &&
           memcmp(&a->table, &b->table, sizeof a->table) == 0 &&
           (!a->targets.count || memcmp(a->targets.items, b->targets.items, a->targets.count * sizeof(uint32_t)) == 0);
}

// Gives up on knowing how the target is made, and keeps all that it was ever thought to be.
static void widen(Explorer *e, Jump *jump, const Jump *old) {
    VEC_EACH(target, &old->targets) {
        VEC_PUSH(e->plan.arena, &jump->targets, *target);
    }
    u32vec_sort_unique(&jump->targets);
    jump->table = (JumpTable){0};
    jump->callee = 0;
    jump->end = jump->end == END_CALL ? END_CALL : END_TAIL_CALL;
}

// Returns whether the blocks must be cut again. A call's target is filled in without that, if it returns.
static bool revise(Explorer *e, const Site *site) {
    Jump jump = {.pc = site->step.pc, .end = END_CALL};
    if (site->step.op == MIPS_JR || mips_rd(site->step.word) != MIPS_REG_RA) {
        resolve_jump(e, site, &jump);
        if (e->plan.function->is_general) {
            add_return_sites(e, site, &jump);
        }
    } else if (site->target.kind == VALUE_CONSTANT && !site->target.guessed &&
               guest_is_code(e->plan.guest, site->target.number)) {
        jump.callee = site->target.number;
    }
    jump.may_be_direct = site->target.kind == VALUE_CONSTANT || site->target.kind == VALUE_CALLEE;
    u32vec_sort_unique(&jump.targets);
    Jump *old = blocks_jump_at(&e->plan, jump.pc);
    if (old && e->round >= FREE_ROUNDS && !same_jump(old, &jump)) {
        widen(e, &jump, old);
    }
    e->has_indirect_call |= jump.end == END_CALL && !jump.callee;
    if (old) {
        bool differs = !same_jump(old, &jump);
        *old = jump;
        return differs;
    }
    VEC_PUSH(e->plan.arena, &e->plan.jumps, jump);
    const Function *callee = jump.callee ? guest_function(e->plan.guest, jump.callee) : NULL;
    return jump.end == END_CALL ? callee && (!callee->may_return || callee->unruly) : jump.end != END_RETURN;
}

static void run_round(Explorer *e) {
    *e = (Explorer){.plan = e->plan,
                    .round = e->round + 1,
                    .landing = e->landing,
                    .doubts_tables = e->doubts_tables,
                    .extent = e->extent};
    e->tracker = (Tracker){.guest = e->plan.guest, .arena = e->plan.arena};
    e->graph = blocks_build(&e->plan);
    track_values(e);
    e->tracker.settled = true;
    for (uint32_t index = 0; index < e->graph.blocks.count; index++) {
        if (e->states[index]) {
            settle_block(e, &e->graph.blocks.items[index], *e->states[index]);
        }
    }
    u32vec_sort_unique(&e->tracker.data);
    VEC_EACH(site, &e->sites) {
        e->changed |= revise(e, site);
    }
}

static U32Vec copy_list(Arena *arena, U32Vec list) {
    return (U32Vec){arena_copy(arena, list.items, list.count * sizeof(uint32_t)), list.count, list.count};
}

static Block keep_block(Explorer *e, uint32_t index) {
    Guest *guest = e->plan.guest;
    Block block = e->graph.blocks.items[index];
    if (!e->states[index]) {
        return (Block){.address = block.address, .end = END_STOP};
    }
    block.steps = arena_copy(guest->arena, block.steps, block.step_count * sizeof(Step));
    block.succs = copy_list(guest->arena, block.succs);
    const Jump *jump = block.end == END_CALL && !block.callee ? blocks_jump_at(&e->plan, block.end_pc) : NULL;
    if (jump && jump->callee) {
        block.callee = guest_function(guest, jump->callee);
    }
    block.may_be_direct = jump && !block.callee && jump->may_be_direct;
    e->plan.function->has_landings |= block.landing != 0;
    block.resumes = e->makes_calls && sorted_has(&e->plan.resumes, block.address);
    pair_unaligned_accesses(guest, &block);
    for (uint32_t i = 0; i < block.step_count; i++) {
        e->plan.function->makes_syscall |= block.steps[i].op == MIPS_SYSCALL;
    }
    return block;
}

static bool is_long_branch(const Explorer *e, uint32_t target) {
    VEC_EACH(jump, &e->plan.jumps) {
        if (jump->end == END_JUMP && jump->targets.items[0] == target) {
            return !sorted_has(&e->plan.guest->starts, target);
        }
    }
    return false;
}

static void add_pointers(Explorer *e, const Tracker *other) {
    VEC_EACH(pointer, &other->pointers) {
        VEC_PUSH(e->plan.arena, &e->tracker.pointers, *pointer);
    }
    VEC_EACH(target, &other->call_targets) {
        VEC_PUSH(e->plan.arena, &e->tracker.call_targets, *target);
    }
}

// A call that is wrongly thought to return runs on into code with another frame, and the stack pointer is lost.
static bool calls_surely_return(const Explorer *e) {
    VEC_EACH(block, &e->graph.blocks) {
        if (block->end == END_CALL && block->callee != e->plan.function &&
            !(block->callee && e->plan.guest->has_symbols)) {
            return false;
        }
    }
    return true;
}

static bool may_leave_stack_moved(const Explorer *e, const Site *site) {
    const Jump *jump = blocks_jump_at(&e->plan, site->step.pc);
    if (site->frame_is_popped || (jump->end != END_RETURN && !(jump->may_return && e->plan.function->is_general))) {
        return false;
    }
    if (value_is(site->target, VALUE_ENTRY, MIPS_REG_RA) && !site->target.guessed && site->sp.kind == VALUE_FRAME) {
        return true;
    }
    // The general form blurs values, so doubt would spread it to all callers. Only a small program can afford that.
    return e->plan.function->is_general ? e->plan.guest->is_handmade : !site->target.guessed && calls_surely_return(e);
}

static void judge_returns(const Explorer *e, Function *function) {
    RegSet links = regs_without(REGS_TEMPORARIES, e->tracker.written);
    function->returns_oddly = false;
    VEC_EACH(site, &e->sites) {
        bool has_other_link = site->step.op == MIPS_JR && regs_has(links, mips_rs(site->step.word));
        function->returns_oddly |= has_other_link || may_leave_stack_moved(e, site);
        function->returns_further |= site->target.kind == VALUE_PAST_CALL;
    }
}

// When a return may land anywhere, each instruction is a block, and no address is seen whole. So read straight through.
static void sweep_for_pointers(Explorer *e) {
    Tracker tracker = {.guest = e->plan.guest, .arena = e->plan.arena, .settled = true};
    VEC_EACH(site, &e->graph.return_sites) {
        State state;
        state_on_entry(&state, e->plan.guest, e->plan.function->address);
        for (uint32_t pc = *site; pc < *site + 4 * SWEEP_REACH; pc += 4) {
            Step step = guest_step(e->plan.guest, pc);
            state_step(&tracker, &state, &step);
        }
    }
    add_pointers(e, &tracker);
}

static void keep_findings(Explorer *e) {
    judge_returns(e, e->plan.function);
    Function *function = e->plan.function;
    Arena *arena = e->plan.guest->arena;
    function->blocks.count = 0;
    VEC_RESERVE(arena, &function->blocks, e->graph.blocks.count);
    for (uint32_t index = 0; index < e->graph.blocks.count; index++) {
        function->blocks.items[function->blocks.count++] = keep_block(e, index);
    }
    Tracker *tracker = &e->tracker;
    VEC_EACH(target, &tracker->call_targets) {
        bool is_branch = is_long_branch(e, *target);
        if (!is_branch && (e->has_indirect_call || tracker->t9_used || !sorted_has(&e->plan.guest->starts, *target))) {
            VEC_PUSH(e->plan.arena, &tracker->pointers, *target);
        }
    }
    u32vec_sort_unique(&tracker->pointers);
    function->pointers = copy_list(arena, tracker->pointers);
    function->unrestored = e->unrestored;
    function->has_frame_pointer = e->has_frame_pointer;
    function->frame_escapes = tracker->frame_escapes;
    function->keeps_return_address = tracker->keeps_return_address;
    function->reads_own_address = tracker->reads_own_address;
    function->reads_unknown_got = tracker->reads_unknown_got;
}

// A label whose address is made can be the target of a goto from a nested function, or of __builtin_longjmp.
static void find_resumes(Explorer *e) {
    const U32Vec *labels = &e->plan.guest->code_labels;
    for (uint32_t i = u32vec_lower_bound(labels, e->extent.start);
         i < labels->count && labels->items[i] < e->extent.end; i++) {
        VEC_PUSH(e->plan.arena, &e->plan.resumes, labels->items[i]);
    }
}

// Without symbols, a label that no table was found to hold shows that some table was misread.
static bool misses_label(const Explorer *e) {
    const Guest *guest = e->plan.guest;
    const U32Vec *labels = &guest->data_pointers;
    bool is_recorded = sorted_has(&guest->image.procedures, e->plan.function->address);
    if (e->plan.function->c_name || (guest->has_symbols ? !is_recorded : guest->seeks_starts)) {
        return false;
    }
    uint32_t i = u32vec_lower_bound(labels, e->extent.start + 1);
    while (i < labels->count && int_map_get(&e->graph.index_at, labels->items[i]) != MAP_ABSENT) {
        i++;
    }
    return i < labels->count && labels->items[i] < e->extent.end;
}

static void settle(Explorer *e) {
    e->round = 0;
    do {
        run_round(e);
        if (!e->changed && !e->doubts_tables && misses_label(e)) {
            e->changed = e->doubts_tables = true;
        }
    } while (e->changed);
}

void explore(Guest *guest, Function *function) {
    Arena scratch = {0};
    Explorer e = {.plan = {.guest = guest, .function = function, .arena = &scratch}};
    e.extent = guest_extent(guest, function->address);
    if (e.extent.start == function->address) {
        find_resumes(&e);
    }
    settle(&e);
    if (e.landing) {
        Tracker sharp = e.tracker;
        e.landing = LANDS_ANYWHERE;
        settle(&e);
        add_pointers(&e, &sharp);
        e.tracker.reads_own_address = sharp.reads_own_address;
    }
    if (guest->has_data_in_code) {
        sweep_for_pointers(&e);
    }
    keep_findings(&e);
    function->stale = false;
    arena_free(&scratch);
}
