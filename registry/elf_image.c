/* An image may lie at any address, so its records are copied out. */
#include "registry/elf_image.h"

#include <elf.h>
#include <string.h>

static bool lies_within(Span image, uint64_t offset, uint64_t size)
{
    return offset <= image.size && size <= image.size - offset;
}

static bool read_record(Span image, uint64_t table, uint64_t index, void *record, size_t size)
{
    if (!lies_within(image, table, (index + 1) * size))
        return false;
    memcpy(record, image.data + table + index * size, size);
    return true;
}

static Elf64_Ehdr header_of(Span image)
{
    Elf64_Ehdr header = { 0 };
    read_record(image, 0, 0, &header, sizeof header);
    return header;
}

bool elf_is_library(Span image)
{
    Elf64_Ehdr header = header_of(image);
    if (memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64 ||
        header.e_ident[EI_DATA] != ELFDATA2LSB || header.e_type != ET_DYN)
        return false;
    /* dlopen would map a file that was cut short, and die of touching the rest. */
    for (int i = 0; i < header.e_phnum; i++) {
        Elf64_Phdr part;
        if (!read_record(image, header.e_phoff, i, &part, sizeof part) ||
            !lies_within(image, part.p_offset, part.p_filesz))
            return false;
    }
    return lies_within(image, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
}

const char *elf_architecture(Span image)
{
    int machine = header_of(image).e_machine;
    return machine == EM_X86_64    ? "x86_64"
           : machine == EM_AARCH64 ? "aarch64"
                                   : "another architecture";
}

/* The dynamic symbols, and the section that has their names. False if there are none. */
static bool find_symbols(Span image, Elf64_Shdr *symbols, Elf64_Shdr *names)
{
    Elf64_Ehdr header = header_of(image);
    for (int i = 0; i < header.e_shnum; i++) {
        if (read_record(image, header.e_shoff, i, symbols, sizeof *symbols) &&
            symbols->sh_type == SHT_DYNSYM)
            return lies_within(image, symbols->sh_offset, symbols->sh_size) &&
                   read_record(image, header.e_shoff, symbols->sh_link, names, sizeof *names) &&
                   lies_within(image, names->sh_offset, names->sh_size);
    }
    return false;
}

bool elf_exports(Span image, const char *name)
{
    Elf64_Shdr symbols, names;
    if (!find_symbols(image, &symbols, &names))
        return false;
    size_t size = strlen(name) + 1;
    for (uint64_t i = 0; i < symbols.sh_size / sizeof(Elf64_Sym); i++) {
        Elf64_Sym symbol;
        if (read_record(image, symbols.sh_offset, i, &symbol, sizeof symbol) &&
            symbol.st_shndx != SHN_UNDEF && symbol.st_name + size <= names.sh_size &&
            memcmp(image.data + names.sh_offset + symbol.st_name, name, size) == 0)
            return true;
    }
    return false;
}

void elf_keep_statics_private(unsigned char *image, size_t size)
{
    Elf64_Shdr symbols, names;
    if (!find_symbols((Span){ image, size }, &symbols, &names))
        return;
    for (uint64_t i = 0; i < symbols.sh_size / sizeof(Elf64_Sym); i++) {
        unsigned char *info =
            image + symbols.sh_offset + i * sizeof(Elf64_Sym) + offsetof(Elf64_Sym, st_info);
        if (ELF64_ST_BIND(*info) == STB_GNU_UNIQUE)
            *info = ELF64_ST_INFO(STB_WEAK, ELF64_ST_TYPE(*info));
    }
}
