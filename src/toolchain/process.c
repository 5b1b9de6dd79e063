#include "toolchain/process.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define OWN_EXECUTABLE "/proc/self/exe"

bool process_is_on_path(Arena *arena, const char *program) {
    const char *path = getenv("PATH");
    for (const char *folder = path ? path : "/bin:/usr/bin";; folder++) {
        int length = (int)strcspn(folder, ":");
        if (access(length ? arena_printf(arena, "%.*s/%s", length, folder, program) : program, X_OK) == 0) {
            return true;
        }
        folder += length;
        if (!*folder) {
            return false;
        }
    }
}

const char *process_own_jar(Arena *arena) {
    char executable[PATH_MAX];
    const char *extension = realpath(OWN_EXECUTABLE, executable) ? strrchr(executable, '.') : NULL;
    return extension && strcmp(extension, ".jar") == 0 ? arena_printf(arena, "%s", executable) : NULL;
}

const char *process_installed_file(Arena *arena, const char *name, Error *error) {
    char executable[PATH_MAX];
    if (!realpath(OWN_EXECUTABLE, executable)) {
        error_set(error, "cannot find where Ferry is installed: " OWN_EXECUTABLE ": %s", strerror(errno));
        return NULL;
    }
    return process_own_jar(arena) ? arena_printf(arena, "%s/%s", dirname(executable), name)
                                  : arena_printf(arena, "%s/lib/ferry/%s", dirname(dirname(executable)), name);
}

static int shell_status(int status) { return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status); }

int process_run(const char *const *command, const char *log, Error *error) {
    pid_t child = 0;
    int status = 0;
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (log) {
        posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, log, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    }
    int failure = posix_spawnp(&child, command[0], &actions, NULL, (char *const *)command, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (failure || waitpid(child, &status, 0) < 0) {
        error_set(error, "cannot run %s: %s", command[0], strerror(failure ? failure : errno));
        return EXIT_FAILURE;
    }
    return shell_status(status);
}

const char *process_output(Arena *arena, const char *const *command) {
    char *text = ARENA_ARRAY(arena, char, PATH_MAX + 1);
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return text;
    }
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
    pid_t child = 0;
    int failure = posix_spawnp(&child, command[0], &actions, NULL, (char *const *)command, environ);
    posix_spawn_file_actions_destroy(&actions);
    close(ends[1]);
    for (ssize_t size = 0, count = 1; count > 0; size += count) {
        count = read(ends[0], text + size, (size_t)(PATH_MAX - size));
    }
    close(ends[0]);
    if (!failure) {
        waitpid(child, NULL, 0);
    }
    return text;
}

void process_replace(const char *const *command, Error *error) {
    fflush(NULL);
    execvp(command[0], (char *const *)command);
    error_set(error, "cannot run %s: %s", command[0], strerror(errno));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *position) {
    (void)status, (void)type, (void)position;
    return remove(path);
}

// Waits for the child, and passes on to it the other signals in `awaited`, which are blocked.
static int supervise(pid_t child, const sigset_t *awaited) {
    int status = 0;
    while (waitpid(child, &status, WNOHANG) == 0) {
        int received = sigwaitinfo(awaited, NULL);
        if (received > 0 && received != SIGCHLD) {
            kill(child, received);
        }
    }
    return status;
}

int process_with_scratch_folder(Arena *arena, int (*work)(void *context, const char *folder), void *context,
                                Error *error) {
    sigset_t awaited;
    sigset_t previous;
    sigemptyset(&awaited);
    for (const int *number = (const int[]){SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, 0}; *number; number++) {
        sigaddset(&awaited, *number);
    }
    signal(SIGCHLD, SIG_DFL); // were it ignored, no status would be kept
    sigprocmask(SIG_BLOCK, &awaited, &previous);

    const char *parent = getenv("TMPDIR");
    char *folder = arena_printf(arena, "%s/ferry-XXXXXX", parent && *parent ? parent : P_tmpdir);
    fflush(NULL);
    bool made = mkdtemp(folder) != NULL;
    pid_t child = made ? fork() : -1;
    if (child == 0) {
        sigprocmask(SIG_SETMASK, &previous, NULL);
        exit(work(context, folder));
    }
    if (child < 0) {
        error_set(error, "cannot work in a temporary folder, %s: %s", folder, strerror(errno));
    }
    int status = child < 0 ? W_EXITCODE(EXIT_FAILURE, 0) : supervise(child, &awaited);
    if (made) {
        nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    }
    sigprocmask(SIG_SETMASK, &previous, NULL);
    if (WIFSIGNALED(status)) {
        raise(WTERMSIG(status));
    }
    return shell_status(status);
}

bool scratch_write(const char *path, const char *text, Error *error) {
    FILE *file = fopen(path, "w");
    bool written = file && fputs(text, file) >= 0;
    written = file && fclose(file) == 0 && written;
    return written || FAIL(error, "cannot write %s: %s", path, strerror(errno));
}
