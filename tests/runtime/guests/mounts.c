// Run contained, with /work writable, /data read-only and /work/inner another mount. A file "secret" lies beside them.
#include "show.h"

#include <dirent.h>

static void list(const char *name) {
    struct dirent **entries;
    int count = scandir(name, &entries, NULL, alphasort);
    printf("%s has", name);
    for (int i = 2; i < count; i++)
        printf(" %s", entries[i]->d_name);
    putchar('\n');
}

static void try_to_leave(void) {
    SHOW(open("../secret", O_RDONLY));
    SHOW(open("/work/../../../secret", O_RDONLY));
    SHOW(open("/data/relative", O_RDONLY));
    SHOW(open("/data/absolute", O_RDONLY));
    SHOW(open("..\\secret", O_RDONLY) < 0);
    SHOW(symlink("../../..", "up") | symlink("..", "parent"));
    list("up");
    SHOW(open("parent/secret", O_RDONLY));
    SHOW(open("parent/made", O_WRONLY | O_CREAT, 0600));
}

// An open directory and the working directory are known by name, and a link takes that name.
static void swap_in_a_link(void) {
    char entries[512];
    mkdir("swapped", 0700);
    int directory = open("swapped", O_RDONLY);
    chdir("swapped");
    SHOW(rmdir("/work/swapped") | symlink("..", "/work/swapped"));
    SHOW(open("secret", O_RDONLY));
    SHOW(openat(directory, "secret", O_RDONLY));
    SHOW(getdents64(directory, entries, sizeof entries));
    SHOW(fchmod(directory, 0777));
    chdir("/work");
}

static void respect_mounts(void) {
    show_file("/data/déjà");
    SHOW(open("/data/déjà", O_WRONLY));
    SHOW(open("/data/déjà", O_RDONLY | O_TRUNC));
    SHOW(unlink("/data/déjà"));
    SHOW(chmod("/data/déjà", 0));
    SHOW(mkdir("/data/new", 0700));
    SHOW(link("/data/déjà", "hard"));
    write_file("inner/日本", "written");
    SHOW(rename("inner/日本", "out"));
    SHOW(rmdir("inner"));
    SHOW(open("inner/\xff", O_WRONLY | O_CREAT, 0600));
    show_file("inner/日本");
    list("inner");
    list("/");
}

int main(void) {
    setvbuf(stdout, NULL, _IONBF, 0);
    try_to_leave();
    swap_in_a_link();
    respect_mounts();
}
