// Finding native methods, and calling them through libffi.
#include "jvm/jni/native.h"

#include "classfile/descriptor.h"
#include "jvm/class/loader.h"
#include "jvm/interpreter/code.h"
#include "jvm/runtime/monitor.h"
#include "jvm/runtime/runtime.h"

#include <ctype.h>
#include <dlfcn.h>
#include <ffi.h>

struct NativeCall {
    void *function;
    ffi_cif cif;
    ffi_type *types[]; // of the JNIEnv, the receiver or class, and the parameters
};

void *jdk_library(const char *name) {
    void *library = dlopen(format_text("%s/lib/lib%s.so", options.java_home, name), RTLD_LAZY);
    if (!library) {
        vm_fatal("cannot load the JDK's library: %s", dlerror());
    }
    return library;
}

static ffi_type *ffi_type_of(char type) {
    switch (type) {
    case 'V': return &ffi_type_void;
    case 'Z': return &ffi_type_uint8;
    case 'B': return &ffi_type_sint8;
    case 'C': return &ffi_type_uint16;
    case 'S': return &ffi_type_sint16;
    case 'I': return &ffi_type_sint32;
    case 'J': return &ffi_type_sint64;
    case 'F': return &ffi_type_float;
    case 'D': return &ffi_type_double;
    default: return &ffi_type_pointer;
    }
}

void native_bind(Method *method, void *function) {
    NativeCall *call =
        function ? class_alloc(method->owner, 1, sizeof *call + (method->argument_slots + 2) * sizeof(ffi_type *))
                 : NULL;
    if (call) {
        unsigned count = 2;
        call->function = function;
        call->types[0] = call->types[1] = &ffi_type_pointer;
        for (const char *type = method->descriptor_text + 1; *type != ')'; type = descriptor_next(type)) {
            call->types[count++] = ffi_type_of(type_of(type));
        }
        ffi_prep_cif(&call->cif, FFI_DEFAULT_ABI, count, ffi_type_of(method->result_type), call->types);
    }
    vm_lock();
    if (method->entry != &intrinsic_stub) {
        STORE_RELEASE(method->native, call ? call : method->native);
        STORE_RELEASE(method->entry, call ? &native_stub : &prepare_stub);
    }
    vm_unlock();
}

void *native_function(const Method *method) {
    return LOAD_ACQUIRE(method->entry) == &native_stub ? LOAD_ACQUIRE(method->native)->function : NULL;
}

// Returns false for text that would be mistaken for an escape.
static bool mangle(ByteWriter *out, Utf8 text) {
    bool follows_separator = true;
    for (uint32_t at = 0; at < text.length;) {
        uint16_t unit = modified_utf8_next(text, &at);
        if (follows_separator && unit >= '0' && unit <= '3') {
            return false;
        }
        const char *piece = unit == '/'                    ? "_"
                            : unit == '_'                  ? "_1"
                            : unit == ';'                  ? "_2"
                            : unit == '['                  ? "_3"
                            : unit < 0x80 && isalnum(unit) ? (char[]){(char)unit, 0}
                                                           : format_text("_0%04x", unit);
        write_bytes(out, piece, strlen(piece));
        follows_separator = unit == '/';
    }
    return true;
}

static void *find_symbol(Thread *t, Loader *loader, const char *name) {
    static void *libjava;
    if (loader == &boot_loader) {
        libjava = libjava ? libjava : jdk_library("java");
        void *function = dlsym(libjava, name);
        if (function) {
            return function;
        }
    }
    jstring text = string_new(t, name);
    return (void *)(intptr_t)call_static(t, LOADED(ClassLoader), "findNative",
                                         "(Ljava/lang/ClassLoader;Ljava/lang/String;)J",
                                         handle(t, loader->object.object), text)
        .j;
}

// Tries the short name, and then the one with the parameters.
static void *find_function(Thread *t, const Method *method, Arena *arena) {
    ByteWriter name = {.arena = arena};
    write_bytes(&name, "Java_", 5);
    bool is_valid = mangle(&name, utf8_of(method->owner->name));
    write_bytes(&name, "_", 1);
    if (!is_valid || !mangle(&name, method_name(method))) {
        return NULL;
    }
    void *function = find_symbol(t, method->owner->loader, arena_string(arena, (char *)name.data, name.size));
    const char *end = method->descriptor_text + 1;
    while (*end != ')') {
        end = descriptor_next(end);
    }
    write_bytes(&name, "__", 2);
    if (function ||
        !mangle(&name, (Utf8){method->descriptor_text + 1, (uint32_t)(end - method->descriptor_text - 1)})) {
        return function;
    }
    return find_symbol(t, method->owner->loader, arena_string(arena, (char *)name.data, name.size));
}

bool native_link(Thread *t, Method *method) {
    Arena arena = {0};
    void *function = find_function(t, method, &arena);
    arena_free(&arena);
    if (!function) {
        return THROW(t, "UnsatisfiedLinkError", "'%s'", method_text(method));
    }
    native_bind(method, function);
    return true;
}

// libffi widens a small integer result to a whole register.
typedef union {
    ffi_arg integer;
    jvalue value;
} Result;

static Slot slot_from_result(Result result, char type) {
    switch (type) {
    case 'V': return (Slot){.j = 0};
    case 'Z': return (Slot){.i = (uint8_t)result.integer != 0};
    case 'B':
    case 'C':
    case 'S':
    case 'I': return (Slot){.i = (int32_t)result.integer};
    default: return slot_from_jvalue(result.value, type);
    }
}

Slot native_call(Thread *t, Method *method, Slot *args) {
    HANDLE_SCOPE(t);
    NativeCall *call = LOAD_ACQUIRE(method->native);
    jvalue values[call->cif.nargs];
    void *pointers[call->cif.nargs];
    values[0].l = (jobject)&t->env;
    values[1].l = handle(t, method_is_static(method) ? method->owner->mirror.object : args++->a);
    unsigned count = 2;
    for (const char *type = method->descriptor_text + 1; *type != ')'; type = descriptor_next(type)) {
        values[count++] = jvalue_from_slot(t, *args, type_of(type));
        args += descriptor_slots(type);
    }
    for (unsigned i = 0; i < count; i++) {
        pointers[i] = &values[i];
    }
    jobject locked = method->access & ACC_SYNCHRONIZED ? handle(t, values[1].l->object) : NULL;
    if (locked) {
        monitor_enter(t, locked->object);
    }
    Cell *floor = t->handles_floor;
    uint32_t local_frames = t->local_frames.count;
    t->handles_floor = t->handles_next;
    Result result = {0};
    become_safe(t);
    ffi_call(&call->cif, (void (*)(void))call->function, &result, pointers);
    t->critical_count = 0;
    become_running(t);
    t->handles_floor = floor;
    t->local_frames.count = local_frames;
    if (locked) {
        monitor_exit(t, locked->object);
    }
    return t->exception ? (Slot){.j = 0} : slot_from_result(result, method->result_type);
}
