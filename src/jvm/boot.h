// Starting the machine and the class library.
#pragma once

#include "jvm/runtime/thread.h"

enum { DEFAULT_STACK_SIZE = 1 << 20 };

// A global reference.
extern jobject main_thread_group;
extern jobject system_thread_group;
// When the machine was started, by the calendar in milliseconds and by vm_nanos.
extern int64_t boot_millis;
extern int64_t boot_nanos;

// Returns the main thread, running; or null after printing the cause.
Thread *vm_boot(void);
// library/signals.c
void signals_boot(void);
