// Cuts a simulator's source file into statements and tokens.
#include "toolchain/spim_source.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BLANKS " \t\r\n\f"

static bool is_word_part(char c) { return isalnum((unsigned char)c) || (c && strchr("_.$%", c)) || (c & 0x80); }

static size_t token_length(const char *at) {
    size_t length = 1;
    if (*at == '"' || *at == '\'') {
        while (at[length] && at[length] != *at) {
            length += at[length] == '\\' && at[length + 1] ? 2 : 1;
        }
        return length + (at[length] != 0);
    }
    bool is_decimal = isdigit((unsigned char)*at) && tolower((unsigned char)at[1]) != 'x';
    while (is_word_part(*at) &&
           (is_word_part(at[length]) || (is_decimal && tolower((unsigned char)at[length - 1]) == 'e' &&
                                         (at[length] == '-' || at[length] == '+')))) {
        length++;
    }
    return length;
}

static const char *token_text(Arena *arena, const char *at, size_t length) {
    static const char escapes[] = "n\nt\tr\rb\bf\f";
    if (*at == '\'' && length == 3) {
        return arena_printf(arena, "%d", at[1]);
    }
    if (*at == '\'' && length == 4 && at[1] == '\\') {
        const char *escape = isalpha((unsigned char)at[2]) ? strchr(escapes, at[2]) : NULL;
        return arena_printf(arena, "%d", escape ? escape[1] : at[2] == '0' ? 0 : at[2]);
    }
    return arena_string(arena, at, length);
}

// Where no comma says so: in `addi $t0 $t0 -1`, `lw $t0 ($sp)` and `.word 1 -2`, but not in `table + 4 ($t0)`.
static bool follows_operand(const char *previous, const char *at, bool after_blank) {
    if (!is_word_part(*previous) && *previous != ')' && *previous != '"') {
        return false;
    }
    bool is_signed_number = *at == '-' && after_blank && !strchr(BLANKS, at[1]);
    return is_word_part(*at) || *at == '"' || *at == '\'' || is_signed_number ||
           ((*previous == '$' || *previous == '%') && *at == '(');
}

static bool is_label(const SpimTokens *tokens) {
    return tokens->count == 1 && is_word_part(*tokens->items[0].text) &&
           !isdigit((unsigned char)*tokens->items[0].text);
}

static void tokenize_line(Arena *arena, SpimStatement place, const char *at, SpimStatements *statements) {
    SpimStatement statement = place;
    SpimTokens *tokens = &statement.tokens;
    for (size_t length = 1; length; at += length) {
        size_t gap = strspn(at, BLANKS ",");
        bool after_comma = memchr(at, ',', gap) != NULL;
        at += gap;
        length = *at && *at != '#' ? token_length(at) : 0;
        if (*at == ':' && is_label(tokens)) {
            statement.label = VEC_POP(tokens).text;
        } else if (length && *at != ';') {
            bool starts = tokens->count <= 1 || after_comma || follows_operand(VEC_LAST(tokens).text, at, gap > 0);
            VEC_PUSH(arena, tokens, (SpimToken){token_text(arena, at, length), starts});
            continue;
        }
        if (statement.label || tokens->count) {
            VEC_PUSH(arena, statements, statement);
        }
        statement = place;
    }
}

bool spim_tokenize(Arena *arena, const char *path, SpimStatements *statements, Error *error) {
    FILE *file = fopen(path, "r");
    if (!file) {
        return FAIL(error, "cannot open %s: %s", path, strerror(errno));
    }
    char *line = NULL;
    size_t capacity = 0;
    for (unsigned number = 1; getline(&line, &capacity, file) >= 0; number++) {
        size_t mark = strncmp(line, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0 ? strlen(BYTE_ORDER_MARK) : 0;
        tokenize_line(arena, (SpimStatement){.file = path, .line = number}, line + mark, statements);
    }
    bool was_read = !ferror(file) || FAIL(error, "cannot read %s: %s", path, strerror(errno));
    free(line);
    fclose(file);
    return was_read;
}
