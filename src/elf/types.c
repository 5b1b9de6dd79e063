#include "elf/types.h"

#include <dwarf.h>
#include <string.h>

enum { POINTER_SIZE = 4, MAX_DEPTH = 100 };
enum { NAMED_BY_TAG = 1, NAMED_BY_POINTER_TYPEDEF, NAMED_BY_TYPEDEF };

const char *die_text(Arena *arena, Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    const char *text = dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
    return text ? arena_printf(arena, "%s", text) : NULL;
}

uint64_t die_number(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number) == 0 ? number : 0;
}

bool die_flag(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    bool flag = false;
    return dwarf_formflag(dwarf_attr_integrate(die, name, &attribute), &flag) == 0 && flag;
}

const char *die_file(Arena *arena, Dwarf_Die *die) {
    const char *file = dwarf_decl_file(die);
    return arena_printf(arena, "%s", file ? file : "");
}

static Dwarf_Die *type_die(Dwarf_Die *die, Dwarf_Die *result) {
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), result);
}

bool ctype_die_is_const(Dwarf_Die *die) {
    Dwarf_Die type = *die;
    for (unsigned depth = 0; depth < MAX_DEPTH && type_die(&type, &type); depth++) {
        int tag = dwarf_tag(&type);
        if (tag != DW_TAG_typedef && tag != DW_TAG_volatile_type && tag != DW_TAG_array_type) {
            return tag == DW_TAG_const_type;
        }
    }
    return false;
}

static CType *new_type(CTypes *types, CKind kind, uint64_t size) {
    CType type = {kind, (uint32_t)size, .alignment = size == 8 ? 8 : 4};
    return arena_copy(types->arena, &type, sizeof type);
}

CType *ctype_pointer_to(CTypes *types, CType *target) {
    CType *type = new_type(types, CTYPE_POINTER, POINTER_SIZE);
    type->target = target;
    return type;
}

static CType *read_type(CTypes *types, Dwarf_Die *die);

static CType *target_of(CTypes *types, Dwarf_Die *die) {
    Dwarf_Die type;
    return type_die(die, &type) ? read_type(types, &type) : new_type(types, CTYPE_VOID, 0);
}

static CKind base_kind(uint64_t encoding) {
    switch (encoding) {
    case DW_ATE_boolean: return CTYPE_BOOL;
    case DW_ATE_signed:
    case DW_ATE_signed_char: return CTYPE_SIGNED;
    case DW_ATE_unsigned:
    case DW_ATE_unsigned_char:
    case DW_ATE_UTF: return CTYPE_UNSIGNED;
    case DW_ATE_float: return CTYPE_FLOAT;
    default: return encoding == DW_ATE_complex_float ? CTYPE_COMPLEX : CTYPE_OTHER;
    }
}

static CType *read_base(CTypes *types, Dwarf_Die *die) {
    CType *type = new_type(types, base_kind(die_number(die, DW_AT_encoding)), die_number(die, DW_AT_byte_size));
    const char *name = dwarf_diename(die);
    type->is_char = name && strcmp(name, "char") == 0;
    if (type->kind == CTYPE_COMPLEX) {
        type->target = new_type(types, CTYPE_FLOAT, type->size / 2);
        type->alignment = type->target->alignment;
    }
    uint32_t size = type->target ? type->target->size : type->size;
    bool is_float = type->kind == CTYPE_FLOAT || type->kind == CTYPE_COMPLEX;
    type->kind = size == 4 || size == 8 || (size - 1 < 2 && !is_float) ? type->kind : CTYPE_OTHER;
    return type;
}

// An enum of a whole word is an int, as its constants are, whatever holds it.
static CType *read_enum(CTypes *types, Dwarf_Die *die) {
    uint64_t size = die_number(die, DW_AT_byte_size);
    return size == 4 ? new_type(types, CTYPE_SIGNED, size) : target_of(types, die);
}

static CType *read_array(CTypes *types, Dwarf_Die *die) {
    Dwarf_Word size = 0;
    bool has_descriptor = dwarf_hasattr(die, DW_AT_data_location) || dwarf_hasattr(die, DW_AT_GNU_vector);
    CType *type = new_type(types, has_descriptor ? CTYPE_OTHER : CTYPE_ARRAY,
                           dwarf_aggregate_size(die, &size) == 0 && size < INT32_MAX ? size : 0);
    bool is_string = dwarf_tag(die) == DW_TAG_string_type;
    type->target = is_string ? new_type(types, CTYPE_SIGNED, 1) : target_of(types, die);
    type->target->is_char |= is_string;
    return type;
}

static void offer_name(CType *record, const char *name, uint8_t rank) {
    if (record->kind == CTYPE_RECORD && name && rank > record->name_rank) {
        record->name = name;
        record->name_rank = rank;
    }
}

static CType *read_typedef(CTypes *types, Dwarf_Die *die) {
    CType *type = target_of(types, die);
    const char *name = die_text(types->arena, die, DW_AT_name);
    offer_name(type, name, NAMED_BY_TYPEDEF);
    if (type->kind == CTYPE_POINTER) {
        offer_name(type->target, name, NAMED_BY_POINTER_TYPEDEF);
    }
    if (type->kind == CTYPE_POINTER || type->kind == CTYPE_FUNCTION) {
        type = arena_copy(types->arena, type, sizeof *type);
        type->name = name;
    }
    return type;
}

static CType *find_record(CTypes *types, const char *key) {
    uint32_t index = string_map_get(&types->records, key, strlen(key));
    if (index == MAP_ABSENT) {
        index = types->all.count;
        VEC_PUSH(types->arena, &types->all, new_type(types, CTYPE_RECORD, 0));
        string_map_put(types->arena, &types->records, key, strlen(key), index);
    }
    return types->all.items[index];
}

// Two units may define different records with one tag, or with none.
static CType *read_record(CTypes *types, Dwarf_Die *die) {
    const char *tag = die_text(types->arena, die, DW_AT_name);
    bool is_defined = !dwarf_hasattr(die, DW_AT_declaration);
    const char *file = die_file(types->arena, die);
    uint32_t line = (uint32_t)die_number(die, DW_AT_decl_line);
    uint32_t size = (uint32_t)die_number(die, DW_AT_byte_size);
    CType *type = tag ? find_record(types, tag) : NULL;
    if (!type || (is_defined && type->file &&
                  (type->line != line || type->size != size || strcmp(basename(type->file), basename(file)) != 0))) {
        type = find_record(types, arena_printf(types->arena, "%s %s %u %u %u", tag ? tag : "", basename(file), line,
                                               (uint32_t)die_number(die, DW_AT_decl_column), size));
    }
    offer_name(type, tag, NAMED_BY_TAG);
    if (is_defined && !type->file) {
        type->file = file;
        type->line = line;
        type->size = size;
        type->alignment = (uint32_t)die_number(die, DW_AT_alignment);
        VEC_PUSH(types->arena, &types->unread, *die);
    }
    return type;
}

static CMember read_member(CTypes *types, Dwarf_Die *die) {
    return (CMember){die_text(types->arena, die, DW_AT_name), target_of(types, die),
                     .is_const = ctype_die_is_const(die), .is_artificial = die_flag(die, DW_AT_artificial)};
}

static CType *read_function(CTypes *types, Dwarf_Die *die) {
    CType *type = new_type(types, CTYPE_FUNCTION, 0);
    type->target = target_of(types, die);
    DIE_EACH_CHILD(child, die) {
        type->is_variadic |= dwarf_tag(&child) == DW_TAG_unspecified_parameters && type->members.count;
        type->lacks_prototype |= dwarf_tag(&child) == DW_TAG_unspecified_parameters && !type->members.count;
        if (dwarf_tag(&child) == DW_TAG_formal_parameter) {
            VEC_PUSH(types->arena, &type->members, read_member(types, &child));
        }
    }
    return type;
}

static CType *read_by_tag(CTypes *types, Dwarf_Die *die) {
    switch (dwarf_tag(die)) {
    case DW_TAG_base_type: return read_base(types, die);
    case DW_TAG_enumeration_type: return read_enum(types, die);
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type: {
        CType *type = ctype_pointer_to(types, target_of(types, die));
        type->points_to_const = ctype_die_is_const(die);
        return type;
    }
    case DW_TAG_array_type:
    case DW_TAG_string_type: return read_array(types, die);
    case DW_TAG_typedef: return read_typedef(types, die);
    case DW_TAG_const_type:
    case DW_TAG_volatile_type:
    case DW_TAG_restrict_type:
    case DW_TAG_atomic_type: return target_of(types, die);
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
    case DW_TAG_class_type: return read_record(types, die);
    case DW_TAG_subroutine_type: return read_function(types, die);
    default: return new_type(types, CTYPE_OTHER, 0);
    }
}

static CType *read_type(CTypes *types, Dwarf_Die *die) {
    uint32_t index = int_map_get(&types->by_offset, dwarf_dieoffset(die));
    if (index != MAP_ABSENT) {
        return types->all.items[index];
    }
    CType *type = ++types->depth < MAX_DEPTH ? read_by_tag(types, die) : new_type(types, CTYPE_OTHER, 0);
    types->depth--;
    int_map_put(types->arena, &types->by_offset, dwarf_dieoffset(die), types->all.count);
    VEC_PUSH(types->arena, &types->all, type);
    return type;
}

CType *ctype_of(CTypes *types, Dwarf_Die *die) {
    return dwarf_tag(die) == DW_TAG_subprogram ? read_function(types, die) : target_of(types, die);
}

// Before version 4, DWARF counted a bit field's place from the most significant bit of its unit.
static CMember read_field(CTypes *types, Dwarf_Die *die) {
    CMember field = read_member(types, die);
    field.bit_count = (uint32_t)die_number(die, DW_AT_bit_size);
    field.bit_offset =
        (uint32_t)(8 * die_number(die, DW_AT_data_member_location) + die_number(die, DW_AT_data_bit_offset));
    if (dwarf_hasattr(die, DW_AT_bit_offset)) {
        uint32_t from_top = (uint32_t)die_number(die, DW_AT_bit_offset);
        uint32_t unit = 8 * (uint32_t)die_number(die, DW_AT_byte_size);
        field.bit_offset += types->big_endian ? from_top : unit - from_top - field.bit_count;
    }
    return field;
}

// A C++ class with methods or bases has rules of its own for copying, so its inside is left unknown.
static void read_fields(CTypes *types, Dwarf_Die *die) {
    CType *type = read_type(types, die);
    DIE_EACH_CHILD(child, die) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_subprogram || tag == DW_TAG_inheritance) {
            type->members.count = type->size = 0;
            type->has_class = true;
            return;
        }
        if (tag == DW_TAG_member && !die_flag(&child, DW_AT_declaration)) {
            VEC_PUSH(types->arena, &type->members, read_field(types, &child));
        }
    }
}

// All that matters to the convention is whether it is 8. A packed record mostly shows in its size or its offsets.
static uint32_t find_alignment(CType *type, unsigned depth) {
    if (type->kind == CTYPE_ARRAY && depth < MAX_DEPTH) {
        return find_alignment(type->target, depth + 1);
    }
    if (type->kind == CTYPE_RECORD && !type->alignment && depth < MAX_DEPTH) {
        type->alignment = 4;
        VEC_EACH(field, &type->members) {
            if (type->size % 8 == 0 && find_alignment(field->type, depth + 1) >= 8 &&
                (field->bit_count || field->bit_offset % 64 == 0)) {
                type->alignment = 8;
            }
        }
    }
    return type->alignment;
}

static bool holds_class(const CType *type, unsigned depth) {
    for (uint32_t i = 0; type->kind == CTYPE_RECORD && i < type->members.count && depth < MAX_DEPTH; i++) {
        if (holds_class(type->members.items[i].type, depth + 1)) {
            return true;
        }
    }
    return type->kind == CTYPE_ARRAY && depth < MAX_DEPTH ? holds_class(type->target, depth + 1) : type->has_class;
}

void ctypes_finish(CTypes *types) {
    while (types->unread.count) {
        Dwarf_Die die = VEC_POP(&types->unread);
        read_fields(types, &die);
    }
    VEC_EACH(type, &types->all) {
        find_alignment(*type, 0);
        (*type)->has_class = holds_class(*type, 0);
    }
}
