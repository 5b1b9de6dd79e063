// Directories, links, renames and attributes.
#define _FILE_OFFSET_BITS 64
#include "show.h"

#include <dirent.h>
#include <sys/statvfs.h>

static char text[4096];

static void show_name(const char *name) {
    struct stat s;
    printf("%s: ", name);
    if (lstat(name, &s) == 0)
        show_stat(&s);
    else
        puts(strerrorname_np(errno));
}

static void list(const char *name) {
    struct dirent **entries;
    int count = scandir(name, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++)
        printf("%s(%d) ", entries[i]->d_name, entries[i]->d_type);
    putchar('\n');
}

static void directories(void) {
    SHOW(mkdir("d", 0750));
    SHOW(mkdir("d", 0750));
    SHOW(mkdir("none/d", 0750));
    SHOW(mkdir("d/e/", 0777));
    write_file("d/f", "text");
    show_name("d/e");
    list("d");
    SHOW(rmdir("d"));
    SHOW(rmdir("d/f"));
    SHOW(unlink("d/e"));
    SHOW(chdir("d/f"));
    int start = open(".", O_RDONLY), d = open("d", O_RDONLY | O_DIRECTORY);
    SHOW(fsync(d));
    SHOW(chdir("d/e"));
    puts(strrchr(getcwd(text, sizeof text), '/'));
    SHOW(getcwd(text, 2) ? 0 : -1);
    show_file("../f");
    SHOW(fchdir(start));
    SHOW(rename("d", "moved"));
    SHOW(faccessat(d, "f", R_OK | W_OK, 0));
    SHOW(faccessat(d, "f", X_OK, 0));
    SHOW(unlinkat(d, "e", AT_REMOVEDIR));
    SHOW(openat(openat(d, "f", O_RDONLY), "g", O_RDONLY));
}

static void many_entries(void) {
    mkdir("many", 0700);
    for (int i = 0; i < 1500; i++) {
        sprintf(text, "many/a rather long name, number %d", i);
        write_file(text, "");
    }
    DIR *directory = opendir("many");
    for (int pass = 0; pass < 2; pass++) {
        int count = 0;
        for (struct dirent *entry; (entry = readdir(directory)); count++)
            unlinkat(dirfd(directory), entry->d_name, 0);
        SHOW(count);
        rewinddir(directory);
    }
}

static void links(void) {
    write_file("file", "one");
    SHOW(link("file", "hard"));
    SHOW(link("file", "hard"));
    SHOW(symlink("moved/../file", "soft"));
    SHOW(symlink("loop", "loop"));
    SHOW(symlink("nowhere", "dangling"));
    show_name("hard");
    show_name("soft");
    show_file("soft");
    SHOW(readlink("soft", text, 5));
    SHOW(readlink("file", text, 5));
    SHOW(open("loop", O_RDONLY));
    SHOW(open("soft", O_RDONLY | O_NOFOLLOW));
    SHOW(access("dangling", F_OK));
    SHOW(open("dangling", O_WRONLY | O_CREAT | O_EXCL, 0600));
    write_file("dangling", "made through a link");
    show_file("nowhere");
    puts(strrchr(realpath("soft", text), '/'));
    SHOW(unlink("soft"));
    SHOW(rename("file", "moved"));
    SHOW(rename("moved", "file"));
    SHOW(rename("none", "file"));
    SHOW(rename("nowhere", "hard"));
    show_name("file");
}

static void attributes(void) {
    struct stat s;
    struct statvfs space;
    SHOW(umask(0));
    int fd = open("wide", O_WRONLY | O_CREAT, 0666);
    show_name("wide");
    umask(077);
    write_file("narrow", "");
    show_name("narrow");
    SHOW(chmod("narrow", 04711));
    show_name("narrow");
    SHOW(rename("wide", "renamed"));
    SHOW(fchmod(fd, 0604));
    SHOW(fchown(fd, getuid(), getgid()));
    SHOW(futimens(fd, (struct timespec[]){{1000, 5000}, {2000, 7000}}));
    SHOW(utimensat(AT_FDCWD, "renamed", (struct timespec[]){{0, UTIME_OMIT}, {3000, 9000}}, 0));
    fstat(fd, &s);
    show_stat(&s);
    printf("%ld %ld %ld %ld\n", s.st_atime, s.st_atim.tv_nsec, s.st_mtime, s.st_mtim.tv_nsec);
    SHOW(statvfs(".", &space));
    SHOW(space.f_blocks > space.f_bavail);
}

static void odd_names(void) {
    SHOW(mkdir("d\xc3\xa9j\xc3\xa0 vu", 0700));
    SHOW(chdir("d\xc3\xa9j\xc3\xa0 vu"));
    write_file("not utf-8 \xff", "1");
    write_file("not utf-8 \xfe", "2");
    write_file("100%41 #?\\\n\xe6\x97\xa5", "3");
    SHOW(symlink("../d\xc3\xa9j\xc3\xa0 vu/not utf-8 \xff", "link"));
    printf("%.*s\n", (int)readlink("link", text, sizeof text), text);
    show_file("link");
    list(".");
    puts(strrchr(getcwd(text, sizeof text), '/'));
}

// With the argument "portable", it keeps to what any file system can do.
int main(int argc, char **argv) {
    directories();
    many_entries();
    links();
    attributes();
    if (strcmp(argv[argc - 1], "portable") != 0)
        odd_names();
}
