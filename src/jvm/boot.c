#include "jvm/boot.h"

#include "jvm/class/loader.h"
#include "jvm/cpu.h"
#include "jvm/heap/heap.h"
#include "jvm/jdk.h"
#include "jvm/jni/native.h"
#include "jvm/runtime/runtime.h"

#include <dlfcn.h>
#include <time.h>
#include <unistd.h>

jobject main_thread_group;
jobject system_thread_group;
int64_t boot_millis;
int64_t boot_nanos;

// Under the JDK's launcher, it must be that launcher's own JDK, whose libjli is loaded already.
static bool find_java_home(Error *error) {
    Dl_info launcher;
    void *entry = dlsym(RTLD_DEFAULT, "JLI_Launch");
    options.java_home = entry && dladdr(entry, &launcher) ? jdk_home_of(&options.arena, launcher.dli_fname)
                                                          : jdk_find(&options.arena, error);
    return options.java_home && jdk_check(&options.arena, options.java_home, error);
}

static void set_default(const char *name, const char *value) {
    if (!options_property(name)) {
        options_set_property(name, value);
    }
}

static void set_properties(void) {
    const char *user_path = getenv("LD_LIBRARY_PATH");
    const char *class_path = getenv("CLASSPATH");
    set_default("java.home", options.java_home);
    set_default("sun.boot.library.path", arena_printf(&options.arena, "%s/lib", options.java_home));
    set_default("java.library.path",
                arena_printf(&options.arena,
                             "%s%s/usr/java/packages/lib:/usr/lib/" CPU_MULTIARCH "/jni:/lib/" CPU_MULTIARCH
                             ":/usr/lib/" CPU_MULTIARCH ":/usr/lib/jni:/lib:/usr/lib",
                             user_path ? user_path : "", user_path ? ":" : ""));
    set_default("java.class.path", class_path ? class_path : "");
    if (options.boot_append) {
        options_set_property("jdk.boot.class.path.append", options.boot_append);
    }
    options_set_property("java.vm.specification.name", "Java Virtual Machine Specification");
    options_set_property("java.vm.specification.vendor", "Oracle Corporation");
    options_set_property("java.vm.specification.version", "17");
    options_set_property("java.vm.name", sizeof(void *) == 8 ? "Ferry 64-Bit VM" : "Ferry VM");
    options_set_property("java.vm.vendor", "Ferry");
    options_set_property("java.vm.version", FERRY_VERSION);
    options_set_property("java.vm.info", options.mode == MODE_ADAPTIVE   ? "mixed mode"
                                         : options.mode == MODE_COMPILED ? "compiled mode"
                                                                         : "interpreted mode");
    options_set_property("jdk.debug", "release");
}

static void set_unsafe_constants(Thread *t) {
    Class *class = boot_class(t, "jdk/internal/misc/UnsafeConstants");
    class_initialize(t, class);
    Object *statics = class->mirror.object;
    AT(int32_t, statics, field_offset(class, "ADDRESS_SIZE0")) = sizeof(void *);
    AT(int32_t, statics, field_offset(class, "PAGE_SIZE")) = getpagesize();
    AT(bool, statics, field_offset(class, "BIG_ENDIAN")) = CPU_IS_BIG_ENDIAN;
    AT(bool, statics, field_offset(class, "UNALIGNED_ACCESS")) = CPU_ALLOWS_UNALIGNED;
}

static void create_main_thread(Thread *t) {
    jobject system = construct(t, KNOWN(t, ThreadGroup), "()V");
    jobject main = construct(t, LOADED(ThreadGroup), "(Ljava/lang/ThreadGroup;Ljava/lang/String;)V", system,
                             string_new(t, "main"));
    thread_create_object(t, main, "main", false);
    system_thread_group = global_new(deref(system), false);
    main_thread_group = global_new(deref(main), false);
}

// The order is the one that the library is written for.
static bool start_library(Thread *t) {
    HANDLE_SCOPE(t);
    classes_boot(t);
    set_unsafe_constants(t);
    class_initialize(t, LOADED(String));
    class_initialize(t, KNOWN(t, System));
    class_initialize(t, LOADED(Class));
    KNOWN(t, Error);
    create_main_thread(t);
    exceptions_boot(t);
    class_initialize(t, LOADED(Module));
    class_initialize(t, KNOWN(t, Method));
    class_initialize(t, KNOWN(t, Finalizer));
    call_static(t, LOADED(System), "initPhase1", "()V");
    if (call_static(t, LOADED(System), "initPhase2", "(ZZ)I", false, false).i != JNI_OK) {
        _exit(EXIT_FAILURE); // it has printed the cause
    }
    modules_are_booted = true;
    call_static(t, LOADED(System), "initPhase3", "()V");
    return !t->exception;
}

static void print_exception(Thread *t) {
    jobject exception = take_exception(t);
    if (ref_at(LOADED(System)->mirror.object, field_offset(LOADED(System), "out"))) {
        jobject out = get_ref(t, &LOADED(System)->mirror, field_offset(LOADED(System), "out"));
        call_virtual(t, exception, "printStackTrace", "(Ljava/io/PrintStream;)V", out);
        return;
    }
    for (Object *each = exception->object, *previous = NULL; each && each != previous;
         previous = each, each = ref_at(each, offsets.Throwable_cause)) {
        AUTO_FREE char *message = string_to_utf8(ref_at(each, offsets.Throwable_detailMessage));
        uint32_t bci = 0;
        const Method *origin = throwable_origin(each, &bci);
        printf("%s: %s\n\tat %s\n", class_text_name(class_of(each)), message ? message : "",
               origin ? method_text(origin) : "?");
    }
}

Thread *vm_boot(void) {
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    boot_millis = (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
    boot_nanos = vm_nanos();
    Error error = {0};
    Thread *t = find_java_home(&error) && boot_path_open(&error) && heap_start(&error) ? thread_attach() : NULL;
    if (!t) {
        error_set(&error, "cannot reserve a stack of %zu bytes", options.stack_size);
        error_print(&error, stderr);
        return NULL;
    }
    jit_start();
    set_properties();
    signals_boot();
    if (!start_library(t)) {
        puts("Error occurred during initialization of VM");
        fflush(stdout);
        print_exception(t);
        fflush(stdout);
        _exit(EXIT_FAILURE);
    }
    return t;
}
