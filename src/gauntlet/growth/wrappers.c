#include "growth/wrappers.h"

#include "base/text.h"

#include <ctype.h>

static bool starts_with_any(const char *text, const char *const *prefixes) {
    while (*prefixes && !text_starts_with(text, *prefixes)) prefixes++;
    return *prefixes != NULL;
}

// From "void std::vector<int>::grow<char>(int) const", "std::vector::grow".
static char *bare_name(const char *function) {
    struct buffer name = {0};
    int depth = 0;
    for (const char *at = function; *at; at++) {
        if (text_starts_with(at, "(anonymous namespace)")) at += strlen("(anonymous namespace)");
        bool is_operator = text_ends_with(buffer_text(&name), "operator");
        if (!*at || (*at == '(' && !depth)) break;
        if (*at == '<' && !is_operator)
            depth++;
        else if (*at == '>' && depth)
            depth--;
        else if (*at == ' ' && !depth && !is_operator)
            buffer_truncate(&name, 0);
        else if (!depth)
            buffer_putc(&name, (char)tolower((unsigned char)*at));
    }
    return buffer_take(&name);
}

// Code of the C and C++ runtimes, or Rust's, tells the user nothing.
static bool is_systems(const struct step *step) {
    static const char *const libraries[] = {"libgauntlet-", "libc.so", "libstdc++.", "libc++",
                                            "libgcc_s.",    "ld-",     NULL};
    static const char *const names[] = {
        "std::", "__gnu_cxx::", "operator new", "alloc::", "core::", "__rust_", "__rdl_", NULL};
    if (starts_with_any(basename(step->frame.library), libraries) || place_is_systems(step->place))
        return true;
    if (!step->place->function) return false;
    char *name = bare_name(step->place->function);
    bool is = starts_with_any(name, names);
    free(name);
    return is;
}

static bool is_named_as_wrapper(const struct place *place) {
    static const char *const words[] = {"malloc",  "calloc", "realloc",  "memalign", "strdup",
                                        "strndup", "memdup", "asprintf", NULL};
    const struct signature *signature = &place->signature;
    if (signature->is_known && !signature->has_parameters) return false;
    char *name = bare_name(place->function), *own = strrchr(name, ':');
    own = own ? own + 1 : name;
    own[strcspn(own, ".")] = '\0'; // the compiler's copies, such as "xalloc.constprop.0"
    // session_alloc makes a session, and pool_alloc memory.
    bool is = (text_ends_with(own, "alloc") || text_ends_with(own, "allocate")) &&
              (!signature->is_known || signature->returns_bytes);
    for (const char *const *word = words; *word; word++) is |= strstr(own, *word) != NULL;
    free(name);
    return is;
}

// Adds the functions of one frame, innermost first.
static void add_steps(struct site_finder *finder, uint64_t word, step_list *steps) {
    struct frame frame = namer_find(finder->namer, finder->ledger->modules, word);
    vector_each(place, &frame.places) vector_push(steps, (struct step){frame, place});
}

static size_t depth_of(const struct growth_stack *stack) {
    return stack->hash && stack->depth <= GROWTH_DEPTH ? stack->depth : 0;
}

// The function that calls `function` from this frame of the stack, or NULL.
static const char *caller_in(struct site_finder *finder, const struct growth_stack *stack,
                             size_t frame, const char *function) {
    step_list steps = {0};
    add_steps(finder, stack->frames[frame], &steps);
    size_t at = 0;
    while (at < steps.count && !text_equal(steps.items[at].place->function, function)) at++;
    if (at + 1 == steps.count && frame + 1 < depth_of(stack))
        add_steps(finder, stack->frames[frame + 1], &steps);
    const char *caller = at + 1 < steps.count ? steps.items[at + 1].place->function : NULL;
    vector_free(&steps);
    return caller;
}

// An inlined function has other addresses in each caller, so any frame of its file may be one.
// Naming a frame is slow, so only so many are tried.
static bool has_other_caller(struct site_finder *finder, const struct growth_stack *own,
                             size_t frame, const struct step *step) {
    enum { MOST_NAMED = 300 };
    const struct growth_ledger *ledger = finder->ledger;
    const char *function = step->place->function, *caller = caller_in(finder, own, frame, function);
    int shift = step->place == vector_last(&step->frame.places) ? 0 : MODULE_SHIFT;
    size_t most = finder->namer->places.count + MOST_NAMED;
    for (size_t i = 1; i <= ledger->stack_count && i < GROWTH_STACKS; i++) {
        const struct growth_stack *stack = &ledger->stacks[i];
        for (size_t at = 0; at < depth_of(stack) && at <= frame + 1; at++) {
            if (stack->frames[at] >> shift != own->frames[frame] >> shift) continue;
            const char *other = caller_in(finder, stack, at, function);
            if (other && !text_equal(other, caller)) return true;
            if (finder->namer->places.count > most) return false;
        }
    }
    return false;
}

// One with no telling name is known by its type, and by serving more than one function.
static bool is_wrapper(struct site_finder *finder, const struct growth_stack *stack, size_t frame,
                       const struct step *step) {
    const struct place *place = step->place;
    if (!place->function) return false;
    if (is_named_as_wrapper(place)) return true;
    if (!place->signature.returns_bytes || !place->signature.takes_size) return false;
    size_t number = index_add(&finder->asked, place->function);
    if (number == finder->answers.count) {
        bool has_other = has_other_caller(finder, stack, frame, step);
        vector_push(&finder->answers, has_other);
    }
    return finder->answers.items[number];
}

struct site_path site_finder_find(struct site_finder *finder, uint32_t number) {
    const struct growth_stack *stack = &finder->ledger->stacks[number];
    struct site_path path = {0};
    struct step outermost = {0}; // stands in if the stack has nothing but wrappers
    for (size_t frame = 0; frame < depth_of(stack) && path.count < SITE_STEPS; frame++) {
        step_list steps = {0};
        add_steps(finder, stack->frames[frame], &steps);
        vector_each(step, &steps) {
            if (is_systems(step)) {
                if (!outermost.place) outermost = *step;
            } else if (!path.count && is_wrapper(finder, stack, frame, step)) {
                outermost = *step;
                path.through = step->place->function;
            } else if (path.count < SITE_STEPS) {
                path.steps[path.count++] = *step;
            }
        }
        vector_free(&steps);
    }
    return path.count || !outermost.place ? path : (struct site_path){{outermost}, 1, NULL};
}

void site_finder_free(struct site_finder *finder) {
    index_free(&finder->asked);
    vector_free(&finder->answers);
}
