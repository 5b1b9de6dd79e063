// Takes each function through the passes for the JVM, and into its class.
#include "bytecode/flatten.h"
#include "bytecode/lower.h"
#include "bytecode/module_state.h"

#include <string.h>

// The rest of a pool is room for the functions that were promised a place in the class.
// So it is with the 65,535 lines that javac can number.
enum { POOL_ROOM_FOR_PARTS = 24000, LINES_FOR_PARTS = 30000 };

static const IrPass before_splitting[] = {
    {"simplify", ir_simplify, false},    {"webs", ir_remove_phi_webs, true},  {"dead", ir_remove_dead, false},
    {"straighten", ir_straighten, true}, {"forward", ir_forward_frame, true}, {"widen", ir_widen_pairs, true},
    {"selects", lower_selects, false},
};

static const IrPass after_splitting[] = {
    {"results", lower_results, false},
    {"dead", ir_remove_dead, false},
    {"straighten", ir_straighten, true},
};

Module *module_new(Arena *arena, const BytecodeTarget *target, ClassSink sink, Error *error) {
    Module module = {.arena = arena, .target = target, .sink = sink, .error = error};
    return arena_copy(arena, &module, sizeof module);
}

const char *module_new_code_class(Module *module) {
    return arena_printf(module->arena, "%s$C%u", module->target->main_class, module->code_classes++);
}

void class_open(const Module *module, OpenClass *open, const char *name, const char *super_name, uint32_t access) {
    open->writer = class_writer_new(&open->arena, access | ACC_FINAL | ACC_SUPER, name, super_name);
    open->lines = (LineTable){.arena = &open->arena};
    open->source = (SourceFile){.arena = &open->arena,
                                .target = module->target,
                                .name = open->writer->name,
                                .super_name = super_name,
                                .is_public = access & ACC_PUBLIC,
                                .text = {.arena = &open->arena}};
}

void class_close(Module *module, OpenClass *open) {
    if (open->writer) {
        bool is_source = module->target->emits_source;
        Bytes file = is_source ? source_file_finish(&open->source) : class_writer_finish(open->writer);
        module->sink.take(module->sink.context, open->writer->name, file,
                          is_source ? &open->source.positions : &open->lines.positions);
        arena_free(&open->arena);
        open->writer = NULL;
    }
}

// Source is assembled too, so that methods and classes are divided as in a JAR, and javac's constant pools have room.
static bool write_method(const Module *module, OpenClass *open, const IrFunction *fn, bool is_virtual) {
    return method_write(module->target, open->writer, &open->lines, fn, is_virtual) &&
           (!module->target->emits_source || source_method_write(&open->source, fn, is_virtual));
}

void module_write_method(Module *module, OpenClass *open, IrFunction *fn, bool is_virtual) {
    ir_run_passes(fn, after_splitting, COUNT_OF(after_splitting), &module->target->passes);
    if (!write_method(module, open, fn, is_virtual)) {
        error_set(module->error, "the function %s is too big for a JVM method", fn->symbol.name);
    }
}

typedef struct {
    Module *module;
    const IrFunction *whole;
    uint32_t count;
    OpenClass *home; // of the latest part
    bool stays_home; // since a part that was named there is yet to be written
} Parts;

static bool has_room(const OpenClass *open) {
    return open->writer && pool_count(&open->writer->pool) < POOL_ROOM_FOR_PARTS &&
           open->source.positions.count < LINES_FOR_PARTS;
}

static void name_part(void *context, IrSymbol *part) {
    Parts *parts = context;
    Module *module = parts->module;
    if (!parts->stays_home) {
        parts->home = has_room(&module->code) ? &module->code : &module->overflow;
    }
    if (!parts->stays_home && !has_room(parts->home)) {
        class_close(module, parts->home);
        class_open(module, parts->home, module_new_code_class(module), "java/lang/Object", 0);
    }
    part->owner = arena_printf(parts->whole->arena, "%s", parts->home->writer->name);
    part->name = arena_printf(parts->whole->arena, "%s$p%u", parts->whole->symbol.name, parts->count++);
}

static void take_flat_part(void *context, IrFunction *part) {
    Parts *parts = context;
    ir_after_pass(part, "flatten", &parts->module->target->passes);
    module_write_method(parts->module, parts->home, part, false);
}

// Works on a copy, since a function whose results are lowered can no longer be split.
static bool try_to_write(Module *module, OpenClass *open, IrFunction *fn) {
    Arena arena = {0};
    IrFunction *copy = ir_function_copy(&arena, fn);
    ir_run_passes(copy, after_splitting, COUNT_OF(after_splitting), &module->target->passes);
    bool fits = write_method(module, open, copy, false);
    arena_free(&arena);
    return fits;
}

static void take_part(void *context, IrFunction *part);

// Sizes are guesses until a method is written, so one that comes out huge is thrown away and split further. One that
// is sure to is not tried, since that takes quadratic time.
static bool write_by_splitting(Parts *parts, OpenClass *open, IrFunction *fn) {
    const BytecodeTarget *target = parts->module->target;
    for (bool may_fit = estimate_total_size(fn) < 2 * HUGE_METHOD; may_fit;) {
        if (try_to_write(parts->module, open, fn)) {
            return true;
        }
        may_fit = split_further(fn, target->method_limit, &(PartSink){name_part, take_part, parts});
        ir_after_pass(fn, "split", &target->passes);
    }
    return false;
}

static void write_or_flatten(Parts *parts, OpenClass *open, IrFunction *fn) {
    const BytecodeTarget *target = parts->module->target;
    bool stayed_home = parts->stays_home;
    parts->stays_home = fn != parts->whole;
    if (!write_by_splitting(parts, open, fn)) {
        ir_run_passes(fn, after_splitting, COUNT_OF(after_splitting), &target->passes);
        flatten_function(fn, target->method_limit, &(PartSink){name_part, take_flat_part, parts});
        ir_after_pass(fn, "flatten", &target->passes);
        module_write_method(parts->module, open, fn, false);
    }
    parts->stays_home = stayed_home;
}

static void take_part(void *context, IrFunction *part) {
    Parts *parts = context;
    ir_simplify(part);
    ir_after_pass(part, "split", &parts->module->target->passes);
    write_or_flatten(parts, parts->home, part);
}

void module_optimize(const Module *module, IrFunction *fn) {
    ir_run_passes(fn, before_splitting, COUNT_OF(before_splitting), &module->target->passes);
}

void module_add_function(Module *module, IrFunction *fn) {
    const IrPassOptions *options = &module->target->passes;
    if (!module->code.writer || strcmp(module->code.writer->name, fn->symbol.owner) != 0) {
        class_close(module, &module->code);
        class_open(module, &module->code, fn->symbol.owner, "java/lang/Object", 0);
    }

    Parts parts = {.module = module, .whole = fn};
    split_function(fn, module->target->method_limit, &(PartSink){name_part, take_part, &parts});
    ir_after_pass(fn, "split", options);
    write_or_flatten(&parts, &module->code, fn);
}
