// Gives each function only the parameters that it reads and the results that a caller reads, by liveness across
// the whole program. A register that a callee leaves alone, or restores, simply stays in its caller's variable.
#include "translate/guest.h"
#include "translate/runtime.h"

// On entry these are constants.
#define REGS_KNOWN ((RegSet){REG_BITS(MIPS_REG_T9, 1) | REG_BITS(MIPS_REG_GP, 1), 0})

unsigned signature_next(RegSet set, unsigned from) {
    unsigned reg = regs_next(regs_without(set, REGS_CELLS), from);
    return reg >= REG_FP_WORDS ? reg & ~1U : reg;
}

IrType signature_type(RegSet set, unsigned reg) {
    return reg < REG_FP_WORDS ? IR_I32 : regs_has(set, reg + 1) ? IR_F64 : IR_F32;
}

static bool is_variable(const Function *function, const Step *step) {
    const Slot *slot = step_slot(function, step);
    return slot && !slot->stored_too;
}

static RegSet step_writes(const Guest *guest, const Step *step) {
    if (step->op == MIPS_SYSCALL) {
        RegSet f0 = step->role == ROLE_FLOAT_SERVICE ? REGS_DOUBLE(0) : REGS_NONE;
        return regs_or(regs_or(regs_of(MIPS_REG_V0), regs_of(MIPS_REG_A3)), regs_or(f0, regs_cells(f0)));
    }
    return step->role == ROLE_SKIPPED ? REGS_NONE : instruction_writes(step->op, step->word, guest->image.fr1);
}

static RegSet step_reads(const Guest *guest, const Function *function, const Block *block, const Step *step) {
    RegSet reads = instruction_reads(step->op, step->word, guest->image.fr1);
    RegSet base = regs_of(mips_rs(step->word));
    if (step->op == MIPS_SYSCALL) {
        RegSet floats = step->role == ROLE_FLOAT_SERVICE ? regs_or(REGS_DOUBLE(0), REGS_DOUBLE(12)) : REGS_NONE;
        return regs_or(regs_or(regs_of(MIPS_REG_V0), regs_of(MIPS_REG_SP)), floats);
    }
    if (step->op == MIPS_JR || step->op == MIPS_JALR) {
        return block->end == END_RETURN || block->end == END_JUMP || block->callee ? REGS_NONE : reads;
    }
    if (step->role == ROLE_SKIPPED || step->role == ROLE_CONSTANT) {
        return REGS_NONE;
    }
    if (step->role == ROLE_WHOLE && (mips_flags(step->op) & MIPS_IS_LOAD)) {
        return base;
    }
    if (is_variable(function, step)) {
        return regs_and(regs_without(reads, base), step->role == ROLE_SAVE ? function->saves_read : reads);
    }
    // Moving the stack pointer is no reason to have it.
    bool moves_sp = step->op == MIPS_ADDIU && mips_rs(step->word) == MIPS_REG_SP && mips_rt(step->word) == MIPS_REG_SP;
    return moves_sp && !function->needs_stack ? REGS_NONE : reads;
}

static void summarize_blocks(const Guest *guest, Function *function) {
    function->is_leaf = true;
    VEC_EACH(block, &function->blocks) {
        function->is_leaf &= !block_calls(block);
        block->reads = block->writes = REGS_NONE;
        for (uint32_t i = 0; i < block->step_count; i++) {
            const Step *step = &block->steps[i];
            RegSet reads = step_reads(guest, function, block, step);
            regs_add(&block->reads,
                     regs_without(step->op == MIPS_SYSCALL ? regs_or(reads, REGS_ARGUMENTS) : reads, block->writes));
            regs_add(&block->writes, regs_without(step_writes(guest, step), regs_of(MIPS_REG_SP)));
        }
    }
}

// Compiled code changes a callee-saved register without saving it only if that is a global register variable.
static RegSet global_registers_of(const Function *function) {
    RegSet globals = function->loose ? REGS_NONE : (RegSet){function->unrestored.low, 0};
    RegSet written = REGS_NONE;
    VEC_EACH(block, &function->blocks) {
        regs_add(&written, block->writes);
        if (block->end == END_LONG_JUMP || (block->end == END_RETURN && block->sp != 0)) {
            return REGS_NONE;
        }
    }
    return regs_without(regs_and(globals, written), function->saved);
}

// A function that starts by reading a temporary has a convention of its own, which must hold through a pointer too.
// The dynamic linker's resolvers, which glibc links in and never runs, also take t7.
static bool takes_temporaries_by_pointer(const Guest *guest, const Function *function) {
    bool is_clean_leaf = function->is_leaf && !function->returns_oddly && sorted_has(&guest->starts, function->address);
    return function->address_taken && function->blocks.count &&
           (is_clean_leaf || function_is_certain(guest, function)) &&
           regs_overlap(function->blocks.items[0].reads, REGS_TEMPORARIES) &&
           !regs_has(function->blocks.items[0].reads, MIPS_REG_T7);
}

static RegSet call_clobbers(const Guest *guest, const Block *block) {
    return block->callee ? block->callee->clobbers : regs_or(regs_caller_saved(), guest->global_registers);
}

static bool update_clobbers(Guest *guest, Function *function) {
    RegSet clobbers = function->unrestored;
    if (function->intrinsic) {
        clobbers = (RegSet){REG_BITS(MIPS_REG_V0, runtime_words(function->intrinsic->results)), 0};
        regs_add(&clobbers, regs_cells(clobbers));
    }
    RegSet restored = REGS_NONE;
    bool moves = function->makes_syscall;
    VEC_EACH(block, &function->blocks) {
        moves |= block->polls;
        regs_add(&clobbers, regs_and(block->writes, regs_caller_saved()));
        regs_add(&restored, regs_without(regs_and(block->writes, REGS_CALLEE_SAVED), function->unrestored));
    }
    VEC_EACH(block, &function->blocks) {
        if (block_calls(block) && (!block->callee || block->callee->may_return)) {
            regs_add(&clobbers, regs_without(call_clobbers(guest, block), function->loose ? REGS_NONE : restored));
            moves |= !block->callee || block->callee->moves_memory;
        }
        if (block->end == END_RETURN && block->sp != 0 && function->loose) {
            regs_add(&clobbers, regs_of(MIPS_REG_SP));
        }
    }
    moves |= function->catches || function->has_landings;
    bool changed = moves != function->moves_memory;
    function->moves_memory = moves;
    clobbers = guest->image.gp ? regs_without(clobbers, regs_of(MIPS_REG_GP)) : clobbers;
    return regs_add(&function->clobbers, clobbers) || changed;
}

// Compiled code gives results only in the registers that the convention names. Elsewhere a register counts as a
// result only if the caller itself reads it, and not if it merely might be an argument of the next call.
static RegSet demand_of(const Function *callee, Liveness after) {
    RegSet trusted = callee->loose ? callee->clobbers : regs_or(REGS_RESULTS, REGS_CALLEE_SAVED);
    return regs_or(regs_or(after.read, after.returned), regs_and(regs_or(after.passed, after.offered), trusted));
}

static bool add_demand(Guest *guest, const Block *block, Liveness after) {
    Function *callee = block->callee;
    if (!callee) {
        RegSet live = liveness_all(after);
        return regs_add(&guest->indirect_results, regs_and(regs_or(live, regs_cells(live)), REGS_RESULT_CELLS));
    }
    bool grew = regs_add(&callee->demanded, regs_and(demand_of(callee, after), callee->clobbers));
    callee->stale |= grew;
    return grew;
}

static void add_arguments(const Guest *guest, Liveness *live, const Block *block) {
    const Function *callee = block->callee;
    if (!callee) {
        regs_add(&live->passed, regs_or(REGS_ARGUMENT_CELLS, regs_of(MIPS_REG_SP)));
        regs_add(&live->passed, guest->global_registers);
        regs_add(&live->offered, REGS_ARGUMENTS);
        return;
    }
    // What setjmp takes from the callers of its caller is of no use to anyone.
    bool keeps_context = callee->keeps_return_address && block->end == END_CALL;
    RegSet passed = regs_without(callee->params, keeps_context ? REGS_CALLEE_SAVED : REGS_NONE);
    regs_add(&live->passed, regs_without(passed, callee->offered_params));
    regs_add(&live->offered, callee->offered_params);
}

static Liveness liveness_without(Liveness live, RegSet killed) {
    return (Liveness){regs_without(live.read, killed), regs_without(live.passed, killed),
                      regs_without(live.offered, killed), regs_without(live.returned, killed)};
}

static bool liveness_add(Liveness *into, Liveness more) {
    int grown = regs_add(&into->read, more.read) + regs_add(&into->passed, more.passed) +
                regs_add(&into->offered, more.offered) + regs_add(&into->returned, more.returned);
    return grown > 0;
}

// The address of a case, which is what a computed jump leaves in its register, is not half of a result.
static RegSet spent_by_jump(const Guest *guest, const Block *block) {
    if (block->end != END_COMPUTED || block->step_count < 2) {
        return REGS_NONE;
    }
    const Step *jump = &block->steps[block->step_count - 2];
    return regs_without(regs_cells(regs_of(mips_rs(jump->word))), step_writes(guest, jump + 1));
}

static Liveness live_at_end(Guest *guest, const Function *function, const Block *block, bool *demand_grew) {
    Liveness live = {0};
    Liveness inside = {0};
    VEC_EACH(succ, &block->succs) {
        liveness_add(&inside, function->blocks.items[*succ].live_in);
    }
    if (block_returns(block)) {
        live.returned = function->results;
    } else if (block->end == END_CALL) {
        live = inside;
    }
    if (block_calls(block)) {
        *demand_grew |= add_demand(guest, block, live);
        RegSet spared = regs_or(regs_of(MIPS_REG_SP), block_spares(block, live));
        live = liveness_without(live, regs_without(call_clobbers(guest, block), spared));
        add_arguments(guest, &live, block);
        if (!block->callee && function->unwinds) {
            regs_add(&live.passed, regs_of(MIPS_REG_RA));
        }
        if (block->landing) {
            liveness_add(&live, liveness_without(function->blocks.items[block->landing].live_in, regs_caller_saved()));
        }
    } else if (block->end == END_LONG_JUMP) {
        regs_add(&live.passed, regs_of(MIPS_REG_SP));
    }
    if (block->end != END_CALL) {
        liveness_add(&live, liveness_without(inside, spent_by_jump(guest, block)));
    }
    return live;
}

// Returns whether a saved register turns out to be read after it is restored.
static bool notice_read_saves(const Guest *guest, Function *function, const Block *block) {
    RegSet live = block->live_at_end;
    bool found = false;
    for (uint32_t i = block->step_count; i-- > 0;) {
        const Step *step = &block->steps[i];
        RegSet writes = step_writes(guest, step);
        if (step->role == ROLE_RESTORE) {
            found |= regs_add(&function->saves_read, regs_and(live, writes));
        }
        live = regs_or(regs_without(live, writes), step_reads(guest, function, block, step));
    }
    return found;
}

static bool has_restore(const Block *block) {
    for (uint32_t i = 0; i < block->step_count; i++) {
        if (block->steps[i].role == ROLE_RESTORE) {
            return true;
        }
    }
    return false;
}

static bool find_liveness(Guest *guest, Function *function) {
    bool demand_grew = false;
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t index = function->blocks.count; index-- > 0;) {
            Block *block = &function->blocks.items[index];
            Liveness live = live_at_end(guest, function, block, &demand_grew);
            block->live_at_end = liveness_all(live);
            live = liveness_without(live, block->writes);
            regs_add(&live.read, block->reads);
            changed |= liveness_add(&block->live_in, live);
        }
        for (uint32_t index = 0; index < function->blocks.count && !changed; index++) {
            const Block *block = &function->blocks.items[index];
            if (has_restore(block) && notice_read_saves(guest, function, block)) {
                summarize_blocks(guest, function);
                changed = true;
            }
        }
    }
    return demand_grew;
}

static RegSet wanted_params(const Guest *guest, const Function *function) {
    if (function->intrinsic) {
        return (RegSet){REG_BITS(MIPS_REG_A0, runtime_words(function->intrinsic->params)), 0};
    }
    Liveness live = function->blocks.items[0].live_in;
    RegSet params = regs_or(live.read, live.passed);
    // A result that compiled code leaves unset on some path means nothing there.
    regs_add(&params, regs_without(live.returned, regs_or(REGS_CELLS, function->loose ? REGS_NONE : REGS_RESULTS)));
    regs_add(&params, function->is_general ? regs_of(MIPS_REG_RA) : REGS_NONE);
    if (function->needs_stack || function->reads_stack) {
        regs_add(&params, regs_of(MIPS_REG_SP));
    }
    RegSet known = function->loose ? REGS_NONE : guest->image.gp ? REGS_KNOWN : regs_of(MIPS_REG_T9);
    known = function->reads_own_address ? known : regs_without(known, regs_of(MIPS_REG_T9));
    // The context's frame pointer will do for an unwinder, but not for a caller that gets the register back.
    bool has_frame_cell = guest->unwind.has_catch && !function->loose && !regs_has(function->results, MIPS_REG_FP);
    return regs_without(params, has_frame_cell ? regs_or(known, regs_of(MIPS_REG_FP)) : known);
}

// Returns whether another function must be looked at again.
static bool update_signature(Guest *guest, Function *function) {
    RegSet demanded = function->demanded;
    if (function->address_taken) {
        regs_add(&demanded, regs_or(guest->indirect_results, regs_of(MIPS_REG_V0)));
        regs_add(&demanded, guest->global_registers);
    }
    bool results_grew =
        regs_add(&function->results, regs_and(regs_without(demanded, REGS_ARGUMENT_CELLS), function->clobbers));
    if (!function->stale && !results_grew) {
        return false;
    }
    function->stale = false;
    bool again = find_liveness(guest, function);
    RegSet sure = wanted_params(guest, function);
    RegSet offered = function->intrinsic ? REGS_NONE : function->blocks.items[0].live_in.offered;
    offered = regs_without(offered, regs_or(sure, function->not_arguments));
    bool now_sure = regs_overlap(function->offered_params, sure);
    function->offered_params = offered;
    if (regs_add(&function->params, regs_or(sure, offered)) || now_sure) {
        VEC_EACH(caller, &function->callers) {
            again = (*caller)->stale = true;
        }
    }
    return again;
}

static IrTypes types_of(Arena *arena, RegSet set, uint32_t extra_words) {
    VEC(uint8_t) types = {0};
    SIGNATURE_EACH(reg, set) {
        VEC_PUSH(arena, &types, signature_type(set, reg));
    }
    for (uint32_t i = 0; i < extra_words; i++) {
        VEC_PUSH(arena, &types, IR_I32);
    }
    return (IrTypes){types.items, types.count};
}

void guest_find_signatures(Guest *guest) {
    VEC_EACH(function, &guest->functions) {
        summarize_blocks(guest, *function);
        regs_add(&guest->global_registers, global_registers_of(*function));
        if (takes_temporaries_by_pointer(guest, *function)) {
            regs_add(&guest->global_registers, REGS_TEMPORARIES);
        }
    }
    guest_propagate(guest, update_clobbers);
    guest_rule_out_arguments(guest);
    VEC_EACH(function, &guest->functions) {
        (*function)->stale = true;
    }
    for (bool again = true; again;) {
        again = false;
        VEC_EACH(function, &guest->functions) {
            again |= update_signature(guest, *function);
        }
    }
    VEC_EACH(entry, &guest->functions) {
        Function *function = *entry;
        function->symbol = (IrSymbol){
            .linkage = IR_LINK_FUNCTION,
            .effects = IR_READS | IR_WRITES | (function->moves_memory ? IR_MOVES_MEMORY : 0) |
                       (function->forks ? IR_SUSPENDS : 0),
            .params = types_of(guest->arena, function->params, function->stack_words),
            .results = types_of(guest->arena, function->results, 0),
        };
    }
}
