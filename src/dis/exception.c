#include "dis/exception.h"

#include "dis/scheduler.h"
#include "dis/text.h"
#include "dis/trace.h"

static Ref out_of_memory; // made beforehand

void exceptions_start(void) { out_of_memory = string_from_c(OUT_OF_MEMORY); }

_Noreturn void raise_error(const char *text) {
    thread_hold(strcmp(text, OUT_OF_MEMORY) == 0 ? retain(out_of_memory) : string_from_c(text));
    scheduler_unwind();
}

_Noreturn void raise_value(Ref value) {
    if (!value) {
        raise_error(NIL_DEREFERENCE);
    }
    thread_hold(retain(value));
    scheduler_unwind();
}

static Ref name_string(Ref value) { return header_of(value)->kind == KIND_STRING ? value : *word_at(value); }

const char *exception_name(Ref value) { return string_to_c(name_string(value)); }

static bool matches(const char *pattern, const char *name) {
    size_t length = strlen(pattern);
    return length && pattern[length - 1] == '*' ? strncmp(pattern, name, length - 1) == 0 : strcmp(pattern, name) == 0;
}

static int32_t guard_for(const DisHandler *handler, const char *name, bool is_declared) {
    for (uint32_t i = 0; i < handler->guards.count; i++) {
        if ((i < handler->declared_count) == is_declared && matches(handler->guards.items[i].pattern, name)) {
            return handler->guards.items[i].pc;
        }
    }
    return handler->default_pc;
}

static void enter_handler(const Activation *place, const DisHandler *handler, int32_t pc, Ref value) {
    const Module *module = place->instance->module;
    while (running->top != place->frame) {
        frame_pop(running);
    }
    if (handler->clear_type >= 0) {
        clear_fields(at(place->frame->base), &shapes[module->types[handler->clear_type]]);
    }
    assign(at(place->frame->base + handler->offset), value);
    give(&running->held, 0);
    running->pc = &module->code[pc];
}

// A declared exception keeps its values as far as the caller of the function that raised it. Then it is its name.
bool exception_deliver(void) {
    Ref value = running->held;
    const char *name = exception_name(value);
    int depth = 0;
    for (Activation place = activation_top(running); place.frame; place = activation_caller(place), depth++) {
        value = depth == 2 ? name_string(value) : value;
        VEC_EACH(handler, &place.instance->module->file.handlers) {
            bool covers = place.pc >= handler->start && place.pc < handler->end;
            int32_t pc = covers ? guard_for(handler, name, value != name_string(value)) : -1;
            if (pc >= 0) {
                enter_handler(&place, handler, pc, value);
                return true;
            }
        }
    }
    return false;
}
