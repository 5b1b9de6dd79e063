// Generates calls.
#include "limbo/generate.h"

// A module, and a function's number in it.
typedef struct {
    Operand module, index;
} Callee;

static Decl *original(Decl *function) { return function->instance ? function->origin : function; }

static Callee find_callee(Node *function) {
    Decl *decl = original(function->decl);
    VEC_EACH(witness, &gen.witnesses) {
        if (witness->required == decl) {
            return (Callee){in_frame(witness->offset), in_frame(witness->offset + 4)};
        }
    }
    if (!function->left) {
        return (Callee){0};
    }
    return (Callee){gen_pointer(function->left), immediate(interface_of(function->left->type)->places[decl->offset])};
}

void gen_function_pair(Node *function, Operand to) {
    Callee callee = find_callee(function);
    if (callee.module.mode) {
        emit_two(DIS_MOVP, callee.module, to);
    } else {
        emit_two(DIS_SELF, NO_OPERAND, to);
    }
    emit_two(DIS_MOVW, callee.module.mode ? callee.index : immediate(~original(function->decl)->function->export),
             part_of(to, 4));
}

static Callee follow_reference(Operand reference) {
    Callee callee = {via(reference, 0), temporary(BASIC(INT))};
    emit_two(DIS_MOVW, via(reference, 4), callee.index);
    return callee;
}

// The caller describes the frame of a function with varargs.
static Operand varargs_frame(Node *arguments) {
    ByteWriter map = {.arena = unit.arena};
    uint32_t offset = DIS_FRAME_HEADER;
    EACH(argument, arguments) {
        offset = align_up(offset, type_alignment(argument->type));
        map_pointers(&map, argument->type, offset);
        offset += argument->type->size;
    }
    return immediate((int32_t)descriptor_new(align_up(offset, 8), &map));
}

static void pass_arguments(Node *node, const Operand *held, Operand frame) {
    uint32_t offset = DIS_FRAME_HEADER;
    EACH(argument, node->right) {
        offset = align_up(offset, type_alignment(argument->type));
        if (held->mode) {
            emit_move(argument->type, *held, via(frame, (int32_t)offset));
        } else {
            gen_into(argument, via(frame, (int32_t)offset), true);
        }
        offset += argument->type->size;
        held++;
    }
    EACH(witness, node->extra) {
        offset = align_up(offset, 4);
        gen_function_pair(witness, via(frame, (int32_t)offset));
        offset += 8;
    }
    if (offset >= DIS_SHORT_LIMIT) {
        report(node->span, "the arguments take more than 64 KiB");
    }
}

// Arguments that make calls are worked out before the frame is made, so only one frame is ever being filled.
void gen_call(Node *node, Operand result, bool spawns) {
    Node *function = node->left;
    bool is_named = function->kind == N_FUNCTION;
    if (is_named && function->extra && function->extra != node->right && function->extra->effects) {
        gen_effect(function->extra);
    }
    gen.span = node->span;
    gen.borrows = false;
    Operand reference = is_named                                                                 ? NO_OPERAND
                        : function->kind == N_VARIABLE && !(node->right && node->right->effects) ? gen_pointer(function)
                                                                                                 : gen_held(function);
    VEC(Operand) held = {0};
    EACH(argument, node->right) {
        Operand value = argument->effects & CALLS ? gen_held(argument) : NO_OPERAND;
        PUSH(&held, value);
    }
    Callee callee = is_named ? find_callee(function) : follow_reference(reference);
    Function *local = callee.module.mode ? NULL : original(function->decl)->function;
    Operand frame = temporary(BASIC(INT));
    if (without_ref(function->type)->is_varargs) {
        emit_two(DIS_FRAME, varargs_frame(node->right), frame);
    } else if (local) {
        emit_for_function(DIS_FRAME, local, frame);
    } else {
        emit(DIS_MFRAME, callee.module, callee.index, frame);
    }
    pass_arguments(node, held.items, frame);
    if (result.mode) {
        emit_two(DIS_LEA, result, via(frame, DIS_FRAME_RESULT));
    }
    if (local) {
        emit_for_function(spawns ? DIS_SPAWN : DIS_CALL, local, frame);
    } else {
        emit(spawns ? DIS_MSPAWN : DIS_MCALL, frame, callee.index, callee.module);
    }
}
