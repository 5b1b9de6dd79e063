#include "classfile/print.h"

#include "classfile/instruction.h"

#include <ctype.h>
#include <inttypes.h>

static void print_text(Utf8 text, FILE *out) {
    for (uint32_t position = 0; position < text.length;) {
        uint16_t unit = modified_utf8_next(text, &position);
        if (unit == '"' || unit == '\\' || unit == '\n') {
            fprintf(out, "\\%c", unit == '\n' ? 'n' : unit);
        } else if (unit < ' ' || unit > '~') {
            fprintf(out, "\\u%04x", unit);
        } else {
            putc(unit, out);
        }
    }
}

static void print_after(const char *prefix, Utf8 text, FILE *out) {
    fputs(prefix, out);
    print_text(text, out);
}

static void print_number(ConstantTag tag, uint64_t bits, FILE *out) {
    union {
        uint32_t bits;
        float value;
    } narrow = {(uint32_t)bits};
    union {
        uint64_t bits;
        double value;
    } wide = {bits};
    if (tag == CONSTANT_INTEGER) {
        fprintf(out, "%" PRId32, (int32_t)bits);
    } else if (tag == CONSTANT_LONG) {
        fprintf(out, "%" PRId64 "L", (int64_t)bits);
    } else if (tag == CONSTANT_FLOAT) {
        fprintf(out, "%.9gF", narrow.value);
    } else {
        fprintf(out, "%.17gD", wide.value);
    }
}

static void print_reference(const ClassFile *file, uint32_t index, FILE *out) {
    ClassReference reference = class_reference(file, index);
    if (class_tag(file, index) >= CONSTANT_DYNAMIC) {
        fprintf(out, "bootstrap#%u", reference.owner);
    } else {
        print_text(class_text(file, reference.owner), out);
    }
    print_after(".", reference.name, out);
    print_after(":", reference.descriptor, out);
}

static void print_constant(const ClassFile *file, uint32_t index, FILE *out) {
    ConstantTag tag = class_tag(file, index);
    switch (tag) {
    case CONSTANT_INTEGER:
    case CONSTANT_FLOAT:
    case CONSTANT_LONG:
    case CONSTANT_DOUBLE: print_number(tag, class_number(file, index), out); break;
    case CONSTANT_STRING:
        print_after("\"", class_text(file, index), out);
        putc('"', out);
        break;
    case CONSTANT_CLASS:
    case CONSTANT_METHOD_TYPE: print_text(class_text(file, index), out); break;
    case CONSTANT_FIELD:
    case CONSTANT_METHOD:
    case CONSTANT_INTERFACE_METHOD:
    case CONSTANT_DYNAMIC:
    case CONSTANT_INVOKE_DYNAMIC: print_reference(file, index, out); break;
    case CONSTANT_METHOD_HANDLE:
        fprintf(out, "handle#%u ", class_handle(file, index).kind);
        print_reference(file, class_handle(file, index).member, out);
        break;
    default: fprintf(out, "#%u", index);
    }
}

static void print_operands(const ClassFile *file, const JvmInstruction *instruction, FILE *out) {
    JvmForm form = jvm_ops[instruction->op].form;
    int32_t operand = instruction->operand;
    if (form >= JFORM_CONSTANT8 && form <= JFORM_DIMENSIONS) {
        putc(' ', out);
        print_constant(file, (uint32_t)operand, out);
    } else if (instruction->op == JOP_NEWARRAY && operand >= JARRAY_BOOLEAN && operand <= JARRAY_LONG) {
        fprintf(out, " %c", JARRAY_LETTERS[operand - JARRAY_BOOLEAN]);
    } else if (form != JFORM_NONE && form != JFORM_OWN_LOCAL) {
        fprintf(out, form == JFORM_TABLE || form == JFORM_LOOKUP ? " default %d" : " %d", operand);
    }
    if (form == JFORM_IINC || form == JFORM_DIMENSIONS) {
        fprintf(out, ", %d", instruction->second);
    }
    for (uint32_t i = 0; i < instruction->case_count; i++) {
        JvmCase entry = jvm_case(instruction, i);
        fprintf(out, "\n             case %d -> %d", entry.key, (int32_t)entry.target);
    }
}

// The line that starts at each offset, plus one.
static uint32_t *lines_by_offset(Arena *arena, const ClassFile *file, const ClassCode *code) {
    uint32_t *lines = ARENA_ARRAY(arena, uint32_t, code->instructions.size);
    Bytes table;
    for (ClassAttributes rest = code->attributes; class_attributes_find(file, &rest, "LineNumberTable", &table);) {
        for (size_t i = 2; i < table.size; i += 4) {
            lines[load_be16(table.data + i)] = load_be16(table.data + i + 2) + 1U;
        }
    }
    return lines;
}

static void print_instructions(const ClassFile *file, const ClassCode *code, FILE *out) {
    Arena arena = {0};
    const uint32_t *lines = lines_by_offset(&arena, file, code);
    JvmInstruction instruction;
    for (uint32_t offset = 0; offset < code->instructions.size; offset += instruction.size) {
        fprintf(out, "%9u: ", offset);
        if (!jvm_decode(code->instructions, offset, &instruction)) {
            fprintf(out, "(no valid instruction starts with 0x%02x)\n", code->instructions.data[offset]);
            break;
        }
        for (const char *letter = jvm_ops[instruction.op].name; *letter; letter++) {
            putc(tolower(*letter), out);
        }
        print_operands(file, &instruction, out);
        if (lines[offset]) {
            fprintf(out, "  // line %u", lines[offset] - 1);
        }
        putc('\n', out);
    }
    arena_free(&arena);
}

static void print_code(const ClassFile *file, const ClassCode *code, FILE *out) {
    fprintf(out, "    %zu bytes, stack %u, locals %u\n", code->instructions.size, code->max_stack, code->max_locals);
    print_instructions(file, code, out);
    for (uint32_t i = 0; i < code->handler_count; i++) {
        ClassHandler handler = class_handler(code, i);
        print_after("    catch ", handler.exception_class ? class_text(file, handler.exception_class) : utf8_of("all"),
                    out);
        fprintf(out, " in %u..%u -> %u\n", handler.start, handler.end, handler.target);
    }
}

// Each names the flags from the lowest bit up.
static const char *const class_flags[16] = {"public",     [4] = "final", [10] = "abstract", [12] = "synthetic",
                                            "annotation", "enum",        "module"};
static const char *const field_flags[16] = {"public",         "private",   "protected",        "static",     "final",
                                            [6] = "volatile", "transient", [12] = "synthetic", [14] = "enum"};
static const char *const method_flags[16] = {"public", "private",         "protected", "static",
                                             "final",  "synchronized",    "bridge",    "varargs",
                                             "native", [10] = "abstract", "strict",    "synthetic"};

static void print_flags(uint32_t access, const char *const names[16], FILE *out) {
    for (uint32_t bit = 0; bit < 16; bit++) {
        if (access >> bit & 1 && names[bit]) {
            fprintf(out, "%s ", names[bit]);
        }
    }
}

static void print_member(const ClassFile *file, const ClassMember *member, const char *const flags[16], FILE *out) {
    fputs("  ", out);
    print_flags(member->access, flags, out);
    print_text(class_utf8(file, member->name), out);
    print_after(":", class_utf8(file, member->descriptor), out);
}

static void print_field(const ClassFile *file, const ClassMember *field, FILE *out) {
    print_member(file, field, field_flags, out);
    ClassAttributes attributes = field->attributes;
    Bytes value;
    if (field->access & ACC_STATIC && class_attributes_find(file, &attributes, "ConstantValue", &value)) {
        fputs(" = ", out);
        print_constant(file, load_be16(value.data), out);
    }
    putc('\n', out);
}

static void print_header(const ClassFile *file, FILE *out) {
    print_flags(file->access, class_flags, out);
    print_after(file->access & ACC_INTERFACE ? "interface " : "class ", class_text(file, file->this_class), out);
    if (file->super_class) {
        print_after(" extends ", class_text(file, file->super_class), out);
    }
    for (uint32_t i = 0; i < file->interface_count; i++) {
        print_after(i ? ", " : " implements ", class_text(file, class_interface(file, i)), out);
    }
    fprintf(out, "\n  version %u.%u, %u constants\n", file->major_version, file->minor_version, file->pool_count - 1);
    ClassAttributes attributes = file->attributes;
    for (ClassAttribute attribute; class_attributes_next(&attributes, &attribute);) {
        Utf8 name = class_utf8(file, attribute.name);
        print_after("  attribute ", name, out);
        if (utf8_is(name, "SourceFile")) {
            print_after(" ", class_utf8(file, load_be16(attribute.content.data)), out);
        }
        putc('\n', out);
    }
}

void class_print(const ClassFile *file, FILE *out) {
    print_header(file, out);
    for (uint32_t i = 0; i < file->fields.count; i++) {
        print_field(file, &file->fields.items[i], out);
    }
    for (uint32_t i = 0; i < file->methods.count; i++) {
        putc('\n', out);
        print_member(file, &file->methods.items[i], method_flags, out);
        putc('\n', out);
        ClassCode code;
        if (class_method_code(file, &file->methods.items[i], &code)) {
            print_code(file, &code, out);
        }
    }
}
