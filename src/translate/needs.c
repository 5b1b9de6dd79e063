#include "translate/needs.h"

#include "classfile/instruction.h"
#include "classfile/reader.h"

#include <string.h>

#define PACKAGE "ferry/runtime/"
#define TABLE_ENTRY PACKAGE "SyscallTable.class"

// Any program at all may follow an exec.
enum { LINUX_EXECVE = 4011 };

bool needs_entry(const void *context, const char *name) {
    const RuntimeNeeds *needs = context;
    return needs->is_everything ? strncmp(name, PACKAGE, strlen(PACKAGE)) == 0
                                : string_map_get(&needs->known, name, strlen(name)) != MAP_ABSENT;
}

static void add_name(RuntimeNeeds *needs, Utf8 name) {
    if (name.length <= strlen(PACKAGE) || memcmp(name.text, PACKAGE, strlen(PACKAGE)) != 0) {
        return;
    }
    char entry[256];
    snprintf(entry, sizeof entry, "%.*s.class", (int)name.length, name.text);
    if (!needs_entry(needs, entry)) {
        string_map_put(needs->arena, &needs->known, entry, strlen(entry), needs->entries.count);
        VEC_PUSH(needs->arena, &needs->entries, arena_printf(needs->arena, "%s", entry));
    }
}

void needs_add_class(RuntimeNeeds *needs, Bytes class_file) {
    Arena arena = {0};
    ClassFile file;
    bool is_class = class_parse(&file, &arena, class_file, &(Error){0});
    for (uint32_t index = 1; is_class && index < file.pool_count; index++) {
        if (class_tag(&file, index) == CONSTANT_CLASS) {
            add_name(needs, class_text(&file, index));
        }
    }
    arena_free(&arena);
}

void needs_add_syscalls(RuntimeNeeds *needs, const U32Vec *numbers) {
    VEC_EACH(number, numbers) {
        u32vec_insert_sorted(needs->arena, &needs->syscalls, *number);
        needs->is_everything |= *number == LINUX_EXECVE;
    }
}

static bool can_make(const RuntimeNeeds *needs, int32_t number) {
    uint32_t index = u32vec_lower_bound(&needs->syscalls, (uint32_t)number);
    return index < needs->syscalls.count && needs->syscalls.items[index] == (uint32_t)number;
}

// No case of the switch runs on into another, so code belongs to the last target before it.
static bool is_reached(const RuntimeNeeds *needs, const JvmInstruction *dispatch, uint32_t offset, bool before) {
    bool is_target = false;
    for (uint32_t i = 0; i < dispatch->case_count && offset != (uint32_t)dispatch->operand; i++) {
        JvmCase entry = jvm_case(dispatch, i);
        if (entry.target == offset && can_make(needs, entry.key)) {
            return true;
        }
        is_target |= entry.target == offset;
    }
    return offset == (uint32_t)dispatch->operand || (before && !is_target);
}

static void add_reached_calls(RuntimeNeeds *needs, const ClassFile *file, Bytes code) {
    JvmInstruction dispatch = {0};
    JvmInstruction next;
    bool reached = true;
    for (uint32_t offset = 0; offset < code.size && jvm_decode(code, offset, &next); offset += next.size) {
        reached = is_reached(needs, &dispatch, offset, reached);
        dispatch = next.case_count ? next : dispatch;
        if (reached && next.op >= JOP_GETSTATIC && next.op <= JOP_INVOKEINTERFACE) {
            add_name(needs, class_text(file, class_reference(file, (uint32_t)next.operand).owner));
        }
    }
}

static bool add_table(RuntimeNeeds *needs, Arena *arena, Bytes class_file, Error *error) {
    ClassFile file;
    ClassCode code;
    if (!class_read(&file, arena, class_file, error)) {
        return false;
    }
    for (uint32_t i = 0; i < file.methods.count; i++) {
        if (class_method_code(&file, &file.methods.items[i], &code)) {
            add_reached_calls(needs, &file, code.instructions);
        }
    }
    return true;
}

bool needs_complete(RuntimeNeeds *needs, const JarReader *runtime, Error *error) {
    Arena arena = {0};
    bool done = true;
    for (uint32_t i = 0; i < needs->entries.count && done && !needs->is_everything; i++) {
        const char *name = needs->entries.items[i];
        uint64_t index = 0;
        Bytes content;
        done = (jar_reader_find(runtime, name, &index) || FAIL(error, "it lacks %s; install Ferry again", name)) &&
               jar_reader_read(runtime, index, &arena, &content, error);
        if (done && strcmp(name, TABLE_ENTRY) == 0) {
            done = add_table(needs, &arena, content, error);
        } else if (done) {
            needs_add_class(needs, content);
        }
    }
    arena_free(&arena);
    return done;
}
