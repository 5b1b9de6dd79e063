// The typed class as a whole.
#include "translate/bind/bindings.h"

#include "bytecode/source_file.h"
#include "elf/library.h"
#include "translate/bind/java.h"
#include "translate/names.h"

#include <string.h>

// A class has room for 65,535 constants, and each method takes a few.
enum { MAX_EXPORTS = 10000 };

#define PROGRAM_SUFFIX "Program"

// The types that the source names.
#define USED_TYPES                                                                                                     \
    "ByteBuffer Call Callback Handle Imports Instance Library Math Object Override Pointer Program Raw Sandbox "       \
    "String SuppressWarnings Values"

static void write_head(Java *java, const char *class_name) {
    static const char *const imports[] = {"Call",    "Callback", "Handle",  "Instance", "Library",
                                          "Pointer", "Program",  "Sandbox", "Values"};
    java_line(java,
              "// Made by Ferry from a library's debugging information. Changes here are lost when it is built again.");
    if (java->name != class_name) {
        java_line(java, "package %.*s;", (int)(java->name - class_name - 1), class_name);
    }
    java_line(java, "%s", "");
    for (size_t i = 0; i < COUNT_OF(imports); i++) {
        java_line(java, "import ferry.runtime.%s;", imports[i]);
    }
    java_line(java, "import java.nio.ByteBuffer;");
    java_line(java, "%s", "");
    java_line(java, "/** One instance of the library, with memory of its own. */");
    java_line(java, "@SuppressWarnings({\"cast\", \"overloads\"})");
    java_line(java, "public final class %s implements Library {", java->name);
    java_line(java, "private static final Program PROGRAM$ = new %s" PROGRAM_SUFFIX "();", java->name);
    java_line(java, "private final Instance instance$;");
    java_line(java, "%s", "");
    java_line(java, "private %s(Instance instance) {", java->name);
    java_line(java, "instance$ = instance;");
    java_line(java, "}");
    java_line(java, "%s", "");
    java_line(java, "@Override");
    java_line(java, "public Instance instance() {");
    java_line(java, "return instance$;");
    java_line(java, "}");
}

// Returns the arguments that give them to an instance.
static const char *write_imports(Java *java) {
    StringMap taken = {0};
    java_reserve(java, &taken, JAVA_OBJECT_METHODS);
    const char *adapters = "";
    java_line(java, "%s", "");
    java_line(java, "/** The functions that the library calls but doesn't define. */");
    java_line(java, "public interface Imports {");
    VEC_EACH(import, &java->api->imports) {
        if (!java_can_implement(import->type)) {
            error_set(
                java->api->error,
                "nothing defines '%s', and Java can't supply a function that is variadic, or takes or returns a struct",
                import->name);
            break;
        }
        const char *name = java_name(java, &taken, import->name);
        java_write_implemented(java, import->type, name);
        adapters = JAVA_TEXT("%s, %s", adapters, java_adapter(java, import->type, JAVA_TEXT("imports.%s", name)));
    }
    java_line(java, "}");
    return adapters;
}

static void write_factories(Java *java) {
    bool has_imports = java->api->imports.count;
    const char *adapters = has_imports ? write_imports(java) : "";
    java_line(java, "%s", "");
    java_line(java, "/** Starts an instance that has no files, network or environment. */");
    java_line(java, "public static %s create(%s) {", java->name, has_imports ? "Imports imports" : "");
    java_line(java, "return create(new Sandbox()%s);", has_imports ? ", imports" : "");
    java_line(java, "}");
    java_line(java, "%s", "");
    java_line(java, "public static %s create(Sandbox sandbox%s) {", java->name, has_imports ? ", Imports imports" : "");
    java_line(java, "return new %s(Instance.start(PROGRAM$, sandbox%s));", java->name, adapters);
    java_line(java, "}");
}

// Returns its method's name, or null if it has none.
static const char *write_export(Java *java, StringMap *taken, const Export *export) {
    const Declaration *declared = &export->declared;
    if (declared->type->kind != CTYPE_FUNCTION) {
        CMember variable = {declared->name, declared->type, .is_const = declared->is_const};
        java_write_accessors(java, taken, &variable, JAVA_TEXT("instance$.pointer(%#x)", declared->address));
        return NULL;
    }
    const char *obstacle = java_obstacle(declared->type);
    if (obstacle) {
        fprintf(stderr, "warning: %s gets no typed method, since %s\n", declared->name, obstacle);
        return NULL;
    }
    const char *name = java_name(java, taken, declared->name);
    java_write_call(java, export, name, VIEW_ARRAYS);
    if (java_view_differs(java, export, VIEW_BUFFERS)) {
        java_write_call(java, export, name, VIEW_BUFFERS);
    }
    return name;
}

static void write_exports(Java *java) {
    const Api *api = java->api;
    StringMap taken = {0};
    java_reserve(java, &taken, JAVA_OBJECT_METHODS " create errno instance raw");
    const char **names = ARENA_ARRAY(java->arena, const char *, api->exports.count + 1);
    for (uint32_t i = 0; i < api->exports.count; i++) {
        names[i] = write_export(java, &taken, &api->exports.items[i]);
    }
    java_line(java, "%s", "");
    java_line(java, "public Raw raw() {");
    java_line(java, "return new Raw();");
    java_line(java, "}");
    java_line(java, "%s", "");
    java_line(java, "/** The functions that copy something, in forms that take pointers and copy nothing. */");
    java_line(java, "public final class Raw {");
    java_line(java, "private Raw() {}");
    for (uint32_t i = 0; i < api->exports.count; i++) {
        if (names[i] && java_view_differs(java, &api->exports.items[i], VIEW_RAW)) {
            java_write_call(java, &api->exports.items[i], names[i], VIEW_RAW);
        }
    }
    java_line(java, "}");
}

static void write_callback(Java *java, Nested callback) {
    java_line(java, "@FunctionalInterface");
    java_line(java, "public interface %s {", callback.name);
    java_write_implemented(java, callback.type, "call");
    java_line(java, "}");
    java_line(java, "%s", "");
    java_line(java, "private static Callback adapt$(%s body) {", callback.name);
    java_line(java, "return %s;", java_adapter(java, callback.type, "body.call"));
    java_line(java, "}");
}

// Writing one may call for more.
static void write_nested(Java *java) {
    for (uint32_t i = 0; i < java->nested.count; i++) {
        Nested nested = java->nested.items[i];
        java_line(java, "%s", "");
        (nested.type->kind == CTYPE_RECORD ? java_write_record : write_callback)(java, nested);
    }
}

static const char *constant_type(ConstantValue value) {
    static const char *const types[] = {[VALUE_FLOAT] = "float", [VALUE_DOUBLE] = "double", [VALUE_STRING] = "String"};
    return types[value.kind]                                       ? types[value.kind]
           : value.kind >= VALUE_LONG || value.integer > INT32_MAX ? "long"
                                                                   : "int";
}

static void write_constants(Java *java) {
    java_line(java, "%s", "");
    VEC_EACH(constant, &java->api->interface.constants.list) {
        // An enum is an int here, however large its values.
        if (constant->is_enumerator && constant->value.kind == VALUE_UNSIGNED) {
            constant->value = (ConstantValue){VALUE_INT, .integer = (int32_t)constant->value.integer};
        }
        const char *literal = java_literal(java, constant->value);
        if (literal && constant->name[0] != '_' && api_shows_constants(java->api, constant->file)) {
            java_line(java, "public static final %s %s = %s;", constant_type(constant->value),
                      java_name(java, &java->statics, constant->name), literal);
        }
    }
}

static bool write_class(Api *api, const char *class_name) {
    const char *dot = strrchr(class_name, '.');
    Java *java = &(Java){api, api->arena, dot ? dot + 1 : class_name, .text = {.arena = api->arena}};
    java_reserve(java, &java->statics, USED_TYPES " FunctionalInterface SIZE");
    if (!source_allows_class(main_class_name(api->arena, class_name)) ||
        strcmp(java_name(java, &java->statics, java->name), java->name) != 0) {
        return FAIL(api->error, "with --library, --class takes a name in ASCII with no reserved word of Java's, and "
                                "none of these: " USED_TYPES);
    }
    java_reserve(java, &java->statics, JAVA_TEXT("%s" PROGRAM_SUFFIX, java->name));
    write_head(java, class_name);
    write_factories(java);
    write_exports(java);
    write_nested(java);
    write_constants(java);
    java_line(java, "}");
    api->bindings->source = writer_bytes(&java->text);
    return !api->error->failed;
}

bool bindings_make(Arena *arena, const char *input, const char *class_name, const BindOptions *options,
                   Bindings *bindings, Error *error) {
    Api api = {arena, options, error, .bindings = bindings, .symbols = {.arena = arena}};
    *bindings = (Bindings){.program_class = arena_printf(arena, "%s" PROGRAM_SUFFIX, class_name)};
    if (!elf_image_open_executable(&api.image, arena, input, error)) {
        return false;
    }
    api.interface = elf_interface_read(&api.image, arena, LIBRARY_LAST_UNIT);
    bool done = api_select(&api);
    VEC_EACH(path, &options->annotations) {
        done = done && api_annotate(&api, *path);
    }
    done = done &&
           (api.exports.count <= MAX_EXPORTS ||
            FAIL(error, "a library may export %d names, not %u; use --header or --export", MAX_EXPORTS,
                 api.exports.count)) &&
           write_class(&api, class_name);
    bindings->symbols = writer_bytes(&api.symbols);
    elf_image_close(&api.image);
    return done;
}
