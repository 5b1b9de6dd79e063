// The machine's options, its one lock, and memory outside the heap.
#pragma once

#include "base/vec.h"
#include "jvm/object.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct {
    const char *name;
    const char *value;
} Property;

typedef struct {
    const char *name; // of a class or a package
    bool is_package;
    bool enabled;
} AssertionRule;

typedef enum { MODE_ADAPTIVE, MODE_INTERPRETED, MODE_COMPILED } Mode;

typedef struct {
    Arena arena;
    const char *java_home;
    const char *boot_append;       // -Xbootclasspath/a
    VEC(const char *) patches;     // of --patch-module, each as module=path
    VEC(const char *) arguments;   // as given
    VEC(Property) properties;      // a later one wins
    VEC(AssertionRule) assertions; // a later one wins
    bool user_assertions;
    bool system_assertions;
    size_t max_heap;
    size_t initial_heap;
    size_t young_size; // 0 to size it as the program runs
    size_t stack_size;
    int processors; // 0 for all that the process may use
    Mode mode;
    int32_t compile_threshold; // calls
    size_t code_cache_size;
    const char *compile_only; // a part of the names of the methods to compile, or null
    const char *print_ir;     // a pass's name, or null
    bool waits_for_compiler;
    bool print_compilation;
    bool check_ir;
    bool few_registers;
    bool no_optimize;
    bool perf_map;
    bool shares_classes;
    bool verify_application;
    bool verify_library;
    bool enable_preview;
    bool collect_always;
    bool ignore_explicit_gc;
    bool helpful_null_messages;
    bool show_hidden_frames;
    bool reduce_signals;
    bool verbose_class;
    bool verbose_gc;
    void (*exit_hook)(jint status);
} Options;

extern Options options;

// Returns false after printing the cause.
bool options_parse(const JavaVMInitArgs *args);
void options_set_property(const char *name, const char *value);
// Null if it is not set.
const char *options_property(const char *name);

// Guards classes, loaders, modules and the tables outside the heap. Its holder never waits, allocates in the heap or
// runs Java code, so a collection never finds it held.
extern pthread_mutex_t vm_mutex;

static inline void vm_lock(void) { pthread_mutex_lock(&vm_mutex); }

static inline void vm_unlock(void) { pthread_mutex_unlock(&vm_mutex); }

_Noreturn void vm_fatal(const char *format, ...) __attribute__((format(printf, 1, 2)));
// Zeroed memory, for `free`. Running out of it ends the process.
void *vm_alloc(size_t count, size_t size) __attribute__((returns_nonnull));
char *vm_string(const char *text, size_t length) __attribute__((returns_nonnull));
// Zeroed address space that takes memory only where it is touched, or null.
void *vm_reserve(size_t size);
// The same, ending at or below `limit`.
void *vm_reserve_below(size_t size, uint64_t limit);
// Zeroes a range, and gives its whole pages back to the system.
void vm_release(void *start, size_t size);
int64_t vm_nanos(void);
int vm_processors(void);

// Formats into one of a few buffers that the thread uses in turn. For messages, which are used at once.
char *format_text(const char *format, ...) __attribute__((format(printf, 1, 2)));
void format_text_free(void);

static inline void free_pointee(void *pointer) { free(*(void **)pointer); }

// Frees a pointer when it goes out of scope.
#define AUTO_FREE __attribute__((cleanup(free_pointee)))

// Growth for a VEC whose items come from malloc, not an arena.
void *list_grow(void *items, uint32_t *capacity, size_t item_size) __attribute__((returns_nonnull));
#define LIST_PUSH(list, ...)                                                                                           \
    ((list)->count == (list)->capacity                                                                                 \
         ? (void)((list)->items = list_grow((list)->items, &(list)->capacity, sizeof(*(list)->items)))                 \
         : (void)0,                                                                                                    \
     (list)->items[(list)->count] = (__VA_ARGS__), (void)(list)->count++)
