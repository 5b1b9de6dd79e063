// Finds the functions that the program can reach, and which of them return.
#include "translate/guest.h"
#include "translate/runtime.h"

#include <stdlib.h>
#include <string.h>

typedef VEC(Function *) Functions;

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

static void insert_sorted(Arena *arena, U32Vec *sorted, uint32_t value) {
    uint32_t index = u32vec_lower_bound(sorted, value);
    VEC_PUSH(arena, sorted, value);
    for (uint32_t i = sorted->count - 1; i > index; i--) {
        sorted->items[i] = sorted->items[i - 1];
    }
    sorted->items[index] = value;
}

static Function *explored(Guest *guest, uint32_t address) {
    Function *function = guest_function(guest, address);
    if (function->stale) {
        explore(guest, function);
    }
    return function;
}

static bool covers(const Function *function, uint32_t address) {
    VEC_EACH(block, &function->blocks) {
        if (block->step_count && address >= block->steps[0].pc && address <= block->steps[block->step_count - 1].pc) {
            return true;
        }
    }
    return false;
}

// One walk over what the program can reach. Anything learnt on the way that bears on earlier steps asks for another.
typedef struct {
    Guest *guest;
    Functions work;
    bool took_got;
    bool again;
} Walk;

static void reach(Walk *walk, Function *function) {
    if (!function->reachable) {
        function->reachable = true;
        VEC_PUSH(walk->guest->arena, &walk->work, function);
    }
}

static void take_address(Walk *walk, uint32_t address) {
    Function *function = guest_function(walk->guest, address);
    function->address_taken = true;
    reach(walk, function);
}

static void reconsider(Walk *walk, uint32_t address) {
    Function *function = guest_function(walk->guest, address);
    function->stale = !function->intrinsic;
    walk->again = true;
}

// A function may only seem to run on into the next, by way of a call that never returns and any padding.
static bool follows_call(const Guest *guest, uint32_t address) {
    uint32_t pc = address - 4;
    while (address - pc < 32 && guest_step(guest, pc).word == 0) {
        pc -= 4;
    }
    return (mips_flags(guest_step(guest, pc).op) | mips_flags(guest_step(guest, pc - 4).op)) & MIPS_IS_LINK;
}

// Without a symbol to say so, code that the function before it doesn't reach starts a new one.
static bool starts_function(Walk *walk, uint32_t address) {
    Guest *guest = walk->guest;
    uint32_t previous = guest_extent(guest, address).start;
    if (sorted_has(&guest->starts, address)) {
        return true;
    }
    const ElfSymbol *symbol = elf_image_symbol_before(&guest->image, previous);
    bool is_named = symbol && symbol->address == previous;
    bool is_inside = (guest->has_symbols && symbol && address - symbol->address < symbol->size) ||
                     (!is_named && sorted_has(&guest->image.procedures, previous));
    if (is_inside || (previous != address && covers(explored(guest, previous), address))) {
        return false;
    }
    insert_sorted(guest->arena, &guest->starts, address);
    reconsider(walk, previous);
    return true;
}

// Returns whether it is sure to be a function, and no label.
static bool take_if_function(Walk *walk, uint32_t address) {
    bool starts = starts_function(walk, address);
    if (starts || (!walk->guest->has_symbols && follows_call(walk->guest, address))) {
        take_address(walk, address);
    }
    return starts;
}

// Code inside a function that neither reaches it nor makes a call from which a long jump could.
static bool is_stranded(Guest *guest, uint32_t address) {
    const Function *around = explored(guest, guest_extent(guest, address).start);
    VEC_EACH(block, &around->blocks) {
        if (block->end != END_RETURN && block->end != END_JUMP && block->end != END_BRANCH) {
            return false;
        }
    }
    return around->address != address && !around->intrinsic && !covers(around, address);
}

static void follow_pointer(Walk *walk, uint32_t address) {
    Guest *guest = walk->guest;
    bool stranded = !sorted_has(&guest->starts, address) && is_stranded(guest, address);
    if (stranded) {
        guest_function(guest, address)->ends_context = true;
        take_address(walk, address);
    }
    if (!take_if_function(walk, address) && !stranded && !sorted_has(&guest->code_labels, address)) {
        insert_sorted(guest->arena, &guest->code_labels, address);
        reconsider(walk, guest_extent(guest, address).start);
    }
}

static void take_whole_got(Walk *walk) {
    uint32_t entry = 0;
    walk->took_got = true;
    for (uint32_t at = walk->guest->got.start; at < walk->guest->got.end; at += 4) {
        if (elf_image_word(&walk->guest->image, at, &entry) && guest_is_code(walk->guest, entry) &&
            (entry % 0x10000 ? starts_function(walk, entry) : sorted_has(&walk->guest->starts, entry))) {
            take_address(walk, entry);
        }
    }
}

static void visit(Walk *walk, Function *function) {
    explored(walk->guest, function->address);
    VEC_EACH(block, &function->blocks) {
        Function *callee = block->callee;
        if (callee && (!callee->callers.count || VEC_LAST(&callee->callers) != function)) {
            VEC_PUSH(walk->guest->arena, &callee->callers, function);
            reach(walk, callee);
        }
    }
    U32Vec pointers = function->pointers;
    VEC_EACH(address, &pointers) {
        follow_pointer(walk, *address);
    }
    if (function->reads_unknown_got && !walk->took_got) {
        take_whole_got(walk);
    }
}

static bool walk_program(Guest *guest, const uint32_t *entries, uint32_t entry_count) {
    Walk walk = {.guest = guest};
    VEC_EACH(function, &guest->functions) {
        (*function)->reachable = (*function)->address_taken = false;
        (*function)->callers.count = 0;
    }
    take_address(&walk, guest->image.entry);
    for (uint32_t i = 0; i < entry_count; i++) {
        take_address(&walk, entries[i]);
    }
    VEC_EACH(address, &guest->data_pointers) {
        take_if_function(&walk, *address);
    }
    while (walk.work.count) {
        visit(&walk, VEC_POP(&walk.work));
    }
    return walk.again;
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

static bool update_may_return(Guest *guest, Function *function) {
    (void)guest;
    if (function->may_return) {
        return false;
    }
    Arena arena = {0};
    bool *seen = ARENA_ARRAY(&arena, bool, function->blocks.count);
    U32Vec work = {0};
    for (uint32_t index = 0; index < function->blocks.count; index++) {
        if (index == 0 || function->blocks.items[index].resumes) {
            VEC_PUSH(&arena, &work, index);
        }
    }
    while (work.count && !function->may_return) {
        const Block *block = &function->blocks.items[VEC_POP(&work)];
        bool continues = !block->callee || block->callee->may_return;
        bool swaps = block->end == END_LONG_JUMP && function->keeps_return_address;
        function->may_return = continues && (block_returns(block) || swaps);
        if (block->landing && !seen[block->landing]) {
            seen[block->landing] = true;
            VEC_PUSH(&arena, &work, block->landing);
        }
        VEC_EACH(succ, &block->succs) {
            if (continues && !seen[*succ]) {
                seen[*succ] = true;
                VEC_PUSH(&arena, &work, *succ);
            }
        }
    }
    arena_free(&arena);
    return function->may_return;
}

// Returns whether some function's blocks don't agree with which of its callees return.
static bool find_returning(Guest *guest) {
    Arena arena = {0};
    bool *before = ARENA_ARRAY(&arena, bool, guest->functions.count);
    for (uint32_t i = 0; i < guest->functions.count; i++) {
        Function *function = guest->functions.items[i];
        before[i] = function->may_return;
        function->may_return &= !function->reachable || function->intrinsic;
    }
    guest_propagate(guest, update_may_return);
    bool changed = false;
    for (uint32_t i = 0; i < guest->functions.count; i++) {
        Function *function = guest->functions.items[i];
        if (before[i] != function->may_return) {
            VEC_EACH(caller, &function->callers) {
                changed = (*caller)->stale = true;
            }
        }
    }
    arena_free(&arena);
    return changed;
}

static void collect_tail_callees(Arena *arena, Function *from, Functions *found) {
    VEC_EACH(block, &from->blocks) {
        if (block->end == END_TAIL_CALL && block->callee && !block->callee->queued) {
            block->callee->queued = true;
            VEC_PUSH(arena, found, block->callee);
        }
    }
}

static bool tail_calls_reach(Function *from, const Function *to) {
    Arena arena = {0};
    Functions found = {0};
    collect_tail_callees(&arena, from, &found);
    for (uint32_t i = 0; i < found.count && !to->queued; i++) {
        collect_tail_callees(&arena, found.items[i], &found);
    }
    bool reaches = to->queued;
    VEC_EACH(function, &found) {
        (*function)->queued = false;
    }
    arena_free(&arena);
    return reaches;
}

// A cycle of tail calls may go round without end, so it must become a loop: each member takes in the others.
static bool inline_tail_cycles(Guest *guest) {
    bool changed = false;
    VEC_EACH(entry, &guest->functions) {
        Function *function = *entry;
        VEC_EACH(block, &function->blocks) {
            if (function->reachable && block->end == END_TAIL_CALL && block->callee &&
                tail_calls_reach(block->callee, function)) {
                insert_sorted(guest->arena, &function->inlined, block->address);
                changed = function->stale = true;
            }
        }
    }
    return changed;
}

static int by_address(const void *left, const void *right) {
    uint32_t a = (*(Function *const *)left)->address;
    uint32_t b = (*(Function *const *)right)->address;
    return (a > b) - (a < b);
}

static void keep_reachable(Guest *guest) {
    uint32_t kept = 0;
    VEC_EACH(function, &guest->functions) {
        if ((*function)->reachable) {
            guest->functions.items[kept++] = *function;
        }
    }
    guest->functions.count = kept;
    qsort((void *)guest->functions.items, kept, sizeof(Function *), by_address);
    guest->function_at = (IntMap){0};
    for (uint32_t i = 0; i < kept; i++) {
        int_map_put(guest->arena, &guest->function_at, guest->functions.items[i]->address, i);
    }
}

// setjmp is known by what it does: it keeps its return address, so the place it returns to can be jumped to later.
static bool update_catching(Guest *guest, Function *function) {
    (void)guest;
    bool kept = function->keeps_return_address;
    VEC_EACH(block, &function->blocks) {
        if (block->callee && block->callee->keeps_return_address) {
            function->keeps_return_address |= block->end == END_TAIL_CALL;
            if (block->end == END_CALL && block->succs.count) {
                function->blocks.items[block->succs.items[0]].resumes = true;
            }
        }
    }
    VEC_EACH(block, &function->blocks) {
        function->catches |= block->resumes && block->step_count;
    }
    return kept != function->keeps_return_address;
}

void guest_discover(Guest *guest, const uint32_t *entries, uint32_t entry_count) {
    enum { RETURN_ROUNDS = 6 };
    for (uint32_t round = 0;; round++) {
        while (walk_program(guest, entries, entry_count)) {
        }
        if (!inline_tail_cycles(guest) && (round >= RETURN_ROUNDS || !find_returning(guest))) {
            break;
        }
    }
    keep_reachable(guest);
    guest_propagate(guest, update_catching);
    guest_find_unwinding(guest);
}
