// Runs the routine of unruly.S that the argument names.
#include <stdio.h>
#include <string.h>

typedef int Routine(int);
Routine in_odd_registers, on_the_stack, in_the_callers_frame, by_skipping, with_text_after_the_call;
Routine through_another_link, from_two_levels, by_recursion, through_a_pointer;

typedef struct {
    void *sp;
    void (*ra)(void);
    int saved[8];
} Context;

void switch_stacks(Context *from, const Context *to);

static Context outer, inner;
static int yielded;

static void count_up(void) {
    for (int i = 1;; i++) {
        yielded = i * i;
        switch_stacks(&inner, &outer);
    }
}

static int on_another_stack(int n) {
    static double stack[1024];
    inner = (Context){stack + 1000, count_up, {0}};
    while (n--) {
        switch_stacks(&outer, &inner);
    }
    return yielded;
}

#define TRY(routine)                                                                                                   \
    if (strcmp(argv[1], #routine) == 0) {                                                                              \
        printf("%d\n", routine(argc + 4));                                                                             \
        printf("%d\n", routine(argc + 5));                                                                             \
        return 0;                                                                                                      \
    }

int main(int argc, char **argv) {
    TRY(in_odd_registers)
    TRY(on_the_stack)
    TRY(in_the_callers_frame)
    TRY(by_skipping)
    TRY(with_text_after_the_call)
    TRY(through_another_link)
    TRY(from_two_levels)
    TRY(by_recursion)
    TRY(through_a_pointer)
    TRY(on_another_stack)
    return 1;
}
