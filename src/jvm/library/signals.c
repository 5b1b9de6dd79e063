// Signals. A handler only counts them; a thread, started with the first handler, passes them on to Java.
#include "jvm/boot.h"
#include "jvm/class/loader.h"
#include "jvm/jni/native.h"
#include "jvm/runtime/runtime.h"

#include <errno.h>
#include <semaphore.h>
#include <signal.h>

// jdk.internal.misc.Signal's names for a handler in Java, and for a signal that can't have one.
#define JAVA_HANDLER ((void *)2)
#define REFUSED ((void *)-1)

static sem_t arrivals;
static uint32_t pending[NSIG];

static void on_signal(int number) {
    int saved = errno;
    __atomic_add_fetch(&pending[number], 1, __ATOMIC_SEQ_CST);
    sem_post(&arrivals);
    errno = saved;
}

static void do_nothing(UNUSED int number) {}

static void print_stacks(Thread *t) {
    jarray threads = live_threads(t);
    for (int32_t i = 0; !t->exception && i < array_length(threads->object); i++) {
        HANDLE_SCOPE(t);
        jobject thread = handle(t, element_at(threads->object, i));
        AUTO_FREE char *name = string_to_utf8(ref_at(thread->object, offsets.Thread_name));
        printf("\n\"%s\"%s\n", name, AT(bool, thread->object, offsets.Thread_daemon) ? " daemon" : "");
        jarray trace = thread_stack_trace(t, thread, -1);
        for (int32_t j = 0; trace && j < array_length(trace->object); j++) {
            AUTO_FREE char *line = string_to_utf8(
                deref(call_virtual(t, handle(t, element_at(trace->object, j)), "toString", "()Ljava/lang/String;").l));
            printf("\tat %s\n", line ? line : "?");
        }
    }
    fflush(stdout);
}

static void dispatch(int number) {
    JNIEnv *env = NULL;
    JavaVMAttachArgs args = {JNI_VERSION_10, "Signal Dispatcher", system_thread_group};
    if ((*java_vm())->AttachCurrentThreadAsDaemon(java_vm(), (void **)&env, &args) != JNI_OK) {
        return;
    }
    ENTER(env);
    HANDLE_SCOPE(t);
    if (number == SIGQUIT) {
        print_stacks(t);
    } else {
        call_static(t, boot_class(t, "jdk/internal/misc/Signal"), "dispatch", "(I)V", number);
    }
    t->exception = NULL;
}

static void *dispatch_all(UNUSED void *unused) {
    for (;;) {
        sem_wait(&arrivals);
        for (int number = 1; number < NSIG; number++) {
            for (uint32_t count = __atomic_exchange_n(&pending[number], 0, __ATOMIC_SEQ_CST); count; count--) {
                dispatch(number);
            }
        }
    }
    return NULL;
}

static void *install(int number, void (*handler)(int)) {
    struct sigaction before;
    return sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, &before)
               ? REFUSED
               : (void *)before.sa_handler;
}

static void start_dispatcher(void) {
    pthread_t thread;
    sem_init(&arrivals, 0, 0);
    if (pthread_create(&thread, NULL, dispatch_all, NULL) != 0) {
        vm_fatal("cannot start a thread for signals");
    }
    if (!options.reduce_signals) {
        install(SIGQUIT, on_signal);
    }
}

// These become errors of the calls that raise them. A handler, unlike SIG_IGN, isn't passed on to child processes.
void signals_boot(void) {
    install(SIGPIPE, do_nothing);
    install(SIGXFSZ, do_nothing);
}

// What `nohup` and its like have set to be ignored stays so.
static bool is_ignored_shutdown(int number) {
    struct sigaction action;
    return (number == SIGHUP || number == SIGINT || number == SIGTERM) &&
           (options.reduce_signals || (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN));
}

JNIEXPORT void *JVM_RegisterSignal(jint number, void *handler) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (number == SIGFPE || number == SIGILL || number == SIGSEGV || number == SIGQUIT) {
        return REFUSED;
    }
    if (is_ignored_shutdown(number)) {
        return options.reduce_signals ? REFUSED : (void *)SIG_IGN;
    }
    pthread_once(&once, start_dispatcher);
    void *before = install(number, handler == JAVA_HANDLER ? on_signal : (void (*)(int))handler);
    return before == (void *)on_signal ? JAVA_HANDLER : before;
}

JNIEXPORT jboolean JVM_RaiseSignal(jint number) { return !is_ignored_shutdown(number) && raise(number) == 0; }

JNIEXPORT jint JVM_FindSignal(const char *name) {
    name += strncmp(name, "SIG", 3) == 0 ? 3 : 0;
    for (int number = 1; number < NSIG; number++) {
        if (sigabbrev_np(number) && strcmp(sigabbrev_np(number), name) == 0) {
            return number;
        }
    }
    return strcmp(name, "IO") == 0 ? SIGIO : -1;
}
