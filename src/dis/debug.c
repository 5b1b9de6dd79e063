#include "dis/debug.h"

#include "dis/inspect.h"
#include "dis/trace.h"

#include <stdlib.h>
#include <unistd.h>

enum { LINE_LIMIT = 512, BREAKPOINT_LIMIT = 100 };

typedef struct {
    char name[LINE_LIMIT]; // a function's, or a file's if there is a line; a line alone is in the selected file
    uint32_t line;
    bool is_set;
} Breakpoint;

typedef enum { STOP_ANYWHERE, STOP_AT_LINE, STOP_AT_BREAKPOINT } Stop;

bool debug_is_on;

static struct {
    Breakpoint breakpoints[BREAKPOINT_LIMIT];
    int breakpoint_count;
    Stop stop;
    int32_t stepping_thread;
    ptrdiff_t deepest; // a step ends no deeper than this
    ptrdiff_t start_depth;
    uint32_t start_line;
    int32_t last_pc; // of the stepping thread
    Thread *thread;  // the selected one
    Activation place;
} state;

static ptrdiff_t depth_of(const Thread *thread, Activation place) { return place.frame - thread->frames; }

static const char *file_of(Activation place) {
    return place.instance->module->symbols->files.items[activation_source(place)->span.start.file];
}

static void show_place(void) {
    printf("thread %d in ", state.thread->id);
    trace_activation(state.place, stdout);
    trace_source_line(state.place, stdout);
}

static bool resume(Stop stop, ptrdiff_t deepest) {
    const SblInstruction *source = activation_source(state.place);
    state.stop = stop;
    state.stepping_thread = state.thread->id;
    state.deepest = deepest;
    state.start_depth = depth_of(state.thread, state.place);
    state.start_line = source ? source->span.start.line : 0;
    state.last_pc = state.place.pc;
    return true;
}

// Each command returns whether the program goes on.

static bool do_continue(const char *argument) { return (void)argument, resume(STOP_AT_BREAKPOINT, 0); }

static bool do_step(const char *argument) { return (void)argument, resume(STOP_AT_LINE, PTRDIFF_MAX); }

static bool do_next(const char *argument) {
    return (void)argument, resume(STOP_AT_LINE, depth_of(state.thread, state.place));
}

static bool do_finish(const char *argument) {
    return (void)argument, resume(STOP_AT_LINE, depth_of(state.thread, state.place) - 1);
}

static bool do_break(const char *argument) {
    if (!*argument || state.breakpoint_count == BREAKPOINT_LIMIT) {
        puts(*argument ? "too many breakpoints" : "give a line, FILE:LINE or a function");
        return false;
    }
    Breakpoint *breakpoint = &state.breakpoints[state.breakpoint_count++];
    const char *colon = strrchr(argument, ':');
    *breakpoint = (Breakpoint){.line = (uint32_t)strtoul(colon ? colon + 1 : argument, NULL, 10), .is_set = true};
    const char *name = breakpoint->line && !colon && activation_source(state.place) ? file_of(state.place) : argument;
    snprintf(breakpoint->name, LINE_LIMIT, "%.*s", colon ? (int)(colon - argument) : LINE_LIMIT - 1, name);
    printf(breakpoint->line ? "breakpoint %d at %s:%u\n" : "breakpoint %d at %s\n", state.breakpoint_count,
           breakpoint->name, breakpoint->line);
    return false;
}

static bool do_delete(const char *argument) {
    long number = strtol(argument, NULL, 10);
    if (number >= 1 && number <= state.breakpoint_count) {
        state.breakpoints[number - 1].is_set = false;
    } else {
        puts("no such breakpoint");
    }
    return false;
}

static bool do_stack(const char *argument) {
    (void)argument;
    int number = 0;
    for (Activation place = activation_top(state.thread); place.frame; place = activation_caller(place)) {
        printf("%c%d ", place.frame == state.place.frame ? '*' : ' ', number++);
        trace_activation(place, stdout);
    }
    return false;
}

static bool do_frame(const char *argument) {
    Activation place = activation_top(state.thread);
    for (long number = strtol(argument, NULL, 10); number > 0 && place.frame; number--) {
        place = activation_caller(place);
    }
    if (!place.frame) {
        puts("no such frame");
    }
    state.place = place.frame ? place : state.place;
    show_place();
    return false;
}

static bool do_threads(const char *argument) {
    (void)argument;
    for (const Thread *thread = threads; thread; thread = thread->next) {
        printf("%c%d %s in ", thread == state.thread ? '*' : ' ', thread->id, thread_state_name(thread));
        trace_activation(activation_top(thread), stdout);
    }
    return false;
}

static bool do_thread(const char *argument) {
    Thread *thread = thread_find((int32_t)strtol(argument, NULL, 10));
    if (!thread) {
        puts("no such thread");
    }
    state.thread = thread ? thread : state.thread;
    return do_frame("0");
}

static void show_value(const char *name, Value value) {
    printf("%s: ", name);
    sbl_print_type(value.symbols, value.type, stdout);
    fputs(" = ", stdout);
    value_print(value, stdout);
    putchar('\n');
}

typedef struct {
    const SblVariables *variables;
    Ref base;
} Scope;

enum { LOCALS, ARGUMENTS, GLOBALS, SCOPE_COUNT };

static const Symbols *find_scopes(Scope scopes[SCOPE_COUNT]) {
    const Symbols *symbols = module_symbols(state.place.instance->module);
    const SblFunction *function = symbols ? sbl_function_at(symbols, state.place.pc) : NULL;
    if (!function) {
        puts("this module has no symbols; compile it with -g");
        return NULL;
    }
    scopes[LOCALS] = (Scope){&function->locals, state.place.frame->base};
    scopes[ARGUMENTS] = (Scope){&function->arguments, state.place.frame->base};
    scopes[GLOBALS] = (Scope){&symbols->globals, state.place.instance->data};
    return symbols;
}

static bool is_declared_yet(const SblVariable *variable) {
    return variable->span.start.line <= activation_source(state.place)->span.start.line;
}

static bool show_scopes(int first, int last) {
    Scope scopes[SCOPE_COUNT];
    const Symbols *symbols = find_scopes(scopes);
    for (int i = first; symbols && i >= last; i--) {
        VEC_EACH(variable, scopes[i].variables) {
            if (i != LOCALS || is_declared_yet(variable)) {
                show_value(variable->name, (Value){symbols, variable->type, scopes[i].base + variable->offset});
            }
        }
    }
    return false;
}

static bool do_locals(const char *argument) { return (void)argument, show_scopes(ARGUMENTS, LOCALS); }

static bool do_globals(const char *argument) { return (void)argument, show_scopes(GLOBALS, GLOBALS); }

// Of locals with one name, the last to be declared is meant.
static bool do_print(const char *argument) {
    Scope scopes[SCOPE_COUNT];
    const Symbols *symbols = find_scopes(scopes);
    size_t length = strcspn(argument, ".[");
    Value value = {0};
    for (int i = 0; symbols && i < SCOPE_COUNT && !value.type; i++) {
        VEC_EACH(variable, scopes[i].variables) {
            if (strlen(variable->name) == length && memcmp(variable->name, argument, length) == 0 &&
                (i != LOCALS || is_declared_yet(variable))) {
                value = (Value){symbols, variable->type, scopes[i].base + variable->offset};
            }
        }
    }
    if (value.type && value_select(&value, argument + length)) {
        show_value(argument, value);
    } else if (symbols) {
        printf("there is no %s here\n", argument);
    }
    return false;
}

static bool do_quit(const char *argument) {
    (void)argument;
    exit(EXIT_FAILURE);
}

static const struct {
    const char *name, *help;
    bool (*run)(const char *argument);
} commands[] = {
    {"break", "LINE, FILE:LINE or FUNCTION: stop there", do_break},
    {"continue", "run to a breakpoint", do_continue},
    {"delete", "N: remove a breakpoint", do_delete},
    {"frame", "N: select a call on the stack", do_frame},
    {"finish", "run until this function returns", do_finish},
    {"globals", "show the module's variables", do_globals},
    {"locals", "show the function's variables", do_locals},
    {"next", "run to the next line, over calls", do_next},
    {"print", "NAME, with any .field and [index]: show a value", do_print},
    {"quit", "end the program", do_quit},
    {"step", "run to the next line, into calls", do_step},
    {"stack", "show the thread's calls", do_stack},
    {"thread", "N: select a thread", do_thread},
    {"threads", "show all threads", do_threads},
};

static bool run_command(const char *line) {
    size_t length = strcspn(line, " ");
    for (size_t i = 0; i < COUNT_OF(commands) && length; i++) {
        if (strncmp(commands[i].name, line, length) == 0) {
            return commands[i].run(line + length + strspn(line + length, " "));
        }
    }
    for (size_t i = 0; i < COUNT_OF(commands) && length; i++) {
        printf("%-9s %s\n", commands[i].name, commands[i].help);
    }
    return false;
}

// A byte at a time, since the program reads the same input.
static bool read_line(char line[LINE_LIMIT]) {
    size_t length = 0;
    char c = 0;
    while (read(STDIN_FILENO, &c, 1) == 1 && c != '\n') {
        if (c != '\r' && length < LINE_LIMIT - 1) {
            line[length++] = c;
        }
    }
    line[length] = 0;
    return length || c == '\n';
}

// At the end of the input, the program runs on freely.
static void converse(void) {
    char line[LINE_LIMIT];
    state.thread = running;
    state.place = activation_top(running);
    show_place();
    do {
        fputs(isatty(STDIN_FILENO) ? "(debug) " : "", stdout);
        fflush(stdout);
        debug_is_on = read_line(line);
    } while (debug_is_on && !run_command(line));
    fflush(stdout);
}

// A line's code may be in pieces, as a loop's is. A breakpoint is on the start of each.
static bool is_hit(const Breakpoint *breakpoint, Activation place) {
    const Symbols *symbols = place.instance->module->symbols;
    const SblInstruction *source = &symbols->code.items[place.pc];
    if (breakpoint->line) {
        return source->span.start.line == breakpoint->line &&
               (place.pc == 0 || source[-1].span.start.line != breakpoint->line) &&
               strcmp(basename(file_of(place)), basename((const char *)breakpoint->name)) == 0;
    }
    const SblFunction *function = sbl_function_at(symbols, place.pc);
    return function && function->pc == (uint32_t)place.pc && strcmp(function->name, breakpoint->name) == 0;
}

static bool ends_step(Activation place, const SblInstruction *source) {
    ptrdiff_t depth = depth_of(running, place);
    if (state.stop != STOP_AT_LINE || running->id != state.stepping_thread || depth > state.deepest) {
        return false;
    }
    bool went_back = place.pc <= state.last_pc;
    state.last_pc = place.pc;
    return depth != state.start_depth || source->span.start.line != state.start_line || went_back;
}

void debug_before_instruction(void) {
    if (!debug_is_on) {
        return;
    }
    Activation place = activation_top(running);
    const SblInstruction *source = activation_source(place);
    bool stops = state.stop == STOP_ANYWHERE || (source && ends_step(place, source));
    for (int i = 0; source && i < state.breakpoint_count; i++) {
        if (state.breakpoints[i].is_set && is_hit(&state.breakpoints[i], place)) {
            printf("breakpoint %d: ", i + 1);
            stops = true;
        }
    }
    if (stops) {
        converse();
    }
}

void debug_after_exception(void) {
    if (debug_is_on && running->instance) {
        converse();
    }
}
