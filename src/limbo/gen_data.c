// Lays out the module's data: its globals, and the constants that don't fit in an instruction.
#include "limbo/generate.h"

enum { IMMEDIATE_LIMIT = 1 << 29, FILLED_LIMIT = 1 << 22 };

int32_t data_allocate(uint32_t size, uint32_t alignment) {
    uint32_t offset = align_up(gen.module->data_size, alignment);
    if (offset + size > DIS_TYPE_SIZE_LIMIT) {
        report(gen.span, "the module has more than 16 MiB of data");
        offset = 0;
    }
    gen.module->data_size = (int32_t)(offset + size);
    return (int32_t)offset;
}

static int32_t allocate_value(Type *type) {
    int32_t offset = data_allocate(type_size(type), type_alignment(type));
    map_pointers(&gen.data_map, type, offset);
    return offset;
}

// Numbers that follow one another are one item.
static void add_number(DisDataKind kind, int32_t offset, uint64_t value) {
    DisDatum *last = gen.module->data.count ? &VEC_LAST(&gen.module->data) : NULL;
    if (!last || last->kind != kind || kind == DIS_ARRAY || kind == DIS_ENTER ||
        last->offset + (int64_t)last->content.size != offset) {
        gen.numbers = (ByteWriter){.arena = unit.arena};
        PUSH(&gen.module->data, (DisDatum){.kind = kind, .offset = offset});
    }
    write_be(&gen.numbers, value, dis_datum_unit(kind));
    VEC_LAST(&gen.module->data).content = writer_bytes(&gen.numbers);
}

void data_add_words(int32_t offset, const int32_t *words, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        add_number(DIS_WORDS, offset + 4 * (int32_t)i, (uint32_t)words[i]);
    }
}

static bool is_zero(const Node *constant) {
    EACH(part, constant->kind == N_TUPLE ? constant->right : NULL) {
        if (!is_zero(part)) {
            return false;
        }
    }
    return constant->kind == N_TUPLE ||
           (constant->kind == N_CONSTANT &&
            (constant->type->kind == TY_STRING ? !constant->name->length : !constant->integer));
}

static void store_elements(const Node *value, int64_t first, int64_t last, Type *element) {
    if (!value || is_zero(value)) {
        return;
    }
    if (last - first > FILLED_LIMIT || (last + 1) * type_size(element) >= IMMEDIATE_LIMIT ||
        gen.module->data.count > FILLED_LIMIT) {
        report(value->span, "this global array is too big to fill as the module loads; fill it in a function");
        return;
    }
    for (int64_t index = first; index <= last; index++) {
        data_store((int32_t)(index * element->size), value);
    }
}

static void store_array(int32_t offset, const Node *array) {
    Type *element = array->type->element;
    add_number(DIS_ARRAY, offset, (uint64_t)descriptor_of(element).value << 32 | (uint32_t)array->left->integer);
    if (!array->right) {
        return;
    }
    VEC(const Node *) values = {0};
    EACH(arm, array->right) { PUSH(&values, arm->body); }
    const Node *rest = array->labels->wild_arm >= 0 ? values.items[array->labels->wild_arm] : NULL;
    int64_t next = 0;
    add_number(DIS_ENTER, offset, 0);
    VEC_EACH(range, &array->labels->ranges) {
        store_elements(rest, next, range->low->integer - 1, element);
        store_elements(values.items[range->arm], range->low->integer, range->high->integer, element);
        next = range->high->integer + 1;
    }
    store_elements(rest, next, array->left->integer - 1, element);
    PUSH(&gen.module->data, (DisDatum){.kind = DIS_LEAVE});
}

void data_store(int32_t offset, const Node *constant) {
    static const DisDataKind kinds[] = {
        [FORM_BYTE] = DIS_BYTES, [FORM_WORD] = DIS_WORDS, [FORM_BIG] = DIS_BIGS, [FORM_REAL] = DIS_REALS};
    if (constant->kind == N_ARRAY) {
        store_array(offset, constant);
    } else if (constant->kind == N_TUPLE) {
        Decl **field = record_fields(constant->type).items;
        type_size(constant->type);
        EACH(part, constant->right) { data_store(offset + (*field++)->offset, part); }
    } else if (is_number(constant->type)) {
        add_number(kinds[form_of(constant->type)], offset, constant->integer);
    } else if (!is_zero(constant)) {
        PUSH(&gen.module->data,
             (DisDatum){DIS_STRING, offset, {(const uint8_t *)constant->name->text, constant->name->length}});
    }
}

Operand variable_operand(Decl *decl) {
    if (decl->kind == D_LOCAL) {
        return in_frame(decl->offset);
    }
    if (!decl->is_placed) {
        decl->is_placed = true;
        decl->offset = allocate_value(decl->type);
        if (decl->value) {
            data_store(decl->offset, decl->value);
        }
    }
    return in_data(decl->offset);
}

void data_start(void) {
    gen.data_map.arena = unit.arena;
    Decls shared = module_data(unit.implemented.items[0]->type);
    VEC_EACH(member, &shared) {
        variable_operand(*member);
    }
    gen.nil = in_data(allocate_value(BASIC(NIL)));
    VEC_EACH(global, &unit.globals) {
        if ((*global)->kind == D_DATA) {
            variable_operand(*global);
        }
    }
}

int32_t module_data_offset(Decl *decl) {
    uint32_t offset = 0;
    for (Decl **member = module_data(decl->owner->type).items; *member != decl; member++) {
        offset = align_up(offset, type_alignment((*member)->type)) + (*member)->type->size;
    }
    return (int32_t)align_up(offset, type_alignment(decl->type));
}

static Operand pooled(IntMap *pool, uint64_t key, const Node *constant) {
    uint32_t offset = pool ? int_map_get(pool, key) : MAP_ABSENT;
    if (offset == MAP_ABSENT) {
        offset = allocate_value(constant->type);
        data_store((int32_t)offset, constant);
        if (pool) {
            int_map_put(unit.arena, pool, key, offset);
        }
    }
    return in_data((int32_t)offset);
}

Operand constant_operand(const Node *constant) {
    switch (form_of(constant->type)) {
    case FORM_BYTE:
    case FORM_WORD:
        return constant->integer >= -IMMEDIATE_LIMIT && constant->integer < IMMEDIATE_LIMIT
                   ? immediate((int32_t)constant->integer)
                   : pooled(&gen.words, constant->integer, constant);
    case FORM_BIG: return pooled(&gen.bigs, constant->integer, constant);
    case FORM_REAL: return pooled(&gen.reals, constant->integer, constant);
    case FORM_POINTER: return is_zero(constant) ? gen.nil : pooled(&gen.strings, (uintptr_t)constant->name, constant);
    default: return pooled(NULL, 0, constant);
    }
}

Operand integer_operand(Type *type, int64_t value) {
    return constant_operand(&(Node){.kind = N_CONSTANT, .type = type, .integer = value});
}

Operand real_operand(double value) {
    return constant_operand(&(Node){.kind = N_CONSTANT, .type = BASIC(REAL), .real = value});
}

Operand zero_operand(Type *type) {
    if (!is_record(type)) {
        return is_pointer(type) ? gen.nil : integer_operand(type, 0);
    }
    return pooled(&gen.zeros, descriptor_of(type).value, &(Node){.kind = N_TUPLE, .type = type});
}
