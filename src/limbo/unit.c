#include "limbo/unit.h"

#include "base/map.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { FIRST_BUCKETS = 2048, ERROR_LIMIT = 30, SHOWN_COLUMNS = 200 };

Unit unit;

const TokenInfo token_infos[TOKEN_COUNT] = {
#define DESCRIBE_TOKEN(NAME, text, precedence) {text, precedence},
    TOKENS(DESCRIBE_TOKEN)
#undef DESCRIBE_TOKEN
};

void unit_start(Arena *arena, const Folders *folders) {
    unit = (Unit){.arena = arena, .folders = folders, .bucket_count = FIRST_BUCKETS};
    unit.buckets = ARENA_ARRAY(arena, Name *, FIRST_BUCKETS);
    for (int kind = T_BYTE; kind < TOKEN_COUNT; kind++) {
        intern_text(token_infos[kind].text)->token = kind;
    }
    for (size_t kind = 0; kind < COUNT_OF(unit.basics); kind++) {
        unit.basics[kind].kind = kind;
    }
}

static void add_to_bucket(Name *name) {
    name->next_in_bucket = unit.buckets[name->hash & (unit.bucket_count - 1)];
    unit.buckets[name->hash & (unit.bucket_count - 1)] = name;
}

static void grow_buckets(void) {
    Name **old = unit.buckets;
    unit.bucket_count *= 4;
    unit.buckets = ARENA_ARRAY(unit.arena, Name *, unit.bucket_count);
    for (uint32_t i = 0; i < unit.bucket_count / 4; i++) {
        for (Name *name = old[i], *next; name; name = next) {
            next = name->next_in_bucket;
            add_to_bucket(name);
        }
    }
}

Name *intern(const char *text, size_t length) {
    uint32_t hash = hash_bytes(text, length);
    for (Name *name = unit.buckets[hash & (unit.bucket_count - 1)]; name; name = name->next_in_bucket) {
        if (name->hash == hash && name->length == length && memcmp(name->text, text, length) == 0) {
            return name;
        }
    }
    if (++unit.name_count > unit.bucket_count) {
        grow_buckets();
    }
    Name *name = arena_alloc(unit.arena, 1, sizeof(Name) + length + 1);
    name->length = (uint32_t)length;
    name->hash = hash;
    memcpy(name->text, text, length);
    add_to_bucket(name);
    return name;
}

Name *intern_text(const char *text) { return intern(text, strlen(text)); }

bool read_whole_file(Arena *arena, const char *path, Bytes *bytes) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    struct stat status;
    if (descriptor < 0) {
        return false;
    }
    VEC(uint8_t) content = {0};
    size_t expected = fstat(descriptor, &status) == 0 ? (size_t)status.st_size : 0;
    ssize_t count = 1;
    while (count > 0 && expected <= DIS_FILE_LIMIT) {
        VEC_RESERVE(arena, &content, expected + 2);
        count = read(descriptor, content.items + content.count, content.capacity - content.count - 1);
        content.count += count > 0 ? count : 0;
        expected = content.count;
    }
    int cause = count > 0 ? EFBIG : errno;
    close(descriptor);
    errno = cause;
    *bytes = (Bytes){content.items, content.count};
    return count == 0;
}

int source_add(const char *path) {
    Bytes bytes;
    if (!read_whole_file(unit.arena, path, &bytes)) {
        return -1;
    }
    size_t mark = bytes.size >= 3 && memcmp(bytes.data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    uint32_t start = unit.files.count ? VEC_LAST(&unit.files).start + VEC_LAST(&unit.files).size + 1 : 0;
    errno = EFBIG;
    if (start > DIS_FILE_LIMIT) {
        return -1;
    }
    PUSH(&unit.files, (SourceFile){.path = path,
                                   .text = (const char *)bytes.data + mark,
                                   .start = start,
                                   .size = (uint32_t)(bytes.size - mark)});
    return (int)unit.files.count - 1;
}

static SourceFile *file_at(uint32_t position) {
    SourceFile *file = unit.files.items;
    while (position > file->start + file->size) {
        file++;
    }
    for (const char *line = file->lines.count ? NULL : file->text; line;) {
        PUSH(&file->lines, (uint32_t)(line - file->text));
        line = memchr(line, '\n', file->text + file->size - line);
        line += line != NULL;
    }
    return file;
}

SblPosition source_position(uint32_t position) {
    SourceFile *file = file_at(position);
    uint32_t line = u32vec_lower_bound(&file->lines, position - file->start + 1), column = 0;
    for (uint32_t i = file->lines.items[line - 1]; i < position - file->start && column < UINT16_MAX; i++) {
        column += (file->text[i] & 0xc0) != 0x80;
    }
    return (SblPosition){(uint32_t)(file - unit.files.items), line, column};
}

const char *place_text(Span span) {
    return arena_printf(unit.arena, "%s:%u", file_at(span.start)->path, source_position(span.start).line);
}

// Tabs are kept, so that the caret lines up. Of a very long line, the part around the caret is shown.
static void show_line(Span span) {
    const SourceFile *file = file_at(span.start);
    const char *at = file->text + (span.start - file->start),
               *line = file->text + file->lines.items[source_position(span.start).line - 1];
    line = at - line > SHOWN_COLUMNS ? at - SHOWN_COLUMNS / 2 : line;
    for (const char *c = line; *c && *c != '\n' && *c != '\r' && c < at + SHOWN_COLUMNS; c++) {
        fputc((uint8_t)*c < ' ' && *c != '\t' ? '?' : *c, stderr);
    }
    fputc('\n', stderr);
    for (const char *c = line; c < at; c++) {
        if ((*c & 0xc0) != 0x80) {
            fputc(*c == '\t' ? '\t' : ' ', stderr);
        }
    }
    fputs("^\n", stderr);
}

bool report(Span span, const char *format, ...) {
    if (++unit.error_count > ERROR_LIMIT) {
        fputs(unit.error_count == ERROR_LIMIT + 1 ? "more errors follow, which are not shown\n" : "", stderr);
        return false;
    }
    Error error = {.file = file_at(span.start)->path, .line = source_position(span.start).line};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error.message, sizeof error.message, format, arguments);
    va_end(arguments);
    error_print(&error, stderr);
    show_line(span);
    return false;
}

Node *node_new(NodeKind kind, Span span) {
    Node *node = NEW(Node);
    node->kind = kind;
    node->span = span;
    return node;
}

static Node *copy_list(const Node *first) {
    Node *copy = NULL, **end = &copy;
    EACH(node, first) {
        *end = node_copy(node);
        end = &(*end)->next;
    }
    return copy;
}

Node *node_copy(const Node *node) {
    Node *copy = arena_copy(unit.arena, node, sizeof *node);
    copy->next = NULL;
    copy->left = copy_list(node->left);
    copy->right = copy_list(node->right);
    copy->extra = copy_list(node->extra);
    copy->body = copy_list(node->body);
    return copy;
}

Decl *decl_new(DeclKind kind, Name *name, Span span) {
    Decl *decl = NEW(Decl);
    decl->kind = kind;
    decl->name = name;
    decl->span = span;
    return decl;
}

Decl *decl_find(Decl *first, const Name *name) {
    while (first && first->name != name) {
        first = first->next;
    }
    return first;
}
