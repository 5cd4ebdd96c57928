#include "process/binary.h"

#include <errno.h>
#include <fcntl.h>
#include <gelf.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

extern const ElfW(Ehdr) __ehdr_start; // the tool's own header, from the linker

static bool table_defines(Elf *elf, Elf_Data *table, size_t names, const char *wanted) {
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(table, i, &symbol); i++) {
        const char *name = elf_strptr(elf, names, symbol.st_name);
        if (name && strcmp(name, wanted) == 0 && symbol.st_shndx != SHN_UNDEF) return true;
    }
    return false;
}

static void find_build_id(Elf_Data *notes, struct binary *binary) {
    const unsigned char *bytes = notes->d_buf;
    GElf_Nhdr note;
    size_t name, id;
    for (size_t at = 0; (at = gelf_getnote(notes, at, &note, &name, &id)) > 0;) {
        if (note.n_type != NT_GNU_BUILD_ID || note.n_namesz != sizeof "GNU" ||
            memcmp(bytes + name, "GNU", sizeof "GNU") != 0)
            continue;
        for (size_t i = 0; i < note.n_descsz && 2 * i + 2 < sizeof binary->build_id; i++)
            snprintf(binary->build_id + 2 * i, 3, "%02x", bytes[id + i]);
    }
}

static void inspect_elf(Elf *elf, struct binary *binary) {
    GElf_Ehdr header;
    if (!gelf_getehdr(elf, &header)) return;
    binary->is_elf = true;
    binary->is_shared_object = header.e_type == ET_DYN;
    binary->is_native = header.e_machine == __ehdr_start.e_machine &&
                        header.e_ident[EI_CLASS] == __ehdr_start.e_ident[EI_CLASS] &&
                        header.e_ident[EI_DATA] == __ehdr_start.e_ident[EI_DATA];
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
        if (segment.p_type == PT_INTERP) binary->has_loader = true;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr about;
        if (!gelf_getshdr(section, &about)) continue;
        if (about.sh_type != SHT_DYNSYM && about.sh_type != SHT_NOTE) continue;
        Elf_Data *data = elf_getdata(section, NULL);
        if (data && about.sh_type == SHT_NOTE) find_build_id(data, binary);
        if (!data || about.sh_type != SHT_DYNSYM) continue;
        binary->defines_malloc = table_defines(elf, data, about.sh_link, "malloc");
        binary->defines_new = table_defines(elf, data, about.sh_link, "_Znwm");
    }
}

struct binary binary_inspect(const char *path) {
    struct binary binary = {0};
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) return (struct binary){.error = errno};
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(fd, ELF_C_READ, NULL);
    if (elf) inspect_elf(elf, &binary);
    elf_end(elf);
    close(fd);
    return binary;
}
