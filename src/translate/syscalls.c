// Which system calls the program can make, and which functions can be under a fork.
#include "translate/guest.h"

static bool is_unknown_call(const Step *step) { return step->op == MIPS_SYSCALL && !step->number; }

// The number that an instruction loads, if that could be a system call's; otherwise 0.
static uint32_t named_number(const Step *step) {
    bool loads = (step->op == MIPS_ADDIU || step->op == MIPS_ORI) && mips_rs(step->word) == MIPS_REG_ZERO;
    return loads && mips_uimm(step->word) - LINUX_FIRST < LINUX_COUNT ? mips_uimm(step->word) : 0;
}

// A wrapper that takes the number as an argument can make any call that some instruction names. Only syscall(2) is
// ever given numbers that are worked out, and without symbols any wrapper may be that one.
static void find_numbers(Guest *guest) {
    U32Vec named = {0};
    bool has_wrapper = false;
    VEC_EACH(function, &guest->functions) {
        EACH_STEP(step, *function) {
            if (named_number(step)) {
                VEC_PUSH(guest->arena, &named, named_number(step));
            } else if (is_unknown_call(step)) {
                has_wrapper = true;
                guest->makes_any_syscall |= !(*function)->has_reserved_name;
            } else if (step->op == MIPS_SYSCALL) {
                VEC_PUSH(guest->arena, &guest->syscalls, (uint32_t)step->number);
            }
        }
    }
    u32vec_sort_unique(&named);
    for (uint32_t i = 0; i < named.count && has_wrapper; i++) {
        VEC_PUSH(guest->arena, &guest->syscalls, named.items[i]);
    }
    u32vec_sort_unique(&guest->syscalls);
}

// glibc and Free Pascal fork through such a wrapper.
static void find_forking_wrappers(const Function *caller) {
    bool names_fork = false;
    EACH_STEP(step, caller) {
        names_fork |= named_number(step) == LINUX_FORK || named_number(step) == LINUX_CLONE;
    }
    for (uint32_t i = 0; i < caller->blocks.count && names_fork; i++) {
        const Function *callee = caller->blocks.items[i].callee;
        EACH_STEP(step, callee ? callee : caller) {
            step->role = is_unknown_call(step) ? ROLE_FORK : step->role;
        }
    }
}

static bool makes_fork(const Function *function) {
    EACH_STEP(step, function) {
        if (step->role == ROLE_FORK) {
            return true;
        }
    }
    return false;
}

static bool update_forking(Guest *guest, Function *function) {
    bool before = function->forks;
    function->forks = before || makes_fork(function);
    VEC_EACH(block, &function->blocks) {
        function->forks |= block_calls(block) && (block->callee ? block->callee->forks : guest->forks_indirectly);
    }
    return before != function->forks;
}

void guest_survey_syscalls(Guest *guest) {
    find_numbers(guest);
    VEC_EACH(function, &guest->functions) {
        find_forking_wrappers(*function);
    }
    // The C library calls main through a pointer, so in a program that forks at all, an indirect call can.
    VEC_EACH(function, &guest->functions) {
        guest->forks_indirectly |= makes_fork(*function);
    }
    if (guest->forks_indirectly) {
        guest_propagate(guest, update_forking);
    }
}
