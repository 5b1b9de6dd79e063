// Assembles one method.
//
// Frames are simple. A method has one list of local types: its parameters, then what code_declare_local adds. These
// must all hold a value of their type at each jump, label and instruction that a handler covers. Any other slot is
// scratch, and holds nothing after a label. The stack is empty at jumps and labels, but for a handler's exception.
// In a constructor, labels come after the call to the superclass's.
//
// A method joins its class only in code_finish. To throw one away, free its arena; pool_rewind takes back its
// constants.
#pragma once

#include "classfile/opcodes.h"
#include "classfile/writer.h"

typedef struct Code Code;
typedef uint32_t CodeLabel;

// Allocates only in `arena`, which may be freed after code_finish. Here and below, strings need not outlive the call.
Code *code_new(Arena *arena, ClassWriter *writer, uint32_t access, const char *name, const char *descriptor);
// Adds the method to its class. Returns false, and adds no method, if it or one of its jumps is too long for the
// format.
bool code_finish(Code *code) __attribute__((warn_unused_result));

// The bytes of instructions so far, and so the offset of the next.
uint32_t code_size(const Code *code);
// Whether control can reach the next instruction without a new label.
bool code_is_reachable(const Code *code);
// max_stack and max_locals follow from the instructions. This raises the first to at least `slots`.
void code_reserve_stack(Code *code, uint32_t slots);

// Both return the next free slot. The first takes a field descriptor, such as "I" or "[B".
uint32_t code_declare_local(Code *code, const char *descriptor);
uint32_t code_scratch_local(Code *code, JvmType type);

// An instruction without operands.
void code_op(Code *code, JvmOp op);

// Constants, each in its shortest form.
void code_int(Code *code, int32_t value);
void code_long(Code *code, int64_t value);
void code_float(Code *code, uint32_t bits);
void code_double(Code *code, uint64_t bits);
void code_string(Code *code, const char *text);
// Loads a one-slot constant of the writer's pool, as from pool_latin1_string or pool_class.
void code_ldc(Code *code, uint32_t index);

// Any slot may be used: one past those handed out above is scratch.
void code_load(Code *code, JvmType type, uint32_t slot);
void code_store(Code *code, JvmType type, uint32_t slot);
void code_iinc(Code *code, uint32_t slot, int16_t increment);

// getstatic, putstatic, getfield or putfield.
void code_field(Code *code, JvmOp op, const char *owner, const char *name, const char *descriptor);
// invokeinterface, or invokestatic, invokevirtual or invokespecial on a class.
void code_invoke(Code *code, JvmOp op, const char *owner, const char *name, const char *descriptor);
// new, anewarray, checkcast or instanceof.
void code_class_op(Code *code, JvmOp op, const char *class_name);
void code_newarray(Code *code, JvmArrayType type);

// Labels are numbered from 0, in the order they are made.
CodeLabel code_label(Code *code);
void code_bind(Code *code, CodeLabel label);
// Starts a handler, with an exception of this class on the stack. Nothing may jump or fall into it.
void code_bind_handler(Code *code, CodeLabel label, const char *exception_class);
// goto or any conditional jump.
void code_jump(Code *code, JvmOp op, CodeLabel target);
// Pops an int. The keys ascend, as signed numbers.
void code_switch(Code *code, const int32_t *keys, const CodeLabel *targets, uint32_t count, CodeLabel otherwise);
// Sends exceptions of a class (or all, if null) to `handler`. The range is given by code_size, and may be empty.
// Where ranges overlap, the first wins.
void code_catch(Code *code, uint32_t start, uint32_t end, CodeLabel handler, const char *exception_class);

// Gives the following instructions a line number.
void code_line(Code *code, uint16_t line);
