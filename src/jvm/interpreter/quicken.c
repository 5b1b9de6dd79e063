// What happens the first time that a method is called, or an instruction needs the constant pool.
#include "classfile/instruction.h"
#include "jvm/class/archive.h"
#include "jvm/class/loader.h"
#include "jvm/class/resolve.h"
#include "jvm/interpreter/code.h"
#include "jvm/jni/native.h"
#include "jvm/library/intrinsics.h"
#include "jvm/runtime/runtime.h"

static void set_entry(Method *method, const Insn *entry, Body *body, Intrinsic *intrinsic) {
    vm_lock();
    if (method->entry == &prepare_stub) {
        method->body = body;
        method->intrinsic = intrinsic;
        STORE_RELEASE(method->entry, entry);
    }
    vm_unlock();
}

bool method_prepare(Thread *t, Method *method) {
    HANDLE_SCOPE(t);
    if (method->access & ACC_ABSTRACT) {
        throw_abstract_method(t, class_of(t->frame->slots[0].a), method);
        return false;
    }
    if (!class_ensure_linked(t, method->owner)) {
        return false;
    }
    Intrinsic *intrinsic = intrinsic_for(method);
    if (intrinsic) {
        set_entry(method, &intrinsic_stub, NULL, intrinsic);
        return true;
    }
    if (method->access & ACC_NATIVE) {
        return native_link(t, method);
    }
    const char *problem = NULL;
    Body *body = archive_body(method);
    body = body ? body : translate_method(method, &problem);
    if (!body) {
        return THROW(t, "InternalError", "%s can't be run: %s", method_text(method), problem);
    }
    set_entry(method, options.mode == MODE_INTERPRETED ? body->insns : &counting_stub, body, NULL);
    return true;
}

typedef struct {
    Thread *thread;
    Method *method;
    Class *class;
    JvmInstruction bytecode;
    Class *must_be_initialized; // before the instruction may stop coming here
    Insn quick;
} Site;

static Op with_pointer(Site *site, Op op, void *pointer) {
    site->quick.pointer = pointer;
    return pointer ? op : OP_NONE;
}

static bool initialize(Site *site, Class *class) {
    site->must_be_initialized = class;
    return class_initialize(site->thread, class);
}

static bool check_final_store(const Site *site, const Field *field) {
    bool is_static = field->access & ACC_STATIC;
    const char *kind = is_static ? "static" : "non-static";
    const char *initializer = is_static ? "<clinit>" : "<init>";
    if (field->owner != site->class) {
        return THROW(site->thread, "IllegalAccessError",
                     "Update to %s final field %s.%.*s attempted from a different class (%s) than the field's "
                     "declaring class",
                     kind, class_text_name(field->owner), UTF8_ARGS(field_name(field)), class_text_name(site->class));
    }
    return site->class->file.major_version < JAVA_9 || utf8_is(method_name(site->method), initializer) ||
           THROW(site->thread, "IllegalAccessError",
                 "Update to %s final field %s.%.*s attempted from a different method (%.*s) than the initializer "
                 "method %s ",
                 kind, class_text_name(field->owner), UTF8_ARGS(field_name(field)),
                 UTF8_ARGS(method_name(site->method)), initializer);
}

static Op instance_field_op(const Field *field, bool is_store) {
    if (field->access & ACC_VOLATILE) {
        return is_store ? OP_PUT_VOLATILE : OP_GET_VOLATILE;
    }
    switch (field->type) {
    case 'Z': return is_store ? OP_PUT_BOOLEAN : OP_GET_BYTE;
    case 'B': return is_store ? OP_PUT_8 : OP_GET_BYTE;
    case 'C': return is_store ? OP_PUT_16 : OP_GET_CHAR;
    case 'S': return is_store ? OP_PUT_16 : OP_GET_SHORT;
    case 'J':
    case 'D': return is_store ? OP_PUT_64 : OP_GET_64;
    case 'L': return is_store ? OP_PUT_REF : OP_GET_REF;
    default: return is_store ? OP_PUT_32 : OP_GET_32;
    }
}

static Op static_field_op(Site *site, Field *field, bool is_store) {
    bool is_volatile = field->access & ACC_VOLATILE;
    if (!initialize(site, field->owner)) {
        return OP_NONE;
    }
    if (is_store) {
        return with_pointer(site, is_volatile ? OP_PUT_STATIC_VOLATILE : OP_PUT_STATIC, field);
    }
    if (is_volatile || type_size(field->type) != 4) {
        return with_pointer(site, OP_GET_STATIC, field);
    }
    site->quick.x = (int32_t)field->offset;
    site->quick.y = (int32_t)class_encode(field->owner);
    return field->type == 'L' ? OP_GET_STATIC_REF : OP_GET_STATIC_32;
}

static Op quicken_field(Site *site) {
    JvmOp op = site->bytecode.op;
    bool is_static = op == JOP_GETSTATIC || op == JOP_PUTSTATIC;
    bool is_store = op == JOP_PUTSTATIC || op == JOP_PUTFIELD;
    Field *field = resolve_field(site->thread, site->class, site->bytecode.operand);
    if (!field) {
        return OP_NONE;
    }
    if (is_static != ((field->access & ACC_STATIC) != 0)) {
        Utf8 named = class_text(&site->class->file, class_link(&site->class->file, site->bytecode.operand, 0));
        return THROW(site->thread, "IncompatibleClassChangeError", "Expected %s field %s.%.*s",
                     is_static ? "static" : "non-static", dotted(named), UTF8_ARGS(field_name(field)));
    }
    if (is_store && field->access & ACC_FINAL && !check_final_store(site, field)) {
        return OP_NONE;
    }
    if (is_static) {
        return static_field_op(site, field, is_store);
    }
    site->quick.x = (int32_t)field->offset;
    site->quick.y = (uint8_t)field->type;
    return instance_field_op(field, is_store);
}

// The field of a method that only returns one of its own class's, or null.
static const Field *getter_field(const Method *method) {
    const Class *owner = method->owner;
    ClassCode code;
    if (method->argument_slots != 1 || method->access & (ACC_SYNCHRONIZED | ACC_NATIVE) ||
        !class_method_code(&owner->file, method_member(method), &code)) {
        return NULL;
    }
    const uint8_t *bytes = code.instructions.data;
    if (code.instructions.size != 5 || bytes[0] != JOP_ALOAD_0 || bytes[1] != JOP_GETFIELD ||
        class_link(&owner->file, load_be16(bytes + 2), 0) != owner->file.this_class) {
        return NULL;
    }
    ClassReference reference = class_reference(&owner->file, load_be16(bytes + 2));
    const Field *field = field_lookup(owner, reference.name, reference.descriptor);
    bool is_plain = field && field->owner == owner && !(field->access & (ACC_STATIC | ACC_VOLATILE));
    return is_plain && field->type == method->result_type && type_size(field->type) == 4 ? field : NULL;
}

static Op direct_call(Site *site, Method *method) {
    const Field *field = LOAD_ACQUIRE(method->owner->state) >= CLASS_LINKED ? getter_field(method) : NULL;
    if (!field) {
        return with_pointer(site, OP_CALL_DIRECT, method);
    }
    site->quick.x = (int32_t)field->offset;
    site->quick.y = (uint8_t)field->type;
    return field->type == 'L' ? OP_CALL_GET_REF : OP_CALL_GET_32;
}

static Op checked_call(Site *site, Method *method, Class *required, bool is_special) {
    CheckedCall *call = class_alloc(site->class, 1, sizeof *call);
    *call = (CheckedCall){method, required, is_special};
    return with_pointer(site, OP_CALL_CHECKED, call);
}

static Op virtual_call(Site *site, Op op, const Class *named, Method *method) {
    VirtualCall *call = class_alloc(site->class, 1, sizeof *call);
    call->vtable_index = method->vtable_index;
    call->method = op == OP_CALL_VIRTUAL ? named->vtable[method->vtable_index] : method;
    return with_pointer(site, op, call);
}

static Op quicken_special(Site *site, Class *named, Method *resolved) {
    Method *method = select_special(site->thread, site->class, named, resolved);
    if (!method) {
        return OP_NONE;
    }
    if (method_is_constructor(method)) {
        return method->owner == LOADED(Object) ? OP_CALL_OBJECT_INIT : with_pointer(site, OP_CALL_DIRECT, method);
    }
    return class_is_interface(site->class) ? checked_call(site, method, site->class, true) : direct_call(site, method);
}

static Op quicken_call(Site *site) {
    Thread *t = site->thread;
    JvmOp op = site->bytecode.op;
    Method *method = resolve_method(t, site->class, site->bytecode.operand);
    ClassReference reference = class_reference(&site->class->file, site->bytecode.operand);
    Class *named = method ? resolve_class(t, site->class, reference.owner) : NULL;
    if (!named) {
        return OP_NONE;
    }
    if (method_is_static(method) != (op == JOP_INVOKESTATIC)) {
        const char *expected = op == JOP_INVOKESTATIC    ? "Expected static"
                               : op == JOP_INVOKEVIRTUAL ? "Expecting non-static"
                                                         : "Expected instance not static";
        return THROW(t, "IncompatibleClassChangeError", "%s method '%s'", expected, method_text(method));
    }
    if (op == JOP_INVOKESTATIC) {
        return initialize(site, method->owner) ? with_pointer(site, OP_CALL_STATIC, method) : OP_NONE;
    }
    if (method_needs_adapter(method)) {
        return with_pointer(site, OP_CALL_DYNAMIC, link_polymorphic_call(t, site->class, method, reference.descriptor));
    }
    if (op == JOP_INVOKESPECIAL) {
        return quicken_special(site, named, method);
    }
    if (class_is_interface(method->owner) && !(method->access & ACC_PRIVATE)) {
        return virtual_call(site, OP_CALL_INTERFACE, named, method);
    }
    if (method->vtable_index == NO_VTABLE_INDEX || method->access & ACC_FINAL || method->owner->access & ACC_FINAL) {
        return op == JOP_INVOKEINTERFACE ? checked_call(site, method, named, false) : direct_call(site, method);
    }
    return virtual_call(site, OP_CALL_VIRTUAL, named, method);
}

// A call site that failed to link fails the same way from then on.
static Op quicken_call_site(Site *site) {
    Thread *t = site->thread;
    DynamicCall *call = link_call_site(t, site->class, site->bytecode.operand);
    if (!is_instance(t->exception, LOADED(LinkageError))) {
        return with_pointer(site, OP_CALL_DYNAMIC, call);
    }
    return with_pointer(site, OP_RETHROW, class_new_cell(site->class, deref(take_exception(t))));
}

static Op quicken_constant(Site *site) {
    const ClassFile *file = &site->class->file;
    uint32_t index = site->bytecode.operand;
    Cell *cell = resolve_constant(site->thread, site->class, index);
    if (cell && class_tag(file, index) == CONSTANT_DYNAMIC &&
        type_of(class_reference(file, index).descriptor.text) != 'L') {
        unbox(cell->object, &site->quick.value);
        return OP_CONSTANT;
    }
    return with_pointer(site, OP_LOAD_CELL, cell);
}

static Op quicken_class_use(Site *site) {
    Thread *t = site->thread;
    Class *class = resolve_class(t, site->class, site->bytecode.operand);
    if (!class) {
        return OP_NONE;
    }
    switch (site->bytecode.op) {
    case JOP_NEW:
        if (class->access & (ACC_ABSTRACT | ACC_INTERFACE)) {
            return THROW(t, "InstantiationError", "%s", class_text_name(class));
        }
        return initialize(site, class) ? with_pointer(site, OP_NEW, class) : OP_NONE;
    case JOP_ANEWARRAY: return with_pointer(site, OP_NEW_ARRAY, class_array_of(t, class));
    case JOP_MULTIANEWARRAY: return with_pointer(site, OP_NEW_MULTI_ARRAY, class);
    case JOP_CHECKCAST: return with_pointer(site, OP_CHECKCAST, class);
    default: return with_pointer(site, OP_INSTANCEOF, class);
    }
}

static Op quicken_site(Site *site) {
    JvmOp op = site->bytecode.op;
    if (op <= JOP_LDC2_W) {
        return quicken_constant(site);
    }
    if (op <= JOP_PUTFIELD) {
        return quicken_field(site);
    }
    if (op <= JOP_INVOKEDYNAMIC) {
        return op == JOP_INVOKEDYNAMIC ? quicken_call_site(site) : quicken_call(site);
    }
    if (op == JOP_NEWARRAY) {
        return with_pointer(site, OP_NEW_ARRAY,
                            primitive_array_class("ZCFDBSIJ"[site->bytecode.operand - JARRAY_BOOLEAN]));
    }
    return quicken_class_use(site);
}

static Site site_of(Thread *t, Method *method, const Insn *insn) {
    const Body *body = method->body;
    Site site = {.thread = t, .method = method, .class = method->owner};
    jvm_decode((Bytes){body->bytecode, CLASS_LIMIT}, body->bcis[insn - body->insns], &site.bytecode);
    return site;
}

static Op settle(Site *site, Insn *insn) {
    HANDLE_SCOPE(site->thread);
    Op op = quicken_site(site);
    if (op == OP_NONE) {
        return op;
    }
    vm_lock();
    if (insn->op != OP_RESOLVE) {
        op = insn->op;
    } else {
        insn->k = site->quick.k;
        if (!site->must_be_initialized || class_is_initialized(site->must_be_initialized)) {
            STORE_RELEASE(insn->op, op);
        }
    }
    vm_unlock();
    return op;
}

Op quicken(Thread *t, Insn *insn) {
    Site site = site_of(t, t->frame->method, insn);
    bool tests_class = site.bytecode.op == JOP_CHECKCAST || site.bytecode.op == JOP_INSTANCEOF;
    if (tests_class && !t->frame->slots[insn->b].a) {
        return site.bytecode.op == JOP_CHECKCAST ? OP_CHECKCAST : OP_INSTANCEOF; // null needs no class
    }
    return settle(&site, insn);
}

static bool is_at_hand(const Site *site) {
    const ClassFile *file = &site->class->file;
    JvmOp op = site->bytecode.op;
    uint32_t index = site->bytecode.operand;
    ConstantTag tag = op == JOP_NEWARRAY ? CONSTANT_STRING : class_tag(file, index);
    bool is_member = tag == CONSTANT_FIELD || tag == CONSTANT_METHOD || tag == CONSTANT_INTERFACE_METHOD;
    if (!is_member && tag != CONSTANT_CLASS) {
        return tag == CONSTANT_STRING;
    }
    ClassReference reference = is_member ? class_reference(file, index) : (ClassReference){.owner = index};
    const Class *named = loader_find(site->class->loader, class_text(file, reference.owner));
    if (!named || !class_is_initialized(named) || named == LOADED(MethodHandle) || named == LOADED(VarHandle)) {
        return false;
    }
    const Field *field = tag == CONSTANT_FIELD ? field_lookup(named, reference.name, reference.descriptor) : NULL;
    return !field || class_is_initialized(field->owner);
}

void quicken_early(Thread *t, Method *method) {
    for (Insn *insn = method->body->insns; insn < method->body->insns + method->body->count; insn++) {
        Site site = site_of(t, method, insn);
        if (LOAD_ACQUIRE(insn->op) == OP_RESOLVE && is_at_hand(&site)) {
            settle(&site, insn);
            t->exception = NULL; // it fails again if it is ever run
        }
    }
}
