// Prints a function as a Java method, and adds up the most bytes that javac can make of it.
#include "bytecode/source.h"

#include <string.h>

enum { JUMP_SIZE = 3, MAX_STORE_SIZE = 4 };

typedef struct {
    SourceMethod *m;
    SourceFile *file;
    uint32_t depth;
    uint32_t size;
    uint32_t labels;
    uint32_t catches; // around the present statement
} Printer;

static void print_statement(Printer *p, Statement *statement);

static void print_body(Printer *p, const Statements *list) {
    p->depth++;
    VEC_EACH(statement, list) {
        print_statement(p, *statement);
    }
    p->depth--;
}

// For a body that javac ends with a jump past or back over other code.
static void print_body_and_jump(Printer *p, const Statements *list) {
    print_body(p, list);
    p->size += statements_complete(list) ? JUMP_SIZE : 0;
}

static const char *counted(Printer *p, Expression expression) {
    p->size += expression.size;
    return expression.text;
}

static const char *label_of(Printer *p, const Statement *target) {
    const char *kind = target->kind == STATEMENT_BLOCK ? "block" : target->kind == STATEMENT_SWITCH ? "cases" : "loop";
    return arena_printf(p->m->arena, "%s%u", kind, target->label);
}

static bool is_simple(const Statement *statement) { return statement->kind <= STATEMENT_CONTINUE; }

static const char *simple_text(Printer *p, const Statement *statement) {
    if (!statement->target) {
        return counted(p, statement->code);
    }
    const char *word = statement->kind == STATEMENT_BREAK ? "break" : "continue";
    p->size += JUMP_SIZE;
    return statement->is_labelled ? arena_printf(p->m->arena, "%s %s", word, label_of(p, statement->target)) : word;
}

static void print_if(Printer *p, const Statement *choice, const char *before) {
    const char *test = counted(p, choice->condition.holds);
    const Statement *only = choice->body.count == 1 ? choice->body.items[0] : NULL;
    if (!*before && !choice->other.count && only && is_simple(only) && only->kind != STATEMENT_PLAIN) {
        source_line(p->file, p->depth, "if (%s) %s;", test, simple_text(p, only));
        return;
    }
    source_line(p->file, p->depth, "%sif (%s) {", before, test);
    choice->other.count ? print_body_and_jump(p, &choice->body) : print_body(p, &choice->body);
    if (choice->other.count == 1 && choice->other.items[0]->kind == STATEMENT_IF) {
        print_if(p, choice->other.items[0], "} else ");
        return;
    }
    if (choice->other.count) {
        source_line(p->file, p->depth, "} else {");
        print_body(p, &choice->other);
    }
    source_line(p->file, p->depth, "}");
}

static void print_case(Printer *p, const Statement *arm) {
    if (!arm->body.count) {
        source_line(p->file, p->depth, "%s -> {}", arm->code.text);
        p->size += JUMP_SIZE;
    } else if (arm->body.count == 1 && is_simple(arm->body.items[0])) {
        bool is_plain = arm->body.items[0]->kind == STATEMENT_PLAIN;
        source_line(p->file, p->depth, is_plain ? "%s -> %s;" : "%s -> { %s; }", arm->code.text,
                    simple_text(p, arm->body.items[0]));
        p->size += is_plain ? JUMP_SIZE : 0;
    } else {
        source_line(p->file, p->depth, "%s -> {", arm->code.text);
        print_body_and_jump(p, &arm->body);
        source_line(p->file, p->depth, "}");
    }
}

static void print_try(Printer *p, const Statement *attempt) {
    source_line(p->file, p->depth, "try {");
    print_body_and_jump(p, &attempt->body);
    source_line(p->file, p->depth, "} catch (%s jump%.0u) {", source_class(p->file, JUMP_CLASS), p->catches++);
    p->size += MAX_STORE_SIZE;
    print_body(p, &attempt->other);
    p->catches--;
    source_line(p->file, p->depth, "}");
}

// A statement that jumps can name.
static void print_target(Printer *p, Statement *target) {
    const char *label = "";
    if (target->is_labelled) {
        target->label = ++p->labels;
        label = arena_printf(p->m->arena, "%s: ", label_of(p, target));
    }
    if (target->kind == STATEMENT_DO) {
        source_line(p->file, p->depth, "%sdo {", label);
        print_body(p, &target->body);
        source_line(p->file, p->depth, "} while (%s);", counted(p, target->condition.holds));
        return;
    }
    if (target->kind == STATEMENT_BLOCK) {
        source_line(p->file, p->depth, "%s{", label);
        print_body(p, &target->body);
    } else if (target->kind == STATEMENT_SWITCH) {
        source_line(p->file, p->depth, "%sswitch (%s) {", label, counted(p, target->code));
        print_body(p, &target->body);
    } else {
        source_line(p->file, p->depth, "%swhile (%s) {", label,
                    target->kind == STATEMENT_WHILE ? counted(p, target->condition.holds) : "true");
        print_body(p, &target->body);
        p->size += JUMP_SIZE;
    }
    source_line(p->file, p->depth, "}");
}

static void print_statement(Printer *p, Statement *statement) {
    if (is_simple(statement)) {
        source_line(p->file, p->depth, "%s;", simple_text(p, statement));
    } else if (statement->kind == STATEMENT_IF) {
        print_if(p, statement, "");
    } else if (statement->kind == STATEMENT_CASE) {
        print_case(p, statement);
    } else if (statement->kind == STATEMENT_TRY) {
        print_try(p, statement);
    } else {
        print_target(p, statement);
    }
}

static void print_signature(Printer *p, bool is_virtual) {
    SourceMethod *m = p->m;
    const IrSymbol *symbol = &m->fn->symbol;
    const char *params = "";
    for (uint32_t i = 0; i < symbol->params.count; i++) {
        Expression param = m->variables.items[i].name;
        params = arena_printf(m->arena, "%s, %s %s", params, java_type(m, param.type), param.text);
    }
    if (m->may_divide_by_zero) {
        source_line(p->file, p->depth, "@%s(\"divzero\")", source_class(p->file, "java/lang/SuppressWarnings"));
    }
    source_line(p->file, p->depth, "%s %s %s(%s cpu%s) {", is_virtual ? "public" : "static",
                java_type(m, symbol->results.count ? symbol->results.items[0] : IR_VOID),
                source_method_name(m->arena, symbol->name), source_class(p->file, CPU_CLASS), params);
}

// Neighbours of one type share a line, since their order is that of their slots.
static void print_declarations(Printer *p) {
    enum { WIDTH = 90 };
    SourceMethod *m = p->m;
    if (m->memory.is_used) {
        source_line(p->file, p->depth + 1, "byte[] m = cpu.memory;");
        p->size += 6;
    }
    const char *line = NULL;
    for (uint32_t i = m->fn->symbol.params.count; i < m->variables.count; i++) {
        Variable variable = m->variables.items[i];
        uint8_t type = variable.name.type;
        const char *value = !variable.starts_as_zero ? "" : type == IR_REF ? " = null" : " = 0";
        line = arena_printf(m->arena, "%s%s %s%s", line ? line : java_type(m, type), line ? "," : "",
                            variable.name.text, value);
        p->size += variable.starts_as_zero ? 1 + variable.name.size : 0;
        if (i + 1 == m->variables.count || m->variables.items[i + 1].name.type != type || strlen(line) > WIDTH) {
            source_line(p->file, p->depth + 1, "%s;", line);
            line = NULL;
        }
    }
}

static uint32_t print_method(SourceMethod *m, Statements body, bool is_virtual) {
    Printer p = {.m = m, .file = m->file, .depth = 1 + is_virtual};
    if (!is_virtual) {
        source_line(p.file, 0, " ");
    }
    print_signature(&p, is_virtual);
    print_declarations(&p);
    if (body.count && VEC_LAST(&body)->kind == STATEMENT_EXIT && strcmp(VEC_LAST(&body)->code.text, "return") == 0) {
        counted(&p, VEC_POP(&body)->code);
    }
    print_body(&p, &body);
    source_line(p.file, p.depth, "}");
    return p.size;
}

bool source_method_write(SourceFile *file, const IrFunction *fn, bool is_virtual) {
    Arena arena = {0};
    SourceMethod m = {
        .file = file, .arena = &arena, .fn = fn, .plan = plan_method(fn, &arena), .slot_count = 1 + is_virtual};
    m.memory = memory_plan(&m.plan);
    Passages passages = write_passages(&m);
    make_reducible(&m, &passages);
    uint32_t text_size = file->text.size;
    uint32_t line_count = file->positions.count;
    bool fits = print_method(&m, structure_passages(&m, &passages), is_virtual) < HUGE_METHOD;
    if (!fits) {
        file->text.size = text_size;
        file->positions.count = line_count;
    }
    arena_free(&arena);
    return fits;
}
