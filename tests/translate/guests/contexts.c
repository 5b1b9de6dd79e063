// Coroutines on stacks that are static, allocated and local, which switch among themselves and end through uc_link.
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

enum { STACK_SIZE = 64 << 10 };

static ucontext_t scheduler, workers[3];
static char static_stack[STACK_SIZE];

static double descend(int id, int depth) {
    double kept = depth * 1.5 + id;
    if (depth == 0) {
        swapcontext(&workers[id], id == 2 ? &scheduler : &workers[id + 1]);
        return kept;
    }
    return descend(id, depth - 1) * 0.5 + kept;
}

static void work(int id, int a, int b, int c, int d, int e) {
    for (int turn = 0; turn < 3; turn++) {
        printf("%d: %g %d\n", id, descend(id, turn * 5), a + b + c + d + e);
    }
    if (id == 1) {
        exit(7);
    }
}

static void nothing(void) {}

static void prepare(ucontext_t *context, char *stack) {
    getcontext(context);
    context->uc_stack.ss_sp = stack;
    context->uc_stack.ss_size = STACK_SIZE;
    context->uc_link = &scheduler;
}

int main(void) {
    char local_stack[STACK_SIZE];
    char *stacks[] = {static_stack, malloc(STACK_SIZE), local_stack};
    for (int i = 0; i < 300; i++) {
        prepare(&workers[0], stacks[i % 3]);
        makecontext(&workers[0], nothing, 0);
        swapcontext(&scheduler, &workers[0]);
    }
    for (int id = 0; id < 3; id++) {
        prepare(&workers[id], stacks[id]);
        makecontext(&workers[id], (void (*)(void))work, 6, id, 1, 2, 3, 4, id * 100);
    }
    for (int round = 0; round < 4; round++) {
        swapcontext(&scheduler, &workers[0]);
        printf("round %d\n", round);
    }
    setcontext(&workers[1]);
    return 1;
}
