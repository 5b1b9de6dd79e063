#include "translate/suspend.h"

#include "ir/cfg.h"
#include "ir/variables.h"
#include "translate/runtime.h"

// A frame is saved under a key:   | address of a target: 32 | its copy: 8 | the call's number: 24 |
enum { COPIES_PER_TARGET = 256, COPY_SHIFT = 24, INTS_AT_ONCE = 4 };

// A call that may suspend:   call; try -> `taken` (reads the results) -> `returned`, or -> `threw`
typedef struct {
    IrValue call;
    IrBlockId taken;
    IrBlockId returned;
    IrBlockId threw;
    bool has_handler; // of its own, after `threw`
    IrValue *results;
    U32Vec live; // in the order of saving
} Site;

typedef struct {
    IrFunction *fn;
    VEC(Site) sites;
} Suspender;

static bool suspends(const IrInst *inst) { return inst->op == IR_CALL && (inst->symbol->effects & IR_SUSPENDS); }

// Takes the end off a block, so that more can go before it.
static IrValue take_end(IrFunction *fn, IrBlockId id) { return VEC_POP(&ir_block(fn, id)->insts); }

static void put_end(IrFunction *fn, IrBlockId id, IrValue end) { VEC_PUSH(fn->arena, &ir_block(fn, id)->insts, end); }

static void add_try(IrFunction *fn, IrBlockId id, uint32_t index) {
    IrBlockId tail = ir_split_block(fn, id, index + 1);
    IrBuilder b = {.fn = fn, .block = id};
    IrBlockId threw = ir_block_new(fn);
    ir_try(&b, tail, threw);
    b.block = threw;
    ir_call(&b, &runtime.jump_further, NULL);
    ir_unreachable(&b);
}

static void add_site(Suspender *s, IrBlockId id, uint32_t index) {
    IrFunction *fn = s->fn;
    Site site = {.call = ir_block(fn, id)->insts.items[index]};
    site.has_handler = ir_inst(fn, ir_block(fn, id)->insts.items[index + 1])->op == IR_TRY;
    if (!site.has_handler) {
        add_try(fn, id, index);
    }
    site.returned = ir_split_edge(fn, id, ir_block(fn, id)->succs.items[0]);
    site.taken = ir_split_edge(fn, id, site.returned);
    site.threw = ir_split_edge(fn, id, ir_block(fn, id)->succs.items[1]);
    VEC_PUSH(fn->arena, &s->sites, site);
}

// Has each site take all its results at once, in a block that a resumed frame skips.
static void gather_results(Suspender *s) {
    IrFunction *fn = s->fn;
    uint32_t old_count = fn->insts.count;
    IntMap site_of = {0};
    VEC_EACH(site, &s->sites) {
        IrBuilder b = {.fn = fn, .block = site->taken};
        IrValue end = take_end(fn, site->taken);
        uint32_t count = ir_inst(fn, site->call)->symbol->results.count;
        site->results = ARENA_ARRAY(fn->arena, IrValue, count);
        for (uint32_t i = 0; i < count; i++) {
            site->results[i] = ir_result(&b, site->call, i);
        }
        put_end(fn, site->taken, end);
        int_map_put(fn->arena, &site_of, site->call, (uint32_t)(site - s->sites.items));
    }
    for (IrValue value = 1; value < old_count; value++) {
        const IrInst *inst = ir_inst(fn, value);
        uint32_t site = inst->op == IR_RESULT ? int_map_get(&site_of, inst->args[0]) : MAP_ABSENT;
        if (site != MAP_ABSENT) {
            ir_replace(fn, value, s->sites.items[site].results[inst->number]);
        }
    }
    ir_drop_aliases(fn);
}

static void find_sites(Suspender *s) {
    for (IrBlockId id = 0; id < s->fn->blocks.count; id++) {
        for (uint32_t index = 0; index < ir_block(s->fn, id)->insts.count; index++) {
            if (suspends(ir_inst(s->fn, ir_block(s->fn, id)->insts.items[index]))) {
                add_site(s, id, index);
            }
        }
    }
    gather_results(s);
}

// By value, the blocks that use it. A phi uses its argument in the predecessor.
static U32Vec *find_users(const IrFunction *fn, Arena *arena) {
    U32Vec *users = ARENA_ARRAY(arena, U32Vec, fn->insts.count);
    for (IrBlockId id = 0; id < fn->blocks.count; id++) {
        const IrBlock *block = ir_block(fn, id);
        VEC_EACH(phi, &block->phis) {
            for (uint32_t edge = 0; edge < block->preds.count; edge++) {
                VEC_PUSH(arena, &users[ir_inst(fn, *phi)->args[edge]], block->preds.items[edge]);
            }
        }
        VEC_EACH(value, &block->insts) {
            IR_EACH_ARG(arg, ir_inst(fn, *value)) {
                VEC_PUSH(arena, &users[*arg], id);
            }
        }
    }
    return users;
}

// Walks up from each value's uses to its definition, and notes the sites on the way.
static void find_live_values(Suspender *s) {
    const IrFunction *fn = s->fn;
    Arena arena = {0};
    U32Vec *users = find_users(fn, &arena);
    IrValue *visitor = ARENA_ARRAY(&arena, IrValue, fn->blocks.count);
    Site **site_before = ARENA_ARRAY(&arena, Site *, fn->blocks.count);
    VEC_EACH(site, &s->sites) {
        site_before[site->taken] = site_before[site->threw] = site;
    }
    for (IrValue value = 1; value < fn->insts.count; value++) {
        U32Vec work = ir_is_literal(ir_inst(fn, value)) ? (U32Vec){0} : users[value];
        while (work.count) {
            IrBlockId id = VEC_POP(&work);
            if (visitor[id] == value || id == ir_inst(fn, value)->block) {
                continue;
            }
            visitor[id] = value;
            Site *site = site_before[id];
            if (site && site->call != value && !(site->live.count && VEC_LAST(&site->live) == value)) {
                VEC_PUSH(fn->arena, &site->live, value);
            }
            VEC_EACH(pred, &ir_block(fn, id)->preds) {
                VEC_PUSH(&arena, &work, *pred);
            }
        }
    }
    arena_free(&arena);
}

// Simplifying might put in the operand's own operand, which a resumed frame doesn't have.
static IrValue convert(IrBuilder *b, IrOp op, IrType type, IrValue value) {
    return ir_append(b->fn, b->block, (IrInst){.op = op, .type = type, .arg_count = 1, .args = &value});
}

static void save_values(IrBuilder *b, const IrValue *values, uint32_t count) {
    for (uint32_t i = 0; i < count;) {
        uint32_t ints = 0;
        while (ints < INTS_AT_ONCE && i + ints < count && ir_type(b->fn, values[i + ints]) == IR_I32) {
            ints++;
        }
        if (ints == INTS_AT_ONCE) {
            ir_call(b, &runtime.save_ints, values + i);
            i += ints;
            continue;
        }
        IrValue value = values[i++];
        IrType type = ir_type(b->fn, value);
        value = ir_is_float(type) ? convert(b, IR_BITCAST, ir_is_wide(type) ? IR_I64 : IR_I32, value) : value;
        value = ir_is_wide(type) ? value : convert(b, IR_SEXT, IR_I64, value);
        ir_call(b, &runtime.save, &value);
    }
}

static IrValue saved_value(IrBuilder *b, uint32_t index, IrType type) {
    IrValue value = ir_call(b, &runtime.saved, (IrValue[]){ir_i32(b, index)});
    value = ir_is_wide(type) ? value : ir_unary(b, IR_LOW, IR_I32, value);
    return ir_is_float(type) ? ir_unary(b, IR_BITCAST, type, value) : value;
}

static void add_saves(const Suspender *s, uint64_t key) {
    VEC_EACH(site, &s->sites) {
        IrBuilder b = {.fn = s->fn, .block = site->threw, .position = ir_inst(s->fn, site->call)->position};
        IrValue end = take_end(s->fn, site->threw);
        save_values(&b, site->live.items, site->live.count);
        ir_call(&b, &runtime.save_frame, (IrValue[]){ir_const(s->fn, IR_I64, (int64_t)key++)});
        put_end(s->fn, site->threw, end);
    }
}

// In the second copy, a value that is saved or that a site gives has several definitions, and so is a variable.
typedef struct {
    IrFunction *fn;
    IrVariables vars;
    uint32_t old_values;
    uint32_t old_blocks;
    uint32_t *variable_of; // by old value, plus one
    VEC(uint8_t) types;
} Resumer;

static void make_variable(Resumer *r, IrValue value) {
    if (!r->variable_of[value]) {
        VEC_PUSH(r->fn->arena, &r->types, ir_type(r->fn, value));
        r->variable_of[value] = r->types.count;
    }
}

static void make_variables(Resumer *r, const Suspender *s) {
    r->variable_of = ARENA_ARRAY(r->fn->arena, uint32_t, r->old_values);
    VEC_EACH(site, &s->sites) {
        VEC_EACH(value, &site->live) {
            make_variable(r, *value);
        }
        for (uint32_t i = 0; i < ir_inst(r->fn, site->call)->symbol->results.count; i++) {
            make_variable(r, site->results[i]);
        }
    }
    r->vars = (IrVariables){.fn = r->fn, .types = r->types.items, .count = r->types.count};
}

static void restore(Resumer *r, IrBuilder *b, const IrValue *values, uint32_t count, uint32_t first_index) {
    for (uint32_t i = 0; i < count; i++) {
        IrValue value = saved_value(b, first_index + i, ir_type(r->fn, values[i]));
        ir_write(&r->vars, b->block, r->variable_of[values[i]] - 1, value);
    }
}

// The callee's results come after the frame's own values. If it threw instead, so does the runtime.
static IrBlockId add_entry(Resumer *r, const Site *site) {
    IrBlockId entry = ir_block_new(r->fn);
    IrBuilder b = {.fn = r->fn, .block = entry, .position = ir_inst(r->fn, site->call)->position};
    restore(r, &b, site->live.items, site->live.count, 0);
    ir_call(&b, &runtime.resume, NULL);
    if (site->has_handler) {
        IrBlockId next = ir_block_new(r->fn);
        ir_try(&b, next, site->threw);
        b.block = next;
    }
    restore(r, &b, site->results, ir_inst(r->fn, site->call)->symbol->results.count, site->live.count);
    ir_jump(&b, site->returned);
    return entry;
}

static void add_entries(Resumer *r, const Suspender *s) {
    ir_split_block(r->fn, 0, 0);
    IrBuilder b = {.fn = r->fn};
    IrBlockId nowhere = ir_block_new(r->fn);
    ir_switch(&b, ir_param(&b, 0), nowhere);
    b.block = nowhere;
    ir_unreachable(&b);
    for (uint32_t i = 0; i < s->sites.count; i++) {
        ir_add_case(r->fn, 0, (int32_t)i, add_entry(r, &s->sites.items[i]));
    }
    ir_remove_unreachable(r->fn);
}

static IrValue current(Resumer *r, IrBlockId id, IrValue value) {
    uint32_t variable = value < r->old_values ? r->variable_of[value] : 0;
    return variable ? ir_read(&r->vars, id, variable - 1) : value;
}

static void define(Resumer *r, IrBlockId id, IrValue value) {
    if (value < r->old_values && r->variable_of[value]) {
        ir_write(&r->vars, id, r->variable_of[value] - 1, value);
    }
}

static void use_variables_in(Resumer *r, IrBlockId id) {
    VEC_EACH(phi, &ir_block(r->fn, id)->phis) {
        define(r, id, *phi);
    }
    VEC_EACH(value, &ir_block(r->fn, id)->insts) {
        IrInst inst = *ir_inst(r->fn, *value);
        for (uint32_t i = 0; i < inst.arg_count && inst.op != IR_RESULT; i++) {
            inst.args[i] = current(r, id, inst.args[i]);
        }
        define(r, id, *value);
    }
}

static void use_variables(Resumer *r) {
    for (IrBlockId id = 1; id < r->old_blocks; id++) {
        use_variables_in(r, id);
    }
    for (IrBlockId id = 1; id < r->old_blocks; id++) {
        const IrBlock *block = ir_block(r->fn, id);
        VEC_EACH(phi, &block->phis) {
            IrValue *args = ir_inst(r->fn, *phi)->args;
            for (uint32_t edge = 0; edge < block->preds.count; edge++) {
                args[edge] = current(r, block->preds.items[edge], args[edge]);
            }
        }
    }
    ir_close_phis(&r->vars);
}

static void save_results(IrFunction *fn) {
    for (IrBlockId id = 0; id < fn->blocks.count; id++) {
        if (ir_block(fn, id)->insts.count && ir_terminator(fn, id)->op == IR_RETURN) {
            IrBuilder b = {.fn = fn, .block = id};
            IrInst end = *ir_inst(fn, take_end(fn, id));
            save_values(&b, end.args, end.arg_count);
            ir_return(&b, NULL);
        }
    }
}

static IrFunction *second_copy(const Suspender *s, Arena *arena, IrSymbol symbol) {
    Resumer r = {ir_function_copy(arena, s->fn), .old_values = s->fn->insts.count, .old_blocks = s->fn->blocks.count};
    r.fn->symbol = symbol;
    make_variables(&r, s);
    add_entries(&r, s);
    use_variables(&r);
    save_results(r.fn);
    return r.fn;
}

static uint32_t target_address(const Resumers *resumers, uint32_t copy) {
    return resumers->first_address + 4 * (copy / COPIES_PER_TARGET);
}

void resumers_add(Resumers *resumers, IrFunction *fn, const char *name) {
    static const uint8_t call_number[] = {IR_I32};
    Suspender s = {.fn = fn};
    find_sites(&s);
    if (!s.sites.count) {
        return;
    }
    uint32_t copy = resumers->symbols.count;
    find_live_values(&s);
    add_saves(&s, (uint64_t)target_address(resumers, copy) << 32 | copy % COPIES_PER_TARGET << COPY_SHIFT);
    IrSymbol symbol = {.name = name, .linkage = IR_LINK_FUNCTION, .effects = IR_ANY_EFFECT, .params = {call_number, 1}};
    IrSymbol *kept = arena_copy(resumers->arena, &symbol, sizeof symbol);
    VEC_PUSH(resumers->arena, &resumers->symbols, kept);
    IrFunction *second = second_copy(&s, &resumers->waiting_arena, symbol);
    VEC_PUSH(resumers->arena, &resumers->waiting, second);
}

void resumers_flush(Resumers *resumers) {
    const char *owner = resumers->waiting.count ? module_new_code_class(resumers->module) : NULL;
    IrSymbol **symbol = resumers->symbols.items + resumers->symbols.count - resumers->waiting.count;
    VEC_EACH(fn, &resumers->waiting) {
        (*fn)->symbol.owner = (*symbol++)->owner = owner;
        module_optimize(resumers->module, *fn);
        module_add_function(resumers->module, *fn);
    }
    resumers->waiting.count = 0;
    arena_free(&resumers->waiting_arena);
}

// The runtime passes the copy in a0, and the call's number in a1.
static IrFunction *make_target(const Resumers *resumers, Arena *arena, uint32_t first) {
    IrBuilder b = {.fn = ir_function_new(arena, runtime_target_symbol())};
    IrValue copy = ir_param(&b, 1);
    IrValue call_number = ir_param(&b, 2);
    IrBlockId done = ir_block_new(b.fn);
    ir_switch(&b, copy, done);
    for (uint32_t i = 0; i < COPIES_PER_TARGET && first + i < resumers->symbols.count; i++) {
        b.block = ir_block_new(b.fn);
        ir_add_case(b.fn, 0, (int32_t)i, b.block);
        ir_call(&b, resumers->symbols.items[first + i], &call_number);
        ir_jump(&b, done);
    }
    b.block = done;
    ir_return(&b, (IrValue[]){ir_i32(&b, 0)});
    return b.fn;
}

uint32_t resumers_finish(Resumers *resumers) {
    resumers_flush(resumers);
    uint32_t first = 0;
    for (; first < resumers->symbols.count; first += COPIES_PER_TARGET) {
        Arena arena = {0};
        module_add_target(resumers->module, target_address(resumers, first), make_target(resumers, &arena, first));
        arena_free(&arena);
    }
    return target_address(resumers, first);
}
