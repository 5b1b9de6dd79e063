// The collector of cycles. Counts free everything else.
#pragma once

#include "dis/heap.h"

typedef struct {
    uint64_t cycles, steps;
    uint64_t longest_step_ns; // of this thread's own processor time
    size_t peak_bytes;
    bool is_timed;
    bool is_stressed; // collect all the time, in the smallest steps
} CollectStatistics;

extern CollectStatistics collector;

// Notes that so many bytes are about to be allocated, which later steps pay for.
void collect_charge(uint64_t size);
// Does a bounded amount of work, if any is due.
void collect_step(void);
void collect_all(void);
// Keeps an object, and all that it leads to, through the collection that is marking.
void collect_shade(Ref ref);

// A root for the host's own use. It keeps whatever object it is given from being taken for a dead cycle.
typedef struct Pin {
    struct Pin *next, *previous;
    Ref ref;
} Pin;

void collect_pin(Pin *pin);
void collect_unpin(Pin *pin);
