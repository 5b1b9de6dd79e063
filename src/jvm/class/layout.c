// Where fields and virtual methods go.
#include "jvm/class/loader.h"
#include "jvm/runtime/runtime.h"

typedef struct {
    uint32_t end;
    uint32_t gap; // four free bytes that aligning a long left, or 0
} Placer;

static uint32_t place(Placer *placer, uint32_t size) {
    if (size == 4 && placer->gap) {
        uint32_t offset = placer->gap;
        placer->gap = 0;
        return offset;
    }
    uint32_t offset = (uint32_t)align_up(placer->end, size);
    if (offset - placer->end >= 4) {
        placer->gap = offset - 4;
    }
    placer->end = offset + size;
    return offset;
}

void class_lay_out_instance(Class *class, KnownClass known) {
    InjectedField injected[INJECTED_LIMIT];
    uint32_t injected_count = known_injected_fields(known, injected);
    const Class *super = class->super;
    uint32_t count = class->file.fields.count;
    uint32_t *refs = class_alloc(class, (super ? super->ref_count : 0) + count + injected_count, sizeof *refs);
    for (; super && class->ref_count < super->ref_count; class->ref_count++) {
        refs[class->ref_count] = super->ref_offsets[class->ref_count];
    }
    Placer placer = {.end = super ? super->fields_end : sizeof(Object)};
    for (uint32_t size = 8; size; size /= 2) {
        for (uint32_t i = 0; i < count + injected_count; i++) {
            Field *field = i < count ? &class->fields[i] : NULL;
            char type = field ? field->type : injected[i - count].type;
            if (type_size(type) != size || (field && field->access & ACC_STATIC)) {
                continue;
            }
            uint32_t offset = *(field ? &field->offset : injected[i - count].offset) = place(&placer, size);
            if (type == 'L' && !(known == KNOWN_Reference && utf8_is(field_name(field), "referent"))) {
                refs[class->ref_count++] = offset;
            }
        }
    }
    class->ref_offsets = refs;
    class->fields_end = placer.end;
    class->instance_size = (uint32_t)align_up(placer.end, OBJECT_ALIGNMENT);
}

void class_lay_out_statics(Class *class) {
    Placer placer = {.end = LOADED(Class)->instance_size};
    Field *end = class->fields + class->file.fields.count;
    class->static_refs_offset = placer.end;
    for (Field *field = class->fields; field < end; field++) {
        if (field->access & ACC_STATIC && field->type == 'L') {
            field->offset = place(&placer, sizeof(Ref));
            class->static_ref_count++;
        }
    }
    for (Field *field = class->fields; field < end; field++) {
        if (field->access & ACC_STATIC && field->type != 'L') {
            field->offset = place(&placer, type_size(field->type));
        }
    }
    class->mirror_size = (uint32_t)align_up(placer.end, OBJECT_ALIGNMENT);
}

static bool is_virtual(const ClassFile *file, const ClassMember *method) {
    return !(file->access & ACC_INTERFACE) && !(method->access & (ACC_STATIC | ACC_PRIVATE)) &&
           class_utf8(file, method->name).text[0] != '<';
}

uint32_t class_vtable_bound(const ClassFile *file, const Class *super) {
    uint32_t count = super ? super->vtable_count : 0;
    for (uint32_t i = 0; i < file->methods.count; i++) {
        count += is_virtual(file, &file->methods.items[i]);
    }
    return count;
}

// A method overrides what any class before it had in the entry, if it can see that (JVMS 5.4.5).
static bool overrides(const Class *class, uint32_t index) {
    for (const Class *super = class->super; super && index < super->vtable_count; super = super->super) {
        const Method *old = super->vtable[index];
        if (old->access & (ACC_PUBLIC | ACC_PROTECTED) || class_same_package(old->owner, class)) {
            return true;
        }
    }
    return false;
}

static bool add_virtual(Thread *t, Class *class, Method *method) {
    for (uint32_t i = 0; class->super && i < class->super->vtable_count; i++) {
        const Method *old = class->super->vtable[i];
        if (!method_is(old, method_name(method), method_descriptor(method)) || !overrides(class, i)) {
            continue;
        }
        if (old->access & ACC_FINAL) {
            return THROW(t, "IncompatibleClassChangeError", "class %s overrides final method %s.%.*s%.*s",
                         class_text_name(class), class_text_name(old->owner), UTF8_ARGS(method_name(old)),
                         UTF8_ARGS(method_descriptor(old)));
        }
        class->vtable[i] = method;
        method->vtable_index = (int32_t)i;
    }
    if (method->vtable_index == NO_VTABLE_INDEX) {
        method->vtable_index = (int32_t) class->vtable_count;
        class->vtable[class->vtable_count++] = method;
    }
    return true;
}

bool class_build_vtable(Thread *t, Class *class) {
    if (class->super) {
        class->vtable_count = class->super->vtable_count;
        memcpy(class->vtable, class->super->vtable, class->vtable_count * sizeof(Method *));
    }
    for (uint32_t i = 0; i < class->file.methods.count; i++) {
        if (is_virtual(&class->file, &class->file.methods.items[i]) && !add_virtual(t, class, &class->methods[i])) {
            return false;
        }
    }
    return true;
}
