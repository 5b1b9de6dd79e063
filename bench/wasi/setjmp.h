// WASI has no setjmp. The workloads never jump, so the peer gets one that costs nothing, and a longjmp that traps.
#pragma once

typedef int jmp_buf[1];

#define setjmp(buffer) ((void)(buffer), 0)
#define longjmp(buffer, value) __builtin_trap()
