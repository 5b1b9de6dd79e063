// What `ferry cc --library` leaves in an executable for the translator and the runtime.
#pragma once

// The unit that is linked after all of the user's own.
#define LIBRARY_LAST_UNIT "ferry-library.c"
// The functions that the runtime calls.
#define LIBRARY_SUPPORT "calloc", "free", "exit", "__errno_location"
// A function that Java supplies is a jump through a word with this before its name. The words hold addresses a word
// apart, from the first of the runtime's callbacks on.
#define LIBRARY_IMPORT_PREFIX "__ferry_import_"
#define LIBRARY_FIRST_CALLBACK 0xf3a00000U
