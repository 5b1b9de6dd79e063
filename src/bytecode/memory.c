// How guest memory is represented: one byte array, indexed by the address less the lowest one, so that a null
// pointer falls outside it. A method keeps the array in a local, and fetches it again after calls that may grow it.
//
// Wider accesses go through VarHandle views, in one of two ways. Spelled out, C2 always makes one instruction of the
// access, but C1 makes a hundred slow ones. Through a helper, C1 makes a quick call, and C2 inlines only as many as
// its budget for the method allows. So methods are kept small enough for helpers, and the few that can't be spell
// accesses out.
#include "bytecode/method.h"

#include "bytecode/split.h"

enum { INLINED_HELPERS = 110, HELPER_SIZE = 40 /* with all that it inlines */ };

static bool is_access(const IrInst *inst) { return inst->op == IR_LOAD || inst->op == IR_STORE; }

bool memory_is_needed(const MemoryPlan *memory, IrBlockId id, uint32_t index) {
    const IrBlock *block = ir_block(memory->fn, id);
    for (uint32_t i = index; i < block->insts.count; i++) {
        const IrInst *inst = ir_inst(memory->fn, block->insts.items[i]);
        if (is_access(inst) || (ir_effects(inst) & IR_MOVES_MEMORY)) {
            return is_access(inst);
        }
    }
    VEC_EACH(succ, &block->succs) {
        if (memory->is_needed[*succ]) {
            return true;
        }
    }
    return false;
}

static uint32_t count_wide_accesses(const IrFunction *fn, IrBlockId id) {
    uint32_t count = 0;
    VEC_EACH(value, &ir_block(fn, id)->insts) {
        count += is_access(ir_inst(fn, *value)) && ir_access_size(fn, ir_inst(fn, *value)) > 1;
    }
    return count;
}

// C2 stops inlining after 8,000 bytes in all, or when its graph has grown by about a hundred accesses.
static bool helpers_fit(const Plan *plan) {
    uint32_t count = 0;
    VEC_EACH(id, &plan->order) {
        count += count_wide_accesses(plan->fn, *id);
    }
    return count <= INLINED_HELPERS && estimate_total_size(plan->fn) + count * HELPER_SIZE < HUGE_METHOD;
}

MemoryPlan memory_plan(const Plan *plan) {
    const IrFunction *fn = plan->fn;
    MemoryPlan memory = {.fn = fn, .is_needed = ARENA_ARRAY(plan->arena, bool, fn->blocks.count)};
    VEC_EACH(id, &plan->order) {
        VEC_EACH(value, &ir_block(fn, *id)->insts) {
            memory.is_used |= is_access(ir_inst(fn, *value));
        }
    }
    for (bool changed = memory.is_used; changed;) {
        changed = false;
        for (uint32_t i = plan->order.count; i-- > 0;) {
            IrBlockId id = plan->order.items[i];
            if (!memory.is_needed[id] && memory_is_needed(&memory, id, 0)) {
                changed = memory.is_needed[id] = true;
            }
        }
    }
    memory.uses_helpers = memory.is_used && helpers_fit(plan);
    return memory;
}

static void fetch_memory(Method *m) {
    code_load(m->code, JTYPE_REFERENCE, m->cpu_slot);
    code_field(m->code, JOP_GETFIELD, CPU_CLASS, "memory", "[B");
    code_store(m->code, JTYPE_REFERENCE, m->memory_slot);
}

void memory_prepare(Method *m) {
    m->memory = memory_plan(&m->plan);
    if (m->memory.is_used) {
        m->memory_slot = code_declare_local(m->code, "[B");
        fetch_memory(m);
    }
}

void memory_refresh(Method *m, IrBlockId id, uint32_t index) {
    if (memory_is_needed(&m->memory, id, index)) {
        fetch_memory(m);
    }
}

static void push_index(Method *m, const IrInst *access) {
    const IrInst *address = ir_inst(m->fn, access->args[0]);
    uint32_t offset = (uint32_t)access->number - m->target->memory_base;
    code_load(m->code, JTYPE_REFERENCE, m->memory_slot);
    if (address->op == IR_CONST) {
        code_int(m->code, (int32_t)(offset + (uint32_t)address->number));
        return;
    }
    push_value(m, access->args[0]);
    code_int(m->code, (int32_t)offset);
    code_op(m->code, JOP_IADD);
}

static void push_operands(Method *m, const IrInst *access) {
    push_index(m, access);
    if (access->op == IR_STORE) {
        push_value(m, access->args[1]);
    }
    method_locate(m, access->position);
}

static void access_byte(Method *m, const IrInst *access) {
    push_operands(m, access);
    code_op(m->code, access->op == IR_LOAD ? JOP_BALOAD : JOP_BASTORE);
    if (access->op == IR_LOAD && access->variant == IR_U8) {
        code_int(m->code, UINT8_MAX);
        code_op(m->code, JOP_IAND);
    }
}

const WideAccess *memory_wide_access(uint32_t size) {
    static const WideAccess kinds[] = {
        {"SHORTS", "getShort", "setShort", "([BI)S", "([BIS)V"},
        {"INTS", "getInt", "setInt", "([BI)I", "([BII)V"},
        {"LONGS", "getLong", "setLong", "([BI)J", "([BIJ)V"},
    };
    return &kinds[size / 4];
}

const char *memory_views_class(const BytecodeTarget *target) {
    return target->big_endian ? "ferry/runtime/BigEndian" : "ferry/runtime/LittleEndian";
}

static void access_wide(Method *m, const IrInst *access, uint32_t size) {
    const WideAccess *kind = memory_wide_access(size);
    const char *owner = memory_views_class(m->target);
    bool loads = access->op == IR_LOAD;
    const char *descriptor = loads ? kind->get_descriptor : kind->set_descriptor;
    if (!m->memory.uses_helpers) {
        code_field(m->code, JOP_GETSTATIC, owner, kind->view, "Ljava/lang/invoke/VarHandle;");
    }
    push_operands(m, access);
    if (!m->memory.uses_helpers) {
        code_invoke(m->code, JOP_INVOKEVIRTUAL, "java/lang/invoke/VarHandle", loads ? "get" : "set", descriptor);
    } else {
        code_invoke(m->code, JOP_INVOKESTATIC, owner, loads ? kind->getter : kind->setter, descriptor);
    }
    if (loads && access->variant == IR_U16) {
        code_op(m->code, JOP_I2C);
    }
}

void memory_access(Method *m, const IrInst *access) {
    uint32_t size = ir_access_size(m->fn, access);
    if (size == 1) {
        access_byte(m, access);
    } else {
        access_wide(m, access, size);
    }
}

uint32_t memory_access_size(const IrFunction *fn, const IrInst *access) {
    return ir_access_size(fn, access) > 1 ? 10 : access->variant == IR_U8 ? 11 : 7;
}
