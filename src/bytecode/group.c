// Where a block has many small children in the dominator tree, none is worth a call alone. A new block that all
// edges into several of them pass through makes those one region.
#include "bytecode/split.h"
#include "ir/builder.h"
#include "ir/cfg.h"

void reopen_block(IrFunction *fn, IrBlockId id) {
    IrBlock *block = ir_block(fn, id);
    VEC_EACH(succ, &block->succs) {
        ir_remove_pred(fn, *succ, id);
    }
    block->succs.count = 0;
    block->insts.count--;
}

IrBlockId copy_switch(IrFunction *fn, IrBlockId source, const IrCase *cases, uint32_t count, IrBlockId otherwise) {
    IrBuilder b = {.fn = fn, .block = ir_block_new(fn)};
    ir_switch(&b, ir_terminator(fn, source)->args[0], otherwise);
    for (uint32_t i = 0; i < count; i++) {
        ir_add_case(fn, b.block, cases[i].key, cases[i].successor);
    }
    VEC_EACH(succ, &ir_block(fn, b.block)->succs) {
        const IrBlock *target = ir_block(fn, *succ);
        VEC_EACH(phi, &target->phis) {
            IrInst *inst = ir_inst(fn, *phi);
            inst->args[inst->arg_count - 1] = inst->args[ir_edge_index(&target->preds, source)];
        }
    }
    return b.block;
}

static bool can_move(const Survey *survey, const uint32_t *subtree_sizes, IrBlockId id, uint32_t limit) {
    const IrBlock *block = ir_block(survey->fn, id);
    return subtree_sizes[id] <= limit && ir_terminator(survey->fn, id)->op != IR_RETURN &&
           ir_inst(survey->fn, block->insts.items[0])->op != IR_RESULT;
}

// Sends the cases whose successors are marked through one switch of their own.
static void redirect_cases(const Survey *survey, IrBlockId id, IrCases *cases, const bool *is_member) {
    IrCases members = {0};
    const IrCase *old = ir_terminator(survey->fn, id)->cases->items;
    for (uint32_t i = 0; i < cases->count; i++) {
        if (is_member[old[i].successor]) {
            VEC_PUSH(survey->arena, &members, cases->items[i]);
        }
    }
    IrBlockId group = copy_switch(survey->fn, id, members.items, members.count, members.items[0].successor);
    for (uint32_t i = 0; i < cases->count; i++) {
        cases->items[i].successor = is_member[old[i].successor] ? group : cases->items[i].successor;
    }
}

// Each group is a run of neighbouring cases that only the switch leads to.
bool group_cases(const Survey *survey, const uint32_t *subtree_sizes, IrBlockId id, uint32_t limit) {
    IrFunction *fn = survey->fn;
    U32Vec succs = ir_block(fn, id)->succs;
    const IrCases *old = ir_terminator(fn, id)->cases;
    IrCases cases = {0};
    VEC_EACH(entry, old) {
        VEC_PUSH(survey->arena, &cases, (IrCase){entry->key, succs.items[entry->successor]});
    }
    bool *is_seen = ARENA_ARRAY(survey->arena, bool, succs.count);
    bool any = false;
    for (uint32_t i = 0; i < old->count;) {
        bool *is_member = ARENA_ARRAY(survey->arena, bool, succs.count);
        uint32_t members = 0;
        for (uint32_t size = 0; i < old->count; i++) {
            uint32_t successor = old->items[i].successor;
            IrBlockId target = succs.items[successor];
            if (is_seen[successor] || ir_block(fn, target)->preds.count > 1 ||
                !can_move(survey, subtree_sizes, target, limit)) {
                continue;
            }
            size += subtree_sizes[target];
            if (size > limit) {
                break;
            }
            is_seen[successor] = is_member[successor] = true;
            members++;
        }
        if (members > 1) {
            redirect_cases(survey, id, &cases, is_member);
            any = true;
        }
    }
    IrBlockId replacement = copy_switch(fn, id, cases.items, cases.count, succs.items[0]);
    reopen_block(fn, id);
    ir_append_jump(fn, id, replacement);
    return any;
}

typedef struct {
    const Survey *survey;
    U32Vec members;
    IrBlockId gate; // its first phi says which member is meant, and the rest carry the values for that one's phis
} Group;

static bool is_inside(const Group *group, IrBlockId id) {
    VEC_EACH(member, &group->members) {
        if (id < group->survey->block_count && ir_dominates(&group->survey->tree, *member, id)) {
            return true;
        }
    }
    return false;
}

// By phi of a member: the index of the gate's phi that carries it.
static uint32_t *assign_carriers(const Group *group, IrBlockId member) {
    IrFunction *fn = group->survey->fn;
    uint32_t count = ir_block(fn, member)->phis.count;
    uint32_t *carriers = ARENA_ARRAY(group->survey->arena, uint32_t, count);
    uint32_t next[IR_TYPE_COUNT] = {1, 1, 1, 1, 1, 1};
    for (uint32_t i = 0; i < count; i++) {
        IrType type = ir_type(fn, ir_block(fn, member)->phis.items[i]);
        const U32Vec *phis = &ir_block(fn, group->gate)->phis;
        while (next[type] < phis->count && ir_type(fn, phis->items[next[type]]) != type) {
            next[type]++;
        }
        if (next[type] == phis->count) {
            IrValue undefined = ir_undef(fn, type);
            IrValue carrier = ir_phi_new(fn, group->gate, type);
            IR_EACH_ARG(arg, ir_inst(fn, carrier)) {
                *arg = undefined;
            }
        }
        carriers[i] = next[type]++;
    }
    return carriers;
}

static void set_last_argument(IrFunction *fn, IrBlockId id, uint32_t phi, IrValue value) {
    IrInst *inst = ir_inst(fn, ir_block(fn, id)->phis.items[phi]);
    inst->args[inst->arg_count - 1] = value;
}

static void lead_through_gate(const Group *group, IrBlockId pred, uint32_t which, const uint32_t *carriers) {
    IrFunction *fn = group->survey->fn;
    IrBlockId member = group->members.items[which];
    IrBlockId edge = ir_split_edge(fn, pred, member);
    uint32_t count = ir_block(fn, member)->phis.count;
    IrValue *values = ARENA_ARRAY(group->survey->arena, IrValue, count);
    for (uint32_t i = 0; i < count; i++) {
        values[i] =
            ir_inst(fn, ir_block(fn, member)->phis.items[i])->args[ir_edge_index(&ir_block(fn, member)->preds, edge)];
    }
    ir_redirect_edge(fn, edge, member, group->gate);
    set_last_argument(fn, group->gate, 0, ir_const(fn, IR_I32, which));
    for (uint32_t i = 1; i < ir_block(fn, group->gate)->phis.count; i++) {
        set_last_argument(fn, group->gate, i, ir_undef(fn, ir_type(fn, ir_block(fn, group->gate)->phis.items[i])));
    }
    for (uint32_t i = 0; i < count; i++) {
        set_last_argument(fn, group->gate, carriers[i], values[i]);
    }
}

static void build_gate(Group *group) {
    IrFunction *fn = group->survey->fn;
    group->gate = ir_block_new(fn);
    IrBuilder b = {.fn = fn, .block = group->gate};
    IrValue selector = ir_phi_new(fn, group->gate, IR_I32);
    for (uint32_t which = 0; which < group->members.count; which++) {
        IrBlockId member = group->members.items[which];
        const uint32_t *carriers = assign_carriers(group, member);
        for (uint32_t i = ir_block(fn, member)->preds.count; i-- > 0;) {
            IrBlockId pred = ir_block(fn, member)->preds.items[i];
            if (!is_inside(group, pred)) {
                lead_through_gate(group, pred, which, carriers);
            }
        }
        which ? ir_add_case(fn, group->gate, (int32_t)which, member) : ir_switch(&b, selector, member);
        for (uint32_t i = 0; i < ir_block(fn, member)->phis.count; i++) {
            set_last_argument(fn, member, i, ir_block(fn, group->gate)->phis.items[carriers[i]]);
        }
    }
}

bool group_children(const Survey *survey, const uint32_t *subtree_sizes, IrBlockId id, uint32_t limit) {
    const IrDominators *tree = &survey->tree;
    Group group = {.survey = survey};
    uint32_t size = 0;
    bool any = false;
    IR_EACH_CHILD(at, tree, id) {
        IrBlockId child = tree->preorder[at];
        if (can_move(survey, subtree_sizes, child, limit)) {
            VEC_PUSH(survey->arena, &group.members, child);
            size += subtree_sizes[child];
        }
        uint32_t next = at + tree->dominated[child];
        if (next == tree->first[id] + tree->dominated[id] || size + subtree_sizes[tree->preorder[next]] > limit) {
            if (group.members.count > 1) {
                build_gate(&group);
                any = true;
            }
            group.members.count = size = 0;
        }
    }
    return any;
}
