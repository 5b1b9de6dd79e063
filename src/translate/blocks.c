#include "translate/blocks.h"

enum {
    LUI_T9 = 0x3c19,
    ADDIU_T9 = 0x2739,
    LI_V0 = 0x2402,
    SPIM_EXIT = 10,
    SPIM_EXIT_STATUS = 17,
    LINUX_EXIT = 4001,
    LINUX_EXIT_GROUP = 4246
};

#define TEQ_ZERO_ZERO 0x00000034U
#define TRAP_CODE_BITS 0xffc0U

typedef struct {
    const BlockPlan *plan;
    BlockGraph graph;
    IntMap step_at; // by address: the block whose straight-line code holds it
    VEC(Step) steps;
} Builder;

Jump *blocks_jump_at(const BlockPlan *plan, uint32_t pc) {
    VEC_EACH(jump, &plan->jumps) {
        if (jump->pc == pc) {
            return jump;
        }
    }
    return NULL;
}

static uint32_t add_block(Builder *b, Block block) {
    VEC_PUSH(b->plan->arena, &b->graph.blocks, block);
    int_map_put(b->plan->arena, &b->graph.index_at, block.address, b->graph.blocks.count - 1);
    return b->graph.blocks.count - 1;
}

static uint32_t block_at(Builder *b, uint32_t address) {
    uint32_t index = int_map_get(&b->graph.index_at, address);
    return index == MAP_ABSENT ? add_block(b, (Block){.address = address}) : index;
}

static void add_successor(Builder *b, Block *block, uint32_t address) {
    VEC_PUSH(b->plan->arena, &block->succs, block_at(b, address));
}

static bool is_other_function(const BlockPlan *plan, uint32_t address) {
    return address != plan->function->address && sorted_has(&plan->guest->starts, address) &&
           !sorted_has(&plan->function->inlined, address) && !plan->function->starts_thread;
}

// The compiler may know that a call never returns when we don't: then padding and another function follow it.
static bool call_can_return(const BlockPlan *plan, const Function *callee, uint32_t next) {
    for (uint32_t pc = next; pc < next + 32 && plan->guest->has_symbols; pc += 4) {
        if (sorted_has(&plan->guest->starts, pc)) {
            return false;
        }
        if (guest_step(plan->guest, pc).word != 0) {
            break;
        }
    }
    return !callee || callee->may_return;
}

// The linker lets other code call a position-independent function through a stub that puts its address in t9.
static uint32_t past_stub(const Guest *guest, uint32_t address) {
    uint32_t upper = guest_step(guest, address).word;
    Step second = guest_step(guest, address + 4);
    uint32_t lower = second.op == MIPS_J ? guest_step(guest, address + 8).word : second.word;
    uint32_t target = second.op == MIPS_J ? mips_jump_target(second.word, second.pc) : address + 8;
    bool is_stub =
        upper >> 16 == LUI_T9 && lower >> 16 == ADDIU_T9 && (upper << 16) + (uint32_t)mips_simm(lower) == target;
    return is_stub && guest_is_code(guest, target) ? target : address;
}

static void jump_to_unruly(Builder *b, Block *block, const Function *callee) {
    uint32_t site = block->end_pc + 8;
    uint32_t end = callee->returns_further ? guest_extent(b->plan->guest, block->end_pc).end : 0;
    do {
        VEC_PUSH(b->plan->arena, &b->graph.return_sites, site);
        site += 4;
    } while (site < end);
    function_take_in(b->plan->guest, b->plan->function, callee->address);
    block->end = END_JUMP;
    add_successor(b, block, callee->address);
}

static void end_with_call(Builder *b, Block *block, uint32_t target) {
    target = past_stub(b->plan->guest, target);
    Function *callee = guest_is_code(b->plan->guest, target) ? guest_function(b->plan->guest, target) : NULL;
    if (callee && callee->unruly) {
        jump_to_unruly(b, block, callee);
        return;
    }
    block->end = END_CALL;
    block->callee = callee;
    uint32_t pad = guest_landing_pad(b->plan->guest, block->end_pc);
    block->landing = pad ? block_at(b, pad) : 0;
    if (call_can_return(b->plan, block->callee, block->end_pc + 8)) {
        add_successor(b, block, block->end_pc + 8);
    }
}

// A call to the next instruction only reads the program counter.
// So does a call that skips some words, and at once loads one of them, as musl's start-up code does.
static bool reads_counter(const Guest *guest, Step call) {
    Step first = guest_step(guest, step_target(&call));
    return first.pc == call.pc + 8 ||
           (first.op == MIPS_LW && mips_rs(first.word) == MIPS_REG_RA && call.op != MIPS_JAL);
}

static void end_at_target(Builder *b, Block *block, Step step) {
    MipsFlags flags = mips_flags(step.op);
    uint32_t target = step_target(&step);
    bool is_callable = guest_is_code(b->plan->guest, target) || step.op == MIPS_JAL;
    if ((flags & MIPS_IS_LINK) && !reads_counter(b->plan->guest, step) && is_callable) {
        end_with_call(b, block, target);
    } else {
        add_successor(b, block, target);
    }
}

static void end_through_register(Builder *b, Block *block, Step step) {
    const Jump *jump = blocks_jump_at(b->plan, step.pc);
    if (step.op == MIPS_JALR && mips_rd(step.word) == MIPS_REG_RA) {
        end_with_call(b, block, jump ? jump->callee : 0);
        return;
    }
    if (step.op == MIPS_JALR && mips_rd(step.word) != MIPS_REG_ZERO) {
        VEC_PUSH(b->plan->arena, &b->graph.return_sites, step.pc + 8);
        bool is_direct = jump && jump->end == END_JUMP;
        function_take_in(b->plan->guest, b->plan->function,
                         is_direct ? jump->targets.items[0] : b->plan->function->address);
    }
    block->end = jump ? jump->end : END_RETURN;
    if (jump) {
        block->table = jump->table;
        block->may_return = jump->may_return;
        VEC_EACH(target, &jump->targets) {
            add_successor(b, block, *target);
        }
    }
}

static bool is_always_taken(Step step) {
    bool equal = (step.op == MIPS_BEQ || step.op == MIPS_BEQL) && mips_rs(step.word) == mips_rt(step.word);
    bool zero = (step.op == MIPS_BGEZ || step.op == MIPS_BGEZAL) && mips_rs(step.word) == MIPS_REG_ZERO;
    return equal || zero || (mips_flags(step.op) & MIPS_IS_JUMP);
}

static void add_delay_slot(Builder *b, uint32_t branch_pc) {
    Step step = guest_step(b->plan->guest, branch_pc + 4);
    step.op = mips_flags(step.op) & MIPS_HAS_DELAY_SLOT ? MIPS_INVALID : step.op;
    VEC_PUSH(b->plan->arena, &b->steps, step);
}

static void end_with_transfer(Builder *b, Block *block, Step step) {
    MipsFlags flags = mips_flags(step.op);
    if (is_always_taken(step) || !(flags & MIPS_IS_LIKELY)) {
        add_delay_slot(b, step.pc);
    }
    if (step.op == MIPS_JR || step.op == MIPS_JALR) {
        end_through_register(b, block, step);
    } else if (is_always_taken(step)) {
        end_at_target(b, block, step);
    } else {
        uint32_t target = mips_branch_target(step.word, step.pc);
        bool edge_has_work = (flags & (MIPS_IS_LIKELY | MIPS_IS_LINK)) || target == step.pc + 8;
        block->end = END_BRANCH;
        add_successor(b, block, edge_has_work ? step.pc + 1 : target);
        add_successor(b, block, step.pc + 8);
    }
}

static void fill_taken_edge(Builder *b, Block *block) {
    Step branch = guest_step(b->plan->guest, block->address - 1);
    block->end_pc = branch.pc;
    if (mips_flags(branch.op) & MIPS_IS_LIKELY) {
        add_delay_slot(b, branch.pc);
    }
    end_at_target(b, block, branch);
}

static bool stops(const Builder *b, Step step) {
    if (step.op == MIPS_SYSCALL && b->steps.count > 1) {
        uint32_t before = b->steps.items[b->steps.count - 2].word;
        uint32_t number = before >> 16 == LI_V0 ? mips_uimm(before) : 0;
        return number == SPIM_EXIT || number == SPIM_EXIT_STATUS || number == LINUX_EXIT || number == LINUX_EXIT_GROUP;
    }
    return step.op == MIPS_INVALID || step.op == MIPS_BREAK || (step.word & ~TRAP_CODE_BITS) == TEQ_ZERO_ZERO;
}

static void fill_straight_line(Builder *b, Block *block, uint32_t index) {
    uint32_t extent_end = guest_extent(b->plan->guest, block->address).end;
    for (uint32_t pc = block->address;; pc += 4) {
        if (pc != block->address && (pc == extent_end || int_map_get(&b->graph.index_at, pc) != MAP_ABSENT)) {
            add_successor(b, block, pc);
            return;
        }
        Step step = guest_step(b->plan->guest, pc);
        VEC_PUSH(b->plan->arena, &b->steps, step);
        int_map_put(b->plan->arena, &b->step_at, pc, index);
        block->end_pc = pc;
        if (mips_flags(step.op) & MIPS_HAS_DELAY_SLOT) {
            end_with_transfer(b, block, step);
            return;
        }
        if (stops(b, step)) {
            block->end = END_STOP;
            return;
        }
    }
}

// Gives `block` the rest of a block that was filled before anything was known to jump into it.
static void split(Builder *b, uint32_t owner_index, Block *block, uint32_t index) {
    Block *owner = &b->graph.blocks.items[owner_index];
    uint32_t address = block->address;
    uint32_t kept = (address - owner->address) / 4;
    *block = *owner;
    block->address = address;
    block->steps += kept;
    block->step_count -= kept;
    for (uint32_t pc = address; pc <= block->end_pc; pc += 4) {
        int_map_put(b->plan->arena, &b->step_at, pc, index);
    }
    *owner = (Block){.address = owner->address, .end_pc = address - 4, .steps = owner->steps, .step_count = kept};
    VEC_PUSH(b->plan->arena, &owner->succs, index);
}

static void fill(Builder *b, uint32_t index) {
    Block block = b->graph.blocks.items[index];
    uint32_t owner = int_map_get(&b->step_at, block.address);
    b->steps.count = 0;
    if (owner != MAP_ABSENT) {
        split(b, owner, &block, index);
    } else if (block.address % 4 == 1) {
        fill_taken_edge(b, &block);
    } else if (is_other_function(b->plan, block.address)) {
        block.end = END_TAIL_CALL;
        block.callee = guest_function(b->plan->guest, past_stub(b->plan->guest, block.address));
    } else {
        fill_straight_line(b, &block, index);
    }
    if (b->steps.count) {
        block.steps = arena_copy(b->plan->arena, b->steps.items, b->steps.count * sizeof(Step));
        block.step_count = b->steps.count;
    }
    b->graph.blocks.items[index] = block;
}

BlockGraph blocks_build(const BlockPlan *plan) {
    Builder b = {.plan = plan};
    add_block(&b, (Block){.address = plan->function->address});
    VEC_EACH(address, &plan->resumes) {
        block_at(&b, *address);
    }
    for (uint32_t index = 0; index < b.graph.blocks.count; index++) {
        fill(&b, index);
    }

    return b.graph;
}
