// Inlines the short ways through a callee: those that change nothing until just before they return. Such a way needs no
// frame and no counts. Any other, and any fault, makes the real call instead, which starts again from the top.
#include "dis/jit/unit.h"

#include <ctype.h>

enum { LENGTH_LIMIT = 14, FORK_LIMIT = 3 };

static bool writes_only_its_frame(const Instruction *pc) {
    bool does = true;
    for (int i = 0; i < DIS_OPERAND_COUNT; i++) {
        does &= !islower(role_of(pc, i)) || pc->modes[i] == DIS_FP;
    }
    return does;
}

static bool can_finish(const Instruction *pc, int length, int forks) {
    if (pc->opcode == DIS_RET || length == LENGTH_LIMIT || !is_plain(pc) || (pc->target && pc->target <= pc)) {
        return pc->opcode == DIS_RET;
    }
    if (pc->opcode == DIS_JMP) {
        return can_finish(pc->target, length + 1, forks);
    }
    if (pc->target) {
        return forks < FORK_LIMIT &&
               (can_finish(pc + 1, length + 1, forks + 1) || can_finish(pc->target, length + 1, forks + 1));
    }
    return (writes_only_its_frame(pc) || pc[1].opcode == DIS_RET) && can_finish(pc + 1, length + 1, forks);
}

static void follow(Unit *u, const Instruction *pc, int length, int forks) {
    Shortcut *shortcut = u->shortcut;
    u->pc = pc;
    if (!can_finish(pc, length, forks)) {
        VEC_PUSH(u->arena, &shortcut->abandoned, u->b.block);
    } else if (pc->opcode == DIS_RET) {
        reload_range(u, shortcut->written.offset, shortcut->written.size);
        VEC_PUSH(u->arena, &shortcut->returned, u->b.block);
    } else if (pc->target && pc->opcode != DIS_JMP) {
        IrBlockId otherwise = fork_if(u, IR_NE, branch_test(u), ir_i32(&u->b, 0), EVENLY);
        uint32_t count = shortcut->slots.count;
        follow(u, pc->target, length + 1, forks + 1);
        shortcut->slots.count = count;
        u->b.block = otherwise;
        follow(u, pc + 1, length + 1, forks + 1);
    } else if (pc->target) {
        follow(u, pc->target, length + 1, forks);
    } else {
        translate_by_rule(u);
        follow(u, pc + 1, length + 1, forks);
    }
}

void take_shortcuts(Unit *u, Shortcut *shortcut) {
    const Instruction *call = u->pc;
    *shortcut = (Shortcut){.result_slot = -1};
    VEC_EACH(argument, &u->arguments) {
        VEC_PUSH(u->arena, &shortcut->slots, *argument);
    }
    const Instruction *last = call - 1;
    if (last->opcode == DIS_LEA && last->modes[DIS_SOURCE] == DIS_FP && !lets_address_escape(last)) {
        shortcut->result_slot = last->values[DIS_SOURCE];
    }
    u->shortcut = shortcut;
    follow(u, call->target, 0, 0);
    u->shortcut = NULL;
    u->pc = call;
}
