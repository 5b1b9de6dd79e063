#include "cli/library.h"

#include "base/folder.h"
#include "jar/writer.h"
#include "toolchain/javac.h"
#include "translate/names.h"

#include <string.h>

static const char *source_name(Arena *arena, const char *class_name) {
    return arena_printf(arena, "%s.java", main_class_name(arena, class_name));
}

static bool add_classes(Arena *arena, Translation *translation, const Bindings *bindings, const char *folder,
                        Error *error) {
    const char *runtime = translation_runtime(arena, false, error);
    CompiledClasses classes = {0};
    if (!runtime || !javac_compile(arena, translation->options.class_name, bindings->source, bindings->program_class,
                                   runtime, folder, &classes, error)) {
        return false;
    }
    VEC_EACH(class, &classes) {
        VEC_PUSH(arena, &translation->resources, (Resource){class->name, class->content});
    }
    return true;
}

bool library_prepare(Arena *arena, Translation *translation, const char *folder, Bytes *source, Error *error) {
    TranslateOptions *options = &translation->options;
    Bindings bindings;
    if (!bindings_make(arena, options->input, options->class_name, &translation->bind, &bindings, error)) {
        return false;
    }
    if (options->emits_source) {
        VEC_PUSH(arena, &translation->resources, (Resource){source_name(arena, options->class_name), bindings.source});
    } else if (!translation->bindings_folder && !add_classes(arena, translation, &bindings, folder, error)) {
        return false;
    }
    VEC_PUSH(arena, &translation->resources,
             (Resource){resource_name(arena, bindings.program_class, "symbols"), bindings.symbols});
    VEC_EACH(entry, &bindings.entries) {
        VEC_PUSH(arena, &translation->entries, *entry);
    }
    options->class_name = bindings.program_class;
    options->library_main = bindings.main;
    *source = bindings.source;
    return true;
}

bool library_write_source(Arena *arena, const Translation *original, Bytes source, Error *error) {
    const TranslateOptions *options = &original->options;
    const char *name = source_name(arena, options->class_name);
    if (options->emits_source) {
        return true;
    }
    if (original->bindings_folder) {
        FolderWriter *folder = folder_writer_new(arena, original->bindings_folder, error);
        if (folder) {
            folder_writer_add(folder, name, source);
        }
        return folder && folder_writer_finish(folder);
    }
    const char *dot = strrchr(basename(options->output), '.');
    int length = (int)(dot ? (size_t)(dot - options->output) : strlen(options->output));
    JarWriter *jar = jar_writer_new(arena_printf(arena, "%.*s-sources.jar", length, options->output), NULL, error);
    if (jar) {
        jar_writer_add(jar, name, source, JAR_DEFLATED);
    }
    return jar && jar_writer_finish(jar);
}
