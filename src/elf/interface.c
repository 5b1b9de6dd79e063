#include "elf/interface.h"

#include "elf/macros.h"

#include <dwarf.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NESTING = 32 };

typedef struct {
    const ElfImage *image;
    Arena *arena;
    ElfInterface found;
    CTypes types;
    StringMap symbols; // to their indexes in the image
    StringMap taken;
    Dwarf_Die unit;
} Reader;

static bool is_fortran(Dwarf_Die *unit) {
    int language = dwarf_srclang(unit);
    return language == DW_LANG_Fortran77 || language == DW_LANG_Fortran90 || language == DW_LANG_Fortran95 ||
           language == DW_LANG_Fortran03 || language == DW_LANG_Fortran08;
}

static bool is_c(Dwarf_Die *unit) {
    int language = dwarf_srclang(unit);
    return language == DW_LANG_C89 || language == DW_LANG_C || language == DW_LANG_C99 || language == DW_LANG_C11;
}

// Where a parameter is at first. Its atom is 0 if that isn't told.
typedef struct {
    Dwarf_Op first;
    size_t count;
} Place;

static Place place_of(Dwarf_Die *parameter) {
    Dwarf_Attribute attribute;
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    Dwarf_Op *ops = NULL;
    size_t count = 0;
    bool is_told = dwarf_attr(parameter, DW_AT_location, &attribute) &&
                   dwarf_getlocations(&attribute, 0, &base, &start, &end, &ops, &count) > 0 && count;
    return is_told ? (Place){ops[0], count} : (Place){0};
}

// If the function was also inlined, the places are in another entry, which has its code.
static Place find_place_in(Dwarf_Die *scope, const Declaration *function, const char *name) {
    DIE_EACH_CHILD(instance, scope) {
        if (dwarf_tag(&instance) != DW_TAG_subprogram || dwarf_haspc(&instance, function->address) != 1) {
            continue;
        }
        DIE_EACH_CHILD(child, &instance) {
            const char *own = dwarf_diename(&child);
            if (dwarf_tag(&child) == DW_TAG_formal_parameter && own && name && strcmp(own, name) == 0) {
                return place_of(&child);
            }
        }
    }
    return (Place){0};
}

static Place find_place(Reader *r, Dwarf_Die *scope, const Declaration *function, const CMember *parameter) {
    Place place = find_place_in(scope, function, parameter->name);
    return place.count ? place : find_place_in(&r->unit, function, parameter->name);
}

// Fortran's types don't tell a `value` argument, but its place does: that is a register or a slot, with no indirection.
static bool is_by_value(Place place) {
    unsigned atom = place.first.atom;
    return (atom >= DW_OP_reg0 && atom <= DW_OP_reg31) || atom == DW_OP_regx ||
           (atom == DW_OP_fbreg && place.count == 1);
}

static void pass_by_reference(Reader *r, Dwarf_Die *scope, const Declaration *function) {
    VEC_EACH(parameter, &function->type->members) {
        CType *type = parameter->type;
        bool is_scalar = type->kind != CTYPE_ARRAY;
        bool is_hidden = parameter->is_artificial && (!parameter->name || strchr("_.", parameter->name[0]));
        bool is_procedure = type->kind == CTYPE_POINTER && type->target->kind == CTYPE_FUNCTION;
        bool by_value = is_hidden || is_procedure || is_by_value(find_place(r, scope, function, parameter));
        if (type->kind != CTYPE_OTHER && !(is_scalar && by_value)) {
            parameter->type = ctype_pointer_to(&r->types, is_scalar ? type : type->target);
            parameter->type->extent = type->size;
        }
    }
}

// DWARF doesn't say that a struct is packed, and then it needn't start at an even word.
static void notice_packing(Reader *r, Dwarf_Die *scope, const Declaration *function) {
    VEC_EACH(parameter, &function->type->members) {
        Dwarf_Op op =
            parameter->type->kind == CTYPE_RECORD ? find_place(r, scope, function, parameter).first : (Dwarf_Op){0};
        parameter->is_at_odd_word = op.atom == DW_OP_reg5 || op.atom == DW_OP_reg7 ||
                                    (op.atom == DW_OP_fbreg && (int64_t)op.number > 0 && op.number % 8 == 4);
    }
}

// A function with no prototype takes its floats as doubles.
static void promote_floats(Reader *r, CType *function) {
    VEC_EACH(parameter, &function->members) {
        if (parameter->type->kind == CTYPE_FLOAT) {
            parameter->type = arena_copy(r->arena, &(CType){CTYPE_FLOAT, .size = 8, .alignment = 8}, sizeof(CType));
        }
    }
}

// A header's inline function has an entry too, though its symbol is some other unit's.
static uint32_t address_if_defined(Reader *r, Dwarf_Die *die, const char *symbol) {
    uint32_t index = string_map_get(&r->symbols, symbol, strlen(symbol));
    if (index == MAP_ABSENT || dwarf_hasattr(die, DW_AT_declaration)) {
        return 0;
    }
    uint32_t address = r->image->symbols.items[index].address;
    bool is_here =
        dwarf_tag(die) == DW_TAG_variable ? dwarf_hasattr(die, DW_AT_location) : dwarf_haspc(&r->unit, address) == 1;
    return is_here ? address : 0;
}

static bool take_once(Reader *r, char kind, const char *symbol) {
    const char *key = arena_printf(r->arena, "%c%s", kind, symbol);
    bool is_new = string_map_get(&r->taken, key, strlen(key)) == MAP_ABSENT;
    string_map_put(r->arena, &r->taken, key, strlen(key), 0);
    return is_new;
}

static void read_external(Reader *r, Dwarf_Die *scope, Dwarf_Die *die) {
    Declaration found = {.name = die_text(r->arena, die, DW_AT_name),
                         .symbol = die_text(r->arena, die, DW_AT_linkage_name)};
    found.symbol = found.symbol ? found.symbol : found.name;
    if (!found.name || !die_flag(die, DW_AT_external) || dwarf_hasattr(die, DW_AT_abstract_origin) ||
        strncmp(found.symbol, "_Z", 2) == 0) {
        return;
    }
    bool is_function = dwarf_tag(die) == DW_TAG_subprogram;
    found.address = address_if_defined(r, die, found.symbol);
    if ((!found.address && !is_function) || !take_once(r, found.address ? 'D' : 'd', found.symbol)) {
        return;
    }
    found.type = ctype_of(&r->types, die);
    found.is_const = !is_function && ctype_die_is_const(die);
    if (is_function && is_fortran(&r->unit)) {
        pass_by_reference(r, scope, &found);
    } else if (is_function && is_c(&r->unit) && !die_flag(die, DW_AT_prototyped)) {
        promote_floats(r, found.type);
    }
    if (is_function && found.address) {
        notice_packing(r, scope, &found);
    }
    if (found.address) {
        VEC_PUSH(r->arena, &r->found.definitions, found);
    } else if (!is_fortran(&r->unit)) {
        VEC_PUSH(r->arena, &r->found.declarations, found);
    }
}

static void read_enumerators(Reader *r, Dwarf_Die *die) {
    const char *file = die_file(r->arena, die);
    bool is_wide = die_number(die, DW_AT_byte_size) > 4;
    DIE_EACH_CHILD(child, die) {
        uint64_t bits = die_number(&child, DW_AT_const_value);
        ValueKind kind = is_wide ? VALUE_LONG : bits >> 31 == 1 ? VALUE_UNSIGNED : VALUE_INT;
        Constant constant = {die_text(r->arena, &child, DW_AT_name), file, {kind, .integer = (int64_t)bits}, true};
        if (constant.name) {
            constants_add(r->arena, &r->found.constants, constant);
        }
    }
}

static void read_scope(Reader *r, Dwarf_Die *scope, unsigned depth) {
    DIE_EACH_CHILD(child, scope) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_subprogram || tag == DW_TAG_variable) {
            read_external(r, scope, &child);
        } else if (tag == DW_TAG_enumeration_type && depth == 0 && !die_flag(&child, DW_AT_enum_class)) {
            read_enumerators(r, &child);
        } else if ((tag == DW_TAG_namespace || tag == DW_TAG_module) && depth < MAX_NESTING) {
            read_scope(r, &child, depth + 1);
        }
    }
}

// The linker makes hidden symbols local, so those count too, if no global one has their name.
static void index_symbols(Reader *r) {
    for (uint32_t i = 0; i < r->image->symbols.count; i++) {
        const ElfSymbol *symbol = &r->image->symbols.items[i];
        size_t length = strlen(symbol->name);
        if (symbol->binding != ELF_BINDING_LOCAL || string_map_get(&r->symbols, symbol->name, length) == MAP_ABSENT) {
            string_map_put(r->arena, &r->symbols, symbol->name, length, i);
        }
    }
}

static void read_unit(Reader *r) {
    // These name their functions, as if they took and gave nothing.
    const char *producer = die_text(r->arena, &r->unit, DW_AT_producer);
    if (dwarf_srclang(&r->unit) == DW_LANG_Mips_Assembler ||
        (producer && strstr(producer, " -g1") && !strstr(producer, " -g3"))) {
        return;
    }
    read_scope(r, &r->unit, 0);
    macros_read(r->arena, &r->unit, &r->found.constants);
}

static int by_name(const void *a, const void *b) {
    int order = strcmp(((const Declaration *)a)->name, ((const Declaration *)b)->name);
    return order ? order : strcmp(((const Declaration *)a)->symbol, ((const Declaration *)b)->symbol);
}

ElfInterface elf_interface_read(const ElfImage *image, Arena *arena, const char *last_unit) {
    Reader r = {image, arena, .types = {arena, .big_endian = image->big_endian}};
    Dwarf *dwarf = dwarf_begin_elf(image->handle, DWARF_C_READ, NULL);
    index_symbols(&r);
    VEC(Dwarf_Die) units = {0};
    for (Dwarf_CU *unit = NULL; dwarf && dwarf_get_units(dwarf, unit, &unit, NULL, NULL, &r.unit, NULL) == 0;) {
        const char *name = dwarf_diename(&r.unit);
        if (name && strcmp(basename(name), last_unit) == 0) {
            read_unit(&r); // before the others, so that what its headers define counts as theirs
            break;
        }
        VEC_PUSH(arena, &units, r.unit);
    }
    VEC_EACH(unit, &units) {
        r.unit = *unit;
        read_unit(&r);
    }
    ctypes_finish(&r.types);
    dwarf_end(dwarf);
    if (r.found.definitions.count) {
        qsort(r.found.definitions.items, r.found.definitions.count, sizeof(Declaration), by_name);
    }
    return r.found;
}
