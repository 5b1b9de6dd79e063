#include "toolchain/arguments.h"

#include "base/bytes.h"

#include <ctype.h>
#include <string.h>

enum { NESTING_LIMIT = 64 };

void arguments_append(Arena *arena, Arguments *arguments, const char *const *more, size_t count) {
    for (size_t i = 0; i < count; i++) {
        VEC_PUSH(arena, arguments, more[i]);
    }
}

bool word_is_listed(const char *word, const char *list) {
    size_t length = strlen(word);
    while (*list) {
        size_t span = strcspn(list, " ");
        if (span == length && memcmp(list, word, length) == 0) {
            return true;
        }
        list += span + (list[span] == ' ');
    }
    return false;
}

bool gcc_option_takes_value(const char *option) {
    return word_is_listed(option, "-o -x -A -B -D -G -I -J -L -T -U -e -l -u -z -MF -MQ -MT -Xassembler -Xlinker "
                                  "-Xpreprocessor -aux-info -dumpbase -dumpbase-ext -dumpdir -idirafter -imacros "
                                  "-imultilib -include -iprefix -iquote -isysroot -isystem -iwithprefix "
                                  "-iwithprefixbefore -specs -wrapper --include --language --output --param --sysroot");
}

// White space ends a word, but not inside quotes or after a backslash. Returns null at the end of the file.
static const char *read_word(Arena *arena, FILE *file) {
    int c = getc(file);
    while (isspace(c)) {
        c = getc(file);
    }
    if (c == EOF) {
        return NULL;
    }
    ByteWriter word = {.arena = arena};
    for (int quote = 0; c != EOF && (quote || !isspace(c)); c = getc(file)) {
        if (c == quote || (!quote && (c == '"' || c == '\''))) {
            quote ^= c;
        } else if (c != '\\' || (c = getc(file)) != EOF) {
            write_be(&word, (uint8_t)c, 1);
        }
    }
    write_be(&word, 0, 1);
    return (const char *)word.data;
}

static bool expand(Arena *arena, Arguments *arguments, const char *argument, unsigned depth, Error *error) {
    if (depth > NESTING_LIMIT) {
        return FAIL(error, "%s: argument files nest more than %d deep", argument, NESTING_LIMIT);
    }
    FILE *file = argument[0] == '@' ? fopen(argument + 1, "r") : NULL;
    if (!file) {
        VEC_PUSH(arena, arguments, argument);
        return true;
    }
    const char *word = read_word(arena, file);
    while (word && expand(arena, arguments, word, depth + 1, error)) {
        word = read_word(arena, file);
    }
    fclose(file);
    return !word;
}

bool gcc_arguments_expand(Arena *arena, Arguments *arguments, const char *argument, Error *error) {
    return expand(arena, arguments, argument, 0, error);
}
