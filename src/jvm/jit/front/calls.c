// Finds what a call goes to, and decides whether to inline it.
#include "classfile/descriptor.h"
#include "jvm/class/resolve.h"
#include "jvm/jit/front/graph.h"
#include "jvm/runtime/runtime.h"

// Sizes are in the interpreter's instructions, and budgets in values of IR.
enum {
    TRIVIAL_SIZE = 6,
    WARM_SIZE = 24,
    HOT_SIZE = 100,
    FORCED_SIZE = 400,
    BIG_CODE_BYTES = 1500,
    BUDGET = 2500,
    FORCED_BUDGET = 20000,
    DEPTH_LIMIT = 10,
    FORCED_DEPTH_LIMIT = 40,
    INLINED_SLOT_LIMIT = 1000,
    CONVINCING_CALLS = 8,
};

// For each run of the outermost method.
#define WARM_FREQUENCY 0.05F
#define HOT_FREQUENCY 0.4F
// A class that has this share of a call's receivers gets a test of its own.
#define COMMON_SHARE 0.3F

static IrValue emit_call(Graph *g, IrSymbol symbol, IrType result, IrValue callee, const IrValue *args, uint32_t count,
                         IrValue state) {
    uint32_t total = 1 + count + (state != IR_NONE);
    uint8_t *types = ARENA_ARRAY(g->arena, uint8_t, total + 1);
    IrValue all[total];
    for (uint32_t i = 0; i < total; i++) {
        all[i] = i == 0 ? callee : i > count ? state : args[i - 1] ? args[i - 1] : ir_undef(g->fn, IR_I32);
        types[i] = ir_type(g->fn, all[i]);
    }
    types[total] = result;
    symbol.params = (IrTypes){types, total};
    symbol.results = (IrTypes){types + total, result != IR_VOID};
    IrValue call = ir_call(&g->b, arena_copy(g->arena, &symbol, sizeof symbol), all);
    return result == IR_VOID ? IR_NONE : call;
}

IrValue call_helper(Graph *g, const char *name, void *function, uint32_t effects, IrType result, const IrValue *args,
                    uint32_t count) {
    IrSymbol symbol = {.name = name, .linkage = IR_LINK_HELPER, .effects = effects};
    return emit_call(g, symbol, result, long_value(g, (intptr_t)function), args, count, IR_NONE);
}

IrValue call_routine(Graph *g, const char *name, NativeRoutine *routine, Moment moment, IrType result,
                     const IrValue *args, uint32_t count) {
    IrSymbol symbol = {.name = name, .linkage = IR_LINK_CONTEXT, .effects = IR_ANY_EFFECT};
    return emit_call(g, symbol, result, long_value(g, (intptr_t)routine), args, count, state_at(g, moment));
}

static IrValue call_with_result(Graph *g, IrValue callee, const Method *method, const IrValue *args, uint32_t count) {
    const char *name = options.print_ir ? arena_string(g->arena, method->name_text, method->name_length) : "method";
    IrSymbol symbol = {.name = name, .linkage = IR_LINK_INDIRECT, .effects = IR_ANY_EFFECT};
    const char *result = NULL;
    descriptor_parameter_slots(method->descriptor_text, &result);
    g->makes_calls = true;
    bool catches = may_catch_here(g);
    IrValue value = emit_call(g, symbol, ir_type_for(method->result_type), callee, args, count,
                              state_at(g, catches ? AT_CATCH : AT_CALL));
    if (catches) {
        catch_from_call(g);
    }
    return declared_as(g, value, result, method->owner);
}

IrValue call_method(Graph *g, IrValue callee, const Method *method, const IrValue *args) {
    return call_with_result(g, callee, method, args, method->argument_slots);
}

static uint32_t times_open(const Scope *scope, const Method *method) {
    return !scope ? 0 : (scope->method == method) + times_open(scope->caller, method);
}

static bool should_inline(const Graph *g, Method *method) {
    const Scope *scope = g->scope;
    const Body *body = LOAD_ACQUIRE(method->body);
    if (!body || method_has_mark(method, MARK_DONT_INLINE) || method_is_privileged_call(method) ||
        scope->slots_below + body->slot_count > INLINED_SLOT_LIMIT || scope->depth >= FORCED_DEPTH_LIMIT ||
        g->fn->insts.count > FORCED_BUDGET) {
        return false;
    }
    if (method_has_mark(method, MARK_LAMBDA_FORM | MARK_FORCE_INLINE)) {
        return body->count <= FORCED_SIZE && g->frequency >= RARELY;
    }
    if (times_open(scope, method) > (g->compiled->method == method)) {
        return false;
    }
    if (body->count <= TRIVIAL_SIZE) {
        return g->frequency >= RARELY;
    }
    const Compiled *compiled = compiled_for(body, CALL_ENTRY);
    uint32_t depth = 0;
    for (const Scope *each = scope; each; each = each->caller) {
        depth += !method_has_mark(each->method, MARK_LAMBDA_FORM | MARK_FORCE_INLINE);
    }
    uint32_t size_limit = g->frequency >= HOT_FREQUENCY ? HOT_SIZE : g->frequency >= WARM_FREQUENCY ? WARM_SIZE : 0;
    return body->count <= size_limit && depth <= DEPTH_LIMIT && g->fn->insts.count < BUDGET &&
           !(compiled && compiled->code->size > BIG_CODE_BYTES);
}

static IrValue call_known(Graph *g, Method *method, const IrValue *args);

static IrValue member_target(Graph *g, IrValue member_name) {
    return read_fixed(g, IR_I64, member_name, offsets.MemberName_vm_target);
}

static IrValue read_ref(Graph *g, IrValue object, uint32_t offset) {
    return read_value(g, 'L', object, int_value(g, 0), field_access(offset, 'L'));
}

// A handle may get another form later, but one that does the same.
static IrValue invoke_basic(Graph *g, const Method *stub, const IrValue *args) {
    const Object *handle = constant_object(g, args[0]);
    const Object *entry = handle ? ref_at(ref_at(handle, offsets.MethodHandle_form), offsets.LambdaForm_vmentry) : NULL;
    if (entry) {
        return call_known(g, AT(Method *const, entry, offsets.MemberName_vm_target), args);
    }
    IrValue name = read_ref(g, read_ref(g, args[0], offsets.MethodHandle_form), offsets.LambdaForm_vmentry);
    return call_method(g, member_target(g, name), stub, args);
}

static IrValue call_virtually(Graph *g, const VirtualCall *call, IrValue *args);

// The last argument names the method.
static IrValue link_to(Graph *g, Method *stub, const IrValue *args) {
    uint32_t count = stub->argument_slots - 1;
    const Object *name = constant_object(g, args[count]);
    Method *target = name ? AT(Method *const, name, offsets.MemberName_vm_target) : NULL;
    bool is_direct = stub->entry == &link_to_direct_stub;
    IrValue checked[count + 1];
    memcpy(checked, args, sizeof checked);
    if (!utf8_is(method_name(stub), "linkToStatic")) {
        checked[0] = guard(g, test_of(IR_NE, args[0], null_value(g)), AT_CHECK, args[0]);
        fact_of(g, checked[0])->is_not_null |= checked[0] != args[0];
    }
    if (!target) {
        return is_direct ? call_with_result(g, member_target(g, args[count]), stub, checked, count)
                         : call_method(g, long_value(g, (intptr_t)stub), stub, args);
    }
    if (is_direct || (target->vtable_index == NO_VTABLE_INDEX &&
                      (!class_is_interface(target->owner) || target->access & ACC_PRIVATE))) {
        return call_known(g, target, checked);
    }
    return call_virtually(g, &(VirtualCall){.method = target, .vtable_index = target->vtable_index}, checked);
}

static IrValue call_known(Graph *g, Method *method, const IrValue *args) {
    const Insn *entry = LOAD_ACQUIRE(method->entry);
    IrValue result = IR_NONE;
    if (g->is_dead) {
        return method->result_type == 'V' ? IR_NONE : ir_const(g->fn, ir_type_for(method->result_type), 0);
    }
    if (entry == &invoke_basic_stub) {
        return invoke_basic(g, method, args);
    }
    if (entry == &link_to_direct_stub || entry == &link_to_virtual_stub) {
        return link_to(g, method, args);
    }
    if (build_intrinsic(g, method, args, &result)) {
        return result;
    }
    keep_class(g, method->owner);
    return should_inline(g, method) ? inline_method(g, method, args)
                                    : call_method(g, long_value(g, (intptr_t)method), method, args);
}

// Null if the interpreter has yet to find out.
static Method *selection_in(const Class *class, const VirtualCall *call) {
    if (call->vtable_index == NO_VTABLE_INDEX) {
        return select_cached(class, call->method);
    }
    return class_is_subtype((Class *)class, call->method->owner) ? class->vtable[call->vtable_index] : NULL;
}

// The only method that the loaded classes can select, or null.
static Method *only_selection(Graph *g, const VirtualCall *call, IrValue receiver) {
    const Class *known = known_class_of(g, receiver);
    Method *method = known ? selection_in(known, call) : NULL;
    if (exact_class_of(g, receiver)) {
        return method;
    }
    if (call->vtable_index == NO_VTABLE_INDEX) {
        return NULL;
    }
    method = method ? method : call->method;
    if (method->access & ACC_ABSTRACT || LOAD_ACQUIRE(method->is_overridden)) {
        return NULL;
    }
    keep_class(g, method->owner);
    LIST_PUSH(&g->compiled->assumed, method);
    return method;
}

static Method *find_selection(const Class *class, const Method *resolved) { return select_cached(class, resolved); }

// The first entry of the class's own table is usually the one.
static IrValue select_by_interface(Graph *g, IrValue class, const Method *resolved) {
    IrValue wanted = long_value(g, (intptr_t)resolved);
    IrValue zero = long_value(g, 0);
    IrValue table = read_fresh(g, IR_I64, class, offsetof(Class, selections));
    IrValue first = read_fresh(g, IR_I64, table, selection_hash(resolved) * sizeof(Selection *));
    Join done = {0};
    guard(g, test_of(IR_NE, first, zero), AT_CHECK, IR_NONE);
    Path search =
        fork_unless(g, test_of(IR_EQ, read_fresh(g, IR_I64, first, offsetof(Selection, resolved)), wanted), 0.95F);
    arrive(g, &done, &(IrValue){read_fresh(g, IR_I64, first, offsetof(Selection, selected))}, 1);
    resume(g, search);
    IrValue found = CALL_HELPER(g, find_selection, IR_READS, IR_I64, class, wanted);
    guard(g, test_of(IR_NE, found, zero), AT_CHECK, IR_NONE);
    return merge_value(g, &done, found);
}

static IrValue dispatch(Graph *g, const VirtualCall *call, const IrValue *args) {
    IrValue class = class_pointer_of(g, args[0]);
    IrValue callee =
        call->vtable_index == NO_VTABLE_INDEX
            ? select_by_interface(g, class, call->method)
            : read_fixed(g, IR_I64, class, offsetof(Class, vtable) + call->vtable_index * sizeof(Method *));
    return call_method(g, callee, call->method, args);
}

typedef struct {
    Class *class;
    Method *method;
    float count;
} Receiver;

typedef struct {
    Receiver common[RECEIVER_LIMIT]; // the likelier first
    uint32_t count;
    float total;
    bool has_others;
} Receivers;

static Receivers common_receivers(Graph *g, const VirtualCall *shared) {
    VirtualCall call = *shared;
    Receivers found = {.total = (float)call.counts[0] + (float)call.counts[1] + (float)call.counts[RECEIVER_LIMIT]};
    found.has_others = call.counts[RECEIVER_LIMIT] || !g->trusts_profiles || found.total < CONVINCING_CALLS;
    for (uint32_t i = 0; i < RECEIVER_LIMIT; i++) {
        uint32_t at = i ^ (call.counts[1] > call.counts[0]);
        Class *class = class_decode(call.classes[at]);
        Method *method = class ? selection_in(class, &call) : NULL;
        if (method && (!found.has_others || (float)call.counts[at] > COMMON_SHARE * found.total)) {
            keep_class(g, class);
            found.common[found.count++] = (Receiver){class, method, (float)call.counts[at]};
        }
    }
    return found;
}

static IrValue call_virtually(Graph *g, const VirtualCall *call, IrValue *args) {
    IrValue receiver = args[0];
    Method *only = only_selection(g, call, receiver);
    if (only) {
        return call_known(g, only, args);
    }
    Receivers receivers = exact_class_of(g, receiver) ? (Receivers){0} : common_receivers(g, call);
    Join done = {0};
    for (uint32_t i = 0; i < receivers.count; i++) {
        const Receiver *each = &receivers.common[i];
        Test test = test_of(IR_EQ, class_word_of(g, receiver), int_value(g, class_encode(each->class)));
        bool is_last = i + 1 == receivers.count && !receivers.has_others;
        Path other = is_last ? (Path){0} : fork_unless(g, test, each->count / (receivers.total + 1));
        args[0] = guard(g, test, AT_GUESS, receiver);
        *fact_of(g, args[0]) = (Fact){.class = each->class, .is_exact = true, .is_not_null = true};
        if (is_last && i == 0) {
            replace_in_slots(g, receiver, args[0]);
        }
        IrValue result = call_known(g, each->method, args);
        if (is_last) {
            return merge_value(g, &done, result);
        }
        arrive(g, &done, &result, 1);
        resume(g, other);
        receivers.total -= each->count;
    }
    args[0] = receiver;
    return merge_value(g, &done, dispatch(g, call, args));
}

static const Method *callee_of(const Insn *insn) {
    switch (insn->op) {
    case OP_CALL_VIRTUAL:
    case OP_CALL_INTERFACE: return ((const VirtualCall *)insn->pointer)->method;
    case OP_CALL_CHECKED: return ((const CheckedCall *)insn->pointer)->method;
    case OP_CALL_DYNAMIC: return ((const DynamicCall *)insn->pointer)->adapter;
    default: return insn->pointer;
    }
}

// An argument for each slot, with IR_NONE after a long or a double.
static IrValue *gather_arguments(Graph *g, const Insn *insn, const Method *method) {
    const Cell *appendix = insn->op == OP_CALL_DYNAMIC ? ((const DynamicCall *)insn->pointer)->appendix : NULL;
    uint32_t count = method->argument_slots - (appendix != NULL);
    IrValue *args = ARENA_ARRAY(g->arena, IrValue, method->argument_slots);
    for (uint32_t i = 0; i < count; i += ir_is_wide(ir_type(g->fn, args[i])) ? 2 : 1) {
        args[i] = g->scope->slots[i ? insn->a + i : insn->c];
    }
    if (appendix) {
        args[count] = object_value(g, appendix->object);
    }
    return args;
}

static IrValue call_getter(Graph *g, const Insn *insn, IrValue receiver) {
    const Class *class = ((const Method *)resolved_member(g))->owner;
    for (uint32_t i = 0; i < class->file.fields.count; i++) {
        const Field *field = &class->fields[i];
        if (field->offset == (uint32_t)insn->x && !(field->access & ACC_STATIC)) {
            return get_field(g, receiver, field);
        }
    }
    return read_value(g, (char)insn->y, receiver, int_value(g, 0), field_access((uint32_t)insn->x, (char)insn->y));
}

void build_call(Graph *g, const Insn *insn) {
    IrValue *slots = g->scope->slots;
    if (insn->op == OP_CALL_OBJECT_INIT) {
        check_no_finalizer(g, slots[insn->c]);
        return;
    }
    if (insn->op != OP_CALL_STATIC && insn->op != OP_CALL_DYNAMIC) {
        require_object(g, slots[insn->c], AT_CHECK);
    }
    if (insn->op == OP_CALL_GET_32 || insn->op == OP_CALL_GET_REF) {
        slots[insn->b] = call_getter(g, insn, slots[insn->c]);
        return;
    }
    if (insn->op == OP_CALL_CHECKED) {
        cast(g, slots[insn->c], ((const CheckedCall *)insn->pointer)->required, false);
    }
    Method *method = (Method *)callee_of(insn);
    IrValue *args = gather_arguments(g, insn, method);
    bool is_virtual = insn->op == OP_CALL_VIRTUAL || insn->op == OP_CALL_INTERFACE;
    IrValue result = is_virtual ? call_virtually(g, insn->pointer, args) : call_known(g, method, args);
    if (result) {
        slots[insn->b] = result;
    }
}
