// Loads and links modules.
#include "dis/module.h"

#include "dis/exception.h"
#include "dis/interpret.h"
#include "dis/jit/jit.h"
#include "dis/sys/namespace.h"
#include "dis/text.h"

#include <stdlib.h>

static Module *modules;

static Module *module_new(const char *path) {
    Module *module = host_new(sizeof *module);
    module->users = 1;
    module->path = arena_string(&module->arena, path, strlen(path));
    module->next = modules;
    modules = module;
    return module;
}

void module_drop(Module *module) {
    if (--module->users) {
        return;
    }
    Module **link = &modules;
    while (*link != module) {
        link = &(*link)->next;
    }
    *link = module->next;
    for (uint32_t i = 0; module->strings && i < module->file.data.count; i++) {
        release(module->strings[i]);
    }
    release(module->shared_data);
    arena_free(&module->arena);
    free(module);
}

void modules_shade(void) {
    for (Module *module = modules; module; module = module->next) {
        collect_shade(module->shared_data);
    }
}

static Instruction decode(const Module *module, const DisInstruction *from) {
    Instruction to = {.opcode = from->opcode};
    const char *roles = dis_opcodes[from->opcode].roles;
    for (int i = 0; i < DIS_OPERAND_COUNT; i++) {
        DisOperand operand = from->operands[i];
        if (roles[i] == '_' || (operand.mode == DIS_NONE && (roles[i] == 'O' || i == DIS_SOURCE))) {
            operand = (DisOperand){.mode = DIS_IMMEDIATE};
        } else if (operand.mode == DIS_NONE) {
            operand = from->operands[DIS_DESTINATION];
        }
        if (roles[i] == 'J') {
            to.target = &module->code[operand.value];
        } else if (roles[i] == 'T') {
            to.type = module->types[operand.value];
        } else if (roles[i] == 'P' && operand.mode == DIS_IMMEDIATE) {
            operand.value = 0; // nil, as assembly spells it
        }
        to.modes[i] = operand.mode;
        to.values[i] = operand.value;
        to.fields[i] = operand.field;
    }
    return to;
}

static bool prepare(Module *module, Error *error) {
    const DisModule *file = &module->file;
    module->types = ARENA_ARRAY(&module->arena, uint16_t, file->types.count + 1);
    for (uint32_t i = 0; i < file->types.count; i++) {
        if (!shape_find(file->types.items[i].size, file->types.items[i].map, &module->types[i])) {
            return FAIL(error, "more than %d different types are loaded", SHAPE_LIMIT);
        }
    }
    module->code = ARENA_ARRAY(&module->arena, Instruction, file->code.count);
    for (uint32_t pc = 0; pc < file->code.count; pc++) {
        module->code[pc] = decode(module, &file->code.items[pc]);
    }
    interpret_prepare(module->code, file->code.count);
    module->exports = ARENA_ARRAY(&module->arena, Function, file->exports.count);
    for (uint32_t i = 0; i < file->exports.count; i++) {
        const DisExport *export = &file->exports.items[i];
        if (export->pc >= 0) {
            module->exports[i] =
                (Function){.entry = &module->code[export->pc], .frame_type = module->types[export->frame_type]};
        }
    }
    if (jit.mode != JIT_OFF) {
        jit_prepare(module);
    }
    module->strings = ARENA_ARRAY(&module->arena, Ref, file->data.count);
    return true;
}

Module *module_from_bytes(const char *path, Bytes bytes, Error *error) {
    Module *module = module_new(path);
    bytes.data = arena_copy(&module->arena, bytes.data, bytes.size);
    if (dis_read(&module->file, &module->arena, bytes, error) && dis_verify(&module->file, &module->arena, error) &&
        prepare(module, error)) {
        return module;
    }
    module_drop(module);
    return NULL;
}

static Module *load_builtin(const char *path, Error *error) {
    static const BuiltinModule *const builtins[] = {&sys_module, &math_module, &keyring_module, &crypt_module};
    static Module *loaded[COUNT_OF(builtins)];
    for (size_t i = 0; i < COUNT_OF(builtins); i++) {
        if (strcmp(path, builtins[i]->path) != 0) {
            continue;
        }
        if (!loaded[i]) {
            loaded[i] = module_new(path);
            loaded[i]->builtin = builtins[i];
            loaded[i]->file.name = builtins[i]->name;
        }
        loaded[i]->users++;
        return loaded[i];
    }
    error_set(error, "module not built-in");
    return NULL;
}

static Module *load_file(File *file, const char *path, Error *error) {
    Stat stat;
    if (!file_stat(file, &stat)) {
        return NULL;
    }
    FileStamp stamp = {(uint64_t)file->device->letter << 32 | file->instance, stat.qid.path,
                       (uint64_t)stat.mtime << 32 | stat.qid.version, stat.length};
    for (Module *module = modules; module; module = module->next) {
        if (memcmp(&module->stamp, &stamp, sizeof stamp) == 0 && strcmp(module->path, path) == 0) {
            module->users++;
            return module;
        }
    }
    Bytes bytes;
    Module *module = file_read_all(file, DIS_FILE_LIMIT, &bytes) ? module_from_bytes(path, bytes, error) : NULL;
    if (module) {
        const char *on_host = file->device == &host_device ? host_path(file, false) : NULL;
        module->host_path = on_host ? arena_string(&module->arena, on_host, strlen(on_host)) : NULL;
        module->stamp = stamp;
    }
    return module;
}

Module *module_load(const char *path, Error *error) {
    if (path[0] == '$') {
        return load_builtin(path, error);
    }
    File *file = path_open(path, OPEN_READ);
    Module *module = file ? load_file(file, path, error) : NULL;
    if (!module) {
        error_set(error, "%s", thread_error());
    }
    file_drop(file);
    return module;
}

static bool check_signature(const Module *module, const DisImport *import, uint32_t signature, Error *error) {
    return signature == import->signature ||
           FAIL(error, "link typecheck %s->%s() %x/%x", module->file.name, import->name, signature, import->signature);
}

static bool link_function(const Module *module, const DisImport *import, Function *function, Error *error) {
    for (size_t i = 0; module->builtin && i < module->builtin->count; i++) {
        const Builtin *builtin = &module->builtin->functions[i];
        if (strcmp(builtin->name, import->name) == 0) {
            *function =
                (Function){.builtin = builtin, .frame_type = shape_from_letters(DIS_FRAME_HEADER, builtin->arguments)};
            return check_signature(module, import, dis_signature(builtin->type, strlen(builtin->type)), error);
        }
    }
    VEC_EACH(export, &module->file.exports) {
        if (strcmp(export->name, import->name) == 0) {
            *function = module->exports[export - module->file.exports.items];
            return check_signature(module, import, export->signature, error);
        }
    }
    return FAIL(error, "link failed fn %s->%s() not implemented", module->file.name, import->name);
}

static void store_numbers(Ref address, const DisDatum *datum) {
    uint32_t unit = dis_datum_unit(datum->kind);
    for (ByteReader in = {.bytes = datum->content}; reader_remaining(&in); address += unit) {
        uint64_t value = read_be(&in, unit);
        if (unit == 1) {
            *(uint8_t *)at(address) = (uint8_t)value;
        } else if (unit == 4) {
            memcpy(at(address), &(uint32_t){(uint32_t)value}, unit);
        } else {
            memcpy(at(address), &value, unit);
        }
    }
}

static void fill_data(Module *module, Ref data) {
    Ref bases[DIS_ARRAY_DEPTH_LIMIT + 1] = {data}, *base = bases;
    VEC_EACH(datum, &module->file.data) {
        Ref *slot = at(*base + datum->offset), *string = &module->strings[datum - module->file.data.items];
        switch (datum->kind) {
        case DIS_STRING:
            *string = *string ? *string : string_from_utf8(datum->content.data, datum->content.size);
            assign(slot, *string);
            break;
        case DIS_ARRAY: give(slot, array_new(module->types[dis_datum_word(datum, 0)], dis_datum_word(datum, 1))); break;
        case DIS_ENTER:
            *++base = ((Array *)at(*slot))->data + dis_datum_word(datum, 0) * ((Array *)at(*slot))->element_size;
            break;
        case DIS_LEAVE: base--; break;
        default: store_numbers(*base + datum->offset, datum);
        }
    }
}

static void attach_data(Instance *instance, Ref data) {
    Module *module = instance->module;
    data = data ? data : module->shared_data;
    instance->data = data ? retain(data) : record_new(module->file.data_size ? module->types[0] : SHAPE_EMPTY);
    ((Proxy *)at(instance->object))->content = instance->data;
    if (data) {
        return;
    }
    fill_data(module, instance->data);
    if (module->file.flags & DIS_SHARED_DATA) {
        module->shared_data = retain(instance->data);
    }
}

bool module_instantiate(Ref *slot, Module *module, const DisImports *imports, Ref data, Error *error) {
    Ref object = proxy_new(KIND_MODULE);
    Instance *instance = host_new(sizeof *instance + imports->count * sizeof(Function));
    *instance = (Instance){.module = module, .object = object, .pins = 1, .function_count = imports->count};
    proxy_attach(object, instance);
    for (uint32_t i = 0; i < imports->count; i++) {
        if (!link_function(module, &imports->items[i], &instance->functions[i], error)) {
            release(object);
            give(slot, 0);
            return false;
        }
    }
    // If memory runs out, no instance with half of its data is left in the slot.
    Ref *held = thread_hold(object);
    attach_data(instance, data);
    assign(slot, object);
    give(held, 0);
    return true;
}

void instance_free(Instance *instance) {
    module_drop(instance->module);
    free(instance);
}
