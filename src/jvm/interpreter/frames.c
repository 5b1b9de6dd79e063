// Interpreted frames, as the collector and exceptions see them.
#include "classfile/descriptor.h"
#include "jvm/class/resolve.h"
#include "jvm/interpreter/code.h"
#include "jvm/jit/jit.h"
#include "jvm/runtime/monitor.h"
#include "jvm/runtime/runtime.h"

static Slot *frame_end(const Frame *frame) {
    if (!frame->method) {
        return frame->slots;
    }
    return frame->slots + (frame_is_in_body(frame) ? frame->method->body->slot_count : frame->method->argument_slots);
}

Slot *frames_reserve(Thread *t) {
    if ((char *)__builtin_frame_address(0) < t->c_stack_limit) {
        throw_stack_overflow(t);
        return NULL;
    }
    // The gap has room for the arguments and two records, and the callee's entry checks the rest.
    return t->frame == t->stack_end ? t->stack : frame_end(t->frame);
}

static void visit_arguments(const Frame *frame, void (*visit)(Object **)) {
    Slot *slot = frame->slots;
    if (!method_is_static(frame->method)) {
        visit(&slot++->a);
    }
    for (const char *type = frame->method->descriptor_text + 1; *type != ')'; type = descriptor_next(type)) {
        if (type_of(type) == 'L') {
            visit(&slot->a);
        }
        slot += descriptor_slots(type);
    }
}

// From `limit` on, the slots are the callee's.
static void visit_body(const Frame *frame, const Slot *limit, void (*visit)(Object **)) {
    Body *body = frame->method->body;
    if (!body->ref_maps) {
        body->ref_maps = translate_ref_maps(frame->method);
    }
    const uint8_t *map = body->ref_maps + (size_t)(frame->pc - body->insns) * ((body->slot_count + 7) / 8);
    for (uint32_t i = 0; i < body->slot_count && frame->slots + i < limit; i++) {
        if (map[i / 8] >> (i % 8) & 1) {
            visit(&frame->slots[i].a);
        }
    }
}

void frames_visit(Thread *thread, void (*visit)(Object **)) {
    const Slot *limit = (const Slot *)thread->frame;
    for (const Frame *frame = thread->frame; frame < thread->stack_end; limit = frame++->slots) {
        if (frame_is_compiled(frame)) {
            jit_visit_frames(thread, frame, visit);
        }
        if (!frame->method) {
            continue;
        }
        Object *mirror = frame->method->owner->mirror.object; // keeps the class loaded
        visit(&mirror);
        if (frame_is_in_body(frame)) {
            visit_body(frame, limit, visit);
        } else {
            visit_arguments(frame, visit);
        }
    }
}

Class *handler_class(const Method *method, const Handler *handler) {
    Class *owner = method->owner;
    return !handler->class_index                            ? LOADED(Throwable)
           : handler->class_index == owner->file.this_class ? owner
                                                            : pool_peek(owner, handler->class_index);
}

// If the handler's class can't be resolved, that error replaces the exception.
static bool catches(Thread *t, Class *owner, const Handler *handler) {
    HANDLE_SCOPE(t);
    jobject exception = take_exception(t);
    Class *class = handler->class_index ? resolve_class(t, owner, handler->class_index) : LOADED(Throwable);
    throw_object(t, exception);
    return is_instance(t->exception, class);
}

static bool find_handler(Thread *t, Frame *frame) {
    const Body *body = frame->method->body;
    uint32_t index = (uint32_t)(frame->pc - body->insns);
    for (Handler *each = body->handlers; each && each < body->handlers + body->handler_count; each++) {
        if (index < each->start || index >= each->end) {
            continue;
        }
        // A callee has reused some of the operands, which the map still takes for references.
        memset(frame->slots + body->stack_start, 0, (body->slot_count - body->stack_start) * sizeof(Slot));
        if (LOAD_ORDERED(world_is_stopping)) { // a handler may loop with no backward jump
            become_safe(t);
            become_running(t);
        }
        if (catches(t, frame->method->owner, each)) {
            each->was_used = true;
            frame->pc = body->insns + each->target;
            frame->slots[body->stack_start].a = t->exception;
            t->exception = NULL;
            return true;
        }
    }
    return false;
}

void frames_unwind(Thread *t) {
    for (; t->frame->method; t->frame++) {
        Frame *frame = t->frame;
        if (!frame_is_in_body(frame)) {
            continue;
        }
        if (find_handler(t, frame)) {
            return;
        }
        if (frame->method->access & ACC_SYNCHRONIZED) {
            monitor_exit(t, frame->slots[frame->method->body->lock_slot].a);
        }
    }
}
