// Format checks on the constant pool (JVMS 4.4).
#include "classfile/check.h"
#include "classfile/names.h"

bool check_tag(ClassChecker *checker, uint32_t index, ConstantTag tag) {
    return class_tag(checker->file, index) == tag ||
           FAIL(checker->error, "constant %u is missing or of the wrong kind", index);
}

static bool check_text(ClassChecker *checker, uint32_t index, bool (*is_valid)(Utf8), const char *what) {
    return check_tag(checker, index, CONSTANT_UTF8) &&
           (is_valid(class_utf8(checker->file, index)) ||
            FAIL(checker->error, "constant %u is not a valid %s", index, what));
}

bool check_field_signature(ClassChecker *checker, uint32_t name, uint32_t descriptor) {
    return check_text(checker, name, is_field_name, "field name") &&
           check_text(checker, descriptor, is_field_descriptor, "field descriptor");
}

bool check_method_signature(ClassChecker *checker, uint32_t name, uint32_t descriptor) {
    if (!check_text(checker, name, is_method_name, "method name") ||
        !check_text(checker, descriptor, is_method_descriptor, "method descriptor")) {
        return false;
    }
    Utf8 method = class_utf8(checker->file, name);
    Utf8 type = class_utf8(checker->file, descriptor);
    bool takes_nothing = utf8_is(method, "<clinit>") && checker->file->major_version >= JAVA_7;
    if (takes_nothing ? !utf8_is(type, "()V") : method.text[0] == '<' && type.text[type.length - 1] != 'V') {
        return FAIL(checker->error, "%.*s can't have the descriptor %.*s", UTF8_ARGS(method), UTF8_ARGS(type));
    }
    return true;
}

static bool describes_method(Utf8 descriptor) { return descriptor.length && descriptor.text[0] == '('; }

static uint32_t first_version(ConstantTag tag) {
    if (tag < CONSTANT_METHOD_HANDLE) {
        return JAVA_1;
    }
    return tag == CONSTANT_DYNAMIC ? JAVA_11 : tag >= CONSTANT_MODULE ? JAVA_9 : JAVA_7;
}

// Text, and the constants that refer only to text.
static bool check_simple(ClassChecker *checker, uint32_t index) {
    const ClassFile *file = checker->file;
    ConstantTag tag = class_tag(file, index);
    if (file->major_version < first_version(tag) || (tag >= CONSTANT_MODULE && !(file->access & ACC_MODULE))) {
        return FAIL(checker->error, "constant %u has the tag %u, which this class file may not use", index, tag);
    }
    switch (tag) {
    case CONSTANT_UTF8:
        return modified_utf8_is_valid(class_utf8(file, index), file->major_version < JAVA_1_4) ||
               FAIL(checker->error, "constant %u is not valid modified UTF-8", index);
    case CONSTANT_CLASS: return check_text(checker, class_link(file, index, 0), is_class_name, "class name");
    case CONSTANT_METHOD_TYPE:
        return check_text(checker, class_link(file, index, 0), is_method_descriptor, "method descriptor");
    case CONSTANT_STRING:
    case CONSTANT_MODULE:
    case CONSTANT_PACKAGE: return check_tag(checker, class_link(file, index, 0), CONSTANT_UTF8);
    case CONSTANT_NAME_AND_TYPE: {
        uint32_t descriptor = class_link(file, index, 1);
        bool is_method = class_tag(file, descriptor) == CONSTANT_UTF8 && describes_method(class_utf8(file, descriptor));
        return (is_method ? check_method_signature : check_field_signature)(checker, class_link(file, index, 0),
                                                                            descriptor);
    }
    default: return true;
    }
}

static bool is_member(ConstantTag tag) { return tag >= CONSTANT_FIELD && tag <= CONSTANT_INTERFACE_METHOD; }

static bool is_dynamic(ConstantTag tag) { return tag == CONSTANT_DYNAMIC || tag == CONSTANT_INVOKE_DYNAMIC; }

static bool check_reference(ClassChecker *checker, uint32_t index) {
    const ClassFile *file = checker->file;
    ConstantTag tag = class_tag(file, index);
    if (!is_member(tag) && !is_dynamic(tag)) {
        return true;
    }
    if ((is_member(tag) && !check_tag(checker, class_link(file, index, 0), CONSTANT_CLASS)) ||
        !check_tag(checker, class_link(file, index, 1), CONSTANT_NAME_AND_TYPE)) {
        return false;
    }
    ClassReference reference = class_reference(file, index);
    if (describes_method(reference.descriptor) == (tag == CONSTANT_FIELD || tag == CONSTANT_DYNAMIC)) {
        return FAIL(checker->error, "constant %u has the wrong kind of descriptor", index);
    }
    return tag != CONSTANT_METHOD || !utf8_is(reference.name, "<clinit>") ||
           FAIL(checker->error, "constant %u refers to <clinit>", index);
}

static bool handle_accepts(const ClassFile *file, HandleKind kind, ConstantTag tag) {
    switch (kind) {
    case HANDLE_INVOKE_VIRTUAL:
    case HANDLE_NEW: return tag == CONSTANT_METHOD;
    case HANDLE_INVOKE_STATIC:
    case HANDLE_INVOKE_SPECIAL:
        return tag == CONSTANT_METHOD || (tag == CONSTANT_INTERFACE_METHOD && file->major_version >= JAVA_8);
    case HANDLE_INVOKE_INTERFACE: return tag == CONSTANT_INTERFACE_METHOD;
    default: return kind >= HANDLE_GET_FIELD && kind <= HANDLE_PUT_STATIC && tag == CONSTANT_FIELD;
    }
}

static bool check_handle(ClassChecker *checker, uint32_t index) {
    const ClassFile *file = checker->file;
    if (class_tag(file, index) != CONSTANT_METHOD_HANDLE) {
        return true;
    }
    ClassHandle handle = class_handle(file, index);
    return (handle_accepts(file, handle.kind, class_tag(file, handle.member)) &&
            (handle.kind <= HANDLE_PUT_STATIC ||
             utf8_is(class_reference(file, handle.member).name, "<init>") == (handle.kind == HANDLE_NEW))) ||
           FAIL(checker->error, "method handle %u doesn't suit its member", index);
}

static bool check_bootstrap_use(ClassChecker *checker, uint32_t index) {
    return !is_dynamic(class_tag(checker->file, index)) ||
           class_link(checker->file, index, 0) < checker->bootstrap_count ||
           FAIL(checker->error, "constant %u has no bootstrap method", index);
}

static bool check_each(ClassChecker *checker, bool (*check)(ClassChecker *, uint32_t)) {
    for (uint32_t index = 1; index < checker->file->pool_count; index++) {
        if (!check(checker, index)) {
            return false;
        }
    }
    return true;
}

// Each round reads through the constants that the one before it has checked.
bool check_pool(ClassChecker *checker) {
    return check_each(checker, check_simple) && check_each(checker, check_reference) &&
           check_each(checker, check_handle);
}

bool check_bootstrap_uses(ClassChecker *checker) { return check_each(checker, check_bootstrap_use); }
