// Reads an ELF file into an image with libelf, and says what is wrong with one that can't be used.
#include "elf/image.h"

#include <errno.h>
#include <fcntl.h>
#include <libelf.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REBUILD "rebuild it from source with `ferry cc`"

// MIPS values that <elf.h> lacks.
#define MIPS_SEGMENT_ABIFLAGS 0x70000003U
#define MIPS_SECTION_ABIFLAGS 0x7000002aU
#define MIPS_HEADER_ABI 0x0000f000U
#define MIPS_HEADER_ABI_O32 0x00001000U
#define MIPS_HEADER_MICROMIPS 0x02000000U
#define MIPS_HEADER_MIPS16 0x04000000U
#define MIPS_HEADER_ARCH_32R6 0x90000000U
#define MIPS_HEADER_ARCH_64R6 0xa0000000U

enum { REGINFO_GP_OFFSET = 20, ABIFLAGS_FP_ABI_OFFSET = 7, PROCEDURE_RECORD_SIZE = 32 };

typedef struct {
    ElfImage *image;
    Arena *arena;
    Error *error;
    Bytes file;
    const Elf32_Ehdr *header;
} Reader;

static bool truncated(Reader *reader) {
    return FAIL(reader->error, "the file is truncated (it ends after %zu bytes); copy or build it again",
                reader->file.size);
}

static bool damaged(Reader *reader, const char *part) {
    return FAIL(reader->error, "the file is damaged (bad %s); copy or build it again", part);
}

static bool in_file(const Reader *reader, uint64_t offset, uint64_t size) {
    return size == 0 || offset + size <= reader->file.size;
}

static bool file_range(Reader *reader, uint32_t offset, uint32_t size, Bytes *bytes) {
    if (!in_file(reader, offset, size)) {
        return truncated(reader);
    }
    *bytes = (Bytes){reader->file.data + (size ? offset : 0), size};
    return true;
}

static const char *machine_name(unsigned machine) {
    static const struct {
        unsigned machine;
        const char *name;
    } names[] = {{EM_386, "x86"},      {EM_X86_64, "x86-64"}, {EM_ARM, "ARM"},       {EM_AARCH64, "AArch64"},
                 {EM_RISCV, "RISC-V"}, {EM_PPC, "PowerPC"},   {EM_PPC64, "PowerPC"}, {EM_S390, "s390"}};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        if (names[i].machine == machine) {
            return names[i].name;
        }
    }
    return "another architecture";
}

// Looks at the raw bytes, since libelf doesn't say why it refuses a file.
static bool check_identity(Reader *reader) {
    const uint8_t *bytes = reader->file.data;
    if (reader->file.size < SELFMAG || memcmp(bytes, ELFMAG, SELFMAG) != 0) {
        return FAIL(reader->error, "not an ELF file; make a MIPS executable from source with `ferry cc`");
    }
    if (reader->file.size < sizeof(Elf32_Ehdr)) {
        return truncated(reader);
    }
    reader->image->big_endian = bytes[EI_DATA] == ELFDATA2MSB;
    ByteReader field = {.bytes = reader->file, .position = offsetof(Elf32_Ehdr, e_machine)};
    unsigned machine = (unsigned)(reader->image->big_endian ? read_be(&field, 2) : read_le(&field, 2));
    if (machine != EM_MIPS) {
        return FAIL(reader->error, "built for %s, not MIPS; " REBUILD, machine_name(machine));
    }
    if (bytes[EI_CLASS] == ELFCLASS64) {
        return FAIL(reader->error, "built for 64-bit MIPS, not the 32-bit o32 ABI; " REBUILD);
    }
    return true;
}

static bool read_header(Reader *reader) {
    ElfImage *image = reader->image;
    const Elf32_Ehdr *header = elf32_getehdr(image->handle);
    if (!header) {
        return damaged(reader, "header");
    }
    if (!in_file(reader, header->e_phoff, header->e_phnum * sizeof(Elf32_Phdr)) ||
        !in_file(reader, header->e_shoff, header->e_shnum * sizeof(Elf32_Shdr))) {
        return truncated(reader);
    }
    if (header->e_type != ET_EXEC && header->e_type != ET_DYN && header->e_type != ET_REL) {
        return FAIL(reader->error, "neither a program nor an object file; name the executable instead");
    }
    reader->header = header;
    image->kind = header->e_type == ET_REL   ? ELF_OBJECT
                  : header->e_type == ET_DYN ? ELF_POSITION_INDEPENDENT
                                             : ELF_STATIC_EXECUTABLE;
    image->header_flags = header->e_flags;
    image->entry = header->e_entry;
    image->program_header_count = header->e_phnum;
    image->fp_abi = header->e_flags & EF_MIPS_FP64 ? ELF_FP_OLD_64 : ELF_FP_DOUBLE;
    image->nan2008 = header->e_flags & EF_MIPS_NAN2008;
    return true;
}

static bool read_reginfo(Reader *reader, Bytes bytes) {
    if (bytes.size < REGINFO_GP_OFFSET + 4) {
        return damaged(reader, ".reginfo");
    }
    reader->image->gp = elf_image_load(reader->image, bytes.data + REGINFO_GP_OFFSET);
    return true;
}

static bool read_abiflags(Reader *reader, Bytes bytes) {
    if (bytes.size <= ABIFLAGS_FP_ABI_OFFSET || bytes.data[ABIFLAGS_FP_ABI_OFFSET] > ELF_FP_64A) {
        return damaged(reader, ".MIPS.abiflags");
    }
    reader->image->fp_abi = (ElfFpAbi)bytes.data[ABIFLAGS_FP_ABI_OFFSET];
    return true;
}

static bool add_segment(Reader *reader, const Elf32_Phdr *header, Bytes bytes) {
    ElfImage *image = reader->image;
    const ElfSegment *last = image->segments.count ? &VEC_LAST(&image->segments) : NULL;
    if (header->p_filesz > header->p_memsz || (uint64_t)header->p_vaddr + header->p_memsz > UINT32_MAX ||
        (last && header->p_vaddr < last->address + last->memory_size)) {
        return damaged(reader, "load segment");
    }
    uint32_t headers_offset = reader->header->e_phoff - header->p_offset;
    if (headers_offset < header->p_filesz) {
        image->program_header_address = header->p_vaddr + headers_offset;
    }
    VEC_PUSH(reader->arena, &image->segments,
             (ElfSegment){header->p_vaddr, header->p_memsz, header->p_flags & (PF_R | PF_W | PF_X), bytes});
    return true;
}

static bool read_segment(Reader *reader, const Elf32_Phdr *header) {
    Bytes bytes;
    if (!file_range(reader, header->p_offset, header->p_filesz, &bytes)) {
        return false;
    }
    switch (header->p_type) {
    case PT_LOAD: return header->p_memsz == 0 || add_segment(reader, header, bytes);
    case PT_INTERP: reader->image->kind = ELF_DYNAMIC_EXECUTABLE; return true;
    case PT_MIPS_REGINFO: return read_reginfo(reader, bytes);
    case MIPS_SEGMENT_ABIFLAGS: return read_abiflags(reader, bytes);
    default: return true;
    }
}

static bool read_segments(Reader *reader) {
    size_t count = reader->header->e_phnum;
    if (count == 0) {
        return true;
    }
    size_t usable = 0;
    const Elf32_Phdr *headers = elf32_getphdr(reader->image->handle);
    if (!headers || elf_getphdrnum(reader->image->handle, &usable) != 0 || usable != count) {
        return damaged(reader, "program headers");
    }
    for (size_t i = 0; i < count; i++) {
        Elf32_Phdr header; // libelf hands out the mapped bytes, aligned or not
        memcpy(&header, (const char *)headers + i * sizeof header, sizeof header);
        if (!read_segment(reader, &header)) {
            return false;
        }
    }
    return true;
}

static bool is_code(Elf *handle, size_t section_index) {
    const Elf32_Shdr *header = elf32_getshdr(elf_getscn(handle, section_index));
    return header && (header->sh_flags & SHF_EXECINSTR);
}

static void add_symbol(Reader *reader, const Elf32_Sym *entry, const char *name) {
    ElfSymbol symbol = {.name = name, .address = entry->st_value, .size = entry->st_size};
    symbol.section_index = entry->st_shndx;
    unsigned type = ELF32_ST_TYPE(entry->st_info);
    if (type == STT_FUNC || type == STT_GNU_IFUNC) {
        symbol.kind = ELF_SYMBOL_FUNCTION;
    } else if (type == STT_OBJECT) {
        symbol.kind = ELF_SYMBOL_OBJECT;
    } else if (type == STT_NOTYPE && is_code(reader->image->handle, entry->st_shndx)) {
        symbol.kind = ELF_SYMBOL_LABEL;
    } else {
        return;
    }
    unsigned binding = ELF32_ST_BIND(entry->st_info);
    symbol.binding = binding == STB_LOCAL  ? ELF_BINDING_LOCAL
                     : binding == STB_WEAK ? ELF_BINDING_WEAK
                                           : ELF_BINDING_GLOBAL;
    VEC_PUSH(reader->arena, &reader->image->symbols, symbol);
}

static bool read_symbols(Reader *reader, Elf_Scn *section, size_t names_index) {
    const Elf_Data *data = elf_getdata(section, NULL);
    if (!data) {
        return damaged(reader, "symbol table");
    }
    const Elf32_Sym *entries = data->d_buf;
    for (size_t i = 0; i < data->d_size / sizeof *entries; i++) {
        const char *name = elf_strptr(reader->image->handle, names_index, entries[i].st_name);
        if (!name) {
            return damaged(reader, "symbol name");
        }
        if (*name && entries[i].st_shndx != SHN_UNDEF && entries[i].st_shndx != SHN_ABS) {
            add_symbol(reader, &entries[i], name);
        }
    }
    return true;
}

static void read_procedures(Reader *reader, Bytes bytes) {
    for (size_t at = 0; at + PROCEDURE_RECORD_SIZE <= bytes.size; at += PROCEDURE_RECORD_SIZE) {
        VEC_PUSH(reader->arena, &reader->image->procedures, elf_image_load(reader->image, bytes.data + at));
    }
    u32vec_sort_unique(&reader->image->procedures);
}

static bool read_section(Reader *reader, Elf_Scn *section, size_t names_index) {
    const Elf32_Shdr *header = elf32_getshdr(section);
    const char *name = header ? elf_strptr(reader->image->handle, names_index, header->sh_name) : NULL;
    if (!name) {
        return damaged(reader, "section header");
    }
    Bytes bytes;
    if (!file_range(reader, header->sh_offset, header->sh_type == SHT_NOBITS ? 0 : header->sh_size, &bytes)) {
        return false;
    }
    if (header->sh_flags & SHF_ALLOC) {
        uint32_t flags = ELF_READABLE | (header->sh_flags & SHF_WRITE ? ELF_WRITABLE : 0) |
                         (header->sh_flags & SHF_EXECINSTR ? ELF_EXECUTABLE : 0);
        VEC_PUSH(reader->arena, &reader->image->sections,
                 (ElfSection){name, (uint32_t)elf_ndxscn(section), header->sh_addr, header->sh_size, flags,
                              header->sh_flags & SHF_TLS, bytes});
    }
    reader->image->from_free_pascal |= strcmp(name, ".fpcdata") == 0;
    if (strcmp(name, ".pdr") == 0) {
        read_procedures(reader, bytes);
    }
    switch (header->sh_type) {
    case SHT_SYMTAB: return read_symbols(reader, section, header->sh_link);
    case SHT_MIPS_REGINFO: return read_reginfo(reader, bytes);
    case MIPS_SECTION_ABIFLAGS: return read_abiflags(reader, bytes);
    default: return true;
    }
}

static bool read_sections(Reader *reader) {
    Elf *handle = reader->image->handle;
    size_t names_index = 0;
    for (Elf_Scn *section = elf_nextscn(handle, NULL); section; section = elf_nextscn(handle, section)) {
        if (elf_getshdrstrndx(handle, &names_index) != 0) {
            return damaged(reader, "section names");
        }
        if (!read_section(reader, section, names_index)) {
            return false;
        }
    }
    return true;
}

// A total order, so that the result doesn't depend on the host's qsort. Of aliases, the plainest name comes first.
static int compare_symbols(const void *left, const void *right) {
    const ElfSymbol *a = left;
    const ElfSymbol *b = right;
    if (a->address != b->address) {
        return a->address < b->address ? -1 : 1;
    }
    if (a->kind != b->kind) {
        return (int)a->kind - (int)b->kind;
    }
    if (a->binding != b->binding) {
        return (int)a->binding - (int)b->binding;
    }
    int order = (int)strspn(a->name, "_") - (int)strspn(b->name, "_");
    order = order ? order : strcmp(a->name, b->name);
    order = order ? order : (a->size < b->size) - (a->size > b->size);
    return order ? order : (int)a->section_index - (int)b->section_index;
}

static bool map_file(Reader *reader, const char *path) {
    int file = open(path, O_RDONLY | O_NONBLOCK);
    if (file < 0) {
        return FAIL(reader->error, "cannot open: %s", strerror(errno));
    }
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode)) {
        close(file);
        return FAIL(reader->error, "not a regular file; name a MIPS executable");
    }
    elf_version(EV_CURRENT);
    Elf *handle = elf_begin(file, ELF_C_READ_MMAP, NULL);
    reader->image->handle = handle;
    if (handle) {
        reader->file.data = (const uint8_t *)elf_rawfile(handle, &reader->file.size);
        elf_cntl(handle, ELF_C_FDDONE);
    }
    close(file);
    return handle ||
           FAIL(reader->error, "the file is truncated or damaged (%s); copy or build it again", elf_errmsg(-1));
}

bool elf_image_open(ElfImage *image, Arena *arena, const char *path, Error *error) {
    *image = (ElfImage){0};
    Reader reader = {.image = image, .arena = arena, .error = error};
    if (!map_file(&reader, path) || !check_identity(&reader) || !read_header(&reader) || !read_segments(&reader) ||
        !read_sections(&reader)) {
        elf_image_close(image);
        return false;
    }
    image->fr1 = image->fp_abi == ELF_FP_OLD_64 || image->fp_abi == ELF_FP_64 || image->fp_abi == ELF_FP_64A;
    if (image->symbols.count) {
        qsort(image->symbols.items, image->symbols.count, sizeof(ElfSymbol), compare_symbols);
    }
    return true;
}

static bool check_instruction_set(uint32_t flags, Error *error) {
    uint32_t abi = flags & MIPS_HEADER_ABI;
    if (flags & EF_MIPS_ABI2) {
        return FAIL(error, "built for the n32 ABI, not o32; rebuild it with -mabi=32");
    }
    if (abi != 0 && abi != MIPS_HEADER_ABI_O32) {
        return FAIL(error, "built for the o64 or embedded ABI, not o32; rebuild it with -mabi=32");
    }
    if (flags & MIPS_HEADER_MIPS16) {
        return FAIL(error, "holds MIPS16 code, which can't be translated; rebuild it without -mips16");
    }
    if (flags & MIPS_HEADER_MICROMIPS) {
        return FAIL(error, "holds microMIPS code, which can't be translated; rebuild it without -mmicromips");
    }
    if ((flags & EF_MIPS_ARCH) == MIPS_HEADER_ARCH_32R6 || (flags & EF_MIPS_ARCH) == MIPS_HEADER_ARCH_64R6) {
        return FAIL(error, "built for MIPS release 6, which can't be translated; rebuild it with -march=mips32r2");
    }
    return true;
}

static bool check_linking(const ElfImage *image, Error *error) {
    switch (image->kind) {
    case ELF_OBJECT: return FAIL(error, "an object file has no entry point; link it first with `ferry cc`");
    case ELF_DYNAMIC_EXECUTABLE:
        return FAIL(error, "dynamically linked; link it again with -static, or with `ferry cc`");
    case ELF_POSITION_INDEPENDENT:
        return FAIL(error, "a shared library or position-independent executable; link a program with -static -no-pie");
    case ELF_STATIC_EXECUTABLE: break;
    }
    uint32_t word = 0;
    if (image->entry % 4 != 0 || !elf_image_word(image, image->entry, &word) ||
        !(elf_image_segment_at(image, image->entry)->flags & ELF_EXECUTABLE)) {
        return FAIL(error, "the entry point 0x%x is not in the program's code; link it with a `main` or a `__start`",
                    image->entry);
    }
    return true;
}

bool elf_image_open_executable(ElfImage *image, Arena *arena, const char *path, Error *error) {
    if (!elf_image_open(image, arena, path, error)) {
        return false;
    }
    if (!check_instruction_set(image->header_flags, error) || !check_linking(image, error)) {
        elf_image_close(image);
        return false;
    }
    return true;
}

void elf_image_close(ElfImage *image) {
    elf_end(image->handle);
    *image = (ElfImage){0};
}
