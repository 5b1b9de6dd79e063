// Tells functions from labels, where no symbol does.
#pragma once

#include "translate/guest.h"

typedef enum { PLACE_LABEL, PLACE_FUNCTION, PLACE_EITHER } Place;

Function *guest_explored(Guest *guest, uint32_t address);
bool function_covers(const Function *function, uint32_t address);
Place guest_find_place(Guest *guest, uint32_t address);
// Adds to the starts of a program that has no record of them.
void guest_find_unnamed_starts(Guest *guest);
