#include "growth/sentence.h"

#include "base/text.h"
#include "base/units.h"

#include <math.h>
#include <stdio.h>

#define TOO_SHORT_SECONDS 1.0

static const struct {
    const char *allocator, *remedy;
} remedies[] = {
    {"glibc", "call malloc_trim(0) after each burst of work; with many threads, also set "
              "MALLOC_ARENA_MAX=2"},
    {"jemalloc", "set MALLOC_CONF=background_thread:true,dirty_decay_ms:1000, or dirty_decay_ms:0 "
                 "to return it at once"},
    {"tcmalloc", "set TCMALLOC_AGGRESSIVE_DECOMMIT=1, or call MallocExtension_ReleaseFreeMemory() "
                 "after each burst of work"},
    {"mimalloc", "set MIMALLOC_PURGE_DELAY=0 (MIMALLOC_DECOMMIT_DELAY=0 before 2.1.2), or call "
                 "mi_collect(true) after each burst of work"},
    {"gtmalloc", "set GTMALLOC_BACKGROUND=1, or call gt_trim() after each burst of work"},
};

static const char *const outside_stories[OUTSIDE_KINDS] = {
    [OUTSIDE_FILES] =
        "code and mapped files, whose unchanged pages the kernel can take back; unmap "
        "the files that the program is done with",
    [OUTSIDE_SHARED] = "shared memory and shared mappings of files; unmap those that the program "
                       "is done with",
    [OUTSIDE_STACKS] = "threads' stacks; look for threads that never end or are never joined",
    [OUTSIDE_HUGE_PAGES] =
        "the unused parts of the allocator's huge pages; turn its huge pages off",
    [OUTSIDE_MAPPINGS] = "static data or mappings that are not malloc's; look for an mmap with no "
                         "munmap, or turn off the program's own allocator, as PYTHONMALLOC=malloc "
                         "does Python's",
    [OUTSIDE_UNFOLLOWED] = "processes that could not be followed; run those by themselves to learn "
                           "why",
};

// For a time no longer than the run.
static struct figure rate_of(const struct growth_entry *entry, double rate) {
    double unit = entry->seconds >= 3600 ? 3600 : entry->seconds >= 60 ? 60 : 1;
    struct figure figure = format_size(round(rate * unit));
    size_t length = strlen(figure.text);
    snprintf(figure.text + length, sizeof figure.text - length, " %s",
             unit > 60  ? "an hour"
             : unit > 1 ? "a minute"
                        : "a second");
    return figure;
}

// Without a C++ function's parameters, which can fill several lines.
static void put_name(struct buffer *text, const char *name) {
    const char *end = strrchr(name, ')');
    for (int depth = 0; end && end > name && (depth += (*end == ')') - (*end == '(')) > 0;) end--;
    bool has_parameters = end && end > name && !strstr(strrchr(name, ')'), "::");
    buffer_append(text, name, has_parameters ? (size_t)(end - name) : strlen(name));
}

static void put_site(struct buffer *text, const struct growth_site *site) {
    const struct code_place *place = &site->place;
    put_name(text, place->name);
    if (place->file) buffer_printf(text, " (%s:%.0f)", basename(place->file), place->line);
    // With no line to go by, the nearest caller that has a name is the best lead.
    vector_each(caller, &site->callers) {
        if (place->file || !caller->function) continue;
        buffer_puts(text, " (under ");
        put_name(text, caller->name);
        buffer_putc(text, ')');
        break;
    }
}

// "grows by 3 MiB a second, to 96 MiB", or "has stopped growing at 96 MiB".
static void put_course(struct buffer *text, const struct growth_entry *entry,
                       const struct diagnosis *diagnosis, enum memory_part part) {
    struct figure size = format_size(entry->parts[part]), all = format_size(entry->resident);
    if (diagnosis->grows[part])
        buffer_printf(text, "grows by %s, to %s of %s", rate_of(entry, diagnosis->rates[part]).text,
                      size.text, all.text);
    else
        buffer_printf(text, "grew by %s on average, and stays at %s of %s",
                      rate_of(entry, entry->parts[part] / entry->seconds).text, size.text,
                      all.text);
}

static void put_live(struct buffer *text, const struct growth_entry *entry) {
    buffer_puts(text, ". That is a leak or an unbounded cache, and no allocator will help: free or "
                      "bound the blocks");
    if (!entry->sites.count) return;
    buffer_puts(text, " from ");
    put_site(text, entry->sites.items);
    buffer_printf(text, ", which have gained %s", format_size(entry->sites.items->bytes).text);
}

static void put_fragmentation(struct buffer *text, const struct growth_entry *entry) {
    const struct growth_site *site = entry->sites.items;
    buffer_puts(text, ". ");
    if (entry->sites.count) {
        buffer_puts(text, "Blocks from ");
        put_site(text, site);
        buffer_printf(text, " outlive their neighbours, and their %s pin %s",
                      format_size(site->live).text, format_size(site->bytes).text);
    } else {
        buffer_puts(text, "A few blocks outlive their neighbours and pin the pages");
    }
    buffer_puts(text,
                ": keep them apart from short-lived blocks, in a pool or a heap of their own");
}

static void put_retained(struct buffer *text, const struct growth_entry *entry) {
    const char *remedy = "look for its setting or call that purges free pages, or try another";
    for (size_t i = 0; i < COUNT_OF(remedies); i++)
        if (strstr(entry->served_by, remedies[i].allocator)) remedy = remedies[i].remedy;
    buffer_printf(text, ". The program has freed it, and %s keeps it: %s", entry->served_by,
                  remedy);
}

static void put_steady(struct buffer *text, const struct growth_entry *entry,
                       const struct diagnosis *diagnosis) {
    buffer_printf(text, "Memory is steady at %s, with %s live: it has stopped growing, and ",
                  format_size(entry->resident).text, format_size(entry->parts[MEMORY_LIVE]).text);
    buffer_puts(text, diagnosis->is_reused ? "what is free is used again by each burst of work."
                                           : "no part is out of proportion.");
    if (entry->seconds < TOO_SHORT_SECONDS)
        buffer_printf(text, " But it ran for only %s; give it more work, to see slow growth.",
                      format_time(entry->seconds).text);
    else if (diagnosis->is_idle)
        buffer_puts(text, " It was idle at the end, when a leak would not show.");
    else if (diagnosis->creeps)
        buffer_printf(text,
                      " Live blocks still creep up by %s; a longer run will tell if that ends.",
                      rate_of(entry, diagnosis->rates[MEMORY_LIVE]).text);
    else
        buffer_puts(text, " There is nothing to fix.");
}

static void put_unfollowed(struct buffer *text, const struct growth_entry *entry,
                           const struct diagnosis *diagnosis) {
    buffer_printf(text, "Its blocks could not be followed: %s.", entry->reason);
    if (!diagnosis) return;
    if (diagnosis->resident_grows)
        buffer_printf(text, " Resident memory grows by %s, to %s.",
                      rate_of(entry, diagnosis->rate).text, format_size(entry->resident).text);
    else
        buffer_printf(text, " Resident memory is not growing: it ends at %s, after a peak of %s.",
                      format_size(entry->resident).text, format_size(entry->peak).text);
}

static void put_cause(struct buffer *text, const struct growth_entry *entry,
                      const struct diagnosis *diagnosis) {
    static const char *const subjects[MEMORY_PARTS] = {
        "Live memory", "Fragmentation", "Retained memory", "Memory outside the heap"};
    enum memory_part cause = diagnosis->cause;
    buffer_printf(text, "%s ", subjects[cause]);
    put_course(text, entry, diagnosis, cause);
    if (cause == MEMORY_LIVE) put_live(text, entry);
    if (cause == MEMORY_FRAGMENTATION) put_fragmentation(text, entry);
    if (cause == MEMORY_RETAINED) put_retained(text, entry);
    if (cause == MEMORY_OUTSIDE)
        buffer_printf(text, ". It is in %s", outside_stories[diagnosis->outside]);
    buffer_putc(text, '.');
    if (diagnosis->second == cause) return;
    buffer_printf(text, " %s also ", subjects[diagnosis->second]);
    put_course(text, entry, diagnosis, diagnosis->second);
    buffer_putc(text, '.');
}

char *growth_sentence(const struct growth_entry *entry, const struct diagnosis *diagnosis) {
    struct buffer text = {0};
    if (entry->reason)
        put_unfollowed(&text, entry, diagnosis);
    else if (diagnosis->is_steady)
        put_steady(&text, entry, diagnosis);
    else
        put_cause(&text, entry, diagnosis);
    return buffer_take(&text);
}
