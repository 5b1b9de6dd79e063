// Moves a region into a function of its own. That takes the region's inputs, and gives the number of the exit, if
// there are several, and then the values for that exit's phis.
#include "bytecode/split.h"
#include "ir/builder.h"
#include "ir/cfg.h"

// The JVM allows 255 words of parameters.
enum { MAX_INPUT_WORDS = 250 };
enum { FEW_PREDECESSORS = 16 };
enum { CALL_SIZE = 16, EXIT_SIZE = 12, INPUT_SIZE = 2, OUTPUT_SIZE = 6 };

Survey survey_new(IrFunction *fn, Arena *arena) {
    Survey survey = {fn, arena, ir_dominators(fn, arena), fn->blocks.count, {0}};
    VEC_EACH(id, &survey.tree.order) {
        const U32Vec *preds = &ir_block(fn, *id)->preds;
        for (uint32_t i = FEW_PREDECESSORS; i < preds->count; i++) {
            int_map_put(arena, &survey.edge_indexes, (uint64_t)preds->items[i] << 32 | *id, i);
        }
    }
    return survey;
}

// Where an edge stands among its target's predecessors, without a search unless they have changed since the survey.
static uint32_t find_edge(const Survey *survey, IrBlockId from, IrBlockId to) {
    const U32Vec *preds = &ir_block(survey->fn, to)->preds;
    uint32_t index = int_map_get(&survey->edge_indexes, (uint64_t)from << 32 | to);
    return index < preds->count && preds->items[index] == from ? index : ir_edge_index(preds, from);
}

static bool contains(const Survey *survey, IrBlockId head, IrBlockId id) {
    return id < survey->block_count && ir_dominates(&survey->tree, head, id) &&
           ir_terminator(survey->fn, id)->op != IR_RETURN;
}

// The value that a phi of an exit gets on all edges from the region, if that is at hand outside too.
static IrValue known_outside(const Survey *survey, IrBlockId head, const RegionExit *exit, IrValue phi) {
    const IrValue *args = ir_inst(survey->fn, phi)->args;
    IrValue only = args[exit->edges.items[0]];
    VEC_EACH(edge, &exit->edges) {
        if (args[*edge] != only) {
            return IR_NONE;
        }
    }
    return contains(survey, head, ir_inst(survey->fn, only)->block) ? IR_NONE : only;
}

typedef struct {
    const Survey *survey;
    Region region;
    IntMap is_input;
} Finder;

static void note_use(Finder *f, IrValue value) {
    const IrInst *def = ir_inst(f->survey->fn, value);
    if (!ir_is_literal(def) && !contains(f->survey, f->region.head, def->block) &&
        int_map_get(&f->is_input, value) == MAP_ABSENT) {
        int_map_put(f->survey->arena, &f->is_input, value, 0);
        VEC_PUSH(f->survey->arena, &f->region.inputs, value);
    }
}

static void note_phi(Finder *f, IrValue phi) {
    const IrInst *inst = ir_inst(f->survey->fn, phi);
    const U32Vec *preds = &ir_block(f->survey->fn, inst->block)->preds;
    for (uint32_t i = 0; i < preds->count; i++) {
        if (contains(f->survey, f->region.head, preds->items[i])) {
            note_use(f, inst->args[i]);
        }
    }
}

static void note_exit(Finder *f, IrBlockId from, IrBlockId to) {
    Region *region = &f->region;
    if (int_map_get(&region->exit_numbers, to) == MAP_ABSENT) {
        int_map_put(f->survey->arena, &region->exit_numbers, to, region->exits.count);
        VEC_PUSH(f->survey->arena, &region->exits, (RegionExit){.target = to});
    }
    U32Vec *edges = &region->exits.items[int_map_get(&region->exit_numbers, to)].edges;
    VEC_PUSH(f->survey->arena, edges, find_edge(f->survey, from, to));
}

static void note_block(Finder *f, IrBlockId id) {
    const IrFunction *fn = f->survey->fn;
    const IrBlock *block = ir_block(fn, id);
    VEC_PUSH(f->survey->arena, &f->region.blocks, id);
    VEC_EACH(phi, &block->phis) {
        note_phi(f, *phi);
    }
    VEC_EACH(value, &block->insts) {
        const IrInst *inst = ir_inst(fn, *value);
        IR_EACH_ARG(arg, inst) {
            note_use(f, *arg);
        }
        f->region.needs_outer_call |=
            inst->op == IR_RESULT && !contains(f->survey, f->region.head, ir_inst(fn, inst->args[0])->block);
    }
    VEC_EACH(succ, &block->succs) {
        if (!contains(f->survey, f->region.head, *succ)) {
            note_exit(f, id, *succ);
        }
    }
}

Region region_at(const Survey *survey, IrBlockId head) {
    Finder f = {.survey = survey, .region = {.head = head}};
    const IrBlockId *dominated = survey->tree.preorder + survey->tree.first[head];
    for (uint32_t i = 0; i < survey->tree.dominated[head]; i++) {
        if (contains(survey, head, dominated[i])) {
            note_block(&f, dominated[i]);
        }
    }
    VEC_EACH(exit, &f.region.exits) {
        VEC_EACH(phi, &ir_block(survey->fn, exit->target)->phis) {
            if (!known_outside(survey, head, exit, *phi)) {
                VEC_EACH(edge, &exit->edges) {
                    note_use(&f, ir_inst(survey->fn, *phi)->args[*edge]);
                }
            }
        }
    }
    return f.region;
}

uint32_t region_call_size(const Survey *survey, const Region *region) {
    const IrFunction *fn = survey->fn;
    uint32_t words = 2 * ir_block(fn, region->head)->phis.count;
    VEC_EACH(input, &region->inputs) {
        words += 1 + ir_is_wide(ir_type(fn, *input));
    }
    uint32_t outputs = 0;
    VEC_EACH(exit, &region->exits) {
        VEC_EACH(phi, &ir_block(fn, exit->target)->phis) {
            outputs += !known_outside(survey, region->head, exit, *phi);
        }
    }
    uint32_t inputs = region->inputs.count + ir_block(fn, region->head)->phis.count;
    uint32_t size = CALL_SIZE + INPUT_SIZE * inputs + OUTPUT_SIZE * outputs +
                    EXIT_SIZE * (region->exits.count > 1 ? region->exits.count : 0);
    return words > MAX_INPUT_WORDS || region->needs_outer_call ? UINT32_MAX : size;
}

typedef struct {
    const Survey *survey;
    IrFunction *fn;
    Region region;
    IrBlockId caller;
    IrSymbol *symbol;
    uint32_t **result_of; // by exit, then by phi: which result it gets, or UINT32_MAX
    IrFunction *part;
    IntMap values; // the part's, by the function's
    IntMap blocks;
} Outliner;

// Exits share results: each takes the first of the right type that it hasn't taken.
static IrTypes assign_results(Outliner *o) {
    VEC(uint8_t) types = {0};
    if (o->region.exits.count > 1) {
        VEC_PUSH(o->fn->arena, &types, IR_I32);
    }
    uint32_t first = types.count;
    o->result_of = ARENA_ARRAY(o->survey->arena, uint32_t *, o->region.exits.count);
    for (uint32_t exit = 0; exit < o->region.exits.count; exit++) {
        const U32Vec *phis = &ir_block(o->fn, o->region.exits.items[exit].target)->phis;
        uint32_t *results = o->result_of[exit] = ARENA_ARRAY(o->survey->arena, uint32_t, phis->count);
        uint32_t next[IR_TYPE_COUNT] = {first, first, first, first, first, first};
        for (uint32_t i = 0; i < phis->count; i++) {
            IrType type = ir_type(o->fn, phis->items[i]);
            results[i] = UINT32_MAX;
            if (known_outside(o->survey, o->region.head, &o->region.exits.items[exit], phis->items[i])) {
                continue;
            }
            while (next[type] < types.count && types.items[next[type]] != type) {
                next[type]++;
            }
            if (next[type] == types.count) {
                VEC_PUSH(o->fn->arena, &types, type);
            }
            results[i] = next[type]++;
        }
    }
    return (IrTypes){types.items, types.count};
}

static IrSymbol *describe_part(Outliner *o) {
    IrSymbol *symbol = ARENA_NEW(o->fn->arena, IrSymbol);
    uint8_t *params = arena_alloc(o->fn->arena, o->region.inputs.count, 1);
    for (uint32_t i = 0; i < o->region.inputs.count; i++) {
        params[i] = ir_type(o->fn, o->region.inputs.items[i]);
    }
    *symbol = (IrSymbol){
        .effects = IR_READS | IR_WRITES, .params = {params, o->region.inputs.count}, .results = assign_results(o)};
    VEC_EACH(id, &o->region.blocks) {
        VEC_EACH(value, &ir_block(o->fn, *id)->insts) {
            symbol->effects |= ir_effects(ir_inst(o->fn, *value));
        }
    }
    return symbol;
}

IrValue copy_literal(IrFunction *to, const IrInst *literal) {
    return literal->op == IR_CONST ? ir_const(to, literal->type, literal->number) : ir_undef(to, literal->type);
}

static IrValue copy_of(Outliner *o, IrValue value) {
    const IrInst *inst = ir_inst(o->fn, value);
    return ir_is_literal(inst) ? copy_literal(o->part, inst) : int_map_get(&o->values, value);
}

static IrBlockId copy_exit(Outliner *o, IrBlockId from, IrBlockId to) {
    IrBuilder b = {.fn = o->part, .block = ir_block_new(o->part)};
    uint32_t exit = int_map_get(&o->region.exit_numbers, to);
    uint32_t edge = find_edge(o->survey, from, to);
    IrTypes types = o->symbol->results;
    IrValue *results = ARENA_ARRAY(o->part->arena, IrValue, types.count);
    for (uint32_t i = 0; i < types.count; i++) {
        results[i] = i == 0 && o->region.exits.count > 1 ? ir_i32(&b, exit) : ir_undef(o->part, types.items[i]);
    }
    const U32Vec *phis = &ir_block(o->fn, to)->phis;
    for (uint32_t i = 0; i < phis->count; i++) {
        if (o->result_of[exit][i] != UINT32_MAX) {
            results[o->result_of[exit][i]] = copy_of(o, ir_inst(o->fn, phis->items[i])->args[edge]);
        }
    }
    ir_return(&b, results);
    return b.block;
}

// Blocks come in an order where definitions precede their uses, except by phis.
static void copy_block(Outliner *o, IrBlockId id) {
    Arena *arena = o->part->arena;
    IrBlockId copy = int_map_get(&o->blocks, id);
    const IrBlock *block = ir_block(o->fn, id);
    VEC_EACH(phi, &block->phis) {
        int_map_put(arena, &o->values, *phi, ir_phi_new(o->part, copy, ir_type(o->fn, *phi)));
    }
    VEC_EACH(value, &block->insts) {
        IrValue made = ir_append(o->part, copy, *ir_inst(o->fn, *value));
        IR_EACH_ARG(arg, ir_inst(o->part, made)) {
            *arg = copy_of(o, *arg);
        }
        int_map_put(arena, &o->values, *value, made);
    }
    VEC_EACH(succ, &block->succs) {
        ir_add_edge(o->part, copy,
                    contains(o->survey, o->region.head, *succ) ? int_map_get(&o->blocks, *succ)
                                                               : copy_exit(o, id, *succ));
    }
}

static void copy_phi_arguments(Outliner *o, IrBlockId id) {
    const IrBlock *block = ir_block(o->fn, id);
    const U32Vec *preds = &ir_block(o->part, int_map_get(&o->blocks, id))->preds;
    for (uint32_t i = 0; i < block->preds.count && block->phis.count; i++) {
        uint32_t edge = ir_edge_index(preds, int_map_get(&o->blocks, block->preds.items[i]));
        VEC_EACH(phi, &block->phis) {
            IrValue arg = copy_of(o, ir_inst(o->fn, *phi)->args[i]);
            ir_inst(o->part, copy_of(o, *phi))->args[edge] = arg;
        }
    }
}

static void build_part(Outliner *o, Arena *arena) {
    o->part = ir_function_new(arena, *o->symbol);
    IrBuilder b = {.fn = o->part};
    for (uint32_t i = 0; i < o->region.inputs.count; i++) {
        int_map_put(arena, &o->values, o->region.inputs.items[i], ir_param(&b, i));
    }
    int_map_put(arena, &o->blocks, o->caller, 0);
    VEC_EACH(id, &o->region.blocks) {
        int_map_put(arena, &o->blocks, *id, ir_block_new(o->part));
    }
    ir_jump(&b, int_map_get(&o->blocks, o->region.head));
    VEC_EACH(id, &o->region.blocks) {
        copy_block(o, *id);
    }
    VEC_EACH(id, &o->region.blocks) {
        copy_phi_arguments(o, *id);
    }
}

static IrBlockId take_exit(Outliner *o, IrValue call, uint32_t exit) {
    IrBuilder b = {.fn = o->fn, .block = ir_block_new(o->fn)};
    IrBlockId target = o->region.exits.items[exit].target;
    uint32_t count = ir_block(o->fn, target)->phis.count;
    IrValue *values = ARENA_ARRAY(o->survey->arena, IrValue, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t result = o->result_of[exit][i];
        values[i] = result == UINT32_MAX ? known_outside(o->survey, o->region.head, &o->region.exits.items[exit],
                                                         ir_block(o->fn, target)->phis.items[i])
                                         : ir_result(&b, call, result);
    }
    ir_jump(&b, target);
    for (uint32_t i = 0; i < count; i++) {
        IrInst *phi = ir_inst(o->fn, ir_block(o->fn, target)->phis.items[i]);
        phi->args[phi->arg_count - 1] = values[i];
    }
    return b.block;
}

static void call_part(Outliner *o) {
    IrBuilder b = {.fn = o->fn, .block = o->caller};
    uint32_t exits = o->region.exits.count;
    reopen_block(o->fn, o->caller);
    IrValue call = ir_call(&b, o->symbol, o->region.inputs.items);
    if (exits == 0) {
        ir_unreachable(&b);
    } else if (exits == 1) {
        ir_jump(&b, take_exit(o, call, 0));
    } else if (exits == 2) {
        IrBlockId first = take_exit(o, call, 0);
        ir_branch(&b, call, take_exit(o, call, 1), first);
    } else {
        ir_switch(&b, call, take_exit(o, call, 0));
        for (uint32_t exit = 1; exit < exits; exit++) {
            ir_add_case(o->fn, o->caller, (int32_t)exit, take_exit(o, call, exit));
        }
    }
}

void outline(const Survey *survey, IrBlockId head, const PartSink *sink) {
    Outliner o = {.survey = survey, .fn = survey->fn};
    U32Vec outside = {0};
    VEC_EACH(pred, &ir_block(o.fn, head)->preds) {
        if (!contains(survey, head, *pred)) {
            VEC_PUSH(survey->arena, &outside, *pred);
        }
    }
    o.caller = ir_merge_edges(o.fn, head, &outside);
    o.region = region_at(survey, head);
    VEC_EACH(phi, &ir_block(o.fn, o.caller)->phis) {
        VEC_PUSH(survey->arena, &o.region.inputs, *phi);
    }
    o.symbol = describe_part(&o);
    sink->name(sink->context, o.symbol);
    Arena arena = {0};
    build_part(&o, &arena);
    sink->take(sink->context, o.part);
    arena_free(&arena);
    call_part(&o);
}
