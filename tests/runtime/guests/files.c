// Reading, writing, seeking and sizing files.
#define _FILE_OFFSET_BITS 64
#include "show.h"

#include <sys/uio.h>

static char buffer[3 << 20];

static void positions(void) {
    int fd = open("a", O_RDWR | O_CREAT | O_EXCL, 0640);
    SHOW(fd);
    SHOW(write(fd, "hello world", 11));
    SHOW(read(fd, buffer, 5));
    SHOW(lseek(fd, -5, SEEK_CUR));
    SHOW(read(fd, buffer, 100));
    SHOW(lseek(fd, -100, SEEK_END));
    SHOW(lseek(fd, 0, 9));
    SHOW(lseek(fd, 3, SEEK_END));
    SHOW(write(fd, "!", 1));
    SHOW(pwrite(fd, "J", 1, 0));
    SHOW(pread(fd, buffer, 4, 13));
    SHOW(pread(fd, buffer, 4, -1));
    show_file("a");
    SHOW(ftruncate(fd, 4));
    SHOW(lseek(fd, 0, SEEK_CUR));
    SHOW(ftruncate(fd, 7));
    SHOW(ftruncate(fd, -1));
    SHOW(fsync(fd));
    SHOW(fdatasync(fd));
    show_file("a");
    SHOW(truncate("a", 2));
    SHOW(posix_fallocate(fd, 0, 5));
    show_file("a");
    SHOW(close(fd));
    SHOW(close(fd));
}

static void modes(void) {
    write_file("b", "12345");
    int fd = open("b", O_RDWR | O_APPEND);
    SHOW(read(fd, buffer, 2));
    SHOW(write(fd, "6", 1));
    SHOW(lseek(fd, 0, SEEK_CUR));
    SHOW(fcntl(fd, F_SETFL, 0));
    SHOW(pwrite(fd, "x", 1, 0));
    show_file("b");
    SHOW(write(open("b", O_RDONLY), "x", 1));
    SHOW(read(open("b", O_WRONLY), buffer, 1));
    SHOW(ftruncate(open("b", O_RDONLY), 1));
    SHOW(open("b", O_WRONLY | O_CREAT | O_EXCL, 0600));
    SHOW(open("b", O_RDONLY | O_DIRECTORY));
    SHOW(open("b/", O_RDONLY));
    SHOW(open("b/c", O_RDONLY));
    SHOW(open("b/c", O_WRONLY | O_CREAT, 0600));
    SHOW(access("b/c/d", F_OK));
    SHOW(mkdir("b/c", 0700));
    SHOW(open("none", O_RDONLY));
    SHOW(open("none/c", O_WRONLY | O_CREAT, 0600));
    SHOW(open("", O_RDONLY));
    SHOW(open(".", O_WRONLY));
    SHOW(read(open(".", O_RDONLY), buffer, 1));
    SHOW(read(open("new", O_RDONLY | O_CREAT, 0600), buffer, 1));
    SHOW(write(open("b", O_WRONLY | O_TRUNC | O_SYNC), "z", 1));
    show_file("b");
    memset(buffer, 'n', 300);
    SHOW(open(buffer, O_RDONLY));
}

static void vectors(void) {
    int fd = open("v", O_RDWR | O_CREAT, 0600);
    char first[4] = "", second[8] = "";
    struct iovec out[] = {{"abc", 3}, {NULL, 0}, {"defg", 4}}, in[] = {{first, 3}, {second, 7}};
    SHOW(writev(fd, out, 3));
    SHOW(pwritev(fd, out, 1, 6));
    SHOW(preadv(fd, in, 2, 1));
    puts(second);
    lseek(fd, 0, SEEK_SET);
    SHOW(readv(fd, in, 2));
    printf("%s %s\n", first, second);
}

static void large(long long offset) {
    struct stat s;
    int fd = open("large", O_RDWR | O_CREAT, 0600);
    SHOW(write(fd, buffer, sizeof buffer));
    SHOW(pread(fd, buffer, sizeof buffer, 7));
    SHOW(lseek(fd, offset, SEEK_SET));
    SHOW(write(fd, "x", 1));
    SHOW(pread(fd, buffer, 9, offset - 2));
    SHOW(unlink("large"));
    SHOW(write(fd, "y", 1));
    fstat(fd, &s);
    show_stat(&s);
}

static void devices_and_pointers(void) {
    void *volatile bad = (void *)16;
    SHOW(write(open("/dev/null", O_WRONLY | O_CREAT | O_TRUNC, 0666), "abc", 3));
    SHOW(read(open("/dev/null", O_RDONLY), buffer, 3));
    SHOW(read(open("/dev/urandom", O_RDONLY), buffer, 30));
    SHOW(write(open("/dev/full", O_WRONLY), "abc", 3));
    SHOW(isatty(open("/dev/null", O_RDONLY)));
    SHOW(read(open("v", O_RDONLY), bad, 1));
    SHOW(write(open("v", O_WRONLY), bad, 1));
    SHOW(open(bad, O_RDONLY));
    SHOW(read(999, buffer, 1));
    FILE *temporary = tmpfile();
    SHOW(fputs("text", temporary) >= 0);
    rewind(temporary);
    SHOW(getc(temporary));
}

// With the argument "portable", it keeps to what any file system can do.
int main(int argc, char **argv) {
    positions();
    modes();
    vectors();
    large(strcmp(argv[argc - 1], "portable") ? 5LL << 30 : 5 << 20);
    devices_and_pointers();
}
