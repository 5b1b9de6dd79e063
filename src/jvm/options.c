// The options that the launcher, or another caller of JNI_CreateJavaVM, passes on.
#include "jvm/boot.h"
#include "jvm/vm.h"

#include <ctype.h>
#include <errno.h>
#include <unistd.h>

Options options;

#define HEAP_LIMIT (sizeof(void *) == 8 ? (uint64_t)27 << 30 : (uint64_t)1 << 30)
enum { DEFAULT_THRESHOLD = 1000, LARGEST_THRESHOLD = 1000000, DEFAULT_CODE_CACHE_SIZE = 128 << 20 };
enum { SMALLEST_HEAP = 2 << 20, SMALLEST_STACK = 64 * 1024, LARGEST_STACK = 1 << 30 };

void options_set_property(const char *name, const char *value) {
    VEC_PUSH(&options.arena, &options.properties, (Property){name, value});
}

const char *options_property(const char *name) {
    const char *value = NULL;
    VEC_EACH(property, &options.properties) {
        value = strcmp(property->name, name) == 0 ? property->value : value;
    }
    return value;
}

// What follows the prefix, or null.
static const char *after(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static bool parse_size(const char *text, uint64_t least, uint64_t most, size_t *size) {
    static const char units[] = "kmgt";
    char *end = NULL;
    errno = 0;
    uint64_t number = strtoull(text, &end, 10);
    const char *unit = *end ? strchr(units, tolower((unsigned char)*end)) : NULL;
    unsigned shift = unit ? 10 * (unsigned)(unit - units + 1) : 0;
    if (!isdigit((unsigned char)*text) || errno || end[unit != NULL] || number > most >> shift ||
        number << shift < least) {
        return false;
    }
    *size = (size_t)(number << shift);
    return true;
}

typedef enum { NOT_MINE, TAKEN, REFUSED } Verdict;

static Verdict take_size(const char *option, Error *error) {
    static size_t direct_memory;
    static const struct {
        const char *prefix;
        const char *what;
        uint64_t least;
        uint64_t most;
        size_t *place;
    } sizes[] = {
        {"-Xmx", "maximum heap size", SMALLEST_HEAP, HEAP_LIMIT, &options.max_heap},
        {"-XX:MaxHeapSize=", "maximum heap size", SMALLEST_HEAP, HEAP_LIMIT, &options.max_heap},
        {"-Xms", "initial heap size", 0, HEAP_LIMIT, &options.initial_heap},
        {"-Xmn", "young generation size", SMALLEST_STACK, HEAP_LIMIT, &options.young_size},
        {"-Xss", "thread stack size", SMALLEST_STACK, LARGEST_STACK, &options.stack_size},
        {"-XX:ReservedCodeCacheSize=", "code cache size", SMALLEST_STACK, LARGEST_STACK, &options.code_cache_size},
        {"-XX:MaxDirectMemorySize=", "direct memory size", 0, SIZE_MAX, &direct_memory},
    };
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        const char *value = after(option, sizes[i].prefix);
        if (value && !parse_size(value, sizes[i].least, sizes[i].most, sizes[i].place)) {
            error_set(error, "Invalid %s: %s (it must be from %lluk to %llum)", sizes[i].what, option,
                      (unsigned long long)sizes[i].least >> 10, (unsigned long long)sizes[i].most >> 20);
            return REFUSED;
        }
        if (value && sizes[i].place == &direct_memory) {
            options_set_property("sun.nio.MaxDirectMemorySize", arena_printf(&options.arena, "%zu", direct_memory));
        }
        if (value) {
            return TAKEN;
        }
    }
    return NOT_MINE;
}

static bool take_flag(const char *option) {
    static const struct {
        const char *text;
        bool *place;
        bool value;
    } flags[] = {
        {"-XX:+CollectAlways", &options.collect_always, true},
        {"-Xshare:off", &options.shares_classes, false},
        {"-Xbatch", &options.waits_for_compiler, true},
        {"-XX:+PrintCompilation", &options.print_compilation, true},
        {"-XX:+CheckIR", &options.check_ir, true},
        {"-XX:+FewRegisters", &options.few_registers, true},
        {"-XX:-Optimize", &options.no_optimize, true},
        {"-XX:+PerfMap", &options.perf_map, true},
        {"-XX:+DisableExplicitGC", &options.ignore_explicit_gc, true},
        {"-XX:-ShowCodeDetailsInExceptionMessages", &options.helpful_null_messages, false},
        {"-XX:+ShowHiddenFrames", &options.show_hidden_frames, true},
        {"-XX:-BytecodeVerificationRemote", &options.verify_application, false},
        {"-XX:+BytecodeVerificationLocal", &options.verify_library, true},
        {"-Xverify:none", &options.verify_application, false},
        {"-Xverify:remote", &options.verify_application, true},
        {"-Xverify:all", &options.verify_library, true},
        {"-Xverify", &options.verify_library, true},
        {"--enable-preview", &options.enable_preview, true},
        {"-Xrs", &options.reduce_signals, true},
        {"-verbose", &options.verbose_class, true},
        {"-verbose:class", &options.verbose_class, true},
        {"-verbose:gc", &options.verbose_gc, true},
        {"-esa", &options.system_assertions, true},
        {"-enablesystemassertions", &options.system_assertions, true},
        {"-dsa", &options.system_assertions, false},
        {"-disablesystemassertions", &options.system_assertions, false},
    };
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        if (strcmp(option, flags[i].text) == 0) {
            *flags[i].place = flags[i].value;
            return true;
        }
    }
    return false;
}

static bool take_mode(const char *option) {
    static const char *const names[] = {
        [MODE_ADAPTIVE] = "-Xmixed", [MODE_INTERPRETED] = "-Xint", [MODE_COMPILED] = "-Xcomp"};
    for (Mode mode = 0; mode < COUNT_OF(names); mode++) {
        if (strcmp(option, names[mode]) == 0) {
            options.mode = mode;
            return true;
        }
    }
    return false;
}

static bool take_assertions(const char *option) {
    static const char *const prefixes[] = {"-ea", "-enableassertions", "-da", "-disableassertions"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        const char *rest = after(option, prefixes[i]);
        bool enabled = option[1] == 'e';
        if (rest && !*rest) {
            options.user_assertions = enabled;
            return true;
        }
        if (rest && *rest++ == ':') {
            size_t length = strlen(rest);
            bool is_package = length >= 3 && strcmp(rest + length - 3, "...") == 0;
            const char *name = arena_string(&options.arena, rest, is_package ? length - 3 : length);
            VEC_PUSH(&options.arena, &options.assertions, (AssertionRule){name, is_package, enabled});
            return true;
        }
    }
    return false;
}

// The library reads these from properties. One that may be repeated has a number after its name.
static bool take_module_option(const char *option) {
    static struct {
        const char *prefix;
        const char *property;
        int count; // -1 if it isn't numbered
    } kinds[] = {
        {"--add-reads=", "addreads", 0},
        {"--add-exports=", "addexports", 0},
        {"--add-opens=", "addopens", 0},
        {"--add-modules=", "addmods", 0},
        {"--patch-module=", "patch", 0},
        {"--enable-native-access=", "enable.native.access", 0},
        {"--limit-modules=", "limitmods", -1},
        {"--module-path=", "path", -1},
        {"--upgrade-module-path=", "upgrade.path", -1},
    };
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const char *value = after(option, kinds[i].prefix);
        if (!value) {
            continue;
        }
        const char *name = arena_printf(&options.arena, "jdk.module.%s", kinds[i].property);
        options_set_property(kinds[i].count < 0 ? name : arena_printf(&options.arena, "%s.%d", name, kinds[i].count++),
                             value);
        if (after(option, "--patch-module=")) {
            VEC_PUSH(&options.arena, &options.patches, value);
        }
        return true;
    }
    return false;
}

static bool take_other(const char *option) {
    const char *value = NULL;
    if ((value = after(option, "-D"))) {
        size_t length = strcspn(value, "=");
        options_set_property(arena_string(&options.arena, value, length), value + length + (value[length] == '='));
    } else if ((value = after(option, "-Xbootclasspath/a:"))) {
        options.boot_append =
            options.boot_append ? arena_printf(&options.arena, "%s:%s", options.boot_append, value) : value;
    } else if ((value = after(option, "-XX:ActiveProcessorCount="))) {
        options.processors = (int)strtol(value, NULL, 10);
    } else if ((value = after(option, "-XX:CompileThreshold="))) {
        long calls = strtol(value, NULL, 10);
        options.compile_threshold = calls < 1 ? 1 : calls > LARGEST_THRESHOLD ? LARGEST_THRESHOLD : (int32_t)calls;
    } else if ((value = after(option, "-XX:CompileOnly="))) {
        options.compile_only = value;
    } else if ((value = after(option, "-XX:PrintIR="))) {
        options.print_ir = value;
    }
    return value;
}

// These tune HotSpot, and change no program's meaning.
static bool is_tuning(const char *option) {
    static const char *const prefixes[] = {"-XX:",        "-Xshare:",     "-Xlog",           "-Xcheck:",
                                           "-Xnoclassgc", "-verbose:jni", "-verbose:module", "--illegal-access=",
                                           "-Xdebug",     "-Xfuture"};
    for (size_t i = 0; i < COUNT_OF(prefixes); i++) {
        if (after(option, prefixes[i])) {
            return true;
        }
    }
    return false;
}

static bool take(const char *given, bool ignores_unknown, Error *error) {
    const char *option = arena_string(&options.arena, given, strlen(given));
    if (!after(option, "-Djava.class.path") && !after(option, "-Dsun.java.command") &&
        !after(option, "-Dsun.java.launcher")) {
        VEC_PUSH(&options.arena, &options.arguments, option);
    }
    Verdict verdict = take_size(option, error);
    if (verdict != NOT_MINE) {
        return verdict == TAKEN;
    }
    if (after(option, "-javaagent:") || after(option, "-agentlib:") || after(option, "-agentpath:") ||
        after(option, "-Xrun")) {
        return FAIL(error, "Ferry's JVM can't load agents: %s", option);
    }
    const char *folders = after(option, "-Djava.ext.dirs=");
    folders = folders ? folders : after(option, "-Djava.endorsed.dirs=");
    if (folders && *folders && strcmp(folders, "\"\"") != 0) {
        return FAIL(error, "%s is not supported. Use the class path or --upgrade-module-path instead.", option);
    }
    return take_flag(option) || take_mode(option) || take_assertions(option) || take_module_option(option) ||
           take_other(option) || is_tuning(option) || ignores_unknown || FAIL(error, "Unrecognized option: %s", option);
}

// Options are split at white space outside quotes.
static bool take_variable(const char *name, Error *error) {
    const char *text = secure_getenv(name);
    if (!text || !*text) {
        return true;
    }
    fprintf(stderr, "Picked up %s: %s\n", name, text);
    char *word = arena_alloc(&options.arena, strlen(text) + 1, 1);
    while (*(text += strspn(text, " \t\r\n"))) {
        char *out = word;
        for (char quote = 0; *text && (quote || !isspace((unsigned char)*text)); text++) {
            if (quote ? *text == quote : *text == '"' || *text == '\'') {
                quote = quote ? 0 : *text;
            } else {
                *out++ = *text;
            }
        }
        *out = '\0';
        if (!take(word, false, error)) {
            return false;
        }
    }
    return true;
}

static bool take_all(const JavaVMInitArgs *args, Error *error) {
    bool valid = take_variable("JAVA_TOOL_OPTIONS", error);
    for (const JavaVMOption *each = args->options; valid && each < args->options + args->nOptions; each++) {
        if (strcmp(each->optionString, "exit") == 0) {
            options.exit_hook = (void (*)(jint))each->extraInfo;
        } else if (strcmp(each->optionString, "abort") != 0 && strcmp(each->optionString, "vfprintf") != 0) {
            valid = take(each->optionString, args->ignoreUnrecognized, error);
        }
    }
    return valid && take_variable("_JAVA_OPTIONS", error) &&
           (!options.max_heap || options.initial_heap <= options.max_heap ||
            FAIL(error, "Initial heap size set to a larger value than the maximum heap size"));
}

bool options_parse(const JavaVMInitArgs *args) {
    options = (Options){.stack_size = DEFAULT_STACK_SIZE,
                        .compile_threshold = DEFAULT_THRESHOLD,
                        .code_cache_size = DEFAULT_CODE_CACHE_SIZE,
                        .shares_classes = true,
                        .verify_application = true,
                        .helpful_null_messages = true};
    Error error = {0};
    if (!take_all(args, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return false;
    }
    if (options.mode == MODE_COMPILED) {
        options.compile_threshold = 1;
        options.waits_for_compiler = true;
    }
    if (!options.max_heap) {
        uint64_t quarter = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)getpagesize() / 4;
        options.max_heap = (size_t)(quarter < HEAP_LIMIT / 2 ? quarter : HEAP_LIMIT / 2);
        options.max_heap = options.max_heap > options.initial_heap ? options.max_heap : options.initial_heap;
    }
    options.max_heap = align_up(options.max_heap, 1 << 20);
    return true;
}
