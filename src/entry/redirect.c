#include "entry/redirect.h"

#ifdef __GLIBC__

#include <gnu/libc-version.h>
#include <link.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

// NOLINTBEGIN(performance-no-int-to-ptr): ELF deals in numbers

/* A loaded file's dynamic symbols. */
struct table {
    const void *inside; /* An address in the file, by which it is found. */
    uintptr_t base;
    Elf64_Sym *symbols;
    const char *names;
    const uint32_t *hash; /* DT_GNU_HASH's table; NULL in a static program. */
    int protection;       /* Of the symbols' pages. */
};

static const Elf64_Phdr *segment_of(const struct dl_phdr_info *file, const void *address) {
    for (const Elf64_Phdr *part = file->dlpi_phdr; part < file->dlpi_phdr + file->dlpi_phnum;
         part++)
        if (part->p_type == PT_LOAD &&
            (uintptr_t)address - file->dlpi_addr - part->p_vaddr < part->p_memsz)
            return part;
    return NULL;
}

static void read_dynamic_section(struct table *table, const Elf64_Dyn *entry) {
    for (; entry->d_tag != DT_NULL; entry++) {
        /* The loader relocates these, except on machines where the section is read-only. */
        uintptr_t address = entry->d_un.d_ptr + (entry->d_un.d_ptr < table->base ? table->base : 0);
        if (entry->d_tag == DT_SYMTAB) table->symbols = (Elf64_Sym *)address;
        if (entry->d_tag == DT_STRTAB) table->names = (const char *)address;
        if (entry->d_tag == DT_GNU_HASH) table->hash = (const uint32_t *)address;
    }
}

static int read_if_wanted(struct dl_phdr_info *file, size_t size, void *result) {
    (void)size;
    struct table *table = result;
    if (!segment_of(file, table->inside)) return 0;
    table->base = file->dlpi_addr;
    for (const Elf64_Phdr *part = file->dlpi_phdr; part < file->dlpi_phdr + file->dlpi_phnum;
         part++)
        if (part->p_type == PT_DYNAMIC)
            read_dynamic_section(table, (const Elf64_Dyn *)(table->base + part->p_vaddr));
    const Elf64_Phdr *part = segment_of(file, table->symbols);
    unsigned flags = part ? part->p_flags : 0;
    table->protection =
        PROT_READ | (flags & PF_W ? PROT_WRITE : 0) | (flags & PF_X ? PROT_EXEC : 0);
    return 1;
}

static struct table table_around(const void *address) {
    struct table table = {.inside = address};
    dl_iterate_phdr(read_if_wanted, &table);
    return table;
}

/* That string lies in libc, whatever its file is called. */
static struct table libc_table(void) {
    return table_around(gnu_get_libc_version());
}

/* The next function of this name after `previous`, which may be NULL: each version has an entry. */
static Elf64_Sym *find(const struct table *table, const char *name, const Elf64_Sym *previous) {
    if (!table->hash) return NULL;
    uint32_t hash = 5381, bucket_count = table->hash[0], first_hashed = table->hash[1];
    for (const char *at = name; *at; at++) hash = hash * 33 + (unsigned char)*at;
    size_t filter_words = table->hash[2];
    const uint32_t *buckets = table->hash + 4 + 2 * filter_words, *chain = buckets + bucket_count;
    /* The lowest bit of a chain's word marks its end. */
    for (uint32_t i = buckets[hash % bucket_count]; i;
         i = chain[i - first_hashed] & 1 ? 0 : i + 1) {
        Elf64_Sym *symbol = &table->symbols[i];
        if ((!previous || symbol > previous) && ELF64_ST_TYPE(symbol->st_info) == STT_FUNC &&
            symbol->st_shndx != SHN_UNDEF && strcmp(table->names + symbol->st_name, name) == 0)
            return symbol;
    }
    return NULL;
}

void *redirect_libc_symbol(const char *name) {
    struct table libc = libc_table();
    const Elf64_Sym *symbol = find(&libc, name, NULL);
    return symbol ? (void *)(libc.base + symbol->st_value) : NULL;
}

/* The pages may hold code too, which other threads are running: they stay executable. */
static int edit_table(struct dl_phdr_info *file, size_t size, void *names) {
    (void)file, (void)size;
    struct table libc = libc_table(), own = table_around((void *)edit_table);
    const Elf64_Sym *last = libc.symbols;
    for (const char *name = names; *name; name += strlen(name) + 1)
        for (Elf64_Sym *symbol = NULL; (symbol = find(&libc, name, symbol));)
            if (symbol > last) last = symbol;
    uintptr_t start = (uintptr_t)libc.symbols & -(uintptr_t)getpagesize();
    size_t bytes = (uintptr_t)(last + 1) - start;
    if (syscall(SYS_mprotect, start, bytes, libc.protection | PROT_WRITE) != 0) return 1;
    for (const char *name = names; *name; name += strlen(name) + 1) {
        const Elf64_Sym *ours = find(&own, name, NULL);
        for (Elf64_Sym *symbol = NULL; ours && (symbol = find(&libc, name, symbol));)
            symbol->st_value = own.base + ours->st_value - libc.base;
    }
    syscall(SYS_mprotect, start, bytes, libc.protection);
    return 1;
}

/* dl_iterate_phdr serves as the lock: it holds a recursive one of the loader's. A lock of our own
 * could deadlock with a thread that calls dlopen under that. */
void redirect_libc(const char *names) {
    dl_iterate_phdr(edit_table, (void *)names);
}

// NOLINTEND(performance-no-int-to-ptr)

#endif
