#include "dis/trace.h"

#include "dis/debug.h"
#include "dis/sys/namespace.h"

#include <stdlib.h>

enum { SHOWN_AT_EACH_END = 20, THREADS_SHOWN = 100, SYMBOLS_LIMIT = 1 << 28 };

static Activation activation(Frame *frame, Instance *instance, const Instruction *next) {
    while (frame->flags & FRAME_UNCALLED) {
        frame--;
    }
    return (Activation){frame, instance,
                        next > instance->module->code ? (int32_t)(next - instance->module->code) - 1 : 0};
}

Activation activation_top(const Thread *thread) {
    return thread->instance ? activation(thread->top, thread->instance, thread->pc) : (Activation){0};
}

Activation activation_caller(Activation callee) {
    Frame *frame = callee.frame;
    if (frame->flags & FRAME_FIRST) {
        return (Activation){0};
    }
    return activation(frame - 1, frame->flags & FRAME_CROSSES ? frame->caller : callee.instance, frame->resume);
}

// Only the host's files are tried: a file server may be one of the threads that are stuck.
const Symbols *module_symbols(Module *module) {
    size_t length = module->host_path ? strlen(module->host_path) : 0;
    if (module->symbols || module->has_sought_symbols || length < 4) {
        return module->symbols;
    }
    module->has_sought_symbols = true;
    const char *path = arena_printf(&module->arena, "%.*s.sbl", (int)length - 4, module->host_path);
    File *file = host_file_open(path);
    Symbols *symbols = ARENA_NEW(&module->arena, Symbols);
    Bytes bytes;
    if (file && file_read_all(file, SYMBOLS_LIMIT, &bytes) && sbl_read(symbols, &module->arena, bytes, &(Error){0}) &&
        symbols->code.count == module->file.code.count) {
        module->symbols = symbols;
    }
    file_drop(file);
    return module->symbols;
}

const SblInstruction *activation_source(Activation place) {
    const Symbols *symbols = module_symbols(place.instance->module);
    return symbols ? &symbols->code.items[place.pc] : NULL;
}

const char *thread_state_name(const Thread *thread) {
    static const char *const names[] = {"ready", "send", "recv", "alt", "release", "release", "exiting"};
    return names[thread->state];
}

void trace_activation(Activation place, FILE *out) {
    const Module *module = place.instance->module;
    const SblInstruction *source = activation_source(place);
    const SblFunction *function = source ? sbl_function_at(module->symbols, place.pc) : NULL;
    if (function) {
        fprintf(out, "%s.%s at %s:%u\n", module->file.name, function->name,
                module->symbols->files.items[source->span.start.file], source->span.start.line);
    } else {
        fprintf(out, "%s at pc %d of %s\n", module->file.name, place.pc, module->path);
    }
}

// A module names its own source, so only what looks like Limbo's is shown.
static FILE *open_source(const Module *module, const char *name) {
    const char *whole = module->file.source, *extension = strrchr(name, '.');
    if (!module->host_path || !extension || (strcmp(extension, ".b") != 0 && strcmp(extension, ".m") != 0)) {
        return NULL;
    }
    FILE *file = fopen(name, "r");
    if (file || !whole || strcmp(basename(whole), basename(name)) != 0) {
        return file;
    }
    return fopen(whole, "r");
}

void trace_source_line(Activation place, FILE *out) {
    const Module *module = place.instance->module;
    const SblInstruction *source = activation_source(place);
    FILE *file = source ? open_source(module, module->symbols->files.items[source->span.start.file]) : NULL;
    if (!file) {
        return;
    }
    char *line = NULL;
    size_t size = 0;
    for (uint32_t number = 1; getline(&line, &size, file) > 0; number++) {
        if (number == source->span.start.line) {
            const char *text = line + strspn(line, " \t");
            fprintf(out, "      %.*s\n", (int)strcspn(text, "\r\n"), text);
            break;
        }
    }
    free(line);
    fclose(file);
}

void trace_thread(const Thread *thread, FILE *out) {
    int depth = 0, index = 0;
    for (Activation place = activation_top(thread); place.frame; place = activation_caller(place)) {
        depth++;
    }
    for (Activation place = activation_top(thread); place.frame; place = activation_caller(place), index++) {
        if (index < SHOWN_AT_EACH_END || index >= depth - SHOWN_AT_EACH_END) {
            fputs("  in ", out);
            trace_activation(place, out);
            trace_source_line(place, out);
        } else if (index == SHOWN_AT_EACH_END) {
            fprintf(out, "  ... %d more calls\n", depth - 2 * SHOWN_AT_EACH_END);
        }
    }
}

void trace_all_threads(FILE *out) {
    int count = 0;
    for (const Thread *thread = threads; thread; thread = thread->next) {
        if (count++ < THREADS_SHOWN) {
            fprintf(out, "thread %d (%s)\n", thread->id, thread_state_name(thread));
            trace_thread(thread, out);
        }
    }
    if (count > THREADS_SHOWN) {
        fprintf(out, "... %d more threads\n", count - THREADS_SHOWN);
    }
}

void trace_uncaught(const char *name) {
    Activation place = activation_top(running);
    const SblInstruction *source = place.frame ? activation_source(place) : NULL;
    Error error = {.file = place.frame ? place.instance->module->path : NULL};
    if (source) {
        error = (Error){.file = place.instance->module->symbols->files.items[source->span.start.file],
                        .line = source->span.start.line};
    }
    error_set(&error, "uncaught exception in thread %d: %s", running->id, name);
    error_print(&error, stderr);
    trace_thread(running, stderr);
    debug_after_exception();
}
