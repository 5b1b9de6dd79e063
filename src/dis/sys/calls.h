// The functions of Sys that work on files.
#pragma once

#include "dis/sys/process.h"

typedef void SysCall(Call *call);

SysCall sys_bind, sys_chdir, sys_create, sys_dirread, sys_dup, sys_fd2path, sys_fildes, sys_fprint, sys_fstat,
    sys_fwstat, sys_iounit, sys_open, sys_pipe, sys_pread, sys_print, sys_pwrite, sys_read, sys_readn, sys_remove,
    sys_seek, sys_stat, sys_stream, sys_unmount, sys_write, sys_wstat;
SysCall sys_announce, sys_dial, sys_listen, sys_export, sys_fauth, sys_fversion, sys_mount, sys_file2chan;

// Takes a `ref Sys->FD`. The caller gets a hold on the file, or null.
File *next_file(Call *call);
const char *next_string(Call *call);
static inline void return_status(Call *call, bool is_done) { return_int(call, is_done ? 0 : -1); }
