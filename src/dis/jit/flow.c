// Finds a unit's instructions, which of the frame's slots can be in registers, and when they must be in memory too.
#include "dis/jit/unit.h"

#include <ctype.h>
#include <stdlib.h>

enum { STEP_LIMIT = 4000, DEPTH_LIMIT = 6 };

uint32_t operand_size(const Instruction *pc, int operand) {
    switch (tolower(role_of(pc, operand))) {
    case 'b': return 1;
    case 'h': return 2;
    case 'l':
    case 'f': return 8;
    case 'a':
    case 'm': break;
    default: return 4;
    }
    char middle = role_of(pc, DIS_MIDDLE);
    return middle == 'T' ? shapes[pc->type].size
           : middle == 'W' && pc->modes[DIS_MIDDLE] == DIS_IMMEDIATE &&
                   (uint32_t)pc->values[DIS_MIDDLE] < DIS_TYPE_SIZE_LIMIT
               ? (uint32_t)pc->values[DIS_MIDDLE]
               : DIS_TYPE_SIZE_LIMIT;
}

// The compilers give a frame its result's place just before they call it.
bool lets_address_escape(const Instruction *pc) {
    return pc->opcode == DIS_LEA &&
           ((pc[1].opcode != DIS_CALL && pc[1].opcode != DIS_MCALL) || pc->modes[DIS_DESTINATION] != DIS_VIA_FP ||
            pc->fields[DIS_DESTINATION] != DIS_FRAME_RESULT);
}

// The count of a `goto` lies before its table, where Inferno's own JIT looks for it.
bool find_table(const Unit *u, const Instruction *pc, Table *table) {
    uint32_t unit = pc->opcode == DIS_CASEL ? 8 : 4;
    Ref start = u->data + pc->values[DIS_DESTINATION];
    if (pc->modes[DIS_DESTINATION] != DIS_MP) {
        return false;
    }
    uint32_t count = *word_at(pc->opcode == DIS_GOTO ? start - unit : start);
    *table = pc->opcode == DIS_GOTO ? (Table){start, count, unit, 0, count}
                                    : (Table){start + unit, count, 3 * unit, 2 * unit, count + 1};
    uint64_t end = table->entries + (uint64_t)count * table->stride + (pc->opcode == DIS_GOTO ? 0 : sizeof(uint32_t));
    bool is_sound = count && count <= STEP_LIMIT && end <= (uint64_t)u->data + u->module->file.data_size;
    for (uint32_t i = 0; is_sound && i < table->target_count; i++) {
        is_sound = table_target(*table, i) < u->module->file.code.count;
    }
    return is_sound;
}

uint32_t table_target(Table table, uint32_t index) {
    return *word_at(table.entries + index * table.stride + (index < table.count ? table.target : 0));
}

static void find_targets(const Unit *u, const Instruction *pc, Step *step) {
    Table table;
    bool is_found = find_table(u, pc, &table);
    step->is_opaque = !is_found;
    for (uint32_t i = 0; is_found && i < table.target_count; i++) {
        VEC_PUSH(u->arena, &step->successors, table_target(table, i));
    }
}

static void find_successors(const Unit *u, const Instruction *pc, Step *step) {
    switch (pc->opcode) {
    case DIS_RET:
    case DIS_EXIT:
    case DIS_RAISE: return;
    case DIS_JMP: break;
    case DIS_GOTO:
    case DIS_CASE:
    case DIS_CASEL:
    case DIS_CASEC: find_targets(u, pc, step); return;
    default: VEC_PUSH(u->arena, &step->successors, number_of(u, pc) + 1);
    }
    step->runs_on = !pc->target || pc->opcode == DIS_CALL || pc->opcode == DIS_SPAWN;
    if (!step->runs_on) {
        VEC_PUSH(u->arena, &step->successors, number_of(u, pc->target));
    }
}

static void find_handlers(const Unit *u, int32_t number, Step *step) {
    VEC_EACH(handler, &u->module->file.handlers) {
        if (number < handler->start || number >= handler->end) {
            continue;
        }
        VEC_EACH(guard, &handler->guards) {
            VEC_PUSH(u->arena, &step->handlers, guard->pc);
        }
        if (handler->default_pc >= 0) {
            VEC_PUSH(u->arena, &step->handlers, handler->default_pc);
        }
    }
}

static void add_steps(Unit *u, const U32Vec *numbers) {
    VEC_EACH(number, numbers) {
        if (!u->steps[*number]) {
            Step *step = u->steps[*number] = ARENA_NEW(u->arena, Step);
            find_successors(u, &u->module->code[*number], step);
            find_handlers(u, (int32_t)*number, step);
            VEC_PUSH(u->arena, &u->order, *number);
        }
    }
}

static int compare_numbers(const void *a, const void *b) { return (int)(*(const uint32_t *)a - *(const uint32_t *)b); }

// Handlers are left to the interpreter, but what they read must be kept.
bool find_steps(Unit *u) {
    u->steps = ARENA_ARRAY(u->arena, Step *, u->module->file.code.count);
    add_steps(u, &(U32Vec){.items = &u->entry, .count = 1});
    for (uint32_t i = 0; i < u->order.count && i <= STEP_LIMIT; i++) {
        u->steps[u->order.items[i]]->is_compiled = true;
        add_steps(u, &u->steps[u->order.items[i]]->successors);
    }
    for (uint32_t i = 0; i < u->order.count && i <= STEP_LIMIT; i++) {
        add_steps(u, &u->steps[u->order.items[i]]->successors);
        add_steps(u, &u->steps[u->order.items[i]]->handlers);
    }
    qsort(u->order.items, u->order.count, sizeof(uint32_t), compare_numbers);
    return u->order.count <= STEP_LIMIT;
}

// Every cycle has an edge that doesn't go forward. The last such edge to a place marks the end of its loop.
static void find_blocks(Unit *u) {
    u->steps[u->entry]->starts_block = true;
    for (uint32_t i = u->order.count; i-- > 0;) {
        uint32_t number = u->order.items[i];
        const Step *step = u->steps[number];
        for (uint32_t k = 0; step->is_compiled && !step->runs_on && k < step->successors.count; k++) {
            uint32_t target = step->successors.items[k];
            for (uint32_t j = i + 1; !u->steps[target]->starts_loop && j-- > 0 && u->order.items[j] >= target;) {
                u->steps[u->order.items[j]]->depth += u->steps[u->order.items[j]]->depth < DEPTH_LIMIT;
            }
            u->steps[target]->starts_block = true;
            u->steps[target]->starts_loop |= target <= number;
            u->steps[target]->burns_fuel |= target <= number && !u->module->code[number].target;
        }
    }
}

static void slots_add(Slots *slots, uint32_t offset, uint32_t size) {
    uint32_t end = offset + size < SLOT_LIMIT ? offset + size : SLOT_LIMIT;
    for (uint32_t count; offset < end; offset += count) {
        count = end - offset < 64 - offset % 64 ? end - offset : 64 - offset % 64;
        slots->words[offset / 64] |= UINT64_MAX >> (64 - count) << offset % 64;
    }
}

static void slots_join(Slots *slots, const Slots *more) {
    for (size_t i = 0; i < COUNT_OF(slots->words); i++) {
        slots->words[i] |= more->words[i];
    }
}

static void slots_remove(Slots *slots, const Slots *some) {
    for (size_t i = 0; i < COUNT_OF(slots->words); i++) {
        slots->words[i] &= ~some->words[i];
    }
}

static bool is_in_frame(const Instruction *pc, int operand) {
    return pc->modes[operand] == DIS_FP && !(pc->opcode == DIS_LEA && operand == DIS_SOURCE);
}

// A pointer is read before it is written, to be released.
static void find_accesses(const Instruction *pc, Slots *read, Slots *written) {
    for (int i = 0; i < DIS_OPERAND_COUNT; i++) {
        char role = role_of(pc, i);
        if (pc->modes[i] == DIS_VIA_FP) {
            slots_add(read, pc->values[i], sizeof(Ref));
        } else if (is_in_frame(pc, i)) {
            slots_add(isupper(role) || role == 'p' ? read : written, pc->values[i], operand_size(pc, i));
        }
    }
}

Slots live_after(const Unit *u, const Step *step) {
    Slots live = {0};
    VEC_EACH(next, &step->successors) {
        slots_join(&live, &u->steps[*next]->live);
    }
    return live;
}

// Returns whether anything changed.
static bool update_liveness(const Unit *u, uint32_t number) {
    Step *step = u->steps[number];
    Slots live = live_after(u, step), wanted = {0}, read = {0}, written = {0};
    VEC_EACH(next, &step->successors) {
        slots_join(&wanted, &u->steps[*next]->wanted);
    }
    find_accesses(&u->module->code[number], &read, &written);
    slots_remove(&live, &written);
    slots_remove(&wanted, &written);
    slots_add(&read, 0, step->is_opaque ? SLOT_LIMIT : 0);
    slots_join(&live, &read);
    VEC_EACH(handler, &step->handlers) {
        slots_join(&live, &u->steps[*handler]->live);
        slots_join(&wanted, &u->steps[*handler]->live);
    }
    wanted = is_barrier(u, &u->module->code[number]) ? live : wanted;
    bool has_changed = memcmp(&live, &step->live, sizeof live) != 0 || memcmp(&wanted, &step->wanted, sizeof live) != 0;
    step->live = live;
    step->wanted = wanted;
    return has_changed;
}

static void find_liveness(const Unit *u) {
    for (bool has_changed = true; has_changed;) {
        has_changed = false;
        for (uint32_t i = u->order.count; i-- > 0;) {
            has_changed |= update_liveness(u, u->order.items[i]);
        }
    }
}

typedef struct {
    uint8_t sizes[SLOT_LIMIT]; // of the accesses that start there
    bool is_real[SLOT_LIMIT], may_lag[SLOT_LIMIT];
    Slots in_memory;
} Census;

static void count_access(Census *census, uint32_t offset, uint32_t size, char role) {
    if (offset >= SLOT_LIMIT) {
        return;
    }
    if (census->sizes[offset] && census->sizes[offset] != size) {
        slots_add(&census->in_memory, offset, sizeof(uint64_t));
    }
    census->sizes[offset] = size;
    census->is_real[offset] |= tolower(role) == 'f';
    census->may_lag[offset] |= islower(role) && role != 'p';
}

static void count_accesses(Unit *u, const Instruction *pc, Census *census) {
    if (lets_address_escape(pc) && pc->modes[DIS_SOURCE] == DIS_FP) {
        slots_add(&census->in_memory, pc->values[DIS_SOURCE], SLOT_LIMIT);
        u->frame_alias = ALIAS_HEAP;
    }
    for (int i = 0; i < DIS_OPERAND_COUNT; i++) {
        char role = role_of(pc, i);
        if (pc->modes[i] == DIS_VIA_FP) {
            count_access(census, pc->values[i], sizeof(Ref), 'W');
        } else if (is_in_frame(pc, i) && role != 'M' && role != 'A') {
            count_access(census, pc->values[i], operand_size(pc, i), role);
        }
    }
}

// A slot gets a variable if it is always used whole, and its address isn't kept. The header is read by operations that
// don't name it.
static void choose_variables(Unit *u) {
    Census census = {0};
    slots_add(&census.in_memory, 0, DIS_FRAME_HEADER);
    VEC_EACH(number, &u->order) {
        count_accesses(u, &u->module->code[*number], &census);
    }
    VEC_PUSH(u->arena, &u->slots, (Slot){0});
    VEC_PUSH(u->arena, &u->types, IR_I32);
    for (uint32_t offset = 0, covered = 0; offset < SLOT_LIMIT; offset++) {
        uint32_t size = census.sizes[offset], end = offset + size;
        bool is_alone = size && size != 2 && offset >= covered && end <= SLOT_LIMIT;
        for (uint32_t each = offset; is_alone && each < end; each++) {
            is_alone = !slots_have(&census.in_memory, each) && (each == offset || !census.sizes[each]);
        }
        covered = end > covered ? end : covered;
        if (is_alone) {
            u->variables[offset] = u->slots.count;
            VEC_PUSH(u->arena, &u->slots, (Slot){offset, size, census.may_lag[offset]});
            VEC_PUSH(u->arena, &u->types, size < 8 ? IR_I32 : census.is_real[offset] ? IR_F64 : IR_I64);
        }
    }
}

bool find_flow(Unit *u) {
    if (!find_steps(u)) {
        return false;
    }
    find_blocks(u);
    find_liveness(u);
    choose_variables(u);
    return true;
}
