// Classes, methods and loaders in messages, worded as HotSpot words them, since programs and people match on that.
#include "classfile/descriptor.h"
#include "jvm/class/loader.h"
#include "jvm/runtime/runtime.h"

char *dotted(Utf8 name) {
    char *text = format_text("%.*s", UTF8_ARGS(name));
    for (char *slash = text; (slash = strchr(slash, '/'));) {
        *slash = '.';
    }
    return text;
}

char *class_text_name(const Class *class) {
    char *text = dotted(utf8_of(class->name));
    if (class_element((Class *)class)->is_hidden) {
        *strrchr(text, '+') = '/';
    }
    return text;
}

const char *primitive_name(char type) {
    static const char types[] = "ZBCSIJFDV";
    static const char *const names[] = {"boolean", "byte", "char", "short", "int", "long", "float", "double", "void"};
    return names[strchr(types, type) - types];
}

char *type_text(const char *descriptor) {
    size_t dimensions = strspn(descriptor, "[");
    const char *element = descriptor + dimensions;
    char *text = *element == 'L' ? dotted((Utf8){element + 1, (uint32_t)(descriptor_next(element) - element - 2)})
                                 : format_text("%s", primitive_name(*element));
    while (dimensions--) {
        text = format_text("%s[]", text);
    }
    return text;
}

char *parameters_text(const char *descriptor) {
    char *text = format_text("%s", "");
    for (const char *type = descriptor + 1; *type != ')'; type = descriptor_next(type)) {
        AUTO_FREE char *before = vm_string(text, strlen(text));
        text = format_text("%s%s%s", before, *before ? ", " : "", type_text(type));
    }
    return text;
}

char *signature_text(const Class *owner, Utf8 name, Utf8 descriptor) {
    const char *result = NULL;
    descriptor_parameter_slots(descriptor.text, &result);
    const char *parameters = parameters_text(descriptor.text);
    return format_text("%s %s%s%.*s(%s)", type_text(result), owner ? class_text_name(owner) : "", owner ? "." : "",
                       UTF8_ARGS(name), parameters);
}

char *method_text(const Method *method) {
    return signature_text(method->owner, method_name(method), method_descriptor(method));
}

char *loader_text(const Loader *loader) {
    if (loader == &boot_loader) {
        return format_text("'bootstrap'");
    }
    AUTO_FREE char *name = string_to_utf8(ref_at(loader->object.object, offsets.ClassLoader_nameAndId));
    return format_text("%s", name ? name : class_text_name(class_of(loader->object.object)));
}

static char *module_place_text(const Class *class) {
    const char *name = class_module(class)->name;
    return format_text("in %s%s of loader %s", name ? "module " : "unnamed module", name ? name : "",
                       loader_text(class->loader));
}

char *class_places_text(Class *a, Class *b) {
    if (class_module(a) == class_module(b)) {
        return format_text("%s and %s are %s", class_text_name(a), class_text_name(b), module_place_text(a));
    }
    return format_text("%s is %s; %s is %s", class_text_name(a), module_place_text(a), class_text_name(b),
                       module_place_text(b));
}
