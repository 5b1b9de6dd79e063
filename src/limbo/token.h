// Limbo's tokens.
#pragma once

#include <stdint.h>

// A binary operator has a precedence; a higher one binds tighter. Longer spellings come before their prefixes.
#define OPERATORS(X)                                                                                                   \
    X(SHIFT_LEFT, "<<", 10)                                                                                            \
    X(SHIFT_RIGHT, ">>", 10)                                                                                           \
    X(POWER, "**", 13)                                                                                                 \
    X(ARROW, "->", 0)                                                                                                  \
    X(COMMUNICATE, "<-", 14)                                                                                           \
    X(LEADS_TO, "=>", 0)                                                                                               \
    X(DECLARE, ":=", 1)                                                                                                \
    X(CONS, "::", 4)                                                                                                   \
    X(EQUAL, "==", 8)                                                                                                  \
    X(UNEQUAL, "!=", 8)                                                                                                \
    X(AT_MOST, "<=", 9)                                                                                                \
    X(AT_LEAST, ">=", 9)                                                                                               \
    X(AND_THEN, "&&", 3)                                                                                               \
    X(OR_ELSE, "||", 2)                                                                                                \
    X(INCREMENT, "++", 0)                                                                                              \
    X(DECREMENT, "--", 0)                                                                                              \
    X(PLUS, "+", 11)                                                                                                   \
    X(MINUS, "-", 11)                                                                                                  \
    X(STAR, "*", 12)                                                                                                   \
    X(SLASH, "/", 12)                                                                                                  \
    X(PERCENT, "%", 12)                                                                                                \
    X(AMPERSAND, "&", 7)                                                                                               \
    X(BAR, "|", 5)                                                                                                     \
    X(CARET, "^", 6)                                                                                                   \
    X(LESS, "<", 9)                                                                                                    \
    X(GREATER, ">", 9)                                                                                                 \
    X(ASSIGN, "=", 1)                                                                                                  \
    X(NOT, "!", 0)                                                                                                     \
    X(TILDE, "~", 0)                                                                                                   \
    X(DOT, ".", 0)                                                                                                     \
    X(COMMA, ",", 0)                                                                                                   \
    X(COLON, ":", 0)                                                                                                   \
    X(SEMICOLON, ";", 0)                                                                                               \
    X(OPEN, "(", 0)                                                                                                    \
    X(CLOSE, ")", 0)                                                                                                   \
    X(OPEN_BRACKET, "[", 0)                                                                                            \
    X(CLOSE_BRACKET, "]", 0)                                                                                           \
    X(OPEN_BRACE, "{", 0)                                                                                              \
    X(CLOSE_BRACE, "}", 0)

#define KEYWORDS(X)                                                                                                    \
    X(BYTE, "byte", 0)                                                                                                 \
    X(INT, "int", 0)                                                                                                   \
    X(BIG, "big", 0)                                                                                                   \
    X(REAL, "real", 0)                                                                                                 \
    X(STRING, "string", 0)                                                                                             \
    X(ADT, "adt", 0)                                                                                                   \
    X(ALT, "alt", 0)                                                                                                   \
    X(ARRAY, "array", 0)                                                                                               \
    X(BREAK, "break", 0)                                                                                               \
    X(CASE, "case", 0)                                                                                                 \
    X(CHAN, "chan", 0)                                                                                                 \
    X(CON, "con", 0)                                                                                                   \
    X(CONTINUE, "continue", 0)                                                                                         \
    X(CYCLIC, "cyclic", 0)                                                                                             \
    X(DO, "do", 0)                                                                                                     \
    X(ELSE, "else", 0)                                                                                                 \
    X(EXCEPTION, "exception", 0)                                                                                       \
    X(EXIT, "exit", 0)                                                                                                 \
    X(FIXED, "fixed", 0)                                                                                               \
    X(FN, "fn", 0)                                                                                                     \
    X(FOR, "for", 0)                                                                                                   \
    X(HD, "hd", 0)                                                                                                     \
    X(IF, "if", 0)                                                                                                     \
    X(IMPLEMENT, "implement", 0)                                                                                       \
    X(IMPORT, "import", 0)                                                                                             \
    X(INCLUDE, "include", 0)                                                                                           \
    X(LEN, "len", 0)                                                                                                   \
    X(LIST, "list", 0)                                                                                                 \
    X(LOAD, "load", 0)                                                                                                 \
    X(MODULE, "module", 0)                                                                                             \
    X(NIL, "nil", 0)                                                                                                   \
    X(OF, "of", 0)                                                                                                     \
    X(OR, "or", 0)                                                                                                     \
    X(PICK, "pick", 0)                                                                                                 \
    X(RAISE, "raise", 0)                                                                                               \
    X(RAISES, "raises", 0)                                                                                             \
    X(REF, "ref", 0)                                                                                                   \
    X(RETURN, "return", 0)                                                                                             \
    X(SELF, "self", 0)                                                                                                 \
    X(SPAWN, "spawn", 0)                                                                                               \
    X(TAGOF, "tagof", 0)                                                                                               \
    X(TL, "tl", 0)                                                                                                     \
    X(TO, "to", 0)                                                                                                     \
    X(TYPE, "type", 0)                                                                                                 \
    X(WHILE, "while", 0)

#define OTHER_TOKENS(X)                                                                                                \
    X(NAME, "a name", 0)                                                                                               \
    X(END, "the end of the file", 0)                                                                                   \
    X(INTEGER, "a number", 0) X(FRACTION, "a number", 0) X(TEXT, "a string", 0) X(UPDATE, "an assignment", 1)

#define TOKENS(X) OTHER_TOKENS(X) OPERATORS(X) KEYWORDS(X)

typedef enum {
#define ENUMERATE_TOKEN(NAME, text, precedence) T_##NAME,
    TOKENS(ENUMERATE_TOKEN)
#undef ENUMERATE_TOKEN
        TOKEN_COUNT
} TokenKind;

typedef struct {
    char text[20];
    uint8_t precedence;
} TokenInfo;

extern const TokenInfo token_infos[TOKEN_COUNT];

// Names and string constants are kept once each, so they compare as pointers.
typedef struct Name {
    struct Name *next_in_bucket;
    struct Decl *global;
    uint32_t length, hash;
    uint8_t token;
    char text[];
} Name;

// Positions count bytes through all the files of a compilation.
typedef struct {
    uint32_t start, end;
} Span;

typedef struct {
    uint8_t kind;
    uint8_t op; // of an update, such as +=
    Span span;
    union {
        Name *name;
        int64_t integer;
        double real;
    };
} Token;
