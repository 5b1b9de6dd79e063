// Loaded modules, and their instances. Code and tables live on the host; only a module's data is in the region.
#pragma once

#include "dis/object.h"
#include "disfile/module.h"
#include "disfile/symbols.h"

typedef struct Instruction Instruction;

// Runs an instruction, and goes on to the next by a tail call, until the thread must stop or `fuel` runs out.
typedef void Handler(const Instruction *pc, uint8_t *fp, uint8_t *mp, int32_t fuel);

// An instruction as it is run. A middle operand that the file leaves out is filled in.
struct Instruction {
    Handler *run;
    const Instruction *target; // of a branch, call or spawn
    struct Start *start;       // if compiled code may start here
    int32_t values[DIS_OPERAND_COUNT];
    uint16_t fields[DIS_OPERAND_COUNT];
    uint16_t type; // the shape that a type operand names
    uint8_t modes[DIS_OPERAND_COUNT];
    uint8_t opcode;
};

// The arguments of a built-in function, to be taken in order.
typedef struct {
    Ref next;
    Ref result;
    const struct Builtin *function;
} Call;

typedef struct Builtin {
    const char *name;
    const char *type;      // as spelled for its signature
    const char *arguments; // as letters for shape_from_letters
    void (*run)(Call *call);
    double (*real_function)(double); // for a `run` that serves many
} Builtin;

typedef struct {
    const char *path;
    const char *name;
    const Builtin *functions;
    size_t count;
} BuiltinModule;

typedef struct {
    const Instruction *entry;
    const Builtin *builtin;
    uint16_t frame_type;
} Function;

// Tells one version of a file from another.
typedef struct {
    uint64_t device, path, version, length;
} FileStamp;

typedef struct Module {
    struct Module *next;
    uint32_t users;
    Arena arena;
    const char *path;
    const char *host_path; // or null, if the file is not the host's
    FileStamp stamp;
    DisModule file;
    const BuiltinModule *builtin;
    Instruction *code;
    uint16_t *types;
    Function *exports;
    Ref *strings;    // one for each datum, shared by the instances
    Ref shared_data; // if the module asks for that
    Symbols *symbols;
    bool has_sought_symbols;
    bool is_kept;            // for its compiled code, by one more use
    struct Globals *globals; // what the JIT knows of its data
} Module;

// What `load` gives. Its object's first word is the module's data.
typedef struct {
    Module *module;
    Ref object, data;
    uint32_t pins; // one for the object, and one for each call into it that is under way
    uint32_t function_count;
    Function functions[];
} Instance;

// The module has one user. Returns null with the cause in `error`.
Module *module_from_bytes(const char *path, Bytes bytes, Error *error);
// From the running thread's namespace, or built in. A file that is loaded and unchanged is shared.
Module *module_load(const char *path, Error *error);
void module_drop(Module *module);
// Stores a new instance in the slot, which must be reachable, or nil if the module doesn't match the imports. It takes
// over one use of the module. It has new data unless `data` is given.
bool module_instantiate(Ref *slot, Module *module, const DisImports *imports, Ref data, Error *error);
void instance_free(Instance *instance);
void modules_shade(void);

INLINE void instance_unpin(Instance *instance) {
    if (--instance->pins == 0) {
        instance_free(instance);
    }
}

INLINE void instance_enter(Instance *instance) {
    instance->pins++;
    retain(instance->object);
}

INLINE void instance_leave(Instance *instance) {
    release(instance->object);
    instance_unpin(instance);
}

INLINE void *call_next(Call *call, uint32_t size) {
    call->next = (call->next + 2 * size - 1) & -size;
    return at(call->next - size);
}

INLINE int32_t next_int(Call *call) { return *(int32_t *)call_next(call, 4); }
INLINE Ref next_ref(Call *call) { return *(Ref *)call_next(call, 4); }
INLINE int64_t next_big(Call *call) { return *(int64_t *)call_next(call, 8); }
INLINE double next_real(Call *call) { return *(double *)call_next(call, 8); }
INLINE void return_int(Call *call, int32_t value) { *(int32_t *)at(call->result) = value; }
INLINE void return_big(Call *call, int64_t value) { *(int64_t *)at(call->result) = value; }
INLINE void return_real(Call *call, double value) { *(double *)at(call->result) = value; }
INLINE void return_ref(Call *call, Ref ref) { give(at(call->result), ref); }

extern const BuiltinModule sys_module, math_module, keyring_module, crypt_module;
