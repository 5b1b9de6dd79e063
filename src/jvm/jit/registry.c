// The list of compiled code, the objects that it refers to, and what makes it wrong.
#include "jvm/jit/compiled.h"

enum { ROOT_LIMIT = 1 << 20 };

static Compiled *all_compiled;
static Compiled *unfinished;
static Object **roots; // root 0 is null
static uint32_t root_count = 1;
static U32Vec unused_roots;

bool roots_start(void) {
    roots = vm_reserve_below(ROOT_LIMIT * sizeof *roots, INT32_MAX); // so that an instruction can hold an address
    code_cache.client.roots = (void **)roots;
    return roots;
}

Compiled *compiled_new(Method *method, uint32_t entry) {
    unfinished = vm_alloc(1, sizeof *unfinished);
    *unfinished = (Compiled){.method = method, .entry = entry};
    return unfinished;
}

uint32_t compiled_root(Compiled *compiled, Object *object) {
    VEC_EACH(root, &compiled->roots) {
        if (roots[*root] == object) {
            return *root;
        }
    }
    uint32_t root = unused_roots.count ? VEC_POP(&unused_roots) : root_count < ROOT_LIMIT ? root_count++ : 0;
    if (root) {
        roots[root] = object;
        LIST_PUSH(&compiled->roots, root);
    }
    return root;
}

void compiled_discard(Compiled *compiled) {
    VEC_EACH(root, &compiled->roots) {
        roots[*root] = NULL;
        LIST_PUSH(&unused_roots, *root);
    }
    if (compiled->code) {
        native_code_retire(compiled->code);
    }
    unfinished = unfinished == compiled ? NULL : unfinished;
    free(compiled->roots.items);
    free(compiled->methods.items);
    free(compiled->assumed.items);
    free(compiled);
}

Compiled *compiled_for(const Body *body, uint32_t entry) {
    Compiled *compiled = LOAD_ACQUIRE(body->compiled);
    while (compiled && compiled->entry != entry) {
        compiled = LOAD_ACQUIRE(compiled->next_in_body);
    }
    return compiled;
}

static void unlink_from_body(Compiled *compiled) {
    Compiled **link = &compiled->method->body->compiled;
    while (*link != compiled) {
        link = &(*link)->next_in_body;
    }
    STORE_RELEASE(*link, compiled->next_in_body);
    compiled->is_current = false;
}

void compiled_withdraw(Compiled *compiled) {
    Method *method = compiled->method;
    if (!compiled->is_current) {
        return;
    }
    unlink_from_body(compiled);
    if (compiled->entry == CALL_ENTRY) {
        method->body->calls_left = options.compile_threshold / 4 + 1;
        STORE_RELEASE(method->entry, &counting_stub);
        STORE_RELEASE(method->code, jit_interpreter_entry());
    }
}

static bool assumptions_hold(const Compiled *compiled) {
    VEC_EACH(method, &compiled->assumed) {
        if ((*method)->is_overridden) {
            return false;
        }
    }
    return true;
}

static void publish(Compiled *compiled) {
    Method *method = compiled->method;
    Compiled *old = compiled_for(method->body, compiled->entry);
    if (old) {
        unlink_from_body(old);
    }
    VEC_EACH(assumed, &compiled->assumed) {
        (*assumed)->is_relied_on = true;
    }
    compiled->code->owner = compiled;
    compiled->is_current = true;
    compiled->next = all_compiled;
    compiled->next_in_body = method->body->compiled;
    all_compiled = compiled;
    unfinished = NULL;
    STORE_RELEASE(method->body->compiled, compiled);
    if (compiled->entry == CALL_ENTRY) {
        STORE_RELEASE(method->code, (const void *)compiled->code->start);
        STORE_RELEASE(method->entry, &compiled_stub);
    }
}

bool compiled_install(Compiled *compiled) {
    vm_lock();
    bool is_right = assumptions_hold(compiled);
    if (is_right) {
        publish(compiled);
    }
    vm_unlock();
    return is_right;
}

// Visits the methods that the class overrides. Returns whether code relies on any.
static bool note_overridden(const Class *class, bool is_settled) {
    bool is_relied_on = false;
    for (uint32_t i = 0; class->super && i < class->super->vtable_count; i++) {
        Method *old = class->super->vtable[i];
        if (class->vtable[i] != old) {
            is_relied_on |= old->is_relied_on;
            old->is_overridden = true;
            old->is_relied_on &= !is_settled;
        }
    }
    return is_relied_on;
}

static void divert_if_wrong(Thread *thread, Activation activation) {
    if (((const Compiled *)activation.code->owner)->is_wrong) {
        divert(thread, activation);
    }
}

void jit_admit_class(Thread *t, Class *class) {
    vm_lock();
    bool is_relied_on = note_overridden(class, false);
    vm_unlock();
    if (!is_relied_on) {
        return;
    }
    world_stop(t);
    for (Compiled *compiled = all_compiled; compiled; compiled = compiled->next) {
        if (!compiled->is_wrong && !assumptions_hold(compiled)) {
            compiled->is_wrong = true;
            compiled_withdraw(compiled);
        }
    }
    each_activation(divert_if_wrong);
    note_overridden(class, true);
    world_resume();
}

void jit_visit_roots(void (*visit)(Object **)) {
    for (uint32_t i = 1; i < root_count; i++) {
        visit(&roots[i]);
    }
}

static void note_use(UNUSED Thread *thread, Activation activation) {
    ((Compiled *)activation.code->owner)->is_in_use = true;
}

static void mark_roots_of(const Compiled *compiled, void (*mark)(Object **)) {
    VEC_EACH(root, &compiled->roots) {
        mark(&roots[*root]);
    }
}

void jit_mark_code_in_use(void (*mark)(Object **)) {
    each_activation(note_use);
    for (const Compiled *compiled = all_compiled; compiled; compiled = compiled->next) {
        if (compiled->is_in_use) {
            mark_roots_of(compiled, mark);
        }
    }
    if (unfinished) {
        mark_roots_of(unfinished, mark);
    }
    mark_queued_methods(mark);
}

static void forget_unmarked_receivers(const Body *body) {
    for (const Insn *insn = body->insns; insn < body->insns + body->count; insn++) {
        VirtualCall *call = insn->op == OP_CALL_VIRTUAL || insn->op == OP_CALL_INTERFACE ? insn->pointer : NULL;
        for (uint32_t i = 0; call && i < RECEIVER_LIMIT; i++) {
            if (call->classes[i] && !class_decode(call->classes[i])->is_marked) {
                call->classes[i] = call->counts[i] = 0;
            }
        }
    }
}

static void sweep_profiles(void) {
    bool any_goes = false;
    for (const Class *class = all_classes; class && !any_goes; class = class->next) {
        any_goes = !class->is_marked;
    }
    for (const Class *class = all_classes; class && any_goes; class = class->next) {
        for (uint32_t i = 0; i < class->file.methods.count; i++) {
            if (class->methods[i].body) {
                forget_unmarked_receivers(class->methods[i].body);
            }
        }
    }
}

void jit_sweep(Object *(*survivor)(Object *)) {
    for (Compiled **link = &all_compiled; *link;) {
        Compiled *compiled = *link;
        VEC_EACH(root, &compiled->roots) {
            if (!survivor(roots[*root])) {
                compiled_withdraw(compiled);
            }
        }
        if (compiled->is_current || compiled->is_in_use) {
            compiled->is_in_use = false;
            link = &compiled->next;
        } else {
            *link = compiled->next;
            compiled_discard(compiled);
        }
    }
    sweep_profiles();
}
