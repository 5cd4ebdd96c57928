#include "check/leaks/roots.h"

#include "base/checker.h"
#include "base/os.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#define THREAD_MARK 0x6b72616d2d746721u

/* glibc keeps the stacks of ended threads, with all that was on them. Each has a copy of this near
 * its top, at a fixed distance from the thread's descriptor. */
static THREAD_LOCAL volatile uintptr_t thread_mark = THREAD_MARK;

struct mapping {
    struct extent range;
    bool is_readable, is_writable, is_anonymous;
    const char *name;
};

struct walk {
    const struct stopped_thread *threads;
    bool is_forked;
    struct scanner scanner;
    char *guard_end; /* Of the last mapping that cannot be accessed. */
};

/* The one pointer of the program's that the core keeps. */
static _Atomic uintptr_t limit_handler_context;

void checker_note_context(void *context) {
    limit_handler_context = (uintptr_t)context;
}

static bool contains(struct extent range, const char *address) {
    return address >= range.start && address < range.end;
}

static void find_mark(const uintptr_t *words, size_t count, const char *address, void *result) {
    const char **mark = result;
    for (size_t i = 0; i < count && !*mark; i++)
        if (words[i] == THREAD_MARK) *mark = address + i * sizeof *words;
}

/* The end of the stack that an ended thread has left in the range, or the start of the range. */
static char *past_ended_thread(struct extent range) {
    char *mark = NULL;
    scan(range, (struct scanner){find_mark, &mark});
    if (!mark) return range.start;
    char *descriptor = mark + (intptr_t)(pthread_self() - (uintptr_t)&thread_mark);
    return align_up(descriptor + 1, os_page_size());
}

/* Only a thread's own stack has a dead part. A coroutine's may lie among other data. */
static char *first_live_byte(const struct mapping *mapping, const struct walk *walk) {
    struct extent range = mapping->range;
    bool is_first_stack = strcmp(mapping->name, "[stack]") == 0;
    if (!is_first_stack && !(mapping->is_anonymous && range.start == walk->guard_end))
        return range.start;
    for (const struct stopped_thread *thread = walk->threads; thread; thread = thread->next) {
        bool is_on_it = contains(range, thread->stack_pointer);
        if (is_first_stack ? is_on_it : contains(range, thread->descriptor))
            return is_on_it ? thread->stack_pointer : range.start;
    }
    return is_first_stack || walk->is_forked ? range.start : past_ended_thread(range);
}

static bool starts_with(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

static bool may_hold_pointers(const struct mapping *mapping) {
    const char *name = mapping->name;
    bool is_device = starts_with(name, "/dev/") && !starts_with(name, "/dev/zero") &&
                     !starts_with(name, "/dev/shm/");
    bool is_kernels = starts_with(name, "[v");
    return mapping->is_readable && (mapping->is_writable || mapping->is_anonymous) && !is_device &&
           !is_kernels;
}

/* The kernel merges neighbours, so a mapping may be partly ours. */
static void scan_mapping(struct mapping mapping, const struct walk *walk) {
    char *at = mapping.range.start, *end = mapping.range.end;
    while (at < end) {
        struct extent ours = mappings_next(at);
        if (!ours.start || ours.start >= end) ours = (struct extent){end, end};
        if (at < ours.start) {
            mapping.range = (struct extent){at, ours.start};
            scan((struct extent){first_live_byte(&mapping, walk), ours.start}, walk->scanner);
        }
        at = ours.end;
    }
}

static char *read_address(char **line) {
    char *address = (char *)strtoul(*line, line, 16); // NOLINT(performance-no-int-to-ptr): text
    ++*line;
    return address;
}

/* START-END PERMISSIONS OFFSET DEVICE INODE NAME */
static void visit_line(char *line, struct walk *walk) {
    struct mapping mapping;
    mapping.range.start = read_address(&line);
    mapping.range.end = read_address(&line);
    mapping.is_readable = line[0] == 'r';
    mapping.is_writable = line[1] == 'w';
    for (int field = 0; field < 3; field++) line = strchrnul(line + 1, ' ');
    mapping.is_anonymous = strtoul(line, &line, 10) == 0;
    mapping.name = line + strspn(line, " ");
    if (!mapping.is_readable && mapping.is_anonymous) walk->guard_end = mapping.range.end;
    if (may_hold_pointers(&mapping)) scan_mapping(mapping, walk);
}

bool roots_scan(const struct stopped_thread *threads, bool is_forked, struct scanner scanner) {
    /* Not /proc/self, which is empty once the first thread has ended. */
    int fd = os_open("/proc/thread-self/maps", O_RDONLY);
    if (fd < 0) return false;
    mappings_add_own_data();
    scanner.visit(&(uintptr_t){limit_handler_context}, 1, NULL, scanner.context);
    struct walk walk = {threads, is_forked, scanner, NULL};
    char chunk[1024], line[256] = ""; /* The start of a name is enough. */
    size_t length = 0, lines = 0;
    for (size_t got; (got = os_read(fd, chunk, sizeof chunk));) {
        for (size_t i = 0; i < got; i++) {
            if (chunk[i] != '\n') {
                if (length < sizeof line - 1) line[length++] = chunk[i];
                continue;
            }
            line[length] = '\0';
            visit_line(line, &walk);
            length = 0;
            lines++;
        }
    }
    os_close(fd);
    return lines > 0;
}
