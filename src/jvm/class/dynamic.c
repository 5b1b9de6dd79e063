// Loadable constants, call sites and signature-polymorphic methods. java.lang.invoke does most of the work.
#include "classfile/descriptor.h"
#include "jvm/class/loader.h"
#include "jvm/class/resolve.h"
#include "jvm/heap/heap.h"
#include "jvm/interpreter/code.h"
#include "jvm/runtime/runtime.h"

#define OBJECT "Ljava/lang/Object;"
#define CLASS "Ljava/lang/Class;"
#define MEMBER_NAME "Ljava/lang/invoke/MemberName;"

static Class *natives_class(Thread *t) { return KNOWN(t, MethodHandleNatives); }

static bool check_types_accessible(Thread *t, Class *from, jobject parameters, Class *result) {
    for (int32_t i = 0; i < array_length(parameters->object); i++) {
        if (!check_class_accessible(t, from, mirror_class(element_at(parameters->object, i)))) {
            return false;
        }
    }
    return check_class_accessible(t, from, result);
}

static jobject method_type_for(Thread *t, Class *from, Utf8 descriptor) {
    const char *result_type = NULL;
    descriptor_parameter_slots(descriptor.text, &result_type);
    jobject parameters = parameter_mirrors(t, from->loader, descriptor.text);
    Class *result = parameters ? class_for_type(t, from->loader, result_type) : NULL;
    if (!result || !check_types_accessible(t, from, parameters, result)) {
        return NULL;
    }
    return call_static(t, natives_class(t), "findMethodHandleType",
                       "(" CLASS "[" CLASS ")Ljava/lang/invoke/MethodType;", &result->mirror, parameters)
        .l;
}

// A MethodType, or for a field's descriptor a Class.
static jobject type_object(Thread *t, Class *from, Utf8 descriptor) {
    if (descriptor.text[0] == '(') {
        return method_type_for(t, from, descriptor);
    }
    Class *class = class_for_type(t, from->loader, descriptor.text);
    return class && check_class_accessible(t, from, class) ? mirror_of(t, class) : NULL;
}

static jobject method_handle_constant(Thread *t, Class *from, uint32_t index) {
    ClassHandle constant = class_handle(&from->file, index);
    ClassReference reference = class_reference(&from->file, constant.member);
    ConstantTag tag = class_tag(&from->file, constant.member);
    Class *named = resolve_class(t, from, reference.owner);
    if (named && tag != CONSTANT_FIELD && class_is_interface(named) != (tag == CONSTANT_INTERFACE_METHOD)) {
        return THROW_NULL(t, "IncompatibleClassChangeError",
                          "Inconsistent constant pool data in classfile for class %s. Method '%s' is %sin an interface",
                          class_text_name(from), signature_text(named, reference.name, reference.descriptor),
                          class_is_interface(named) ? "" : "not ");
    }
    jobject type = named ? type_object(t, from, reference.descriptor) : NULL;
    jstring name = string_interned(t, reference.name);
    return call_static(t, natives_class(t), "linkMethodHandleConstant",
                       "(" CLASS "I" CLASS "Ljava/lang/String;" OBJECT ")Ljava/lang/invoke/MethodHandle;",
                       &from->mirror, constant.kind, mirror_of(t, named), name, type)
        .l;
}

static jobject constant_handle(Thread *t, Class *from, uint32_t index) {
    return handle(t, deref(resolve_constant(t, from, index)));
}

typedef struct {
    jobject method;
    jstring name;
    jobject type;
    jobject arguments; // null for none, or an array; one that is neither null nor an array may stand alone
} Bootstrap;

static Bootstrap resolve_bootstrap(Thread *t, Class *from, uint32_t index) {
    ClassReference reference = class_reference(&from->file, index);
    const uint8_t *entry = class_attribute(from, from->file.attributes, "BootstrapMethods").data + 2;
    for (uint32_t i = 0; i < reference.owner; i++) {
        entry += 4 + 2 * load_be16(entry + 2);
    }
    Bootstrap bootstrap = {.method = constant_handle(t, from, load_be16(entry))};
    bootstrap.name = string_interned(t, reference.name);
    bootstrap.type = t->exception ? NULL : type_object(t, from, reference.descriptor);
    int32_t count = load_be16(entry + 2);
    bootstrap.arguments = count ? object_array_new(t, LOADED(Object), count) : NULL;
    for (int32_t i = 0; i < count && !t->exception; i++) {
        set_element(bootstrap.arguments, i, resolve_constant(t, from, load_be16(entry + 4 + 2 * i)));
    }
    const Object *only = count == 1 && !t->exception ? element_at(bootstrap.arguments->object, 0) : NULL;
    if (only && !class_is_array(class_of(only))) {
        bootstrap.arguments = handle(t, (Object *)only);
    }
    return bootstrap;
}

static void wrap_bootstrap_failure(Thread *t) {
    if (t->exception && !is_instance(t->exception, LOADED(Error))) {
        throw_wrapped(t, "BootstrapMethodError", NULL);
    }
}

static jobject dynamic_constant(Thread *t, Class *from, uint32_t index) {
    if (!frames_reserve(t)) { // constants may need each other in a cycle
        return NULL;
    }
    Bootstrap bootstrap = resolve_bootstrap(t, from, index);
    jobject value =
        call_static(t, natives_class(t), "linkDynamicConstant", "(" OBJECT "I" OBJECT OBJECT OBJECT OBJECT ")" OBJECT,
                    &from->mirror, index, bootstrap.method, bootstrap.name, bootstrap.type, bootstrap.arguments)
            .l;
    wrap_bootstrap_failure(t);
    return value;
}

static jobject make_constant(Thread *t, Class *from, uint32_t index) {
    const ClassFile *file = &from->file;
    switch (class_tag(file, index)) {
    case CONSTANT_STRING: return string_interned(t, class_text(file, index));
    case CONSTANT_INTEGER: return box(t, (Slot){.i = (int32_t)class_number(file, index)}, 'I');
    case CONSTANT_FLOAT: return box(t, (Slot){.i = (int32_t)class_number(file, index)}, 'F');
    case CONSTANT_LONG: return box(t, (Slot){.j = (int64_t)class_number(file, index)}, 'J');
    case CONSTANT_DOUBLE: return box(t, (Slot){.j = (int64_t)class_number(file, index)}, 'D');
    case CONSTANT_METHOD_TYPE: return method_type_for(t, from, class_text(file, index));
    case CONSTANT_METHOD_HANDLE: return method_handle_constant(t, from, index);
    default: return dynamic_constant(t, from, index);
    }
}

Cell *resolve_constant(Thread *t, Class *from, uint32_t index) {
    if (class_tag(&from->file, index) == CONSTANT_CLASS) {
        Class *class = resolve_class(t, from, index);
        return class ? &class->mirror : NULL;
    }
    Cell *cell = t->exception ? NULL : pool_cached(t, from, index);
    if (cell || t->exception) {
        return cell;
    }
    HANDLE_SCOPE(t);
    jobject value = make_constant(t, from, index);
    return pool_settle(t, from, index, t->exception ? NULL : class_new_cell(from, deref(value)));
}

static DynamicCall *keep_call(Thread *t, Class *from, jobject member_name, jobject appendix_box) {
    if (t->exception) {
        return NULL;
    }
    DynamicCall *call = class_alloc(from, 1, sizeof *call);
    Object *appendix = element_at(appendix_box->object, 0);
    call->adapter = AT(Method *, member_name->object, offsets.MemberName_vm_target);
    call->appendix = appendix ? class_new_cell(from, appendix) : NULL;
    class_new_cell(from, call->adapter->owner->mirror.object);
    return call;
}

DynamicCall *link_call_site(Thread *t, Class *from, uint32_t index) {
    HANDLE_SCOPE(t);
    Bootstrap bootstrap = resolve_bootstrap(t, from, index);
    jobject appendix_box = object_array_new(t, LOADED(Object), 1);
    jobject member_name =
        call_static(t, natives_class(t), "linkCallSite",
                    "(" OBJECT "I" OBJECT OBJECT OBJECT OBJECT "[" OBJECT ")" MEMBER_NAME, &from->mirror, index,
                    bootstrap.method, bootstrap.name, bootstrap.type, bootstrap.arguments, appendix_box)
            .l;
    wrap_bootstrap_failure(t);
    return keep_call(t, from, member_name, appendix_box);
}

DynamicCall *link_polymorphic_call(Thread *t, Class *from, const Method *method, Utf8 descriptor) {
    HANDLE_SCOPE(t);
    jobject type = method_type_for(t, from, descriptor);
    jstring name = string_interned(t, method_name(method));
    jobject appendix_box = object_array_new(t, LOADED(Object), 1);
    jobject member_name =
        call_static(t, natives_class(t), "linkMethod",
                    "(" CLASS "I" CLASS "Ljava/lang/String;" OBJECT "[" OBJECT ")" MEMBER_NAME, &from->mirror,
                    HANDLE_INVOKE_VIRTUAL, &method->owner->mirror, name, type, appendix_box)
            .l;
    return keep_call(t, from, member_name, appendix_box);
}

bool method_needs_adapter(const Method *method) {
    return (method->owner == LOADED(MethodHandle) || method->owner == LOADED(VarHandle)) &&
           (method->access & (ACC_NATIVE | ACC_VARARGS)) == (ACC_NATIVE | ACC_VARARGS);
}

static const Insn *stub_for(Utf8 name) {
    if (utf8_is(name, "linkToStatic") || utf8_is(name, "linkToSpecial")) {
        return &link_to_direct_stub;
    }
    if (utf8_is(name, "linkToVirtual") || utf8_is(name, "linkToInterface")) {
        return &link_to_virtual_stub;
    }
    return utf8_is(name, "invokeBasic") ? &invoke_basic_stub : NULL;
}

static Method *method_for_stub(const Method *declared, Utf8 descriptor) {
    static Table methods; // by name and descriptor
    Utf8 name = method_name(declared);
    Utf8 key = utf8_of(format_text("%.*s%.*s", UTF8_ARGS(name), UTF8_ARGS(descriptor)));
    vm_lock();
    Method *method = table_get(&methods, key);
    if (!method) {
        key.text = vm_string(key.text, key.length);
        method = vm_alloc(1, sizeof *method);
        method_start(method, declared->owner, name, (Utf8){key.text + name.length, descriptor.length},
                     declared->access & ~ACC_VARARGS);
        method->entry = stub_for(name);
        method->marks = MARKS_READ | MARK_HIDDEN | MARK_LAMBDA_FORM;
        table_put(&methods, key, method);
    }
    vm_unlock();
    return method;
}

Method *polymorphic_method(Class *class, Utf8 name, Utf8 descriptor) {
    bool has_any = class == LOADED(MethodHandle) || class == LOADED(VarHandle);
    for (uint32_t i = 0; has_any && i < class->file.methods.count; i++) {
        Method *method = &class->methods[i];
        if (method_needs_adapter(method) && utf8_equal(method_name(method), name)) {
            return stub_for(name) ? method_for_stub(method, descriptor) : method;
        }
    }
    return NULL;
}
