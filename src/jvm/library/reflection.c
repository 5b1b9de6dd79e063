// The functions behind java.lang.reflect's fields, methods, constructors and record components.
//
// Like the other files of this folder, it has functions of jvm.h, which the JDK's native libraries link to.
#include "jvm/library/reflection.h"

#include "classfile/descriptor.h"
#include "jvm/class/loader.h"
#include "jvm/class/resolve.h"
#include "jvm/heap/heap.h"
#include "jvm/runtime/runtime.h"

#define CLASS "Ljava/lang/Class;"
#define STRING "Ljava/lang/String;"

jarray attribute_bytes(Thread *t, const Class *class, ClassAttributes attributes, const char *name) {
    return byte_array_of(t, class_attribute(class, attributes, name));
}

jstring attribute_text(Thread *t, const Class *class, ClassAttributes attributes, const char *name) {
    Bytes content = class_attribute(class, attributes, name);
    return content.data ? string_from_utf8(t, class_utf8(&class->file, load_be16(content.data))) : NULL;
}

void set_named_ref(jobject object, const char *name, jobject value) {
    if (object) {
        set_ref(object, field_offset(class_of(object->object), name), value);
    }
}

Method *method_from_reflection(const Object *executable) {
    bool is_method = class_of(executable) == LOADED(Method);
    const Class *class = mirror_class(ref_at(executable, is_method ? offsets.Method_clazz : offsets.Constructor_clazz));
    return &class->methods[AT(const int32_t, executable, is_method ? offsets.Method_slot : offsets.Constructor_slot)];
}

Field *field_from_reflection(const Object *field) {
    return &mirror_class(ref_at(field, offsets.Field_clazz))->fields[AT(const int32_t, field, offsets.Field_slot)];
}

static jarray exception_mirrors(Thread *t, const Method *method) {
    Bytes list = class_attribute(method->owner, method_member(method)->attributes, "Exceptions");
    int32_t count = list.data ? load_be16(list.data) : 0;
    jarray mirrors = object_array_new(t, LOADED(Class), count);
    for (int32_t i = 0; i < count; i++) {
        set_element(mirrors, i, mirror_of(t, resolve_class(t, method->owner, load_be16(list.data + 2 + 2 * i))));
    }
    return mirrors;
}

jobject reflect_method(Thread *t, Method *method) {
    Cell *mark = t->handles_next;
    Class *class = method->owner;
    ClassAttributes attributes = method_member(method)->attributes;
    jint slot = (jint)(method - class->methods);
    jint modifiers = method->access & METHOD_MODIFIERS;
    jarray parameters = parameter_mirrors(t, class->loader, method->descriptor_text);
    jarray exceptions = exception_mirrors(t, method);
    jstring signature = attribute_text(t, class, attributes, "Signature");
    jarray annotations = attribute_bytes(t, class, attributes, "RuntimeVisibleAnnotations");
    jarray parameter_annotations = attribute_bytes(t, class, attributes, "RuntimeVisibleParameterAnnotations");
    if (method_is_constructor(method)) {
        return handles_keep(t, mark,
                            construct(t, KNOWN(t, Constructor), "(" CLASS "[" CLASS "[" CLASS "II" STRING "[B[B)V",
                                      &class->mirror, parameters, exceptions, modifiers, slot, signature, annotations,
                                      parameter_annotations));
    }
    const char *result_type = NULL;
    descriptor_parameter_slots(method->descriptor_text, &result_type);
    jclass result = mirror_of(t, class_for_type(t, class->loader, result_type));
    jstring name = string_interned(t, method_name(method));
    jarray default_value = attribute_bytes(t, class, attributes, "AnnotationDefault");
    return handles_keep(t, mark,
                        construct(t, KNOWN(t, Method),
                                  "(" CLASS STRING "[" CLASS CLASS "[" CLASS "II" STRING "[B[B[B)V", &class->mirror,
                                  name, parameters, result, exceptions, modifiers, slot, signature, annotations,
                                  parameter_annotations, default_value));
}

jobject reflect_field(Thread *t, Field *field) {
    Cell *mark = t->handles_next;
    Class *class = field->owner;
    jstring name = string_interned(t, field_name(field));
    jclass type = mirror_of(t, class_for_type(t, class->loader, field_descriptor(field).text));
    jstring signature = attribute_text(t, class, field->member->attributes, "Signature");
    jarray annotations = attribute_bytes(t, class, field->member->attributes, "RuntimeVisibleAnnotations");
    return handles_keep(t, mark,
                        construct(t, KNOWN(t, Field), "(" CLASS STRING CLASS "IZI" STRING "[B)V", &class->mirror, name,
                                  type, field->access & FIELD_MODIFIERS, field_is_trusted_final(field),
                                  (jint)(field - class->fields), signature, annotations));
}

static bool is_listed(const Class *class, KnownClass kind, uint32_t index, bool public_only) {
    if (kind == KNOWN_Field) {
        return !public_only || class->fields[index].access & ACC_PUBLIC;
    }
    const Method *method = &class->methods[index];
    return (!public_only || method->access & ACC_PUBLIC) &&
           (kind == KNOWN_Method ? method->name_text[0] != '<' : method_is_constructor(method));
}

static jobjectArray declared_members(JNIEnv *env, jclass mirror, KnownClass kind, bool public_only) {
    ENTER(env);
    Class *class = class_from(mirror);
    uint32_t total = kind == KNOWN_Field ? class->file.fields.count : class->file.methods.count;
    int32_t count = 0;
    for (uint32_t i = 0; i < total; i++) {
        count += is_listed(class, kind, i, public_only);
    }
    jarray members = class_ensure_linked(t, class) ? object_array_new(t, known_class(t, kind), count) : NULL;
    for (uint32_t i = 0, next = 0; i < total && !t->exception; i++) {
        HANDLE_SCOPE(t);
        if (is_listed(class, kind, i, public_only)) {
            set_element(members, next++,
                        kind == KNOWN_Field ? reflect_field(t, &class->fields[i])
                                            : reflect_method(t, &class->methods[i]));
        }
    }
    return members;
}

JNIEXPORT jobjectArray JVM_GetClassDeclaredFields(JNIEnv *env, jclass class, jboolean public_only) {
    return declared_members(env, class, KNOWN_Field, public_only);
}

JNIEXPORT jobjectArray JVM_GetClassDeclaredMethods(JNIEnv *env, jclass class, jboolean public_only) {
    return declared_members(env, class, KNOWN_Method, public_only);
}

JNIEXPORT jobjectArray JVM_GetClassDeclaredConstructors(JNIEnv *env, jclass class, jboolean public_only) {
    return declared_members(env, class, KNOWN_Constructor, public_only);
}

JNIEXPORT jbyteArray JVM_GetFieldTypeAnnotations(JNIEnv *env, jobject object) {
    ENTER(env);
    const Field *field = field_from_reflection(object->object);
    return attribute_bytes(t, field->owner, field->member->attributes, "RuntimeVisibleTypeAnnotations");
}

JNIEXPORT jbyteArray JVM_GetMethodTypeAnnotations(JNIEnv *env, jobject executable) {
    ENTER(env);
    const Method *method = method_from_reflection(executable->object);
    return attribute_bytes(t, method->owner, method_member(method)->attributes, "RuntimeVisibleTypeAnnotations");
}

JNIEXPORT jobjectArray JVM_GetMethodParameters(JNIEnv *env, jobject executable) {
    ENTER(env);
    const Method *method = method_from_reflection(executable->object);
    const ClassFile *file = &method->owner->file;
    Bytes list = class_attribute(method->owner, method_member(method)->attributes, "MethodParameters");
    Class *class = list.data ? boot_class(t, "java/lang/reflect/Parameter") : NULL;
    jarray parameters = class ? object_array_new(t, class, list.data[0]) : NULL;
    for (int32_t i = 0; parameters && i < list.data[0]; i++) {
        uint16_t index = load_be16(list.data + 1 + 4 * i);
        if (index && class_tag(file, index) != CONSTANT_UTF8) {
            return THROW_NULL(t, "IllegalArgumentException",
                              index < file->pool_count ? "Wrong type at constant pool index"
                                                       : "Constant pool index out of bounds");
        }
        jstring name = index ? string_from_utf8(t, class_utf8(file, index)) : NULL;
        set_element(parameters, i,
                    construct(t, class, "(" STRING "ILjava/lang/reflect/Executable;I)V", name,
                              load_be16(list.data + 3 + 4 * i), executable, i));
    }
    return parameters;
}

static jobject record_component(Thread *t, Class *class, Class *kind, ByteReader *reader) {
    Utf8 name = class_utf8(&class->file, (uint32_t)read_be(reader, 2));
    Utf8 descriptor = class_utf8(&class->file, (uint32_t)read_be(reader, 2));
    ClassAttributes attributes = class_attributes_read(reader);
    Method *accessor = method_lookup(class, name, utf8_of(format_text("()%.*s", UTF8_ARGS(descriptor))));
    jobject component = instantiate(t, kind);
    set_named_ref(component, "clazz", &class->mirror);
    set_named_ref(component, "name", string_interned(t, name));
    set_named_ref(component, "type", mirror_of(t, class_for_type(t, class->loader, descriptor.text)));
    set_named_ref(component, "accessor", accessor ? reflect_method(t, accessor) : NULL);
    set_named_ref(component, "signature", attribute_text(t, class, attributes, "Signature"));
    set_named_ref(component, "annotations", attribute_bytes(t, class, attributes, "RuntimeVisibleAnnotations"));
    set_named_ref(component, "typeAnnotations", attribute_bytes(t, class, attributes, "RuntimeVisibleTypeAnnotations"));
    return component;
}

JNIEXPORT jobjectArray JVM_GetRecordComponents(JNIEnv *env, jclass mirror) {
    ENTER(env);
    Class *class = class_from(mirror);
    ByteReader reader = {.bytes = class_attribute(class, class->file.attributes, "Record")};
    Class *kind = reader.bytes.data ? boot_class(t, "java/lang/reflect/RecordComponent") : NULL;
    jarray components = kind ? object_array_new(t, kind, (int32_t)read_be(&reader, 2)) : NULL;
    for (int32_t i = 0; components && i < array_length(components->object); i++) {
        set_element(components, i, record_component(t, class, kind, &reader));
    }
    return components;
}

static bool unpack_arguments(Thread *t, const Method *method, jobjectArray boxed, jvalue *args) {
    jarray types = parameter_mirrors(t, method->owner->loader, method->descriptor_text);
    if (types && array_length(types->object) != (boxed ? array_length(boxed->object) : 0)) {
        throw_new(t, "IllegalArgumentException", "wrong number of arguments");
    }
    for (int32_t i = 0; !t->exception && i < array_length(types->object); i++) {
        const Class *type = mirror_class(element_at(types->object, i));
        Slot value = {.a = element_at(boxed->object, i)};
        if (type->primitive && !value.a) {
            return THROW(t, "IllegalArgumentException", NULL);
        }
        if (type->primitive ? !widen(&value, unbox(value.a, &value), type->primitive)
                            : value.a && !is_instance(value.a, type)) {
            return THROW(t, "IllegalArgumentException", "argument type mismatch");
        }
        args[i] = jvalue_from_slot(t, value, class_type(type));
    }
    return !t->exception;
}

static jobject invoke(Thread *t, Method *method, jobject receiver, jobjectArray boxed, bool selects) {
    jvalue args[method->argument_slots + 1];
    if (!unpack_arguments(t, method, boxed, args)) {
        return NULL;
    }
    char type = method->result_type;
    jvalue result =
        call_array(t, selects ? select_method(t, class_of(receiver->object), method) : method, receiver, args);
    if (t->exception) {
        throw_wrapped(t, "java/lang/reflect/InvocationTargetException", NULL);
        return NULL;
    }
    return box(t, slot_from_jvalue(result, type), type);
}

JNIEXPORT jobject JVM_InvokeMethod(JNIEnv *env, jobject executable, jobject receiver, jobjectArray args) {
    ENTER(env);
    Method *method = method_from_reflection(executable->object);
    if (!class_initialize(t, method->owner)) {
        return NULL;
    }
    if (!method_is_static(method) && !is_instance(deref(receiver), method->owner)) {
        return receiver ? THROW_NULL(t, "IllegalArgumentException", "object is not an instance of declaring class")
                        : THROW_NULL(t, "NullPointerException", NULL);
    }
    return invoke(t, method, receiver, args, !method_is_static(method));
}

JNIEXPORT jobject JVM_NewInstanceFromConstructor(JNIEnv *env, jobject executable, jobjectArray args) {
    ENTER(env);
    Method *method = method_from_reflection(executable->object);
    jobject object = instantiate(t, method->owner);
    invoke(t, method, object, args, false);
    return object;
}
