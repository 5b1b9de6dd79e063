// All that the machine needs to know about the CPU. libffi knows its calling convention.
#pragma once

#if defined(__x86_64__)
#define CPU_MULTIARCH "x86_64-linux-gnu"
#define CPU_ALLOWS_UNALIGNED true
#elif defined(__mips64) && defined(__MIPSEL__)
#define CPU_MULTIARCH "mips64el-linux-gnuabi64"
#define CPU_ALLOWS_UNALIGNED false
#elif defined(__mips__) && defined(__MIPSEL__)
#define CPU_MULTIARCH "mipsel-linux-gnu"
#define CPU_ALLOWS_UNALIGNED false
#elif defined(__aarch64__)
#define CPU_MULTIARCH "aarch64-linux-gnu"
#define CPU_ALLOWS_UNALIGNED true
#else
#error "add this CPU to src/jvm/cpu.h"
#endif

#define CPU_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)
