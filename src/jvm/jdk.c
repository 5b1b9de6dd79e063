#include "jvm/jdk.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ADVICE "set JAVA_HOME to the folder of a JDK 17"

const char *jdk_home_of(Arena *arena, const char *path) {
    char real[PATH_MAX];
    if (!realpath(path, real)) {
        return NULL;
    }
    for (int level = 0; level < 2 && strrchr(real, '/'); level++) {
        *strrchr(real, '/') = '\0';
    }
    return arena_string(arena, real, strlen(real));
}

const char *jdk_find(Arena *arena, Error *error) {
    const char *home = getenv("JAVA_HOME");
    if (home && *home) {
        return home;
    }
    char *folders = arena_printf(arena, "%s", getenv("PATH") ? getenv("PATH") : "");
    for (const char *folder = NULL; (folder = strsep(&folders, ":"));) {
        const char *java = arena_printf(arena, "%s/java", *folder ? folder : ".");
        if (access(java, X_OK) == 0) {
            return jdk_home_of(arena, java);
        }
    }
    error_set(error, "there is no java on PATH; " ADVICE);
    return NULL;
}

bool jdk_check(Arena *arena, const char *home, Error *error) {
    FILE *release = fopen(arena_printf(arena, "%s/release", home), "re");
    char version[64] = "";
    for (char line[256];
         release && fgets(line, sizeof line, release) && sscanf(line, "JAVA_VERSION=\"%63[^\"]", version) != 1;) {
    }
    if (release) {
        fclose(release);
    }
    if (!*version) {
        return FAIL(error, "%s is not a JDK: it has no release file with a version; " ADVICE, home);
    }
    return strtol(version, NULL, 10) == 17 ||
           FAIL(error, "Ferry's JVM needs the class library of Java 17, but %s is Java %s; " ADVICE, home, version);
}
