// Format checks on attributes (JVMS 4.7). Stack maps are left to the verifier, and annotations to reflection.
#include "base/vec.h"
#include "classfile/check.h"
#include "classfile/descriptor.h"
#include "classfile/names.h"

// A layout has a character for each 16-bit field:
//
//   u c t   text, a class, a name and type     U C T   the same, or 0
//   n       any number                         * +     a 16-bit or 8-bit count of repeats of the rest
static bool check_layout(ClassChecker *checker, ByteReader *reader, const char *layout) {
    bool repeats = *layout == '*' || *layout == '+';
    for (uint64_t count = repeats ? read_be(reader, *layout == '*' ? 2 : 1) : 1; count > 0 && !reader->overrun;
         count--) {
        for (const char *field = layout + repeats; *field; field++) {
            uint32_t value = (uint32_t)read_be(reader, 2);
            int kind = *field | ('a' - 'A');
            ConstantTag tag = kind == 'u' ? CONSTANT_UTF8 : kind == 'c' ? CONSTANT_CLASS : CONSTANT_NAME_AND_TYPE;
            if (kind != 'n' && (value || kind == *field) && !reader->overrun && !check_tag(checker, value, tag)) {
                return false;
            }
        }
    }
    return true;
}

static bool check_constant_value(ClassChecker *checker, ByteReader *reader) {
    Utf8 type = class_utf8(checker->file, checker->member->descriptor);
    static const ConstantTag tags[] = {[ITEM_INT] = CONSTANT_INTEGER,
                                       [ITEM_FLOAT] = CONSTANT_FLOAT,
                                       [ITEM_LONG] = CONSTANT_LONG,
                                       [ITEM_DOUBLE] = CONSTANT_DOUBLE,
                                       [ITEM_OBJECT] = CONSTANT_STRING};
    if (!(checker->member->access & ACC_STATIC)) {
        reader->position = reader->bytes.size; // it is ignored
        return true;
    }
    FrameItem item = descriptor_item(type.text);
    if (item == ITEM_OBJECT && !utf8_is(type, "Ljava/lang/String;")) {
        return FAIL(checker->error, "a field of type %.*s can't have a constant value", UTF8_ARGS(type));
    }
    return check_tag(checker, (uint32_t)read_be(reader, 2), tags[item]);
}

// A local variable's range, name and slot.
static uint64_t variable_key(const uint8_t *entry) {
    return (uint64_t)load_be32(entry) << 32 | (uint32_t)load_be16(entry + 4) << 16 | load_be16(entry + 8);
}

// Each variable is described once, and each generic type belongs to one of them.
static bool check_variables_match(ClassChecker *checker) {
    IntMap variables = {0};
    IntMap types = {0};
    Bytes table;
    for (ClassAttributes rest = checker->code.attributes;
         class_attributes_find(checker->file, &rest, "LocalVariableTable", &table);) {
        for (size_t i = 2; i < table.size; i += VARIABLE_SIZE) {
            if (!check_is_new(checker, &variables, variable_key(table.data + i))) {
                return FAIL(checker->error, "a local variable is described twice");
            }
        }
    }
    for (ClassAttributes rest = checker->code.attributes;
         variables.count && class_attributes_find(checker->file, &rest, "LocalVariableTypeTable", &table);) {
        for (size_t i = 2; i < table.size; i += VARIABLE_SIZE) {
            uint64_t key = variable_key(table.data + i);
            if (int_map_get(&variables, key) == MAP_ABSENT || !check_is_new(checker, &types, key)) {
                return FAIL(checker->error, "a generic type has no local variable of its own");
            }
        }
    }
    return true;
}

static bool check_code(ClassChecker *checker, ByteReader *reader) {
    const ClassCode *code = &checker->code;
    checker->code = class_code_read(reader);
    size_t size = code->instructions.size;
    if (reader->overrun) {
        return true; // the caller reports it
    }
    if (size == 0 || size > CLASS_LIMIT) {
        return FAIL(checker->error, "a method can't have %zu bytes of code", size);
    }
    for (uint32_t i = 0; i < code->handler_count; i++) {
        ClassHandler handler = class_handler(code, i);
        if (handler.start >= handler.end || handler.end > size || handler.target >= size) {
            return FAIL(checker->error, "an exception handler's range or target is outside its method");
        }
        if (handler.exception_class && !check_tag(checker, handler.exception_class, CONSTANT_CLASS)) {
            return false;
        }
    }
    return check_attributes(checker, code->attributes, OWNER_CODE) &&
           (checker->file->major_version < JAVA_5 || check_variables_match(checker));
}

static bool check_lines(ClassChecker *checker, ByteReader *reader) {
    for (size_t i = 2; i < reader->bytes.size; i += 4) {
        if (load_be16(reader->bytes.data + i) >= checker->code.instructions.size) {
            return FAIL(checker->error, "a line starts outside its method");
        }
    }
    return true;
}

static bool check_variable_table(ClassChecker *checker, Bytes table, bool has_descriptors) {
    for (size_t i = 2; i < table.size; i += VARIABLE_SIZE) {
        const uint8_t *entry = table.data + i;
        uint32_t start = load_be16(entry);
        Utf8 type = class_utf8(checker->file, load_be16(entry + 6));
        if (!is_field_name(class_utf8(checker->file, load_be16(entry + 4))) ||
            (has_descriptors && !is_field_descriptor(type))) {
            return FAIL(checker->error, "a local variable has a malformed name or descriptor");
        }
        size_t size = checker->code.instructions.size;
        uint32_t slots = has_descriptors ? descriptor_slots(type.text) : 1;
        if (start >= size || start + load_be16(entry + 2) > size ||
            load_be16(entry + 8) + slots > checker->code.max_locals) {
            return FAIL(checker->error, "a local variable's range or slot is outside its method");
        }
    }
    return true;
}

static bool check_variables(ClassChecker *checker, ByteReader *reader) {
    return check_variable_table(checker, reader->bytes, true);
}

static bool check_variable_types(ClassChecker *checker, ByteReader *reader) {
    return check_variable_table(checker, reader->bytes, false);
}

static bool check_inner_classes(ClassChecker *checker, ByteReader *reader) {
    const ClassFile *file = checker->file;
    IntMap seen = {0};
    for (size_t i = 2; i < reader->bytes.size; i += 8) {
        const uint8_t *entry = reader->bytes.data + i;
        uint32_t outer = load_be16(entry + 2);
        if (load_be16(entry) == outer || (outer && class_text(file, outer).text[0] == '[')) {
            return FAIL(checker->error, "a class is nested in itself or in an array");
        }
        if (!check_class_access(checker, load_be16(entry + 6))) {
            return false;
        }
        if (file->major_version >= JAVA_5 &&
            !check_is_new(checker, &seen, (uint64_t)load_be32(entry) << 32 | load_be32(entry + 4))) {
            return FAIL(checker->error, "an inner class is listed twice");
        }
    }
    return true;
}

static bool is_loadable(ConstantTag tag) {
    return (tag >= CONSTANT_INTEGER && tag <= CONSTANT_STRING) ||
           (tag >= CONSTANT_METHOD_HANDLE && tag <= CONSTANT_DYNAMIC);
}

static bool check_bootstrap_methods(ClassChecker *checker, ByteReader *reader) {
    checker->bootstrap_count = (uint32_t)read_be(reader, 2);
    for (uint32_t i = 0; i < checker->bootstrap_count; i++) {
        if (!check_tag(checker, (uint32_t)read_be(reader, 2), CONSTANT_METHOD_HANDLE)) {
            return false;
        }
        for (uint64_t count = read_be(reader, 2); count > 0; count--) {
            if (!is_loadable(class_tag(checker->file, (uint32_t)read_be(reader, 2)))) {
                return FAIL(checker->error, "bootstrap method %u has an argument that can't be loaded", i);
            }
        }
    }
    return true;
}

static bool check_record(ClassChecker *checker, ByteReader *reader) {
    for (uint64_t count = read_be(reader, 2); count > 0; count--) {
        uint32_t name = (uint32_t)read_be(reader, 2);
        if (!check_field_signature(checker, name, (uint32_t)read_be(reader, 2)) ||
            !check_attributes(checker, class_attributes_read(reader), OWNER_COMPONENT)) {
            return false;
        }
    }
    return true;
}

static bool check_not_final(ClassChecker *checker, ByteReader *reader) {
    (void)reader;
    return !(checker->file->access & ACC_FINAL) || FAIL(checker->error, "a final class can't permit subclasses");
}

typedef struct {
    const char *name;
    uint8_t owners;
    uint8_t first_version;
    enum { ONCE, MANY, EXCLUDES_PREVIOUS } occurs; // the last is once, and never beside the rule above it
    const char *layout;
    // Gets a reader at the end of the content if there is a layout, or at its start. With neither, anything goes.
    bool (*check)(ClassChecker *checker, ByteReader *reader);
} Rule;

enum { DECLARATIONS = OWNER_CLASS | OWNER_FIELD | OWNER_METHOD, ANNOTATED = DECLARATIONS | OWNER_COMPONENT };

// The commonest come first.
static const Rule rules[] = {
    {"Code", OWNER_METHOD, JAVA_1, ONCE, NULL, check_code},
    {"LineNumberTable", OWNER_CODE, JAVA_1, MANY, "*nn", check_lines},
    {"LocalVariableTable", OWNER_CODE, JAVA_1, MANY, "*nnuun", check_variables},
    {"StackMapTable", OWNER_CODE, JAVA_6, ONCE, NULL, NULL},
    {"LocalVariableTypeTable", OWNER_CODE, JAVA_5, MANY, "*nnuun", check_variable_types},
    {"Signature", ANNOTATED, JAVA_5, ONCE, "u", NULL},
    {"Exceptions", OWNER_METHOD, JAVA_1, MANY, "*c", NULL},
    {"ConstantValue", OWNER_FIELD, JAVA_1, ONCE, NULL, check_constant_value},
    {"SourceFile", OWNER_CLASS, JAVA_1, ONCE, "u", NULL},
    {"InnerClasses", OWNER_CLASS, JAVA_1, ONCE, "*cCUn", check_inner_classes},
    {"NestHost", OWNER_CLASS, JAVA_11, ONCE, "c", NULL},
    {"NestMembers", OWNER_CLASS, JAVA_11, EXCLUDES_PREVIOUS, "*c", NULL},
    {"EnclosingMethod", OWNER_CLASS, JAVA_5, ONCE, "cT", NULL},
    {"BootstrapMethods", OWNER_CLASS, JAVA_7, ONCE, NULL, check_bootstrap_methods},
    {"MethodParameters", OWNER_METHOD, JAVA_1, ONCE, "+nn", NULL},
    {"Record", OWNER_CLASS, JAVA_16, ONCE, NULL, check_record},
    {"PermittedSubclasses", OWNER_CLASS, JAVA_17, ONCE, "*c", check_not_final},
    {"Deprecated", DECLARATIONS, JAVA_1, MANY, "", NULL},
    {"Synthetic", DECLARATIONS, JAVA_1, MANY, "", NULL},
    {"SourceDebugExtension", OWNER_CLASS, JAVA_1, ONCE, NULL, NULL},
    {"AnnotationDefault", OWNER_METHOD, JAVA_5, ONCE, NULL, NULL},
    {"RuntimeVisibleAnnotations", ANNOTATED, JAVA_5, ONCE, NULL, NULL},
    {"RuntimeInvisibleAnnotations", ANNOTATED, JAVA_5, ONCE, NULL, NULL},
    {"RuntimeVisibleTypeAnnotations", ANNOTATED, JAVA_5, ONCE, NULL, NULL},
    {"RuntimeInvisibleTypeAnnotations", ANNOTATED, JAVA_5, ONCE, NULL, NULL},
    {"RuntimeVisibleParameterAnnotations", OWNER_METHOD, JAVA_5, ONCE, NULL, NULL},
    {"RuntimeInvisibleParameterAnnotations", OWNER_METHOD, JAVA_5, ONCE, NULL, NULL},
};

static const Rule *find_rule(const ClassFile *file, Utf8 name, AttributeOwner owner) {
    for (const Rule *rule = rules; rule < rules + COUNT_OF(rules); rule++) {
        if (rule->owners & owner && file->major_version >= rule->first_version && utf8_is(name, rule->name)) {
            return rule;
        }
    }
    return NULL;
}

static bool check_ended(ClassChecker *checker, const ByteReader *reader, const Rule *rule) {
    return (!reader->overrun && !reader_remaining(reader)) ||
           FAIL(checker->error, "a %s attribute has the wrong length", rule->name);
}

static bool check_content(ClassChecker *checker, const Rule *rule, Bytes content) {
    ByteReader reader = {.bytes = content};
    if (rule->layout && !(check_layout(checker, &reader, rule->layout) && check_ended(checker, &reader, rule))) {
        return false;
    }
    return !rule->check || (rule->check(checker, &reader) && check_ended(checker, &reader, rule));
}

bool check_attributes(ClassChecker *checker, ClassAttributes attributes, AttributeOwner owner) {
    _Static_assert(COUNT_OF(rules) <= 32, "a bit for each rule");
    uint32_t seen = 0;
    for (ClassAttribute attribute; class_attributes_next(&attributes, &attribute);) {
        if (!check_tag(checker, attribute.name, CONSTANT_UTF8)) {
            return false;
        }
        const Rule *rule = find_rule(checker->file, class_utf8(checker->file, attribute.name), owner);
        if (!rule) {
            continue;
        }
        uint32_t bit = 1U << (rule - rules - (rule->occurs == EXCLUDES_PREVIOUS));
        if (seen & bit && rule->occurs != MANY) {
            return FAIL(checker->error, "a %s attribute repeats or contradicts another", rule->name);
        }
        seen |= bit;
        if (!check_content(checker, rule, attribute.content)) {
            return false;
        }
    }
    return true;
}
