// What .eh_frame and the language-specific tables that it points to say about functions and exceptions.
#pragma once

#include "elf/image.h"

// An exception from a call that returns to an address in (start, end] enters the function at `pad`.
typedef struct {
    uint32_t start;
    uint32_t end;
    uint32_t pad;
} ElfLanding;

typedef struct {
    VEC(ElfLanding) landings; // by address
    U32Vec functions;         // where each described function starts
    U32Vec personalities;     // functions that the unwinder calls
    bool has_catch;           // some landing does more than clean up, as C's never do
} ElfUnwind;

// Entries that can't be read are left out; the guest's own unwinder would fail on them too.
ElfUnwind elf_unwind_read(const ElfImage *image, Arena *arena);
// 0 if there is none.
uint32_t elf_unwind_pad(const ElfUnwind *unwind, uint32_t return_address);
