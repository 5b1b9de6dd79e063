// Writes the text form that text.h describes.
#include "ir/cfg.h"
#include "ir/text.h"

#include <inttypes.h>
#include <string.h>

const char *const ir_type_names[] = {"void", "i32", "i64", "f32", "f64", "ref", "frame"};
const char *const ir_condition_names[] = {"eq", "ne", "lt", "ge", "gt", "le", "ult", "uge", "ugt", "ule"};
const char *const ir_width_names[] = {"full", "s8", "u8", "s16", "u16"};
const char *const ir_linkage_names[] = {"function", "helper", "context", "indirect"};

typedef struct {
    const IrFunction *fn;
    FILE *out;
    Arena arena;
    uint32_t *numbers; // by value
    uint32_t next_number;
    bool *is_reachable; // by block
    StringMap declared;
} Printer;

static const char *full_name(Printer *p, const IrSymbol *symbol) {
    return symbol->owner ? arena_printf(&p->arena, "%s.%s", symbol->owner, symbol->name) : symbol->name;
}

static void print_types(const Printer *p, IrTypes types) {
    fputs(" (", p->out);
    for (uint32_t i = 0; i < types.count; i++) {
        fprintf(p->out, " %s", ir_type_names[types.items[i]]);
    }
    fputs(" )", p->out);
}

static void print_signature(Printer *p, const char *keyword, const IrSymbol *symbol) {
    uint32_t effects = symbol->effects;
    const char *list = arena_printf(&p->arena, "%s%s%s%s%s", effects & IR_READS ? "+reads" : "",
                                    effects & IR_WRITES ? "+writes" : "", effects & IR_MOVES_MEMORY ? "+moves" : "",
                                    effects & IR_SUSPENDS ? "+suspends" : "", effects & IR_POLLS ? "+polls" : "");
    fprintf(p->out, "%s %s %s %s", keyword, full_name(p, symbol), ir_linkage_names[symbol->linkage],
            *list ? list + 1 : "pure");
    print_types(p, symbol->params);
    print_types(p, symbol->results);
    fputc('\n', p->out);
}

static void number_and_declare(Printer *p, const U32Vec *values) {
    VEC_EACH(value, values) {
        const IrInst *inst = ir_inst(p->fn, *value);
        if (inst->type != IR_VOID) {
            p->numbers[*value] = p->next_number++;
        }
        if (ir_ops[inst->op].flags & IR_HAS_SYMBOL) {
            const char *name = full_name(p, inst->symbol);
            if (string_map_get(&p->declared, name, strlen(name)) == MAP_ABSENT) {
                string_map_put(&p->arena, &p->declared, name, strlen(name), 0);
                print_signature(p, "declare", inst->symbol);
            }
        }
    }
}

static void print_value(const Printer *p, IrValue value) {
    const IrInst *inst = ir_inst(p->fn, value);
    if (inst->op == IR_UNDEF) {
        fprintf(p->out, "%s:undef", ir_type_names[inst->type]);
    } else if (inst->op == IR_CONST) {
        fprintf(p->out, "%s:%" PRId64, ir_type_names[inst->type], inst->number);
    } else {
        fprintf(p->out, "%%%u", p->numbers[value]);
    }
}

static void print_attributes(Printer *p, const IrInst *inst) {
    uint32_t flags = ir_ops[inst->op].flags;
    if (flags & IR_HAS_CONDITION) {
        fprintf(p->out, " %s", ir_condition_names[inst->variant]);
    }
    if (flags & IR_HAS_WIDTH) {
        fprintf(p->out, " %s%s", ir_width_names[inst->variant], inst->place == IR_VALID ? " valid" : "");
    }
    if (flags & IR_HAS_NUMBER) {
        fprintf(p->out, " #%" PRId64, inst->number);
    }
    if (flags & IR_HAS_SYMBOL) {
        fprintf(p->out, " @%s", full_name(p, inst->symbol));
    }
}

static void print_successors(const Printer *p, const IrInst *end, const U32Vec *succs) {
    fprintf(p->out, " -> b%u", succs->items[0]);
    if (end->op == IR_SWITCH) {
        VEC_EACH(entry, end->cases) {
            fprintf(p->out, " %d:b%u", entry->key, succs->items[entry->successor]);
        }
    } else if (succs->count > 1) {
        fprintf(p->out, " b%u", succs->items[1]);
    }
}

static void print_inst(Printer *p, const IrBlock *block, IrValue value) {
    const IrInst *inst = ir_inst(p->fn, value);
    fputs("  ", p->out);
    if (inst->type != IR_VOID) {
        fprintf(p->out, "%%%u = %s ", p->numbers[value], ir_type_names[inst->type]);
    }
    fputs(ir_ops[inst->op].text, p->out);
    print_attributes(p, inst);
    for (uint32_t i = 0; i < inst->arg_count; i++) {
        bool has_edge = inst->op == IR_PHI && i < block->preds.count;
        if (has_edge && !p->is_reachable[block->preds.items[i]]) {
            continue;
        }
        fputc(' ', p->out);
        if (has_edge) {
            fprintf(p->out, "b%u:", block->preds.items[i]);
        }
        print_value(p, inst->args[i]);
    }
    if ((ir_ops[inst->op].flags & IR_ENDS_BLOCK) && block->succs.count) {
        print_successors(p, inst, &block->succs);
    }
    fputc('\n', p->out);
}

void ir_print(const IrFunction *fn, FILE *out) {
    Printer p = {.fn = fn, .out = out};
    p.numbers = ARENA_ARRAY(&p.arena, uint32_t, fn->insts.count);
    U32Vec blocks = ir_reverse_postorder(fn, &p.arena);
    u32vec_sort_unique(&blocks);
    p.is_reachable = ARENA_ARRAY(&p.arena, bool, fn->blocks.count);
    VEC_EACH(id, &blocks) {
        p.is_reachable[*id] = true;
        number_and_declare(&p, &ir_block(fn, *id)->phis);
        number_and_declare(&p, &ir_block(fn, *id)->insts);
    }
    print_signature(&p, "function", &fn->symbol);
    VEC_EACH(id, &blocks) {
        const IrBlock *block = ir_block(fn, *id);
        fprintf(out, "b%u:\n", *id);
        VEC_EACH(phi, &block->phis) {
            print_inst(&p, block, *phi);
        }
        VEC_EACH(value, &block->insts) {
            print_inst(&p, block, *value);
        }
    }
    arena_free(&p.arena);
}
