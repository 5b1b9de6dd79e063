#include "dis/operations.h"

#include "base/map.h"
#include "dis/call.h"
#include "dis/channel.h"
#include "dis/text.h"
#include "disfile/values.h"

#include <stdlib.h>

#define UNUSED __attribute__((unused))
#define OPERATION(name)                                                                                                \
    static void run_##name(UNUSED const Instruction *i, UNUSED void *s, UNUSED void *m, UNUSED void *d)
#define WORD(operand) (*(int32_t *)(operand))
#define BIG(operand) (*(int64_t *)(operand))
#define REAL(operand) (*(double *)(operand))
#define REF(operand) (*(Ref *)(operand))

static void *span(void *operand, uint32_t size) { return bytes_at(address_of(operand), size); }

// Tables are in a module's data, where it can change them.
static void jump_by_table(Ref entry) {
    const Module *module = running->instance->module;
    if (*word_at(entry) >= module->file.code.count) {
        raise_error(BAD_INSTRUCTION);
    }
    running->pc = &module->code[*word_at(entry)];
}

OPERATION(goto) { jump_by_table(address_of(d) + 4 * REF(s)); }

// A table is a count, its entries in order, and a default. `compare` says on which side of an entry the value lies.
INLINE void run_table(Ref table, uint32_t header, uint32_t stride, uint32_t target,
                      int (*compare)(const void *value, const void *entry), const void *value) {
    uint32_t count = *word_at(table);
    for (uint32_t low = 0, high = count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        int side = compare(value, at(table + header + middle * stride));
        if (side == 0) {
            jump_by_table(table + header + middle * stride + target);
            return;
        }
        low = side > 0 ? middle + 1 : low;
        high = side < 0 ? middle : high;
    }
    jump_by_table(table + header + count * stride);
}

// A range of numbers leaves out its end. A range of strings includes it, and has nil there if it is a single one.
static int compare_word(const void *value, const void *entry) {
    const int32_t *range = entry;
    return WORD(value) < range[0] ? -1 : WORD(value) >= range[1] && (range[1] != INT32_MIN);
}

static int compare_big(const void *value, const void *entry) {
    const int64_t *range = entry;
    return BIG(value) < range[0] ? -1 : BIG(value) >= range[1] && (range[1] != INT64_MIN);
}

static int compare_string(const void *value, const void *entry) {
    const Ref *range = entry;
    int side = string_compare(REF(value), range[0]);
    return side > 0 && range[1] ? string_compare(REF(value), range[1]) > 0 : side;
}

OPERATION(case) { run_table(address_of(d), 4, 12, 8, compare_word, s); }
OPERATION(casel) { run_table(address_of(d), 8, 24, 16, compare_big, s); }
OPERATION(casec) { run_table(address_of(d), 4, 12, 8, compare_string, s); }
OPERATION(exit) { running->state = THREAD_DONE; }
OPERATION(raise) { raise_value(REF(s)); }

_Noreturn void function_missing(Ref module, const Instance *instance) {
    raise_error(instance ? BAD_INSTRUCTION : module ? TYPE_CHECK : NOT_LOADED);
}

OPERATION(spawn) {
    check_uncalled(REF(s));
    thread_spawn(running->instance, i->target);
}

OPERATION(mspawn) {
    const Function *function = function_of(REF(d), WORD(m));
    if (!function->entry) {
        raise_error("spawn a builtin module");
    }
    check_uncalled(REF(s));
    thread_spawn(proxy_value(REF(d), KIND_MODULE), function->entry);
}

OPERATION(load) {
    Instance *self = running->instance;
    if (REF(m) >= self->module->file.imports.count) {
        raise_error(BAD_INSTRUCTION);
    }
    const DisImports *imports = &self->module->file.imports.items[REF(m)];
    const char *path = string_to_c(REF(s));
    bool is_self = strcmp(path, "$self") == 0;
    Error error = {0};
    self->module->users += is_self;
    Module *module = is_self ? self->module : module_load(path, &error);
    if (!module) {
        give(d, 0);
    }
    if (!module || !module_instantiate(d, module, imports, is_self ? self->data : 0, &error)) {
        thread_fail("%s", error.message);
    }
}

OPERATION(self) { assign(d, running->instance->object); }
OPERATION(new) { give(d, record_new(i->type)); }
OPERATION(newa) { give(d, array_new(i->type, WORD(s))); }

OPERATION(mnewz) {
    const Instance *instance = proxy_value(REF(s), KIND_MODULE);
    if (!instance || REF(m) >= instance->module->file.types.count) {
        function_missing(REF(s), instance);
    }
    give(d, record_new(instance->module->types[REF(m)]));
}

OPERATION(tcmp) {
    if (REF(s) && (!REF(d) || header_of(REF(s))->type != header_of(REF(d))->type ||
                   header_of(REF(s))->kind != header_of(REF(d))->kind)) {
        raise_error(TYPE_CHECK);
    }
}

OPERATION(newcb) { channel_new(d, SHAPE_BYTE, WORD(m)); }
OPERATION(newcw) { channel_new(d, SHAPE_WORD, WORD(m)); }
OPERATION(newcl) { channel_new(d, SHAPE_LONG, WORD(m)); }
OPERATION(newcp) { channel_new(d, SHAPE_POINTER, WORD(m)); }
OPERATION(newcmp) { channel_new(d, i->type, WORD(m)); }

OPERATION(newcm) {
    uint16_t type;
    if (REF(s) > DIS_TYPE_SIZE_LIMIT || !shape_find(REF(s), (Bytes){0}, &type)) {
        raise_error(OUT_OF_MEMORY);
    }
    channel_new(d, type, WORD(m));
}

// An immediate has no address in the region, so it is lent one for good.
static Ref source_address(const Instruction *instruction, void *source) {
    static Arena arena;
    static IntMap constants;
    if (instruction->modes[DIS_SOURCE] != DIS_IMMEDIATE) {
        return address_of(source);
    }
    Ref address = int_map_get(&constants, REF(source));
    if (address == MAP_ABSENT) {
        address = record_new(SHAPE_LONG);
        int_map_put(&arena, &constants, REF(source), address);
    }
    *word_at(address) = REF(source);
    return address;
}

OPERATION(lea) { REF(d) = source_address(i, s); }
OPERATION(send) { channel_send(REF(d), source_address(i, s)); }
OPERATION(recv) { channel_receive(REF(s), address_of(d)); }
OPERATION(alt) { channel_alt(address_of(s), address_of(d), true); }
OPERATION(nbalt) { channel_alt(address_of(s), address_of(d), false); }

static void *head_of(void *list, uint32_t size) {
    if (!REF(list)) {
        raise_error(NIL_DEREFERENCE);
    }
    return bytes_at(REF(list) + head_offset(size), size);
}

static void push_copy(Ref *list, void *value, uint32_t size) {
    memmove(span(list_push(list, size, SHAPE_EMPTY), size), span(value, size), size);
}

OPERATION(consb) { *(uint8_t *)list_push(d, 1, SHAPE_EMPTY) = *(uint8_t *)s; }
OPERATION(consl) { memmove(list_push(d, 8, SHAPE_EMPTY), s, 8); }
OPERATION(consm) { push_copy(d, s, REF(m)); }

OPERATION(consmp) {
    const Shape *shape = &shapes[i->type];
    Ref list = REF(d);
    uint8_t *head = list_push(&list, shape->size, i->type);
    retain_fields(s, shape);
    memmove(head, s, shape->size);
    REF(d) = list;
}

OPERATION(headb) { *(uint8_t *)d = *(uint8_t *)head_of(s, 1); }
OPERATION(headl) { memmove(d, head_of(s, 8), 8); }
OPERATION(headm) { memmove(span(d, REF(m)), head_of(s, REF(m)), REF(m)); }
OPERATION(headmp) { value_copy(d, head_of(s, shapes[i->type].size), &shapes[i->type]); }
OPERATION(movm) { memmove(span(d, REF(m)), span(s, REF(m)), REF(m)); }
OPERATION(movmp) { value_copy(d, s, &shapes[i->type]); }

OPERATION(lenl) {
    uint32_t length = 0;
    for (Ref cell = REF(s); cell; cell = *word_at(cell)) {
        if (++length == 0) {
            heap_corrupt();
        }
    }
    REF(d) = length;
}

OPERATION(slicea) { array_slice(d, REF(s), REF(m)); }
OPERATION(slicela) { array_copy_into(REF(d), REF(m), REF(s)); }
OPERATION(slicec) { give(d, string_slice(REF(d), REF(s), REF(m))); }
OPERATION(addc) { string_join(d, m, REF(s)); }
OPERATION(insc) { string_set(d, REF(m), REF(s)); }
OPERATION(cvtwc) { give(d, string_from_big(WORD(s))); }
OPERATION(cvtlc) { give(d, string_from_big(BIG(s))); }
OPERATION(cvtcw) { WORD(d) = int_from_text(string_to_c(REF(s))); }
OPERATION(cvtcl) { BIG(d) = strtoll(string_to_c(REF(s)), NULL, 10); }
OPERATION(cvtcf) { REAL(d) = real_from_text(string_to_c(REF(s))); }

OPERATION(cvtfc) {
    char text[REAL_TEXT_SIZE];
    real_to_text(REAL(s), text);
    give(d, string_from_c(text));
}

OPERATION(cvtca) {
    Bytes bytes = string_to_utf8(REF(s));
    give(d, array_from_bytes(bytes.data, bytes.size));
}

OPERATION(cvtac) {
    Elements bytes = array_elements(REF(s), 1);
    give(d, string_from_utf8(bytes.data, bytes.length));
}

static int64_t checked_power(int64_t base, int32_t exponent) {
    if (base == 0 && exponent < 0) {
        raise_error(ZERO_DIVIDE);
    }
    return big_power(base, exponent);
}

OPERATION(expw) { REF(d) = (uint32_t)checked_power(WORD(m), WORD(s)); }
OPERATION(expl) { BIG(d) = checked_power(BIG(m), WORD(s)); }
OPERATION(expf) { REAL(d) = real_power(REAL(m), WORD(s)); }
OPERATION(cvtfx) { WORD(d) = real_to_int(REAL(s) * REAL(m)); }
OPERATION(cvtxf) { REAL(d) = WORD(s) * REAL(m); }
OPERATION(cvtfl) { BIG(d) = real_to_big(REAL(s)); }
OPERATION(cvtrf) { REAL(d) = *(float *)s; }
OPERATION(cvtfr) { *(float *)d = (float)REAL(s); }
OPERATION(cvtws) { *(uint16_t *)d = (uint16_t)REF(s); }
OPERATION(cvtsw) { WORD(d) = *(int16_t *)s; }

Operation *const operations[DIS_OPCODE_COUNT] = {
    [DIS_GOTO] = run_goto,
    [DIS_CASE] = run_case,
    [DIS_CASEL] = run_casel,
    [DIS_CASEC] = run_casec,
    [DIS_EXIT] = run_exit,
    [DIS_RAISE] = run_raise,
    [DIS_SPAWN] = run_spawn,
    [DIS_MSPAWN] = run_mspawn,
    [DIS_LOAD] = run_load,
    [DIS_SELF] = run_self,
    [DIS_NEW] = run_new,
    [DIS_NEWZ] = run_new,
    [DIS_NEWA] = run_newa,
    [DIS_MNEWZ] = run_mnewz,
    [DIS_TCMP] = run_tcmp,
    [DIS_NEWCB] = run_newcb,
    [DIS_NEWCW] = run_newcw,
    [DIS_NEWCL] = run_newcl,
    [DIS_NEWCP] = run_newcp,
    [DIS_NEWCMP] = run_newcmp,
    [DIS_NEWCM] = run_newcm,
    [DIS_SEND] = run_send,
    [DIS_RECV] = run_recv,
    [DIS_ALT] = run_alt,
    [DIS_NBALT] = run_nbalt,
    [DIS_CONSB] = run_consb,
    [DIS_CONSL] = run_consl,
    [DIS_CONSM] = run_consm,
    [DIS_CONSMP] = run_consmp,
    [DIS_HEADB] = run_headb,
    [DIS_HEADL] = run_headl,
    [DIS_HEADM] = run_headm,
    [DIS_HEADMP] = run_headmp,
    [DIS_MOVM] = run_movm,
    [DIS_MOVMP] = run_movmp,
    [DIS_LENL] = run_lenl,
    [DIS_SLICEA] = run_slicea,
    [DIS_SLICELA] = run_slicela,
    [DIS_SLICEC] = run_slicec,
    [DIS_ADDC] = run_addc,
    [DIS_INSC] = run_insc,
    [DIS_CVTWC] = run_cvtwc,
    [DIS_CVTLC] = run_cvtlc,
    [DIS_CVTCW] = run_cvtcw,
    [DIS_CVTCL] = run_cvtcl,
    [DIS_CVTCF] = run_cvtcf,
    [DIS_CVTFC] = run_cvtfc,
    [DIS_CVTCA] = run_cvtca,
    [DIS_CVTAC] = run_cvtac,
    [DIS_EXPW] = run_expw,
    [DIS_EXPL] = run_expl,
    [DIS_EXPF] = run_expf,
    [DIS_CVTFX] = run_cvtfx,
    [DIS_CVTXF] = run_cvtxf,
    [DIS_CVTFL] = run_cvtfl,
    [DIS_CVTRF] = run_cvtrf,
    [DIS_CVTFR] = run_cvtfr,
    [DIS_CVTWS] = run_cvtws,
    [DIS_CVTSW] = run_cvtsw,
    [DIS_LEA] = run_lea,
    [DIS_NEWAZ] = run_newa,
    [DIS_NEWCF] = run_newcl,
    [DIS_CONSF] = run_consl,
    [DIS_HEADF] = run_headl,
    [DIS_MULX] = fixed_point_operation,
    [DIS_MULX0] = fixed_point_operation,
    [DIS_MULX1] = fixed_point_operation,
    [DIS_DIVX] = fixed_point_operation,
    [DIS_DIVX0] = fixed_point_operation,
    [DIS_DIVX1] = fixed_point_operation,
    [DIS_CVTXX] = fixed_point_operation,
    [DIS_CVTXX0] = fixed_point_operation,
    [DIS_CVTXX1] = fixed_point_operation,
};
