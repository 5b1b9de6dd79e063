#include "dis/machine.h"

#include "dis/debug.h"
#include "dis/exception.h"
#include "dis/net/socket.h"
#include "dis/scheduler.h"
#include "dis/sys/process.h"
#include "dis/text.h"

#include <inttypes.h>
#include <signal.h>
#include <stdlib.h>

// init: fn(context: ref Draw->Context, argv: list of string), and init: fn().
#define COMMAND_SIGNATURE 0x4244b354U
#define PLAIN_SIGNATURE 0x9cd71c5eU

static const MachineOptions *options;
static Module *program;
static const DisExport *init;

static void push_arguments(Ref *list) {
    size_t count = 0;
    while (options->arguments[count]) {
        count++;
    }
    for (size_t i = count; i-- > 0;) {
        Ref *head = list_push(list, sizeof(Ref), SHAPE_POINTER);
        *head = 0;
        *head = string_from_c(options->arguments[i]);
    }
}

static void start(void) {
    exceptions_start();
    const Function *function = &program->exports[init - program->file.exports.items];
    Ref frame = frame_push(running, function->frame_type);
    // A frame of its own keeps the instance until the thread has entered it.
    Ref *slot = at(frame_push(running, shape_from_letters(0, "p")));
    module_instantiate(slot, program, &(DisImports){0}, 0, &(Error){0});
    Ref *held = thread_hold(retain(*slot));
    frame_pop(running);
    thread_enter(running, proxy_value(*held, KIND_MODULE), function->entry);
    give(held, 0);
    if (init->signature == COMMAND_SIGNATURE) {
        push_arguments(at(frame + DIS_FRAME_HEADER + sizeof(Ref)));
    }
    make_ready(running);
}

static bool load_program(Error *error) {
    program = module_from_bytes(options->path, options->module, error);
    if (!program) {
        return false;
    }
    program->host_path = program->path;
    program->symbols = options->symbols;
    VEC_EACH(export, &program->file.exports) {
        if (strcmp(export->name, "init") == 0 &&
            (export->signature == COMMAND_SIGNATURE || export->signature == PLAIN_SIGNATURE)) {
            init = export;
        }
    }
    return init || FAIL(error, "not a program: it has no init: fn(context: ref Draw->Context, argv: list of string)");
}

static bool prepare(Error *error) {
    if (!heap_start(options->heap_limit)) {
        return FAIL(error, "cannot reserve addresses for the heap; is `ulimit -v` set?");
    }
    shapes_start();
    running = thread_new();
    running->process = process_first(options->root, options->library);
    if (!running->process) {
        error->file = options->root;
        return FAIL(error, "cannot be the root: %s", thread_error());
    }
    error->file = options->keys;
    if (options->keys && !socket_load_keys(options->tls_library, options->keys, error)) {
        return false;
    }
    error->file = options->path;
    return load_program(error);
}

int machine_run(const MachineOptions *given) {
    options = given;
    collector = (CollectStatistics){.is_timed = options->shows_statistics, .is_stressed = options->stresses_collector};
    debug_is_on = options->debugs;
    jit = options->debugs || !JIT_IS_AVAILABLE ? (JitSettings){.mode = JIT_OFF} : options->jit;
    signal(SIGPIPE, SIG_IGN);
    Error error = {0};
    if (!prepare(&error)) {
        error_print(&error, stderr);
        return EXIT_FAILURE;
    }
    int status = scheduler_run(start);
    if (options->shows_statistics) {
        fprintf(stderr, "heap peak %zu bytes, %" PRIu64 " collections, %" PRIu64 " pauses, longest %" PRIu64 " ns\n",
                collector.peak_bytes, collector.cycles, collector.steps, collector.longest_step_ns);
        fprintf(stderr, "%u functions and loops compiled, %u left to the interpreter\n", jit.compiled, jit.declined);
    }
    return status;
}
