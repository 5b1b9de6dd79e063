#include "elf/constants.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_DEPTH = 200 };

typedef struct {
    Arena *arena;
    const Constants *known;
    const char *next;
    unsigned depth;
} Parser;

static const ConstantValue none = {.kind = VALUE_NONE};

void constants_add(Arena *arena, Constants *constants, Constant constant) {
    if (!constants_find(constants, constant.name, strlen(constant.name))) {
        string_map_put(arena, &constants->by_name, constant.name, strlen(constant.name), constants->list.count);
        VEC_PUSH(arena, &constants->list, constant);
    }
}

const Constant *constants_find(const Constants *constants, const char *name, size_t length) {
    uint32_t index = string_map_get(&constants->by_name, name, length);
    return index == MAP_ABSENT ? NULL : &constants->list.items[index];
}

static bool is_word(char c) { return isalnum((unsigned char)c) || c == '_' || c == '$' || (c & 0x80); }

size_t c_token_length(const char *text) {
    size_t length = *text != 0;
    if (*text == '"' || *text == '\'') {
        while (text[length] && text[length] != *text) {
            length += text[length] == '\\' && text[length + 1] ? 2 : 1;
        }
        return length + (text[length] != 0);
    }
    bool is_number = isdigit((unsigned char)text[*text == '.']);
    while ((is_word(*text) || is_number) && text[length] &&
           (is_word(text[length]) || (is_number && text[length] == '.') ||
            (is_number && strchr("+-", text[length]) && strchr("eEpP", text[length - 1])))) {
        length++;
    }
    return length;
}

static bool is_integer(ConstantValue value) { return value.kind >= VALUE_INT && value.kind <= VALUE_UNSIGNED_LONG; }

static bool is_number(ConstantValue value) { return value.kind >= VALUE_INT && value.kind <= VALUE_DOUBLE; }

static ConstantValue integer(ValueKind kind, uint64_t bits) {
    return (ConstantValue){kind, .integer = kind == VALUE_INT        ? (int32_t)bits
                                            : kind == VALUE_UNSIGNED ? (int64_t)(uint32_t)bits
                                                                     : (int64_t)bits};
}

static ConstantValue real(ValueKind kind, double number) {
    return (ConstantValue){kind, .real = kind == VALUE_FLOAT ? (float)number : number};
}

static ConstantValue convert(ConstantValue value, ValueKind kind) {
    if (!is_number(value)) {
        return none;
    }
    if (kind >= VALUE_FLOAT) {
        double whole = value.kind == VALUE_UNSIGNED_LONG ? (double)(uint64_t)value.integer : (double)value.integer;
        return real(kind, is_integer(value) ? whole : value.real);
    }
    bool fits = is_integer(value) || (value.real > INT32_MIN && value.real < INT32_MAX);
    return fits ? integer(kind, (uint64_t)(is_integer(value) ? value.integer : (int64_t)value.real)) : none;
}

static const char *peek(Parser *p) { return p->next += strspn(p->next, " \t"); }

static bool accept(Parser *p, const char *token) {
    size_t length = strlen(token);
    bool matches = strncmp(peek(p), token, length) == 0 && (!is_word(*token) || !is_word(p->next[length]));
    p->next += matches ? length : 0;
    return matches;
}

static ConstantValue parse_number(const char *text) {
    char *end = NULL;
    bool is_binary = strncasecmp(text, "0b", 2) == 0;
    uint64_t bits = strtoull(is_binary ? text + 2 : text, &end, is_binary ? 2 : 0);
    if (end[strspn(end, "uUlL")]) {
        double number = strtod(text, &end);
        return end[strspn(end, "fFlL")] ? none : real(strpbrk(end, "fF") ? VALUE_FLOAT : VALUE_DOUBLE, number);
    }
    bool is_unsigned = strpbrk(end, "uU");
    bool is_wide = strcasestr(end, "ll") || bits > (is_unsigned || *text == '0' ? UINT32_MAX : INT32_MAX);
    is_unsigned |= bits > (is_wide ? INT64_MAX : INT32_MAX);
    return integer(VALUE_INT + is_unsigned + 2 * is_wide, bits);
}

// Returns -1 for an escape that isn't one byte.
static int parse_character(Parser *p) {
    static const char letters[] = "abefnrtv\\'\"?";
    static const char meanings[] = "\a\b\033\f\n\r\t\v\\'\"?";
    if (*p->next != '\\') {
        return (unsigned char)*p->next++;
    }
    const char *letter = *++p->next ? strchr(letters, *p->next) : NULL;
    if (letter) {
        p->next++;
        return meanings[letter - letters];
    }
    bool is_hex = *p->next == 'x';
    size_t count = strspn(p->next += is_hex, is_hex ? "0123456789abcdefABCDEF" : "01234567");
    count = count > 3 && !is_hex ? 3 : count;
    unsigned long code = strtoul(arena_string(p->arena, p->next, count), NULL, is_hex ? 16 : 8);
    p->next += count;
    return count && code <= UINT8_MAX ? (int)code : -1;
}

static ConstantValue parse_strings(Parser *p) {
    ByteWriter text = {.arena = p->arena};
    while (accept(p, "\"")) {
        for (; *p->next != '"';) {
            int code = *p->next ? parse_character(p) : -1;
            if (code < 0) {
                return none;
            }
            write_be(&text, (uint64_t)code, 1);
        }
        p->next++;
    }
    return (ConstantValue){VALUE_STRING, .text = writer_bytes(&text)};
}

static ConstantValue parse_conditional(Parser *p);
static ConstantValue parse_unary(Parser *p);

typedef struct {
    const char *names; // each ends with a comma
    ValueKind kind;
    int bits; // of a type that is narrower than that; negative if it is signed
} Cast;

// cast := '(' type ')'. Returns null, having read nothing, for anything else.
static const Cast *parse_cast(Parser *p) {
    static const Cast casts[] = {
        {"unsigned long long int,unsigned long long,uint64_t,", VALUE_UNSIGNED_LONG, 0},
        {"long long int,long long,int64_t,", VALUE_LONG, 0},
        {"unsigned long int,unsigned long,unsigned int,unsigned,uint32_t,size_t,", VALUE_UNSIGNED, 0},
        {"long int,long,int,int32_t,", VALUE_INT, 0},
        {"unsigned short,uint16_t,", VALUE_INT, 16},
        {"short,int16_t,", VALUE_INT, -16},
        {"unsigned char,uint8_t,", VALUE_INT, 8},
        {"char,signed char,int8_t,", VALUE_INT, -8},
        {"float,", VALUE_FLOAT, 0},
        {"double,", VALUE_DOUBLE, 0},
    };
    const char *start = p->next;
    for (size_t i = 0; i < COUNT_OF(casts) && *peek(p) == '('; i++) {
        for (const char *name = casts[i].names; *name; name += strcspn(name, ",") + 1) {
            if (accept(p, "(") && accept(p, arena_string(p->arena, name, strcspn(name, ","))) && accept(p, ")")) {
                return &casts[i];
            }
            p->next = start;
        }
    }
    return NULL;
}

static ConstantValue apply_cast(const Cast *cast, ConstantValue value) {
    value = convert(value, cast->kind);
    if (cast->bits) {
        int64_t range = INT64_C(1) << abs(cast->bits);
        int64_t least = cast->bits < 0 ? -range / 2 : 0;
        value.integer = ((value.integer - least) & (range - 1)) + least;
    }
    return value;
}

// primary := '(' conditional ')' | string+ | character | number | enumerator
static ConstantValue parse_primary(Parser *p) {
    if (accept(p, "(")) {
        ConstantValue value = parse_conditional(p);
        return accept(p, ")") ? value : none;
    }
    if (*p->next == '"') {
        return parse_strings(p);
    }
    if (accept(p, "'")) {
        int code = *p->next ? parse_character(p) : -1;
        return code >= 0 && accept(p, "'") ? integer(VALUE_INT, (uint64_t)(int8_t)code) : none;
    }
    const char *token = p->next;
    size_t length = c_token_length(token);
    p->next += length;
    if (length && isdigit((unsigned char)token[*token == '.'])) {
        return parse_number(arena_string(p->arena, token, length));
    }
    const Constant *constant = constants_find(p->known, token, length);
    return constant ? constant->value : none;
}

static ConstantValue apply_prefix(char sign, ConstantValue value) {
    uint64_t bits = (uint64_t)value.integer;
    if (!is_integer(value)) {
        return is_number(value) && strchr("+-", sign) ? real(value.kind, sign == '-' ? -value.real : value.real) : none;
    }
    return sign == '!' ? integer(VALUE_INT, !bits)
                       : integer(value.kind, sign == '-'   ? -bits
                                             : sign == '~' ? ~bits
                                                           : bits);
}

// unary := ('-' | '+' | '~' | '!' | cast) unary | primary
static ConstantValue parse_unary(Parser *p) {
    if (++p->depth > MAX_DEPTH) {
        return none;
    }
    ConstantValue value;
    const Cast *cast = parse_cast(p);
    char sign = *peek(p);
    if (cast) {
        value = apply_cast(cast, parse_unary(p));
    } else if (sign && strchr("-+~!", sign)) {
        p->next++;
        value = apply_prefix(sign, parse_unary(p));
    } else {
        value = parse_primary(p);
    }
    p->depth--;
    return value;
}

static ConstantValue divide(bool gives_remainder, ConstantValue left, ConstantValue right) {
    uint64_t a = (uint64_t)left.integer;
    uint64_t b = (uint64_t)right.integer;
    if (!b || (left.integer == INT64_MIN && right.integer == -1)) {
        return none;
    }
    uint64_t quotient = left.kind == VALUE_UNSIGNED_LONG ? a / b : (uint64_t)(left.integer / right.integer);
    return integer(left.kind, gives_remainder ? a - quotient * b : quotient);
}

static ConstantValue shift(bool is_left, ConstantValue value, ConstantValue count) {
    if (!is_integer(value) || !is_integer(count) || (uint64_t)count.integer >= (value.kind < VALUE_LONG ? 32 : 64)) {
        return none;
    }
    uint64_t bits = (uint64_t)value.integer;
    uint64_t right =
        value.kind == VALUE_UNSIGNED_LONG ? bits >> count.integer : (uint64_t)(value.integer >> count.integer);
    return integer(value.kind, is_left ? bits << count.integer : right);
}

static ConstantValue apply_to_reals(char sign, ValueKind kind, double a, double b) {
    return strchr("+-*/", sign) ? real(kind, sign == '+'   ? a + b
                                             : sign == '-' ? a - b
                                             : sign == '*' ? a * b
                                                           : a / b)
                                : none;
}

static ConstantValue apply(const char *sign, ConstantValue left, ConstantValue right) {
    if (strcmp(sign, "<<") == 0 || strcmp(sign, ">>") == 0) {
        return shift(*sign == '<', left, right);
    }
    if (!is_number(left) || !is_number(right)) {
        return none;
    }
    ValueKind kind = left.kind > right.kind ? left.kind : right.kind;
    left = convert(left, kind);
    right = convert(right, kind);
    if (kind >= VALUE_FLOAT) {
        return apply_to_reals(*sign, kind, left.real, right.real);
    }
    uint64_t a = (uint64_t)left.integer;
    uint64_t b = (uint64_t)right.integer;
    switch (*sign) {
    case '/':
    case '%': return divide(*sign == '%', left, right);
    case '+':
    case '-': return integer(kind, *sign == '+' ? a + b : a - b);
    case '*': return integer(kind, a * b);
    case '<':
    case '>': {
        bool is_less = kind == VALUE_UNSIGNED_LONG ? a < b : left.integer < right.integer;
        return integer(VALUE_INT, a == b ? sign[1] == '=' : is_less == (*sign == '<'));
    }
    case '=':
    case '!': return integer(VALUE_INT, (a == b) == (*sign == '='));
    case '&': return sign[1] ? integer(VALUE_INT, a && b) : integer(kind, a & b);
    case '|': return sign[1] ? integer(VALUE_INT, a || b) : integer(kind, a | b);
    default: return integer(kind, a ^ b);
    }
}

// binary := unary (operator unary)*, for operators that bind at least so tightly
static ConstantValue parse_binary(Parser *p, unsigned least) {
    static const struct {
        const char *sign;
        unsigned strength;
    } operators[] = {{"||", 1}, {"&&", 2}, {"==", 6}, {"!=", 6}, {"<=", 7}, {">=", 7}, {"<<", 8}, {">>", 8}, {"|", 3},
                     {"^", 4},  {"&", 5},  {"<", 7},  {">", 7},  {"+", 9},  {"-", 9},  {"*", 10}, {"/", 10}, {"%", 10}};
    ConstantValue value = parse_unary(p);
    while (value.kind != VALUE_NONE) {
        size_t i = 0;
        while (i < COUNT_OF(operators) && strncmp(peek(p), operators[i].sign, strlen(operators[i].sign)) != 0) {
            i++;
        }
        if (i == COUNT_OF(operators) || operators[i].strength < least) {
            break;
        }
        accept(p, operators[i].sign);
        value = apply(operators[i].sign, value, parse_binary(p, operators[i].strength + 1));
    }
    return value;
}

// conditional := binary ['?' binary ':' conditional]
static ConstantValue parse_conditional(Parser *p) {
    ConstantValue test = parse_binary(p, 1);
    if (!is_integer(test) || !accept(p, "?") || ++p->depth > MAX_DEPTH) {
        return p->depth > MAX_DEPTH ? none : test;
    }
    ConstantValue yes = parse_binary(p, 1);
    ConstantValue no = accept(p, ":") ? parse_conditional(p) : none;
    p->depth--;
    bool are_numbers = is_number(yes) && is_number(no);
    return are_numbers ? convert(test.integer ? yes : no, yes.kind > no.kind ? yes.kind : no.kind) : none;
}

ConstantValue constant_evaluate(Arena *arena, const Constants *known, const char *text) {
    Parser p = {arena, known, text, 0};
    ConstantValue value = parse_conditional(&p);
    return *peek(&p) ? none : value;
}
