#include "toolchain/javac.h"

#include "base/file.h"
#include "toolchain/process.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char *simple_name(const char *dotted) { return strrchr(dotted, '.') ? strrchr(dotted, '.') + 1 : dotted; }

// Empty, or with a slash at its end.
static const char *package_folder(Arena *arena, const char *dotted) {
    char *folder = arena_printf(arena, "%.*s", (int)(simple_name(dotted) - dotted), dotted);
    for (char *dot = strchr(folder, '.'); dot; dot = strchr(dot, '.')) {
        *dot = '/';
    }
    return folder;
}

// The real class needs a translation that in turn needs these classes.
static const char *stand_in(Arena *arena, const char *dotted) {
    const char *name = simple_name(dotted);
    return arena_printf(arena,
                        "%s class %s extends ferry.runtime.Program { %s() { super(0, 0, 0, 0, 0, 0, 0, 0); }\n"
                        "protected void load(ferry.runtime.Memory memory) {}\n"
                        "protected Object link(int address) { return null; } }\n",
                        name == dotted ? "" : arena_printf(arena, "package %.*s;", (int)(name - dotted - 1), dotted),
                        name, name);
}

static bool collect(Arena *arena, const char *root, const char *package, const char *unwanted, CompiledClasses *classes,
                    Error *error) {
    const char *folder = arena_printf(arena, "%s/%s", root, package);
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    bool done = count >= 0;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        CompiledClass class = {.name = arena_printf(arena, "%s%s", package, name)};
        if (done && name[0] != '.' && strcmp(name, unwanted) != 0) {
            done = file_load(arena, arena_printf(arena, "%s%s", folder, name), &class.content);
            VEC_PUSH(arena, classes, class);
        }
        free(entries[i]);
    }
    free((void *)entries);
    return done || FAIL(error, "cannot read javac's classes in %s: %s", folder, strerror(errno));
}

bool javac_compile(Arena *arena, const char *class_name, Bytes source, const char *program_class,
                   const char *runtime_jar, const char *folder, CompiledClasses *classes, Error *error) {
    const char *own = arena_printf(arena, "%s/%s.java", folder, simple_name(class_name));
    const char *other = arena_printf(arena, "%s/%s.java", folder, simple_name(program_class));
    const char *output = arena_printf(arena, "%s/classes", folder);
    const char *command[] = {"javac",
                             "-J-XX:TieredStopAtLevel=1",
                             "-J-XX:+UseSerialGC",
                             "--release",
                             "17",
                             "-g",
                             "-parameters",
                             "-proc:none",
                             "-nowarn",
                             "-cp",
                             runtime_jar,
                             "-d",
                             output,
                             own,
                             other,
                             NULL};
    if (!process_is_on_path(arena, "javac")) {
        return FAIL(error, "--library needs a JDK's javac on PATH, or else --bindings FOLDER");
    }
    return scratch_write(own, arena_string(arena, (const char *)source.data, source.size), error) &&
           scratch_write(other, stand_in(arena, program_class), error) &&
           (process_run(command, NULL, error) == EXIT_SUCCESS ||
            FAIL(error, "javac can't compile the class %s", class_name)) &&
           collect(arena, output, package_folder(arena, class_name),
                   arena_printf(arena, "%s.class", simple_name(program_class)), classes, error);
}
