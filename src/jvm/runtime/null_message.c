// Explains a NullPointerException (JEP 358): what could not be done, and which expression was null.
#include "classfile/descriptor.h"
#include "jvm/interpreter/flow.h"
#include "jvm/runtime/runtime.h"

enum { UNKNOWN = UINT32_MAX, DETAIL_LIMIT = 5 };

// The state before one instruction.
typedef struct {
    uint32_t depth;
    uint64_t written;   // which of the first locals may no longer hold their parameters
    uint32_t sources[]; // for each operand, the bci that pushed it
} Origins;

typedef struct {
    Arena arena;
    const Method *method;
    const ClassFile *file;
    ClassCode code;
    Origins **origins; // by bci
    U32Vec queue;
} Explainer;

static JvmInstruction decode(const Explainer *ex, uint32_t bci) {
    JvmInstruction instruction;
    jvm_decode(ex->code.instructions, bci, &instruction);
    return instruction;
}

static void flow_into(Explainer *ex, uint32_t bci, const Origins *from) {
    Origins *to = ex->origins[bci];
    bool changed = !to || (from->written & ~to->written);
    if (!to) {
        to = ex->origins[bci] = arena_copy(&ex->arena, from, sizeof *from + from->depth * sizeof *from->sources);
    }
    to->written |= from->written;
    for (uint32_t i = 0; i < to->depth && i < from->depth; i++) {
        changed |= to->sources[i] != from->sources[i] && to->sources[i] != UNKNOWN;
        to->sources[i] = to->sources[i] == from->sources[i] ? to->sources[i] : UNKNOWN;
    }
    if (changed) {
        VEC_PUSH(&ex->arena, &ex->queue, bci);
    }
}

static void step(Explainer *ex, uint32_t bci, Origins *state) {
    const Origins *before = ex->origins[bci];
    JvmInstruction instruction = decode(ex, bci);
    JvmOp op = instruction.op;
    StackEffect effect = stack_effect(ex->file, &instruction);
    uint32_t base = before->depth - effect.pops;
    memcpy(state, before, sizeof *state + before->depth * sizeof *state->sources);
    state->depth = base + effect.pushes;
    for (uint32_t i = 0; op != JOP_CHECKCAST && i < effect.pushes; i++) {
        state->sources[base + i] = op_is_shuffle(op) ? before->sources[base + jvm_ops[op].pushes[i] - '1'] : bci;
    }
    if (op_is_store(op) && instruction.operand < 64) {
        state->written |= (uint64_t)(effect.pops == 2 ? 3 : 1) << instruction.operand;
    }
    if (op_is_jump(op) || op_is_switch(op)) {
        flow_into(ex, instruction.operand, state);
    }
    for (uint32_t i = 0; i < instruction.case_count; i++) {
        flow_into(ex, jvm_case(&instruction, i).target, state);
    }
    state->depth -= op_is_jsr(op);
    if ((jvm_op_falls_through(op) || op_is_jsr(op)) && bci + instruction.size < ex->code.instructions.size) {
        flow_into(ex, bci + instruction.size, state);
    }
}

static void find_origins(Explainer *ex) {
    Origins *state = arena_alloc(&ex->arena, 1, sizeof *state + (ex->code.max_stack + 1) * sizeof *state->sources);
    ex->origins = ARENA_ARRAY(&ex->arena, Origins *, ex->code.instructions.size);
    flow_into(ex, 0, state);
    state->depth = 1;
    state->sources[0] = UNKNOWN;
    for (uint32_t i = 0; i < ex->code.handler_count; i++) {
        flow_into(ex, class_handler(&ex->code, i).target, state);
    }
    for (uint32_t next = 0; next < ex->queue.count; next++) {
        step(ex, ex->queue.items[next], state);
    }
}

// Object and String go without their package.
static const char *short_name(const char *name) {
    static const size_t prefix = sizeof "java.lang." - 1;
    return strncmp(name, "java.lang.Object", prefix + 6) == 0 || strncmp(name, "java.lang.String", prefix + 6) == 0
               ? name + prefix
               : name;
}

static const char *owner_text(Explainer *ex, ClassReference reference) {
    const char *name = dotted(class_text(ex->file, reference.owner));
    return arena_printf(&ex->arena, "%s", strlen(name) == strlen("java.lang.Object") ? short_name(name) : name);
}

static const char *call_text(Explainer *ex, uint32_t index) {
    ClassReference reference = class_reference(ex->file, index);
    const char *text = arena_printf(&ex->arena, "%s.%.*s(", owner_text(ex, reference), UTF8_ARGS(reference.name));
    for (const char *type = reference.descriptor.text + 1; *type != ')'; type = descriptor_next(type)) {
        text = arena_printf(&ex->arena, "%s%s%s", text, type[-1] == '(' ? "" : ", ", short_name(type_text(type)));
    }
    return arena_printf(&ex->arena, "%s)", text);
}

static const char *local_text(Explainer *ex, uint32_t bci, uint32_t slot, uint64_t written) {
    Bytes table;
    for (ClassAttributes rest = ex->code.attributes;
         class_attributes_find(ex->file, &rest, "LocalVariableTable", &table);) {
        for (const uint8_t *entry = table.data + 2; entry < table.data + table.size; entry += VARIABLE_SIZE) {
            if (bci >= load_be16(entry) && bci <= (uint32_t)load_be16(entry) + load_be16(entry + 2) &&
                load_be16(entry + 8) == slot) {
                return arena_printf(&ex->arena, "%.*s", UTF8_ARGS(class_utf8(ex->file, load_be16(entry + 4))));
            }
        }
    }
    bool is_untouched = slot < 64 && !(written >> slot & 1);
    return is_untouched && slot == 0 && !method_is_static(ex->method) ? "this"
                                                                      : arena_printf(&ex->arena, "<local%u>", slot);
}

static const char *or_dots(const char *text) { return text ? text : "..."; }

// The expression that gave an operand of the instruction at `user`, counted from the top. Null if it is not known.
static const char *source_text(Explainer *ex, uint32_t user, uint32_t position, uint32_t detail) {
    const Origins *origins = ex->origins[user];
    uint32_t bci = detail && origins ? origins->sources[origins->depth - 1 - position] : UNKNOWN;
    if (bci == UNKNOWN) {
        return NULL;
    }
    JvmInstruction source = decode(ex, bci);
    JvmOp op = source.op;
    if (op_is_load(op)) {
        return local_text(ex, bci, source.operand, origins->written);
    }
    if (op >= JOP_ACONST_NULL && op <= JOP_ICONST_5) {
        return op == JOP_ACONST_NULL ? "null" : arena_printf(&ex->arena, "%d", (int)op - JOP_ICONST_0);
    }
    if (op == JOP_BIPUSH || op == JOP_SIPUSH) {
        return arena_printf(&ex->arena, "%d", source.operand);
    }
    if (op == JOP_IALOAD || op == JOP_AALOAD) {
        return arena_printf(&ex->arena, "%s[%s]", or_dots(source_text(ex, bci, 1, detail - 1)),
                            or_dots(source_text(ex, bci, 0, detail)));
    }
    if (op == JOP_GETSTATIC || op == JOP_GETFIELD) {
        ClassReference field = class_reference(ex->file, source.operand);
        const char *holder = op == JOP_GETSTATIC ? owner_text(ex, field) : source_text(ex, bci, 0, detail - 1);
        return arena_printf(&ex->arena, "%s%s%.*s", holder ? holder : "", holder ? "." : "", UTF8_ARGS(field.name));
    }
    return op >= JOP_INVOKEVIRTUAL && op <= JOP_INVOKEINTERFACE ? call_text(ex, source.operand) : NULL;
}

static const char *action_text(Explainer *ex, const JvmInstruction *instruction) {
    static const char *const elements[] = {"int", "long", "float", "double", "object", "byte/boolean", "char", "short"};
    JvmOp op = instruction->op;
    if (op >= JOP_IALOAD && op <= JOP_SALOAD) {
        return arena_printf(&ex->arena, "load from %s array", elements[op - JOP_IALOAD]);
    }
    if (op >= JOP_IASTORE && op <= JOP_SASTORE) {
        return arena_printf(&ex->arena, "store to %s array", elements[op - JOP_IASTORE]);
    }
    switch (op) {
    case JOP_ARRAYLENGTH: return "read the array length";
    case JOP_ATHROW: return "throw exception";
    case JOP_MONITORENTER: return "enter synchronized block";
    case JOP_MONITOREXIT: return "exit synchronized block";
    case JOP_GETFIELD:
    case JOP_PUTFIELD:
        return arena_printf(&ex->arena, "%s field \"%.*s\"", op == JOP_GETFIELD ? "read" : "assign",
                            UTF8_ARGS(class_reference(ex->file, instruction->operand).name));
    case JOP_INVOKEVIRTUAL:
    case JOP_INVOKESPECIAL:
    case JOP_INVOKEINTERFACE:
        // An exception that was made at a constructor's call is the program's own.
        return utf8_is(class_reference(ex->file, instruction->operand).name, "<init>")
                   ? NULL
                   : arena_printf(&ex->arena, "invoke \"%s\"", call_text(ex, instruction->operand));
    default: return NULL;
    }
}

static const char *explain(Explainer *ex, uint32_t bci) {
    JvmInstruction instruction = decode(ex, bci);
    const char *action = action_text(ex, &instruction);
    if (!action) {
        return NULL;
    }
    find_origins(ex);
    uint32_t position = stack_effect(ex->file, &instruction).pops - 1; // the null is the deepest operand
    const char *source = source_text(ex, bci, position, DETAIL_LIMIT);
    if (!source) {
        return arena_printf(&ex->arena, "Cannot %s", action);
    }
    const Origins *origins = ex->origins[bci];
    bool is_result = op_is_call(decode(ex, origins->sources[origins->depth - 1 - position]).op);
    return arena_printf(&ex->arena, "Cannot %s because %s\"%s\" is null", action,
                        is_result ? "the return value of " : "", source);
}

char *null_pointer_message(const Method *method, uint32_t bci) {
    Explainer ex = {.method = method, .file = &method->owner->file};
    class_method_code(ex.file, method_member(method), &ex.code);
    const char *text = explain(&ex, bci);
    char *message = text ? vm_string(text, strlen(text)) : NULL;
    arena_free(&ex.arena);
    return message;
}
