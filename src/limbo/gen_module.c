// Puts a module together: its imports, exports, data and code.
#include "limbo/check.h"
#include "limbo/generate.h"

static const char *link_name(const Decl *function) {
    return function->owner && function->owner->kind == D_ADT
               ? arena_printf(unit.arena, "%s.%s", function->owner->name->text, function->name->text)
               : function->name->text;
}

// A module need only have what is used of it.
static void add_imports(Interface *interface) {
    const Decls *exports = module_exports(interface->type);
    DisImports table = {0};
    if ((interface->uses_data || interface->is_whole) && module_data(interface->type).count) {
        PUSH(&table, (DisImport){".mp", data_signature(interface->type)});
    }
    interface->places = ARENA_ARRAY(unit.arena, int32_t, exports->count);
    for (uint32_t i = 0; i < exports->count; i++) {
        interface->places[i] = (int32_t)table.count;
        if (interface->is_whole || interface->uses[i]) {
            PUSH(&table, (DisImport){link_name(exports->items[i]),
                                     interface->is_loaded ? function_signature(exports->items[i]->type) : 0});
        }
    }
    interface->table = (int32_t)gen.module->imports.count;
    if (interface->is_loaded) {
        PUSH(&gen.module->imports, table);
    }
}

static void add_export(Decls *exports, Decl *decl) {
    if (decl->function->is_exported) {
        return;
    }
    decl->function->is_exported = true;
    PUSH(exports, decl->function->decl);
}

// Functions that are used as values are exported too, since a reference is a module and a number.
static Decls choose_exports(void) {
    Decls exports = {0}, referenced = {0};
    VEC_EACH(module, &unit.implemented) {
        VEC_EACH(decl, module_exports((*module)->type)) {
            add_export(&exports, *decl);
        }
    }
    VEC_EACH(function, &unit.functions) {
        if ((*function)->decl->is_referenced) {
            add_export(&referenced, (*function)->decl);
        }
    }
    sort_by_name(&exports);
    sort_by_name(&referenced);
    VEC_EACH(decl, &referenced) {
        PUSH(&exports, *decl);
    }
    for (uint32_t i = 0; i < exports.count; i++) {
        exports.items[i]->function->export = (int32_t)(gen.module->exports.count + i);
    }
    return exports;
}

static void finish_exports(const Decls *exports) {
    VEC_EACH(decl, exports) {
        const Function *function = (*decl)->function;
        DisExport export = {link_name(*decl), function_signature((*decl)->type), (int32_t)function->pc,
                            (int32_t)function->frame_type};
        PUSH(&gen.module->exports, export);
        if ((*decl)->name == intern_text("init") && (*decl)->owner && (*decl)->owner->kind == D_MODULE) {
            gen.module->entry_pc = export.pc;
            gen.module->entry_type = export.frame_type;
        }
    }
}

bool generate_module(DisModule *module) {
    *module = (DisModule){.name = "", .source = unit.files.items[0].path, .entry_pc = -1, .entry_type = -1};
    gen = (Generator){.module = module};
    EACH(name, unit.implements) {
        module->name = arena_printf(unit.arena, "%s%s%s", module->name, *module->name ? "+" : "", name->name->text);
    }
    PUSH(&module->types, (DisType){0});
    for (uint32_t i = 0; i < unit.interfaces.count; i++) {
        add_imports(unit.interfaces.items[i]);
    }
    Type *own = unit.implemented.items[0]->type;
    if (module_data(own).count) {
        PUSH(&module->exports, (DisExport){".mp", data_signature(own), -1, -1});
    }
    Decls exports = choose_exports();
    data_start();
    VEC_EACH(function, &unit.functions) {
        gen_function(*function);
    }
    if (unit.error_count) {
        return false;
    }
    resolve_fixups();
    finish_exports(&exports);
    module->data_size = (int32_t)align_up(module->data_size, 4);
    module->types.items[0] = (DisType){module->data_size, writer_bytes(&gen.data_map)};
    dis_finish(module);
    return true;
}
