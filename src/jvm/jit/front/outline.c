#include "jvm/jit/front/outline.h"

#include "classfile/descriptor.h"

int32_t switch_distance(const Insn *insn, uint32_t at) {
    const SwitchTable *table = insn->pointer;
    return at == table->count ? table->otherwise : table->entries[insn->op == OP_TABLESWITCH ? at : 2 * at + 1];
}

static bool falls_through(Op op) {
    return op != OP_GOTO && op != OP_LOOP && op != OP_TABLESWITCH && op != OP_LOOKUPSWITCH && op != OP_RETURN &&
           op != OP_RETURN_VOID && op != OP_ATHROW;
}

// Returns whether it may do anything but go on to the next.
static bool find_jumps(Arena *arena, const Insn *insn, uint32_t index, U32Vec *targets) {
    if (op_branches(insn->op) || insn->op == OP_GOTO || insn->op == OP_LOOP) {
        VEC_PUSH(arena, targets, jump_target(index, insn->x));
        return true;
    }
    bool is_switch = insn->op == OP_TABLESWITCH || insn->op == OP_LOOKUPSWITCH;
    for (uint32_t at = 0; is_switch && at <= ((const SwitchTable *)insn->pointer)->count; at++) {
        VEC_PUSH(arena, targets, jump_target(index, switch_distance(insn, at)));
    }
    return !falls_through(insn->op);
}

static void find_stretches(Outline *o, Arena *arena, uint32_t entry) {
    const Body *body = o->body;
    U32Vec starts = {0};
    for (uint32_t i = 0; i < body->count; i++) {
        if (find_jumps(arena, &body->insns[i], i, &starts)) {
            VEC_PUSH(arena, &starts, i + 1);
        }
    }
    for (uint32_t i = 0; i < body->handler_count; i++) {
        VEC_PUSH(arena, &starts, body->handlers[i].target);
    }
    VEC_PUSH(arena, &starts, 0);
    VEC_PUSH(arena, &starts, entry);
    u32vec_sort_unique(&starts);
    o->stretch_at = ARENA_ARRAY(arena, uint32_t, body->count);
    VEC_RESERVE(arena, &o->stretches, starts.count);
    for (uint32_t i = 0; i + 1 < starts.count; i++) {
        o->stretch_at[starts.items[i]] = i;
        VEC_PUSH(arena, &o->stretches,
                 (Stretch){.start = starts.items[i],
                           .end = starts.items[i + 1],
                           .loop = NO_LOOP,
                           .written = bitset_new(arena, body->slot_count)});
    }
    VEC_EACH(stretch, &o->stretches) {
        const Insn *last = &body->insns[stretch->end - 1];
        find_jumps(arena, last, stretch->end - 1, &stretch->succs);
        if (falls_through(last->op)) {
            VEC_PUSH(arena, &stretch->succs, stretch->end);
        }
        VEC_EACH(succ, &stretch->succs) {
            *succ = o->stretch_at[*succ];
        }
        u32vec_sort_unique(&stretch->succs);
    }
}

typedef struct {
    BitSet live;
    BitSet written;
} Slots;

static void define(Slots slots, uint32_t slot) {
    bitset_remove(slots.live, slot);
    bitset_add(slots.written, slot);
}

static void step_over_call(Slots slots, const Insn *insn, JvmOp op, const char *descriptor) {
    const char *result = NULL;
    descriptor_parameter_slots(descriptor, &result);
    if (*result != 'V') {
        define(slots, insn->b);
    }
    uint32_t at = op != JOP_INVOKESTATIC && op != JOP_INVOKEDYNAMIC;
    if (at) {
        bitset_add(slots.live, insn->c);
    }
    for (const char *type = descriptor + 1; *type != ')'; at += descriptor_slots(type), type = descriptor_next(type)) {
        bitset_add(slots.live, at ? insn->a + at : insn->c);
    }
}

enum { SETS_A = 1, USES_A = 2, USES_B = 4, USES_C = 8 };

// By the bytecode, since the instruction may not be resolved.
static uint32_t pool_roles(const Outline *o, Slots slots, uint32_t index) {
    const Insn *insn = &o->body->insns[index];
    JvmInstruction bytecode = bytecode_of(o->body, index);
    if (bytecode.op >= JOP_INVOKEVIRTUAL && bytecode.op <= JOP_INVOKEDYNAMIC) {
        step_over_call(slots, insn, bytecode.op,
                       class_reference(&o->method->owner->file, bytecode.operand).descriptor.text);
        return 0;
    }
    switch (bytecode.op) {
    case JOP_PUTSTATIC: return USES_A;
    case JOP_PUTFIELD: return USES_A | USES_B;
    case JOP_CHECKCAST: return USES_B;
    case JOP_GETFIELD:
    case JOP_NEWARRAY:
    case JOP_ANEWARRAY:
    case JOP_INSTANCEOF: return SETS_A | USES_B;
    case JOP_MULTIANEWARRAY:
        for (uint32_t i = 1; i < insn->c; i++) {
            bitset_add(slots.live, insn->b + i);
        }
        return SETS_A | USES_B;
    default: return SETS_A;
    }
}

static uint32_t plain_roles(Op op) {
    if (op >= OP_IF_EQ) {
        return (op - OP_IF_EQ) % (OP_IF_NE - OP_IF_EQ) == OP_IF_EQ_K - OP_IF_EQ ? USES_B : USES_B | USES_C;
    }
    if (op >= OP_IADD) {
        return (op - OP_IADD) % 2 ? SETS_A | USES_B : SETS_A | USES_B | USES_C;
    }
    switch (op) {
    case OP_IASTORE ... OP_CASTORE: return USES_A | USES_B | USES_C;
    case OP_INEG ... OP_I2S:
    case OP_ARRAYLENGTH:
    case OP_MOVE ... OP_MOVE3: return SETS_A | USES_B;
    case OP_ATHROW ... OP_MONITOREXIT:
    case OP_IF_NULL ... OP_RETURN: return USES_B;
    case OP_IF_SAME:
    case OP_IF_NOT_SAME: return USES_B | USES_C;
    case OP_CONSTANT:
    case OP_LOAD_CELL:
    case OP_LOCK: return SETS_A;
    case OP_UNLOCK: return USES_A;
    case OP_GOTO ... OP_POLL:
    case OP_RETURN_VOID: return 0;
    default: return SETS_A | USES_B | USES_C;
    }
}

static void step_backward(const Outline *o, Slots slots, uint32_t index) {
    const Insn *insn = &o->body->insns[index];
    Op op = LOAD_ACQUIRE(insn->op);
    for (int pair = op == OP_MOVE3 ? 2 : op == OP_MOVE2 ? 0 : -2; pair >= 0; pair -= 2) {
        define(slots, insn->moves[pair]);
        bitset_add(slots.live, insn->moves[pair + 1]);
    }
    uint32_t roles = op >= OP_RESOLVE && op <= OP_RETHROW ? pool_roles(o, slots, index) : plain_roles(op);
    if (roles & SETS_A) {
        define(slots, insn->a);
    }
    const uint16_t operands[] = {insn->a, insn->b, insn->c};
    for (uint32_t i = 0; i < COUNT_OF(operands); i++) {
        if (roles & USES_A << i) {
            bitset_add(slots.live, operands[i]);
        }
    }
    if (o->method->access & ACC_SYNCHRONIZED && op != OP_LOCK) {
        bitset_add(slots.live, o->body->lock_slot);
    }
}

static void add_for_handlers(const Outline *o, BitSet live, uint32_t index) {
    const Body *body = o->body;
    for (uint32_t i = 0; i < body->handler_count; i++) {
        if (index >= body->handlers[i].start && index < body->handlers[i].end) {
            bool was_live = bitset_has(live, body->stack_start); // where the handler finds its exception
            bitset_union(live, live_slots(o, body->handlers[i].target));
            if (!was_live) {
                bitset_remove(live, body->stack_start);
            }
        }
    }
}

static void find_live_slots(Outline *o, Arena *arena) {
    BitSet live = bitset_new(arena, o->body->slot_count);
    o->word_count = live.word_count;
    o->live = ARENA_ARRAY(arena, uint64_t, (size_t)o->body->count * o->word_count);
    for (bool again = true; again;) {
        bool has_cycles = o->body->handler_count > 0;
        again = false;
        for (uint32_t id = o->stretches.count; id-- > 0;) {
            const Stretch *stretch = &o->stretches.items[id];
            bitset_clear(live);
            VEC_EACH(succ, &stretch->succs) {
                bitset_union(live, live_slots(o, o->stretches.items[*succ].start));
                has_cycles |= *succ <= id;
            }
            for (uint32_t index = stretch->end; index-- > stretch->start;) {
                step_backward(o, (Slots){live, stretch->written}, index);
                add_for_handlers(o, live, index);
                again |= bitset_union(live_slots(o, index), live);
            }
        }
        again &= has_cycles;
    }
}

static void add_catchers(Outline *o, Arena *arena) {
    for (uint32_t i = 0; i < o->body->handler_count; i++) {
        const Handler *handler = &o->body->handlers[i];
        uint32_t catcher = o->stretch_at[handler->target];
        o->stretches.items[catcher].is_catcher = true;
        VEC_EACH(stretch, &o->stretches) {
            if (handler->was_used && stretch->start < handler->end && stretch->end > handler->start) {
                VEC_PUSH(arena, &stretch->catchers, catcher);
                VEC_PUSH(arena, &stretch->succs, catcher);
                bitset_add(stretch->written, o->body->stack_start);
            }
        }
    }
}

static void add_in_postorder(Outline *o, Arena *arena, uint32_t id) {
    Stretch *stretch = &o->stretches.items[id];
    stretch->rank = 1;
    for (uint32_t i = stretch->succs.count; i-- > 0;) {
        Stretch *next = &o->stretches.items[stretch->succs.items[i]];
        VEC_PUSH(arena, &next->preds, id);
        if (!next->rank) {
            add_in_postorder(o, arena, stretch->succs.items[i]);
        }
    }
    VEC_PUSH(arena, &o->order, id);
}

// Starts from the entry only if that can't be reached otherwise.
static void find_order(Outline *o, Arena *arena, uint32_t entry) {
    add_in_postorder(o, arena, 0);
    if (!o->stretches.items[o->stretch_at[entry]].rank) {
        VEC_EACH(stretch, &o->stretches) {
            stretch->rank = stretch->preds.count = o->order.count = 0;
        }
        add_in_postorder(o, arena, o->stretch_at[entry]);
    }
    const uint32_t *postorder = arena_copy(arena, o->order.items, o->order.count * sizeof(uint32_t));
    for (uint32_t rank = 0; rank < o->order.count; rank++) {
        o->order.items[rank] = postorder[o->order.count - 1 - rank];
        o->stretches.items[o->order.items[rank]].rank = rank;
    }
}

// Walks back from the edges that return to the header. If there is another way in, every slot may differ.
static void find_loop(Outline *o, Arena *arena, uint32_t id, uint32_t *seen_for) {
    Stretch *header = &o->stretches.items[id];
    U32Vec work = {0};
    VEC_EACH(pred, &header->preds) {
        if (o->stretches.items[*pred].rank >= header->rank) {
            VEC_PUSH(arena, &work, *pred);
            header->is_header = true;
            header->loop = id;
        }
    }
    seen_for[id] = id + 1;
    while (work.count) {
        uint32_t next = VEC_POP(&work);
        Stretch *member = &o->stretches.items[next];
        if (member->rank < header->rank) {
            memset(header->written.words, 0xff, header->written.word_count * sizeof(uint64_t));
        } else if (seen_for[next] != id + 1) {
            seen_for[next] = id + 1;
            member->loop = member->loop == NO_LOOP ? id : member->loop;
            bitset_union(header->written, member->written);
            VEC_EACH(pred, &member->preds) {
                VEC_PUSH(arena, &work, *pred);
            }
        }
    }
}

Outline *outline_method(Arena *arena, const Method *method, uint32_t entry) {
    Outline *o = ARENA_NEW(arena, Outline);
    *o = (Outline){.method = method, .body = method->body};
    find_stretches(o, arena, entry);
    find_live_slots(o, arena);
    add_catchers(o, arena);
    find_order(o, arena, entry);
    uint32_t *seen_for = ARENA_ARRAY(arena, uint32_t, o->stretches.count);
    for (uint32_t i = o->order.count; i-- > 0;) {
        find_loop(o, arena, o->order.items[i], seen_for);
    }
    return o;
}
