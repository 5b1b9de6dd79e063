// Builds a method's stretches in order: the outermost method's, or those of one that is inlined.
#include "classfile/descriptor.h"
#include "ir/cfg.h"
#include "jvm/interpreter/flow.h"
#include "jvm/jit/front/graph.h"
#include "jvm/runtime/runtime.h"

enum { INSN_LIMIT = 16000, SLOT_LIMIT = 2000, VALUE_LIMIT = 200000, GUESSING_LIMIT = 12, PASS_LIMIT = 32 };

// The counts tell how likely a loop is to end, but not that it runs for long. This is assumed of each.
#define LOOP_TURNS 10.0F

static const char kind_types[] = {
    [KIND_INT] = 'I', [KIND_LONG] = 'J', [KIND_FLOAT] = 'F', [KIND_DOUBLE] = 'D', [KIND_REF] = 'L'};

static const Stretch *stretch_of(const Graph *g, uint32_t id) { return &g->scope->outline->stretches.items[id]; }

static void close_loop(Graph *g, const Landing *landing) {
    ir_jump(&g->b, landing->header);
    for (uint32_t slot = 0; slot < g->scope->outline->body->slot_count; slot++) {
        if (landing->phis[slot]) {
            IrInst *phi = ir_inst(g->fn, landing->phis[slot]);
            phi->args[phi->arg_count - 1] = g->scope->slots[slot];
        }
    }
    g->is_dead = true;
}

void go_to(Graph *g, uint32_t index) {
    Scope *scope = g->scope;
    uint32_t id = scope->outline->stretch_at[index];
    const Stretch *from = stretch_of(g, scope->stretch);
    const Stretch *to = stretch_of(g, id);
    if (g->is_dead) {
        return;
    }
    if (to->rank <= from->rank) {
        Landing *landing = &scope->landings[id];
        landing->phis ? close_loop(g, landing)
                      : arrive(g, &landing->later, scope->slots, scope->outline->body->slot_count);
        return;
    }
    if (from->loop != NO_LOOP && scope->landings[from->loop].phis &&
        (to->loop == NO_LOOP || stretch_of(g, to->loop)->rank < stretch_of(g, from->loop)->rank)) {
        float entries = scope->landings[from->loop].entry_frequency;
        g->frequency = g->frequency < entries / 2 ? entries / 2 : g->frequency > entries ? entries : g->frequency;
        ir_block(g->fn, g->b.block)->frequency = g->frequency;
    }
    arrive(g, &scope->landings[id].arrivals, scope->slots, scope->outline->body->slot_count);
}

// The block before the loop ends with a state, for the guards that move there.
static void open_loop(Graph *g, Landing *landing, const Stretch *header, BitSet live) {
    Scope *scope = g->scope;
    if (!scope->method->body->keeps_loop_guards) {
        IrValue state = state_at(g, AT_LOOP);
        ir_inst(g->fn, state)->variant = IR_BEFORE_LOOP;
    }
    Path inside = new_path(g, LOOP_TURNS);
    ir_jump(&g->b, inside.block);
    landing->entry_frequency = g->frequency;
    landing->header = inside.block;
    landing->phis = ARENA_ARRAY(g->arena, IrValue, scope->outline->body->slot_count);
    resume(g, inside);
    BITSET_EACH(slot, live) {
        if (scope->slots[slot] && bitset_has(header->written, slot)) {
            IrValue phi = ir_phi_new(g->fn, inside.block, ir_type(g->fn, scope->slots[slot]));
            ir_inst(g->fn, phi)->args[0] = scope->slots[slot];
            scope->slots[slot] = landing->phis[slot] = phi;
        }
    }
}

static void build_poll(Graph *g, Moment moment) {
    IrValue state = state_at(g, moment);
    ir_emit(&g->b, (IrInst){.op = IR_POLL, .arg_count = 1, .args = &state});
}

static void build_moves(IrValue *slots, const Insn *insn) {
    slots[insn->a] = slots[insn->b];
    for (int pair = 0; pair < 2 * (insn->op - OP_MOVE); pair += 2) {
        slots[insn->moves[pair]] = slots[insn->moves[pair + 1]];
    }
}

// A cast or a test of null needs no class.
static void build_unresolved(Graph *g, const Insn *insn) {
    JvmOp op = bytecode_of(g->scope->outline->body, g->scope->index).op;
    if ((op != JOP_CHECKCAST && op != JOP_INSTANCEOF) || !insn->c) {
        leave(g, AT_GUESS);
        return;
    }
    guard(g, test_of(IR_EQ, g->scope->slots[insn->b], null_value(g)), AT_GUESS, IR_NONE);
    if (op == JOP_INSTANCEOF) {
        g->scope->slots[insn->a] = int_value(g, 0);
    }
}

static void build_other_insn(Graph *g, const Insn *insn) {
    Scope *scope = g->scope;
    IrValue *slots = scope->slots;
    switch (insn->op) {
    case OP_ARRAYLENGTH: slots[insn->a] = length_of(g, require_object(g, slots[insn->b], AT_CHECK)); break;
    case OP_ATHROW: throw_value(g, require_object(g, slots[insn->b], AT_CHECK), AT_GUESS); break;
    case OP_MONITORENTER: lock_object(g, require_object(g, slots[insn->b], AT_CHECK)); break;
    case OP_MONITOREXIT: unlock_object(g, require_object(g, slots[insn->b], AT_CHECK)); break;
    case OP_LOCK:
        lock_object(g, slots[insn->a] = insn->b ? object_value(g, scope->method->owner->mirror.object) : slots[0]);
        break;
    case OP_UNLOCK: unlock_object(g, slots[insn->a]); break;
    case OP_CONSTANT: slots[insn->a] = slot_value(g, insn->value, kind_types[insn->b]); break;
    case OP_LOAD_CELL: slots[insn->a] = object_value(g, ((const Cell *)insn->pointer)->object); break;
    case OP_NEW: slots[insn->a] = new_object(g, insn->pointer); break;
    case OP_NEW_ARRAY: slots[insn->a] = new_array(g, insn->pointer, slots[insn->b]); break;
    case OP_NEW_MULTI_ARRAY: slots[insn->a] = new_multi_array(g, insn); break;
    case OP_INSTANCEOF: slots[insn->a] = test_instance(g, slots[insn->b], insn->pointer, insn->c); break;
    case OP_CHECKCAST: cast(g, slots[insn->b], insn->pointer, insn->c); break;
    case OP_POLL: build_poll(g, AT_CHECK); break;
    case OP_RETURN:
    case OP_RETURN_VOID:
        arrive(g, &scope->returns, &(IrValue){insn->op == OP_RETURN ? slots[insn->b] : IR_NONE}, 1);
        break;
    case OP_RESOLVE: build_unresolved(g, insn); break;
    default: leave(g, AT_CHECK);
    }
}

static void build_insn(Graph *g, const Insn *insn) {
    IrValue *slots = g->scope->slots;
    switch (insn->op) {
    case OP_IALOAD ... OP_CASTORE: build_element(g, insn); break;
    case OP_FADD ... OP_DCMPG:
        if (insn->op < OP_FCMPL || !build_float_branch(g, insn)) {
            slots[insn->a] = build_other_arithmetic(g, insn);
        }
        break;
    case OP_IADD ... OP_LXOR_K: slots[insn->a] = build_integer_op(g, insn); break;
    case OP_MOVE ... OP_MOVE3: build_moves(slots, insn); break;
    case OP_LOOP: build_poll(g, AT_CHECK); __attribute__((fallthrough));
    case OP_GOTO: go_to(g, jump_target(g->scope->index, insn->x)); break;
    case OP_IF_SAME ... OP_IF_NOT_NULL:
    case OP_IF_EQ ... OP_IF_LONG_LE: build_branch(g, insn); break;
    case OP_TABLESWITCH:
    case OP_LOOKUPSWITCH: build_switch(g, insn); break;
    case OP_GET_BYTE ... OP_PUT_STATIC_VOLATILE: build_field(g, insn); break;
    case OP_CALL_STATIC ... OP_CALL_OBJECT_INIT: build_call(g, insn); break;
    default: build_other_insn(g, insn);
    }
}

// Another thread may resolve an instruction meanwhile.
static Insn snapshot(const Insn *insn) {
    uint16_t op = LOAD_ACQUIRE(insn->op);
    Insn copy = *insn;
    copy.op = op;
    return copy;
}

static void build_stretch(Graph *g, uint32_t id) {
    Scope *scope = g->scope;
    const Stretch *stretch = stretch_of(g, id);
    Landing *landing = &scope->landings[id];
    BitSet live = live_slots(scope->outline, stretch->start);
    if (UNLIKELY(LOAD_ORDERED(world_is_stopping))) {
        safepoint_block(g->thread);
    }
    scope->stretch = id;
    scope->index = stretch->start;
    g->last_state = IR_NONE;
    merge(g, &landing->arrivals, scope->slots, scope->outline->body->slot_count, &live);
    if (stretch->is_header) {
        open_loop(g, landing, stretch, live);
    }
    if (stretch->is_catcher) { // handlers can make a loop with no backward jump
        build_poll(g, AT_CHECK);
    }
    for (; scope->index < stretch->end && !g->is_dead; scope->index++) {
        Insn insn = snapshot(current_insn(g));
        g->last_state = IR_NONE;
        build_insn(g, &insn);
    }
    if (!g->is_dead) {
        go_to(g, stretch->end);
    }
}

// Control may come into the middle of a loop, as it does from the interpreter. The rest of that turn is built first,
// and the whole loop in a later pass. Returns false if no loop waits for that.
static bool begin_next_pass(Scope *scope) {
    const U32Vec *order = &scope->outline->order;
    bool has_begun = false;
    for (uint32_t rank = order->count; rank-- > 0;) {
        Landing *landing = &scope->landings[order->items[rank]];
        bool begins = !has_begun && landing->later.count;
        *landing = begins ? (Landing){.arrivals = landing->later} : (Landing){.later = landing->later};
        has_begun |= begins;
    }
    return has_begun;
}

static IrValue build_scope(Graph *g, uint32_t entry) {
    Scope *scope = g->scope;
    arrive(g, &scope->landings[scope->outline->stretch_at[entry]].arrivals, scope->slots,
           scope->outline->body->slot_count);
    uint32_t passes = 0;
    do {
        g->problem = ++passes > PASS_LIMIT ? "its loops are too tangled" : g->problem;
        VEC_EACH(id, &scope->outline->order) {
            g->problem = g->fn->insts.count > VALUE_LIMIT ? "it is too big" : g->problem;
            if (scope->landings[*id].arrivals.count && !g->problem) {
                build_stretch(g, *id);
            }
        }
    } while (begin_next_pass(scope) && !g->problem);
    IrValue result =
        scope->method->result_type == 'V' ? IR_NONE : ir_const(g->fn, ir_type_for(scope->method->result_type), 0);
    merge(g, &scope->returns, &result, 1, NULL);
    g->last_state = IR_NONE;
    return result;
}

static uint32_t owner_for(Graph *g, Method *method, uint32_t entry) {
    Compiled *compiled = g->compiled;
    for (uint32_t i = compiled->entry != CALL_ENTRY; i < compiled->methods.count; i++) {
        if (compiled->methods.items[i] == method) {
            return i + 1;
        }
    }
    keep_class(g, method->owner);
    LIST_PUSH(&compiled->methods, method);
    VEC_PUSH(g->arena, &g->outlines, outline_method(g->arena, method, entry));
    return compiled->methods.count;
}

static Scope new_scope(Graph *g, Method *method, uint32_t entry, IrValue caller_state) {
    uint32_t owner = owner_for(g, method, entry);
    const Outline *outline = g->outlines.items[owner - 1];
    Scope *caller = g->scope;
    return (Scope){.method = method,
                   .outline = outline,
                   .caller = caller,
                   .caller_state = caller_state,
                   .owner = owner,
                   .depth = caller ? caller->depth + 1 : 0,
                   .slots_below = caller ? caller->slots_below + caller->outline->body->slot_count : 0,
                   .slots = ARENA_ARRAY(g->arena, IrValue, method->body->slot_count),
                   .landings = ARENA_ARRAY(g->arena, Landing, outline->stretches.count)};
}

IrValue inline_method(Graph *g, Method *method, const IrValue *args) {
    Scope scope = new_scope(g, method, 0, state_at(g, AT_CALL));
    float frequency = g->frequency;
    memcpy(scope.slots, args, method->argument_slots * sizeof *args);
    g->scope = &scope;
    IrValue result = build_scope(g, 0);
    g->scope = scope.caller;
    g->frequency = frequency; // so that errors in the guesses don't add up
    return result;
}

// Floats come as integers.
static IrValue parameter(Graph *g, uint8_t *types, uint32_t slot, char type) {
    types[slot] = ir_type_for(type == 'F' ? 'I' : type == 'D' ? 'J' : type);
    return ir_param(&g->b, slot);
}

static void receive_arguments(Graph *g) {
    const Method *method = g->scope->method;
    IrValue *slots = g->scope->slots;
    uint8_t *types = ARENA_ARRAY(g->arena, uint8_t, method->argument_slots);
    memset(types, IR_I32, method->argument_slots);
    g->fn->symbol.params = (IrTypes){types, method->argument_slots};
    uint32_t first = !method_is_static(method);
    if (first) {
        slots[0] = parameter(g, types, 0, 'L');
        *fact_of(g, slots[0]) =
            (Fact){.class = class_is_interface(method->owner) ? NULL : method->owner, .is_not_null = true};
    }
    uint32_t slot = first;
    for (const char *type = method->descriptor_text + 1; *type != ')';
         slot += descriptor_slots(type), type = descriptor_next(type)) {
        slots[slot] = declared_as(g, parameter(g, types, slot, type_of(type)), type, method->owner);
    }
    slot = first;
    for (const char *type = method->descriptor_text + 1; *type != ')';
         slot += descriptor_slots(type), type = descriptor_next(type)) {
        if (*type == 'F' || *type == 'D') {
            slots[slot] = ir_unary(&g->b, IR_BITCAST, ir_type_for(*type), slots[slot]);
        }
    }
}

// The one argument is the address of the interpreter's slots.
static void receive_frame(Graph *g, uint32_t entry) {
    static const uint8_t types[] = {IR_I64};
    const uint16_t *kinds = translate_slot_kinds(g->scope->method, entry, g->arena);
    g->fn->symbol.params = (IrTypes){types, 1};
    IrValue frame = ir_param(&g->b, 0);
    BITSET_EACH(slot, live_slots(g->scope->outline, entry)) {
        if (kinds[slot] != KIND_UNUSABLE && kinds[slot] < KIND_RETURN) {
            g->scope->slots[slot] = read_fresh(g, ir_type_for(kind_types[kinds[slot]]), frame, slot * sizeof(Slot));
        }
    }
}

// Code that calls nothing can neither overflow the stack nor keep others waiting, but in its loops.
static void drop_entry_poll(const Graph *g, IrValue poll) {
    U32Vec *insts = &ir_block(g->fn, 0)->insts;
    uint32_t at = ir_edge_index(insts, poll);
    memmove(insts->items + at, insts->items + at + 1, (--insts->count - at) * sizeof *insts->items);
}

static const char *find_problem(const Method *method, uint32_t entry) {
    if (method->body->count > INSN_LIMIT || method->body->slot_count > SLOT_LIMIT) {
        return "it is too big";
    }
    if (method->argument_slots > NATIVE_ARGUMENT_LIMIT && entry == CALL_ENTRY) {
        return "it has too many arguments";
    }
    return method_is_privileged_call(method) ? "access control reads its frame" : NULL;
}

IrFunction *build_function(Thread *t, Compiled *compiled, Arena *arena, const char **reason) {
    Method *method = compiled->method;
    bool is_call = compiled->entry == CALL_ENTRY;
    if ((*reason = find_problem(method, compiled->entry))) {
        return NULL;
    }
    IrSymbol symbol = {
        .name = arena_printf(arena, "%s.%.*s", method->owner->name, UTF8_ARGS(method_name(method))),
        .effects = IR_ANY_EFFECT,
        .results = {arena_copy(arena, &(uint8_t){ir_type_for(method->result_type)}, 1), method->result_type != 'V'}};
    IrFunction *fn = ir_function_new(arena, symbol);
    Graph g = {.b = {.fn = fn},
               .fn = fn,
               .arena = arena,
               .thread = t,
               .compiled = compiled,
               .frequency = 1,
               .trusts_profiles = method->body->compile_count < GUESSING_LIMIT,
               .state_values = ARENA_ARRAY(arena, IrValue, SLOT_LIMIT + 1)};
    Scope scope = new_scope(&g, method, is_call ? 0 : compiled->entry, ir_undef(fn, IR_FRAME));
    g.scope = &scope;
    ir_block(fn, 0)->frequency = 1;
    is_call ? receive_arguments(&g) : receive_frame(&g, compiled->entry);
    g.thread_pointer = ir_emit(&g.b, (IrInst){.op = IR_THREAD, .type = IR_I64});
    if (is_call) {
        build_poll(&g, AT_ENTRY);
    }
    IrValue poll = VEC_LAST(&ir_block(fn, 0)->insts);
    IrValue result = build_scope(&g, is_call ? 0 : compiled->entry);
    ir_return(&g.b, &result);
    if (is_call && !g.makes_calls) {
        drop_entry_poll(&g, poll);
    }
    *reason = g.problem;
    return g.problem ? NULL : fn;
}
