// Takes the verifier through each method of a class, in one pass over its code.
#include "classfile/verify_internal.h"

void verify_error(Verifier *verifier, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const char *cause = arena_vprintf(&verifier->arena, format, args);
    va_end(args);
    const ClassFile *file = verifier->file;
    Utf8 class_name = class_text(file, file->this_class);
    if (!verifier->method) {
        error_set(verifier->error, "%.*s: %s", UTF8_ARGS(class_name), cause);
        return;
    }
    error_set(verifier->error, "%.*s.%.*s%.*s at %u: %s", UTF8_ARGS(class_name),
              UTF8_ARGS(class_utf8(file, verifier->method->name)),
              UTF8_ARGS(class_utf8(file, verifier->method->descriptor)), verifier->instruction.offset, cause);
}

static bool find_instructions(Verifier *verifier) {
    Bytes code = verifier->code.instructions;
    verifier->starts = bitset_new(&verifier->method_arena, (uint32_t)code.size + 1);
    for (uint32_t offset = 0; offset < code.size; offset += verifier->instruction.size) {
        verifier->instruction.offset = offset;
        if (!jvm_decode(code, offset, &verifier->instruction)) {
            return REFUSE(verifier, "the instruction is unknown or cut short");
        }
        bitset_add(verifier->starts, offset);
    }
    bitset_add(verifier->starts, (uint32_t)code.size);
    return true;
}

static bool check_range(Verifier *verifier, uint32_t start, uint32_t end, const char *what) {
    verifier->instruction.offset = start;
    return (bitset_has(verifier->starts, start) && bitset_has(verifier->starts, end)) ||
           REFUSE_FORMAT(verifier, "the range of %s splits an instruction", what);
}

static bool check_handlers(Verifier *verifier) {
    for (uint32_t i = 0; i < verifier->code.handler_count; i++) {
        ClassHandler handler = class_handler(&verifier->code, i);
        SlotType type = verifier->throwable_type;
        if (!check_range(verifier, handler.start, handler.end, "a handler") ||
            !check_range(verifier, handler.target, handler.target, "a handler's code") ||
            (handler.exception_class && !type_of_constant(verifier, handler.exception_class, &type))) {
            return false;
        }
        if (!type_is_assignable(verifier, type, verifier->throwable_type)) {
            return REFUSE(verifier, "a handler catches %.*s, which can't be thrown",
                          UTF8_ARGS(type_name(verifier, type)));
        }
    }
    return true;
}

static bool check_variables(Verifier *verifier) {
    Bytes table;
    for (ClassAttributes rest = verifier->code.attributes;
         class_attributes_find(verifier->file, &rest, "LocalVariableTable", &table);) {
        for (size_t i = 2; i < table.size; i += VARIABLE_SIZE) {
            uint32_t start = load_be16(table.data + i);
            if (!check_range(verifier, start, start + load_be16(table.data + i + 2), "a local variable")) {
                return false;
            }
        }
    }
    return true;
}

static bool verify_instructions(Verifier *verifier) {
    Bytes code = verifier->code.instructions;
    bool falls_in = true;
    for (uint32_t offset = 0; offset < code.size; offset += verifier->instruction.size) {
        jvm_decode(code, offset, &verifier->instruction);
        const StackMapFrame *frame = verifier->frames[offset];
        if (frame) {
            if (falls_in && !frames_check_flow(verifier, offset)) {
                return false;
            }
            frames_enter(verifier, frame);
        } else if (!falls_in) {
            return REFUSE(verifier, "there is no frame after a jump, return or throw");
        }
        if (!frames_check_handlers(verifier) || !verify_instruction(verifier)) {
            return false;
        }
        falls_in = jvm_op_falls_through(verifier->instruction.op);
    }
    return !falls_in || REFUSE(verifier, "control runs off the end of the code");
}

static bool verify_method(Verifier *verifier, const ClassMember *method) {
    if (!class_method_code(verifier->file, method, &verifier->code)) {
        return true;
    }
    verifier->method = method;
    verifier->locals = ARENA_ARRAY(&verifier->method_arena, SlotType, verifier->code.max_locals);
    verifier->local_count = 0;
    verifier->stack = ARENA_ARRAY(&verifier->method_arena, SlotType, verifier->code.max_stack);
    bool valid = find_instructions(verifier) && check_handlers(verifier) && check_variables(verifier) &&
                 frames_read(verifier) && verify_instructions(verifier);
    arena_free(&verifier->method_arena);
    return valid;
}

Verification class_verify_kind(const ClassFile *file, const ClassFinder *finder, Error *error) {
    if (file->major_version < JAVA_6) {
        error_set(error, "a class of version %u has no stack maps to check types with", file->major_version);
        return ILL_TYPED;
    }
    Verifier verifier = {.file = file, .finder = finder, .error = error};
    verifier.this_type = type_of_name(&verifier, class_text(file, file->this_class));
    verifier.object_type = type_of_name(&verifier, utf8_of(OBJECT_CLASS));
    verifier.throwable_type = type_of_name(&verifier, utf8_of(THROWABLE_CLASS));
    bool valid = verify_inheritance(&verifier);
    for (uint32_t i = 0; valid && i < file->methods.count; i++) {
        valid = verify_method(&verifier, &file->methods.items[i]);
    }
    arena_free(&verifier.arena);
    return valid ? VERIFIED : verifier.is_malformed ? MALFORMED : ILL_TYPED;
}

bool class_verify(const ClassFile *file, const ClassFinder *finder, Error *error) {
    return class_verify_kind(file, finder, error) == VERIFIED;
}

bool class_verify_bytes(Bytes bytes, Error *error) {
    Arena arena = {0};
    ClassFile file;
    bool valid = class_read(&file, &arena, bytes, error) && class_verify(&file, NULL, error);
    arena_free(&arena);
    return valid;
}
