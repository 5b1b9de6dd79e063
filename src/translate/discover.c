// Finds the functions that the program can reach.
#include "translate/places.h"

#include <stdlib.h>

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
    VEC_EACH(block, &function->blocks) {
        if (block->callee) {
            int_map_put(walk->guest->arena, &walk->guest->former_callees, block->end_pc, block->callee->address);
        }
    }
    function->stale = !function->intrinsic;
    walk->again = true;
}

// Returns whether it is sure to be a function, and no label.
static bool take_if_function(Walk *walk, uint32_t address) {
    Guest *guest = walk->guest;
    uint32_t previous = guest_extent(guest, address).start;
    Place place = guest_find_place(guest, address);
    if (place == PLACE_FUNCTION && !sorted_has(&guest->starts, address)) {
        u32vec_insert_sorted(guest->arena, &guest->starts, address);
        reconsider(walk, previous);
        reconsider(walk, address);
    }
    if (place != PLACE_LABEL) {
        take_address(walk, address);
    }
    return place == PLACE_FUNCTION;
}

// Code inside a function that neither reaches it nor makes a call from which a long jump could.
static bool is_stranded(Guest *guest, uint32_t address) {
    const Function *around = guest_explored(guest, guest_extent(guest, address).start);
    VEC_EACH(block, &around->blocks) {
        if (block->end != END_RETURN && block->end != END_JUMP && block->end != END_BRANCH) {
            return false;
        }
    }
    return around->address != address && !around->intrinsic && !function_covers(around, address);
}

static void follow_pointer(Walk *walk, uint32_t address) {
    Guest *guest = walk->guest;
    bool stranded = !sorted_has(&guest->starts, address) && is_stranded(guest, address);
    if (stranded) {
        guest_function(guest, address)->ends_context = true;
        take_address(walk, address);
    }
    if (!take_if_function(walk, address) && !stranded && !sorted_has(&guest->code_labels, address)) {
        u32vec_insert_sorted(guest->arena, &guest->code_labels, address);
        reconsider(walk, guest_extent(guest, address).start);
    }
}

static void take_whole_got(Walk *walk) {
    uint32_t entry = 0;
    walk->took_got = true;
    for (uint32_t at = walk->guest->got.start; at < walk->guest->got.end; at += 4) {
        if (elf_image_word(&walk->guest->image, at, &entry) && guest_is_code(walk->guest, entry) &&
            (entry % 0x10000 || sorted_has(&walk->guest->starts, entry))) {
            take_if_function(walk, entry);
        }
    }
}

// The new thread runs the rest of the function on a stack that holds no frame of it.
static void follow_clones(Walk *walk, const Function *function) {
    EACH_STEP(step, function) {
        if (step->role == ROLE_CLONE) {
            Function *child = guest_function(walk->guest, step->pc + 4);
            child->starts_thread = child->loose = true;
            child->c_name = function->c_name;
            take_address(walk, child->address);
        }
    }
}

static void visit(Walk *walk, Function *function) {
    guest_explored(walk->guest, function->address);
    VEC_EACH(block, &function->blocks) {
        Function *callee = block->callee;
        uint32_t former = callee ? MAP_ABSENT : int_map_get(&walk->guest->former_callees, block->end_pc);
        if (former != MAP_ABSENT) {
            take_address(walk, former);
        }
        if (callee && (!callee->callers.count || VEC_LAST(&callee->callers) != function)) {
            VEC_PUSH(walk->guest->arena, &callee->callers, function);
            reach(walk, callee);
        }
    }
    follow_clones(walk, function);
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

void guest_discover(Guest *guest, const uint32_t *entries, uint32_t entry_count) {
    enum { RETURN_ROUNDS = 6 };
    guest_find_unnamed_starts(guest);
    for (uint32_t round = 0;; round++) {
        while (walk_program(guest, entries, entry_count)) {
        }
        if (!guest_inline_tail_cycles(guest) && (round >= RETURN_ROUNDS || !guest_find_returning(guest)) &&
            !guest_find_unruly(guest)) {
            break;
        }
    }
    keep_reachable(guest);
    guest_find_catching(guest);
    guest_find_unwinding(guest);
    guest_survey_syscalls(guest);
}
