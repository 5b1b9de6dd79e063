// Tests of an object's class.
#include "ir/cfg.h"
#include "jvm/class/loader.h"
#include "jvm/jit/front/graph.h"

static int32_t is_subtype(Class *class, const Class *target) { return class_is_subtype(class, target); }

static Test known_test(Graph *g, bool holds) { return test_of(IR_NE, int_value(g, holds), int_value(g, 0)); }

static size_t display_offset(uint32_t index) { return offsetof(Class, display) + index * sizeof(uint32_t); }

// Of an object that is not null.
static Test subtype_test(Graph *g, IrValue object, Class *target) {
    Class *known = known_class_of(g, object);
    IrValue word = int_value(g, class_encode(target));
    if (known && (class_is_subtype(known, target) || exact_class_of(g, object))) {
        return known_test(g, class_is_subtype(known, target));
    }
    if (target->access & ACC_FINAL && target->shape != SHAPE_REF_ARRAY) {
        return test_of(IR_EQ, class_word_of(g, object), word);
    }
    IrValue class = class_pointer_of(g, object);
    if (target->display_index < DISPLAY_SIZE) {
        return test_of(IR_EQ, read_fixed(g, IR_I32, class, display_offset(target->display_index)), word);
    }
    Join done = {0};
    Path search =
        fork_unless(g, test_of(IR_EQ, read_fresh(g, IR_I32, class, display_offset(DISPLAY_SIZE)), word), 0.9F);
    arrive(g, &done, &(IrValue){int_value(g, 1)}, 1);
    resume(g, search);
    IrValue found =
        merge_value(g, &done, CALL_HELPER(g, is_subtype, 0, IR_I32, class, long_value(g, (intptr_t)target)));
    return test_of(IR_NE, found, int_value(g, 0));
}

static bool may_be_null(Graph *g, IrValue object, bool sees_null) {
    return !fact_of(g, object)->is_not_null && (sees_null || !g->trusts_profiles || object == null_value(g));
}

// Returns the path on which it is null. `object` becomes one that isn't.
static Path fork_on_null(Graph *g, IrValue *object) {
    Test test = test_of(IR_NE, *object, null_value(g));
    Path if_null = fork_unless(g, test, 0.8F);
    *object = guard(g, test, AT_CHECK, *object); // it can't fail, but keeps reads below the branch
    return if_null;
}

static IrValue test_value(Graph *g, Test test) { return ir_compare(&g->b, test.condition, test.x, test.y); }

IrValue test_instance(Graph *g, IrValue object, Class *class, bool sees_null) {
    if (!may_be_null(g, object, sees_null)) {
        return test_value(g, subtype_test(g, require_object(g, object, AT_GUESS), class));
    }
    Join done = {0};
    Path if_null = fork_on_null(g, &object);
    arrive(g, &done, &(IrValue){test_value(g, subtype_test(g, object, class))}, 1);
    resume(g, if_null);
    return merge_value(g, &done, int_value(g, 0));
}

// The merge must stay a phi, or reads could move above the check.
static IrValue cast_or_null(Graph *g, IrValue object, Class *class) {
    IrValue checked = object;
    Path if_null = fork_on_null(g, &checked);
    checked = guard(g, subtype_test(g, checked, class), AT_CHECK, checked);
    if (g->is_dead) {
        resume(g, if_null);
        return object;
    }
    Path after = new_path(g, 1.25F);
    ir_jump(&g->b, after.block);
    ir_append_jump(g->fn, if_null.block, after.block);
    resume(g, after);
    IrValue phi = ir_phi_new(g->fn, after.block, IR_REF);
    ir_inst(g->fn, phi)->args[0] = checked;
    ir_inst(g->fn, phi)->args[1] = object;
    return phi;
}

IrValue cast(Graph *g, IrValue object, Class *class, bool sees_null) {
    Class *known = known_class_of(g, object);
    if (class == LOADED(Object) || (known && class_is_subtype(known, class))) {
        return object;
    }
    IrValue checked = IR_NONE;
    if (may_be_null(g, object, sees_null)) {
        checked = cast_or_null(g, object, class);
    } else {
        object = require_object(g, object, AT_GUESS);
        checked = guard(g, subtype_test(g, object, class), AT_CHECK, object);
    }
    if (checked != object && !class_is_interface(class)) {
        fact_of(g, checked)->class = class;
    }
    return replace_in_slots(g, object, checked);
}

// Ends the path at the join if the test holds.
static void pass_if(Graph *g, Join *join, Test test, float probability) {
    Path other = fork_unless(g, test, probability);
    arrive(g, join, &(IrValue){IR_NONE}, 1);
    resume(g, other);
}

void check_store(Graph *g, IrValue array, IrValue element) {
    Class *exact = exact_class_of(g, array);
    const Class *objects = LOAD_ACQUIRE(LOADED(Object)->array_class);
    Join done = {0};
    if (exact && exact == objects) {
        return;
    }
    if (!exact && objects) {
        pass_if(g, &done, test_of(IR_EQ, class_word_of(g, array), int_value(g, class_encode(objects))), 0.5F);
    }
    Path if_null = fork_on_null(g, &element);
    if (exact) {
        guard(g, subtype_test(g, element, exact->component), AT_CHECK, IR_NONE);
    } else {
        IrValue component = read_fixed(g, IR_I64, class_pointer_of(g, array), offsetof(Class, component));
        IrValue class = class_pointer_of(g, element);
        pass_if(g, &done, test_of(IR_EQ, class, component), 0.9F);
        guard(g, test_of(IR_NE, CALL_HELPER(g, is_subtype, 0, IR_I32, class, component), int_value(g, 0)), AT_CHECK,
              IR_NONE);
    }
    arrive(g, &done, &(IrValue){IR_NONE}, 1);
    resume(g, if_null);
    merge_value(g, &done, IR_NONE);
}
