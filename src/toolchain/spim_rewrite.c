#include "toolchain/spim_rewrite.h"

#include "base/bytes.h"
#include "base/map.h"
#include "toolchain/arguments.h"

#include <ctype.h>
#include <string.h>

// A simulator starts with zero in every register but sp, gp and the arguments. Its main may return.
static const char start_up[] = ".globl __start\n"
                               "__start:\n"
                               ".irp n,2,3,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,30\n"
                               "move $\\n,$0\n"
                               ".endr\n"
                               ".irp n,0,2,4,6,8,10,12,14,16,18,20,22,24,26,28,30\n"
                               "li.d $f\\n,0\n"
                               ".endr\n"
                               "mtlo $0; mthi $0; li $gp,0x10008000\n"
                               "lw $a0,($sp); addiu $a0,-1; addiu $a1,$sp,8; addiu $sp,-4096\n";
static const char leave[] = "li $v0,10; syscall\n";

// In a template, @1 is the first operand, and so on.
static const struct {
    const char *name;
    uint32_t operand_count;
    const char *template;
} forms[] = {
    // To GNU as, these would put the quotient in the first register.
    {"div", 2, "div $0,@1,@2"},
    {"divu", 2, "divu $0,@1,@2"},
    {"bc1t", 2, "bc1t $fcc@1,@2"},
    {"bc1f", 2, "bc1f $fcc@1,@2"},
    // The translator gives an indirect call the usual registers only, so see write_dispatch.
    {"jalr", 1, "move $k1,@1; jal __call_k1"},
};

typedef struct {
    ByteWriter out;
    const char *data_directive; // the last one, whose list may go on in the next line
    bool in_data;
    bool calls_indirectly;
    Arguments code_labels;
    StringMap addressed; // the names that are used other than by a jump
} Rewriter;

static void write_text(Rewriter *r, const char *text) { write_bytes(&r->out, text, strlen(text)); }

static void write_place(Rewriter *r, const SpimStatement *statement) {
    write_text(r, arena_printf(r->out.arena, "# %u \"", statement->line));
    for (const unsigned char *c = (const unsigned char *)statement->file; *c; c++) {
        write_text(r, arena_printf(r->out.arena, *c < ' ' || *c == '"' || *c == '\\' ? "\\%03o" : "%c", *c));
    }
    write_text(r, "\"\n");
}

static Arguments operands_of(Arena *arena, const SpimTokens *tokens, uint32_t from) {
    Arguments operands = {0};
    for (uint32_t i = from; i < tokens->count; i++) {
        const char *text = tokens->items[i].text;
        // Just after the name, a sign was taken for an operand of its own.
        bool is_open = operands.count && word_is_listed(VEC_LAST(&operands), "- +");
        if (!operands.count || (tokens->items[i].starts_operand && !is_open && *text != ':')) {
            VEC_PUSH(arena, &operands, text);
        } else {
            VEC_LAST(&operands) = arena_printf(arena, "%s%s", VEC_LAST(&operands), text);
        }
    }
    return operands;
}

static void write_template(Rewriter *r, const char *template, const Arguments *operands) {
    for (const char *c = template; *c; c++) {
        if (*c == '@') {
            write_text(r, operands->items[*++c - '1']);
        } else {
            write_bytes(&r->out, c, 1);
        }
    }
}

static const char *template_for(Arena *arena, const char *name, const Arguments *operands) {
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        if (strcmp(forms[i].name, name) == 0 && forms[i].operand_count == operands->count &&
            (*name != 'b' || *operands->items[0] != '$')) {
            return forms[i].template;
        }
    }
    if (operands->count == 3 && strcmp(name, "mul") == 0 && *operands->items[2] == '$') {
        return "mult @2,@3; mflo @1"; // the simulators leave the upper half in hi
    }
    bool names_flag = operands->count == 3 && strncmp(name, "c.", 2) == 0 && *operands->items[0] != '$';
    return names_flag && !strchr(name, '@') ? arena_printf(arena, "%s $fcc@1,@2,@3", name) : NULL;
}

// Without the i, GNU as takes a number of any size.
static const char *plain_name(Arena *arena, const char *name) {
    if (!word_is_listed(name, "addi addiu subi subiu andi ori xori slti sltiu")) {
        return name;
    }
    const char *i = strrchr(name, 'i');
    return arena_printf(arena, "%.*s%s", (int)(i - name), name, i + 1);
}

static void write_operation(Rewriter *r, const char *name, Arguments operands) {
    Arena *arena = r->out.arena;
    const char *template = template_for(arena, name, &operands);
    if (template) {
        write_template(r, template, &operands);
        return;
    }
    write_text(r, plain_name(arena, name));
    for (uint32_t i = 0; i < operands.count; i++) {
        write_text(r, arena_printf(arena, "%c%s", i ? ',' : ' ', operands.items[i]));
    }
}

static char *lower_case(Arena *arena, const char *text) {
    char *copy = arena_printf(arena, "%s", text);
    for (char *c = copy; *c; c++) {
        *c = (char)tolower((unsigned char)*c);
    }
    return copy;
}

static void note_addresses(Rewriter *r, const char *name, const SpimTokens *tokens) {
    for (uint32_t i = 0; i < tokens->count && *name != 'b' && *name != 'j' && strcmp(name, ".globl") != 0; i++) {
        string_map_put(r->out.arena, &r->addressed, tokens->items[i].text, strlen(tokens->items[i].text), 0);
    }
    r->calls_indirectly |= strcmp(name, "jalr") == 0;
}

static void write_statement(Rewriter *r, const SpimTokens *tokens) {
    Arena *arena = r->out.arena;
    const char *name = lower_case(arena, tokens->items[0].text);
    bool assigns = tokens->count > 1 && *tokens->items[1].text == '=';
    note_addresses(r, name, tokens);
    if (assigns) {
        write_text(r, tokens->items[0].text);
        write_operation(r, "", operands_of(arena, tokens, 1));
    } else if (r->in_data && r->data_directive && *name != '.') {
        write_operation(r, r->data_directive, operands_of(arena, tokens, 0));
    } else if (word_is_listed(name, ".text .ktext .data .kdata .rdata .sdata")) {
        r->in_data = strstr(name, "data") != NULL;
        write_text(r, r->in_data ? ".data" : name[1] == 'k' ? ".text 1" : ".text");
    } else if (strcmp(name, ".extern") == 0 && tokens->count > 2) {
        write_operation(r, ".comm", operands_of(arena, tokens, 1));
    } else if (!word_is_listed(name, ".set .ent .end .frame .mask .fmask .type .size")) {
        // Those would bring delay slots, or promise that a function follows the calling convention.
        r->data_directive = word_is_listed(name, ".word .half .byte .float .double .ascii .asciiz") ? name : NULL;
        write_operation(r, name, operands_of(arena, tokens, 1));
    }
}

// Makes each call through a register a direct one, where the target is in this file.
static void write_dispatch(Rewriter *r) {
    write_text(r, "__call_k1:\n");
    VEC_EACH(label, &r->code_labels) {
        if (string_map_get(&r->addressed, *label, strlen(*label)) != MAP_ABSENT) {
            write_text(r, arena_printf(r->out.arena, "la $k0,%s; beq $k0,$k1,%s\n", *label, *label));
        }
    }
    write_text(r, "jr $k1\n");
}

const char *spim_rewrite(Arena *arena, const SpimStatements *statements, const char *entry) {
    Rewriter r = {.out = {.arena = arena}};
    write_text(&r, ".text\n" SPIM_TEXT_START ":\n");
    VEC_EACH(statement, statements) {
        write_place(&r, statement);
        if (!statement->label) {
            write_statement(&r, &statement->tokens);
        } else {
            write_text(&r, arena_printf(arena, "%s:", statement->label));
            if (!r.in_data) {
                VEC_PUSH(arena, &r.code_labels, statement->label);
            }
        }
        write_text(&r, "\n");
    }
    write_text(&r, arena_printf(arena, ".text\n%s", leave));
    if (r.calls_indirectly) {
        write_dispatch(&r);
    }
    if (entry && strcmp(entry, "__start") == 0) {
        write_text(&r, ".globl __start\n");
    } else if (entry) {
        write_text(&r, arena_printf(arena, "%sjal %s\n%s", start_up, entry, leave));
    }
    write_bytes(&r.out, "", 1);
    return (const char *)r.out.data;
}
