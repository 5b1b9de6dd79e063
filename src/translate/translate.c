// Runs the stages of a translation, and puts what they make into the output.
#include "translate/translate.h"

#include "bytecode/module.h"
#include "classfile/verify.h"
#include "translate/lift.h"
#include "translate/names.h"
#include "translate/notices.h"
#include "translate/runtime.h"
#include "translate/suspend.h"

#include <endian.h>
#include <string.h>

enum {
    // The JVM loads and verifies a class as a whole, so small ones let a short run skip most of the program.
    INSTRUCTIONS_PER_CLASS = 4000,
    PAGE_SIZE = 4096,
    FLAG_BIG_ENDIAN = 1,
    FLAG_HAS_COMPANIONS = 2,
    FLAG_IS_LIBRARY = 4,
};

// The runtime keeps addresses positive, and needs room for a stack and a heap above the program.
#define HIGHEST_END 0x70000000U

typedef struct {
    const TranslateOptions *options;
    Error *error;
    Guest guest;
    ElfLines lines;
    ByteWriter line_tables;
    BytecodeTarget target;
    Module *module;
    Resumers resumers;
    Output *output;
} Translator;

static void write_text(ByteWriter *writer, const char *text) { write_bytes(writer, text, strlen(text)); }

static void add_line_table(Translator *t, Arena *arena, const char *class_name, const U32Vec *positions) {
    write_text(&t->line_tables, arena_printf(arena, "%s\n", strrchr(class_name, '$') + 1));
    VEC_EACH(position, positions) {
        if (!*position) {
            write_text(&t->line_tables, "\n");
            continue;
        }
        const ElfLine *row = &t->lines.rows.items[*position - 1];
        const char *file = t->lines.files.items[row->file];
        write_text(&t->line_tables, arena_printf(arena, "%u %.*s\n", row->line, (int)strcspn(file, "\r\n"), file));
    }
}

static void take_class(void *context, const char *name, Bytes file, const U32Vec *positions) {
    Translator *t = context;
    Arena arena = {0};
    bool is_source = t->options->emits_source;
    if (t->options->check && !is_source) {
        class_verify_bytes(file, t->error);
    }
    if (positions->count) {
        add_line_table(t, &arena, name, positions);
    }
    output_add(t->output, arena_printf(&arena, "%s.%s", name, is_source ? "java" : "class"), file);
    arena_free(&arena);
}

static void place_functions(Translator *t) {
    StringMap taken = {0};
    const char *owner = NULL;
    uint32_t room = 0;
    VEC_EACH(entry, &t->guest.functions) {
        Function *function = *entry;
        uint32_t size = 0;
        VEC_EACH(block, &function->blocks) {
            size += block->step_count + 1;
        }
        if (size > room || !owner) {
            owner = module_new_code_class(t->module);
            room = INSTRUCTIONS_PER_CLASS;
        }
        room -= size < room ? size : room;
        function->symbol.owner = owner;
        function->symbol.name = method_name(t->guest.arena, &taken, function);
    }
}

static void optimize(Translator *t, IrFunction *fn, const Function *function, const char *suffix) {
    module_optimize(t->module, fn);
    if (function->forks) {
        resumers_add(&t->resumers, fn, arena_printf(t->guest.arena, "%s$%s", function->symbol.name, suffix));
        ir_after_pass(fn, "suspend", &t->target.passes);
    }
}

static void translate_function(Translator *t, const Function *function) {
    Arena arena = {0};
    if (!function->intrinsic) {
        IrFunction *fn = lift_function(&arena, &t->guest, &t->lines, function);
        ir_after_pass(fn, "lift", &t->target.passes);
        optimize(t, fn, function, "resume");
        module_add_function(t->module, fn);
    }
    if (function->address_taken) {
        IrFunction *adapter = lift_adapter(&arena, &t->guest, function);
        if (function->forks) {
            optimize(t, adapter, function, "return");
        }
        module_add_target(t->module, function->address, adapter);
    }
    arena_free(&arena);
}

// At each exception, Free Pascal's run time searches code for `addiu sp, sp, N`, to find saves that we don't make.
// It is known by that opcode among its constants, and finding N = 0 ends its walk.
static uint32_t code_filler(const Guest *guest) {
    enum { ADDIU_SP_SP = 0x27bd };
    VEC_EACH(function, &guest->functions) {
        VEC_EACH(block, &(*function)->blocks) {
            for (const Step *step = block->steps; step && step < block->steps + block->step_count; step++) {
                bool is_number =
                    (step->op == MIPS_ADDIU || step->op == MIPS_ORI) && mips_rs(step->word) == MIPS_REG_ZERO;
                if (is_number && mips_uimm(step->word) == ADDIU_SP_SP) {
                    return (uint32_t)ADDIU_SP_SP << 16;
                }
            }
        }
    }
    return 0;
}

// Instructions needn't be in memory. What else lies among them may be data, unless a symbol says that it is code.
static void erase_code(const Guest *guest, uint32_t address, Bytes bytes) {
    uint8_t *data = (uint8_t *)bytes.data;
    uint32_t filler = guest->image.big_endian ? htobe32(code_filler(guest)) : htole32(code_filler(guest));
    VEC_EACH(symbol, &guest->image.symbols) {
        uint32_t offset = symbol->address - address;
        if (symbol->kind == ELF_SYMBOL_FUNCTION && offset < bytes.size && symbol->size <= bytes.size - offset) {
            memset(data + offset, 0, symbol->size);
        }
    }
    VEC_EACH(function, &guest->functions) {
        VEC_EACH(block, &(*function)->blocks) {
            for (uint32_t i = 0; i < block->step_count && !(*function)->loose; i++) {
                uint32_t offset = block->steps[i].pc - address;
                if (offset < bytes.size && bytes.size - offset >= 4 && block->steps[i].op != MIPS_INVALID) {
                    memcpy(data + offset, &filler, 4);
                }
            }
        }
    }
}

static void add_data(Translator *t) {
    VEC_EACH(segment, &t->guest.image.segments) {
        Arena arena = {0};
        Bytes bytes = {arena_copy(&arena, segment->bytes.data, segment->bytes.size), segment->bytes.size};
        if ((segment->flags & ELF_EXECUTABLE) && !t->guest.has_data_in_code) {
            erase_code(&t->guest, segment->address, bytes);
        }
        module_add_data(t->module, segment->address, bytes);
        arena_free(&arena);
    }
}

static ProgramLayout layout_of(const Guest *guest) {
    const ElfImage *image = &guest->image;
    return (ProgramLayout){
        .base = image->segments.items[0].address & ~(uint32_t)(PAGE_SIZE - 1),
        .end = VEC_LAST(&image->segments).address + VEC_LAST(&image->segments).memory_size,
        .entry = image->entry,
        .text_start = guest->text.start & ~3U,
        .text_end = guest->text.end,
        .program_headers = image->program_header_address,
        .program_header_count = image->program_header_count,
        .flags = image->big_endian ? FLAG_BIG_ENDIAN : 0,
    };
}

static bool check_layout(const Translator *t, const ProgramLayout *layout) {
    if (layout->end > HIGHEST_END || layout->end < layout->base) {
        return FAIL(t->error, "the program lies above address %#x; link it lower", HIGHEST_END);
    }
    if (!guest_is_code(&t->guest, layout->entry)) {
        return FAIL(t->error, "the entry point, %#x, is not in the program's code", layout->entry);
    }
    for (uint32_t i = 0; i < t->options->entry_count; i++) {
        if (!guest_is_code(&t->guest, t->options->entries[i])) {
            return FAIL(t->error, "--entry %#x is not in the program's code", t->options->entries[i]);
        }
    }
    return true;
}

static void write_classes(Translator *t, ProgramLayout *layout) {
    const TranslateOptions *options = t->options;
    Guest *guest = &t->guest;
    t->module = module_new(guest->arena, &t->target, (ClassSink){take_class, t}, t->error);
    t->resumers = (Resumers){guest->arena, t->module, .first_address = (layout->text_end + 3) & ~3U};
    place_functions(t);
    for (uint32_t i = 0; i < guest->functions.count && !t->error->failed; i++) {
        if (i && guest->functions.items[i]->symbol.owner != guest->functions.items[i - 1]->symbol.owner) {
            resumers_flush(&t->resumers);
        }
        translate_function(t, guest->functions.items[i]);
        if (options->progress) {
            options->progress(options->progress_context, i + 1, guest->functions.count);
        }
    }
    layout->text_end = resumers_finish(&t->resumers);
    add_data(t);
    module_finish(t->module, layout);
    if (t->line_tables.size) {
        output_add(t->output, resource_name(guest->arena, t->options->class_name, "lines"),
                   writer_bytes(&t->line_tables));
    }
}

// Java takes over where main would start, and may read any result of a function that it calls.
static void make_library(Guest *guest, uint32_t main) {
    Function *function = guest_function(guest, main);
    function->intrinsic = &runtime.ready;
    function->stale = false;
    guest->indirect_results = regs_or(regs_of(REG_V1_CELL), regs_of(REG_F0_CELL));
}

static bool translate_image(Translator *t) {
    const TranslateOptions *options = t->options;
    Guest *guest = &t->guest;
    guest_find_layout(guest);
    ProgramLayout layout = layout_of(guest);
    if (!check_layout(t, &layout)) {
        return false;
    }
    layout.flags |= options->companion_count ? FLAG_HAS_COMPANIONS : 0;
    if (options->library_main) {
        layout.flags |= FLAG_IS_LIBRARY;
        make_library(guest, options->library_main);
    }
    guest_discover(guest, options->entries, options->entry_count);
    if (guest_makes_code(guest)) {
        fprintf(stderr, "%s: warning: the program can make code at run time, and will fault if it runs any\n",
                options->output);
    }
    guest_plan_frames(guest);
    guest_find_signatures(guest);
    guest_plan_arithmetic(guest);
    t->lines = elf_lines_read(&guest->image, guest->arena);
    t->target = (BytecodeTarget){
        .main_class = main_class_name(guest->arena, options->class_name),
        .memory_base = layout.base,
        .big_endian = guest->image.big_endian,
        .method_limit = options->method_limit ? options->method_limit : DEFAULT_METHOD_LIMIT,
        .emits_source = options->emits_source,
        .passes = {options->no_optimize, options->check, options->dump},
    };
    write_classes(t, &layout);
    needs_add_syscalls(&t->output->needs, &guest->syscalls);
    t->output->needs.is_everything |= guest->makes_any_syscall;
    return !t->error->failed;
}

static bool translate_file(const TranslateOptions *options, Output *output, Error *error) {
    Arena arena = {0};
    Translator t = {options, error, .guest = {.arena = &arena}, .line_tables = {.arena = &arena}, .output = output};
    error->file = error->failed ? error->file : options->input;
    bool done = !error->failed && elf_image_open_executable(&t.guest.image, &arena, options->input, error);
    if (done) {
        done = translate_image(&t);
        notices_add(output, &t.guest.image, options->class_name, &arena);
        elf_image_close(&t.guest.image);
    }
    arena_free(&arena);
    return done;
}

// Each file is translated once, however many paths run it. Returns the name of its class.
static const char *add_companion(const TranslateOptions *options, uint32_t index, Output *output, Arena *arena) {
    const char *main_class = options->class_name ? options->class_name : "Main";
    const char *input = options->companions[index].input;
    uint32_t first = 0;
    while (strcmp(options->companions[first].input, input) != 0) {
        first++;
    }
    if (strcmp(input, options->input) == 0) {
        return main_class;
    }
    TranslateOptions own = *options;
    own.input = input;
    own.class_name = arena_printf(arena, "%s_%u", main_class, first + 1);
    own.entry_count = own.companion_count = own.library_main = 0;
    if (first == index) {
        translate_file(&own, output, output->error);
    }
    return own.class_name;
}

// The runtime finds them in a resource: paths and classes in turn, each ended by a zero.
static void add_companions(const TranslateOptions *options, Output *output, Arena *arena) {
    ByteWriter list = {.arena = arena};
    for (uint32_t i = 0; i < options->companion_count; i++) {
        const char *name = add_companion(options, i, output, arena);
        write_bytes(&list, options->companions[i].path, strlen(options->companions[i].path) + 1);
        write_bytes(&list, name, strlen(name) + 1);
    }
    if (list.size) {
        output_add(output, resource_name(arena, options->class_name, "with"), writer_bytes(&list));
    }
}

bool translate(const TranslateOptions *options, Error *error) {
    Arena arena = {0};
    Output output;
    bool done = output_open(&output, &arena, options, error);
    if (done) {
        translate_file(options, &output, error);
        add_companions(options, &output, &arena);
        for (uint32_t i = 0; i < options->resource_count; i++) {
            output_add(&output, options->resources[i].name, options->resources[i].content);
        }
        done = output_finish(&output);
    }
    arena_free(&arena);
    return done;
}
