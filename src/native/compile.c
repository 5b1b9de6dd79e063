// The list of passes for machine code, the pass that emits it, and putting its pieces together.
#include "ir/cfg.h"
#include "native/emitter.h"

#include <stdlib.h>
#include <string.h>

enum { SECTION_ALIGNMENT = 16 };

static const IrPass passes[] = {
    {"simplify", ir_simplify, false},
    {"hoist", ir_hoist, true},
    {"unpin", ir_unpin, false},
    {"simplify", ir_simplify, false},
    {"dead", ir_remove_dead, true},
    {"straighten", ir_straighten, true},
    {"thread", ir_thread_jumps, true},
    {"unreachable", ir_remove_unreachable, true},
    {"number", ir_number_values, true},
    {"simplify", ir_simplify, true},
    {"dead", ir_remove_dead, false},
    {"scalars", ir_replace_objects, true},
    {"scalars", ir_replace_objects, true},
    {"straighten", ir_straighten, true},
};

void native_optimize(IrFunction *fn, const NativeOptions *options) {
    ir_after_pass(fn, "build", &options->passes);
    ir_run_passes(fn, passes, COUNT_OF(passes), &options->passes);
}

Spot here(const Emitter *e) { return (Spot){e->section, (uint32_t)e->sections[e->section].size}; }

Label new_label(Emitter *e) {
    VEC_PUSH(e->arena, &e->labels, (Spot){SECTION_COUNT, 0});
    return e->labels.count - 1;
}

void place_label(Emitter *e, Label label) { e->labels.items[label] = here(e); }

static void receive_arguments(Emitter *e) {
    VEC_EACH(value, &ir_block(e->fn, 0)->insts) {
        const IrInst *inst = inst_of(e, *value);
        if (inst->op == IR_PARAM && inst->number < cpu_registers.argument_count) {
            hold(e, *value, cpu_registers.arguments[inst->number]);
        }
    }
}

static void emit_block(Emitter *e) {
    if (e->loops.loop[e->block] == e->block) {
        cpu_align_loop(e);
    }
    place_label(e, e->blocks[e->block].label);
    enter_block(e);
    if (e->block == 0) {
        receive_arguments(e);
        cpu_prologue(e);
    }
    const U32Vec *insts = &ir_block(e->fn, e->block)->insts;
    for (e->index = 0; e->index < insts->count; e->index++) {
        if (needs_storage(inst_of(e, insts->items[e->index]))) {
            cpu_instruction(e, insts->items[e->index]);
            end_instruction(e);
        } else {
            e->position += 2;
        }
    }
}

static void add_to_word(uint8_t *place, uint32_t amount) {
    uint32_t word = 0;
    memcpy(&word, place, sizeof word);
    word += amount;
    memcpy(place, &word, sizeof word);
}

// Appends the other sections to the main one. `starts` gets the offset of each.
static Bytes link_sections(Emitter *e, uint32_t frame_size, uint32_t *starts) {
    ByteWriter *all = &e->sections[MAIN_SECTION];
    for (SectionId id = SIDE_SECTION; id < SECTION_COUNT; id++) {
        while (id == DATA_SECTION && e->sections[id].size && all->size % SECTION_ALIGNMENT) {
            write_le(all, 0, 1);
        }
        starts[id] = (uint32_t)all->size;
        write_bytes(all, e->sections[id].data, e->sections[id].size);
    }
    VEC_EACH(fixup, &e->fixups) {
        Spot target = e->labels.items[fixup->target];
        add_to_word(all->data + starts[fixup->spot.section] + fixup->spot.offset,
                    starts[target.section] + target.offset - starts[fixup->origin.section] - fixup->origin.offset);
    }
    VEC_EACH(spot, &e->frame_size_uses) {
        add_to_word(all->data + starts[spot->section] + spot->offset, frame_size);
    }
    return writer_bytes(all);
}

// The sites in order of address, and then the records.
static bool copy_tables(const Emitter *e, const uint32_t *starts, NativeCode *code) {
    NativeSite *site = malloc(e->sites.count * sizeof(NativeSite) + e->records.size + 1);
    code->sites = site;
    code->site_count = e->sites.count;
    for (SectionId id = MAIN_SECTION; site && id < DATA_SECTION; id++) {
        VEC_EACH(pending, &e->sites) {
            if (pending->spot.section == id) {
                *site++ = (NativeSite){starts[id] + pending->spot.offset, pending->record};
            }
        }
    }
    code->records = site && e->records.size ? memcpy(site, e->records.data, e->records.size) : NULL;
    return site;
}

NativeCode *native_compile(NativeCache *cache, IrFunction *fn, const NativeOptions *options, const char **reason) {
    Arena *arena = fn->arena;
    Emitter e = {.arena = arena,
                 .fn = fn,
                 .cache = cache,
                 .tree = ir_dominators(fn, arena),
                 .blocks = ARENA_ARRAY(arena, BlockInfo, fn->blocks.count),
                 .allowed = options->few_registers ? cpu_registers.few : cpu_registers.allocatable,
                 .sections = {{.arena = arena}, {.arena = arena}, {.arena = arena}},
                 .records = {.arena = arena},
                 .record = {.arena = arena}};
    e.loops = ir_find_loops(fn, &e.tree, arena);
    lay_out_blocks(&e);
    find_liveness(&e);
    VEC_EACH(id, &e.layout) {
        e.block = *id;
        emit_block(&e);
    }
    // With the return address, an even number of words keeps the stack aligned.
    uint32_t words = (e.argument_words + e.slot_ends.count) | 1;
    if (words * sizeof(NativeWord) > NATIVE_FRAME_LIMIT) {
        *reason = "its frame is too big";
        return NULL;
    }
    uint32_t starts[SECTION_COUNT] = {0};
    Bytes bytes = link_sections(&e, words * sizeof(NativeWord), starts);
    NativeCode code = {.start = cache_next(cache), .size = (uint32_t)bytes.size, .frame_words = words + 1};
    if (!cache_write(cache, bytes) || !copy_tables(&e, starts, &code)) {
        *reason = "the code cache is full";
        return NULL;
    }
    cache->codes[cache->count] = code;
    __atomic_store_n(&cache->count, cache->count + 1, __ATOMIC_RELEASE);
    return &cache->codes[cache->count - 1];
}
