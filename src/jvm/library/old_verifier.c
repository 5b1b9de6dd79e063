// What libverify asks about a class. A method is named by its position, and a constant by its index.
#include "jvm/class/loader.h"
#include "jvm/class/resolve.h"
#include "jvm/library/reflection.h"
#include "jvm/runtime/runtime.h"

#define QUERY(type, name, expression)                                                                                  \
    JNIEXPORT type JVM_##name(JNIEnv *env, jclass mirror, UNUSED jint index) {                                         \
        ENTER(env);                                                                                                    \
        const Class *class = class_from(mirror);                                                                       \
        UNUSED const ClassFile *file = &class->file;                                                                   \
        return (expression);                                                                                           \
    }

// For JVM_ReleaseUTF.
static const char *copy(Utf8 text) { return vm_string(text.text, text.length); }

JNIEXPORT void JVM_ReleaseUTF(const char *text) { free((void *)text); }

static ClassCode code_of(const Class *class, jint index) {
    ClassCode code = {0};
    class_method_code(&class->file, &class->file.methods.items[index], &code);
    return code;
}

static Bytes exceptions_of(const Class *class, jint index) {
    return class_attribute(class, class->file.methods.items[index].attributes, "Exceptions");
}

// The first four take no index, and ignore whatever is in its place.
QUERY(const char *, GetClassNameUTF, copy(utf8_of(class->name)))
QUERY(jint, GetClassCPEntriesCount, (jint)file->pool_count)
QUERY(jint, GetClassFieldsCount, (jint)file->fields.count)
QUERY(jint, GetClassMethodsCount, (jint)file->methods.count)
QUERY(jint, GetFieldIxModifiers, class->fields[index].access &FIELD_MODIFIERS)
QUERY(jint, GetMethodIxModifiers, class->methods[index].access &METHOD_MODIFIERS)
QUERY(jint, GetMethodIxArgsSize, class->methods[index].argument_slots)
QUERY(jint, GetMethodIxLocalsCount, code_of(class, index).max_locals)
QUERY(jint, GetMethodIxMaxStack, code_of(class, index).max_stack)
QUERY(jint, GetMethodIxByteCodeLength, (jint)code_of(class, index).instructions.size)
QUERY(jint, GetMethodIxExceptionTableLength, (jint)code_of(class, index).handler_count)
QUERY(jint, GetMethodIxExceptionsCount,
      exceptions_of(class, index).data ? load_be16(exceptions_of(class, index).data) : 0)
QUERY(jboolean, IsConstructorIx, method_is_constructor(&class->methods[index]))
QUERY(jboolean, IsVMGeneratedMethodIx, false)
QUERY(const char *, GetMethodIxNameUTF, copy(method_name(&class->methods[index])))
QUERY(const char *, GetMethodIxSignatureUTF, copy(method_descriptor(&class->methods[index])))
QUERY(const char *, GetCPClassNameUTF, copy(class_text(file, index)))
QUERY(const char *, GetCPFieldSignatureUTF, copy(class_reference(file, index).descriptor))
QUERY(const char *, GetCPFieldClassNameUTF, copy(class_text(file, class_link(file, index, 0))))
QUERY(const char *, GetCPMethodNameUTF, copy(class_reference(file, index).name))
QUERY(const char *, GetCPMethodSignatureUTF, copy(class_reference(file, index).descriptor))
QUERY(const char *, GetCPMethodClassNameUTF, copy(class_text(file, class_link(file, index, 0))))

JNIEXPORT void JVM_GetClassCPTypes(JNIEnv *env, jclass mirror, unsigned char *tags) {
    ENTER(env);
    const ClassFile *file = &class_from(mirror)->file;
    for (uint32_t i = 0; i < file->pool_count; i++) {
        tags[i] = class_tag(file, i);
    }
}

JNIEXPORT void JVM_GetMethodIxByteCode(JNIEnv *env, jclass mirror, jint index, unsigned char *out) {
    ENTER(env);
    Bytes code = code_of(class_from(mirror), index).instructions;
    memcpy(out, code.data, code.size);
}

JNIEXPORT void JVM_GetMethodIxExceptionIndexes(JNIEnv *env, jclass mirror, jint index, unsigned short *out) {
    ENTER(env);
    Bytes list = exceptions_of(class_from(mirror), index);
    for (size_t at = 2; at < list.size; at += 2) {
        *out++ = load_be16(list.data + at);
    }
}

JNIEXPORT void JVM_GetMethodIxExceptionTableEntry(JNIEnv *env, jclass mirror, jint index, jint position, jint out[4]) {
    ENTER(env);
    ClassCode code = code_of(class_from(mirror), index);
    ClassHandler handler = class_handler(&code, position);
    memcpy(out, (jint[]){handler.start, handler.end, handler.target, handler.exception_class}, 4 * sizeof *out);
}

// The flags of the member that a constant names, if `holder` declares it; otherwise -1.
static jint member_modifiers(JNIEnv *env, jclass mirror, jint index, jclass holder) {
    ENTER(env);
    const ClassFile *file = &class_from(holder)->file;
    ClassReference reference = class_reference(&class_from(mirror)->file, index);
    const ClassMember *member = class_find_member(
        file, reference.descriptor.text[0] == '(' ? file->methods : file->fields, reference.name, reference.descriptor);
    return member ? member->access : -1;
}

JNIEXPORT jint JVM_GetCPFieldModifiers(JNIEnv *env, jclass mirror, jint index, jclass holder) {
    return member_modifiers(env, mirror, index, holder);
}

JNIEXPORT jint JVM_GetCPMethodModifiers(JNIEnv *env, jclass mirror, jint index, jclass holder) {
    return member_modifiers(env, mirror, index, holder);
}

JNIEXPORT jboolean JVM_IsSameClassPackage(JNIEnv *env, jclass a, jclass b) {
    ENTER(env);
    return class_same_package(class_from(a), class_from(b));
}
