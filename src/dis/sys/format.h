// The formats of Sys->print and its kin.
#pragma once

#include "dis/module.h"

// Takes the format and then its values from the call. The UTF-8 is in scratch memory.
Bytes format_arguments(Call *call);
