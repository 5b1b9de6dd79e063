// Generates statements and functions.
#include "limbo/generate.h"

#include <stdlib.h>

enum { GUARD_LIMIT = 1 << 12 };

// A variable that goes out of scope lets go of any file, channel or module at once.
static void leave_scope(const Node *statement) {
    bool has_many = statement->kind == N_BLOCK;
    for (Decl *decl = has_many || statement->kind == N_PICK ? statement->decl : NULL; decl;
         decl = has_many ? decl->next : NULL) {
        if (decl->kind == D_LOCAL && type_has_resources(decl->type)) {
            emit_clear(decl->type, variable_operand(decl));
        }
    }
}

static void gen_within(Node *node, void (*generate)(Node *)) {
    Within within = {gen.within, node, target_new(), target_new()};
    gen.within = &within;
    generate(node);
    gen.within = within.outer;
    leave_scope(node);
}

static void gen_statements(Node *block) {
    EACH(statement, block->right) { gen_statement(statement); }
}

static void gen_jump(Node *node) {
    const Within *within = gen.within;
    for (; within->statement != node->extra; within = within->outer) {
        leave_scope(within->statement);
    }
    emit_jump(node->op == T_BREAK ? within->end : within->again);
}

static void gen_condition(Node *condition, bool sense, Target *target) {
    gen.statement++;
    if (condition) {
        gen_branch(condition, sense, target);
    } else if (sense) {
        emit_jump(target);
    }
}

// The condition is at the bottom, and for the first time round, again at the top.
static void gen_loop(Node *node) {
    Target *top = target_new();
    if (node->extra) {
        gen_effect(node->extra);
    }
    if (node->kind == N_FOR) {
        gen_condition(node->left, false, gen.within->end);
    }
    target_place(top);
    gen.loop_depth++;
    gen_statement(node->body);
    gen.loop_depth--;
    target_place(gen.within->again);
    gen.span = node->span;
    if (node->right) {
        gen_statement(node->right);
    }
    gen_condition(node->left, true, top);
    target_place(gen.within->end);
}

static void gen_if(Node *node) {
    Target *otherwise = target_new(), *end = target_new();
    gen_branch(node->left, false, otherwise);
    gen_statement(node->body);
    if (node->extra) {
        emit_jump(end);
    }
    target_place(otherwise);
    if (node->extra) {
        gen_statement(node->extra);
    }
    target_place(end);
}

static bool is_prefix(const Label *guard) {
    return guard->low->name->length && guard->low->name->text[guard->low->name->length - 1] == '*';
}

// A handler's label is the name to match, and then the guard as it was written.
static bool is_declared(const Label *guard) { return guard->high->kind == N_EXCEPTION; }

// Declared exceptions, then whole strings, then prefixes from the longest, since the first that matches wins.
static int compare_guards(const void *a, const void *b) {
    const Label *left = a, *right = b;
    int order = (is_declared(right) - is_declared(left)) * 2 + is_prefix(left) - is_prefix(right);
    order = order ? order : (int)right->low->name->length - (int)left->low->name->length;
    return order ? order : (int)(left->high->span.start - right->high->span.start);
}

static void gen_try(Node *node) {
    Labels *labels = node->labels;
    DisHandler handler = {.start = (int32_t)gen.module->code.count, .offset = node->decl->offset};
    Target *end = gen.within->end;
    int32_t *starts = ARENA_ARRAY(unit.arena, int32_t, labels->arm_count), *start = starts;
    gen_statement(node->body);
    handler.end = (int32_t)gen.module->code.count;
    EACH(arm, node->right) {
        emit_jump(end);
        gen.is_reachable = true;
        gen.span = arm->span;
        *start++ = (int32_t)gen.module->code.count;
        gen_statement(arm->body);
    }
    target_place(end);
    if (labels->ranges.count > GUARD_LIMIT) {
        report(node->span, "a handler may have at most %d guards", GUARD_LIMIT);
    }
    if (labels->ranges.count) {
        qsort(labels->ranges.items, labels->ranges.count, sizeof(Label), compare_guards);
    }
    VEC_EACH(guard, &labels->ranges) {
        PUSH(&handler.guards, (DisGuard){guard->low->name->text, starts[guard->arm]});
        handler.declared_count += is_declared(guard);
    }
    handler.default_pc = labels->wild_arm >= 0 ? starts[labels->wild_arm] : -1;
    PUSH(&gen.module->handlers, handler);
    PUSH(&gen.guarded, node->body);
}

// A new frame's pointers are nil already.
static void gen_declarations(Node *node) {
    EACH(variable, node->right) {
        if (gen.loop_depth || !is_pointer(variable->type)) {
            emit_move(variable->type, zero_operand(variable->type), variable_operand(variable->decl));
        }
    }
    if (node->left) {
        gen_effect(node->left);
    }
}

static void gen_return(Node *value) {
    if (value && value->type->kind == TY_NONE) {
        gen_effect(value);
    } else if (value) {
        gen_into(value, via(in_frame(DIS_FRAME_RESULT), 0), false);
    }
    emit_two(DIS_RET, NO_OPERAND, NO_OPERAND);
}

void gen_statement(Node *node) {
    if (!gen.is_reachable) {
        return;
    }
    uint32_t mark = temporaries_mark();
    gen.span = node->kind == N_BLOCK ? gen.span : node->span;
    gen.statement++;
    switch (node->kind) {
    case N_BLOCK: gen_within(node, gen_statements); break;
    case N_FOR:
    case N_DO: gen_within(node, gen_loop); break;
    case N_CASE:
    case N_PICK:
    case N_ALT: gen_within(node, gen_choice); break;
    case N_DECLARATIONS: gen_declarations(node); break;
    case N_IF: gen_if(node); break;
    case N_TRY: gen_within(node, gen_try); break;
    case N_JUMP: gen_jump(node); break;
    case N_RETURN: gen_return(node->left); break;
    case N_SPAWN: gen_call(node->left, NO_OPERAND, true); break;
    case N_RAISE: emit_two(DIS_RAISE, gen_value(node->left), NO_OPERAND); break;
    case N_EXIT: emit_two(DIS_EXIT, NO_OPERAND, NO_OPERAND); break;
    default: gen_effect(node);
    }
    temporaries_release(mark);
}

static void add_witnesses(Decl *parameters) {
    EACH(parameter, parameters) {
        EACH(required, parameter->type->members) {
            PUSH(&gen.witnesses, (Witness){required, frame_allocate(BASIC(NIL))});
            frame_allocate(BASIC(INT));
        }
    }
}

// The arguments, then the functions that come with type arguments, then the locals.
static void lay_out_frame(Function *function) {
    Decl **local = function->locals.items;
    gen.frame_size = DIS_FRAME_HEADER;
    EACH(argument, function->type->members) { (*local++)->offset = frame_allocate(argument->type); }
    add_witnesses(function->type->parameters);
    add_witnesses(function->decl->owner ? function->decl->owner->type->parameters : NULL);
    for (; local && local < function->locals.items + function->locals.count; local++) {
        (*local)->offset = frame_allocate((*local)->type);
    }
}

// With a block, only what an exception within it must clear: the temporaries, and its own variables.
static int32_t describe_frame(const Node *block) {
    ByteWriter map = {.arena = unit.arena};
    VEC_EACH(slot, &gen.temporaries) {
        map_pointers(&map, slot->type, slot->offset);
    }
    VEC_EACH(local, &gen.function->locals) {
        if (!block || ((*local)->span.start >= block->span.start && (*local)->span.start < block->span.end)) {
            map_pointers(&map, (*local)->type, (*local)->offset);
        }
    }
    for (uint32_t i = 0; !block && i < gen.witnesses.count; i++) {
        map_pointers(&map, BASIC(NIL), gen.witnesses.items[i].offset);
    }
    return block && !map.size ? -1 : (int32_t)descriptor_new(align_up(gen.frame_size, 8), &map);
}

void gen_function(Function *function) {
    Node *body = function->syntax->body;
    gen.function = function;
    gen.temporaries.count = gen.witnesses.count = gen.guarded.count = 0;
    gen.is_reachable = true;
    function->pc = gen.module->code.count;
    lay_out_frame(function);
    gen_statements(body);
    gen.span = (Span){body->span.end - 1, body->span.end};
    gen.statement++;
    // Programs keep unfinished functions that nothing uses.
    if (gen.is_reachable && (function->decl->is_called || function->is_exported) &&
        function->type->element->kind != TY_NONE) {
        report(gen.span, "'%s' can reach its end without returning %s", function->decl->name->text,
               type_text(function->type->element));
    }
    gen_return(NULL);
    if (gen.frame_size >= DIS_SHORT_LIMIT) {
        report(function->syntax->span, "the variables of '%s' take more than 64 KiB", function->decl->name->text);
    }
    function->frame_type = describe_frame(NULL);
    for (uint32_t i = 0; i < gen.guarded.count; i++) {
        gen.module->handlers.items[gen.module->handlers.count - gen.guarded.count + i].clear_type =
            describe_frame(gen.guarded.items[i]);
    }
}
