// The built-in module Sys: its table, and the functions that need no files.
#include "dis/events.h"
#include "dis/exception.h"
#include "dis/sys/calls.h"
#include "dis/sys/format.h"
#include "dis/text.h"
#include "disfile/values.h"

static void sys_sprint(Call *call) {
    Bytes text = format_arguments(call);
    return_ref(call, string_from_utf8(text.data, text.size));
}

static void sys_aprint(Call *call) {
    Bytes text = format_arguments(call);
    return_ref(call, array_from_bytes(text.data, text.size));
}

static void sys_werrstr(Call *call) { return_int(call, thread_fail("%s", next_string(call))); }

static void sys_millisec(Call *call) {
    static int64_t start;
    start = start ? start : clock_ns();
    return_int(call, (int32_t)((clock_ns() - start) / 1000000));
}

static void sys_sleep(Call *call) {
    return_int(call, 0);
    sleep_start(next_int(call));
}

static void sys_pctl(Call *call) {
    int32_t flags = next_int(call);
    return_int(call, process_control(flags, next_ref(call)) ? running->id : -1);
}

static bool is_among(Text set, uint32_t c) {
    uint32_t i = 0;
    while (i < set.length && text_at(set, i) != c) {
        i++;
    }
    return i < set.length;
}

// From the end, since a list grows at its front.
static void sys_tokenize(Call *call) {
    Ref string = next_ref(call), *list = at(call->result + 4);
    Text text = text_of(string), separators = text_of(next_ref(call));
    int32_t count = 0;
    give(list, 0);
    for (uint32_t end = text.length, start; end > 0; end = start - (start > 0)) {
        for (start = end; start > 0 && !is_among(separators, text_at(text, start - 1));) {
            start--;
        }
        if (start < end) {
            Ref *head = list_push(list, sizeof(Ref), SHAPE_POINTER);
            *head = 0;
            *head = string_slice(string, start, end);
            count++;
        }
    }
    return_int(call, count);
}

// (buf, n): the bytes from n on.
static Elements next_rest(Call *call) {
    Elements buffer = array_elements(next_ref(call), 1);
    uint32_t index = next_int(call);
    if (index >= buffer.length) {
        raise_error(OUT_OF_BOUNDS);
    }
    return (Elements){(uint8_t *)buffer.data + index, buffer.length - index};
}

static void sys_byte2char(Call *call) {
    Elements rest = next_rest(call);
    uint32_t *result = at(call->result), rune;
    result[1] = (uint32_t)rune_decode(rest.data, rest.length, &rune);
    result[0] = rune;
    result[2] = rune != RUNE_ERROR || result[1] > 1;
}

static void sys_char2byte(Call *call) {
    uint8_t bytes[UTF_MAX];
    size_t size = rune_encode(next_int(call), bytes);
    Elements rest = next_rest(call);
    size = size <= rest.length ? size : 0;
    memcpy(rest.data, bytes, size);
    return_int(call, (int32_t)size);
}

static void sys_utfbytes(Call *call) {
    Elements buffer = array_elements(next_ref(call), 1);
    uint32_t size = next_int(call), done = 0, rune;
    if (size > buffer.length) {
        raise_error(OUT_OF_BOUNDS);
    }
    for (size_t taken; (taken = rune_decode((uint8_t *)buffer.data + done, size - done, &rune)) != 0;) {
        done += taken;
    }
    return_int(call, (int32_t)done);
}

#define FD "Ra(fd:i)"
#define DIR "a(name:s,uid:s,gid:s,muid:s,qid:a(path:B,vers:i,qtype:i),mode:i,atime:i,mtime:i,length:B,dtype:i,dev:i)"
#define DIR_AFTER_POINTER "pwpppplwwwwwlww"
#define CALL(name, type, arguments)                                                                                    \
    { #name, type, arguments, sys_##name, NULL }

static const Builtin functions[] = {
    CALL(announce, "f(s)t(i,a(dfd:" FD ",cfd:R@3,dir:s))", "p"),
    CALL(aprint, "f*(s)Ab", "p"),
    CALL(bind, "f(s,s,i)i", "ppw"),
    CALL(byte2char, "f(Ab,i)t(i,i,i)", "pw"),
    CALL(char2byte, "f(i,Ab,i)i", "wpw"),
    CALL(chdir, "f(s)i", "p"),
    CALL(create, "f(s,i,i)" FD, "pww"),
    CALL(dial, "f(s,s)t(i,a(dfd:" FD ",cfd:R@3,dir:s))", "pp"),
    CALL(dirread, "f(" FD ")t(i,A" DIR ")", "p"),
    CALL(dup, "f(i,i)i", "ww"),
    CALL(export, "f(" FD ",s,i)i", "ppw"),
    CALL(fauth, "f(" FD ",s)R@1", "pp"),
    CALL(fd2path, "f(" FD ")s", "p"),
    CALL(fildes, "f(i)" FD, "w"),
    CALL(file2chan, "f(s,s)Ra(read:Ct(i,i,i,Ct(Ab,s)),write:Ct(i,Ab,i,Ct(i,s)))", "pp"),
    CALL(fprint, "f*(" FD ",s)i", "pp"),
    CALL(fstat, "f(" FD ")t(i," DIR ")", "p"),
    CALL(fversion, "f(" FD ",i,s)t(i,s)", "pwp"),
    CALL(fwstat, "f(" FD "," DIR ")i", DIR_AFTER_POINTER),
    CALL(iounit, "f(" FD ")i", "p"),
    CALL(listen, "f(a(dfd:" FD ",cfd:R@2,dir:s))t(i,@1)", "ppp"),
    CALL(millisec, "f()i", ""),
    CALL(mount, "f(" FD ",R@1,s,i,s)i", "pppwp"),
    CALL(open, "f(s,i)" FD, "pw"),
    CALL(pctl, "f(i,Li)i", "wp"),
    CALL(pipe, "f(A" FD ")i", "p"),
    CALL(pread, "f(" FD ",Ab,i,B)i", "ppwl"),
    CALL(print, "f*(s)i", "p"),
    CALL(pwrite, "f(" FD ",Ab,i,B)i", "ppwl"),
    CALL(read, "f(" FD ",Ab,i)i", "ppw"),
    CALL(readn, "f(" FD ",Ab,i)i", "ppw"),
    CALL(remove, "f(s)i", "p"),
    CALL(seek, "f(" FD ",B,i)B", "plw"),
    CALL(sleep, "f(i)i", "w"),
    CALL(sprint, "f*(s)s", "p"),
    CALL(stat, "f(s)t(i," DIR ")", "p"),
    CALL(stream, "f(" FD ",R@1,i)i", "ppw"),
    CALL(tokenize, "f(s,s)t(i,Ls)", "pp"),
    CALL(unmount, "f(s,s)i", "pp"),
    CALL(utfbytes, "f(Ab,i)i", "pw"),
    CALL(werrstr, "f(s)i", "p"),
    CALL(write, "f(" FD ",Ab,i)i", "ppw"),
    CALL(wstat, "f(s," DIR ")i", DIR_AFTER_POINTER),
};

const BuiltinModule sys_module = {"$Sys", "Sys", functions, COUNT_OF(functions)};
