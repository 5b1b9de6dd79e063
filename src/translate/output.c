#include "translate/output.h"

#include "bytecode/source_file.h"
#include "jar/reader.h"
#include "translate/names.h"

static bool add_runtime_sources(FolderWriter *folder, Arena *arena, const char *path, Error *error) {
    JarReader reader;
    Error cause = {0};
    if (jar_reader_open(&reader, path, &cause)) {
        Bytes content;
        for (uint64_t i = 0; i < reader.count && jar_reader_read(&reader, i, arena, &content, &cause); i++) {
            folder_writer_add(folder, jar_reader_entry(&reader, i).name, content);
        }
        jar_reader_close(&reader);
    }
    return !cause.failed || FAIL(error, "%s: %s", path, cause.message);
}

bool output_open(Output *output, Arena *arena, const TranslateOptions *options, Error *error) {
    *output = (Output){.options = options,
                       .error = error,
                       .needs = {arena, .is_everything = options->runtime == RUNTIME_ALL || options->library_main}};
    if (!options->emits_source) {
        const char *main_class = options->class_name ? options->class_name : "Main";
        output->jar = jar_writer_new(options->output, options->library_main ? NULL : main_class, error);
        return output->jar != NULL;
    }
    if (!source_allows_class(main_class_name(arena, options->class_name))) {
        return FAIL(error, "with --emit java, --class takes a name in ASCII with no reserved word of Java's, not '%s'",
                    options->class_name);
    }
    output->folder = folder_writer_new(arena, options->output, error);
    return output->folder && (options->runtime == RUNTIME_NONE ||
                              add_runtime_sources(output->folder, arena, options->runtime_jar, error));
}

void output_add(Output *output, const char *name, Bytes content) {
    if (output->jar) {
        needs_add_class(&output->needs, content);
        jar_writer_add(output->jar, name, content, JAR_DEFLATED);
    } else {
        folder_writer_add(output->folder, name, content);
    }
}

static void add_runtime_classes(Output *output) {
    const char *path = output->options->runtime_jar;
    JarReader reader;
    Error cause = {0};
    if (jar_reader_open(&reader, path, &cause)) {
        needs_complete(&output->needs, &reader, &cause);
        jar_reader_close(&reader);
    }
    if (cause.failed) {
        error_set(output->error, "%s: %s", path, cause.message);
    } else {
        jar_writer_add_classes(output->jar, path, needs_entry, &output->needs);
    }
}

bool output_finish(Output *output) {
    if (output->jar && output->options->runtime != RUNTIME_NONE) {
        add_runtime_classes(output);
    }
    return output->jar ? jar_writer_finish(output->jar) : folder_writer_finish(output->folder);
}
