// Turns a file into tokens.
#include "disfile/values.h"
#include "limbo/unit.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *at, *text, *end;
    uint32_t start;
} Lexer;

static Span span_from(const Lexer *l, const char *start) {
    return (Span){l->start + (uint32_t)(start - l->text), l->start + (uint32_t)(l->at - l->text)};
}

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static bool is_letter(char c) { return ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '_'; }

static int digit_value(char c) { return is_digit(c) ? c - '0' : is_letter(c) && c != '_' ? (c | 0x20) - 'a' + 10 : -1; }

static uint32_t next_rune(Lexer *l) {
    uint32_t rune;
    size_t size = rune_decode((const uint8_t *)l->at, l->end - l->at, &rune);
    l->at += size ? size : 1;
    return rune;
}

static bool is_curly_quote(uint32_t rune) { return rune >= 0x2018 && rune <= 0x201f; }

// Any character past the no-break space is a letter, but for those that word processors put in.
static bool is_wide_letter(Lexer l) {
    uint32_t rune = next_rune(&l);
    return rune > 0xa0 && !is_curly_quote(rune) && rune != RUNE_ERROR;
}

static void lex_name(Lexer *l, Token *token) {
    const char *start = l->at;
    for (;;) {
        while (is_letter(*l->at) || is_digit(*l->at)) {
            l->at++;
        }
        if (!(*l->at & 0x80) || !is_wide_letter(*l)) {
            break;
        }
        next_rune(l);
    }
    token->name = intern(start, l->at - start);
    token->kind = token->name->token;
}

static uint64_t lex_digits(Lexer *l, int radix, bool takes_letters, double *value, double *scale) {
    const char *start = l->at;
    uint64_t whole = 0;
    bool overflows = false, is_valid = true;
    for (int digit; (digit = digit_value(*l->at)) >= 0 && (takes_letters || digit < 10); l->at++) {
        overflows |= __builtin_mul_overflow(whole, radix, &whole) || __builtin_add_overflow(whole, digit, &whole);
        is_valid &= digit < radix;
        *value = *value * radix + digit;
        *scale *= radix;
    }
    if (!is_valid) {
        report(span_from(l, start), "a digit is too big for base %d", radix);
    } else if (overflows && *l->at != '.' && (*l->at | 0x20) != 'e' && start[-1] != '.') {
        report(span_from(l, start), "the number doesn't fit in 64 bits");
    }
    return whole;
}

// digits | radix 'r' digits ['.' digits] | a real as C writes it
static void lex_number(Lexer *l, Token *token) {
    const char *start = l->at;
    double value = 0, scale = 1;
    token->kind = T_INTEGER;
    token->integer = (int64_t)lex_digits(l, 10, false, &value, &scale);
    if ((*l->at | 0x20) == 'r' && digit_value(l->at[1]) >= 0) {
        int radix =
            (token->integer >= 2 && token->integer <= 36) || report(span_from(l, start), "a base must be from 2 to 36")
                ? (int)token->integer
                : 36;
        l->at++;
        value = 0;
        token->integer = (int64_t)lex_digits(l, radix, true, &value, &scale);
        if (*l->at == '.') {
            l->at++;
            scale = 1;
            lex_digits(l, radix, true, &value, &scale);
            *token = (Token){.kind = T_FRACTION, .real = value / scale};
        }
    } else if (*l->at == '.' || (*l->at | 0x20) == 'e') {
        *token = (Token){.kind = T_FRACTION, .real = strtod(start, (char **)&l->at)};
    } else if (l->at == start + 1 && *start == '0' && (*l->at | 0x20) == 'x') {
        report(span_from(l, start), "write a hexadecimal number as 16rFF");
        lex_digits(l, 36, true, &value, &scale);
    }
}

static uint32_t lex_character(Lexer *l) {
    static const char letters[] = "\\'\"abfnrtv0", meanings[] = "\\'\"\a\b\f\n\r\t\v";
    const char *start = l->at;
    if (*l->at != '\\' || l->at + 1 == l->end) {
        return next_rune(l);
    }
    const char *letter = l->at[1] ? strchr(letters, l->at[1]) : NULL;
    l->at += l->at[1] == '\n' ? 1 : 2;
    if (letter) {
        return meanings[letter - letters];
    }
    uint32_t rune = 0;
    int count = 0;
    for (; start[1] == 'u' && count < 4 && (unsigned)digit_value(*l->at) < 16; count++) {
        rune = rune * 16 + digit_value(*l->at++);
    }
    if (count < 4) {
        report(span_from(l, start), start[1] == 'u' ? "\\u takes four hexadecimal digits"
                                                    : "unknown escape; a backslash itself is written \\\\");
    }
    return rune;
}

// Between backquotes there are no escapes, and there may be newlines.
static void lex_string(Lexer *l, Token *token) {
    const char *start = l->at;
    char quote = *l->at++;
    uint8_t small[256];
    ByteWriter text = {unit.arena, small, 0, sizeof small};
    while (l->at < l->end && *l->at != quote && (*l->at != '\n' || quote == '`')) {
        uint8_t bytes[UTF_MAX];
        l->at += l->at[0] == '\r' && l->at[1] == '\n' && quote == '`';
        write_bytes(&text, bytes, rune_encode(quote == '`' ? next_rune(l) : lex_character(l), bytes));
    }
    bool has_curly = memmem(text.data, text.size, "\u201d", strlen("\u201d")) != NULL;
    if (*l->at == quote) {
        l->at++;
    } else {
        report(span_from(l, start), has_curly ? "this string ends with a curly quote; Limbo needs a straight one (\")"
                                              : "this string has no closing quote");
    }
    *token = (Token){.kind = T_TEXT, .name = intern((const char *)text.data, text.size)};
}

static void lex_character_constant(Lexer *l, Token *token) {
    const char *start = l->at++;
    *token = (Token){.kind = T_INTEGER, .integer = l->at < l->end && *l->at != '\n' ? lex_character(l) : 0};
    if (*l->at != '\'') {
        report(span_from(l, start), "single quotes hold just one character; a string takes double quotes");
        l->at += strcspn(l->at, "'\n");
    }
    l->at += *l->at == '\'';
}

// Takes what is between a pair as a string, so that one mistake gives one message.
static void lex_curly_quotes(Lexer *l, Token *token, const char *start) {
    report(span_from(l, start),
           "this is a curly quote, as from a slide or word processor; Limbo needs a straight one (\" or ')");
    for (uint32_t rune = 0; l->at < l->end && *l->at != '\n' && !is_curly_quote(rune) && rune != '"';) {
        rune = next_rune(l);
    }
    *token = (Token){.kind = T_TEXT, .name = intern_text("")};
}

static bool has_update(TokenKind kind) { return kind <= T_POWER || (kind >= T_PLUS && kind <= T_CARET); }

static bool lex_operator(Lexer *l, Token *token) {
    static uint8_t first_with[UINT8_MAX + 1];
    for (int kind = first_with[';'] ? 0 : T_CLOSE_BRACE; kind >= T_SHIFT_LEFT; kind--) {
        first_with[(uint8_t)token_infos[kind].text[0]] = kind;
    }
    for (int kind = first_with[(uint8_t)*l->at]; kind && kind <= T_CLOSE_BRACE; kind++) {
        const char *text = token_infos[kind].text;
        if (text[0] == l->at[0] && (!text[1] || text[1] == l->at[1])) {
            l->at += text[1] ? 2 : 1;
            bool updates = *l->at == '=' && has_update(kind);
            l->at += updates;
            *token = (Token){.kind = updates ? T_UPDATE : kind, .op = kind};
            return true;
        }
    }
    return false;
}

static void skip_space(Lexer *l) {
    for (;; l->at++) {
        if (*l->at == '#') {
            l->at = strchrnul(l->at, '\n');
        }
        if (*l->at != ' ' && (*l->at < '\t' || *l->at > '\r')) {
            return;
        }
    }
}

// Returns false if there was only something to complain of.
static bool lex_token(Lexer *l, Token *token) {
    const char *start = l->at;
    if (l->at >= l->end) {
        token->kind = T_END;
    } else if (is_letter(*l->at) || (*l->at & 0x80 && is_wide_letter(*l))) {
        lex_name(l, token);
    } else if (is_digit(*l->at) || (*l->at == '.' && is_digit(l->at[1]))) {
        lex_number(l, token);
    } else if (*l->at == '"' || *l->at == '`') {
        lex_string(l, token);
    } else if (*l->at == '\'') {
        lex_character_constant(l, token);
    } else if (!lex_operator(l, token)) {
        uint32_t rune = next_rune(l);
        if (rune == 0 || rune == RUNE_ERROR) {
            l->at = l->end;
        }
        if (!is_curly_quote(rune)) {
            return rune == 0 || rune == RUNE_ERROR
                       ? report(span_from(l, start), "this is not UTF-8 text")
                       : report(span_from(l, start), "the character U+%04X%s has no meaning here", rune,
                                rune == 0xa0 ? ", a no-break space," : "");
        }
        lex_curly_quotes(l, token, start);
    }
    token->span = span_from(l, start);
    return true;
}

Token *lex(int file) {
    const SourceFile *source = &unit.files.items[file];
    Lexer l = {source->text, source->text, source->text + source->size, source->start};
    // There can't be more tokens than bytes, and the pages that aren't reached cost nothing.
    Token *tokens = malloc(((size_t)source->size + 1) * sizeof(Token)), *token = tokens;
    if (!tokens) {
        fputs("ferry: error: out of memory\n", stderr);
        exit(EXIT_FAILURE);
    }
    while (token == tokens || token[-1].kind != T_END) {
        skip_space(&l);
        token += lex_token(&l, token);
    }
    return tokens;
}
