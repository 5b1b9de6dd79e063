// Generates case, pick and alt.
#include "limbo/check.h"
#include "limbo/generate.h"

enum { FEW_TESTS = 3 };

static bool has_few_tests(const Labels *labels, Type *type) {
    VEC_EACH(range, &labels->ranges) {
        if (range->low != range->high) {
            return false;
        }
    }
    return labels->ranges.count <= FEW_TESTS && type->kind == TY_INT;
}

// count, { low, high, pc }, default pc. The bounds of bigs are aligned to 8.
static uint32_t table_header(Type *type) { return type_size(type); }

static uint32_t table_stride(Type *type) { return 3 * type_size(type); }

static int32_t allocate_table(const Labels *labels, Type *type) {
    return data_allocate(table_header(type) + labels->ranges.count * table_stride(type) + 4, type_size(type));
}

// A range of numbers leaves out its end. For strings it includes it, and is nil for a single one.
static void fill_table(int32_t offset, const Labels *labels, Type *type, Target *const *arms, const Target *otherwise) {
    int32_t size = (int32_t)type->size;
    data_add_words(offset, &(int32_t){(int32_t)labels->ranges.count}, 1);
    offset += (int32_t)table_header(type);
    VEC_EACH(range, &labels->ranges) {
        map_pointers(&gen.data_map, type, offset);
        map_pointers(&gen.data_map, type, offset + size);
        data_store(offset, range->low);
        if (type->kind != TY_STRING) {
            data_store(offset + size, constant_new(type, (int64_t)((uint64_t)range->high->integer + 1), gen.span));
        } else if (range->high != range->low) {
            data_store(offset + size, range->high);
        }
        data_add_words(offset + 2 * size, &arms[range->arm]->pc, 1);
        offset += (int32_t)table_stride(type);
    }
    data_add_words(offset, &otherwise->pc, 1);
}

static Target **new_targets(uint32_t count) {
    Target **targets = ARENA_ARRAY(unit.arena, Target *, count);
    for (uint32_t i = 0; i < count; i++) {
        targets[i] = target_new();
    }
    return targets;
}

// A string that was held for the choice is dropped at the start of each arm.
static void gen_arms(Node *node, Target *const *arms, Operand held) {
    EACH(arm, node->right) {
        target_place(*arms++);
        gen.span = arm->span;
        if (held.mode) {
            emit_two(DIS_MOVP, gen.nil, held);
        }
        gen_statement(arm->body);
        if (arm->next) {
            emit_jump(gen.within->end);
        }
    }
    target_place(gen.within->end);
}

static bool covers_all_tags(const Node *pick) {
    uint32_t count = 0;
    EACH(tag, adt_of(pick->left->type->element)->tags) { count++; }
    return count == pick->labels->ranges.count;
}

static void gen_case(Node *node) {
    const Labels *labels = node->labels;
    Type *type = node->kind == N_PICK ? BASIC(INT) : node->left->type;
    Target **arms = new_targets(labels->arm_count),
           *otherwise = labels->wild_arm >= 0 ? arms[labels->wild_arm] : gen.within->end;
    uint32_t mark = temporaries_mark();
    if (labels->wild_arm < 0 && node->kind == N_PICK && covers_all_tags(node)) {
        otherwise = arms[labels->ranges.items[0].arm];
    }
    if (node->kind == N_PICK) {
        gen_into(node->left, variable_operand(node->decl), true);
    }
    Operand value = node->kind == N_PICK             ? via(variable_operand(node->decl), 0)
                    : node->left->kind == N_VARIABLE ? gen_value(node->left)
                                                     : gen_held(node->left);
    Operand held = temporaries_hold_pointers(mark) ? value : NO_OPERAND;
    int32_t table = has_few_tests(labels, type) ? -1 : allocate_table(labels, type);
    VEC_EACH(range, &labels->ranges) {
        if (table < 0) {
            emit_branch(DIS_BEQW, value, constant_operand(range->low), arms[range->arm]);
        }
        arms[range->arm]->is_used = true;
    }
    if (table < 0) {
        emit_jump(otherwise);
    } else {
        emit_two(type->kind == TY_STRING ? DIS_CASEC
                 : type->kind == TY_BIG  ? DIS_CASEL
                                         : DIS_CASE,
                 value, in_data(table));
    }
    otherwise->is_used = true;
    temporaries_release(mark);
    gen_arms(node, arms, held);
    if (held.mode && labels->wild_arm < 0) {
        emit_two(DIS_MOVP, gen.nil, held);
    }
    if (table >= 0) {
        fill_table(table, labels, type, arms, otherwise);
    }
}

Operand alt_table(uint32_t send_count, uint32_t receive_count) {
    Type *type = NEW(Type);
    *type = (Type){.kind = TY_TUPLE, .is_sized = true, .size = 8 + 8 * (send_count + receive_count), .alignment = 4};
    Operand table = temporary(type);
    emit_two(DIS_MOVW, immediate((int32_t)send_count), table);
    emit_two(DIS_MOVW, immediate((int32_t)receive_count), part_of(table, 4));
    return table;
}

typedef struct {
    Node *guard;
    Target *arm, *chosen;
    Operand channel, value;
    uint32_t index; // in the table, where the sends come first
} Offer;

typedef VEC(Offer) Offers;

static bool sends(const Offer *offer) { return offer->guard->body->kind == N_BINARY; }

static Offers prepare_offers(Node *node, Target *const *arms, uint32_t *send_count) {
    Offers offers = {0};
    EACH(arm, node->right) {
        EACH(guard, arm->left) {
            Node *operation = guard->body;
            if (!operation) {
                continue;
            }
            Offer offer = {.guard = guard, .arm = *arms, .chosen = target_new()};
            bool is_local = operation->left->kind == N_VARIABLE && operation->left->decl->kind == D_LOCAL;
            offer.channel = is_local ? gen_value(operation->left) : gen_held(operation->left);
            offer.value = temporary(operation->type);
            if (sends(&offer)) {
                gen_into(operation->right, offer.value, true);
            }
            offer.index = sends(&offer) ? (*send_count)++ : offers.count - *send_count;
            PUSH(&offers, offer);
        }
        arms++;
    }
    VEC_EACH(offer, &offers) {
        offer->index += sends(offer) ? 0 : *send_count;
    }
    return offers;
}

static bool is_from_array(const Offer *offer) { return offer->guard->body->left->type->kind == TY_ARRAY; }

// The rest of the guard sees the communication as a value that is already there.
static void finish_guard(const Offer *offer) {
    Node *operation = offer->guard->body, original = *operation;
    if (is_from_array(offer)) {
        array_receive_finish(operation->type, offer->value);
    }
    operation->kind = N_HELD;
    operation->integer = offer->value.value;
    gen_effect(offer->guard);
    *operation = original;
}

static void gen_alt(Node *node) {
    int32_t wild = node->labels->wild_arm;
    uint32_t mark = temporaries_mark(), send_count = 0;
    Target **arms = new_targets(node->labels->arm_count);
    Offers offers = prepare_offers(node, arms, &send_count);
    Operand table = alt_table(send_count, offers.count - send_count), choice = temporary(BASIC(INT));
    VEC_EACH(offer, &offers) {
        Operand entry = part_of(table, 8 + 8 * (int32_t)offer->index);
        emit_two(DIS_MOVW, offer->channel, entry);
        emit_two(DIS_LEA,
                 is_from_array(offer) ? array_receive_place(offer->guard->body->type, offer->value) : offer->value,
                 part_of(entry, 4));
    }
    emit_two(wild >= 0 ? DIS_NBALT : DIS_ALT, table, choice);
    for (uint32_t i = wild < 0; i < offers.count; i++) {
        emit_branch(DIS_BEQW, choice, immediate((int32_t)offers.items[i].index), offers.items[i].chosen);
    }
    if (wild >= 0) {
        temporaries_clear(mark);
        emit_jump(arms[wild]);
    }
    VEC_EACH(offer, &offers) {
        target_place(offer->chosen);
        finish_guard(offer);
        temporaries_clear(mark);
        emit_jump(offer->arm);
    }
    temporaries_release(mark);
    gen_arms(node, arms, NO_OPERAND);
}

void gen_choice(Node *node) { (node->kind == N_ALT ? gen_alt : gen_case)(node); }
