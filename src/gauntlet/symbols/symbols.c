#include "symbols/symbols.h"

#include "base/text.h"

#include <dlfcn.h>
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <sys/stat.h>

struct binary_symbols {
    Dwfl *session;
    Dwfl_Module *module; // NULL if the file cannot be read
};

static struct binary_symbols open_binary(const char *path) {
    static const Dwfl_Callbacks callbacks = {.find_elf = dwfl_build_id_find_elf,
                                             .find_debuginfo = dwfl_standard_find_debuginfo,
                                             .section_address = dwfl_offline_section_address};
    struct binary_symbols binary = {dwfl_begin(&callbacks), NULL};
    struct stat status;
    if (!binary.session || stat(path, &status) != 0 || !S_ISREG(status.st_mode)) return binary;
    binary.module = dwfl_report_elf(binary.session, path, path, -1, 0, true);
    dwfl_report_end(binary.session, NULL, NULL);
    return binary;
}

// The C++ runtime is on any machine that has C++ programs, so the tool need not link it.
static char *demangle(const char *name) {
    static char *(*demangler)(const char *, char *, size_t *, int *);
    char *bare = xstrndup(name, strcspn(name, "@"));
    if (!text_starts_with(bare, "_Z")) return bare;
    if (!demangler) {
        void *runtime = dlopen("libstdc++.so.6", RTLD_LAZY);
        if (!runtime) runtime = dlopen("libc++abi.so.1", RTLD_LAZY);
        if (runtime) demangler = (__typeof__(demangler))dlsym(runtime, "__cxa_demangle");
    }
    int status;
    char *readable = demangler ? demangler(bare, NULL, NULL, &status) : NULL;
    if (!readable) return bare;
    free(bare);
    return readable;
}

// Clang writes no .debug_aranges, which is all that older libdw looks in.
static Dwarf_Die *unit_at(Dwfl_Module *module, Dwarf_Addr address, Dwarf_Addr *bias) {
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, bias);
    if (unit && dwarf_haspc(unit, address - *bias) > 0) return unit;
    for (unit = NULL; (unit = dwfl_module_nextcu(module, unit, bias));)
        if (dwarf_haspc(unit, address - *bias) > 0) break;
    return unit;
}

typedef VECTOR(Dwarf_Die) die_list;

// Adds the functions under `parent` that hold the address, innermost first. A function may be
// defined inside a namespace, a class or another function, whose own code lies elsewhere.
static bool add_functions(Dwarf_Die *parent, Dwarf_Addr address, int depth, die_list *functions) {
    enum { DEEPEST = 200 };
    Dwarf_Die die;
    if (depth > DEEPEST || dwarf_child(parent, &die) != 0) return false;
    do {
        int tag = dwarf_tag(&die);
        bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
        bool is_inside = add_functions(&die, address, depth + 1, functions);
        if (is_inside && dwarf_tag(vector_last(functions)) == DW_TAG_subprogram) return true;
        if (is_function && (is_inside || dwarf_haspc(&die, address) > 0)) {
            vector_push(functions, die);
            return true;
        }
        if (is_inside) return true;
    } while (dwarf_siblingof(&die, &die) == 0);
    return false;
}

static const char *text_attribute(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, name, &attribute));
}

static Dwarf_Word number_attribute(Dwarf_Die *die, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word value;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), &value) == 0 ? value : 0;
}

static char *function_name(Dwarf_Die *function) {
    const char *name = text_attribute(function, DW_AT_linkage_name);
    if (!name || !text_starts_with(name, "_Z")) name = text_attribute(function, DW_AT_name);
    return name ? demangle(name) : NULL;
}

static bool type_of(Dwarf_Die *die, Dwarf_Die *type) {
    Dwarf_Attribute attribute;
    return dwarf_formref_die(dwarf_attr_integrate(die, DW_AT_type, &attribute), type) != NULL;
}

enum pointee { TO_VOID, TO_CHAR, TO_OTHER };

static enum pointee pointee_of(Dwarf_Die *die) {
    Dwarf_Die type;
    if (!type_of(die, &type) || dwarf_peel_type(&type, &type) != 0 ||
        dwarf_tag(&type) != DW_TAG_pointer_type)
        return TO_OTHER;
    if (!type_of(&type, &type) || dwarf_peel_type(&type, &type) == 1) return TO_VOID;
    return dwarf_tag(&type) == DW_TAG_base_type && dwarf_bytesize(&type) == 1 ? TO_CHAR : TO_OTHER;
}

static bool is_size(Dwarf_Die *parameter) {
    enum { MOST_NAMES = 8 };
    Dwarf_Die type = *parameter;
    for (int i = 0; i < MOST_NAMES && type_of(&type, &type); i++) {
        if (dwarf_tag(&type) == DW_TAG_pointer_type) return false;
        if (text_equal(dwarf_diename(&type), "size_t")) return true;
    }
    return false;
}

// An inlined or optimized copy may list fewer parameters than its origin.
static struct signature signature_of(Dwarf_Die function) {
    Dwarf_Attribute origin;
    dwarf_formref_die(dwarf_attr(&function, DW_AT_abstract_origin, &origin), &function);
    enum pointee result = pointee_of(&function);
    struct signature signature = {.is_known = true, .returns_bytes = result != TO_OTHER};
    Dwarf_Die child;
    for (int end = dwarf_child(&function, &child); !end; end = dwarf_siblingof(&child, &child)) {
        if (dwarf_tag(&child) != DW_TAG_formal_parameter) continue;
        signature.has_parameters = true;
        signature.takes_size |=
            is_size(&child) || (result == TO_CHAR && pointee_of(&child) == TO_CHAR);
    }
    // With -g1, no function has a type.
    return signature.has_parameters || dwarf_hasattr_integrate(&function, DW_AT_type)
               ? signature
               : (struct signature){0};
}

static struct place place_in(const char *file, int line) {
    return (struct place){.file = file ? xstrdup(file) : NULL, .line = line};
}

static struct place call_site(Dwarf_Die *unit, Dwarf_Die *inlined) {
    Dwarf_Files *files;
    if (dwarf_getsrcfiles(unit, &files, NULL) != 0) return (struct place){0};
    return place_in(dwarf_filesrc(files, number_attribute(inlined, DW_AT_call_file), NULL, NULL),
                    (int)number_attribute(inlined, DW_AT_call_line));
}

// Adds the inlined functions, and returns the place in the real one.
static struct place add_inlined(Dwarf_Die *unit, Dwarf_Addr address, place_list *places) {
    Dwarf_Line *line = dwarf_getsrc_die(unit, address);
    int number = 0;
    dwarf_lineno(line, &number);
    struct place place = place_in(dwarf_linesrc(line, NULL, NULL), number);
    die_list functions = {0};
    add_functions(unit, address, 0, &functions);
    vector_each(function, &functions) {
        place.function = function_name(function);
        place.signature = signature_of(*function);
        if (function == vector_last(&functions)) break;
        vector_push(places, place);
        place = call_site(unit, function);
    }
    vector_free(&functions);
    return place;
}

// The symbol nearest below an address is often another function's, in a stripped file.
static char *symbol_name(Dwfl_Module *module, Dwarf_Addr address) {
    GElf_Off offset;
    GElf_Sym symbol;
    const char *name = dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL);
    return name && offset < symbol.st_size ? demangle(name) : NULL;
}

place_list symbols_find(struct symbols *symbols, const char *binary, uint64_t address) {
    size_t number = index_add(&symbols->paths, binary);
    if (number == symbols->binaries.count) vector_push(&symbols->binaries, open_binary(binary));
    Dwfl_Module *module = symbols->binaries.items[number].module;
    place_list places = {0};
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = module ? unit_at(module, address, &bias) : NULL;
    struct place place = unit ? add_inlined(unit, address - bias, &places) : (struct place){0};
    if (module && !place.function) place.function = symbol_name(module, address);
    vector_push(&places, place);
    return places;
}

void place_list_free(place_list *places) {
    vector_each(place, places) {
        free(place->function);
        free(place->file);
    }
    vector_free(places);
}

void symbols_free(struct symbols *symbols) {
    vector_each(binary, &symbols->binaries) dwfl_end(binary->session);
    vector_free(&symbols->binaries);
    index_free(&symbols->paths);
}
