// Loading constraints. For each class name there are groups of loaders that must agree on its class.
#include "classfile/descriptor.h"
#include "jvm/class/loader.h"
#include "jvm/runtime/runtime.h"

typedef struct {
    const Loader *loader;
    uint32_t group;
    Class *class; // the group's, once one of its loaders has it
} Member;

typedef struct {
    char *name;
    VEC(Member) members;
    uint32_t group_count;
} Constraint;

static Table constraints;

static Member *find_member(Constraint *constraint, const Loader *loader) {
    VEC_EACH(member, &constraint->members) {
        if (member->loader == loader) {
            return member;
        }
    }
    return NULL;
}

static Member join(Constraint *constraint, const Loader *loader) {
    if (!find_member(constraint, loader)) {
        Class *class = table_get(&loader->classes, utf8_of(constraint->name));
        LIST_PUSH(&constraint->members, (Member){loader, constraint->group_count++, class});
    }
    return *find_member(constraint, loader);
}

static bool merge(Constraint *constraint, Member a, Member b) {
    if (a.class && b.class && a.class != b.class) {
        return false;
    }
    VEC_EACH(member, &constraint->members) {
        if (member->group == a.group || member->group == b.group) {
            *member = (Member){member->loader, a.group, a.class ? a.class : b.class};
        }
    }
    return true;
}

static bool add(Utf8 name, const Loader *a, const Loader *b) {
    const Class *in_a = table_get(&a->classes, name);
    const Class *in_b = table_get(&b->classes, name);
    if (in_a && in_b) {
        return in_a == in_b;
    }
    Constraint *constraint = table_get(&constraints, name);
    if (!constraint) {
        constraint = vm_alloc(1, sizeof *constraint);
        constraint->name = vm_string(name.text, name.length);
        table_put(&constraints, utf8_of(constraint->name), constraint);
    }
    Member first = join(constraint, a);
    return merge(constraint, first, join(constraint, b));
}

bool constraints_add(Thread *t, Utf8 descriptor, Loader *a, Loader *b) {
    for (const char *at = descriptor.text; a != b && at < descriptor.text + descriptor.length; at++) {
        if (*at != 'L') {
            continue;
        }
        Utf8 name = {at + 1, (uint32_t)(descriptor_next(at) - at - 2)};
        at += name.length + 1;
        // Only the JDK's own loaders may define these, and they agree.
        if (name.length > 5 && memcmp(name.text, "java/", 5) == 0) {
            continue;
        }
        vm_lock();
        bool holds = add(name, a, b);
        vm_unlock();
        if (!holds) {
            return THROW(
                t, "LinkageError",
                "loader constraint violation: the class loaders %s and %s have different Class objects for the "
                "type %s used in the signature %.*s",
                loader_text(a), loader_text(b), dotted(name), UTF8_ARGS(descriptor));
        }
    }
    return true;
}

bool constraints_admit(const Loader *loader, Class *class) {
    Constraint *constraint = table_get(&constraints, utf8_of(class->name));
    Member *member = constraint ? find_member(constraint, loader) : NULL;
    return !member || merge(constraint, *member, (Member){loader, member->group, class});
}

void constraints_drop_unmarked(void) {
    Table old = constraints;
    constraints = (Table){0};
    TABLE_EACH(entry, &old) {
        Constraint *constraint = entry->value;
        uint32_t kept = 0;
        VEC_EACH(member, &constraint->members) {
            member->class = member->class && member->class->is_marked ? member->class : NULL;
            constraint->members.items[kept] = *member;
            kept += member->loader->is_marked;
        }
        constraint->members.count = kept;
        if (kept > 1) {
            table_put(&constraints, utf8_of(constraint->name), constraint);
        } else {
            free(constraint->members.items);
            free(constraint->name);
            free(constraint);
        }
    }
    free(old.entries);
}
