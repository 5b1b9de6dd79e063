// What is compiled and when, and the thread that does it.
#include "jvm/jit/compiled.h"

#include <signal.h>
#include <unistd.h>

enum {
    TURNS_PER_CALL = 16,   // a loop's turns count toward its method's calls
    LOOP_THRESHOLD = 24,   // turns of one loop, for each call of the threshold
    FIRST_MISS_LIMIT = 16, // it doubles as a method is compiled again and again
    ENTRY_ROOM = 1024,     // of the C stack, so that jit_run never refuses a loop
    HANDLER_ATTEMPTS = 5,
    COMPILER_STACK = 4 << 20,
};

typedef struct {
    Method *method;
    uint32_t entry;
    const char *reason;
} Request;

// These are guarded by vm_lock, and changed only by running threads.
static VEC(Request) queue;
static bool has_compiler;
static pthread_cond_t requested = PTHREAD_COND_INITIALIZER;
static pthread_cond_t finished = PTHREAD_COND_INITIALIZER;

static FILE *perf_map;
static int64_t start_nanos;

void jit_start(void) {
    Error error = {0};
    start_nanos = vm_nanos();
    if (options.mode != MODE_INTERPRETED && !transitions_start(&error)) {
        fprintf(stderr, "ferry: warning: %s, so the program is only interpreted\n", error.message);
        options.mode = MODE_INTERPRETED;
    }
    perf_map = options.perf_map ? fopen(format_text("/tmp/perf-%d.map", getpid()), "wxe") : NULL;
}

void mark_queued_methods(void (*mark)(Object **)) {
    VEC_EACH(request, &queue) {
        mark(&request->method->owner->mirror.object);
    }
}

static void report(const Request *request, const NativeCode *code, const char *problem, int64_t began) {
    const Method *method = request->method;
    if (!options.print_compilation && !perf_map) {
        return;
    }
    const char *name =
        format_text("%s.%.*s%s", class_text_name(method->owner), UTF8_ARGS(method_name(method)),
                    request->entry == CALL_ENTRY ? "" : format_text(" @%u", method->body->bcis[request->entry]));
    if (options.print_compilation) {
        fprintf(stderr, "[jit %8.1f ms] %s: %s; %s, in %.2f ms\n", (double)(began - start_nanos) / 1e6, name,
                request->reason, code ? format_text("%u bytes", code->size) : format_text("declined, as %s", problem),
                (double)(vm_nanos() - began) / 1e6);
    }
    if (perf_map && code) {
        fprintf(perf_map, "%zx %x %s\n", (size_t)code->start, code->size, name);
        fflush(perf_map);
    }
}

static void compile(Thread *t, const Request *request) {
    NativeOptions how = {{options.no_optimize, options.check_ir, options.print_ir}, options.few_registers};
    Body *body = request->method->body;
    Compiled *compiled = compiled_new(request->method, request->entry);
    compiled_root(compiled, request->method->owner->mirror.object); // keeps the class loaded meanwhile
    int64_t began = vm_nanos();
    const char *problem = NULL;
    Arena arena = {0};
    IrFunction *fn = build_function(t, compiled, &arena, &problem);
    become_safe(t);
    if (fn) {
        native_optimize(fn, &how);
        compiled->code = native_compile(&code_cache, fn, &how, &problem);
    }
    arena_free(&arena);
    become_running(t);
    report(request, compiled->code, problem, began);
    body->compile_count += body->compile_count < UINT8_MAX;
    body->is_declined |= !compiled->code;
    if (!compiled->code || !compiled_install(compiled)) {
        compiled_discard(compiled);
        body->calls_left = 1;
    }
    vm_lock();
    body->is_queued = false;
    pthread_cond_broadcast(&finished);
    vm_unlock();
}

// The one that has been interpreted most since it was queued.
static Request take_request(Thread *t) {
    become_safe(t);
    vm_lock();
    while (!queue.count) {
        pthread_cond_wait(&requested, &vm_mutex);
    }
    vm_unlock();
    become_running(t);
    vm_lock();
    Request *best = queue.items;
    VEC_EACH(request, &queue) {
        best = request->method->body->calls_left < best->method->body->calls_left ? request : best;
    }
    Request taken = *best;
    *best = VEC_POP(&queue);
    vm_unlock();
    return taken;
}

static void *run_compiler(UNUSED void *argument) {
    Thread *t = thread_attach();
    if (!t) {
        vm_fatal("out of memory for the compiler's thread");
    }
    pthread_setname_np(t->pthread, "Compiler");
    for (;;) {
        Request request = take_request(t);
        compile(t, &request);
    }
}

static bool start_compiler(void) {
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, COMPILER_STACK);
    bool started = pthread_create(&thread, &attributes, run_compiler, NULL) == 0;
    pthread_attr_destroy(&attributes);
    return started;
}

// A method has one request at a time. Returns whether this one was taken.
static bool enqueue(Method *method, uint32_t entry, const char *reason) {
    Body *body = method->body;
    if (body->is_declined || LOAD_ACQUIRE(body->is_queued)) {
        return false;
    }
    if (options.compile_only && !strstr(method_text(method), options.compile_only)) {
        body->is_declined = true;
        return false;
    }
    vm_lock();
    has_compiler = has_compiler || start_compiler();
    bool is_taken = has_compiler && !body->is_queued;
    if (is_taken) {
        body->is_queued = true;
        LIST_PUSH(&queue, (Request){method, entry, reason});
    }
    vm_unlock();
    pthread_cond_signal(&requested);
    return is_taken;
}

static bool request(Thread *t, Method *method, uint32_t entry, const char *reason) {
    if (options.mode == MODE_COMPILED && !method->body->is_declined) {
        quicken_early(t, method);
    }
    bool is_taken = enqueue(method, entry, reason);
    if (is_taken && options.waits_for_compiler) {
        become_safe(t);
        vm_lock();
        while (method->body->is_queued) {
            pthread_cond_wait(&finished, &vm_mutex);
        }
        vm_unlock();
        become_running(t);
    }
    return is_taken;
}

void jit_report_calls(Thread *t, Method *method) {
    Body *body = method->body;
    if (request(t, method, CALL_ENTRY, options.mode == MODE_COMPILED ? "called" : "called often")) {
        return;
    }
    body->calls_left = 1;
    const Insn *counting = &counting_stub;
    if (body->is_declined) {
        COMPARE_AND_SET(method->entry, counting, body->insns);
    }
}

// A backward jump counts its reports in y.
bool jit_report_loop(Thread *t) {
    Frame *frame = t->frame;
    Insn *jump = (Insn *)frame->pc;
    Body *body = frame->method->body;
    uint32_t entry = (uint32_t)(jump - body->insns);
    if (options.mode == MODE_INTERPRETED) {
        return false; // the count wraps around
    }
    if (!compiled_for(body, entry)) {
        int32_t left = body->calls_left - TURNS_PER_REPORT / TURNS_PER_CALL;
        body->calls_left = body->calls_left > 0 && left <= 0 ? 1 : left;
        jump->a = TURNS_PER_REPORT;
        if (jump->y++ >= options.compile_threshold * LOOP_THRESHOLD / TURNS_PER_REPORT) {
            request(t, frame->method, entry, "a long loop");
            body->calls_left = body->calls_left > 1 ? 1 : body->calls_left;
        }
    }
    const Compiled *compiled = compiled_for(body, entry);
    // The frames that it may leave must have room.
    if (!compiled || (char *)frame - (char *)frame->slots < STACK_GAP ||
        (char *)__builtin_frame_address(0) < t->c_stack_middle + ENTRY_ROOM) {
        return false;
    }
    jump->a = 2; // code that leaves right here must let the interpreter pass
    jit_run(t, compiled->code->start, (const Slot[NATIVE_ARGUMENT_LIMIT]){{.a = (Object *)frame->slots}}, 1);
    return true;
}

// The code stays in use meanwhile, unless threads wait for the compiler, which this one can't do here.
void note_miss(Compiled *compiled, Method *method, Moment moment) {
    Body *body = compiled->method->body;
    uint32_t first_limit = options.mode == MODE_COMPILED ? 1 : FIRST_MISS_LIMIT;
    uint32_t doublings = body->compile_count / 2 < 16 ? body->compile_count / 2 : 16;
    method->body->keeps_loop_guards |= moment == AT_LOOP;
    if (!compiled->is_current || ++compiled->misses < first_limit << doublings) {
        return;
    }
    if (options.waits_for_compiler || body->is_declined) {
        vm_lock();
        compiled_withdraw(compiled);
        vm_unlock();
    } else {
        body->calls_left -= TURNS_PER_CALL;
        enqueue(compiled->method, compiled->entry, "its guesses failed");
    }
}

// Some can't be built, so the attempts are few.
void note_missing_handler(Compiled *compiled) {
    if (compiled->method->body->compile_count < HANDLER_ATTEMPTS) {
        note_miss(compiled, compiled->method, AT_GUESS);
    }
}
