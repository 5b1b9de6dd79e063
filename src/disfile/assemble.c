// Reads Dis assembly: an instruction or directive on each line, with comments after `#`.
#include "disfile/module.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum { OPERAND_LIMIT = 1 << 29, TYPE_COUNT_LIMIT = 1 << 16 };

typedef struct {
    const char *at;
    Arena *arena;
    DisModule *module;
    Error *error;
} Assembler;

static bool accept(Assembler *a, const char *text) {
    a->at += strspn(a->at, " \t\r");
    bool found = strncmp(a->at, text, strlen(text)) == 0;
    a->at += found ? strlen(text) : 0;
    return found;
}

static void expect(Assembler *a, const char *text) {
    if (!accept(a, text)) {
        error_set(a->error, "expected '%s'", text);
    }
}

static bool at_end(Assembler *a) { return accept(a, "") && (!*a->at || *a->at == '#'); }

static int64_t number_in(Assembler *a, int64_t low, int64_t high) {
    char *end;
    errno = 0;
    bool is_hex = accept(a, "0x");
    int64_t value = strtoll(a->at, &end, is_hex ? 16 : 10);
    if (end == a->at || errno || value < low || value > high) {
        error_set(a->error, end == a->at ? "expected a number" : "the number is out of range");
        return low;
    }
    a->at = end;
    return value;
}

static int32_t number(Assembler *a) { return (int32_t)number_in(a, -OPERAND_LIMIT, OPERAND_LIMIT - 1); }

static int32_t next_number(Assembler *a) {
    expect(a, ",");
    return number(a);
}

static int hex_pair(Assembler *a) {
    if (!isxdigit((uint8_t)a->at[0]) || !isxdigit((uint8_t)a->at[1])) {
        return FAIL(a->error, "expected two hexadecimal digits");
    }
    a->at += 2;
    return (int)strtol((char[]){a->at[-2], a->at[-1], 0}, NULL, 16);
}

static Bytes quoted(Assembler *a) {
    static const char letters[] = "ntrbfvaz", meanings[] = "\n\t\r\b\f\v\a";
    ByteWriter text = {.arena = a->arena};
    expect(a, "\"");
    while (*a->at && *a->at != '"') {
        int c = (uint8_t)*a->at++;
        if (c == '\\' && *a->at) {
            c = (uint8_t)*a->at++;
            c = c == 'x' ? hex_pair(a) : strchr(letters, c) ? meanings[strchr(letters, c) - letters] : c;
        }
        write_be(&text, c, 1);
    }
    expect(a, "\"");
    write_be(&text, 0, 1);
    return (Bytes){text.data, text.size - 1};
}

static const char *quoted_name(Assembler *a) { return (const char *)quoted(a).data; }

// $n | n(fp) | n(mp) | n(n(fp)) | n(n(mp))
static DisOperand operand(Assembler *a) {
    if (accept(a, "$")) {
        return (DisOperand){.mode = DIS_IMMEDIATE, .value = number(a)};
    }
    int32_t outer = number(a);
    if (accept(a, "(fp)")) {
        return (DisOperand){.mode = DIS_FP, .value = outer};
    }
    if (accept(a, "(mp)")) {
        return (DisOperand){.mode = DIS_MP, .value = outer};
    }
    expect(a, "(");
    DisOperand result = {.mode = DIS_VIA_FP, .value = number(a), .field = (uint16_t)outer};
    if (!accept(a, "(fp))")) {
        expect(a, "(mp))");
        result.mode = DIS_VIA_MP;
    }
    if (result.field != outer) {
        error_set(a->error, "the outer offset must be from 0 to 65535");
    }
    return result;
}

// Operands fill the places that the instruction uses. The middle is the one that may be left out.
static void instruction(Assembler *a, DisOpcode opcode) {
    DisOperand given[DIS_OPERAND_COUNT];
    int count = 0, places = 0;
    while (!at_end(a) && count < DIS_OPERAND_COUNT && (count == 0 || accept(a, ","))) {
        given[count++] = operand(a);
    }
    const char *roles = dis_opcodes[opcode].roles;
    for (int i = 0; i < DIS_OPERAND_COUNT; i++) {
        places += roles[i] != '_';
    }
    DisInstruction result = {.opcode = opcode};
    for (int i = 0, next = 0; i < DIS_OPERAND_COUNT && next < count; i++) {
        if (count == DIS_OPERAND_COUNT || (roles[i] != '_' && (i != DIS_MIDDLE || count >= places))) {
            result.operands[i] = given[next++];
        }
    }
    if (count > places && count < DIS_OPERAND_COUNT) {
        error_set(a->error, "too many operands");
    }
    if (result.operands[DIS_MIDDLE].mode >= DIS_VIA_FP) {
        error_set(a->error, "a middle operand can't be doubly indirect");
    }
    VEC_PUSH(a->arena, &a->module->code, result);
}

static void datum_value(Assembler *a, DisDataKind kind, ByteWriter *content) {
    if (kind == DIS_STRING) {
        Bytes text = quoted(a);
        write_bytes(content, text.data, text.size);
    } else if (kind == DIS_REALS) {
        char *end;
        union {
            double real;
            uint64_t bits;
        } value = {strtod(a->at, &end)};
        if (end == a->at) {
            error_set(a->error, "expected a number");
        }
        a->at = end;
        write_be(content, value.bits, 8);
    } else if (kind == DIS_BIGS) {
        write_be(content, number_in(a, INT64_MIN, INT64_MAX), 8);
    } else {
        accept(a, "$");
        write_be(content, kind == DIS_BYTES ? number_in(a, INT8_MIN, UINT8_MAX) : number_in(a, INT32_MIN, UINT32_MAX),
                 kind == DIS_BYTES ? 1 : 4);
    }
}

static void datum(Assembler *a, DisDataKind kind) {
    ByteWriter content = {.arena = a->arena};
    DisDatum result = {.kind = kind};
    if (kind == DIS_WORDS && accept(a, "@ldt+")) {
        number(a);
        next_number(a);
        VEC_PUSH(a->arena, &a->module->imports, (DisImports){0});
        return;
    }
    if (kind != DIS_LEAVE) {
        expect(a, "@mp+");
        result.offset = number(a);
        while (accept(a, ",")) {
            datum_value(a, kind, &content);
        }
    }
    if ((kind == DIS_ARRAY || kind == DIS_ENTER) && content.size != dis_datum_unit(kind)) {
        error_set(a->error, "wrong number of values");
    }
    result.content = writer_bytes(&content);
    VEC_PUSH(a->arena, &a->module->data, result);
}

static void desc(Assembler *a) {
    expect(a, "$");
    uint32_t id = (uint32_t)number_in(a, 0, TYPE_COUNT_LIMIT);
    int32_t size = next_number(a);
    ByteWriter map = {.arena = a->arena};
    expect(a, ",");
    expect(a, "\"");
    while (!a->error->failed && !accept(a, "\"")) {
        write_be(&map, hex_pair(a), 1);
    }
    while (a->module->types.count <= id) {
        VEC_PUSH(a->arena, &a->module->types, (DisType){0});
    }
    a->module->types.items[id] = (DisType){size, writer_bytes(&map)};
}

static DisImport signed_name(Assembler *a) {
    expect(a, ",");
    DisImport result = {.signature = (uint32_t)number_in(a, INT32_MIN, UINT32_MAX)};
    expect(a, ",");
    result.name = quoted_name(a);
    return result;
}

static void link(Assembler *a) {
    int32_t type = number(a);
    int32_t pc = next_number(a);
    DisImport name = signed_name(a);
    VEC_PUSH(a->arena, &a->module->exports, (DisExport){name.name, name.signature, pc, type});
}

static void ext(Assembler *a) {
    expect(a, "@ldt+");
    number(a);
    DisImport import = signed_name(a);
    if (!a->module->imports.count) {
        error_set(a->error, "'ext' comes before any table is opened with 'word @ldt'");
    } else {
        VEC_PUSH(a->arena, &VEC_LAST(&a->module->imports), import);
    }
}

static void exception(Assembler *a) {
    DisHandler handler = {.start = number(a), .default_pc = -1};
    handler.end = next_number(a);
    handler.offset = next_number(a);
    handler.clear_type = next_number(a);
    next_number(a);
    expect(a, ",");
    handler.declared_count = (uint32_t)number_in(a, 0, (OPERAND_LIMIT >> 16) - 1);
    VEC_PUSH(a->arena, &a->module->handlers, handler);
}

static void exctab(Assembler *a) {
    DisGuard guard = {.pattern = accept(a, "*") ? NULL : quoted_name(a)};
    guard.pc = next_number(a);
    if (!a->module->handlers.count) {
        error_set(a->error, "'exctab' comes before any 'exception'");
    } else if (guard.pattern) {
        VEC_PUSH(a->arena, &VEC_LAST(&a->module->handlers).guards, guard);
    } else {
        VEC_LAST(&a->module->handlers).default_pc = guard.pc;
    }
}

static void entry(Assembler *a) {
    a->module->entry_pc = number(a);
    a->module->entry_type = next_number(a);
}

static void var(Assembler *a) {
    expect(a, "@mp");
    a->module->data_size = next_number(a);
}

static const char *word(Assembler *a) {
    accept(a, "");
    size_t length = strcspn(a->at, " \t\r#");
    a->at += length;
    return arena_string(a->arena, a->at - length, length);
}

static void module_name(Assembler *a) { a->module->name = word(a); }

static void source(Assembler *a) { a->module->source = quoted_name(a); }

// The count follows from the lines after it.
static void table_size(Assembler *a) {
    accept(a, "@ldt,");
    number(a);
}

static void statement(Assembler *a) {
    static const struct {
        const char *name;
        void (*read)(Assembler *);
        DisDataKind kind;
    } directives[] = {
        {"byte", NULL, DIS_BYTES},
        {"word", NULL, DIS_WORDS},
        {"string", NULL, DIS_STRING},
        {"real", NULL, DIS_REALS},
        {"array", NULL, DIS_ARRAY},
        {"indir", NULL, DIS_ENTER},
        {"apop", NULL, DIS_LEAVE},
        {"long", NULL, DIS_BIGS},
        {"desc", desc, 0},
        {"link", link, 0},
        {"ext", ext, 0},
        {"exception", exception, 0},
        {"exctab", exctab, 0},
        {"entry", entry, 0},
        {"var", var, 0},
        {"module", module_name, 0},
        {"source", source, 0},
        {"ldts", table_size, 0},
        {"exceptions", table_size, 0},
    };
    const char *name = word(a);
    for (int opcode = 0; opcode < DIS_OPCODE_COUNT; opcode++) {
        if (strcmp(name, dis_opcodes[opcode].name) == 0) {
            instruction(a, opcode);
            return;
        }
    }
    for (size_t i = 0; i < COUNT_OF(directives); i++) {
        if (strcmp(name, directives[i].name) == 0) {
            directives[i].read ? directives[i].read(a) : datum(a, directives[i].kind);
            return;
        }
    }
    error_set(a->error, "'%.40s' is not an instruction or directive", name);
}

bool dis_assemble(DisModule *module, Arena *arena, Bytes text, Error *error) {
    *module = (DisModule){.entry_pc = -1, .entry_type = -1};
    Assembler a = {NULL, arena, module, error};
    char *rest = arena_string(arena, (const char *)text.data, text.size);
    if (strlen(rest) != text.size) {
        return FAIL(error, "not a text file");
    }
    for (error->line = 1; rest; error->line++) {
        a.at = strsep(&rest, "\n");
        accept(&a, "\xef\xbb\xbf");
        if (!at_end(&a)) {
            statement(&a);
        }
        if (!at_end(&a)) {
            error_set(error, "unexpected text at the end of the line");
        }
        if (error->failed) {
            return false;
        }
    }
    error->line = 0;
    dis_finish(module);
    return module->name || FAIL(error, "there is no 'module' line");
}
