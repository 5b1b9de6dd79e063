// java.lang.invoke.MethodHandleNatives. A resolved MemberName has its Method * or Field * in an injected field.
#include "jvm/class/loader.h"
#include "jvm/class/resolve.h"
#include "jvm/heap/heap.h"
#include "jvm/library/intrinsics.h"
#include "jvm/library/reflection.h"
#include "jvm/runtime/runtime.h"

// MemberName.flags:  | kind (4) | unused (2) | trusted final | caller sensitive | type | field | constructor | method |
// access (16) |
enum {
    IS_METHOD = 0x10000,
    IS_CONSTRUCTOR = 0x20000,
    IS_FIELD = 0x40000,
    CALLER_SENSITIVE = 0x100000,
    TRUSTED_FINAL = 0x200000,
    KIND_SHIFT = 24,
    KIND_MASK = 15,
};

static int32_t *flags_of(Object *member) { return &AT(int32_t, member, offsets.MemberName_flags); }

static void **target_of(Object *member) { return &AT(void *, member, offsets.MemberName_vm_target); }

static HandleKind kind_of(Object *member) { return *flags_of(member) >> KIND_SHIFT & KIND_MASK; }

static void set_target(jobject member, Class *owner, void *target, int32_t flags, HandleKind kind) {
    set_ref(member, offsets.MemberName_clazz, &owner->mirror);
    *target_of(member->object) = target;
    *flags_of(member->object) = flags | (int32_t)kind << KIND_SHIFT;
}

// With a class to dispatch on, a call selects by its receiver if the method can be overridden.
static void set_method(jobject member, Method *method, Class *dispatched) {
    Class *owner = method->owner;
    HandleKind kind = method_is_static(method) ? HANDLE_INVOKE_STATIC : HANDLE_INVOKE_SPECIAL;
    bool is_constructor = method_is_constructor(method);
    if (dispatched && !is_constructor && !(method->access & (ACC_STATIC | ACC_PRIVATE | ACC_FINAL)) &&
        !(owner->access & ACC_FINAL)) {
        owner = class_is_interface(owner) && !class_is_interface(dispatched) ? dispatched : owner;
        kind = class_is_interface(owner) ? HANDLE_INVOKE_INTERFACE : HANDLE_INVOKE_VIRTUAL;
    }
    int32_t flags = (method->access & METHOD_MODIFIERS) | (is_constructor ? IS_CONSTRUCTOR : IS_METHOD);
    set_target(member, owner, method, flags | (method_has_mark(method, MARK_CALLER_SENSITIVE) ? CALLER_SENSITIVE : 0),
               kind);
}

void member_name_set_method(jobject member, Method *method) { set_method(member, method, method->owner); }

Method *member_name_method(Object *member) { return *target_of(member); }

static void set_field(jobject member, Field *field, bool is_setter) {
    HandleKind kind = (is_setter ? HANDLE_PUT_FIELD : HANDLE_GET_FIELD) + (field->access & ACC_STATIC ? 1 : 0);
    int32_t flags = (field->access & FIELD_MODIFIERS) | IS_FIELD | (field_is_trusted_final(field) ? TRUSTED_FINAL : 0);
    set_target(member, field->owner, field, flags, kind);
}

static void init(Thread *t, Slot *args) {
    if (!args[0].a || !args[1].a) {
        throw_new(t, "InternalError", "a member's name or its target is null");
    } else if (class_of(args[1].a) == LOADED(Field)) {
        set_field(slot_handle(args), field_from_reflection(args[1].a), false);
    } else if (!method_needs_adapter(method_from_reflection(args[1].a))) {
        member_name_set_method(slot_handle(args), method_from_reflection(args[1].a));
    }
}

static void expand(Thread *t, Slot *args) {
    jobject member = slot_handle(args);
    const Method *method = *flags_of(args[0].a) & IS_FIELD ? NULL : *target_of(args[0].a);
    const Field *field = method ? NULL : *target_of(args[0].a);
    if (!method && !field) {
        throw_new(t, "InternalError", "nothing to expand");
        return;
    }
    if (!ref_at(args[0].a, offsets.MemberName_name)) {
        set_ref(member, offsets.MemberName_name, string_interned(t, method ? method_name(method) : field_name(field)));
    }
    if (!ref_at(args[0].a, offsets.MemberName_type)) {
        set_ref(member, offsets.MemberName_type,
                string_from_utf8(t, method ? method_descriptor(method) : field_descriptor(field)));
    }
}

static void write_type(ByteWriter *out, const Object *mirror) {
    const Class *class = mirror_class(mirror);
    const char *text = class->primitive        ? (char[]){class->primitive, 0}
                       : class_is_array(class) ? class->name
                                               : format_text("L%s;", class->name);
    write_bytes(out, text, strlen(text));
}

// The type is a MethodType, a Class or a descriptor.
static Utf8 descriptor_of(Arena *arena, const Object *type) {
    ByteWriter out = {.arena = arena};
    if (class_of(type) == LOADED(MethodType)) {
        const Object *parameters = ref_at(type, offsets.MethodType_ptypes);
        write_bytes(&out, "(", 1);
        for (int32_t i = 0; i < array_length(parameters); i++) {
            write_type(&out, element_at(parameters, i));
        }
        write_bytes(&out, ")", 1);
        write_type(&out, ref_at(type, offsets.MethodType_rtype));
    } else if (class_of(type) == LOADED(Class)) {
        write_type(&out, type);
    } else {
        AUTO_FREE char *text = string_to_utf8(type);
        write_bytes(&out, text, strlen(text));
    }
    return (Utf8){(const char *)out.data, out.size};
}

static void resolve_method_name(Thread *t, jobject member, Class *caller, Class *class, Utf8 name, Utf8 descriptor) {
    HandleKind kind = kind_of(member->object);
    bool is_interface = kind == HANDLE_INVOKE_INTERFACE || (kind != HANDLE_INVOKE_VIRTUAL && class_is_interface(class));
    Method *method = resolve_method_in(t, caller, class, name, descriptor, is_interface);
    if (!method) {
        return;
    }
    if (method_needs_adapter(method) || utf8_is(name, "<clinit>")) {
        throw_new(t, "NoSuchMethodError", "method resolution failed");
    } else if (method_is_static(method) != (kind == HANDLE_INVOKE_STATIC)) {
        throw_new(t, "IncompatibleClassChangeError", "Expected %s method '%s'",
                  method_is_static(method) ? "non-static" : "static", method_text(method));
    } else if (kind != HANDLE_INVOKE_SPECIAL || (method = select_special(t, caller, class, method))) {
        set_method(member, method, kind == HANDLE_INVOKE_SPECIAL ? NULL : class);
    }
}

static void resolve_member_name(Thread *t, jobject member, Class *caller, Arena *arena) {
    const Object *mirror = ref_at(member->object, offsets.MemberName_clazz);
    const Object *type = ref_at(member->object, offsets.MemberName_type);
    AUTO_FREE char *name = string_to_utf8(ref_at(member->object, offsets.MemberName_name));
    if (!mirror || !type || !name) {
        throw_new(t, "IllegalArgumentException", "nothing to resolve");
        return;
    }
    Class *class = class_is_array(mirror_class(mirror)) ? LOADED(Object) : mirror_class(mirror);
    Utf8 descriptor = descriptor_of(arena, type);
    if (!class_ensure_linked(t, class)) {
        return;
    }
    if (!(*flags_of(member->object) & IS_FIELD)) {
        resolve_method_name(t, member, caller, class, utf8_of(name), descriptor);
        return;
    }
    Field *field = resolve_field_in(t, NULL, class, utf8_of(name), descriptor);
    if (field && (!caller || constraints_add(t, descriptor, caller->loader, field->owner->loader))) {
        set_field(member, field, kind_of(member->object) >= HANDLE_PUT_FIELD);
    }
}

// (MemberName, Class caller, int lookupMode, boolean isSpeculative)
static void resolve(Thread *t, Slot *args) {
    enum { UNCONDITIONAL = 0x20 }; // a public lookup, whose class plays no part
    Class *caller = args[1].a && args[2].i != UNCONDITIONAL ? mirror_class(args[1].a) : NULL;
    const Object *named = ref_at(args[0].a, offsets.MemberName_clazz);
    if (*target_of(args[0].a) || (caller && named && !check_class_accessible(t, caller, mirror_class(named)))) {
        return;
    }
    Arena arena = {0};
    resolve_member_name(t, slot_handle(args), caller, &arena);
    arena_free(&arena);
    if (args[3].i && t->exception) {
        t->exception = args[0].a = NULL;
    }
}

static void field_offset_of(UNUSED Thread *t, Slot *args) {
    args[0].j = ((const Field *)*target_of(args[0].a))->offset;
}

static void static_field_base(UNUSED Thread *t, Slot *args) {
    args[0].a = ((const Field *)*target_of(args[0].a))->owner->mirror.object;
}

// For the library's assertions: an index that is negative unless there is dispatch, and the field's class or the name
// itself.
static void member_info(Thread *t, Slot *args) {
    HandleKind kind = kind_of(args[0].a);
    bool is_field = kind <= HANDLE_PUT_STATIC;
    jarray info = object_array_new(t, LOADED(Object), 2);
    set_element(info, 0,
                box(t,
                    (Slot){.j = is_field || kind == HANDLE_INVOKE_VIRTUAL || kind == HANDLE_INVOKE_INTERFACE ? 0 : -1},
                    'J'));
    set_element(info, 1, is_field ? get_ref(t, slot_handle(args), offsets.MemberName_clazz) : slot_handle(args));
    args[0].a = deref(info);
}

static void set_call_site_target(UNUSED Thread *t, Slot *args) {
    value_store_volatile(&AT(Ref, args[0].a, offsets.CallSite_target), 'L', args[1]);
}

// The library checks its constants against those that this lists, and there are none.
static void named_constant(UNUSED Thread *t, Slot *args) { args[0].i = 0; }

const IntrinsicEntry method_handle_intrinsics[] = {
    {"registerNatives", intrinsic_nothing},
    {"init", init},
    {"expand", expand},
    {"resolve", resolve},
    {"objectFieldOffset", field_offset_of},
    {"staticFieldOffset", field_offset_of},
    {"staticFieldBase", static_field_base},
    {"getMemberVMInfo", member_info},
    {"setCallSiteTargetNormal", set_call_site_target},
    {"setCallSiteTargetVolatile", set_call_site_target},
    {"clearCallSiteContext", intrinsic_nothing},
    {"getNamedCon", named_constant},
    {0},
};
