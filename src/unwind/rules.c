/* Runs a function's call frame instructions (DWARF 5, section 6.4, in the layout that the LSB gives
 * for .eh_frame), and keeps track of three things only: the frame address, rbp and the return
 * address. */
#include "unwind/rules.h"

#include <stddef.h>
#include <string.h>

/* libgcc exports this, and installs no header for it. */
struct dwarf_eh_bases {
    void *text, *data, *function;
};
const uint8_t *_Unwind_Find_FDE(void *pc, struct dwarf_eh_bases *bases);

enum { WORD = 8, RBP = 6, RSP = 7, RETURN_ADDRESS = 16, DEEPEST_REMEMBERED = 8 };

enum instruction {
    CFA_NOP = 0x00,
    CFA_ADVANCE_LOC1 = 0x02,
    CFA_ADVANCE_LOC2,
    CFA_ADVANCE_LOC4,
    CFA_OFFSET_EXTENDED,
    CFA_RESTORE_EXTENDED,
    CFA_UNDEFINED,
    CFA_SAME_VALUE,
    CFA_REMEMBER_STATE = 0x0a,
    CFA_RESTORE_STATE,
    CFA_DEF_CFA,
    CFA_DEF_CFA_REGISTER,
    CFA_DEF_CFA_OFFSET,
    CFA_GNU_ARGS_SIZE = 0x2e,
    /* These three have an operand in their low six bits. */
    CFA_ADVANCE_LOC = 0x40,
    CFA_OFFSET = 0x80,
    CFA_RESTORE = 0xc0,
    OPERAND_MASK = 0x3f
};

/* Registers are saved so many words below the frame address; 0 is not saved. */
struct row {
    uint64_t base_register, offset;
    uint64_t saved_fp, saved_return;
};

struct machine {
    const uint8_t *at;
    uintptr_t location, target;
    struct row row, initial, remembered[DEEPEST_REMEMBERED];
    size_t depth;
};

static uint64_t read_fixed(const uint8_t **at, size_t bytes) {
    uint64_t value = 0;
    memcpy(&value, *at, bytes);
    *at += bytes;
    return value;
}

static uint64_t read_leb128(const uint8_t **at) {
    uint64_t value = 0;
    for (unsigned shift = 0;; shift += 7) {
        uint8_t byte = *(*at)++;
        value |= (uint64_t)(byte & 0x7f) << shift % 64;
        if (!(byte & 0x80)) return value;
    }
}

static void set_saved(struct row *row, uint64_t column, uint64_t words) {
    if (column == RBP) row->saved_fp = words;
    if (column == RETURN_ADDRESS) row->saved_return = words;
}

static void restore(struct machine *machine, uint64_t column) {
    const struct row *initial = &machine->initial;
    set_saved(&machine->row, column, column == RBP ? initial->saved_fp : initial->saved_return);
}

/* False for an instruction that compilers do not use in ordinary functions. */
static bool step(struct machine *machine) {
    const uint8_t **at = &machine->at;
    struct row *row = &machine->row;
    unsigned code = *(*at)++;
    uint64_t operand = code & OPERAND_MASK;
    switch (code > OPERAND_MASK ? code - operand : code) {
    case CFA_NOP:
        return true;
    case CFA_ADVANCE_LOC:
        machine->location += operand;
        return true;
    case CFA_ADVANCE_LOC1:
    case CFA_ADVANCE_LOC2:
    case CFA_ADVANCE_LOC4:
        machine->location += read_fixed(at, (size_t)1 << (code - CFA_ADVANCE_LOC1));
        return true;
    case CFA_OFFSET_EXTENDED:
        operand = read_leb128(at); /* fall through */
    case CFA_OFFSET:
        set_saved(row, operand, read_leb128(at));
        return true;
    case CFA_RESTORE_EXTENDED:
        operand = read_leb128(at); /* fall through */
    case CFA_RESTORE:
        restore(machine, operand);
        return true;
    case CFA_UNDEFINED:
    case CFA_SAME_VALUE:
        set_saved(row, read_leb128(at), 0);
        return true;
    case CFA_REMEMBER_STATE:
        if (machine->depth == DEEPEST_REMEMBERED) return false;
        machine->remembered[machine->depth++] = *row;
        return true;
    case CFA_RESTORE_STATE:
        if (!machine->depth) return false;
        *row = machine->remembered[--machine->depth];
        return true;
    case CFA_DEF_CFA:
        row->base_register = read_leb128(at); /* fall through */
    case CFA_DEF_CFA_OFFSET:
        row->offset = read_leb128(at);
        return true;
    case CFA_DEF_CFA_REGISTER:
        row->base_register = read_leb128(at);
        return true;
    case CFA_GNU_ARGS_SIZE:
        read_leb128(at);
        return true;
    default:
        return false;
    }
}

/* `machine->at` is at the length of the entry's augmentation data, which instructions follow. */
static bool run(struct machine *machine, const uint8_t *entry) {
    size_t length = read_fixed(&entry, 4), skipped = read_leb128(&machine->at);
    machine->at += skipped;
    while (machine->at < entry + length && machine->location < machine->target)
        if (!step(machine)) return false;
    return true;
}

static size_t pointer_size(unsigned encoding) {
    static const uint8_t sizes[8] = {[0] = 8, [2] = 2, [3] = 4, [4] = 8};
    return sizes[encoding % 8];
}

/* Runs the common entry. Returns the size of its functions' addresses, or 0 if it is unusual. */
static size_t run_common_entry(struct machine *machine, const uint8_t *entry) {
    enum { VERSION_AT = 8, MINUS_ONE_WORD = 0x78 };
    const char *augmentation = (const char *)entry + VERSION_AT + 1;
    const uint8_t *at = (const uint8_t *)augmentation + strlen(augmentation) + 1;
    /* The factors for code and data, and the column, that everything above assumes. */
    static const uint8_t usual[] = {1, MINUS_ONE_WORD, RETURN_ADDRESS};
    if (*augmentation != 'z' || memcmp(at, usual, sizeof usual) != 0) return 0;
    machine->at = at += sizeof usual;
    read_leb128(&at);
    size_t address_size = WORD;
    for (const char *letter = augmentation + 1; *letter; letter++) {
        if (!strchr("LPR", *letter)) return 0;
        size_t size = pointer_size(*at++);
        if (*letter == 'R') address_size = size;
        if (*letter == 'P' && !size) return 0;
        if (*letter == 'P') at += size;
    }
    return run(machine, entry) ? address_size : 0;
}

static struct rule rule_of_row(struct row row) {
    if (!row.saved_return) return (struct rule){.kind = RULE_LAST};
    if (row.saved_return != 1 || (row.base_register != RSP && row.base_register != RBP) ||
        !row.offset || row.offset % WORD || row.offset / WORD > UINT16_MAX ||
        row.saved_fp > UINT8_MAX)
        return (struct rule){.kind = RULE_UNUSUAL};
    return (struct rule){(uint16_t)(row.offset / WORD), (uint8_t)row.saved_fp,
                         row.base_register == RSP ? RULE_FROM_SP : RULE_FROM_FP};
}

struct rule rule_for_return_address(uintptr_t pc) {
    struct dwarf_eh_bases bases;
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the address was read off the stack
    const uint8_t *entry = _Unwind_Find_FDE((void *)(pc - 1), &bases);
    if (!entry) return (struct rule){.kind = RULE_LAST};
    /* After its length, an entry has the distance from there back to the common entry. */
    const uint8_t *link = entry + 4, *addresses = link;
    const uint8_t *common = link - read_fixed(&addresses, 4);
    struct machine machine = {.location = (uintptr_t)bases.function, .target = pc};
    size_t address_size = run_common_entry(&machine, common);
    machine.initial = machine.row;
    machine.at = addresses + 2 * address_size;
    if (!address_size || !run(&machine, entry)) return (struct rule){.kind = RULE_UNUSUAL};
    return rule_of_row(machine.row);
}
