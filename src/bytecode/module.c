// Takes each function through the passes for the JVM, and into its class.
#include "bytecode/lower.h"
#include "bytecode/module_state.h"
#include "bytecode/split.h"

#include <string.h>

// The rest of a pool is room for the functions that were promised a place in the class.
enum { POOL_ROOM_FOR_PARTS = 24000 };

static const IrPass before_splitting[] = {
    {"simplify", ir_simplify, false},    {"webs", ir_remove_phi_webs, true}, {"dead", ir_remove_dead, false},
    {"straighten", ir_straighten, true}, {"selects", lower_selects, false},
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

void class_open(OpenClass *open, const char *name, const char *super_name, uint32_t access) {
    open->writer = class_writer_new(&open->arena, access | ACC_FINAL | ACC_SUPER, name, super_name);
    open->lines = (LineTable){.arena = &open->arena};
}

void class_close(Module *module, OpenClass *open) {
    if (open->writer) {
        module->sink.take(module->sink.context, open->writer->name, class_writer_finish(open->writer),
                          &open->lines.positions);
        arena_free(&open->arena);
        open->writer = NULL;
    }
}

void module_write_method(Module *module, OpenClass *open, IrFunction *fn, bool is_virtual) {
    ir_run_passes(fn, after_splitting, COUNT_OF(after_splitting), &module->target->passes);
    if (!method_write(module->target, open->writer, &open->lines, fn, is_virtual)) {
        error_set(module->error, "the function %s is too tangled to split into JVM methods", fn->symbol.name);
    }
}

typedef struct {
    Module *module;
    const IrFunction *whole;
    uint32_t count;
    OpenClass *home; // of the latest part
} Parts;

static bool has_room(const OpenClass *open) {
    return open->writer && pool_count(&open->writer->pool) < POOL_ROOM_FOR_PARTS;
}

static void name_part(void *context, IrSymbol *part) {
    Parts *parts = context;
    Module *module = parts->module;
    parts->home = has_room(&module->code) ? &module->code : &module->overflow;
    if (!has_room(parts->home)) {
        class_close(module, parts->home);
        class_open(parts->home, module_new_code_class(module), "java/lang/Object", 0);
    }
    part->owner = arena_printf(parts->whole->arena, "%s", parts->home->writer->name);
    part->name = arena_printf(parts->whole->arena, "%s$p%u", parts->whole->symbol.name, parts->count++);
}

static void take_part(void *context, IrFunction *part) {
    Parts *parts = context;
    ir_simplify(part);
    ir_after_pass(part, "split", &parts->module->target->passes);
    module_write_method(parts->module, parts->home, part, false);
}

void module_add_function(Module *module, IrFunction *fn) {
    const IrPassOptions *options = &module->target->passes;
    if (!module->code.writer || strcmp(module->code.writer->name, fn->symbol.owner) != 0) {
        class_close(module, &module->code);
        class_open(&module->code, fn->symbol.owner, "java/lang/Object", 0);
    }
    ir_run_passes(fn, before_splitting, COUNT_OF(before_splitting), options);
    Parts parts = {.module = module, .whole = fn};
    split_function(fn, module->target->method_limit, &(PartSink){name_part, take_part, &parts});
    ir_after_pass(fn, "split", options);
    module_write_method(module, &module->code, fn, false);
}
