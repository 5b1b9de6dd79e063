// Format checks on a class's header, fields and methods (JVMS 4.1, 4.5 and 4.6).
#include "classfile/check.h"

#include "classfile/descriptor.h"

enum { VISIBILITY = ACC_PUBLIC | ACC_PRIVATE | ACC_PROTECTED };

// Flags mean nothing in files from before their time.
static uint32_t since(const ClassFile *file, uint32_t version, uint32_t flags) {
    return file->major_version >= version ? flags : 0;
}

static bool has_all(uint32_t access, uint32_t flags) { return (access & flags) == flags; }

static bool has_two_visibilities(uint32_t access) { return __builtin_popcount(access & VISIBILITY) > 1; }

bool check_class_access(ClassChecker *checker, uint32_t access) {
    const ClassFile *file = checker->file;
    uint32_t banned = since(file, JAVA_5, ACC_ANNOTATION) | (access & ACC_ABSTRACT ? ACC_FINAL : 0);
    uint32_t needed = 0;
    if (access & ACC_INTERFACE) {
        banned = ACC_FINAL | since(file, JAVA_5, ACC_SUPER | ACC_ENUM);
        needed = since(file, JAVA_6, ACC_ABSTRACT);
    }
    if (access & since(file, JAVA_9, ACC_MODULE)) {
        return FAIL(checker->error, "a class can't have the flag ACC_MODULE");
    }
    return (has_all(access, needed) && !(access & banned)) ||
           FAIL(checker->error, "a class can't have the flags 0x%x", access);
}

static bool is_field_access(const ClassFile *file, uint32_t access) {
    if (file->access & ACC_INTERFACE) {
        uint32_t banned = ACC_PRIVATE | ACC_PROTECTED | ACC_VOLATILE | ACC_TRANSIENT | since(file, JAVA_5, ACC_ENUM);
        return has_all(access, ACC_PUBLIC | ACC_STATIC | ACC_FINAL) && !(access & banned);
    }
    return !has_two_visibilities(access) && !has_all(access, ACC_FINAL | ACC_VOLATILE);
}

static bool is_method_access(const ClassFile *file, uint32_t access, Utf8 name) {
    if (utf8_is(name, "<clinit>")) {
        return access == ACC_STATIC;
    }
    bool is_constructor = utf8_is(name, "<init>");
    uint32_t banned = 0;
    if (access & ACC_ABSTRACT) {
        uint32_t strict = file->major_version < JAVA_17 ? ACC_STRICT : 0;
        banned = ACC_PRIVATE | ACC_STATIC | ACC_FINAL | ACC_NATIVE | since(file, JAVA_5, ACC_SYNCHRONIZED | strict);
    }
    if (file->access & ACC_INTERFACE) {
        banned |= ACC_FINAL | ACC_NATIVE | since(file, JAVA_5, ACC_PROTECTED | ACC_SYNCHRONIZED);
        bool suits = file->major_version >= JAVA_8 ? !(access & ACC_PUBLIC) != !(access & ACC_PRIVATE)
                                                   : has_all(access, ACC_PUBLIC | ACC_ABSTRACT);
        return suits && !is_constructor && !(access & banned);
    }
    if (is_constructor) {
        banned =
            ACC_STATIC | ACC_FINAL | ACC_SYNCHRONIZED | ACC_NATIVE | ACC_ABSTRACT | since(file, JAVA_5, ACC_BRIDGE);
    }
    return !has_two_visibilities(access) && !(access & banned);
}

static bool fail_member(ClassChecker *checker, const char *problem) {
    Utf8 name = class_utf8(checker->file, checker->member->name);
    return FAIL(checker->error, "%.*s %s", UTF8_ARGS(name), problem);
}

static bool check_field(ClassChecker *checker, const ClassMember *field) {
    return check_field_signature(checker, field->name, field->descriptor) &&
           (is_field_access(checker->file, field->access) ||
            fail_member(checker, "has flags that don't go together")) &&
           check_attributes(checker, field->attributes, OWNER_FIELD);
}

static bool check_method(ClassChecker *checker, const ClassMember *method) {
    const ClassFile *file = checker->file;
    if (!check_method_signature(checker, method->name, method->descriptor)) {
        return false;
    }
    uint32_t access = class_method_access(file, method);
    if (!is_method_access(file, access, class_utf8(file, method->name))) {
        return fail_member(checker, "has flags that don't go together");
    }
    checker->code = (ClassCode){0};
    if (!check_attributes(checker, method->attributes, OWNER_METHOD)) {
        return false;
    }
    bool has_code = checker->code.instructions.size != 0;
    if (has_code == ((access & (ACC_ABSTRACT | ACC_NATIVE)) != 0)) {
        return fail_member(checker, has_code ? "is abstract or native, but has code" : "has no code");
    }
    const char *result = NULL;
    uint32_t slots =
        descriptor_parameter_slots(class_utf8(file, method->descriptor).text, &result) + !(access & ACC_STATIC);
    return (slots <= PARAMETER_LIMIT && (!has_code || slots <= checker->code.max_locals)) ||
           fail_member(checker, "has too many parameters");
}

// A number that is the same for equal texts, even if the pool holds them twice.
static uint32_t text_id(ClassChecker *checker, uint32_t index) {
    Utf8 text = class_utf8(checker->file, index);
    uint32_t id = string_map_get(&checker->texts, text.text, text.length);
    if (id == MAP_ABSENT) {
        string_map_put(&checker->arena, &checker->texts, text.text, text.length, id = index);
    }
    return id;
}

bool check_is_new(ClassChecker *checker, IntMap *seen, uint64_t key) {
    uint32_t count = seen->count;
    int_map_put(&checker->arena, seen, key, 0);
    return seen->count > count;
}

static bool check_members(ClassChecker *checker, ClassMembers members,
                          bool (*check)(ClassChecker *, const ClassMember *)) {
    IntMap seen = {0};
    for (uint32_t i = 0; i < members.count; i++) {
        const ClassMember *member = checker->member = &members.items[i];
        if (!check(checker, member)) {
            return false;
        }
        uint64_t key = (uint64_t)text_id(checker, member->name) << 32 | text_id(checker, member->descriptor);
        if (!check_is_new(checker, &seen, key)) {
            return fail_member(checker, "is declared twice");
        }
    }
    return true;
}

static bool check_class_name(ClassChecker *checker, uint32_t index) {
    return check_tag(checker, index, CONSTANT_CLASS) &&
           (class_text(checker->file, index).text[0] != '[' ||
            FAIL(checker->error, "constant %u names an array where a class is needed", index));
}

static bool check_super_class(ClassChecker *checker) {
    const ClassFile *file = checker->file;
    if (!file->super_class) {
        return utf8_is(class_text(file, file->this_class), OBJECT_CLASS) ||
               FAIL(checker->error, "the class has no superclass");
    }
    return check_class_name(checker, file->super_class) &&
           (!(file->access & ACC_INTERFACE) || utf8_is(class_text(file, file->super_class), OBJECT_CLASS) ||
            FAIL(checker->error, "an interface's superclass must be Object"));
}

static bool check_interfaces(ClassChecker *checker) {
    const ClassFile *file = checker->file;
    IntMap seen = {0};
    for (uint32_t i = 0; i < file->interface_count; i++) {
        uint32_t index = class_interface(file, i);
        if (!check_class_name(checker, index)) {
            return false;
        }
        if (!check_is_new(checker, &seen, text_id(checker, class_link(file, index, 0)))) {
            return FAIL(checker->error, "an interface is listed twice");
        }
    }
    return true;
}

static bool check_header(ClassChecker *checker) {
    const ClassFile *file = checker->file;
    if (!check_class_name(checker, file->this_class)) {
        return false;
    }
    if (file->access & since(file, JAVA_9, ACC_MODULE)) {
        return (file->access == ACC_MODULE && utf8_is(class_text(file, file->this_class), "module-info") &&
                !file->super_class && !file->interface_count && !file->fields.count && !file->methods.count) ||
               FAIL(checker->error, "a file with the flag ACC_MODULE can't also declare a class");
    }
    return check_class_access(checker, file->access) && check_super_class(checker) && check_interfaces(checker);
}

bool class_check(const ClassFile *file, Error *error) {
    ClassChecker checker = {.file = file, .error = error};
    bool valid = check_pool(&checker) && check_header(&checker) && check_members(&checker, file->fields, check_field) &&
                 check_members(&checker, file->methods, check_method) &&
                 check_attributes(&checker, file->attributes, OWNER_CLASS) && check_bootstrap_uses(&checker);
    arena_free(&checker.arena);
    return valid;
}
