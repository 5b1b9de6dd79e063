// The table of functions: making and naming one, and spreading facts from callees to callers.
#include "translate/guest.h"
#include "translate/runtime.h"

#include <string.h>

// The linker puts a program's own code before the C library's, which it takes in starting with this function.
static bool is_in_library(const Guest *guest, const ElfSymbol *symbol) {
    while (symbol > guest->image.symbols.items && strcmp(symbol->name, "__libc_start_main") != 0) {
        symbol--;
    }
    return symbol > guest->image.symbols.items;
}

// A program may give a library function's name to one of its own that does more. Binding doesn't tell them apart,
// since the linker makes many of the library's names local.
static const IrSymbol *intrinsic_for(const Guest *guest, const ElfSymbol *symbol) {
    const IrSymbol *intrinsic = symbol->kind == ELF_SYMBOL_FUNCTION ? runtime_intrinsic(symbol->name) : NULL;
    return intrinsic && (symbol->name[0] == '_' || is_in_library(guest, symbol)) ? intrinsic : NULL;
}

// Of the names for one address, the one that a user would write has the fewest underscores in front.
static void name_function(Guest *guest, Function *function) {
    const ElfSymbol *symbol = elf_image_symbol_before(&guest->image, function->address);
    const ElfSymbol *end = guest->image.symbols.items + guest->image.symbols.count;
    bool is_declared = sorted_has(&guest->image.procedures, function->address);
    for (; symbol && symbol < end && symbol->address == function->address; symbol++) {
        if (!function->c_name || (function->c_name[0] == '_' && symbol->name[0] != '_')) {
            function->c_name = symbol->name;
        }
        function->has_reserved_name |= symbol->name[0] == '_';
        is_declared |= symbol->kind == ELF_SYMBOL_FUNCTION;
        function->intrinsic = function->intrinsic ? function->intrinsic : intrinsic_for(guest, symbol);
    }
    function->loose = !is_declared && (guest->image.symbols.count || guest->is_handmade);
}

Function *guest_function(Guest *guest, uint32_t address) {
    uint32_t index = int_map_get(&guest->function_at, address);
    if (index != MAP_ABSENT) {
        return guest->functions.items[index];
    }
    Function *function = ARENA_NEW(guest->arena, Function);
    *function = (Function){.address = address, .may_return = true};
    name_function(guest, function);
    function->stale = !function->intrinsic;
    int_map_put(guest->arena, &guest->function_at, address, guest->functions.count);
    VEC_PUSH(guest->arena, &guest->functions, function);
    return function;
}

void guest_propagate(Guest *guest, bool (*update)(Guest *, Function *)) {
    Arena arena = {0};
    Functions work = {0};
    VEC_EACH(function, &guest->functions) {
        if ((*function)->reachable) {
            (*function)->queued = true;
            VEC_PUSH(&arena, &work, *function);
        }
    }
    for (uint32_t next = 0; next < work.count; next++) {
        Function *function = work.items[next];
        function->queued = false;
        if (!update(guest, function)) {
            continue;
        }
        VEC_EACH(caller, &function->callers) {
            if (!(*caller)->queued) {
                (*caller)->queued = true;
                VEC_PUSH(&arena, &work, *caller);
            }
        }
    }
    arena_free(&arena);
}
