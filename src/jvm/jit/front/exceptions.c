// Throwing and catching. Only the handlers that the interpreter has used are built; for others the code leaves.
#include "ir/cfg.h"
#include "jvm/jit/front/graph.h"

static bool covers(const Scope *scope, const Handler *handler) {
    return scope->index >= handler->start && scope->index < handler->end;
}

static bool is_built(const Scope *scope, const Handler *handler) {
    const Outline *outline = scope->outline;
    return ir_edge_index(&outline->stretches.items[scope->stretch].catchers, outline->stretch_at[handler->target]) !=
           IR_NOT_FOUND;
}

bool may_catch_here(const Graph *g) {
    for (const Scope *scope = g->scope; scope; scope = scope->caller) {
        const Body *body = scope->outline->body;
        for (uint32_t i = 0; i < body->handler_count; i++) {
            if (covers(scope, &body->handlers[i]) && is_built(scope, &body->handlers[i])) {
                return true;
            }
        }
    }
    return false;
}

static void enter_handler(Graph *g, Scope *scope, const Handler *handler, IrValue exception) {
    Scope *thrower = g->scope;
    IrValue *bottom = &scope->slots[scope->outline->body->stack_start];
    IrValue operand = *bottom;
    *bottom = exception;
    g->scope = scope;
    go_to(g, handler->target);
    g->scope = thrower;
    *bottom = operand;
}

// Returns false if the rest of the search must be left to the interpreter.
static bool try_handlers(Graph *g, Scope *scope, IrValue exception) {
    const Body *body = scope->outline->body;
    for (uint32_t i = 0; i < body->handler_count; i++) {
        const Handler *handler = &body->handlers[i];
        if (!covers(scope, handler)) {
            continue;
        }
        Class *class = handler_class(scope->method, handler);
        if (!class || !is_built(scope, handler)) {
            return false;
        }
        Test matches = test_of(
            IR_NE, handler->class_index ? test_instance(g, exception, class, false) : int_value(g, 1), int_value(g, 0));
        Path other = fork_unless(g, matches, 0.7F);
        enter_handler(g, scope, handler, exception);
        resume(g, other);
    }
    return !(scope->method->access & ACC_SYNCHRONIZED);
}

static NativeWord raise_exception(void *context, const NativeWord *args) {
    ((Thread *)context)->exception = (Object *)(uintptr_t)args[0];
    return 0;
}

void throw_value(Graph *g, IrValue exception, Moment moment) {
    for (Scope *scope = g->scope; scope && try_handlers(g, scope, exception);) {
        scope = scope->caller;
    }
    call_routine(g, "raise_exception", raise_exception, moment, IR_VOID, &exception, 1);
    ir_unreachable(&g->b);
    g->is_dead = true;
}

void catch_from_call(Graph *g) {
    IrAccess access = {.offset = offsetof(Thread, exception), .alias = IR_ALIAS_ALL};
    IrValue exception = read_fresh(g, IR_REF, g->thread_pointer, offsetof(Thread, exception));
    Path returned = fork_unless(g, test_of(IR_NE, exception, null_value(g)), 0.1F);
    ir_write_memory(&g->b, IR_FULL, g->thread_pointer, int_value(g, 0), access, null_value(g));
    fact_of(g, exception)->is_not_null = true;
    throw_value(g, exception, AT_CALL);
    resume(g, returned);
}
