// Integer and the other boxes.
#include "jvm/class/loader.h"
#include "jvm/runtime/runtime.h"

typedef struct {
    char type;
    const char *name;
    Class *class; // set, after the offset, on first use
    uint32_t offset;
} BoxKind;

static BoxKind kinds[] = {
    {.type = 'I', .name = "java/lang/Integer"}, {.type = 'J', .name = "java/lang/Long"},
    {.type = 'Z', .name = "java/lang/Boolean"}, {.type = 'D', .name = "java/lang/Double"},
    {.type = 'F', .name = "java/lang/Float"},   {.type = 'C', .name = "java/lang/Character"},
    {.type = 'B', .name = "java/lang/Byte"},    {.type = 'S', .name = "java/lang/Short"},
};

static Class *note_class(BoxKind *kind, Class *class) {
    if (class) {
        kind->offset = field_offset(class, "value");
        STORE_RELEASE(kind->class, class);
    }
    return class;
}

jobject box(Thread *t, Slot value, char type) {
    if (type == 'L' || type == 'V') {
        return type == 'L' ? handle(t, value.a) : NULL;
    }
    BoxKind *kind = kinds;
    while (kind->type != type) {
        kind++;
    }
    jobject object =
        instantiate(t, LOAD_ACQUIRE(kind->class) ? kind->class : note_class(kind, boot_class(t, kind->name)));
    if (object) {
        value_store(&AT(char, object->object, kind->offset), type, value);
    }
    return object;
}

char unbox(const Object *object, Slot *value) {
    Class *class = object ? class_of(object) : NULL;
    for (BoxKind *kind = kinds; class && kind < kinds + COUNT_OF(kinds); kind++) {
        if (!LOAD_ACQUIRE(kind->class) && class->loader == &boot_loader && strcmp(class->name, kind->name) == 0) {
            note_class(kind, class);
        }
        if (kind->class == class) {
            *value = value_load(&AT(const char, object, kind->offset), kind->type);
            return kind->type;
        }
    }
    return 0;
}

bool widen(Slot *value, char from, char to) {
    static const char order[] = "BSIJFD";
    if (from == to || !from || from == 'Z') {
        return from == to;
    }
    const char *target = strchr(order, to);
    if (!target || target <= strchr(order, from == 'C' ? 'S' : from)) {
        return false;
    }
    int64_t number = from == 'J' ? value->j : value->i;
    if (to == 'J') {
        value->j = number;
    } else if (to == 'F') {
        value->f = (float)number;
    } else if (to == 'D') {
        value->d = from == 'F' ? (double)value->f : (double)number;
    }
    return true;
}
